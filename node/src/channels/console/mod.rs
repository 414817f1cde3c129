//! The console: pages rendered on the server, with no script. They call the same commands as every other channel.

mod butlers;
mod cases;
mod editor;
mod forms;
mod layout;
mod letters;
mod operations;
mod routes;
mod runs;
mod sends;
mod sign_in;
mod visit;
mod widgets;

use super::{
    pool::Pool,
    uploads::Uploads,
    web::{fields, read_body, require_few, status_of},
};
use crate::{
    commands::Node,
    error::{Result, forbidden},
};
use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, Method, header, request::Parts},
    response::{IntoResponse, Redirect, Response},
};
use budgets::{HTTP_MAX_BODY_BYTES, HTTP_MAX_SIGN_IN_BYTES};
use contract::response::User;
use std::sync::Arc;
use visit::{Visit, field, link, local};

const GUARDS: [(header::HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub(super) async fn handle(State((pool, uploads)): State<(Arc<Pool>, Uploads)>, request: Request) -> Response {
    let mut response = answer(pool, uploads, request).await.unwrap_or_else(|error| {
        let (status, refusal) = status_of(error);
        (status, layout::bare("Refused", &widgets::refusal(&refusal))).into_response()
    });
    response.headers_mut().extend(GUARDS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

async fn answer(pool: Arc<Pool>, uploads: Uploads, request: Request) -> Result<Response> {
    let (head, body) = request.into_parts();
    let is_change = !matches!(head.method, Method::GET | Method::HEAD);
    if is_change && (head.method != Method::POST || is_from_elsewhere(&head.headers)) {
        let why = "Another site must not be able to act with your session.";
        return Err(forbidden(
            "E_FOREIGN_ORIGIN",
            "the request did not come from a form of this console",
            why,
            "Open the console, and use its own form.",
        ));
    }
    let session = sign_in::session(&head.headers);
    match (is_change, head.uri.path()) {
        (false, "/console.css") => {
            return Ok(([(header::CONTENT_TYPE, "text/css")], include_str!("console.css")).into_response());
        }
        (false, "/icon.svg") => {
            return Ok(([(header::CONTENT_TYPE, "image/svg+xml")], include_str!("icon.svg")).into_response());
        }
        (false, sign_in::PATH) => return Ok(sign_in::form(head.uri.query(), None)),
        (true, sign_in::PATH) => {
            let form = fields(read_body(body, HTTP_MAX_SIGN_IN_BYTES, &uploads).await?.bytes());
            return pool.run(move |node| Ok(sign_in::submit(node, &head, &form))).await;
        }
        (true, "/sign-out") => return pool.run(move |node| sign_in::leave(node, &session)).await,
        _ => {}
    }
    let Some(user) = pool.run(move |node| node.session_user(&session)).await? else {
        let wanted =
            head.uri.path_and_query().map(|wanted| wanted.as_str()).filter(|wanted| !is_change && *wanted != "/");
        return Ok(Redirect::to(&link(sign_in::PATH, wanted.map(|wanted| ("then", wanted)))).into_response());
    };
    let body = read_body(body, HTTP_MAX_BODY_BYTES, &uploads).await?;
    pool.run(move |node| visit(node, user, &head, body.bytes())).await
}

fn visit(node: &Node, user: User, head: &Parts, body: &[u8]) -> Result<Response> {
    require_few(body.split(|byte| *byte == b'&').count())?;
    let visit = Visit {
        node,
        user,
        zone: node.time_zone()?,
        path: head.uri.path(),
        query: fields(head.uri.query().unwrap_or_default().as_bytes()),
        form: fields(body),
    };
    routes::route(&visit, head.method == Method::POST).or_else(|error| {
        let (status, refusal) = status_of(error);
        let content = maud::html! { (widgets::refusal(&refusal)) p { a href=(local(field(&visit.query, "then"))) { "Go back" } } };
        Ok((status, layout::page(&visit, "Not done", &content)).into_response())
    })
}

/// A browser always sends one of these with a POST, and a page cannot forge either.
fn is_from_elsewhere(headers: &HeaderMap) -> bool {
    let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    match (text("sec-fetch-site"), text("origin")) {
        (Some(site), _) => site != "same-origin",
        (None, Some(origin)) => origin.split_once("://").is_none_or(|(_, host)| Some(host) != text("host")),
        (None, None) => false,
    }
}
