//! Handlers for a person's drafts. Keeping one needs no grant, so that losing a right does not lose the text.

use crate::{caller::Caller, casework, messages, sends, templates};
use base64::{Engine, engine::general_purpose::STANDARD};
use contract::{
    DraftKind, Relation, SendState, Upload,
    request::*,
    response::{Draft, DraftSent, Export, Page, SendSummary, parts},
};
use mailda_base::error::{Error, Result, conflict, invalid, no_such};
use mailda_cases::Case;
use mailda_directory::mailboxes::Mailbox;
use mailda_outbound::{
    files,
    saved_drafts::{self, Content, SavedDraft},
    sends::Sealed,
    undo, warnings,
};
use mailda_retention::person::Person;
use mailda_store::{Lock, Paging};
use runtime_ids::{CaseId, DraftId};

fn own(caller: &Caller, id: DraftId) -> Result<SavedDraft> {
    SavedDraft::find(caller, id)?.filter(|draft| draft.user_id == caller.user.id).ok_or_else(|| no_such("draft", id))
}

fn content_of(caller: &Caller, draft: &SavedDraft) -> Result<Content> {
    draft.content(caller)?.ok_or_else(|| {
        let (code, fate) =
            if draft.became_id.is_some() { ("E_DRAFT_SENT", "sent") } else { ("E_DRAFT_DISCARDED", "discarded") };
        let what = format!("{} has been {fate} already", draft.id);
        conflict(code, what, "A draft is used once.", "Save your text as a new draft.")
    })
}

fn shown(caller: &Caller, draft: &SavedDraft) -> Result<Draft> {
    draft.shown(caller, content_of(caller, draft)?)
}

fn lock_user(caller: &Caller) -> Result {
    caller.lock(Lock::User(caller.user.id.to_string()))
}

pub(crate) fn list(caller: &Caller, request: DraftList) -> Result<Page<Draft>> {
    let all = saved_drafts::of_user(caller, caller.user.id, request.case_id)?;
    let page = Paging::new(request.limit, request.after)?.slice(all)?;
    Ok(Page::new(page.items.iter().map(|draft| shown(caller, draft)).collect::<Result<_>>()?, page.next))
}

pub(crate) fn show(caller: &Caller, request: DraftShow) -> Result<Draft> {
    shown(caller, &own(caller, request.id)?)
}

pub(crate) fn export(caller: &Caller, DraftExport { id, name, .. }: DraftExport) -> Result<Export> {
    let file = own(caller, id)?.file_named(caller, &name)?.ok_or_else(|| no_such("attachment", name))?;
    let content_base64 = STANDARD.encode(file.content);
    Ok(parts::Export { filename: file.name, content_type: file.media_type, content_base64 }.into())
}

pub(crate) fn discard(caller: &Caller, request: DraftDiscard) -> Result<Draft> {
    lock_user(caller)?;
    let draft = own(caller, request.id)?;
    let discarded = shown(caller, &draft)?;
    draft.end(caller, None).map(|()| discarded)
}

/// Where a new draft belongs now. The page that it was begun on may be older than a merge, a move or a split.
fn case_for(caller: &Caller, request: &DraftSave) -> Result<Option<CaseId>> {
    let Some(named) = request.case_id else { return Ok(None) };
    let parent = request.parent_id.map_or(Ok(None), |id| messages::readable(caller, id))?;
    let home_of_parent = parent.as_ref().map_or(named, |parent| parent.case_id);
    mailda_cases::lock(caller, &[named.as_str(), home_of_parent.as_str()])?;
    Case::find(caller, named.as_str())?.ok_or_else(|| no_such("case", named))?;
    let case = mailda_cases::current(caller, named)?.id;
    match parent {
        Some(parent) if !parent.is_in(caller, case)? => Ok(Some(mailda_cases::current(caller, home_of_parent)?.id)),
        _ => Ok(Some(case)),
    }
}

