//! Butlers and their versions.

use super::Outcome;
use crate::VersionState;
use butler_ast::{Bill, Finding, Format};
use runtime_ids::{ButlerId, MessageId, VersionId};

crate::declare::responses! {
    /// A Butler.
    ButlerSummary {
        /// Its id.
        id: ButlerId,
        /// Its name.
        name: String,
        /// The number of its live version.
        live_version: Option<u32>,
        /// The first mailbox that its live version listens to.
        mailbox: Option<String>,
        /// All that it listens to.
        #[serde(default)]
        mailboxes: Vec<String>,
        /// Whether it has a draft.
        has_draft: bool,
        /// Whether it is paused.
        paused: bool,
        /// Whether it has been live and no longer is.
        #[serde(default)]
        retired: bool,
        /// After a command that changed it: the promises that do not hold now.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        broken_promises: Vec<String>,
    }
    /// One version of a Butler.
    Version {
        /// Its id.
        id: VersionId,
        /// Its number, unless it is a draft.
        version: Option<u32>,
        /// Where it stands.
        state: VersionState,
        /// Who published it. It can never do more than they can.
        published_by: Option<String>,
        /// When.
        published_at: Option<String>,
        /// Its notation.
        source_format: Format,
        /// The digest of the program.
        ast_sha256: String,
        /// The digest of its text.
        source_sha256: String,
    }
    /// Something that a Butler needs and does not have.
    Missing {
        /// What is missing.
        what: String,
        /// The command that supplies it.
        fix: String,
    }
    /// A Butler with one of its versions.
    ButlerDetail {
        /// The Butler.
        #[serde(flatten)]
        butler: ButlerSummary,
        /// The version shown.
        shown: Version,
        /// Its text.
        source: String,
        /// Its cost, unless it no longer checks.
        cost: Option<Bill>,
        /// What checking it finds today.
        findings: Vec<Finding>,
        /// The grants and `org` values that it lacks.
        missing: Vec<Missing>,
    }
    /// A stored draft.
    Drafted {
        /// The Butler's name.
        name: String,
        /// The draft.
        #[serde(flatten)]
        draft: Version,
        /// Whether it took the place of another.
        replaced_draft: bool,
        /// The most that a run can spend.
        cost: u64,
        /// Its warnings.
        findings: Vec<Finding>,
    }
    /// A version that has gone live.
    Published {
        /// The Butler's name.
        name: String,
        /// The version.
        #[serde(flatten)]
        live: Version,
        /// Whether nothing is missing.
        runnable: bool,
        /// The grants and `org` values that it lacks.
        missing: Vec<Missing>,
        /// Whether the Butler is paused.
        paused: bool,
    }
    /// What came of catching up on the mail that a Butler missed.
    CaughtUp {
        /// How many runs were started.
        runs: u64,
    }
    /// How two versions differ.
    Diff {
        /// The older.
        from: Version,
        /// The newer.
        to: Version,
        /// Whether they can act differently.
        program_changed: bool,
        /// Whether their text or notation differs.
        text_changed: bool,
        /// The unified difference of their text.
        diff: String,
    }
    /// How many messages had one sort of outcome.
    Tally {
        /// The outcome, in words.
        outcome: String,
        /// How many.
        messages: u64,
    }
    /// A stored message on which two versions act differently.
    Difference {
        /// The message.
        message_id: MessageId,
        /// Its subject.
        subject: String,
        /// What the live version does.
        live: Option<Outcome>,
        /// What the draft does.
        draft: Option<Outcome>,
    }
    /// A draft, simulated over stored mail.
    Backtest {
        /// How many messages were tried.
        messages: u64,
        /// What the draft did with them.
        summary: Vec<Tally>,
        /// Where the live version does otherwise. Empty if none is live.
        differences: Vec<Difference>,
        /// The Butlers that the draft changes, and that no stored message started in either version.
        #[serde(default)]
        unreached: Vec<String>,
        /// What models spent, with `live`.
        tokens: u64,
    }
}
