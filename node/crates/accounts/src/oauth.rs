//! OAuth 2 as a client: RFC 6749's code, client and refresh grants, with RFC 7636's proof key, and RFC 8628's device grant.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use budgets::{
    OAUTH_MAX_ANSWER_BYTES, OAUTH_TIMEOUT_SECONDS, OAUTH_USUAL_INTERVAL_SECONDS, OAUTH_USUAL_LIFETIME_SECONDS,
};
use contract::{OauthFlow, Secret};
use mailda_base::clock::Time;
use mailda_net::{fault::Fault, web_client};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::time::Duration;
use ureq::http::{Request, header};
use url::{Url, form_urlencoded};

/// Nothing listens there. The browser shows an error, and its address holds the code.
const REDIRECT: &str = "http://localhost";
const DEVICE_GRANT: &str = "urn:ietf:params:oauth:grant-type:device_code";

/// An application that an organization has registered with its provider.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Application {
    pub flow: OauthFlow,
    pub id: String,
    pub secret: Option<Secret>,
    /// Empty for the client grant, which asks nobody.
    pub authorize_url: String,
    pub token_url: String,
    pub scope: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Tokens {
    pub access: Secret,
    pub expires_at: Time,
    pub refresh: Option<Secret>,
}

/// A sign-in that a person has yet to finish.
#[derive(Serialize, Deserialize)]
pub struct Pending {
    pub url: String,
    pub user_code: Option<String>,
    pub interval_seconds: u64,
    expires_at: Time,
    /// The device code, or the proof key.
    proof: String,
    state: String,
}

/// What a server answered with.
struct Fields(Value);

impl Fields {
    fn text(&self, key: &str) -> Option<&str> {
        self.0[key].as_str().filter(|text| !text.is_empty())
    }

    fn required(&self, key: &str) -> Result<&str, Fault> {
        self.text(key).ok_or_else(|| Fault::failure(format!("its answer has no `{key}`")))
    }

    /// Some servers quote their numbers.
    fn number(&self, key: &str) -> Option<u64> {
        self.0[key].as_u64().or_else(|| self.text(key)?.parse().ok())
    }

    fn expiry(&self, now: Time) -> Time {
        now.plus(self.number("expires_in").map_or(OAUTH_USUAL_LIFETIME_SECONDS.duration(), Duration::from_secs))
    }

    fn unless_error(self) -> Result<Self, Fault> {
        let Some(error) = self.text("error") else { return Ok(self) };
        let words = self.text("error_description").map_or(error.into(), |more| format!("{error}: {more}"));
        let may_pass = matches!(error, "server_error" | "temporarily_unavailable");
        Err(if may_pass { Fault::failure(words) } else { Fault::refusal(words) })
    }

    fn into_tokens(self, now: Time) -> Result<Tokens, Fault> {
        let fields = self.unless_error()?;
        let refresh = fields.text("refresh_token").map(Secret::from);
        Ok(Tokens { access: fields.required("access_token")?.into(), expires_at: fields.expiry(now), refresh })
    }
}

fn random_word() -> String {
    URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>())
}

impl Application {
    pub fn begin(&self, user: &str, now: Time) -> Result<Pending, Fault> {
        if self.flow == OauthFlow::Device { self.ask_for_a_device_code(now) } else { self.make_a_link(user, now) }
    }

    fn ask_for_a_device_code(&self, now: Time) -> Result<Pending, Fault> {
        let fields = self.post(&self.authorize_url, &[("scope", &self.scope)])?.unless_error()?;
        Ok(Pending {
            url: fields.required("verification_uri")?.into(),
            user_code: Some(fields.required("user_code")?.into()),
            interval_seconds: fields.number("interval").unwrap_or(OAUTH_USUAL_INTERVAL_SECONDS.value()),
            expires_at: fields.expiry(now),
            proof: fields.required("device_code")?.into(),
            state: String::new(),
        })
    }

    fn make_a_link(&self, user: &str, now: Time) -> Result<Pending, Fault> {
        let (proof, state) = (random_word(), random_word());
        let query = [
            ("response_type", "code"),
            ("client_id", &self.id),
            ("redirect_uri", REDIRECT),
            ("scope", &self.scope),
            ("state", &state),
            ("code_challenge", &URL_SAFE_NO_PAD.encode(Sha256::digest(&proof))),
            ("code_challenge_method", "S256"),
            ("login_hint", user),
        ];
        let url = Url::parse_with_params(&self.authorize_url, query).map_err(Fault::failure)?.into();
        let expires_at = now.plus(OAUTH_USUAL_LIFETIME_SECONDS.duration());
        Ok(Pending { url, user_code: None, interval_seconds: 0, expires_at, proof, state })
    }

