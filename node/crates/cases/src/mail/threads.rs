//! The Message-ID index: which case each known id belongs to, and who was on it.

use super::members;
use crate::Case;
use mailda_base::error::Result;
use mailda_directory::mailboxes;
use mailda_mime::{address, reading::Mail, writing};
use mailda_store::{Json, Lookup, Tx};
use runtime_ids::{CaseId, MailboxId, MessageId, SendId};
use sha2::{Digest, Sha256};

/// Marks one of the Node's own sends.
const NO_FINGERPRINT: Vec<u8> = Vec::new();

/// Stands for the Message-ID of mail that has none. No message can cite it.
const NO_ID: &str = "";

/// What is kept of a Message-ID that a relay or a notice has. Amazon SES tells only the part before the `@`. The
/// brackets keep it apart from every whole id, which can have none.
fn partial_id(kind: &str, header_id: &str) -> String {
    format!("<{kind}>{}", address::local_part(header_id))
}

const BY_RELAY: &str = "relay";
const OF_NOTICE: &str = "notice";

/// An earlier copy of this message: the same mailbox, Message-ID, From, Date, Subject and body.
pub(super) fn first_copy(tx: &Tx, mailbox: MailboxId, mail: &Mail) -> Result<Option<MessageId>> {
    Ok(tx.look_up(copies(mailbox, mail))?.into_iter().next())
}

/// The rows of `message_ids` have their Message-ID as their key, and those of `participants` their address.
pub(super) fn copies(mailbox: MailboxId, mail: &Mail) -> Lookup<MessageId> {
    let header_id = mail.header_id.as_deref().unwrap_or(NO_ID);
    let sql = "SELECT message_id FROM message_ids WHERE mailbox_id = $1 AND header_id = $2 AND fingerprint IN ($3, $4)";
    Lookup::new(sql, &[&mailbox, &header_id, &mail.fingerprint.digest, &mail.fingerprint.when_cut_short])
        .of_keys([header_id.into()])
}

/// The case of the Node's own send that this is a copy of.
pub(super) fn own_send(tx: &Tx, mailbox: MailboxId, copy: &Mail) -> Result<Option<CaseId>> {
    tx.row(
        "SELECT case_id FROM message_ids WHERE mailbox_id = $1 AND header_id IN ($2, $3) AND fingerprint = $4",
        &[&mailbox, &copy.header_id, &copy.original_id, &NO_FINGERPRINT],
    )
}

/// Whether this is a copy of one of the Node's own sends. Answers to it then find their case by the id that it left
/// with.
pub fn is_own_send(tx: &Tx, mailbox: MailboxId, copy: &Mail) -> Result<bool> {
    let case = own_send(tx, mailbox, copy)?;
    if let (Some(case), Some(header_id)) = (case, &copy.header_id) {
        index_send(tx, mailbox, case, header_id, std::iter::empty())?;
    }
    Ok(case.is_some())
}

/// The case of the nearest ancestor that the sender has a right to. Quoting a stranger's id joins nothing.
///
/// Knowing the Message-ID of one of the Node's own sends is that right, from any address, unless it can be guessed.
pub(super) fn find(tx: &Tx, mailbox: MailboxId, mail: &Mail, is_staff: bool) -> Result<Option<CaseId>> {
    nearest_case(mailbox, mail, is_staff).map_or(Ok(None), |lookup| Ok(tx.look_up(lookup)?.pop()))
}

/// `None` if the mail cites nothing.
pub(super) fn nearest_case(mailbox: MailboxId, mail: &Mail, is_staff: bool) -> Option<Lookup<CaseId>> {
    if mail.ancestors.is_empty() {
        return None;
    }
    let [author, in_punycode, in_unicode] = address::spellings(&mail.author());
    let guessable = Vec::from_iter(mail.ancestors.iter().filter(|id| can_be_guessed(id)));
    let cited = Vec::from_iter(mail.ancestors.iter().flat_map(|id| [partial_id(BY_RELAY, id), id.clone()]));
    let lookup = Lookup::new(
        "SELECT i.case_id FROM json_each($2) cited CROSS JOIN message_ids i
         WHERE i.mailbox_id = $1 AND i.header_id = cited.value AND ($4 = 1
             OR (i.message_id IS NULL AND i.header_id NOT IN (SELECT value FROM json_each($7)))
             OR EXISTS (SELECT 1 FROM participants WHERE case_id = i.case_id AND address IN ($3, $5, $6)))
         ORDER BY cited.key DESC, i.case_id DESC LIMIT 1",
        &[&mailbox, &Json(&cited), &author, &is_staff, &in_punycode, &in_unicode, &Json(guessable)],
    );
    Some(lookup.of_keys(cited.into_iter().chain([author, in_punycode, in_unicode])))
}

/// Before format 3 a send's Message-ID was only its id, and the ids of one millisecond are a few apart.
fn can_be_guessed(header_id: &str) -> bool {
    let (send, token) = writing::send_and_token(header_id);
    token.is_none() && send.parse::<SendId>().is_ok()
}

