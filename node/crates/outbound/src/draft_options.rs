//! What goes around a draft's own text: the mailbox's name and signature, and a quoted or forwarded message.

use mailda_base::error::Result;
use mailda_cases::mail::messages::Message;
use mailda_directory::{mailboxes::Mailbox, settings::Settings};
use mailda_mime::{forwards::Original, html, html::sanitized, outgoing_file::File, reading::Mail};
use mailda_rules::signature::Writer;
use mailda_store::Tx;
use runtime_ids::MessageId;
use serde::{Deserialize, Serialize};

const QUOTATION_STYLE: &str = "margin:0 0 0 .8ex;border-left:2px solid #ccc;padding-left:1ex";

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
    /// Whether its author chose to have no signature.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_signature_left_out: bool,
    /// Whether it is a person's rewording of a reply that did not answer the case.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) rewords_acknowledgement: bool,
    /// Whether its text is formatted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_markdown: bool,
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
    /// The same with its own formatting, if that was asked for.
    pub(crate) html: Option<String>,
    pub(crate) files: Vec<File>,
}

impl DraftOptions {
    pub fn of(mailbox: &Mailbox, writer: Writer) -> Self {
        let profile = &mailbox.profile.0;
        Self { display_name: profile.display_name.clone(), signature: profile.signature_of(writer), ..Self::default() }
    }

    pub fn by_a_butler(self, cites: Option<Citation>, has_model_text: bool) -> Self {
        Self { cites, has_model_text, ..self }
    }

    pub(crate) fn cited(&self, tx: &Tx) -> Result<Cited> {
        self.read_cited(tx, false)
    }

    /// For the message that leaves. A cited message's HTML takes long to sanitize, so nothing else asks for it.
    pub(crate) fn cited_with_html(&self, tx: &Tx) -> Result<Cited> {
        self.read_cited(tx, self.is_markdown)
    }

    fn read_cited(&self, tx: &Tx, wants_html: bool) -> Result<Cited> {
        let Some(citation @ (Citation::Quote(id) | Citation::Forward(id))) = self.cites else {
            return Ok(Cited::default());
        };
        // A forward stays on its case when the message is split off, and so can outlive it.
        let Some(message) = Message::find(tx, id.as_str())? else {
            let text = "[The message has been erased.]";
            return Ok(Cited { text: Some(text.into()), html: Some(text.into()), files: Vec::new() });
        };
        let when = message.received_at.in_words(&Settings::load(tx)?.time_zone());
        message.read(tx, |mail, _, parts| {
            let (text, is_cut) = parts.text(budgets::SEND_MAX_QUOTED_BYTES.size());
            let text = text + if is_cut { "\n[…]" } else { "" };
            let own_html = || wants_html.then(|| sanitized::for_quoting(parts)).flatten();
            match citation {
                // What a member wrote above a customer's message was for colleagues.
                Citation::Quote(_) if message.is_forwarded() => {
                    let original = Original::within(&mail.subject, parts, |author| author == message.reply_address);
                    let (name, text) = original.map(|it| (it.author_name, it.text)).unwrap_or_default();
                    quotation(&mailbox_line(name.as_deref(), &message.reply_address), &text, None)
                }
                Citation::Quote(_) => quotation(&format!("On {when}, {}", author(&mail)), &text, own_html()),
                Citation::Forward(_) => {
                    let file = |file| {
                        let name = parts.name_of(file).unwrap_or_default();
                        File::new(&name, Some(&file.media_type), file.content().into_owned())
                    };
                    let head = forwarded_head(&mail, &when);
                    let html = own_html().unwrap_or_else(|| html::from_text(&text));
                    Cited {
                        text: Some(format!("{head}\n{text}")),
                        html: Some(format!("<p>{}</p>\n<div>{html}</div>", html::from_text(&head))),
                        files: parts.files.iter().chain(&parts.logos).map(file).collect(),
                    }
                }
            }
        })
    }

    /// The HTML part. Mail programs drop style sheets, so each element has its own style.
    pub(crate) fn around_html(&self, body: &str, cited: Option<&str>) -> String {
        let body = body
            .replace("<blockquote>", &format!("<blockquote style=\"{QUOTATION_STYLE}\">"))
            .replace("<img ", "<img style=\"max-width:100%\" ");
        let signature = self.signature.as_ref().map(|text| format!("<p>-- <br>\n{}</p>\n", html::from_text(text)));
        let signature = signature.unwrap_or_default();
        format!("<div dir=\"auto\">\n{body}{signature}</div>\n{}", cited.unwrap_or_default())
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

fn quotation(author: &str, text: &str, own_html: Option<String>) -> Cited {
    let lines = String::from_iter(text.lines().map(|line| format!("> {line}").trim_end().to_string() + "\n"));
    let html = format!(
        "<p>{} wrote:</p>\n<blockquote type=\"cite\" style=\"{QUOTATION_STYLE}\">{}</blockquote>",
        html::from_text(author),
        own_html.unwrap_or_else(|| html::from_text(text))
    );
    Cited { text: Some(format!("{author} wrote:\n{lines}")), html: Some(html), files: Vec::new() }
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
