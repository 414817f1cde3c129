//! Cases, with what staff add to them, and search.

use super::{Customer, Mailbox, MessageSummary, PassedOver, RunSummary, SendSummary};
use crate::{ActorKind, CaseState, EventKind, Folder, Target, WaitingOn};
use runtime_ids::{CaseId, ConversationId, MessageId, NoteId, RunId, SendId, TaskId};
use std::collections::BTreeMap;

crate::declare::responses! {
    /// The work on one conversation.
    CaseSummary {
        /// Its id.
        id: CaseId,
        /// Its number, which a command takes in place of the id.
        number: u64,
        /// Where it stands.
        state: CaseState,
        /// The address of the user who holds it, or the name of the Butler.
        assignee: Option<String>,
        /// Whether a person or a Butler holds it.
        assignee_kind: Option<ActorKind>,
        /// Its mailbox's address.
        mailbox: String,
        /// The other party, for a holder of `mailbox.content.read`.
        correspondent: Option<String>,
        /// Its first subject, likewise.
        subject: Option<String>,
        /// When it began.
        created_at: String,
        /// Where it is kept.
        folder: Folder,
        /// Its labels, in lower case.
        labels: Vec<String>,
        /// Whose turn it is.
        waiting_on: WaitingOn,
        /// Since when.
        waiting_since: Option<String>,
        /// Its latest message, reply, note, closing or waking.
        active_at: String,
        /// When it comes back, if it is snoozed.
        snoozed_until: Option<String>,
        /// When the earliest target that it has yet to meet is due, or was.
        due_at: Option<String>,
        /// Which target that is.
        due_for: Option<Target>,
        /// Whom an answer must reach, for a holder of `mailbox.content.read`.
        requester: Option<String>,
        /// The case that goes on with it in another mailbox.
        routed_to: Option<CaseId>,
    }
    /// A case with the newest part of its thread, which needs `mailbox.content.read`.
    CaseDetail {
        /// The case.
        #[serde(flatten)]
        case: CaseSummary,
        /// Its thread.
        conversation_id: ConversationId,
        /// The newest inbound message that is not automated.
        last_message_id: Option<MessageId>,
        /// Whether that has been answered: by a person, or by a reply that says `answers` and has left.
        answered: bool,
        /// Its messages.
        messages: Vec<MessageSummary>,
        /// Its sends.
        sends: Vec<SendSummary>,
        /// The values of its fields.
        fields: BTreeMap<String, serde_json::Value>,
        /// Its latest rating.
        rating: Option<Rating>,
        /// Its newest notes, oldest first.
        notes: Vec<Note>,
        /// Its tasks, oldest first.
        tasks: Vec<Task>,
        /// The last things that happened to it, oldest first. `case.timeline` has them all.
        timeline: Vec<Happening>,
        /// The Butlers that its latest events did not start, and why, for a holder of `mailbox.content.read`.
        passed_over: Vec<PassedOver>,
        /// The Butlers that a member can run on it.
        manual_butlers: Vec<String>,
        /// What to give as `after` for older messages and sends, if there are any.
        next: Option<String>,
    }
    /// What helps to answer a case, beside its thread.
    CaseContext {
        /// The case's mailbox, with what the caller may do there.
        mailbox: Mailbox,
        /// The case's newest runs, newest first.
        runs: Vec<RunSummary>,
        /// Its requester's record, for a holder of `mailbox.content.read`.
        customer: Option<Customer>,
        /// A few other cases of the same customer or correspondent, from the mailboxes whose mail the caller may read.
        other_cases: Vec<CaseSummary>,
        /// The cases that its first message also began in other mailboxes, likewise.
        same_message_cases: Vec<CaseSummary>,
        /// The subject under which the requester's own helpdesk has numbered the matter, which a reply repeats.
        ticket_subject: Option<String>,
        /// The users who may read its notes, and so can be named in one.
        readers: Vec<String>,
        /// The colleagues who have it open.
        viewers: Vec<super::Viewer>,
    }
    /// What staff wrote on a case for each other.
    Note {
        /// Its id.
        id: NoteId,
        /// The address of the user who wrote it, or the name of the Butler.
        author: String,
        /// When.
        at: String,
        /// What it says.
        text: String,
    }
    /// What a customer said of how a case went.
    Rating {
        /// The case.
        case_id: CaseId,
        /// That case's number.
        case_number: u64,
        /// When.
        at: String,
        /// From 1, the worst, to 5.
        score: u8,
        /// Their own words.
        comment: Option<String>,
    }
    /// A note that has just been written.
    Noted {
        /// The note.
        #[serde(flatten)]
        note: Note,
        /// The members whom it names.
        mentioned: Vec<String>,
        /// The names after an `@` that are not those of exactly one member who may read it. Nobody is told for these.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        not_told: Vec<String>,
    }
    /// Something to be done for a case.
    Task {
        /// Its id.
        id: TaskId,
        /// Its case.
        case_id: CaseId,
        /// That case's number.
        case_number: u64,
        /// What is to be done, for a holder of `mailbox.content.read`.
        title: Option<String>,
        /// Who is to do it.
        assignee: Option<String>,
        /// When.
        due_at: Option<String>,
        /// Whether it has been done.
        done: bool,
    }
    /// Something that happened to a case.
    Happening {
        /// Its place among the case's events, from 1. Merging numbers them anew.
        seq: u64,
        /// When.
        at: String,
        /// What happened.
        what: EventKind,
        /// The user or the Butler who did it, unless mail or time did.
        by: Option<String>,
        /// Whether a person or a Butler did it.
        by_kind: Option<ActorKind>,
        /// The assignee, the label, the field, the mailbox, the other case's number or the time.
        detail: Option<String>,
        /// A note or a reason, for a holder of `mailbox.content.read`.
        text: Option<String>,
        /// The message, send, note or task that it is about.
        about_id: Option<String>,
        /// The run that did it.
        run_id: Option<RunId>,
    }
    /// A label that is in use.
    Label {
        /// Its name.
        name: String,
        /// How many cases have it, in any folder.
        cases: u64,
    }
    /// What a search found, newest first.
    Found {
        /// This part.
        items: Vec<Hit>,
        /// What to give as `after` to go on. A part may be short, and still not be the last.
        next: Option<String>,
        /// Whether some of your mail is not indexed yet, and so was not searched.
        behind: bool,
    }
    /// A message, a sent reply or a note that fits a search. With none of their ids, it is a case or its fields.
    Hit {
        /// Its case.
        case_id: CaseId,
        /// That case's number.
        case_number: u64,
        /// The message, if it is one.
        message_id: Option<MessageId>,
        /// The send, if it is one.
        send_id: Option<SendId>,
        /// The note, if it is one.
        note_id: Option<NoteId>,
        /// Whether it is the reason for which someone rejected that send, or a request for approval.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_rejection: bool,
        /// When it arrived or was written.
        at: String,
        /// Who it is from.
        from: Option<String>,
        /// Their name.
        from_name: Option<String>,
        /// Its subject or, for a note or for fields, its case's.
        subject: String,
        /// Its text around the first match, or else the file's name or the address that matched.
        snippet: String,
    }
}
