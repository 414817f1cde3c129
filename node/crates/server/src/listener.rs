//! Accepts connections, up to a limit. One more closes the least useful, so idle clients cannot shut others out.

use budgets::{Budget, SERVE_POLL_MILLISECONDS, SERVE_SHUTDOWN_SECONDS};
use parking_lot::Mutex;
use std::{sync::Arc, time::Instant};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::{Notify, watch},
    task::{AbortHandle, JoinSet},
};

/// How much would be lost by closing a connection, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EvictionRank {
    Silent,
    Active,
    /// The Node is working for it.
    Served,
}

#[derive(Clone)]
pub(crate) struct Connection {
    latest: Arc<Mutex<(EvictionRank, Instant)>>,
    eviction: Arc<Notify>,
    stopping: watch::Receiver<bool>,
}

impl Connection {
    pub(crate) fn mark(&self, standing: EvictionRank) {
        *self.latest.lock() = (standing, Instant::now());
    }

    /// Does `work`, or gives `None` as soon as the listener needs this connection's place. It must then be closed at
    /// once.
    pub(crate) async fn unless_evicted<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            () = self.eviction.notified() => None,
            done = work => Some(done),
        }
    }

    /// Ends when the server has been told to stop.
    pub(crate) async fn stopping(&self) {
        _ = self.stopping.clone().wait_for(|stopping| *stopping).await;
    }
}

/// Serves until told to stop, and then lets open connections finish for a while.
pub(crate) async fn accept<F>(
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
        _ = stream.set_nodelay(true);
        let connection = Connection {
            latest: Arc::new(Mutex::new((EvictionRank::Silent, Instant::now()))),
            eviction: Arc::default(),
            stopping: stopping.clone(),
        };
        let newcomer = (connection.clone(), tasks.spawn(serve(stream, connection)));
        if open.len() < limit.size() {
            open.push(newcomer);
        } else {
            let weakest = (0..open.len()).map(|index| (*open[index].0.latest.lock(), index)).min();
            let (evicted, _) = match weakest {
                Some(((EvictionRank::Silent | EvictionRank::Active, _), index)) => {
                    std::mem::replace(&mut open[index], newcomer)
                }
                Some(((EvictionRank::Served, _), _)) | None => newcomer,
            };
            evicted.eviction.notify_one();
        }
        // Lets an evicted task close its socket before the next is opened.
        tokio::task::yield_now().await;
    }
    drop(listener);
    _ = tokio::time::timeout(SERVE_SHUTDOWN_SECONDS.duration(), async { while tasks.join_next().await.is_some() {} })
        .await;
}
