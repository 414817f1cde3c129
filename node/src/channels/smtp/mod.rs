//! LMTP and SMTP, for the MTA in front. It takes mail for the Node's mailboxes, and never relays.

mod data;
mod intake;
mod session;

use super::listener;
pub(super) use intake::Intake;
pub(super) use session::Protocol;
use std::sync::Arc;
use tokio::{net::TcpListener, sync::watch};

pub(super) async fn listen(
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
