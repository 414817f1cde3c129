//! The declared capabilities must be exactly the actions that the nodes use.

use super::envelope::Envelope;
use crate::{
    Action, Capability, Finding, Node,
    authority::Service,
    dialect::Dialect,
    kinds::operand::Literal,
    source::Value,
    wording::{excerpt, quote},
};
use std::collections::HashSet;

pub(super) fn check(envelope: &Envelope, nodes: &[Option<Node>], findings: &mut Vec<Finding>) -> Vec<Capability> {
    let graph_is_clean = findings.is_empty();
    let mut declared: Vec<Action> = envelope.capabilities.iter().map(|line| line.action).collect();
    declared.sort_unstable();
    declared.dedup();

    let mut needs_seen: Vec<&[Action]> = Vec::new();
    if envelope.dialect == Dialect::V2 {
        needs_seen.push(&[Action::ContentRead]);
    }
    for (node, head) in nodes.iter().zip(&envelope.nodes) {
        let Some(node) = node else { continue };
        let needs = node.needs();
        if needs.is_empty() || needs_seen.contains(&needs) {
            continue;
        }
        needs_seen.push(needs);
        if !needs.iter().any(|action| declared.contains(action)) {
            let lacking = envelope.mailboxes.iter().map(|(mailbox, _)| not_declared(node, mailbox));
            findings.extend(lacking.map(|finding| finding.at(head.type_value.span())));
        }
    }

    let mut capabilities = Vec::with_capacity(envelope.capabilities.len());
    for line in &envelope.capabilities {
        let resource = line.resource.text().unwrap_or_default();
        match resource.strip_prefix("mailbox:").map(str::trim).filter(|address| !address.is_empty()) {
            Some(address) => capabilities.push(Capability { action: line.action, mailbox: address.to_lowercase() }),
            None => findings.push(unknown_resource(resource).at(line.resource.span())),
        }
        if graph_is_clean && !needs_seen.iter().any(|needs| needs.contains(&line.action)) {
            findings.push(unused(line.action.as_str()).at(line.action_value.span()));
        }
    }
    if envelope.dialect == Dialect::V2 {
        check_resources(envelope, nodes, &capabilities, findings);
        check_services(envelope, nodes, graph_is_clean, findings);
    }
    capabilities
}

/// `mailda/v2` knows some mailboxes before it runs: its trigger's, and each that it routes to.
fn check_resources(
    envelope: &Envelope,
    nodes: &[Option<Node>],
    capabilities: &[Capability],
    findings: &mut Vec<Finding>,
) {
    let declares_propose = capabilities.iter().any(|line| line.action == Action::SendPropose);
    let mut covered = HashSet::<_>::from_iter(capabilities.iter().map(|line| (line.action, line.mailbox.clone())));
    let mut require = |who: &str, action: Action, mailbox: &str, at: Value| {
        if covered.insert((action, mailbox.trim().to_lowercase())) {
            findings.push(not_declared_for(who, &[action], mailbox).at(at.span()));
        }
    };
    for (mailbox, at) in &envelope.mailboxes {
        require("the trigger, whose event holds the mail,", Action::ContentRead, mailbox, *at);
    }
    let mut needs_own_mailboxes = true;
    for (node, head) in nodes.iter().zip(&envelope.nodes) {
        let Some(node) = node else { continue };
        let proposes = node.needs() == [Action::SendPropose];
        if proposes && !declares_propose {
            // The node has been reported for lacking the action altogether.
            continue;
        }
        // A kind that v1 has too can name another mailbox. Among several, one that is left out is surely a slip.
        let is_at_home = !node.kind.is_in_v1 || envelope.mailboxes.len() > 1;
        if proposes && is_at_home && std::mem::take(&mut needs_own_mailboxes) {
            for (mailbox, _) in &envelope.mailboxes {
                require(&quote(&node.id), Action::SendPropose, mailbox, head.type_value);
            }
        }
        for (key, literal) in node.step.literals() {
            if let Literal::Mailbox(address) = literal {
                require(&quote(&node.id), Action::SendPropose, address, head.value.get(key).unwrap_or(head.type_value));
            }
        }
    }
}

