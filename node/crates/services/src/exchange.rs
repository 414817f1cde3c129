//! One request with its secrets in place. They leave here only on the wire.

use crate::{
    answers,
    answers::Expects,
    bodies,
    completions::Expected,
    fate::Fate,
    oauth,
    redaction::{HIDDEN, Hidden},
    signatures,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use budgets::{CALL_MAX_ANSWER_BYTES, CALL_MAX_REQUEST_BYTES, CALL_MAX_SHOWN_BYTES};
use contract::{
    Refusal,
    response::{Attempt, parts},
};
use mailda_base::error::{Result, conflict};
use mailda_directory::secrets;
use mailda_net::{web_client, web_client::Answer};
use mailda_store::Tx;
use mailda_versions::frozen::{
    connectors::{Encoding, Method},
    services::{Auth, Endpoint, Place},
};
use serde_json::Value;
use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};
use ureq::http::{Method as Verb, Request};
use url::Url;

pub struct Plan<'a> {
    pub method: Method,
    /// Encoded already, as the query is.
    pub path: String,
    pub query: String,
    pub body: Option<Value>,
    pub encoding: Encoding,
    /// Of two with one name, the later counts.
    pub headers: Vec<(String, String)>,
    pub key: Option<&'a str>,
    pub is_safe_to_repeat: bool,
    pub(crate) completion: Option<Expected>,
}

pub struct Exchange {
    request: Request<Vec<u8>>,
    /// The request without its secrets.
    shown: String,
    hidden: Hidden,
    oauth: Option<oauth::Client>,
    pub(crate) timeout: Duration,
    expects: Expects,
}

/// What came of one attempt.
pub struct Made {
    pub fate: Fate,
    pub attempt: Attempt,
}

fn unusable(name: &str, what: &str) -> mailda_base::error::Error {
    conflict(
        "secret_unusable",
        format!("the secret `{name}` {what}"),
        "The call cannot be made without it.",
        format!("mailda secret set {name}"),
    )
}

fn secret(tx: &Tx, name: &str) -> Result<String> {
    secrets::find(tx, name)?.ok_or_else(|| unusable(name, "is not set"))
}

fn cut(text: &str) -> String {
    let end = text.floor_char_boundary(CALL_MAX_SHOWN_BYTES.size());
    format!("{}{}", &text[..end], if end < text.len() { "…" } else { "" })
}

/// What came back, and the secrets that it may quote.
pub(crate) struct Sent {
    pub(crate) answer: Result<Answer, ureq::Error>,
    pub(crate) hidden: Hidden,
}

impl Exchange {
    pub fn new(tx: &Tx, endpoint: &Endpoint, plan: Plan) -> Result<Self> {
        let Plan { method, path, query, body, encoding, headers: own_headers, key, is_safe_to_repeat, completion } =
            plan;
        let media_type = body.as_ref().map(|_| match encoding {
            Encoding::Json => "application/json",
            Encoding::Form => "application/x-www-form-urlencoded",
        });
        let written = |body: Value| if encoding == Encoding::Form { bodies::form(&body) } else { body.to_string() };
        let body = body.map(written).unwrap_or_default();
        let bytes = path.len() + query.len() + body.len();
        if bytes > CALL_MAX_REQUEST_BYTES.size() {
            return Err(Refusal::over_budget(
                CALL_MAX_REQUEST_BYTES,
                format!("the request is {bytes} bytes"),
                "Shorten it with `truncate`.",
            )
            .into());
        }
        let mut hidden = Hidden::default();
        let url = joined(base_url(tx, endpoint, &mut hidden)?, &path, &query);
        let verb = match method {
            Method::Get => Verb::GET,
            Method::Post => Verb::POST,
            Method::Put => Verb::PUT,
            Method::Patch => Verb::PATCH,
            Method::Delete => Verb::DELETE,
        };
        let place = endpoint
            .secret_url()
            .map_or(url.to_string(), |_| format!("{HIDDEN}{path}{}{query}", if query.is_empty() { "" } else { "?" }));
        let shown = cut(format!("{verb} {place} {body}").trim_end());
        let mut headers = vec![("accept".to_string(), "application/json, */*;q=0.5".to_string())];
        headers.extend(key.map(|key| ("idempotency-key".into(), key.into())));
        headers.extend(media_type.map(|media_type| ("content-type".into(), media_type.into())));
        headers.extend(own_headers);
        let mut oauth = None;
        if let Some(auth) = endpoint.auth {
            let value = secret(tx, auth.secret())?;
            headers.extend(proof(tx, auth, &value, key.unwrap_or_default(), &body)?);
            hidden.add(&value);
            if let Auth::Oauth(declared) = auth {
                oauth = Some(oauth::Client::new(declared, &value));
            }
        }
        let headers = BTreeMap::from_iter(headers.into_iter().map(|(name, value)| (name.to_lowercase(), value)));
        let request =
            headers.into_iter().fold(Request::builder().method(verb).uri(url.as_str()), |request, (name, value)| {
                request.header(name, value)
            });
        let too_long = |_| {
            conflict(
                "parameter_unfit",
                "the request's URL is too long",
                "A server would refuse it.",
                "Shorten it with `truncate`.",
            )
        };
        Ok(Self {
            request: request.body(body.into_bytes()).map_err(too_long)?,
            shown,
            hidden,
            oauth,
            timeout: Duration::from_secs(endpoint.timeout_seconds),
            expects: Expects { is_safe_to_repeat, is_a_get: method == Method::Get, completion },
        })
    }

