//! `trust`: what a Butler can reach, and which parts of the mail can flow there.

use crate::{
    Exit,
    arguments::ButlerFile,
    check,
    invocation::Invocation,
    terminal::{bold, safe},
};
use butler_ast::{Butler, Step, v2::Service};
use mailda_base::error::Result;
use mailda_language::{program::Program, trust};
use serde::Serialize;
use std::{collections::BTreeMap, path::Path};

#[derive(Serialize)]
struct Reach {
    /// False for `mailda/v1`, where a stranger's text may pick a person or a record.
    proved: bool,
    mailboxes: Vec<Reached>,
    contacts: Vec<Reached>,
    connectors: Vec<Reached>,
    models: Vec<Reached>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sorters: Vec<Reached>,
}

#[derive(Default, Serialize)]
struct Reached {
    name: String,
    may: Vec<&'static str>,
    flows: Vec<Flow>,
}

#[derive(Clone, Serialize)]
struct Flow {
    node: String,
    kind: &'static str,
    field: String,
    from_the_mail: Vec<&'static str>,
}

pub(crate) fn trust(invocation: &Invocation, file: &ButlerFile) -> Result<Exit> {
    let document = file.read()?;
    let report = mailda_language::check(&document.text, document.format);
    let reach = match check::beside(report, Path::new(&document.name)).into_result() {
        Ok((butler, _)) => Reach::of(butler),
        Err(findings) => return check::refuse_document(invocation, &document, findings),
    };
    invocation.answer(&reach, || reach.in_words())
}

impl Reach {
    fn of(butler: Butler) -> Self {
        let program = Program::of_published(butler);
        let mut all = BTreeMap::<(Option<Service>, String), Reached>::new();
        let butler = &program.butler;
        let mut outlets = trust::outlets(&program).into_iter().peekable();
        butler
            .capabilities()
            .iter()
            .for_each(|line| all.entry((None, line.mailbox.clone())).or_default().may.push(line.action.as_str()));
        for (index, node) in butler.nodes().iter().enumerate() {
            let flow =
                |field, from_the_mail| Flow { node: node.id.clone(), kind: node.kind.name, field, from_the_mail };
            let mut flows = Vec::from_iter(
                std::iter::from_fn(|| outlets.next_if(|outlet| outlet.node == index))
                    .map(|outlet| flow(outlet.field, outlet.parts)),
            );
            let mut places =
                Vec::from_iter(node.services().into_iter().map(|(_, service, name)| (Some(service), name.to_string())));
            match &node.step {
                Step::Route { to, .. } => {
                    places.push((None, to.trim().to_lowercase()));
                    flows.push(flow("to".into(), vec!["the whole conversation"]));
                }
                Step::Forward { .. } => flows.push(flow("contact".into(), vec!["the whole message"])),
                Step::Sort { .. } => flows.push(flow("sorter".into(), vec!["subject", "new_text"])),
                Step::ConnectorCall { .. } => {
                    flows.push(flow("correspondent".into(), vec!["the sender's address, if the operation has one"]))
                }
                _ => {}
            }
            if places.is_empty() || matches!(node.step, Step::Draft { .. } | Step::SorterDraft { .. }) {
                places.extend(butler.trigger_mailboxes().iter().map(|address| (None, address.clone())));
            }
            for place in places {
                let may = place.0.map(Service::action);
                let reached = all.entry(place).or_default();
                reached.may.extend(may.filter(|_| reached.may.is_empty()));
                reached.flows.extend(flows.clone());
            }
        }
        let mut of = |sort| {
            all.extract_if(.., |(service, _), _| *service == sort)
                .map(|((_, name), reached)| Reached { name, ..reached })
                .collect()
        };
        Self {
            proved: !program.is_v1(),
            mailboxes: of(None),
            contacts: of(Some(Service::Contact)),
            connectors: of(Some(Service::Connector)),
            models: of(Some(Service::Model)),
            sorters: of(Some(Service::Sorter)),
        }
    }

    fn in_words(&self) -> String {
        let line = |Flow { node, kind, field, from_the_mail }: &Flow| {
            let parts =
                if from_the_mail.is_empty() { "nothing from the mail".into() } else { from_the_mail.join(", ") };
            safe(&format!("  {node} ({kind}), `{field}`: {parts}")) + "\n"
        };
        let place = |Reached { name, may, flows }: &Reached| {
            format!("{}: {}\n{}\n", bold(name), may.join(", "), String::from_iter(flows.iter().map(line)))
        };
        let verdict = match self.proved {
            true => "Nothing that a stranger writes picks a person, a record or a label.",
            false => "This is `mailda/v1`, which does not prove that a stranger picks no assignee and no record.",
        };
        let contacts = if self.contacts.is_empty() { "" } else { ", and to these contacts" };
        let connectors = if self.connectors.is_empty() {
            ""
        } else {
            "That rests on each connector's document, which must list as `target` every parameter that picks a \
             record, and as `trusted` no field that a stranger can write.\n"
        };
        format!(
            "{}{verdict} A reply goes only to whoever wrote{contacts}.\n{connectors}",
            String::from_iter(
                [&self.mailboxes, &self.contacts, &self.connectors, &self.models, &self.sorters]
                    .into_iter()
                    .flatten()
                    .map(place)
            )
        )
    }
}
