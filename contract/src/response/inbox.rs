//! The inbox's rows and counts.

use super::{CaseSummary, SendSummary};
use crate::InboxView;
use std::collections::BTreeMap;

crate::declare::responses! {
    /// A case, with what is needed to choose among cases without opening each.
    InboxRow {
        /// The case.
        #[serde(flatten)]
        case: CaseSummary,
        /// The `seq` of the case's newest event. It changes whenever something happens to the case.
        last_seq: u64,
        /// The correspondent's name, if they wrote the newest message, for a holder of `mailbox.content.read`.
        correspondent_name: Option<String>,
        /// How the newest message begins, likewise. It is left out once a page has opened too many bytes of mail.
        preview: Option<String>,
        /// The newest send that has not been cancelled, likewise.
        last_send: Option<SendSummary>,
        /// Whether a Butler's run on the case waits for approval.
        awaits_approval: bool,
        /// The colleagues who have the case open.
        viewers: Vec<super::Viewer>,
        /// Whether the caller has a draft on the case.
        has_draft: bool,
    }
    /// A count that stops at a limit, so that it is quick on a large Node.
    Count {
        /// How many were counted.
        at_least: u64,
        /// Whether counting stopped at the limit.
        may_be_more: bool,
    }
    /// How much work there is, within the caller's grants.
    InboxCounts {
        /// The cases in each view but `closed` and `archive`.
        views: BTreeMap<InboxView, Count>,
        /// The cases of the view `open` that have each label, for the first labels by name.
        labels: BTreeMap<String, Count>,
        /// The sends and the requests for approval that wait, in every mailbox.
        waiting: Count,
        /// The sends that `send.undelivered` lists, in every mailbox.
        undelivered: Count,
        /// The tasks that are still to do, in every mailbox.
        tasks: Count,
        /// The caller's drafts.
        drafts: Count,
        /// The notes that name the caller, and that they have not read.
        mentions: Count,
        /// Whether the Node has a case in any mailbox, for an administrator.
        node_has_cases: Option<bool>,
    }
}
