//! The list of customers, and each one's page.

pub(crate) mod companies;
pub(crate) mod panel;

use crate::{
    guard, targets,
    visit::{Done, Page, Visit, link, no_such_page, success_notice, warning_notice},
    widgets,
    widgets::{button, plain},
    words::{self, BAD, PLAIN},
};
use budgets::CONSOLE_ROWS_PER_PAGE;
use contract::{
    request::*,
    response::{self, CaseSummary, Customer, CustomersImported},
};
use mailda_base::error::Result;
use maud::{Markup, html};

const ROWS: Option<u32> = Some(CONSOLE_ROWS_PER_PAGE.value() as u32);

fn page_of(address: &str) -> String {
    link("/customer", [("address", address)])
}

fn badges(customer: &Customer) -> Markup {
    html! {
        @if let Some(tier) = &customer.tier { " " (widgets::badge((PLAIN, tier))) }
        @if customer.blocked { " " (widgets::badge((BAD, "Blocked"))) }
    }
}

/// For a list that is in the order of the alphabet.
fn pager(visit: &Visit, next: Option<&str>) -> Markup {
    widgets::labelled_pager(visit, next, "← First", "Next →")
}

fn table(visit: &Visit, page: &response::Page<Customer>) -> Markup {
    let row = |it: &Customer| {
        vec![
            html! { a href=(page_of(&it.address)) { bdi { (it.address) } } },
            html! { bdi { (it.name.as_deref().unwrap_or_default()) } },
            html! { @if let Some(company) = &it.company { (companies::link_to(company)) } },
            badges(it),
        ]
    };
    html! {
        @if page.items.is_empty() {
            (widgets::empty("No customers here", "Whoever writes to one of your mailboxes becomes one."))
        } @else {
            (widgets::table(&["Address", "Name", "Company", "Tier"], page.items.iter().map(row)))
        }
        (pager(visit, page.next.as_deref()))
    }
}

pub(crate) fn list(visit: &Visit) -> Result<Page> {
    let query = &visit.query;
    let page = visit.call(
        request!(CustomerList::new(), containing: query.owned("containing"), limit: ROWS, after: query.owned("after")),
    )?;
    let content = html! {
        (widgets::heading("Customers", html! { a.button href="/companies" { "Companies" } }))
        form.filters {
            label { "Part of an address" input type="search" name="containing" value=[query.get("containing")]; }
            button { "Find" }
        }
        (table(visit, &page))
        @if visit.user.admin { (for_administrators(visit)?) }
    };
    Ok(Page { title: "Customers".into(), content })
}

fn for_administrators(visit: &Visit) -> Result<Markup> {
    let blocks = visit.call(request!(CustomerBlocks::new(), limit: crate::visit::MAX_LIMIT))?;
    Ok(html! {
        form.card.stack.narrow.apart method="post" {
            h2 { "Blocked senders" }
            p.quiet { "Their new mail goes to quarantine, and no rule answers it." }
            div.pair {
                (widgets::field(visit, "An address, or @example.com", "text", "sender", ""))
                (button("", "block", "Block"))
            }
            ul.plain {
                @for it in &blocks.items {
                    li { bdi { (it.sender) } " " (button("link", format!("unblock:{}", it.sender), "Unblock")) }
                }
            }
            @if blocks.next.is_some() { p.quiet { "There are more than are shown here." } }
        }
        form.card.stack.narrow method="post" enctype="multipart/form-data" {
            h2 { "Import from a spreadsheet" }
            label {
                "A CSV file with a column “email”, and any of "
                "“name”, “company”, “tier”, “language” and “note”"
                input type="file" name="file" accept=".csv,.tsv,.txt" required;
            }
            div.actions { (button("primary", "plan", "Show what it would do")) (button("", "import", "Import")) }
        }
    })
}

pub(crate) fn act_on_list(visit: &mut Visit) -> Result<Done> {
    let (verb, object) = visit.pressed();
    match &*verb {
        "block" => visit.call(CustomerBlock::new(visit.form.text("sender"))).map(|_| visit.finished("Blocked.")),
        "unblock" => visit.call(CustomerUnblock::new(object)).map(|_| success_notice("No longer blocked.")),
        "plan" | "import" => {
            let files = std::mem::take(&mut visit.files);
            visit.call(request!(CustomerImport::new(files), yes: verb == "import")).map(|outcome| imported(&outcome))
        }
        _ => Err(no_such_page()),
    }
}

fn imported(outcome: &CustomersImported) -> Done {
    let CustomersImported { done, added, changed, unchanged, skipped, notes, ignored_columns, .. } = outcome;
    let [adds, changes] = if *done { ["Added", "changed"] } else { ["This would add", "change"] };
    let words = html! {
        (adds) " " (words::counted(*added, "customer")) ", and " (changes) " " (changed)
        ". Unchanged: " (unchanged) ". "
        @if !ignored_columns.is_empty() { "Columns that are not used: " bdi { (ignored_columns.join(", ")) } ". " }
        @if *skipped > 0 {
            (words::counted(*skipped, "row")) " cannot be read:"
            ul { @for note in notes { li { (widgets::sentence(note)) } } }
        }
    };
    if *skipped > 0 { warning_notice(words) } else { success_notice(words) }
}

