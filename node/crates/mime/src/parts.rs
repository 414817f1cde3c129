//! Walks a message's tree, and sorts its leaves into the body and the files.

use crate::{
    body::{Body, Format},
    file_names::{self, StatedName},
    html::{pictures, sanitized::PICTURES},
    logos, smime,
    smime::Opened,
    structure::{Encoded, MimePart},
    stubs, tnef,
    tnef::Winmail,
    unread,
};
use budgets::{
    EMAIL_CHARSET_SAMPLE_BYTES, EMAIL_LOGO_SEARCH_BYTES, EMAIL_MAX_HEADER_BYTES, EMAIL_MAX_HEADER_CONTINUATIONS,
    EMAIL_MAX_MIME_PARTS, EMAIL_MAX_UNPACKED_BYTES, SOURCE_MAX_DEPTH,
};
use imagesize::ImageType;
use mail_parser::MimeHeaders;
use std::{borrow::Cow, cell::OnceCell};

const ENCRYPTED: &str = "it is encrypted, and only the recipient's own mail program can open it";

enum Name {
    Stated(StatedName),
    Known(Option<String>),
}

pub struct File<'a> {
    name: Name,
    pub media_type: String,
    pub(crate) content_id: Option<String>,
    pub(crate) location: Option<String>,
    content: Encoded<'a>,
}

impl File<'_> {
    pub fn content(&self) -> Cow<'_, [u8]> {
        self.content.decoded()
    }

    pub(crate) fn encoded_length(&self) -> usize {
        self.content.length()
    }

    pub(crate) fn is_a_message(&self) -> bool {
        matches!(&*self.media_type, "message/rfc822" | "message/global")
    }

    /// The names by which the message's HTML may ask for it.
    pub(crate) fn references(&self) -> impl Iterator<Item = String> {
        self.content_id.clone().into_iter().chain(self.location.as_deref().map(pictures::reference))
    }

    /// Some programs give a picture in the text no type, or one that no browser knows.
    fn with_true_type(mut self) -> Self {
        let is_vague = self.media_type == "application/octet-stream"
            || (self.media_type.starts_with("image/") && !PICTURES.contains(&&*self.media_type));
        if is_vague && self.references().next().is_some() {
            match imagesize::image_type(&self.content.start(EMAIL_CHARSET_SAMPLE_BYTES.size())) {
                Ok(ImageType::Gif) => self.media_type = "image/gif".into(),
                Ok(ImageType::Jpeg) => self.media_type = "image/jpeg".into(),
                Ok(ImageType::Png) => self.media_type = "image/png".into(),
                Ok(ImageType::Webp) => self.media_type = "image/webp".into(),
                _ => {}
            }
        }
        self
    }

    fn into_owned<'any>(self) -> File<'any> {
        File {
            name: self.name,
            media_type: self.media_type,
            content_id: self.content_id,
            location: self.location,
            content: self.content.into_owned(),
        }
    }
}

/// The leaves of a message.
#[derive(Default)]
pub struct Parts<'a> {
    bodies: Vec<Body<'a>>,
    /// The HTML for which plain text was taken.
    html_alternatives: Vec<Body<'a>>,
    /// Whether a body with words and no file name has been met.
    has_words: bool,
    /// Those that were unpacked from another come last, since a file's position is its public name.
    pub files: Vec<File<'a>>,
    /// The small pictures of a signature, which its HTML shows and which are not among its files.
    pub logos: Vec<File<'a>>,
    unpacked_files: Vec<File<'a>>,
    /// The bodies in `winmail.dat`, which repeat the message's own if it has one.
    spare_bodies: Vec<Body<'a>>,
    visited: usize,
    unpacked_bytes: usize,
    charset: OnceCell<Option<String>>,
    pub is_signed: bool,
    pub fault: Option<String>,
}

impl<'a> Parts<'a> {
    pub fn of(message: &MimePart<'a>) -> Self {
        let mut parts = Self::default();
        if message.head.headers().is_empty() {
            parts.fault = Some("the message has no headers".into());
        }
        parts.walk_whole(message, 0);
        parts.fault = parts.fault.take().or_else(|| unread::in_headers(message, &parts));
        parts.set_logos_apart();
        if parts.bodies.first().is_some_and(Body::is_pgp_message) {
            parts.fault = Some(ENCRYPTED.into());
        }
        parts
    }

