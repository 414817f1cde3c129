//! From nothing to a connection that is secured and signed in.

use super::{
    socket::{Heartbeat, Socket},
    wire::{Verdict, Wire, quoted},
};
use crate::{
    fault::{Fault, NOT_CONNECTED, reason_in_challenge},
    login_secret::LoginSecret,
    server::Server,
    tls::Trust,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use imap_proto::{Capability, Response};
use rustls::{ClientConnection, StreamOwned};

pub(super) type TlsWire<'a> = Wire<'a, StreamOwned<ClientConnection, Socket<'a>>>;

/// RFC 5530's codes for a NO that says nothing of the credentials.
const TEMPORARY_CODES: [&str; 4] = ["[UNAVAILABLE]", "[INUSE]", "[LIMIT]", "[SERVERBUG]"];

pub(super) struct Capabilities(Vec<String>);

impl Capabilities {
    pub(super) fn ask(wire: &mut TlsWire) -> Result<Self, Fault> {
        let mut names = Vec::new();
        wire.require("CAPABILITY", |response, _| {
            if let Response::Capabilities(all) = response {
                let name = |capability| match capability {
                    Capability::Auth(mechanism) => Some(format!("AUTH={mechanism}")),
                    Capability::Atom(name) => Some(name.into()),
                    Capability::Imap4rev1 => None,
                };
                names = all.into_iter().filter_map(name).collect();
            }
        })?;
        Ok(Self(names))
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0.iter().any(|offered| offered.eq_ignore_ascii_case(name))
    }
}

pub(super) fn secure<'a>(
    server: &Server,
    certificates: Option<&str>,
    heartbeat: Heartbeat<'a>,
) -> Result<TlsWire<'a>, Fault> {
    let config = Trust::with_pem(certificates).and_then(Trust::into_client_config).map_err(Fault::failure)?;
    let name = server.host.clone().try_into().map_err(Fault::failure)?;
    let tls = ClientConnection::new(config.into(), name).map_err(Fault::failure)?;
    let mut socket = Socket::connect(&server.host, server.port, heartbeat)?;
    let timeouts = socket.timeouts.clone();
    if !server.has_implicit_tls {
        let mut plain = Wire::new(socket, timeouts.clone());
        plain.await_greeting()?;
        plain.require("STARTTLS", |_, _| ())?;
        socket = plain.into_stream();
    }
    let mut wire = Wire::new(StreamOwned::new(tls, socket), timeouts);
    if server.has_implicit_tls {
        wire.await_greeting()?;
    }
    Ok(wire)
}

pub(super) fn sign_in(wire: &mut TlsWire, user: &str, login_secret: &LoginSecret) -> Result<(), Fault> {
    let offered = Capabilities::ask(wire)?;
    let secret = login_secret.secret();
    let verdict = match login_secret {
        LoginSecret::Token(_) => {
            authenticate(wire, "XOAUTH2", &format!("user={user}\x01auth=Bearer {secret}\x01\x01"))?
        }
        LoginSecret::Password(_) if offered.has("AUTH=PLAIN") => {
            authenticate(wire, "PLAIN", &format!("\0{user}\0{secret}"))?
        }
        LoginSecret::Password(_) if offered.has("LOGINDISABLED") => Err("it takes no password".into()),
        LoginSecret::Password(_) => log_in(wire, user, secret)?,
    };
    verdict.map_err(|words| {
        let is_temporary = TEMPORARY_CODES.iter().any(|code| words.to_uppercase().starts_with(code));
        if is_temporary || words.contains(NOT_CONNECTED) { Fault::failure(words) } else { Fault::refusal(words) }
    })
}

fn authenticate(wire: &mut TlsWire, mechanism: &str, response: &str) -> Result<Verdict, Fault> {
    let mut reason = String::new();
    let verdict =
        wire.run(&format!("AUTHENTICATE {mechanism}"), &[STANDARD.encode(response).as_bytes()], |said, _| {
            if let Response::Continue(challenge) = said {
                reason = reason_in_challenge(challenge.information.as_deref().unwrap_or_default());
            }
        })?;
    Ok(verdict.map_err(|words| words + &reason))
}

/// Only a literal may hold more than ASCII.
fn log_in(wire: &mut TlsWire, user: &str, password: &str) -> Result<Verdict, Fault> {
    if user.is_ascii() && password.is_ascii() {
        return wire.run(&format!("LOGIN {} {}", quoted(user), quoted(password)), &[], |_, _| ());
    }
    let literals = [format!("{user} {{{}}}", password.len()), password.into()];
    wire.run(&format!("LOGIN {{{}}}", user.len()), &literals.each_ref().map(|line| line.as_bytes()), |_, _| ())
}
