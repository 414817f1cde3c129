//! Matches a delivery report to the send that it is about.

use crate::{breakers, reasons::Reason, sends::Sealed};
use contract::{RecipientState, SendState};
use mailda_base::error::Result;
use mailda_cases::events::By;
use mailda_directory::mailboxes;
use mailda_mime::{address, headers, reading::Mail, reports::Failure, writing};
use mailda_store::{Tx, audit::Audited};
use runtime_ids::MailboxId;

/// The send that a report of failures says that it is about.
pub fn reported(tx: &Tx, report: &Mail) -> Result<Option<Sealed>> {
    // Only the last id is what the report is about: the rest are that message's thread.
    let named = report.ancestors.last().filter(|_| !report.failures.is_empty());
    let Some((id, token)) = named.map(|named| writing::send_and_token(named)) else { return Ok(None) };
    let is_genuine =
        |send: &Sealed| send.header_token.as_deref() == token && (token.is_some() || names_a_recipient(report, send));
    Ok(Sealed::find(tx, id)?.filter(is_genuine))
}

/// A Message-ID with no token can be guessed, so a report about it must also know whom the send was for.
fn names_a_recipient(report: &Mail, send: &Sealed) -> bool {
    let recipients = send.draft.recipients.0.envelope();
    let mut named = report.failures.iter().flat_map(|it| it.original_recipient.iter().chain([&it.final_recipient]));
    named.any(|named| recipients.iter().any(|recipient| address::is_same(recipient, named)))
}

/// The caller holds the lock of the reported send's case.
pub fn record(tx: &Tx, mailbox: MailboxId, report: &Mail, by: By) -> Result {
    let Some(mut send) = reported(tx, report)?.filter(|send| send.attempts > 0) else { return Ok(()) };
    if !mailboxes::with_predecessors(tx, vec![mailbox])?.contains(&send.draft.mailbox_id) {
        return Ok(());
    }
    let recipients = send.recipients(tx)?;
    let is_settled = send.state == SendState::Sent;
    let mut bounced = 0;
    let mut still_out = 0;
    let mut has_news = false;
    for recipient in recipients
        .iter()
        .filter(|recipient| !matches!(recipient.state, RecipientState::Rejected | RecipientState::Bounced))
    {
        let is_theirs = |named: &String| address::is_same(named, &recipient.address);
        // An alias or a forwarder changes the address, which without the original is unambiguous only for one
        // recipient.
        let is_behind_them =
            |failure: &&Failure| recipients.len() == 1 || failure.original_recipient.as_ref().is_some_and(is_theirs);
        if let Some(failure) = report.failures.iter().find(|failure| is_theirs(&failure.final_recipient)) {
            send.set_outcome(tx, &recipient.address, RecipientState::Bounced, Some(&failure.reason))?;
            (bounced, has_news) = (bounced + 1, true);
            continue;
        }
        // A send that was stopped halfway is never offered to those who were left.
        if is_settled && recipient.state == RecipientState::Pending {
            continue;
        }
        // Other members of an alias may well have got it.
        still_out += 1;
        let behind: Vec<_> = report.failures.iter().filter(is_behind_them).collect();
        if let Some(detail) = with_failures_behind(recipient.detail.as_deref(), &behind) {
            send.set_outcome(tx, &recipient.address, recipient.state, Some(&detail))?;
            has_news = true;
        }
    }
    if !has_news {
        return Ok(());
    }
    breakers::count(tx, &send.stream(), tx.now, 0, bounced)?;
    if still_out == 0 {
        send.move_to(tx, SendState::Failed, Some(Reason::Bounced))?;
    } else if send.state == SendState::Sent {
        send.move_to(tx, SendState::Sent, Some(Reason::Bounced))?;
    }
    send.record(tx, by, Audited::SendBounced, None)
}

/// A recipient's detail with each of these failures that it does not name yet and has room for, if there is any.
fn with_failures_behind(detail: Option<&str>, failures: &[&Failure]) -> Option<String> {
    const OPENING: &str = "passed on to ";
    let earlier = detail.filter(|detail| detail.starts_with(OPENING));
    let news: Vec<_> = failures
        .iter()
        .map(|failure| (format!("{OPENING}{}, which bounced", failure.final_recipient), &failure.reason))
        .filter(|(what, _)| earlier.is_none_or(|earlier| !earlier.contains(what)))
        .map(|(what, why)| format!("{what}: {why}"))
        .collect();
    let all = headers::one_line(&earlier.map(String::from).into_iter().chain(news).collect::<Vec<_>>().join("; "));
    Some(all).filter(|all| all.len() > earlier.map_or(0, str::len))
}
