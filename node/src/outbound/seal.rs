//! The seal: freezes a draft as a send, and decides what it must wait for.

use super::{
    actions,
    drafts::Draft,
    gates, policies,
    sends::{self, Sealed},
    wire,
};
use crate::{
    cases::Case,
    directory::{Principal, address},
    error::Result,
    mail::threads,
    store::{Json, Tx, audit::Audited},
};
use budgets::SEND_UNATTENDED_MAX_PER_RECIPIENT_PER_DAY;
use contract::{PolicyOutcome, SendState};
use runtime_ids::SendId;
use serde_json::json;

pub(crate) struct Proposal<'a> {
    pub(crate) draft: Draft,
    /// The first address of the draft's mailbox.
    pub(crate) mailbox: String,
    pub(crate) case: &'a Case,
    pub(crate) author: &'a Principal,
    /// For a Butler, its publisher.
    pub(crate) sponsor: Option<&'a Principal>,
    pub(crate) idempotency_key: Option<&'a str>,
}

/// The caller has checked that the author may send from the mailbox.
pub(crate) fn seal(
    tx: &Tx,
    Proposal { draft, mailbox, case, author, sponsor, idempotency_key }: Proposal,
) -> Result<Sealed> {
    let policies = policies::matching(tx, &draft, &mailbox, author)?;
    let only_unattended =
        !policies.is_empty() && policies.iter().all(|policy| policy.outcome == PolicyOutcome::Unattended);
    let mut send = Sealed {
        id: SendId::mint(),
        mailbox,
        case_id: case.id,
        author: author.clone(),
        sponsor_id: sponsor.map(|sponsor| sponsor.id.clone()),
        created_at: tx.now,
        state: SendState::Queued,
        reason: None,
        due_at: None,
        unattended: only_unattended && take_unattended_allowance(tx, &draft)?,
        released_by: None,
        policies: Json(policies.iter().map(|policy| policy.id).collect()),
        attempts: 0,
        first_attempt_at: None,
        draft,
    };
    let decision = gates::decide(tx, &send, &policies, &[])?;
    (send.due_at, send.state, send.reason) =
        (decision.due_at(tx, &send), decision.state, decision.reason.map(String::from));
    if author.is_user() && send.state != SendState::Withheld {
        actions::cancel_butler_replies(tx, case.id, Some(&author.name))?;
    }
    let detail =
        json!({"state": send.state, "reason": send.reason, "mailbox": send.mailbox, "policies": send.policies.0});
    tx.audit(Some(&author.name), Audited::SendSealed, send.id.as_str(), detail)?;

    let draft = &send.draft;
    let gate = (draft.run_id.is_some() && send.state == SendState::Awaiting).then_some("closed");
    tx.execute(
        "INSERT INTO sends (id, draft_id, mailbox_id, case_id, author_id, run_id, sponsor_id, answers_id, idempotency_key,
             created_at, state, reason, due_at, gate, unattended, policies)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16)",
        &[
            &send.id, &draft.id, &draft.mailbox_id, &case.id, &author.id, &draft.run_id, &send.sponsor_id, &case.last_message_id,
            &idempotency_key, &tx.now, &send.state, &send.reason, &send.due_at, &gate, &send.unattended, &send.policies,
        ],
    )?;
    // An answer to a send from another mailbox arrives there, and must not join a case that its readers cannot see.
    if draft.mailbox_id == case.mailbox_id {
        let visible = draft.recipients.0.to.iter().chain(&draft.recipients.0.cc);
        threads::index_send(tx, draft.mailbox_id, case.id, &wire::header_id(send.id.as_str(), &draft.from), visible)?;
    }
    gates::tell_gatekeepers(tx, &send)?;
    Ok(send)
}

/// Counts one more unattended reply to the draft's recipient today, unless they have had their share.
fn take_unattended_allowance(tx: &Tx, draft: &Draft) -> Result<bool> {
    let (day, recipient) = (tx.now.start_of_utc_day(), draft.recipients.0.to.first().map(|to| address::fold(to)));
    let so_far: Option<u64> =
        tx.row("SELECT count FROM unattended_replies WHERE day = ?1 AND address = ?2", &[&day, &recipient])?;
    let is_within = so_far.unwrap_or(0) < SEND_UNATTENDED_MAX_PER_RECIPIENT_PER_DAY.value();
    if is_within {
        tx.execute(
            "INSERT INTO unattended_replies VALUES (?1, ?2, 1) ON CONFLICT DO UPDATE SET count = count + 1",
            &[&day, &recipient],
        )?;
    }
    Ok(is_within)
}

pub(crate) fn by_idempotency_key(tx: &Tx, author: &str, key: Option<&str>) -> Result<Option<Sealed>> {
    Ok(sends::select(tx, "s.author_id = ?1 AND s.idempotency_key = ?2", &[&author, &key])?.pop())
}
