//! Erasures, holds and a person's record.

use super::{Approval, CaseSummary, Customer, Happening, MessageSummary, RunDetail, SendDetail, Task};
use runtime_ids::{CaseId, HoldId};
use std::collections::BTreeMap;

crate::declare::responses! {
    /// What an erasure removed or, as a plan, would remove.
    Erasure {
        /// Whether it was done, and is not only a plan.
        done: bool,
        /// How many cases are erased.
        cases: u64,
        /// How many more a hold keeps.
        held: u64,
        /// How many messages are in those that are erased.
        messages: u64,
        /// How many sends, likewise.
        sends: u64,
        /// How many records of a customer are erased.
        customers: u64,
        /// How many examples that Sorters were taught from files name the person, and are erased.
        #[serde(default)]
        examples: u64,
        /// The first of the cases, erased or held.
        items: Vec<ErasedCase>,
        /// The first of other people's cases that the person is on. They are left as they are.
        copied_on: Vec<ErasedCase>,
        /// What is left to do.
        notes: Vec<String>,
    }

    /// A case that an erasure concerns.
    ErasedCase {
        /// Its id.
        id: CaseId,
        /// Its number.
        number: u64,
        /// Its mailbox's address.
        mailbox: String,
        /// Its subject, in a plan and for a holder of `mailbox.content.read`.
        subject: Option<String>,
        /// The holds that keep it.
        holds: Vec<HoldId>,
    }

    /// A reason to erase nothing of a case, a mailbox or a correspondent.
    Hold {
        /// Its id.
        id: HoldId,
        /// The case that it keeps.
        case_id: Option<CaseId>,
        /// That case's number.
        case_number: Option<u64>,
        /// The mailbox that it keeps.
        mailbox: Option<String>,
        /// The correspondent whose cases it keeps.
        address: Option<String>,
        /// Why.
        reason: String,
        /// Who placed it.
        placed_by: String,
        /// When.
        placed_at: String,
    }

    /// All that a Node holds of a correspondent.
    PersonRecord {
        /// Their address.
        address: String,
        /// Their record as a customer.
        customer: Option<Customer>,
        /// Their cases, with those that each was routed from or merged with.
        cases: Vec<CaseRecord>,
        /// What they wrote or were sent on other people's cases.
        other_messages: Vec<MessageSummary>,
        /// What the Node sent them on those.
        other_sends: Vec<SendDetail>,
        /// What staff have begun to write on their cases or to them, and have not sent.
        drafts: Vec<super::Draft>,
    }

    /// A case, whole.
    CaseRecord {
        /// The case.
        #[serde(flatten)]
        case: CaseSummary,
        /// The values of its fields.
        fields: BTreeMap<String, serde_json::Value>,
        /// Its messages.
        messages: Vec<MessageSummary>,
        /// Its sends.
        sends: Vec<SendDetail>,
        /// Its tasks.
        tasks: Vec<Task>,
        /// All that happened to it, notes included, oldest first.
        timeline: Vec<Happening>,
        /// What Butlers did with it.
        runs: Vec<RunDetail>,
        /// What they asked people to approve.
        approvals: Vec<Approval>,
    }

    /// A database that has been rewritten.
    Compacted {
        /// Its size now.
        bytes: u64,
    }
}
