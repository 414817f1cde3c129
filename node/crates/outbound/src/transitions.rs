//! The one way that a send's state changes. Its job, its run's answer and its notices change with it.

use crate::{dispatch::ATTENDED, reasons::Reason, sends::Sealed};
use budgets::{
    APPROVAL_SEND_EXPIRY_SECONDS, BREAKER_RECHECK_SECONDS, NOTICE_EXPIRY_WARNING_SECONDS, SEND_LEASE_SECONDS,
};
use butler_ast::v2::Event as Trigger;
use contract::{Relation, SendState};
use mailda_base::{clock::Time, error::Result};
use mailda_cases::{
    Case, events,
    events::{By, Event},
    occasions,
    occasions::Occasion,
    replies, search_backlog,
};
use mailda_directory::notices::{Audience, Notice};
use mailda_store::{
    Tx,
    audit::Audited,
    jobs,
    jobs::{Job, Kind},
    wakes,
    wakes::{Answer, Parking},
};
use serde_json::json;

impl Sealed {
    pub fn move_to(&mut self, tx: &Tx, state: SendState, reason: Option<Reason>) -> Result {
        // What has reached someone was sent, whatever stops it for the rest.
        let is_stopped = matches!(state, SendState::Withheld | SendState::Cancelled);
        let state = if is_stopped && self.has_reached_anyone(tx)? { SendState::Sent } else { state };
        // A release has already changed which job it would have now.
        let old_job = if self.expires_at.is_some() { Some(Kind::Expiry) } else { self.job_kind() };
        let old_reason = self.reason;
        let was_an_answer = self.may_be_an_answer();
        let is_first_on_its_way = self.is_first_on_its_way(tx, state)?;
        (self.state, self.reason) = (state, reason);
        self.may_have_left |= state == SendState::Unknown;

        if self.job_kind() != old_job {
            self.end_job(tx, old_job)?;
            self.start_job(tx)?;
        }
        if state != SendState::Awaiting {
            self.wake_its_run(tx)?;
        }
        if reason != old_reason {
            self.tell_gatekeepers(tx)?;
        }
        let was_left_behind = state == SendState::Withheld && reason == Some(Reason::AuthorityLost);
        if was_left_behind || matches!(state, SendState::Failed | SendState::Unknown) {
            Notice::WentWrong.give(
                tx,
                Audience::Holders(self.draft.mailbox_id, Relation::SendPropose),
                self.id.as_str(),
                tx.now,
            )?;
        }
        self.save(tx)?;
        if state == SendState::Sent {
            tx.off_the_meter(|| self.leave_for_the_index(tx))?;
        }
        if is_first_on_its_way {
            self.answer_its_case_now(tx)?;
        }
        // A Butler's that never left has never counted.
        if self.may_be_an_answer() != was_an_answer && (self.author.is_user() || self.attempts > 0) {
            replies::note_turn(tx, self.case_id)?;
            // It counts as well in a case that the conversation has been routed to.
            let current = mailda_cases::current(tx, self.case_id)?.id;
            replies::note_turn(tx, current)?;
            occasions::watch_silence(tx, current)?;
        }
        Ok(())
    }

