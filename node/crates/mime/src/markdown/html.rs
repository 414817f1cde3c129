//! A formatted body as HTML, which holds no script and is safe in a page of the console.

use super::{events, is_a_link};
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Tag, TagEnd};

/// `locate` gives the URL of a picture. One that it does not know is shown as its description.
pub fn to_html(source: &str, locate: impl Fn(&str) -> Option<String>) -> String {
    let mut writer = Writer::default();
    events(source).for_each(|event| writer.add(event, &locate));
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, writer.events.into_iter());
    html
}

#[derive(Default)]
struct Writer<'a> {
    events: Vec<Event<'a>>,
    /// For each link and picture that has begun, whether its tag was written.
    written_tags: Vec<bool>,
    /// The end tags that `<b>` and `<i>` still lack.
    unclosed: Vec<&'static str>,
    is_in_code: bool,
}

impl<'a> Writer<'a> {
    fn add(&mut self, event: Event<'a>, locate: &impl Fn(&str) -> Option<String>) {
        match event {
            Event::Start(Tag::Link { link_type, dest_url, id, .. }) => {
                let is_safe = link_type == LinkType::Email || is_a_link(&dest_url);
                // Whoever releases a reply can then see where a link really leads.
                self.begin(is_safe.then(|| Tag::Link { link_type, title: dest_url.clone(), dest_url, id }));
            }
            Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
                self.begin(locate(&dest_url).map(|url| Tag::Image { link_type, dest_url: url.into(), title, id }));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                self.events.extend((self.written_tags.pop() == Some(true)).then_some(event));
            }
            Event::InlineHtml(tag) => self.emphasize(&tag),
            Event::Start(Tag::CodeBlock(_)) => {
                self.is_in_code = true;
                self.events.push(Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)));
            }
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::Heading(_) | TagEnd::CodeBlock) => {
                self.is_in_code = false;
                self.events.extend(self.unclosed.drain(..).rev().map(|tag| Event::InlineHtml(tag.into())));
                self.events.push(event);
            }
            Event::Text(text) if !self.is_in_code => {
                for (number, line) in text.split('\n').enumerate() {
                    self.events.extend((number > 0).then_some(Event::HardBreak));
                    self.events.push(Event::Text(line.to_string().into()));
                }
            }
            other => self.events.push(other),
        }
    }

    fn begin(&mut self, tag: Option<Tag<'a>>) {
        self.written_tags.push(tag.is_some());
        self.events.extend(tag.map(Event::Start));
    }

    fn emphasize(&mut self, tag: &str) {
        let (start, end) = if tag.contains('b') { ("<b>", "</b>") } else { ("<i>", "</i>") };
        match (self.unclosed.contains(&end), tag == start) {
            (false, true) => self.unclosed.push(end),
            (true, false) => self.unclosed.retain(|other| *other != end),
            _ => return,
        }
        self.events.push(Event::InlineHtml(tag.to_string().into()));
    }
}
