//! Sends and policies.

use crate::{PolicyOutcome, RecipientState, SendState, VersionState};
use runtime_ids::{CaseId, MessageId, PolicyId, RunId, SendId};

crate::declare::responses! {
    /// An outgoing message that has been submitted for sending.
    SendSummary {
        /// Its id.
        id: SendId,
        /// Where it stands.
        state: SendState,
        /// Why, as a code.
        reason: Option<String>,
        /// What keeps a Butler's waiting send from going unattended, as a code such as `earlier_butler` or `spam`.
        caution: Option<String>,
        /// With `earlier_butler`, the name of the Butler that fell short.
        earlier_butler: Option<String>,
        /// Its recipients in To.
        to: Vec<String>,
        /// Its subject.
        subject: String,
        /// The address of the user who wrote it, or the name of the Butler.
        author: String,
        /// Its mailbox's address.
        mailbox: String,
        /// When it was submitted.
        created_at: String,
        /// The time before which it does not leave, if that is still to come.
        leaves_at: Option<String>,
        /// Whether it is queued with no way out: its mailbox has no account, and the last worker had no relay.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        lacks_a_relay: bool,
        /// What its author, or whoever lets it through, should know. Lists leave these out.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        warnings: Vec<String>,
    }
    /// Something that happened to a send.
    SendEvent {
        /// Such as `sealed` (it was submitted), `released`, `cancelled`, `resent` or `sent`.
        what: String,
        /// When.
        at: String,
        /// The user or the Butler who did it, unless the Node did.
        by: Option<String>,
        /// The reason that they gave.
        note: Option<String>,
    }
    /// The sends that a command acted on.
    Sends {
        /// Each as it now stands.
        items: Vec<SendSummary>,
    }
    /// The unattended sends that one Butler's breaker has held for a person.
    HeldSends {
        /// The Butler's name.
        butler: String,
        /// How many there are.
        count: u64,
        /// The send that was submitted last.
        newest: SendId,
    }
    /// What breakers have held for a person.
    Held {
        /// One for each Butler that has any.
        items: Vec<HeldSends>,
    }
    /// What became of the sends that a breaker had held.
    Dropped {
        /// How many were cancelled.
        dropped: u64,
    }
    /// Those in a message's To and Cc whom nothing else on its case vouches for.
    Newcomers {
        /// Their addresses.
        addresses: Vec<String>,
        /// Whether the message shows signs of being forged. A reply to all then leaves them out.
        looks_forged: bool,
    }
    /// What became of a send for one recipient.
    Recipient {
        /// Their address.
        address: String,
        /// Where it stands for them.
        state: RecipientState,
        /// What the relay or a delivery report last said.
        detail: Option<String>,
    }
    /// A policy version that decided a send.
    PolicyUse {
        /// The policy's name.
        name: String,
        /// Its version.
        version: u32,
        /// What it does.
        outcome: PolicyOutcome,
    }
    /// A send with its text and its gates.
    SendDetail {
        /// The send.
        #[serde(flatten)]
        send: SendSummary,
        /// Where it stands and what it waits for, in words.
        explanation: String,
        /// The users who can let it through now.
        can_act: Vec<String>,
        /// What to know before letting it through.
        warning: Option<String>,
        /// The address that it is from.
        from: String,
        /// Its recipients in Cc.
        cc: Vec<String>,
        /// Its recipients that no header shows.
        bcc: Vec<String>,
        /// Its case.
        case_id: CaseId,
        /// The message that it answers.
        parent_id: Option<MessageId>,
        /// Whether it is a reply that leaves its case unanswered, as a Butler's does unless it says otherwise.
        is_acknowledgement: bool,
        /// The run that proposed it.
        run_id: Option<RunId>,
        /// That run's version of its Butler.
        butler_version: Option<u32>,
        /// The policy versions that decided it.
        policies: Vec<PolicyUse>,
        /// Who released it.
        released_by: Option<String>,
        /// Who approved it.
        approved_by: Vec<String>,
        /// The stages of its approval, in order, if a policy gives any.
        #[serde(default)]
        stages: Vec<ApprovalStage>,
        /// What became of it for each recipient.
        recipients: Vec<Recipient>,
        /// What has happened to it, oldest first.
        history: Vec<SendEvent>,
        /// The name beside the address that it is from.
        from_name: Option<String>,
        /// Its files.
        attachments: Vec<super::Attachment>,
        /// Its text, without any formatting.
        body: String,
        /// Its text as it was written, if it is formatted.
        markdown: Option<String>,
        /// What follows the text.
        signature: Option<String>,
        /// The quoted or forwarded message, which comes last.
        quoted: Option<String>,
    }
    /// One version of a sending policy.
    Policy {
        /// Its id.
        id: PolicyId,
        /// Its name.
        name: String,
        /// Its number.
        version: u32,
        /// Whether it is live. A retired policy is `superseded`.
        state: VersionState,
        /// Its conditions, all of which must hold.
        when: serde_json::Value,
        /// What it does.
        outcome: PolicyOutcome,
        /// How many approvals it asks for.
        approvals: u32,
        /// Its stages, in order, if it has any.
        #[serde(default)]
        stages: Vec<ApprovalStage>,
    }
    /// One stage of an approval.
    ApprovalStage {
        /// The Team that decides it. With none, any approver does.
        team: Option<String>,
        /// How many of them must approve.
        count: u32,
        /// Of a send, who has.
        approved_by: Vec<String>,
        /// Of a send, whether it waits at this stage.
        is_current: bool,
    }
}
