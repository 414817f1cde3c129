//! Stores a message in its mailbox and its case.

use super::{
    reading::{BOUNCE, Mail, SELF},
    threads,
};
use crate::{
    cases::{
        self, Case,
        events::{By, Event, Kind, Turn},
        replies,
    },
    directory::{address, mailboxes::Mailbox},
    error::Result,
    store::{Json, Tx},
};
use runtime_ids::{CaseId, ConversationId, MessageId};

pub(crate) struct Filed {
    pub(crate) message_id: MessageId,
    pub(crate) case_id: CaseId,
    pub(crate) conversation_id: ConversationId,
    pub(crate) is_duplicate: bool,
    pub(crate) is_new_case: bool,
    pub(crate) automated_reason: Option<&'static str>,
    /// Whether it shows that a person has answered the case from their own mail client.
    pub(crate) is_answer: bool,
}

pub(crate) fn file(tx: &Tx, mailbox: &Mailbox, mail: &Mail, is_sent_copy: bool) -> Result<Filed> {
    if let Some(first) = threads::first_copy(tx, mailbox.id, mail)? {
        let filed = redelivered(tx, first)?;
        let is_an_answer = is_sent_copy
            && mail.automated_reason.is_none()
            && threads::own_send(tx, mailbox.id, mail.header_id.as_deref())?.is_none();
        return Ok(Filed { is_answer: is_an_answer && recognize_as_answer(tx, &filed, mail)?, ..filed });
    }
    let message_id = MessageId::mint();
    // An MTA that copies everything sent also copies what the Node sent, and that is nobody's answer.
    let own_send = if is_sent_copy { threads::own_send(tx, mailbox.id, mail.header_id.as_deref())? } else { None };
    let is_own_address =
        mailbox.has_address(&mail.return_path) || mailbox.has_address(&address::untagged(&mail.return_path));
    let automated_reason = match mail.automated_reason {
        Some(BOUNCE) => Some(BOUNCE),
        _ if own_send.is_some() || (is_own_address && !is_sent_copy) => Some(SELF),
        reason => reason,
    };
    let needs_an_answer = (automated_reason.is_none() && !is_sent_copy).then_some(message_id);

    let thread = if own_send.is_some() { own_send } else { threads::find(tx, mailbox.id, mail, is_sent_copy)? };
    let mut case = match thread {
        Some(id) => Case::get(tx, id)?,
        None => {
            let correspondent = if is_sent_copy { mail.to.first().cloned() } else { Some(mail.author()) };
            cases::open(tx, mailbox, correspondent.as_deref().filter(|address| !address.is_empty()), &mail.subject)?
        }
    };
    tx.execute("UPDATE cases SET message_count = message_count + 1, last_message_id = coalesce(?2, last_message_id) WHERE id = ?1", &[&case.id, &needs_an_answer])?;
    let is_answer = is_sent_copy && automated_reason.is_none() && is_to_requester(tx, &case, mail)?;
    let turn = needs_an_answer.map(|_| Turn::Asks).or(is_answer.then_some(Turn::Answers));
    let kind = if is_sent_copy { Kind::CopyFiled } else { Kind::Received };
    Event { turn, ..Event::new(kind, By::NODE, Some(message_id.as_str())) }.record(tx, case.id)?;
    if needs_an_answer.is_some() {
        case.reopen(tx, By::mail(&message_id))?;
    }
    tx.execute(
        "INSERT INTO message_contents (ciphertext) VALUES (?1)",
        &[&tx.vault.encrypt(message_id.as_str(), &mail.raw)?],
    )?;
    tx.execute(
        "INSERT INTO messages (id, mailbox_id, case_id, content_seq, bytes, received_at, is_sent_copy,
             automated_reason, return_path, from_address, reply_to, subject, header_id, ancestors)
         VALUES (?1, ?2, ?3, last_insert_rowid(), ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)",
        &[
            &message_id,
            &mailbox.id,
            &case.id,
            &(mail.raw.len() as u64),
            &tx.now,
            &is_sent_copy,
            &automated_reason,
            &mail.return_path,
            &mail.from,
            &mail.reply_to.first(),
            &mail.subject,
            &mail.header_id,
            &Json(&mail.ancestors),
        ],
    )?;
    threads::index_message(tx, mailbox.id, case.id, message_id, mail)?;
    Ok(Filed {
        message_id,
        case_id: case.id,
        conversation_id: case.conversation_id,
        is_duplicate: false,
        is_new_case: thread.is_none(),
        automated_reason,
        is_answer,
    })
}

fn redelivered(tx: &Tx, message_id: MessageId) -> Result<Filed> {
    tx.execute("UPDATE messages SET redeliveries = redeliveries + 1 WHERE id = ?1", &[&message_id])?;
    let (case_id, conversation_id) = tx.one(
        "SELECT c.id, c.conversation_id FROM messages m JOIN cases c ON c.id = m.case_id WHERE m.id = ?1",
        &[&message_id],
    )?;
    Ok(Filed {
        message_id,
        case_id,
        conversation_id,
        is_duplicate: true,
        is_new_case: false,
        automated_reason: None,
        is_answer: false,
    })
}

fn is_to_requester(tx: &Tx, case: &Case, mail: &Mail) -> Result<bool> {
    replies::reaches_requester(tx, case, mail.to.iter().chain(&mail.cc))
}

/// A person's mail that was copied to the mailbox may arrive as inbound mail first. Says whether it had, and answers.
fn recognize_as_answer(tx: &Tx, Filed { message_id, case_id, .. }: &Filed, mail: &Mail) -> Result<bool> {
    if tx.one("SELECT is_sent_copy FROM messages WHERE id = ?1", &[message_id])? {
        return Ok(false);
    }
    let is_answer = is_to_requester(tx, &Case::get(tx, *case_id)?, mail)?;
    tx.execute("UPDATE messages SET is_sent_copy = 1, automated_reason = NULL WHERE id = ?1", &[message_id])?;
    tx.execute(
        "UPDATE events SET kind = ?3, turn = ?4 WHERE case_id = ?2 AND about_id = ?1",
        &[message_id, case_id, &Kind::CopyFiled, &is_answer.then_some(Turn::Answers)],
    )?;
    tx.execute(
        "UPDATE cases SET last_message_id = (SELECT about_id FROM events WHERE case_id = ?2 AND turn = 'asks' ORDER BY seq DESC LIMIT 1)
         WHERE id = ?2 AND last_message_id = ?1",
        &[message_id, case_id],
    )?;
    Ok(is_answer)
}

pub(crate) fn note_paused_butlers(tx: &Tx, message: MessageId, names: &[String]) -> Result {
    tx.execute("UPDATE messages SET paused_butlers = ?2 WHERE id = ?1", &[&message, &Json(names)])
}
