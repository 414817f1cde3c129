//! Runs and sends.

use super::*;
use runtime_ids::ApprovalId;

commands! {
    /// Lists runs.
    RunList = "run.list", Read, Scoped, scope Read => Page<RunSummary>; () {
        /// Only those in this state.
        state: Option<RunState>,
        /// Only those on this mailbox.
        mailbox: Option<String>,
        /// Only this Butler's.
        butler: Option<String>,
    } paged(limit, after)
    /// Explains a run: each node, comparison and effect, and what it spent.
    RunShow = "run.show", Read, Scoped, scope Read => RunDetail; (
        /// The run's id.
        id: RunId,
    )
    /// Continues a refused or failed run from where it ended, with today's `org` values.
    RunRetry = "run.retry", Write, Scoped, scope Unscoped => RunSummary; (
        /// The run's id.
        id: RunId,
    )
    /// Starts a corrected Butler over, on the event of a run that was refused or failed. Its replies wait.
    RunRestart = "run.restart", Write, Scoped, scope Unscoped => RunSummary; (
        /// The id of the run that went wrong.
        id: RunId,
    )
    /// Lists what Butlers have asked a person to approve.
    ApprovalList = "approval.list", Read, Scoped, scope Read => Page<Approval>; () {
        /// Only this mailbox's.
        mailbox: Option<String>,
        /// Only this Butler's.
        butler: Option<String>,
        /// Also list those that are settled.
        all: bool,
    } paged(limit, after)
    /// Shows a request for approval, beside the message that it is about.
    ApprovalShow = "approval.show", Read, Scoped, scope Read => ApprovalDetail; (
        /// The request's id.
        id: ApprovalId,
    )
    /// Approves a request, so that its run continues with the values that you saw.
    ApprovalApprove = "approval.approve", Write, Holder(ApprovalDecide), scope Unscoped => Approval; (
        /// The request's id.
        id: ApprovalId,
    )
    /// Denies a request.
    ApprovalDeny = "approval.deny", Write, Holder(ApprovalDecide), scope Unscoped => Approval; (
        /// The request's id.
        id: ApprovalId,
    ) {
        /// Why, for the case's timeline.
        reason: Option<String>,
    }
    /// Lists sends.
    SendList = "send.list", Read, Scoped, scope Read => Page<SendSummary>; () {
        /// Only those in this state.
        state: Option<SendState>,
        /// Only this mailbox's.
        mailbox: Option<String>,
        /// Only this Butler's.
        butler: Option<String>,
    } paged(limit, after)
    /// Lists the recent sends that missed someone, are delayed, cannot leave or may not have left.
    SendUndelivered = "send.undelivered", Read, Scoped, scope Read => Page<SendSummary>; () {
        /// Only this mailbox's.
        mailbox: Option<String>,
    } paged(limit, after)
    /// Counts the unattended sends that each Butler's circuit breaker has held for a person.
    SendHeld = "send.held", Read, Scoped, scope Read => Held; () {
        /// Only this mailbox's.
        mailbox: Option<String>,
    }
    /// Lists the addresses that a reply to all would bring into a case for the first time.
    SendNewcomers = "send.newcomers", Read, Scoped, scope Read => Newcomers; (
        /// The case's id or number.
        case_id: CaseId,
        /// The message that would be answered.
        message_id: MessageId,
    )
    /// Shows a send, what it waits for and who can act.
    SendShow = "send.show", Read, Scoped, scope Read => SendDetail; (
        /// The send's id.
        id: SendId,
    ) {
        /// The IANA time zone of the times in its explanation. By default, the Node's.
        time_zone: Option<String>,
    }
    /// Gives a send as the message that leaves, or one attachment.
    SendExport = "send.export", Read, Scoped, scope Read => Export; (
        /// The send's id.
        id: SendId,
    ) {
        /// Which attachment, from 1.
        attachment: Option<u32>,
    }

    /// Writes a message of your own, and submits it for sending.
    SendCompose = "send.compose", Add, Holder(SendPropose), scope Draft => SendSummary; (
        /// The mailbox to write from: its id or an address.
        mailbox_id: String,
    ) {
        /// A recipient.
        to: Vec<String>,
        /// A recipient in copy.
        cc: Vec<String>,
        /// A recipient that no header shows.
        bcc: Vec<String>,
        /// The subject. By default, `Re:` and the parent's.
        subject: Option<String>,
        /// The text.
        body: String as Prose,
        /// The text is Markdown, and leaves as both HTML and plain text. `![](NAME)` shows an attached picture.
        markdown: bool,
        /// The case that it answers. By default the parent's, else a new one.
        case_id: Option<CaseId>,
        /// The message that it answers. By default, the case's newest.
        parent_id: Option<MessageId>,
        /// Who it is from: on this Node, one of the mailbox's addresses.
        sender_identity_id: Option<String>,
        /// Any text. A second request with the same key gives the first send, and sends nothing.
        idempotency_key: Option<String>,
        /// Write to the case's requester or, if a parent is named, to its sender.
        reply: bool,
        /// The same, with everyone else on that message in copy.
        reply_all: bool,
        /// Put the message that it answers under the text.
        quote: bool,
        /// A message to pass on, with its files. The body may then be left out.
        forward: Option<MessageId>,
        /// A file to attach.
        attach: Vec<Upload>,
        /// A saved reply, which gives the body and the subject. With a body, it is what that was edited from.
        template: Option<String>,
        /// One of that template's parameters, as NAME=VALUE.
        params: Vec<String>,
        /// Leave out the mailbox's signature.
        no_signature: bool,
        /// Send it later: a day, a time, or a span such as `4h`. If more mail comes first, it waits for a person.
        at: Option<String>,
    }
    /// Releases outgoing messages that wait for a person. If one is refused, none is released.
    SendRelease = "send.release", Write, Holder(SendPropose), scope Unscoped => Sends; (
        /// A send's id.
        ids: Vec<SendId>,
    ) {
        /// Also send those that are scheduled for later.
        now: bool,
    }
    /// Stops sends that have not left.
    SendCancel = "send.cancel", Write, Holder(SendPropose), scope Draft => Sends; (
        /// A send's id.
        ids: Vec<SendId>,
    ) {
        /// Why. It is kept with the case, and not in the audit trail.
        reason: Option<String>,
    }
    /// Cancels the sends that a Butler's circuit breaker has held, in mailboxes that you may send from.
    SendDrop = "send.drop", Write, Scoped, scope Unscoped => Dropped; (
        /// The Butler's name.
        name: String,
    ) {
        /// Only this mailbox's.
        mailbox: Option<String>,
        /// Keep the sends that were submitted after this send.
        through: Option<SendId>,
        /// Why. It is kept with each case, and not in the audit trail.
        reason: Option<String>,
    }
    /// Approves sends that somebody else wrote.
    SendApprove = "send.approve", Write, Holder(ApprovalDecide), scope Unscoped => Sends; (
        /// A send's id.
        ids: Vec<SendId>,
    )
    /// Denies sends, for good.
    SendDeny = "send.deny", Write, Holder(ApprovalDecide), scope Unscoped => Sends; (
        /// A send's id.
        ids: Vec<SendId>,
    ) {
        /// Why. It is kept with the case, and not in the audit trail.
        reason: Option<String>,
    }
    /// Tries sends that the relay deferred now, and not at their next attempt.
    SendRetry = "send.retry", Write, Holder(SendPropose), scope Unscoped => Sends; (
        /// A send's id.
        ids: Vec<SendId>,
    )
    /// Records that sends which are `unknown` did leave.
    SendConfirm = "send.confirm", Write, Holder(SendPropose), scope Unscoped => Sends; (
        /// A send's id.
        ids: Vec<SendId>,
    )
    /// Sends again to the recipients for whom a send failed or is unknown. They may get it twice.
    SendResend = "send.resend", Write, Holder(SendPropose), scope Unscoped => SendSummary; (
        /// The send's id.
        id: SendId,
    ) {
        /// Why that is worth the risk. It is required, and is kept with the send.
        reason: String,
    }
    /// Replaces a waiting send with your own wording, which passes the same gates.
    SendEdit = "send.edit", Write, Holder(SendPropose), scope Draft => SendSummary; (
        /// The send's id.
        id: SendId,
    ) {
        /// The new subject.
        subject: Option<String>,
        /// The new text.
        body: Option<String> as Prose,
        /// The new text is Markdown.
        markdown: bool,
        /// If the reply only acknowledges, yours does too, and its case goes on needing an answer.
        leaves_unanswered: bool,
    }
}
