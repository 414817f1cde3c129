//! An HTML body, written anew from the tags and attributes that are known to be harmless, in one pass.
//!
//! Nothing of the sender's is copied but escaped text, and no tag is written that changes how what follows is parsed.
//! Inline styles stay, so whoever shows this must confine it to a frame that loads nothing.

use super::{
    tokens,
    tokens::{Tag, Token},
};
use crate::parts::Parts;
use base64::{Engine, engine::general_purpose::STANDARD};
use budgets::{CONSOLE_MAX_HTML_BYTES, CONSOLE_MAX_INLINE_IMAGE_BYTES};
use std::collections::HashMap;

const KEPT: [&str; 49] = [
    "a",
    "abbr",
    "address",
    "b",
    "big",
    "blockquote",
    "br",
    "caption",
    "center",
    "cite",
    "code",
    "dd",
    "del",
    "div",
    "dl",
    "dt",
    "em",
    "font",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "hr",
    "i",
    "img",
    "ins",
    "li",
    "ol",
    "p",
    "pre",
    "q",
    "s",
    "small",
    "span",
    "strike",
    "strong",
    "sub",
    "sup",
    "table",
    "tbody",
    "td",
    "tfoot",
    "th",
    "thead",
    "tr",
    "u",
    "ul",
];
/// What is inside these is no text for a reader.
const SILENT: [&str; 7] = ["iframe", "noembed", "noframes", "script", "style", "textarea", "title"];
/// Those that can hold no script.
pub const PICTURES: [&str; 4] = ["image/gif", "image/jpeg", "image/png", "image/webp"];

/// What plain text would lose of it.
#[derive(Default)]
pub struct Looks {
    /// It has pictures or tables.
    pub is_rich: bool,
    pub has_remote_images: bool,
}

impl Looks {
    /// `None` if the message has no HTML.
    pub fn of(parts: &Parts) -> Option<Self> {
        let mut looks = Self::default();
        tokens::each(parts.html(budgets::CONSOLE_LOOKS_BYTES.size())?.0.as_bytes(), |token| {
            if let Token::Start(tag) = token {
                looks.is_rich |= matches!(&*tag.name, "img" | "table");
                looks.has_remote_images |= tag.name == "img" && tag.attribute("src").is_some_and(is_on_the_web);
            }
        });
        Some(looks)
    }
}

fn has_scheme(url: &str, schemes: &[&str]) -> bool {
    url.trim_start()
        .split_once(':')
        .is_some_and(|(scheme, _)| schemes.iter().any(|known| scheme.eq_ignore_ascii_case(known)))
}

fn is_on_the_web(url: &str) -> bool {
    has_scheme(url, &["http", "https"])
}

pub struct Sanitized {
    pub html: String,
    pub is_cut: bool,
}

struct Writer<'a> {
    html: String,
    /// The message's own pictures as `data:` URLs, by Content-ID.
    pictures: HashMap<&'a str, String>,
    picture_bytes: usize,
    shows_remote_images: bool,
    is_silent: bool,
    quotes: usize,
}

impl Sanitized {
    pub fn of(parts: &Parts, shows_remote_images: bool) -> Option<Self> {
        let (source, is_cut) = parts.html(CONSOLE_MAX_HTML_BYTES.size())?;
        let pictures = parts.files.iter().filter(|file| PICTURES.contains(&&*file.media_type)).filter_map(|file| {
            Some((
                file.content_id.as_deref()?,
                format!("data:{};base64,{}", file.media_type, STANDARD.encode(file.content())),
            ))
        });
        let mut writer = Writer {
            html: String::new(),
            pictures: pictures.collect(),
            picture_bytes: 0,
            shows_remote_images,
            is_silent: false,
            quotes: 0,
        };
        tokens::each(source.as_bytes(), |token| match token {
            Token::Start(tag) => writer.start(tag),
            Token::End(name) => writer.end(name),
            Token::Text(text) if !writer.is_silent => writer.text(text),
            Token::Text(_) => {}
        });
        Some(Self { html: writer.html, is_cut })
    }
}

impl Writer<'_> {
    fn text(&mut self, text: &str) {
        for character in text.chars() {
            match character {
                '<' | '>' | '&' | '"' => self.html += &format!("&#{};", u32::from(character)),
                _ => self.html.push(character),
            }
        }
    }

    fn start(&mut self, tag: &Tag) {
        self.is_silent = SILENT.contains(&&*tag.name);
        let Some(name) = KEPT.iter().find(|kept| **kept == tag.name) else { return };
        if *name == "blockquote" {
            self.html += if self.quotes == 0 { "<details><summary>Quoted text</summary>" } else { "" };
            self.quotes += 1;
        }
        self.html += &format!("<{name}");
        for (key, given) in &tag.attributes {
            let value = match (*name, *key) {
                ("a", "href") => has_scheme(given, &["http", "https", "mailto", "tel"]).then(|| given.clone()),
                ("img", "src") => self.picture(given),
                (_, "href" | "src" | "charset" | "content") => None,
                _ => Some(given.clone()),
            };
            if let Some(value) = value {
                self.html += &format!(" {key}=\"");
                self.text(&value);
                self.html.push('"');
            }
        }
        self.html += if *name == "a" { " target=\"_blank\" rel=\"noopener noreferrer\">" } else { ">" };
    }

    fn picture(&mut self, source: &str) -> Option<String> {
        if !has_scheme(source, &["cid"]) {
            let is_shown = has_scheme(source, &["data"]) || (self.shows_remote_images && is_on_the_web(source));
            return is_shown.then(|| source.into());
        }
        let id = percent_encoding::percent_decode_str(source.split_once(':')?.1).decode_utf8_lossy();
        let picture = self.pictures.get(&*id)?;
        self.picture_bytes += picture.len();
        (self.picture_bytes <= CONSOLE_MAX_INLINE_IMAGE_BYTES.size()).then(|| picture.clone())
    }

    fn end(&mut self, name: &str) {
        self.is_silent = false;
        if KEPT.contains(&name) {
            self.html += &format!("</{name}>");
        }
        if name == "blockquote" && self.quotes > 0 {
            self.quotes -= 1;
            self.html += if self.quotes == 0 { "</details>" } else { "" };
        }
    }
}
