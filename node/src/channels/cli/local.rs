//! The commands that exist only where the data folder is.

use super::{
    Exit, Invocation, files,
    terminal::{next_step, safe},
    views,
};
use crate::{
    channels::serve::{self, Listeners},
    commands::Node,
    error::{Error, Result},
    outbound::relay::Relay,
};
use serde::Serialize;
use serde_json::json;
use std::{
    io::IsTerminal,
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
};

const USUAL_LMTP_PORT: u16 = 2424;
const USUAL_HTTP_PORT: u16 = 8425;

fn show(invocation: &Invocation, response: &impl Serialize) -> Result<Exit> {
    let words = views::of("", &serde_json::to_string(response)?)?;
    invocation.answer(response, || words)
}

pub(super) fn init(invocation: &Invocation) -> Result<Exit> {
    let (folder, admin) = (invocation.data_folder()?, invocation.text("admin").unwrap_or_default());
    Node::init(&folder, admin)?;
    let (folder, next) =
        (folder.display().to_string(), next_step(&format!("mailda mailbox add ADDRESS --member {admin}")));
    invocation.answer(&json!({"data": folder, "admin": admin}), || format!("Made a Node in {}.\n{next}", safe(&folder)))
}

pub(super) fn deliver(invocation: &Invocation) -> Result<Exit> {
    let message = files::read_bytes(&invocation.path("file").unwrap_or_default(), budgets::EMAIL_INBOUND_MAX_BYTES)?;
    let [from, to] = ["from", "to"].map(|name| invocation.text(name).unwrap_or_default());
    let deliver = if invocation.flag("sent") { Node::deliver_sent } else { Node::deliver };
    match deliver(&invocation.node()?, from, to, message) {
        Ok(delivery) => Ok(show(invocation, &delivery).unwrap_or(Exit::Success)),
        Err(error) => {
            let exit = match &error {
                Error::Refused(refusal) if refusal.code == "E_NO_SUCH_MAILBOX" => Exit::UnknownRecipient,
                Error::Refused(refusal) if refusal.code == "E_BUDGET_EXCEEDED" => Exit::TooLarge,
                _ => Exit::TryAgain,
            };
            super::refuse(invocation, error);
            Ok(exit)
        }
    }
}

fn with_relay(invocation: &Invocation) -> Result<Node> {
    let relay = invocation.text("relay").filter(|url| !url.is_empty()).map(Relay::from_url).transpose()?;
    let node = invocation.node()?;
    Ok(if let Some(relay) = relay { node.with_transport(Arc::new(relay)) } else { node })
}

pub(super) fn work(invocation: &Invocation) -> Result<Exit> {
    show(invocation, &with_relay(invocation)?.work()?)
}

pub(super) fn serve(invocation: &Invocation) -> Result<Exit> {
    let [lmtp, smtp, http] = ["lmtp", "smtp", "http"].map(|name| invocation.0.get_one::<SocketAddr>(name).copied());
    let usual = |port| lmtp.or(smtp).or(http).is_none().then_some(SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    let listeners = Listeners { lmtp: lmtp.or(usual(USUAL_LMTP_PORT)), smtp, http: http.or(usual(USUAL_HTTP_PORT)) };
    // A log that cannot be written must not stop the mail.
    let logs = tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).log_internal_errors(false);
    if std::io::stderr().is_terminal() && !invocation.flag("json") {
        logs.init()
    } else {
        logs.json().flatten_event(true).init()
    }
    serve::serve(with_relay(invocation)?, listeners).map(|()| Exit::Success)
}

pub(super) fn backup(invocation: &Invocation) -> Result<Exit> {
    let into = invocation.path("dir").unwrap_or_default();
    invocation.node()?.backup(&into)?;
    let into = into.display().to_string();
    invocation.answer(&json!({"backup": into}), || {
        format!("Copied the Node to {}. It holds the key, so guard it as you do the mail.\n", safe(&into))
    })
}

pub(super) fn restore(invocation: &Invocation) -> Result<Exit> {
    let folder = invocation.data_folder()?;
    Node::restore(invocation.path("dir").unwrap_or_default(), &folder)?;
    let folder = folder.display().to_string();
    invocation.answer(&json!({"data": folder}), || {
        format!(
            "Restored the Node in {}. Its Butlers are paused, and sends that were queued are `unknown`.\n{}",
            safe(&folder),
            next_step("mailda doctor")
        )
    })
}
