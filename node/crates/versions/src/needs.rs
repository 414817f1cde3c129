//! What a version needs in order to run, and which of it is missing, each with the command that supplies it.

use crate::{
    assumptions::Assumptions,
    frozen::{
        connectors::Connector,
        models::Model,
        services::{Contact, Service},
        sorters::Sorter,
        teams, templates,
    },
};
use butler_ast::{
    Butler, Step, v2,
    v2::{Event, Hook},
    wording::quote,
};
use contract::{
    Refusal, Relation,
    names::shell_word,
    response::{ButlerSummary, Missing, parts},
};
use mailda_base::error::{Error, Result, invalid};
use mailda_directory::{Principal, grants, grants::Relations, mailboxes, mailboxes::Mailbox, org, secrets, users};
use mailda_language::{lint::spot::Spot, program::Program, trust, trust::Reliance};
use mailda_store::Tx;
use std::collections::BTreeSet;

/// What a Butler's text asks of a Node.
pub struct Needs {
    /// The addresses in its trigger.
    pub mailboxes: Vec<String>,
    /// `None` for `mailda/v1`.
    pub events: Option<Vec<Event>>,
    pub priority: u64,
    /// What it names of other documents, each after its node.
    references: Vec<(usize, Reference)>,
    hook: Option<Hook>,
    reliances: Vec<Reliance>,
    /// Each declared relation, after its mailbox's address.
    pub ceiling: BTreeSet<(String, Relation)>,
    writes_mail: bool,
    asks_approval: bool,
    assumptions: Assumptions,
}

enum Reference {
    /// With the parameters that it is given.
    Template(String, Vec<String>),
    /// With its value, if that is known in advance.
    Field(String, Option<String>),
    /// After the field that names it.
    Service(&'static str, v2::Service, String),
    /// A Sorter whose Templates it replies with.
    Answers(String),
    /// A connector, its operation, and the names given as `target` and as `input`.
    Operation(String, String, [Vec<String>; 2]),
    /// A connector and its operation, which a step does once for a value.
    Once(String, String),
    Team(String),
}

/// Something that the other documents do not supply, and where the Butler asks for it.
pub struct Unmet {
    pub refusal: Refusal,
    pub spot: Spot,
    /// What supplies it on a running Node, if the refusal's fix is a change to a document.
    pub(crate) command: Option<String>,
}

impl Unmet {
    fn of(outcome: Result, spot: Spot) -> Result<Option<Self>> {
        match outcome {
            Err(Error::Refused(refusal)) => Ok(Some(Self { refusal: *refusal, spot, command: None })),
            outcome => outcome.map(|()| None),
        }
    }
}

impl From<Unmet> for Missing {
    fn from(Unmet { refusal, command, .. }: Unmet) -> Self {
        lack(refusal.what, command.unwrap_or(refusal.fix))
    }
}

impl Needs {
    pub fn of(checked: Butler) -> Self {
        let (program, _) = Program::compile(checked);
        let butler = &program.butler;
        let mut references = Vec::new();
        for (index, node) in butler.nodes().iter().enumerate() {
            let names = |given: &[(String, String)]| given.iter().map(|(name, _)| name.clone()).collect();
            references.extend(
                node.services()
                    .into_iter()
                    .map(|(key, service, name)| (index, Reference::Service(key, service, name.into()))),
            );
            match &node.step {
                Step::ConnectorCall { connector, operation, target, input, once, .. } => {
                    let sides = [names(target), names(input)];
                    references.push((index, Reference::Operation(connector.clone(), operation.clone(), sides)));
                    references
                        .extend(once.iter().map(|_| (index, Reference::Once(connector.clone(), operation.clone()))));
                }
                Step::ApprovalRequest { team: Some(team), .. } if !team.contains("${") => {
                    references.push((index, Reference::Team(teams::bare_name(team))))
                }
                Step::SorterDraft { sorter, .. } => references.push((index, Reference::Answers(sorter.clone()))),
                Step::TemplateRender { template, with, .. } => {
                    references.push((index, Reference::Template(template.clone(), names(with))))
                }
                Step::CaseUpsert { fields, .. } => references.extend(fields.iter().map(|(name, value)| {
                    (index, Reference::Field(name.clone(), Some(value.clone()).filter(|value| !value.contains("${"))))
                })),
                _ => {}
            }
        }
        Self {
            events: (!program.is_v1()).then(|| butler.trigger().events.clone()),
            priority: butler.trigger().priority,
            references,
            hook: butler.trigger().hook.clone(),
            reliances: trust::reliances(&program),
            mailboxes: butler.trigger_mailboxes().into(),
            ceiling: butler.capabilities().iter().map(|line| (line.mailbox.clone(), line.action.into())).collect(),
            writes_mail: butler
                .nodes()
                .iter()
                .any(|node| matches!(node.step, Step::Draft { .. } | Step::SorterDraft { .. } | Step::Forward { .. })),
            asks_approval: butler.nodes().iter().any(|node| matches!(node.step, Step::ApprovalRequest { .. })),
            assumptions: Assumptions::of(&program),
        }
    }

