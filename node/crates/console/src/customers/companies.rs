//! The list of companies, and each one's page.

use super::{ROWS, line, pager, typed_change};
use crate::{
    fields,
    visit::{Done, Page, Visit, link, no_such_page, warning_notice},
    widgets,
    widgets::{button, plain},
};
use contract::{request::*, response::Company};
use mailda_base::error::Result;
use maud::{Markup, html};

fn page_of(name: &str) -> String {
    link("/company", [("name", name)])
}

pub(super) fn link_to(name: &str) -> Markup {
    html! { a href=(page_of(name)) { bdi { (name) } } }
}

pub(crate) fn list(visit: &Visit) -> Result<Page> {
    let page = visit.call(request!(CompanyList::new(), limit: ROWS, after: visit.query.owned("after")))?;
    let row = |it: &Company| {
        let [domains, tier, owner] = editable(it).map(|(_, value)| plain(value));
        vec![link_to(&it.name), domains, tier, owner]
    };
    let content = html! {
        (widgets::heading("Companies", html! { a.button href="/customers" { "Customers" } }))
        @if page.items.is_empty() {
            (widgets::empty("No companies here", "A company gives everyone at its domain a tier and an owner."))
        } @else {
            (widgets::table(&["Name", "Domains", "Tier", "Owner"], page.items.iter().map(row)))
        }
        (pager(visit, page.next.as_deref()))
        @if visit.user.admin {
            form.card.pair.narrow.apart method="post" {
                (widgets::field(visit, "A new company's name", "text", "name", "")) (button("primary", "add", "Add"))
            }
        }
    };
    Ok(Page { title: "Companies".into(), content })
}

pub(crate) fn add(visit: &Visit) -> Result<Done> {
    visit.call(CompanySet::new(visit.form.text("name"))).map(|company| Done::Redirect(page_of(&company.name)))
}

/// The name of each field of the form, with the value that it shows.
fn editable(company: &Company) -> [(&'static str, String); 3] {
    let [tier, owner] = [&company.tier, &company.owner].map(|value| value.clone().unwrap_or_default());
    [("domains", company.domains.join(", ")), ("tier", tier), ("owner", owner)]
}

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    let company = visit.call(CompanyShow::new(visit.query.text("name")))?;
    let of_company = request!(CustomerList::new(), company: Some(company.name.clone()), limit: ROWS);
    let customers = visit.call(request!(of_company, after: visit.query.owned("after")))?;
    let words = [("Domains", "example.com, example.org"), ("Tier", "gold"), ("Owner", "A colleague's address")];
    let content = html! {
        (widgets::heading(html! { bdi { (company.name) } }, html! { a.button href="/companies" { "All companies" } }))
        div.record {
            div { (super::table(visit, &customers)) }
            form.card #record method="post" autocomplete="off" {
                fieldset.stack disabled[!visit.user.admin] {
                    @for ((words, hint), (field, stored)) in words.into_iter().zip(editable(&company)) {
                        (line(visit, words, (field, &stored), visit.user.admin.then_some(hint)))
                    }
                    @if visit.user.admin {
                        div.actions { (button("primary", "save", "Save")) (button("", "remove", "Remove")) }
                    }
                }
            }
        }
    };
    Ok(Page { title: company.name, content })
}

pub(crate) fn act(visit: &mut Visit) -> Result<Done> {
    let name = visit.query.text("name").to_string();
    match visit.form.text("do") {
        "save" => visit.acting.with_node_lock(|| save(visit, &name)).map(|()| visit.finished("Saved.")),
        "remove" => Ok(warning_notice(html! {
            "Remove this company? Its customers stay, and lose its tier. "
            button.danger form="record" name="do" value="remove:yes" { "Yes, remove it" }
        })),
        "remove:yes" => visit.call(CompanyRemove::new(name)).map(|_| Done::Redirect("/companies".into())),
        _ => Err(no_such_page()),
    }
}

fn save(visit: &Visit, name: &str) -> Result {
    let stored = visit.call(CompanyShow::new(name))?;
    let [domains, tier, owner] = editable(&stored).map(|(field, now)| typed_change(visit, field, &now));
    let mut set = request!(CompanySet::new(name), tier: tier?, owner: owner?);
    if let Some(typed) = domains? {
        set.domains = fields::addresses(&typed.replace(' ', ","));
        set.remove_domains = stored.domains;
    }
    visit.call(set).map(drop)
}
