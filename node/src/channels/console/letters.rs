//! A send as it is shown, on its own page and in its case.

use super::{
    visit::Visit,
    widgets::{self, button, time},
};
use crate::outbound::reasons::Reason;
use contract::{SendState, response::SendDetail};
use maud::{Markup, html};

pub(super) fn needs_approval(detail: &SendDetail) -> bool {
    detail.send.reason.as_deref() == Some(Reason::Approval.as_str())
}

pub(super) fn letter(visit: &Visit, detail: &SendDetail) -> Markup {
    html! {
        p.meta {
            @for (field, addresses) in [("To", &detail.send.to), ("Cc", &detail.cc), ("Bcc", &detail.bcc)].iter().filter(|(_, addresses)| !addresses.is_empty()) {
                (field) " " strong { bdi { (addresses.join(", ")) } } " · "
            }
            "by "
            @if let Some(version) = detail.butler_version { (widgets::butler_link(&detail.send.author, version)) } @else { (detail.send.author) }
            @if let Some(run) = detail.run_id { " (" a href={"/runs/" (run)} { "why" } ")" }
            " · " (time(visit, &detail.send.created_at))
        }
        (widgets::mail_text(&detail.body))
    }
}

pub(super) fn actions(visit: &Visit, detail: &SendDetail) -> Markup {
    let act = |label, class, command| button(visit, label, class, command, &[("ids", detail.send.id.as_str())]);
    html! {
        @if detail.can_act.contains(&visit.user.email) {
            @if needs_approval(detail) { (act("Approve", "primary", "send.approve")) (act("Deny", "", "send.deny")) } @else { (act("Release", "primary", "send.release")) }
        }
        @if detail.send.reason.as_deref() == Some(Reason::Deferred.as_str()) { (act("Try now", "", "send.retry")) }
        @if matches!(detail.send.state, SendState::Awaiting | SendState::Queued | SendState::Unknown) { (act("Cancel", "", "send.cancel")) }
    }
}
