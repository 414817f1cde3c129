//! Zendesk's full JSON export. It is all history, so it starts no run and no clock.

mod ledger;
mod people;
mod records;
mod tickets;

use budgets::{IMPORT_BATCH_ROWS, IMPORT_BATCH_TICKETS, LIST_MAX_ITEMS};
use mailda_base::{
    error::{Result, require_agreement_to_erase},
    input::Input,
};
use mailda_directory::{Principal, mailboxes, mailboxes::Mailbox, users};
use mailda_store::{Store, Tx};
use people::Directory;
use records::{Kind, Record};
use serde::Serialize;
use std::collections::BTreeMap;

/// What an import has done.
#[derive(Default, Serialize)]
pub struct Outcome {
    /// Those that are new to the mailbox.
    pub tickets: u64,
    /// Those that an earlier import had brought.
    pub duplicates: u64,
    pub messages: u64,
    pub private_notes: u64,
    pub customers: u64,
    pub companies: u64,
    /// The tickets that are past the mailbox's `retention`.
    pub overdue: u64,
    /// How many of each sort of thing were left out.
    pub left_out: BTreeMap<&'static str, u64>,
    /// Which, for the first of those that are worth naming.
    pub notes: Vec<String>,
}

impl Outcome {
    fn leave_out(&mut self, sort: &'static str, count: usize) {
        if count > 0 {
            *self.left_out.entry(sort).or_default() += count as u64;
        }
    }

    fn name_as_left_out(&mut self, sort: &'static str, note: String) {
        self.leave_out(sort, 1);
        if self.notes.len() < LIST_MAX_ITEMS.size() && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

/// Opens the file of this name, for one more reading.
pub type Open<'a> = &'a dyn Fn(&str) -> Result<Box<dyn Input>>;

pub struct Request<'a> {
    pub mailbox: &'a str,
    pub files: &'a [String],
    pub open: Open<'a>,
    /// Whose name is on what an agent did who is no user. By default, the first administrator's.
    pub user: Option<&'a str>,
    /// How many tickets may be past the mailbox's `retention`.
    pub agreed_to_erase: Option<u32>,
}

struct Import {
    mailbox: Mailbox,
    importer: Principal,
    directory: Directory,
    outcome: Outcome,
}

impl Request<'_> {
    fn each(&self, mut visit: impl FnMut(Record) -> Result) -> Result {
        self.files.iter().try_for_each(|name| records::each(name, &mut *(self.open)(name)?, &mut visit))
    }
}

/// The files may come in any order.
pub fn import(store: &Store, request: &Request) -> Result<Outcome> {
    let (mailbox, importer) = store.read(|tx| {
        let why = "History is filed in a mailbox that exists.";
        let mailbox = Mailbox::find(tx, request.mailbox)?.ok_or_else(|| mailboxes::not_added(request.mailbox, why))?;
        Ok((mailbox, request.user.map_or_else(|| users::first_admin(tx), |email| users::enabled(tx, email))?))
    })?;
    let mut import =
        Import { mailbox, importer: (&importer).into(), directory: Directory::default(), outcome: Outcome::default() };
    request.each(|record| import.survey(store, &record))?;
    let Outcome { overdue, .. } = import.outcome;
    let what =
        || format!("{overdue} of these tickets are past the `retention` of {}, and would be erased", request.mailbox);
    require_agreement_to_erase(
        overdue,
        request.agreed_to_erase,
        what,
        "Erased mail cannot be imported again. Nothing was changed.",
    )?;

    let organizations = Vec::from_iter(import.directory.organizations.keys().copied());
    for batch in organizations.chunks(IMPORT_BATCH_ROWS.size()) {
        store.write(|tx| batch.iter().try_for_each(|id| import.add_company(tx, *id)))?;
    }
    let mut batch = Vec::new();
    let mut commit = |batch: &mut Vec<Record>| store.write(|tx| batch.drain(..).try_for_each(|it| import.add(tx, &it)));
    request.each(|record| {
        batch.push(record);
        if batch.len() < IMPORT_BATCH_TICKETS.size() { Ok(()) } else { commit(&mut batch) }
    })?;
    commit(&mut batch)?;
    Ok(import.outcome)
}

impl Import {
    /// The first reading, which changes nothing.
    fn survey(&mut self, store: &Store, record: &Record) -> Result {
        self.directory.learn(record);
        if let Some(retention) = self.mailbox.profile.0.retention.as_ref().filter(|_| record.is_solved()) {
            let is_overdue = |tx: &Tx| {
                let is_old =
                    retention.overdue_by(tx.now, true, false).is_some_and(|limit| record.last_time(tx) <= limit);
                Ok(is_old && ledger::ticket(tx, &self.key_of(record))?.is_none())
            };
            self.outcome.overdue += u64::from(store.read(is_overdue)?);
        }
        Ok(())
    }

    fn add(&mut self, tx: &Tx, record: &Record) -> Result {
        match record.kind() {
            Some(Kind::Ticket) => self.add_ticket(tx, record),
            Some(Kind::User) => self.add_customer(tx, &record.account(), record),
            Some(Kind::Organization) | None => Ok(()),
        }
    }
}
