//! What a folder leaves unsaid about its desk.

use contract::{DocumentKind, SourceFile};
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
