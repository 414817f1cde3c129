//! Working together: who is on a case, mentions and saved searches.

use super::*;

commands! {
    /// Tells colleagues for a few seconds that you have a case open, and says who else has.
    CasePresence = "case.presence", Write, Holder(MetadataRead), scope Triage => Presence; (
        /// The case's id or number.
        id: CaseId,
    ) {
        /// You are writing on it.
        writing: bool,
        /// You have left it.
        left: bool,
    }
    /// Lists the notes that name you.
    MentionList = "mention.list", Read, Scoped, scope Read => Page<Mention>; () {
        /// Also list those that you have read.
        all: bool,
    } paged(limit, after)
    /// Marks the notes that name you as read.
    MentionRead = "mention.read", Write, Scoped, scope Triage => Count; () [
        /// Only those on this case.
        case_id: Option<CaseId>
    ]
}