    pub fn is_a_get(&self) -> bool {
        self.expects.is_a_get
    }

    pub fn is_safe_to_repeat(&self) -> bool {
        self.expects.is_safe_to_repeat
    }

    /// What a model's answer could cost at worst, with that model's name and its daily limit.
    pub fn reservation(&self) -> Option<&crate::tokens::Reservation> {
        self.expects.completion.as_ref().map(|expected| &expected.reservation)
    }

    /// The longest that [`Self::make`] can take. With OAuth, that may be a stale token, a new one and the call again.
    pub fn longest(&self) -> Duration {
        self.timeout * if self.oauth.is_some() { 3 } else { 1 }
    }

    pub fn make(&self) -> Made {
        let began = Instant::now();
        match self.send(CALL_MAX_ANSWER_BYTES) {
            Ok(Sent { answer, hidden }) => self.conclude_hiding(&hidden, answer, began.elapsed()),
            Err(fault) => {
                let (request, milliseconds) = (self.shown.clone(), began.elapsed().as_millis() as u64);
                let attempt = parts::Attempt { request, status: None, answer: fault.in_words(), milliseconds };
                Made { fate: fault.fate(), attempt: attempt.into() }
            }
        }
    }

    pub(crate) fn send(&self, most_bytes: budgets::Budget) -> Result<Sent, oauth::Fault> {
        let send = |request, hidden| Sent { answer: web_client::call(request, self.timeout, most_bytes), hidden };
        let Some(client) = &self.oauth else { return Ok(send(self.request.clone(), self.hidden.clone())) };
        let send_with = |token: String| {
            let mut hidden = self.hidden.clone();
            hidden.add(&token);
            send(client.with_token(self.request.clone(), &token), hidden)
        };
        // A token can be revoked before it expires, and a call that was turned away has done nothing.
        let first = client.kept_token().map(send_with);
        match first.filter(|sent| !matches!(sent.answer, Ok(Answer { status: 401, .. }))) {
            Some(sent) => Ok(sent),
            None => client.new_token(self.timeout).map(send_with),
        }
    }

    /// As if it had been made, and had come to this.
    pub fn conclude(&self, answer: Result<Answer, ureq::Error>, took: Duration) -> Made {
        self.conclude_hiding(&self.hidden, answer, took)
    }

    pub(crate) fn conclude_hiding(&self, hidden: &Hidden, answer: Result<Answer, ureq::Error>, took: Duration) -> Made {
        let answer = answer.map(|answer| Answer { body: hidden.remove_from(&answer.body), ..answer });
        let (status, text) = match &answer {
            Ok(answer) => (Some(answer.status), cut(&String::from_utf8_lossy(&answer.body))),
            Err(error) => (None, answers::in_words(error)),
        };
        let attempt =
            parts::Attempt { request: self.shown.clone(), status, answer: text, milliseconds: took.as_millis() as u64 }
                .into();
        Made { fate: answers::fate(&self.expects, answer), attempt }
    }

    /// An attempt of which nothing more is known.
    pub fn lost(&self) -> Attempt {
        parts::Attempt {
            request: self.shown.clone(),
            status: None,
            answer: "it may have left: the Node stopped, or was restored".into(),
            milliseconds: 0,
        }
        .into()
    }
}

/// A call's price counts its secret once.
pub(crate) fn url_of(tx: &Tx, endpoint: &Endpoint) -> Result<Url> {
    tx.off_the_meter(|| base_url(tx, endpoint, &mut Hidden::default()))
}

fn base_url(tx: &Tx, endpoint: &Endpoint, hidden: &mut Hidden) -> Result<Url> {
    let (text, name) = match endpoint.url {
        Place::Written(text) => (text.clone(), "url"),
        Place::Secret { secret: name } => (secret(tx, name)?, name.as_str()),
    };
    let url = endpoint.read_url(&text).map_err(|what| unusable(name, what))?;
    if endpoint.secret_url().is_some() {
        hidden.add(&text);
    }
    Ok(url)
}

fn joined(mut url: Url, path: &str, query: &str) -> Url {
    if !path.is_empty() {
        url.set_path(&format!("{}{path}", url.path().trim_end_matches('/')));
    }
    let query = Vec::from_iter(url.query().into_iter().chain([query]).filter(|part| !part.is_empty())).join("&");
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    url.set_fragment(None);
    url
}

fn proof(tx: &Tx, auth: &Auth, secret: &str, id: &str, body: &str) -> Result<Vec<(String, String)>> {
    Ok(match auth {
        Auth::Bearer(_) => vec![("authorization".into(), format!("Bearer {secret}"))],
        Auth::Basic(_) => vec![("authorization".into(), format!("Basic {}", STANDARD.encode(secret)))],
        Auth::Header { name, .. } => vec![(name.clone(), secret.into())],
        // Its token is had when the call is made, outside any transaction.
        Auth::Oauth(_) => Vec::new(),
        Auth::Sign(name) => {
            let time = tx.now.seconds().to_string();
            let signature = signatures::sign(secret, id, &time, body.as_bytes());
            let signature = signature.ok_or_else(|| unusable(name, "is not `whsec_` and a key in base 64"))?;
            vec![
                ("webhook-id".into(), id.into()),
                ("webhook-timestamp".into(), time),
                ("webhook-signature".into(), signature),
            ]
        }
    })
}
