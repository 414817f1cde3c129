//! Exporting and erasing what a Node holds of someone, and keeping it.

use super::*;
use runtime_ids::{CaseId, HoldId};

commands! {
    /// Gives all that the Node holds of a correspondent. `message.export` and `send.export` give the mail it names.
    PersonExport = "person.export", Add, Admin, scope Unscoped => PersonRecord; (
        /// Their address.
        address: String,
    )

    /// Erases a correspondent's cases, for good. Without `yes`, it only says what would go.
    PersonErase = "person.erase", Write, Admin, scope Unscoped => Erasure; (
        /// Their address.
        address: String,
    ) {
        /// Really erase.
        yes: bool,
    }

    /// Places a legal hold, which keeps the cases that it covers from being erased or expiring.
    HoldAdd = "hold.add", Add, Admin, scope Unscoped => Hold; () {
        /// A case's id or number.
        case_id: Option<CaseId>,
        /// A mailbox.
        mailbox: Option<String>,
        /// A correspondent, with every case that they are on.
        address: Option<String>,
        /// Why. It is required.
        reason: String,
    }

    /// Ends a hold.
    HoldRemove = "hold.remove", Write, Admin, scope Unscoped => Hold; (
        /// The hold's id.
        id: HoldId,
    ) {
        /// How many cases you agree to erase, for good, if only this hold keeps them from expiring.
        erase: Option<u32>,
    }

    /// Lists the holds.
    HoldList = "hold.list", Read, Admin, scope Read => Page<Hold>; () paged(limit, after)

    /// Erases a case, for good. Without `yes`, it only says what would go.
    CaseErase = "case.erase", Write, Admin, scope Unscoped => Erasure; (
        /// The case's id or number.
        id: CaseId,
    ) {
        /// Really erase.
        yes: bool,
    }
}
