//! What leads an administrator through a Node that has had no mail yet.

use crate::{
    setup::{self, stored::Stored},
    visit::{Page, Visit},
    widgets,
};
use contract::{DocumentKind, request::*, response::Mailbox};
use mailda_base::error::Result;
use maud::html;

/// `None` once the Node has a case.
pub fn first_steps(visit: &Visit, mailboxes: &[Mailbox]) -> Result<Option<Page>> {
    if visit.call(InboxCount::new())?.node_has_cases == Some(true) {
        return Ok(None);
    }
    let of_first =
        |tab| mailboxes.first().map_or("/admin/mailboxes".into(), |it| setup::profile::page(&it.address, tab));
    let first = mailboxes.first().map(|it| Stored::load(visit, DocumentKind::Mailbox, &it.address)).transpose()?;
    let has_any = |kind| visit.call(request!(DocumentList::new(), kind: Some(kind))).map(|page| !page.items.is_empty());
    let has_butler = whole_list!(visit, ButlerList::new())?.iter().any(|butler| butler.live_version.is_some());
    let steps = [
        (
            !mailboxes.is_empty(),
            "/admin/mailboxes".into(),
            "Add your shared mailbox",
            "The address that your customers write to.",
        ),
        (
            mailboxes.iter().any(|it| it.account.is_some()),
            of_first(None),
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
            first.is_some_and(|mailbox| mailbox.document["hours"].is_object()),
            of_first(Some("hours")),
            "Set your working hours",
            "Targets count them, and a rule can tell customers when you are back.",
        ),
        (
            has_any(DocumentKind::Template)?,
            "/admin/replies?new=on".into(),
            "Write a saved reply",
            "Colleagues and rules can put it into a reply.",
        ),
        (
            has_butler,
            "/admin/rule".into(),
            "Make a first rule",
            "Start from a gallery. You see what it will do before it is published.",
        ),
        (
            has_any(DocumentKind::Promise)?,
            "/admin/promises".into(),
            "Make a promise",
            "Say what your rules must never do. It is proved for all mail.",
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
            "The first message takes this page's place, and all this is then under "
            a href="/admin/people" { "Administration" } ". The time zone and notices by mail are under "
            a href="/admin/settings" { "Settings" } "."
        }
    };
    Ok(Some(Page { title: "Set up your desk".into(), content }))
}
