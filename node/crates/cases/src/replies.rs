//! Whose case it is, and whether they have been answered.

pub use crate::table::note_turn;
use crate::{
    Case,
    mail::{messages, messages::Message},
    table::ANSWERS,
};
use mailda_base::{clock::Time, error::Result};
use mailda_directory::mailboxes::Mailbox;
use mailda_mime::{address, automated, reading::Mail, subjects};
use mailda_store::{Lookup, Paging, Tx, stored};
use runtime_ids::{CaseId, MessageId, RunId};

stored! {
    /// Who has replied on a case since its newest inbound message. A send that was stopped or failed is no reply.
    #[derive(Clone, Default, PartialEq)]
    pub struct Replies {
        /// A person's, or a Butler's that counts as one.
        last_answer: Option<Time> = "max(at) FILTER (WHERE is_answer)",
        by_a_butler: bool = "count(run_id)",
        /// When the oldest message that has no such answer arrived.
        unanswered_since: Option<Time> = "(
            SELECT at FROM events WHERE case_id = $1 AND turn = 'asks'
                AND seq > (SELECT coalesce(max(seq), 0) FROM reply WHERE is_answer) ORDER BY seq LIMIT 1
        )",
    }
}

impl Replies {
    pub fn of(tx: &Tx, case: CaseId) -> Result<Self> {
        Ok(tx.look_up(Self::lookup(case))?.pop().unwrap_or_default())
    }

    fn lookup(case: CaseId) -> Lookup<Self> {
        let sql = format!(
            "WITH reply AS (
                SELECT e.seq, e.at, s.run_id, (s.run_id IS NULL OR e.kind = 'send_sent') AS is_answer
                FROM events e LEFT JOIN sends s ON s.id = e.about_id
                WHERE e.case_id = $1 AND e.turn = 'answers'
                    AND coalesce(s.state, '') NOT IN ('cancelled', 'withheld', 'failed')
            )
            SELECT {} FROM reply
            WHERE seq > (SELECT coalesce(max(seq), 0) FROM events WHERE case_id = $1 AND turn = 'asks')",
            Self::COLUMNS
        );
        Lookup::new(sql, &[&case])
    }
}

/// For a case that has just been opened, by a question if `asked_at` is given.
pub(crate) fn remember_none(tx: &Tx, case: CaseId, asked_at: Option<Time>) {
    tx.remember(Replies::lookup(case), vec![Replies { unanswered_since: asked_at, ..Replies::default() }]);
}

/// Whether the newest of all that counts as an answer on a case is a Butler's.
pub fn is_last_answer_a_butlers(tx: &Tx, case: CaseId) -> Result<bool> {
    let sql = format!("SELECT s.run_id FROM cases, {ANSWERS} AND cases.id = $1 ORDER BY e.seq DESC LIMIT 1");
    Ok(tx.row::<Option<RunId>>(&sql, &[&case])?.flatten().is_some())
}

/// Whether a person has answered since a message arrived.
pub fn is_answered_by_a_person(tx: &Tx, case: CaseId, message: MessageId) -> Result<bool> {
    let sql = format!(
        "SELECT EXISTS (SELECT 1 FROM cases, {ANSWERS} AND cases.id = $1 AND s.run_id IS NULL
            AND e.seq > (SELECT min(seq) FROM events WHERE case_id = $1 AND about_id = $2))"
    );
    tx.one(&sql, &[&case, &message])
}

/// Whether mail to `recipients` reaches the person whose case it is, under any address that their first message gave.
/// Where the requester or the recipients are not known, it is taken to.
pub fn reaches_requester<'a>(tx: &Tx, case: &Case, recipients: impl Iterator<Item = &'a String>) -> Result<bool> {
    let recipients: Vec<_> = recipients.collect();
    let is_among = |theirs: &String| recipients.iter().any(|recipient| address::is_same(recipient, theirs));
    if recipients.is_empty()
        || case.correspondent.as_ref().is_none_or(is_among)
        || case.requester.as_ref().is_some_and(is_among)
    {
        return Ok(true);
    }
    let first: Option<(String, Option<String>)> = tx.row(
        "SELECT m.return_path, m.reply_to FROM events e JOIN messages m ON m.id = e.about_id
         WHERE e.case_id = $1 AND e.seq = (SELECT min(seq) FROM events WHERE case_id = $1) AND e.kind = 'received'
         AND m.member_role IS NULL
         AND NOT EXISTS (SELECT 1 FROM events WHERE case_id = $1 AND kind IN ('requester_set', 'merged'))",
        &[&case.id],
    )?;
    Ok(first.is_some_and(|(return_path, reply_to)| is_among(&return_path) || reply_to.as_ref().is_some_and(is_among)))
}

