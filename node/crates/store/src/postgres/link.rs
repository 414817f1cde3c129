//! One session with the server. Statements wait here and leave in bursts, so that a batch of writes costs no round
//! trip.

use super::{
    fault::Fault,
    gathering::{self, Outgoing, Shape},
    queue::Queue,
    url, wire,
    wire::Wire,
};
use crate::cells::Arguments;
use budgets::{
    POSTGRES_ANSWER_SECONDS, POSTGRES_BURST_BYTES, POSTGRES_BURST_STATEMENTS, POSTGRES_CLOSE_MILLISECONDS,
    POSTGRES_MIN_MAJOR_VERSION, STORE_BUSY_SECONDS,
};
use foldhash::HashMap;
use futures_util::TryStreamExt;
use sha2::{Digest, Sha256};
use std::{
    pin::{Pin, pin},
    sync::Arc,
    time::Duration,
};
use tokio_postgres::{
    Client, Config, Row, RowStream, Statement,
    types::{ToSql, Type},
};
use tokio_postgres_rustls::MakeRustlsConnect;

/// Marks the session as this link's, unless a pooler has handed on one that another link has marked.
const SET_UP: &str = "
    SELECT current_setting('server_version_num')::bigint / 10000, current_setting('server_encoding'),
        coalesce(current_schema()::text, ''), set_config('lock_timeout', $1, false),
        set_config('mailda.link', coalesce(nullif(current_setting('mailda.link', true), ''), $2), false)";

type Answer = Pin<Box<dyn Future<Output = Result<RowStream, tokio_postgres::Error>> + Send>>;

pub(super) struct Link {
    /// Statements that have left, and whose answers nobody has waited for yet.
    in_flight: Vec<Answer>,
    client: Arc<Client>,
    wire: Wire,
    pub(super) host: String,
    schema: String,
    /// A prepared statement belongs to one session, and behind a pooler a transaction may be in any. So statements
    /// are prepared only in the session that has this mark, and are otherwise sent whole each time.
    pub(super) mark: String,
    is_in_own_session: bool,
    prepared: HashMap<Shape, Statement>,
    pub(super) waiting: Queue,
}

impl Link {
    pub(super) fn connect(config: &Config, tls: &MakeRustlsConnect) -> Result<Self, Fault> {
        let time = config.get_connect_timeout().copied().unwrap_or_default();
        let (client, connection) = wire::within(time, config.connect(tls.clone()))?;
        let mut wire = Wire::new(connection);
        let lock_timeout = format!("{}s", STORE_BUSY_SECONDS.value());
        let mark = format!("{:x}", rand::random::<u128>());
        let found =
            wire.wait(time, client.query_typed_one(SET_UP, &[(&lock_timeout, Type::TEXT), (&mark, Type::TEXT)]))?;
        require_suitable(found.try_get(0)?, found.try_get(1)?)?;
        let host = url::host_name(config);
        let schema = found.try_get(2)?;
        Ok(Self {
            in_flight: Vec::new(),
            client: Arc::new(client),
            wire,
            host,
            schema,
            mark,
            is_in_own_session: false,
            prepared: HashMap::default(),
            waiting: Queue::default(),
        })
    }

    /// For a transaction that has begun, in a session with this mark.
    pub(super) fn enter_session(&mut self, mark: Option<&str>) {
        self.is_in_own_session = mark == Some(&self.mark);
    }

    pub(super) fn leave_session(&mut self) {
        self.is_in_own_session = false;
    }

    /// A number for a lock or a channel. Those belong to the database, in which each schema may hold a Node.
    pub(super) fn key(&self, name: &str) -> i64 {
        let digest = Sha256::digest(format!("mailda\0{}\0{name}", self.schema));
        digest.first_chunk().copied().map_or(0, i64::from_be_bytes)
    }

    pub(super) fn queue(&mut self, sql: &str, arguments: Arguments) {
        self.waiting.push(sql, arguments);
    }

    /// Sets the server to work on the writes that wait, once there are enough. It waits for their answers only when
    /// they have come to so many bytes that more would fill the memory.
    pub(super) fn keep_moving(&mut self) -> Result<(), Fault> {
        if self.waiting.bytes >= POSTGRES_BURST_BYTES.size() {
            return self.flush();
        }
        if self.waiting.count_outside_savepoints() >= POSTGRES_BURST_STATEMENTS.size() {
            let burst = gathering::writes(self.waiting.take());
            self.send(burst)?;
            self.wire.flush();
        }
        Ok(())
    }

    pub(super) fn flush(&mut self) -> Result<(), Fault> {
        self.exchange(0, &mut |_, _| ())
    }

