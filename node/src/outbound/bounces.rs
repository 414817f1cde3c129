//! Matches a delivery report to the send that it is about.

use super::{
    actions, breakers,
    sends::{Sealed, reason},
};
use crate::{
    directory::address,
    error::Result,
    mail::reading::Mail,
    store::{Tx, audit::Audited},
};
use contract::{RecipientState, SendState};
use runtime_ids::MailboxId;

pub(crate) fn record(tx: &Tx, mailbox: MailboxId, report: &Mail) -> Result {
    // Only the last id is what the report is about: the rest are that message's thread.
    let named = report.ancestors.last().and_then(|id| address::local_part(id).parse().ok());
    let Some(id) = named.filter(|_| !report.failed_recipients.is_empty()) else { return Ok(()) };
    let Some(mut send) = Sealed::find(tx, id)?.filter(|send| send.draft.mailbox_id == mailbox && send.attempts > 0)
    else {
        return Ok(());
    };

    let recipients = send.recipients(tx)?;
    let (mut bounced, mut still_out) = (0, 0);
    for recipient in recipients
        .iter()
        .filter(|recipient| !matches!(recipient.state, RecipientState::Rejected | RecipientState::Bounced))
    {
        // Forwarding changes the address in a report, which is unambiguous only for a single recipient.
        let is_theirs =
            |failure: &&(String, String)| recipients.len() == 1 || failure.0 == address::fold(&recipient.address);
        match report.failed_recipients.iter().find(is_theirs) {
            Some((_, detail)) => {
                send.set_outcome(tx, &recipient.address, RecipientState::Bounced, Some(detail))?;
                bounced += 1;
            }
            None => still_out += 1,
        }
    }
    if bounced == 0 {
        return Ok(());
    }
    breakers::count(tx, tx.now, 0, bounced)?;
    if still_out == 0 {
        send.move_to(tx, SendState::Failed, Some(reason::BOUNCED), None)?;
    } else if send.state == SendState::Sent {
        send.move_to(tx, SendState::Sent, Some(reason::BOUNCED), None)?;
    }
    actions::record(tx, None, Audited::SendBounced, &send)
}
