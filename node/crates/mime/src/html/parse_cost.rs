//! Whether some HTML can be parsed into a tree at a reasonable cost.
//!
//! The standard's algorithm takes quadratic time on deep nesting and on long lists of attributes. It also copies each
//! unclosed `<b>` or `<font>` into every later paragraph, so the tree can be far larger than its source. `ammonia` has
//! no limits and cannot be interrupted, so its parser is first run here, with a sink that counts and builds nothing.

use budgets::{
    CONSOLE_HTML_FREE_STEPS, CONSOLE_HTML_STEPS_PER_BYTE, CONSOLE_HTML_TRIAL_CHUNK_BYTES,
    CONSOLE_MAX_ATTRIBUTES_PER_TAG, CONSOLE_MAX_HTML_TAG_BYTES,
};
use html5ever::{
    Attribute, ExpandedName, ParseOpts, QualName,
    interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink},
    local_name, ns,
    tendril::{StrTendril, TendrilSink},
};
use std::{borrow::Cow, cell::Cell, rc::Rc};

pub(super) fn is_affordable(html: &str) -> bool {
    if has_overlong_tag(html) {
        return false;
    }
    let max_steps = CONSOLE_HTML_FREE_STEPS.size() + html.len() * CONSOLE_HTML_STEPS_PER_BYTE.size();
    let cost = Cost::default();
    // These are the arguments that `ammonia` gives.
    let context = QualName::new(None, ns!(html), local_name!("div"));
    let mut parser = html5ever::parse_fragment(Counter::new(&cost), ParseOpts::default(), context, Vec::new(), false);
    let mut rest = html;
    while !rest.is_empty() {
        let (chunk, after) = rest.split_at(rest.floor_char_boundary(CONSOLE_HTML_TRIAL_CHUNK_BYTES.size()));
        parser.process(chunk.into());
        if cost.steps.get() > max_steps || cost.tag_bytes.get() > CONSOLE_MAX_HTML_TAG_BYTES.size() {
            return false;
        }
        rest = after;
    }
    true
}

/// The tokenizer compares each attribute's name with all those before it, and a sink hears nothing until the tag ends.
///
/// Where a tag begins depends on the parser's state, so this follows every possible reading at once. It may count too
/// many attributes, and never too few.
fn has_overlong_tag(html: &str) -> bool {
    // For each place in a tag, the most attributes of any reading that is now there.
    let mut readings = [None::<usize>; Place::ALL.len()];
    let html = html.as_bytes();
    for (position, &byte) in html.iter().enumerate() {
        let before = std::mem::take(&mut readings);
        for (place, attributes) in Place::ALL.into_iter().zip(before) {
            let Some((attributes, next)) = attributes.zip(place.after(byte)) else { continue };
            let attributes = attributes + usize::from(next == Place::Name && place != Place::Name);
            if attributes > CONSOLE_MAX_ATTRIBUTES_PER_TAG.size() {
                return true;
            }
            readings[next as usize] = readings[next as usize].max(Some(attributes));
        }
        if byte.is_ascii_alphabetic() && matches!(html[..position], [.., b'<'] | [.., b'<', b'/']) {
            readings[Place::TagName as usize] = Some(0);
        }
    }
    false
}

/// The states of the standard's tokenizer within a tag.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    TagName,
    BeforeName,
    Name,
    AfterName,
    BeforeValue,
    Unquoted,
    SingleQuoted,
    DoubleQuoted,
}

impl Place {
    const ALL: [Self; 8] = [
        Self::TagName,
        Self::BeforeName,
        Self::Name,
        Self::AfterName,
        Self::BeforeValue,
        Self::Unquoted,
        Self::SingleQuoted,
        Self::DoubleQuoted,
    ];

    /// `None` if the byte ends the tag.
    fn after(self, byte: u8) -> Option<Self> {
        let byte = if byte.is_ascii_whitespace() { b' ' } else { byte };
        Some(match (self, byte) {
            (Self::SingleQuoted, b'\'') | (Self::DoubleQuoted, b'"') => Self::BeforeName,
            (Self::SingleQuoted | Self::DoubleQuoted, _) => self,
            (_, b'>') => return None,
            (Self::BeforeValue, b' ') => self,
            (Self::BeforeValue, b'\'') => Self::SingleQuoted,
            (Self::BeforeValue, b'"') => Self::DoubleQuoted,
            (Self::Name | Self::AfterName, b' ') => Self::AfterName,
            (Self::Name | Self::AfterName, b'=') => Self::BeforeValue,
            (_, b' ') => Self::BeforeName,
            (Self::BeforeValue | Self::Unquoted, _) => Self::Unquoted,
            (_, b'/') => Self::BeforeName,
            (Self::TagName, _) => self,
            (Self::BeforeName | Self::Name | Self::AfterName, _) => Self::Name,
        })
    }
}

