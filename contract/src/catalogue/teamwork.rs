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
    /// Saves a search under a name, in place of any that has the name.
    ViewAdd = "view.add", Write, Scoped, scope Unscoped => View; (
        /// Its name.
        name: String,
        /// What `search` takes.
        query: String,
    ) {
        /// Share it with this mailbox's members, and search only there. By default it is yours alone.
        mailbox: Option<String>,
    }
    /// Lists your saved searches and those of your mailboxes, by name.
    ViewList = "view.list", Read, Scoped, scope Read => Page<View>; () {
        /// Count the cases that each finds.
        count: bool,
    } paged(limit, after)
    /// Runs a saved search.
    ViewShow = "view.show", Read, Scoped, scope Read => Found; (
        /// Its name or its id.
        view: String,
    ) paged(limit, after)
    /// Deletes a saved search.
    ViewRemove = "view.remove", Write, Scoped, scope Unscoped => View; (
        /// Its name or its id.
        view: String,
    )
    /// Has a view's count, or else the report, mailed to you. That holds only figures and links.
    SubscriptionAdd = "subscription.add", Write, Scoped, scope Unscoped => Subscription; (
        /// How often.
        frequency: crate::Frequency,
    ) {
        /// The view's name or id.
        view: Option<String>,
    }
    /// Lists what is mailed to you.
    SubscriptionList = "subscription.list", Read, Scoped, scope Read => Page<Subscription>; () paged(limit, after)
    /// Stops a view's count, or else the report, from being mailed to you.
    SubscriptionRemove = "subscription.remove", Write, Scoped, scope Unscoped => Subscription; () {
        /// The view's name or id.
        view: Option<String>,
    }
}
