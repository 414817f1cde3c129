//! A send in words: where it stands, what it waits for and who can act.

use crate::{files, gates, policies, reasons::Reason, sends::Sealed, stages, unattended, warnings};
use contract::{
    Relation, SendState,
    response::{SendDetail, SendEvent, parts},
};
use jiff::tz::TimeZone;
use mailda_base::error::Result;
use mailda_cases::{
    events,
    events::{Kind, Recorded},
};
use mailda_directory::grants;
use mailda_mime::outgoing_file::File;
use mailda_store::Tx;

/// What an explanation needs beside the send itself.
struct Circumstances<'a> {
    approvals_missing: usize,
    /// Its policies would let it go unattended, but its recipient has had today's share.
    is_over_the_daily_cap: bool,
    /// Likewise, but something about it or its run gives reason for doubt.
    is_held_by_a_caution: bool,
    daily_share: budgets::Budget,
    history: &'a [Recorded],
    zone: TimeZone,
    lacks_a_relay: bool,
}

pub fn detail(tx: &Tx, send: Sealed, butler_version: Option<u32>, reader: &str, zone: TimeZone) -> Result<SendDetail> {
    let policies = policies::by_ids(tx, &send.policies.0)?;
    let approved_by = send.approvers(tx)?;
    let can_act = match send.waits_for_a_person() {
        true if send.waits_for_approval() => {
            send.stage_deciders(tx)?.map_or_else(|| gates::possible_approvers(tx, &send, &approved_by), Ok)?
        }
        true => grants::holders(tx, send.draft.mailbox_id, Relation::SendPropose)?
            .into_iter()
            .map(|holder| holder.name)
            .collect(),
        false => Vec::new(),
    };
    let used = |policy: &policies::Policy| {
        parts::PolicyUse { name: policy.name.clone(), version: policy.version, outcome: policy.outcome }.into()
    };
    let history = events::about(tx, send.case_id, send.id.as_str())?;
    let only_unattended = mailda_rules::gates::allow_unattended(&gates::for_the_rules(&policies));
    let summary = warnings::summary_for(tx, &send, reader)?;
    let is_held_back = only_unattended && !send.unattended;
    let has_a_caution = unattended::caution(tx, &send.draft)?.is_some();
    let circumstances = Circumstances {
        lacks_a_relay: summary.lacks_a_relay,
        approvals_missing: gates::approvals_lacking(tx, &send, &policies, &approved_by)?,
        is_over_the_daily_cap: is_held_back && !has_a_caution,
        is_held_by_a_caution: is_held_back && has_a_caution,
        daily_share: unattended::daily_share(&send.draft),
        history: &history,
        zone,
    };
    let course = stages::course(tx, &send, &policies)?;
    let options = &send.draft.options.0;
    let cited = send.draft.options.0.cited(tx)?;
    let mut attachments = files::descriptions(tx, send.draft.id)?;
    attachments.extend(cited.files.iter().map(File::description));
    let detail = parts::SendDetail {
        from_name: options.display_name.clone(),
        signature: options.signature.clone(),
        quoted: cited.text,
        attachments,
        warning: (!summary.warnings.is_empty()).then(|| summary.warnings.join(" ")),
        send: summary,
        explanation: explanation(&send, &circumstances),
        history: history.iter().map(|event| told(tx, &send, event)).collect::<Result<_>>()?,
        can_act,
        is_acknowledgement: send.is_acknowledgement(),
        case_id: send.case_id,
        parent_id: send.draft.parent_id,
        run_id: send.draft.run_id,
        butler_version,
        policies: policies.iter().map(used).collect(),
        stages: course.map_or_else(Vec::new, |course| stages::shown(&course, &approved_by, send.waits_for_approval())),
        approved_by,
        recipients: send.recipients(tx)?,
        body: send.draft.plain_text(tx)?,
        markdown: options.is_markdown.then(|| send.draft.body(tx)).transpose()?,
        released_by: send.released_by,
        from: send.draft.from,
        cc: send.draft.recipients.0.cc,
        bcc: send.draft.recipients.0.bcc,
    };
    Ok(detail.into())
}

fn told(tx: &Tx, send: &Sealed, event: &Recorded) -> Result<SendEvent> {
    let what = event.kind.as_str().trim_start_matches("send_").into();
    let at = event.at.to_string();
    let by = event.actor.clone();
    let note = event.note(tx, send.case_id)?;
    Ok(parts::SendEvent { what, at, by, note }.into())
}

