//! The HTTP client that `oauth2` and `openidconnect` are given.
//!
//! Those libraries read an answer strictly, and providers are careless, so each answer is put into the standard's form.

use crate::{fault::Fault, web_client};
use budgets::{
    OAUTH_MAX_ANSWER_BYTES, OAUTH_TIMEOUT_SECONDS, OAUTH_USUAL_INTERVAL_SECONDS, OAUTH_USUAL_LIFETIME_SECONDS,
};
use oauth2::{ErrorResponse, HttpRequest, HttpResponse, RequestTokenError, http::StatusCode};
use serde_json::{Map, Value};
use url::Url;

const TEXT_FIELDS: [&str; 7] =
    ["access_token", "device_code", "error", "error_description", "id_token", "refresh_token", "user_code"];
const NUMBER_FIELDS: [&str; 2] = ["expires_in", "interval"];

/// Gives the status and the JSON of an answer, whatever its `Content-Type`. A body that is not JSON is given as null.
pub fn call_json(request: HttpRequest) -> Result<(u16, Value), Fault> {
    if !Url::parse(&request.uri().to_string()).is_ok_and(|url| web_client::is_encrypted_or_local(&url)) {
        return Err(Fault::failure("the provider names an endpoint that is not HTTPS"));
    }
    let answer =
        web_client::call(request, OAUTH_TIMEOUT_SECONDS.duration(), OAUTH_MAX_ANSWER_BYTES).map_err(Fault::failure)?;
    Ok((answer.status, serde_json::from_slice(&answer.body).unwrap_or_default()))
}

/// Calls a token endpoint or a device authorization endpoint.
pub fn call_endpoint(request: HttpRequest) -> Result<HttpResponse, Fault> {
    let (status, answer) = call_json(request)?;
    standard_response(status, &answer)
}

/// What one of those endpoints would have answered if it kept to the standard.
pub fn standard_response(status: u16, answer: &Value) -> Result<HttpResponse, Fault> {
    let fields = standard_fields(answer);
    let status = match status {
        // Some providers report an error with status 200.
        200 | 400 | 401 | 403 if fields.contains_key("error") => StatusCode::BAD_REQUEST,
        200 if answer.is_object() => StatusCode::OK,
        _ => return Err(Fault::failure(format!("it answered with status {status}, and not as OAuth does"))),
    };
    let mut response = HttpResponse::new(Value::Object(fields).to_string().into_bytes());
    *response.status_mut() = status;
    Ok(response)
}

/// Only the fields that a Node reads are kept, so that a mistake in any other does no harm.
fn standard_fields(answer: &Value) -> Map<String, Value> {
    let text = |key: &str| answer[key].as_str().filter(|text| !text.is_empty());
    let mut fields = Map::new();
    fields.insert("token_type".into(), "bearer".into());
    fields.insert("expires_in".into(), OAUTH_USUAL_LIFETIME_SECONDS.value().into());
    fields.insert("interval".into(), OAUTH_USUAL_INTERVAL_SECONDS.value().into());
    for key in TEXT_FIELDS {
        fields.extend(text(key).map(|text| (key.into(), text.into())));
    }
    for key in NUMBER_FIELDS {
        // Microsoft quotes its numbers.
        let number = answer[key].as_u64().or_else(|| text(key)?.parse().ok());
        fields.extend(number.map(|number| (key.into(), number.into())));
    }
    // Google has its own name for this, and some providers leave out the scheme, since a person types the address.
    if let Some(page) = text("verification_uri").or(text("verification_url")) {
        let scheme = if page.contains("://") { "" } else { "https://" };
        fields.insert("verification_uri".into(), format!("{scheme}{page}").into());
    }
    fields
}

/// Why a request failed. `of_error` judges an error that the provider reported as OAuth prescribes.
pub fn fault<E: ErrorResponse>(error: RequestTokenError<Fault, E>, of_error: impl FnOnce(E) -> Fault) -> Fault {
    match error {
        RequestTokenError::ServerResponse(error) => of_error(error),
        RequestTokenError::Request(fault) => fault,
        RequestTokenError::Parse(error, _) => Fault::failure(format!("its answer cannot be read: {error}")),
        RequestTokenError::Other(words) => Fault::failure(words),
    }
}
