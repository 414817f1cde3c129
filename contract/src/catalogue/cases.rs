//! Messages, cases and what staff do with them.

use super::*;

commands! {
    /// Lists messages.
    MessageList = "message.list", Read, Scoped, scope Read => Page<MessageSummary>; () {
        /// Only this mailbox's.
        mailbox: Option<String>,
    } paged(limit, after)
    /// Shows a message, and the runs that it started or why it started none.
    MessageShow = "message.show", Read, Holder(ContentRead), scope Read => MessageDetail; (
        /// The message's id.
        id: MessageId,
    ) {
        /// Gives at most this many characters of its text, and reads no more than they need.
        max_chars: Option<u32>,
    }
    /// Gives a message as it arrived, under a `Return-Path` with its envelope sender, or one attachment.
    MessageExport = "message.export", Read, Holder(ContentRead), scope Read => Export; (
        /// The message's id.
        id: MessageId,
    ) {
        /// Which attachment, from 1.
        attachment: Option<u32>,
    }
    /// Lists cases.
    CaseList = "case.list", Read, Scoped, scope Read => Page<CaseSummary>; () {
        /// Only those in this state.
        state: Option<CaseState>,
        /// Only this mailbox's.
        mailbox: Option<String>,
        /// Only those that this user or Butler holds.
        assignee: Option<String>,
        /// Those kept here. By default, the inbox.
        folder: Option<Folder>,
        /// Only those with this label.
        label: Option<String>,
        /// Only those that are not closed, and where it is this side's turn.
        waiting_on: Option<WaitingOn>,
        /// Only those that are open, and so with nobody.
        unassigned: bool,
        /// Those that are snoozed, which are otherwise left out.
        snoozed: bool,
        /// Only the one with this number, wherever it is kept.
        number: Option<u32>,
        /// Only the one that this run worked on, wherever it is kept.
        run_id: Option<RunId>,
        /// What newest means. By default, when a case began.
        order: Option<CaseOrder>,
    } paged(limit, after)
    /// Shows a case with its messages and sends.
    CaseShow = "case.show", Read, Holder(MetadataRead), scope Read => CaseDetail; (
        /// The case's id or number.
        id: CaseId,
    ) paged(limit, after)
    /// Shows a case's mailbox, its runs and its correspondent's other cases.
    GetCaseContext = "case.context", Read, Holder(MetadataRead), scope Read => CaseContext; (
        /// The case's id or number.
        id: CaseId,
    )
    /// Gives a case to someone.
    CaseAssign = "case.assign", Write, Holder(SendPropose), scope Triage => CaseSummary; (
        /// The case's id or number.
        id: CaseId,
    ) [
        /// A user's address. By default, you.
        assignee: Option<String>
    ] {
        /// Do it even though someone else holds the case, or it is closed.
        take: bool,
    }
    /// Leaves a case with nobody.
    CaseUnassign = "case.unassign", Write, Holder(SendPropose), scope Triage => CaseSummary; (
        /// The case's id or number.
        id: CaseId,
    ) {
        /// Do it even though someone else holds the case.
        take: bool,
    }
    /// Closes a case.
    CaseClose = "case.close", Write, Holder(SendPropose), scope Triage => CaseSummary; (
        /// The case's id or number.
        id: CaseId,
    ) {
        /// Do it even though someone else holds the case.
        take: bool,
    }
    /// Opens a closed case.
    CaseReopen = "case.reopen", Write, Holder(SendPropose), scope Triage => CaseSummary; (
        /// The case's id or number.
        id: CaseId,
    )
    /// Adds and removes a case's labels.
    CaseLabel = "case.label", Write, Holder(SendPropose), scope Triage => CaseSummary; (
        /// The case's id or number.
        id: CaseId,
    ) {
        /// A label to add. Letter case is ignored.
        add: Vec<String>,
        /// A label to remove.
        remove: Vec<String>,
    }
    /// Writes a note on a case, which only staff see.
    CaseNote = "case.note", Add, Holder(SendPropose), scope Triage => Noted; (
        /// The case's id or number.
        id: CaseId,
        /// The note. `@ana` or `@ana@example.com` notifies that member.
        text: String as Prose,
    )
    /// Sets or clears one of the fields that a case's mailbox declares.
    CaseSet = "case.set", Write, Holder(SendPropose), scope Triage => Setting; (
        /// The case's id or number.
        id: CaseId,
        /// The field's name.
        field: String,
    ) [
        /// Its value. With none, it is cleared.
        value: Option<Scalar>
    ]
    /// Takes a case out of the inbox, until a person writes again.
    CaseArchive = "case.archive", Write, Holder(SendPropose), scope Triage => CaseSummary; (
        /// The case's id or number.
        id: CaseId,
    ) {
        /// Do it even though someone else holds the case.
        take: bool,
    }
    /// Sets a case aside as spam. Its waiting replies are cancelled, and its mail starts no runs.
    CaseQuarantine = "case.quarantine", Write, Holder(SendPropose), scope Triage => CaseSummary; (
        /// The case's id or number.
        id: CaseId,
    ) {
        /// Why. It is kept with the case.
        reason: Option<String>,
        /// Do it even though someone else holds the case.
        take: bool,
    }
    /// Brings an archived, quarantined or snoozed case back to the inbox.
    CaseRestore = "case.restore", Write, Holder(SendPropose), scope Triage => CaseSummary; (
        /// The case's id or number.
        id: CaseId,
    )
    /// Hides a case until a time, or until a person writes again.
    CaseSnooze = "case.snooze", Write, Holder(SendPropose), scope Triage => CaseSummary; (
        /// The case's id or number.
        id: CaseId,
    ) {
        /// A day, a time, or a span such as `4h` or `3d`. It is required.
        until: String,
        /// Do it even though someone else holds the case.
        take: bool,
    }
    /// Closes a case, and opens one in another mailbox with its conversation and its number.
    CaseRoute = "case.route", Write, Holder(SendPropose), scope Triage => CaseSummary; (
        /// The case's id or number.
        id: CaseId,
        /// The other mailbox, which you must work too.
        mailbox: String,
    ) {
        /// Do it even though someone else holds the case.
        take: bool,
    }
    /// Makes a case part of another in its mailbox. It cannot be undone.
    CaseMerge = "case.merge", Write, Holder(SendPropose), scope Triage => CaseSummary; (
        /// The case's id or number.
        id: CaseId,
        /// The case that remains.
        into: CaseId,
    ) {
        /// Do it even though someone else holds the case.
        take: bool,
    }
    /// Gives a message, with the replies to it, a case of its own.
    CaseSplit = "case.split", Write, Holder(SendPropose), scope Triage => CaseSummary; (
        /// The message's id.
        message_id: MessageId,
    )
    /// Says whose case it is, and so whom an answer must reach.
    CaseRequester = "case.requester", Write, Holder(SendPropose), scope Unscoped => CaseSummary; (
        /// The case's id or number.
        id: CaseId,
        /// Their address.
        address: String,
    )
    /// Lists what has happened to a case, and who or which Butler did it.
    CaseTimeline = "case.timeline", Read, Holder(MetadataRead), scope Read => Page<Happening>; (
        /// The case's id or number.
        id: CaseId,
    ) paged(limit, after)
    /// Lists the labels in use, by name.
    LabelList = "label.list", Read, Scoped, scope Read => Page<Label>; () {
        /// Only this mailbox's.
        mailbox: Option<String>,
    } paged(limit, after)
    /// Renames a label on every case. If the new name is in use, the two become one. No Butler starts on this.
    LabelRename = "label.rename", Write, Admin, scope Unscoped => ChangedLabel; (
        /// Its name now.
        name: String,
        /// Its new name.
        to: String,
    )
    /// Takes a label off every case.
    LabelRemove = "label.remove", Write, Admin, scope Unscoped => ChangedLabel; (
        /// Its name.
        name: String,
    )
    /// Adds a task to a case.
    TaskAdd = "task.add", Add, Holder(SendPropose), scope Triage => Task; (
        /// The case's id or number.
        case_id: CaseId,
        /// What is to be done.
        title: String,
    ) {
        /// The member who is to do it.
        assignee: Option<String>,
        /// When: a day, a time, or a span such as `2d`. A notice goes out then.
        due: Option<String>,
    }
    /// Marks a task as done.
    TaskDone = "task.done", Write, Holder(SendPropose), scope Triage => Task; (
        /// The task's id.
        id: TaskId,
    ) {
        /// Mark it as not done.
        undo: bool,
    }
    /// Lists the tasks that are still to do.
    TaskList = "task.list", Read, Scoped, scope Read => Page<Task>; () {
        /// Only this mailbox's.
        mailbox: Option<String>,
        /// Only this case's.
        case_id: Option<CaseId>,
        /// Only this user's.
        assignee: Option<String>,
        /// Also list those that are done.
        all: bool,
        /// List the first that is due first, and those with no time last.
        by_due: bool,
    } paged(limit, after)
    /// Finds messages, sent replies and notes.
    Search = "search", Read, Scoped, scope Read => Found; (
        /// Words and "phrases", with from:, to:, label:, mailbox:, is:, has:attachment, after: and before:.
        query: String,
    ) paged(limit, after)
    /// Lists each rated case's latest rating.
    RatingList = "rating.list", Read, Scoped, scope Read => Page<Rating>; () {
        /// Only this mailbox's.
        mailbox: Option<String>,
    } paged(limit, after)
    /// Counts mail and cases, and says how long answers took.
    GetReport = "report", Read, Scoped, scope Read => Report; () {
        /// Only this mailbox's.
        mailbox: Option<String>,
        /// The first day or time. By default, the beginning.
        since: Option<String>,
        /// The last day or time. By default, now.
        until: Option<String>,
        /// Break it down by day, assignee, label, butler, tier, company or field:NAME.
        by: Option<String>,
        /// Break each of those down again. On the command line, `--by` twice does the same.
        then_by: Option<String>,
        /// Give it as CSV.
        csv: bool,
    }
}
