//! Stored messages, read back.

use super::provenance::{Caution, MemberRole, Provenance, Sort};
use crate::{Case, events::IS_BEFORE};
use budgets::EMAIL_EXCERPT_BYTES_PER_CHAR;
use contract::response::{Attachment, MessageSummary, parts};
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use mailda_mime::{
    parts::{File, Parts},
    reading::Mail,
    structure,
    structure::MimePart,
    subjects,
};
use mailda_store::{Columns, Json, Lookup, Paging, Tx, stored};
use runtime_ids::{CaseId, ConversationId, MailboxId, MessageId};
use std::sync::LazyLock;

stored! {
    #[derive(Clone, PartialEq)]
    pub struct Message {
        id: MessageId = "m.id",
        mailbox_id: MailboxId = "m.mailbox_id",
        mailbox: String = "b.address",
        case_id: CaseId = "m.case_id",
        conversation_id: ConversationId = "c.conversation_id",
        bytes: u64 = "m.bytes",
        received_at: Time = "m.received_at",
        is_sent_copy: bool = "m.is_sent_copy",
        automated_reason: Option<String> = "m.automated_reason",
        return_path: String = "m.return_path",
        from: Option<String> = "m.from_address",
        reply_to: Option<String> = "m.reply_to",
        redeliveries: u64 = "m.redeliveries",
        paused_butlers: Option<Json<Vec<String>>> = "m.paused_butlers",
        subject: String = "m.subject",
        header_id: Option<String> = "m.header_id",
        ancestors: Json<Vec<String>> = "m.ancestors",
        is_history: bool = "m.is_history",
        is_junk: bool = "m.is_junk",
        caution: Option<Caution> = "m.caution",
        reply_address: String = "coalesce(m.reply_address, m.return_path)",
        delivered_to: Option<String> = "coalesce(m.delivered_to, b.address)",
        /// The alias that it was written to, and that answers it.
        alias: Option<String> = "m.alias",
        member_role: Option<MemberRole> = "m.member_role",
    }
}

const COLUMNS: Columns = Message::COLUMNS;
const JOINS: &str = "JOIN mailboxes b ON b.id = m.mailbox_id JOIN cases c ON c.id = m.case_id";

fn by_id(id: &str) -> Lookup<Message> {
    static SQL: LazyLock<String> =
        LazyLock::new(|| format!("SELECT {COLUMNS} FROM messages m {JOINS} WHERE m.id = $1"));
    Lookup::new(&*SQL, &[&id])
}

impl Message {
    pub fn find(tx: &Tx, id: &str) -> Result<Option<Self>> {
        Ok(tx.look_up(by_id(id))?.pop())
    }

    /// Reads in one round trip what [`Self::find`] will want.
    pub fn read_ahead(tx: &Tx, ids: impl Iterator<Item = MessageId>) -> Result {
        tx.read_ahead(ids.map(|id| by_id(id.as_str())))
    }

    pub fn get(tx: &Tx, id: MessageId) -> Result<Self> {
        Self::find(tx, id.as_str())?.ok_or_else(|| Error::damaged("the database", format!("{id} is missing")))
    }

    pub fn raw(&self, tx: &Tx) -> Result<Vec<u8>> {
        let ciphertext: Vec<u8> = tx.one(
            "SELECT ciphertext FROM messages m JOIN message_contents ON seq = m.content_seq WHERE m.id = $1",
            &[&self.id],
        )?;
        tx.vault.decrypt(self.id.as_str(), &ciphertext)
    }

    /// Whether a member has passed it on from its `reply_address`.
    pub fn is_forwarded(&self) -> bool {
        self.member_role == Some(MemberRole::Forward)
    }

    /// The subject as the person who gets a reply knows it.
    pub fn subject_to_answer(&self) -> &str {
        if self.is_forwarded() { subjects::without_forward_prefixes(&self.subject) } else { &self.subject }
    }

    pub fn into_summary(self) -> MessageSummary {
        let Self { id, case_id, mailbox, from, subject, is_sent_copy, .. } = self;
        let received_at = self.received_at.to_string();
        let is_automated = self.automated_reason.is_some();
        parts::MessageSummary { id, case_id, mailbox, from, subject, received_at, is_automated, is_sent_copy }.into()
    }
}

impl Message {
    /// Opens it, and lends its headers and its parts.
    pub fn read<T>(&self, tx: &Tx, look: impl FnOnce(Mail, &MimePart, &Parts) -> T) -> Result<T> {
        let raw = self.raw(tx)?;
        let lines = structure::with_line_feeds(&raw);
        let top = MimePart::new(&lines);
        let parts = Parts::of(&top);
        Ok(look(Mail::describe(Some(&self.return_path), &top, &parts), &top, &parts))
    }

    /// Whether it is in a case's conversation, as its own or as routed there.
    pub fn is_in(&self, tx: &Tx, case: CaseId) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM events WHERE case_id = $1 AND about_id = $2)";
        Ok(self.case_id == case || tx.one(sql, &[&case, &self.id])?)
    }
}

