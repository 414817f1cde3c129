//! A formatted body as plain text, with its links spelt out.

use super::{events, is_a_link};
use pulldown_cmark::{Event, Tag, TagEnd};

pub fn to_text(source: &str) -> String {
    let mut writer = Writer::default();
    events(source).for_each(|event| writer.add(event));
    writer.end_line();
    writer.text
}

#[derive(Default)]
struct Writer {
    text: String,
    /// What the quotations and list items around a line put before it.
    margins: Vec<String>,
    /// How many of the margins the blank line before the next text is inside, if one is due.
    blank_line: Option<usize>,
    /// The number of the next item in each open list, unless it has bullets.
    lists: Vec<Option<u64>>,
    /// The destination of each open link, and where its words begin in the text.
    links: Vec<(String, usize)>,
}

impl Writer {
    fn add(&mut self, event: Event) {
        match event {
            Event::Text(text) | Event::Code(text) => self.write(&text),
            Event::HardBreak => self.end_line(),
            Event::Rule => {
                self.write("----");
                self.end_block();
            }
            Event::Start(Tag::BlockQuote(_)) => {
                self.end_line();
                self.margins.push("> ".into());
            }
            Event::Start(Tag::List(first)) => {
                self.end_line();
                self.lists.push(first);
            }
            Event::Start(Tag::Item) => self.begin_item(),
            Event::Start(Tag::Link { dest_url, .. }) => {
                self.write("");
                self.links.push((dest_url.into_string(), self.text.len()));
            }
            Event::Start(Tag::Image { .. }) => self.write("["),
            Event::End(tag) => self.end(tag),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::CodeBlock => self.end_block(),
            TagEnd::BlockQuote(_) => {
                self.margins.pop();
                self.end_block();
            }
            TagEnd::Item => {
                self.margins.pop();
                self.end_line();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                if self.lists.is_empty() {
                    self.end_block();
                }
            }
            TagEnd::Link => {
                let (destination, start) = self.links.pop().unwrap_or_default();
                let shown = destination.strip_prefix("mailto:").unwrap_or(&destination);
                if is_a_link(&destination) && self.text[start..] != *shown {
                    self.write(&format!(" <{shown}>"));
                }
            }
            TagEnd::Image if self.text.ends_with('[') => self.write("picture]"),
            TagEnd::Image => self.write("]"),
            _ => {}
        }
    }

    fn begin_item(&mut self) {
        let number = self.lists.last_mut().and_then(Option::as_mut);
        let marker = number.as_ref().map_or("- ".into(), |number| format!("{number}. "));
        if let Some(number) = number {
            *number += 1;
        }
        self.write(&marker);
        self.margins.push(" ".repeat(marker.len()));
    }

    fn is_at_line_start(&self) -> bool {
        self.text.is_empty() || self.text.ends_with('\n')
    }

    fn write(&mut self, text: &str) {
        if let Some(depth) = self.blank_line.take() {
            self.text += self.margins[..depth.min(self.margins.len())].concat().trim_end();
            self.text.push('\n');
        }
        for line in text.split_inclusive('\n').chain(text.is_empty().then_some("")) {
            if self.is_at_line_start() {
                self.text += &self.margins.concat();
            }
            self.text += line;
        }
    }

    fn end_line(&mut self) {
        if !self.is_at_line_start() {
            self.text.push('\n');
        }
    }

    fn end_block(&mut self) {
        self.end_line();
        self.blank_line = Some(self.margins.len());
    }
}
