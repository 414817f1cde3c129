//! Companies, which claim customers by their domains. They are the organization's own words, and no content.

use super::addresses_near_company;
use crate::targets;
use budgets::COMPANY_MAX_DOMAINS;
use contract::{
    Refusal,
    response::{self, parts},
};
use mailda_base::error::{Result, conflict, invalid, no_such};
use mailda_directory::users;
use mailda_rules::customers as rules;
use mailda_store::{Json, Select, Tx, stored};
use std::collections::HashMap;

stored! {
    #[derive(Clone)]
    pub struct Company {
        key: String = "k.key",
        name: String = "k.name",
        tier: Option<String> = "k.tier",
        /// A user's address, unless they have been disabled.
        owner: Option<String> = "(SELECT email FROM users WHERE id = k.owner_id AND is_disabled = 0)",
    }
}

const SELECT: Select = Company::COLUMNS.of("companies k");

/// What is `None` stays as it is, and empty text clears.
#[derive(Default)]
pub struct Changes<'a> {
    pub add_domains: &'a [String],
    pub remove_domains: &'a [String],
    pub tier: Option<&'a str>,
    pub owner: Option<&'a str>,
}

impl Company {
    pub fn find(tx: &Tx, name: &str) -> Result<Option<Self>> {
        tx.row(&format!("{SELECT} WHERE k.key = $1"), &[&rules::company_key(name)])
    }

    pub fn named(tx: &Tx, name: &str) -> Result<Self> {
        Self::find(tx, name)?.ok_or_else(|| no_such("company", name))
    }

    /// The one that claims the first of these domains that any does.
    pub(super) fn claiming(tx: &Tx, domains: &[&str]) -> Result<Option<Self>> {
        let sql = format!(
            "SELECT {} FROM json_each($1) given CROSS JOIN company_domains d CROSS JOIN companies k
             WHERE d.domain = given.value AND k.key = d.company_key ORDER BY given.key LIMIT 1",
            Self::COLUMNS
        );
        tx.row(&sql, &[&Json(domains)])
    }

    /// Those with any of these keys, each under its key, and those that claim any of these domains, each under `@` and
    /// the domain.
    pub(super) fn all_of(tx: &Tx, keys: &[&String], domains: &[&str]) -> Result<HashMap<String, Self>> {
        let sql = format!(
            "SELECT k.key, {columns} FROM companies k WHERE k.key IN (SELECT value FROM json_each($1))
             UNION ALL SELECT '@' || d.domain, {columns} FROM company_domains d CROSS JOIN companies k
             WHERE d.domain IN (SELECT value FROM json_each($2)) AND k.key = d.company_key",
            columns = Self::COLUMNS
        );
        Ok(tx.rows::<(String, Self)>(&sql, &[&Json(keys), &Json(domains)])?.into_iter().collect())
    }

    /// The first so many whose keys come after one.
    pub fn after(tx: &Tx, key: &str, most: u32) -> Result<Vec<Self>> {
        tx.rows(&format!("{SELECT} WHERE k.key > $1 ORDER BY k.key LIMIT $2"), &[&key, &most])
    }

    pub fn add_unless_there(tx: &Tx, given: &str) -> Result<Self> {
        let unnamed = || invalid("E_BAD_VALUE", "the company has no name", "It is known by its name.", "Give one.");
        let name = rules::name(given)?.ok_or_else(unnamed)?;
        let sql = "INSERT INTO companies (key, name) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        tx.execute(sql, &[&rules::company_key(&name), &name])?;
        Self::named(tx, &name)
    }

    pub fn domains(&self, tx: &Tx) -> Result<Vec<String>> {
        tx.rows("SELECT domain FROM company_domains WHERE company_key = $1 ORDER BY domain", &[&self.key])
    }

    pub fn shown(self, tx: &Tx) -> Result<response::Company> {
        Ok(parts::Company { domains: self.domains(tx)?, name: self.name, tier: self.tier, owner: self.owner }.into())
    }

    pub fn change(&self, tx: &Tx, changes: &Changes) -> Result<Self> {
        let mut concerned = addresses_near_company(tx, &self.key)?;
        for given in changes.remove_domains {
            let sql = "DELETE FROM company_domains WHERE domain = $1 AND company_key = $2";
            tx.execute(sql, &[&rules::domain(given)?, &self.key])?;
        }
        changes.add_domains.iter().try_for_each(|given| self.claim(tx, given))?;
        if let Some(tier) = changes.tier {
            tx.execute("UPDATE companies SET tier = $2 WHERE key = $1", &[&self.key, &rules::tier(tier)?])?;
        }
        if let Some(owner) = changes.owner.map(str::trim) {
            let owner = if owner.is_empty() { None } else { Some(users::enabled(tx, owner)?.id) };
            tx.execute("UPDATE companies SET owner_id = $2 WHERE key = $1", &[&self.key, &owner])?;
        }
        concerned.extend(addresses_near_company(tx, &self.key)?);
        targets::follow_customers(tx, &concerned)?;
        Self::named(tx, &self.name)
    }

    fn claim(&self, tx: &Tx, given: &str) -> Result {
        let domain = rules::company_domain(given)?;
        match Self::claiming(tx, &[&domain])? {
            Some(holder) if holder.key == self.key => Ok(()),
            Some(holder) => Err(conflict(
                "E_DOMAIN_TAKEN",
                format!("{domain} is claimed by {}", holder.name),
                "A customer has one company.",
                "Take it from that company first, with `--remove-domain`.",
            )),
            None if self.domains(tx)?.len() >= COMPANY_MAX_DOMAINS.size() => {
                Err(Refusal::over_budget(COMPANY_MAX_DOMAINS, format!("{domain} is one too many"), "Give fewer.")
                    .into())
            }
            None => tx.insert("company_domains", &[("domain", &domain), ("company_key", &self.key)]),
        }
    }

    pub fn remove(&self, tx: &Tx) -> Result {
        let concerned = addresses_near_company(tx, &self.key)?;
        tx.execute("UPDATE customers SET company_key = NULL WHERE company_key = $1", &[&self.key])?;
        tx.execute("DELETE FROM company_domains WHERE company_key = $1", &[&self.key])?;
        tx.execute("DELETE FROM companies WHERE key = $1", &[&self.key])?;
        targets::follow_customers(tx, &concerned)
    }
}

/// Gives `heir` the companies that `user` looks after.
pub fn hand_over(tx: &Tx, user: &str, heir: &str) -> Result {
    tx.execute("UPDATE companies SET owner_id = $2 WHERE owner_id = $1", &[&user, &heir])
}
