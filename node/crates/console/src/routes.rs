//! Which page answers which path. A form posts to its own page, which is then shown again with what came of it.

use crate::{
    account, case, composer, customers, drafts, files, inbox, layout, lists, outcomes, reports, views,
    visit::{Done, Page, Visit, id, no_such_page},
    waiting, widgets,
};
use axum::{
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};
use mailda_admin::{butlers, runs};
use mailda_base::error::Result;
use mailda_web::web::status_of;
use maud::html;

fn show(visit: &Visit, path: &[&str]) -> Result<Page> {
    match path {
        [""] => inbox::show(visit),
        ["waiting"] | ["approvals", _] => waiting::show(visit),
        ["undelivered"] => lists::undelivered(visit),
        ["tasks"] => lists::tasks(visit),
        ["search"] => lists::search(visit),
        ["views", view] => views::show(visit, id("view", view)?),
        ["mentions"] => lists::mentions(visit),
        ["drafts"] => drafts::list(visit),
        ["drafts", draft] => drafts::show(visit, id("draft", draft)?),
        ["compose"] => composer::new_message(visit),
        ["cases", case] => case::show(visit, case::named(visit, case)?),
        ["sends", send] => lists::send(visit, id("send", send)?),
        ["runs"] => runs::list(visit),
        ["runs", run] => runs::show(visit, id("run", run)?),
        ["customers"] => customers::list(visit),
        ["customer"] => customers::show(visit),
        ["companies"] => customers::companies::list(visit),
        ["company"] => customers::companies::show(visit),
        ["reports"] => reports::show(visit),
        ["account"] => account::show(visit),
        ["butlers"] => butlers::list(visit),
        ["butler"] => butlers::show(visit),
        ["admin", page] => visit.acting.require_admin().and_then(|()| mailda_admin::show(visit, page)),
        _ => Err(no_such_page()),
    }
}

fn act(visit: &mut Visit, path: &[&str]) -> Result<Done> {
    let (verb, object) = visit.pressed();
    match path {
        // A notice's Undo works from whichever page shows it.
        _ if verb == "undo-send" => outcomes::take_back(visit, &object),
        _ if verb == "undo-change" => outcomes::revert(visit, &object),
        _ if verb == widgets::NOTHING => Ok(Done::Notice(html! {})),
        [""] => inbox::act(visit),
        ["waiting"] | ["approvals", _] => waiting::act(visit),
        ["tasks"] => lists::finish_task(visit),
        ["search"] => views::save(visit),
        ["views", view] => views::act(visit, id("view", view)?),
        ["mentions"] => lists::read_mentions(visit),
        ["drafts"] => Ok(Done::Response(composer::autosave(visit))),
        ["drafts", draft] => drafts::discard(visit, draft),
        ["compose"] | ["cases", _] if visit.form.get("revision").is_some() => composer::act(visit),
        ["cases", case, "presence"] => case::announce(visit, id("case", case)?).map(Done::Response),
        ["cases", case] => case::act(visit, case::named(visit, case)?),
        ["runs", run] => runs::act(visit, id("run", run)?),
        ["customers"] => customers::act_on_list(visit),
        ["customer"] => customers::act(visit),
        ["companies"] => customers::companies::add(visit),
        ["company"] => customers::companies::act(visit),
        ["account"] => account::act(visit),
        ["butler"] => butlers::act(visit),
        ["admin", page] => visit.acting.require_admin().and_then(|()| mailda_admin::act(visit, page)),
        _ => Err(no_such_page()),
    }
}

/// What is no page.
fn fetch(visit: &Visit, path: &[&str]) -> Result<Option<Response>> {
    Ok(match path {
        ["menu"] => Some(layout::counts(visit)?),
        ["messages", message, "formatted"] => Some(files::formatted(visit, id("message", message)?)?),
        ["messages", message, "download"] => Some(files::of_message(visit, id("message", message)?)?),
        ["sends", send, "download"] => Some(files::of_send(visit, id("send", send)?)?),
        ["drafts", draft, "download"] => Some(drafts::file(visit, id("draft", draft)?)?),
        ["drafts", draft] => {
            drafts::form_of(visit, id("draft", draft)?).map(|place| Redirect::to(&place).into_response())
        }
        ["reports.csv"] => Some(reports::csv(visit)?),
        ["sends", send] => {
            lists::link_in_thread(visit, id("send", send)?).map(|place| Redirect::to(&place).into_response())
        }
        ["search"] => lists::case_by_number(visit).map(|place| Redirect::to(&place).into_response()),
        _ => None,
    })
}

pub(crate) fn answer(mut visit: Visit, is_post: bool) -> Result<Response> {
    let path = Vec::from_iter(visit.path().split('/').skip(1));
    let done = if is_post {
        act(&mut visit, &path).map(Some)
    } else {
        fetch(&visit, &path).map(|found| found.map(Done::Response))
    };
    let (status, notice) = match done.map_err(status_of) {
        Ok(Some(Done::Response(response))) => return Ok(response),
        Ok(Some(Done::Redirect(place))) => return Ok(Redirect::to(&place).into_response()),
        Ok(Some(Done::Notice(notice))) => (StatusCode::OK, notice),
        Ok(Some(Done::Conflict(notice))) => (StatusCode::CONFLICT, notice),
        Ok(None) => (StatusCode::OK, outcomes::after_redirect(&visit)),
        Err((status, refusal)) => (status, widgets::refusal(&refusal)),
    };
    let (status, page) = match show(&visit, &path).map_err(status_of) {
        Ok(page) => (status, page),
        Err((own_status, refusal)) => {
            let content = html! {
                h1 { "This page cannot be shown" }
                @if status.is_success() { (widgets::refusal(&refusal)) }
                (widgets::unsaved_text(&visit.form))
            };
            (if status.is_success() { own_status } else { status }, Page { title: "Not shown".into(), content })
        }
    };
    Ok((status, layout::signed_in(&visit, &page, &notice)?).into_response())
}
