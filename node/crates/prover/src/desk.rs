//! All that a proof needs to know of a desk. Its caller loads it.

use butler_ast::v2::Event;
use contract::PolicyOutcome;
use jiff::tz::TimeZone;
use mailda_language::{
    program::Program,
    promise::Formulas,
    template,
    trust::{self, Use},
    value::Value,
};
use mailda_mime::address;
use mailda_rules::{gates::stages::Stage, profile::Profile};
use serde::Serialize;
use std::collections::BTreeMap;

pub struct Desk {
    pub mailboxes: Vec<Mailbox>,
    pub butlers: Vec<Butler>,
    pub policies: Vec<Policy>,
    /// By what a step calls it, such as `closed` or `closed@2`.
    pub templates: BTreeMap<String, Template>,
    /// By `CONNECTOR.OPERATION`, or by a model's name.
    pub operations: BTreeMap<String, Operation>,
    pub sorters: BTreeMap<String, Sorter>,
    pub contacts: BTreeMap<String, Contact>,
    /// By `CONNECTOR.HOOK`.
    pub hooks: BTreeMap<String, Hook>,
    /// Each one's members, by its name.
    pub teams: BTreeMap<String, Vec<String>>,
    pub org: Value,
    pub time_zone: TimeZone,
}

#[derive(Clone, Serialize)]
pub struct Mailbox {
    pub address: String,
    /// With its aliases.
    pub addresses: Vec<String>,
    /// The users who hold `send.propose` on it.
    pub members: Vec<String>,
    /// The users who hold `approval.decide`.
    pub approvers: Vec<String>,
    /// Which of its addresses it sends from, if that is known.
    pub sender: Option<String>,
    pub profile: Profile,
}

pub struct Butler {
    pub program: Program,
    pub standing: Standing,
    /// What can be in each node's content.
    pub(crate) ingredients: BTreeMap<usize, Vec<Use>>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum Standing {
    Active,
    Paused,
    /// It or its publisher lacks a grant that it declares.
    LacksGrants,
}

/// Each condition that is given must hold.
#[derive(Clone, PartialEq, Serialize)]
pub struct Policy {
    /// Each of these three holds if any of its names does.
    pub actor: Option<Vec<String>>,
    pub mailbox: Option<Vec<String>>,
    pub label: Option<Vec<String>>,
    pub is_reply: Option<bool>,
    pub recipient_external: Option<bool>,
    pub least_daily_volume: Option<u64>,
    pub model_text: Option<bool>,
    pub outcome: PolicyOutcome,
    pub approvals: u32,
    pub stages: Vec<Stage>,
}

pub struct Template {
    pub compiled: template::Template,
    /// Each after its language.
    pub translations: Vec<(String, template::Template)>,
    pub params: Vec<String>,
    pub mailboxes: Vec<String>,
    /// Its document, in lower case.
    pub text: String,
}

/// An operation of a Connector, or a Model.
#[derive(Clone, Default, Serialize)]
pub struct Operation {
    pub mailboxes: Vec<String>,
    pub changes_anything: bool,
    pub is_safe_to_repeat: bool,
    pub can_be_aimed: bool,
    pub needs_correspondent: bool,
    /// The parameters that go into its path.
    pub in_path: Vec<String>,
    /// Those that go into its query even if it is no GET.
    pub in_query: Vec<String>,
    /// What its document says of how it is called. Two calls are the same only if this is.
    pub definition: String,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Hook {
    pub mailboxes: Vec<String>,
    /// The dotted path of its correspondent in a payload.
    pub correspondent: Option<String>,
    /// What its document says of how it finds a case.
    pub finds: String,
}

#[derive(Clone, Serialize)]
pub struct Sorter {
    pub mailboxes: Vec<String>,
    /// The names of its Templates, or its labels.
    pub answers: Vec<String>,
    pub has_templates: bool,
    /// All else that bears on what it says. Two sortings are the same only if this is.
    pub definition: String,
}

#[derive(Clone, Serialize)]
pub struct Contact {
    pub address: String,
    pub mailboxes: Vec<String>,
}

pub struct Promise {
    pub name: String,
    pub mailboxes: Vec<String>,
    pub trigger: Event,
    pub formulas: Formulas,
    /// Whether the claim must always hold, or never.
    pub is_always: bool,
    /// Whether it must hold while members are away.
    pub absences: bool,
}

impl Butler {
    pub fn new(program: Program, standing: Standing) -> Self {
        Self { ingredients: trust::ingredients(&program), program, standing }
    }

    pub fn name(&self) -> &str {
        self.program.butler.name()
    }

    pub(crate) fn listens(&self, mailbox: &Mailbox, trigger: Event) -> bool {
        self.program.butler.trigger().events.contains(&trigger)
            && mailbox.is_among(self.program.butler.trigger_mailboxes())
    }
}

impl Mailbox {
    pub fn has_address(&self, name: &str) -> bool {
        address::spellings(name).iter().any(|spelling| self.addresses.contains(spelling))
    }

    pub fn is_among(&self, names: &[String]) -> bool {
        names.iter().any(|name| self.has_address(name))
    }
}

impl Desk {
    pub fn mailbox(&self, name: &str) -> Option<&Mailbox> {
        self.mailboxes.iter().find(|mailbox| mailbox.has_address(name))
    }
}
