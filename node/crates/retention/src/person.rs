//! Finds a correspondent's cases. It reads every case, since nothing else needs an index of addresses.

use crate::family::Family;
use mailda_base::error::Result;
use mailda_mime::address;
use mailda_outbound::drafts::Recipients;
use mailda_store::{Json, Tx};
use runtime_ids::CaseId;
use std::collections::BTreeSet;

pub struct Person {
    spellings: [String; 3],
}

/// Each is the head of its family.
#[derive(Default)]
pub struct Cases {
    pub own: Vec<CaseId>,
    pub copied_on: Vec<CaseId>,
}

impl Person {
    pub fn at(given: &str) -> Result<Self> {
        Ok(Self { spellings: address::spellings(address::require(given)?) })
    }

    pub fn has(&self, address: &str) -> bool {
        self.spellings.contains(&address::fold(address))
    }

    /// Whether the case is theirs, where it goes on now.
    pub fn owns(&self, tx: &Tx, family: &Family) -> Result<bool> {
        let sql = "SELECT correspondent, requester FROM cases WHERE id = $1";
        let (correspondent, requester): (Option<String>, Option<String>) = tx.one(sql, &[&family.head])?;
        Ok(correspondent.iter().chain(&requester).any(|address| self.has(address)))
    }

    pub fn cases(&self, tx: &Tx) -> Result<Cases> {
        let mut heads = BTreeSet::new();
        let mut cases = Cases::default();
        for case in self.mentions(tx)? {
            if let Some(family) = Family::of(tx, case)?.filter(|family| heads.insert(family.head)) {
                (if self.owns(tx, &family)? { &mut cases.own } else { &mut cases.copied_on }).push(family.head);
            }
        }
        Ok(cases)
    }

    fn mentions(&self, tx: &Tx) -> Result<BTreeSet<CaseId>> {
        let sql = "SELECT case_id FROM participants WHERE address IN (SELECT value FROM json_each($1))";
        let mut found = BTreeSet::from_iter(tx.rows(sql, &[&Json(&self.spellings)])?);
        tx.each(
            "SELECT id, correspondent, requester FROM cases",
            &[],
            |(id, one, other): (CaseId, Option<String>, Option<String>)| {
                found.extend(one.iter().chain(&other).any(|address| self.has(address)).then_some(id));
                Ok(())
            },
        )?;
        // A blind copy makes nobody a participant.
        let sql = "SELECT s.case_id, d.recipients FROM sends s JOIN drafts d ON d.id = s.draft_id";
        tx.each(sql, &[], |(id, Json(recipients)): (CaseId, Json<Recipients>)| {
            found.extend(recipients.envelope().into_iter().any(|address| self.has(address)).then_some(id));
            Ok(())
        })?;
        Ok(found)
    }
}
