//! Everything around the nodes' own fields. A fault here ends the check, since nothing after it could be trusted.

use super::{reader::Reader, trigger};
use crate::{
    Action, Finding,
    authority::Service,
    dialect::{DOCUMENT_KIND, Dialect},
    source::Value,
    trigger::Trigger,
};

pub(super) struct Envelope<'t> {
    pub(super) name: &'t str,
    pub(super) owner: &'t str,
    pub(super) accepted: Vec<&'t str>,
    pub(super) capabilities: Vec<Declared<'t, Action>>,
    pub(super) services: Vec<Declared<'t, Service>>,
    pub(super) dialect: Dialect,
    pub(super) trigger: Trigger,
    pub(super) trigger_key: Value<'t>,
    /// There is at least one.
    pub(super) mailboxes: Vec<(&'t str, Value<'t>)>,
    pub(super) entry: Value<'t>,
    pub(super) nodes: Vec<Head<'t>>,
}

pub(super) struct Declared<'t, A> {
    pub(super) action: A,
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
    reader.one_of(version, &[dialect.api_version()]);
    reader.one_of(kind, &[DOCUMENT_KIND]);
    let [name, owner, accept] = if dialect == Dialect::V1 {
        let [name, owner] = reader.object(metadata, "`metadata`", ["name", "owner"]);
        [name, owner, None]
    } else {
        reader.object_with_required(2, metadata, "`metadata`", ["name", "owner", "accept"])
    };
    let [name, owner] = [name, owner].map(|value| reader.text(value));
    let accepted = reader.require(accept, "a list of the codes of findings", |value| value.is_list());
    let accepted = accepted.into_iter().flat_map(Value::children).filter_map(|code| reader.text(Some(code))).collect();
    let (capabilities, services) = reader.capabilities(dialect, capabilities);
    let trigger = trigger::read(dialect, &mut reader, trigger);
    reader.name(entry);
    let nodes =
        reader.require(nodes, "a list of at least one node", |list| list.is_list() && list.children().next().is_some());
    let nodes = nodes?.children().filter_map(|node| reader.head(node)).collect();
    let (trigger, mailboxes) = trigger?;
    let envelope = Envelope {
        name: name?,
        owner: owner?,
        accepted,
        capabilities,
        services,
        dialect,
        trigger,
        trigger_key: document.get("trigger")?.key(),
        mailboxes: mailboxes.into_iter().map(|value| Some((value.text()?, value))).collect::<Option<_>>()?,
        entry: entry?,
        nodes,
    };
    findings.is_empty().then_some(envelope)
}

impl Reader<'_> {
    fn capabilities<'t>(
        &mut self,
        dialect: Dialect,
        value: Option<Value<'t>>,
    ) -> (Vec<Declared<'t, Action>>, Vec<Declared<'t, Service>>) {
        let services = Service::ALL.iter().filter(|_| dialect != Dialect::V1).map(|service| service.action());
        let actions = Vec::from_iter(Action::ALL.iter().map(|action| action.as_str()).chain(services));
        let mut on_mailboxes = Vec::new();
        let mut on_services = Vec::new();
        for line in self
            .require(value, "a list, which may be `[]`", |value| value.is_list())
            .into_iter()
            .flat_map(Value::children)
        {
            let [action_value, resource] = self.object(Some(line), "a capability", ["action", "resource"]);
            let place = self.one_of(action_value, &actions);
            let text = self.text(resource);
            let (Some(place), Some(action_value), Some(resource), Some(_)) = (place, action_value, resource, text)
            else {
                continue;
            };
            match place.checked_sub(Action::ALL.len()) {
                None => on_mailboxes.push(Declared { action: Action::ALL[place], action_value, resource }),
                Some(place) => on_services.push(Declared { action: Service::ALL[place], action_value, resource }),
            }
        }
        (on_mailboxes, on_services)
    }

    fn head<'t>(&mut self, value: Value<'t>) -> Option<Head<'t>> {
        let id_value = value.get("id");
        let type_value = value.get("type");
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
