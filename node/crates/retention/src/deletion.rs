//! The one function that deletes content. It runs under [`mailda_store::Db::erasing`], in a write that excludes all others.

use crate::{family::Family, holds};
use mailda_base::error::Result;
use mailda_cases::mail::threads;
use mailda_engine::runs::ERASED;
use mailda_mime::address;
use mailda_store::{Json, Tx, audit::Audited};
use runtime_ids::{MailboxId, RunId};
use serde_json::json;

/// Stands in a statement for the ids that it is about.
const THESE: &str = "(SELECT value FROM json_each($1))";

/// Says whether it did. `actor` is `None` for a mailbox's retention.
pub(crate) fn erase_unless_held(tx: &Tx, family: &Family, actor: Option<&str>) -> Result<bool> {
    if !holds::on(tx, family)?.is_empty() {
        return Ok(false);
    }
    let found = Contents::of(tx, family)?;
    forget_addresses(tx, &found)?;
    drop_work(tx, &found)?;
    erase_runs(tx, &found.runs.iter().filter_map(|id| id.parse().ok()).collect::<Vec<_>>())?;
    delete_mail(tx, &found)?;
    empty_cases(tx, &found.cases)?;
    let action = if actor.is_some() { Audited::CaseErased } else { Audited::CaseExpired };
    let detail = json!({"cases": found.cases, "messages": found.messages.len(), "sends": found.sends.len()});
    tx.audit(actor, action, family.head.as_str(), detail).map(|()| true)
}

/// The ids of all that goes with a family.
struct Contents {
    cases: Vec<String>,
    messages: Vec<String>,
    runs: Vec<String>,
    sends: Vec<String>,
    drafts: Vec<String>,
}

fn ids(tx: &Tx, sql: &str, these: &[String]) -> Result<Vec<String>> {
    tx.rows(&sql.replace("THESE", THESE), &[&Json(these)])
}

fn each(tx: &Tx, statements: &[&str], these: &[impl serde::Serialize]) -> Result {
    statements.iter().try_for_each(|sql| tx.execute(&sql.replace("THESE", THESE), &[&Json(these)]))
}

impl Contents {
    /// A message that was split off has left its runs on the old case, where they may have gone on to answer it.
    fn of(tx: &Tx, family: &Family) -> Result<Self> {
        let cases = Vec::from_iter(family.members.iter().map(ToString::to_string));
        let messages = ids(tx, "SELECT id FROM messages WHERE case_id IN THESE", &cases)?;
        let answering = "SELECT id FROM runs WHERE occasion IN THESE
            UNION SELECT id FROM runs WHERE message_id <> occasion AND message_id IN THESE";
        let answering = ids(tx, answering, &messages)?;
        let left_behind = "SELECT s.id FROM runs r JOIN cases c ON c.id = r.case_id
            JOIN sends s ON s.case_id = coalesce(c.merged_into_id, c.id)
            JOIN drafts d ON d.id = s.draft_id WHERE r.id IN THESE AND (s.run_id = r.id OR d.parent_id = r.message_id)";
        let mut sends = ids(tx, "SELECT id FROM sends WHERE case_id IN THESE", &cases)?;
        sends.extend(ids(tx, left_behind, &answering)?);
        sends.sort();
        sends.dedup();
        let own = ids(tx, "SELECT id FROM runs WHERE case_id IN THESE", &cases)?;
        // A reply to a message that has been split off went with it, and stays.
        let unsent = "SELECT d.id FROM drafts d JOIN runs r ON r.id = d.run_id WHERE d.run_id IN THESE
            AND NOT EXISTS (SELECT 1 FROM messages m JOIN sends s ON s.case_id = m.case_id
                WHERE m.id = d.parent_id AND s.draft_id = d.id)";
        let runs = [own, answering].concat();
        let drafts =
            [ids(tx, "SELECT draft_id FROM sends WHERE id IN THESE", &sends)?, ids(tx, unsent, &runs)?].concat();
        Ok(Self { cases, messages, runs, sends, drafts })
    }
}

/// Earlier days' counts of unattended replies are of no more use, whoever they are about.
fn forget_addresses(tx: &Tx, found: &Contents) -> Result {
    let answered =
        ids(tx, "SELECT coalesce(reply_address, return_path) FROM messages WHERE id IN THESE", &found.messages)?;
    let answered = Json(Vec::from_iter(answered.iter().map(|it| address::fold(it))));
    let today = tx.now.start_of_utc_day();
    tx.execute("DELETE FROM unattended_replies WHERE day < $1", &[&today])?;
    tx.execute(&format!("DELETE FROM unattended_replies WHERE address IN {THESE} AND day = $2"), &[&answered, &today])?;
    let sql = format!("SELECT mailbox_id, header_id, fingerprint FROM message_ids WHERE case_id IN {THESE}");
    for (mailbox, header_id, fingerprint) in tx.rows::<(MailboxId, String, Vec<u8>)>(&sql, &[&Json(&found.cases)])? {
        let tombstone = threads::tombstone(mailbox, &header_id, &fingerprint);
        tx.execute("INSERT INTO erased_messages (sha256) VALUES ($1) ON CONFLICT DO NOTHING", &[&tombstone])?;
    }
    each(
        tx,
        &["DELETE FROM message_ids WHERE case_id IN THESE", "DELETE FROM participants WHERE case_id IN THESE"],
        &found.cases,
    )
}

