//! A formatted body, which is written in CommonMark and leaves as both HTML and plain text.
//!
//! It differs from CommonMark where mail does. Every line end is kept. HTML is shown as text, except for `<b>` and
//! `<i>`, which can mark what asterisks cannot. An escape also works inside code, so a value is safe anywhere.

mod html;
mod plain;

use budgets::SEND_MAX_MARKDOWN_DEPTH;
use contract::Refusal;
pub use html::to_html;
use mailda_base::error::Result;
pub use plain::to_text;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

const LINK_SCHEMES: [&str; 4] = ["http://", "https://", "mailto:", "tel:"];
const EMPHASIS_TAGS: [&str; 4] = ["<b>", "</b>", "<i>", "</i>"];

fn is_a_link(destination: &str) -> bool {
    LINK_SCHEMES.iter().any(|scheme| destination.get(..scheme.len()).is_some_and(|it| it.eq_ignore_ascii_case(scheme)))
}

/// Undoes the escaping of a value, in the places where CommonMark leaves it alone.
fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let references = [("&#96;", '`'), ("&#10;", '\n'), ("&#32;", ' ')];
        let escaped = rest[first.len_utf8()..].chars().next().filter(|it| first == '\\' && it.is_ascii_punctuation());
        let (character, length) = match (escaped, references.iter().find(|(name, _)| rest.starts_with(name))) {
            (Some(escaped), _) => (escaped, 2),
            (None, Some((name, character))) => (*character, name.len()),
            (None, None) => (first, first.len_utf8()),
        };
        plain.push(character);
        rest = &rest[length..];
    }
    plain
}

/// What the source says, with no HTML left but [`EMPHASIS_TAGS`].
fn events(source: &str) -> impl Iterator<Item = Event<'_>> {
    let mut is_in_code = false;
    Parser::new(source).map(move |event| match event {
        Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
            is_in_code = !is_in_code;
            event
        }
        Event::Text(text) if is_in_code => Event::Text(unescape(&text).into()),
        Event::Code(text) => Event::Code(unescape(&text).into()),
        Event::InlineHtml(tag) if EMPHASIS_TAGS.contains(&&*tag) => Event::InlineHtml(tag),
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(unescape(&text).into()),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
        Event::SoftBreak => Event::HardBreak,
        other => other,
    })
}

pub fn require_shallow(source: &str) -> Result {
    let mut depth = 0;
    for event in Parser::new(source) {
        match event {
            Event::Start(_) if depth == SEND_MAX_MARKDOWN_DEPTH.size() => {
                let what = "the body's lists, quotations and emphasis are nested too deeply";
                return Err(Refusal::over_budget(SEND_MAX_MARKDOWN_DEPTH, what, "Nest fewer of them.").into());
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    Ok(())
}

/// Where each of its pictures is to be found: the name of a file, or an address on the web.
pub fn pictures(source: &str) -> Vec<String> {
    let destination = |event| match event {
        Event::Start(Tag::Image { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    };
    Parser::new(source).filter_map(destination).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn html(source: &str) -> String {
        to_html(source, |name| (name == "a.png").then(|| "cid:1".into())).replace('\n', "")
    }

    #[test]
    fn both_parts_say_the_same() {
        let source = "Hi **Bo**,\nsee [the guide](https://a.example/g).\n\n1. One\n   - *deep*\n2. Two\n\n\
            > Old\n>\n> news\n\n![shelf](a.png) <https://b.example>";
        assert_eq!(
            to_text(source),
            "Hi Bo,\nsee the guide <https://a.example/g>.\n\n1. One\n   - deep\n2. Two\n\n> Old\n>\n> news\n\n\
             [shelf] https://b.example\n"
        );
        let html = html(source);
        for part in ["<strong>Bo</strong>,<br />see", "href=\"https://a.example/g\"", "<ol>", "src=\"cid:1\""] {
            assert!(html.contains(part), "{part} is not in {html}");
        }
    }

    #[test]
    fn html_and_unknown_schemes_stay_text() {
        assert_eq!(html("[a](javascript:x) [b](/sign-out) ![c](other.png)"), "<p>a b c</p>");
        assert_eq!(html("a <img src=x> <b onclick=x>"), "<p>a &lt;img src=x&gt; &lt;b onclick=x&gt;</p>");
        assert!(!html("<script>\nx\n</script>").contains("<script"));
    }

    #[test]
    fn a_bold_tag_never_outlasts_its_paragraph() {
        assert_eq!(html("a<b>b<b>c\n\nd</b>"), "<p>a<b>bc</b></p><p>d</p>");
        assert_eq!(to_text("a<b>.</b>c"), "a.c\n");
    }

    #[test]
    fn deep_nesting_is_refused() {
        assert!(require_shallow("> > - a").is_ok());
        assert!(require_shallow(&">".repeat(100_000)).is_err());
    }
}
