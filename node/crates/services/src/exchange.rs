//! One request with its secrets in place. They leave here only on the wire.

use crate::{
    answers,
    answers::Expects,
    completions::Expected,
    fate::Fate,
    hidden::{HIDDEN, Hidden},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use budgets::{CALL_MAX_ANSWER_BYTES, CALL_MAX_REQUEST_BYTES, CALL_MAX_SHOWN_BYTES};
use contract::{
    Refusal,
    response::{Attempt, parts},
};
use hmac::{Hmac, KeyInit, Mac};
use mailda_base::error::{Result, conflict};
use mailda_directory::secrets;
use mailda_net::{web_client, web_client::Answer};
use mailda_store::Tx;
use mailda_versions::frozen::{
    connectors::Method,
    services::{Auth, Endpoint, Place},
};
use serde_json::Value;
use sha2::Sha256;
use std::time::{Duration, Instant};
use ureq::http::{Method as Verb, Request};
use url::Url;

pub struct Plan<'a> {
    pub method: Method,
    /// Encoded already, as the query is.
    pub path: String,
    pub query: String,
    pub body: Option<Value>,
    pub key: Option<&'a str>,
    pub is_safe_to_repeat: bool,
    pub(crate) completion: Option<Expected>,
}

pub struct Exchange {
    request: Request<Vec<u8>>,
    /// The request without its secrets.
    shown: String,
    hidden: Hidden,
    pub timeout: Duration,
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

impl Exchange {
    pub fn new(tx: &Tx, endpoint: &Endpoint, plan: Plan) -> Result<Self> {
        let Plan { method, path, query, body, key, is_safe_to_repeat, completion } = plan;
        let body = body.map(|body| body.to_string()).unwrap_or_default();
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
        headers.extend((!body.is_empty()).then(|| ("content-type".into(), "application/json".into())));
        if let Some(auth) = endpoint.auth {
            let value = secret(tx, auth.secret())?;
            headers.extend(proof(tx, auth, &value, key.unwrap_or_default(), &body)?);
            hidden.add(&value);
        }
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

    pub fn make(&self) -> Made {
        let began = Instant::now();
        let answer = self.send(CALL_MAX_ANSWER_BYTES);
        self.conclude(answer, began.elapsed())
    }

    pub(crate) fn send(&self, most_bytes: budgets::Budget) -> Result<Answer, ureq::Error> {
        web_client::call(self.request.clone(), self.timeout, most_bytes)
    }

    /// As if it had been made, and had come to this.
    pub fn conclude(&self, answer: Result<Answer, ureq::Error>, took: Duration) -> Made {
        let answer = answer.map(|answer| Answer { body: self.hidden.remove_from(&answer.body), ..answer });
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
        Auth::Sign(name) => {
            let key = STANDARD.decode(secret.strip_prefix("whsec_").unwrap_or(secret)).ok();
            let mac = key.and_then(|key| Hmac::<Sha256>::new_from_slice(&key).ok());
            let mut mac = mac.ok_or_else(|| unusable(name, "is not `whsec_` and a key in base 64"))?;
            let time = tx.now.seconds().to_string();
            mac.update(format!("{id}.{time}.{body}").as_bytes());
            let signature = format!("v1,{}", STANDARD.encode(mac.finalize().into_bytes()));
            vec![
                ("webhook-id".into(), id.into()),
                ("webhook-timestamp".into(), time),
                ("webhook-signature".into(), signature),
            ]
        }
    })
}
