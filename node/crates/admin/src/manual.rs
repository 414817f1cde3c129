//! The pages of the manual that the binary carries, for an author at the editor.

use crate::visit::{Page, Visit, link, no_such_page};
use mailda_authoring::manual::PAGES;
use mailda_base::error::Result;
use maud::{PreEscaped, html};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeStream};

pub(crate) fn page(name: &str) -> String {
    link("/admin/manual", [("page", name)])
}

/// The others are files to start from.
fn is_prose(page: &&mailda_authoring::manual::Page) -> bool {
    !page.name.starts_with("starter")
}

/// Where a link of the manual leads here. `None` if it is to a file that the binary does not carry.
fn destination(written: &str) -> Option<String> {
    let (file, anchor) = written.split_at(written.find('#').unwrap_or(written.len()));
    if file.is_empty() {
        return Some(anchor.into());
    }
    let name = file.strip_suffix(".md").filter(|name| PAGES.iter().any(|page| page.name == *name))?;
    Some(page(name) + anchor)
}

/// As GitHub names a heading, which is what the links go by.
fn anchor(heading: &[Event]) -> String {
    let words = heading.iter().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
    let text = String::from_iter(words.map(|event| match event {
        Event::Text(text) | Event::Code(text) => text.to_lowercase(),
        _ => String::new(),
    }));
    text.replace(' ', "-").replace(|character: char| !character.is_alphanumeric() && !"-_".contains(character), "")
}

fn as_html(markdown: &str) -> String {
    let events = Vec::from_iter(TextMergeStream::new(Parser::new_ext(markdown, Options::ENABLE_TABLES)));
    let mut is_in_a_dead_link = false;
    let rewritten = events.iter().cloned().enumerate().filter_map(|(place, event)| match event {
        Event::Start(Tag::Heading { level, classes, attrs, .. }) => {
            Some(Event::Start(Tag::Heading { level, id: Some(anchor(&events[place..]).into()), classes, attrs }))
        }
        Event::Start(Tag::Link { link_type, dest_url, title, id }) => {
            let dest_url = destination(&dest_url);
            is_in_a_dead_link = dest_url.is_none();
            Some(Event::Start(Tag::Link { link_type, dest_url: dest_url?.into(), title, id }))
        }
        Event::End(TagEnd::Link) if is_in_a_dead_link => None,
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) | Event::Html(_) | Event::InlineHtml(_) => None,
        event => Some(event),
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, rewritten);
    html
}

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    let asked = visit.query.get("page");
    let shown =
        PAGES.iter().filter(is_prose).find(|it| asked.is_none_or(|name| it.name == name)).ok_or_else(no_such_page)?;
    let content = html! {
        nav.sections aria-label="The manual’s pages" {
            @for it in PAGES.iter().filter(is_prose) {
                a href=(page(it.name)) title=(it.about) aria-current=[(it.name == shown.name).then_some("page")] {
                    (crate::words::capitalized(&it.name.replace('-', " ")))
                }
            }
        }
        article.manual.wide { (PreEscaped(as_html(shown.text))) }
    };
    Ok(Page { title: "Manual".into(), content })
}
