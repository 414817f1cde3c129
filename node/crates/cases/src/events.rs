//! What has happened to each case, written in the transaction that does it. A case's order is that of its events.

use crate::{occasions, occasions::Occasion};
use butler_ast::v2::Event as Trigger;
use contract::DocumentKind;
pub use contract::EventKind as Kind;
use mailda_base::{clock::Time, error::Result};
use mailda_directory::Principal;
use mailda_rules::case::Actor;
use mailda_store::{Json, Tx, jobs, jobs::Job, stored, stored_words};
use mailda_versions::frozen;
use runtime_ids::{CaseId, MessageId, RunId, SendId};

stored_words! {
    /// Whose turn a piece of mail makes it. Automated mail, and mail to a third party, has none.
    pub enum Turn {
        Asks = "asks",
        Answers = "answers",
    }
}

/// Who did something, and what led to it.
#[derive(Clone, Copy)]
pub struct By<'a> {
    pub actor: Option<&'a Principal>,
    cause: Option<&'a str>,
    /// History starts no Butler, and teaches no Sorter.
    is_history: bool,
    /// Whether the actor may act on a case that someone else holds.
    overrides_holder: bool,
}

impl<'a> By<'a> {
    pub const NODE: Self = Self { actor: None, cause: None, is_history: false, overrides_holder: false };

    pub fn person(user: &'a Principal) -> Self {
        Self { actor: Some(user), ..Self::NODE }
    }

    /// An agent acts under a user's name.
    pub fn agent(user: &'a Principal) -> Self {
        Self { cause: Some("agent"), ..Self::person(user) }
    }

    pub fn run(butler: &'a Principal, run: &'a RunId) -> Self {
        Self { actor: Some(butler), cause: Some(run.as_str()), ..Self::NODE }
    }

    pub fn mail(message: &'a MessageId) -> Self {
        Self { cause: Some(message.as_str()), ..Self::NODE }
    }

    pub fn as_history(self, is_history: bool) -> Self {
        Self { is_history, ..self }
    }

    /// For a person who said `--take`, or a run that has seen who holds the case.
    pub fn overriding_holder(self, overrides_holder: bool) -> Self {
        Self { overrides_holder, ..self }
    }

    pub(crate) fn as_actor(self) -> Actor<'a> {
        match self.actor {
            None => Actor::Node,
            Some(user) if user.is_user() => Actor::Person { name: &user.name, takes: self.overrides_holder },
            Some(butler) => Actor::Butler { name: &butler.name, has_seen_holder: self.overrides_holder },
        }
    }

    pub fn name(self) -> Option<&'a str> {
        self.actor.map(|actor| actor.name.as_str())
    }
}

pub struct Event<'a> {
    pub kind: Kind,
    pub by: By<'a>,
    /// A message, a send, a note, a task, or the principal who was assigned.
    pub about: Option<&'a str>,
    pub turn: Option<Turn>,
    /// A person's own words, which are encrypted as mail is.
    pub note: Option<&'a str>,
    /// A word that is no content, such as a label.
    pub detail: Option<&'a str>,
}

pub(crate) fn binding(case: CaseId) -> String {
    format!("{case}/note")
}

impl<'a> Event<'a> {
    pub fn new(kind: Kind, by: By<'a>, about: Option<&'a str>) -> Self {
        Self { kind, by, about, turn: None, note: None, detail: None }
    }

    pub fn detailed(kind: Kind, by: By<'a>, detail: &'a str) -> Self {
        Self { detail: Some(detail), ..Self::new(kind, by, None) }
    }

    pub fn record(&self, tx: &Tx, case: CaseId) -> Result {
        let note = self.note.map(|note| tx.vault.encrypt(&binding(case), note.as_bytes())).transpose()?;
        let actor = self.by.actor.map(|actor| actor.id.as_str());
        tx.execute(
            "INSERT INTO events (case_id, seq, kind, at, actor_id, cause_id, about_id, turn, note_ciphertext, detail)
             VALUES ($1, (SELECT coalesce(max(seq), 0) + 1 FROM events
             WHERE case_id = $1), $2, $3, $4, $5, $6, $7, $8, $9)",
            &[&case, &self.kind, &tx.now, &actor, &self.by.cause, &self.about, &self.turn, &note, &self.detail],
        )?;
        if !self.by.is_history {
            self.tell_butlers(tx, case)?;
            self.tell_sorters(tx, case)?;
        }
        match self.about.filter(|_| is_searched(self.kind, self.note.is_some())) {
            Some(id) => crate::search_backlog::add(tx, case, id, tx.now),
            None => Ok(()),
        }
    }

