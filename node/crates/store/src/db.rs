//! One connection, and its meter. Everything that reaches the database or the transport is counted here.

use crate::{
    backend::{Backend, Header, Lock, Purpose},
    bell::{Bell, Lane},
    cells::{Arguments, Cells, Stored},
    postgres::Postgres,
    rows,
    sqlite::Sqlite,
    steady::Steady,
};
use mailda_base::error::{Error, Result};
use runtime_ids::MailboxId;
use std::{
    cell::{Cell, RefCell},
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    path::Path,
    sync::Arc,
};

pub struct Db {
    backend: Box<dyn Backend>,
    /// What the open transaction is for.
    open: Cell<Option<Purpose>>,
    meter: Cell<Meter>,
    steady: Option<RefCell<Steady>>,
}

#[derive(Clone, Copy, Default)]
struct Meter {
    subrequests: u64,
    batch_is_open: bool,
}

impl Db {
    /// Opens a file that exists, and brings it to this release's format.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::over(Box::new(Sqlite::open(path)?)))
    }

    /// Does the same for a database in PostgreSQL. `None` if it has no tables, and `may_create` is false.
    pub fn connect(url: &str, may_create: bool) -> Result<Option<Self>> {
        Ok(Postgres::open(url, may_create)?.map(|postgres| Self::over(Box::new(postgres))))
    }

    /// A database that no one else can open and that vanishes when dropped. It stays in memory until it grows large.
    pub fn private() -> Result<Self> {
        Ok(Self::over(Box::new(Sqlite::private()?)))
    }

    pub fn another_connection(&self) -> Result<Self> {
        self.backend.another_connection().map(Self::over)
    }

    fn over(backend: Box<dyn Backend>) -> Self {
        Self { backend, open: Cell::default(), meter: Cell::default(), steady: None }
    }

    /// For a connection that will do nothing but file mail and drive runs.
    pub fn devote_to_intake(&mut self) -> Result {
        self.steady = Some(RefCell::default());
        self.backend.enlarge_cache()
    }

    /// Subrequests so far: one for each query, each unbroken batch of writes and each transport call.
    pub fn spent(&self) -> u64 {
        self.meter.get().subrequests
    }

    /// What [`Self::spent`] will be after one more write.
    pub fn spent_with_a_write(&self) -> u64 {
        self.spent() + u64::from(!self.meter.get().batch_is_open)
    }

    pub(crate) fn count_call(&self) {
        self.meter.set(Meter { subrequests: self.spent() + 1, batch_is_open: false });
    }

    pub(crate) fn count_write(&self) -> Result {
        if !self.is_writing() {
            return Err(only_reads());
        }
        self.meter.set(Meter { subrequests: self.spent_with_a_write(), batch_is_open: true });
        Ok(())
    }

    /// Counts a call to something outside the Node.
    pub fn metered<T>(&self, call: impl FnOnce() -> T) -> T {
        self.count_call();
        call()
    }

    /// For work that has been counted already.
    pub fn off_the_meter<T>(&self, work: impl FnOnce() -> T) -> T {
        let _restore = Restore(&self.meter, self.meter.get());
        work()
    }

    fn close_batch(&self) {
        self.meter.set(Meter { batch_is_open: false, ..self.meter.get() });
    }

    /// Adds a write to the open batch. It returns nothing, since a batch cannot read back.
    pub fn execute(&self, sql: &str, arguments: Arguments) -> Result {
        self.count_write()?;
        self.backend.execute(sql, arguments)
    }

    /// Visits each row without holding them all. `visit` must not use the database.
    pub fn each<T: Stored>(&self, sql: &str, arguments: Arguments, mut visit: impl FnMut(T) -> Result) -> Result {
        self.count_call();
        self.backend.query(sql, arguments, &mut |row| visit(T::read(&mut Cells::new(row))?))
    }

    pub fn rows<T: Stored>(&self, sql: &str, arguments: Arguments) -> Result<Vec<T>> {
        self.count_call();
        rows::all(&*self.backend, sql, arguments)
    }

    pub fn row<T: Stored>(&self, sql: &str, arguments: Arguments) -> Result<Option<T>> {
        Ok(self.rows(sql, arguments)?.into_iter().next())
    }

    /// A row that must exist.
    pub fn one<T: Stored>(&self, sql: &str, arguments: Arguments) -> Result<T> {
        self.row(sql, arguments)?.ok_or_else(missing_row)
    }

    /// For a query whose answer neither filing nor a run can change. It is on the meter even if it is remembered.
    pub fn steady_rows<T: Stored>(&self, sql: &str, arguments: Arguments) -> Result<Vec<T>> {
        let Some(steady) = &self.steady else { return self.rows(sql, arguments) };
        self.count_call();
        steady.borrow_mut().rows(&*self.backend, sql, arguments)
    }

    pub fn steady_one<T: Stored>(&self, sql: &str, arguments: Arguments) -> Result<T> {
        self.steady_rows(sql, arguments)?.pop().ok_or_else(missing_row)
    }

    /// Stands in for a write that does nothing unless a steady query has a row, and says whether it did.
    pub fn spares_write_without(&self, sql: &str, arguments: Arguments) -> Result<bool> {
        let Some(steady) = &self.steady else { return Ok(false) };
        let is_spared = steady.borrow_mut().rows::<bool>(&*self.backend, sql, arguments)?.is_empty();
        if is_spared { self.count_write().map(|()| true) } else { Ok(false) }
    }

    /// Locks are off the meter.
    pub fn lock(&self, lock: Lock) -> Result {
        if self.is_writing() { self.backend.lock(lock) } else { Ok(()) }
    }

    /// Locks, in their order, the mailboxes whose ids a query gives.
    pub fn lock_mailboxes(&self, sql: &str, arguments: Arguments) -> Result {
        if !self.has_many_writers() {
            return Ok(());
        }
        let mut mailboxes: Vec<MailboxId> = rows::all(&*self.backend, sql, arguments)?;
        mailboxes.sort();
        mailboxes.dedup();
        mailboxes.into_iter().try_for_each(|id| self.lock(Lock::Mailbox(id)))
    }

    /// Whether writes go on side by side, at the far end of a network.
    pub fn has_many_writers(&self) -> bool {
        self.backend.has_many_writers()
    }

    /// Where it is, if it is a file.
    pub fn file(&self) -> Option<&Path> {
        self.backend.file()
    }

    pub fn should_end(&self) -> bool {
        self.backend.should_end()
    }

    pub(crate) fn announce(&self, lane: Lane) {
        self.backend.announce(lane);
    }

    /// Rings for what other processes commit, until the connection is lost.
    pub fn listen(&self, bell: &Bell) -> Result {
        self.backend.listen(bell)
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.open.get().is_none()
    }

    fn is_writing(&self) -> bool {
        matches!(self.open.get(), Some(Purpose::Write(..)))
    }

    /// All of `work` or none of it. Inside another transaction it has no header, and a write is a savepoint.
    pub(crate) fn transaction<T>(&self, purpose: Purpose, work: impl FnOnce(Option<Header>) -> Result<T>) -> Result<T> {
        self.close_batch();
        let done = match self.open.get() {
            None => {
                let _restore = Restore(&self.open, self.open.replace(Some(purpose)));
                call_once(
                    |work| self.backend.transaction(purpose, work),
                    |header| {
                        if let Some(steady) = &self.steady {
                            steady.borrow_mut().keep_if_unchanged(self.backend.version_by_others()?);
                        }
                        work(Some(header))
                    },
                )
            }
            Some(_) if purpose == Purpose::Read => work(None),
            Some(_) => self.savepoint(|| work(None)),
        };
        self.close_batch();
        done
    }

    pub fn savepoint<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.is_writing() {
            return Err(only_reads());
        }
        call_once(|work| self.backend.savepoint(&mut || work(())), |()| work())
    }

    /// `None` if the transaction must be undone, as something failed halfway that no savepoint could undo.
    pub(crate) fn sparing_savepoints<T>(&self, mut work: impl FnMut() -> T) -> Option<T> {
        let mut result = None;
        let is_sound = self.backend.sparing_savepoints(&mut || result = Some(work()));
        result.filter(|_| is_sound)
    }

    pub fn missing_from_schema(&self) -> Result<Vec<String>> {
        self.count_call();
        self.backend.missing_from_schema()
    }

    pub fn copy_to(&self, path: &Path) -> Result {
        self.count_call();
        self.backend.copy_to(path)
    }

    /// Fills a database that has no Node from another. Each is in a transaction.
    pub fn load(&self, source: &Self) -> Result {
        self.count_write()?;
        self.backend.load(&*source.backend)
    }

    /// Runs transactions that delete content.
    pub fn erasing<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.backend.set_erasing(true)?;
        let done = catch_unwind(AssertUnwindSafe(work));
        self.backend.set_erasing(false)?;
        done.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Says whether there may be more to do.
    pub fn purge_index(&self, is_first: bool) -> Result<bool> {
        self.count_write()?;
        self.backend.purge_index(is_first)
    }

    pub fn size(&self) -> Result<u64> {
        self.count_call();
        self.backend.size()
    }

    /// Takes deleted rows out of the files. A rewrite is thorough, and keeps writers waiting.
    pub fn scrub(&self, rewrites: bool) -> Result {
        self.count_call();
        self.backend.scrub(rewrites)
    }

    pub fn check_writable(&self) -> Result {
        self.backend.check_writable()
    }
}

