//! What a draft would have done with stored mail.

use crate::{
    widgets,
    widgets::{badge, plain},
    words,
    words::BAD,
};
use contract::response::{Backtest, Outcome};
use mailda_builder::sentences;
use maud::{Markup, html};

fn outcome(outcome: Option<&Outcome>) -> Markup {
    let Some(it) = outcome.filter(|it| !it.runs.is_empty() || !it.path.is_empty()) else {
        return plain("Does nothing");
    };
    html! {
        ul.plain {
            @if it.state.went_wrong() {
                li {
                    (badge((BAD, &words::capitalized(it.state.as_str())))) " "
                    (sentences::reason(it.reason.as_deref().unwrap_or_default()))
                }
            }
            li {
                @if let Some(holder) = &it.assignee {
                    "The case is with " (holder)
                } @else {
                    "The case is " (it.case_state)
                }
                " in " (it.mailbox)
                @if let Some(folder) = it.folder.filter(|folder| *folder != contract::Folder::Inbox) { ", " (folder) }
            }
            @if !it.labels.is_empty() { li { @for label in &it.labels { (widgets::label(label)) } } }
            @for (name, value) in &it.fields { li { (name) ": " bdi { (value) } } }
            @for (sort, text) in it.notes.iter()
                .map(|text| ("Note", text))
                .chain(it.tasks.iter().map(|text| ("Task", text))) {
                li { (sort) ": " bdi { (text) } }
            }
            @for call in &it.calls { li { "Calls " (call.to) } }
            @for asked in &it.approvals { li { "Asks: " bdi { (asked.title) } } }
            @for reply in it.replies.iter().chain(&it.forwards) {
                li { details { summary { "Writes to " (reply.to.join(", ")) } (widgets::text(&reply.body)) } }
            }
        }
    }
}

/// The command line's few words for an outcome, such as `finished; case open; no reply`, as sentences.
fn in_words(outcome: &str) -> String {
    let sentence = |part: &str| match part.split_once(' ').unwrap_or((part, "")) {
        ("no", "run") => "It does not start.".into(),
        ("finished" | "stopped" | "stopped:", _) => "It does its steps.".into(),
        ("waiting" | "waiting:", _) => "It starts, and then waits.".into(),
        ("refused:" | "failed:", why) => format!("It gets stuck, because {}.", sentences::reason(why)),
        ("case", state) => format!("The case is {state}."),
        ("with" | "labelled" | "forwarded", _) => format!("The case is {part}."),
        _ => format!("{}.", words::capitalized(&words::without_jargon(part))),
    };
    Vec::from_iter(outcome.split("; ").map(sentence)).join(" ")
}

pub(super) fn of(backtest: &Backtest) -> Markup {
    let differences = backtest
        .differences
        .iter()
        .map(|it| vec![widgets::subject(&it.subject), outcome(it.live.as_ref()), outcome(it.draft.as_ref())]);
    let summary = backtest.summary.iter().map(|it| vec![plain(it.messages), html! { bdi { (in_words(&it.outcome)) } }]);
    html! {
        section.card.stack role="status" {
            h2 {
                "The draft, tried on " (words::counted(backtest.messages, "stored message"))
                ". Nothing was sent or changed."
            }
            (widgets::table(&["Messages", "What it would do"], summary))
            @if !backtest.unreached.is_empty() {
                p.notice.warn { "No stored message started it, so this says nothing about the change." }
            }
            @if !backtest.differences.is_empty() {
                h2 { "Where the live version differs" }
                (widgets::table(&["Message", "Live", "Draft"], differences))
            }
        }
    }
}
