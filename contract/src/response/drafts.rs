//! What a person is still writing.

use super::{Attachment, Noted, SendSummary};
use crate::DraftKind;
use runtime_ids::{CaseId, DraftId, MessageId, SendId};

crate::declare::responses! {
    /// A message or a note that is not yet sent.
    Draft {
        /// Its id.
        id: DraftId,
        /// What it will become.
        kind: DraftKind,
        /// Its case, which it follows through merging and routing.
        case_id: Option<CaseId>,
        /// The message that it answers or forwards.
        parent_id: Option<MessageId>,
        /// For a rewording, the send that it is to replace.
        replaces: Option<SendId>,
        /// The address that it is from.
        from: Option<String>,
        /// Its recipients in To, as they were typed.
        to: Vec<String>,
        /// Its recipients in Cc.
        cc: Vec<String>,
        /// Its recipients that no header shows.
        bcc: Vec<String>,
        /// Its subject.
        subject: Option<String>,
        /// Its text.
        body: String,
        /// Whether the text is Markdown.
        markdown: bool,
        /// Whether it quotes its parent.
        quote: bool,
        /// Whether it leaves out the signature.
        no_signature: bool,
        /// Whether a rewording of an acknowledgement answers the case.
        answers: bool,
        /// The saved reply that its text began as.
        template: Option<String>,
        /// Its files, without the pictures for its text.
        attachments: Vec<Attachment>,
        /// A number that grows with each save.
        revision: u32,
        /// When it was last saved.
        saved_at: String,
    }
    /// What a draft has become.
    DraftSent {
        /// The send, unless it was a note. If that is `withheld`, the draft is still there.
        send: Option<SendSummary>,
        /// The note, if this request has added one.
        note: Option<Noted>,
        /// Whether an earlier request had done it, so that this one did nothing.
        was_sent_before: bool,
    }
}
