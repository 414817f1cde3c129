//! Hands queued sends to the transport. The claim commits before the attempt, so that a crash can never send twice.

use crate::{breakers, courier::Courier, gates, gates::Occasion, reasons::Reason, sends::Sealed, sent_copies};
use budgets::{
    JOB_RETRY_FIRST_SECONDS, SEND_GIVE_UP_SECONDS, SEND_LEASE_SECONDS, SEND_RETRY_FIRST_SECONDS, SEND_RETRY_MAX_SECONDS,
};
use contract::{RecipientState, SendState};
use mailda_accounts::record::Account;
use mailda_base::{clock::Time, error::Result};
use mailda_cases::{events::By, mail::threads};
use mailda_net::transport::{Handover, Outgoing};
use mailda_store::{
    Lock, Store, Tx,
    audit::Audited,
    jobs,
    jobs::{Job, Kind},
};
use std::time::Instant;

struct Claim {
    send: Sealed,
    at: Time,
    mail: Outgoing,
    /// Kept in the send's watchdog, by which a worker can learn whether its own claim was committed.
    mark: String,
}

impl Claim {
    fn deferred(&self, reason: &str) -> Vec<Handover> {
        vec![Handover::Deferred(reason.into()); self.mail.recipients.len()]
    }
}

/// SQL for whether a [`Kind::Dispatch`] job needs no relay.
pub const HAS_AN_ACCOUNT: &str = "EXISTS (SELECT 1 FROM sends s JOIN accounts a ON a.mailbox_id = s.mailbox_id
    WHERE s.id = jobs.subject AND a.has_smtp = 1)";

/// The detail of a [`Kind::Dispatch`] job whose send a person wrote or let through. `jobs_attended` indexes it.
pub(crate) const ATTENDED: &str = "attended";

/// Leases the next [`Kind::Dispatch`] job for which some SQL holds. People's mail goes before any unattended mail.
pub fn take_job(store: &Store, condition: &str) -> Result<Option<Job>> {
    match jobs::take_if(store, Kind::Dispatch, &format!("detail = '{ATTENDED}' AND {condition}"))? {
        None => jobs::take_if(store, Kind::Dispatch, condition),
        attended => Ok(attended),
    }
}

/// Does a [`Kind::Dispatch`] job, and says whether the send was attempted.
pub fn dispatch(store: &Store, courier: &mut Courier, job: &Job) -> Result<bool> {
    let Some(send) = store.read(|tx| Sealed::find(tx, &job.subject))? else {
        return store.write_lazily(|tx| job.dismiss(tx)).map(|()| false);
    };
    // Connecting comes before the claim, so a kill while the relay is silent leaves the send queued.
    let account = store.read(|tx| Account::find(tx, send.draft.mailbox_id))?;
    let outage = courier.connect(account.as_ref(), &send.draft.from, job.due_at)?;
    let mut claimed = None;
    let committed = store.write_shared(|tx| {
        crate::sends::lock(tx, &[send.id])?;
        claimed = claim_if_due(tx, job)?;
        claimed.iter().zip(&outage).try_for_each(|(claim, fault)| record(tx, claim, &claim.deferred(fault)))
    });
    let Some(claim) = claimed else { return committed.map(|()| false) };
    match (&committed, outage) {
        (_, Some(_)) => {}
        (Ok(()), None) => {
            let handovers = courier.send(&claim.mail);
            with_retries(store, &claim, &handovers, |tx| {
                record(tx, &claim, &handovers)?;
                courier.assigned_id().map_or(Ok(()), |id| index_assigned_id(tx, &claim.send, id))?;
                let needs_a_copy = handovers.contains(&Handover::Accepted) && account.is_some();
                if needs_a_copy { sent_copies::schedule(tx, &claim.send) } else { Ok(()) }
            })?;
        }
        (Err(_), None) => withdraw(store, &claim)?,
    }
    committed.map(|()| true)
}

/// An answer will cite the Message-ID that the relay gave the send.
fn index_assigned_id(tx: &Tx, claimed: &Sealed, id: &str) -> Result {
    if id == claimed.header_id() || claimed.draft.mailbox_id != claimed.case_mailbox_id {
        return Ok(());
    }
    // It may have been erased, merged or split off on its way.
    let Some(send) = Sealed::find(tx, claimed.id.as_str())? else { return Ok(()) };
    threads::index_relay_id(tx, send.draft.mailbox_id, send.case_id, send.id, id)
}

/// A commit that was not answered may have happened. Nothing has left, so the send must not end as `unknown`.
fn withdraw(store: &Store, claim: &Claim) -> Result {
    let handovers = claim.deferred("the database was lost before the relay was asked");
    with_retries(store, claim, &handovers, |tx| {
        let mark = Job::find(tx, Kind::Watchdog, claim.send.id.as_str())?.and_then(|watchdog| watchdog.detail);
        if mark.as_ref() == Some(&claim.mark) { record(tx, claim, &handovers) } else { Ok(()) }
    })
}

fn claim_if_due(tx: &Tx, job: &Job) -> Result<Option<Claim>> {
    match Sealed::find(tx, &job.subject)?.filter(|send| send.next_attempt_at.is_some_and(|due| due <= tx.now)) {
        Some(send) if send.author_is_paused => {
            jobs::pause(tx, Kind::Dispatch, &job.subject, &send.author.id).map(|()| None)
        }
        Some(send) => claim(tx, send),
        None => job.dismiss(tx).map(|()| None),
    }
}

