//! A customer's cases, which are those whose requester they are. Each query starts from the index `cases_of_customer`.

use super::{Case, SELECT};
use budgets::CUSTOMER_MAX_COUNTED_CASES;
use contract::response::Page;
use mailda_base::{clock::Time, error::Result};
use mailda_mime::address;
use mailda_rules::customers::address_key;
use mailda_store::{Json, Paging, Tx};
use runtime_ids::{MailboxId, MessageId};

const OPEN: &str = "c.state IN ('open', 'claimed')";
const IN_ANY_STATE: &str = "c.state IN ('open', 'claimed', 'closed')";

/// What `customer_address` holds for a requester.
pub(super) fn key(requester: Option<&String>) -> Option<String> {
    requester.filter(|given| address::require(given).is_ok()).map(|given| address_key(given))
}

/// SQL for the cases `c` of the addresses `$1` in the mailboxes `$2`.
fn source(tx: &Tx) -> String {
    format!(
        "cases c {} WHERE c.customer_address IN (SELECT value FROM json_each($1))
         AND c.mailbox_id IN (SELECT value FROM json_each($2))",
        tx.index_hint("cases_of_customer")
    )
}

/// Those in which any of these addresses has a case.
pub fn mailboxes(tx: &Tx, addresses: &[String]) -> Result<Vec<MailboxId>> {
    let sql = "SELECT b.id FROM mailboxes b WHERE EXISTS (SELECT 1 FROM cases
        WHERE customer_address IN (SELECT value FROM json_each($1)) AND mailbox_id = b.id)";
    tx.rows(sql, &[&Json(addresses)])
}

/// Those in which a case of theirs has a message of theirs.
pub fn mailboxes_written_to(tx: &Tx, addresses: &[String]) -> Result<Vec<MailboxId>> {
    let sql = format!(
        "SELECT b.id FROM mailboxes b WHERE EXISTS (
            SELECT 1 FROM cases c {} CROSS JOIN events e CROSS JOIN messages m
            WHERE c.customer_address IN (SELECT value FROM json_each($1)) AND c.mailbox_id = b.id
            AND e.case_id = c.id AND e.kind = 'received' AND m.id = e.about_id
            AND EXISTS (SELECT 1 FROM json_each($2)
                WHERE value IN (lower(coalesce(m.reply_address, m.return_path)), m.from_address, m.reply_to))
         )",
        tx.index_hint("cases_of_customer")
    );
    let spellings = Vec::from_iter(addresses.iter().flat_map(|given| address::spellings(given)));
    tx.rows(&sql, &[&Json(addresses), &Json(spellings)])
}

/// Newest first. A case that was routed is left out where one that it went on as is in.
pub fn page(tx: &Tx, addresses: &[String], mailboxes: &[MailboxId], paging: &Paging) -> Result<Page<Case>> {
    let (time, id) = super::listing::time_cursor(paging)?.unwrap_or((i64::MAX, ""));
    let sorted = "ORDER BY c.created_at DESC, c.id DESC";
    let sql = format!(
        "{SELECT} WHERE c.id IN (
            SELECT c.id FROM {} AND {IN_ANY_STATE} AND (c.created_at, c.id) < ($3, $4) AND NOT {}
            {sorted} LIMIT $5
         ) {sorted}",
        source(tx),
        super::goes_on_in("$2")
    );
    let cases = tx.rows(&sql, &[&Json(addresses), &Json(mailboxes), &time, &id, &paging.fetch()])?;
    Ok(paging.page(cases, |case: &Case| format!("{}.{}", case.created_at.0, case.id)))
}

/// Their cases in the mailbox of `case`: those that are open, and those begun from `since` on. Each count has `case`
/// itself in it, and stops at a limit.
pub fn counts(tx: &Tx, addresses: &[String], case: &Case, since: Time) -> Result<(u64, u64)> {
    let others = |filter: &str| {
        format!(
            "SELECT count(*) + 1
             FROM (SELECT 1 FROM {} AND {filter} AND c.id <> $3 AND c.routed_to_id IS NULL LIMIT $4) o",
            source(tx)
        )
    };
    let open = others(&format!("{OPEN} AND c.folder = 'inbox'"));
    let recent = others(&format!("{IN_ANY_STATE} AND c.created_at >= $5 AND c.folder <> 'quarantine'"));
    let most = CUSTOMER_MAX_COUNTED_CASES.value() - 1;
    tx.one(
        &format!("SELECT ({open}), ({recent})"),
        &[&Json(addresses), &Json([case.mailbox_id]), &case.id, &most, &since],
    )
}

/// A message that a person wrote on one of the address's cases.
pub(crate) fn any_question(tx: &Tx, address: &str) -> Result<Option<MessageId>> {
    let sql = "SELECT e.about_id FROM cases c CROSS JOIN events e
        WHERE c.customer_address = $1 AND e.case_id = c.id AND e.turn = 'asks' LIMIT 1";
    tx.row(sql, &[&address])
}

pub(crate) fn respell(tx: &Tx, old: &str, new: &str) -> Result {
    tx.execute("UPDATE cases SET customer_address = $2 WHERE customer_address = $1 AND $1 <> $2", &[&old, &new])
}
