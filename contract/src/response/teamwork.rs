//! Working together.

use super::{Count, DocumentSummary, Note};
use crate::Frequency;
use runtime_ids::{CaseId, ViewId};

crate::declare::responses! {
    /// A colleague who has a case open.
    Viewer {
        /// Their address.
        email: String,
        /// Their name.
        name: Option<String>,
        /// Whether they are writing on it.
        is_writing: bool,
    }
    /// A label that has been renamed or removed.
    ChangedLabel {
        /// The name that it had.
        name: String,
        /// How many cases had it.
        cases: u64,
        /// The live documents that still use that name.
        mentioned_in: Vec<DocumentSummary>,
    }
    /// A mailbox that has been removed.
    RemovedMailbox {
        /// Its first address.
        address: String,
        /// The mailbox that has its cases and its addresses now.
        moved_to: Option<String>,
        /// How many cases were moved or erased.
        cases: u64,
    }
    /// What someone who has a case open should know.
    Presence {
        /// The colleagues who have it open too.
        viewers: Vec<Viewer>,
        /// The `seq` of its newest event.
        last_seq: u64,
    }
    /// A note that names the caller.
    Mention {
        /// The note.
        #[serde(flatten)]
        note: Note,
        /// Its case.
        case_id: CaseId,
        /// That case's number.
        case_number: u64,
        /// That case's subject.
        subject: String,
        /// Whether the caller has read it.
        read: bool,
    }
    /// A saved search.
    View {
        /// Its id.
        id: ViewId,
        /// Its name.
        name: String,
        /// What it searches for.
        query: String,
        /// The mailbox whose members share it, unless it is the caller's alone.
        mailbox: Option<String>,
        /// How many cases it finds, if that was asked for.
        cases: Option<Count>,
    }
    /// Figures that are mailed to a user.
    Subscription {
        /// The view whose count is mailed. With none, it is the report.
        view_id: Option<ViewId>,
        /// How often.
        frequency: Frequency,
        /// When it is next mailed.
        next_at: String,
    }
}
