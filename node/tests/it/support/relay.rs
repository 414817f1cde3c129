//! A scripted SMTP relay on loopback, with a certificate of its own.

use parking_lot::Mutex;
use rustls::{ServerConfig, ServerConnection, StreamOwned, pki_types::PrivateKeyDer};
use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::Arc,
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tls {
    None,
    Upgraded,
    Implicit,
}

pub(crate) struct TestRelay {
    pub(crate) address: String,
    pub(crate) certificate: tempfile::NamedTempFile,
    /// Each command, after `tls ` if it came encrypted.
    pub(crate) commands: Arc<Mutex<Vec<String>>>,
    pub(crate) messages: Arc<Mutex<Vec<String>>>,
}

/// Replies in place of the usual one, by how the command starts. `.` is the final dot, and an empty reply hangs up.
/// One that ends in `goodbye` hangs up afterwards.
pub(crate) type Script = &'static [(&'static str, &'static str)];

#[derive(Clone)]
struct Dialogue {
    script: Script,
    offers_tls: bool,
    commands: Arc<Mutex<Vec<String>>>,
    messages: Arc<Mutex<Vec<String>>>,
}

/// A server's side of TLS, and its certificate as a PEM file.
#[allow(deprecated, reason = "`ring` is the provider that the product builds with")]
pub(crate) fn self_signed(kind: &rcgen::CertificateParams) -> (Arc<ServerConfig>, tempfile::NamedTempFile) {
    let key = rcgen::KeyPair::generate().unwrap();
    let identity = kind.self_signed(&key).unwrap();
    let mut certificate = tempfile::NamedTempFile::new().unwrap();
    certificate.write_all(identity.pem().as_bytes()).unwrap();
    let config = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![identity.der().clone()], PrivateKeyDer::try_from(key.serialize_der()).unwrap());
    (Arc::new(config.unwrap()), certificate)
}

impl TestRelay {
    pub(crate) fn start(tls: Tls, script: Script) -> Self {
        Self::certified(tls, script, &rcgen::CertificateParams::new(["127.0.0.1".into()]).unwrap())
    }

    /// With a self-signed certificate of this kind.
    pub(crate) fn certified(tls: Tls, script: Script, kind: &rcgen::CertificateParams) -> Self {
        let (config, certificate) = self_signed(kind);
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let dialogue =
            Dialogue { script, offers_tls: tls == Tls::Upgraded, commands: Arc::default(), messages: Arc::default() };
        let relay = Self {
            address: listener.local_addr().unwrap().to_string(),
            certificate,
            commands: dialogue.commands.clone(),
            messages: dialogue.messages.clone(),
        };
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map_while(Result::ok) {
                let secured =
                    |stream: TcpStream| StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream);
                if tls == Tls::Implicit {
                    dialogue.hold(&mut secured(stream), "220 relay", "tls ");
                } else if dialogue.hold(&mut stream, "220 relay", "").is_some() {
                    dialogue.hold(&mut secured(stream), "", "tls ");
                }
            }
        });
        relay
    }

    pub(crate) fn url(&self) -> String {
        format!("smtp://{}", self.address)
    }
}

impl Dialogue {
    /// `Some` if the client asked for STARTTLS.
    fn hold(&self, stream: &mut (impl Read + Write), greeting: &str, mark: &str) -> Option<()> {
        let (mut stream, mut reply) = (BufReader::new(stream), greeting);
        loop {
            if !reply.is_empty() {
                stream
                    .get_mut()
                    .write_all(format!("{reply}\r\n").as_bytes())
                    .and_then(|()| stream.get_mut().flush())
                    .ok()?;
            }
            if reply.ends_with("goodbye") {
                return None;
            }
            if reply == "220 go" {
                return Some(());
            }
            let mut lines = (&mut stream).lines().map_while(Result::ok);
            let command = if reply.starts_with("354") {
                let message: String = lines
                    .take_while(|line| line != ".")
                    .map(|line| format!("{}\r\n", line.strip_prefix('.').unwrap_or(&line)))
                    .collect();
                self.messages.lock().push(message);
                ".".into()
            } else {
                lines.next()?
            };
            self.commands.lock().push(format!("{mark}{command}"));
            reply = match (
                self.script.iter().find(|(start, _)| command.starts_with(start)),
                command.get(..4).unwrap_or_default(),
            ) {
                (Some((_, "")), _) => return None,
                (Some((_, scripted)), _) => scripted,
                (_, "EHLO") if self.offers_tls => "250-relay\r\n250-STARTTLS\r\n250 AUTH PLAIN XOAUTH2",
                (_, "EHLO") => "250-relay\r\n250 AUTH PLAIN XOAUTH2",
                (_, "STAR") => "220 go",
                (_, "AUTH") => "235 welcome",
                (_, "DATA") => "354 go on",
                _ => "250 ok",
            };
        }
    }
}
