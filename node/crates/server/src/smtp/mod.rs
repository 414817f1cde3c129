//! LMTP and SMTP, for the MTA in front. It takes mail for the Node's mailboxes, and never relays.

mod data;
mod intake;
mod session;

use crate::listener;
pub(crate) use intake::Intake;
pub(crate) use session::Protocol;
use std::sync::Arc;
use tokio::{net::TcpListener, sync::watch};

pub(crate) async fn listen(
    socket: TcpListener,
    protocol: Protocol,
    intake: Arc<Intake>,
    stopping: watch::Receiver<bool>,
) {
    listener::accept(socket, budgets::SMTP_MAX_CONNECTIONS, stopping, |stream, connection| {
        session::serve(stream, protocol, intake.clone(), connection)
    })
    .await;
}
