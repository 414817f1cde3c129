//! Reports, from one pass over the events of the cases that a period touches.

mod counting;
mod csv;
mod grouping;
mod stories;

pub(crate) use grouping::Grouping;

use crate::{
    clock::Time,
    directory::mailboxes::{self, Mailbox},
    error::Result,
    store::{Json, Tx},
};
use contract::response::{ButlerReplies, Report, parts};
use counting::Counter;
use runtime_ids::MailboxId;
use std::ops::Range;

pub(crate) struct Question {
    pub(crate) mailboxes: Vec<MailboxId>,
    pub(crate) period: Range<Time>,
    pub(crate) grouping: Option<Grouping>,
    pub(crate) wants_csv: bool,
}

pub(crate) fn answer(tx: &Tx, question: &Question) -> Result<Report> {
    let mailboxes: Vec<Mailbox> =
        mailboxes::all(tx)?.into_iter().filter(|mailbox| question.mailboxes.contains(&mailbox.id)).collect();
    let keys = question.grouping.as_ref().map(|grouping| grouping.keys(tx, &mailboxes)).transpose()?;
    let mut counter = Counter::new(&mailboxes, tx.now, question.period.clone(), keys);
    stories::each(tx, &question.mailboxes, &question.period, |story| counter.add(story))?;
    let (figures, groups) = counter.finish();
    let mut report: Report =
        parts::Report { figures, groups, butlers: butler_replies(tx, question)?, csv: None }.into();
    report.csv = question.wants_csv.then(|| csv::of(&report, question.grouping.as_ref())).transpose()?;
    Ok(report)
}

fn butler_replies(tx: &Tx, Question { mailboxes, period, .. }: &Question) -> Result<Vec<ButlerReplies>> {
    let rows: Vec<(String, (_, _, _, _, _))> = tx.rows(
        "SELECT (SELECT name FROM principals WHERE id = author_id) AS butler, count(*),
            count(*) FILTER (WHERE unattended = 1 AND released_by IS NULL AND state NOT IN ('awaiting', 'cancelled', 'withheld')),
            count(*) FILTER (WHERE state NOT IN ('awaiting', 'cancelled', 'withheld') AND (unattended = 0 OR released_by IS NOT NULL)),
            count(*) FILTER (WHERE reason = 'edited_by_person'),
            count(*) FILTER (WHERE (state = 'cancelled' AND reason <> 'edited_by_person') OR reason = 'approval_denied')
         FROM sends WHERE run_id IS NOT NULL AND mailbox_id || '' IN (SELECT value FROM json_each(?1))
         AND created_at >= ?2 AND created_at < ?3 GROUP BY author_id ORDER BY butler",
        &[&Json(mailboxes), &period.start, &period.end],
    )?;
    let named = |(butler, (proposed, unattended, released, edited, cancelled))| {
        parts::ButlerReplies { butler, proposed, unattended, released, edited, cancelled }.into()
    };
    Ok(rows.into_iter().map(named).collect())
}
