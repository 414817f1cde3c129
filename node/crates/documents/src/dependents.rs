//! Keeps a change to one document from breaking a Butler that is live.

use butler_ast::wording::quote;
use contract::response::{ButlerSummary, Missing};
use mailda_base::error::{Result, conflict};
use mailda_store::Tx;
use mailda_versions::{LIVE, checking, needs::Needs};

/// Each live Butler, with what it lacked before the change.
pub(crate) struct Dependents(Vec<Dependent>);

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
        Ok(Self(all))
    }

    /// One that has been replaced or retired meanwhile is no concern.
    pub(crate) fn require_unharmed(&self, tx: &Tx) -> Result {
        for Dependent { butler, publisher, needs, lacked } in &self.0 {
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
        Ok(())
    }
}