/// Asks authority, policy and the breakers again, since any may have changed while the send waited.
fn claim(tx: &Tx, mut send: Sealed) -> Result<Option<Claim>> {
    let has_authority = send.has_authority(tx)?;
    match outgoing(tx, &send) {
        Err(error) if !error.is_damage() => return Err(error),
        Err(_) => send.move_to(tx, SendState::Withheld, Some(Reason::Unreadable))?,
        Ok(_) if !has_authority => send.move_to(tx, SendState::Withheld, Some(Reason::AuthorityLost))?,
        Ok(mail) => {
            // Counted under the same lock, so that two dispatchers cannot both take the last of the hour's allowance.
            tx.lock(Lock::Traffic)?;
            if gates::redecide(tx, &mut send, Occasion::Later)?.state == SendState::Queued {
                send.attempts += 1;
                send.first_attempt_at.get_or_insert(tx.now);
                send.move_to(tx, SendState::Sending, None)?;
                breakers::count(tx, &send.stream(), tx.now, mail.recipients.len() as i64, 0)?;
                let mark = format!("{:x}", rand::random::<u64>());
                jobs::set_detail(tx, Kind::Watchdog, send.id.as_str(), &mark)?;
                return Ok(Some(Claim { send, at: tx.now, mail, mark }));
            }
        }
    }
    send.record(tx, By::NODE, Audited::SendRedecided, None).map(|()| None)
}

fn outgoing(tx: &Tx, send: &Sealed) -> Result<Outgoing> {
    Ok(Outgoing::new(send.draft.from.clone(), send.pending_recipients(tx)?, send.bytes(tx)?))
}

/// The relay's answer exists nowhere else, so a store that is full or away is tried for as long as the lease lasts.
fn with_retries(store: &Store, claim: &Claim, handovers: &[Handover], write: impl Fn(&Tx) -> Result) -> Result {
    let began = Instant::now();
    loop {
        match store.write_shared(|tx| crate::sends::lock(tx, &[claim.send.id]).and_then(|()| write(tx))) {
            Err(error) if error.may_pass() && began.elapsed() < SEND_LEASE_SECONDS.duration() => {
                tracing::error!(send = %claim.send.id, answer = ?handovers, %error,
                    "the relay's answer is not yet stored");
                std::thread::sleep(JOB_RETRY_FIRST_SECONDS.duration());
            }
            recorded => return recorded,
        }
    }
}

fn record(tx: &Tx, claim: &Claim, handovers: &[Handover]) -> Result {
    // It may have been erased on its way.
    let Some(mut send) = Sealed::find(tx, claim.send.id.as_str())? else { return Ok(()) };
    // An answer that comes after the lease still beats `unknown`, unless a person has acted on that since.
    if send.attempts != claim.send.attempts || !matches!(send.state, SendState::Sending | SendState::Unknown) {
        return Ok(());
    }
    let has_tried_enough = match send.first_attempt_at.map(|first| first.plus(SEND_GIVE_UP_SECONDS.duration())) {
        Some(limit) if limit <= tx.now => mailda_store::clock::jumped_past(tx, limit)?.is_none(),
        _ => false,
    };
    let mut handovers = handovers.iter().cloned();
    let mut deferred = 0;
    let mut rejected = 0;
    let before = send.recipients(tx)?;
    for address in &claim.mail.recipients {
        let handover = handovers.next().unwrap_or(Handover::Unknown("the transport gave no answer".into()));
        // A delivery report can come back before the relay's own answer is recorded.
        if before.iter().any(|recipient| recipient.address == *address && recipient.state == RecipientState::Bounced) {
            continue;
        }
        deferred += i64::from(matches!(handover, Handover::Deferred(_)));
        rejected += i64::from(matches!(handover, Handover::Rejected(_)));
        let (state, detail) = match handover {
            Handover::Accepted => (RecipientState::Accepted, None),
            Handover::Deferred(detail) if !has_tried_enough => (RecipientState::Pending, Some(detail)),
            Handover::Deferred(detail) | Handover::Rejected(detail) => (RecipientState::Rejected, Some(detail)),
            Handover::Unknown(detail) => (RecipientState::Unknown, Some(detail)),
            // An answer that is not understood must never lead to a second attempt.
            _ => (RecipientState::Unknown, None),
        };
        send.set_outcome(tx, address, state, detail.as_deref())?;
    }
    if (deferred, rejected) != (0, 0) {
        breakers::count(tx, &claim.send.stream(), claim.at, -deferred, rejected)?;
    }
    settle(tx, &mut send, deferred > 0)?;
    tracing::info!(send = %send.id, state = %send.state, reason = send.reason.map(Reason::as_str), "send attempted");
    send.record(tx, By::NODE, Audited::SendAttempted, None)
}

/// Moves a send to the state that its recipients' outcomes add up to.
pub(crate) fn settle(tx: &Tx, send: &mut Sealed, was_deferred: bool) -> Result {
    let recipients = send.recipients(tx)?;
    let any = |state| recipients.iter().any(|recipient| recipient.state == state);
    if any(RecipientState::Unknown) {
        send.move_to(tx, SendState::Unknown, Some(Reason::ReplyLost))
    } else if any(RecipientState::Pending) {
        let pause = jobs::doubled(SEND_RETRY_FIRST_SECONDS.duration(), send.attempts);
        send.move_to(tx, SendState::Queued, Some(Reason::Deferred))?;
        send.attempt_at(tx, tx.now.plus(pause.min(SEND_RETRY_MAX_SECONDS.duration())))
    } else if any(RecipientState::Accepted) {
        let missed = (any(RecipientState::Rejected).then_some(Reason::Rejected))
            .or(any(RecipientState::Bounced).then_some(Reason::Bounced));
        send.move_to(tx, SendState::Sent, missed)
    } else {
        send.move_to(tx, SendState::Failed, Some(if was_deferred { Reason::GaveUp } else { Reason::Rejected }))
    }
}
