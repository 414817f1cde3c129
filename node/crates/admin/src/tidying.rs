//! Renaming and removing labels, and removing a mailbox.

use crate::{
    visit::{Done, MAX_LIMIT, Page, Visit, no_such_page},
    widgets,
    widgets::{button, hidden, plain},
    words,
};
use contract::{
    request::{LabelList, LabelRemove, LabelRename, MailboxRemove},
    response::{DocumentSummary, Mailbox},
};
use mailda_base::error::{Result, invalid};
use maud::{Markup, html};

const ERASE: &str = "erase";

pub(crate) fn labels(visit: &Visit) -> Result<Page> {
    let page = visit.call(request!(LabelList::new(), limit: MAX_LIMIT, after: visit.query.owned("after")))?;
    let rows = page.items.iter().map(|label| {
        let rename = html! {
            form.pair method="post" {
                (hidden("name", &label.name))
                input name="to" required dir="auto" aria-label={"New name for " (label.name)};
                (button("", "rename", "Rename"))
            }
        };
        let remove = html! {
            details.menu {
                summary.button { "Remove" }
                form method="post" {
                    (hidden("name", &label.name)) (button("danger", "remove", "Take it off every case"))
                }
            }
        };
        vec![widgets::label(&label.name), plain(label.cases), rename, remove]
    });
    let content = html! {
        (widgets::heading("Labels", ""))
        @if page.items.is_empty() {
            (widgets::empty("No case that you can see has a label", "A label exists as long as a case has it."))
        } @else {
            (widgets::table(&["Label", "Cases that you can see", "Rename it everywhere", "Remove it"], rows))
            (widgets::pager(visit, page.next.as_deref()))
        }
    };
    Ok(Page { title: "Labels".into(), content })
}

pub(crate) fn change_label(visit: &mut Visit) -> Result<Done> {
    let name = visit.form.text("name");
    let changed = match &*visit.pressed().0 {
        "rename" => visit.call(LabelRename::new(name, visit.form.text("to")))?,
        "remove" => visit.call(LabelRemove::new(name))?,
        _ => return Err(no_such_page()),
    };
    let cases = words::counted(changed.cases, "case");
    Ok(visit.finished(html! { "Changed on " (cases) ". " (still_named_by(&changed.mentioned_in)) }))
}

pub(crate) fn still_named_by(documents: &[DocumentSummary]) -> Markup {
    html! {
        @for it in documents {
            "The " (it.kind) " " a href=(widgets::editor_page(it.kind, Some(&it.name))) { bdi { (it.name) } }
            " still has the name. "
        }
    }
}

pub(crate) fn removal_form(visit: &Visit, mailbox: &Mailbox, all: &[Mailbox]) -> Markup {
    let others = all.iter().filter(|other| other.address != mailbox.address);
    let moves = others.map(|other| (other.address.as_str(), format!("Move them to {}", other.address)));
    let choices = [("", "It has none".into())].into_iter().chain(moves).chain([(ERASE, "Erase them for good".into())]);
    html! {
        details.card #removal open[visit.form.get("confirmed").is_some()] {
            summary { "Remove this mailbox" }
            form.stack method="post" autocomplete="off" {
                (widgets::select("Its cases", "cases", choices, visit.form.text("cases")))
                p.quiet { "If they move, mail to its addresses goes to the same place from then on." }
                (widgets::field(visit, "To confirm, type its address", "text", "confirmed", ""))
                div { (button("danger", "remove", "Remove it")) }
            }
        }
    }
}

pub(crate) fn remove_mailbox(visit: &Visit, address: &str) -> Result<Done> {
    if !visit.form.text("confirmed").trim().eq_ignore_ascii_case(address) {
        let fix = format!("Type {address} in the last field.");
        return Err(invalid("E_BAD_REQUEST", "that is not its address", "Removing it cannot be undone.", fix));
    }
    let erase_cases = visit.form.text("cases") == ERASE;
    let move_to = visit.form.owned("cases").filter(|_| !erase_cases);
    visit.call(request!(MailboxRemove::new(address), move_to: move_to, erase_cases: erase_cases))?;
    Ok(Done::Redirect("/admin/mailboxes".into()))
}
