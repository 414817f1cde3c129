//! An SMTP relay, through `lettre`'s connection, since its transport hides whether the final dot was written.

mod assigned_id;
mod downgrade;
mod link;
mod refusals;

use crate::{
    fault::{Fault, reason_in_challenge},
    login_secret::LoginSecret,
    server::Server,
    tls::Trust,
    transport::{Handover, Link, Outgoing, Transport},
};
use budgets::{RELAY_CONNECT_TIMEOUT_SECONDS, RELAY_REPLY_TIMEOUT_SECONDS};
use lettre::transport::smtp::{
    self,
    authentication::{Credentials, DEFAULT_MECHANISMS, Mechanism},
    client::{CertificateStore, SmtpConnection, TlsParameters},
    commands::Auth,
    extension::ClientId,
};
use link::SmtpLink;
use mailda_base::error::{Error, invalid};
use mailda_mime::address;
use percent_encoding::percent_decode_str;
use rustls::pki_types::ServerName;
use std::fmt;
use url::Url;

/// An SMTP server that takes a Node's mail. It displays without its credentials.
pub struct Relay {
    host: String,
    port: u16,
    tls: Option<Tls>,
    credentials: Option<Credentials>,
    mechanisms: &'static [Mechanism],
}

struct Tls {
    /// From the first byte, and not after STARTTLS.
    is_implicit: bool,
    handshake: TlsParameters,
    name: ServerName<'static>,
    trust: Trust,
}

impl Tls {
    fn new(host: &str, is_implicit: bool, trust: Trust) -> Result<Self, String> {
        // `lettre` takes no verifier, and its own refuses most self-signed certificates. So its handshake proves only
        // that the server holds its certificate's key, and `Relay::open` judges the certificate before anything is
        // entrusted.
        let handshake = TlsParameters::builder(host.into())
            .certificate_store(CertificateStore::None)
            .dangerous_accept_invalid_certs(true)
            .dangerous_accept_invalid_hostnames(true);
        Ok(Self {
            is_implicit,
            handshake: handshake.build().map_err(|error| error.to_string())?,
            name: ServerName::try_from(host.to_string()).map_err(|error| error.to_string())?,
            trust,
        })
    }
}

impl Relay {
    /// Reads `smtp://HOST[:PORT]`, `smtp://…?tls=required` for STARTTLS, or `smtps://…` for TLS from the start.
    ///
    /// `USER:PASSWORD@` before the host signs in, and makes TLS required. `ca=FILE` adds PEM certificates to trust:
    /// an authority's, or the server's own.
    pub fn from_url(url: &str) -> Result<Self, Error> {
        let url = Url::parse(url).map_err(bad_url)?;
        let host = url.host_str().ok_or_else(|| bad_url("it has no host"))?.trim_matches(['[', ']']).to_string();
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let has_credentials = !url.username().is_empty() || url.password().is_some();
        let credentials = has_credentials
            .then(|| Credentials::new(decoded(url.username()), decoded(url.password().unwrap_or_default())));
        let mut ca_files = Vec::new();
        let mut needs_tls = has_credentials;
        for (key, value) in url.query_pairs() {
            match (&*key, &*value) {
                ("tls", "required") => {}
                ("ca", file) => ca_files.push(file.to_string()),
                _ => return Err(bad_url("it takes only `tls=required` and `ca=FILE`")),
            }
            needs_tls = true;
        }
        let tls =
            |is_implicit| Trust::load(&ca_files).and_then(|trust| Tls::new(&host, is_implicit, trust)).map_err(bad_url);
        let (tls, usual_port) = match url.scheme() {
            "smtps" => (Some(tls(true)?), smtp::SUBMISSIONS_PORT),
            "smtp" if needs_tls => (Some(tls(false)?), smtp::SUBMISSION_PORT),
            "smtp" => (None, smtp::SMTP_PORT),
            _ => return Err(bad_url("its scheme is neither `smtp` nor `smtps`")),
        };
        Ok(Self { host, port: url.port().unwrap_or(usual_port), tls, credentials, mechanisms: DEFAULT_MECHANISMS })
    }

