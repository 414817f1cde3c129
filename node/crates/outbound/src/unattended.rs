//! What keeps a Butler's mail for a person, even where a policy would let it go.

use crate::{drafts::Draft, sends};
use budgets::{Budget, SEND_UNATTENDED_MAX_FORWARDS_PER_CONTACT_PER_DAY, SEND_UNATTENDED_MAX_PER_RECIPIENT_PER_DAY};
use mailda_base::error::Result;
use mailda_cases::{Case, agents, mail::provenance::Caution};
use mailda_mime::address;
use mailda_rules::{
    doubts,
    gates::{self, EarlierReply, Origin},
};
use mailda_store::{Json, Lock, Tx, stored};
use runtime_ids::{CaseId, MailboxId};

stored! {
    /// The run that wrote a draft.
    struct Author {
        case_id: CaseId = "r.case_id",
        mailbox_id: MailboxId = "r.mailbox_id",
        occasion: String = "r.occasion",
        is_v1: bool = "(SELECT trigger_event IS NULL FROM butler_versions WHERE id = r.version_id)",
        doubt: Option<Caution> = "r.doubt",
        message_caution: Option<Caution> = "(SELECT caution FROM messages WHERE id = r.message_id)",
        from: Option<String> = "(SELECT from_address FROM messages WHERE id = r.message_id)",
    }
}

/// Why a Butler's draft needs a person, because of what started its run. It counts as one query.
pub fn caution(tx: &Tx, draft: &Draft) -> Result<Option<Caution>> {
    let Some(run) = draft.run_id else { return Ok(None) };
    let sql = format!("SELECT {} FROM drafts d JOIN runs r ON r.id = d.run_id WHERE d.id = $1", Author::COLUMNS);
    let Author { case_id, mailbox_id, occasion, is_v1, doubt, message_caution, from } = tx.one(&sql, &[&draft.id])?;
    tx.off_the_meter(|| {
        let replies = sends::replies_to_occasion(tx, case_id, &occasion)?;
        let earlier = replies.iter().take_while(|reply| reply.draft_id != draft.id).filter(|reply| reply.run_id != run);
        let is_changed_by_agent = agents::has_changed(tx, case_id)?;
        let is_promise_broken = mailda_versions::standings::is_any_broken(tx, mailbox_id)?;
        // Its message may have been split off from a case that is erased by now.
        let is_from_borrowed = match (Case::find(tx, case_id.as_str())?, from, draft.recipients.0.to.first()) {
            (Some(case), Some(from), Some(to)) => case.is_from_borrowed(to, &from),
            _ => false,
        };
        let origin = Origin {
            message_caution: message_caution.or(is_from_borrowed.then_some(Caution::BorrowedFrom)),
            doubt: doubts::doubt(&doubts::Run {
                recorded: doubt,
                is_changed_by_agent,
                is_promise_broken,
                ..Default::default()
            }),
            has_aimed_answer: draft.options.0.has_aimed_answer,
            is_spot_check: draft.options.0.is_spot_check,
            is_v1,
            earlier_replies: &Vec::from_iter(earlier.map(|reply| EarlierReply { state: reply.state })),
        };
        Ok(gates::caution(&origin, draft.is_a_forward()))
    })
}

/// The name of the Butler that [`Caution::EarlierButler`] is about.
pub(crate) fn earlier_butler(tx: &Tx, draft: &Draft) -> Result<Option<String>> {
    Ok(tx.row("SELECT earlier_butler FROM runs WHERE id = $1", &[&draft.run_id])?.flatten())
}

pub(crate) fn daily_share(draft: &Draft) -> Budget {
    if draft.is_a_forward() {
        SEND_UNATTENDED_MAX_FORWARDS_PER_CONTACT_PER_DAY
    } else {
        SEND_UNATTENDED_MAX_PER_RECIPIENT_PER_DAY
    }
}

/// A robot may write from a new tag each time, as in `ticket+17@`, and is one recipient all the same.
fn counted_as(recipient: &str) -> String {
    address::with_ascii_domain(&address::untagged(&address::fold(recipient)))
}

/// Counts one more unattended reply to the draft's recipient today, unless they have had their share.
pub(crate) fn take_allowance(tx: &Tx, draft: &Draft) -> Result<bool> {
    let day = tx.now.start_of_utc_day();
    // An administrator wrote a contact's address, so its tag is meant.
    let count_under = if draft.is_a_forward() { address::fold } else { counted_as };
    let recipient = draft.recipients.0.to.first().map(|to| count_under(to));
    tx.lock(Lock::Allowance(recipient.clone().unwrap_or_default()))?;
    let so_far: Option<u64> =
        tx.row("SELECT count FROM unattended_replies WHERE day = $1 AND address = $2", &[&day, &recipient])?;
    let is_within = so_far.unwrap_or(0) < daily_share(draft).value();
    if is_within {
        tx.execute(
            "INSERT INTO unattended_replies (day, address, count) VALUES ($1, $2, 1)
             ON CONFLICT (day, address) DO UPDATE SET count = unattended_replies.count + 1",
            &[&day, &recipient],
        )?;
    }
    Ok(is_within)
}

/// Forgets these addresses' counts. Those of earlier days are of no more use, whoever they are about.
pub fn erase(tx: &Tx, addresses: &[String]) -> Result {
    let today = tx.now.start_of_utc_day();
    let folded = Json(Vec::from_iter(addresses.iter().flat_map(|given| [address::fold(given), counted_as(given)])));
    tx.execute("DELETE FROM unattended_replies WHERE day < $1", &[&today])?;
    let sql = "DELETE FROM unattended_replies WHERE address IN (SELECT value FROM json_each($1)) AND day = $2";
    tx.execute(sql, &[&folded, &today])
}
