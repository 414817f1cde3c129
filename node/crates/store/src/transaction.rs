//! Transactions. Each begins by taking up any newer key, and a write ends by extending the audit chain.

use crate::{
    audit,
    audit::Audited,
    backend::{Company, Durability, Lock, Purpose},
    bell::{Bell, Lane},
    db::Db,
    intake_log,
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
    pub bell: Arc<Bell>,
    /// Files a record of the intake log as it was filed when it was accepted.
    pub refile: Option<Refile>,
    /// Whether each transaction sees all the mail that was accepted before it. In a burst, that costs the writer a commit.
    pub catches_up: bool,
    /// Why the open read lacks some of that mail, if it does.
    failure_to_catch_up: RefCell<Option<String>>,
    /// When the outermost open transaction began, by the database.
    began: Cell<Time>,
    /// The lanes that will have work once it commits.
    to_ring: RefCell<Vec<Lane>>,
    /// What it adds to the audit chain.
    audited: RefCell<Vec<audit::Entry>>,
}

type Refile = fn(&Tx, &[u8]) -> Result;

/// One open transaction, at one moment.
pub struct Tx<'a> {
    store: &'a Store,
    pub vault: &'a Vault,
    pub now: Time,
}

impl Store {
    pub fn new(db: Db, key_file: Option<PathBuf>) -> Self {
        let vault = Arc::new(Vault::new(key_file));
        let (to_ring, audited) = Default::default();
        Self {
            db,
            vault,
            clock: None,
            bell: Arc::default(),
            refile: None,
            catches_up: true,
            failure_to_catch_up: RefCell::default(),
            began: Time(0).into(),
            to_ring,
            audited,
        }
    }

    pub fn another_connection(&self) -> Result<Self> {
        let (vault, clock, bell) = (self.vault.clone(), self.clock.clone(), self.bell.clone());
        Ok(Self {
            vault,
            clock,
            bell,
            refile: self.refile,
            catches_up: self.catches_up,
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
        self.transaction(Purpose::Write(Company::None, Durability::Synced), work)
    }

    /// A write beside others, which must [`Db::lock`] what it changes. Authority and policies stand still meanwhile.
    pub fn write_shared<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.transaction(Purpose::Write(Company::Shared, Durability::Synced), work)
    }

    /// A shared write to one mailbox's cases.
    pub fn write_in<T>(&self, mailbox: MailboxId, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.write_shared(|tx| tx.lock(Lock::Mailbox(mailbox)).and_then(|()| work(tx)))
    }

    /// A shared write that does not wait for the disk. If a power cut undoes it, its job is due again.
    pub fn write_lazily<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.transaction(Purpose::Write(Company::Shared, Durability::Lazy), work)
    }

    /// Lets the writes of `work` share one commit. None is durable until this has succeeded. It is for a
    /// database with one writer: where there are many, the locks that it gathered would be out of order.
    ///
    /// If one of the writes fails halfway, all are undone and `work` is done again, with a savepoint for each.
    pub fn together<T>(&self, mut work: impl FnMut(&Tx) -> Result<T>) -> Result<T> {
        let mut needs_savepoints = false;
        let hasty = self.write_shared(|tx| {
            let done = tx.sparing_savepoints(|| work(tx));
            needs_savepoints = done.is_none();
            done.ok_or_else(|| Error::failed("writing", "a part of it failed halfway"))?
        });
        if needs_savepoints { self.write_shared(work) } else { hasty }
    }

    /// Lets writes share one commit that does not wait for the disk. Where the database has many writers, they
    /// must keep to the `mailbox`.
    pub fn together_lazily(&self, mailbox: Option<MailboxId>, work: impl FnOnce()) -> Result {
        self.write_lazily(|tx| mailbox.map_or(Ok(()), |id| tx.lock(Lock::Mailbox(id))).map(|()| work()))
    }

    /// Returns when the database has all the mail that had been accepted, by waiting for its commit or by filing it.
    pub fn catch_up(&self) -> Result {
        let Some(log) = intake_log::find(&self.db) else { return Ok(()) };
        self.db.off_the_meter(|| {
            if self.as_things_are(Purpose::Read, |tx| intake_log::is_ahead(tx, &log))? {
                self.as_things_are(Purpose::Write(Company::None, Durability::Synced), |tx| tx.file_what_was_lost())?;
            }
            Ok(())
        })
    }

    fn transaction<T>(&self, purpose: Purpose, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        if self.catches_up && self.db.is_idle() {
            match self.catch_up() {
                Err(error @ Error::Refused(_)) => return Err(error),
                Err(error) if purpose != Purpose::Read => return Err(intake_log::not_filed(error.to_string())),
                // A Node that cannot be written must stay readable, and be able to say why.
                caught_up => *self.failure_to_catch_up.borrow_mut() = caught_up.err().map(|error| error.to_string()),
            }
        }
        self.as_things_are(purpose, work)
    }

