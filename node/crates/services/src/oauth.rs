//! OAuth 2's client credentials. Each process keeps its tokens in memory, and nowhere else.

use crate::{
    answers,
    bodies::{encoded, form},
    fate::{Fate, refusal},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use budgets::{CALL_MAX_ANSWER_BYTES, CALL_TOKEN_MARGIN_SECONDS, CALL_TOKEN_SECONDS};
use butler_ast::wording::excerpt;
use mailda_net::{web_client, web_client::Answer};
use mailda_versions::frozen::services::Oauth;
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};
use ureq::http::{HeaderName, HeaderValue, Request, header::AUTHORIZATION};

/// By how they were asked for: each token, and when it is to be renewed.
static TOKENS: Mutex<BTreeMap<Asking, (String, Instant)>> = Mutex::new(BTreeMap::new());

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Asking {
    url: String,
    basic: Option<String>,
    body: String,
}

pub(crate) struct Client {
    asking: Asking,
    /// `None` for a bearer token.
    header: Option<HeaderName>,
}

/// Why there is no token. The call itself has not left.
pub(crate) struct Fault {
    what: String,
    may_pass: bool,
}

impl Fault {
    pub(crate) fn in_words(&self) -> String {
        format!("no token could be had: {}", self.what)
    }

    pub(crate) fn fate(&self) -> Fate {
        if self.may_pass {
            let refusal = refusal("service_unavailable", self.in_words(), "Retry the run once the service is back.");
            return Fate::TryAgain { refusal, after: None, was_sent: false };
        }
        let fix = "Mend `auth.oauth` or its secret, and retry the run.";
        Fate::Failed { refusal: refusal("call_failed", self.in_words(), fix), tokens: Some(0) }
    }
}

impl Client {
    pub(crate) fn new(oauth: &Oauth, secret: &str) -> Self {
        let mut body = json!({"grant_type": "client_credentials", "scope": oauth.scope});
        let pair = format!("{}:{}", encoded(&oauth.client_id), encoded(secret));
        if !oauth.basic {
            (body["client_id"], body["client_secret"]) = (oauth.client_id.as_str().into(), secret.into());
        }
        let basic = oauth.basic.then(|| format!("Basic {}", STANDARD.encode(pair)));
        let asking = Asking { url: oauth.token_url.clone(), basic, body: form(&body) };
        Self { asking, header: oauth.header.as_ref().and_then(|name| name.parse().ok()) }
    }

    /// One that is not about to expire.
    pub(crate) fn kept_token(&self) -> Option<String> {
        let mut tokens = TOKENS.lock();
        tokens.retain(|_, (_, renewal)| Instant::now() < *renewal);
        tokens.get(&self.asking).map(|(token, _)| token.clone())
    }

    pub(crate) fn new_token(&self, timeout: Duration) -> Result<String, Fault> {
        let Asking { url, basic, body } = &self.asking;
        let headers = [("accept", "application/json"), ("content-type", "application/x-www-form-urlencoded")];
        let headers = headers.into_iter().chain(basic.as_deref().map(|basic| ("authorization", basic)));
        let request = headers.fold(Request::post(url), |request, (name, value)| request.header(name, value));
        let asked_at = Instant::now();
        TOKENS.lock().remove(&self.asking);
        let answer = request.body(body.clone().into_bytes()).map_err(ureq::Error::from);
        let answer = answer.and_then(|request| web_client::call(request, timeout, CALL_MAX_ANSWER_BYTES));
        let (token, life) = read(&answer.map_err(|error| Fault { what: answers::in_words(&error), may_pass: true })?)?;
        if let Some(renewal) = asked_at.checked_add(life.saturating_sub(CALL_TOKEN_MARGIN_SECONDS.duration())) {
            TOKENS.lock().insert(self.asking.clone(), (token.clone(), renewal));
        }
        Ok(token)
    }

    pub(crate) fn with_token(&self, mut request: Request<Vec<u8>>, token: &str) -> Request<Vec<u8>> {
        let value = if self.header.is_some() { token.into() } else { format!("Bearer {token}") };
        let name = self.header.clone().unwrap_or(AUTHORIZATION);
        request.headers_mut().extend(HeaderValue::try_from(value).map(|value| (name, value)));
        request
    }
}

/// Only an error's code is repeated, since its other words may quote the secret.
fn read(answer: &Answer) -> Result<(String, Duration), Fault> {
    let said: Value = serde_json::from_slice(&answer.body).unwrap_or_default();
    let is_fit = |token: &&str| !token.is_empty() && token.chars().all(|mark| mark.is_ascii_graphic());
    if let (200, Some(token)) = (answer.status, said["access_token"].as_str().filter(is_fit)) {
        let seconds = said["expires_in"].as_u64().or_else(|| said["expires_in"].as_str()?.parse().ok());
        return Ok((token.into(), seconds.map_or(CALL_TOKEN_SECONDS.duration(), Duration::from_secs)));
    }
    let code = said["error"].as_str().filter(|code| code.chars().all(|mark| mark.is_ascii_lowercase() || mark == '_'));
    let what = format!("`token_url` answered {} {}", answer.status, excerpt(code.unwrap_or("without one")));
    Err(Fault { what, may_pass: matches!(answer.status, 429 | 500..) })
}
