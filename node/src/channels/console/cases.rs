//! Cases and their threads.

use super::{
    layout::{Page, page},
    letters,
    visit::Visit,
    widgets::{self, badge, button, plain, sentence, subject, time},
};
use crate::error::Result;
use axum::{
    http::header,
    response::{IntoResponse, Response},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use budgets::{CONSOLE_CARDS_PER_PAGE, CONSOLE_MAX_TEXT_CHARS};
use contract::{
    CaseState,
    request::{CaseList, CaseShow, MessageExport, MessageShow, SendShow},
    response::{CaseDetail, MessageDetail},
};
use maud::{Markup, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use runtime_ids::{CaseId, MessageId};

pub(super) fn list(visit: &Visit) -> Result<Page> {
    let mut request = CaseList::new();
    (request.state, request.mailbox, request.after) =
        (visit.asked("state").as_deref().and_then(CaseState::named), visit.asked("mailbox"), visit.asked("after"));
    request.assignee = visit.asked("mine").map(|_| visit.user.email.clone());
    let mine = html! { label.tick { input type="checkbox" name="mine" checked[request.assignee.is_some()]; "Mine" } };
    let cases = visit.call(request)?;
    let rows = cases.items.iter().map(|case| {
        let title = html! { a href={"/cases/" (case.id)} { bdi { (case.subject.as_deref().map_or(case.id.as_str(), subject)) } } };
        let [with, holder] = [&case.correspondent, &case.assignee].map(|name| plain(name.as_deref().unwrap_or_default()));
        vec![title, with, badge(case.state), holder, plain(&case.mailbox), time(visit, &case.created_at)]
    });
    let content = html! {
        (widgets::filters(visit, CaseState::ALL, &mine)?)
        @if cases.items.is_empty() {
            (widgets::empty("No cases here", &html! { "Each conversation in your mailboxes becomes a case. Try a wider filter, or ask an administrator for a grant." }))
        } @else {
            (widgets::table(&["Subject", "With", "State", "Held by", "Mailbox", "Began"], rows))
        }
        (widgets::pager(visit, cases.next.as_deref()))
    };
    Ok(page(visit, "Cases", &content))
}

pub(super) fn show(visit: &Visit, id: CaseId) -> Result<Page> {
    let mut request = CaseShow::new(id);
    (request.limit, request.after) = (Some(CONSOLE_CARDS_PER_PAGE.value() as u32), visit.asked("after"));
    let detail = visit.call(request)?;
    let members = widgets::mailboxes(visit)?
        .into_iter()
        .find(|mailbox| mailbox.address == detail.case.mailbox)
        .map(|mailbox| mailbox.members)
        .unwrap_or_default();
    let may_work_it = members.contains(&visit.user.email);
    let content = html! {
        div.toolbar {
            p { (badge(detail.case.state)) " " @if let Some(holder) = &detail.case.assignee { "by " strong { (holder) } " " } span.quiet { "in " (detail.case.mailbox) } }
            @if may_work_it { div.actions { (controls(visit, &detail, &members)) } }
        }
        (widgets::pager(visit, detail.next.as_deref()))
        @if detail.case.subject.is_none() { (widgets::empty("The mail is hidden", &sentence("Reading it takes `mailbox.content.read` on this mailbox."))) }
        @for (_, entry) in thread(visit, &detail)? { (entry) }
        @if may_work_it { (reply_form(visit, &detail)) }
    };
    Ok(page(visit, detail.case.subject.as_deref().map_or("Case", subject), &content))
}

fn controls(visit: &Visit, detail: &CaseDetail, members: &[String]) -> Markup {
    let case = &detail.case;
    // The page shows who holds it, so acting here overrides them knowingly. One who claims it meanwhile is not overridden.
    let take = (case.state == CaseState::Closed
        || case.assignee.as_ref().is_some_and(|holder| *holder != visit.user.email))
    .to_string();
    let fields = [("id", case.id.as_str()), ("take", &take)];
    html! {
        form.inline method="post" action=(visit.action("case.assign")) {
            @for (name, value) in fields { input type="hidden" name=(name) value=(value); }
            label { span.hidden { "Assign to" } (widgets::select("assignee", None, members, Some(&visit.user.email))) }
            button { @if case.state == CaseState::Closed { "Reopen" } @else { "Assign" } }
        }
        @for name in &detail.manual_butlers { (button(visit, &format!("Run {name}"), "", "butler.run", &[("name", name), ("case", case.id.as_str())])) }
        @if case.assignee.is_some() { (button(visit, "Unassign", "", "case.unassign", &fields)) }
        @if case.state != CaseState::Closed { (button(visit, "Close", "", "case.close", &fields)) }
    }
}

/// Messages and sends, oldest first.
fn thread(visit: &Visit, detail: &CaseDetail) -> Result<Vec<(String, Markup)>> {
    let mut entries = Vec::new();
    for summary in detail.messages.iter().rev() {
        let received = excerpt(visit, summary.id)?;
        let entry = html! {
            article.card.entry.ours[summary.is_sent_copy] {
                (message(visit, &received))
                p.meta {
                    @for run in &received.runs { a href={"/runs/" (run.id)} { (run.butler) } " " (badge(run.state)) " " }
                    (received.notes.join(" "))
                }
            }
        };
        entries.push((summary.received_at.clone(), entry));
    }
    for summary in detail.sends.iter().rev() {
        let send = visit.call(SendShow::new(summary.id))?;
        let entry = html! {
            article.card.entry.ours {
                (letters::letter(visit, &send))
                @if let Some(warning) = &send.warning { p.warning { (warning) } }
                footer { p { a href={"/sends/" (summary.id)} { (badge(summary.state)) } " " (sentence(&send.explanation)) } div.actions { (letters::actions(visit, &send)) } }
            }
        };
        entries.push((summary.created_at.clone(), entry));
    }
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(entries)
}

/// A message with no more of its text than a page shows.
pub(super) fn excerpt(visit: &Visit, id: MessageId) -> Result<MessageDetail> {
    let mut request = MessageShow::new(id);
    request.max_chars = Some(CONSOLE_MAX_TEXT_CHARS.value() as u32);
    visit.call(request)
}

pub(super) fn message(visit: &Visit, detail: &MessageDetail) -> Markup {
    let download = format!("/messages/{}/download", detail.message.id);
    html! {
        p.meta {
            @if let Some(name) = &detail.from_name { strong { bdi { (name) } } " " }
            bdi { (detail.message.from.as_ref().unwrap_or(&detail.return_path)) } " · " (time(visit, &detail.message.received_at))
            " · " a href=(download) { "original" }
            @if let Some(reason) = &detail.automated_reason { " " span.badge { "automated: " (reason) } }
        }
        (widgets::mail_text(&detail.text))
        @if detail.text_is_cut { (widgets::more_than_shown()) }
        @if let Some(fault) = &detail.parse_error { p.warning { "Not all of it could be read: " (fault) "." } }
        @if !detail.attachments.is_empty() {
            ul.files {
                @for (number, file) in (1..).zip(&detail.attachments) {
                    li { a href={(download) "?attachment=" (number)} { bdi { (file.filename.as_deref().unwrap_or("unnamed")) } } " " span.quiet { (indicatif::DecimalBytes(file.bytes)) } }
                }
            }
        }
    }
}

fn reply_form(visit: &Visit, detail: &CaseDetail) -> Markup {
    let last = detail.last_message_id.and_then(|id| excerpt(visit, id).ok());
    let to = last
        .as_ref()
        .and_then(|last| last.reply_to.first().or(last.message.from.as_ref()))
        .or(detail.case.correspondent.as_ref());
    html! {
        form.card.entry.stack method="post" action=(visit.action("send.compose")) {
            h2 { "Reply" }
            input type="hidden" name="mailboxId" value=(detail.case.mailbox);
            input type="hidden" name="caseId" value=(detail.case.id);
            // A double click then sends once.
            input type="hidden" name="idempotencyKey" value=(hex::encode(rand::random::<[u8; 16]>()));
            div.filters {
                label.grow { "To" input name="to" value=[to] required; }
                label.grow { "Cc" input name="cc"; }
                @if last.is_none() { label.grow { "Subject" input name="subject" value=[&detail.case.subject]; } }
            }
            label { "Message" textarea name="body" rows="6" required {} }
            @if let Some(holder) = detail.case.assignee.as_ref().filter(|holder| holder.contains('@') && **holder != visit.user.email) {
                p.warning { (holder) " holds this case, and may be answering it too." }
            }
            div.actions { button.primary { "Send" } }
        }
    }
}

/// Whatever its type, it is only ever saved and never shown.
pub(super) fn download(visit: &Visit, id: MessageId) -> Result<Response> {
    let mut request = MessageExport::new(id);
    request.attachment = visit.asked("attachment").map(|number| number.parse().unwrap_or(0));
    let export = visit.call(request)?;
    let disposition =
        format!("attachment; filename*=UTF-8''{}", utf8_percent_encode(&export.filename, NON_ALPHANUMERIC));
    let headers =
        [(header::CONTENT_TYPE, "application/octet-stream".into()), (header::CONTENT_DISPOSITION, disposition)];
    Ok((headers, STANDARD.decode(export.content_base64).unwrap_or_default()).into_response())
}
