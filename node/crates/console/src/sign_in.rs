//! The ways in: a password, an invitation, an OpenID provider and a token. Each gives a session cookie, which scripts
//! cannot read and other sites cannot post with.

use crate::{
    fields,
    fields::{Fields, Form},
    layout, second_factor,
    visit::link,
    widgets,
};
use axum::{
    http::{HeaderMap, Method, StatusCode, header, request::Parts},
    response::{IntoResponse, Redirect, Response},
};
use budgets::{CONSOLE_SESSION_SECONDS, PASSWORD_MIN_CHARS, SIGN_IN_PROVIDER_SECONDS};
use contract::{
    RefusalKind,
    names::{INVITATION_PATH, OIDC_RETURN_PATH},
};
use mailda_base::error::{Error, Result};
use mailda_commands::Node;
use mailda_web::web::status_of;
use maud::{Markup, html};

const PATH: &str = "/sign-in";
const PROVIDER_PATH: &str = "/sign-in/provider";
const SESSION: &str = "mailda_session";
const PROVIDER_STATE: &str = "mailda_errand";

pub(crate) fn session(headers: &HeaderMap) -> String {
    fields::cookie(headers, SESSION)
}

pub(crate) fn is_sign_in_path(path: &str) -> bool {
    [PATH, PROVIDER_PATH, OIDC_RETURN_PATH, second_factor::SET_UP_PATH, "/sign-out"].contains(&path)
        || path.starts_with(INVITATION_PATH)
}

pub(crate) fn asks_the_provider(path: &str) -> bool {
    [PROVIDER_PATH, OIDC_RETURN_PATH].contains(&path)
}

/// `Lax`, so that the link in a notice opens signed in. No GET changes anything.
fn with_cookie(headers: &HeaderMap, name: &str, value: &str, seconds: u64, then: &str) -> Response {
    let secure = if fields::is_https(headers) { "; Secure" } else { "" };
    let cookie = format!("{name}={value}; Path=/; HttpOnly; SameSite=Lax; Max-Age={seconds}{secure}");
    ([(header::SET_COOKIE, cookie)], Redirect::to(then)).into_response()
}

pub fn with_session(headers: &HeaderMap, secret: &str, then: &str) -> Response {
    with_cookie(headers, SESSION, secret, CONSOLE_SESSION_SECONDS.value(), then)
}

/// A place that a request named, if it is a page of this console. Otherwise the home page.
fn local(place: &str) -> &str {
    let is_ours = place.starts_with('/')
        && !place.starts_with("//")
        && place.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_ours { place } else { "/" }
}

fn sign_in_link(head: &Parts) -> String {
    let wanted = head.uri.path_and_query().map(|wanted| wanted.as_str()).filter(|wanted| *wanted != "/");
    link(PATH, wanted.map(|wanted| ("then", wanted)))
}

pub(crate) fn redirect_to_sign_in(head: &Parts) -> Response {
    Redirect::to(&sign_in_link(head)).into_response()
}

/// For a form that came with no session. It can be sent again as it was, unless it was too large to read.
pub(crate) fn session_ended(head: &Parts, form: Option<Form>) -> Response {
    let content = html! {
        div #notices {
            div.notice.warn role="alert" {
                "Your sign-in has ended, so nothing was done. "
                a href=(sign_in_link(head)) target="_blank" { "Sign in again in a new tab" }
                ", then come back and try again."
            }
        }
        @match form.filter(|form| form.files.is_empty()) {
            Some(Form { fields, .. }) => form.stack method="post" {
                @for (name, value) in fields.0.iter().filter(|(name, _)| !name.contains(
                    "password",
                ) && !name.contains("ecret")) {
                    input type="hidden" name=(name) value=(value);
                }
                (widgets::unsaved_text(&fields))
                button.primary { "Try again" }
            },
            None => p { "Your browser's Back button leads to what you wrote." },
        }
    };
    (StatusCode::UNAUTHORIZED, layout::signed_out("Sign in again", &content)).into_response()
}

