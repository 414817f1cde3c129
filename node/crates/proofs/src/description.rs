//! A copy of all that a proof depends on. It is quick to take, so that the proof itself can run with no transaction.

use butler_ast::{Format, Step};
use contract::{DocumentKind, Relation, SourceFile};
use mailda_base::error::{Error, Result};
use mailda_directory::{grants, mailboxes, org};
use mailda_language::{program::Program, value::Value};
use mailda_outbound::policies;
use mailda_prover::desk::{self, Desk, Standing};
use mailda_simulation::{
    backtest,
    cast::{self, PUBLISHER, World},
};
use mailda_store::Tx;
use mailda_versions::{
    LIVE, checking, frozen,
    frozen::{
        connectors::Connector,
        models::Model,
        promises::Promise,
        services::{Contact, Service},
        sorters::Sorter,
        templates::Saved,
    },
    needs::Needs,
};
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Serialize)]
pub struct Description {
    /// What a sandbox for it is staged from.
    pub(crate) files: Vec<SourceFile>,
    pub(crate) world: World,
    pub(crate) mailboxes: Vec<desk::Mailbox>,
    /// By name, each one's canonical form.
    pub(crate) butlers: BTreeMap<String, (String, Standing)>,
    policies: Vec<desk::Policy>,
    /// By what a step calls it: the document, and the mailboxes that its live version is for.
    templates: BTreeMap<String, (serde_json::Value, Vec<String>)>,
    pub(crate) operations: BTreeMap<String, desk::Operation>,
    sorters: BTreeMap<String, desk::Sorter>,
    contacts: BTreeMap<String, desk::Contact>,
    hooks: BTreeMap<String, desk::Hook>,
    teams: BTreeMap<String, Vec<String>>,
    pub(crate) promises: Vec<serde_json::Value>,
    org: serde_json::Value,
}

pub(crate) fn sha256(value: &impl Serialize) -> String {
    hex::encode(Sha256::digest(serde_json::to_vec(value).unwrap_or_default()))
}

impl Description {
    /// The desk that is live on a Node.
    pub fn of_node(tx: &Tx) -> Result<Self> {
        let files = backtest::live_documents(tx, |kind| kind != DocumentKind::Values)?;
        let mut description = Self::read(tx, files, backtest::copy_world(tx)?)?;
        for butler in mailda_versions::all_butlers(tx)?.iter().filter(|butler| butler.live_version.is_some()) {
            let live = mailda_versions::source(tx, butler, LIVE)?;
            let lacks =
                |checked| Needs::of(checked).missing_authority(tx, butler, live.version.published_by.as_deref());
            let standing = match checking::recheck(butler, &live).and_then(lacks) {
                _ if butler.paused => Standing::Paused,
                Ok(lacking) if lacking.is_empty() => Standing::Active,
                Ok(_) | Err(Error::Refused(_)) => Standing::LacksGrants,
                Err(error) => return Err(error),
            };
            description.butlers.entry(butler.name.clone()).and_modify(|(_, known)| *known = standing);
        }
        Ok(description)
    }

    /// Every Butler is taken to be active.
    pub(crate) fn read(tx: &Tx, files: Vec<SourceFile>, world: World) -> Result<Self> {
        let mut butlers = BTreeMap::new();
        for butler in mailda_versions::all_butlers(tx)?.into_iter().filter(|butler| butler.live_version.is_some()) {
            let live = mailda_versions::source(tx, &butler, LIVE)?;
            butlers.insert(butler.name, (live.ast_json, Standing::Active));
        }
        let contact = |contact: Contact| {
            let mailboxes = contact.mailboxes().to_vec();
            (contact.name().to_string(), desk::Contact { address: contact.address, mailboxes })
        };
        Ok(Self {
            files,
            world,
            mailboxes: mailboxes::all(tx)?.iter().map(|mailbox| read_mailbox(tx, mailbox)).collect::<Result<_>>()?,
            butlers,
            policies: policies::all_live(tx)?.iter().map(policy).collect(),
            templates: read_templates(tx)?,
            operations: read_operations(tx)?,
            sorters: frozen::all_live(tx, DocumentKind::Sorter)?.iter().map(sorter).collect(),
            contacts: frozen::all_live(tx, DocumentKind::Contact)?.into_iter().map(contact).collect(),
            hooks: read_hooks(tx)?,
            teams: frozen::teams::all(tx)?,
            promises: frozen::all_live(tx, DocumentKind::Promise)?,
            org: org::current(tx)?,
        })
    }

    /// It is the same for two desks only if nothing in them differs.
    pub fn sha256(&self) -> String {
        sha256(self)
    }

    pub fn has_promises(&self) -> bool {
        !self.promises.is_empty()
    }

