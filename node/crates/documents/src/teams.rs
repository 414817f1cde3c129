//! The Team document.

use crate::{
    frozen, kind,
    kind::{Checked, Kind, Source, read_as},
    mailboxes,
};
use contract::{DocumentKind, response::User};
use mailda_base::error::{Result, conflict};
use mailda_mime::address;
use mailda_outbound::policies;
use mailda_store::Tx;
use mailda_versions::frozen::{teams, teams::Team};

pub(crate) struct Teams;

impl Kind for Teams {
    fn word(&self) -> DocumentKind {
        DocumentKind::Team
    }

    fn schema(&self) -> serde_json::Value {
        kind::schema_of::<Team>(self.word())
    }

    fn read(&self, source: &Source) -> Result<Box<dyn Checked>> {
        let team: Team = read_as(source, self.word())?;
        for (place, member) in team.members.iter().enumerate() {
            source.at(&["members", &place.to_string()], address::require(member))?;
        }
        if team.metadata.name != team.metadata.name.to_lowercase() {
            return Err(source.document().fault(&["metadata", "name"], "a team's name is in lower case"));
        }
        Ok(Box::new(team))
    }

    fn retire(&self, tx: &Tx, actor: &User, name: &str) -> Result {
        let names_it = |policy: &policies::Policy| {
            let is_an_actor =
                policy.when.0.actors().iter().any(|actor| teams::named_by(actor).as_deref() == Some(name));
            is_an_actor || policy.stages.0.iter().any(|stage| stage.team == name)
        };
        let policy = policies::all_live(tx)?.into_iter().find(names_it).map(|it| format!("the policy `{}`", it.name));
        match policy.or(mailboxes::first_naming(tx, name)?) {
            None => frozen::retire(tx, actor, self.word(), name),
            Some(user) => Err(conflict(
                "E_TEAM_IN_USE",
                format!("{user} names the team `{name}`"),
                "It would stand for nobody there. Nothing was changed.",
                "Change that document first, or in the same `apply`.",
            )),
        }
    }
}

impl Checked for Team {
    fn name(&self) -> String {
        self.metadata.name.clone()
    }

    fn publish(&self, tx: &Tx, actor: &User, source: &Source) -> Result {
        mailboxes::as_users(tx, &actor.email, source, "members", &self.members)?;
        mailboxes::following_teams(tx, actor, || frozen::publish(tx, actor, DocumentKind::Team, &self.name(), source))
    }
}
