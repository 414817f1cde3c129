//! Zendesk's users and organizations, as customers and companies. What staff have set here already stays.

use super::{
    Import, ledger,
    records::{Kind, Record},
};
use mailda_base::error::{Error, Result};
use mailda_cases::customers::{
    Customer,
    companies::{self, Company},
    editing::Changes,
};
use mailda_mime::address;
use mailda_rules::customers as rules;
use mailda_store::Tx;
use std::collections::{BTreeMap, HashMap};

#[derive(Clone)]
pub(super) struct Person {
    pub(super) name: String,
    pub(super) address: String,
    pub(super) is_staff: bool,
}

impl Person {
    /// Someone who only ever telephoned gets an address that leads nowhere, so that their tickets stay together.
    pub(super) fn with_no_address(id: u64, is_staff: bool) -> Self {
        Self { name: format!("Zendesk user {id}"), address: format!("user-{id}@zendesk.invalid"), is_staff }
    }

    pub(super) fn of(user: &Record) -> Self {
        let is_staff = user.role.as_ref().is_some_and(|role| ["agent", "admin"].contains(&&*role.to_lowercase()));
        let unknown = Self::with_no_address(user.id.unwrap_or_default(), is_staff);
        let address = user.email.as_deref().and_then(|email| address::require(email).ok()).map(String::from);
        let name = user.name.as_deref().and_then(rules::name_in_mail);
        Self { name: name.unwrap_or(unknown.name), address: address.unwrap_or(unknown.address), is_staff }
    }
}

/// What tickets refer to by id.
#[derive(Default)]
pub(super) struct Directory {
    people: HashMap<u64, Person>,
    /// Each one's name and domains.
    pub(super) organizations: BTreeMap<u64, (String, Vec<String>)>,
}

impl Directory {
    /// A ticket that gives its customers whole needs no directory for them, so only its staff are kept.
    pub(super) fn learn(&mut self, record: &Record) {
        let own = Some(record).filter(|record| record.kind() == Some(Kind::User));
        for user in own.into_iter().chain(record.people().filter(|user| Person::of(user).is_staff)) {
            self.people.extend(user.id.map(|id| (id, Person::of(user))));
        }
        let own = Some(record).filter(|record| record.kind() == Some(Kind::Organization));
        for organization in own.into_iter().chain(record.organization.as_deref()) {
            if let Some((id, name)) = organization.id.zip(organization.name.as_deref().and_then(rules::name_in_mail)) {
                let domains = &mut self.organizations.entry(id).or_insert((name, Vec::new())).1;
                if domains.is_empty() {
                    *domains = organization.domain_names.clone().unwrap_or_default();
                }
            }
        }
    }

    pub(super) fn on_ticket(&self, ticket: &Record, id: u64) -> Option<Person> {
        ticket.people().find(|user| user.id == Some(id)).map(Person::of).or_else(|| self.people.get(&id).cloned())
    }
}

impl Import {
    pub(super) fn add_company(&mut self, tx: &Tx, id: u64) -> Result {
        let (name, domains) = &self.directory.organizations[&id];
        self.outcome.companies += u64::from(Company::find(tx, name)?.is_none());
        let company = Company::add_unless_there(tx, name)?;
        for domain in domains.chunks(1) {
            match company.change(tx, &companies::Changes { add_domains: domain, ..Default::default() }) {
                Err(Error::Refused(refusal)) => {
                    self.outcome.name_as_left_out("domains", format!("{name}: {}", refusal.what))
                }
                changed => drop(changed?),
            }
        }
        Ok(())
    }

    /// Each is taken once, so that someone who has been erased does not come back with the next import.
    pub(super) fn add_customer(&mut self, tx: &Tx, account: &str, user: &Record) -> Result {
        let person = Person::of(user);
        if person.is_staff || !ledger::enter(tx, &format!("{account}/users/{}", user.id.unwrap_or_default()))? {
            return Ok(());
        }
        let customer = Customer::at(tx, &person.address)?;
        let organization = user.organization_id.or(user.organization.as_ref().and_then(|it| it.id));
        let company = organization.and_then(|id| self.directory.organizations.get(&id)).map(|(name, _)| name.clone());
        if let Some(id) = organization.filter(|_| company.is_none()) {
            self.outcome
                .name_as_left_out("customers' organizations", format!("organization {id} is in none of the files"));
        }
        let note = Vec::from_iter([&user.details, &user.notes].into_iter().flatten().map(|it| it.trim())).join("\n\n");
        let changes = Changes {
            name: Some(person.name).filter(|_| customer.record.name.is_none()),
            company: company.filter(|_| customer.chosen_company.is_none()),
            language: user
                .locale
                .clone()
                .filter(|it| customer.record.language.is_none() && rules::language(it).is_ok()),
            note: Some(note).filter(|_| customer.record.note.is_none()),
            tier: None,
        };
        match customer.change(tx, &changes) {
            Err(Error::Refused(refusal)) => {
                self.outcome.name_as_left_out("customers", format!("{}: {}", person.address, refusal.what))
            }
            changed => self.outcome.customers += changed.map(|_| 1)?,
        }
        Ok(())
    }
}
