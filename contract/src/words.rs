//! The fixed vocabularies: states, relations and outcomes.

use crate::{Input, command::Typed};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;

macro_rules! words {
    ($(#[doc = $about:literal] $name:ident { $(#[doc = $doc:literal] $variant:ident = $word:literal,)* })*) => {$(
        #[doc = $about]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = $doc] #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            /// Every one.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The word, as JSON and the command line spell it.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }

            /// The one spelt `word`.
            pub fn named(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|known| known.as_str() == word)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl Typed for $name {
            const INPUT: Input = Input::Choice(&[$($word),*]);
        }
    )*};
}

words! {
    /// What a grant allows.
    Relation {
        /// See a mailbox's cases and runs, without their mail.
        MetadataRead = "mailbox.metadata.read",
        /// Read a mailbox's mail, and all that the first allows.
        ContentRead = "mailbox.content.read",
        /// Work a mailbox's cases, write from it and release its replies.
        SendPropose = "send.propose",
        /// Approve or deny a mailbox's sends.
        ApprovalDecide = "approval.decide",
        /// Manage the Node. It names no mailbox, and implies nothing on any.
        OrgAdmin = "org.admin",
    }
    /// How far a token narrows what its user may do. Each allows all that the one before does.
    TokenScope {
        /// Look, and change nothing.
        Read = "read",
        /// Work cases, and write no mail.
        Triage = "triage",
        /// Write replies and Butlers' drafts, which wait for a person.
        Draft = "draft",
    }

    /// Where the work on a conversation stands.
    CaseState {
        /// Nobody holds it.
        Open = "open",
        /// Somebody does.
        Claimed = "claimed",
        /// It is done, until a person writes again.
        Closed = "closed",
    }
    /// Where a case is kept.
    Folder {
        /// Among the work.
        Inbox = "inbox",
        /// Out of the way, until a person writes again.
        Archive = "archive",
        /// With what is taken for spam. Its mail starts no runs.
        Quarantine = "quarantine",
    }
    /// Whose turn it is on a case. Only people's messages count.
    WaitingOn {
        /// A message has not been answered.
        Us = "us",
        /// The requester has been answered.
        Them = "them",
        /// It is closed, or no person has written.
        Nobody = "nobody",
    }
    /// How cases are sorted.
    CaseOrder {
        /// By when they began.
        Created = "created",
        /// By their latest message, reply, note, closing or waking.
        Activity = "activity",
    }
    /// What a user may choose to be told of.
    Topic {
        /// A case was given to them.
        Assigned = "assigned",
        /// Someone wrote on a case that they hold, or it woke from its snooze.
        Reply = "reply",
        /// A note names them.
        Mention = "mention",
        /// A task of theirs is due.
        Task = "task",
        /// Mail came for a case that nobody holds.
        Unassigned = "unassigned",
        /// A send or a Butler waits for their release or approval.
        WaitingReply = "waiting_reply",
        /// A Butler's run failed or was refused.
        FailedRun = "failed_run",
    }
    /// A sort of document. Each may need those before it.
    DocumentKind {
        /// A shared mailbox.
        Mailbox = "mailbox",
        /// Some of the `org` values.
        Values = "values",
        /// A saved reply.
        Template = "template",
        /// An address that Butlers may forward to.
        Contact = "contact",
        /// A system that Butlers may call.
        Connector = "connector",
        /// A language model that Butlers may ask.
        Model = "model",
        /// A program that acts on mail.
        Butler = "butler",
        /// A rule about what may be sent.
        Policy = "policy",
    }
    /// Where a Butler's request for approval stands.
    ApprovalState {
        /// Its run waits.
        Pending = "pending",
        /// A person has vouched for its values.
        Approved = "approved",
        /// A person has said no.
        Denied = "denied",
        /// Nobody decided in time.
        Expired = "expired",
    }
    /// What applying a document does.
    Change {
        /// The Node had none of its kind and name.
        Created = "created",
        /// The Node had another text.
        Changed = "changed",
        /// The Node had this one.
        Unchanged = "unchanged",
    }
    /// A host of mailboxes whose servers are known.
    Provider {
        /// Gmail and Google Workspace.
        Gmail = "gmail",
        /// Microsoft 365.
        Microsoft = "microsoft",
        /// Fastmail.
        Fastmail = "fastmail",
    }
    /// How a Node gets an account's first OAuth 2 token.
    OauthFlow {
        /// A person types a short code into the provider's page.
        Device = "device",
        /// A person signs in, and pastes back the address that their browser ends at.
        Code = "code",
        /// The application signs in as itself, with its secret.
        Client = "client",
    }
    /// How a hosted mailbox's servers last answered.
    AccountState {
        /// Both did what was asked.
        Working = "working",
        /// One could not be used.
        Failing = "failing",
        /// One refused the sign-in.
        Refused = "refused",
    }
    /// Where a run stands.
    RunState {
        /// It has work to do now.
        Running = "running",
        /// It sleeps, or its send is at a gate.
        Waiting = "waiting",
        /// It reached its end.
        Finished = "finished",
        /// It reached a `stop`, or its send was cancelled, denied or expired.
        Stopped = "stopped",
        /// An effect was refused, or a `validate` failed.
        Refused = "refused",
        /// An expression failed, or it passed a limit.
        Failed = "failed",
    }
    /// Where a send stands.
    SendState {
        /// It waits for a person or a breaker.
        Awaiting = "awaiting",
        /// It waits for the relay.
        Queued = "queued",
        /// A dispatcher is handing it over.
        Sending = "sending",
        /// The relay took it, for at least one recipient.
        Sent = "sent",
        /// It reached nobody.
        Failed = "failed",
        /// It may have left, so only a person can send it again.
        Unknown = "unknown",
        /// A policy, an approver or a lost grant stopped it.
        Withheld = "withheld",
        /// A person stopped it or answered first, or it expired.
        Cancelled = "cancelled",
    }
    /// What became of a send for one recipient.
    RecipientState {
        /// Not yet handed over.
        Pending = "pending",
        /// The relay took it.
        Accepted = "accepted",
        /// The relay refused it, or deferred it for too long.
        Rejected = "rejected",
        /// The relay took it, and a delivery report came back.
        Bounced = "bounced",
        /// The relay's answer was lost.
        Unknown = "unknown",
    }
    /// Where a version of a Butler or a policy stands.
    VersionState {
        /// It can still be replaced.
        Draft = "draft",
        /// It is frozen and live.
        Published = "published",
        /// It is frozen and no longer live.
        Superseded = "superseded",
    }
    /// What a policy does to the sends that it matches.
    PolicyOutcome {
        /// Lets a Butler's reply go without a person.
        Unattended = "unattended",
        /// Waits for a holder of `send.propose`.
        Hold = "hold",
        /// Waits for holders of `approval.decide`.
        RequireApproval = "require_approval",
        /// Withholds the send.
        Deny = "deny",
    }
}

impl From<butler_ast::Action> for Relation {
    fn from(action: butler_ast::Action) -> Self {
        use butler_ast::host::Action;
        match action.into() {
            Action::MetadataRead => Self::MetadataRead,
            Action::ContentRead => Self::ContentRead,
            Action::SendPropose => Self::SendPropose,
        }
    }
}
