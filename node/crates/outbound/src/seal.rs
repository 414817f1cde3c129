//! The seal: freezes a draft as a send, and decides what it must wait for.

use crate::{actions, drafts::Draft, gates, policies, reasons::Reason, sends::Sealed, unattended};
use contract::SendState;
use mailda_base::{clock::Time, error::Result};
use mailda_cases::{
    Case, agents,
    events::{By, Event, Kind, Turn},
    mail::threads,
    occasions, replies,
};
use mailda_directory::Principal;
use mailda_store::{Json, Tx, audit::Audited};
use runtime_ids::{RunId, SendId};
use serde_json::json;

pub struct Proposal<'a> {
    pub draft: Draft,
    /// The first address of the draft's mailbox.
    pub mailbox: String,
    pub case: &'a Case,
    pub author: &'a Principal,
    pub origin: Origin<'a>,
}

pub enum Origin<'a> {
    Person {
        idempotency_key: Option<&'a str>,
        is_an_agent: bool,
        at: Option<Time>,
    },
    /// A person's wording in place of a send, on which a run may be parked at a step.
    Edit {
        parked: Option<(RunId, u64)>,
        is_an_agent: bool,
        at: Option<Time>,
    },
    /// A step of the draft's run, on the authority of its Butler's publisher.
    Butler {
        sponsor: &'a Principal,
        /// `None` if the run does not wait for it.
        step: Option<u64>,
    },
}

/// The caller has checked that the author may send from the mailbox.
pub fn seal(tx: &Tx, Proposal { draft, mailbox, case, author, origin }: Proposal) -> Result<Sealed> {
    let is_by_agent =
        matches!(origin, Origin::Person { is_an_agent: true, .. } | Origin::Edit { is_an_agent: true, .. });
    let scheduled_for = match origin {
        Origin::Person { at, .. } | Origin::Edit { at, .. } => at,
        Origin::Butler { .. } => None,
    };
    let (idempotency_key, sponsor_id, parked) = match origin {
        Origin::Person { idempotency_key, .. } => (idempotency_key, None, None),
        Origin::Edit { parked, .. } => (None, None, parked),
        Origin::Butler { sponsor, step } => (None, Some(sponsor.id.clone()), draft.run_id.zip(step)),
    };
    let policies = policies::matching(tx, &draft, &mailbox, author, case.id)?;
    let only_unattended = mailda_rules::gates::allow_unattended(&gates::for_the_rules(&policies));
    let mut send = Sealed {
        id: SendId::mint(),
        mailbox,
        case_id: case.id,
        case_mailbox_id: case.mailbox_id,
        author: author.clone(),
        author_is_paused: false,
        sponsor_id,
        created_at: tx.now,
        state: SendState::Queued,
        reason: None,
        expires_at: None,
        next_attempt_at: None,
        awaiting_run: parked.map(|(run, _)| run),
        awaited_step: parked.map(|(_, step)| step),
        unattended: only_unattended
            && !is_by_agent
            && unattended::caution(tx, &draft)?.is_none()
            && unattended::take_allowance(tx, &draft)?,
        released_by: None,
        is_held_anew: false,
        may_have_left: false,
        is_by_agent,
        policies: Json(policies.iter().map(|policy| policy.id).collect()),
        scheduled_for,
        attempts: 0,
        first_attempt_at: None,
        header_token: Some(hex::encode(rand::random::<[u8; 16]>())),
        draft,
    };
    let decision = gates::decide(tx, &send, &policies, &[])?;
    (send.state, send.reason) = (decision.state, decision.reason);
    match send.state {
        SendState::Awaiting => {}
        // A run that is proposing it goes on by itself.
        _ if send.draft.run_id.is_some() => send.awaited_step = None,
        _ => send.wake_its_run(tx)?,
    }
    record_on_case(tx, &send, case)?;
    send.insert(tx, idempotency_key)?;
    if is_by_agent {
        agents::note_work(tx, case.id)?;
    } else if author.is_user() {
        send.clear_agent_mark(tx)?;
        replies::note_turn(tx, case.id)?;
        case.touch(tx)?;
        occasions::watch_silence(tx, case.id)?;
    }
    send.start_job(tx)?;
    send.tell_gatekeepers(tx)?;
    Ok(send)
}

fn record_on_case(tx: &Tx, send: &Sealed, case: &Case) -> Result {
    let Sealed { author, draft, .. } = send;
    let by = draft.run_id.as_ref().map_or(By::person(author), |run| By::run(author, run));
    let answers = match author.is_user() {
        true => {
            send.may_answer_the_case()
                && replies::reaches_requester(tx, case, draft.recipients.0.envelope().into_iter())?
        }
        false => !draft.is_a_forward(),
    };
    let reason = send.reason.map(Reason::as_str);
    let detail = json!({"state": send.state, "reason": reason, "mailbox": send.mailbox, "policies": send.policies.0});
    tx.audit(by.name(), Audited::SendSealed, send.id.as_str(), detail)?;
    let sealed = Event::new(Kind::SendSealed, by, Some(send.id.as_str()));
    Event { turn: answers.then_some(Turn::Answers), ..sealed }.record(tx, case.id)?;
    if author.is_user() && answers && send.state != SendState::Withheld {
        actions::cancel_butler_replies(tx, case.id, by, Reason::Answered)?;
    }
    // An answer to a send from another mailbox arrives there, and must not join a case that its readers cannot see.
    if draft.mailbox_id == case.mailbox_id {
        let visible = draft.recipients.0.to.iter().chain(&draft.recipients.0.cc);
        threads::index_send(tx, draft.mailbox_id, case.id, &send.header_id(), visible)?;
    }
    Ok(())
}
