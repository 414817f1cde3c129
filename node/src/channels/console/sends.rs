//! What waits for a person, and every send.

use super::{
    cases,
    layout::{Page, page},
    letters::{actions, letter, needs_approval},
    visit::Visit,
    widgets::{self, badge, plain, sentence, subject, time},
};
use crate::error::Result;
use budgets::CONSOLE_CARDS_PER_PAGE;
use contract::{
    RecipientState, SendState,
    request::{SendList, SendShow},
    response::SendDetail,
};
use maud::{Markup, html};
use runtime_ids::SendId;

pub(super) fn to_release(visit: &Visit) -> Result<Page> {
    let mut request = SendList::new();
    (request.state, request.limit, request.after) =
        (Some(SendState::Awaiting), Some(CONSOLE_CARDS_PER_PAGE.value() as u32), visit.asked("after"));
    let waiting = visit.call(request)?;
    let details = waiting.items.iter().map(|send| visit.call(SendShow::new(send.id))).collect::<Result<Vec<_>>>()?;
    let mine = || details.iter().filter(|detail| detail.can_act.contains(&visit.user.email));
    let content = html! {
        @if details.is_empty() {
            (widgets::empty("Nothing is waiting", &html! {
                "A Butler's reply appears here until someone releases it. Meanwhile, see the " a href="/cases?state=open" { "open cases" } "."
            }))
        } @else {
            form.toolbar #many method="post" {
                span.quiet { "With the ticked ones:" }
                @if mine().any(|detail| !needs_approval(detail)) { button formaction=(visit.action("send.release")) { "Release" } }
                @if mine().any(needs_approval) {
                    button formaction=(visit.action("send.approve")) { "Approve" }
                    button formaction=(visit.action("send.deny")) { "Deny" }
                }
                button formaction=(visit.action("send.cancel")) { "Cancel" }
            }
        }
        @for detail in &details { (card(visit, detail, true)) }
        (widgets::pager(visit, waiting.next.as_deref()))
    };
    Ok(page(visit, "To release", &content))
}

/// A send beside the message that it answers, if the user may read that.
fn card(visit: &Visit, detail: &SendDetail, can_tick: bool) -> Markup {
    let (send, parent) = (&detail.send, detail.parent_id.and_then(|id| cases::excerpt(visit, id).ok()));
    html! {
        article.card {
            header {
                @if can_tick { input type="checkbox" form="many" name="ids" value=(send.id) aria-label={"Tick " (subject(&send.subject))}; }
                h2 { a href={"/sends/" (send.id)} { bdi { (subject(&send.subject)) } } }
                span.quiet { (send.mailbox) " · " a href={"/cases/" (detail.case_id)} { "case" } }
            }
            div.sides {
                @if let Some(parent) = &parent { section { h3 { "They wrote" } (cases::message(visit, parent)) } }
                section.ours { h3 { @if parent.is_some() { "The reply" } @else { "The message" } } (letter(visit, detail)) }
            }
            @if let Some(warning) = &detail.warning { p.warning { (warning) } }
            footer {
                p {
                    (badge(send.state)) " " (sentence(&detail.explanation))
                    @if !detail.can_act.is_empty() && !detail.can_act.contains(&visit.user.email) { " It is for " (detail.can_act.join(" or ")) " to decide." }
                }
                div.actions { (actions(visit, detail)) }
            }
        }
    }
}

pub(super) fn list(visit: &Visit) -> Result<Page> {
    let mut request = SendList::new();
    (request.state, request.mailbox, request.after) =
        (visit.asked("state").as_deref().and_then(SendState::named), visit.asked("mailbox"), visit.asked("after"));
    let sends = visit.call(request)?;
    let rows = sends.items.iter().map(|send| {
        let title = html! { a href={"/sends/" (send.id)} { bdi { (subject(&send.subject)) } } };
        vec![title, plain(send.to.join(", ")), badge(send.state), plain(&send.author), time(visit, &send.created_at)]
    });
    let content = html! {
        (widgets::filters(visit, SendState::ALL, &html! {})?)
        @if sends.items.is_empty() {
            (widgets::empty("No sends here", &html! { "Answer a " a href="/cases" { "case" } ", or " a href="/commands/send.compose" { "write a new message" } "." }))
        } @else {
            (widgets::table(&["Subject", "To", "State", "By", "Sealed"], rows))
        }
        (widgets::pager(visit, sends.next.as_deref()))
    };
    Ok(page(visit, "Sends", &content))
}

pub(super) fn show(visit: &Visit, id: SendId) -> Result<Page> {
    let detail = visit.call(SendShow::new(id))?;
    let recipients = detail
        .recipients
        .iter()
        .map(|it| vec![plain(&it.address), badge(it.state), plain(it.detail.as_deref().unwrap_or_default())]);
    let history = detail.history.iter().map(|event| {
        let [who, note] = [&event.by, &event.note].map(|text| plain(text.as_deref().unwrap_or_default()));
        vec![time(visit, &event.at), plain(&event.what), who, note]
    });
    let has_missed_someone = detail.recipients.iter().any(|recipient| recipient.state != RecipientState::Accepted);
    let content = html! {
        (card(visit, &detail, false))
        @if has_missed_someone && matches!(detail.send.state, SendState::Sent | SendState::Failed | SendState::Unknown) {
            form.filters method="post" action=(visit.action("send.resend")) {
                input type="hidden" name="id" value=(id);
                label.grow { "Why send it again?" input name="reason" required; }
                button { "Resend" }
            }
        }
        h2 { "Recipients" }
        (widgets::table(&["Address", "State", "What the other side said"], recipients))
        @if let Some(user) = &detail.released_by { p { "Released by " (user) "." } }
        h2 { "History" }
        (widgets::table(&["When", "What", "Who", "Note"], history))
        @if !detail.approved_by.is_empty() { p { "Approved by " (detail.approved_by.join(", ")) "." } }
        @if !detail.policies.is_empty() {
            h2 { "The policies that decided it" }
            (widgets::table(&["Policy", "Version", "Outcome"], detail.policies.iter().map(|it| vec![plain(&it.name), plain(it.version), plain(it.outcome)])))
        }
    };
    Ok(page(visit, "Send", &content))
}