pub fn attachments(found: &Parts) -> Vec<Attachment> {
    let describe = |file: &File| {
        let filename = found.name_of(file);
        let content_type = file.media_type.clone();
        parts::Attachment { filename, content_type, bytes: file.content().len() as u64 }.into()
    };
    found.files.iter().map(describe).collect()
}

/// A message's text, to `most_chars` if that is given, and whether it may have more.
pub fn text(found: &Parts, most_chars: Option<usize>) -> (String, bool) {
    let Some(most_chars) = most_chars else { return found.text(usize::MAX) };
    let (mut text, has_more) = found.text(most_chars.saturating_mul(EMAIL_EXCERPT_BYTES_PER_CHAR.size()));
    let end = text.char_indices().nth(most_chars).map(|(end, _)| end);
    text.truncate(end.unwrap_or(text.len()));
    (text, has_more || end.is_some())
}

/// The newest messages of these mailboxes, below a cursor.
pub fn newest(tx: &Tx, mailboxes: &[MailboxId], below: &str, count: u32) -> Result<Vec<Message>> {
    let newest = &format!(
        "SELECT id FROM messages {} WHERE mailbox_id IN (SELECT value FROM json_each($1)) AND id < $2
         ORDER BY id DESC LIMIT $3",
        tx.index_hint("messages_listed")
    );
    tx.rows(
        &format!("SELECT {COLUMNS} FROM messages m {JOINS} WHERE m.id IN ({newest}) ORDER BY m.id DESC"),
        &[&Json(mailboxes), &below, &count],
    )
}

pub fn of_case(tx: &Tx, case: CaseId, below: &str, paging: &Paging) -> Result<Vec<Message>> {
    tx.rows(
        &format!(
            "SELECT {COLUMNS} FROM events e JOIN messages m ON m.id = e.about_id {JOINS} WHERE {IS_BEFORE}
            ORDER BY e.seq DESC LIMIT $3"
        ),
        &[&case, &below, &paging.fetch()],
    )
}

/// Those that were filed in it, oldest first.
pub fn all_of_case(tx: &Tx, case: CaseId) -> Result<Vec<Message>> {
    tx.rows(&format!("SELECT {COLUMNS} FROM messages m {JOINS} WHERE m.case_id = $1 ORDER BY m.id"), &[&case])
}

/// A web form names its author only in Reply-To, which makes nobody a participant.
pub fn reply_tos(tx: &Tx, cases: &[CaseId]) -> Result<Vec<String>> {
    let sql =
        "SELECT reply_to FROM messages WHERE case_id IN (SELECT value FROM json_each($1)) AND reply_to IS NOT NULL";
    tx.rows(sql, &[&Json(cases)])
}

/// It reads every message.
pub fn cases_with_reply_to(tx: &Tx, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<CaseId>> {
    let mut found = Vec::new();
    tx.each(
        "SELECT case_id, reply_to FROM messages WHERE reply_to IS NOT NULL",
        &[],
        |(case, address): (CaseId, String)| {
            found.extend(is_wanted(&address).then_some(case));
            Ok(())
        },
    )?;
    Ok(found)
}

/// `last_insert_rowid()` is then the number of the content's row.
pub(super) fn store_content(tx: &Tx, id: MessageId, raw: &[u8]) -> Result {
    tx.execute("INSERT INTO message_contents (ciphertext) VALUES ($1)", &[&tx.vault.encrypt(id.as_str(), raw)?])
}

pub(super) fn ciphertext(seq: i64) -> Lookup<Vec<u8>> {
    Lookup::new("SELECT ciphertext FROM message_contents WHERE seq = $1", &[&seq])
}

pub(super) fn delete_content(tx: &Tx, seq: i64) -> Result {
    tx.execute("DELETE FROM message_contents WHERE seq = $1", &[&seq])
}

/// A message that is being filed.
pub(super) struct NewMessage<'a> {
    pub(super) id: MessageId,
    pub(super) case: &'a Case,
    pub(super) mail: &'a Mail,
    pub(super) provenance: Provenance,
    /// `None` for the content that has just been stored.
    pub(super) content_seq: Option<i64>,
    pub(super) automated_reason: Option<&'a str>,
    pub(super) caution: Option<Caution>,
    /// `None` if it is the return path.
    pub(super) reply_address: Option<&'a str>,
    /// `None` if it is the mailbox's first address.
    pub(super) delivered_to: Option<String>,
    pub(super) alias: Option<String>,
    pub(super) member_role: Option<MemberRole>,
}

