//! Which page answers which path.

use super::{butlers, cases, editor, forms, operations, runs, sends, visit::Visit};
use crate::error::{Error, Result, no_such};
use axum::response::{IntoResponse, Response};
use contract::{Command, RefusalKind};
use std::str::FromStr;

fn id<T: FromStr>(noun: &str, text: &str) -> Result<T> {
    text.parse().map_err(|_| no_such(noun, text))
}

fn no_such_page() -> Error {
    RefusalKind::NotFound
        .refusal("E_NO_SUCH_PAGE", "there is no such page", "The link is wrong or old.", "Choose a page from the menu.")
        .into()
}

pub(super) fn route(visit: &Visit, is_post: bool) -> Result<Response> {
    let command = |name| Command::named(name).ok_or_else(no_such_page);
    let page = match (is_post, &visit.path.split('/').skip(1).collect::<Vec<_>>()[..]) {
        (true, ["do", name]) => return forms::act(visit, command(name)?),
        (true, ["commands", name]) => return forms::submit(visit, command(name)?),
        (true, ["butlers", "edit"]) => return editor::save(visit),
        (false, ["messages", message, "download"]) => return cases::download(visit, id("message", message)?),
        (false, [""]) => sends::to_release(visit),
        (false, ["sends"]) => sends::list(visit),
        (false, ["sends", send]) => sends::show(visit, id("send", send)?),
        (false, ["cases"]) => cases::list(visit),
        (false, ["cases", case]) => cases::show(visit, id("case", case)?),
        (false, ["runs"]) => runs::list(visit),
        (false, ["runs", run]) => runs::show(visit, id("run", run)?),
        (false, ["butlers"]) => butlers::list(visit),
        (false, ["butlers", "show"]) => butlers::show(visit),
        (false, ["butlers", "diff"]) => butlers::diff(visit),
        (false, ["butlers", "edit"]) => editor::open(visit),
        (false, ["doctor"]) => operations::doctor(visit),
        (false, ["audit"]) => operations::audit(visit),
        (false, ["commands"]) => Ok(forms::index(visit)),
        (false, ["commands", name]) => Ok(forms::blank(visit, command(name)?)),
        _ => Err(no_such_page()),
    };
    page.map(IntoResponse::into_response)
}