    /// Sends all that waits, and visits the rows of the last so many statements, each with its place among those. It
    /// stops at the first that fails.
    pub(super) fn exchange(&mut self, queries: usize, visit: &mut dyn FnMut(usize, &Row)) -> Result<(), Fault> {
        let mut writes = self.waiting.take();
        let asked = writes.split_off(writes.len() - queries);
        let mut burst = gathering::writes(writes);
        if gathering::are_one_query(&asked) {
            burst.push(gathering::query(asked));
            self.send(burst)?;
            return self.receive(1, &mut |_, row| visit(row.get::<_, i64>(row.len() - 1) as usize - 1, row));
        }
        burst.extend(asked.into_iter().map(gathering::alone));
        self.send(burst)?;
        self.receive(queries, visit)
    }

    fn send(&mut self, burst: Vec<Outgoing>) -> Result<(), Fault> {
        if self.is_in_own_session {
            self.prepare(burst.iter().map(|(shape, _)| shape))?;
        }
        for (shape, parameters) in burst {
            let prepared = self.prepared.get(&shape).filter(|_| self.is_in_own_session).cloned();
            let client = self.client.clone();
            let request = async move {
                let (sql, types) = shape;
                let parameters = Vec::from_iter(parameters.iter().map(|it| &**it as &(dyn ToSql + Sync)));
                match prepared {
                    Some(statement) => client.query_raw(&statement, parameters).await,
                    None => client.query_typed_raw(&sql, Vec::from_iter(parameters.into_iter().zip(types))).await,
                }
            };
            self.in_flight.push(Box::pin(wire::begun(request)));
        }
        Ok(())
    }

    fn receive(&mut self, queries: usize, visit: &mut dyn FnMut(usize, &Row)) -> Result<(), Fault> {
        let time = POSTGRES_ANSWER_SECONDS.duration();
        let answers = std::mem::take(&mut self.in_flight);
        let first_query = answers.len() - queries;
        self.waiting.bytes = 0;
        for (place, answer) in answers.into_iter().enumerate() {
            let mut rows = pin!(self.wire.wait(time, answer)?);
            while let Some(row) = self.wire.wait(time, rows.try_next())? {
                place.checked_sub(first_query).into_iter().for_each(|place| visit(place, &row));
            }
        }
        Ok(())
    }

    fn prepare<'a>(&mut self, shapes: impl Iterator<Item = &'a Shape>) -> Result<(), Fault> {
        let mut new: Vec<&Shape> = Vec::new();
        for shape in shapes {
            if !self.prepared.contains_key(shape) && !new.contains(&shape) {
                new.push(shape);
            }
        }
        if !new.is_empty() {
            // Answers come in order, and the driver reads no further than the first that nobody has taken.
            self.receive(0, &mut |_, _| ())?;
        }
        let answers = Vec::from_iter(new.iter().map(|(sql, types)| wire::begun(self.client.prepare_typed(sql, types))));
        for (shape, answer) in new.into_iter().zip(answers) {
            self.prepared.insert(shape.clone(), self.wire.wait(POSTGRES_ANSWER_SECONDS.duration(), answer)?);
        }
        Ok(())
    }

    /// Runs statements that take no arguments, after all that waits.
    pub(super) fn script(&mut self, sql: &str, time: Duration) -> Result<(), Fault> {
        self.flush()?;
        self.wire.wait(time, self.client.batch_execute(sql))
    }

    /// Forgets all that waits, and sends a statement whose answer does not matter.
    pub(super) fn send_unanswered(&mut self, sql: &str) {
        self.waiting = Queue::default();
        self.in_flight.clear();
        drop(wire::begun(self.client.batch_execute(sql)));
        self.wire.flush();
    }

    pub(super) fn notification(&mut self) -> Result<String, Fault> {
        self.wire.notification()
    }

    /// Spares the server's log a broken connection.
    pub(super) fn close(self) {
        let Self { in_flight, client, mut wire, .. } = self;
        drop((in_flight, client));
        wire.await_close(POSTGRES_CLOSE_MILLISECONDS.duration());
    }
}

fn require_suitable(version: i64, encoding: &str) -> Result<(), Fault> {
    if version.unsigned_abs() < POSTGRES_MIN_MAJOR_VERSION.value() {
        return Err(Fault::Unsuitable(format!("it is version {version}, which is under {POSTGRES_MIN_MAJOR_VERSION}")));
    }
    if encoding != "UTF8" {
        return Err(Fault::Unsuitable(format!("the database's encoding is {encoding}, and not UTF8")));
    }
    Ok(())
}