    /// Connects, greets, secures and signs in.
    fn open(&self, sender: &str) -> Result<SmtpConnection, Fault> {
        let hello = ClientId::Domain(
            url::Host::parse(address::domain(sender)).map_or("localhost".into(), |host| host.to_string()),
        );
        let mut connection = self.secure(&hello).map_err(Fault::failure)?;
        if self.credentials.is_some() && connection.server_info().get_auth_mechanism(self.mechanisms).is_none() {
            let wanted = Vec::from_iter(self.mechanisms.iter().map(Mechanism::to_string)).join(" or ");
            return Err(Fault::failure(format!("it offers no sign-in by {wanted}")));
        }
        if let Some(credentials) = &self.credentials {
            let mut reason = String::new();
            self.sign_in(&mut connection, credentials, &mut reason).map_err(|error| {
                let words = format!("{error}{reason}");
                if error.is_permanent() || error.is_client() { Fault::refusal(words) } else { Fault::failure(words) }
            })?;
        }
        connection.set_timeout(Some(RELAY_REPLY_TIMEOUT_SECONDS.duration())).map_err(Fault::failure)?;
        Ok(connection)
    }

    /// `lettre` takes the challenge by which XOAUTH2 says no for a mistake of its own, and drops the `reason` in it.
    fn sign_in(
        &self,
        connection: &mut SmtpConnection,
        credentials: &Credentials,
        reason: &mut String,
    ) -> Result<(), smtp::Error> {
        const CHALLENGE: u16 = 334;
        if self.mechanisms != [Mechanism::Xoauth2] {
            return connection.auth(self.mechanisms, credentials).map(drop);
        }
        let answer = connection.command(Auth::new(Mechanism::Xoauth2, credentials.clone(), None)?)?;
        if answer.has_code(CHALLENGE) {
            *reason = reason_in_challenge(answer.first_word().unwrap_or_default());
            connection.command("\r\n")?;
        }
        Ok(())
    }

    fn secure(&self, hello: &ClientId) -> Result<SmtpConnection, Box<dyn std::error::Error>> {
        let implicit = self.tls.as_ref().filter(|tls| tls.is_implicit).map(|tls| &tls.handshake);
        let timeout = Some(RELAY_CONNECT_TIMEOUT_SECONDS.duration());
        let mut connection = SmtpConnection::connect((&*self.host, self.port), timeout, hello, implicit, None)?;
        if let Some(tls) = &self.tls {
            if !tls.is_implicit {
                connection.starttls(&tls.handshake, hello)?;
            }
            tls.trust.check(&tls.name, connection.certificate_chain()?)?;
        }
        Ok(connection)
    }
}

/// Signs in to an account's own SMTP server. `certificates` is PEM to trust, beside the system's authorities.
pub fn through_account(
    server: &Server,
    certificates: Option<&str>,
    login_secret: &LoginSecret,
    sender: &str,
) -> Result<Box<dyn Link>, Fault> {
    let Server { host, port, has_implicit_tls, user, .. } = server;
    let blame = |fault| Fault::of_server("SMTP", server, fault);
    let tls = Trust::with_pem(certificates).and_then(|trust| Tls::new(host, *has_implicit_tls, trust));
    let relay = Relay {
        host: host.clone(),
        port: *port,
        tls: Some(tls.map_err(Fault::failure).map_err(blame)?),
        credentials: Some(Credentials::new(user.clone(), login_secret.secret().into())),
        mechanisms: if matches!(login_secret, LoginSecret::Token(_)) {
            &[Mechanism::Xoauth2]
        } else {
            DEFAULT_MECHANISMS
        },
    };
    // It never opens itself again, since each sign-in must take its turn and have its refusal recorded.
    Ok(Box::new(SmtpLink::over(relay.open(sender).map_err(blame)?)))
}

impl Transport for Relay {
    fn send(&self, mail: &Outgoing) -> Vec<Handover> {
        match self.connect(&mail.sender) {
            Ok(mut link) => link.send(mail),
            Err(fault) => vec![Handover::Deferred(fault); mail.recipients.len()],
        }
    }

    /// Until a sender has been named, even a 5xx is about the relay or its password, and not about any message.
    fn connect(&self, sender: &str) -> Result<Box<dyn Link + '_>, String> {
        let sender = sender.to_string();
        let open = move || self.open(&sender).map_err(|error| format!("{self}: {error}"));
        Ok(Box::new(SmtpLink::new(Box::new(open))?))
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
