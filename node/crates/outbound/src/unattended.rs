//! What keeps a Butler's mail for a person, even where a policy would let it go.

use crate::drafts::Draft;
use budgets::{Budget, SEND_UNATTENDED_MAX_FORWARDS_PER_CONTACT_PER_DAY, SEND_UNATTENDED_MAX_PER_RECIPIENT_PER_DAY};
use mailda_base::error::Result;
use mailda_cases::mail::provenance::Caution;
use mailda_mime::address;
use mailda_store::{Lock, Tx};

/// Why a Butler's draft needs a person, because of what started its run.
pub(crate) fn caution(tx: &Tx, draft: &Draft) -> Result<Option<Caution>> {
    let Some(run) = draft.run_id else { return Ok(None) };
    let sql = "SELECT coalesce((SELECT 'agent' FROM cases WHERE id = r.case_id AND changed_by_agent = 1), m.caution,
        CASE WHEN v.trigger_event IS NOT NULL AND EXISTS (
            SELECT 1 FROM events e JOIN sends s ON s.id = e.about_id JOIN runs other ON other.id = s.run_id
            WHERE e.case_id = r.case_id AND e.kind = 'send_sealed' AND e.turn = 'answers' AND s.state NOT IN ('cancelled', 'withheld')
            AND other.occasion = r.occasion AND other.id <> r.id AND NOT EXISTS (
                SELECT 1 FROM events earlier JOIN sends own ON own.id = earlier.about_id
                WHERE earlier.case_id = r.case_id AND earlier.seq < e.seq AND own.draft_id = $2
            )
        ) THEN 'second_reply' END)
        FROM runs r JOIN butler_versions v ON v.id = r.version_id LEFT JOIN messages m ON m.id = r.message_id WHERE r.id = $1";
    let caution: Option<Caution> = tx.one(sql, &[&run, &draft.id])?;
    // The others are about where a reply goes.
    Ok(caution.filter(|caution| {
        !draft.is_a_forward() || matches!(caution, Caution::Spam | Caution::FailedDmarc | Caution::Agent)
    }))
}

pub(crate) fn daily_share(draft: &Draft) -> Budget {
    if draft.is_a_forward() {
        SEND_UNATTENDED_MAX_FORWARDS_PER_CONTACT_PER_DAY
    } else {
        SEND_UNATTENDED_MAX_PER_RECIPIENT_PER_DAY
    }
}

/// Counts one more unattended reply to the draft's recipient today, unless they have had their share.
pub(crate) fn take_allowance(tx: &Tx, draft: &Draft) -> Result<bool> {
    let (day, recipient) = (tx.now.start_of_utc_day(), draft.recipients.0.to.first().map(|to| address::fold(to)));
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
