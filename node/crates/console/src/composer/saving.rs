//! Stores what a form for writing has posted. That comes before anything else, so no refusal can lose the text.

use super::{fields, writing::heading};
use crate::{
    fields::addresses,
    visit::{Visit, id, no_such_page},
    widgets,
};
use axum::{
    http::StatusCode,
    response::{Html, IntoResponse, Response},
};
use contract::{
    DraftKind,
    request::{CaseShow, DraftDiscard, DraftSave, DraftSend, SendShow},
    response::{Draft, SendSummary},
};
use mailda_base::error::{Error, Result};
use mailda_web::web::status_of;
use maud::{Markup, html};
use runtime_ids::DraftId;

pub(super) enum Saved {
    Draft(Box<Draft>),
    /// It could not take the place of what the Node has, so it is a new draft. The words say why.
    Copy(Box<Draft>, &'static str),
    /// This very text has left already, as a send or a note.
    SentBefore(Option<Box<SendSummary>>),
}

fn posted(visit: &Visit) -> Result<DraftSave> {
    let form = &visit.form;
    let kind = DraftKind::named(form.text("kind")).ok_or_else(no_such_page)?;
    let has_subject = matches!(kind, DraftKind::Message | DraftKind::Forward);
    Ok(request!(
        DraftSave::new(),
        id: Some(id("draft", form.text("draft"))?),
        revision: form.text("revision").parse().ok(),
        kind: Some(kind),
        case_id: form.get("case").map(|case| id("case", case)).transpose()?,
        parent_id: form.get("parent").map(|message| id("message", message)).transpose()?,
        replaces: form.get("replaces").map(|send| id("send", send)).transpose()?,
        from: form.owned("from"),
        to: addresses(form.text("to")),
        cc: addresses(form.text("cc")),
        bcc: addresses(form.text("bcc")),
        subject: has_subject.then(|| form.text("subject").into()),
        body: form.text("body").into(),
        markdown: form.get("markdown").is_some(),
        quote: form.get("quote").is_some(),
        no_signature: form.get("unsigned").is_some(),
        answers: form.get("answers").is_some(),
        template: form.owned("template"),
    ))
}

/// The page that follows then shows this draft.
pub(super) fn save(visit: &mut Visit) -> Result<Saved> {
    let typed = posted(visit)?;
    let saved = match visit.call(typed.clone()) {
        Ok(draft) => Saved::Draft(draft.into()),
        Err(Error::Refused(refusal)) if refusal.code == "E_DRAFT_SENT" => after_sending(visit, typed)?,
        Err(Error::Refused(refusal)) if refusal.code == "E_DRAFT_DISCARDED" => {
            Saved::Copy(copy(visit, typed)?, "You have discarded this somewhere else. Its text is here, without files.")
        }
        Err(Error::Refused(refusal)) if refusal.code == "E_DRAFT_CHANGED" => {
            let why =
                "You have changed this draft somewhere else too. Both are kept, and the files are with the other.";
            Saved::Copy(copy(visit, typed)?, why)
        }
        Err(error) => return Err(error),
    };
    if let Saved::Draft(draft) | Saved::Copy(draft, _) = &saved {
        visit.form.set("draft", draft.id.as_str());
    }
    Ok(saved)
}

fn copy(visit: &Visit, typed: DraftSave) -> Result<Box<Draft>> {
    visit.call(request!(typed, id: None)).map(Box::new)
}

/// For a page that has not heard that its draft was sent.
fn after_sending(visit: &Visit, typed: DraftSave) -> Result<Saved> {
    let send = visit.call(DraftSend::new(typed.id.ok_or_else(no_such_page)?))?.send;
    let is_the_same = match (&send, typed.case_id) {
        (Some(send), _) => {
            let sent = visit.call(SendShow::new(send.id))?;
            sent.markdown.unwrap_or(sent.body) == typed.body
        }
        (None, Some(case)) => visit.call(CaseShow::new(case))?.notes.iter().any(|note| note.text == typed.body),
        (None, None) => false,
    };
    if is_the_same {
        return Ok(Saved::SentBefore(send.map(Box::new)));
    }
    let why = "You have sent this already, before your last change. What is here now is a new draft.";
    Ok(Saved::Copy(copy(visit, typed)?, why))
}

/// Saves the posted text again, with a change.
pub(super) fn change(visit: &Visit, draft: &Draft, change: impl FnOnce(&mut DraftSave)) -> Result<Draft> {
    let mut request = request!(posted(visit)?, id: Some(draft.id), revision: Some(draft.revision));
    change(&mut request);
    visit.call(request)
}

/// Apart from the text, which is then safe even if a file is refused.
pub(super) fn add_files(visit: &Visit, draft: Draft) -> Result<Draft> {
    if visit.files.is_empty() {
        return Ok(draft);
    }
    let is_picture = |name: &str| visit.form.all("picture").any(|picture| picture == name);
    let files = visit.files.iter().cloned().partition(|file| is_picture(&file.filename));
    change(visit, &draft, |request| (request.pictures, request.attach) = files)
}

/// What the script posts as someone types. The answer has the draft's id, and what else on its form the Node decides.
pub(crate) fn autosave(visit: &mut Visit) -> Response {
    let (status, answer) = match save_as_typed(visit).map_err(status_of) {
        Ok(answer) => (StatusCode::OK, answer),
        Err((status, refusal)) => (status, widgets::refusal(&refusal)),
    };
    (status, Html(answer.into_string())).into_response()
}

fn save_as_typed(visit: &mut Visit) -> Result<Markup> {
    let (draft, mut notice) = match save(visit)? {
        Saved::Draft(draft) => (*draft, html! {}),
        Saved::Copy(draft, why) => (*draft, html! { div.notice.warn role="alert" { (why) } }),
        Saved::SentBefore(_) => return Ok(html! { div.notice.warn role="alert" { "You have sent this already." } }),
    };
    let draft = add_files(visit, draft.clone()).unwrap_or_else(|error| {
        notice = widgets::refusal(&status_of(error).1);
        draft
    });
    let has_files = !visit.files.is_empty() || !draft.attachments.is_empty();
    // Kept, a draft with nothing in it would go on naming recipients that its case may no longer have.
    let is_empty = draft.body.trim().is_empty() && !has_files && heading(&posted(visit)?) == visit.form.text("usual");
    if is_empty {
        visit.call(DraftDiscard::new(draft.id))?;
    }
    let id = if is_empty { DraftId::mint() } else { draft.id };
    Ok(html! { div data-draft=(id) data-saved[!is_empty] { (fields::files(id, &draft.attachments)) } (notice) })
}
