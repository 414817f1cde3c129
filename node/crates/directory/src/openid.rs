//! Signing in by OpenID Connect's code flow, with a proof key.
//!
//! The ID token comes straight from the token endpoint, so TLS vouches for it in place of its signature, as section
//! 3.1.3.7 of OpenID Connect Core allows. Its claims are all checked.

use crate::{
    secrets,
    settings::{OIDC_CLIENT_ID, OIDC_ISSUER, Settings},
    tokens::new_secret,
};
use base64::{
    Engine,
    engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD},
};
use budgets::{OAUTH_MAX_ANSWER_BYTES, OAUTH_TIMEOUT_SECONDS, SIGN_IN_PROVIDER_SECONDS};
use contract::RefusalKind;
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use mailda_net::web_client;
use mailda_store::Tx;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use ureq::http::{Request, request::Builder};
use url::{Url, form_urlencoded};

/// Where the provider sends a browser back to.
pub const RETURN_PATH: &str = contract::names::OIDC_RETURN_PATH;
/// The name of the application's secret.
pub const SECRET: &str = contract::names::OIDC_SECRET;

pub struct Provider {
    issuer: String,
    client_id: String,
    client_secret: Option<String>,
    redirect_uri: String,
}

/// What the browser keeps, encrypted, while it is at the provider.
#[derive(Serialize, Deserialize)]
pub struct Errand {
    state: String,
    nonce: String,
    proof: String,
    expires_at: Time,
    /// The page that was wanted.
    pub then: String,
}

pub fn refused(what: impl std::fmt::Display) -> Error {
    let (why, fix) = (
        "Only an address that the provider has verified, and that is a user's, signs in.",
        "Try again, or ask an administrator.",
    );
    RefusalKind::Unauthenticated
        .refusal("E_PROVIDER_SIGN_IN", format!("single sign-on failed: {what}"), why, fix)
        .into()
}

impl Provider {
    pub fn configured(tx: &Tx) -> Result<Option<Self>> {
        let settings = Settings::load(tx)?;
        let Some((issuer, client_id)) = settings.text(OIDC_ISSUER).zip(settings.text(OIDC_CLIENT_ID)) else {
            return Ok(None);
        };
        let redirect_uri = format!("{}{RETURN_PATH}", settings.console_url());
        Ok(Some(Self {
            issuer: issuer.into(),
            client_id: client_id.into(),
            client_secret: secrets::find(tx, SECRET)?,
            redirect_uri,
        }))
    }

    fn describe(&self) -> Result<Value> {
        let issuer = self.issuer.trim_end_matches('/');
        let description =
            ask(&format!("{issuer}/.well-known/openid-configuration"), Request::builder(), String::new())?;
        let is_the_same = description["issuer"].as_str().is_some_and(|own| own.trim_end_matches('/') == issuer);
        if is_the_same {
            Ok(description)
        } else {
            Err(refused("the provider calls itself by another issuer than `oidc_issuer`"))
        }
    }

    /// Gives the page to send the browser to.
    pub fn begin(&self, then: &str, now: Time) -> Result<(String, Errand)> {
        let expires_at = now.plus(SIGN_IN_PROVIDER_SECONDS.duration());
        let errand =
            Errand { state: new_secret(), nonce: new_secret(), proof: new_secret(), expires_at, then: then.into() };
        let query = [
            ("response_type", "code"),
            ("client_id", &self.client_id),
            ("redirect_uri", &self.redirect_uri),
            ("scope", "openid email"),
            ("state", &errand.state),
            ("nonce", &errand.nonce),
            ("code_challenge", &URL_SAFE_NO_PAD.encode(Sha256::digest(&errand.proof))),
            ("code_challenge_method", "S256"),
        ];
        let page =
            Url::parse_with_params(text(&self.describe()?, "authorization_endpoint")?, query).map_err(refused)?;
        Ok((page.into(), errand))
    }

