//! What a Node asks of an IMAP server. It opens folders only to read, and its one write is to the Sent folder.

use super::{
    folders::{FolderList, FolderSearch, SpecialFolders, unescaped},
    signing_in,
    signing_in::{Capabilities, TlsWire},
    socket::Heartbeat,
    utf7,
    wire::{Verdict, quoted},
};
use crate::{fault::Fault, login_secret::LoginSecret, server::Server};
use budgets::{ACCOUNT_HEARTBEAT_MILLISECONDS, IMAP_IDLE_END_SECONDS, LIST_MAX_ITEMS};
use imap_proto::{AttributeValue, MailboxDatum, Response, ResponseCode};
use jiff::Timestamp;
use mailda_base::clock::Time;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, ops::RangeInclusive};

pub struct Session<'a> {
    wire: TlsWire<'a>,
    offered: Capabilities,
    open_folder: Option<String>,
}

/// A folder as it was when it was opened.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Opened {
    pub uid_validity: u32,
    pub messages: u32,
    /// No message has a higher UID, though none need have this one.
    pub last_uid: u32,
    /// Whether `last_uid` counts deleted messages too, and so never falls.
    pub counts_deleted: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    pub uid: u32,
    /// By the server's clock.
    pub arrived_at: Option<Time>,
    pub bytes: Option<u32>,
    /// It is flagged `\Deleted`, and is only waiting to be expunged.
    #[serde(skip)]
    pub is_deleted: bool,
}

impl Listed {
    fn by_uid_alone(uid: u32) -> Self {
        Self { uid, arrived_at: None, bytes: None, is_deleted: false }
    }

    /// Whether it is the same message, whatever its flags are now.
    pub fn is_same_as(self, other: Self) -> bool {
        (self.uid, self.arrived_at, self.bytes) == (other.uid, other.arrived_at, other.bytes)
    }
}

pub enum Body {
    Whole(Vec<u8>),
    TooLarge,
    Missing,
}

const LISTED: &str = "(UID INTERNALDATE RFC822.SIZE FLAGS)";

fn uid_in(attributes: &[AttributeValue]) -> Option<u32> {
    attributes.iter().find_map(|attribute| if let AttributeValue::Uid(uid) = attribute { Some(*uid) } else { None })
}

fn internal_date(text: &str) -> Option<Time> {
    Timestamp::strptime("%d-%b-%Y %H:%M:%S %z", text.trim()).ok().map(|time| Time::from_seconds(time.as_second()))
}

impl<'a> Session<'a> {
    pub fn open(
        server: &Server,
        certificates: Option<&str>,
        login_secret: &LoginSecret,
        heartbeat: Heartbeat<'a>,
    ) -> Result<Self, Fault> {
        let mut wire = signing_in::secure(server, certificates, heartbeat)?;
        signing_in::sign_in(&mut wire, &server.user, login_secret)?;
        Ok(Self { offered: Capabilities::ask(&mut wire)?, wire, open_folder: None })
    }

