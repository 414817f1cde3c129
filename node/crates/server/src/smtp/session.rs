//! One connection's dialogue. No reply repeats what the client sent.

use super::{data, data::Data, intake::Intake};
use crate::listener::{Connection, EvictionRank};
use budgets::{
    EMAIL_INBOUND_MAX_BYTES, SMTP_COMMAND_SECONDS, SMTP_DATA_SECONDS, SMTP_MAX_COMMAND_BYTES, SMTP_MAX_ERRORS,
    SMTP_MAX_RECIPIENTS, SMTP_RECIPIENT_MEMORY_MILLISECONDS,
};
use mailda_base::error::Result;
use mailda_runtime::intake::Offer;
use smtp_proto::{MailFrom, Request};
use std::{
    borrow::Cow,
    io::{self, Write},
    sync::Arc,
    time::Instant,
};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    time::timeout,
};

const OK: &str = "250 2.0.0 OK";
const TRY_LATER: &str = "451 4.3.0 The message cannot be stored now; try again later";
const NO_MAILBOX: &str = "550 5.1.1 No such mailbox here";
const TOO_LONG: &str = "500 5.5.2 Line too long";
const TIMED_OUT: &str = "421 4.4.2 Timed out";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Protocol {
    Lmtp,
    Smtp,
}

struct Session {
    stream: BufReader<TcpStream>,
    replies: String,
    protocol: Protocol,
    intake: Arc<Intake>,
    connection: Connection,
    is_greeted: bool,
    sender: Option<String>,
    recipients: Vec<String>,
    /// The last address that was looked up and found, and when. A message that is not stored casts doubt on it.
    last_found: Option<(String, Instant)>,
    errors: u64,
}

pub(super) async fn serve(stream: TcpStream, protocol: Protocol, intake: Arc<Intake>, connection: Connection) {
    let stream = BufReader::new(stream);
    let mut session = Session {
        stream,
        replies: String::new(),
        protocol,
        intake,
        connection: connection.clone(),
        is_greeted: false,
        sender: None,
        recipients: Vec::new(),
        last_found: None,
        errors: 0,
    };
    let dialogue = async {
        if let Ok(farewell) = session.converse().await {
            session.reply(farewell);
            _ = session.flush().await;
        }
    };
    if connection.unless_evicted(dialogue).await.is_none() {
        session.reply("421 4.3.2 Too many connections; try again later");
        // One write that cannot wait, since the socket is needed now.
        _ = session.stream.into_inner().into_std().and_then(|mut socket| socket.write(session.replies.as_bytes()));
    }
}

/// The MTA has accepted this sender, so refusing it would bounce the mail. Whether it can be answered is asked later.
fn odd_sender(line: &[u8]) -> Option<Cow<'_, str>> {
    let (command, rest) = line.split_at_checked("MAIL FROM:".len())?;
    let address = rest.trim_ascii_start().strip_prefix(b"<").filter(|_| command.eq_ignore_ascii_case(b"MAIL FROM:"))?;
    Some(String::from_utf8_lossy(&address[..address.iter().position(|byte| *byte == b'>')?]))
}

fn too_large() -> String {
    format!("552 5.3.4 The message is over {EMAIL_INBOUND_MAX_BYTES}")
}

impl Session {
    fn reply(&mut self, line: &str) {
        self.replies.extend([line, "\r\n"]);
    }

    async fn flush(&mut self) -> io::Result<()> {
        let replies = std::mem::take(&mut self.replies);
        timeout(SMTP_COMMAND_SECONDS.duration(), self.stream.get_mut().write_all(replies.as_bytes())).await?
    }

