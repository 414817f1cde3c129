//! Handlers for customers and companies. A user sees a customer only through a mailbox that they may read.

use crate::{caller::Caller, cases::summary};
use contract::{
    Relation,
    request::*,
    response::{self, Block, CustomerDetail, Page, parts},
};
use mailda_base::error::{Result, conflict, forbidden, no_such};
use mailda_cases::customers::{
    self, Customer, Visibility, blocks,
    blocks::Sender,
    companies::{self, Company},
    editing::Changes,
};
use mailda_directory::users;
use mailda_mime::address;
use mailda_store::{Paging, audit::Audited};
use serde_json::json;

fn sight(caller: &Caller) -> Result<Visibility> {
    Ok(Visibility {
        mailboxes: caller.scope(&[Relation::ContentRead], None)?,
        sees_those_without_cases: caller.user.admin,
    })
}

fn visible(caller: &Caller, given: &str) -> Result<Customer> {
    let customer = Customer::at(caller, address::require(given)?)?;
    if sight(caller)?.includes(caller, &customer)? { Ok(customer) } else { Err(no_such("customer", given)) }
}

/// A case's requester, with their record only if the caller may see that.
pub(crate) fn as_far_as_visible(caller: &Caller, requester: &str) -> Result<Customer> {
    let customer = Customer::at(caller, requester)?;
    Ok(if sight(caller)?.includes(caller, &customer)? { customer } else { Customer::unknown(requester) })
}

/// Someone who has a case in a mailbox that the caller both reads and works.
fn changeable(caller: &Caller, given: &str) -> Result<Customer> {
    let customer = visible(caller, given)?;
    let worked = caller.scope(&[Relation::SendPropose], None)?;
    let mut sight = sight(caller)?;
    sight.mailboxes.retain(|mailbox| worked.contains(mailbox));
    if caller.user.admin || sight.includes(caller, &customer)? {
        return Ok(customer);
    }
    Err(forbidden(
        "E_NOT_GRANTED",
        format!("{} works none of the mailboxes that this customer has written to", caller.user.email),
        "A customer's record decides what Butlers do, and when their cases are due.",
        "Ask a member of such a mailbox, or an administrator.",
    ))
}

pub(crate) fn show(caller: &Caller, request: CustomerShow) -> Result<CustomerDetail> {
    let customer = visible(caller, &request.address)?;
    let paging = Paging::new(request.limit, request.after)?;
    let page = customers::cases::page(caller, &customer.addresses, &sight(caller)?.mailboxes, &paging)?;
    if !customer.is_stored && page.items.is_empty() && paging.is_first() {
        return Err(no_such("customer", &request.address));
    }
    let cases = page.items.into_iter().map(|case| summary(case, true)).collect();
    Ok(parts::CustomerDetail { customer: customer.shown(caller)?, cases, next: page.next }.into())
}

pub(crate) fn list(caller: &Caller, request: CustomerList) -> Result<Page<response::Customer>> {
    let company = request.company.map(|name| visible_company(caller, &name)).transpose()?.map(|company| company.key);
    let paging = Paging::new(request.limit, request.after)?;
    let page = sight(caller)?.page(caller, company.as_deref(), &request.containing.unwrap_or_default(), &paging)?;
    Ok(Page::new(page.items.into_iter().map(|it| it.shown(caller)).collect::<Result<_>>()?, page.next))
}

/// The audit chain cannot be erased, so it names no customer.
fn audit(caller: &Caller, action: Audited, subject: &str, detail: serde_json::Value) -> Result {
    caller.audit(Some(&caller.user.email), action, subject, detail)
}

pub(crate) fn set(caller: &Caller, request: CustomerSet) -> Result<response::Customer> {
    let CustomerSet { address, name, company, tier, language, note, .. } = request;
    let parts = [("name", &name), ("company", &company), ("tier", &tier), ("language", &language), ("note", &note)];
    let given = Vec::from_iter(parts.into_iter().filter(|(_, value)| value.is_some()).map(|(part, _)| part));
    let customer = changeable(caller, &address)?.change(caller, &Changes { name, company, tier, language, note })?;
    audit(caller, Audited::CustomerChanged, "customer", json!({"parts": given}))?;
    customer.shown(caller)
}

