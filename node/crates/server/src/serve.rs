//! `mailda serve`. One thread does all the sockets. The writer of mail and the pools of workers have their own, so
//! that neither a heavy run nor a slow relay holds up mail.

use crate::{
    http, smtp,
    smtp::{Intake, Protocol},
};
use budgets::SERVE_SHUTDOWN_SECONDS;
use mailda_base::error::{Error, Result};
use mailda_commands::Node;
use mailda_runtime::pools::Pools;
use std::{net::SocketAddr, sync::Arc};
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
    sync::watch,
    task::JoinSet,
};

pub struct Listeners {
    pub lmtp: Option<SocketAddr>,
    pub smtp: Option<SocketAddr>,
    pub http: Option<SocketAddr>,
    /// Routes beside the usual ones, given the address that is listened on.
    pub more_routes: Box<dyn FnOnce(SocketAddr) -> axum::Router>,
}

pub fn serve(node: Node, listeners: Listeners) -> Result {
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
    let mut terminate = on(SignalKind::terminate())?;
    let mut interrupt = on(SignalKind::interrupt())?;
    let lmtp = bind("lmtp", listeners.lmtp).await?;
    let smtp = bind("smtp", listeners.smtp).await?;
    let http = bind("http", listeners.http).await?;

    let (stop, stopping) = watch::channel(false);
    let pools = Pools::start(&node.host)?;
    let intake = Arc::new(Intake::start(&node)?);
    let mut accepting = JoinSet::new();
    for (protocol, listener) in [(Protocol::Lmtp, lmtp), (Protocol::Smtp, smtp)] {
        accepting.extend(listener.map(|listener| smtp::listen(listener, protocol, intake.clone(), stopping.clone())));
    }
    if let Some(listener) = http {
        let address = listener.local_addr().map_err(|error| Error::failed("listening", error))?;
        accepting.spawn(http::listen(
            listener,
            http::router(&node)?.merge((listeners.more_routes)(address)),
            stopping.clone(),
        ));
    }

    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    tracing::info!("stopping");
    _ = stop.send(true);
    accepting.spawn_blocking(move || pools.stop());
    _ = tokio::time::timeout(SERVE_SHUTDOWN_SECONDS.duration(), accepting.join_all()).await;
    // What is not filed now is safe all the same, and is filed at the next start.
    _ = node.host.file_arrivals().inspect_err(|error| tracing::error!(%error, "mail is left to be filed"));
    Ok(())
}

async fn bind(protocol: &str, address: Option<SocketAddr>) -> Result<Option<TcpListener>> {
    let Some(address) = address else { return Ok(None) };
    let listener = TcpListener::bind(address).await.map_err(|error| {
        let what = format!("{protocol} cannot listen on {address}: {error}");
        mailda_base::error::conflict(
            "E_CANNOT_LISTEN",
            what,
            "The Node would be running and unreachable.",
            format!("Stop what holds the port, or name another with `--{protocol}`."),
        )
    })?;
    tracing::info!(protocol, address = %listener.local_addr().unwrap_or(address), "listening");
    Ok(Some(listener))
}
