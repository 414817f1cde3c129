//! A hosted account: an IMAP server and an SMTP server that are both scripted.

use super::*;
use mailda::contract::request::{MailboxConnect, MailboxList, MessageList};
use parking_lot::MutexGuard;

pub(crate) struct Provider {
    pub(crate) imap: TestImap,
    pub(crate) smtp: TestRelay,
}

/// A letter as a provider stores it.
pub(crate) fn hosted_letter(key: &str) -> String {
    format!("Return-Path: <{key}@example.org>\n{}", letter(key))
}

impl Provider {
    pub(crate) fn start() -> Self {
        Self { imap: TestImap::start(), smtp: TestRelay::start(Tls::Implicit, &[]) }
    }

    /// One that keeps the office's time.
    pub(crate) fn beside(office: &Office) -> Self {
        let provider = Self::start();
        provider.store().clock = Some(office.clock.clone());
        provider
    }

    pub(crate) fn store(&self) -> MutexGuard<'_, Mailstore> {
        self.imap.store.lock()
    }

    pub(crate) fn receive(&self, key: &str, quirk: Quirk) {
        self.store().put("INBOX", &hosted_letter(key)).quirk = quirk;
    }

    /// What connects the help mailbox with its password.
    pub(crate) fn request(&self) -> Value {
        let certificates =
            [&self.imap.certificate, &self.smtp.certificate].map(|file| std::fs::read_to_string(file).unwrap());
        json!({
            "address": HELP, "password": PASSWORD, "caPem": certificates.concat(),
            "imap": format!("imaps://{}", self.imap.address), "smtp": format!("smtps://{}", self.smtp.address),
        })
    }
}

impl Office {
    pub(crate) fn connected(self) -> (Self, Provider) {
        let provider = Provider::beside(&self);
        self.call::<MailboxConnect>(provider.request());
        (self, provider)
    }

    pub(crate) fn account(&self) -> Value {
        json!(self.node.call(MailboxList::new()).unwrap().items[0].account)
    }

    /// The keys of the letters that are filed, in the order of the alphabet.
    pub(crate) fn filed(&self) -> Vec<String> {
        let messages = self.call::<MessageList>(json!({"limit": 500})).items;
        let mut keys = Vec::from_iter(messages.iter().map(|message| message.subject.replace("Quote ", "")));
        keys.sort();
        keys
    }
}
