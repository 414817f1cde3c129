//! Stores a message in its mailbox and its case.

use super::{
    arrivals::Arrival,
    members::ByMember,
    messages,
    messages::Message,
    provenance::{Channel, Provenance, Sort},
    sender::Sender,
    threads,
};
use crate::{
    Case, customers, events,
    events::{By, Event, Kind, Turn},
    fields, replies,
};
use contract::{CaseState, Folder, Relation, WaitingOn};
use mailda_base::error::Result;
use mailda_directory::{
    mailboxes::Mailbox,
    notices::{Audience, Notice},
    users,
};
use mailda_mime::{
    address,
    automated::may_be_by_a_person,
    reading::{BOUNCE, Mail, SELF},
    subjects,
};
use mailda_rules::case::Change;
use mailda_store::Tx;
use runtime_ids::{CaseId, ConversationId, MessageId};
use std::collections::HashSet;

pub struct Filed {
    pub message_id: MessageId,
    pub case_id: CaseId,
    pub conversation_id: ConversationId,
    /// Where it went, if its case has been routed away from the mailbox that it came to.
    pub routed_to: Option<Mailbox>,
    /// Its case is in quarantine, so it starts nothing.
    pub is_quarantined: bool,
    pub is_duplicate: bool,
    pub is_new_case: bool,
    /// It is staff's, by where it was found or by who wrote it, so it starts nothing.
    pub is_sent_copy: bool,
    pub automated_reason: Option<&'static str>,
    /// Whether it shows that a person has answered the case from their own mail client.
    pub is_answer: bool,
}

/// One message on its way into a mailbox.
struct Filing<'a> {
    /// At the message's own time, if it is history.
    tx: &'a Tx<'a>,
    mailbox: &'a Mailbox,
    mail: &'a Mail,
    sender: Sender<'a>,
    by_member: Option<&'a ByMember>,
    /// `None` for mail that came with no envelope, whose content is not stored yet.
    arrival: Option<&'a Arrival>,
    provenance: Provenance,
    id: MessageId,
    /// Its case, if that is known by other means than its headers.
    into: Option<CaseId>,
}

/// For a comment of another desk's ticket, which is history. The caller has seen to it that it is no copy.
pub fn file_into(tx: &Tx, mailbox: &Mailbox, mail: &Mail, provenance: Provenance, case: CaseId) -> Result<Filed> {
    let (sender, id) = (Sender::of(mail, mailbox, None), MessageId::mint_at(tx.now.into()));
    Filing { tx, mailbox, mail, sender, by_member: None, arrival: None, provenance, id, into: Some(case) }.file()
}

/// Reads in a few round trips what [`file`] will ask about each of these messages.
pub fn read_ahead(tx: &Tx, mailbox: &Mailbox, all_mail: &[&Mail]) -> Result {
    let senders = Vec::from_iter(all_mail.iter().map(|mail| Sender::of(mail, mailbox, None)));
    tx.read_ahead(all_mail.iter().map(|mail| threads::copies(mailbox.id, mail)))?;
    tx.read_ahead(all_mail.iter().filter_map(|mail| threads::nearest_case(mailbox.id, mail, false)))?;
    tx.read_ahead(senders.iter().map(Sender::block))?;
    customers::read_ahead(tx, senders.iter().map(|sender| sender.reply_address))?;
    let mut new_conversations = HashSet::new();
    for mail in all_mail.iter().filter(|mail| mail.ancestors.is_empty()) {
        if threads::first_copy(tx, mailbox.id, mail)?.is_none() {
            new_conversations.insert(&mail.fingerprint.digest);
        }
    }
    tx.reserve_case_numbers(new_conversations.len())
}

pub fn file(
    tx: &Tx,
    mailbox: &Mailbox,
    arrival: Option<&Arrival>,
    mail: &Mail,
    provenance: Provenance,
) -> Result<Filed> {
    // An MTA that hands over two messages with no Message-ID means two. A folder can show the same one again.
    let may_be_a_copy = mail.header_id.is_some() || provenance.channel != Channel::Delivered;
    if may_be_a_copy && let Some(first) = threads::first_copy(tx, mailbox.id, mail)? {
        return file_again(tx, mailbox, mail, provenance, first);
    }
    let (tx, id) = match provenance.channel {
        Channel::History { at, .. } => (&tx.at(at.min(tx.now)), MessageId::mint_at(at.min(tx.now).into())),
        Channel::Delivered | Channel::Fetched => (tx, arrival.map_or_else(MessageId::mint, |it| it.message_id)),
    };
    let by_member = if provenance.sort == Sort::Inbound { ByMember::of(tx, mailbox, mail)? } else { None };
    let by_member = by_member.as_ref();
    let sort = if matches!(by_member, Some(ByMember::Copy(_))) { Sort::SentCopy } else { provenance.sort };
    let provenance = Provenance { sort, ..provenance };
    let sender = Sender::of(mail, mailbox, by_member);
    Filing { tx, mailbox, mail, sender, by_member, arrival, provenance, id, into: None }.file()
}

