//! The Node's states, events and sentences, in the words of someone who answers mail.

pub use butler_ast::wording::counted;
use contract::{
    EventKind, Relation, RunState, SendReason, SendState,
    response::{Happening, RunSummary, SendSummary, Viewer},
};
use runtime_ids::{ApprovalId, CaseId, DraftId, MessageId, RunId, SendId};

/// How much something should worry its reader. It is also a class of the style sheet.
pub type Tone = &'static str;
pub const GOOD: Tone = "good";
pub const PLAIN: Tone = "plain";
pub const WARN: Tone = "warn";
pub const BAD: Tone = "bad";

pub const RELATIONS: [(Relation, &str); 4] = [
    (Relation::ContentRead, "Read mail"),
    (Relation::SendPropose, "Work cases and answer"),
    (Relation::ApprovalDecide, "Approve"),
    (Relation::MetadataRead, "See cases without their mail"),
];

/// A text of the Node's without its advice for the command line, and with nouns for its ids.
pub fn for_browser(text: &str) -> String {
    let is_for_command_line = |sentence: &str| {
        sentence.starts_with("mailda ") || ["`mailda ", "`--", "MAILDA_"].iter().any(|mark| sentence.contains(mark))
    };
    let mut kept = String::from_iter(sentences(text).filter(|sentence| !is_for_command_line(sentence)));
    for (relation, words) in RELATIONS {
        kept = kept.replace(&format!("`{relation}`"), &format!("the right “{words}”"));
    }
    let kept = kept.replace("holder of `org.admin`", "Node's administrator");
    let kept = kept.replace(", or in the same `apply`", "").replace(" in the same `apply`", " first");
    let is_in_an_id = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let piece = |piece: &str| {
        let word = piece.trim_end_matches(|c| !is_in_an_id(c));
        noun(word).map_or(piece.into(), |noun| format!("{noun}{}", &piece[word.len()..]))
    };
    match kept.strip_prefix("there is no ").and_then(|rest| noun(rest.split(' ').nth(1)?.trim_matches('`'))) {
        Some(noun) => format!("{noun} has been erased, or is not one that you can see"),
        None => String::from_iter(kept.trim_end().split_inclusive(|c| !is_in_an_id(c)).map(piece)),
    }
}

/// The language's terms, with the words that the forms have for them.
const TERMS: [(&str, &str); 16] = [
    ("its `when` holds", "its conditions are met"),
    ("meets its `when`", "meets its conditions"),
    ("might have stopped this, but it failed, was refused, was paused or lacked a grant", MISSED_ITS_TURN),
    ("this is not unattended", "this waits for a person"),
    ("left unattended", "left by itself"),
    (" unattended", " by itself"),
    ("No Butler", "No rule"),
    ("he Butler", "he rule"),
    ("he live Butler", "he rule"),
    ("a Butler", "a rule"),
    ("A Butler", "A rule"),
    ("ts Butler", "ts rule"),
    ("earlier Butler", "earlier rule"),
    ("no template", "no saved reply"),
    ("has handled the event", "lets no later rule start"),
    ("had handled it", "let no later rule start"),
];
const MISSED_ITS_TURN: &str = "was paused or went wrong on this message, and might have changed what is right to send";

/// As [`for_browser`], for a reader who has written no Butler.
pub fn without_jargon(text: &str) -> String {
    TERMS.iter().fold(for_browser(text), |text, (term, words)| text.replace(term, words))
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(". ").flat_map(|part| part.split_inclusive("? "))
}

fn noun(word: &str) -> Option<&'static str> {
    let nouns = [
        (word.parse::<SendId>().is_ok(), "the reply"),
        (word.parse::<CaseId>().is_ok(), "the case"),
        (word.parse::<MessageId>().is_ok(), "the message"),
        (word.parse::<DraftId>().is_ok(), "the draft"),
        (word.parse::<RunId>().is_ok(), "the run"),
        (word.parse::<ApprovalId>().is_ok(), "the request"),
    ];
    nouns.into_iter().find_map(|(is_one, noun)| is_one.then_some(noun))
}

pub fn capitalized(text: &str) -> String {
    // An address or a name keeps its spelling.
    let is_a_name = text.split(' ').next().is_some_and(|first| first.contains(['@', '-', '_']));
    let mut characters = text.chars();
    if is_a_name {
        text.into()
    } else {
        characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
    }
}

pub fn reason_of(send: &SendSummary) -> Option<SendReason> {
    send.reason.as_deref().and_then(SendReason::named)
}

