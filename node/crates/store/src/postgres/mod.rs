//! A Node in PostgreSQL, which many processes write at once. Advisory locks stand in for SQLite's one writer.
//! A handle holds a link only for the length of a transaction, so one that was lost is simply not used again.

mod fault;
mod gathering;
mod link;
mod migrate;
mod password_file;
mod queue;
mod server;
mod url;
mod values;
mod wire;

use crate::{
    backend::{Backend, Durability, Header, Purpose, Sharing},
    cells::{Arguments, Cells, Row, Stored},
    format,
    locks::Lock,
    notifier::{Lane, Notifier},
    rows,
    sqlite::Sqlite,
};
use budgets::{
    ERASURE_CHECKPOINT_MILLISECONDS, POSTGRES_ANSWER_SECONDS, POSTGRES_IDLE_WRITE_SECONDS, POSTGRES_MIGRATION_SECONDS,
    POSTGRES_STANDBY_SECONDS, STORE_BUSY_SECONDS,
};
use fault::Fault;
use link::Link;
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use queue::Queue;
use server::Server;
use std::{cell::RefCell, path::Path, sync::Arc, time::Instant};

/// Such a commit goes on waiting after its client has given up, so any process can see it.
const WAITING_FOR_A_STANDBY: &str = "
    SELECT pid::bigint FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event = 'SyncRep'
        AND extract(epoch FROM clock_timestamp() - query_start)::bigint >= $1";

/// The first transaction that has not begun, as the 32 bits that sessions show.
const NEXT_TRANSACTION: &str = "SELECT pg_snapshot_xmax(pg_current_snapshot())::xid::text";

/// The sessions that may see what a transaction before `$1` deleted. Autovacuum has no user, and holds nothing back.
const OLDER_SNAPSHOTS: &str = "
    SELECT pid::bigint FROM pg_stat_activity
    WHERE coalesce(datname, current_database()) = current_database() AND usesysid IS NOT NULL
        AND greatest(age(backend_xmin), age(backend_xid)) > age($1::text::xid)";

/// What triggers and sequences would have kept, had the rows not come all at once. The planner learns their numbers.
const AFTER_LOADING: &str = "
    SET LOCAL enable_seqscan = on;
    ANALYZE cases, messages, runs, sends, events, jobs;
    INSERT INTO tallies (counted, name, mailbox_id, count)
    SELECT 'messages', '', mailbox_id, count(*) FROM messages GROUP BY 3
    UNION ALL SELECT 'cases_held', assignee_id, mailbox_id, count(*) FROM cases WHERE assignee_id IS NOT NULL
    GROUP BY 2, 3
    UNION ALL SELECT 'runs', state, mailbox_id, count(*) FROM runs GROUP BY 2, 3
    UNION ALL SELECT 'sends', s.state, c.mailbox_id, count(*) FROM sends s JOIN cases c ON c.id = s.case_id
    GROUP BY 2, 3;
    SELECT setval('case_numbers', max(number)) FROM cases;
    SELECT setval(pg_get_serial_sequence('message_bodies', 'seq'), max(seq)) FROM message_bodies";

/// These hold nearly all of a Node's bytes, and mail could not be accepted while they were rewritten. What is deleted
/// from them cannot be decrypted without its nonce, which is in another table.
const ENCRYPTED_BULK: [&str; 2] = ["message_bodies", "draft_file_bodies"];

/// The tables behind a name in SQLite's schema. For messages and files that name is a view.
fn stored_tables(name: &str) -> Vec<&str> {
    match name {
        "message_contents" => vec!["message_nonces", "message_bodies"],
        "draft_files" => vec!["draft_file_nonces", "draft_file_bodies"],
        _ if name.starts_with("search_words_") => Vec::new(),
        _ => vec![name],
    }
}

pub(crate) struct Postgres {
    server: Arc<Server>,
    /// The open transaction's. It is given up at the first fault, since the server has then undone everything.
    link: RefCell<Option<Link>>,
    /// The mark of the link that it used last, which has its statements prepared.
    last_link: RefCell<String>,
    to_announce: RefCell<Vec<Lane>>,
}