pub(crate) fn answer(node: &Node, head: &Parts, form: Fields) -> Result<Response> {
    let query = Fields::of_query(head);
    let headers = &head.headers;
    let is_post = head.method == Method::POST;
    let then = local(query.text("then"));
    if let Some(secret) = head.uri.path().strip_prefix(INVITATION_PATH) {
        return welcome(node, head, secret, is_post.then_some(form));
    }
    let secret = session(headers);
    // A form of the page that asks for a password begins anew, whatever session there is.
    let is_new_sign_in = form.get("email").or(form.get("token")).is_some();
    match (head.uri.path(), node.session(&secret)?.filter(|_| !is_new_sign_in)) {
        (path @ (PATH | second_factor::SET_UP_PATH), Some(it)) if it.needs_second_factor || path != PATH => {
            return Ok(match (it.user.second_factor, it.needs_second_factor) {
                (false, _) => second_factor::set_up(node, &secret, &it.user, then, &form),
                (true, true) => second_factor::ask(node, &secret, then, &form),
                (true, false) if form.get("key").is_some() => second_factor::already_on(then),
                (true, false) => Redirect::to(then).into_response(),
            });
        }
        // The second half of a double click.
        (PATH, Some(_)) if form.get("code").is_some() => return Ok(Redirect::to(then).into_response()),
        (PATH, None) if form.get("code").is_some() => return sign_in_page(node, then, &form, None),
        _ => {}
    }
    let answered = match (head.uri.path(), is_post) {
        ("/sign-out", true) => node.sign_out(&session(headers)).map(|()| with_cookie(headers, SESSION, "", 0, PATH)),
        (PATH, true) => match form.get("token") {
            Some(token) => node.sign_in_by_token(token),
            None => node.sign_in_by_password(form.text("email"), form.text("password")),
        }
        .map(|secret| with_session(headers, &secret, then)),
        (PROVIDER_PATH, _) => node
            .leave_for_provider(then)
            .map(|(page, state)| with_cookie(headers, PROVIDER_STATE, &state, SIGN_IN_PROVIDER_SECONDS.value(), &page)),
        (OIDC_RETURN_PATH, _) if query.get("code").is_none() => Err(denied_by_provider()),
        (OIDC_RETURN_PATH, _) => node
            .sign_in_by_provider(&fields::cookie(headers, PROVIDER_STATE), query.text("state"), query.text("code"))
            .map(|(secret, then)| with_session(headers, &secret, &then)),
        _ => return sign_in_page(node, then, &form, None),
    };
    answered.or_else(|error| sign_in_page(node, then, &form, Some(error)))
}

fn denied_by_provider() -> Error {
    let refusal = RefusalKind::Unauthenticated.refusal(
        "E_PROVIDER_SIGN_IN",
        "single sign-on failed: the provider did not let you in",
        "The provider sent you back without signing you in.",
        "Try again, or ask an administrator.",
    );
    refusal.into()
}

pub(crate) fn sign_out_button() -> Markup {
    html! { form method="post" action="/sign-out" data-plain { button.link #sign-out { "Sign out" } } }
}

pub(crate) fn page(title: &str, error: Option<Error>, content: &Markup) -> Response {
    let (status, refusal) = error.map(status_of).unzip();
    let content = html! { @if let Some(refusal) = &refusal { (widgets::refusal(refusal)) } (content) };
    (status.unwrap_or(StatusCode::OK), layout::signed_out(title, &content)).into_response()
}

fn sign_in_page(node: &Node, then: &str, form: &Fields, error: Option<Error>) -> Result<Response> {
    let to = |path| link(path, Some(("then", then)).filter(|_| then != "/"));
    let content = html! {
        @if node.has_provider()? { a.button.primary href=(to(PROVIDER_PATH)) { "Use single sign-on" } }
        form.stack method="post" action=(to(PATH)) {
            label {
                "Your address"
                input type="text" inputmode="email" name="email" value=[form.get("email")] autocomplete="username"
                    autocapitalize="off" required autofocus;
            }
            label { "Password" input type="password" name="password" autocomplete="current-password" required; }
            button.primary { "Sign in" }
        }
        p.quiet { "No password, or forgotten it? An administrator can send you an invitation." }
        details open[form.get("token").is_some()] {
            summary { "Use a token" }
            form.stack method="post" action=(to(PATH)) {
                label { "Your token" input type="password" name="token" autocomplete="off" required; }
                button { "Sign in with the token" }
            }
        }
    };
    Ok(page("Sign in", error, &content))
}

pub(crate) fn new_password_field() -> Markup {
    html! {
        label {
            "New password"
            input type="password" name="password" autocomplete="new-password" minlength=(PASSWORD_MIN_CHARS.value())
                required;
            span.quiet { "At least " (PASSWORD_MIN_CHARS.value()) " characters." }
        }
    }
}

fn welcome(node: &Node, head: &Parts, secret: &str, form: Option<Fields>) -> Result<Response> {
    let accept = |form: &Fields| {
        node.accept_invitation(secret, form.text("password")).or_else(|error| match node.invited_user(secret) {
            Ok(_) => Err(error),
            // The first half of a double click has used the link up, and has set this very password.
            Err(_) => node.sign_in_by_password(form.text("email"), form.text("password")).map_err(|_| error),
        })
    };
    let error = match form.as_ref().map(accept) {
        Some(Ok(session)) => return Ok(with_session(&head.headers, &session, "/")),
        refused => refused.and_then(Result::err),
    };
    let user = match node.invited_user(secret) {
        Ok(user) => user,
        Err(error) => return sign_in_page(node, "/", &Fields::default(), Some(error)),
    };
    let content = html! {
        form.stack method="post" {
            label { "Your address" input name="email" value=(user.email) autocomplete="username" readonly; }
            (new_password_field())
            button.primary { "Save and sign in" }
        }
    };
    Ok(page("Choose your password", error, &content))
}