pub fn of_send(send: &SendSummary) -> (Tone, &'static str) {
    match (send.state, reason_of(send)) {
        (SendState::Awaiting, Some(SendReason::Approval)) => (WARN, "Needs approval"),
        (SendState::Awaiting, Some(SendReason::VolumeBreaker | SendReason::BounceBreaker)) => (WARN, "Held back"),
        (SendState::Awaiting, Some(SendReason::Overtaken)) => (WARN, "Not sent as scheduled"),
        (SendState::Awaiting, _) => (WARN, "Waits for release"),
        (SendState::Scheduled, _) => (PLAIN, "Scheduled"),
        (SendState::Queued, _) if send.lacks_a_relay => (BAD, "Cannot leave"),
        (SendState::Queued, Some(SendReason::Deferred)) => (BAD, "Delayed"),
        (SendState::Queued, Some(SendReason::ButlerPaused)) => (WARN, "Paused"),
        (SendState::Queued | SendState::Sending, _) => (PLAIN, "Queued to send"),
        (SendState::Sent, None) => (GOOD, "Sent"),
        (SendState::Sent, _) => (BAD, "Did not reach everyone"),
        (SendState::Failed, _) => (BAD, "Not delivered"),
        (SendState::Unknown, _) => (BAD, "May not have left"),
        (SendState::Withheld, _) => (BAD, "Withheld"),
        (_, Some(SendReason::Undone)) => (PLAIN, "Taken back"),
        (_, Some(SendReason::Edited)) => (PLAIN, "Replaced"),
        _ => (PLAIN, "Cancelled"),
    }
}

pub fn of_run(run: &RunSummary) -> (Tone, &'static str) {
    match (run.state, run.reason.as_deref()) {
        (RunState::Waiting, Some("send_awaiting" | "approval_awaiting")) => (WARN, "Waits for a person"),
        (RunState::Waiting, _) => (PLAIN, "Waiting"),
        (RunState::Running, _) => (PLAIN, "Running"),
        (RunState::Finished, _) | (RunState::Stopped, None | Some("stop")) => (GOOD, "Finished"),
        (RunState::Stopped, _) => (PLAIN, "Ended early"),
        _ if may_have_happened(run) => (BAD, "May have been done"),
        (RunState::Refused, _) => (BAD, "Refused"),
        _ => (BAD, "Failed"),
    }
}

/// Whether it stopped at a call whose answer was lost.
pub fn may_have_happened(run: &RunSummary) -> bool {
    run.state.went_wrong() && run.reason.as_deref() == Some("outcome_unknown")
}

pub fn of_viewers(viewers: &[Viewer]) -> String {
    let one = |viewer: &Viewer| {
        let name = viewer.name.as_deref().unwrap_or(mailda_mime::address::local_part(&viewer.email));
        format!("{name} is {}", if viewer.is_writing { "writing" } else { "looking" })
    };
    Vec::from_iter(viewers.iter().map(one)).join(", ")
}

/// What its actor did. `shown` is its detail, as the reader should see it.
pub fn of_event(event: &Happening, shown: &str) -> String {
    let words = match event.what {
        EventKind::Received => "A message arrived",
        EventKind::CopyFiled => "An answer was sent from a mail program",
        EventKind::Assigned if event.by == event.detail => "took the case",
        EventKind::Assigned => "gave the case to {}",
        EventKind::Unassigned => "left the case with nobody",
        EventKind::Closed => "closed the case",
        EventKind::Reopened => "reopened the case",
        EventKind::Archived => "archived the case",
        EventKind::Quarantined => "marked the case as spam",
        EventKind::Restored | EventKind::Woke => "brought the case back",
        EventKind::Snoozed => "snoozed the case until {}",
        EventKind::Labeled => "added the label {}",
        EventKind::Unlabeled => "removed the label {}",
        EventKind::Rated => "The customer rated the case",
        EventKind::Noted => "wrote a note",
        EventKind::FieldSet => "changed {}",
        EventKind::TaskAdded => "added a task",
        EventKind::TaskDone => "finished a task",
        EventKind::TaskUndone => "reopened a task",
        EventKind::RequesterSet => "changed the requester",
        EventKind::RoutedAway => "moved the case to {}",
        EventKind::RoutedHere => "moved the case here from {}",
        EventKind::Merged => "merged #{} into this case",
        EventKind::SplitOff => "split off #{}",
        EventKind::SplitFrom => "split this case from #{}",
        EventKind::ApprovalAsked => "asked for approval",
        EventKind::ApprovalGiven => "approved the request",
        EventKind::ApprovalDenied => "denied the request",
        EventKind::ApprovalLapsed => "let the request lapse",
        EventKind::SendSealed => "wrote a reply",
        EventKind::SendReleased => "released a reply",
        EventKind::SendApproved => "approved a reply",
        EventKind::SendDenied => "denied a reply",
        EventKind::SendCancelled => "cancelled a reply",
        EventKind::SendResent => "sent a reply again",
        other => other.as_str(),
    };
    words.replace("{}", shown)
}

/// Whether the words of [`of_event`] are a whole sentence, which needs no actor before it.
pub fn is_whole_sentence(kind: EventKind) -> bool {
    matches!(kind, EventKind::Received | EventKind::CopyFiled | EventKind::Rated)
}

/// In its two largest units at most.
pub fn span(seconds: u64) -> String {
    let minutes = seconds / 60;
    let hours = seconds / 3600;
    let days = seconds / 86400;
    match (days, hours) {
        (0, 0) => format!("{minutes} min"),
        (0 | 1, _) if hours < 10 && !minutes.is_multiple_of(60) => format!("{hours} h {} min", minutes % 60),
        (0 | 1, _) => format!("{hours} h"),
        _ => format!("{days} days"),
    }
}

pub fn size(bytes: u64) -> String {
    if bytes < 1_000_000 { format!("{} kB", bytes.div_ceil(1000)) } else { format!("{:.1} MB", bytes as f64 / 1e6) }
}