    /// The text of the body's first `length` bytes, and whether it has more.
    pub fn text(&self, mut length: usize) -> (String, bool) {
        let mut texts = Vec::new();
        for body in &self.bodies {
            texts.push(body.text(length));
            let Some(left) = length.checked_sub(body.content.length()) else { return (texts.join("\n"), true) };
            length = left;
        }
        (texts.join("\n"), false)
    }

    /// The first `length` bytes of its HTML, and whether it has more. `None` if it has none.
    pub fn html(&self, mut length: usize) -> Option<(String, bool)> {
        let mut html = None;
        for body in self.html_alternatives.iter().chain(&self.bodies).filter(|body| body.format == Format::Html) {
            let so_far: &mut String = html.get_or_insert_default();
            *so_far += &body.source(length);
            let Some(left) = length.checked_sub(body.content.length()) else { return html.map(|html| (html, true)) };
            length = left;
        }
        html.map(|html| (html, false))
    }

    /// The label of the body's character set, if these raw bytes of a header need one.
    pub fn label_for(&self, header: &[u8]) -> Option<&str> {
        str::from_utf8(header).err()?;
        self.charset.get_or_init(|| self.bodies.first().map(Body::charset)).as_deref()
    }

    pub fn name_of(&self, file: &File) -> Option<String> {
        let name = match &file.name {
            Name::Stated(stated) => stated.decoded(|header| self.label_for(header)),
            Name::Known(name) => name.clone(),
        };
        if file.is_a_message() { Some(file_names::of_message(name, &file.content())) } else { name }
    }

    /// Where a message has no words, its pictures are all that it says.
    fn set_logos_apart(&mut self) {
        if !self.has_words || !self.files.iter().any(logos::may_be_one) {
            return;
        }
        let shown = pictures::shown(&self.html(EMAIL_LOGO_SEARCH_BYTES.size()).unwrap_or_default().0);
        let is_a_logo = |file: &mut File| {
            let place = file.references().find_map(|reference| shown.get(&reference));
            logos::may_be_one(file) && place.is_some_and(|place| logos::is_one(file, place))
        };
        self.logos = self.files.extract_if(.., is_a_logo).collect();
    }

    fn walk_whole(&mut self, message: &MimePart<'a>, depth: usize) {
        self.walk(message, depth);
        self.files.append(&mut self.unpacked_files);
        if !self.spare_bodies.is_empty() && self.bodies.iter().all(Body::is_blank) {
            self.bodies = std::mem::take(&mut self.spare_bodies);
        }
    }

    fn walk(&mut self, part: &MimePart<'a>, depth: usize) {
        if part.has_unread_headers {
            self.fault = Some(format!(
                "headers past {EMAIL_MAX_HEADER_BYTES} or {EMAIL_MAX_HEADER_CONTINUATIONS} were not read"
            ));
        }
        match &*part.media_type {
            "multipart/encrypted" => self.fault = Some(ENCRYPTED.into()),
            "multipart/signed" => self.is_signed = true,
            _ => {}
        }
        let Some(children) = part.children() else { return self.add_leaf(part, depth) };
        if !self.may_descend(depth) {
            return;
        }
        let first_body = self.bodies.len();
        for child in children {
            if !self.may_visit() {
                break;
            }
            self.walk(&MimePart::new(child), depth + 1);
        }
        if part.media_type == "multipart/alternative" {
            let alternatives = self.bodies.split_off(first_body);
            let is_html = |body: &Body| body.format == Format::Html;
            let mut plain = alternatives.iter().filter(|body| !is_html(body) && !body.is_blank());
            let has_plain = match (plain.next(), plain.next(), alternatives.iter().find(|body| is_html(body))) {
                (Some(only), None, Some(html)) => !stubs::is_stub_for(only, html),
                (first, ..) => first.is_some(),
            };
            let (taken, others): (Vec<_>, Vec<_>) =
                alternatives.into_iter().partition(|body| is_html(body) != has_plain);
            self.bodies.extend(taken);
            self.html_alternatives.extend(others.into_iter().filter(is_html));
        }
    }

    fn may_descend(&mut self, depth: usize) -> bool {
        self.is_within(depth < SOURCE_MAX_DEPTH.size(), || {
            format!("parts nested past {SOURCE_MAX_DEPTH} were not read")
        })
    }

    fn may_visit(&mut self) -> bool {
        self.visited += 1;
        let is_within = self.visited <= EMAIL_MAX_MIME_PARTS.size();
        self.is_within(is_within, || format!("parts past {EMAIL_MAX_MIME_PARTS} were not read"))
    }