    /// Gives the last reply.
    async fn converse(&mut self) -> io::Result<&'static str> {
        self.reply(if self.protocol == Protocol::Lmtp { "220 mailda LMTP" } else { "220 mailda ESMTP" });
        let mut line = Vec::new();
        while self.errors < SMTP_MAX_ERRORS.value() {
            // Pipelined commands are answered together.
            if !self.stream.buffer().contains(&b'\n') {
                self.flush().await?;
            }
            line.clear();
            let mut bounded = (&mut self.stream).take(SMTP_MAX_COMMAND_BYTES.value());
            let read = tokio::select! {
                read = timeout(SMTP_COMMAND_SECONDS.duration(), bounded.read_until(b'\n', &mut line)) => read,
                () = self.connection.stopping() => return Ok("421 4.3.2 Shutting down"),
            };
            let Ok(length) = read else { return Ok(TIMED_OUT) };
            if !line.ends_with(b"\n") {
                return if length? == SMTP_MAX_COMMAND_BYTES.size() {
                    Ok(TOO_LONG)
                } else {
                    Err(io::ErrorKind::UnexpectedEof.into())
                };
            }
            let reply = match Request::parse(&mut line.iter()) {
                Ok(Request::Quit) => return Ok("221 2.0.0 Bye"),
                Ok(Request::Data) if !self.recipients.is_empty() => match self.receive().await? {
                    Some(farewell) => return Ok(farewell),
                    None => continue,
                },
                Ok(request) => self.answer(request).await,
                Err(smtp_proto::Error::UnknownCommand) => "500 5.5.1 Unknown command".into(),
                Err(smtp_proto::Error::UnsupportedParameter { .. }) => "555 5.5.4 Unknown parameter".into(),
                Err(_) => match odd_sender(&line) {
                    Some(address) => {
                        self.answer(Request::Mail { from: MailFrom { address, ..Default::default() } }).await
                    }
                    None => "501 5.5.2 Bad syntax".into(),
                },
            };
            self.errors += u64::from(reply.starts_with("50"));
            self.reply(&reply);
        }
        Ok("421 4.7.0 Too many errors")
    }

    fn reset(&mut self) -> (String, Vec<String>) {
        (self.sender.take().unwrap_or_default(), std::mem::take(&mut self.recipients))
    }

    async fn answer(&mut self, request: Request<Cow<'_, str>>) -> Cow<'static, str> {
        let is_lmtp = self.protocol == Protocol::Lmtp;
        match request {
            Request::Ehlo { .. } | Request::Helo { .. } if is_lmtp => "500 5.5.1 This is LMTP; say LHLO".into(),
            Request::Lhlo { .. } if !is_lmtp => "500 5.5.1 This is SMTP; say EHLO".into(),
            Request::Helo { .. } | Request::Ehlo { .. } | Request::Lhlo { .. } => {
                self.is_greeted = true;
                self.reset();
                let size = EMAIL_INBOUND_MAX_BYTES.value();
                let extended = format!(
                    "250-mailda\r\n250-PIPELINING\r\n250-SIZE {size}\r\n250-8BITMIME\r\n250-SMTPUTF8\r\n\
                     250 ENHANCEDSTATUSCODES"
                );
                if matches!(request, Request::Helo { .. }) { "250 mailda".into() } else { extended.into() }
            }
            Request::Mail { .. } if !self.is_greeted => "503 5.5.1 Say hello first".into(),
            Request::Mail { .. } if self.sender.is_some() => "503 5.5.1 A sender is already named".into(),
            Request::Mail { from } if from.size > EMAIL_INBOUND_MAX_BYTES.size() => too_large().into(),
            Request::Mail { from } => {
                self.sender = Some(from.address.into_owned());
                "250 2.1.0 OK".into()
            }
            Request::Rcpt { .. } if self.sender.is_none() => "503 5.5.1 Name a sender first".into(),
            Request::Rcpt { .. } if self.recipients.len() >= SMTP_MAX_RECIPIENTS.size() => {
                "452 4.5.3 Too many recipients".into()
            }
            Request::Rcpt { to } => self.add_recipient(to.address.into_owned()).await.into(),
            Request::Data => "503 5.5.1 No recipient has been accepted".into(),
            Request::Rset => {
                self.reset();
                OK.into()
            }
            Request::Noop { .. } => OK.into(),
            Request::Vrfy { .. } => "252 2.5.2 Try it with RCPT".into(),
            _ => "502 5.5.1 Not offered".into(),
        }
    }

    /// An MTA's burst names one address again and again. Filing looks each up anew.
    async fn accepts(&mut self, address: &str) -> Result<bool> {
        let is_fresh = |(found, at): &(String, Instant)| {
            found == address && at.elapsed() < SMTP_RECIPIENT_MEMORY_MILLISECONDS.duration()
        };
        if !self.last_found.as_ref().is_some_and(is_fresh) {
            self.last_found = self.intake.accepts(address).await?.then(|| (address.into(), Instant::now()));
        }
        Ok(self.last_found.is_some())
    }

    async fn add_recipient(&mut self, address: String) -> &'static str {
        match self.accepts(&address).await {
            Ok(true) => {
                self.connection.mark(EvictionRank::Active);
                self.recipients.push(address);
                "250 2.1.5 OK"
            }
            Ok(false) => NO_MAILBOX,
            Err(error) => {
                tracing::error!(%error, "mail deferred");
                TRY_LATER
            }
        }
    }

    /// Takes one message and replies to it. `Some` is a last reply, if the connection cannot go on.
    async fn receive(&mut self) -> io::Result<Option<&'static str>> {
        self.reply("354 End with CRLF.CRLF");
        self.flush().await?;
        let (intake, (sender, recipients)) = (self.intake.clone(), self.reset());
        let count = recipients.len();
        let Ok(data) =
            timeout(SMTP_DATA_SECONDS.duration(), data::read(&mut self.stream, &intake.uploads, &self.connection))
                .await
        else {
            return Ok(Some(TIMED_OUT));
        };
        let replies = match data? {
            Data::EndlessLine => return Ok(Some(TOO_LONG)),
            Data::TooLarge => vec![too_large(); count],
            Data::NoMemory => vec!["452 4.3.1 Too much mail is arriving; try again later".into(); count],
            // The message counts against the shared memory until it has been stored.
            Data::Whole(raw, _share) => {
                self.connection.mark(EvictionRank::Served);
                let stored = intake.store(Offer { sender, recipients, raw }).await;
                self.connection.mark(EvictionRank::Active);
                if stored.as_ref().is_none_or(|ids| ids.contains(&None)) {
                    self.last_found = None;
                }
                let reply = |id: Option<_>| id.map_or(NO_MAILBOX.into(), |id| format!("250 2.0.0 Stored as {id}"));
                stored.map_or_else(|| vec![TRY_LATER.into(); count], |stored| stored.into_iter().map(reply).collect())
            }
        };
        match self.protocol {
            Protocol::Lmtp => replies.iter().for_each(|reply| self.reply(reply)),
            // One reply serves all, and a success sorts first.
            Protocol::Smtp => replies.iter().min().into_iter().for_each(|reply| self.reply(reply)),
        }
        Ok(None)
    }
}
