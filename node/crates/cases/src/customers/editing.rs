//! What staff change of a customer. It is done in a write that excludes all others.

use super::{Customer, companies::Company};
use crate::{notes, targets};
use budgets::CUSTOMER_MAX_ADDRESSES;
use contract::Refusal;
use mailda_base::error::{Result, conflict};
use mailda_mime::address;
use mailda_rules::customers as rules;
use mailda_store::Tx;

/// What is `None` stays as it is, and empty text clears.
#[derive(Clone, Default)]
pub struct Changes {
    pub name: Option<String>,
    pub company: Option<String>,
    pub tier: Option<String>,
    pub language: Option<String>,
    pub note: Option<String>,
}

impl Changes {
    /// The customer as these leave them. Nothing is stored.
    pub fn applied_to(&self, customer: &Customer) -> Result<Customer> {
        let mut new = customer.clone();
        // A form gives back the name that it showed, which is then still the mail's.
        if let Some(name) = self.name.as_ref().filter(|name| Some(*name) != customer.name()) {
            new.record.name = rules::name(name)?;
        }
        if let Some(company) = &self.company {
            new.chosen_company = rules::name(company)?.as_deref().map(rules::company_key);
        }
        if let Some(tier) = &self.tier {
            new.record.tier = rules::tier(tier)?;
        }
        if let Some(language) = &self.language {
            new.record.language = rules::language(language)?;
        }
        if let Some(note) = &self.note {
            notes::require_short(note)?;
            new.record.note = Some(note.trim().to_string()).filter(|note| !note.is_empty());
        }
        Ok(new)
    }
}

impl Customer {
    /// A company that is new is added.
    pub fn change(&self, tx: &Tx, changes: &Changes) -> Result<Self> {
        let new = Self { is_stored: true, ..changes.applied_to(self)? };
        if let Some(name) = changes.company.as_ref().filter(|_| new.chosen_company.is_some()) {
            Company::add_unless_there(tx, name)?;
        }
        new.save(tx)?;
        if (&new.record.tier, &new.chosen_company) != (&self.record.tier, &self.chosen_company) {
            targets::follow_customers(tx, &new.addresses)?;
        }
        Ok(new)
    }

    /// Takes another customer's addresses, and those of their values that it lacks. Both notes are kept.
    pub fn absorb(&self, tx: &Tx, other: &Self) -> Result<Self> {
        if self.main_address() == other.main_address() {
            let fix = "Name addresses of two customers.";
            return Err(conflict("E_CANNOT_MERGE", "those are one customer", "Nothing would change.", fix));
        }
        let count = self.addresses.len() + other.addresses.len();
        if count > CUSTOMER_MAX_ADDRESSES.size() {
            let fix = "Make them customers of one company instead.";
            return Err(
                Refusal::over_budget(CUSTOMER_MAX_ADDRESSES, format!("they have {count} addresses"), fix).into()
            );
        }
        let (mut new, theirs) = (self.clone(), other.record.clone());
        let record = &mut new.record;
        let notes = Vec::from_iter(record.note.take().into_iter().chain(theirs.note));
        record.note = Some(notes.join("\n\n")).filter(|note| !note.is_empty());
        record.name = record.name.take().or(theirs.name);
        record.name_in_mail = record.name_in_mail.take().or(theirs.name_in_mail);
        record.tier = record.tier.take().or(theirs.tier);
        record.language = record.language.take().or(theirs.language);
        new.chosen_company = new.chosen_company.or(other.chosen_company.clone());
        new.save(tx)?;
        for address in &other.addresses {
            tx.execute(
                "INSERT INTO customers (address, main_address, domain) VALUES ($1, $2, $3) ON CONFLICT (address)
                 DO UPDATE SET main_address = $2, company_key = NULL, record_ciphertext = NULL",
                &[address, &self.main_address(), &address::domain(address)],
            )?;
        }
        let merged = Self::at(tx, self.main_address())?;
        targets::follow_customers(tx, &merged.addresses).map(|()| merged)
    }
}