    /// A draft has no publisher yet.
    pub fn missing(&self, tx: &Tx, butler: &ButlerSummary, publisher: Option<&str>) -> Result<Vec<Missing>> {
        let mut missing = self.missing_authority(tx, butler, publisher)?;
        missing.extend(self.mistakes(tx, &butler.name, true)?.into_iter().map(Missing::from));
        for mailbox in self.existing_mailboxes(tx)? {
            for (_, reference) in &self.references {
                match reference {
                    Reference::Service(_, service, name) => {
                        missing.extend(require_service(tx, &mailbox, *service, name).unwrap_or_default())
                    }
                    Reference::Team(team) => missing.extend(lack_of_approvers(tx, &mailbox, team)?),
                    _ => {}
                }
            }
            if let Some(hook) = &self.hook {
                missing
                    .extend(require_service(tx, &mailbox, v2::Service::Connector, &hook.connector).unwrap_or_default());
            }
            if self.asks_approval && grants::holders(tx, mailbox.id, Relation::ApprovalDecide)?.is_empty() {
                missing.push(lack(
                    format!("nobody may decide its approvals in {}", mailbox.address),
                    grants::command("EMAIL", Relation::ApprovalDecide, &mailbox.address),
                ));
            }
        }
        let mut seen = BTreeSet::new();
        missing.retain(|it| seen.insert((it.what.clone(), it.fix.clone())));
        Ok(missing)
    }

    /// Those of its trigger that the Node has.
    pub fn existing_mailboxes(&self, tx: &Tx) -> Result<Vec<Mailbox>> {
        self.mailboxes.iter().filter_map(|address| Mailbox::find(tx, address).transpose()).collect()
    }

    /// Each place where the Butler disagrees with the other documents.
    pub fn mistakes(&self, tx: &Tx, butler: &str, are_members_known: bool) -> Result<Vec<Unmet>> {
        let (values, mailboxes) = (org::current(tx)?, self.existing_mailboxes(tx)?);
        let mut unmet = self.assumptions.unset_values(&values);
        if are_members_known {
            unmet.extend(self.assumptions.non_members(tx, butler, &mailboxes, &values)?);
        }
        for mailbox in &mailboxes {
            let mut there = self.unmet_by_documents(tx, mailbox)?;
            there.retain(|new| unmet.iter().all(|old| (&old.refusal, &old.spot) != (&new.refusal, &new.spot)));
            unmet.extend(there);
        }
        unmet.extend(self.assumptions.misread_fields(&mailboxes));
        Ok(unmet)
    }

    pub fn templates(&self) -> impl Iterator<Item = &str> {
        self.references.iter().filter_map(|(_, reference)| {
            if let Reference::Template(name, _) = reference { Some(name.as_str()) } else { None }
        })
    }

    pub(crate) fn unmet_by_documents(&self, tx: &Tx, mailbox: &Mailbox) -> Result<Vec<Unmet>> {
        let mut unmet = Vec::new();
        for (node, reference) in &self.references {
            let (outcome, keys) = match reference {
                Reference::Template(name, params) => (require_template(tx, mailbox, name, params), vec!["template"]),
                Reference::Service(key, service, name) => {
                    (require_service(tx, mailbox, *service, name).map(drop), vec![*key])
                }
                Reference::Answers(name) => {
                    let can_answer = |sorter: Sorter| sorter.require_able_to_answer(tx, mailbox);
                    (Sorter::live(tx, name)?.filter(|it| it.is_for(mailbox)).map_or(Ok(()), can_answer), vec!["sorter"])
                }
                Reference::Operation(name, operation, [target, input]) => {
                    let fits = |connector: Connector| {
                        connector.operation(operation)?.require_sides(target.iter(), input.iter())
                    };
                    (Connector::live(tx, name)?.map_or(Ok(()), fits), vec!["operation"])
                }
                Reference::Once(name, operation) => {
                    let connector = Connector::live(tx, name)?;
                    let operation = connector.as_ref().and_then(|connector| connector.operations.get(operation));
                    (operation.map_or(Ok(()), |operation| operation.require_fit_for_once()), vec!["once"])
                }
                Reference::Team(team) => (teams::members(tx, team).map(drop), vec!["team"]),
                Reference::Field(name, None) => (mailbox.profile.0.field(name).map(drop), vec!["fields", name]),
                Reference::Field(name, Some(value)) => {
                    (mailbox.profile.0.read_field(name, value).map(drop), vec!["fields", name])
                }
            };
            unmet.extend(Unmet::of(outcome, Spot::in_node(*node, keys))?);
        }
        if let Some(hook) = &self.hook {
            unmet.extend(Unmet::of(require_hook(tx, mailbox, hook), Spot::in_trigger("hook"))?);
        }
        for reliance in &self.reliances {
            unmet.extend(Unmet::of(require_vouched_for(tx, reliance), reliance.spot.clone())?);
        }
        Ok(unmet)
    }

