//! `trust`: what a Butler can reach, and which parts of the mail can flow there.

use super::{
    Exit,
    arguments::ButlerFile,
    check,
    invocation::Invocation,
    terminal::{bold, safe},
};
use crate::{
    error::Result,
    language::{self, program::Program, trust},
};
use butler_ast::{Butler, Step};
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
struct Reach {
    /// False for `mailda/v1`, where a stranger's text may pick a person or a record.
    proved: bool,
    mailboxes: Vec<Mailbox>,
}

#[derive(Default, Serialize)]
struct Mailbox {
    address: String,
    may: Vec<&'static str>,
    flows: Vec<Flow>,
}

#[derive(Serialize)]
struct Flow {
    node: String,
    kind: &'static str,
    field: String,
    from_the_mail: Vec<&'static str>,
}

pub(super) fn trust(invocation: &Invocation, file: &ButlerFile) -> Result<Exit> {
    let document = file.read()?;
    let reach = match language::check(&document.text, document.format).into_result() {
        Ok((butler, _)) => Reach::of(butler),
        Err(findings) => return check::refuse_document(invocation, &document, findings),
    };
    invocation.answer(&reach, || reach.in_words())
}

impl Reach {
    fn of(butler: Butler) -> Self {
        let (program, mut mailboxes) = (Program::of_published(butler), BTreeMap::<_, Mailbox>::new());
        let (butler, home) = (&program.butler, program.butler.trigger_mailbox());
        butler
            .capabilities()
            .iter()
            .for_each(|line| mailboxes.entry(line.mailbox.as_str()).or_default().may.push(line.action.as_str()));
        let flow = |node: &butler_ast::Node, field, from_the_mail| Flow {
            node: node.id.clone(),
            kind: node.kind.name,
            field,
            from_the_mail,
        };
        let outlets = trust::outlets(&program)
            .into_iter()
            .map(|outlet| flow(&butler.nodes()[outlet.node], outlet.field, outlet.parts));
        mailboxes.entry(home).or_default().flows.extend(outlets);
        for node in butler.nodes() {
            if let Step::Route { to, .. } = &node.step
                && let Some(mailbox) = mailboxes.get_mut(to.trim().to_lowercase().as_str())
            {
                mailbox.flows.push(flow(node, "to".into(), vec!["the whole conversation"]));
            }
        }
        let named = mailboxes.into_iter().map(|(address, mailbox)| Mailbox { address: address.into(), ..mailbox });
        Self { proved: !program.is_v1(), mailboxes: named.collect() }
    }

    fn in_words(&self) -> String {
        let line = |Flow { node, kind, field, from_the_mail }: &Flow| {
            let parts =
                if from_the_mail.is_empty() { "nothing from the mail".into() } else { from_the_mail.join(", ") };
            safe(&format!("  {node} ({kind}), `{field}`: {parts}")) + "\n"
        };
        let mailbox = |Mailbox { address, may, flows }: &Mailbox| {
            format!("{}: {}\n{}\n", bold(address), may.join(", "), String::from_iter(flows.iter().map(line)))
        };
        let verdict = match self.proved {
            true => "Nothing that a stranger writes picks a person, a record or a label.",
            false => "This is `mailda/v1`, which does not prove that a stranger picks no assignee and no record.",
        };
        format!(
            "{}{verdict} A reply goes only to whoever wrote.\n",
            String::from_iter(self.mailboxes.iter().map(mailbox))
        )
    }
}