pub(crate) fn save(caller: &Caller, request: DraftSave) -> Result<Draft> {
    let id = request.id.unwrap_or_else(DraftId::mint);
    let is_new = SavedDraft::find(caller, id)?.is_none();
    let case = if is_new { case_for(caller, &request)? } else { None };
    lock_user(caller)?;
    let (mut draft, before) = match SavedDraft::find(caller, id)? {
        None => (SavedDraft::new(caller, id, caller.user.id, case)?, None),
        Some(_) => own(caller, id).and_then(|draft| content_of(caller, &draft).map(|it| (draft, Some(it))))?,
    };
    let content = Content {
        kind: request.kind.or(before.as_ref().map(|before| before.kind)).unwrap_or(DraftKind::Message),
        replaces: request.replaces,
        from: request.from,
        to: request.to,
        cc: request.cc,
        bcc: request.bcc,
        subject: request.subject,
        body: request.body,
        markdown: request.markdown,
        quote: request.quote,
        no_signature: request.no_signature,
        answers: request.answers,
        template: request.template,
    };
    let revision = request.revision.unwrap_or(draft.revision.saturating_add(1));
    if let Some(before) = before {
        require_successor(&draft, &before, &content, revision)?;
    }
    draft.revision = draft.revision.max(revision);
    draft.parent_id = request.parent_id;
    draft.save(caller, &content)?;
    request.detach.iter().try_for_each(|name| draft.detach(caller, name))?;
    for (uploads, is_picture) in [(&request.attach, false), (&request.pictures, true)] {
        files::read_uploads(uploads)?.into_iter().try_for_each(|file| draft.attach(caller, file, is_picture))?;
    }
    draft.shown(caller, content)
}

fn require_successor(draft: &SavedDraft, before: &Content, after: &Content, revision: u32) -> Result {
    if after.kind != before.kind {
        let what = format!("{} is a {}", draft.id, before.kind);
        return Err(invalid("E_BAD_REQUEST", what, "A note must never become mail by a slip.", "Begin another draft."));
    }
    if revision <= draft.revision && after != before {
        let what = format!("{} has been changed somewhere else", draft.id);
        return Err(conflict(
            "E_DRAFT_CHANGED",
            what,
            "Saving would lose that change.",
            "Save your text as a new draft.",
        ));
    }
    Ok(())
}

fn incomplete(what: &str, fix: &str) -> Error {
    invalid("E_BAD_REQUEST", what, "That is never guessed.", fix)
}

/// Locks what sending the draft will change. That may be other than it was a moment ago, so it is read twice.
fn lock_for_sending(caller: &Caller, id: DraftId) -> Result<SavedDraft> {
    caller.lock_mailboxes(|| {
        let draft = own(caller, id)?;
        let content = draft.content(caller)?;
        let replaced = content.as_ref().and_then(|it| it.replaces).map(|id| Sealed::get(caller, id)).transpose()?;
        let cases = Vec::from_iter(draft.case_id.into_iter().chain(replaced.map(|send| send.case_id)));
        let mut reached = mailda_cases::mailboxes_reached(caller, &Vec::from_iter(cases.iter().map(CaseId::as_str)))?;
        if let Some(from) = content.and_then(|it| it.from).filter(|_| cases.is_empty()) {
            reached.extend(Mailbox::find(caller, &from)?.map(|mailbox| mailbox.id));
        }
        Ok(reached)
    })?;
    lock_user(caller)?;
    own(caller, id)
}

pub(crate) fn send(caller: &Caller, request: DraftSend) -> Result<DraftSent> {
    let draft = lock_for_sending(caller, request.id)?;
    if let Some(became) = &draft.became_id {
        let send = Sealed::find(caller, became)?.map(|send| sends::visible(caller, send.id, None)).transpose()?;
        let send = send.map(|send| warnings::listed(caller, &send)).transpose()?;
        return Ok(parts::DraftSent { send, note: None, was_sent_before: true }.into());
    }
    let content = content_of(caller, &draft)?;
    if request.at.is_some() && matches!(content.kind, DraftKind::Note | DraftKind::Rewording) {
        let why = "Only a message or a forward can wait for a time.";
        return Err(invalid("E_BAD_REQUEST", "this draft cannot be scheduled", why, "Send it without `--at`."));
    }
    if content.kind == DraftKind::Note {
        let case = draft.case_id.ok_or_else(|| incomplete("the note has no case", "Begin it with `--case`."))?;
        let noted = casework::note(caller, CaseNote::new(case, content.body))?;
        draft.end(caller, Some(noted.note.id.as_str()))?;
        return Ok(parts::DraftSent { send: None, note: Some(noted), was_sent_before: false }.into());
    }
    let summary = match content.kind {
        DraftKind::Rewording => reword(caller, content)?,
        _ => sends::compose(caller, message_of(caller, &draft, content, request.at)?)?,
    };
    let mut send = Sealed::get(caller, summary.id)?;
    undo::leave_time_for(caller, &mut send, &caller.user)?;
    if send.state != SendState::Withheld {
        draft.end(caller, Some(send.id.as_str()))?;
    }
    let send = Some(warnings::summary_for(caller, &send, &caller.user.email)?);
    Ok(parts::DraftSent { send, note: None, was_sent_before: false }.into())
}

