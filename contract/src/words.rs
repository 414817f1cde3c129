//! The fixed vocabularies: states, relations and outcomes.

use crate::{Input, command::Typed};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;

/// Declares enums whose values are words. The first attribute is put on each of them.
macro_rules! words {
    (
        #![$stability:meta]
        $(#[doc = $about:literal] $name:ident { $(#[doc = $doc:literal] $variant:ident = $word:literal,)* })*
    ) => {$(
        #[doc = $about]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[$stability]
        pub enum $name {
            $(#[doc = $doc] #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The word, as JSON and the command line spell it.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }

            /// The value that is written as `word`.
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
    #![non_exhaustive]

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
    /// Whose turn it is on a case. People's messages count, and a Butler's that says `answers`.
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
        /// By when they are due, the soonest first. Those with no target to meet come last.
        Due = "due",
    }
    /// What a mailbox promises to do in a time.
    Target {
        /// A person answers the first message.
        FirstAnswer = "first_answer",
        /// A person answers a later one.
        NextAnswer = "next_answer",
        /// The case is closed.
        Close = "close",
    }
    /// One of the inbox's lists of cases. Only `snoozed` has cases that are snoozed.
    InboxView {
        /// Cases that are not closed, and where a message has not been answered.
        NeedsAnswer = "needs_answer",
        /// Cases that are not closed, and that the caller holds.
        Mine = "mine",
        /// Cases that are not closed, and that nobody holds.
        Unassigned = "unassigned",
        /// All cases that are not closed.
        Open = "open",
        /// Cases that are hidden until a later time.
        Snoozed = "snoozed",
        /// Cases that are closed.
        Closed = "closed",
        /// Cases in the archive.
        Archive = "archive",
        /// Cases in quarantine.
        Quarantine = "quarantine",
    }
    /// What happened to a case.
    EventKind {
        /// A message arrived.
        Received = "received",
        /// A copy arrived of what a person sent from their own mail client.
        CopyFiled = "copy_filed",
        /// The case was given to the person or Butler in `detail`.
        Assigned = "assigned",
        /// The case was left with nobody.
        Unassigned = "unassigned",
        /// The case was closed.
        Closed = "closed",
        /// The case was opened again.
        Reopened = "reopened",
        /// The case was moved to the archive.
        Archived = "archived",
        /// The case was set aside as spam.
        Quarantined = "quarantined",
        /// Somebody brought the case back to the inbox.
        Restored = "restored",
        /// The case was hidden until the time in `detail`.
        Snoozed = "snoozed",
        /// The case's snooze ended.
        Woke = "woke",
        /// The label in `detail` was added.
        Labeled = "labeled",
        /// The label in `detail` was removed.
        Unlabeled = "unlabeled",
        /// A note was written.
        Noted = "noted",
        /// The field in `detail` was set or cleared.
        FieldSet = "field_set",
        /// A task was added.
        TaskAdded = "task_added",
        /// A task was marked as done.
        TaskDone = "task_done",
        /// A task was marked as not done.
        TaskUndone = "task_undone",
        /// The requester was changed.
        RequesterSet = "requester_set",
        /// The conversation was moved to the mailbox in `detail`.
        RoutedAway = "routed_away",
        /// The conversation was moved here from the mailbox in `detail`.
        RoutedHere = "routed_here",
        /// The case whose number is in `detail` was merged into this case.
        Merged = "merged",
        /// Some messages were moved to the new case whose number is in `detail`.
        SplitOff = "split_off",
        /// This case was split from the case whose number is in `detail`.
        SplitFrom = "split_from",
        /// The customer rated the case. Its `text` has the score and any comment.
        Rated = "rated",
        /// A Butler asked for approval.
        ApprovalAsked = "approval_asked",
        /// A person approved a Butler's request.
        ApprovalGiven = "approval_given",
        /// A person denied a Butler's request.
        ApprovalDenied = "approval_denied",
        /// Nobody decided a Butler's request in time.
        ApprovalLapsed = "approval_lapsed",
        /// A send was submitted, after which its content cannot change.
        SendSealed = "send_sealed",
        /// A person released a send.
        SendReleased = "send_released",
        /// A person approved a send.
        SendApproved = "send_approved",
        /// A person denied a send.
        SendDenied = "send_denied",
        /// A send was cancelled.
        SendCancelled = "send_cancelled",
        /// A send was withheld.
        SendWithheld = "send_withheld",
        /// A person asked for a deferred send to be tried at once.
        SendRetried = "send_retried",
        /// A person asked for a send to go out again.
        SendResent = "send_resent",
        /// The relay took a send.
        SendSent = "send_sent",
        /// A send reached nobody.
        SendFailed = "send_failed",
        /// It is not known whether a send left.
        SendLost = "send_lost",
        /// A delivery report said that a send did not arrive.
        SendBounced = "send_bounced",
    }
    /// Whether a person or a Butler did something, or holds a case.
    ActorKind {
        /// A user, who is named by their address. An agent counts as the user whose token it has.
        Person = "person",
        /// A Butler.
        Butler = "butler",
    }
    /// What a field of a case holds.
    FieldType {
        /// A line of text.
        Text = "text",
        /// A whole number.
        Integer = "integer",
        /// A day, as `2026-01-31`.
        Date = "date",
        /// One of the field's choices.
        Choice = "choice",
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
        /// A named list of users.
        Team = "team",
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
        /// What learns which saved reply or label a message needs.
        Sorter = "sorter",
        /// A program that acts on mail.
        Butler = "butler",
        /// A rule about what may be sent.
        Policy = "policy",
        /// Something that the whole desk must always or never do.
        Promise = "promise",
    }
    /// What has been found of a promise.
    PromiseVerdict {
        /// It holds for all mail.
        Proved = "proved",
        /// An example breaks it.
        Broken = "broken",
        /// It could be neither proved nor broken.
        Unknown = "unknown",
    }
    /// What has been found of two desks.
    ComparisonVerdict {
        /// They do the same for all mail.
        Same = "same",
        /// An example shows that they do not.
        Differs = "differs",
        /// Neither could be shown.
        Unknown = "unknown",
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
        /// It waits for the time that its author chose.
        Scheduled = "scheduled",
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
    /// How often figures are mailed.
    Frequency {
        /// Each morning.
        Daily = "daily",
        /// Each Monday morning.
        Weekly = "weekly",
    }
    /// What a draft will become.
    DraftKind {
        /// A reply on a case or, with no case, a new message.
        Message = "message",
        /// A message that passes on its parent, with the parent's files.
        Forward = "forward",
        /// A note, which is never mailed.
        Note = "note",
        /// A send that takes the place of one which waits.
        Rewording = "rewording",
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

// Hidden, so that it can be exhaustive: a Node that cannot explain a new reason does not compile.
words! {
    #![doc(hidden)]

    /// Why a send is in its state. [`SendReason::named`] reads the `reason` of a send.
    SendReason {
        /// A Butler wrote it, so a person must release it.
        ButlerRelease = "butler_release_required",
        /// A token with a scope wrote it or changed its case, so a person must release it.
        AgentRelease = "agent_release_required",
        /// A policy holds it until a person releases it.
        Hold = "policy_hold",
        /// A policy requires approval.
        Approval = "approval_required",
        /// It was scheduled, and then more mail came or its case was moved, so a person must release it.
        Overtaken = "overtaken",
        /// Too much mail has been sent lately.
        VolumeBreaker = "volume_breaker_open",
        /// Too much mail has bounced lately.
        BounceBreaker = "bounce_breaker_open",
        /// It is queued, and its Butler is paused.
        ButlerPaused = "butler_paused",
        /// A policy forbids it.
        PolicyDenied = "policy_denied",
        /// Too few people are able to approve it.
        TooFewApprovers = "too_few_approvers",
        /// An approver denied it.
        ApprovalDenied = "approval_denied",
        /// Its author has lost a grant that it needs.
        AuthorityLost = "authority_lost",
        /// Its stored content cannot be read.
        Unreadable = "content_unreadable",
        /// A person cancelled it.
        Cancelled = "cancelled_by_person",
        /// A person cancelled it with the rest of what its Butler's breaker held.
        Dropped = "dropped_by_person",
        /// Its author took it back, and has it as a draft again.
        Undone = "undone_by_author",
        /// A person answered first.
        Answered = "answered_by_person",
        /// A person replaced it with their own wording.
        Edited = "edited_by_person",
        /// Its case was put in quarantine.
        Quarantined = "case_quarantined",
        /// Its case was moved to another mailbox.
        Routed = "case_routed",
        /// It waited too long.
        Expired = "expired",
        /// The relay asked for it to be tried later.
        Deferred = "relay_deferred",
        /// The relay refused it.
        Rejected = "relay_rejected",
        /// The relay deferred it for too long.
        GaveUp = "retries_exhausted",
        /// A delivery report said that it did not arrive.
        Bounced = "bounced",
        /// The relay's answer was lost.
        ReplyLost = "reply_lost",
        /// The process that was sending it stopped.
        LeaseExpired = "lease_expired",
        /// The Node was restored from a backup, and it may have left since the backup was made.
        Restored = "restored_from_backup",
    }
}

impl ActorKind {
    /// The kind of the user or Butler that has this id.
    #[doc(hidden)]
    pub fn of_id(id: &str) -> Self {
        if id.parse::<runtime_ids::UserId>().is_ok() { Self::Person } else { Self::Butler }
    }
}

impl RunState {
    /// Whether the run was refused or failed, and so can be retried.
    #[doc(hidden)]
    pub fn went_wrong(self) -> bool {
        matches!(self, Self::Refused | Self::Failed)
    }
}

impl SendReason {
    /// Whether the send waits for a breaker to close.
    pub fn is_a_breaker(self) -> bool {
        matches!(self, Self::VolumeBreaker | Self::BounceBreaker)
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
