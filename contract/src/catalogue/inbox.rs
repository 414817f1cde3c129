//! The inbox: the cases that need work, as the console shows them.

use super::*;

commands! {
    /// Lists the cases of one view by their latest activity, each with the start of its newest message.
    InboxList = "inbox.list", Read, Scoped, scope Read => Page<InboxRow>; () [
        /// Which cases. By default, `open`.
        view: Option<InboxView>
    ] {
        /// Only this mailbox's.
        mailbox: Option<String>,
        /// Only those with this label.
        label: Option<String>,
        /// How they are sorted. By default, by `activity`.
        order: Option<CaseOrder>,
    } paged(limit, after)
    /// Counts the cases in each view and under each label, and the sends and tasks that need a person.
    InboxCount = "inbox.count", Read, Scoped, scope Read => InboxCounts; () {
        /// Count only this mailbox's cases.
        mailbox: Option<String>,
    }
}
