//! When a case is due, as lists and pages show it.

use crate::{
    visit::Visit,
    widgets, words,
    words::{BAD, PLAIN, WARN},
};
use budgets::TARGET_NEAR_SECONDS;
use contract::{CaseOrder, Target, response::CaseSummary};
use mailda_base::clock::Time;
use maud::{Markup, html};

pub(crate) fn name(case: &CaseSummary) -> &'static str {
    match case.due_for {
        Some(Target::FirstAnswer) => "a first answer",
        Some(Target::Close) => "closing",
        _ => "an answer",
    }
}

/// Nothing, for a case with no target to meet.
pub(crate) fn badge(visit: &Visit, case: &CaseSummary) -> Markup {
    let Some(due_at) = case.due_at.as_deref().and_then(Time::parse) else { return html! {} };
    let left = due_at.since(visit.now);
    let (tone, words) = match due_at < visit.now {
        true => (BAD, format!("{} late", words::span(visit.now.since(due_at).as_secs()))),
        false if left <= TARGET_NEAR_SECONDS.duration() => (WARN, format!("Due in {}", words::span(left.as_secs()))),
        false => (PLAIN, format!("Due in {}", words::span(left.as_secs()))),
    };
    let title = format!("The target for {} is {}", name(case), due_at.in_words(&visit.zone));
    html! { span title=(title) { (widgets::badge((tone, &words))) } }
}

/// The order that the page's query asks for.
pub(crate) fn order(visit: &Visit) -> Option<CaseOrder> {
    visit.query.get("order").and_then(CaseOrder::named)
}

/// Switches a list between its two orders. A desk with no targets is not offered it.
pub(crate) fn order_link<'a>(visit: &Visit, mut cases: impl Iterator<Item = &'a CaseSummary>) -> Markup {
    html! {
        @if order(visit) == Some(CaseOrder::Due) {
            a.button href=(visit.here_with("order", None)) { "Newest first" }
        } @else if cases.any(|case| case.due_at.is_some()) {
            a.button href=(visit.here_with("order", Some(CaseOrder::Due.as_str()))) { "Due first" }
        }
    }
}