impl Filing<'_> {
    fn file(&self) -> Result<Filed> {
        let Self { tx, mailbox, mail, id, .. } = *self;
        // An MTA that copies everything sent also copies what the Node sent, and that is nobody's answer.
        let own_send = if self.is_sent_copy() { threads::own_send(tx, mailbox.id, mail)? } else { None };
        let automated_reason = self.automated_reason(own_send.is_some());
        let thread = match self.by_member {
            _ if self.into.is_some() => self.into,
            _ if own_send.is_some() => own_send,
            Some(ByMember::Copy(case)) => *case,
            _ => threads::find(tx, mailbox.id, mail, self.is_sent_copy())?,
        };
        let is_blocked = self.is_blocked()?;
        // A blocked sender must not bring a case back, nor take someone else's into quarantine.
        let thread = match thread {
            Some(id) if is_blocked && crate::current(tx, id)?.folder != Folder::Quarantine => None,
            thread => thread,
        };
        let mut case =
            thread.map_or_else(|| self.new_case(automated_reason).insert(tx), |id| crate::current(tx, id))?;
        let routed_to =
            (case.mailbox_id != mailbox.id).then(|| Mailbox::named(tx, case.mailbox_id.as_str())).transpose()?;
        // It may have been sent to both mailboxes.
        if let Some(there) = routed_to.as_ref().filter(|_| mail.header_id.is_some())
            && let Some(first) = threads::first_copy(tx, there.id, mail)?
        {
            return file_again(tx, there, mail, self.provenance, first);
        }
        let is_overtaken = thread.is_some() && self.provenance.is_history() && events::has_later_turn(tx, case.id)?;
        let turn = if may_be_by_a_person(automated_reason) && !is_overtaken { self.turn(&case)? } else { None };
        self.store(&case, automated_reason)?;
        let kind = if self.is_sent_copy() { Kind::CopyFiled } else { Kind::Received };
        let by = By::NODE.as_history(self.provenance.is_history());
        Event { turn, ..Event::new(kind, by, Some(id.as_str())) }.record(tx, case.id)?;
        if thread.is_some() {
            case.count_message(tx, (turn == Some(Turn::Asks)).then_some(id))?;
        }
        if is_blocked {
            case.apply(tx, By::mail(&id), &Change::Quarantine { reason: Some("The sender is blocked.") })?;
        }
        if may_be_by_a_person(automated_reason) {
            self.meet_customer(&case)?;
        }
        match turn {
            Some(Turn::Asks) if is_blocked => {}
            Some(Turn::Asks) => {
                self.call_for_attention(&mut case)?;
                crate::targets::keep_time(tx, case.id)?;
            }
            Some(Turn::Answers) => replies::note_turn(tx, case.id)?,
            None => {}
        }
        if thread.is_none() && turn != Some(Turn::Answers) {
            fields::remember_none(tx, case.id);
            replies::remember_none(tx, case.id, turn.map(|_| tx.now));
        }
        Ok(Filed {
            message_id: id,
            case_id: case.id,
            conversation_id: case.conversation_id,
            routed_to,
            is_quarantined: case.folder == Folder::Quarantine,
            is_duplicate: false,
            is_new_case: thread.is_none(),
            is_sent_copy: self.is_sent_copy(),
            automated_reason,
            is_answer: turn == Some(Turn::Answers),
        })
    }

    fn is_sent_copy(&self) -> bool {
        self.provenance.sort == Sort::SentCopy
    }

    fn is_blocked(&self) -> Result<bool> {
        if self.is_sent_copy() || self.provenance.is_history() {
            return Ok(false);
        }
        Ok(!self.tx.off_the_meter(|| self.tx.look_up(self.sender.block()))?.is_empty())
    }

    /// The name in From is kept only for the address beside it.
    fn meet_customer(&self, case: &Case) -> Result {
        if self.is_sent_copy() {
            return customers::meet(self.tx, case.requester.as_deref().unwrap_or_default(), None);
        }
        let address = self.sender.reply_address;
        let name = match self.by_member {
            Some(ByMember::Forward(original)) => original.author_name.as_deref(),
            _ if self.mail.from.as_ref().is_some_and(|from| address::is_same(from, address)) => {
                self.mail.from_name.as_deref()
            }
            _ => None,
        };
        customers::meet(self.tx, address, name)
    }

    fn automated_reason(&self, is_own_send: bool) -> Option<&'static str> {
        match self.mail.automated_reason {
            _ if !self.is_sent_copy() => self.sender.automated_reason(),
            Some(BOUNCE) => Some(BOUNCE),
            _ if is_own_send => Some(SELF),
            reason => reason,
        }
    }

    /// With this message counted in.
    fn new_case(&self, automated_reason: Option<&str>) -> Case {
        let Self { tx, mailbox, mail, provenance, id, .. } = *self;
        let correspondent = match self.by_member {
            Some(ByMember::Copy(_)) => {
                mail.to.iter().find(|to| !mailbox.has_address(to)).or(mail.from.as_ref()).cloned()
            }
            _ if self.is_sent_copy() => mail.to.first().cloned(),
            _ => Some(self.sender.correspondent()),
        };
        let subject = match self.by_member {
            Some(ByMember::Forward(_)) => subjects::without_forward_prefixes(&mail.subject),
            _ => &mail.subject,
        };
        let correspondent = correspondent.as_deref().filter(|address| !address.is_empty());
        let mut case = Case { message_count: 1, ..Case::new(tx, mailbox, correspondent, subject) };
        if !self.is_sent_copy() && !self.sender.reply_address.is_empty() {
            case.requester = Some(self.sender.reply_address.into());
        }
        if !self.is_sent_copy() && may_be_by_a_person(automated_reason) {
            (case.last_message_id, case.waiting_on, case.waiting_since) = (Some(id), WaitingOn::Us, Some(tx.now));
        }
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
        let reaches_them = if self.by_member.is_some() { replies::is_addressed_to_requester } else { is_to_requester };
        Ok(reaches_them(self.tx, case, self.mail)?.then_some(Turn::Answers))
    }

    /// A person has written, so the case is work again, for someone who is there to do it.
    fn call_for_attention(&self, case: &mut Case) -> Result {
        let Self { tx, mail, provenance, id, .. } = self;
        if matches!(provenance.channel, Channel::History { leaves_case_open: false, .. })
            || case.is_quarantined_by_choice(tx)?
        {
            return Ok(());
        }
        let by = By::mail(id).as_history(provenance.is_history());
        case.apply(tx, by, &Change::Reopen)?;
        if provenance.sort == Sort::Inbound {
            case.apply(tx, by, &Change::Restore)?;
        }
        if provenance.is_history() || provenance.sort == Sort::Junk {
            return Ok(());
        }
        let holder = case.assignee.as_deref().map_or(Ok(None), |name| users::find(tx, name))?;
        let (notice, audience) = match &holder {
            Some(user) if user.away && case.is_requester(self.sender.reply_address, mail.from.as_deref()) => {
                case.apply(tx, By::mail(id), &Change::Unassign)?;
                (Notice::Unassigned, Audience::Holders(case.mailbox_id, Relation::SendPropose))
            }
            Some(user) if mail.from.as_ref() == Some(&user.email) => return Ok(()),
            Some(user) => (Notice::Replied, Audience::User(user.id.as_str())),
            None => (Notice::Unassigned, Audience::Holders(case.mailbox_id, Relation::SendPropose)),
        };
        notice.give(tx, audience, case.id.as_str(), tx.now)
    }

    /// The address that the author wrote to, unless that is the mailbox's first. The headers come before the envelope,
    /// since a forwarder may deliver to an alias that no customer knows.
    fn alias(&self, envelope_recipient: Option<&str>) -> Option<String> {
        let Self { mailbox, mail, .. } = *self;
        let in_headers = Vec::from_iter(mail.to.iter().chain(&mail.cc).filter_map(|to| mailbox.address_for(to)));
        let in_envelope = envelope_recipient.and_then(|recipient| mailbox.address_for(recipient));
        let written_to = in_envelope.filter(|address| in_headers.is_empty() || in_headers.contains(address));
        written_to.or(in_headers.into_iter().next()).filter(|address| *address != mailbox.address)
    }

    fn store(&self, case: &Case, automated_reason: Option<&str>) -> Result {
        let Self { tx, mailbox, mail, provenance, id, .. } = *self;
        let reply_address = Some(self.sender.reply_address).filter(|address| *address != mail.return_path);
        if self.arrival.is_none() {
            messages::store_content(tx, id, &mail.raw)?;
        }
        let recipient = self.arrival.map(|arrival| address::fold(&arrival.recipient));
        let recipient = recipient.or_else(|| mail.delivered_to.clone());
        let row = messages::NewMessage {
            id,
            case,
            mail,
            provenance,
            content_seq: self.arrival.map(|arrival| arrival.content_seq),
            automated_reason,
            caution: self.sender.caution(provenance.channel).filter(|_| !self.is_sent_copy()),
            reply_address,
            alias: self.alias(recipient.as_deref()),
            member_role: self.by_member.map(ByMember::role),
            delivered_to: recipient.filter(|to| *to != case.mailbox),
        };
        row.insert(tx)?;
        threads::add_participants(tx, case.id, reply_address.map(String::from).iter())?;
        if case.mailbox_id != mailbox.id {
            threads::index_message(tx, case.mailbox_id, case.id, id, mail)?;
        }
        threads::index_message(tx, mailbox.id, case.id, id, mail)
    }
}

