//! A form carries what its page showed, and does nothing if that has changed.

use crate::{visit::Visit, words};
use budgets::CONSOLE_EVENTS_PER_PAGE;
use contract::{ActorKind, EventKind, request::CaseTimeline, response::Happening};
use mailda_base::error::{Error, Result, conflict};
use runtime_ids::CaseId;

const CHANGED: &str = "E_CHANGED_MEANWHILE";

pub fn changed(what: impl Into<String>) -> Error {
    conflict(
        CHANGED,
        what,
        "That was after this page was opened, so nothing was done.",
        "Look at it as it is now, and try again if you still want to.",
    )
}

/// Whether it would change nobody's mind about answering, closing or releasing.
pub fn is_routine(event: &Happening) -> bool {
    use EventKind::*;
    matches!(event.what, Labeled | Unlabeled | FieldSet | SendSent | SendRetried | TaskAdded | TaskDone | TaskUndone)
}

/// None for an approver who may not see the case.
pub fn newest_events(visit: &Visit, case: CaseId, limit: u32) -> Result<Vec<Happening>> {
    match visit.call(request!(CaseTimeline::new(case), limit: Some(limit))) {
        Err(Error::Refused(_)) => Ok(Vec::new()),
        page => Ok(page?.items),
    }
}

/// What a form about this case must carry.
pub fn seen(visit: &Visit, case: CaseId) -> Result<u64> {
    Ok(newest_events(visit, case, 1)?.first().map_or(0, |event| event.seq))
}

/// An event as a sentence, with its actor.
fn describe(visit: &Visit, event: &Happening) -> String {
    let actor = match (event.by.as_deref(), event.by_kind) {
        (Some(name), Some(ActorKind::Butler)) => format!("the rule {name}"),
        (Some(address), _) if address == visit.user.email => "you".into(),
        (by, _) => by.unwrap_or("Mailda").into(),
    };
    let words = words::of_event(event, event.detail.as_deref().unwrap_or_default());
    match event.what {
        EventKind::SendWithheld | EventKind::SendFailed | EventKind::SendLost | EventKind::SendBounced => {
            "a reply was not delivered".into()
        }
        kind if words::is_whole_sentence(kind) => words,
        _ => format!("{actor} {words}"),
    }
}

/// The weightiest of a page of events that came after `seen`, in words, unless all of those are routine.
pub fn news(visit: &Visit, events: &[Happening], seen: u64) -> Option<String> {
    let unseen = Vec::from_iter(events.iter().filter(|event| event.seq > seen));
    let rank = |event: &&&Happening| (event.what != EventKind::Received, event.what != EventKind::SendSealed);
    let weightiest = unseen.iter().filter(|event| !is_routine(event)).min_by_key(rank);
    let is_much = unseen.len() == CONSOLE_EVENTS_PER_PAGE.size();
    weightiest.map(|event| describe(visit, event)).or_else(|| is_much.then(|| "much has happened on the case".into()))
}

pub fn require_as_seen(visit: &Visit, case: CaseId, seen: &str) -> Result {
    let events = newest_events(visit, case, CONSOLE_EVENTS_PER_PAGE.value() as u32)?;
    news(visit, &events, seen.parse().unwrap_or(0)).map_or(Ok(()), |news| Err(changed(news)))
}

/// Does some casework, with nothing between the check and the work.
pub fn with_case_as_seen<T>(visit: &Visit, case: CaseId, seen: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    visit.acting.with_case_lock(case, || require_as_seen(visit, case, seen).and_then(|()| work()))
}

/// Likewise, for a command that holds the whole Node.
pub fn with_node_as_seen<T>(visit: &Visit, case: CaseId, seen: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    visit.acting.with_node_lock(|| require_as_seen(visit, case, seen).and_then(|()| work()))
}