/// The name of each field of the form, with the value that it shows.
fn editable(customer: &Customer) -> [(&'static str, &str); 5] {
    let Customer { name, company, own_tier, language, note, .. } = customer;
    let all = [("name", name), ("company", company), ("tier", own_tier), ("language", language), ("note", note)];
    all.map(|(field, value)| (field, value.as_deref().unwrap_or_default()))
}

/// What a field is to show: what was typed into it, or else what is stored now.
fn shown<'a>(visit: &'a Visit, field: &str, stored: &'a str) -> &'a str {
    visit.form.all(field).next().filter(|typed| *typed != visit.form.text(&format!("was:{field}"))).unwrap_or(stored)
}

/// What was typed into a field, if that was a change. It is refused if somebody else has changed the field meanwhile.
fn typed_change(visit: &Visit, field: &str, stored: &str) -> Result<Option<String>> {
    match (visit.form.text(field), visit.form.text(&format!("was:{field}"))) {
        (typed, was) if typed == was => Ok(None),
        (_, was) if stored != was => Err(guard::changed(format!("somebody changed the {field} to “{stored}”"))),
        (typed, _) => Ok(Some(typed.into())),
    }
}

/// A line of a record, which carries what it showed.
fn line(visit: &Visit, words: &str, (field, stored): (&str, &str), hint: Option<&str>) -> Markup {
    html! {
        (widgets::hidden(&format!("was:{field}"), stored))
        label { (words) input name=(field) value=(shown(visit, field, stored)) placeholder=[hint] dir="auto"; }
    }
}

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    let query = &visit.query;
    let detail =
        visit.call(request!(CustomerShow::new(query.text("address")), limit: ROWS, after: query.owned("after")))?;
    let customer = &detail.customer;
    let title = customer.name.as_ref().unwrap_or(&customer.address);
    let [name, company, tier, language, (_, note)] = editable(customer);
    let row = |case: &CaseSummary| {
        let state = html! { (case.state) " " (targets::badge(visit, case)) };
        vec![widgets::case_link(case), plain(&case.mailbox), state, widgets::time(visit, &case.created_at)]
    };
    let content = html! {
        (widgets::heading(
            html! { bdi { (title) } (badges(customer)) },
            html! { a.button href="/customers" { "All customers" } },
        ))
        p.quiet {
            bdi { (customer.addresses.join(", ")) }
            @if let Some(company) = &customer.company { " · " (companies::link_to(company)) }
            @if let Some(owner) = &customer.owner { " · looked after by " (widgets::person(visit, owner)) }
        }
        div.record {
            div {
                @if detail.cases.is_empty() {
                    (widgets::empty_page(visit, "No cases", "They have not written to your mailboxes."))
                } @else {
                    (widgets::table(&["Case", "Mailbox", "State", "Began"], detail.cases.iter().map(row)))
                }
                (widgets::pager(visit, detail.next.as_deref()))
            }
            form.card.stack #record method="post" autocomplete="off" {
                (line(visit, "Name", name, None))
                (line(visit, "Company", company, None))
                (line(visit, "Their own tier", tier, customer.tier.as_deref()))
                (line(visit, "Language", language, Some("de, pt-BR")))
                (widgets::hidden("was:note", note))
                label { "Note" textarea name="note" rows="4" dir="auto" { "\n" (shown(visit, "note", note)) } }
                div.actions {
                    (button("primary", "save", "Save"))
                    @if customer.blocked { (button("", "unblock", "Unblock")) } @else { (button("", "block", "Block")) }
                }
                div.pair {
                    (widgets::field(visit, "Another address of theirs", "text", "other", ""))
                    (button("", "merge", "Merge"))
                }
                @if visit.user.admin { a.small href="/admin/privacy" { "Export, hold or erase" } }
            }
        }
    };
    Ok(Page { title: title.clone(), content })
}

pub(crate) fn act(visit: &mut Visit) -> Result<Done> {
    let (verb, object) = visit.pressed();
    let address = visit.query.text("address").to_string();
    match &*verb {
        "save" => visit.acting.with_node_lock(|| save(visit, &address)).map(|()| visit.finished("Saved.")),
        "block" => {
            visit.call(CustomerBlock::new(address)).map(|_| success_notice("Their new mail goes to quarantine."))
        }
        "unblock" => visit.call(CustomerUnblock::new(address)).map(|_| success_notice("No longer blocked.")),
        "merge" if object.is_empty() => {
            let other = visit.form.text("other");
            Ok(warning_notice(html! {
                "Make " bdi { (other) } " and " bdi { (address) } " one customer? It cannot be undone. "
                button.danger form="record" name="do" value={"merge:" (other)} { "Yes, merge" }
            }))
        }
        "merge" => visit.call(CustomerMerge::new(object, address)).map(|_| visit.finished("Merged.")),
        _ => Err(no_such_page()),
    }
}

fn save(visit: &Visit, address: &str) -> Result {
    let stored = visit.call(request!(CustomerShow::new(address), limit: Some(1)))?.customer;
    let [name, company, tier, language, note] = editable(&stored).map(|(field, now)| typed_change(visit, field, now));
    let set = CustomerSet::new(address);
    visit.call(request!(set, name: name?, company: company?, tier: tier?, language: language?, note: note?)).map(drop)
}
