//! The rating page, which is the only one that a stranger can use. It shows nothing of the case.

use crate::{
    Console,
    fields::{Fields, Form},
    layout, widgets,
};
use axum::{
    body::Body,
    http::{Method, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use budgets::{RATING_MAX_COMMENT_CHARS, RATING_MAX_FORM_BYTES, RATING_MAX_REQUESTS_PER_MINUTE};
use contract::names::RATING_PATH;
use mailda_base::error::{Error, Result};
use mailda_commands::Node;
use mailda_web::web::{read_body, status_of};
use maud::{Markup, html};
use parking_lot::Mutex;
use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

const TITLE: &str = "How did we do?";
const SCORES: [(u8, &str); 5] = [(5, "Very good"), (4, "Good"), (3, "All right"), (2, "Bad"), (1, "Very bad")];
const MINUTE: Duration = Duration::from_secs(60);

/// When the current minute began, and each link's requests in it. Behind a proxy every client has one address, so
/// only its link tells a customer from a stranger.
#[derive(Clone, Default)]
pub struct RatingRequests(Arc<Mutex<Option<Minute>>>);

struct Minute {
    began: Instant,
    counts: HashMap<String, u64>,
}

impl RatingRequests {
    fn admit(&self, link: &str) -> bool {
        let mut current = self.0.lock();
        current.take_if(|minute| minute.began.elapsed() >= MINUTE);
        let minute = current.get_or_insert_with(|| Minute { began: Instant::now(), counts: HashMap::new() });
        let count = minute.counts.entry(link.into()).or_default();
        *count += 1;
        *count <= RATING_MAX_REQUESTS_PER_MINUTE.value()
    }
}

fn page(status: StatusCode, title: &str, content: &Markup) -> Response {
    (status, [("x-robots-tag", "noindex")], layout::signed_out(title, content)).into_response()
}

fn refused(error: Error, form: &Markup) -> Response {
    let (status, refusal) = status_of(error);
    page(status, TITLE, &html! { (widgets::refusal(&refusal)) (form) })
}

pub(crate) async fn answer(console: &Console, head: Parts, body: Body) -> Response {
    let answered = async {
        let link = head.uri.path().strip_prefix(RATING_PATH).unwrap_or_default().to_string();
        // A wrong link costs one read, as a wrong session does, and is neither counted nor read any further.
        let link = console.pool.run(move |node| node.check_rating_link(&link).map(|()| link)).await?;
        if !console.rating_requests.admit(&link) {
            return Ok(too_many_requests());
        }
        // Mail scanners follow links, so only a button rates.
        if head.method != Method::POST {
            return Ok(page(StatusCode::OK, TITLE, &form("")));
        }
        let body = read_body(body, RATING_MAX_FORM_BYTES, &console.uploads).await?;
        console.pool.run(move |node| rate(node, &link, &Form::read(&head, body.bytes())?.fields)).await
    };
    answered.await.unwrap_or_else(|error| refused(error, &html! {}))
}

fn too_many_requests() -> Response {
    let words = html! { p { "This link has been opened very often. Please try again in a minute." } };
    let wait = [(header::RETRY_AFTER, MINUTE.as_secs().to_string())];
    (wait, page(StatusCode::TOO_MANY_REQUESTS, TITLE, &words)).into_response()
}

fn rate(node: &Node, link: &str, typed: &Fields) -> Result<Response> {
    let comment = typed.text("comment");
    Ok(match node.rate(link, typed.text("score").parse().unwrap_or(0), comment) {
        Ok(()) => page(StatusCode::OK, "Thank you", &html! { p { "Your rating has reached the team." } }),
        Err(error) => refused(error, &form(comment)),
    })
}

fn form(comment: &str) -> Markup {
    html! {
        form.stack.rating method="post" {
            label {
                "Would you like to tell us more? You need not."
                textarea name="comment" rows="4" maxlength=(RATING_MAX_COMMENT_CHARS.value()) dir="auto" {
                    "\n" (comment)
                }
            }
            p { "Choose one to send your rating." }
            @for (score, words) in SCORES {
                button name="score" value=(score) { span aria-hidden="true" { ("★".repeat(score.into())) } (words) }
            }
        }
    }
}