pub(crate) fn merge(caller: &Caller, request: CustomerMerge) -> Result<response::Customer> {
    let merged = changeable(caller, &request.into)?.absorb(caller, &changeable(caller, &request.address)?)?;
    audit(caller, Audited::CustomersMerged, "customer", json!({}))?;
    merged.shown(caller)
}

/// With what the audit chain may call it.
fn sender(caller: &Caller, given: &str) -> Result<(Sender, String)> {
    let sender = Sender::named(caller, given)?;
    let subject = match &sender {
        Sender::Domain(domain) => users::require_admin(&caller.user).map(|()| format!("@{domain}"))?,
        Sender::Customer(_) if caller.user.admin => "customer".into(),
        Sender::Customer(_) => changeable(caller, given).map(|_| "customer".into())?,
    };
    Ok((sender, subject))
}

pub(crate) fn block(caller: &Caller, request: CustomerBlock) -> Result<Block> {
    let (sender, subject) = sender(caller, &request.sender)?;
    audit(caller, Audited::SenderBlocked, &subject, json!({}))?;
    sender.block(caller)
}

pub(crate) fn unblock(caller: &Caller, request: CustomerUnblock) -> Result<Block> {
    let (sender, subject) = sender(caller, &request.sender)?;
    let ended = sender.unblock(caller)?;
    if let Sender::Customer(customer) = &sender
        && let Some(wider) = blocks::covering(caller, &customer.addresses)?
    {
        return Err(conflict(
            "E_STILL_BLOCKED",
            format!("{} is blocked as part of {wider}", request.sender),
            "Their mail would still go to quarantine.",
            format!("End that block, with `mailda customer unblock {wider}`."),
        ));
    }
    audit(caller, Audited::SenderUnblocked, &subject, json!({})).map(|()| ended)
}

pub(crate) fn list_blocks(caller: &Caller, request: CustomerBlocks) -> Result<Page<Block>> {
    blocks::list(caller, &Paging::new(request.limit, request.after)?)
}

/// An administrator sees every company, and anyone else those of the customers that they see.
fn sees_company(caller: &Caller, company: &Company) -> Result<bool> {
    let one = Paging::new(Some(1), None)?;
    Ok(caller.user.admin || !sight(caller)?.page(caller, Some(&company.key), "", &one)?.items.is_empty())
}

fn visible_company(caller: &Caller, name: &str) -> Result<Company> {
    let company = Company::named(caller, name)?;
    if sees_company(caller, &company)? { Ok(company) } else { Err(no_such("company", name)) }
}

pub(crate) fn show_company(caller: &Caller, request: CompanyShow) -> Result<response::Company> {
    visible_company(caller, &request.name)?.shown(caller)
}

pub(crate) fn list_companies(caller: &Caller, request: CompanyList) -> Result<Page<response::Company>> {
    let mut after = request.after.clone().unwrap_or_default();
    let paging = Paging::new(request.limit, request.after)?;
    let mut found = Vec::new();
    while found.len() < paging.fetch() as usize {
        let batch = Company::after(caller, &after, paging.fetch())?;
        let Some(last) = batch.last() else { break };
        after.clone_from(&last.key);
        for company in batch {
            found.extend(sees_company(caller, &company)?.then_some(company));
        }
    }
    let page = paging.page(found, |company| company.key.clone());
    Ok(Page::new(page.items.into_iter().map(|it| it.shown(caller)).collect::<Result<_>>()?, page.next))
}

pub(crate) fn set_company(caller: &Caller, request: CompanySet) -> Result<response::Company> {
    let changes = companies::Changes {
        add_domains: &request.domains,
        remove_domains: &request.remove_domains,
        tier: request.tier.as_deref(),
        owner: request.owner.as_deref(),
    };
    let company = Company::add_unless_there(caller, &request.name)?.change(caller, &changes)?.shown(caller)?;
    audit(caller, Audited::CompanyChanged, &company.name, json!(company)).map(|()| company)
}

pub(crate) fn remove_company(caller: &Caller, request: CompanyRemove) -> Result<response::Company> {
    let company = Company::named(caller, &request.name)?;
    let shown = company.clone().shown(caller)?;
    company.remove(caller)?;
    audit(caller, Audited::CompanyRemoved, &shown.name, json!({})).map(|()| shown)
}