fn reword(caller: &Caller, content: Content) -> Result<SendSummary> {
    let replaced = content.replaces.ok_or_else(|| incomplete("the rewording names no send", "Give `--replaces`."))?;
    let mut edit = SendEdit::new(replaced);
    edit.subject = content.subject;
    edit.body = Some(content.body);
    edit.markdown = content.markdown;
    edit.leaves_unanswered = !content.answers;
    sends::edit(caller, edit)
}

fn message_of(caller: &Caller, draft: &SavedDraft, content: Content, at: Option<String>) -> Result<SendCompose> {
    let mailbox = match draft.case_id {
        Some(case) => crate::cases::visible(caller, case, Some(Relation::SendPropose))?.0.mailbox,
        None => content.from.clone().ok_or_else(|| incomplete("it is from no address", "Give one with `--from`."))?,
    };
    let mut message = SendCompose::new(mailbox);
    for file in draft.files(caller, &content)? {
        let mut upload = Upload::new(file.name, STANDARD.encode(file.content));
        upload.content_type = Some(file.media_type);
        message.attach.push(upload);
    }
    if content.kind == DraftKind::Forward {
        message.forward =
            Some(draft.parent_id.ok_or_else(|| incomplete("it forwards no message", "Give `--parent`."))?);
    } else {
        message.parent_id = draft.parent_id;
    }
    message.case_id = draft.case_id;
    // A saved reply that has been retired or changed since it was inserted must not keep the text from leaving.
    let is_usable =
        |name: &String, case| templates::render_with_blanks(caller, TemplateRender::new(name, case)).is_ok();
    message.template = content.template.filter(|name| draft.case_id.is_some_and(|case| is_usable(name, case)));
    message.sender_identity_id = content.from;
    message.to = content.to;
    message.cc = content.cc;
    message.bcc = content.bcc;
    message.subject = content.subject;
    message.body = content.body;
    message.markdown = content.markdown;
    message.quote = content.quote;
    message.no_signature = content.no_signature;
    message.at = at;
    Ok(message)
}

pub(crate) fn undo(caller: &Caller, request: SendUndo) -> Result<Draft> {
    mailda_outbound::sends::lock(caller, &[request.id])?;
    lock_user(caller)?;
    let mut send = sends::visible(caller, request.id, Some(Relation::SendPropose))?;
    let (draft, content) = undo::undo(caller, &caller.user, &mut send)?;
    draft.shown(caller, content)
}

/// For a person's export. It leaves out what is being written in a mailbox that the caller may not read.
pub(crate) fn concerning(caller: &Caller, cases: &[CaseId], person: &Person) -> Result<Vec<Draft>> {
    let readable = caller.scope(&[Relation::ContentRead], None)?;
    let mut found = Vec::new();
    for (draft, content) in saved_drafts::concerning(caller, cases, |address| person.has(address))? {
        let mailbox = match (draft.case_id, &content.from) {
            (Some(case), _) => Some(Case::get(caller, case)?.mailbox_id),
            (None, Some(from)) => Mailbox::find(caller, from)?.map(|mailbox| mailbox.id),
            (None, None) => None,
        };
        if mailbox.is_none_or(|mailbox| readable.contains(&mailbox)) {
            found.push(draft.shown(caller, content)?);
        }
    }
    Ok(found)
}
