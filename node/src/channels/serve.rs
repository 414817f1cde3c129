//! `mailda serve`. One thread does all the sockets. The writer, the runner and the dispatcher each have their own, so
//! that neither a heavy run nor a slow relay holds up mail.

use super::{
    bell::Bell,
    http,
    smtp::{self, Intake, Protocol},
};
use crate::{
    commands::{Node, work::Pass},
    error::{Error, Result},
};
use budgets::{SERVE_POLL_MILLISECONDS, SERVE_RETRY_SECONDS, SERVE_SHUTDOWN_SECONDS};
use std::{
    net::SocketAddr,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread::{self, JoinHandle},
};
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
    sync::watch,
    task::JoinSet,
};

pub(super) struct Listeners {
    pub(super) lmtp: Option<SocketAddr>,
    pub(super) smtp: Option<SocketAddr>,
    pub(super) http: Option<SocketAddr>,
}

pub(super) fn serve(node: Node, listeners: Listeners) -> Result {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|error| Error::failed("starting", error))?;
    let served = runtime.block_on(run(node, listeners));
    runtime.shutdown_background();
    served
}

async fn run(node: Node, listeners: Listeners) -> Result {
    let on = |kind| signal(kind).map_err(|error| Error::failed("listening for signals", error));
    let (mut terminate, mut interrupt) = (on(SignalKind::terminate())?, on(SignalKind::interrupt())?);
    let (lmtp, smtp, http) =
        (bind("lmtp", listeners.lmtp).await?, bind("smtp", listeners.smtp).await?, bind("http", listeners.http).await?);
    // On a full disk this fails, and the Node should still come up to defer mail properly.
    _ = node.note_relay().inspect_err(|error| tracing::error!(%error, "the store cannot be written"));

    let (stop, stopping) = watch::channel(false);
    let runner = worker(node.try_clone()?, stopping.clone(), Node::work_runs);
    let dispatcher = worker(node.try_clone()?, stopping.clone(), Node::work_sends);
    let bell = Bell { runner: runner.thread().clone(), dispatcher: dispatcher.thread().clone() };
    let intake = Arc::new(Intake::start(&node, bell.clone())?);
    let mut accepting = JoinSet::new();
    for (protocol, listener) in [(Protocol::Lmtp, lmtp), (Protocol::Smtp, smtp)] {
        accepting.extend(listener.map(|listener| smtp::listen(listener, protocol, intake.clone(), stopping.clone())));
    }
    if let Some(listener) = http {
        accepting.spawn(http::listen(listener, http::router(&node, &bell)?, stopping.clone()));
    }

    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    tracing::info!("stopping");
    _ = stop.send(true);
    let finish = |worker: JoinHandle<()>| {
        worker.thread().unpark();
        _ = worker.join();
    };
    accepting.spawn_blocking(move || [runner, dispatcher].into_iter().for_each(finish));
    _ = tokio::time::timeout(SERVE_SHUTDOWN_SECONDS.duration(), accepting.join_all()).await;
    Ok(())
}

async fn bind(protocol: &str, address: Option<SocketAddr>) -> Result<Option<TcpListener>> {
    let Some(address) = address else { return Ok(None) };
    let listener = TcpListener::bind(address).await.map_err(|error| {
        let what = format!("{protocol} cannot listen on {address}: {error}");
        crate::error::conflict(
            "E_CANNOT_LISTEN",
            what,
            "The Node would be running and unreachable.",
            format!("Stop what holds the port, or name another with `--{protocol}`."),
        )
    })?;
    tracing::info!(protocol, address = %listener.local_addr().unwrap_or(address), "listening");
    Ok(Some(listener))
}

fn worker(node: Node, stopping: watch::Receiver<bool>, work: fn(&Node, &mut Pass) -> Result) -> JoinHandle<()> {
    thread::spawn(move || {
        let should_stop = || *stopping.borrow();
        while !should_stop() {
            match catch_unwind(AssertUnwindSafe(|| work(&node, &mut Pass::new(&should_stop)))) {
                Ok(Ok(())) => thread::park_timeout(SERVE_POLL_MILLISECONDS.duration()),
                failed => {
                    tracing::error!(
                        error = failed.ok().and_then(Result::err).map(|error| error.to_string()),
                        "due work will be tried again"
                    );
                    thread::sleep(SERVE_RETRY_SECONDS.duration());
                }
            }
        }
    })
}
