//! Reports, from one pass over the events of the cases that a period touches.

mod counting;
mod csv;
mod grouping;
mod stories;

use contract::response::{ButlerReplies, Report, parts};
use counting::Counter;
use foldhash::HashMap;
pub use grouping::Grouping;
use mailda_base::{clock::Time, error::Result};
use mailda_directory::{mailboxes, mailboxes::Mailbox};
use mailda_store::{Json, Tx};
use runtime_ids::MailboxId;
use std::ops::Range;

pub struct Question {
    pub mailboxes: Vec<MailboxId>,
    pub period: Range<Time>,
    pub grouping: Option<Grouping>,
    pub wants_csv: bool,
}

pub fn answer(tx: &Tx, question: &Question) -> Result<Report> {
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

/// Added up here, since SQLite would sort every send in memory to group them.
fn butler_replies(tx: &Tx, Question { mailboxes, period, .. }: &Question) -> Result<Vec<ButlerReplies>> {
    let mut by_butler: HashMap<String, parts::ButlerReplies> = HashMap::default();
    tx.each(
        "SELECT author_id,
            unattended = 1 AND released_by IS NULL AND state NOT IN ('awaiting', 'cancelled', 'withheld'),
            state NOT IN ('awaiting', 'cancelled', 'withheld') AND (unattended = 0 OR released_by IS NOT NULL),
            reason = 'edited_by_person',
            (state = 'cancelled' AND reason <> 'edited_by_person') OR reason = 'approval_denied'
         FROM sends WHERE run_id IS NOT NULL AND mailbox_id || '' IN (SELECT value FROM json_each($1))
         AND created_at >= $2 AND created_at < $3",
        &[&Json(mailboxes), &period.start, &period.end],
        |(id, unattended, released, edited, cancelled): (String, bool, bool, Option<bool>, Option<bool>)| {
            let replies = by_butler.entry(id).or_insert_with(|| parts::ButlerReplies {
                butler: String::new(),
                proposed: 0,
                unattended: 0,
                released: 0,
                edited: 0,
                cancelled: 0,
            });
            replies.proposed += 1;
            replies.unattended += u64::from(unattended);
            replies.released += u64::from(released);
            replies.edited += u64::from(edited == Some(true));
            replies.cancelled += u64::from(cancelled == Some(true));
            Ok(())
        },
    )?;
    let named = |(id, replies): (String, _)| {
        Ok(parts::ButlerReplies { butler: tx.one("SELECT name FROM principals WHERE id = $1", &[&id])?, ..replies }
            .into())
    };
    let mut all: Vec<ButlerReplies> = by_butler.into_iter().map(named).collect::<Result<_>>()?;
    all.sort_by(|one, other| one.butler.cmp(&other.butler));
    Ok(all)
}
