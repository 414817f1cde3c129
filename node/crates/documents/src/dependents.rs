//! Keeps a change to one document from breaking a Butler, a Template, a Sorter or a policy that is live.

use butler_ast::wording::quote;
use contract::{
    DocumentKind, Refusal,
    response::{ButlerSummary, Missing},
};
use mailda_base::error::{Error, Result, conflict};
use mailda_outbound::{policies, stages};
use mailda_store::Tx;
use mailda_versions::{
    LIVE, checking, frozen,
    frozen::{sorters::Sorter, templates},
    needs::Needs,
};

/// What was live before the change, with what it lacked then.
pub(crate) struct Dependents {
    butlers: Vec<Dependent>,
    misread_fields: Vec<(String, Missing)>,
    unsatisfiable: Vec<(String, Refusal)>,
    lacked_by_sorters: Vec<(String, Missing)>,
}

/// Each after the name of the live Sorter that lacks it.
fn lacked_by_sorters(tx: &Tx) -> Result<Vec<(String, Missing)>> {
    let mut all = Vec::new();
    for sorter in frozen::all_live::<Sorter>(tx, DocumentKind::Sorter)? {
        all.extend(crate::sorters::missing(tx, &sorter)?.into_iter().map(|it| (sorter.metadata.name.clone(), it)));
    }
    Ok(all)
}

/// The live policies whose teams are too small, each with why.
fn unsatisfiable(tx: &Tx) -> Result<Vec<(String, Refusal)>> {
    let mut all = Vec::new();
    for policy in policies::all_live(tx)?.into_iter().filter(|policy| !policy.stages.0.is_empty()) {
        match stages::require_enough_people(tx, &policy.stages.0, &policy.when.0) {
            Err(Error::Refused(refusal)) => all.push((policy.name, *refusal)),
            outcome => outcome?,
        }
    }
    Ok(all)
}

/// Each after the name of the live Template that has it.
fn misread_fields(tx: &Tx) -> Result<Vec<(String, Missing)>> {
    let mut all = Vec::new();
    for template in templates::all(tx)? {
        all.extend(template.misread_fields(tx)?.into_iter().map(|it| (template.metadata.name.clone(), it.into())));
    }
    Ok(all)
}

struct Dependent {
    butler: ButlerSummary,
    publisher: Option<String>,
    needs: Needs,
    lacked: Vec<Missing>,
}

impl Dependents {
    pub(crate) fn now(tx: &Tx) -> Result<Self> {
        let mut all = Vec::new();
        for butler in mailda_versions::all_butlers(tx)?.into_iter().filter(|butler| butler.live_version.is_some()) {
            let live = mailda_versions::source(tx, &butler, LIVE)?;
            // One that cannot be read is broken already, and must not stand in the way of its mending.
            let Ok(checked) = checking::recheck(&butler, &live) else { continue };
            let needs = Needs::of(checked);
            let publisher = live.version.published_by;
            all.push(Dependent { lacked: needs.missing(tx, &butler, publisher.as_deref())?, butler, publisher, needs });
        }
        Ok(Self {
            butlers: all,
            misread_fields: misread_fields(tx)?,
            lacked_by_sorters: lacked_by_sorters(tx)?,
            unsatisfiable: unsatisfiable(tx)?,
        })
    }

    /// One that has been replaced or retired meanwhile is no concern.
    pub(crate) fn require_unharmed(&self, tx: &Tx) -> Result {
        for Dependent { butler, publisher, needs, lacked } in &self.butlers {
            if mailda_versions::butler(tx, &butler.name)?.live_version != butler.live_version {
                continue;
            }
            if let Some(new) =
                needs.missing(tx, butler, publisher.as_deref())?.into_iter().find(|missing| !lacked.contains(missing))
            {
                return Err(conflict(
                    "E_BUTLER_NEEDS_IT",
                    format!("this would break the live Butler {}: {}", quote(&butler.name), new.what),
                    "Its runs would be refused or fail, on customers' mail. Nothing was changed.",
                    "Change the Butler in the same `apply`, or first retire it or have another administrator adopt it.",
                ));
            }
        }
        if let Some((name, new)) = lacked_by_sorters(tx)?.into_iter().find(|it| !self.lacked_by_sorters.contains(it)) {
            return Err(conflict(
                "E_SORTER_NEEDS_IT",
                format!("this would break the live Sorter {}: {}", quote(&name), new.what),
                "It would pick what cannot be used. Nothing was changed.",
                "Change the Sorter in the same `apply`, or first retire it.",
            ));
        }
        let was_satisfiable = |(name, _): &(String, Refusal)| self.unsatisfiable.iter().all(|(old, _)| old != name);
        if let Some((name, mut refusal)) = unsatisfiable(tx)?.into_iter().find(was_satisfiable) {
            refusal.what = format!("this would break the live policy {}: {}", quote(&name), refusal.what);
            return Err(refusal.into());
        }
        let is_new = |(name, new): &(String, Missing)| {
            !self.misread_fields.iter().any(|(template, old)| template == name && old.what == new.what)
        };
        match misread_fields(tx)?.into_iter().find(is_new) {
            None => Ok(()),
            Some((name, new)) => Err(conflict(
                "E_TEMPLATE_NEEDS_IT",
                format!("this would break the live Template {}: {}", quote(&name), new.what),
                "Its replies would fail, or say the wrong thing. Nothing was changed.",
                "Change the Template in the same `apply`, or first retire it.",
            )),
        }
    }
}
