//! An HTML body, reduced by `ammonia` to the tags and attributes that are known to be harmless.
//!
//! Inline styles stay, so whoever shows this must confine it to a frame that loads nothing.

use super::{only_indents, parse_cost, pictures, tokens, tokens::Token};
use crate::parts::Parts;
use ammonia::{Builder, UrlRelative};
use base64::{Engine, engine::general_purpose::STANDARD};
use budgets::{CONSOLE_MAX_HTML_BYTES, CONSOLE_MAX_INLINE_IMAGE_BYTES};
use std::{
    borrow::Cow,
    collections::HashMap,
    sync::atomic::{AtomicUsize, Ordering},
};

const KEPT_TAGS: &str = "a abbr address b big blockquote br caption center cite code dd del div dl dt em font \
    h1 h2 h3 h4 h5 h6 hr i img ins li ol p pre q s small span strike strong sub sup table tbody td tfoot th thead \
    tr u ul";
const KEPT_ATTRIBUTES: &str = "align alt bgcolor border cellpadding cellspacing color colspan dir face height \
    reversed rowspan size start style type valign value width";
const LINK_SCHEMES: [&str; 4] = ["http", "https", "mailto", "tel"];
/// What is inside these is no text for a reader.
const DROPPED_WITH_CONTENT: [&str; 7] = ["iframe", "noembed", "noframes", "script", "style", "textarea", "title"];
/// The types of picture that can hold no script.
pub const PICTURES: [&str; 4] = ["image/gif", "image/jpeg", "image/png", "image/webp"];

/// What a message would lose if it were shown as plain text.
#[derive(Default)]
pub struct HtmlTraits {
    /// It has pictures or tables.
    pub is_rich: bool,
    pub has_remote_images: bool,
}

impl HtmlTraits {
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

impl Sanitized {
    /// `None` if the message has no HTML. Markup that would cost too much to parse is given as its text.
    pub fn of(parts: &Parts, shows_remote_images: bool) -> Option<Self> {
        let (source, is_cut) = parts.html(CONSOLE_MAX_HTML_BYTES.size())?;
        Some(Self { html: sanitize(&source, Pictures::of(parts, shows_remote_images)), is_cut })
    }
}

/// A message's HTML for a reply to quote, if it has any that is small and simple enough. It loads no picture.
pub fn for_quoting(parts: &Parts) -> Option<String> {
    let (source, is_cut) = parts.html(budgets::SEND_MAX_QUOTED_BYTES.size())?;
    (!is_cut && parse_cost::is_affordable(&source)).then(|| clean(&source, Pictures::default()))
}

fn sanitize(source: &str, pictures: Pictures) -> String {
    if !parse_cost::is_affordable(source) {
        let text = ammonia::clean_text(&super::text(source));
        return format!("<p><b>Its formatting is too complex to show, so this is its text.</b></p><pre>{text}</pre>");
    }
    fold_quotations(&clean(source, pictures))
}

fn clean(source: &str, pictures: Pictures) -> String {
    let cleaned = Builder::empty()
        .tags(KEPT_TAGS.split(' ').collect())
        .clean_content_tags(DROPPED_WITH_CONTENT.into())
        .generic_attributes(KEPT_ATTRIBUTES.split(' ').collect())
        .tag_attributes([("a", ["href"].into()), ("img", ["src"].into())].into())
        .url_schemes(LINK_SCHEMES.into_iter().chain(["cid", "data", "file"]).collect())
        // A Content-Location may be relative. The filter below lets no such URL through as it is.
        .url_relative(UrlRelative::PassThrough)
        .set_tag_attribute_value("a", "target", "_blank")
        .link_rel(Some("noopener noreferrer"))
        .attribute_filter(move |tag, attribute, value| match (tag, attribute) {
            ("a", "href") => has_scheme(value, &LINK_SCHEMES).then_some(value.into()),
            ("img", "src") => pictures.source(value),
            _ => Some(value.into()),
        })
        .clean(source);
    cleaned.to_string()
}

/// Puts each outermost quotation in a `<details>`. In `ammonia`'s output every `<` starts a tag, and tags are balanced.
fn fold_quotations(cleaned: &str) -> String {
    let mut folded = String::with_capacity(cleaned.len());
    let mut depth = 0_usize;
    // The depth outside the quotation that is being folded.
    let mut folded_at = None;
    for piece in cleaned.split_inclusive('>') {
        let (text, tag) = piece.split_at(piece.find('<').unwrap_or(piece.len()));
        folded += text;
        if tag.starts_with("<blockquote") {
            if folded_at.is_none() && (tag.contains("type=\"cite\"") || !only_indents(tag)) {
                folded += "<details><summary>Quoted text</summary>";
                folded_at = Some(depth);
            }
            depth += 1;
        }
        folded += tag;
        if tag == "</blockquote>" {
            depth = depth.saturating_sub(1);
            folded += folded_at.take_if(|outside| *outside == depth).map_or("", |_| "</details>");
        }
    }
    folded
}

/// Decides what each `<img>` may show.
#[derive(Default)]
struct Pictures {
    /// The message's own pictures as `data:` URLs, by Content-ID and by Content-Location.
    attached: HashMap<String, String>,
    /// A picture counts each time that it is shown.
    bytes_shown: AtomicUsize,
    shows_remote: bool,
}

impl Pictures {
    fn of(parts: &Parts, shows_remote: bool) -> Self {
        let mut attached = HashMap::new();
        for file in parts.files.iter().chain(&parts.logos).filter(|file| PICTURES.contains(&&*file.media_type)) {
            let url = || format!("data:{};base64,{}", file.media_type, STANDARD.encode(file.content()));
            attached.extend(file.references().map(|reference| (reference, url())));
        }
        Self { attached, shows_remote, ..Self::default() }
    }

