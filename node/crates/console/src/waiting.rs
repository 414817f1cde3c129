//! What waits for a person: each reply beside the message that it answers, and Butlers' requests.

use crate::{
    cards,
    cards::{MessageCard, Placement},
    case, guard, inbox,
    visit::{Done, Page, Visit, id, no_such_page, success_notice},
    widgets,
    widgets::button,
    words,
};
use budgets::{CONSOLE_CARDS_PER_PAGE, CONSOLE_EVENTS_PER_PAGE};
use contract::{
    EventKind, SendState,
    request::*,
    response::{Happening, HeldSends, SendDetail, SendSummary},
};
use mailda_base::error::{Error, Result, invalid};
use maud::{Markup, html};
use runtime_ids::{ApprovalId, CaseId, MessageId, RunId, SendId};
use std::collections::BTreeMap;

const TITLE: &str = "Waiting for release";

/// So many of a case's later messages, and of its notes, stand beside what waits.
const NEWEST_SHOWN: usize = 3;

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    let (cards, next) = visit.acting.with_snapshot(|| read_page(visit))?;
    let is_filtered = ["only", "mailbox", "butler"].iter().any(|name| visit.query.get(name).is_some());
    let content = html! {
        (widgets::heading(TITLE, ""))
        @for held in &visit.call(SendHeld::new())?.items { (flood(held)) }
        @if is_filtered || !cards.is_empty() { (filters(visit)?) }
        @if cards.is_empty() {
            (widgets::empty_page(
                visit,
                if is_filtered { "Nothing like that is waiting" } else { "Nothing is waiting" },
                "A rule's reply waits here until a person releases it.",
            ))
        } @else {
            form.selecting #waiting method="post" autocomplete="off" {
                (widgets::no_default_button())
                @for card in cards { (card) }
                div.bulk #bulk role="group" aria-label="With the selected replies" {
                    button.link type="button" data-select-all { "Select all" }
                    span.quiet role="status" data-selected {}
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

fn filters(visit: &Visit) -> Result<Markup> {
    let mailboxes = visit.mailboxes()?;
    let butlers = whole_list!(visit, ButlerList::new())?;
    let kinds = [("", "Everything"), ("replies", "Replies"), ("requests", "Requests for approval")];
    let chosen = |name| visit.query.text(name);
    Ok(html! {
        form.filters #filters {
            (widgets::select("Show", "only", kinds, chosen("only")))
            @if mailboxes.len() > 1 {
                @let addresses = widgets::or_none("All mailboxes", mailboxes.iter().map(|it| &it.address));
                (widgets::select("In", "mailbox", addresses, chosen("mailbox")))
            }
            @let names = widgets::or_none("Anyone", butlers.iter().map(|it| &it.name));
            (widgets::select("By", "butler", names, chosen("butler")))
            button { "Filter" }
        }
    })
}

/// Requests come before replies, so the cursor is the id of either. Also gives the next page's.
fn read_page(visit: &Visit) -> Result<(Vec<Markup>, Option<String>)> {
    let limit = Some(CONSOLE_CARDS_PER_PAGE.value() as u32);
    let [only, after] = ["only", "after"].map(|name| visit.query.get(name));
    let [mailbox, butler] = ["mailbox", "butler"].map(|name| visit.query.owned(name));
    let is_among_requests = after.is_none_or(|after| after.parse::<ApprovalId>().is_ok());
    let mut cards = Vec::new();
    if is_among_requests && only != Some("replies") {
        let list = request!(ApprovalList::new(), mailbox: mailbox.clone(), butler: butler.clone());
        let requests = visit.call(request!(list, limit: limit, after: after.map(String::from)))?;
        for asked in &requests.items {
            let detail = visit.call(ApprovalShow::new(asked.id))?;
            let message = detail.message.as_ref().map(|it| it.message.id);
            let choice = Some(("grant", asked.id.as_str()));
            cards.push(pair(visit, asked.case_id, message, choice, &cards::approval_card(visit, &detail, &html! {}))?);
        }
        if requests.next.is_some() || only == Some("requests") {
            return Ok((cards, requests.next));
        }
    }
    let after = after.filter(|_| !is_among_requests).map(String::from);
    let list = request!(SendList::new(), state: Some(SendState::Awaiting), mailbox: mailbox, butler: butler);
    let sends = visit.call(request!(list, limit: limit, after: after))?;
    for send in &sends.items {
        let detail = visit.send(send.id)?;
        let choice = cards::gate(visit, &detail).map(|verb| (verb, send.id.as_str()));
        let card = cards::send_card(visit, &detail, Placement::ALONE, &own_wording(visit, &detail)?);
        cards.push(pair(visit, detail.case_id, detail.parent_id, choice, &card)?);
    }
    Ok((cards, sends.next))
}

/// What the user has written in place of a reply, and has not yet sent.
fn own_wording(visit: &Visit, detail: &SendDetail) -> Result<Markup> {
    Ok(html! {
        @if let Some(wording) = case::unsent_wording(visit, detail.case_id, detail.send.id)? {
            div.notice.warn {
                "You have reworded this, and have not sent your wording. "
                a href={"/cases/" (detail.case_id) "#edit-" (detail.send.id)} { "Send or discard it" } "."
                (widgets::text(&wording))
            }
        }
    })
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
    let events = guard::newest_events(visit, case, CONSOLE_EVENTS_PER_PAGE.value() as u32)?;
    let seen = events.first().map_or(0, |event| event.seq);
    let summary = (seen > 0).then(|| visit.call(request!(CaseShow::new(case), limit: Some(1)))).transpose()?;
    let item = choice.map(|(verb, id)| format!("{id}:{verb}:{case}:{seen}"));
    Ok(html! {
        // Its id changes with its case, so that no tick outlives what it was given for.
        article.waiting id=[&item] {
            div.head {
                @if let Some(item) = &item {
                    (widgets::checkbox("item", item, visit.form.all("item").any(|ticked| ticked == item), "Select"))
                }
                @if let Some(it) = &summary {
                    span {
                        (case::status_badge(visit, &it.case)) " " a href={"/cases/" (case)} {
                            "Open #" (it.case.number) " to edit or answer"
                        }
                    }
                }
            }
            div.sides { div { (conversation(visit, message, &events)) } (card) }
        }
    })
}

/// The message that is answered, what has been written since, and the notes: any of them may say not to go ahead.
fn conversation(visit: &Visit, message: Option<MessageId>, events: &[Happening]) -> Markup {
    let message_of = |event: &Happening| event.about_id.as_deref()?.parse::<MessageId>().ok();
    let received = events.iter().filter(|event| event.what == EventKind::Received).filter_map(message_of);
    let later = Vec::from_iter(received.take_while(|id| message.is_some_and(|answered| answered != *id)));
    let notes = Vec::from_iter(events.iter().filter(|event| event.what == EventKind::Noted));
    let card = |id: MessageId, is_new| {
        let letter = MessageCard::open(visit, id).ok();
        letter.map(|it| it.card(visit, Placement { is_new, ..Placement::ALONE }, &html! {})).unwrap_or_default()
    };
    html! {
        @if let Some(id) = message { (card(id, false)) }
        @if later.len().max(notes.len()) > NEWEST_SHOWN { p.notice.warn { "The case has more than is shown here." } }
        @for id in later.iter().take(NEWEST_SHOWN).rev() { (card(*id, true)) }
        @for event in notes.iter().take(NEWEST_SHOWN).rev() {
            @if let Some(text) = &event.text { (case::note(visit, event, text, false)) }
        }
    }
}

/// Does to a send what its card offers.
pub(crate) fn decide(visit: &Visit, verb: &str, send: SendId, reason: Option<String>) -> Result<SendSummary> {
    let sends = match verb {
        "release" => visit.call(SendRelease::new([send])),
        "hasten" => visit.call(request!(SendRelease::new([send]), now: true)),
        "approve" => visit.call(SendApprove::new([send])),
        "retry" => visit.call(SendRetry::new([send])),
        "confirm" => visit.call(SendConfirm::new([send])),
        "cancel" => visit.call(request!(SendCancel::new([send]), reason: reason)),
        "deny" => visit.call(request!(SendDeny::new([send]), reason: reason)),
        "resend" => return visit.call(request!(SendResend::new(send), reason: reason.unwrap_or_default())),
        _ => Err(no_such_page()),
    };
    sends?.items.pop().ok_or_else(no_such_page)
}

/// Gives a word for what was done, and the run that now goes on.
pub(crate) fn decide_request(
    visit: &Visit,
    approves: bool,
    request: &str,
    reason: Option<String>,
) -> Result<(&'static str, RunId)> {
    let id: ApprovalId = id("approval", request)?;
    match approves {
        true => visit.call(ApprovalApprove::new(id)).map(|it| ("Approved", it.run_id)),
        false => visit.call(request!(ApprovalDeny::new(id), reason: reason)).map(|it| ("Denied", it.run_id)),
    }
}

/// Waits for runs whose requests have been decided, so that the page shows what follows. Says so if they are slow.
pub(crate) fn await_runs(visit: &Visit, runs: &[RunId]) -> Result<&'static str> {
    Ok(if visit.acting.await_runs(runs)? { "" } else { "The Butler is still at work, so look again in a moment." })
}

