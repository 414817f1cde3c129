//! Sending policies: strict documents, frozen by version, whose conditions must all hold.

mod document;

pub use document::{API_VERSIONS, AnyOf, Conditions, Metadata, Written, parse};

use crate::{breakers, drafts::Draft, stages};
use butler_ast::{Format, wording::quote};
use contract::{
    PolicyOutcome, VersionState,
    response::{self, Page, User, parts},
};
use mailda_base::error::{Error, Result, conflict, no_such};
use mailda_cases::Case;
use mailda_directory::{Principal, mailboxes, mailboxes::Mailbox};
use mailda_mime::address;
use mailda_rules::gates::stages::Stage;
use mailda_store::{Json, Paging, Select, Snapshot, Tx, audit::Audited, stored};
use mailda_versions::frozen::teams;
use runtime_ids::{CaseId, PolicyId};
use serde_json::json;

stored! {
    #[derive(Clone)]
    pub struct Policy {
        id: PolicyId,
        name: String,
        version: u32,
        state: VersionState,
        when: Json<Conditions> = "conditions",
        outcome: PolicyOutcome,
        approvals: u32,
        stages: Json<Vec<Stage>>,
    }
}

const SELECT: Select = Policy::COLUMNS.of("policy_versions");

impl Policy {
    /// Whether it matches only sends that may hold a model's words, or only those that cannot. `None` if it is all one.
    pub fn model_text(&self) -> Option<bool> {
        let is_wary = self.outcome == PolicyOutcome::Unattended && !self.when.0.or_model_text;
        self.when.0.model_text.or(is_wary.then_some(false))
    }
}

impl From<Policy> for response::Policy {
    fn from(Policy { id, name, version, state, when, outcome, approvals, stages }: Policy) -> Self {
        let shown = |Stage { team, count }| {
            parts::ApprovalStage { team: Some(team), count, approved_by: Vec::new(), is_current: false }.into()
        };
        let stages = stages.0.into_iter().map(shown).collect();
        parts::Policy { id, name, version, state, when: json!(when.0), outcome, approvals, stages }.into()
    }
}

/// Reads a policy, and spells its actor and mailbox as a send's will be.
fn read(tx: &Tx, source: &str, format: Format) -> Result<Written> {
    let mut policy = parse(source, format)?;
    policy.when.actor = AnyOf::respelt(&policy.when.actor, |given| {
        if let Some(team) = teams::named_by(given) {
            return teams::members(tx, &team).map(|_| format!("{}{team}", teams::PREFIX));
        }
        let name = Principal::named(tx, given)?.name;
        let is_retired = mailda_versions::find_butler(tx, &name)?.is_some_and(|butler| butler.retired);
        if policy.outcome == PolicyOutcome::Unattended && is_retired {
            Err(for_a_retired_butler(&name))
        } else {
            Ok(name)
        }
    })?;
    policy.when.mailbox = AnyOf::respelt(&policy.when.mailbox, |name| {
        let mailbox =
            Mailbox::find(tx, name)?.ok_or_else(|| mailboxes::not_added(name, "The policy would never match."));
        mailbox.map(|mailbox| mailbox.address)
    })?;
    stages::require_enough_people(tx, &policy.stages, &policy.when).map(|()| policy)
}

pub fn for_a_retired_butler(name: &str) -> Error {
    conflict(
        "E_BUTLER_RETIRED",
        format!("the policy is for the Butler {}, which would not be live", quote(name)),
        "It would lie in wait for whichever Butler next took that name.",
        "Delete the policy too, or publish the Butler again.",
    )
}

pub fn publish(tx: &Tx, actor: &User, source: &str, format: Format) -> Result<Policy> {
    let Written { metadata: Metadata { name }, when, outcome, approvals, stages, .. } = read(tx, source, format)?;
    let latest: Option<Policy> =
        tx.row(&format!("{SELECT} WHERE name = $1 ORDER BY version DESC LIMIT 1"), &[&name])?;
    let approvals = approvals.unwrap_or_default();
    let is_this = |live: &Policy| {
        live.state == VersionState::Published
            && (&live.when.0, live.outcome, live.approvals, &live.stages.0) == (&when, outcome, approvals, &stages)
    };
    if latest.as_ref().is_some_and(is_this) {
        return Err(conflict(
            "E_POLICY_UNCHANGED",
            "this is already the live version",
            "A version that changed nothing would only clutter the history.",
            "Nothing needs doing.",
        ));
    }
    let id = PolicyId::mint();
    let version = latest.map_or(1, |latest| latest.version + 1);
    supersede(tx, &name)?;
    tx.execute(
        "INSERT INTO policy_versions (id, name, version, state, conditions, outcome, approvals, published_by,
         published_at,
             source_text, stages)
         VALUES ($1, $2, $3, 'published', $4, $5, $6, $7, $8, $9, $10)",
        &[&id, &name, &version, &Json(&when), &outcome, &approvals, &actor.id, &tx.now, &source, &Json(&stages)],
    )?;
    tx.audit(
        Some(&actor.email),
        Audited::PolicyPublished,
        &name,
        json!({"version": version, "when": when, "outcome": outcome, "approvals": approvals}),
    )?;
    Ok(Policy {
        id,
        name,
        version,
        state: VersionState::Published,
        when: Json(when),
        outcome,
        approvals,
        stages: Json(stages),
    })
}

