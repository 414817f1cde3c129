//! The commands that exist only on a machine that has the Node's key.

use crate::{
    arguments::{Deliver, Sending, Serve},
    files,
    invocation::{Exit, Invocation},
    terminal::{next_step, safe},
    views,
};
use contract::names::USUAL_HTTP_PORT;
use mailda_base::error::{Error, Result};
use mailda_commands::{Location, Node};
use mailda_net::relay::Relay;
use mailda_server::{serve, serve::Listeners};
use serde::Serialize;
use serde_json::json;
use std::{
    io::IsTerminal,
    net::{Ipv4Addr, SocketAddr},
    path::Path,
    sync::Arc,
};

const USUAL_LMTP_PORT: u16 = 2424;

fn show(invocation: &Invocation, response: &impl Serialize) -> Result<Exit> {
    let words = views::as_fields(&serde_json::to_string(response)?)?;
    invocation.answer(response, || words)
}

/// Where a new Node is, for a person.
fn place(location: &Location, folder: &str) -> String {
    if !location.is_postgres() {
        return format!("{}.", safe(folder));
    }
    let [key, old] =
        [location.key_file(), &location.sqlite_file()].map(|path| safe(&path.to_string_lossy()).to_string());
    let mut place = format!("PostgreSQL. Its key is {key}, and each of its machines needs a copy.");
    if location.has_moved().unwrap_or(false) {
        place += &format!("\n{old} is no longer used. Delete it when you are sure, since erasure does not reach it.");
    } else if location.sqlite_file().exists() {
        place += &format!("\n{old} is another Node's, which a command that lacks MAILDA_DATABASE will use.");
    }
    place
}

pub(crate) fn init(invocation: &Invocation, admin: &str) -> Result<Exit> {
    let location = invocation.location()?;
    let folder = invocation.data_folder()?.display().to_string();
    let url = Node::init_at(&location, admin)?.call(contract::request::UserInvite::new(admin))?.url;
    let next = next_step("mailda serve, and open this link to choose your password and set up the desk:")
        + &format!("  {}\n", safe(&url));
    invocation.answer(&json!({"data": folder, "admin": admin, "url": url}), || {
        format!("Made a Node in {}\n{next}", place(&location, &folder))
    })
}

pub(crate) fn deliver(invocation: &Invocation, Deliver { from, to, sent, file }: &Deliver) -> Result<Exit> {
    let message = files::read_bytes(file, budgets::EMAIL_INBOUND_MAX_BYTES)?;
    let deliver = if *sent { Node::deliver_sent } else { Node::deliver };
    match deliver(&invocation.node()?, from, to, message) {
        Ok(delivery) => Ok(show(invocation, &delivery).unwrap_or(Exit::Success)),
        Err(error) => {
            let exit = match &error {
                Error::Refused(refusal) if refusal.code == "E_NO_SUCH_MAILBOX" => Exit::UnknownRecipient,
                Error::Refused(refusal) if refusal.code == "E_BUDGET_EXCEEDED" => Exit::TooLarge,
                _ => Exit::TryAgain,
            };
            invocation.refuse(error);
            Ok(exit)
        }
    }
}

fn with_relay(invocation: &Invocation, sending: &Sending) -> Result<Node> {
    let relay = sending.relay.as_deref().filter(|url| !url.is_empty()).map(Relay::from_url).transpose()?;
    let node = invocation.node()?;
    Ok(if let Some(relay) = relay { node.with_transport(Arc::new(relay)) } else { node })
}

pub(crate) fn work(invocation: &Invocation, sending: &Sending) -> Result<Exit> {
    show(invocation, &with_relay(invocation, sending)?.work()?)
}

pub(crate) fn serve(invocation: &Invocation, Serve { lmtp, smtp, http, sending }: Serve) -> Result<Exit> {
    let usual = |port| lmtp.or(smtp).or(http).is_none().then_some(SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    let listeners = Listeners {
        lmtp: lmtp.or(usual(USUAL_LMTP_PORT)),
        smtp,
        http: http.or(usual(USUAL_HTTP_PORT)),
        more_routes: Box::new(|_| axum::Router::new()),
    };
    // A log that cannot be written must not stop the mail.
    let logs = tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).log_internal_errors(false);
    if std::io::stderr().is_terminal() && !invocation.json {
        logs.init()
    } else {
        logs.json().flatten_event(true).init()
    }
    serve::serve(with_relay(invocation, &sending)?, listeners).map(|()| Exit::Success)
}

pub(crate) fn backup(invocation: &Invocation, into: &Path) -> Result<Exit> {
    invocation.node()?.backup(into)?;
    let into = into.display().to_string();
    invocation.answer(&json!({"backup": into}), || {
        format!("Copied the Node to {}. It holds the key, so guard it as you do the mail.\n", safe(&into))
    })
}

pub(crate) fn restore(invocation: &Invocation, backup: &Path) -> Result<Exit> {
    let location = invocation.location()?;
    let folder = invocation.data_folder()?.display().to_string();
    Node::restore_at(backup, &location)?;
    invocation.answer(&json!({"data": folder}), || {
        format!(
            "Restored the Node in {}\nIts Butlers are paused, and sends that were queued or scheduled are `unknown`.\n\
             Everyone is signed out. Repeat any change to users, passwords or tokens that was made after the backup.\n\
             Each call with `once` waits for a person until you run `mailda config unset confirm_once`.\n{}",
            place(&location, &folder),
            next_step("mailda doctor")
        )
    })
}

pub(crate) fn mcp(invocation: &Invocation) -> Result<Exit> {
    let token = crate::invocation::token();
    let node =
        token.as_ref().map(|token| invocation.node().and_then(|node| node.bearer(token).map(|_| node))).transpose()?;
    mailda_mcp::Server { access: node.as_ref().zip(token.as_deref()) }.serve_lines().map(|()| Exit::Success)
}
