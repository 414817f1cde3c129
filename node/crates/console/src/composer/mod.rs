//! Writing. A reply, a forward, a note and a rewording each have a form and a draft of their own, so the text of one
//! can never be posted as another.

mod actions;
mod fields;
mod in_thread;
mod saving;
mod writing;

use crate::{
    visit::{Page, Visit},
    widgets,
};
pub(crate) use actions::act;
use contract::{DraftKind, request::DraftShow};
pub(crate) use in_thread::{rewording, tabs};
use mailda_base::error::Result;
use maud::html;
pub(crate) use saving::autosave;
pub(crate) use writing::Drafts;
use writing::Writing;

pub(crate) fn new_message(visit: &Visit) -> Result<Page> {
    let mut mailboxes = visit.mailboxes()?;
    mailboxes.retain(|mailbox| mailbox.members.contains(&visit.user.email));
    let named = visit.form.get("draft").or(visit.query.get("draft")).and_then(|id| id.parse().ok());
    let saved = named.and_then(|id: runtime_ids::DraftId| visit.call(DraftShow::new(id)).ok());
    let usual = Writing::blank(DraftKind::Message, None);
    let writing = usual.or_saved(saved.filter(|draft| draft.case_id.is_none() && draft.kind == DraftKind::Message));
    let usual_sender = mailboxes.first().map(|mailbox| mailbox.sender.as_ref().unwrap_or(&mailbox.address));
    let sender = writing.draft.from.as_ref().or(usual_sender);
    // A draft keeps its mailbox even if its author has lost that, so that it does not leave from another by a slip.
    let mut senders = Vec::from_iter(mailboxes.iter().flat_map(fields::own_addresses));
    senders.extend(sender.filter(|sender| !senders.contains(sender)));
    let content = html! {
        (widgets::heading("New message", ""))
        @if let Some(sender) = sender {
            section.composer.narrow #composer aria-label="Write" {
                (fields::form("message", &writing, None, html! {
                    div.line { (widgets::select("From", "from", senders.iter().map(|it| (it, it)), sender)) }
                    (fields::recipients(&writing))
                    (fields::line("Bcc", "bcc", &writing.draft.bcc.join(", ")))
                    (fields::line("Subject", "subject", writing.draft.subject.as_deref().unwrap_or_default()))
                    (fields::body("message", &writing))
                    @if mailboxes.iter().any(|mailbox| mailbox.signature.is_some()) {
                        div.options { (fields::no_signature(&writing)) }
                    }
                    (fields::buttons(&writing, html! {}))
                }))
            }
        } @else {
            (widgets::empty("You can write from no mailbox", "An administrator can give you access to one."))
        }
    };
    Ok(Page { title: "New message".into(), content })
}