impl Postgres {
    /// Brings the database to this release's format. `None` if it has no tables, and `may_create` is false.
    pub(crate) fn open(url: &str, may_create: bool) -> Result<Option<Self>> {
        let server = Arc::new(Server::new(url)?);
        let (mut link, stored_format) = server.take("", migrate::stored_format)?;
        let is_wanted = stored_format > 0 || may_create;
        if is_wanted
            && stored_format < format::FORMAT
            && let Err(fault) = migrate::apply(&mut link)
        {
            return Err(server.give_up(link, &fault));
        }
        server.put_back(link);
        format::require_known(stored_format)?;
        Ok(is_wanted.then(|| Self::on(server)))
    }

    fn on(server: Arc<Server>) -> Self {
        Self { server, link: RefCell::default(), last_link: RefCell::default(), to_announce: RefCell::default() }
    }

    fn with_link<T>(&self, work: impl FnOnce(&mut Link) -> Result<T, Fault>) -> Result<T> {
        let mut link =
            self.link.take().ok_or_else(|| Error::failed("using PostgreSQL", "the transaction is not open"))?;
        match work(&mut link) {
            Ok(result) => {
                self.link.replace(Some(link));
                Ok(result)
            }
            Err(fault) => Err(self.server.give_up(link, &fault)),
        }
    }

    fn with_queue(&self, work: impl FnOnce(&mut Queue)) -> Result {
        self.with_link(|link| {
            work(&mut link.waiting);
            Ok(())
        })
    }

    fn key_of(&self, lock: &Lock) -> Result<i64> {
        let name = match lock {
            Lock::Filing(id) => format!("filing {id}"),
            Lock::Mailbox(id) => id.to_string(),
            Lock::User(id) => id.clone(),
            Lock::Allowance(address) => format!("allowance {address}"),
            Lock::Sorters => "sorters".into(),
            Lock::Guesses => "guesses".into(),
            Lock::Index => "index".into(),
            Lock::Traffic => "traffic".into(),
            Lock::AuditChain => "audit".into(),
        };
        self.with_link(|link| Ok(link.key(&name)))
    }

    fn read_alone<T: Stored>(&self, sql: &str, arguments: Arguments) -> Result<Vec<T>> {
        let mut found = Vec::new();
        self.transaction(Purpose::Read, &mut |_| rows::all(self, sql, arguments).map(|rows| found = rows))?;
        Ok(found)
    }

    /// A rewrite copies each deleted row that an open transaction could still see.
    fn await_older_snapshots(&self) -> Result {
        let next = self.read_alone::<String>(NEXT_TRANSACTION, &[])?.concat();
        let began = Instant::now();
        while let Some(process) = self.read_alone::<i64>(OLDER_SNAPSHOTS, &[&next])?.pop() {
            if began.elapsed() > POSTGRES_ANSWER_SECONDS.duration() {
                let cause = format!("a transaction from before the erasure is open, as process {process} shows");
                return Err(Error::failed("rewriting PostgreSQL's tables", cause));
            }
            std::thread::sleep(ERASURE_CHECKPOINT_MILLISECONDS.duration());
        }
        Ok(())
    }

    fn commit(&self) -> Result {
        self.with_link(|link| {
            link.queue("COMMIT", &[]);
            link.flush()?;
            // Inside the transaction, a NOTIFY would make all commits take turns.
            for lane in self.to_announce.take() {
                link.send_unanswered(&format!(
                    "NOTIFY {}, '{} {}'",
                    channel(link),
                    self.server.signature,
                    lane as usize
                ));
            }
            Ok(())
        })?;
        self.link.take().into_iter().for_each(|link| self.server.put_back(link));
        Ok(())
    }
}