pub(super) fn index_message(tx: &Tx, mailbox: MailboxId, case: CaseId, id: MessageId, mail: &Mail) -> Result {
    let header_id = mail.header_id.as_deref().unwrap_or(NO_ID);
    index(tx, mailbox, case, header_id, &mail.fingerprint.digest, Some(id.as_str()))?;
    add_participants(tx, case, [&mail.author()].into_iter().chain(&mail.to).chain(&mail.cc))
}

pub fn index_send<'a>(
    tx: &Tx,
    mailbox: MailboxId,
    case: CaseId,
    header_id: &str,
    recipients: impl Iterator<Item = &'a String>,
) -> Result {
    index(tx, mailbox, case, header_id, &NO_FINGERPRINT, None)?;
    add_participants(tx, case, recipients)
}

/// For the Message-ID that a relay has put in place of a send's. Nothing says that it cannot be guessed, so its row
/// names the send where a message's names the message, and admits only those who are on the conversation.
pub fn index_relay_id(tx: &Tx, mailbox: MailboxId, case: CaseId, send: SendId, header_id: &str) -> Result {
    index(tx, mailbox, case, &partial_id(BY_RELAY, header_id), &NO_FINGERPRINT, Some(send.as_str()))
}

fn index(tx: &Tx, mailbox: MailboxId, case: CaseId, header_id: &str, fingerprint: &[u8], of: Option<&str>) -> Result {
    tx.execute_on(
        header_id,
        "INSERT INTO message_ids (mailbox_id, header_id, fingerprint, case_id, message_id)
         VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
        &[&mailbox, &header_id, &fingerprint.to_vec(), &case, &of],
    )
}

/// For a notice from `mailbox` that is about one case. Only [`case_of_notice`] finds it, so that a bounce or an
/// absence notice does not land on a customer's case.
pub fn index_notice(tx: &Tx, mailbox: MailboxId, case: CaseId, header_id: &str) -> Result {
    index_send(tx, mailbox, case, &partial_id(OF_NOTICE, header_id), std::iter::empty())
}

pub(super) fn case_of_notice(tx: &Tx, mailbox: MailboxId, mail: &Mail) -> Result<Option<CaseId>> {
    let Some(notice) = mail.ancestors.iter().find(|id| writing::is_of_a_notice(id)) else { return Ok(None) };
    let sql = "SELECT case_id FROM message_ids WHERE mailbox_id = $1 AND header_id = $2";
    tx.row(sql, &[&mailbox, &partial_id(OF_NOTICE, notice)])
}

pub fn add_participants<'a>(tx: &Tx, case: CaseId, addresses: impl Iterator<Item = &'a String>) -> Result {
    for address in addresses.filter(|address| !address.is_empty()).map(|address| address.to_lowercase()) {
        let sql = "INSERT INTO participants (case_id, address) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        tx.execute_on(&address, sql, &[&case, &address])?;
    }
    Ok(())
}

/// What stands in for an erased row of the index. The message cannot be told from it.
fn tombstone(mailbox: MailboxId, header_id: &str, fingerprint: &[u8]) -> String {
    hex::encode(Sha256::digest([mailbox.as_str().as_bytes(), header_id.as_bytes(), fingerprint].join(&0)))
}

/// Whether this message, or the send that it is a copy of, was here and has been erased.
pub fn was_erased(tx: &Tx, mailbox: MailboxId, mail: &Mail) -> Result<bool> {
    let mut tombstones = Vec::new();
    for mailbox in mailboxes::with_predecessors(tx, vec![mailbox])? {
        let fingerprints = [&mail.fingerprint.digest].into_iter().chain(&mail.fingerprint.when_cut_short);
        tombstones.extend(fingerprints.map(|it| tombstone(mailbox, mail.header_id.as_deref().unwrap_or(NO_ID), it)));
        let as_send = mail.header_id.iter().chain(&mail.original_id);
        tombstones.extend(as_send.map(|id| tombstone(mailbox, id, &NO_FINGERPRINT)));
    }
    let sql = "SELECT EXISTS (SELECT 1 FROM erased_messages WHERE sha256 IN (SELECT value FROM json_each($1)))";
    tx.one(sql, &[&Json(tombstones)])
}

/// Whether filing it would add nothing, since it is here or has been erased.
pub fn is_known(tx: &Tx, mailbox: MailboxId, mail: &Mail) -> Result<bool> {
    let is_here = first_copy(tx, mailbox, mail)?.is_some() || own_send(tx, mailbox, mail)?.is_some();
    Ok(is_here || was_erased(tx, mailbox, mail)?)
}

/// The cases that `mail` could be filed in, other than a new one.
pub fn possible_cases(tx: &Tx, mailbox: MailboxId, mail: &Mail, is_sent_copy: bool) -> Result<Vec<CaseId>> {
    let own = if is_sent_copy { own_send(tx, mailbox, mail)? } else { None };
    let as_staff = if members::is_from_one(tx, mailbox, mail)? { find(tx, mailbox, mail, true)? } else { None };
    let found = [own, as_staff, case_of_notice(tx, mailbox, mail)?, find(tx, mailbox, mail, is_sent_copy)?];
    Ok(found.into_iter().flatten().collect())
}