impl NewMessage<'_> {
    pub(super) fn insert(&self, tx: &Tx) -> Result {
        let Self { case, mail, provenance, .. } = self;
        let content_seq = self.content_seq.map_or_else(|| tx.one("SELECT last_insert_rowid()", &[]), Ok)?;
        let stored = Message {
            id: self.id,
            mailbox_id: case.mailbox_id,
            mailbox: case.mailbox.clone(),
            case_id: case.id,
            conversation_id: case.conversation_id,
            bytes: mail.raw.len() as u64,
            received_at: tx.now,
            is_sent_copy: provenance.sort == Sort::SentCopy,
            automated_reason: self.automated_reason.map(String::from),
            return_path: mail.return_path.clone(),
            from: mail.from.clone(),
            reply_to: mail.reply_to.first().cloned(),
            redeliveries: 0,
            paused_butlers: None,
            subject: mail.subject.clone(),
            header_id: mail.header_id.clone(),
            ancestors: Json(mail.ancestors.clone()),
            is_history: provenance.is_history(),
            is_junk: provenance.sort == Sort::Junk,
            caution: self.caution,
            reply_address: self.reply_address.unwrap_or(&mail.return_path).into(),
            delivered_to: Some(self.delivered_to.as_ref().unwrap_or(&case.mailbox).clone()),
            alias: self.alias.clone(),
            member_role: self.member_role,
        };
        tx.insert(
            "messages",
            &[
                ("id", &stored.id),
                ("mailbox_id", &stored.mailbox_id),
                ("case_id", &stored.case_id),
                ("content_seq", &content_seq),
                ("bytes", &stored.bytes),
                ("received_at", &stored.received_at),
                ("is_sent_copy", &stored.is_sent_copy),
                ("is_junk", &stored.is_junk),
                ("is_history", &stored.is_history),
                ("automated_reason", &stored.automated_reason),
                ("return_path", &stored.return_path),
                ("from_address", &stored.from),
                ("reply_to", &stored.reply_to),
                ("subject", &stored.subject),
                ("header_id", &stored.header_id),
                ("ancestors", &stored.ancestors),
                ("caution", &stored.caution),
                ("reply_address", &self.reply_address),
                ("delivered_to", &self.delivered_to),
                ("alias", &stored.alias),
                ("member_role", &stored.member_role),
            ],
        )?;
        tx.remember(by_id(self.id.as_str()), vec![stored]);
        Ok(())
    }
}

pub(super) fn count_redelivery(tx: &Tx, id: MessageId) -> Result {
    tx.execute("UPDATE messages SET redeliveries = redeliveries + 1 WHERE id = $1", &[&id])
}

pub(super) fn mark_as_not_junk(tx: &Tx, id: MessageId) -> Result {
    tx.execute("UPDATE messages SET is_junk = 0 WHERE id = $1", &[&id])
}

pub(super) fn mark_as_sent_copy(tx: &Tx, id: MessageId) -> Result {
    tx.execute("UPDATE messages SET is_sent_copy = 1, automated_reason = NULL WHERE id = $1", &[&id])
}

/// The message that a case would have begun with, preferring inbound mail.
pub fn first_of_case(tx: &Tx, case: CaseId) -> Result<Option<MessageId>> {
    let sql = "SELECT m.id FROM events e JOIN messages m ON m.id = e.about_id WHERE e.case_id = $1
        ORDER BY m.is_sent_copy, m.received_at, m.id LIMIT 1";
    tx.row(sql, &[&case])
}

/// For a message that is split off in a mailbox that it was routed to. It is that mailbox's from then on.
pub fn move_to_mailbox(tx: &Tx, message: &Message, case: &Case) -> Result {
    let sql = "UPDATE messages SET case_id = $2, mailbox_id = $3, delivered_to = $4 WHERE id = $1";
    tx.execute(sql, &[&message.id, &case.id, &case.mailbox_id, &message.delivered_to])
}

/// For merging and splitting: moves those of `ids` that were filed in `from`. Routing leaves mail where it is.
pub fn move_to_case(tx: &Tx, ids: &[&str], from: CaseId, to: CaseId) -> Result {
    let sql = "UPDATE messages SET case_id = $3 WHERE case_id = $2 AND id IN (SELECT value FROM json_each($1))";
    tx.execute(sql, &[&Json(ids), &from, &to])
}

pub fn ids_in_cases(tx: &Tx, cases: &[CaseId]) -> Result<Vec<MessageId>> {
    tx.rows("SELECT id FROM messages WHERE case_id IN (SELECT value FROM json_each($1))", &[&Json(cases)])
}

/// How many were filed in these cases, and their bytes.
pub fn size_in_cases(tx: &Tx, cases: &[CaseId]) -> Result<(u64, u64)> {
    let sql = "SELECT count(*), CAST(coalesce(sum(bytes), 0) AS BIGINT) FROM messages
        WHERE case_id IN (SELECT value FROM json_each($1))";
    tx.one(sql, &[&Json(cases)])
}

pub fn reply_addresses(tx: &Tx, ids: &[MessageId]) -> Result<Vec<String>> {
    let sql = "SELECT coalesce(reply_address, return_path) FROM messages WHERE id IN (SELECT value FROM json_each($1))";
    tx.rows(sql, &[&Json(ids)])
}

pub fn erase(tx: &Tx, ids: &[MessageId]) -> Result {
    super::awaited_parents::erase(tx, ids)?;
    let sql = "DELETE FROM messages WHERE id IN (SELECT value FROM json_each($1)) RETURNING content_seq";
    tx.rows(sql, &[&Json(ids)])?.into_iter().try_for_each(|seq| delete_content(tx, seq))
}