/// Notices and copies for a Sent folder hold only ids, and end by themselves when those name nothing.
fn drop_work(tx: &Tx, Contents { cases, messages, sends, .. }: &Contents) -> Result {
    let about_one = "DELETE FROM jobs
        WHERE kind IN ('turns', 'idle', 'snooze', 'expiry', 'dispatch', 'watchdog') AND subject IN THESE";
    each(tx, &[about_one], &[&cases[..], messages, sends].concat())?;
    cases
        .iter()
        .try_for_each(|case| tx.execute("DELETE FROM jobs WHERE kind = 'turns' AND instr(detail, $1) > 0", &[case]))
}

/// Ends runs, and leaves each a journal of one empty row. That takes the next step, so a worker who is about to write
/// it finds itself overtaken, and its effect is undone.
pub(crate) fn erase_runs(tx: &Tx, runs: &[RunId]) -> Result {
    let close_journals = "INSERT INTO journal (run_id, step, format, node, spent, ciphertext)
        SELECT run_id, max(step) + 1, 0, '', 0, $2 FROM journal WHERE run_id IN THESE GROUP BY run_id HAVING min(format) > 0";
    tx.execute(&close_journals.replace("THESE", THESE), &[&Json(runs), &Vec::<u8>::new()])?;
    let end = format!(
        "UPDATE runs SET state = CASE state WHEN 'finished' THEN state ELSE 'stopped' END, reason = '{ERASED}', message_id = NULL
         WHERE id IN THESE"
    );
    let statements = [
        "DELETE FROM journal WHERE run_id IN THESE AND format > 0",
        "DELETE FROM calls WHERE run_id IN THESE",
        "DELETE FROM jobs WHERE kind = 'lapse' AND subject IN (SELECT id FROM approval_requests WHERE run_id IN THESE)",
        "DELETE FROM approval_requests WHERE run_id IN THESE",
        "DELETE FROM jobs WHERE kind IN ('run', 'call') AND subject IN THESE",
        "UPDATE jobs SET paused_by = NULL WHERE paused_by IN THESE",
        &end,
    ];
    each(tx, &statements, runs)
}

fn delete_mail(tx: &Tx, Contents { cases, messages, sends, drafts, .. }: &Contents) -> Result {
    let indexed = [
        "DELETE FROM search_words WHERE rowid IN (SELECT place FROM search_items WHERE case_id IN THESE)",
        "DELETE FROM search_items WHERE case_id IN THESE",
        "DELETE FROM search_backlog WHERE at IN (SELECT at FROM events WHERE case_id IN THESE) AND case_id IN THESE",
    ];
    each(tx, &indexed, cases)?;
    let of_sends = [
        "DELETE FROM search_words WHERE rowid IN (
            SELECT place FROM sends s JOIN search_items i ON i.case_id = s.case_id AND i.about_id = s.id WHERE s.id IN THESE)",
        "DELETE FROM search_items WHERE (case_id, about_id) IN (SELECT case_id, id FROM sends WHERE id IN THESE)",
        // Reports go on counting the answers that are left in the events.
        "DELETE FROM events WHERE (case_id, about_id) IN (
            SELECT case_id, id FROM sends WHERE id IN THESE AND state IN ('awaiting', 'cancelled', 'withheld', 'failed'))",
        "DELETE FROM send_outcomes WHERE send_id IN THESE",
        "DELETE FROM approvals WHERE send_id IN THESE",
        "DELETE FROM sends WHERE id IN THESE",
    ];
    each(tx, &of_sends, sends)?;
    each(tx, &["DELETE FROM draft_files WHERE draft_id IN THESE", "DELETE FROM drafts WHERE id IN THESE"], drafts)?;
    let sql = format!("DELETE FROM messages WHERE id IN {THESE} RETURNING content_seq");
    let contents: Vec<i64> = tx.rows(&sql, &[&Json(messages)])?;
    contents.iter().try_for_each(|seq| tx.execute("DELETE FROM message_contents WHERE seq = $1", &[seq]))
}

/// Leaves each its number, and the times that reports count.
fn empty_cases(tx: &Tx, cases: &[String]) -> Result {
    let statements = [
        "DELETE FROM case_labels WHERE case_id IN THESE",
        "DELETE FROM case_fields WHERE case_id IN THESE",
        "DELETE FROM tasks WHERE case_id IN THESE",
        "DELETE FROM passed_over WHERE case_id IN THESE",
        "DELETE FROM events WHERE case_id IN THESE AND kind NOT IN ('received', 'copy_filed', 'closed', 'assigned', 'send_sealed')",
        "UPDATE events SET note_ciphertext = NULL, detail = NULL WHERE case_id IN THESE",
        "UPDATE cases SET folder = 'erased', state = 'closed', assignee_id = NULL, subject = '', correspondent = NULL,
            requester = NULL, last_message_id = NULL, snoozed_until = NULL, waiting_on = 'nobody', waiting_since = NULL
         WHERE id IN THESE",
    ];
    each(tx, &statements, cases)
}