    fn source<'a>(&self, url: &'a str) -> Option<Cow<'a, str>> {
        let Some(picture) = self.attached.get(&pictures::reference(url)) else {
            let is_shown = has_scheme(url, &["data"]) || (self.shows_remote && is_on_the_web(url));
            return is_shown.then_some(url.into());
        };
        let shown = self.bytes_shown.fetch_add(picture.len(), Ordering::Relaxed) + picture.len();
        (shown <= CONSOLE_MAX_INLINE_IMAGE_BYTES.size()).then(|| picture.clone().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clean(html: &str) -> String {
        sanitize(html, Pictures::default())
    }

    fn numbered(count: usize, piece: impl Fn(usize) -> String) -> String {
        (0..count).map(piece).collect()
    }

    #[test]
    fn a_link_opens_elsewhere_and_only_with_a_known_scheme() {
        let link = |url| clean(&format!("<a href='{url}' target=_top id=a>x</a>"));
        assert_eq!(link("tel:1"), r#"<a href="tel:1" target="_blank" rel="noopener noreferrer">x</a>"#);
        for url in ["javascript:x", "data:text/html,x", "cid:a", "/sign-out", "//a.example"] {
            assert!(!link(url).contains("href"), "{url}");
        }
    }

    #[test]
    fn a_remote_picture_is_shown_only_on_request() {
        let html = r#"<img src="https://a.example/b"><img src="data:image/gif,a"><img src="mailto:a@b">"#;
        assert_eq!(clean(html), r#"<img><img src="data:image/gif,a"><img>"#);
        let shown = sanitize(html, Pictures { shows_remote: true, ..Pictures::default() });
        assert_eq!(shown, r#"<img src="https://a.example/b"><img src="data:image/gif,a"><img>"#);
    }

    #[test]
    fn an_attached_picture_is_not_repeated_past_the_limit() {
        let picture = format!("data:,{}", "a".repeat(CONSOLE_MAX_INLINE_IMAGE_BYTES.size() / 2));
        let pictures = Pictures { attached: [("a@b".into(), picture)].into(), ..Pictures::default() };
        assert_eq!(
            ["cid:other", "CID:a%40b", "cid:a@b"].map(|url| pictures.source(url).is_some()),
            [false, true, false]
        );
    }

    #[test]
    fn only_the_outermost_quotation_is_folded() {
        assert_eq!(
            clean("</blockquote>a<blockquote>b<blockquote>c</blockquote><p style='<blockquote>'>d"),
            "a<details><summary>Quoted text</summary><blockquote>b<blockquote>c</blockquote>\
             <p style=\"&lt;blockquote&gt;\">d</p></blockquote></details>"
        );
    }

    #[test]
    fn markup_that_is_costly_to_parse_is_shown_as_text() {
        let attributes = |count| numbered(count, |number| format!(" a{number}"));
        for (name, html) in [
            ("nesting", "<div>".repeat(5000)),
            ("stray end tags", "<span>".repeat(500) + &"</x>".repeat(20_000)),
            ("attributes", format!("<p{}>", attributes(5000))),
            ("attributes between quotes", format!("<p {}>", numbered(5000, |number| format!("a{number}='>'")))),
            ("attributes in a style", format!("<svg><style><p a='<b c=\"'{}></style>", attributes(5000))),
            ("copies", format!("<p><b style='{}'>{}", "a".repeat(50_000), "<p>a".repeat(100))),
            ("comparisons", numbered(60, |number| format!("<b id={number}{}>", attributes(100)))),
            ("merging", numbered(5000, |number| format!("<html a{number}>"))),
            ("markers", "<table><object></table>".repeat(5000)),
        ] {
            let shown = clean(&format!("<i>&lt;script&gt;</i>{html}"));
            assert!(shown.contains("too complex") && shown.contains("<pre>&lt;script&gt;"), "{name}");
        }
    }

    #[test]
    fn a_large_newsletter_and_a_long_thread_keep_their_formatting() {
        let table = "<table width=600 border=0 cellpadding=0 cellspacing=0><tr><td align=left style='color: red'>";
        let row =
            "<p style=\"margin: 0\"><font face=Arial size=2>It's <a href=\"https://a.example/?b=\">new</a></font>\n";
        let picture =
            format!("<img src=\"data:image/png;base64,{}\">", STANDARD.encode(numbered(50_000, |n| format!("{n}?"))));
        let newsletter = table.repeat(20) + &row.repeat(3000) + &picture;
        let thread = "<div dir=ltr>Thanks</div><div class=quote><blockquote style='margin: 0' type=cite>".repeat(150);
        for html in [newsletter, thread] {
            assert!(!clean(&html).contains("too complex"), "{}", &html[..20]);
        }
    }
}
