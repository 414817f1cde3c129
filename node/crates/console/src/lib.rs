//! The console: pages rendered on the server, which call the same commands as every other channel. Every page works
//! without the script in `assets/script`, which saves drafts as they are typed and updates a page in place.

#[macro_use]
extern crate mailda_pages;

mod account;
mod assets;
mod cards;
mod case;
mod composer;
mod customers;
mod drafts;
mod files;
mod inbox;
mod layout;
mod lists;
mod moments;
mod outcomes;
mod rating;
mod reports;
mod routes;
mod second_factor;
mod sign_in;
mod targets;
mod views;
mod waiting;

use axum::{
    extract::Request,
    http::{HeaderMap, HeaderValue, Method, header},
    response::{IntoResponse, Response},
};
use budgets::{CONSOLE_MAX_FORM_BYTES, HTTP_MAX_SIGN_IN_BYTES, HTTP_UNMETERED_BYTES};
use fields::Form;
use mailda_base::error::{Result, forbidden};
use mailda_pages::{fields, guard, visit, widgets, words};
use mailda_web::{
    pool::Pool,
    uploads::Uploads,
    web::{read_body, status_of},
};
pub use rating::RatingRequests;
pub use sign_in::with_session;
use std::sync::Arc;

const GUARDS: [(header::HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self'; \
         frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

#[derive(Clone)]
pub struct Console {
    pub pool: Arc<Pool>,
    /// Anyone can ask for a password to be hashed, and that must not hold up staff.
    pub sign_in_pool: Arc<Pool>,
    /// A provider of single sign-on may hang, and that must not keep out whoever has a password.
    pub provider_pool: Arc<Pool>,
    pub uploads: Uploads,
    pub rating_requests: RatingRequests,
}

impl Console {
    pub async fn handle(self, request: Request) -> Response {
        let mut response = self.answer(request).await.unwrap_or_else(|error| {
            let (status, refusal) = status_of(error);
            let content = maud::html! { (widgets::refusal(&refusal)) p { a href="/" { "Go to the inbox" } } };
            (status, layout::signed_out("Not done", &content)).into_response()
        });
        for (name, value) in GUARDS {
            response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
        }
        response
    }

    async fn answer(self, request: Request) -> Result<Response> {
        let (head, body) = request.into_parts();
        let is_change = !matches!(head.method, Method::GET | Method::HEAD);
        if is_change && (head.method != Method::POST || is_from_elsewhere(&head.headers)) {
            let what = "the request did not come from a form of this console";
            let why = "Another site must not be able to act with your session.";
            return Err(forbidden("E_FOREIGN_ORIGIN", what, why, "Open the console, and use its own form."));
        }
        if let Some(asset) = assets::find(head.uri.path()) {
            return Ok(asset);
        }
        if head.uri.path().starts_with(contract::names::RATING_PATH) {
            return Ok(rating::answer(&self, head, body).await);
        }
        if sign_in::is_sign_in_path(head.uri.path()) {
            let body = read_body(body, HTTP_MAX_SIGN_IN_BYTES, &self.uploads).await?;
            let pool = if sign_in::asks_the_provider(head.uri.path()) { self.provider_pool } else { self.sign_in_pool };
            return pool.run(move |node| sign_in::answer(node, &head, Form::read(&head, body.bytes())?.fields)).await;
        }
        let session = sign_in::session(&head.headers);
        let session = self.pool.run(move |node| node.session(&session)).await?;
        let Some(user) = session.filter(|it| !it.needs_second_factor).map(|it| it.user) else {
            if !is_change {
                return Ok(sign_in::redirect_to_sign_in(&head));
            }
            let body = read_body(body, HTTP_UNMETERED_BYTES, &self.uploads).await.ok();
            return Ok(sign_in::session_ended(&head, body.and_then(|body| Form::read(&head, body.bytes()).ok())));
        };
        let body = read_body(body, CONSOLE_MAX_FORM_BYTES, &self.uploads).await?;
        self.pool.run(move |node| routes::answer(visit::Visit::new(node, &user, &head, body.bytes())?, is_change)).await
    }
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
