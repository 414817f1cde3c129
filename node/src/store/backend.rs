//! What a database must do for a Node. Queries are written once, above this, and only what differs is below it.

use super::cells::{Arguments, Row};
use crate::{clock::Time, error::Result};
use runtime_ids::MailboxId;
use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// Every query sees the same state.
    Read,
    Write(Company, Durability),
}

/// Which other writes may go on meanwhile, where the database has more than one writer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Company {
    None,
    /// Those that hold other [`Lock`]s.
    Shared,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Durability {
    /// On disk when the commit returns, with all commits before it.
    Synced,
    /// A power cut may undo it, whole. For work that a job would then do again.
    Lazy,
}

/// What a shared write must hold before it reads what it will change. They are taken in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lock<'a> {
    /// Its cases, with their messages, runs and sends.
    Mailbox(MailboxId),
    /// A user's notices.
    User(&'a str),
    /// Today's unattended replies to an address.
    Allowance(&'a str),
    /// What the breakers count.
    Traffic,
    AuditChain,
}

/// What a transaction learns as it begins.
pub(super) struct Header {
    pub(super) key_generation: u32,
    pub(super) now: Time,
}

pub(super) trait Backend: Send {
    /// Commits if `work` succeeds, and otherwise undoes it, on a panic too. Refuses a newer stored format.
    fn transaction(&self, purpose: Purpose, work: &mut dyn FnMut(Header) -> Result) -> Result;
    fn savepoint(&self, work: &mut dyn FnMut() -> Result) -> Result;
    fn execute(&self, sql: &str, arguments: Arguments) -> Result;
    fn query(&self, sql: &str, arguments: Arguments, visit: &mut dyn FnMut(&dyn Row) -> Result) -> Result;
    /// Held until the transaction ends.
    fn lock(&self, lock: Lock) -> Result;
    fn another_connection(&self) -> Result<Box<dyn Backend>>;
    /// The tables, indexes and triggers that are not as the migrations make them.
    fn missing_from_schema(&self) -> Result<Vec<String>>;
    /// Copies one consistent state into an empty SQLite file, while others go on writing.
    fn copy_to(&self, path: &Path) -> Result;
    /// Fails if mail could not be stored for want of space.
    fn check_room(&self) -> Result;
}
