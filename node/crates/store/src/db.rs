//! One connection, and its meter. Everything that reaches the database or the transport is counted here.

use crate::{
    Argument,
    backend::{Backend, Dialects, Header, Purpose, Sharing},
    cells::{Arguments, Cells, Stored},
    locks::Lock,
    lookups::Memory,
    notifier::{Lane, Notifier},
    postgres::Postgres,
    rows,
    sqlite::Sqlite,
};
use mailda_base::error::{Error, Result};
use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    fmt::Write,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    path::Path,
    sync::Arc,
};

pub struct Db {
    pub(crate) backend: Box<dyn Backend>,
    /// What the open transaction is for.
    open: Cell<Option<Purpose>>,
    meter: Cell<Meter>,
    /// The locks that the open transaction holds.
    pub(crate) locks: RefCell<Vec<Lock>>,
    /// The lookups that it has made.
    pub(crate) memory: RefCell<Memory>,
    pub(crate) reserved_case_numbers: RefCell<VecDeque<u64>>,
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
        Self {
            backend,
            open: Cell::default(),
            meter: Cell::default(),
            locks: RefCell::default(),
            memory: RefCell::default(),
            reserved_case_numbers: RefCell::default(),
        }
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
        self.memory.borrow_mut().note(sql, None);
        self.backend.execute(sql, arguments)
    }

    /// The same, for a write that changes only the rows with one key. See [`crate::Lookup::of_keys`].
    pub fn execute_on(&self, key: &str, sql: &str, arguments: Arguments) -> Result {
        self.count_write()?;
        self.memory.borrow_mut().note(sql, Some(key));
        self.backend.execute(sql, arguments)
    }

    /// Adds a row. Each column stands beside its value.
    pub fn insert(&self, table: &str, cells: &[(&str, &dyn Argument)]) -> Result {
        let (columns, arguments): (Vec<_>, Vec<_>) = cells.iter().copied().unzip();
        let mut sql = format!("INSERT INTO {table} ({}) VALUES ($1", columns.join(", "));
        (2..=cells.len()).for_each(|place| _ = write!(sql, ", ${place}"));
        sql.push(')');
        self.execute(&sql, &arguments)
    }

    /// Visits each row without holding them all. `visit` must not use the database.
    pub fn each<T: Stored>(&self, sql: &str, arguments: Arguments, mut visit: impl FnMut(T) -> Result) -> Result {
        self.count_call();
        self.memory.borrow_mut().note(sql, None);
        self.backend.query(sql, arguments, &mut |row| visit(T::read(&mut Cells::new(row))?))
    }

    pub fn rows<T: Stored>(&self, sql: &str, arguments: Arguments) -> Result<Vec<T>> {
        self.count_call();
        self.memory.borrow_mut().note(sql, None);
        rows::all(&*self.backend, sql, arguments)
    }

    pub fn row<T: Stored>(&self, sql: &str, arguments: Arguments) -> Result<Option<T>> {
        Ok(self.rows(sql, arguments)?.into_iter().next())
    }

    /// The statement's row, if any, for each list of arguments in turn. That takes one round trip.
    pub fn row_for_each<T: Stored, const N: usize>(
        &self,
        sql: &str,
        lists: &[[&dyn Argument; N]],
    ) -> Result<Vec<Option<T>>> {
        self.count_call();
        self.memory.borrow_mut().note(sql, None);
        let queries = Vec::from_iter(lists.iter().map(|arguments| (sql, &arguments[..])));
        let mut found = Vec::from_iter(lists.iter().map(|_| None));
        self.backend.query_each(&queries, &mut |place, row| {
            T::read(&mut Cells::new(row)).map(|row| found[place] = Some(row))
        })?;
        Ok(found)
    }

    /// A row that must exist.
    pub fn one<T: Stored>(&self, sql: &str, arguments: Arguments) -> Result<T> {
        self.row(sql, arguments)?.ok_or_else(missing_row)
    }

    /// PostgreSQL's writes go on side by side, at the far end of a network.
    pub fn is_postgres(&self) -> bool {
        self.backend.is_postgres()
    }

    pub fn choose<T>(&self, both: Dialects<T>) -> T {
        if self.is_postgres() { both.postgres } else { both.sqlite }
    }

    /// SQL that follows a table's name. SQLite keeps no statistics, so where several indexes fit it must be told.
    pub fn index_hint(&self, index: &str) -> String {
        self.choose(Dialects { sqlite: format!("INDEXED BY {index}"), postgres: String::new() })
    }

    pub(crate) fn announce(&self, lane: Lane) {
        self.backend.announce(lane);
    }

    /// Wakes workers for what other processes commit, until the connection is lost.
    pub fn listen(&self, notifier: &Notifier) -> Result {
        self.backend.listen(notifier)
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.open.get().is_none()
    }

    /// How the outermost open transaction shares the database, if it is a write.
    pub(crate) fn sharing(&self) -> Option<Sharing> {
        match self.open.get()? {
            Purpose::Write(sharing, _) => Some(sharing),
            Purpose::Read => None,
        }
    }

    fn is_writing(&self) -> bool {
        self.sharing().is_some()
    }

    /// All of `work` or none of it. Inside another transaction it has no header, and a write is a savepoint.
    pub(crate) fn transaction<T>(&self, purpose: Purpose, work: impl FnOnce(Option<Header>) -> Result<T>) -> Result<T> {
        self.close_batch();
        let done = match self.open.get() {
            None => {
                let _restore = Restore(&self.open, self.open.replace(Some(purpose)));
                let _forget = Forget(Some(&self.memory));
                self.locks.take();
                call_once(|work| self.backend.transaction(purpose, work), |header| work(Some(header)))
            }
            Some(_) if purpose == Purpose::Read => work(None),
            Some(Purpose::Write(Sharing::Shared | Sharing::Batch, _))
                if matches!(purpose, Purpose::Write(Sharing::Exclusive, _)) =>
            {
                Err(Error::failed("writing", "an exclusive write was begun inside a shared one"))
            }
            Some(_) => self.savepoint(|| work(None)),
        };
        self.close_batch();
        done
    }

    pub fn savepoint<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.is_writing() {
            return Err(only_reads());
        }
        let mut forget_locks = Truncate::here(&self.locks);
        let mut forget_lookups = Forget(Some(&self.memory));
        let result = call_once(|work| self.backend.savepoint(&mut || work(())), |()| work())?;
        forget_locks.cancel();
        forget_lookups.0 = None;
        Ok(result)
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
        self.memory.borrow_mut().forget();
        self.backend.load(&*source.backend)
    }

    /// Runs transactions that delete content.
    pub fn erasing<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.backend.set_erasing(true);
        let done = catch_unwind(AssertUnwindSafe(work));
        self.backend.set_erasing(false);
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

    /// Takes deleted rows out of the files. A rewrite of all of them keeps writers waiting.
    pub fn scrub(&self, rewrites: bool) -> Result {
        self.count_call();
        self.backend.scrub(rewrites)
    }

    /// Fails if mail could not be stored now.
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
    let mut work = Some(work);
    let mut result = None;
    caller(&mut |argument| {
        result = work.take().map(|work| work(argument)).transpose()?;
        Ok(())
    })?;
    result.ok_or_else(|| Error::failed("using the database", "the transaction did not run"))
}

/// Drops what has been added to a list by work that was undone, on a panic too.
pub(crate) struct Truncate<'a, T> {
    list: &'a RefCell<Vec<T>>,
    length: Option<usize>,
}

impl<'a, T> Truncate<'a, T> {
    pub(crate) fn here(list: &'a RefCell<Vec<T>>) -> Self {
        Self { list, length: Some(list.borrow().len()) }
    }

    /// The work has succeeded.
    pub(crate) fn cancel(&mut self) {
        self.length = None;
    }
}

impl<T> Drop for Truncate<'_, T> {
    fn drop(&mut self) {
        if let Some(length) = self.length {
            self.list.borrow_mut().truncate(length);
        }
    }
}

/// Forgets a transaction's lookups unless it has been emptied first, on a panic too.
struct Forget<'a>(Option<&'a RefCell<Memory>>);

impl Drop for Forget<'_> {
    fn drop(&mut self) {
        self.0.into_iter().for_each(|memory| memory.borrow_mut().forget());
    }
}

/// Puts a value back, on a panic too.
pub(crate) struct Restore<'a, T: Copy>(pub(crate) &'a Cell<T>, pub(crate) T);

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