/// The same for a member's message, which must name them. A web form may give the mailbox's own address.
pub(crate) fn is_addressed_to_requester(tx: &Tx, case: &Case, mail: &Mail) -> Result<bool> {
    let mut recipients = Vec::new();
    for recipient in mail.to.iter().chain(&mail.cc) {
        recipients.extend(Mailbox::for_recipient(tx, recipient)?.is_none().then_some(recipient));
    }
    let are_both_known = case.correspondent.is_some() && !recipients.is_empty();
    Ok(are_both_known && reaches_requester(tx, case, recipients.into_iter())?)
}

impl Case {
    /// The automatic message in which the requester's own helpdesk gave the matter a number, if no person there has
    /// written since. An answer that lacks its subject and its Message-ID would open a second ticket there.
    ///
    /// With `before`, only what came before that send counts.
    pub fn ticket_receipt(&self, tx: &Tx, before: Option<&str>) -> Result<Option<Message>> {
        let Some(requester) = &self.correspondent else { return Ok(None) };
        let paging = Paging::new(None, None)?;
        let mut subject = self.subject.clone();
        let mut receipt = None;
        for message in messages::of_case(tx, self.id, before.unwrap_or(paging.below()), &paging)?.into_iter().rev() {
            let from = message.from.as_deref().filter(|_| !message.is_sent_copy).unwrap_or_default();
            if automated::may_be_by_a_person(message.automated_reason.as_deref()) {
                if !message.is_sent_copy && self.is_requester(&message.reply_address, Some(from)) {
                    subject = message.subject;
                    receipt = None;
                }
            } else if address::domain(from) == address::domain(requester)
                && automated::reason_of_address(from) != Some(automated::BOUNCE)
                && subjects::adds_a_ticket_number(&message.subject, &subject)
            {
                subject.clone_from(&message.subject);
                receipt = Some(message);
            }
        }
        Ok(receipt)
    }

    /// Whether mail with this reply address and this From is the requester's.
    pub fn is_requester(&self, reply_address: &str, from: Option<&str>) -> bool {
        let is_same =
            |ours: &Option<String>, theirs: &str| ours.as_ref().is_some_and(|ours| address::is_same(ours, theirs));
        is_same(&self.requester, reply_address) || from.is_some_and(|from| is_same(&self.correspondent, from))
    }

    /// Whether such mail counts as the requester's by its From alone, while a reply to it goes to somebody else.
    pub fn is_from_borrowed(&self, reply_address: &str, from: &str) -> bool {
        // Some servers sign each envelope, as `prvs=TAG=mira@example.org`.
        let is_the_authors =
            address::is_same(reply_address, from) || address::fold(reply_address).ends_with(&format!("={from}"));
        self.is_requester(reply_address, Some(from)) && !self.is_requester(reply_address, None) && !is_the_authors
    }

    /// The newest message that the requester wrote.
    pub fn newest_of_requester(&self, tx: &Tx) -> Result<Option<MessageId>> {
        let sql = "SELECT m.id, coalesce(m.reply_address, m.return_path), m.from_address FROM events e
                   JOIN messages m ON m.id = e.about_id WHERE e.case_id = $1 AND e.turn = 'asks' ORDER BY e.seq";
        let mut newest = None;
        tx.each(sql, &[&self.id], |(id, reply_address, from): (_, String, Option<String>)| {
            newest = self.is_requester(&reply_address, from.as_deref()).then_some(id).or(newest);
            Ok(())
        })?;
        Ok(newest)
    }
}
