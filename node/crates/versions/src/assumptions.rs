//! What a Butler's expressions take for granted: `org` values, members to assign, and the fields of a case.

use crate::{frozen::teams, needs::Unmet};
use butler_ast::wording::{did_you_mean, excerpt, list, quote};
use contract::{RefusalKind, Relation, names::shell_word};
use mailda_base::error::Result;
use mailda_directory::{grants, mailboxes, mailboxes::Mailbox, org, users};
use mailda_language::{
    lint::{
        assignees,
        assignees::{Assignee, Assignment},
        reads,
        reads::FieldRead,
        spot::Spot,
    },
    program::Program,
};
use mailda_mime::address;
use mailda_rules::profile::{Holds, Profile};
use mailda_store::Tx;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

pub(crate) struct Assumptions {
    org_keys: BTreeMap<String, Spot>,
    may_be_null: BTreeSet<String>,
    assignments: BTreeMap<Assignment, Spot>,
    field_reads: Vec<FieldRead>,
}

fn unmet(code: &str, what: String, why: &str, fix: String, spot: &Spot) -> Unmet {
    Unmet { refusal: RefusalKind::Invalid.refusal(code, what, why, fix), spot: spot.clone(), command: None }
}

impl Assumptions {
    pub(crate) fn of(program: &Program) -> Self {
        Self {
            org_keys: reads::required_org_keys(program),
            may_be_null: reads::org_keys_tested_for_null(program),
            assignments: assignees::known_in_advance(program),
            field_reads: reads::case_fields(program),
        }
    }

    pub(crate) fn unset_values(&self, values: &Value) -> Vec<Unmet> {
        let describe = |(key, spot): (&String, &Spot)| {
            let what = match org::get(values, key) {
                None => format!("`org.{key}` is not set"),
                Some(Value::Null) if !self.may_be_null.contains(key) => format!("`org.{key}` has no value"),
                Some(_) => return None,
            };
            let why = "A run that read it would fail, or act on nothing.";
            let fix = format!("Give `{key}` a value under `values` in the desk's Values document.");
            let command = Some(format!("mailda org set {key} VALUE"));
            Some(Unmet { command, ..unmet("E_NO_SUCH_KEY", what, why, fix, spot) })
        };
        self.org_keys.iter().filter_map(describe).collect()
    }

    /// One for each assignment that would be refused, since none of the people whom it names works any of the
    /// mailboxes. One that suits only some may be on a branch that only those reach, which `prove` can tell.
    pub(crate) fn non_members(&self, tx: &Tx, butler: &str, among: &[Mailbox], values: &Value) -> Result<Vec<Unmet>> {
        let Some(mailbox) = among.first() else { return Ok(Vec::new()) };
        let members = among.iter().map(|mailbox| grants::holders(tx, mailbox.id, Relation::SendPropose));
        let members = members.collect::<Result<Vec<_>>>()?.into_iter().flatten();
        let own_id = crate::find_butler(tx, butler)?.map(|butler| butler.id.to_string());
        let eligible: BTreeSet<_> = members.flat_map(|member| [member.id, member.name]).chain(own_id).collect();
        let mut found = Vec::new();
        for (assignment, spot) in &self.assignments {
            for names in candidates(assignment, values) {
                let people = teams::expand(tx, &Vec::from_iter(names.iter().map(|name| name.to_string())))?;
                if people.iter().any(|name| eligible.contains(&mailboxes::key(name))) {
                    continue;
                }
                let address = &mailbox.address;
                let (what, fix) = match names.first() {
                    Some(first) => (
                        format!("it assigns cases to {}, but no such user works {address}", list(names.clone())),
                        how_to_make_a_member(tx, first, address, &eligible)?,
                    ),
                    None => ("it assigns cases to an empty list".into(), format!("List a member of {address} there.")),
                };
                let why = "Only one of the mailbox's `members` can hold its cases, so the run would be refused.";
                found.push(unmet("E_NOT_A_MEMBER", what, why, fix, spot));
            }
        }
        Ok(found)
    }