pub fn participants(tx: &Tx, cases: &[CaseId]) -> Result<Vec<String>> {
    tx.rows("SELECT address FROM participants WHERE case_id IN (SELECT value FROM json_each($1))", &[&Json(cases)])
}

pub fn cases_with_participant(tx: &Tx, addresses: &[String]) -> Result<Vec<CaseId>> {
    tx.rows("SELECT case_id FROM participants WHERE address IN (SELECT value FROM json_each($1))", &[&Json(addresses)])
}

fn copy_participants(tx: &Tx, from: CaseId, to: CaseId) -> Result {
    let sql = "INSERT INTO participants (case_id, address) SELECT $2, address FROM participants WHERE case_id = $1
        ON CONFLICT DO NOTHING";
    tx.execute(sql, &[&from, &to])
}

/// After routing, a reply finds the new case by either mailbox's address.
pub fn route(tx: &Tx, old: &Case, new: &Case) -> Result {
    tx.execute(
        "INSERT INTO message_ids (mailbox_id, header_id, fingerprint, case_id, message_id)
         SELECT $3, header_id, fingerprint, $4, message_id FROM message_ids WHERE mailbox_id = $1 AND case_id = $2
         ON CONFLICT DO NOTHING",
        &[&old.mailbox_id, &old.id, &new.mailbox_id, &new.id],
    )?;
    copy_participants(tx, old.id, new.id)
}

/// For a mailbox that is removed. Mail to its addresses goes on finding the conversations that it has routed away.
pub fn bequeath(tx: &Tx, mailbox: MailboxId, heir: MailboxId) -> Result {
    tx.execute(
        "INSERT INTO message_ids (mailbox_id, header_id, fingerprint, case_id, message_id)
         SELECT $2, header_id, fingerprint, case_id, message_id FROM message_ids WHERE mailbox_id = $1
         ON CONFLICT DO NOTHING",
        &[&mailbox, &heir],
    )
}

pub fn merge(tx: &Tx, case: &Case, into: CaseId) -> Result {
    tx.execute("UPDATE message_ids SET case_id = $2 WHERE case_id = $1", &[&case.id, &into])?;
    copy_participants(tx, case.id, into)?;
    tx.execute("DELETE FROM participants WHERE case_id = $1", &[&case.id])
}

/// Replies to a message, and to the sends that answered it, then find the new case. `moved` has their ids, and
/// `header_ids` the sends' Message-IDs.
pub fn split(tx: &Tx, old: &[CaseId], new: CaseId, moved: &[&str], header_ids: &[String]) -> Result {
    tx.execute(
        "UPDATE message_ids SET case_id = $2 WHERE case_id IN (SELECT value FROM json_each($1))
         AND (message_id IN (SELECT value FROM json_each($3)) OR header_id IN (SELECT value FROM json_each($4)))",
        &[&Json(old), &new, &Json(moved), &Json(header_ids)],
    )
}

/// For those who were only on mail that has been split off.
pub fn remove_participants(tx: &Tx, case: CaseId, addresses: &[String]) -> Result {
    let sql = "DELETE FROM participants WHERE case_id = $1 AND address IN (SELECT value FROM json_each($2))";
    tx.execute(sql, &[&case, &Json(Vec::from_iter(addresses.iter().map(|address| address.to_lowercase())))])
}

/// Leaves a tombstone for each Message-ID, so that its message is not fetched or imported again.
pub fn erase(tx: &Tx, cases: &[CaseId]) -> Result {
    let sql = "DELETE FROM message_ids WHERE case_id IN (SELECT value FROM json_each($1))
        RETURNING mailbox_id, header_id, fingerprint";
    for (mailbox, header_id, fingerprint) in tx.rows::<(MailboxId, String, Vec<u8>)>(sql, &[&Json(cases)])? {
        let sql = "INSERT INTO erased_messages (sha256) VALUES ($1) ON CONFLICT DO NOTHING";
        tx.execute(sql, &[&tombstone(mailbox, &header_id, &fingerprint)])?;
    }
    tx.execute("DELETE FROM participants WHERE case_id IN (SELECT value FROM json_each($1))", &[&Json(cases)])
}

/// The cases in `mailboxes` that hold a copy of the message which began `case`.
pub fn cases_with_the_same_message(tx: &Tx, case: &Case, mailboxes: &[MailboxId]) -> Result<Vec<CaseId>> {
    let Some(first) = super::messages::first_of_case(tx, case.id)? else { return Ok(Vec::new()) };
    let sql = "SELECT DISTINCT other.case_id FROM messages m CROSS JOIN message_ids own CROSS JOIN message_ids other
        WHERE m.id = $1 AND own.mailbox_id = m.mailbox_id AND own.header_id = m.header_id AND own.message_id = m.id
        AND other.mailbox_id IN (SELECT value FROM json_each($2)) AND other.header_id = own.header_id
        AND other.fingerprint = own.fingerprint AND other.message_id <> m.id";
    tx.rows(sql, &[&first, &Json(mailboxes)])
}
