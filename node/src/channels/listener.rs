//! Accepts connections, up to a limit. One more closes the least useful, so idle clients cannot shut others out.

use budgets::{Budget, SERVE_POLL_MILLISECONDS, SERVE_SHUTDOWN_SECONDS};
use parking_lot::Mutex;
use std::{sync::Arc, time::Instant};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::watch,
    task::{AbortHandle, JoinSet},
};

/// How much would be lost by closing a connection, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Silent,
    Active,
    /// The Node is working for it.
    Served,
}

#[derive(Clone)]
pub(super) struct Connection {
    latest: Arc<Mutex<(Standing, Instant)>>,
    stopping: watch::Receiver<bool>,
}

impl Connection {
    pub(super) fn mark(&self, standing: Standing) {
        *self.latest.lock() = (standing, Instant::now());
    }

    /// Ends when the server has been told to stop.
    pub(super) async fn stopping(&self) {
        _ = self.stopping.clone().wait_for(|stopping| *stopping).await;
    }
}

/// Serves until told to stop, and then lets open connections finish for a while.
pub(super) async fn accept<F>(
    listener: TcpListener,
    limit: Budget,
    mut stopping: watch::Receiver<bool>,
    serve: impl Fn(TcpStream, Connection) -> F,
) where
    F: Future<Output = ()> + Send + 'static,
{
    let (mut tasks, mut open) = (JoinSet::new(), Vec::<(Connection, AbortHandle)>::new());
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            _ = stopping.changed() => break,
        };
        let Ok((stream, _)) =
            accepted.inspect_err(|error| tracing::warn!(%error, "a connection could not be accepted"))
        else {
            tokio::time::sleep(SERVE_POLL_MILLISECONDS.duration()).await;
            continue;
        };
        while tasks.try_join_next().is_some() {}
        open.retain(|(_, task)| !task.is_finished());
        if open.len() >= limit.size() {
            let weakest = (0..open.len()).map(|index| (*open[index].0.latest.lock(), index)).min();
            let Some((_, index)) = weakest.filter(|((standing, _), _)| *standing != Standing::Served) else { continue };
            open.swap_remove(index).1.abort();
        }
        _ = stream.set_nodelay(true);
        let connection =
            Connection { latest: Arc::new(Mutex::new((Standing::Silent, Instant::now()))), stopping: stopping.clone() };
        open.push((connection.clone(), tasks.spawn(serve(stream, connection))));
        // Lets an aborted task close its socket before the next is opened.
        tokio::task::yield_now().await;
    }
    drop(listener);
    _ = tokio::time::timeout(SERVE_SHUTDOWN_SECONDS.duration(), async { while tasks.join_next().await.is_some() {} })
        .await;
}