    pub fn missing_authority(&self, tx: &Tx, butler: &ButlerSummary, publisher: Option<&str>) -> Result<Vec<Missing>> {
        let mut missing = Vec::new();
        let mut holders = vec![Principal::named(tx, &butler.name)?];
        match publisher.map(|email| users::find(tx, email)).transpose()?.flatten() {
            // No grant can be given to them.
            Some(user) if user.disabled && !self.ceiling.is_empty() => missing.push(lack(
                format!("its publisher, {}, is disabled", user.email),
                format!("mailda butler adopt {}", shell_word(&butler.name)),
            )),
            user => holders.extend(user.as_ref().map(Principal::from)),
        }
        for (address, relation) in &self.ceiling {
            let Some(mailbox) = Mailbox::find(tx, address)? else {
                let fix = mailboxes::command_to_add(address).unwrap_or(mailboxes::NAME_EACH.into());
                missing.push(lack(format!("there is no mailbox {address}"), fix));
                continue;
            };
            for holder in &holders {
                if !Relations::of(tx, &holder.id, mailbox.id)?.allows(*relation) {
                    let who =
                        if holder.is_user() { format!("its publisher, {},", holder.name) } else { "the Butler".into() };
                    let fix = grants::command(&holder.name, *relation, address);
                    missing.push(lack(format!("{who} lacks `{relation}` on {address}"), fix));
                }
            }
            if let (true, Relation::SendPropose, Err(ambiguous)) = (self.writes_mail, relation, mailbox.sender()) {
                let refusal = ambiguous.into_refusal();
                missing.push(lack(refusal.what, refusal.fix));
            }
        }
        Ok(missing)
    }
}

fn require_template(tx: &Tx, mailbox: &Mailbox, name: &str, params: &[String]) -> Result {
    match templates::usable(tx, name, mailbox) {
        Err(Error::Refused(_)) => {
            let what = format!("{} has no template {}", mailbox.address, quote(name));
            Err(invalid(
                "E_NO_SUCH_TEMPLATE",
                what,
                "The Butler fills it in.",
                "Apply that Template with it, and list the mailbox under `mailboxes`.",
            ))
        }
        found => found?.require_params(params.iter().map(String::as_str)),
    }
}

fn require_hook(tx: &Tx, mailbox: &Mailbox, hook: &Hook) -> Result {
    let connector = Connector::usable(tx, &hook.connector, mailbox)?;
    mailbox.profile.0.field(&connector.hook(&hook.name)?.find.field).map(drop)
}

/// By the live Connector.
pub fn require_vouched_for(tx: &Tx, reliance: &Reliance) -> Result {
    let connector = Connector::live(tx, &reliance.connector)?;
    let operation = connector.as_ref().and_then(|connector| connector.operations.get(&reliance.operation));
    if operation.is_some_and(|operation| operation.vouches_for(&reliance.path)) {
        return Ok(());
    }
    let finding = reliance.unmet();
    Err(invalid(&finding.code, finding.what, &finding.why, finding.fix))
}

fn lack_of_approvers(tx: &Tx, mailbox: &Mailbox, team: &str) -> Result<Option<Missing>> {
    let Some(members) = teams::find(tx, team)? else { return Ok(None) };
    let approvers = grants::holders(tx, mailbox.id, Relation::ApprovalDecide)?;
    Ok((!approvers.iter().any(|approver| members.contains(&approver.name))).then(|| {
        let what = format!("nobody in the team `{team}` may decide approvals in {}", mailbox.address);
        lack(what, format!("List `team:{team}` under that mailbox's `approvers`."))
    }))
}

/// Gives the secrets that it lacks.
fn require_service(tx: &Tx, mailbox: &Mailbox, service: v2::Service, name: &str) -> Result<Vec<Missing>> {
    match service {
        v2::Service::Contact => unset_secrets(tx, &Contact::usable(tx, name, mailbox)?),
        v2::Service::Connector => unset_secrets(tx, &Connector::usable(tx, name, mailbox)?),
        v2::Service::Sorter => unset_secrets(tx, &Sorter::usable(tx, name, mailbox)?),
        _ => unset_secrets(tx, &Model::usable(tx, name, mailbox)?),
    }
}

pub fn unset_secrets(tx: &Tx, service: &impl Service) -> Result<Vec<Missing>> {
    let set = secrets::list(tx)?;
    let unset = BTreeSet::from_iter(service.secrets()).into_iter();
    let unset = unset.filter(|name| set.iter().all(|secret| secret.name != *name));
    Ok(unset.map(|name| lack(format!("the secret `{name}` is not set"), format!("mailda secret set {name}"))).collect())
}

fn lack(what: String, fix: String) -> Missing {
    parts::Missing { what, fix }.into()
}
