//! What the API and the console share of HTTP: reading a request, and the status of an error.

use crate::uploads::{NoMemory, Share, Uploads};
use axum::{
    body::{Body, HttpBody},
    http::StatusCode,
};
use budgets::{Budget, HTTP_MAX_BUFFERED_BYTES, HTTP_MAX_ITEMS, HTTP_REQUEST_SECONDS};
use contract::Refusal;
use mailda_base::error::{Error, Result, conflict, invalid};
use std::{future::poll_fn, pin::Pin};

const BUSY: &str = "E_BUSY";

/// A request's body, which counts against the shared memory until it is dropped.
pub struct WholeBody {
    bytes: Vec<u8>,
    _share: Option<Share>,
}

impl WholeBody {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

pub fn fields(encoded: &[u8]) -> Vec<(String, String)> {
    url::form_urlencoded::parse(encoded).into_owned().collect()
}

/// An item takes many times more memory once it is parsed than it did as text, so items are counted first.
pub fn require_few(items: usize) -> Result {
    if items > HTTP_MAX_ITEMS.size() {
        return Err(
            Refusal::over_budget(HTTP_MAX_ITEMS, format!("the request has {items} items"), "Send fewer.").into()
        );
    }
    Ok(())
}

/// The keys and values inside a JSON text, by the mark before each. An empty list or object counts once more.
pub fn json_items(json: &[u8]) -> usize {
    let mut bytes = json.iter();
    let mut is_in_string = false;
    let mut items = 0;
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => _ = bytes.next(),
            b'[' | b'{' | b',' | b':' if !is_in_string => items += 1,
            _ => {}
        }
    }
    items
}

pub async fn read_body(body: Body, limit: Budget, uploads: &Uploads) -> Result<WholeBody> {
    let too_slow = |_| {
        invalid(
            "E_BAD_REQUEST",
            format!("the body took longer than {HTTP_REQUEST_SECONDS}"),
            "A slow request holds a connection.",
            "Send it at once.",
        )
    };
    tokio::time::timeout(HTTP_REQUEST_SECONDS.duration(), collect(body, limit, uploads)).await.map_err(too_slow)?
}

async fn collect(mut body: Body, limit: Budget, uploads: &Uploads) -> Result<WholeBody> {
    let too_large = || Error::from(Refusal::over_budget(limit, "the body is too large or was cut short", "Send less."));
    if body.size_hint().lower() > limit.value() {
        return Err(too_large());
    }
    // A body that has lost its memory is still read to its end, or its sender might not hear why.
    let mut upload = Ok(uploads.begin());
    let mut total = 0;
    while let Some(frame) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await {
        let Ok(data) = frame.map_err(|_| too_large())?.into_data() else { continue };
        total += data.len();
        if total > limit.size() {
            return Err(too_large());
        }
        upload = upload.and_then(|mut upload| upload.push(&data).map(|()| upload));
    }
    let (bytes, share) = upload.and_then(|upload| upload.finish()).map_err(|NoMemory| {
        let why = format!("Large bodies share {HTTP_MAX_BUFFERED_BYTES}, and the one that stalls gives way.");
        conflict(BUSY, "too many large requests are arriving", &why, "Send it again.")
    })?;
    Ok(WholeBody { bytes, _share: share })
}

/// The status of an error, and the error as a refusal.
pub fn status_of(error: Error) -> (StatusCode, Refusal) {
    let has_failed = matches!(error, Error::Failed(_)) || error.is_key_fault();
    let mut refusal = error.into_refusal();
    if has_failed {
        tracing::error!(error = refusal.what, "a request failed");
        // The cause names hosts, accounts and files, and the caller may be anyone.
        refusal.what = "the Node cannot use its store just now, and its log says why".into();
    }
    if has_failed || refusal.code == BUSY {
        return (StatusCode::SERVICE_UNAVAILABLE, refusal);
    }
    (StatusCode::from_u16(refusal.kind.status()).unwrap_or(StatusCode::UNPROCESSABLE_ENTITY), refusal)
}
