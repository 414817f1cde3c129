//! Runs and their explanations.

use super::MessageDetail;
use crate::{ApprovalState, CaseState, Folder, Refusal, RunState, WaitingOn};
use runtime_ids::{ApprovalId, CaseId, MessageId, RunId};
use std::collections::BTreeMap;

crate::declare::responses! {
    /// One run of a Butler on a message.
    RunSummary {
        /// Its id.
        id: RunId,
        /// Where it stands.
        state: RunState,
        /// Why: a code, or the text of a `stop`.
        reason: Option<String>,
        /// The Butler's name.
        butler: String,
        /// The version that it keeps for life.
        version: u32,
        /// The message that started it, or else the requester's newest. Null if the case had none.
        message_id: Option<MessageId>,
        /// What started it, such as `mail.received` or `case.idle`.
        trigger: String,
        /// When.
        created_at: String,
    }
    /// A Butler whose turn came, and which made no run.
    PassedOver {
        /// Its name.
        butler: String,
        /// What it would have started on.
        trigger: String,
        /// When.
        at: String,
        /// Why it did not.
        why: String,
    }
    /// One request to a connector or a model, without its secrets. Long texts are cut.
    Attempt {
        /// Its method, URL and body.
        request: String,
        /// The status of its answer, if there was one.
        status: Option<u16>,
        /// The answer's body, or why there was none.
        answer: String,
        /// How long it took.
        milliseconds: u64,
    }
    /// One call of a run.
    Call {
        /// The id of the node that made it.
        node: String,
        /// A connector and its operation, as in `shop.order`, or a model.
        to: String,
        /// Its Idempotency-Key.
        key: String,
        /// Its parameters, or a model's `input`.
        values: BTreeMap<String, serde_json::Value>,
        /// Each attempt that has ended.
        attempts: Vec<Attempt>,
        /// Whether it was not made, since its `once` had been used.
        #[serde(default)]
        already_done: bool,
    }
    /// A call that an administrator made.
    Tried {
        /// What was sent, and what came back.
        #[serde(flatten)]
        attempt: Attempt,
        /// What a Butler would have bound.
        value: serde_json::Value,
        /// What a model spent, if its server said.
        tokens: Option<u64>,
        /// For a model, each kind of step. The fields above are of `llm.summarize`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        steps: Vec<TriedStep>,
    }
    /// One kind of step that a model was tried on.
    TriedStep {
        /// Such as `llm.classify`.
        step: String,
        /// What a Butler would have bound, or null if it failed.
        value: serde_json::Value,
        /// Why it failed.
        error: Option<Refusal>,
    }
    /// What came of a call of a hook.
    HookCall {
        /// Whether a case has the value that the hook looks for. If none has, nothing was kept.
        matched: bool,
        /// Whether the same call was taken before, so that this one changed nothing.
        repeat: bool,
    }
    /// A Butler's request that a person vouch for some values.
    Approval {
        /// Its id.
        id: ApprovalId,
        /// Where it stands.
        state: ApprovalState,
        /// What is asked. Like the values, it may hold a stranger's text.
        title: String,
        /// Exactly what the run goes on with.
        values: BTreeMap<String, serde_json::Value>,
        /// Whether it asks that a call be let go, which any member of the mailbox may decide.
        is_for_a_call: bool,
        /// The Team that whoever decides it must be in.
        #[serde(default)]
        team: Option<String>,
        /// The Butler that asks.
        butler: String,
        /// Its run.
        run_id: RunId,
        /// Its case.
        case_id: CaseId,
        /// When it was asked.
        created_at: String,
        /// When it lapses.
        expires_at: String,
        /// Who approved or denied it.
        decided_by: Option<String>,
    }
    /// The same, beside its message.
    ApprovalDetail {
        /// The request.
        #[serde(flatten)]
        approval: Approval,
        /// The user whose act started its run. They cannot approve it.
        asked_by: Option<String>,
        /// What to know before deciding, such as that more mail has come or that the same was asked before.
        warnings: Vec<String>,
        /// The run's message, for a holder of `mailbox.content.read`.
        message: Option<MessageDetail>,
    }
    /// One comparison that a formula made.
    Comparison {
        /// The comparison, as written.
        expression: String,
        /// Its two values and its operator, if the caller may see values.
        values: Option<String>,
        /// Whether it held.
        holds: bool,
    }
    /// One node that a run entered.
    RunStep {
        /// Its id.
        node: String,
        /// Its type.
        #[serde(rename = "type")]
        kind: String,
        /// The comparisons that it made.
        comparisons: Vec<Comparison>,
        /// What came of it, in words.
        outcome: Option<String>,
    }
    /// A run, replayed from its journal.
    RunDetail {
        /// The run.
        #[serde(flatten)]
        run: RunSummary,
        /// The case of the message that started it.
        case_id: CaseId,
        /// When it wakes, if it sleeps.
        wakes_at: Option<String>,
        /// The cost units that the run has spent.
        cost_spent: u64,
        /// The most that it can.
        cost_predicted: u64,
        /// Whether the caller may read every mailbox that the version names, and so see values.
        values_shown: bool,
        /// The nodes that it entered, in order.
        steps: Vec<RunStep>,
        /// How many are left out before the last, in a very long run.
        steps_omitted: u64,
        /// Why it was refused or failed, if the caller may see values.
        error: Option<Refusal>,
        /// Its calls to connectors and models, if the caller may see values.
        calls: Vec<Call>,
    }
    /// A reply that a simulated run proposed.
    Reply {
        /// Its recipients.
        to: Vec<String>,
        /// Its subject.
        subject: String,
        /// Its text.
        body: String,
        /// Those whom it copies.
        cc: Vec<String>,
        /// The Butler that wrote it.
        butler: String,
        /// The mailbox that it is from.
        #[serde(default)]
        mailbox: String,
        /// Whether it would leave without a person.
        unattended: bool,
        /// Its text with the formatting, if it has any.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        markdown: Option<String>,
        /// Whether it says `answers: true`.
        #[serde(default)]
        answers: bool,
        /// Why it would not leave at all, or what it would wait for besides a release.
        stopped_by: Option<String>,
    }
    /// What came of a simulated message. Of several runs, it describes the first that went wrong, or else the last.
    Outcome {
        /// Where it stands.
        state: RunState,
        /// Why.
        reason: Option<String>,
        /// The ids of the nodes that it entered.
        path: Vec<String>,
        /// Where its case stands.
        case_state: CaseState,
        /// Whose turn it is there.
        #[serde(default)]
        waiting_on: Option<WaitingOn>,
        /// Who holds its case.
        assignee: Option<String>,
        /// Its replies.
        replies: Vec<Reply>,
        /// The Butlers that ran, in order. If none did, the state is `finished` and the path is empty.
        runs: Vec<String>,
        /// The one whose run this describes.
        butler: Option<String>,
        /// Those that its arrival, or what then happened to its case, did not start.
        passed_over: Vec<PassedOver>,
        /// The calls that those runs made.
        calls: Vec<Call>,
        /// What they asked a person to approve.
        approvals: Vec<Approval>,
        /// What they forwarded. The body is the note.
        forwards: Vec<Reply>,
        /// The mailbox that its case is in.
        mailbox: String,
        /// The case's folder.
        folder: Option<Folder>,
        /// When the case's snooze ends, if it is snoozed.
        #[serde(default)]
        snoozed_until: Option<String>,
        /// The case's labels.
        labels: Vec<String>,
        /// The texts of its notes.
        notes: Vec<String>,
        /// The titles of its tasks.
        tasks: Vec<String>,
        /// Its fields.
        fields: BTreeMap<String, serde_json::Value>,
    }
}
