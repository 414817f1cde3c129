//! One session with the server. Statements wait here and leave in bursts, so that a batch of writes costs no round
//! trip.

use super::{
    fault::Fault,
    queue::{Queue, Shape},
    url, wire,
    wire::Wire,
};
use crate::cells::Arguments;
use budgets::{
    POSTGRES_ANSWER_SECONDS, POSTGRES_BURST_BYTES, POSTGRES_CLOSE_MILLISECONDS, POSTGRES_MIN_MAJOR_VERSION,
    STORE_BUSY_SECONDS,
};
use futures_util::TryStreamExt;
use sha2::{Digest, Sha256};
use std::{collections::HashMap, ops::ControlFlow, pin::pin, time::Duration};
use tokio_postgres::{
    Client, Config, Row, Statement,
    types::{ToSql, Type},
};
use tokio_postgres_rustls::MakeRustlsConnect;

/// A plan is kept, and one made while a table was small would scan it. An operator's own `off` would make 250 a lie.
const SET_UP: &str = "
    SELECT current_setting('server_version_num')::bigint / 10000, current_setting('server_encoding'),
        coalesce(current_schema()::text, ''),
        set_config('lock_timeout', $1, false), set_config('enable_seqscan', 'off', false), set_config('jit', 'off',
        false),
        set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false)";

pub(super) struct Link {
    client: Client,
    wire: Wire,
    pub(super) host: String,
    schema: String,
    prepared: HashMap<Shape, Statement>,
    pub(super) waiting: Queue,
}

impl Link {
    pub(super) fn connect(config: &Config, tls: &MakeRustlsConnect) -> Result<Self, Fault> {
        let time = config.get_connect_timeout().copied().unwrap_or_default();
        let (client, connection) = wire::within(time, config.connect(tls.clone()))?;
        let mut wire = Wire::new(connection);
        let lock_timeout = format!("{}s", STORE_BUSY_SECONDS.value());
        let found = wire.wait(time, client.query_typed_one(SET_UP, &[(&lock_timeout, Type::TEXT)]))?;
        require_suitable(found.try_get(0)?, found.try_get(1)?)?;
        let host = url::host_name(config);
        let schema = found.try_get(2)?;
        Ok(Self { client, wire, host, schema, prepared: HashMap::new(), waiting: Queue::default() })
    }

    /// A number for a lock or a channel. Those belong to the database, in which each schema may hold a Node.
    pub(super) fn key(&self, name: &str) -> i64 {
        let digest = Sha256::digest(format!("mailda\0{}\0{name}", self.schema));
        digest.first_chunk().copied().map_or(0, i64::from_be_bytes)
    }

    pub(super) fn queue(&mut self, sql: &str, arguments: Arguments) {
        self.waiting.push(sql, arguments);
    }

    pub(super) fn is_full(&self) -> bool {
        self.waiting.bytes >= POSTGRES_BURST_BYTES.size()
    }

    pub(super) fn flush(&mut self) -> Result<(), Fault> {
        self.exchange(&mut |_| ControlFlow::Continue(()))
    }

    /// Sends all that waits, and visits the rows of the last. It stops at the first that fails.
    pub(super) fn exchange(&mut self, visit: &mut dyn FnMut(&Row) -> ControlFlow<()>) -> Result<(), Fault> {
        let burst = self.waiting.take();
        let time = POSTGRES_ANSWER_SECONDS.duration();
        self.prepare(burst.iter().map(|(shape, _)| shape))?;
        let mut answers = Vec::new();
        for (shape, parameters) in &burst {
            let parameters = parameters.iter().map(|parameter| &**parameter as &dyn ToSql);
            answers.push(wire::begun(self.client.query_raw(&self.prepared[shape], parameters)));
        }
        for (place, answer) in (1..).zip(answers) {
            let mut rows = pin!(self.wire.wait(time, answer)?);
            while let Some(row) = self.wire.wait(time, rows.try_next())? {
                if place == burst.len() && visit(&row).is_break() {
                    break;
                }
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
        drop(wire::begun(self.client.batch_execute(sql)));
        self.wire.flush();
    }

    pub(super) fn notification(&mut self) -> Result<String, Fault> {
        self.wire.notification()
    }

    /// Spares the server's log a broken connection.
    pub(super) fn close(self) {
        let Self { client, mut wire, .. } = self;
        drop(client);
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