pub fn retire(tx: &Tx, actor: &str, name: &str) -> Result<Policy> {
    let live: Policy = tx
        .row(&format!("{SELECT} WHERE name = $1 AND state = 'published'"), &[&name])?
        .ok_or_else(|| no_such("policy", name))?;
    supersede(tx, name)?;
    tx.audit(Some(actor), Audited::PolicyRetired, name, json!({"version": live.version}))?;
    Ok(Policy { state: VersionState::Superseded, ..live })
}

fn supersede(tx: &Tx, name: &str) -> Result {
    tx.execute("UPDATE policy_versions SET state = 'superseded' WHERE name = $1 AND state = 'published'", &[&name])
}

pub fn list(tx: &Tx, all: bool, paging: &Paging) -> Result<Page<response::Policy>> {
    let filter = "WHERE ($1 = 1 OR state = 'published') AND id < $2 ORDER BY id DESC LIMIT $3";
    let policies: Vec<Policy> = tx.rows(&format!("{SELECT} {filter}"), &[&all, &paging.below(), &paging.fetch()])?;
    Ok(paging.page(policies.into_iter().map(Into::into).collect(), |policy: &response::Policy| policy.id))
}

pub(crate) fn by_ids(tx: &Tx, ids: &[PolicyId]) -> Result<Vec<Policy>> {
    tx.rows(&format!("{SELECT} WHERE id IN (SELECT value FROM json_each($1)) ORDER BY name"), &[&Json(ids)])
}

struct LivePolicies(Vec<Policy>);

impl Snapshot for LivePolicies {
    fn load(tx: &Tx) -> Result<Self> {
        tx.rows(&format!("{SELECT} WHERE state = 'published' ORDER BY name"), &[]).map(Self)
    }
}

/// The live policies that match a send. The derived conditions are fetched only if one of the rest could match.
pub(crate) fn matching(tx: &Tx, draft: &Draft, mailbox: &str, author: &Principal, case: CaseId) -> Result<Vec<Policy>> {
    let mut policies = tx.snapshot::<LivePolicies>()?.0.clone();
    let has_model_text = draft.options.0.has_model_text;
    policies.retain(|policy| {
        let when = &policy.when.0;
        policy.model_text().is_none_or(|wanted| wanted == has_model_text)
            && when.mailbox.as_ref().is_none_or(|named| named.names().iter().any(|named| named == mailbox))
            && when.is_reply.is_none_or(|is_reply| is_reply == draft.parent_id.is_some())
    });
    let mut by_this_author = Vec::new();
    for policy in policies {
        let is_theirs = teams::expand(tx, policy.when.0.actors())?.contains(&author.name);
        by_this_author.extend((is_theirs || policy.when.0.actor.is_none()).then_some(policy));
    }
    let mut policies = by_this_author;
    if policies.iter().any(|policy| policy.when.0.label.is_some()) {
        let labels = Case::get(tx, case)?.labels.0;
        let has_any = |wanted: &AnyOf| wanted.names().iter().any(|label| labels.contains(label));
        policies.retain(|policy| policy.when.0.label.as_ref().is_none_or(has_any));
    }
    if policies.iter().any(|policy| policy.when.0.recipient_external.is_some()) {
        let ours = mailboxes::domains(tx)?;
        let is_external = draft
            .recipients
            .0
            .envelope()
            .iter()
            .any(|recipient| !ours.contains(&address::fold(&address::ascii_domain(address::domain(recipient)))));
        policies.retain(|policy| policy.when.0.recipient_external.is_none_or(|wanted| wanted == is_external));
    }
    if policies.iter().any(|policy| policy.when.0.org_daily_volume_min.is_some()) {
        let volume = breakers::sent_today(tx)?;
        policies.retain(|policy| policy.when.0.org_daily_volume_min.is_none_or(|least| volume >= least));
    }
    Ok(policies)
}

pub fn all_live(tx: &Tx) -> Result<Vec<Policy>> {
    Ok(tx.snapshot::<LivePolicies>()?.0.clone())
}

pub fn live_names(tx: &Tx) -> Result<Vec<String>> {
    Ok(tx.snapshot::<LivePolicies>()?.0.iter().map(|policy| policy.name.clone()).collect())
}

/// The live policies that let a Butler send unattended.
pub fn unattended_for(tx: &Tx, butler: &str) -> Result<Vec<Policy>> {
    let is_for_it =
        |it: &Policy| it.outcome == PolicyOutcome::Unattended && it.when.0.actors().iter().any(|actor| actor == butler);
    Ok(all_live(tx)?.into_iter().filter(is_for_it).collect())
}

/// The number and the text of a policy's live version.
pub fn live_source(tx: &Tx, name: &str) -> Result<Option<(Option<u32>, String)>> {
    tx.row("SELECT version, source_text FROM policy_versions WHERE name = $1 AND state = 'published'", &[&name])
}

pub fn source(tx: &Tx, name: &str, version: u32) -> Result<Option<String>> {
    tx.row("SELECT source_text FROM policy_versions WHERE name = $1 AND version = $2", &[&name, &version])
}

pub fn history(tx: &Tx, name: &str) -> Result<Vec<response::DocumentVersion>> {
    let sql = "SELECT version, state = 'published', (SELECT email FROM users WHERE id = published_by), published_at
               FROM policy_versions WHERE name = $1 ORDER BY version DESC";
    Ok(tx.rows(sql, &[&name])?.into_iter().map(mailda_versions::frozen::to_document_version).collect())
}
