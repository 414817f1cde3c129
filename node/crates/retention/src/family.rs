//! Cases that share their mail, by routing or merging. They are kept or erased together.

use mailda_base::error::Result;
use mailda_store::{Json, Tx};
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
            let sql = "SELECT coalesce(merged_into_id, routed_to_id) FROM cases WHERE id = $1 AND folder <> 'erased'";
            match tx.row::<Option<CaseId>>(sql, &[&head])? {
                None => return Ok(None),
                Some(None) => break,
                Some(Some(next)) => head = next,
            }
        }
        let (mut members, mut looked_at) = (vec![head], 0);
        while let Some(member) = members.get(looked_at).copied() {
            let sql = "SELECT id FROM cases WHERE merged_into_id = $1
                UNION SELECT id FROM cases WHERE number = (SELECT number FROM cases WHERE id = $1) AND routed_to_id = $1";
            members.extend(tx.rows::<CaseId>(sql, &[&member])?);
            looked_at += 1;
        }
        Ok(Some(Self { head, members }))
    }

    /// How many messages and sends it has, and the messages' bytes.
    pub fn size(&self, tx: &Tx) -> Result<(u64, u64, u64)> {
        tx.one(
            "SELECT count(*), (SELECT count(*) FROM sends WHERE case_id IN (SELECT value FROM json_each($1))),
                CAST(coalesce(sum(bytes), 0) AS BIGINT)
             FROM messages WHERE case_id IN (SELECT value FROM json_each($1))",
            &[&Json(&self.members)],
        )
    }

    /// The families of the messages that have been split off, and have left their runs here.
    pub(crate) fn offshoots(&self, tx: &Tx) -> Result<Vec<CaseId>> {
        let sql = "SELECT DISTINCT m.case_id FROM runs r JOIN messages m ON m.id = r.message_id
            WHERE r.case_id IN (SELECT value FROM json_each($1)) AND m.case_id <> r.case_id";
        let mut found = Vec::new();
        for case in tx.rows(sql, &[&Json(&self.members)])? {
            found.extend(Self::of(tx, case)?.into_iter().flat_map(|family| family.members));
        }
        Ok(found)
    }

    /// Its members, and each case that any of its mail was split from.
    pub(crate) fn and_origins(&self, tx: &Tx) -> Result<Vec<CaseId>> {
        let mut known = self.members.clone();
        loop {
            let sql = "SELECT DISTINCT c.id FROM events e JOIN cases c
                ON c.number = CASE WHEN e.kind = 'split_from' THEN CAST(e.detail AS BIGINT) END
                WHERE e.case_id IN (SELECT value FROM json_each($1)) AND e.kind = 'split_from'";
            let mut origins: Vec<CaseId> = tx.rows(sql, &[&Json(&known)])?;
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
