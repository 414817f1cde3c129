//! Which Butlers are due on an occasion, or on a case's silence, and in what order.

use crate::Programs;
use butler_ast::v2::Event as Trigger;
use contract::{CaseState, Folder, WaitingOn};
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use mailda_cases::{Case, events, occasions::Occasion};
use mailda_directory::mailboxes::Mailbox;
use mailda_store::{
    Tx,
    jobs::{Job, Kind},
};
use mailda_versions::{Listener, StoredAst};
use std::{sync::Arc, time::Duration};

/// One Butler on one occasion.
pub(super) struct Turn {
    pub(super) listener: Arc<Listener>,
    pub(super) occasion: Occasion,
    /// The occasion's.
    pub(super) id: String,
    /// The start of the id of each occasion that counts as the same.
    family: String,
}

impl Turn {
    /// Under the lock: nobody has taken it meanwhile, its case has not been erased, and its silence has not ended.
    pub(super) fn still_stands(&self, tx: &Tx, programs: &Programs, job: &Job) -> Result<bool> {
        if job.kind != Kind::Idle {
            return Ok(!self.is_taken(tx)? && Case::find(tx, self.occasion.case.as_str())?.is_some());
        }
        Ok(Queue::of(tx, programs, job)?
            .next
            .is_some_and(|next| next.id == self.id && next.listener.butler == self.listener.butler))
    }

    fn is_taken(&self, tx: &Tx) -> Result<bool> {
        let among = "WHERE occasion >= $1 AND occasion < $1 || '~' AND butler_id = $2";
        let sql = format!("SELECT EXISTS (SELECT 1 FROM runs {among}) OR EXISTS (SELECT 1 FROM passed_over {among})");
        tx.one(&sql, &[&self.family, &self.listener.butler.id])
    }
}

#[derive(Default)]
pub(super) struct Queue {
    /// The first that is due and has not been taken.
    pub(super) next: Option<Turn>,
    /// When one more will be, if the silence lasts.
    pub(super) later: Option<Time>,
}

impl Queue {
    pub(super) fn of(tx: &Tx, programs: &Programs, job: &Job) -> Result<Self> {
        let (turns, later) = match job.kind {
            Kind::Idle => on_silence(tx, programs, &job.subject)?,
            _ => (on_occasion(tx, job)?, None),
        };
        for turn in turns {
            if !turn.is_taken(tx)? {
                return Ok(Self { next: Some(turn), later });
            }
        }
        Ok(Self { next: None, later })
    }
}

/// Those that were first published by `time`.
fn listeners(tx: &Tx, mailbox: runtime_ids::MailboxId, trigger: &str, time: Time) -> Result<Vec<Arc<Listener>>> {
    let mut found = Vec::new();
    for listener in mailda_versions::listeners(tx, mailbox)? {
        if listener.starts_on(trigger) && listener.first_published_at <= time {
            found.push(listener);
        }
    }
    Ok(found)
}

fn on_occasion(tx: &Tx, job: &Job) -> Result<Vec<Turn>> {
    let (Some(detail), Some(mailbox)) = (&job.detail, job.mailbox_id) else {
        return Err(Error::damaged(&job.subject, "its job does not say what happened"));
    };
    let occasion: Occasion = serde_json::from_str(detail)?;
    let mut listeners = listeners(tx, mailbox, &occasion.trigger, job.due_at)?;
    listeners.retain(|listener| occasion.only.as_ref().is_none_or(|only| *only == listener.butler.id));
    let turn =
        |listener| Turn { listener, occasion: occasion.clone(), id: job.subject.clone(), family: job.subject.clone() };
    Ok(listeners.into_iter().map(turn).collect())
}

fn on_silence(tx: &Tx, programs: &Programs, case: &str) -> Result<(Vec<Turn>, Option<Time>)> {
    let is_work =
        |case: &Case| case.state != CaseState::Closed && case.folder == Folder::Inbox && case.snoozed_until.is_none();
    let case = Case::find(tx, case)?.filter(is_work);
    let Some((since, case)) = case.and_then(|case| Some((case.waiting_since?, case))) else {
        return Ok(Default::default());
    };
    // It is named by the mail that began it, and so stays the same silence through routing, merging and splitting.
    let sql = "SELECT e.about_id, coalesce(m.is_history, 0) FROM events e LEFT JOIN messages m ON m.id = e.about_id
        WHERE e.case_id = $1 AND e.turn = $2 AND e.at = $3 ORDER BY e.seq DESC LIMIT 1";
    let turn = if case.waiting_on == WaitingOn::Us { events::Turn::Asks } else { events::Turn::Answers };
    let Some((mail, false)) = tx.row::<(String, bool)>(sql, &[&case.id, &turn, &since])? else {
        return Ok(Default::default());
    };
    let family = format!("idle/{mail}/");
    let (mailbox, mut due, mut later) = (Mailbox::named(tx, case.mailbox_id.as_str())?, Vec::new(), None);
    for listener in listeners(tx, mailbox.id, Trigger::CaseIdle.as_str(), since)? {
        let idle = programs
            .verified(&*StoredAst::read(tx, listener.version_id)?)
            .and_then(|program| program.butler.trigger().idle);
        let Some(idle) = idle.filter(|idle| idle.waits_on_us == (case.waiting_on == WaitingOn::Us)) else { continue };
        let time = match listener.paused {
            // Resuming it brings the job forward.
            true => tx.now.plus(Duration::MAX),
            false => mailbox.profile.0.time_after(since, Duration::from_secs(idle.seconds), idle.working),
        };
        if time <= tx.now {
            // Only Butlers that wait equally long in one mailbox start on the same event.
            let (occasion, id) = (
                Occasion::new(Trigger::CaseIdle, case.id),
                format!("{family}{}/{}/{}", mailbox.id, idle.seconds, idle.working),
            );
            due.push((time, Turn { listener, occasion, id, family: family.clone() }));
        } else {
            later = Some(later.map_or(time, |later| time.min(later)));
        }
    }
    due.sort_by_key(|(time, _)| *time);
    Ok((due.into_iter().map(|(_, turn)| turn).collect(), later))
}
