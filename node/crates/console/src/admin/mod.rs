//! An administrator's pages. The caller has checked that this is one.

mod documents;
mod health;
mod mailboxes;
mod people;
mod privacy;
mod settings;
mod sorter;
mod tidying;

use crate::{
    visit::{Done, Page, Visit, link, no_such_page},
    widgets,
};
use contract::{DocumentKind, request::*, response::Mailbox};
use mailda_base::error::Result;
use maud::html;

pub(crate) fn show(visit: &Visit, page: &str) -> Result<Page> {
    match page {
        "people" => people::list(visit),
        "person" => people::show(visit),
        "mailboxes" => mailboxes::list(visit),
        "mailbox" => mailboxes::show(visit),
        "labels" => tidying::labels(visit),
        "documents" => documents::list(visit),
        "sorter" => sorter::show(visit),
        "privacy" => privacy::show(visit),
        "settings" => settings::show(visit),
        "health" => health::show(visit),
        "audit" => health::audit(visit),
        _ => Err(no_such_page()),
    }
}

pub(crate) fn act(visit: &mut Visit, page: &str) -> Result<Done> {
    match page {
        "people" => people::invite_new(visit),
        "person" => people::act(visit),
        "mailboxes" => mailboxes::add(visit),
        "mailbox" => mailboxes::act(visit),
        "labels" => tidying::change_label(visit),
        "documents" => documents::try_service(visit),
        "sorter" => sorter::act(visit),
        "privacy" => privacy::act(visit),
        "settings" => settings::act(visit),
        "audit" => health::verify(visit),
        _ => Err(no_such_page()),
    }
}

/// What leads an administrator through a Node that has had no mail yet.
pub(crate) fn first_steps(visit: &Visit, mailboxes: &[Mailbox]) -> Result<Option<Page>> {
    if visit.call(InboxCount::new())?.node_has_cases == Some(true) {
        return Ok(None);
    }
    let first =
        mailboxes.first().map_or("/admin/mailboxes".into(), |it| link("/admin/mailbox", [("address", &*it.address)]));
    let has_butler = visit.call(ButlerList::new())?.items.iter().any(|butler| butler.live_version.is_some());
    let steps = [
        (
            !mailboxes.is_empty(),
            "/admin/mailboxes".into(),
            "Add your shared mailbox",
            "The address that your customers write to.",
        ),
        (
            mailboxes.iter().any(|it| it.account.is_some()),
            first,
            "Connect it",
            "Gmail, Microsoft 365 or any IMAP account. Skip this if your own mail server delivers to Mailda.",
        ),
        (
            visit.call(UserList::new())?.items.len() > 1,
            "/admin/people".into(),
            "Invite your colleagues",
            "Each gets a link, and chooses a password.",
        ),
        (
            has_butler,
            widgets::editor_page(DocumentKind::Butler, None),
            "Publish a first Butler",
            "This one drafts an acknowledgement, which waits for you to release it.",
        ),
    ];
    let content = html! {
        (widgets::heading("Set up your desk", ""))
        ol.first-steps.narrow {
            @for (is_done, place, title, why) in steps {
                li.card.done[is_done] {
                    a href=(place) { (title) }
                    @if is_done { " " (widgets::badge((crate::words::GOOD, "Done"))) }
                    p.quiet { (why) }
                }
            }
        }
        p.quiet {
            "The first message takes this page's place. The time zone and notices by mail are under "
            a href="/admin/settings" { "Settings" } "."
        }
    };
    Ok(Some(Page { title: "Set up your desk".into(), content }))
}