/// A second copy adds nothing, but where it was found may say something of the first.
fn file_again(tx: &Tx, mailbox: &Mailbox, mail: &Mail, provenance: Provenance, message_id: MessageId) -> Result<Filed> {
    if provenance.channel == Channel::Delivered {
        messages::count_redelivery(tx, message_id)?;
    }
    let Message { case_id, conversation_id, is_junk: was_junk, .. } = Message::get(tx, message_id)?;
    let is_in_the_inbox_now =
        matches!(provenance.channel, Channel::Fetched | Channel::History { leaves_case_open: true, .. });
    if was_junk && provenance.sort == Sort::Inbound && is_in_the_inbox_now {
        messages::mark_as_not_junk(tx, message_id)?;
        let mut case = Case::get(tx, case_id)?;
        if case.routed_to.is_none() && !case.is_quarantined_by_choice(tx)? {
            let by = By::mail(&message_id).as_history(provenance.is_history());
            case.apply(tx, by, &Change::Reopen)?;
            case.apply(tx, by, &Change::Restore)?;
        }
    }
    let filed = Filed {
        message_id,
        case_id,
        conversation_id,
        routed_to: None,
        is_quarantined: false,
        is_duplicate: true,
        is_new_case: false,
        is_sent_copy: provenance.sort == Sort::SentCopy,
        automated_reason: None,
        is_answer: false,
    };
    let is_by_a_person = provenance.sort == Sort::SentCopy
        && may_be_by_a_person(mail.automated_reason)
        && threads::own_send(tx, mailbox.id, mail)?.is_none();
    Ok(Filed { is_answer: is_by_a_person && recognize_as_answer(tx, &filed, mail)?, ..filed })
}

fn is_to_requester(tx: &Tx, case: &Case, mail: &Mail) -> Result<bool> {
    replies::reaches_requester(tx, case, mail.to.iter().chain(&mail.cc))
}

/// A person's mail that was copied to the mailbox may arrive as inbound mail first. Says whether it had, and answers.
fn recognize_as_answer(tx: &Tx, Filed { message_id, case_id, .. }: &Filed, mail: &Mail) -> Result<bool> {
    if Message::get(tx, *message_id)?.is_sent_copy {
        return Ok(false);
    }
    let is_answer = is_to_requester(tx, &Case::get(tx, *case_id)?, mail)?;
    messages::mark_as_sent_copy(tx, *message_id)?;
    events::recast_as_copy(tx, *case_id, *message_id, is_answer)?;
    replies::note_turn(tx, *case_id)?;
    Ok(is_answer)
}

/// Where a reply to inbound mail would go.
pub fn reply_address(tx: &Tx, mailbox: &Mailbox, mail: &Mail) -> Result<String> {
    Ok(Sender::of(mail, mailbox, ByMember::of(tx, mailbox, mail)?.as_ref()).reply_address.into())
}