    /// They learn from what people do.
    fn tell_sorters(&self, tx: &Tx, case: CaseId) -> Result {
        use Kind::{Labeled, Quarantined, Restored, Unlabeled};
        use Kind::{SendApproved, SendCancelled, SendDenied, SendReleased, SendSealed};
        let is_a_verdict = match self.kind {
            Kind::CopyFiled => true,
            Labeled | Unlabeled | Quarantined | Restored => self.by.actor.is_some_and(Principal::is_user),
            SendSealed | SendReleased | SendApproved | SendDenied | SendCancelled => {
                self.by.actor.is_some_and(Principal::is_user)
            }
            _ => false,
        };
        if is_a_verdict { schedule_lesson(tx, case) } else { Ok(()) }
    }

    /// Mail and sends do this themselves, since they know more of what happened.
    fn tell_butlers(&self, tx: &Tx, case: CaseId) -> Result {
        let (trigger, bears_on_silence) = match self.kind {
            Kind::Assigned => (Some(Trigger::CaseAssigned), false),
            Kind::Closed => (Some(Trigger::CaseClosed), false),
            Kind::Labeled => (Some(Trigger::CaseLabeled), false),
            Kind::Rated => (Some(Trigger::CaseRated), false),
            Kind::Reopened => (Some(Trigger::CaseReopened), true),
            Kind::RoutedHere => (Some(Trigger::CaseRouted), true),
            Kind::Restored | Kind::Woke | Kind::RequesterSet | Kind::Merged | Kind::SplitOff | Kind::SplitFrom => {
                (None, true)
            }
            _ => (None, false),
        };
        if let Some(trigger) = trigger {
            let [actor, word, cause] = [self.by.name(), self.detail, self.by.cause].map(|text| text.map(String::from));
            Occasion { actor, word, cause, ..Occasion::new(trigger, case) }.raise(tx)?;
        }
        if bears_on_silence { occasions::watch_silence(tx, case) } else { Ok(()) }
    }
}

fn schedule_lesson(tx: &Tx, case: CaseId) -> Result {
    if frozen::names(tx, DocumentKind::Sorter)?.is_empty() {
        return Ok(());
    }
    Job::new(jobs::Kind::Lesson, case.as_str(), None, tx.now).schedule(tx)
}

/// Whether the search index takes in what an event is about. A reply is taken in once it has been sent.
pub fn is_searched(kind: Kind, has_note: bool) -> bool {
    matches!(kind, Kind::Received | Kind::CopyFiled | Kind::Noted) || (has_note && is_a_rejection(kind))
}

pub fn is_a_rejection(kind: Kind) -> bool {
    matches!(kind, Kind::SendCancelled | Kind::SendDenied | Kind::ApprovalDenied)
}

/// A person's words on an event of `case`.
pub(crate) fn open_note(tx: &Tx, case: CaseId, ciphertext: Option<&[u8]>) -> Result<Option<String>> {
    let note = ciphertext.map(|note| tx.vault.decrypt(&binding(case), note)).transpose()?;
    Ok(note.map(|note| String::from_utf8_lossy(&note).into_owned()))
}

stored! {
    pub struct Recorded {
        kind: Kind,
        at: Time,
        actor: Option<String> = "(SELECT name FROM principals WHERE id = actor_id)",
        note_ciphertext: Option<Vec<u8>>,
    }
}

impl Recorded {
    pub fn note(&self, tx: &Tx, case: CaseId) -> Result<Option<String>> {
        open_note(tx, case, self.note_ciphertext.as_deref())
    }
}

/// What has happened to one message or send, oldest first.
pub fn about(tx: &Tx, case: CaseId, id: &str) -> Result<Vec<Recorded>> {
    tx.rows(
        &format!(
            "SELECT {} FROM events
         WHERE case_id = $1 AND about_id = $2 ORDER BY seq",
            Recorded::COLUMNS
        ),
        &[&case, &id],
    )
}