    fn may_unpack(&mut self, bytes: usize) -> bool {
        self.unpacked_bytes += bytes;
        let is_within = self.unpacked_bytes <= EMAIL_MAX_UNPACKED_BYTES.size();
        self.is_within(is_within, || format!("what is packed past {EMAIL_MAX_UNPACKED_BYTES} was not read"))
    }

    fn is_within(&mut self, is_within: bool, fault: impl FnOnce() -> String) -> bool {
        if !is_within {
            self.fault = Some(fault());
        }
        is_within
    }

    fn add_leaf(&mut self, part: &MimePart<'a>, depth: usize) {
        let is_multipart = part.media_type.starts_with("multipart/");
        if is_multipart {
            self.fault = Some("a multipart body has no parts under its boundary".into());
        }
        let is_attached = part.head.content_disposition().is_some_and(|disposition| disposition.is_attachment());
        let is_text = !is_attached && (is_multipart || matches!(&*part.media_type, "text/plain" | "text/html"));
        let name = part.head.attachment_name().map(str::to_ascii_lowercase);
        if is_text && (depth == 0 || name.is_none()) {
            if part.transfer_encoding().contains("uue") {
                self.fault = Some("its text is uuencoded, which is not read".into());
            }
            let body = Body::of(part);
            self.has_words = self.has_words || !body.is_blank();
            return self.bodies.push(body);
        }
        // Some programs give the body a file name. After a body without one, such a part is only a file.
        if is_text && !self.has_words {
            self.bodies.push(Body::of(part));
        }
        let media_type = part.media_type.clone();
        let content = part.encoded();
        let file = File {
            name: Name::Stated(StatedName::of(part)),
            media_type,
            content_id: part.head.content_id().map(String::from),
            location: part.head.content_location().map(String::from),
            content,
        };
        self.files.push(file.with_true_type());
        match (&*part.media_type, name.as_deref()) {
            ("application/ms-tnef" | "application/vnd.ms-tnef", _) | (_, Some("winmail.dat")) => {
                self.open_winmail(part)
            }
            // Under another name, it is a signed document that was attached.
            (_, Some("smime.p7m" | "smime.p7z")) => self.open_smime(part, depth),
            ("application/pkcs7-mime" | "application/x-pkcs7-mime", name) if name.is_none() || depth == 0 => {
                self.open_smime(part, depth);
            }
            _ => {}
        }
    }

    fn open_smime(&mut self, part: &MimePart, depth: usize) {
        if !self.may_descend(depth) || !self.may_unpack(part.body.len()) {
            return;
        }
        match smime::open(&part.encoded().decoded()) {
            Some(Opened::Signed(Some(content))) => self.add_signed(&content, depth),
            Some(Opened::Signed(None)) => {}
            Some(Opened::Compressed) => self.fault = Some("it is compressed S/MIME, which is not read".into()),
            None if !part.has_parameter("smime-type", "enveloped-data") => {
                self.fault = Some("its S/MIME wrapping is damaged".into());
            }
            Some(Opened::Encrypted) | None => self.fault = Some(ENCRYPTED.into()),
        }
    }

    fn add_signed(&mut self, content: &[u8], depth: usize) {
        let mut inner = Parts { visited: self.visited, unpacked_bytes: self.unpacked_bytes, ..Parts::default() };
        inner.walk_whole(&MimePart::new(content), depth + 1);
        (self.visited, self.unpacked_bytes, self.is_signed) = (inner.visited, inner.unpacked_bytes, true);
        self.has_words |= inner.has_words;
        self.fault = inner.fault.or(self.fault.take());
        self.bodies.extend(inner.bodies.into_iter().map(Body::into_owned));
        self.unpacked_files.extend(inner.files.into_iter().map(File::into_owned));
    }

    fn open_winmail(&mut self, part: &MimePart) {
        if !self.may_unpack(part.body.len()) {
            return;
        }
        let Winmail { body, files, fault } = tnef::open(&part.encoded().decoded());
        self.fault = fault.or(self.fault.take());
        let body = body.filter(|body| self.may_unpack(body.content.length()));
        self.spare_bodies.extend(body);
        for tnef::File { name, media_type, content } in files {
            if !self.may_visit() {
                break;
            }
            self.unpacked_files.push(File {
                name: Name::Known(name),
                media_type,
                content_id: None,
                location: None,
                content: content.into(),
            });
        }
    }
}
