//! The health and history of a Node.

use crate::{RunState, SendState};
use butler_ast::Severity;
use std::collections::BTreeMap;

crate::declare::responses! {
    /// What a Node holds.
    Status {
        /// How many messages.
        messages: u64,
        /// How many more have been accepted, and are not yet filed.
        arriving: u64,
        /// How many runs in each state that has any.
        runs: BTreeMap<RunState, u64>,
        /// How many sends, likewise.
        sends: BTreeMap<SendState, u64>,
        /// Why mail is not moving, if it is not.
        notes: Vec<String>,
    }
    /// What one pass over the due work did.
    Worked {
        /// Runs taken further.
        runs: u64,
        /// Sends offered to the relay.
        sends_attempted: u64,
        /// Sends that expired, lost their lease or were freed by a breaker.
        sends_swept: u64,
        /// Digests of notices offered to the relay.
        digests: u64,
        /// Messages filed from hosted mailboxes.
        #[serde(default)]
        fetched: u64,
        /// Messages, replies and notes that were indexed.
        #[serde(default)]
        indexed: u64,
        /// Cases that a mailbox's `retention` erased.
        #[serde(default)]
        expired: u64,
        /// What is wrong with each hosted mailbox that is not working.
        #[serde(default)]
        account_faults: Vec<String>,
    }
    /// Something wrong with a Node.
    Problem {
        /// A stable name.
        code: String,
        /// An error makes the Node unhealthy, and a warning does not.
        severity: Severity,
        /// What is wrong.
        what: String,
        /// How to mend it.
        fix: String,
    }
    /// What `doctor` found.
    Diagnosis {
        /// Whether nothing is an error.
        ok: bool,
        /// Everything found.
        findings: Vec<Problem>,
    }
    /// One change to authority, versions, policies or sends.
    AuditEntry {
        /// Its place in the chain, from 1.
        seq: u64,
        /// When.
        at: String,
        /// A user's address, a Butler's name, or null for the Node itself.
        actor: Option<String>,
        /// What was done.
        action: String,
        /// To what.
        subject: String,
        /// More about it. It never holds mail content.
        detail: serde_json::Value,
    }
    /// An unbroken audit chain.
    AuditProof {
        /// How many entries it has.
        entries: u64,
        /// The digest of the last. Kept elsewhere, it shows later whether the chain was cut short or rewritten.
        head: String,
    }
    /// A new key generation.
    Rotated {
        /// Its number.
        generation: u32,
        /// How many values were moved to it.
        #[serde(default)]
        reencrypted: u64,
        /// What is left to do.
        #[serde(default)]
        notes: Vec<String>,
    }
}
