//! Cases that share their mail, by routing or merging. They are kept or erased together.

use mailda_base::error::Result;
use mailda_cases::{erasure, mail::messages};
use mailda_store::Tx;
use runtime_ids::CaseId;

pub struct Family {
    /// Where the conversation goes on.
    pub head: CaseId,
    /// The head first.
    pub members: Vec<CaseId>,
}

impl Family {
    /// `None` if there is no such case, or it has been erased.
    pub fn of(tx: &Tx, case: CaseId) -> Result<Option<Self>> {
        let mut head = case;
        loop {
            match erasure::successor(tx, head)? {
                None => return Ok(None),
                Some(None) => break,
                Some(Some(next)) => head = next,
            }
        }
        let mut members = vec![head];
        let mut looked_at = 0;
        while let Some(member) = members.get(looked_at).copied() {
            members.extend(erasure::predecessors(tx, member)?);
            looked_at += 1;
        }
        Ok(Some(Self { head, members }))
    }

    /// How many messages and sends it has, and the messages' bytes.
    pub fn size(&self, tx: &Tx) -> Result<(u64, u64, u64)> {
        let (messages, bytes) = messages::size_in_cases(tx, &self.members)?;
        let sends = mailda_outbound::sends::erasure::ids_in_cases(tx, &self.members)?.len() as u64;
        Ok((messages, sends, bytes))
    }

    /// The families of the messages that have been split off, and have left their runs here.
    pub(crate) fn offshoots(&self, tx: &Tx) -> Result<Vec<CaseId>> {
        let mut found = Vec::new();
        for case in mailda_engine::runs::cases_of_moved_messages(tx, &self.members)? {
            found.extend(Self::of(tx, case)?.into_iter().flat_map(|family| family.members));
        }
        Ok(found)
    }

    /// Its members, and each case that any of its mail was split from.
    pub(crate) fn and_origins(&self, tx: &Tx) -> Result<Vec<CaseId>> {
        let mut known = self.members.clone();
        loop {
            let mut origins = erasure::origins(tx, &known)?;
            origins.retain(|origin| !known.contains(origin));
            if origins.is_empty() {
                return Ok(known);
            }
            for origin in origins {
                known.extend(Self::of(tx, origin)?.map_or(vec![origin], |family| family.members));
            }
        }
    }
}
