//! An SMTP relay, through `lettre`'s connection, since its transport hides whether the final dot was written.

use super::transport::{Handover, Outgoing, Transport};
use crate::{
    directory::address,
    error::{Error, invalid},
};
use budgets::{RELAY_CONNECT_TIMEOUT_SECONDS, RELAY_DATA_TIMEOUT_SECONDS, RELAY_REPLY_TIMEOUT_SECONDS};
use lettre::transport::smtp::{
    self,
    authentication::{Credentials, DEFAULT_MECHANISMS},
    client::{Certificate, SmtpConnection, TlsParameters},
    commands::Data,
    extension::{ClientId, Extension},
};
use percent_encoding::percent_decode_str;
use std::{cell::Cell, fmt};
use url::Url;

const GO_AHEAD: u16 = 354;
const AUTHENTICATION_REQUIRED: u16 = 530;

/// An SMTP server that takes a Node's mail. It displays without its credentials.
pub struct Relay {
    host: String,
    port: u16,
    security: Security,
    credentials: Option<Credentials>,
}

enum Security {
    Plain,
    StartTls(TlsParameters),
    Implicit(TlsParameters),
}

impl Relay {
    /// Reads `smtp://HOST[:PORT]`, `smtp://…?tls=required` for STARTTLS, or `smtps://…` for TLS from the start.
    ///
    /// `USER:PASSWORD@` before the host signs in, and makes TLS required. `ca=FILE` adds a PEM certificate to trust.
    pub fn from_url(url: &str) -> Result<Self, Error> {
        let url = Url::parse(url).map_err(bad_url)?;
        let host = url.host_str().ok_or_else(|| bad_url("it has no host"))?.trim_matches(['[', ']']).to_string();
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let has_credentials = !url.username().is_empty() || url.password().is_some();
        let credentials = has_credentials
            .then(|| Credentials::new(decoded(url.username()), decoded(url.password().unwrap_or_default())));
        let (mut tls, mut needs_tls) = (TlsParameters::builder(host.clone()), has_credentials);
        for (key, value) in url.query_pairs() {
            match (&*key, &*value) {
                ("tls", "required") => {}
                ("ca", file) => {
                    let pem = std::fs::read(file)
                        .map_err(|error| bad_url(format!("its `ca` file cannot be read: {error}")))?;
                    tls = tls.add_root_certificate(Certificate::from_pem(&pem).map_err(bad_url)?);
                }
                _ => return Err(bad_url("it takes only `tls=required` and `ca=FILE`")),
            }
            needs_tls = true;
        }
        let (security, usual_port) = match url.scheme() {
            "smtps" => (Security::Implicit(tls.build().map_err(bad_url)?), smtp::SUBMISSIONS_PORT),
            "smtp" if needs_tls => (Security::StartTls(tls.build().map_err(bad_url)?), smtp::SUBMISSION_PORT),
            "smtp" => (Security::Plain, smtp::SMTP_PORT),
            _ => return Err(bad_url("its scheme is neither `smtp` nor `smtps`")),
        };
        Ok(Self { host, port: url.port().unwrap_or(usual_port), security, credentials })
    }

    fn connect(&self, sender: &str) -> Result<SmtpConnection, Box<dyn std::error::Error>> {
        let hello = ClientId::Domain(
            url::Host::parse(address::domain(sender)).map_or("localhost".into(), |host| host.to_string()),
        );
        let implicit = if let Security::Implicit(tls) = &self.security { Some(tls) } else { None };
        let mut connection = SmtpConnection::connect(
            (&*self.host, self.port),
            Some(RELAY_CONNECT_TIMEOUT_SECONDS.duration()),
            &hello,
            implicit,
            None,
        )?;
        if let Security::StartTls(tls) = &self.security {
            connection.starttls(tls, &hello)?;
        }
        if let Some(credentials) = &self.credentials {
            connection.auth(DEFAULT_MECHANISMS, credentials)?;
        }
        connection.set_timeout(Some(RELAY_REPLY_TIMEOUT_SECONDS.duration()))?;
        Ok(connection)
    }
}

