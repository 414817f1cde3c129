//! Taking a send back.

use crate::{
    actions,
    draft_options::Citation,
    files,
    reasons::Reason,
    saved_drafts::{Content, SavedDraft},
    sends::Sealed,
};
use contract::{DraftKind, SendState, response::User};
use mailda_base::error::{Result, conflict, forbidden};
use mailda_cases::events::By;
use mailda_directory::Principal;
use mailda_mime::markdown;
use mailda_store::Tx;
use runtime_ids::DraftId;
use std::time::Duration;

/// For a send that has just been sealed.
pub fn leave_time_for(tx: &Tx, send: &mut Sealed, user: &User) -> Result {
    if send.state != SendState::Queued {
        return Ok(());
    }
    send.attempt_at(tx, tx.now.plus(Duration::from_secs(user.undo_seconds.into())))
}

/// Cancels the send, and saves what it said as a new draft. The caller holds the user's lock too.
pub fn undo(tx: &Tx, user: &User, send: &mut Sealed) -> Result<(SavedDraft, Content)> {
    let author = Principal::from(user);
    if send.author != author {
        let what = format!("{} wrote {}", send.author.name, send.id);
        return Err(forbidden("E_NOT_YOUR_SEND", what, "A draft is its author's alone.", "Cancel it instead."));
    }
    if !send.can_be_stopped() || send.may_have_left || send.has_reached_anyone(tx)? {
        let what = match send.state {
            SendState::Cancelled | SendState::Withheld => format!("{} has been stopped already", send.id),
            _ => format!("it is too late to undo {}", send.id),
        };
        return Err(conflict(
            "E_SEND_STATE",
            what,
            "Only a send that is yet to leave can be taken back.",
            "Nothing was changed.",
        ));
    }
    actions::cancel_for(tx, By::person(&author), send, Reason::Undone)?;

    let options = &send.draft.options.0;
    let recipients = send.draft.recipients.0.clone();
    let forwarded = options.cites.and_then(|it| if let Citation::Forward(id) = it { Some(id) } else { None });
    let content = Content {
        kind: if forwarded.is_some() { DraftKind::Forward } else { DraftKind::Message },
        replaces: None,
        from: Some(send.draft.from.clone()),
        to: recipients.to,
        cc: recipients.cc,
        bcc: recipients.bcc,
        subject: Some(send.draft.subject.clone()),
        body: send.draft.body(tx)?,
        markdown: options.is_markdown,
        quote: matches!(options.cites, Some(Citation::Quote(_))),
        no_signature: options.is_signature_left_out,
        answers: false,
        template: options.template.clone(),
    };
    let mut draft = SavedDraft::new(tx, DraftId::mint(), user.id, Some(mailda_cases::current(tx, send.case_id)?.id))?;
    draft.parent_id = forwarded.or(send.draft.parent_id);
    draft.save(tx, &content)?;
    let shown = if content.markdown { markdown::pictures(&content.body) } else { Vec::new() };
    for file in files::load(tx, send.draft.id)? {
        let is_picture = shown.contains(&file.name);
        draft.attach(tx, file, is_picture)?;
    }
    Ok((draft, content))
}
