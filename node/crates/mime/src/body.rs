//! One piece of a message's body, and its text.

use crate::{
    charsets, flowed, html, rtf,
    structure::{Encoded, MimePart},
};
use budgets::EMAIL_CHARSET_SAMPLE_BYTES;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Plain,
    Flowed { deletes_space: bool },
    Html,
    Rtf,
}

pub(crate) struct Body<'a> {
    pub(crate) content: Encoded<'a>,
    pub(crate) format: Format,
    pub(crate) label: Option<String>,
}

impl<'a> Body<'a> {
    pub(crate) fn of(part: &MimePart<'a>) -> Self {
        let format = if part.media_type == "text/html" {
            Format::Html
        } else if part.has_parameter("format", "flowed") {
            Format::Flowed { deletes_space: part.has_parameter("delsp", "yes") }
        } else {
            Format::Plain
        };
        Self { content: part.encoded(), format, label: part.parameter("charset").map(String::from) }
    }

    pub(crate) fn into_owned<'any>(self) -> Body<'any> {
        Body { content: self.content.into_owned(), format: self.format, label: self.label }
    }

    pub(crate) fn is_blank(&self) -> bool {
        let length = EMAIL_CHARSET_SAMPLE_BYTES.size();
        // Outlook writes an empty body as a page of empty paragraphs.
        self.content.is_blank(length)
            || (self.format == Format::Html && self.content.length() <= length && self.text(length).trim().is_empty())
    }

    pub(crate) fn is_pgp_message(&self) -> bool {
        self.content
            .start(EMAIL_CHARSET_SAMPLE_BYTES.size())
            .trim_ascii_start()
            .starts_with(b"-----BEGIN PGP MESSAGE-----")
    }

    /// The label of the character set that it is read in.
    pub(crate) fn charset(&self) -> String {
        let start = self.content.start(EMAIL_CHARSET_SAMPLE_BYTES.size());
        self.stated_charset(&start).unwrap_or_else(|| charsets::guess(&start).name().into())
    }

    fn stated_charset(&self, bytes: &[u8]) -> Option<String> {
        let in_the_header = self.label.clone().filter(|label| charsets::is_informative(label));
        in_the_header.or_else(|| (self.format == Format::Html).then(|| html::meta_charset(bytes))?)
    }

    /// Its first `length` bytes as characters, with any markup.
    pub(crate) fn source(&self, length: usize) -> String {
        let start = self.content.start(length);
        charsets::decode(&start, self.stated_charset(&start).as_deref()).into_owned()
    }

    /// The text of its first `length` bytes.
    pub(crate) fn text(&self, length: usize) -> String {
        let start = self.content.start(length);
        // A cut inside a character would count against the right character set.
        let last_break = || start.iter().rposition(|byte| b" \n>".contains(byte)).filter(|at| *at > start.len() / 2);
        let bytes =
            &start[..(length < self.content.length()).then(last_break).flatten().map_or(start.len(), |at| at + 1)];
        let decoded = || charsets::decode(bytes, self.stated_charset(bytes).as_deref()).replace("\r\n", "\n");
        match self.format {
            Format::Plain => decoded(),
            Format::Flowed { deletes_space } => flowed::unwrapped(&decoded(), deletes_space),
            Format::Html => html::text(&decoded()),
            Format::Rtf => rtf::text(bytes),
        }
    }
}