    /// Reads that would always give null, and comparisons that could never hold.
    pub(crate) fn misread_fields(&self, mailboxes: &[Mailbox]) -> Vec<Unmet> {
        misread_everywhere(&self.field_reads, mailboxes)
    }
}

/// The reads that suit none of the mailboxes. A field that only some declare is null in the rest.
pub(crate) fn misread_everywhere(reads: &[FieldRead], mailboxes: &[Mailbox]) -> Vec<Unmet> {
    let everywhere = |read| {
        let faults: Option<Vec<_>> = mailboxes.iter().map(|mailbox| misread(read, &mailbox.profile.0)).collect();
        faults?.into_iter().next()
    };
    reads.iter().filter_map(everywhere).collect()
}

fn misread(FieldRead { name, compared_with, spot }: &FieldRead, profile: &Profile) -> Option<Unmet> {
    match (profile.field(name), compared_with) {
        (Err(error), None) => {
            let refusal = error.into_refusal();
            Some(unmet(&refusal.code, refusal.what, "It would always be null.", refusal.fix, spot))
        }
        (Ok((declared, field)), Some(text))
            if field.holds == Holds::Choice && !text.is_empty() && !field.of.contains(text) =>
        {
            let choices = || field.of.iter().map(String::as_str);
            let fix = format!("{}It is one of {}.", did_you_mean(text, choices()), list(choices()));
            let what = format!("the field `{declared}` is never {}", quote(text));
            Some(unmet("E_BAD_VALUE", what, "The mailbox declares its values.", fix, spot))
        }
        _ => None,
    }
}

/// Each group of people that it may choose among. What is not set, or is neither text nor a list of texts, gives none.
fn candidates<'a>(assignment: &'a Assignment, values: &'a Value) -> BTreeSet<Vec<&'a str>> {
    match assignment {
        Assignment::Among(assignees) => {
            let names = |assignee: &'a Assignee| match assignee {
                Assignee::Named(name) => Some(vec![name.as_str()]),
                Assignee::OrgKey(key) => names_in(org::get(values, key)?),
            };
            let groups: Option<Vec<_>> = assignees.iter().map(names).collect();
            groups.map(|groups| groups.concat()).into_iter().collect()
        }
        Assignment::FromTable(key) => {
            let table = org::get(values, key).and_then(Value::as_object);
            table.into_iter().flat_map(|table| table.values()).filter_map(names_in).collect()
        }
    }
}

fn names_in(value: &Value) -> Option<Vec<&str>> {
    match value {
        Value::Array(members) => members.iter().map(Value::as_str).collect(),
        value => Some(vec![value.as_str()?]),
    }
}

fn how_to_make_a_member(tx: &Tx, name: &str, mailbox: &str, members: &BTreeSet<String>) -> Result<String> {
    if let Some(team) = teams::named_by(name) {
        return Ok(match teams::members(tx, &team) {
            Ok(_) => format!("List `team:{team}` under that mailbox's `members`."),
            Err(error) => error.into_refusal().fix,
        });
    }
    if address::require(name).is_err() {
        let typed = name.trim().to_lowercase();
        let meant = members.iter().find(|member| member.contains('@') && address::local_part(member) == typed);
        let hint = meant.map(|member| format!("Did you mean {}? ", quote(member))).unwrap_or_default();
        let list = format!("mailda grant list --mailbox {}", shell_word(mailbox));
        return Ok(format!("{hint}Name a member by their address. `{list}` shows them."));
    }
    let grant = grants::command(&excerpt(name), Relation::SendPropose, mailbox);
    Ok(match users::find(tx, name)? {
        Some(user) if user.disabled => format!("{} has been disabled. Name another member in their place.", user.email),
        Some(_) => grant,
        None => format!("mailda user add {} && {grant}", shell_word(&excerpt(name))),
    })
}
