//! What the buttons of a form for writing do.

use super::saving::{self, Saved};
use crate::{
    case, guard, moments, outcomes,
    visit::{Done, Visit, no_such_page, success_notice, warning_notice},
    widgets,
};
use contract::{
    DraftKind, SendState,
    request::{CaseClose, CaseShow, DraftDiscard, DraftSend, SendShow, TemplateRender},
    response::{Draft, DraftSent, Noted},
};
use mailda_base::error::{Error, Result, invalid};
use mailda_language::markdown::from_text;
use mailda_web::web::status_of;
use maud::html;
use runtime_ids::CaseId;

pub(crate) fn act(visit: &mut Visit) -> Result<Done> {
    let (verb, object) = visit.pressed();
    let draft = match saving::save(visit) {
        Ok(Saved::Draft(draft)) => *draft,
        Ok(Saved::Copy(draft, _)) if verb == "discard" => *draft,
        Ok(Saved::Copy(_, why)) => return Ok(Done::Conflict(html! { div.notice.warn role="alert" { (why) } })),
        Ok(Saved::SentBefore(Some(send))) => {
            let case = visit.call(SendShow::new(send.id))?.case_id;
            return Ok(Done::Redirect(format!("/cases/{case}?sent={}&again=on", send.id)));
        }
        Ok(Saved::SentBefore(None)) => return Ok(success_notice("That note had been added already.")),
        Err(error @ Error::Refused(_)) => {
            let refusal = widgets::refusal(&status_of(error).1);
            return Ok(Done::Conflict(html! { (refusal) noscript { (widgets::unsaved_text(&visit.form)) } }));
        }
        Err(failure) => return Err(failure),
    };
    let names = draft.attachments.iter().map(|file| file.filename.as_deref().unwrap_or_default());
    if matches!(&*verb, "send" | "send-close" | "later") && !names.eq(visit.form.all("file")) {
        saving::add_files(visit, draft)?;
        return Err(guard::changed("the draft's files have been changed somewhere else"));
    }
    let draft = saving::add_files(visit, draft)?;
    match &*verb {
        "save" => Ok(success_notice("The draft is saved.")),
        "discard" => visit.call(DraftDiscard::new(draft.id)).map(|_| success_notice("The draft is discarded.")),
        "detach" => saving::change(visit, &draft, |it| it.detach.push(object)).map(|_| Done::Notice(html! {})),
        "insert" => insert_saved_reply(visit, &draft, &object),
        "send" if draft.kind == DraftKind::Note => Ok(note_outcome(visit.call(DraftSend::new(draft.id))?.note)),
        "send" | "send-close" if visit.form.get("at").is_some() => Err(invalid(
            "E_BAD_REQUEST",
            "you have chosen a time under “Later”",
            "It would have left now.",
            "Press “Schedule”, or clear the time.",
        )),
        "send" => send(visit, &draft, None),
        "send-close" => send_and_close(visit, &draft, &object),
        "later" => send(visit, &draft, Some(moments::chosen(visit, &object, "at")?)),
        _ => Err(no_such_page()),
    }
}

fn insert_saved_reply(visit: &Visit, draft: &Draft, name: &str) -> Result<Done> {
    let prefix = format!("param:{name}:");
    let given =
        Vec::from_iter(visit.form.0.iter().filter_map(|(key, value)| Some((key.strip_prefix(&prefix)?, value))));
    if let Some((param, _)) = given.iter().find(|(_, value)| value.trim().is_empty()) {
        let what = format!("the saved reply “{name}” needs its “{param}”");
        return Err(invalid("E_TEMPLATE_PARAMS", what, "It would have a hole in it.", "Fill that in under its name."));
    }
    let params = given.iter().map(|(param, value)| format!("{param}={value}")).collect();
    let rendered =
        visit.call(request!(TemplateRender::new(name, draft.case_id.ok_or_else(no_such_page)?), params: params))?;
    let text = rendered.markdown.unwrap_or_else(|| from_text(&rendered.body));
    saving::change(visit, draft, |request| {
        request.body = format!("{}\n\n{}", draft.body.trim_end(), text.trim_end()).trim_start().into();
        request.template = Some(name.into());
        request.revision = None;
        if rendered.has_own_subject {
            request.subject = Some(rendered.subject);
        }
    })?;
    Ok(Done::Notice(html! { a.hidden href="#reply-text" data-focus { "Go to your text" } }))
}

fn note_outcome(noted: Option<Noted>) -> Done {
    let (told, not_told) = noted.map(|it| (it.mentioned, it.not_told)).unwrap_or_default();
    let words = html! {
        "Note added."
        @if !told.is_empty() { " Told: " bdi { (told.join(", ")) } "." }
        @if !not_told.is_empty() {
            " Nobody was told for " bdi { "@" (not_told.join(", @")) }
            ", since no one who can read this case has that name."
        }
    };
    if not_told.is_empty() { success_notice(words) } else { warning_notice(words) }
}

/// Runs `then` in the same transaction, unless the case has changed since the page showed it.
fn send_as_seen<T>(
    visit: &Visit,
    draft: &Draft,
    at: Option<String>,
    then: impl FnOnce(DraftSent) -> Result<T>,
) -> Result<T> {
    let work = || then(visit.call(request!(DraftSend::new(draft.id), at: at))?);
    match visit.form.text("case").parse::<CaseId>() {
        Ok(shown) => guard::with_case_as_seen(visit, shown, visit.form.text("seen"), work),
        Err(_) => work(),
    }
}

fn send(visit: &Visit, draft: &Draft, at: Option<String>) -> Result<Done> {
    send_as_seen(visit, draft, at, |sent| after_sending(visit, sent, ""))
}

fn after_sending(visit: &Visit, sent: DraftSent, more: &str) -> Result<Done> {
    let send = sent.send.ok_or_else(no_such_page)?;
    if send.state == SendState::Withheld {
        return Ok(Done::Conflict(outcomes::of_send(visit, &send, html! { " Your draft is still here." })));
    }
    let case = visit.call(SendShow::new(send.id))?.case_id;
    Ok(Done::Redirect(format!("/cases/{case}?sent={}{more}", send.id)))
}

/// A case's holder, if that is another person.
pub(super) fn colleague<'a>(visit: &Visit, holder: Option<&'a str>) -> Option<&'a str> {
    holder.filter(|holder| holder.contains('@') && *holder != visit.user.email)
}

/// `named` is the holder whom the button named.
fn send_and_close(visit: &Visit, draft: &Draft, named: &str) -> Result<Done> {
    let case = draft.case_id.ok_or_else(no_such_page)?;
    // Answering moves the case in its list, so the next one is picked first.
    let next = case::next_in_list(visit, case, visit.form.text("list"))?;
    send_as_seen(visit, draft, None, |sent| match &sent.send {
        Some(send) if send.state == SendState::Queued && !send.lacks_a_relay && !sent.was_sent_before => {
            let holder = visit.call(request!(CaseShow::new(case), limit: Some(1)))?.case.assignee;
            if let Some(holder) = colleague(visit, holder.as_deref()).filter(|holder| *holder != named) {
                return Err(guard::changed(format!("{holder} holds this case")));
            }
            visit.call(request!(CaseClose::new(case), take: true))?;
            Ok(Done::Redirect(outcomes::with_sent_and_closed(&next, send.id, holder.as_deref())))
        }
        _ => after_sending(visit, sent, "&unclosed=on"),
    })
}
