//! What a person is still writing. Nobody else sees it.

use super::*;
use crate::DraftKind;
use runtime_ids::DraftId;

commands! {
    /// Stores a draft of yours, in place of all that it said before. It keeps its files and its case.
    DraftSave = "draft.save", Write, Scoped, scope Unscoped => Draft; () [
        /// Its id, which may be a new one of your own making. By default the Node makes one.
        id: Option<DraftId>
    ] {
        /// What it will become. By default, a message.
        kind: Option<DraftKind>,
        /// Its case. A new message has none.
        case_id: Option<CaseId>,
        /// The message that it answers or forwards.
        parent_id: Option<MessageId>,
        /// For a rewording, the send that waits.
        replaces: Option<SendId>,
        /// The address that it is from. For a new message, that picks the mailbox.
        from: Option<String>,
        /// A recipient. Addresses are checked only when it is sent.
        to: Vec<String>,
        /// A recipient in copy.
        cc: Vec<String>,
        /// A recipient that no header shows.
        bcc: Vec<String>,
        /// The subject.
        subject: Option<String>,
        /// The text.
        body: String as Prose,
        /// The text is Markdown.
        markdown: bool,
        /// Put the message that it answers under the text.
        quote: bool,
        /// Leave out the mailbox's signature.
        no_signature: bool,
        /// For a rewording of an acknowledgement: this wording answers the case.
        answers: bool,
        /// The saved reply that its text began as.
        template: Option<String>,
        /// A file to add.
        attach: Vec<Upload>,
        /// A picture to add, which is sent only if the text shows it, as `![](NAME)`.
        pictures: Vec<Upload>,
        /// The name of a file to take off.
        detach: Vec<String>,
        /// One more than the `revision` that you began from. The save is refused if another has been made since.
        revision: Option<u32>,
    }
    /// Lists your drafts, the last saved first.
    DraftList = "draft.list", Read, Scoped, scope Unscoped => Page<Draft>; () {
        /// Only those on this case.
        case_id: Option<CaseId>,
    } paged(limit, after)
    /// Shows a draft of yours.
    DraftShow = "draft.show", Read, Scoped, scope Unscoped => Draft; (
        /// The draft's id.
        id: DraftId,
    )
    /// Gives one of a draft's files.
    DraftExport = "draft.export", Read, Scoped, scope Unscoped => Export; (
        /// The draft's id.
        id: DraftId,
        /// The file's name.
        name: String,
    )
    /// Makes a send or a note of a draft, once however often it is asked. A send first waits for `send undo`.
    DraftSend = "draft.send", Write, Holder(SendPropose), scope Unscoped => DraftSent; (
        /// The draft's id.
        id: DraftId,
    ) {
        /// Send it later: a day, a time, or a span such as `4h`.
        at: Option<String>,
    }
    /// Deletes a draft of yours, with its files.
    DraftDiscard = "draft.discard", Write, Scoped, scope Unscoped => Draft; (
        /// The draft's id.
        id: DraftId,
    )
    /// Cancels a send of yours that has not left, and gives it back as a draft.
    SendUndo = "send.undo", Write, Holder(SendPropose), scope Unscoped => Draft; (
        /// The send's id.
        id: SendId,
    )
}
