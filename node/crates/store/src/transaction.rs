//! Transactions. Each begins by taking up any newer key, and a write ends by extending the audit chain.

use crate::{
    audit,
    audit::Audited,
    backend::{Durability, Purpose, Sharing},
    db::{Db, Truncate},
    locks::Lock,
    notifier::{Lane, Notifier},
    snapshot::{self, Snapshot, Snapshots},
    vault::Vault,
};
use mailda_base::{
    clock::{Clock, Time},
    error::{Error, Result},
};
use runtime_ids::MailboxId;
use serde_json::Value;
use std::{
    cell::{Cell, RefCell},
    ops::Deref,
    path::PathBuf,
    sync::Arc,
    time::SystemTime,
};

pub struct Store {
    pub db: Db,
    pub vault: Arc<Vault>,
    /// `None` for the database's own time.
    pub clock: Option<Arc<dyn Clock>>,
    pub notifier: Arc<Notifier>,
    snapshots: Arc<Snapshots>,
    /// As it was when the outermost open transaction began.
    snapshot_generation: Cell<i64>,
    /// When the outermost open transaction began, by the database.
    began: Cell<Time>,
    /// The lanes that will have work once it commits.
    to_notify: RefCell<Vec<Lane>>,
    /// What it adds to the audit chain.
    audited: RefCell<Vec<audit::Entry>>,
}

/// One open transaction, at one moment.
pub struct Tx<'a> {
    store: &'a Store,
    pub vault: &'a Vault,
    pub now: Time,
}

impl Store {
    pub fn new(db: Db, key_file: Option<PathBuf>) -> Self {
        Self {
            db,
            vault: Arc::new(Vault::new(key_file)),
            clock: None,
            notifier: Arc::default(),
            snapshots: Arc::default(),
            snapshot_generation: Cell::default(),
            began: Time(0).into(),
            to_notify: RefCell::default(),
            audited: RefCell::default(),
        }
    }

    pub fn another_connection(&self) -> Result<Self> {
        Ok(Self {
            vault: self.vault.clone(),
            clock: self.clock.clone(),
            notifier: self.notifier.clone(),
            snapshots: self.snapshots.clone(),
            ..Self::new(self.db.another_connection()?, None)
        })
    }

    /// For timing a wait without asking the database. It is no time to store.
    pub fn local_time(&self) -> Time {
        self.clock.as_ref().map_or_else(SystemTime::now, |clock| clock.now()).into()
    }

    pub fn read<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.transaction(Purpose::Read, work)
    }

    /// A write that excludes every other.
    pub fn write<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.transaction(Purpose::Write(Sharing::Exclusive, Durability::Synced), work)
    }

    /// A write beside others, which must [`Db::lock`] what it changes. Authority and policies stand still meanwhile.
    pub fn write_shared<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.transaction(Purpose::Write(Sharing::Shared, Durability::Synced), work)
    }

    /// A shared write to one mailbox's cases.
    pub fn write_in<T>(&self, mailbox: MailboxId, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.write_shared(|tx| tx.lock(Lock::Mailbox(mailbox)).and_then(|()| work(tx)))
    }

    /// A shared write that does not wait for the disk. If a power cut undoes it, its job is due again.
    pub fn write_lazily<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.transaction(Purpose::Write(Sharing::Shared, Durability::Lazy), work)
    }

    /// Lets the writes of `work` share one commit, which does not wait for the disk. Each of them is a savepoint.
    pub fn batch<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.transaction(Purpose::Write(Sharing::Batch, Durability::Lazy), work)
    }

    fn transaction<T>(&self, purpose: Purpose, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        let done = self.db.transaction(purpose, |header| {
            if let Some(header) = &header {
                self.began.set(header.now);
                self.snapshot_generation.set(header.snapshot_generation);
                self.audited.take();
                self.db.off_the_meter(|| self.vault.load_new_keys(&self.db, header.key_generation))?;
            }
            let now = self.clock.as_ref().map_or(self.began.get(), |clock| clock.now().into());
            let result = self.audited_unless_undone(|| work(&Tx { store: self, vault: &self.vault, now }))?;
            if header.is_some() {
                debug_assert!(
                    self.has_left_snapshots_alone(),
                    "only an exclusive write may change what a snapshot holds"
                );
                self.db.off_the_meter(|| audit::append(&self.db, self.audited.take()))?;
            }
            Ok(result)
        });
        if self.db.is_idle() {
            self.to_notify.take().into_iter().for_each(|lane| self.notifier.notify(lane));
        }
        done
    }

    fn audited_unless_undone<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let mut forget_entries = Truncate::here(&self.audited);
        work().inspect(|_| forget_entries.cancel())
    }

    /// Only SQLite can tell, since on PostgreSQL the change could be somebody's own SQL.
    fn has_left_snapshots_alone(&self) -> bool {
        let may_change_them = self.db.sharing().is_none_or(|sharing| sharing == Sharing::Exclusive);
        let is_unchanged = || self.stored_generation().is_ok_and(|stored| stored == self.snapshot_generation.get());
        may_change_them || self.db.is_postgres() || is_unchanged()
    }

    fn stored_generation(&self) -> Result<i64> {
        self.db.off_the_meter(|| self.db.one(snapshot::SELECT_GENERATION, &[]))
    }
}