    /// `None` while the person has not finished. `pasted` is what they gave back, in the code flow.
    pub fn finish(&self, pending: &mut Pending, pasted: Option<&str>, now: Time) -> Result<Option<Tokens>, Fault> {
        if pending.expires_at <= now {
            return Err(Fault::refusal("the sign-in was not finished in time"));
        }
        let fields = match pasted {
            _ if self.flow == OauthFlow::Device => {
                self.post(&self.token_url, &[("grant_type", DEVICE_GRANT), ("device_code", &pending.proof)])?
            }
            Some(pasted) => {
                let code = code_in(pasted.trim(), &pending.state)?;
                let grant = [
                    ("grant_type", "authorization_code"),
                    ("code", &code),
                    ("redirect_uri", REDIRECT),
                    ("code_verifier", &pending.proof),
                ];
                self.post(&self.token_url, &grant)?
            }
            None => return Ok(None),
        };
        match fields.text("error") {
            Some("authorization_pending") => Ok(None),
            Some("slow_down") => {
                pending.interval_seconds =
                    pending.interval_seconds.saturating_add(OAUTH_USUAL_INTERVAL_SECONDS.value());
                Ok(None)
            }
            _ => match fields.into_tokens(now)? {
                Tokens { refresh: None, .. } => {
                    Err(Fault::refusal("it gave no refresh token, which may need the scope `offline_access`"))
                }
                tokens => Ok(Some(tokens)),
            },
        }
    }

    /// New tokens, with nobody's help. A refresh token lasts until the server gives another.
    pub fn renew(&self, refresh: Option<&Secret>, now: Time) -> Result<Tokens, Fault> {
        let Some(refresh) = refresh.filter(|_| self.flow != OauthFlow::Client) else {
            let grant = [("grant_type", "client_credentials"), ("scope", &self.scope)];
            return self.post(&self.token_url, &grant)?.into_tokens(now);
        };
        let fields =
            self.post(&self.token_url, &[("grant_type", "refresh_token"), ("refresh_token", refresh.expose())])?;
        let tokens = fields.into_tokens(now).map_err(|fault| fault.hiding(refresh.expose()))?;
        Ok(Tokens { refresh: tokens.refresh.or(Some(refresh.clone())), ..tokens })
    }

    fn post(&self, url: &str, fields: &[(&str, &str)]) -> Result<Fields, Fault> {
        let secret = self.secret.as_ref().map(Secret::expose);
        let form = form_urlencoded::Serializer::new(String::new())
            .append_pair("client_id", &self.id)
            .extend_pairs(secret.map(|secret| ("client_secret", secret)))
            .extend_pairs(fields.iter().filter(|(_, value)| !value.is_empty()))
            .finish();
        let request = Request::post(url)
            .header(header::CONTENT_TYPE, "application/x-www-form-urlencoded")
            .header(header::ACCEPT, "application/json")
            .body(form.into_bytes());
        let answer = web_client::call(
            request.map_err(Fault::failure)?,
            OAUTH_TIMEOUT_SECONDS.duration(),
            OAUTH_MAX_ANSWER_BYTES,
        );
        let web_client::Answer { status, body, .. } = answer.map_err(Fault::failure)?;
        let (is_success, is_about_the_request) = (status == 200, matches!(status, 400 | 401 | 403));
        match serde_json::from_slice(&body).map(Fields) {
            Ok(mut fields) if is_success || (is_about_the_request && fields.text("error").is_some()) => {
                if let (Some(secret), Some(words)) = (secret, fields.text("error_description")) {
                    fields.0["error_description"] = Fault::failure(words).hiding(secret).words.into();
                }
                Ok(fields)
            }
            _ => Err(Fault::failure(format!("it answered with status {status}, and not as OAuth does"))),
        }
    }
}

/// `pasted` is the address that the browser ended at, or only its code.
fn code_in(pasted: &str, state: &str) -> Result<String, Fault> {
    let Some((_, query)) = pasted.split_once('?') else {
        return Ok(percent_encoding::percent_decode_str(pasted).decode_utf8_lossy().into());
    };
    let query = query.split('#').next().unwrap_or_default();
    let fields = Fields(form_urlencoded::parse(query.as_bytes()).collect()).unless_error()?;
    match fields.text("code") {
        Some(_) if fields.text("state") != Some(state) => Err(Fault::refusal("that address is from another sign-in")),
        Some(code) => Ok(code.into()),
        None => Err(Fault::refusal("that address holds no `code`")),
    }
}
