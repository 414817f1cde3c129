//! Saved searches, and having one or the report mailed.

use crate::{
    lists,
    visit::{Done, Page, Visit, link, no_such_page, success_notice},
    widgets,
    widgets::button,
};
use contract::{Frequency, Relation, request::*, response::View};
use mailda_base::error::Result;
use maud::{Markup, html};
use runtime_ids::ViewId;
use std::collections::HashSet;

pub(crate) fn path(view: &View) -> String {
    format!("/views/{}", view.id)
}

pub(crate) fn all(visit: &Visit, with_counts: bool) -> Result<Vec<View>> {
    Ok(whole_list!(visit, ViewList::new(), count: with_counts)?)
}

/// Beside a search's heading.
pub(crate) fn save_form(visit: &Visit) -> Result<Markup> {
    let mut mailboxes = visit.mailboxes()?;
    mailboxes
        .retain(|it| it.relations.contains(&Relation::SendPropose) && it.relations.contains(&Relation::ContentRead));
    let shared = mailboxes.iter().map(|it| (it.address.as_str(), format!("The members of {}", it.address)));
    let choices = [("", "Only me".into())].into_iter().chain(shared);
    Ok(html! {
        details.menu open[visit.form.get("name").is_some()] {
            summary.button { "Save as a view" }
            div {
                form.stack method="post" {
                    (widgets::field(visit, "Its name in the menu", "text", "name", ""))
                    (widgets::select("For", "mailbox", choices, visit.form.text("mailbox")))
                    div { (button("primary", "save", "Save the view")) }
                }
            }
        }
    })
}

pub(crate) fn save(visit: &Visit) -> Result<Done> {
    let request = ViewAdd::new(visit.form.text("name"), visit.query.text("q"));
    Ok(Done::Redirect(path(&visit.call(request!(request, mailbox: visit.form.owned("mailbox")))?)))
}

pub(crate) fn show(visit: &Visit, id: ViewId) -> Result<Page> {
    let view = all(visit, false)?.into_iter().find(|view| view.id == id).ok_or_else(no_such_page)?;
    // A view whose search is refused can still be removed.
    let found = visit.call(request!(ViewShow::new(id.as_str()), after: visit.query.owned("after"))).map(|mut found| {
        let mut cases = HashSet::new();
        found.items.retain(|hit| cases.insert(hit.case_id));
        found
    });
    let actions = html! {
        (mailing_form(visit, Some(id))?)
        details.menu {
            summary.button { "Remove" }
            div { form method="post" { (button("danger", "remove", "Remove this view")) } }
        }
    };
    let content = html! {
        (widgets::heading(html! { bdi { (view.name) } }, actions))
        p.quiet {
            "The cases that " a href=(link("/search", [("q", &*view.query)])) { bdi { (view.query) } } " finds"
            @if let Some(mailbox) = &view.mailbox { " in " (mailbox) ", whose members share this view" } "."
        }
        @match found {
            Ok(found) => (lists::hits(visit, &found, "Nothing fits it just now.")),
            Err(error) => (widgets::refusal(&mailda_web::web::status_of(error).1)),
        }
    };
    Ok(Page { title: view.name, content })
}

pub(crate) fn act(visit: &Visit, id: ViewId) -> Result<Done> {
    match &*visit.pressed().0 {
        "remove" => visit.call(ViewRemove::new(id.as_str())).map(|_| Done::Redirect("/".into())),
        _ => choose_mailing(visit, Some(id)),
    }
}

/// With no view, it is about the report.
pub(crate) fn mailing_form(visit: &Visit, view: Option<ViewId>) -> Result<Markup> {
    let subscriptions = whole_list!(visit, SubscriptionList::new())?;
    let chosen = subscriptions.iter().find(|it| it.view_id == view).map_or("", |it| it.frequency.as_str());
    let choices = [("", "Never"), ("daily", "Every morning"), ("weekly", "On Mondays")];
    let words = if view.is_some() { "Mail me its count" } else { "Mail me the report" };
    Ok(html! {
        form.pair.mailing method="post" {
            (widgets::select(words, "frequency", choices, chosen)) (button("", "mailing", "Save"))
        }
    })
}

pub(crate) fn choose_mailing(visit: &Visit, view: Option<ViewId>) -> Result<Done> {
    let subscriptions = whole_list!(visit, SubscriptionList::new())?;
    let name = view.map(|id| id.to_string());
    match Frequency::named(visit.form.text("frequency")) {
        Some(frequency) => {
            let next = visit.call(request!(SubscriptionAdd::new(frequency), view: name))?.next_at;
            return Ok(success_notice(html! { "It is next mailed " (widgets::time(visit, &next)) "." }));
        }
        None if subscriptions.iter().any(|it| it.view_id == view) => {
            visit.call(request!(SubscriptionRemove::new(), view: name))?;
        }
        None => {}
    }
    Ok(success_notice("It is not mailed to you."))
}