stored! {
    /// An event without its words.
    pub struct Mention {
        kind: Kind,
        about: Option<String> = "about_id",
        turn: Option<Turn>,
        detail: Option<String>,
        is_by_an_agent: bool = "coalesce(cause_id, '') = 'agent'",
        is_imported: bool = "EXISTS (SELECT 1 FROM messages WHERE id = about_id AND is_history = 1)",
        is_by_a_person: bool = "coalesce(cause_id, '') <> 'agent' AND EXISTS (SELECT 1 FROM users WHERE id = actor_id)",
    }
}

/// Oldest first.
pub fn all(tx: &Tx, case: CaseId) -> Result<Vec<Mention>> {
    tx.rows(&format!("SELECT {} FROM events WHERE case_id = $1 ORDER BY seq", Mention::COLUMNS), &[&case])
}

/// Whether a case began with this message, and neither a customer nor a person has written on it since.
pub fn is_only_question(tx: &Tx, case: CaseId, message: MessageId) -> Result<bool> {
    let sql = "SELECT NOT EXISTS (SELECT 1 FROM events WHERE case_id = $1 AND turn IS NOT NULL AND about_id <> $2
        AND NOT EXISTS (SELECT 1 FROM sends WHERE id = about_id AND run_id IS NOT NULL))";
    tx.one(sql, &[&case, &message])
}

/// Whether a send goes to the requester.
pub fn is_an_answer(tx: &Tx, case: CaseId, id: &str) -> Result<bool> {
    tx.one(
        "SELECT EXISTS (SELECT 1 FROM events WHERE case_id = $1 AND about_id = $2 AND turn = 'answers')",
        &[&case, &id],
    )
}

/// Whether the conversation has gone on since the time of this transaction.
pub(crate) fn has_later_turn(tx: &Tx, case: CaseId) -> Result<bool> {
    let sql = "SELECT at FROM events WHERE case_id = $1 AND turn IS NOT NULL ORDER BY seq DESC LIMIT 1";
    Ok(tx.row::<Time>(sql, &[&case])?.is_some_and(|latest| latest > tx.now))
}

/// SQL for whether the event `e` of case `$1` came before the first one about `$2`. Every event is before the cursor
/// of a first page, which sorts after every id, and none is before an id that the case does not have.
pub const IS_BEFORE: &str = "e.case_id = $1 AND e.seq < coalesce(
    (SELECT min(seq) FROM events WHERE case_id = $1 AND about_id = $2), CASE WHEN $2 = '~' THEN 9223372036854775807 END
)";

stored! {
    /// What has happened to a case since something was first mentioned on it.
    pub struct Since {
        was_asked_again: bool = "count(*) FILTER (WHERE turn = 'asks')",
        was_closed: bool = "count(*) FILTER (WHERE kind = 'closed')",
    }
}

pub fn since(tx: &Tx, case: CaseId, id: &str) -> Result<Since> {
    tx.one(
        &format!(
            "SELECT {} FROM events
         WHERE case_id = $1 AND seq > (SELECT min(seq) FROM events WHERE case_id = $1 AND about_id = $2)",
            Since::COLUMNS
        ),
        &[&case, &id],
    )
}

/// The number of a case's newest event.
pub fn last_seq(tx: &Tx, case: CaseId) -> Result<u64> {
    tx.one("SELECT coalesce(max(seq), 0) FROM events WHERE case_id = $1", &[&case])
}

pub(crate) fn has_any(tx: &Tx, case: CaseId, kind: Kind) -> Result<bool> {
    tx.one("SELECT EXISTS (SELECT 1 FROM events WHERE case_id = $1 AND kind = $2)", &[&case, &kind])
}

/// The message or the send that gave the turn to one side at a time, and whether it is history.
pub fn mail_of_turn(tx: &Tx, case: CaseId, turn: Turn, at: Time) -> Result<Option<(String, bool)>> {
    let sql = "SELECT e.about_id, coalesce(m.is_history, 0) FROM events e LEFT JOIN messages m ON m.id = e.about_id
        WHERE e.case_id = $1 AND e.turn = $2 AND e.at = $3 ORDER BY e.seq DESC LIMIT 1";
    tx.row(sql, &[&case, &turn, &at])
}

