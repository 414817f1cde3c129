//! Looking after a Node.

use super::*;

commands! {
    /// Counts messages, runs and sends.
    GetStatus = "status", Read, Admin, scope Read => Status; ()
    /// Looks for anything wrong with the Node, and says how to mend it.
    Doctor = "doctor", Read, Admin, scope Read => Diagnosis; () {
        /// Check only the newest part of the audit chain, so that the time does not grow with the Node.
        quick: bool,
    }
    /// Lists the audit trail.
    AuditList = "audit.list", Read, Admin, scope Read => Page<AuditEntry>; () {
        /// Only what this user or Butler did.
        actor: Option<String>,
        /// Only this action, such as `butler.paused`, or those of one sort, such as `butler`.
        action: Option<String>,
        /// Only what was done to this, by its name, address or id.
        subject: Option<String>,
    } paged(limit, after)
    /// Checks every link of the audit chain.
    AuditVerify = "audit.verify", Read, Admin, scope Read => AuditProof; ()
    /// Adds a key generation, which encrypts everything from now on.
    VaultRotate = "vault.rotate", Write, Admin, scope Unscoped => Rotated; () {
        /// Also move all that is stored to the new key, and drop the old ones.
        reencrypt: bool,
    }

    /// Rewrites the database, which leaves no trace of what was erased. Mail is deferred meanwhile.
    Compact = "compact", Write, Admin, scope Unscoped => Compacted; ()
}