    /// Gives the address that the provider has verified.
    pub fn finish(&self, errand: &Errand, state: &str, code: &str, now: Time) -> Result<String> {
        if state != errand.state || errand.expires_at <= now {
            return Err(refused("it took too long, or was begun in another browser"));
        }
        let description = self.describe()?;
        let tokens = self.redeem(&description, errand, code)?;
        let payload = text(&tokens, "id_token")?.split('.').nth(1).and_then(|part| URL_SAFE_NO_PAD.decode(part).ok());
        let mut claims: Value = serde_json::from_slice(&payload.unwrap_or_default()).map_err(refused)?;
        self.check(&claims, &description, errand, now)?;
        if claims["email"].is_null() || (claims["email_verified"].is_null() && claims["xms_edov"].is_null()) {
            let request =
                Request::builder().header("Authorization", format!("Bearer {}", text(&tokens, "access_token")?));
            let more = ask(text(&description, "userinfo_endpoint")?, request, String::new())?;
            claims = if more["sub"] == claims["sub"] { more } else { Value::Null };
        }
        // Microsoft has a claim of its own for this, and some providers quote theirs.
        let is_verified =
            ["email_verified", "xms_edov"].iter().any(|claim| claims[claim] == true || claims[claim] == "true");
        if is_verified {
            text(&claims, "email").map(String::from)
        } else {
            Err(refused("the provider has not verified your address"))
        }
    }

    fn redeem(&self, description: &Value, errand: &Errand, code: &str) -> Result<Value> {
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.extend_pairs([
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &self.redirect_uri),
            ("code_verifier", &errand.proof),
        ]);
        let mut request = Request::builder().method("POST").header("Content-Type", "application/x-www-form-urlencoded");
        let methods = description["token_endpoint_auth_methods_supported"].as_array();
        match &self.client_secret {
            Some(secret) if methods.is_none_or(|methods| methods.contains(&"client_secret_basic".into())) => {
                let [id, secret] = [&self.client_id, secret]
                    .map(|text| String::from_iter(form_urlencoded::byte_serialize(text.as_bytes())));
                request =
                    request.header("Authorization", format!("Basic {}", STANDARD.encode(format!("{id}:{secret}"))));
            }
            secret => {
                _ = form
                    .append_pair("client_id", &self.client_id)
                    .extend_pairs(secret.iter().map(|secret| ("client_secret", secret)))
            }
        }
        ask(text(description, "token_endpoint")?, request, form.finish())
    }

    fn check(&self, claims: &Value, description: &Value, errand: &Errand, now: Time) -> Result {
        let audience = claims["aud"].as_array().map_or(std::slice::from_ref(&claims["aud"]), Vec::as_slice);
        let checks = [
            ("iss", claims["iss"] == description["issuer"]),
            (
                "aud",
                audience.iter().any(|it| *it == self.client_id)
                    && (audience.len() == 1 || claims["azp"] == self.client_id),
            ),
            ("exp", claims["exp"].as_f64().is_some_and(|expiry| expiry > now.seconds() as f64)),
            ("nonce", claims["nonce"] == errand.nonce),
        ];
        checks
            .iter()
            .find(|(_, holds)| !holds)
            .map_or(Ok(()), |(claim, _)| Err(refused(format!("the ID token has a wrong `{claim}`"))))
    }
}

fn text<'a>(answer: &'a Value, key: &str) -> Result<&'a str> {
    answer[key].as_str().ok_or_else(|| refused(format!("the provider's answer has no `{key}`")))
}

fn ask(url: &str, request: Builder, body: String) -> Result<Value> {
    if !Url::parse(url).is_ok_and(|url| web_client::is_private(&url)) {
        return Err(refused("the provider names an endpoint that is not HTTPS"));
    }
    let request = request.uri(url).header("Accept", "application/json").body(body.into_bytes()).map_err(refused)?;
    let answer =
        web_client::call(request, OAUTH_TIMEOUT_SECONDS.duration(), OAUTH_MAX_ANSWER_BYTES).map_err(refused)?;
    let json: Value = serde_json::from_slice(&answer.body).unwrap_or_default();
    match json["error"].as_str() {
        None if answer.status == 200 => Ok(json),
        error => Err(refused(format!(
            "the provider answered {} {}",
            answer.status,
            butler_ast::wording::excerpt(error.unwrap_or_default())
        ))),
    }
}