/// A node names each by a literal, so here the resources are exact too.
fn check_services(envelope: &Envelope, nodes: &[Option<Node>], graph_is_clean: bool, findings: &mut Vec<Finding>) {
    let named = nodes
        .iter()
        .zip(&envelope.nodes)
        .flat_map(|(node, head)| node.iter().flat_map(Node::services).map(move |named| (head, named)));
    let caller = envelope.trigger.hook.as_ref().map(|hook| (Service::Connector, hook.connector.as_str()));
    let used: HashSet<_> = named.clone().map(|(_, (_, service, name))| (service, name)).chain(caller).collect();
    let mut covered = HashSet::new();
    for line in &envelope.services {
        let service = line.action;
        let resource = line.resource.text().unwrap_or_default();
        match resource
            .split_once(':')
            .filter(|(kind, _)| *kind == service.as_str())
            .map(|(_, name)| (service, name.trim()))
        {
            Some(declared) if used.contains(&declared) || !graph_is_clean => _ = covered.insert(declared),
            Some(_) => findings.push(unused(resource).at(line.resource.span())),
            None => {
                let what = format!("the resource {} does not name a {}", quote(resource), service.as_str());
                let fix = format!("Write `{}:` and its name.", service.as_str());
                findings.push(
                    Finding::new("E_BUTLER_CAPABILITY_RESOURCE_UNKNOWN", what, "Nothing could enforce this line.", fix)
                        .at(line.resource.span()),
                );
            }
        }
    }
    if let Some((service, name)) = caller.filter(|caller| covered.insert(*caller)) {
        let resource = format!("{}:{}", service.as_str(), excerpt(name));
        findings.push(lacks("the trigger", &[service.action()], &resource).at(envelope.trigger_key.span()));
    }
    for (head, (key, service, name)) in named.filter(|(_, (_, service, name))| covered.insert((*service, *name))) {
        let finding = lacks(&quote(head.id), &[service.action()], &format!("{}:{}", service.as_str(), excerpt(name)));
        findings.push(finding.in_node(head.id).at(head.value.get(key).unwrap_or(head.type_value).span()));
    }
}

fn not_declared(node: &Node, mailbox: &str) -> Finding {
    not_declared_for(&quote(&node.id), node.needs(), mailbox).in_node(&node.id)
}

fn not_declared_for(who: &str, any_of: &[Action], mailbox: &str) -> Finding {
    lacks(who, &Vec::from_iter(any_of.iter().map(|action| action.as_str())), &format!("mailbox:{}", excerpt(mailbox)))
}

fn lacks(who: &str, actions: &[&str], resource: &str) -> Finding {
    Finding::new(
        "E_BUTLER_CAPABILITY_NOT_DECLARED",
        format!("{who} needs `{}`, which `capabilities` does not declare", actions.join("` or `")),
        "The capabilities are the most that this version can ever do, so the node would be refused on every run.",
        format!("Add `{{action: {}, resource: \"{resource}\"}}` to `capabilities`.", actions[0]),
    )
}

fn unknown_resource(resource: &str) -> Finding {
    Finding::new(
        "E_BUTLER_CAPABILITY_RESOURCE_UNKNOWN",
        format!("the resource {} does not name a mailbox", quote(resource)),
        "Authority is held on mailboxes alone, so nothing could enforce this line.",
        "Write `mailbox:` and an address, as in `mailbox:help@example.com`.",
    )
}

fn unused(what: &str) -> Finding {
    Finding::new(
        "E_BUTLER_CAPABILITY_UNUSED",
        format!("{} is declared, and no node uses it", quote(what)),
        "Reviewers read the capabilities to learn what a Butler does, so they must not claim more.",
        "Remove the capability.",
    )
}
