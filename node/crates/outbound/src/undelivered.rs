//! The sends that have not reached someone, and that a person should look at.

use crate::{sends, sends::Sealed};
use budgets::CONSOLE_TROUBLE_SECONDS;
use contract::{RecipientState, SendState};
use mailda_accounts::record::Account;
use mailda_base::error::Result;
use mailda_cases::Case;
use mailda_directory::settings::Settings;
use mailda_mime::address;
use mailda_store::{Json, Tx};
use runtime_ids::MailboxId;

/// Whether the mailbox's mail has no way out: neither a relay nor an account of its own.
pub(crate) fn lacks_a_relay(tx: &Tx, mailbox: MailboxId) -> Result<bool> {
    Ok(!Settings::load(tx)?.has_relay() && Account::for_sending(tx, mailbox)?.is_none())
}

/// The newest that are in doubt, are delayed or cannot leave, and those that lately missed someone.
pub fn newest(tx: &Tx, mailboxes: &[MailboxId], most: u64) -> Result<Vec<Sealed>> {
    const IS_RECENT: &str = "coalesce(scheduled_for, created_at) > $2";
    let mut stranded: Vec<&MailboxId> = Vec::new();
    for mailbox in mailboxes {
        stranded.extend(lacks_a_relay(tx, *mailbox)?.then_some(mailbox));
    }
    let filter = format!(
        "s.id IN (SELECT id FROM (
            SELECT id FROM sends {} WHERE mailbox_id IN (SELECT value FROM json_each($1))
                AND state IN ('unknown', 'failed', 'queued', 'withheld') AND CASE state
                    WHEN 'queued' THEN reason = 'relay_deferred' OR mailbox_id IN (SELECT value FROM json_each($4))
                    WHEN 'withheld' THEN reason IN ('authority_lost', 'unreadable') AND {IS_RECENT}
                    WHEN 'failed' THEN {IS_RECENT} ELSE TRUE
                END
            UNION ALL SELECT id FROM sends {} WHERE mailbox_id IN (SELECT value FROM json_each($1))
                AND state = 'sent' AND reason IS NOT NULL AND {IS_RECENT}
        ) troubled ORDER BY id DESC LIMIT $3) ORDER BY s.id DESC",
        tx.index_hint("sends_listed"),
        tx.index_hint("sends_partly_sent"),
    );
    let since = tx.now.minus(CONSOLE_TROUBLE_SECONDS.duration());
    let mut found = Vec::new();
    for send in sends::select(tx, &filter, &[&Json(mailboxes), &since, &most, &Json(stranded)])? {
        if !matches!(send.state, SendState::Failed | SendState::Sent | SendState::Withheld) || !is_made_good(tx, &send)?
        {
            found.push(send);
        }
    }
    Ok(found)
}

/// Whether everyone whom it missed has since been written to on its case, wherever that has been routed. A forward to
/// someone else mends nothing.
fn is_made_good(tx: &Tx, send: &Sealed) -> Result<bool> {
    let mut missed = send.recipients(tx)?;
    missed.retain(|recipient| recipient.state != RecipientState::Accepted);
    let mut later = Vec::new();
    for case in Case::get(tx, send.case_id)?.and_successors(tx)? {
        let filter = "s.case_id = $1 AND s.id > $2 AND s.state IN ('queued', 'sending', 'sent')";
        later.extend(sends::select(tx, filter, &[&case.id, &send.id])?);
    }
    let written_to = Vec::from_iter(later.iter().flat_map(|later| later.draft.recipients.0.envelope()));
    let is_written_to = |missed: &str| written_to.iter().any(|later| address::is_same(later, missed));
    // With nobody missed, someone behind an alias was.
    Ok(!missed.is_empty() && missed.iter().all(|recipient| is_written_to(&recipient.address)))
}
