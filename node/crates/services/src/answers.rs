//! What an answer, or the lack of one, means for the run that asked.

use crate::{
    completions,
    completions::Expected,
    fate::{Fate, refusal},
    json,
};
use budgets::CALL_MAX_ANSWER_BYTES;
use butler_ast::wording::excerpt;
use mailda_base::clock::Time;
use mailda_language::value::Value;
use mailda_net::web_client::Answer;
use std::{
    io::ErrorKind,
    time::{Duration, SystemTime},
};
use ureq::{Error, Timeout};

/// What was asked, as far as that bears on the meaning of an answer.
pub(crate) struct Expects {
    pub(crate) is_safe_to_repeat: bool,
    pub(crate) is_a_get: bool,
    pub(crate) completion: Option<Expected>,
}

/// The library's own words can hold the URL, which may be a secret.
pub(crate) fn in_words(error: &Error) -> String {
    match error {
        Error::Timeout(Timeout::Resolve | Timeout::Connect) => "it could not be reached in time".into(),
        Error::Timeout(_) | Error::BodyStalled => "it did not answer in time".into(),
        Error::HostNotFound => "its host was not found".into(),
        Error::BodyExceedsLimit(_) => format!("its answer is over {CALL_MAX_ANSWER_BYTES}"),
        Error::Io(error) => error.to_string(),
        Error::Rustls(error) => error.to_string(),
        Error::ConnectionFailed | Error::ConnectProxyFailed(_) => "no connection could be made".into(),
        _ => "its answer is not HTTP that can be read".into(),
    }
}

fn never_left(error: &Error) -> bool {
    let is_distrusted = |error: &rustls::Error| matches!(error, rustls::Error::InvalidCertificate(_));
    match error {
        Error::Timeout(Timeout::Resolve | Timeout::Connect)
        | Error::HostNotFound
        | Error::ConnectionFailed
        | Error::ConnectProxyFailed(_) => true,
        Error::Rustls(error) => is_distrusted(error),
        Error::Io(error) => {
            // The resolver's failure has no kind of its own.
            let is_unresolved = error.to_string().starts_with("failed to lookup address");
            let is_unreachable = matches!(error.kind(), ErrorKind::ConnectionRefused | ErrorKind::AddrNotAvailable);
            is_unresolved
                || is_unreachable
                || error.get_ref().and_then(|inner| inner.downcast_ref()).is_some_and(is_distrusted)
        }
        _ => false,
    }
}

pub(crate) fn fate(expects: &Expects, answer: Result<Answer, Error>) -> Fate {
    let again = |what: String, after, was_sent| Fate::TryAgain {
        refusal: refusal("service_unavailable", what, "Retry the run once the service is back."),
        after,
        was_sent,
    };
    let doubtful = |what: String, if_safe: Fate| if expects.is_safe_to_repeat { if_safe } else { Fate::unknown(&what) };
    let unreadable = |what: String| {
        let refusal =
            refusal("answer_unreadable", &what, "Call an operation that answers with less, or with plain JSON.");
        doubtful(what, Fate::Failed { refusal, tokens: None })
    };
    let answer = match answer {
        Ok(answer) => answer,
        Err(error) if never_left(&error) => return again(in_words(&error), None, false),
        Err(error @ Error::BodyExceedsLimit(_)) => return unreadable(in_words(&error)),
        Err(error) => return doubtful(in_words(&error), again(in_words(&error), None, true)),
    };
    let said = format!("it answered {} {}", answer.status, excerpt(&String::from_utf8_lossy(&answer.body)))
        .trim_end()
        .to_string();
    let failed = |fix| Fate::Failed { refusal: refusal("call_failed", &said, fix), tokens: Some(0) };
    let moved = || failed("No redirect is followed. Give the document the URL that it leads to.");
    match (answer.status, &expects.completion) {
        (200..=299, None) => read(&answer).map_or_else(unreadable, |value| Fate::Answered { value, tokens: None }),
        (200..=299, Some(expected)) => completions::read(expected, &answer.body),
        (404, _) if expects.is_a_get => Fate::Answered { value: Value::Null, tokens: None },
        (429 | 503, _) => again(said, retry_after(&answer), false),
        (500.., _) => doubtful(said.clone(), again(said, retry_after(&answer), true)),
        // These two are how a form says that it is done.
        (302 | 303, _) => doubtful(said.clone(), moved()),
        (300..=399, _) => moved(),
        (400 | 422, Some(_)) => failed(
            "If it names a parameter, settle that in the Model's `token_limit`, \
             `omit_temperature` or `response_format`.",
        ),
        _ => failed("Mend the document, its secret or the call, and retry the run."),
    }
}

/// Seconds, or a date.
fn retry_after(answer: &Answer) -> Option<Duration> {
    let text = answer.headers.get("retry-after")?.to_str().ok()?.trim();
    let until = || {
        Some(
            Time::from_seconds(jiff::fmt::rfc2822::parse(text).ok()?.timestamp().as_second())
                .since(SystemTime::now().into()),
        )
    };
    text.parse().ok().map(Duration::from_secs).or_else(until)
}

fn read(answer: &Answer) -> Result<Value, String> {
    let text = str::from_utf8(&answer.body).map_err(|_| "its answer is not UTF-8 text")?.trim_start_matches('\u{feff}');
    let media_type = answer.headers.get("content-type").and_then(|value| value.to_str().ok()).unwrap_or_default();
    let is_json = media_type.split(';').next().unwrap_or_default().trim().to_lowercase().ends_with("json");
    if is_json && !text.trim().is_empty() {
        json::read(text).map_err(|what| format!("its answer {what}"))
    } else {
        Ok(text.into())
    }
}
