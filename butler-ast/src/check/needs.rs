//! The capabilities that a Butler of `mailda/v2` needs, worked out from its trigger and its nodes.

use super::{envelope, ids::Ids, node};
use crate::{Action, Node, Step, authority::Service, dialect::Dialect, kinds::operand::Literal, source::Value};

/// Each an action and a resource. `None` if the document, which has been lowered, has some other fault.
pub(crate) fn needed_capabilities(document: Value) -> Option<Vec<(&'static str, String)>> {
    let mut findings = Vec::new();
    let envelope = envelope::read(Dialect::V2, document, &mut findings)?;
    let ids = Ids::index(&envelope.nodes, &mut findings);
    let nodes = node::read_all(Dialect::V2, &envelope.nodes, &ids, &mut findings).0;
    let nodes: Vec<Node> = nodes.into_iter().collect::<Option<_>>()?;
    let needs = |action: Action| nodes.iter().any(|node| node.needs().contains(&action));
    let on_mailbox = |action: Action, address: &str| (action.as_str(), format!("mailbox:{}", address.trim()));
    let on_service = |service: Service, name: &str| (service.action(), format!("{}:{name}", service.as_str()));

    let mut lines = Vec::new();
    for (address, _) in &envelope.mailboxes {
        lines.push(on_mailbox(Action::ContentRead, address));
        lines.extend(needs(Action::SendPropose).then(|| on_mailbox(Action::SendPropose, address)));
    }
    lines.extend(envelope.trigger.hook.iter().map(|hook| on_service(Service::Connector, &hook.connector)));
    for (_, literal) in nodes.iter().flat_map(|node| node.step.literals()) {
        match literal {
            Literal::Mailbox(address) => lines.push(on_mailbox(Action::SendPropose, address)),
            Literal::Service(service, name) => lines.push(on_service(service, name)),
            Literal::Template(_) | Literal::Schema(_) | Literal::Optional(_) => {}
        }
    }
    // Only its author knows which other mailboxes an id may lead to.
    for line in &envelope.capabilities {
        let is_used = nodes.iter().any(|node| may_leave_its_mailbox(node) && node.needs().contains(&line.action));
        let address = line.resource.text()?.strip_prefix("mailbox:");
        lines.extend(address.filter(|_| is_used).map(|address| on_mailbox(line.action, address)));
    }
    let mut seen = std::collections::HashSet::new();
    lines.retain(|(action, resource)| {
        seen.insert((
            *action,
            if resource.starts_with("mailbox:") { resource.to_lowercase() } else { resource.clone() },
        ))
    });
    Some(lines)
}

fn may_leave_its_mailbox(node: &Node) -> bool {
    match &node.step {
        Step::Lookup { entity_id: id, .. }
        | Step::CaseAssign { case_id: id, .. }
        | Step::CaseClose { case_id: id, .. }
        | Step::Draft { mailbox_id: id, .. } => !id.starts_with("${event."),
        _ => false,
    }
}
