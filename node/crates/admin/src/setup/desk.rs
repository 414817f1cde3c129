//! The desk's own people, labels and documents, which the forms offer to choose from.

use crate::{people, visit::Visit};
use butler_ast::Step;
use contract::{
    DocumentKind,
    request::{CompanyList, DocumentExport, LabelList},
    response::{Company, DocumentDetail, Mailbox, User},
};
use mailda_base::error::Result;
use mailda_builder::Source;
use serde_json::Value;
use std::collections::BTreeSet;

/// Each value with its words.
pub(super) type Options = Vec<(String, String)>;

pub(super) struct Desk {
    pub(super) mailboxes: Vec<Mailbox>,
    users: Vec<User>,
    companies: Vec<Company>,
    /// Those that cases have, and those that live Butlers give.
    labels: BTreeSet<String>,
    documents: Vec<(DocumentKind, String, Value)>,
}

pub(super) fn texts(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).map(String::from).collect()
}

pub(super) fn keys(object: &Value) -> impl Iterator<Item = String> {
    object.as_object().into_iter().flat_map(|entries| entries.keys().cloned())
}

fn labels_given_by(detail: &DocumentDetail) -> Vec<String> {
    let Ok(butler) = butler_ast::host::check_either(&detail.source, detail.source_format) else { return Vec::new() };
    let added =
        butler.nodes().iter().flat_map(|node| if let Step::Label { add, .. } = &node.step { &add[..] } else { &[] });
    added.filter(|label| !label.contains("${")).map(|label| label.to_lowercase()).collect()
}

impl Desk {
    pub(super) fn load(visit: &Visit) -> Result<Self> {
        let in_use = whole_list!(visit, LabelList::new())?;
        let mut labels = BTreeSet::from_iter(in_use.into_iter().map(|label| label.name));
        let mut documents = Vec::new();
        for detail in whole_list!(visit, DocumentExport::new())? {
            if detail.document.kind == DocumentKind::Butler {
                labels.extend(labels_given_by(&detail));
            } else if let Ok(value) = butler_ast::read_value(&detail.source, detail.source_format) {
                documents.push((detail.document.kind, detail.document.name, value));
            }
        }
        let companies = whole_list!(visit, CompanyList::new())?;
        Ok(Self { mailboxes: visit.mailboxes()?, users: people::all_users(visit)?, companies, labels, documents })
    }

    /// The mailbox that a new document is for, unless there is a choice.
    pub(super) fn usual_mailboxes(&self) -> Vec<String> {
        if let [only] = &self.mailboxes[..] { vec![only.address.clone()] } else { Vec::new() }
    }

    pub(super) fn documents(&self, kind: DocumentKind) -> impl Iterator<Item = (&String, &Value)> {
        self.documents.iter().filter(move |it| it.0 == kind).map(|(_, name, value)| (name, value))
    }

    /// The fields that any of these mailboxes declares, each with its declaration.
    pub(super) fn fields(&self, mailboxes: &[String]) -> Vec<(&String, &Value)> {
        let documents = self.documents(DocumentKind::Mailbox).filter(|(name, _)| is_among(name, mailboxes));
        let mut fields = Vec::from_iter(documents.filter_map(|(_, it)| it["fields"].as_object()).flatten());
        fields.sort_by_key(|(name, _)| *name);
        fields.dedup_by_key(|(name, _)| *name);
        fields
    }

    pub(super) fn everyone(&self) -> Options {
        self.users.iter().filter(|user| !user.disabled).map(person).collect()
    }

    /// What suits these mailboxes. `field` is the field that a row is about.
    pub(super) fn options(&self, source: Source, mailboxes: &[String], field: &str) -> Options {
        let usable = |kind| {
            let is_for_them = |value: &Value| mailboxes.iter().all(|it| texts(&value["mailboxes"]).contains(it));
            self.documents(kind).filter(move |(_, value)| is_for_them(value))
        };
        let sorters = |key| usable(DocumentKind::Sorter).filter(move |(_, it)| !texts(&it[key]).is_empty());
        let names: Vec<String> = match source {
            Source::Fixed(choices) => {
                return choices.iter().map(|(it, words)| (it.to_string(), words.to_string())).collect();
            }
            Source::People => return self.members(mailboxes),
            Source::PeopleAndTeams => {
                let team = |(name, _): (&String, _)| (format!("team:{name}"), format!("The team {name}"));
                return self
                    .members(mailboxes)
                    .into_iter()
                    .chain(self.documents(DocumentKind::Team).map(team))
                    .collect();
            }
            Source::Labels => self.labels.iter().cloned().collect(),
            Source::Tiers => {
                let of_targets = self.documents(DocumentKind::Mailbox).flat_map(|(_, it)| keys(&it["targets"]));
                let of_companies = self.companies.iter().filter_map(|company| company.tier.clone());
                BTreeSet::from_iter(of_targets.filter(|tier| tier != "default").chain(of_companies))
                    .into_iter()
                    .collect()
            }
            Source::Companies => self.companies.iter().map(|company| company.name.clone()).collect(),
            Source::SavedReplies => {
                let whole = usable(DocumentKind::Template).filter(|(_, it)| texts(&it["params"]).is_empty());
                whole.map(|(name, _)| name.clone()).collect()
            }
            Source::Fields => self.fields(mailboxes).into_iter().map(|(name, _)| name.clone()).collect(),
            Source::FieldValues => {
                let named = self.fields(mailboxes).into_iter().filter(|(name, _)| *name == field);
                named.flat_map(|(_, declared)| texts(&declared["of"])).collect()
            }
            Source::OtherMailboxes => {
                self.mailboxes.iter().map(|it| it.address.clone()).filter(|it| !mailboxes.contains(it)).collect()
            }
            Source::Contacts => usable(DocumentKind::Contact).map(|(name, _)| name.clone()).collect(),
            Source::ReplySorters => sorters("templates").map(|(name, _)| name.clone()).collect(),
            Source::LabelSorters => sorters("labels").map(|(name, _)| name.clone()).collect(),
            Source::Operations => {
                let connectors = self.documents(DocumentKind::Connector);
                connectors
                    .flat_map(|(name, it)| keys(&it["operations"]).map(move |key| format!("{name}.{key}")))
                    .collect()
            }
        };
        names.into_iter().map(|name| (name.clone(), name)).collect()
    }

    fn members(&self, mailboxes: &[String]) -> Options {
        let ours = || self.mailboxes.iter().filter(|it| is_among(&it.address, mailboxes));
        self.users.iter().filter(|user| ours().any(|it| it.members.contains(&user.email))).map(person).collect()
    }
}

/// While no mailbox is ticked, each counts.
fn is_among(address: &String, mailboxes: &[String]) -> bool {
    mailboxes.is_empty() || mailboxes.contains(address)
}

fn person(user: &User) -> (String, String) {
    let words = user.name.as_ref().map_or(user.email.clone(), |name| format!("{name} ({})", user.email));
    (user.email.clone(), words)
}