/// One round trip. A pooler may give each transaction another session, so each sets what it needs.
fn begin(link: &mut Link, purpose: Purpose) -> Result<Option<(u32, u32, i64, Time)>, Fault> {
    let mode = if purpose == Purpose::Read { "REPEATABLE READ READ ONLY" } else { "READ COMMITTED READ WRITE" };
    link.queue(&format!("BEGIN ISOLATION LEVEL {mode}"), &[]);
    let lock_timeout = format!("{}s", STORE_BUSY_SECONDS.value());
    let synchronous_commit = matches!(purpose, Purpose::Write(_, Durability::Lazy)).then_some("off");
    let idle_timeout = format!("{}s", POSTGRES_IDLE_WRITE_SECONDS.value());
    let node_lock = (purpose != Purpose::Read).then(|| link.key(migrate::NODE_LOCK));
    let is_exclusive = matches!(purpose, Purpose::Write(Sharing::Exclusive, _));
    link.queue(
        "SELECT * FROM begin_transaction($1, $2, $3, $4, $5)",
        &[&lock_timeout, &synchronous_commit, &idle_timeout, &node_lock, &is_exclusive],
    );
    let mut found: Option<(_, Option<String>)> = None;
    link.exchange(1, &mut |_, row| found = Stored::read(&mut Cells::new(row)).ok())?;
    let (header, session_mark) = found.unzip();
    link.enter_session(session_mark.flatten().as_deref());
    Ok(header)
}

fn channel(link: &Link) -> String {
    format!("mailda_{:x}", link.key("notifications"))
}

impl Backend for Postgres {
    fn transaction(&self, purpose: Purpose, work: &mut dyn FnMut(Header) -> Result) -> Result {
        let (link, header) = self.server.take(&self.last_link.borrow(), |link| begin(link, purpose))?;
        self.last_link.borrow_mut().clone_from(&link.mark);
        *self.link.borrow_mut() = Some(link);
        let _unless_committed = Rollback(self);
        let (stored_format, key_generation, snapshot_generation, now) =
            header.ok_or_else(|| Error::damaged("the database", "it does not say its stored format"))?;
        format::require_known(stored_format)?;
        work(Header { key_generation, snapshot_generation, now })?;
        if purpose == Purpose::Read { Ok(()) } else { self.commit() }
    }

    fn savepoint(&self, work: &mut dyn FnMut() -> Result) -> Result {
        self.with_queue(Queue::begin_savepoint)?;
        let mut unless_kept = EndSavepoint { postgres: self, is_kept: false };
        work().inspect(|()| unless_kept.is_kept = true)
    }

    fn execute(&self, sql: &str, arguments: Arguments) -> Result {
        self.with_link(|link| {
            link.queue(sql, arguments);
            link.keep_moving()
        })
    }

    fn query(&self, sql: &str, arguments: Arguments, visit: &mut dyn FnMut(&dyn Row) -> Result) -> Result {
        self.query_each(&[(sql, arguments)], &mut |_, row| visit(row))
    }

    fn query_each(&self, queries: &[(&str, Arguments)], visit: &mut dyn FnMut(usize, &dyn Row) -> Result) -> Result {
        if queries.is_empty() {
            return Ok(());
        }
        let mut visited = Ok(());
        self.with_link(|link| {
            queries.iter().for_each(|(sql, arguments)| link.queue(sql, arguments));
            link.exchange(queries.len(), &mut |place, row| {
                if visited.is_ok() {
                    visited = visit(place, row);
                }
            })
        })?;
        visited
    }

    fn is_postgres(&self) -> bool {
        true
    }

    fn lock(&self, lock: &Lock) -> Result {
        self.execute("SELECT pg_advisory_xact_lock($1)", &[&self.key_of(lock)?])
    }

    fn try_lock(&self, lock: &Lock) -> Result<bool> {
        let sql = "SELECT pg_try_advisory_xact_lock($1)";
        Ok(rows::all::<bool>(self, sql, &[&self.key_of(lock)?])? == [true])
    }

    fn is_locked_by_another(&self, lock: &Lock) -> Result<bool> {
        let sql = "SELECT CASE WHEN pg_try_advisory_lock($1) THEN NOT pg_advisory_unlock($1) ELSE TRUE END";
        Ok(rows::all::<bool>(self, sql, &[&self.key_of(lock)?])? == [true])
    }