    fn as_things_are<T>(&self, purpose: Purpose, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        let done = self.db.transaction(purpose, |header| {
            if let Some(header) = &header {
                self.began.set(header.now);
                self.audited.take();
                self.db.off_the_meter(|| self.vault.take_up(&self.db, header.key_generation))?;
            }
            let now = self.clock.as_ref().map_or(self.began.get(), |clock| clock.now().into());
            let result = self.audited_unless_undone(|| work(&Tx { store: self, vault: &self.vault, now }))?;
            if header.is_some() {
                self.db.off_the_meter(|| audit::append(&self.db, self.audited.take()))?;
            }
            Ok(result)
        });
        if self.db.is_idle() {
            self.to_ring.take().into_iter().for_each(|lane| self.bell.ring(lane));
        }
        done
    }

    fn audited_unless_undone<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let mut unless_done = Forget { entries: &self.audited, from: Some(self.audited.borrow().len()) };
        work().inspect(|_| unless_done.from = None)
    }
}

/// Drops the entries of work that was undone, on a panic too.
struct Forget<'a> {
    entries: &'a RefCell<Vec<audit::Entry>>,
    from: Option<usize>,
}

impl Drop for Forget<'_> {
    fn drop(&mut self) {
        self.from.into_iter().for_each(|from| self.entries.borrow_mut().truncate(from));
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

    /// In a synced write: files the mail of a transaction that never committed. Says whether there had been one.
    pub fn file_what_was_lost(&self) -> Result<bool> {
        let Some(refile) = self.store.refile else { return Ok(false) };
        let Some(records) = intake_log::take_lost(self, self.vault)? else { return Ok(false) };
        tracing::warn!(messages = records.len(), "filing mail from the intake log");
        records.iter().try_for_each(|record| refile(self, record)).map(|()| true)
    }

    /// Whether a write should take on no more, as when another writer or a worker is waiting for its commit.
    pub fn should_end(&self) -> bool {
        !self.store.to_ring.borrow().is_empty() || self.store.db.should_end()
    }

    /// Fails if this read lacks mail that has been accepted.
    pub fn require_all_mail(&self) -> Result {
        self.store.failure_to_catch_up.borrow().clone().map_or(Ok(()), |cause| Err(intake_log::not_filed(cause)))
    }

    /// Fails if mail could not be stored now.
    pub fn check_writable(&self) -> Result {
        self.require_all_mail().and_then(|()| self.store.db.check_writable())
    }

    /// Wakes a lane's workers once this has committed.
    pub fn ring(&self, lane: Lane) {
        let mut to_ring = self.store.to_ring.borrow_mut();
        if !to_ring.contains(&lane) {
            to_ring.push(lane);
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
    use std::panic::{AssertUnwindSafe, catch_unwind};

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
    fn writes_that_share_a_commit_are_done_again_only_if_one_fails_or_panics_halfway() {
        let outcome = |middle: &dyn Fn(&Tx) -> Result| {
            let (store, mut passes) = (Store::new(Db::private().unwrap(), None), 0);
            let insert = |minute: i64| store.write(|tx| tx.execute(INSERT, &[&minute])).unwrap();
            let work = |_: &Tx| {
                passes += 1;
                insert(1);
                _ = catch_unwind(AssertUnwindSafe(|| store.write(middle)));
                insert(3);
                Ok(())
            };
            store.together(work).unwrap();
            (passes, store.db.rows::<i64>("SELECT minute FROM traffic ORDER BY minute", &[]).unwrap())
        };
        let (second, clash) = (|tx: &Tx| tx.execute(INSERT, &[&2_i64]), |tx: &Tx| tx.execute(INSERT, &[&1_i64]));
        let emptied = |tx: &Tx| tx.rows::<i64>("DELETE FROM traffic RETURNING minute", &[]);
        assert_eq!(outcome(&second), (1, vec![1, 2, 3]));
        assert_eq!(outcome(&clash), (1, vec![1, 3]));
        assert_eq!(outcome(&|tx| second(tx).and(clash(tx))), (2, vec![1, 3]));
        assert_eq!(outcome(&|tx| second(tx).map(|()| panic!("it is meant to"))), (2, vec![1, 3]));
        assert_eq!(outcome(&|tx| tx.rehearse(|| emptied(tx)).map(drop)), (2, vec![1, 3]));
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
        let kept = store.together(|_| Ok([audit("first", true), audit("failed", false), audit("second", true)]));
        assert!(undone.is_err() && kept.is_ok());
        let subjects = store.read(|tx| tx.rows::<String>("SELECT subject FROM audit ORDER BY seq", &[]));
        assert_eq!(subjects.unwrap(), ["first", "second"]);
    }
}
