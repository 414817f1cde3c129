//! A Butler's effects. Each checks its authority and then calls what a person calls. None writes before it is sure.

use super::{journal::Entry, runs::Run};
use crate::{
    cases::Case,
    directory::notices,
    error::{Result, conflict, no_such},
    language::{
        machine::Request,
        records::{self, Readable},
        value::Value,
    },
    mail::{
        messages::Message,
        reading::{AUTO_REPLY, BOUNCE, SELF},
    },
    outbound::{
        drafts::{Draft, Recipients, collapse_reply_prefixes},
        seal::{Proposal, seal},
    },
    store::{Json, Tx},
    versions::authority::Authority,
};
use butler_ast::wording::quote;
use contract::{CaseState, RefusalKind, Relation, SendState};
use foldhash::HashMap;
use runtime_ids::{DraftId, MessageId};
use std::borrow::Cow;

pub(super) struct Effects<'a> {
    pub(super) run: &'a Run,
    pub(super) event: &'a Value,
    pub(super) authority: Authority<'a>,
    /// The largest message that the host has time to read.
    pub(super) most_bytes: Option<u64>,
}

type HoldersSeen = HashMap<String, Value>;

impl Effects<'_> {
    /// `None` if it would read more than `most_bytes`.
    pub(super) fn perform(&self, tx: &Tx, request: &Request, seen: &HoldersSeen) -> Result<Option<Entry>> {
        match request {
            Request::Sleep { .. } => Ok(None),
            Request::Lookup { entity, id } => self.lookup(tx, *entity, id),
            Request::Assign { case, candidates } => self.assign(tx, case, candidates, seen).map(Some),
            Request::Close { case } => self.close(tx, case, seen).map(Some),
            Request::Draft { mailbox, subject, body, parent } => {
                self.draft(tx, mailbox, subject, body, parent.as_deref()).map(Some)
            }
            Request::Propose { draft } => self.propose(tx, draft).map(Some),
        }
    }

    fn event_text(&self, field: &str) -> Option<Cow<'_, str>> {
        self.event.get(field)?.text()
    }

    /// The case, and whether this run has seen who holds it now.
    fn workable_case(&self, tx: &Tx, id: &str, seen: &HoldersSeen) -> Result<(Case, bool)> {
        let case = Case::find(tx, id)?.ok_or_else(|| no_such("case", id))?;
        self.authority.require(tx, case.mailbox_id.as_str(), Relation::SendPropose)?;
        let has_seen_holder = seen.get(id) == Some(&holder(&case).into_value());
        Ok((case, has_seen_holder))
    }

    fn assign(&self, tx: &Tx, id: &str, candidates: &[String], seen: &HoldersSeen) -> Result<Entry> {
        let (case, may_override) = self.workable_case(tx, id, seen)?;
        let Some(chosen) = case.assign(tx, &self.run.butler, candidates, may_override)? else {
            return Ok(Entry::done(format!("left with {}", case.assignee.unwrap_or_default())));
        };
        // The answer to a notice, by a robot or by its reader, must not cause another.
        let could_answer_a_notice =
            matches!(self.event_text("automated_reason").as_deref(), Some(BOUNCE | AUTO_REPLY | SELF))
                || self.event_text("from").is_some_and(|from| from == chosen.name);
        if !could_answer_a_notice {
            notices::of_assignment(tx, &chosen.id, case.id)?;
        }
        Ok(Entry::done(format!("assigned to {}", chosen.name)))
    }

    fn close(&self, tx: &Tx, id: &str, seen: &HoldersSeen) -> Result<Entry> {
        let (case, may_override) = self.workable_case(tx, id, seen)?;
        case.let_go(tx, &self.run.butler, CaseState::Closed, may_override)?;
        Ok(Entry::done(if case.state == CaseState::Closed { "already closed" } else { "closed" }.into()))
    }

    /// The one place where a Butler's reply gets its recipient, and no parameter reaches it.
    fn draft(&self, tx: &Tx, mailbox: &str, subject: &str, body: &str, parent: Option<&str>) -> Result<Entry> {
        let mailbox = self.authority.require(tx, mailbox, Relation::SendPropose)?;
        if let Some(reason) = self.event_text("automated_reason") {
            let why = "Two programs that answer each other never stop.";
            return Err(conflict(
                "automated_sender",
                format!("the message is automated ({reason})"),
                why,
                "Guard on `not event.is_automated` to end such runs quietly.",
            ));
        }
        let draft = Draft {
            id: DraftId::mint(),
            mailbox_id: mailbox.id,
            run_id: Some(self.run.id),
            parent_id: Some(self.parent(tx, parent)?),
            from: mailbox.sender()?.into(),
            recipients: Json(Recipients::new(
                &[self.event_text("return_path").unwrap_or_default().into_owned()],
                &[],
                &[],
            )?),
            subject: collapse_reply_prefixes(subject),
        };
        let draft = draft.store(tx, body)?;
        let said = format!("drafted {} to {}", quote(&draft.subject), draft.recipients.0.to.join(", "));
        Ok(Entry::Done { value: draft_value(draft), bytes_read: 0, said })
    }

    fn parent(&self, tx: &Tx, named: Option<&str>) -> Result<MessageId> {
        let Some(id) = named.filter(|id| *id != self.run.message_id.as_str()) else { return Ok(self.run.message_id) };
        match Message::find(tx, id)? {
            Some(parent) if self.authority.is_granted(tx, parent.mailbox_id.as_str(), Relation::ContentRead)? => {
                Ok(parent.id)
            }
            _ => Err(no_such("parent", id)),
        }
    }

    fn propose(&self, tx: &Tx, draft: &str) -> Result<Entry> {
        let draft = Draft::of_run(tx, draft, self.run.id)?;
        let mailbox = self.authority.require(tx, draft.mailbox_id.as_str(), Relation::SendPropose)?.address;
        let (case, author, sponsor) = (&Case::get(tx, self.run.case_id)?, &self.run.butler, Some(&self.run.publisher));
        let send = seal(tx, Proposal { draft, mailbox, case, author, sponsor, idempotency_key: None })?;
        let reason = send.reason.unwrap_or_default();
        Ok(match send.state {
            SendState::Awaiting => Entry::Held { send: send.id, reason },
            SendState::Withheld => {
                let (what, fix) =
                    (format!("{} was withheld", send.id), format!("`mailda send show {}` says by what.", send.id));
                Entry::Refused(RefusalKind::Conflict.refusal(&reason, what, "A policy does not let it go.", fix))
            }
            _ => Entry::done(format!("{} was queued unattended", send.id)),
        })
    }
}

/// A case's holder as a Butler names them: a user by address, a Butler by id.
pub(super) fn holder(case: &Case) -> Option<String> {
    case.assignee.clone().filter(|name| name.contains('@')).or_else(|| case.assignee_id.clone())
}

pub(super) fn draft_value(draft: Draft) -> Value {
    let (id, mailbox_id) = (draft.id.to_string(), draft.mailbox_id.to_string());
    records::Draft { draft_id: id.clone(), id, mailbox_id, subject: draft.subject, to: draft.recipients.0.to }
        .into_value()
}