    pub fn folders(&mut self, named: &SpecialFolders) -> Result<FolderList, Fault> {
        let may_ask_for_marks = self.offered.has("SPECIAL-USE") && self.offered.has("LIST-EXTENDED");
        let command = if may_ask_for_marks { r#"LIST "" "*" RETURN (SPECIAL-USE)"# } else { r#"LIST "" "*""# };
        let mut searches = FolderSearch::for_each_folder(named);
        let mut some_names = Vec::new();
        self.wire.require(command, |response, _| {
            if let Response::MailboxData(MailboxDatum::List(folder)) = response {
                searches.iter_mut().for_each(|search| search.consider(&folder));
                if some_names.len() < LIST_MAX_ITEMS.size() {
                    some_names.push(utf7::decode(&unescaped(&folder.name)));
                }
            }
        })?;
        let [sent, junk, archive, all_mail] = searches.map(FolderSearch::found);
        // Elsewhere a folder of all mail may hold the trash and the spam too.
        let all_mail = all_mail.filter(|_| self.offered.has("X-GM-EXT-1"));
        Ok(FolderList { special: SpecialFolders { sent, junk, archive }, all_mail, some_names })
    }

    pub fn examine(&mut self, folder: &str) -> Result<Verdict<Opened>, Fault> {
        let mut opened = Opened::default();
        self.open_folder = None;
        let verdict = self.wire.run(&format!("EXAMINE {}", quoted(folder)), &[], |response, _| match response {
            Response::MailboxData(MailboxDatum::Exists(count)) => opened.messages = count,
            Response::Data { outcome, .. } => match outcome.code {
                Some(ResponseCode::UidValidity(validity)) => opened.uid_validity = validity,
                Some(ResponseCode::UidNext(next @ 1..)) => (opened.last_uid, opened.counts_deleted) = (next - 1, true),
                _ => {}
            },
            _ => {}
        })?;
        self.open_folder = verdict.is_ok().then(|| folder.into());
        if verdict.is_ok() && !opened.counts_deleted {
            opened.last_uid = self.newest(opened, 1)?.last().map_or(0, |listed| listed.uid);
        }
        Ok(verdict.map(|()| opened))
    }

    /// Opens a folder again, unless it is open. Its UIDs must still mean what they did.
    pub fn return_to(&mut self, folder: &str, uid_validity: u32) -> Result<(), Fault> {
        if self.open_folder.as_deref() == Some(folder) {
            return Ok(());
        }
        match self.examine(folder)? {
            Ok(opened) if opened.uid_validity == uid_validity => Ok(()),
            _ => Err(Fault::failure(format!("the folder {folder} changed while it was read"))),
        }
    }

    /// The last few messages of the open folder, oldest first.
    pub fn newest(&mut self, opened: Opened, most: usize) -> Result<Vec<Listed>, Fault> {
        if opened.messages == 0 {
            return Ok(Vec::new());
        }
        let first = opened.messages.saturating_sub(most as u32).saturating_add(1);
        self.listing(&format!("FETCH {first}:{} {LISTED}", opened.messages), 1..=u32::MAX, most)
    }

    /// The first messages among these UIDs. Both ends are numbers, since `n:*` gives the last message even if it is
    /// below `n`.
    pub fn list(&mut self, uids: RangeInclusive<u32>, most: usize) -> Result<Vec<Listed>, Fault> {
        self.listing(&format!("UID FETCH {}:{} {LISTED}", uids.start(), uids.end()), uids, most)
    }

    /// `None` if it has gone. Where the server will not say, it is taken to be there.
    pub fn list_one(&mut self, uid: u32) -> Result<Option<Listed>, Fault> {
        let found = self.try_listing(&format!("UID FETCH {uid} {LISTED}"), uid..=uid, 1)?;
        Ok(found.map_or(Some(Listed::by_uid_alone(uid)), |mut found| found.pop()))
    }

    fn listing(&mut self, command: &str, uids: RangeInclusive<u32>, most: usize) -> Result<Vec<Listed>, Fault> {
        self.try_listing(command, uids, most)?
            .map_err(|words| Fault::failure(format!("it turned down `{command}`: {words}")))
    }

    fn try_listing(
        &mut self,
        command: &str,
        uids: RangeInclusive<u32>,
        most: usize,
    ) -> Result<Verdict<Vec<Listed>>, Fault> {
        let mut found = BTreeMap::new();
        let verdict = self.wire.run(command, &[], |response, _| {
            let Response::Fetch(_, attributes) = response else { return };
            let Some(uid) = uid_in(&attributes).filter(|uid| uids.contains(uid)) else { return };
            // A server may answer for one message in parts, and tells of changed flags whenever it likes.
            let listed = found.entry(uid).or_insert(Listed::by_uid_alone(uid));
            for attribute in attributes {
                match attribute {
                    AttributeValue::InternalDate(text) => listed.arrived_at = internal_date(&text),
                    AttributeValue::Rfc822Size(bytes) => listed.bytes = Some(bytes),
                    AttributeValue::Flags(flags) => {
                        listed.is_deleted = flags.iter().any(|flag| flag.eq_ignore_ascii_case("\\Deleted"));
                    }
                    _ => {}
                }
            }
            if found.len() > most {
                found.pop_last();
            }
        })?;
        // Servers say NO when one message of several has gone or is damaged, and list the rest.
        match verdict {
            Err(words) if found.is_empty() => Ok(Err(words)),
            _ => Ok(Ok(found.into_values().collect())),
        }
    }

    /// Hands over each body that the server gives, and marks nothing as read.
    pub fn bodies(&mut self, uids: &[u32], mut take: impl FnMut(u32, Body)) -> Result<Verdict, Fault> {
        let set = Vec::from_iter(uids.iter().map(u32::to_string)).join(",");
        self.wire.run(&format!("UID FETCH {set} (UID BODY.PEEK[])"), &[], |response, frame| {
            let Response::Fetch(_, attributes) = response else { return };
            let Some(uid) = uid_in(&attributes).filter(|uid| uids.contains(uid)) else { return };
            for attribute in attributes {
                match attribute {
                    AttributeValue::BodySection { data: Some(bytes), .. } => take(uid, Body::Whole(bytes.into_owned())),
                    AttributeValue::BodySection { .. } => {
                        take(uid, if frame.is_cut { Body::TooLarge } else { Body::Missing })
                    }
                    _ => {}
                }
            }
        })
    }

    /// Whether the open folder has a message from `since` on with this in one of two headers.
    pub fn has_message(&mut self, headers: [&str; 2], value: &str, since: Time) -> Result<bool, Fault> {
        let [one, other] = headers.map(|name| format!("HEADER {name} {}", quoted(value)));
        let day = since.in_zone(&jiff::tz::TimeZone::UTC).strftime("%d-%b-%Y");
        let mut is_found = false;
        let verdict = self.wire.run(&format!("UID SEARCH SINCE {day} OR {one} {other}"), &[], |response, _| {
            is_found |= matches!(response, Response::MailboxData(MailboxDatum::Search(uids)) if !uids.is_empty());
        })?;
        Ok(verdict.is_ok() && is_found)
    }

    pub fn append(&mut self, folder: &str, message: &[u8]) -> Result<Verdict, Fault> {
        self.wire.run(&format!("APPEND {} (\\Seen) {{{}}}", quoted(folder), message.len()), &[message], |_, _| ())
    }

    /// Some servers keep every folder inside the inbox.
    pub fn create_sent_folder(&mut self) -> Result<Option<String>, Fault> {
        for name in ["Sent", "INBOX.Sent"] {
            if self.wire.run(&format!("CREATE {name}"), &[], |_, _| ())?.is_ok() {
                _ = self.wire.run(&format!("SUBSCRIBE {name}"), &[], |_, _| ())?;
                return Ok(Some(name.into()));
            }
        }
        Ok(None)
    }

    /// Waits until the open folder may have new mail, or `should_stop` says so. Where there is no IDLE (RFC 2177), only
    /// the second.
    pub fn wait(&mut self, should_stop: impl Fn(Time) -> bool) -> Result<(), Fault> {
        if self.offered.has("IDLE") && self.idle(&should_stop)?.is_ok() {
            return Ok(());
        }
        while !should_stop(self.wire.timeouts.now()?) {
            std::thread::sleep(ACCOUNT_HEARTBEAT_MILLISECONDS.duration());
        }
        Ok(())
    }

    fn idle(&mut self, should_stop: impl Fn(Time) -> bool) -> Result<Verdict, Fault> {
        self.wire.begin("IDLE")?;
        let mut is_idling = false;
        let mut has_new_mail = false;
        while !is_idling || !(has_new_mail || should_stop(self.wire.timeouts.now()?)) {
            if is_idling && !self.wire.is_readable()? {
                continue;
            }
            let ended = self.wire.step(&mut |response, _| {
                is_idling |= matches!(response, Response::Continue(_));
                has_new_mail |= matches!(response, Response::MailboxData(MailboxDatum::Exists(_)));
            })?;
            if ended.is_some() {
                return Ok(if has_new_mail { Ok(()) } else { Err("it ended the IDLE itself".into()) });
            }
        }
        self.wire.send_line(b"DONE")?;
        self.wire.timeouts.silence.set(Some(IMAP_IDLE_END_SECONDS.duration()));
        while self.wire.step(&mut |_, _| ())?.is_none() {}
        Ok(Ok(()))
    }

    /// It does not wait for the server's goodbye.
    pub fn log_out(mut self) {
        _ = self.wire.begin("LOGOUT");
    }
}
