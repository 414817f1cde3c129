//! A Butler's effects, a file for each family. A handler checks its authority and then calls what a person calls.

mod acting;
mod cases;
mod lookups;
mod replies;

pub(super) use acting::{Acting, Outcome};

use crate::{
    error::{Error, Result},
    store::Tx,
};
use butler_ast::host::{Effect, Entity};

/// A handler that fails with a refusal leaves nothing behind.
pub(super) fn perform(tx: &Tx, acting: &Acting, effect: &Effect) -> Result<Outcome> {
    let handle = || match effect {
        Effect::Lookup { entity, entity_id } => lookups::lookup(tx, acting, *entity, entity_id),
        Effect::CaseAssign { case_id, assignee } => cases::assign(tx, acting, case_id, assignee),
        Effect::CaseClose { case_id } => cases::close(tx, acting, case_id),
        Effect::Draft { mailbox_id, subject, body, in_reply_to } => {
            replies::draft(tx, acting, mailbox_id, subject, body, in_reply_to.as_deref())
        }
        Effect::SendPropose { draft } => replies::propose(tx, acting, draft),
    };
    match if needs_no_lock(effect) { handle() } else { tx.savepoint(handle) } {
        Err(Error::Refused(refusal)) => Ok(Outcome::Refused(*refusal)),
        outcome => outcome,
    }
}

/// A message never changes and can be slow to read, so it is read before the write lock is taken.
pub(super) fn needs_no_lock(effect: &Effect) -> bool {
    matches!(effect, Effect::Lookup { entity: Entity::Message, .. })
}

/// A case that the effect changes, which need not be in the run's mailbox.
pub(super) fn named_case(effect: &Effect) -> Option<&str> {
    match effect {
        Effect::CaseAssign { case_id, .. } | Effect::CaseClose { case_id } => Some(case_id),
        Effect::Lookup { .. } | Effect::Draft { .. } | Effect::SendPropose { .. } => None,
    }
}
