//! Everything around the nodes' own fields. A fault here ends the check, since nothing after it could be trusted.

use super::{reader::Reader, trigger};
use crate::{
    API_VERSION, Action, DOCUMENT_KIND, Finding,
    source::Value,
    v2::{self, Dialect, Trigger},
};

pub(super) struct Envelope<'t> {
    pub(super) name: &'t str,
    pub(super) owner: &'t str,
    pub(super) capabilities: Vec<Declared<'t>>,
    pub(super) dialect: Dialect,
    pub(super) trigger: Trigger,
    pub(super) mailbox: &'t str,
    pub(super) mailbox_value: Value<'t>,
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

pub(super) fn read<'t>(dialect: Dialect, document: Value<'t>, findings: &mut Vec<Finding>) -> Option<Envelope<'t>> {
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
    reader.one_of(version, &[if dialect == Dialect::V1 { API_VERSION } else { v2::API_VERSION }]);
    reader.one_of(kind, &[DOCUMENT_KIND]);
    let [name, owner] = reader.object(metadata, "`metadata`", ["name", "owner"]).map(|value| reader.text(value));
    let capabilities = reader.capabilities(capabilities);
    let trigger = trigger::read(dialect, &mut reader, trigger);
    reader.name(entry);
    let nodes =
        reader.require(nodes, "a list of at least one node", |list| list.is_list() && list.children().next().is_some());
    let nodes = nodes?.children().filter_map(|node| reader.head(node)).collect();
    let (trigger, mailbox_value) = trigger?;
    let envelope = Envelope {
        name: name?,
        owner: owner?,
        capabilities,
        dialect,
        trigger,
        mailbox: mailbox_value.text()?,
        mailbox_value,
        entry: entry?,
        nodes,
    };
    findings.is_empty().then_some(envelope)
}

impl Reader<'_> {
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