fn explanation(send: &Sealed, circumstances: &Circumstances) -> String {
    let Circumstances { zone, .. } = circumstances;
    let mut sentences = Vec::from_iter(send.shown_reason().and_then(|reason| cause(send, reason, circumstances)));
    let has_cause = !sentences.is_empty();
    sentences.extend(send.expires_at.map(|expiry| format!("It expires at {}.", expiry.in_words(zone))));
    if let Some(next) = send.next_attempt_at.filter(|_| send.shown_reason() == Some(Reason::Deferred)) {
        let id = send.id;
        sentences.push(format!("The next attempt is at {}. `mailda send retry {id}` tries now.", next.in_words(zone)));
    }
    if let Some(time) = send.scheduled_for.filter(|_| send.state == SendState::Scheduled) {
        sentences.push(format!("It leaves at {}, unless more mail comes on its case first.", time.in_words(zone)));
    }
    let outlook = match send.state {
        SendState::Queued if circumstances.lacks_a_relay => {
            "Its mailbox is connected to no account and the Node has no relay, so it stays until an administrator \
             sets up either. `mailda serve` or `mailda work` then hands it over."
        }
        SendState::Queued if !has_cause => {
            "It has been let through. It waits for `mailda serve` or `mailda work` to hand it to a relay."
        }
        SendState::Sending => "It is being handed to the relay.",
        SendState::Sent if send.reason.is_none() => "The relay took it.",
        SendState::Sent if has_cause => "It had already reached some recipients, and is not offered to the others.",
        SendState::Sent => "It did not reach every recipient. A person can resend it to the others.",
        SendState::Unknown => {
            "It may have left, so it is never tried again by itself. Look in the relay's log. Then confirm that it \
             left, or resend it."
        }
        SendState::Cancelled | SendState::Withheld | SendState::Failed if send.may_have_left => {
            "An earlier attempt may have left all the same."
        }
        SendState::Failed => "It reached nobody. A person can resend it.",
        SendState::Withheld => "It will never be sent.",
        _ => "",
    };
    sentences.push(outlook.into());
    sentences.join(" ").trim_end().into()
}

fn of_a_breaker(send: &Sealed, fault: &str) -> String {
    let whose = if send.author.is_user() { "people's" } else { "its Butler's" };
    let outlook = if send.is_attended() {
        "It goes by itself once the window slides on."
    } else {
        "It waits for a person to release it, or to drop all that the breaker has held."
    };
    format!("Too much of {whose} mail {fault} lately. {outlook}")
}

/// `None` where its state says all that there is to say.
fn cause(send: &Sealed, reason: Reason, circumstances: &Circumstances) -> Option<String> {
    let Circumstances { approvals_missing, history, zone, .. } = circumstances;
    let who_and_when = |kind| {
        let event = history.iter().rfind(|event| event.kind == kind);
        let who = event.and_then(|event| event.actor.clone()).unwrap_or("A person".into());
        (who, event.map(|event| format!(" at {}", event.at.in_words(zone))).unwrap_or_default())
    };
    Some(match reason {
        Reason::ButlerRelease if circumstances.is_over_the_daily_cap => format!(
            "Its recipient had had the day's share of unattended mail ({}), so it waits for a person to release it.",
            circumstances.daily_share
        ),
        Reason::ButlerRelease if circumstances.is_held_by_a_caution => {
            "A policy would let it go, but because of its warning it waits for a person to release it.".into()
        }
        Reason::ButlerRelease => "A Butler wrote it, so it waits for a person to release it.".into(),
        Reason::AgentRelease => {
            "An agent wrote it, with its user's token, so it waits for a person to release it.".into()
        }
        Reason::Overtaken => "It was scheduled, and then more mail came or its case was moved. \
            So it waits for a person to release it."
            .into(),
        Reason::Hold => "A policy holds it until a person releases it.".into(),
        Reason::Approval => format!("A policy asks for approval, and {approvals_missing} more must approve."),
        Reason::VolumeBreaker => of_a_breaker(send, "has been sent"),
        Reason::BounceBreaker => of_a_breaker(send, "has bounced"),
        Reason::ButlerPaused => {
            "Its Butler is paused. It goes when that is resumed, unless it is cancelled first.".into()
        }
        Reason::PolicyDenied => "A policy denies it.".into(),
        Reason::TooFewApprovers => "A policy asks for more approvals than there are people to give them.".into(),
        Reason::ApprovalDenied => {
            let (who, when) = who_and_when(Kind::SendDenied);
            format!("{who} denied it{when}.")
        }
        Reason::AuthorityLost => "Its author, or that Butler's publisher, lost `send.propose` before it left.".into(),
        Reason::Unreadable => "What is stored of it does not open.".into(),
        Reason::Cancelled => {
            let (who, when) = who_and_when(Kind::SendCancelled);
            format!("{who} cancelled it{when}.")
        }
        Reason::Dropped => {
            let (who, when) = who_and_when(Kind::SendCancelled);
            format!("{who} dropped it{when}, with the rest of what a breaker held.")
        }
        Reason::Undone => "Its author took it back before it left.".into(),
        Reason::Answered => {
            let (who, when) = who_and_when(Kind::SendCancelled);
            format!("{who} answered the case first, so it was cancelled{when}.")
        }
        Reason::Edited => {
            let (who, when) = who_and_when(Kind::SendCancelled);
            format!("{who} replaced it with their own wording{when}.")
        }
        Reason::Quarantined => "Its case was put in quarantine, so it was cancelled.".into(),
        Reason::Routed => "Its case was routed to another mailbox, so it was cancelled.".into(),
        Reason::Expired => {
            format!("Nobody let it through in time, so it was cancelled{}.", who_and_when(Kind::SendCancelled).1)
        }
        Reason::Deferred => "The relay could not take it yet.".into(),
        Reason::Rejected
        | Reason::GaveUp
        | Reason::Bounced
        | Reason::ReplyLost
        | Reason::LeaseExpired
        | Reason::Restored => {
            return None;
        }
    })
}