/// For a message that was taken for inbound mail, and turns out to be a copy of what a person sent.
pub(crate) fn recast_as_copy(tx: &Tx, case: CaseId, message: MessageId, is_answer: bool) -> Result {
    let sql = "UPDATE events SET kind = $3, turn = $4 WHERE case_id = $1 AND about_id = $2";
    tx.execute(sql, &[&case, &message, &Kind::CopyFiled, &is_answer.then_some(Turn::Answers)])
}

/// Whether routing brought a message or a send to this case.
pub fn is_carried(tx: &Tx, case: CaseId, id: &str) -> Result<bool> {
    tx.one(
        "SELECT EXISTS (SELECT 1 FROM events WHERE case_id = $1 AND about_id = $2 AND is_carried = 1)",
        &[&case, &id],
    )
}

/// For mail that has been split off into `new`, after routing had brought it from the cases in `earlier`. Reports then
/// count the message where it is now.
pub fn withdraw(tx: &Tx, earlier: &[CaseId], ids: &[&str], new: CaseId) -> Result {
    let delete = "DELETE FROM events
        WHERE case_id IN (SELECT value FROM json_each($1)) AND about_id IN (SELECT value FROM json_each($2))";
    tx.execute(delete, &[&Json(earlier), &Json(ids)])?;
    tx.execute("UPDATE events SET is_carried = 0 WHERE case_id = $1 AND kind IN ('received', 'copy_filed')", &[&new])
}

/// For a case that has been given all of `old`'s closings. Reports count only the last closing in a period, so they
/// must find them together.
pub fn count_closings_in(tx: &Tx, new: CaseId, old: CaseId) -> Result {
    let sql = "UPDATE events SET is_carried = $2 WHERE case_id = $1 AND kind = 'closed'";
    tx.execute(sql, &[&new, &false])?;
    tx.execute(sql, &[&old, &true])
}

/// Says anew whether a send counts as an answer to the requester.
pub fn set_is_answer(tx: &Tx, case: CaseId, send: SendId, is_answer: bool) -> Result {
    let sql = "UPDATE events SET turn = $3 WHERE case_id = $1 AND about_id = $2 AND kind = 'send_sealed'";
    tx.execute(sql, &[&case, &send, &is_answer.then_some(Turn::Answers)])
}

/// For a scheduled send whose time has come. The requester has been waiting until now.
pub fn count_as_answer_from_now(tx: &Tx, case: CaseId, send: SendId) -> Result {
    let sql = "UPDATE events SET turn = $3, at = $4 WHERE case_id = $1 AND about_id = $2 AND kind = 'send_sealed'";
    tx.execute(sql, &[&case, &send, &Turn::Answers, &tx.now])?;
    schedule_lesson(tx, case)
}

/// Deletes the events of sends that never left, in their own cases and in any of `cases` that routing took them to.
/// Reports go on counting the answers that are left.
pub fn erase_for_sends(tx: &Tx, sends: &[SendId], cases: &[CaseId]) -> Result {
    let unsent = "FROM sends WHERE id IN (SELECT value FROM json_each($1))
        AND state IN ('awaiting', 'scheduled', 'cancelled', 'withheld', 'failed')";
    let sql = format!(
        "DELETE FROM events WHERE case_id IN (SELECT case_id {unsent} UNION SELECT value FROM json_each($2))
         AND about_id IN (SELECT id {unsent})"
    );
    tx.execute(&sql, &[&Json(sends), &Json(cases)])
}

/// Leaves only the events that reports count, without their words.
pub fn erase(tx: &Tx, cases: &[CaseId]) -> Result {
    let delete = "DELETE FROM events WHERE case_id IN (SELECT value FROM json_each($1))
        AND kind NOT IN ('received', 'copy_filed', 'closed', 'reopened', 'assigned', 'send_sealed')";
    let blank =
        "UPDATE events SET note_ciphertext = NULL, detail = NULL WHERE case_id IN (SELECT value FROM json_each($1))";
    tx.execute(delete, &[&Json(cases)])?;
    tx.execute(blank, &[&Json(cases)])
}

/// On the cases that have a label, the events that gave it name it anew, so that it is still known who gave it.
pub(crate) fn rename_label(tx: &Tx, old: &str, new: &str) -> Result {
    let sql = "UPDATE events SET detail = $2
        WHERE case_id IN (SELECT case_id FROM case_labels WHERE name = $1) AND kind = $3 AND detail = $1";
    tx.execute(sql, &[&old, &new, &Kind::Labeled])
}
