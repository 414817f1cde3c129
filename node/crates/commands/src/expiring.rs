//! A change that makes mail expire at once is kept only if its caller has agreed to the count.

use crate::caller::Caller;
use butler_ast::wording::counted;
use contract::{
    request::HoldRemove,
    response::{Expiring, Hold, parts},
};
use mailda_base::error::{Result, require_agreement_to_erase};
use mailda_directory::mailboxes;
use mailda_retention::{erasure, expiry, holds};
use mailda_store::Tx;
use runtime_ids::CaseId;
use std::collections::{BTreeMap, BTreeSet};

/// The cases that are past their mailbox's `retention`, by its address. A hold may keep some of them.
pub(crate) struct Overdue(BTreeMap<String, BTreeSet<CaseId>>);

impl Overdue {
    pub(crate) fn now(tx: &Tx) -> Result<Self> {
        let mut overdue = BTreeMap::new();
        for mailbox in mailboxes::all(tx)?.into_iter().filter(|mailbox| mailbox.profile.0.retention.is_some()) {
            let cases = expiry::due(tx, mailbox.id.as_str(), tx.now, u32::MAX as usize)?;
            overdue.insert(mailbox.address, cases.into_iter().collect());
        }
        Ok(Self(overdue))
    }

    /// What expiry would erase now, and would not have when this was read.
    pub(crate) fn added_since(&self, tx: &Tx) -> Result<Vec<Expiring>> {
        let mut added = Vec::new();
        for (mailbox, cases) in Self::now(tx)?.0 {
            let before = self.0.get(&mailbox);
            let new = Vec::from_iter(cases.into_iter().filter(|case| before.is_none_or(|it| !it.contains(case))));
            let plan = erasure::plan(tx, &new, &[])?;
            if plan.cases > 0 {
                added.push(parts::Expiring { mailbox, cases: plan.cases, messages: plan.messages }.into());
            }
        }
        Ok(added)
    }

    fn without_held(mut self, tx: &Tx) -> Result<Self> {
        for cases in self.0.values_mut() {
            for case in cases.clone() {
                if erasure::plan(tx, &[case], &[])?.held > 0 {
                    cases.remove(&case);
                }
            }
        }
        Ok(self)
    }
}

pub(crate) fn require_agreement(erases: &[Expiring], agreed: Option<u32>) -> Result {
    let describe = |it: &Expiring| {
        format!("{} with {} in {}", counted(it.cases, "case"), counted(it.messages, "message"), it.mailbox)
    };
    require_agreement_to_erase(
        erases.iter().map(|it| it.cases).sum(),
        agreed,
        || format!("this would at once erase {}", Vec::from_iter(erases.iter().map(describe)).join(", and ")),
        "They would be past the mailbox's `retention`, and erasure cannot be undone. Nothing was changed.",
    )
}

pub(crate) fn remove_hold(caller: &Caller, request: HoldRemove) -> Result<Hold> {
    let overdue = Overdue::now(caller)?.without_held(caller)?;
    let hold = holds::remove(caller, &caller.user, request.id)?;
    require_agreement(&overdue.added_since(caller)?, request.erase).map(|()| hold)
}
