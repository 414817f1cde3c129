//! A ticket as a case: its public comments as mail, its private ones as notes, and then its tags, holder and state.

use super::{
    Import, ledger,
    people::Person,
    records::{Comment, Record},
};
use budgets::{EMAIL_MAX_SUBJECT_CHARS, NOTE_MAX_BYTES};
use contract::CaseState;
use mail_builder::MessageBuilder;
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use mailda_cases::{
    Case,
    assignment::Choice,
    customers,
    events::{self, By},
    mail::{
        filing,
        provenance::{Channel, Provenance, Sort},
        threads,
    },
    ratings::{self, Rating, SCORES},
};
use mailda_directory::{Principal, users};
use mailda_mime::{address, reading::Mail};
use mailda_rules::case::Change;
use mailda_store::Tx;
use runtime_ids::{CaseId, ConversationId};

impl Record {
    pub(super) fn is_solved(&self) -> bool {
        self.has_status(&["solved", "closed"])
    }

    fn first_time(&self, tx: &Tx) -> Time {
        self.created_at.or(self.updated_at).map_or(tx.now, |time| time.0.min(tx.now))
    }

    pub(super) fn last_time(&self, tx: &Tx) -> Time {
        self.updated_at.map_or(self.first_time(tx), |time| time.0.min(tx.now))
    }

    fn number(&self) -> u64 {
        self.id.unwrap_or_default()
    }
}

/// A ticket on its way in.
struct Ticket<'a> {
    record: &'a Record,
    key: String,
    requester: Person,
    case: CaseId,
    /// Whether the export has the last word on its state, since nobody has worked on it here.
    follows_the_export: bool,
}

impl Import {
    pub(super) fn key_of(&self, ticket: &Record) -> String {
        format!("{}/{}/tickets/{}", self.mailbox.id, ticket.account(), ticket.number())
    }

    pub(super) fn add_ticket(&mut self, tx: &Tx, record: &Record) -> Result {
        let key = self.key_of(record);
        let earlier = ledger::ticket(tx, &key)?;
        let requester_id = record.requester.as_ref().and_then(|it| it.id).or(record.requester_id);
        let is_erased =
            earlier.as_ref().map_or(Ok(false), |it| Case::find(tx, it.case_id.as_str()).map(|it| it.is_none()))?;
        let requester = match requester_id.and_then(|id| self.directory.on_ticket(record, id)) {
            _ if record.has_status(&["deleted"]) => return self.skip(record, "was deleted in Zendesk"),
            _ if is_erased => return self.skip(record, "has been erased here"),
            None => {
                return self.skip(record, "has a requester who is in none of the files, so give the users' file too");
            }
            Some(requester) => requester,
        };
        record.people().try_for_each(|user| self.add_customer(tx, &record.account(), user))?;
        let (case, is_untouched) = match &earlier {
            Some(earlier) => {
                self.outcome.duplicates += 1;
                let case = mailda_cases::current(tx, earlier.case_id)?.id;
                (case, case == earlier.case_id && earlier.last_seq == Some(events::last_seq(tx, case)?))
            }
            None => (self.open_case(&tx.at(record.first_time(tx)), record, &requester)?, true),
        };
        let updated_at = record.last_time(tx).max(earlier.as_ref().map_or(Time(0), |it| it.updated_at));
        let follows_the_export = is_untouched && record.last_time(tx) == updated_at;
        let ticket = Ticket { record, key, requester, case, follows_the_export };
        self.add_comments(tx, &ticket)?;
        if follows_the_export {
            self.set_state(tx, &ticket)?;
        }
        // The survey judged its age by this, and it may have been solved long before.
        mailda_cases::erasure::keep_from(tx, case, updated_at)?;
        let last_seq = Some(events::last_seq(tx, case)?).filter(|_| is_untouched);
        ledger::save_ticket(tx, &ticket.key, &ledger::Ticket { case_id: case, last_seq, updated_at })
    }

    fn skip(&mut self, ticket: &Record, why: &str) -> Result {
        self.outcome.name_as_left_out("tickets", format!("ticket {} {why}", ticket.number()));
        Ok(())
    }

