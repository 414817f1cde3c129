//! A token signs in to a session cookie, which scripts cannot read and other sites cannot post with.

use super::{
    layout,
    visit::{field, link, local},
    widgets,
};
use crate::{
    channels::web::{fields, status_of},
    commands::Node,
    error::{Error, Result},
};
use axum::{
    http::{HeaderMap, StatusCode, header, request::Parts},
    response::{IntoResponse, Redirect, Response},
};
use budgets::CONSOLE_SESSION_SECONDS;
use maud::html;

pub(super) const PATH: &str = "/sign-in";
const COOKIE: &str = "mailda_session=";

/// Read as bytes, since a browser also sends the cookies of other sites on this host or domain, in any encoding.
pub(super) fn session(headers: &HeaderMap) -> String {
    let mut cookies =
        headers.get_all(header::COOKIE).iter().flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    let secret = cookies.find_map(|cookie| cookie.trim_ascii().strip_prefix(COOKIE.as_bytes()));
    String::from_utf8_lossy(secret.unwrap_or_default()).into()
}

pub(super) fn form(query: Option<&str>, error: Option<Error>) -> Response {
    let (status, refusal) = error.map(status_of).unzip();
    let query = fields(query.unwrap_or_default().as_bytes());
    let content = html! {
        @if let Some(refusal) = &refusal { (widgets::refusal(refusal)) }
        form.stack method="post" action=(link(PATH, field(&query, "then").map(|then| ("then", then)))) {
            label { "Your token" input type="password" name="token" autocomplete="current-password" required autofocus; }
            button.primary { "Sign in" }
        }
        p.quiet { "An administrator makes one with " code { "mailda token create EMAIL" } "." }
    };
    (status.unwrap_or(StatusCode::OK), layout::bare("Sign in to Mailda", &content)).into_response()
}

pub(super) fn submit(node: &Node, head: &Parts, form_fields: &[(String, String)]) -> Response {
    match node.sign_in(field(form_fields, "token").unwrap_or_default()) {
        Ok(secret) => {
            let is_https =
                head.headers.get(header::ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"https:"));
            let lasts = format!("{}{}", CONSOLE_SESSION_SECONDS.value(), if is_https { "; Secure" } else { "" });
            with_cookie(&secret, &lasts, local(field(&fields(head.uri.query().unwrap_or_default().as_bytes()), "then")))
        }
        Err(error) => form(head.uri.query(), Some(error)),
    }
}

pub(super) fn leave(node: &Node, session: &str) -> Result<Response> {
    if node.session_user(session)?.is_some() {
        node.sign_out(session)?;
    }
    Ok(with_cookie("", "0", PATH))
}

/// `Lax`, so that the link in a notice opens signed in. No GET changes anything.
fn with_cookie(secret: &str, max_age: &str, then: &str) -> Response {
    (
        [(header::SET_COOKIE, format!("{COOKIE}{secret}; Path=/; HttpOnly; SameSite=Lax; Max-Age={max_age}"))],
        Redirect::to(then),
    )
        .into_response()
}