impl Transport for Relay {
    fn send(&self, mail: &Outgoing) -> Vec<Handover> {
        let mut refused = vec![None; mail.recipients.len()];
        // Until a sender has been named, even a 5xx is about the relay or its password, and not about this message.
        let the_rest = match self.connect(&mail.sender) {
            Err(error) => Handover::Deferred(format!("{self}: {error}")),
            Ok(mut connection) => {
                let handover =
                    transact(&mut connection, mail, &mut refused).unwrap_or_else(|error| before_the_dot(&error));
                _ = connection.set_timeout(Some(RELAY_CONNECT_TIMEOUT_SECONDS.duration()));
                connection.abort();
                handover
            }
        };
        refused.into_iter().map(|own| own.unwrap_or_else(|| the_rest.clone())).collect()
    }
}

/// Fills `refused` for recipients turned away by name, and gives what became of the others.
fn transact(
    connection: &mut SmtpConnection,
    mail: &Outgoing,
    refused: &mut [Option<Handover>],
) -> Result<Handover, smtp::Error> {
    let is_ascii = mail.message.is_ascii() && mail.recipients.iter().all(|recipient| recipient.is_ascii());
    if !is_ascii && !connection.server_info().supports_feature(Extension::SmtpUtfEight) {
        return Ok(Handover::Rejected("an address is not ASCII, and the relay does not offer SMTPUTF8".into()));
    }
    connection.command(format!(
        "MAIL FROM:<{}>{}\r\n",
        mail.sender,
        if is_ascii { "" } else { " SMTPUTF8 BODY=8BITMIME" }
    ))?;
    for (recipient, own) in mail.recipients.iter().zip(&mut *refused) {
        match connection.command(format!("RCPT TO:<{recipient}>\r\n")) {
            Ok(_) => {}
            Err(error) if error.status().is_some() => *own = Some(before_the_dot(&error)),
            Err(error) => return Err(error),
        }
    }
    if refused.iter().all(Option::is_some) || !connection.command(Data)?.has_code(GO_AHEAD) {
        return Ok(Handover::Deferred("the relay did not ask for the message".into()));
    }
    _ = connection.set_timeout(Some(RELAY_DATA_TIMEOUT_SECONDS.duration()));
    // `lettre` writes the dot once this iterator has ended.
    let reached_the_dot = Cell::new(false);
    let parts = std::iter::once(&mail.message).chain(std::iter::from_fn(|| {
        reached_the_dot.set(true);
        None
    }));
    match connection.message_iter(parts) {
        Ok(reply) if reply.code().severity == smtp::response::Severity::PositiveCompletion => Ok(Handover::Accepted),
        Ok(reply) => Ok(Handover::Unknown(format!("the relay answered the message with {}", reply.code()))),
        Err(error) if error.status().is_none() && reached_the_dot.get() => {
            Ok(Handover::Unknown(format!("no answer after the final dot: {error}")))
        }
        Err(error) => Err(error),
    }
}

fn before_the_dot(error: &smtp::Error) -> Handover {
    let is_our_setup = error.status().is_some_and(|code| u16::from(code) == AUTHENTICATION_REQUIRED);
    if error.is_permanent() && !is_our_setup {
        Handover::Rejected(error.to_string())
    } else {
        Handover::Deferred(error.to_string())
    }
}

/// Never quotes the URL, which may hold a password.
fn bad_url(fault: impl fmt::Display) -> Error {
    let fix =
        "Write `smtp://HOST:PORT`, `smtp://HOST:PORT?tls=required` or `smtps://HOST:PORT`. Percent-encode a password.";
    invalid("E_BAD_RELAY", format!("the relay's URL cannot be used: {fault}"), "Mail could not leave.", fix)
}

impl fmt::Display for Relay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

impl fmt::Debug for Relay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Relay({self})")
    }
}
