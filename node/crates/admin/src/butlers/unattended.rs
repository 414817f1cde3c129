//! "Let this rule's replies leave by themselves", which is an `unattended` policy for that one Butler.

use crate::{setup::stored, visit::Visit, widgets};
use contract::{
    DocumentKind, PolicyOutcome,
    request::{PolicyList, PolicyRetire},
    response::Policy,
};
use mailda_base::error::Result;
use maud::{Markup, html};
use serde_json::json;

/// Such a policy is named after its Butler, with this.
pub(crate) const SUFFIX: &str = ", by itself";

/// The live policies that let a Butler's replies leave, by name.
#[derive(Default)]
pub(crate) struct UnattendedPolicies {
    /// Those that are about this Butler and nothing else.
    own: Vec<String>,
    /// Those that name others too, or have further conditions.
    shared: Vec<String>,
}

impl UnattendedPolicies {
    pub(crate) fn of(visit: &Visit, butler: &str) -> Result<Self> {
        let names_it = |policy: &Policy| {
            let actor = &policy.when["actor"];
            let is_named = actor == butler || actor.as_array().is_some_and(|actors| actors.contains(&json!(butler)));
            policy.outcome == PolicyOutcome::Unattended && is_named
        };
        let policies = whole_list!(visit, PolicyList::new())?.into_iter().filter(names_it);
        let (own, shared): (Vec<_>, Vec<_>) = policies.partition(|policy| policy.when == json!({"actor": butler}));
        let names = |policies: Vec<Policy>| policies.into_iter().map(|policy| policy.name).collect();
        Ok(Self { own: names(own), shared: names(shared) })
    }

    pub(crate) fn is_given(&self) -> bool {
        !self.own.is_empty()
    }

    /// A switch could not tell the truth about such a policy, and must not change it.
    pub(crate) fn is_set_elsewhere(&self) -> bool {
        !self.shared.is_empty()
    }

    pub(crate) fn in_words(&self) -> Markup {
        html! {
            @for name in self.shared.iter().chain(&self.own) {
                "The policy " a href=(widgets::editor_page(DocumentKind::Policy, Some(name))) { bdi { (name) } }
                " says when its replies leave by themselves. "
            }
        }
    }
}

/// What the address of a draft's page asks for, if it says.
pub(super) fn asked(visit: &Visit) -> Option<bool> {
    visit.query.get("alone").map(|asked| asked == "on")
}

pub(super) fn set(visit: &Visit, butler: &str, is_given: bool) -> Result {
    let leave = UnattendedPolicies::of(visit, butler)?;
    if !is_given {
        return leave.own.iter().try_for_each(|policy| visit.call(PolicyRetire::new(policy)).map(drop));
    }
    if leave.is_given() {
        return Ok(());
    }
    let keys = json!({"when": {"actor": butler}, "outcome": PolicyOutcome::Unattended});
    stored::write(visit, DocumentKind::Policy, &format!("{butler}{SUFFIX}"), true, &keys)
}