    /// As it would be if no Butler were paused or lacked a grant.
    #[must_use]
    pub fn as_intended(mut self) -> Self {
        self.butlers.values_mut().for_each(|(_, standing)| *standing = Standing::Active);
        self
    }

    /// With this version of a Butler in place of any that is live.
    #[must_use]
    pub fn with_butler(mut self, name: &str, source: &mailda_versions::Source) -> Self {
        self.files.retain(|file| !is_document(file, DocumentKind::Butler, name));
        self.files.push(SourceFile::new(format!("{name} (the draft).{}", source.format().as_str()), &source.text));
        self.butlers.insert(name.into(), (source.ast_json.clone(), Standing::Active));
        self
    }

    /// Mail can be compared only where both desks take it.
    pub(crate) fn add_mailboxes_of(&mut self, other: &Self) {
        for mailbox in &other.mailboxes {
            if self.mailboxes.iter().any(|own| own.has_address(&mailbox.address)) {
                continue;
            }
            let name = &mailbox.address;
            let document = json!({
                "apiVersion": "mailda/v2", "kind": "Mailbox", "metadata": {"name": name}, "members": mailbox.members,
            });
            self.files.push(SourceFile::new(format!("{name} (a mailbox).json"), document.to_string()));
            let (addresses, profile) = (vec![name.clone()], Default::default());
            self.mailboxes.push(desk::Mailbox {
                addresses,
                profile,
                approvers: Vec::new(),
                sender: Some(name.clone()),
                ..mailbox.clone()
            });
        }
    }

    /// Those that a step may fill in.
    fn templates_of<'a>(&'a self, step: &'a Step) -> &'a [String] {
        match step {
            Step::TemplateRender { template, .. } => std::slice::from_ref(template),
            Step::SorterDraft { sorter, .. } => self.sorters.get(sorter).map_or(&[], |sorter| &sorter.answers),
            _ => &[],
        }
    }

    pub(crate) fn compile(&self) -> Result<(Desk, Vec<desk::Promise>)> {
        let butler = |(canonical, standing): &(String, Standing)| -> Result<_> {
            Ok(desk::Butler::new(
                Program::of_published(butler_ast::host::check_either(canonical, Format::Json)?),
                *standing,
            ))
        };
        let butlers = self.butlers.values().map(butler).collect::<Result<Vec<_>>>()?;
        let mut templates = BTreeMap::new();
        let nodes = butlers.iter().flat_map(|butler| butler.program.butler.nodes());
        for name in nodes.flat_map(|node| self.templates_of(&node.step)) {
            if let Some((document, mailboxes)) = self.templates.get(name) {
                let saved: Saved = serde_json::from_value(document.clone())?;
                let text = serde_json::to_string(&saved)?.to_lowercase();
                let (compiled, mailboxes) = (saved.compile(), mailboxes.clone());
                let translations = saved.compile_translations().map(|(code, it)| (code.into(), it)).collect();
                let template = desk::Template { compiled, translations, params: saved.params, mailboxes, text };
                templates.insert(name.clone(), template);
            }
        }
        let zone = self.world.time_zone.as_deref().and_then(|name| jiff::tz::TimeZone::get(name).ok());
        let desk = Desk {
            mailboxes: self.mailboxes.clone(),
            butlers,
            policies: self.policies.clone(),
            templates,
            operations: self.operations.clone(),
            sorters: self.sorters.clone(),
            contacts: self.contacts.clone(),
            hooks: self.hooks.clone(),
            teams: self.teams.clone(),
            org: Value::try_from(self.org.clone())?,
            time_zone: zone.unwrap_or(jiff::tz::TimeZone::UTC),
        };
        Ok((desk, self.promises.iter().map(promise).collect::<Result<_>>()?))
    }
}

pub(crate) fn is_document(file: &SourceFile, kind: DocumentKind, name: &str) -> bool {
    cast::identify(file).is_some_and(|(its_kind, document)| its_kind == kind && document["metadata"]["name"] == name)
}

fn promise(document: &serde_json::Value) -> Result<desk::Promise> {
    let promise: Promise = serde_json::from_value(document.clone())?;
    let name = promise.metadata.name.clone();
    let compiled = promise.compile().zip(promise.trigger());
    let ((formulas, _), trigger) = compiled.ok_or_else(|| Error::damaged(&name, "it is not what was published"))?;
    let is_always = formulas.claim.key == "always";
    Ok(desk::Promise {
        name,
        mailboxes: promise.mailboxes().to_vec(),
        trigger,
        formulas,
        is_always,
        absences: promise.absences,
    })
}

