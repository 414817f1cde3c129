//! Working together.

use super::Note;
use runtime_ids::CaseId;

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
}