pub(crate) fn act(visit: &mut Visit) -> Result<Done> {
    let (verb, object) = visit.pressed();
    if verb == "drop" {
        return drop_flood(visit, &object);
    }
    let is_yes = verb == "yes";
    let reason = visit.form.owned("reason");
    if is_yes && reason.is_some() {
        let fix = "Press “Reject”, or clear the reason first.";
        return Err(invalid("E_BAD_REQUEST", "you have typed why not", "Releasing cannot be undone.", fix));
    }
    let mut outcomes = BTreeMap::<&str, u64>::new();
    let mut left = Vec::new();
    let mut runs = Vec::new();
    for item in visit.form.all("item").take(budgets::LIST_MAX_ITEMS.size()) {
        let [thing, verb, case, seen] = item.splitn(4, ':').collect::<Vec<_>>()[..] else { return Err(no_such_page()) };
        let case = id("case", case)?;
        let outcome = if verb == "grant" {
            let decide = || decide_request(visit, is_yes, thing, reason.clone());
            let decided = guard::with_node_as_seen(visit, case, seen, decide);
            decided.inspect(|(_, run)| runs.push(*run)).map(|(words, _)| words)
        } else {
            guard::with_case_as_seen(visit, case, seen, || decide_send(visit, case, is_yes, verb, thing))
        };
        match outcome {
            Ok(words) => *outcomes.entry(words).or_default() += 1,
            Err(Error::Refused(refusal)) => left.push(html! {
                a href={"/cases/" (case)} { (words::capitalized(&words::for_browser(&refusal.what))) } "."
            }),
            Err(failure) => return Err(failure),
        }
    }
    let summary = html! {
        @for (words, count) in &outcomes { (words) ": " (count) ". " }
        (await_runs(visit, &runs)?)
    };
    Ok(inbox::report(visit, (!outcomes.is_empty()).then_some(summary), left))
}

/// `verb` is the one that would let it through.
fn decide_send(visit: &Visit, case: CaseId, is_yes: bool, verb: &str, send: &str) -> Result<&'static str> {
    let send = id("send", send)?;
    let verb = match (is_yes, verb) {
        (true, "approve" | "release") => case::require_not_reworded(visit, case, send).map(|()| verb)?,
        (false, "approve") => "deny",
        (false, "release") => "cancel",
        _ => return Err(no_such_page()),
    };
    decide(visit, verb, send, visit.form.owned("reason")).map(|send| words::of_send(&send).1)
}
