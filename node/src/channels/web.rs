//! What the API and the console share of HTTP: reading a request, and the status of an error.

use crate::error::{Error, Result, invalid};
use axum::{
    body::{Body, Bytes, HttpBody},
    http::StatusCode,
};
use budgets::{Budget, HTTP_REQUEST_SECONDS};
use contract::Refusal;

pub(super) fn fields(encoded: &[u8]) -> Vec<(String, String)> {
    url::form_urlencoded::parse(encoded).into_owned().collect()
}

pub(super) async fn read_body(body: Body, limit: Budget) -> Result<Bytes> {
    let too_large = || Error::from(Refusal::over_budget(limit, "the body is too large or was cut short", "Send less."));
    if body.size_hint().lower() > limit.value() {
        return Err(too_large());
    }
    let too_slow = |_| {
        invalid(
            "E_BAD_REQUEST",
            format!("the body took longer than {HTTP_REQUEST_SECONDS}"),
            "A slow request holds a connection.",
            "Send it at once.",
        )
    };
    tokio::time::timeout(HTTP_REQUEST_SECONDS.duration(), axum::body::to_bytes(body, limit.size()))
        .await
        .map_err(too_slow)?
        .map_err(|_| too_large())
}

/// The status of an error, and the error as a refusal.
pub(super) fn status_of(error: Error) -> (StatusCode, Refusal) {
    let status = match &error {
        Error::Refused(refusal) => {
            StatusCode::from_u16(refusal.kind.status()).unwrap_or(StatusCode::UNPROCESSABLE_ENTITY)
        }
        Error::Failed(failure) => {
            tracing::error!(error = %failure, "a request failed");
            StatusCode::SERVICE_UNAVAILABLE
        }
    };
    (status, error.into_refusal())
}
