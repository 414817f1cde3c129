//! Stores a message in its mailbox and its case.

use super::{
    provenance::{Channel, Provenance, Sort},
    reading::{BOUNCE, Mail, SELF},
    threads,
};
use crate::{
    cases::{
        Case,
        events::{self, By, Event, Kind, Turn},
        replies,
    },
    directory::{address, mailboxes::Mailbox},
    error::Result,
    store::{Json, Tx},
};
use contract::{CaseState, Folder};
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

/// One message on its way into a mailbox.
struct Filing<'a> {
    /// At the message's own time, if it is history.
    tx: &'a Tx<'a>,
    mailbox: &'a Mailbox,
    mail: &'a Mail,
    provenance: Provenance,
    id: MessageId,
}

pub(crate) fn file(tx: &Tx, mailbox: &Mailbox, mail: &Mail, provenance: Provenance) -> Result<Filed> {
    // An MTA that hands over two messages with no Message-ID means two. A folder can show the same one again.
    let may_be_a_copy = mail.header_id.is_some() || provenance.channel != Channel::Delivered;
    if may_be_a_copy && let Some(first) = threads::first_copy(tx, mailbox.id, mail)? {
        return file_again(tx, mailbox, mail, provenance, first);
    }
    let (tx, id) = match provenance.channel {
        Channel::History { at, .. } => (&tx.at(at.min(tx.now)), MessageId::mint_at(at.min(tx.now).into())),
        Channel::Delivered | Channel::Fetched => (tx, MessageId::mint()),
    };
    Filing { tx, mailbox, mail, provenance, id }.file()
}