    /// Its case, and each that routing has carried it to since.
    pub(crate) fn cases(&self, tx: &Tx) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for case in Case::get(tx, self.case_id)?.and_successors(tx)? {
            if case.id == self.case_id || events::is_carried(tx, case.id, self.id.as_str())? {
                cases.push(case);
            }
        }
        Ok(cases)
    }

    fn leave_for_the_index(&self, tx: &Tx) -> Result {
        self.cases(tx)?.iter().try_for_each(|case| search_backlog::add(tx, case.id, self.id.as_str(), self.created_at))
    }

    fn may_be_an_answer(&self) -> bool {
        (self.author.is_user() || self.is_a_butlers_answer())
            && !matches!(self.state, SendState::Cancelled | SendState::Withheld | SendState::Failed)
    }

    /// The job that takes it out of its state if nothing else does.
    fn job_kind(&self) -> Option<Kind> {
        match self.state {
            SendState::Awaiting if self.is_behind_a_breaker() => Some(Kind::Breakers),
            SendState::Awaiting => Some(Kind::Expiry),
            SendState::Scheduled => Some(Kind::Scheduled),
            SendState::Queued => Some(Kind::Dispatch),
            SendState::Sending => Some(Kind::Watchdog),
            _ => None,
        }
    }

    fn end_job(&mut self, tx: &Tx, kind: Option<Kind>) -> Result {
        (self.expires_at, self.next_attempt_at) = (None, None);
        // The breakers' job is shared, and ends itself.
        kind.filter(|kind| *kind != Kind::Breakers).map_or(Ok(()), |kind| jobs::remove(tx, kind, self.id.as_str()))
    }

    pub(crate) fn start_job(&mut self, tx: &Tx) -> Result {
        match self.job_kind() {
            Some(Kind::Breakers) => Job::new(Kind::Breakers, "", None, tx.now.plus(BREAKER_RECHECK_SECONDS.duration()))
                .schedule_if_absent(tx),
            Some(Kind::Expiry) => {
                let expiry = *self.expires_at.insert(tx.now.plus(APPROVAL_SEND_EXPIRY_SECONDS.duration()));
                self.schedule(tx, Kind::Expiry, expiry)
            }
            Some(Kind::Scheduled) => self.schedule(tx, Kind::Scheduled, self.scheduled_for.unwrap_or(tx.now)),
            Some(Kind::Dispatch) => self.attempt_at(tx, tx.now),
            Some(kind) => self.schedule(tx, kind, tx.now.plus(SEND_LEASE_SECONDS.duration())),
            None => Ok(()),
        }
    }

    /// Sets when a queued send is next offered.
    pub(crate) fn attempt_at(&mut self, tx: &Tx, time: Time) -> Result {
        self.next_attempt_at = Some(time);
        let job = Job::new(Kind::Dispatch, self.id.as_str(), Some(self.case_mailbox_id), time);
        Job { detail: self.is_attended().then(|| ATTENDED.into()), ..job }.schedule(tx)
    }

    fn schedule(&self, tx: &Tx, kind: Kind, due_at: Time) -> Result {
        Job::new(kind, self.id.as_str(), Some(self.case_mailbox_id), due_at).schedule(tx)
    }

    /// Only the first move out of `awaiting` is the run's answer.
    pub(crate) fn wake_its_run(&mut self, tx: &Tx) -> Result {
        let (Some(run), Some(step)) = (self.awaiting_run, self.awaited_step.take()) else { return Ok(()) };
        let answer = match self.state {
            SendState::Queued | SendState::Scheduled => Answer::LetThrough { send: self.id.to_string() },
            _ => Answer::Stopped { reason: self.reason.map(|reason| reason.to_string()).unwrap_or_default() },
        };
        wakes::resolve(tx, Parking { run, mailbox: self.case_mailbox_id, step }, answer, tx.now)
    }

    pub(crate) fn tell_gatekeepers(&self, tx: &Tx) -> Result {
        let Some(expiry) = self.expires_at else { return Ok(()) };
        let (mailbox, relation) = (self.draft.mailbox_id, self.gatekeeper());
        let deciders = if self.waits_for_approval() { tx.off_the_meter(|| self.stage_deciders(tx))? } else { None };
        let audience =
            deciders.as_ref().map_or(Audience::Holders(mailbox, relation), |it| Audience::Among(mailbox, relation, it));
        let tell = |notice, due| Notice::give(notice, tx, audience, self.id.as_str(), due);
        tell(Notice::NeedsAPerson, tx.now)?;
        tell(Notice::Expiring, expiry.minus(NOTICE_EXPIRY_WARNING_SECONDS.duration()))
    }

    /// Writes what was done to it into the audit trail, and what a reader of its case would want into the events.
    pub fn record(&self, tx: &Tx, by: By, action: Audited, note: Option<&str>) -> Result {
        let detail =
            json!({"state": self.state, "reason": self.reason.map(Reason::as_str), "policies": self.policies.0});
        tx.audit(by.name(), action, self.id.as_str(), detail)?;
        let kind = match (action, self.state) {
            (Audited::SendReleased, _) => events::Kind::SendReleased,
            (Audited::SendApproved, _) => events::Kind::SendApproved,
            (Audited::SendDenied, _) => events::Kind::SendDenied,
            (Audited::SendCancelled, _) => events::Kind::SendCancelled,
            (Audited::SendRetried, _) => events::Kind::SendRetried,
            (Audited::SendResent, _) => events::Kind::SendResent,
            (Audited::SendBounced, _) => events::Kind::SendBounced,
            (_, SendState::Withheld) => events::Kind::SendWithheld,
            (_, SendState::Sent) => events::Kind::SendSent,
            (_, SendState::Failed) => events::Kind::SendFailed,
            (_, SendState::Unknown) => events::Kind::SendLost,
            _ => return Ok(()),
        };
        let turn = (kind == events::Kind::SendSent && self.settles_its_case(tx)?).then_some(events::Turn::Answers);
        Event { note, turn, ..Event::new(kind, by, Some(self.id.as_str())) }.record(tx, self.case_id)?;
        if turn.is_some() {
            replies::note_turn(tx, self.case_id)?;
            occasions::watch_silence(tx, self.case_id)?;
        }
        self.tell_butlers(tx, kind)
    }

    fn tell_butlers(&self, tx: &Tx, kind: events::Kind) -> Result {
        let trigger = match kind {
            events::Kind::SendSent
                if self.author.is_user() && events::is_an_answer(tx, self.case_id, self.id.as_str())? =>
            {
                Trigger::MailSent
            }
            events::Kind::SendFailed | events::Kind::SendBounced => Trigger::MailBounced,
            _ => return Ok(()),
        };
        let occasion = Occasion {
            actor: Some(self.author.name.clone()),
            word: self.reason.map(|reason| reason.to_string()),
            // So that a Butler does not answer the bounce of its own answer.
            cause: self.draft.run_id.map(|run| run.to_string()),
            ..Occasion::new(trigger, mailda_cases::current(tx, self.case_id)?.id)
        };
        occasion.raise(tx)
    }
}
