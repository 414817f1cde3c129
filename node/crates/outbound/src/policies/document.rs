//! A policy's document, which is read strictly.

use butler_ast::{Finding, Format};
use contract::PolicyOutcome;
use mailda_base::{document::Document, error::Result};
use mailda_directory::mailboxes;
use mailda_rules::gates::stages::Stage;
use mailda_versions::frozen::teams;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeSet;

pub const API_VERSIONS: [&str; 2] = ["mailda/v1", "mailda/v2"];

/// A rule about what may be sent.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct Written {
    api_version: String,
    kind: String,
    pub metadata: Metadata,
    #[serde(default)]
    pub(super) when: Conditions,
    pub(super) outcome: PolicyOutcome,
    /// How many must approve, with `require_approval`. By default, one.
    pub(super) approvals: Option<u32>,
    /// In place of `approvals`: the teams that must approve, in order. A person counts for one stage only.
    #[serde(default)]
    pub(super) stages: Vec<Stage>,
    /// With `unattended`: also cover sends that may hold a model's words.
    #[serde(default, rename = "model_text")]
    model_text: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Metadata {
    pub name: String,
}

/// Every one that is given must hold.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Conditions {
    /// The author: a Butler's name, a user's address or `team:NAME`, or a list of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actor: Option<AnyOf>,
    /// The mailbox that it is from, or a list of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mailbox: Option<AnyOf>,
    /// A label that its case has, or a list of which it has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<AnyOf>,
    /// Whether it answers a message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_reply: Option<bool>,
    /// Whether any recipient's domain is none of the Node's mailboxes'.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recipient_external: Option<bool>,
    /// At least so many recipients have been sent to this UTC day.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub org_daily_volume_min: Option<u64>,
    /// Whether it may hold a model's words. Without this, an `unattended` policy covers only what holds none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) model_text: Option<bool>,
    /// The document's own `model_text`, which is stored among its conditions.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[schemars(skip)]
    pub(super) or_model_text: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a condition of this kind is a name, or a list of names")]
pub enum AnyOf {
    One(String),
    Several(Vec<String>),
}

impl AnyOf {
    pub fn names(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Several(names) => names,
        }
    }

    /// In one order and without repeats, so that two which mean the same are equal.
    pub(super) fn respelt(
        condition: &Option<Self>,
        spell: impl FnMut(&String) -> Result<String>,
    ) -> Result<Option<Self>> {
        let Some(condition) = condition else { return Ok(None) };
        let names = Vec::from_iter(condition.names().iter().map(spell).collect::<Result<BTreeSet<_>>>()?);
        Ok(Some(<[String; 1]>::try_from(names).map_or_else(Self::Several, |[name]| Self::One(name))))
    }
}

impl Conditions {
    pub fn actors(&self) -> &[String] {
        self.actor.as_ref().map_or(&[], AnyOf::names)
    }
}

impl Written {
    pub fn when(&self) -> &Conditions {
        &self.when
    }

    pub fn stages(&self) -> &[Stage] {
        &self.stages
    }

    pub fn says_the_same_as(&self, other: &Self) -> bool {
        let meaning = |Self { when, outcome, approvals, stages, .. }: &Self| {
            let spelt = |names| AnyOf::respelt(names, |name| Ok(mailboxes::key(name))).unwrap_or_default();
            let when = Conditions { actor: spelt(&when.actor), mailbox: spelt(&when.mailbox), ..when.clone() };
            (when, *outcome, *approvals, stages.clone())
        };
        meaning(self) == meaning(other)
    }
}

fn malformed(what: String) -> Finding {
    Finding::new(
        "E_POLICY_MALFORMED",
        what,
        "A policy is read strictly: a condition that was ignored would match more mail than was meant.",
        "It has `apiVersion: mailda/v1`, `kind: Policy`, `metadata: {name}`, `when` (any of `actor`, \
         `mailbox`, `label`, `is_reply`, \
         `recipient_external`, `model_text` and `org_daily_volume_min`), `outcome`, \
         and `approvals` or `stages` with `require_approval`.",
    )
}

/// Refuses what can be seen to be wrong without a Node.
pub fn parse(source: &str, format: Format) -> Result<Written> {
    let document = Document { source, format, malformed };
    let (mut policy, value): (Written, Value) = (document.read()?, document.read()?);
    if let Some((key, _)) = value["when"].as_object().into_iter().flatten().find(|(_, condition)| condition.is_null()) {
        return Err(document.fault(&["when", key], format!("the condition `{key}` has no value")));
    }
    if let Some((key, _)) = value["when"].as_object().into_iter().flatten().find(|(_, names)| **names == json!([])) {
        return Err(
            document.fault(&["when", key], format!("`{key}` is an empty list, so the policy would never match"))
        );
    }
    let labels = AnyOf::respelt(&policy.when.label, |label| mailda_rules::labels::require(label));
    policy.when.label = labels.map_err(|error| document.place(&["when", "label"], error))?;
    policy.stages.iter_mut().for_each(|stage| stage.team = teams::bare_name(&stage.team));
    let is_staged = value.get("stages").is_some();
    let names_people = |name: &String| mailda_directory::names_a_user(name) || teams::named_by(name).is_some();
    let asks_approval = policy.outcome == PolicyOutcome::RequireApproval;
    let faults = [
        (
            !API_VERSIONS.contains(&&*policy.api_version) || policy.kind != "Policy",
            "kind",
            "this is not a `Policy` of `mailda/v1` or `mailda/v2`",
        ),
        (policy.metadata.name.trim().is_empty(), "metadata", "`metadata.name` is empty"),
        (
            policy.model_text && policy.outcome != PolicyOutcome::Unattended,
            "model_text",
            "only `unattended` takes `model_text` here; as a condition it goes under `when`",
        ),
        (policy.approvals == Some(0), "approvals", "`approvals` is 0"),
        (policy.approvals.is_some() && !asks_approval, "approvals", "only `require_approval` takes `approvals`"),
        (is_staged && !asks_approval, "stages", "only `require_approval` takes `stages`"),
        (is_staged && policy.approvals.is_some(), "approvals", "a policy gives `approvals` or `stages`, and not both"),
        (is_staged && policy.stages.is_empty(), "stages", "`stages` is empty"),
        (policy.stages.iter().any(|stage| stage.count == 0), "stages", "a stage's `count` is 0"),
        (
            policy.outcome == PolicyOutcome::Unattended
                && (policy.when.actor.is_none() || policy.when.actors().iter().any(names_people)),
            "outcome",
            "`unattended` must name a Butler as its `actor`",
        ),
    ];
    if let Some((_, key, what)) = faults.into_iter().find(|(holds, ..)| *holds) {
        return Err(document.fault(&[key], what));
    }
    policy.when.or_model_text = policy.model_text;
    let in_stages = policy.stages.iter().map(|stage| stage.count).reduce(u32::saturating_add);
    policy.approvals = Some(policy.approvals.or(in_stages).unwrap_or(asks_approval.into()));
    Ok(policy)
}
