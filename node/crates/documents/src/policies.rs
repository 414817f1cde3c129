//! Policies, as one kind of document among the others.

use crate::kind::{Checked, CurrentDocument, Kind, Source};
use butler_ast::Format;
use contract::{
    DocumentKind,
    response::{DocumentVersion, Missing, User},
};
use mailda_base::error::Result;
use mailda_outbound::{gates, policies, stages};
use mailda_store::Tx;
use mailda_versions::frozen::teams;
use serde_json::{Value, json};

pub(crate) struct Policies;

/// A policy's notation is not stored.
fn source(text: String) -> Source {
    let is_json = butler_ast::read_value(&text, Format::Json).is_ok();
    Source { format: if is_json { Format::Json } else { Format::Yaml }, text }
}

impl Kind for Policies {
    fn word(&self) -> DocumentKind {
        DocumentKind::Policy
    }

    fn schema(&self) -> Value {
        let mut schema = crate::kind::schema_of::<policies::Written>(self.word());
        schema["properties"]["apiVersion"] = json!({"enum": policies::API_VERSIONS});
        schema
    }

    fn read(&self, source: &Source) -> Result<Box<dyn Checked>> {
        Ok(Box::new(policies::parse(&source.text, source.format)?))
    }

    fn names(&self, tx: &Tx) -> Result<Vec<String>> {
        policies::live_names(tx)
    }

    fn standing(&self, tx: &Tx, name: &str) -> Result<Option<CurrentDocument>> {
        let live = policies::live_source(tx, name)?;
        Ok(live.map(|(version, text)| CurrentDocument { version, source: source(text) }))
    }

    fn version(&self, tx: &Tx, name: &str, number: u32) -> Result<Option<Source>> {
        Ok(policies::source(tx, name, number)?.map(source))
    }

    fn history(&self, tx: &Tx, name: &str) -> Result<Vec<DocumentVersion>> {
        policies::history(tx, name)
    }

    fn retire(&self, tx: &Tx, actor: &User, name: &str) -> Result {
        policies::retire(tx, &actor.email, name).and_then(|_| gates::drop_needless_approvals(tx))
    }
}

impl Checked for policies::Written {
    fn name(&self) -> String {
        self.metadata.name.clone()
    }

    /// A new version of a hold stops sends that were released, which a new comment must not.
    fn differs(&self, _: &Source, standing: &Source) -> bool {
        let text = butler_ast::host::as_published(&standing.text, standing.format);
        !policies::parse(&text, standing.format).is_ok_and(|live| live.says_the_same_as(self))
    }

    /// It may name users, whom only a Node knows.
    fn cross_check(&self, tx: &Tx, _: &User, source: &Source) -> Result {
        let mut teams = self.when().actors().iter().filter_map(|actor| teams::named_by(actor));
        source.at(&["when", "actor"], teams.try_for_each(|team| teams::members(tx, &team).map(drop)))?;
        source.at(&["stages"], stages::require_enough_people(tx, self.stages(), self.when()))
    }

    fn missing(&self, tx: &Tx) -> Result<Vec<Missing>> {
        stages::missing_approvers(tx, self.stages(), self.when())
    }

    fn require_none_of(&self, butlers: &[&str], source: &Source) -> Result {
        let actor = self.when().actors().iter().find(|actor| butlers.contains(&actor.as_str()));
        source.at(&["when", "actor"], actor.map_or(Ok(()), |actor| Err(policies::for_a_retired_butler(actor))))
    }

    fn publish(&self, tx: &Tx, actor: &User, source: &Source) -> Result {
        source.at(&["stages"], stages::require_enough_people(tx, self.stages(), self.when()))?;
        source.at(&["when"], policies::publish(tx, actor, &source.text, source.format))?;
        gates::drop_needless_approvals(tx)
    }
}
