//! Butlers, as one kind of document among the others. Applying one leaves anyone's draft of it alone.

use crate::kind::{Checked, CurrentDocument, Kind, Source, refuse_at_their_lines};
use butler_ast::{Finding, SourceMap};
use contract::{
    DocumentKind, Relation,
    response::{DocumentVersion, Missing, User},
};
use mailda_base::error::{Result, conflict};
use mailda_directory::grants;
use mailda_outbound::policies;
use mailda_store::Tx;
use mailda_versions::{LIVE, checking, frozen::templates, needs::Needs, publishing};

pub(crate) struct Butlers;

fn stored(tx: &Tx, name: &str, which: &str) -> Result<Option<CurrentDocument>> {
    let found = mailda_versions::find_butler(tx, name)?
        .map_or(Ok(None), |butler| mailda_versions::find_source(tx, butler.id, which))?;
    Ok(found.map(|found| CurrentDocument {
        version: found.version.version,
        source: Source { format: found.format(), text: found.text },
    }))
}

impl Kind for Butlers {
    fn word(&self) -> DocumentKind {
        DocumentKind::Butler
    }

    fn schema(&self) -> serde_json::Value {
        butler_ast::host::schema_of_either()
    }

    fn read(&self, source: &Source) -> Result<Box<dyn Checked>> {
        let checked = source.at(&["metadata", "name"], checking::Checked::new(&source.text, source.format))?;
        Ok(Box::new(Valid { needs: Needs::of(checked.butler.clone()), checked }))
    }

    fn names(&self, tx: &Tx) -> Result<Vec<String>> {
        Ok(mailda_versions::all_butlers(tx)?
            .into_iter()
            .filter(|butler| butler.live_version.is_some())
            .map(|butler| butler.name)
            .collect())
    }

    fn standing(&self, tx: &Tx, name: &str) -> Result<Option<CurrentDocument>> {
        stored(tx, name, LIVE)
    }

    fn version(&self, tx: &Tx, name: &str, number: u32) -> Result<Option<Source>> {
        Ok(stored(tx, name, &number.to_string())?.map(|stored| stored.source))
    }

    fn history(&self, tx: &Tx, name: &str) -> Result<Vec<DocumentVersion>> {
        mailda_versions::published_history(tx, name)
    }

    /// A later Butler of the same name must not find leave to send unattended. A policy that restricts it stays, for
    /// the runs that it has yet to finish.
    fn retire(&self, tx: &Tx, actor: &User, name: &str) -> Result {
        for policy in policies::unattended_for(tx, name)? {
            let mut others = policy.when.0.actors().iter().filter(|actor| *actor != name);
            let is_live = |other: &String| stored(tx, other, LIVE).is_ok_and(|live| live.is_some());
            if let Some(other) = others.find(|other| is_live(other)) {
                return Err(conflict(
                    "E_BUTLER_IN_POLICY",
                    format!("the policy `{}` lets `{name}` send unattended, and `{other}` too", policy.name),
                    "It would lie in wait for whichever Butler next took that name, and the others still need it.",
                    "Take the Butler out of its `actor` first. To stop the Butler at once, pause it.",
                ));
            }
            policies::retire(tx, &actor.email, &policy.name)?;
        }
        publishing::retire(tx, actor, &mailda_versions::butler(tx, name)?)
    }
}

struct Valid {
    checked: checking::Checked,
    needs: Needs,
}

impl Checked for Valid {
    fn name(&self) -> String {
        self.checked.butler.name().into()
    }

    fn warnings(&self) -> Vec<Finding> {
        self.checked.warnings.clone()
    }

    fn publish(&self, tx: &Tx, actor: &User, source: &Source) -> Result {
        if self.needs.existing_mailboxes(tx)?.len() == self.needs.mailboxes.len() {
            refuse_at_their_lines(source, SourceMap::of_butler, self.needs.mistakes(tx, &self.name(), true)?)?;
        }
        source.at(&["trigger", "mailbox"], publishing::publish_at_once(tx, actor, &self.checked, &self.needs))
    }

    fn cross_check(&self, tx: &Tx, _: &User, source: &Source) -> Result {
        self.needs.templates().try_for_each(|reference| templates::stand_in(tx, reference))?;
        // Where no document lists the members, only a Node knows them.
        let mut are_members_known = true;
        for mailbox in self.needs.existing_mailboxes(tx)? {
            are_members_known &= !grants::holders(tx, mailbox.id, Relation::SendPropose)?.is_empty();
        }
        refuse_at_their_lines(source, SourceMap::of_butler, self.needs.mistakes(tx, &self.name(), are_members_known)?)
    }

    fn mailboxes(&self) -> &[String] {
        &self.needs.mailboxes
    }

    fn grant(&self, tx: &Tx, actor: &User) -> Result<bool> {
        publishing::grant_ceiling(tx, actor, &mailda_versions::butler(tx, &self.name())?, &self.needs)
    }

    fn missing(&self, tx: &Tx) -> Result<Vec<Missing>> {
        let butler = mailda_versions::butler(tx, &self.name())?;
        self.needs.missing(tx, &butler, mailda_versions::source(tx, &butler, LIVE)?.version.published_by.as_deref())
    }
}
