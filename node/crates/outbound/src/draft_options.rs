//! What goes around a draft's own text: the mailbox's name and signature, and a quoted or forwarded message.

use mailda_base::error::Result;
use mailda_cases::mail::messages::Message;
use mailda_directory::{mailboxes::Mailbox, settings::Settings};
use mailda_mime::{forwards::Original, outgoing_file::File, reading::Mail};
use mailda_store::Tx;
use runtime_ids::MessageId;
use serde::{Deserialize, Serialize};

/// Fixed when the draft is written. A cited message never changes, so it is only named.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct DraftOptions {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub display_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cites: Option<Citation>,
    /// The saved reply that its text is, or is a light edit of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub template: Option<String>,
    /// The Sorter that picked that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sorter: Option<String>,
    /// Whether a person is to check the Sorter's pick.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_spot_check: bool,
    /// Whether a Butler's text may hold a model's words.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_model_text: bool,
    /// Whether a Butler's text may hold a service's answer about a record that the mail named.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_aimed_answer: bool,
    /// Whether a Butler's reply makes its case wait on the customer, once it has left.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_answer: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Citation {
    Quote(MessageId),
    Forward(MessageId),
}

/// What a citation adds to a letter.
#[derive(Default)]
pub(crate) struct Cited {
    pub(crate) text: Option<String>,
    pub(crate) files: Vec<File>,
}

impl DraftOptions {
    pub fn of(mailbox: &Mailbox) -> Self {
        let profile = &mailbox.profile.0;
        Self { display_name: profile.display_name.clone(), signature: profile.signature.clone(), ..Self::default() }
    }

    pub fn by_a_butler(self, cites: Option<Citation>, has_model_text: bool) -> Self {
        Self { cites, has_model_text, ..self }
    }

    pub(crate) fn cited(&self, tx: &Tx) -> Result<Cited> {
        let Some(citation @ (Citation::Quote(id) | Citation::Forward(id))) = self.cites else {
            return Ok(Cited::default());
        };
        // A forward stays on its case when the message is split off, and so can outlive it.
        let Some(message) = Message::find(tx, id.as_str())? else {
            return Ok(Cited { text: Some("[The message has been erased.]".into()), files: Vec::new() });
        };
        let when = message.received_at.in_words(&Settings::load(tx)?.time_zone());
        message.read(tx, |mail, _, parts| {
            let (text, is_cut) = parts.text(budgets::SEND_MAX_QUOTED_BYTES.size());
            let text = text + if is_cut { "\n[…]" } else { "" };
            if let Citation::Quote(_) = citation {
                // What a member wrote above a customer's message was for colleagues.
                let (author, text) = if message.is_forwarded() {
                    let original = Original::within(&mail.subject, parts, |author| author == message.reply_address);
                    let (name, text) = original.map(|it| (it.author_name, it.text)).unwrap_or_default();
                    (mailbox_line(name.as_deref(), &message.reply_address), text)
                } else {
                    (format!("On {when}, {}", author(&mail)), text)
                };
                let lines =
                    String::from_iter(text.lines().map(|line| format!("> {line}").trim_end().to_string() + "\n"));
                return Cited { text: Some(format!("{author} wrote:\n{lines}")), files: Vec::new() };
            }
            let file = |file| {
                File::new(&parts.name_of(file).unwrap_or_default(), Some(&file.media_type), file.content().into_owned())
            };
            Cited {
                text: Some(format!("{}\n{text}", forwarded_head(&mail, &when))),
                files: parts.files.iter().chain(&parts.logos).map(file).collect(),
            }
        })
    }

    pub fn around(&self, body: String, cited: Option<&str>) -> String {
        if self.signature.is_none() && cited.is_none() {
            return body;
        }
        // RFC 3676's separator, by which mail programs know a signature.
        let signature = self.signature.as_ref().map(|signature| format!("-- \n{signature}"));
        let pieces = [Some(&*body), signature.as_deref(), cited].into_iter().flatten().map(str::trim_end);
        Vec::from_iter(pieces.filter(|piece| !piece.is_empty())).join("\n\n") + "\n"
    }
}

fn author(mail: &Mail) -> String {
    mailbox_line(mail.from_name.as_deref(), &mail.author())
}

fn mailbox_line(name: Option<&str>, address: &str) -> String {
    name.map_or_else(|| address.into(), |name| format!("{name} <{address}>"))
}

fn forwarded_head(mail: &Mail, when: &str) -> String {
    let lines = [
        ("From", author(mail)),
        ("Date", when.into()),
        ("Subject", mail.subject.clone()),
        ("To", mail.to.join(", ")),
        ("Cc", mail.cc.join(", ")),
    ];
    let lines =
        lines.into_iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("{name}: {value}\n"));
    format!("---------- Forwarded message ----------\n{}", String::from_iter(lines))
}
