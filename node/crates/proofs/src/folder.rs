//! What a folder leaves unsaid about its desk.

use crate::{findings::located, subject::Subject};
use butler_ast::{
    Butler, Finding, SourceMap,
    wording::{list, quote},
};
use contract::{
    DocumentKind, SourceFile,
    response::{DeskFinding, parts},
};
use mailda_mime::address;
use mailda_simulation::cast;
use serde_json::Value;
use std::collections::BTreeSet;

/// One Butler as a desk by itself, with the mailboxes, values and services among its `neighbours`.
pub fn with_its_setting(butler: SourceFile, mut neighbours: Vec<SourceFile>) -> Vec<SourceFile> {
    let is_setting = |kind| !matches!(kind, DocumentKind::Butler | DocumentKind::Policy | DocumentKind::Promise);
    neighbours.retain(|file| cast::identify(file).is_some_and(|(kind, _)| is_setting(kind)));
    neighbours.push(butler);
    neighbours
}

/// A Butler with a mistyped address keeps every promise about the mailbox that was meant. A folder with no Mailbox
/// document leaves all mailboxes to the Node.
pub(crate) fn strays(subject: &Subject) -> Vec<DeskFinding> {
    const CODE: &str = "W_DESK_OTHER_MAILBOX";
    let documents = subject.description.files.iter().filter_map(cast::identify);
    let mailboxes = documents.filter(|(kind, _)| *kind == DocumentKind::Mailbox);
    let described = Vec::from_iter(mailboxes.filter_map(|(_, it)| it["metadata"]["name"].as_str().map(String::from)));
    let is_described = |address: &str| {
        subject.desk.mailbox(address).is_some_and(|mailbox| described.iter().any(|name| mailbox.has_address(name)))
    };
    let stray = |butler: &Butler| {
        let address = butler.trigger_mailboxes().iter().find(|address| !is_described(address))?;
        let finding = Finding::new(
            CODE,
            format!("{} listens to {}, which the folder does not describe", quote(butler.name()), quote(address)),
            format!("It takes no part in what is proved of {}.", list(described.iter().map(String::as_str))),
            format!(
                "Correct the address, or add a Mailbox document. If it is meant, add `{CODE}` to `metadata.accept`."
            ),
        );
        let file = subject.file_of(DocumentKind::Butler, butler.name());
        let finding = located(finding, file, SourceMap::of_butler, |map| map.value(&["trigger", "mailbox"]));
        Some(parts::DeskFinding { finding, butler: Some(butler.name().into()), example: None }.into())
    };
    let butlers = subject.desk.butlers.iter().map(|butler| &butler.program.butler);
    let may_stray = |butler: &&Butler| !described.is_empty() && !butler.accepted().iter().any(|code| code == CODE);
    butlers.filter(may_stray).filter_map(stray).collect()
}

/// Where no document lists any members, only a Node knows them. Then everyone whom the desk names is taken for one.
pub(crate) fn implied_members(files: &[SourceFile]) -> Vec<String> {
    let documents = Vec::from_iter(files.iter().filter_map(cast::identify));
    if documents.iter().any(|(kind, document)| *kind == DocumentKind::Mailbox && document.get("members").is_some()) {
        return Vec::new();
    }
    let mut members = BTreeSet::new();
    for (kind, document) in &documents {
        match kind {
            DocumentKind::Values => add_addresses(&document["values"], true, &mut members),
            DocumentKind::Team => add_addresses(&document["members"], true, &mut members),
            DocumentKind::Butler => add_addresses(document, false, &mut members),
            _ => {}
        }
    }
    members.into_iter().collect()
}

fn add_addresses(value: &Value, names_people: bool, found: &mut BTreeSet<String>) {
    match value {
        Value::String(text) if names_people => {
            let words = text.split(|letter: char| letter.is_whitespace() || "'\"[],{}".contains(letter));
            found.extend(words.filter_map(|word| address::require(word).ok()).map(address::fold));
        }
        Value::Array(items) => items.iter().for_each(|item| add_addresses(item, names_people, found)),
        Value::Object(members) => members.iter().for_each(|(key, member)| {
            add_addresses(member, names_people || key == "assignee" || key == "case.assign", found);
        }),
        _ => {}
    }
}
