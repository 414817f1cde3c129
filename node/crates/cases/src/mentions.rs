//! The notes that name each user. They are kept whether or not notices are mailed.

use mailda_base::error::Result;
use mailda_directory::Principal;
use mailda_mime::address;
use mailda_store::{Json, Paging, Tx, stored};
use mailda_versions::frozen::teams;
use runtime_ids::{CaseId, MailboxId, NoteId, UserId};

/// What follows each `@` at the start of a word.
pub fn names_in(text: &str) -> Vec<String> {
    let words = text.split(|c: char| c.is_whitespace() || "<>()[],;\"*".contains(c));
    // A colon ends a word, unless it is a team's.
    let words = words.flat_map(|word| {
        let is_a_team = word.strip_prefix('@').and_then(teams::named_by).is_some();
        word.split(move |c| c == ':' && !is_a_team)
    });
    let names = words.filter_map(|word| word.strip_prefix('@'));
    let names = names.map(|name| name.trim_end_matches(|c: char| !c.is_alphanumeric()));
    let names = names.map(|name| name.trim_end_matches("'s").trim_end_matches("’s"));
    // As in "2 @3.50" or "call @10".
    names.filter(|name| name.contains(char::is_alphabetic)).map(String::from).collect()
}

/// The address that a name stands for. The part before the `@` will do, if only one of the `readers` has it.
pub fn address_of(name: &str, readers: &[Principal]) -> Option<String> {
    let is_meant = |reader: &&Principal| {
        address::is_same(&reader.name, name) || address::local_part(&reader.name) == name.to_lowercase()
    };
    match Vec::from_iter(readers.iter().filter(is_meant))[..] {
        [only] => Some(only.name.clone()),
        _ => None,
    }
}

stored! {
    pub struct Mention {
        note_id: NoteId = "m.note_id",
        case_id: CaseId = "m.case_id",
        is_read: bool = "m.is_read",
    }
}

/// SQL for the mentions of the user `$1` in the mailboxes `$2`.
const VISIBLE: &str = "mentions m CROSS JOIN cases c
    WHERE c.id = m.case_id AND m.user_id = $1 AND c.mailbox_id || '' IN (SELECT value FROM json_each($2))";

pub(crate) fn add(tx: &Tx, user: &str, note: NoteId, case: CaseId) -> Result {
    tx.insert("mentions", &[("user_id", &user), ("note_id", &note), ("case_id", &case)])
}

pub fn newest(
    tx: &Tx,
    user: UserId,
    mailboxes: &[MailboxId],
    with_read: bool,
    paging: &Paging,
) -> Result<Vec<Mention>> {
    let unread = if with_read { "" } else { "AND m.is_read = 0" };
    let sql = format!(
        "SELECT {} FROM {VISIBLE} {unread} AND m.note_id < $3 ORDER BY m.note_id DESC LIMIT $4",
        Mention::COLUMNS
    );
    tx.rows(&sql, &[&user, &Json(mailboxes), &paging.below(), &paging.fetch()])
}

/// It stops counting at `most`.
pub fn count_unread(tx: &Tx, user: UserId, mailboxes: &[MailboxId], most: u64) -> Result<u64> {
    let sql = format!("SELECT count(*) FROM (SELECT 1 FROM {VISIBLE} AND m.is_read = 0 LIMIT $3) counted");
    tx.one(&sql, &[&user, &Json(mailboxes), &most])
}

/// Says how many were unread.
pub fn mark_as_read(tx: &Tx, user: UserId, case: Option<CaseId>) -> Result<u64> {
    let sql = "UPDATE mentions SET is_read = 1 WHERE user_id = $1 AND is_read = 0 AND case_id = coalesce($2, case_id)
        RETURNING note_id";
    Ok(tx.rows::<NoteId>(sql, &[&user, &case])?.len() as u64)
}

/// For merging and routing, which take the notes along.
pub fn move_to_case(tx: &Tx, from: CaseId, to: CaseId) -> Result {
    tx.execute("UPDATE mentions SET case_id = $2 WHERE case_id = $1", &[&from, &to])
}

pub fn erase(tx: &Tx, cases: &[CaseId]) -> Result {
    tx.execute("DELETE FROM mentions WHERE case_id IN (SELECT value FROM json_each($1))", &[&Json(cases)])
}
