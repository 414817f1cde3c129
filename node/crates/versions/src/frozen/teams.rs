//! A Team: a named list of users, which `team:NAME` stands for in any list of people.

use crate::written;
use butler_ast::wording::{did_you_mean, quote};
use contract::DocumentKind;
use mailda_base::error::{Result, invalid};
use mailda_mime::address;
use mailda_store::{Json, Tx};
use std::collections::BTreeMap;

pub const PREFIX: &str = "team:";

written! {
    /// A named list of users, which `team:NAME` stands for in any list of people.
    Team {
        /// Their addresses. Those who are no users yet are added.
        pub members: Vec<String>,
    }
}

/// The team's name, if the text stands for one.
pub fn named_by(text: &str) -> Option<String> {
    text.trim().to_lowercase().strip_prefix(PREFIX).map(String::from)
}

/// For a key that takes nothing but a team, where the prefix may be left out.
pub fn bare_name(text: &str) -> String {
    named_by(text).unwrap_or_else(|| text.trim().to_lowercase())
}

impl Team {
    /// The addresses of those who are not disabled, in order.
    pub fn users(&self, tx: &Tx) -> Result<Vec<String>> {
        let sql = "SELECT email FROM users WHERE email IN (SELECT value FROM json_each($1)) AND is_disabled = 0
            ORDER BY email";
        tx.rows(sql, &[&Json(Vec::from_iter(self.members.iter().map(|member| address::fold(member))))])
    }
}

/// `None` if there is no such team. A step's price does not depend on whether it names one.
pub fn find(tx: &Tx, name: &str) -> Result<Option<Vec<String>>> {
    tx.off_the_meter(|| {
        let live = super::live(tx, DocumentKind::Team, name)?;
        live.map(|(_, source)| source.parse::<Team>()?.users(tx)).transpose()
    })
}

pub fn members(tx: &Tx, name: &str) -> Result<Vec<String>> {
    if let Some(members) = find(tx, name)? {
        return Ok(members);
    }
    let known = super::names(tx, DocumentKind::Team)?;
    let fix = did_you_mean(name, known.iter().map(String::as_str)) + "Apply a Team document of that name.";
    Err(invalid("E_NO_SUCH_TEAM", format!("there is no team {}", quote(name)), "It would stand for nobody.", fix))
}

/// With each team's members in its place. One that does not exist has none.
pub fn expand(tx: &Tx, people: &[String]) -> Result<Vec<String>> {
    let mut all = Vec::new();
    for person in people {
        match named_by(person) {
            Some(team) => all.extend(find(tx, &team)?.unwrap_or_default()),
            None => all.push(person.clone()),
        }
    }
    Ok(all)
}

/// Each one's members, by its name.
pub fn all(tx: &Tx) -> Result<BTreeMap<String, Vec<String>>> {
    let with_users = |team: Team| Ok((team.metadata.name.clone(), team.users(tx)?));
    tx.off_the_meter(|| super::all_live(tx, DocumentKind::Team)?.into_iter().map(with_users).collect())
}
