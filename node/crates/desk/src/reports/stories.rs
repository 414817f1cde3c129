//! Each case, reduced to the moments that a report counts.

use mailda_base::{clock::Time, error::Result};
use mailda_cases::events::{Kind, Turn};
use mailda_store::{Json, Tx, stored};
use runtime_ids::{CaseId, MailboxId};
use std::ops::Range;

stored! {
    #[derive(Clone, Copy)]
    pub struct Subject {
        id: CaseId = "c.id",
        mailbox_id: MailboxId = "c.mailbox_id",
        created_at: Time = "c.created_at",
        /// It is counted as opened where it went.
        is_routed: bool = "c.routed_to_id IS NOT NULL",
        is_backlog: bool = "c.state <> 'closed' AND c.folder = 'inbox'",
    }
}

pub struct Story {
    pub case: Subject,
    pub received: Vec<Time>,
    pub(super) first_asked: Option<Time>,
    pub(super) first_answered: Option<Time>,
    /// The last time within the period.
    pub closed: Option<Time>,
    /// The id of whoever held it last, or else of whoever first answered it.
    pub(super) handler: Option<String>,
}

stored! {
    struct Moment {
        kind: Option<Kind> = "e.kind",
        at: Option<Time> = "e.at",
        turn: Option<Turn> = "e.turn",
        is_carried: Option<bool> = "e.is_carried",
        person: Option<String> = "CASE e.kind WHEN 'assigned' THEN e.about_id WHEN 'send_sealed' THEN e.actor_id END",
    }
}

/// The `|| ''` keeps SQLite to the table's own order, which is the one that is wanted.
const SOURCE: &str = "
    cases c LEFT JOIN events e ON e.case_id = c.id AND (
        e.kind IN ('received', 'copy_filed', 'closed', 'assigned') OR (
            e.kind = 'send_sealed' AND e.turn = 'answers' AND e.cause_id IS NULL
            AND coalesce((SELECT state FROM sends
            WHERE id = e.about_id), 'erased') NOT IN ('cancelled', 'withheld', 'failed')
        )
    )
    WHERE c.mailbox_id || '' IN (SELECT value FROM json_each($1)) AND c.merged_into_id IS NULL
    AND ((c.active_at >= $2 AND c.created_at < $3) OR (c.state <> 'closed' AND c.folder = 'inbox'))
    ORDER BY c.id, e.seq";

pub(super) fn each(tx: &Tx, mailboxes: &[MailboxId], period: &Range<Time>, mut visit: impl FnMut(Story)) -> Result {
    let mut current: Option<Story> = None;
    let sql = format!("SELECT {}, {} FROM {SOURCE}", Subject::COLUMNS, Moment::COLUMNS);
    tx.each(&sql, &[&Json(mailboxes), &period.start, &period.end], |(case, moment): (Subject, Moment)| {
        current.take_if(|story| story.case.id != case.id).into_iter().for_each(&mut visit);
        let blank = || Story {
            case,
            received: Vec::new(),
            first_asked: None,
            first_answered: None,
            closed: None,
            handler: None,
        };
        current.get_or_insert_with(blank).add(moment, period);
        Ok(())
    })?;
    current.into_iter().for_each(visit);
    Ok(())
}

impl Story {
    fn add(&mut self, Moment { kind, at, turn, is_carried, person }: Moment, period: &Range<Time>) {
        let counts = at.filter(|at| period.contains(at) && is_carried != Some(true));
        match kind {
            Some(Kind::Received) => self.received.extend(counts),
            Some(Kind::Closed) => self.closed = counts.or(self.closed),
            Some(Kind::Assigned) => self.handler = person,
            _ => self.handler = self.handler.take().or(person),
        }
        match turn {
            Some(Turn::Asks) => self.first_asked = self.first_asked.or(at),
            Some(Turn::Answers) if self.first_asked.is_some() => self.first_answered = self.first_answered.or(at),
            _ => {}
        }
    }
}
