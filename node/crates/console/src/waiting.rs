//! What waits for a person: each reply beside the message that it answers, and Butlers' requests.

use crate::{
    cards,
    cards::{MessageCard, Placement},
    guard, inbox,
    visit::{Done, Page, Visit, id, no_such_page, success_notice},
    widgets,
    widgets::button,
    words,
};
use budgets::CONSOLE_CARDS_PER_PAGE;
use contract::{
    SendState,
    request::*,
    response::{HeldSends, SendSummary},
};
use mailda_base::error::{Error, Result};
use maud::{Markup, html};
use runtime_ids::{CaseId, MessageId, SendId};

const TITLE: &str = "Waiting for release";

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    let limit = Some(CONSOLE_CARDS_PER_PAGE.value() as u32);
    let after = visit.query.owned("after");
    let (cards, next) = visit.acting.with_snapshot(|| {
        let mut cards = Vec::new();
        for asked in
            if after.is_none() { visit.call(request!(ApprovalList::new(), limit: limit))?.items } else { Vec::new() }
        {
            let message = visit.call(ApprovalShow::new(asked.id))?.message.map(|it| it.message.id);
            let choice = Some(("grant", asked.id.as_str()));
            cards.push(pair(visit, asked.case_id, message, choice, &cards::approval_card(visit, &asked, &html! {}))?);
        }
        let sends =
            visit.call(request!(SendList::new(), state: Some(SendState::Awaiting), limit: limit, after: after))?;
        for send in &sends.items {
            let detail = visit.call(SendShow::new(send.id))?;
            let choice = cards::gate(visit, &detail).map(|verb| (verb, send.id.as_str()));
            cards.push(pair(
                visit,
                detail.case_id,
                detail.parent_id,
                choice,
                &cards::send_card(visit, &detail, Placement::ALONE, &html! {}),
            )?);
        }
        Ok((cards, sends.next))
    })?;
    let content = html! {
        (widgets::heading(TITLE, ""))
        @for held in &visit.call(SendHeld::new())?.items { (flood(held)) }
        @if cards.is_empty() {
            (widgets::empty_page(
                visit,
                "Nothing is waiting",
                "A Butler's reply waits here until a person releases it.",
            ))
        } @else {
            form.selecting method="post" autocomplete="off" {
                (widgets::no_default_button())
                @for card in cards { (card) }
                div.bulk role="group" aria-label="With the selected replies" {
                    (button("primary", "yes", "Release or approve"))
                    span.pair {
                        input name="reason" aria-label="Why they are rejected" placeholder="Why not"
                            value=(visit.form.text("reason"));
                        (button("", "no", "Reject"))
                    }
                }
            }
            (widgets::pager(visit, next.as_deref()))
        }
    };
    Ok(Page { title: TITLE.into(), content })
}

/// The form names the newest send that was counted, so that later ones are not dropped unseen.
fn flood(held: &HeldSends) -> Markup {
    html! {
        form.notice.warn method="post" {
            (widgets::hidden("butler", &held.butler))
            p {
                "A breaker has stopped " bdi { (held.butler) } ". Its replies that are held back: " (held.count) ". "
                "Release any that are wanted first."
            }
            (button("danger", format!("drop:{}", held.newest), "Drop all that are held back"))
        }
    }
}

fn drop_flood(visit: &Visit, newest: &str) -> Result<Done> {
    let through = Some(id("send", newest)?);
    let dropped = visit.call(request!(SendDrop::new(visit.form.text("butler")), through: through))?.dropped;
    Ok(success_notice(format!("Dropped: {dropped}.")))
}

/// `choice` is the verb by which the user can let it through, and its id.
fn pair(
    visit: &Visit,
    case: CaseId,
    message: Option<MessageId>,
    choice: Option<(&str, &str)>,
    card: &Markup,
) -> Result<Markup> {
    let letter = message.and_then(|id| MessageCard::open(visit, id).ok());
    let seen = guard::seen(visit, case)?;
    Ok(html! {
        article.waiting {
            div.head {
                @if let Some((verb, id)) = choice {
                    (widgets::checkbox(
                        "item",
                        &format!("{id}:{verb}:{case}:{seen}"),
                        visit.form.all("item").any(|item| item.starts_with(id)),
                        "Select",
                    ))
                }
                @if seen > 0 { a href={"/cases/" (case)} { "Open the case to edit or answer" } }
            }
            div.sides { @if let Some(letter) = letter { (letter.card(visit, Placement::ALONE, &html! {})) } (card) }
        }
    })
}

/// Does to a send what its card offers.
pub(crate) fn decide(visit: &Visit, verb: &str, send: SendId, reason: Option<String>) -> Result<SendSummary> {
    let sends = match verb {
        "release" => visit.call(SendRelease::new([send])),
        "approve" => visit.call(SendApprove::new([send])),
        "retry" => visit.call(SendRetry::new([send])),
        "cancel" => visit.call(request!(SendCancel::new([send]), reason: reason)),
        "deny" => visit.call(request!(SendDeny::new([send]), reason: reason)),
        "resend" => return visit.call(request!(SendResend::new(send), reason: reason.unwrap_or_default())),
        _ => Err(no_such_page()),
    };
    sends?.items.pop().ok_or_else(no_such_page)
}

pub(crate) fn decide_request(
    visit: &Visit,
    approves: bool,
    request: &str,
    reason: Option<String>,
) -> Result<&'static str> {
    let id: runtime_ids::ApprovalId = id("approval", request)?;
    match approves {
        true => visit.call(ApprovalApprove::new(id)).map(|_| "Approved"),
        false => visit.call(request!(ApprovalDeny::new(id), reason: reason)).map(|_| "Denied"),
    }
}

pub(crate) fn act(visit: &mut Visit) -> Result<Done> {
    let (verb, object) = visit.pressed();
    if verb == "drop" {
        return drop_flood(visit, &object);
    }
    let is_yes = verb == "yes";
    let reason = visit.form.owned("reason");
    let mut outcomes = std::collections::BTreeMap::<&str, u64>::new();
    let mut left = Vec::new();
    for item in visit.form.all("item").take(budgets::LIST_MAX_ITEMS.size()) {
        let [thing, verb, case, seen] = item.splitn(4, ':').collect::<Vec<_>>()[..] else { return Err(no_such_page()) };
        let case = id("case", case)?;
        let outcome = match (verb, is_yes) {
            ("grant", _) => {
                guard::with_node_as_seen(visit, case, seen, || decide_request(visit, is_yes, thing, reason.clone()))
            }
            _ => {
                let verb = if is_yes {
                    verb
                } else if verb == "approve" {
                    "deny"
                } else {
                    "cancel"
                };
                guard::with_case_as_seen(visit, case, seen, || decide(visit, verb, id("send", thing)?, reason.clone()))
                    .map(|send| words::of_send(&send).1)
            }
        };
        match outcome {
            Ok(words) => *outcomes.entry(words).or_default() += 1,
            Err(Error::Refused(refusal)) => left.push((
                item.into(),
                html! { a href={"#" (thing)} { (words::capitalized(&words::for_browser(&refusal.what))) } "." },
            )),
            Err(failure) => return Err(failure),
        }
    }
    let summary = (!outcomes.is_empty())
        .then(|| String::from_iter(outcomes.iter().map(|(words, count)| format!("{words}: {count}. "))));
    Ok(inbox::report(visit, "item", summary, left))
}