    fn by(&self) -> By<'_> {
        By::person(&self.importer).overriding_holder(true).as_history(true)
    }

    /// Its first note holds the old number, which is how search finds it.
    fn open_case(&mut self, tx: &Tx, ticket: &Record, requester: &Person) -> Result<CaseId> {
        let words = Vec::from_iter(ticket.subject.iter().flat_map(|subject| subject.split_whitespace())).join(" ");
        let subject =
            String::from_iter(words.chars().filter(|it| !it.is_control()).take(EMAIL_MAX_SUBJECT_CHARS.size()));
        let case = Case::new(tx, &self.mailbox, Some(&address::fold(&requester.address)), &subject);
        let (id, conversation_id) = (CaseId::mint_at(tx.now.into()), ConversationId::mint_at(tx.now.into()));
        let case = Case { id, conversation_id, ..case }.insert(tx)?;
        customers::meet(tx, &requester.address, Some(&requester.name))?;
        threads::add_participants(tx, case.id, case.requester.iter())?;
        case.note(tx, self.by(), &format!("Imported from Zendesk ticket #{}.", ticket.number()), &[])?;
        self.outcome.tickets += 1;
        let fields = ticket.custom_fields.iter().flatten();
        let is_set = |value: &serde_json::Value| !value.is_null() && *value != false && *value != "";
        self.outcome.leave_out("values of custom fields", fields.filter(|field| is_set(&field.value)).count());
        Ok(case.id)
    }

    fn add_comments(&mut self, tx: &Tx, ticket: &Ticket) -> Result {
        let record = ticket.record;
        let mut comments = Vec::from_iter(record.comments.iter().flatten());
        comments.sort_by_key(|comment| comment.created_at.map(|time| time.0));
        // Zendesk exports a very long ticket without its comments. Its description is the first of them.
        let description = Comment { body: record.description.clone(), public: Some(true), ..Comment::default() };
        if comments.is_empty() {
            self.outcome
                .name_as_left_out("threads", format!("ticket {} came with only its description", record.number()));
            comments.push(&description);
        }
        let mut parent = None;
        for (place, comment) in comments.into_iter().enumerate() {
            let name = comment.id.filter(|_| place > 0).unwrap_or(place as u64);
            let header_id = format!("zendesk-{}-{name}@{}", record.number(), record.account());
            let is_public = comment.public == Some(true);
            if ledger::enter(tx, &format!("{}/{name}", ticket.key))? {
                let tx = &tx.at(comment.created_at.map_or(record.first_time(tx), |time| time.0.min(tx.now)));
                let author = self.author(ticket, comment);
                self.outcome.leave_out("attachments", comment.attachments.as_ref().map_or(0, Vec::len));
                match is_public {
                    true => self.add_message(tx, ticket, comment, &author, (&header_id, parent.as_deref()))?,
                    false => self.add_note(tx, ticket, comment.body.as_deref().unwrap_or_default(), &author)?,
                }
            }
            parent = is_public.then_some(header_id).or(parent);
        }
        Ok(())
    }

    /// A customer who writes on a ticket is its requester or in copy, so anyone else is an agent or Zendesk itself.
    fn author(&self, ticket: &Ticket, comment: &Comment) -> Person {
        let Some(id) = comment.author_id else { return ticket.requester.clone() };
        let id = u64::try_from(id).unwrap_or_default();
        let is_in_copy = ticket.record.collaborator_ids.iter().flatten().any(|other| *other == id);
        self.directory.on_ticket(ticket.record, id).unwrap_or_else(|| Person::with_no_address(id, !is_in_copy))
    }

    fn add_message(
        &mut self,
        tx: &Tx,
        ticket: &Ticket,
        comment: &Comment,
        author: &Person,
        (id, parent): (&str, Option<&str>),
    ) -> Result {
        let (ours, theirs) = (&*self.mailbox.address, &*ticket.requester.address);
        let is_an_answer = author.is_staff && author.address != theirs;
        let (sort, from, to) =
            if is_an_answer { (Sort::SentCopy, ours, theirs) } else { (Sort::Inbound, &*author.address, ours) };
        let case = Case::get(tx, ticket.case)?;
        let mut message = MessageBuilder::new().from((&*author.name, from)).to(to).subject(&case.subject);
        message = message.date(tx.now.seconds()).message_id(id).text_body(comment.body.as_deref().unwrap_or_default());
        if let Some(html) = &comment.html_body {
            message = message.html_body(html);
        }
        if let Some(parent) = parent {
            message = message.in_reply_to(parent);
        }
        let mut raw = Vec::new();
        message.serialize(&mut raw);
        let channel = Channel::History { at: tx.now, leaves_case_open: ticket.follows_the_export };
        match Mail::read(Some(from), raw) {
            Err(Error::Refused(refusal)) => {
                self.outcome
                    .name_as_left_out("comments", format!("ticket {}: {}", ticket.record.number(), refusal.what));
            }
            mail => {
                filing::file_into(tx, &self.mailbox, &mail?, Provenance { sort, channel }, case.id)?;
                self.outcome.messages += 1;
            }
        }
        Ok(())
    }

    /// It is its author's if they are a user. A long one becomes several.
    fn add_note(&mut self, tx: &Tx, ticket: &Ticket, body: &str, author: &Person) -> Result {
        let user = if author.is_staff { users::find(tx, &author.address)?.as_ref().map(Principal::from) } else { None };
        let text = if user.is_some() { body.into() } else { format!("{} wrote:\n{body}", author.name) };
        let case = Case::get(tx, ticket.case)?;
        let mut rest = text.trim();
        while !rest.is_empty() {
            let (part, after) = rest.split_at(rest.floor_char_boundary(NOTE_MAX_BYTES.size()));
            case.note(tx, user.as_ref().map_or(self.by(), |user| By::person(user).as_history(true)), part, &[])?;
            rest = after.trim_start();
        }
        self.outcome.private_notes += 1;
        Ok(())
    }

    fn set_state(&mut self, tx: &Tx, ticket: &Ticket) -> Result {
        let record = ticket.record;
        let mut case = Case::get(tx, ticket.case)?;
        let solved_at = record.metric_set.as_ref().and_then(|it| it.solved_at).filter(|_| record.is_solved());
        let tx = &tx.at(solved_at.map_or(record.last_time(tx), |time| time.0.min(tx.now)).max(case.active_at));
        for tag in record.tags.as_deref().unwrap_or_default().chunks(1) {
            let labelled = case.apply(tx, self.by(), &Change::Label { add: tag, remove: &[] });
            self.unless_refused(labelled, "tags", |what| format!("ticket {}: {what}", record.number()))?;
        }
        if !record.is_solved() {
            case.apply(tx, self.by(), &Change::Reopen)?;
        }
        // A closed case has no holder, but reports go by its last.
        let assignee_id = record.assignee.as_ref().and_then(|it| it.id).or(record.assignee_id);
        if let Some(id) = assignee_id.filter(|_| case.state != CaseState::Closed) {
            let holder = self.directory.on_ticket(record, id).unwrap_or_else(|| Person::with_no_address(id, true));
            let assigned = case.assign(tx, self.by(), std::slice::from_ref(&holder.address), Choice::LeastBusy);
            let mailbox = &case.mailbox;
            self.unless_refused(assigned.map(drop), "holders", |_| {
                format!("{} is no member of {mailbox}", holder.address)
            })?;
        }
        if record.is_solved() {
            case.apply(tx, self.by(), &Change::Close)?;
        }
        self.add_rating(tx, record, &case)
    }

    /// Zendesk has only good and bad.
    fn add_rating(&mut self, tx: &Tx, ticket: &Record, case: &Case) -> Result {
        let Some(given) = &ticket.satisfaction_rating else { return Ok(()) };
        let score = match given.score.as_deref().map(str::to_lowercase).as_deref() {
            Some("good") => *SCORES.end(),
            Some("bad") => *SCORES.start(),
            _ => return Ok(()),
        };
        if ratings::latest(tx, case.id)?.is_some() {
            return Ok(());
        }
        let rated = Rating::new(score, given.comment.as_deref().unwrap_or_default())
            .and_then(|rating| case.rate(tx, By::NODE.as_history(true), &rating));
        self.unless_refused(rated, "ratings", |what| format!("ticket {}: {what}", ticket.number()))
    }

    fn unless_refused(&mut self, outcome: Result, sort: &'static str, note: impl FnOnce(&str) -> String) -> Result {
        let Err(Error::Refused(refusal)) = outcome else { return outcome };
        self.outcome.name_as_left_out(sort, note(&refusal.what));
        Ok(())
    }
}