    fn announce(&self, lane: Lane) {
        self.to_announce.borrow_mut().push(lane);
    }

    fn listen(&self, notifier: &Notifier) -> Result {
        let mut link = self.server.connect()?;
        let mut listen = || -> Result<(), Fault> {
            link.script(&format!("LISTEN {}", channel(&link)), POSTGRES_ANSWER_SECONDS.duration())?;
            loop {
                let heard = link.notification()?;
                let from_another = heard.split_once(' ').filter(|(signature, _)| *signature != self.server.signature);
                let lane = from_another.and_then(|(_, lane)| Lane::ALL.get(lane.parse::<usize>().ok()?));
                lane.into_iter().for_each(|lane| notifier.notify(*lane));
            }
        };
        listen().map_err(|fault| self.server.give_up(link, &fault))
    }

    fn another_connection(&self) -> Result<Box<dyn Backend>> {
        Ok(Box::new(Self::on(self.server.clone())))
    }

    fn missing_from_schema(&self) -> Result<Vec<String>> {
        Ok(migrate::missing(&rows::all(self, migrate::PARTS, &[])?))
    }

    fn copy_to(&self, path: &Path) -> Result {
        let copy = Sqlite::open(path)?;
        let write = Purpose::Write(Sharing::Exclusive, Durability::Synced);
        self.transaction(Purpose::Read, &mut |_| copy.transaction(write, &mut |_| copy.load(self)))
    }

    fn load(&self, source: &dyn Backend) -> Result {
        self.execute("SET LOCAL mailda.loading = 'on'", &[])?;
        rows::copy(&Sqlite::private()?.tables()?, source, self)?;
        self.with_link(|link| link.script(AFTER_LOADING, POSTGRES_MIGRATION_SECONDS.duration()))
    }

    fn size(&self) -> Result<u64> {
        let sql = "SELECT pg_total_relation_size(oid) FROM pg_class WHERE relkind = 'r'
            AND relnamespace = current_schema()::regnamespace";
        Ok(rows::all::<u64>(self, sql, &[])?.iter().sum())
    }

    /// The planner's statistics hold samples of each column, so they are taken anew.
    fn scrub(&self, rewrites: bool) -> Result {
        self.await_older_snapshots()?;
        let tables = Vec::from_iter(Sqlite::private()?.tables()?.into_iter().map(|table| table.name));
        let (mut link, _) = self.server.take("", migrate::stored_format)?;
        for table in tables.iter().flat_map(|name| stored_tables(name)) {
            let is_rewritten = rewrites || !ENCRYPTED_BULK.contains(&table);
            let vacuum = format!("VACUUM (FULL {is_rewritten}, ANALYZE) {table}");
            if let Err(fault) = link.script(&vacuum, POSTGRES_MIGRATION_SECONDS.duration()) {
                return Err(self.server.give_up(link, &fault));
            }
        }
        self.server.put_back(link);
        Ok(())
    }

    fn check_writable(&self) -> Result {
        const DOING: &str = "writing to PostgreSQL";
        self.server.disk_failure.check(DOING)?;
        if rows::all::<i64>(self, WAITING_FOR_A_STANDBY, &[&POSTGRES_STANDBY_SECONDS.value()])?.is_empty() {
            return Ok(());
        }
        Err(Error::failed(DOING, "commits are waiting for a synchronous standby").advising(fault::NO_STANDBY))
    }
}

/// Undoes a transaction that still has its link, on a panic too.
struct Rollback<'a>(&'a Postgres);

impl Drop for Rollback<'_> {
    fn drop(&mut self) {
        self.0.to_announce.take();

        if let Some(mut link) = self.0.link.take() {
            link.send_unanswered("ROLLBACK");
            self.0.server.put_back(link);
        }
    }
}

/// Ends a savepoint, on a panic too.
struct EndSavepoint<'a> {
    postgres: &'a Postgres,
    is_kept: bool,
}

impl Drop for EndSavepoint<'_> {
    fn drop(&mut self) {
        _ = self.postgres.with_queue(|queue| queue.end_savepoint(self.is_kept));
    }
}