/// A sandbox's publisher is a member of every mailbox, and counts only where there is no other.
fn read_mailbox(tx: &Tx, mailbox: &mailboxes::Mailbox) -> Result<desk::Mailbox> {
    let mut members =
        Vec::from_iter(grants::holders(tx, mailbox.id, Relation::SendPropose)?.into_iter().map(|it| it.name));
    if members.len() > 1 {
        members.retain(|member| member != PUBLISHER);
    }
    let mut addresses = mailbox.addresses.0.clone();
    addresses.sort();
    Ok(desk::Mailbox {
        address: mailbox.address.clone(),
        addresses,
        members,
        approvers: grants::holders(tx, mailbox.id, Relation::ApprovalDecide)?.into_iter().map(|it| it.name).collect(),
        sender: mailbox.sender().ok().map(String::from),
        profile: mailbox.profile.0.clone(),
    })
}

fn policy(policy: &policies::Policy) -> desk::Policy {
    let when = &policy.when.0;
    let names = |condition: &Option<policies::AnyOf>| condition.as_ref().map(|any| any.names().to_vec());
    desk::Policy {
        actor: names(&when.actor),
        mailbox: names(&when.mailbox),
        label: names(&when.label),
        is_reply: when.is_reply,
        recipient_external: when.recipient_external,
        least_daily_volume: when.org_daily_volume_min,
        model_text: policy.model_text(),
        outcome: policy.outcome,
        approvals: policy.approvals,
        stages: policy.stages.0.clone(),
    }
}

fn sorter(sorter: &Sorter) -> (String, desk::Sorter) {
    let answers = sorter.answers();
    let described = desk::Sorter {
        mailboxes: sorter.mailboxes().to_vec(),
        has_templates: !sorter.templates.is_empty(),
        definition: json!([BTreeSet::from_iter(&answers), sorter.bound(), sorter.embeddings]).to_string(),
        answers,
    };
    (sorter.name().into(), described)
}

fn read_templates(tx: &Tx) -> Result<BTreeMap<String, (serde_json::Value, Vec<String>)>> {
    let mut templates = BTreeMap::new();
    for live in frozen::all_live::<Saved>(tx, DocumentKind::Template)? {
        let name = &live.metadata.name;
        for number in frozen::history(tx, DocumentKind::Template, name)?.into_iter().map(|it| it.version) {
            let Some(source) = frozen::version(tx, DocumentKind::Template, name, number)? else { continue };
            templates.insert(format!("{name}@{number}"), (source.parse()?, live.mailboxes.clone()));
        }
        templates.insert(name.clone(), (json!(live), live.mailboxes.clone()));
    }
    Ok(templates)
}

fn read_hooks(tx: &Tx) -> Result<BTreeMap<String, desk::Hook>> {
    let mut hooks = BTreeMap::new();
    for connector in frozen::all_live::<Connector>(tx, DocumentKind::Connector)? {
        for (name, hook) in &connector.hooks {
            let (mailboxes, correspondent) = (connector.mailboxes().to_vec(), hook.correspondent.clone());
            let described = desk::Hook { mailboxes, correspondent, finds: json!(hook.find).to_string() };
            hooks.insert(format!("{}.{name}", connector.name()), described);
        }
    }
    Ok(hooks)
}

fn read_operations(tx: &Tx) -> Result<BTreeMap<String, desk::Operation>> {
    let mut operations = BTreeMap::new();
    for connector in frozen::all_live::<Connector>(tx, DocumentKind::Connector)? {
        let document = json!(connector);
        for (name, operation) in &connector.operations {
            let described = desk::Operation {
                mailboxes: connector.mailboxes().to_vec(),
                changes_anything: operation.changes_anything(),
                is_safe_to_repeat: operation.is_safe_to_repeat(),
                can_be_aimed: operation.can_be_aimed(),
                needs_correspondent: operation.correspondent.is_some(),
                in_path: operation.pieces().filter_map(|(_, name)| Some(name?.into())).collect(),
                in_query: operation.query.clone(),
                definition: json!([
                    document["url"],
                    document["auth"],
                    operation.method,
                    operation.path,
                    operation.fixed,
                    operation.correspondent,
                    operation.query,
                    operation.encoding.or(connector.encoding).unwrap_or_default(),
                    [&connector.headers, &operation.headers],
                    connector.escape,
                ])
                .to_string(),
            };
            operations.insert(format!("{}.{name}", connector.name()), described);
        }
    }
    for model in frozen::all_live::<Model>(tx, DocumentKind::Model)? {
        let definition = json!([
            json!(model)["url"],
            model.model,
            model.max_input_bytes,
            model.max_output_tokens,
            model.reasoning_effort
        ])
        .to_string();
        let described = desk::Operation {
            mailboxes: model.mailboxes().to_vec(),
            is_safe_to_repeat: true,
            definition,
            ..Default::default()
        };
        operations.insert(model.name().into(), described);
    }
    Ok(operations)
}
