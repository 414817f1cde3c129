//! Reports. What they count is kept in sheets of a few hundred cases each, which a worker makes again after a change.
//! A report makes any sheet that the worker has not reached, so it is never behind.

mod counting;
mod csv;
mod grouping;
mod sheet;
mod stories;

use contract::response::{Report, parts};
use counting::Counter;
pub use grouping::Grouping;
use mailda_base::{clock::Time, error::Result};
use mailda_cases::report_sheets;
use mailda_directory::{mailboxes, settings::Settings};
use mailda_store::{Store, Tx, jobs::Job};
use runtime_ids::MailboxId;
use sheet::Sheet;
use std::ops::Range;

pub struct Question {
    pub mailboxes: Vec<MailboxId>,
    /// Ratings are content, and are counted only in these.
    pub readable: Vec<MailboxId>,
    pub period: Range<Time>,
    /// At most two.
    pub groupings: Vec<Grouping>,
    pub wants_csv: bool,
}

pub fn answer(tx: &Tx, question: &Question) -> Result<Report> {
    let mut mailboxes = mailboxes::all(tx)?;
    mailboxes.retain(|mailbox| question.mailboxes.contains(&mailbox.id));
    question.groupings.iter().try_for_each(|grouping| grouping.require_declared(&mailboxes))?;
    let zone = Settings::load(tx)?.time_zone();
    let time_zone = zone.iana_name().unwrap_or("UTC").into();
    let mut counter = Counter::new(question, tx.now, zone);
    let mut count = |content: &[u8]| Sheet::decode(content).map(|sheet| counter.add(&sheet));
    for place in report_sheets::read_all(tx, &question.mailboxes, &question.period, &mut count)? {
        count(&Sheet::of(place.mailbox_id, &stories::of_sheet(tx, place)?).encode()?)?;
    }
    let (figures, groups, butlers) = counter.finish();
    let mut report: Report = parts::Report { figures, time_zone, groups, butlers, csv: None }.into();
    report.csv = question.wants_csv.then(|| csv::of(&report, &question.groupings)).transpose()?;
    Ok(report)
}

/// Does a `sheets` job. Under the mailbox's lock, no change can come between reading the cases and storing.
pub fn fill_a_sheet(store: &Store, job: &Job) -> Result {
    store.write_lazily(|tx| {
        if let Some(place) = report_sheets::next_to_fill(tx)? {
            tx.lock(mailda_store::Lock::Mailbox(place.mailbox_id))?;
            let stories = stories::of_sheet(tx, place)?;
            let sheet = Sheet::of(place.mailbox_id, &stories);
            place.fill(tx, &sheet.encode()?, sheet.times(), sheet.has_backlog())?;
        }
        job.dismiss(tx)
    })
}
