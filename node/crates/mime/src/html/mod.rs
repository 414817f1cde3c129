//! An HTML body as text. `html5gum` tokenizes it as a browser does, and the text is written in that one pass. No tree
//! is built and nothing is laid out, since both take quadratic time on markup that any sender can write.
//!
//! Only `sanitized`, which the console calls when a person opens a message, builds a tree.

mod elements;
mod lines;
mod parse_cost;
pub(crate) mod pictures;
pub mod sanitized;
mod tokens;

use budgets::EMAIL_CHARSET_SAMPLE_BYTES;
pub(crate) use lines::STRIKE_MARK;
pub(crate) use pictures::ShownPicture;
use tokens::Token;

/// Plain text as HTML, with its line ends kept.
pub fn from_text(text: &str) -> String {
    let escaped = text.trim_end().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    Vec::from_iter(escaped.lines()).join("<br>\n")
}

pub(crate) fn text(html: &str) -> String {
    let mut writer = elements::Writer::default();
    tokens::each(html.as_bytes(), |token| match token {
        Token::Start(tag) => writer.start(tag),
        Token::End(name) => writer.end(name),
        Token::Text(text) => writer.text(text),
    });
    writer.finish()
}

/// Whether a `<blockquote>` with this style only indents, as the editors of Gmail, Outlook and Apple Mail use it.
/// Their quotations have a line down the side, or no margin of their own at the side.
fn only_indents(style: &str) -> bool {
    let style = style.to_ascii_lowercase().replace(' ', "");
    let has_line = ["border-left:", "border-right:", "border-inline-start:"].iter().any(|line| style.contains(line));
    !has_line && ["border:none", "margin-left:"].iter().any(|sign| style.contains(sign))
}

/// The label in the first `<meta>` that gives one.
pub(crate) fn meta_charset(html: &[u8]) -> Option<String> {
    let mut found = None;
    tokens::each(&html[..html.len().min(EMAIL_CHARSET_SAMPLE_BYTES.size())], |token| {
        if let Token::Start(tag) = token
            && tag.name == "meta"
            && found.is_none()
        {
            let in_content = || Some(tag.attribute("content")?.to_ascii_lowercase().split_once("charset")?.1.into());
            found = tag.attribute("charset").map(str::to_ascii_lowercase).or_else(in_content);
        }
    });
    let found = found?;
    let label = found.split([' ', '=', ';', '"', '\'']).find(|word| !word.is_empty())?;
    // A page in which that could be read as ASCII is not in UTF-16, whatever it says.
    (!label.starts_with("utf-16") && label != "unicode").then(|| label.into())
}