fn missing_row() -> Error {
    Error::damaged("the database", "a row that others refer to is missing")
}

fn only_reads() -> Error {
    Error::failed("writing", "the command was declared to only read")
}

/// Hands a closure and its result through a trait object's method, which can have no type parameter.
fn call_once<A, T>(
    caller: impl FnOnce(&mut dyn FnMut(A) -> Result) -> Result,
    work: impl FnOnce(A) -> Result<T>,
) -> Result<T> {
    let (mut work, mut result) = (Some(work), None);
    caller(&mut |argument| {
        result = work.take().map(|work| work(argument)).transpose()?;
        Ok(())
    })?;
    result.ok_or_else(|| Error::failed("using the database", "the transaction did not run"))
}

/// Puts a value back, on a panic too.
struct Restore<'a, T: Copy>(&'a Cell<T>, T);

impl<T: Copy> Drop for Restore<'_, T> {
    fn drop(&mut self) {
        self.0.set(self.1);
    }
}

/// Something outside the Node, which can be reached only through the meter.
pub struct Metered<T: ?Sized>(Arc<T>);

impl<T: ?Sized> Metered<T> {
    pub fn new(inner: Arc<T>) -> Self {
        Self(inner)
    }

    pub fn call<'a, R>(&'a self, db: &Db, call: impl FnOnce(&'a T) -> R) -> R {
        db.metered(|| call(&self.0))
    }
}

impl<T: ?Sized> Clone for Metered<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