impl Tx<'_> {
    /// The same transaction, for recording what happened at another time.
    pub fn at(&self, now: Time) -> Self {
        Self { now, ..*self }
    }

    /// `actor` is `None` for the Node itself. The entry is written last, so that the chain is locked only briefly.
    pub fn audit(&self, actor: Option<&str>, action: Audited, subject: &str, detail: Value) -> Result {
        self.count_call();
        self.count_write()?;
        let entry =
            audit::Entry { at: self.now, actor: actor.map(String::from), action, subject: subject.into(), detail };
        self.store.audited.borrow_mut().push(entry);
        Ok(())
    }

    /// If `work` fails, what it wrote is undone and the transaction goes on.
    pub fn savepoint<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.store.audited_unless_undone(|| self.store.db.savepoint(work))
    }

    /// Does `work`, and then undoes it.
    pub fn rehearse<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let mut outcome = None;
        let undone = self.savepoint(|| {
            outcome = Some(work()?);
            Err(Error::failed("rehearsing", "it is over"))
        });
        outcome.map_or(undone, Ok)
    }

    /// It counts as one query, whether or not the database is asked.
    pub fn snapshot<T: Snapshot>(&self) -> Result<Arc<T>> {
        self.count_call();
        let generation = match self.sharing() {
            // This transaction itself may have changed the tables.
            Some(Sharing::Exclusive) => self.store.stored_generation()?,
            _ => self.store.snapshot_generation.get(),
        };
        self.off_the_meter(|| self.store.snapshots.get(self, generation))
    }

    /// Wakes a lane's workers once this has committed.
    pub fn notify(&self, lane: Lane) {
        let mut to_notify = self.store.to_notify.borrow_mut();
        if !to_notify.contains(&lane) {
            to_notify.push(lane);
            self.announce(lane);
        }
    }
}

impl Deref for Tx<'_> {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.store.db
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Metered;

    const INSERT: &str = "INSERT INTO traffic (minute, sent, bounced) VALUES ($1, 0, 0)";

    #[test]
    fn the_meter_counts_queries_batches_and_transport_calls() {
        let store = Store::new(Db::private().unwrap(), None);
        let db = &store.db;
        let before = db.spent();
        store
            .write(|_| {
                db.execute(INSERT, &[&1_i64])?;
                db.execute(INSERT, &[&2_i64])?;
                db.one::<i64>("SELECT 1", &[])?;
                db.execute(INSERT, &[&3_i64])
            })
            .unwrap();
        Metered::new(Arc::new(())).call(db, |()| ());
        assert_eq!(db.spent() - before, 4);
    }

    #[test]
    fn a_failed_inner_write_is_undone_alone_and_a_read_cannot_write() {
        let store = Store::new(Db::private().unwrap(), None);
        let db = &store.db;
        store
            .write(|_| {
                db.execute(INSERT, &[&1_i64])?;
                assert!(store.write(|_| db.execute(INSERT, &[&2_i64]).and(db.execute(INSERT, &[&1_i64]))).is_err());
                Ok(())
            })
            .unwrap();
        assert!(store.read(|_| db.execute(INSERT, &[&3_i64])).is_err());
        assert_eq!(db.rows::<i64>("SELECT minute FROM traffic", &[]).unwrap(), [1]);
    }

    #[test]
    fn only_writes_that_last_are_audited() {
        let store = Store::new(Db::private().unwrap(), None);
        let audit = |subject, lasts: bool| {
            store.write(|tx| {
                tx.audit(None, Audited::VaultRotated, subject, Value::Null)?;
                if lasts { Ok(()) } else { Err(Error::failed("writing", "it is meant to fail")) }
            })
        };
        let undone = store.write(|_| audit("inside a failure", true).and(audit("failed", false)));
        let kept = store.write(|_| Ok([audit("first", true), audit("failed", false), audit("second", true)]));
        assert!(undone.is_err() && kept.is_ok());
        let subjects = store.read(|tx| tx.rows::<String>("SELECT subject FROM audit ORDER BY seq", &[]));
        assert_eq!(subjects.unwrap(), ["first", "second"]);
    }
}