impl Filing<'_> {
    fn file(&self) -> Result<Filed> {
        let Self { tx, mailbox, mail, id, .. } = *self;
        // An MTA that copies everything sent also copies what the Node sent, and that is nobody's answer.
        let own_send = if self.is_sent_copy() { threads::own_send(tx, mailbox.id, mail)? } else { None };
        let automated_reason = self.automated_reason(own_send.is_some());
        let thread =
            if own_send.is_some() { own_send } else { threads::find(tx, mailbox.id, mail, self.is_sent_copy())? };
        let mut case = thread.map_or_else(|| self.new_case().insert(tx), |id| Case::get(tx, id))?;
        let is_overtaken = thread.is_some() && self.provenance.is_history() && events::has_later_turn(tx, case.id)?;
        let turn = if automated_reason.is_some() || is_overtaken { None } else { self.turn(&case)? };
        self.add_to(&mut case, turn)?;
        self.store(case.id, automated_reason)?;
        Ok(Filed {
            message_id: id,
            case_id: case.id,
            conversation_id: case.conversation_id,
            is_duplicate: false,
            is_new_case: thread.is_none(),
            automated_reason,
            is_answer: turn == Some(Turn::Answers),
        })
    }

    fn is_sent_copy(&self) -> bool {
        self.provenance.sort == Sort::SentCopy
    }

    fn automated_reason(&self, is_own_send: bool) -> Option<&'static str> {
        let Self { mailbox, mail, .. } = self;
        let is_own_address =
            mailbox.has_address(&mail.return_path) || mailbox.has_address(&address::untagged(&mail.return_path));
        match mail.automated_reason {
            Some(BOUNCE) => Some(BOUNCE),
            _ if is_own_send || (is_own_address && !self.is_sent_copy()) => Some(SELF),
            reason => reason,
        }
    }

    fn new_case(&self) -> Case {
        let Self { tx, mailbox, mail, provenance, .. } = *self;
        let correspondent = if self.is_sent_copy() { mail.to.first().cloned() } else { Some(mail.author()) };
        let correspondent = correspondent.as_deref().filter(|address| !address.is_empty());
        let mut case = Case::new(tx, mailbox, correspondent, &mail.subject);
        if let Channel::History { leaves_case_open, .. } = provenance.channel {
            (case.id, case.conversation_id) = (CaseId::mint_at(tx.now.into()), ConversationId::mint_at(tx.now.into()));
            case.state = if leaves_case_open { CaseState::Open } else { CaseState::Closed };
        }
        if provenance.sort == Sort::Junk {
            case.folder = Folder::Quarantine;
        }
        case
    }

    fn turn(&self, case: &Case) -> Result<Option<Turn>> {
        if !self.is_sent_copy() {
            return Ok(Some(Turn::Asks));
        }
        Ok(is_to_requester(self.tx, case, self.mail)?.then_some(Turn::Answers))
    }

    fn add_to(&self, case: &mut Case, turn: Option<Turn>) -> Result {
        let Self { tx, id, provenance, .. } = self;
        let asks = turn == Some(Turn::Asks);
        tx.execute(
            "UPDATE cases SET message_count = message_count + 1, last_message_id = coalesce(?2, last_message_id) WHERE id = ?1",
            &[&case.id, &asks.then_some(id)],
        )?;
        let kind = if self.is_sent_copy() { Kind::CopyFiled } else { Kind::Received };
        Event { turn, ..Event::new(kind, By::NODE, Some(id.as_str())) }.record(tx, case.id)?;
        if asks && !matches!(provenance.channel, Channel::History { leaves_case_open: false, .. }) {
            case.reopen(tx, By::mail(id))?;
            if provenance.sort == Sort::Inbound {
                case.restore(tx, By::mail(id))?;
            }
        }
        Ok(())
    }

    fn store(&self, case: CaseId, automated_reason: Option<&str>) -> Result {
        let Self { tx, mailbox, mail, provenance, id } = *self;
        tx.execute(
            "INSERT INTO message_contents (ciphertext) VALUES (?1)",
            &[&tx.vault.encrypt(id.as_str(), &mail.raw)?],
        )?;
        tx.execute(
            "INSERT INTO messages (id, mailbox_id, case_id, content_seq, bytes, received_at, is_sent_copy, automated_reason,
                 return_path, from_address, reply_to, subject, header_id, ancestors, is_history, is_junk, caution)
             VALUES (?1, ?2, ?3, last_insert_rowid(), ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16)",
            &[
                &id,
                &mailbox.id,
                &case,
                &(mail.raw.len() as u64),
                &tx.now,
                &self.is_sent_copy(),
                &automated_reason,
                &mail.return_path,
                &mail.from,
                &mail.reply_to.first(),
                &mail.subject,
                &mail.header_id,
                &Json(&mail.ancestors),
                &provenance.is_history(),
                &(provenance.sort == Sort::Junk),
                &provenance.caution(mail).filter(|_| !self.is_sent_copy()),
            ],
        )?;
        threads::index_message(tx, mailbox.id, case, id, mail)
    }
}

/// A second copy adds nothing, but where it was found may say something of the first.
fn file_again(tx: &Tx, mailbox: &Mailbox, mail: &Mail, provenance: Provenance, message_id: MessageId) -> Result<Filed> {
    if provenance.channel == Channel::Delivered {
        tx.execute("UPDATE messages SET redeliveries = redeliveries + 1 WHERE id = ?1", &[&message_id])?;
    }
    let (case_id, conversation_id, was_junk) = tx.one(
        "SELECT c.id, c.conversation_id, m.is_junk FROM messages m JOIN cases c ON c.id = m.case_id WHERE m.id = ?1",
        &[&message_id],
    )?;
    if was_junk && provenance.sort == Sort::Inbound && provenance.channel == Channel::Fetched {
        tx.execute("UPDATE messages SET is_junk = 0 WHERE id = ?1", &[&message_id])?;
        Case::get(tx, case_id)?.restore(tx, By::mail(&message_id))?;
    }
    let filed = Filed {
        message_id,
        case_id,
        conversation_id,
        is_duplicate: true,
        is_new_case: false,
        automated_reason: None,
        is_answer: false,
    };
    let is_a_person_s = provenance.sort == Sort::SentCopy
        && mail.automated_reason.is_none()
        && threads::own_send(tx, mailbox.id, mail)?.is_none();
    Ok(Filed { is_answer: is_a_person_s && recognize_as_answer(tx, &filed, mail)?, ..filed })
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
