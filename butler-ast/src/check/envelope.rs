//! Everything around the nodes' own fields. A fault here ends the check, since nothing after it could be trusted.

use super::{NAME_RULE, is_name};
use crate::{
    API_VERSION, Action, DOCUMENT_KIND, Finding, TRIGGER_EVENT,
    source::Value,
    wording::{did_you_mean, list, quote},
};

pub(super) struct Envelope<'t> {
    pub(super) name: &'t str,
    pub(super) owner: &'t str,
    pub(super) capabilities: Vec<Declared<'t>>,
    pub(super) mailbox: &'t str,
    pub(super) entry: Value<'t>,
    pub(super) nodes: Vec<Head<'t>>,
}

pub(super) struct Declared<'t> {
    pub(super) action: Action,
    pub(super) action_value: Value<'t>,
    pub(super) resource: Value<'t>,
}

/// A node of which only `id` and `type` have been read.
pub(super) struct Head<'t> {
    pub(super) value: Value<'t>,
    pub(super) id: &'t str,
    pub(super) id_value: Value<'t>,
    pub(super) type_value: Value<'t>,
}

pub(super) fn read<'t>(document: Value<'t>, findings: &mut Vec<Finding>) -> Option<Envelope<'t>> {
    let mut reader = Reader(findings);
    if document.is_null() {
        reader.fault(
            document,
            "the document is empty".into(),
            "`mailda new NAME` writes a Butler to start from.".into(),
        );
        return None;
    }
    let keys = ["apiVersion", "kind", "metadata", "capabilities", "trigger", "entry", "nodes"];
    let [version, kind, metadata, capabilities, trigger, entry, nodes] =
        reader.object(Some(document), "a Butler", keys);
    reader.one_of(version, &[API_VERSION]);
    reader.one_of(kind, &[DOCUMENT_KIND]);
    let [name, owner] = reader.object(metadata, "`metadata`", ["name", "owner"]).map(|value| reader.text(value));
    let capabilities = reader.capabilities(capabilities);
    let [event, mailbox] = reader.object(trigger, "`trigger`", ["event", "mailbox"]);
    reader.one_of(event, &[TRIGGER_EVENT]);
    let mailbox = reader.text(mailbox);
    reader.name(entry);
    let nodes =
        reader.require(nodes, "a list of at least one node", |list| list.is_list() && list.children().next().is_some());
    let nodes = nodes?.children().filter_map(|node| reader.head(node)).collect();
    let envelope = Envelope { name: name?, owner: owner?, capabilities, mailbox: mailbox?, entry: entry?, nodes };
    findings.is_empty().then_some(envelope)
}

/// Each method takes `None` for a value that has already been reported, and says nothing more of it.
struct Reader<'f>(&'f mut Vec<Finding>);

impl Reader<'_> {
    fn fault(&mut self, at: Value, what: String, fix: String) {
        let why = "A Butler has one exact shape, so that nothing an author wrote is silently ignored.";
        self.0.push(Finding::new("E_BUTLER_MALFORMED", what, why, fix).at(at.span()));
    }

    fn object<'t, const N: usize>(
        &mut self,
        value: Option<Value<'t>>,
        what: &str,
        keys: [&str; N],
    ) -> [Option<Value<'t>>; N] {
        let mut members = [None; N];
        let Some(object) = value else { return members };
        if !object.is_map() {
            self.fault(
                object,
                format!("{what} must be an object, and this is {}", object.describe()),
                format!("Give it {}.", list(keys)),
            );
            return members;
        }
        let mut strays = Vec::new();
        for (key, member) in object.entries() {
            match keys.iter().position(|known| *known == key) {
                Some(position) => members[position] = Some(member),
                None => strays.push((key, member)),
            }
        }
        let mut missing: Vec<_> =
            keys.into_iter().zip(members).filter(|pair| pair.1.is_none()).map(|pair| pair.0).collect();
        for (key, member) in strays {
            let hint = did_you_mean(key, missing.iter().copied());
            // A misspelt key is one fault, not a stray key and a missing one.
            missing.retain(|known| !hint.contains(&quote(known)));
            self.fault(
                member.key(),
                format!("{what} has no key {}", quote(key)),
                format!("{hint}It takes {}.", list(keys)),
            );
        }
        for key in missing {
            let fix = if key == "capabilities" { "Add it: `[]` if the Butler needs no authority." } else { "Add it." };
            self.fault(object, format!("{what} lacks `{key}`"), fix.into());
        }
        members
    }

    fn require<'t>(
        &mut self,
        value: Option<Value<'t>>,
        wanted: &str,
        fits: impl Fn(Value) -> bool,
    ) -> Option<Value<'t>> {
        let value = value?;
        if !fits(value) {
            let key = quote(value.key().text()?);
            self.fault(value, format!("{key} is {}", value.describe()), format!("Make it {wanted}."));
            return None;
        }
        Some(value)
    }

    fn text<'t>(&mut self, value: Option<Value<'t>>) -> Option<&'t str> {
        self.require(value, "text, and not empty", |value| value.text().is_some_and(|text| !text.is_empty()))?.text()
    }

    fn name<'t>(&mut self, value: Option<Value<'t>>) -> Option<&'t str> {
        self.require(value, NAME_RULE, |value| value.text().is_some_and(is_name))?.text()
    }

    fn one_of(&mut self, value: Option<Value>, allowed: &[&str]) -> Option<usize> {
        let text = value?.text();
        allowed.iter().position(|known| Some(*known) == text).or_else(|| {
            let choice = if allowed.len() > 1 { "one of " } else { "" };
            self.require(value, &format!("{choice}{}", list(allowed.iter().copied())), |_| false);
            None
        })
    }

    fn capabilities<'t>(&mut self, value: Option<Value<'t>>) -> Vec<Declared<'t>> {
        let Some(lines) = self.require(value, "a list, which may be `[]`", |value| value.is_list()) else {
            return Vec::new();
        };
        let actions: [_; Action::ALL.len()] = std::array::from_fn(|position| Action::ALL[position].as_str());
        let read = |line| {
            let [action_value, resource] = self.object(Some(line), "a capability", ["action", "resource"]);
            let action = self.one_of(action_value, &actions);
            self.text(resource)?;
            Some(Declared { action: Action::ALL[action?], action_value: action_value?, resource: resource? })
        };
        lines.children().filter_map(read).collect()
    }

    fn head<'t>(&mut self, value: Value<'t>) -> Option<Head<'t>> {
        let (id_value, type_value) = (value.get("id"), value.get("type"));
        if id_value.is_none() || type_value.is_none() {
            let what = match (value.is_map(), id_value) {
                (false, _) => format!("a node must be an object, and this is {}", value.describe()),
                (true, None) => "this node lacks `id`".into(),
                (true, Some(_)) => "this node lacks `type`".into(),
            };
            self.fault(value, what, "Give every node an `id` and a `type`.".into());
        }
        let id = self.name(id_value);
        self.text(type_value)?;
        Some(Head { value, id: id?, id_value: id_value?, type_value: type_value? })
    }
}