#[derive(Default)]
struct Cost {
    /// How often the parser has looked at an element or an attribute.
    steps: Cell<usize>,
    /// The size of all the start tags in the tree, copies included.
    tag_bytes: Cell<usize>,
    /// The elements that the parser still holds, and their attributes.
    held: Cell<usize>,
}

struct Element<'a> {
    name: QualName,
    is_integration_point: bool,
    /// What dropping it takes off [`Cost::held`].
    weight: usize,
    cost: &'a Cost,
}

impl Drop for Element<'_> {
    fn drop(&mut self) {
        self.cost.held.update(|held| held - self.weight);
    }
}

struct Counter<'a> {
    cost: &'a Cost,
    /// It stands for every node that is not an element.
    other: Rc<Element<'a>>,
}

impl<'a> Counter<'a> {
    fn new(cost: &'a Cost) -> Self {
        let name = QualName::new(None, ns!(), local_name!(""));
        Self { cost, other: Rc::new(Element { name, is_integration_point: false, weight: 0, cost }) }
    }

    fn count(&self, more: usize) {
        self.cost.steps.update(|steps| steps.saturating_add(more));
    }
}

impl<'a> TreeSink for Counter<'a> {
    type Handle = Rc<Element<'a>>;
    type Output = ();
    type ElemName<'b>
        = ExpandedName<'b>
    where
        Self: 'b;

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, flags: ElementFlags) -> Self::Handle {
        let weight = 1 + attributes.len();
        self.cost.held.update(|held| held + weight);
        // A new element may be compared with each one that is held, attribute by attribute.
        self.count(self.cost.held.get() * if is_formatting(&name) { weight } else { 1 });
        let attribute_bytes: usize = attributes.iter().map(|it| it.name.local.len() + it.value.len()).sum();
        self.cost.tag_bytes.update(|bytes| bytes.saturating_add("<>".len() + name.local.len() + attribute_bytes));
        // These can leave a marker in the parser's list of formatting elements for good.
        let leaves_marker = matches!(&*name.local, "applet" | "marquee" | "object" | "template");
        Rc::new(Element {
            name,
            is_integration_point: flags.mathml_annotation_xml_integration_point,
            weight: if leaves_marker { 0 } else { weight },
            cost: self.cost,
        })
    }

    fn elem_name<'b>(&'b self, element: &'b Self::Handle) -> ExpandedName<'b> {
        self.count(1);
        element.name.expanded()
    }

    fn same_node(&self, one: &Self::Handle, other: &Self::Handle) -> bool {
        self.count(1);
        Rc::ptr_eq(one, other)
    }

    /// Each further `<html>` is merged with the first, which goes through all the attributes so far.
    fn add_attrs_if_missing(&self, _: &Self::Handle, attributes: Vec<Attribute>) {
        self.cost.held.update(|held| held + attributes.len());
        self.count(self.cost.held.get());
    }

    /// An end tag that closes nothing is an error, and is found out by a search.
    fn parse_error(&self, _: Cow<'static, str>) {
        self.count(self.cost.held.get());
    }

    fn is_mathml_annotation_xml_integration_point(&self, element: &Self::Handle) -> bool {
        element.is_integration_point
    }

    fn get_document(&self) -> Self::Handle {
        self.other.clone()
    }

    fn get_template_contents(&self, _: &Self::Handle) -> Self::Handle {
        self.other.clone()
    }

    fn create_comment(&self, _: StrTendril) -> Self::Handle {
        self.other.clone()
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> Self::Handle {
        self.other.clone()
    }

    fn finish(self) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn append(&self, _: &Self::Handle, _: NodeOrText<Self::Handle>) {}
    fn append_before_sibling(&self, _: &Self::Handle, _: NodeOrText<Self::Handle>) {}
    fn append_based_on_parent_node(&self, _: &Self::Handle, _: &Self::Handle, _: NodeOrText<Self::Handle>) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
    fn remove_from_parent(&self, _: &Self::Handle) {}
    fn reparent_children(&self, _: &Self::Handle, _: &Self::Handle) {}
}

/// The standard's formatting elements but `a`, of which only one is open at a time.
fn is_formatting(name: &QualName) -> bool {
    ["b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"].contains(&&*name.local)
}
