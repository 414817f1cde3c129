//! An HTML body as text. `mail-parser` drops the tags, but alone it joins the words of neighbouring blocks and loses links.

use mail_parser::decoders::html::html_to_text;

const BLOCKS: [&str; 14] =
    ["div", "p", "tr", "li", "table", "blockquote", "pre", "hr", "h1", "h2", "h3", "h4", "h5", "h6"];

pub(super) fn text(html: &str) -> String {
    let (mut marked, mut link) = (String::with_capacity(html.len()), None);
    let mut pieces = html.split('<');
    marked.extend(pieces.next());
    for piece in pieces {
        let (tag, closes) = (piece.split('>').next().unwrap_or(piece), piece.starts_with('/'));
        let name = tag
            .trim_start_matches('/')
            .split(|c: char| !c.is_ascii_alphanumeric())
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase();
        match name.as_str() {
            "a" if closes => marked.extend(link.take().map(|target| format!(" ({target})"))),
            "a" => link = target(tag).filter(|target| !piece[tag.len()..].contains(target)),
            "td" | "th" => marked.push(' '),
            _ if BLOCKS.contains(&name.as_str()) => marked.push_str("<br>"),
            _ => {}
        }
        marked.extend(["<", piece]);
    }
    html_to_text(&marked).lines().map(str::trim).filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
}

fn target(tag: &str) -> Option<&str> {
    let value = tag[tag.to_ascii_lowercase().find("href=")? + "href=".len()..].trim_start_matches(['"', '\'']);
    value.split(['"', '\'', ' ']).next().filter(|target| target.starts_with("http"))
}
