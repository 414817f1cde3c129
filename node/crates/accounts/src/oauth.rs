//! OAuth 2 as a client, through the `oauth2` crate: the code grant with a proof key, and the client, refresh and device
//! grants.

use budgets::OAUTH_USUAL_LIFETIME_SECONDS;
use contract::{OauthFlow, Secret};
use mailda_base::clock::Time;
use mailda_net::{fault::Fault, oauth_http, oauth_http::call_endpoint};
use oauth2::{
    AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken, DeviceAuthorizationUrl, EndpointNotSet,
    EndpointSet, ErrorResponseType, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RefreshToken, RequestTokenError,
    Scope, StandardDeviceAuthorizationResponse, StandardErrorResponse, TokenResponse, TokenUrl,
    basic::{BasicClient, BasicTokenResponse},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::{
    cell::Cell,
    collections::HashMap,
    fmt::Display,
    sync::OnceLock,
    time::{Duration, UNIX_EPOCH},
};
use url::form_urlencoded;

/// Nothing listens there. The browser shows an error, and its address holds the code.
const REDIRECT: &str = "http://localhost";

/// A client that knows its token endpoint.
type Client = BasicClient<EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>;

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

impl Tokens {
    fn of(answer: &BasicTokenResponse, now: Time) -> Self {
        Self {
            access: answer.access_token().secret().as_str().into(),
            expires_at: now.plus(answer.expires_in().unwrap_or(OAUTH_USUAL_LIFETIME_SECONDS.duration())),
            refresh: answer.refresh_token().map(|token| token.secret().as_str().into()),
        }
    }
}

impl Application {
    pub fn begin(&self, user: &str, now: Time) -> Result<Pending, Fault> {
        if self.flow == OauthFlow::Device { self.request_device_code(now) } else { self.authorization_link(user, now) }
    }

    /// `None` while the person has not finished. `pasted` is what they gave back, in the code flow.
    pub fn finish(&self, pending: &mut Pending, pasted: Option<&str>, now: Time) -> Result<Option<Tokens>, Fault> {
        if pending.expires_at <= now {
            return Err(Fault::refusal("the sign-in was not finished in time"));
        }
        let answer = match self.flow {
            OauthFlow::Device => self.poll_once(pending)?,
            _ => pasted.map(|pasted| self.exchange_code(pending, pasted)).transpose()?,
        };
        match answer.map(|answer| Tokens::of(&answer, now)) {
            Some(Tokens { refresh: None, .. }) => {
                Err(Fault::refusal("it gave no refresh token, which may need the scope `offline_access`"))
            }
            tokens => Ok(tokens),
        }
    }

    /// New tokens, with nobody's help. A refresh token lasts until the server gives another.
    pub fn renew(&self, refresh: Option<&Secret>, now: Time) -> Result<Tokens, Fault> {
        let client = self.client()?;
        let Some(refresh) = refresh.filter(|_| self.flow != OauthFlow::Client) else {
            let answer = client.exchange_client_credentials().add_scopes(self.scopes()).request(&call_endpoint);
            return Ok(Tokens::of(&answer.map_err(|error| self.fault(error))?, now));
        };
        let answer = client
            .exchange_refresh_token(&RefreshToken::new(refresh.expose().into()))
            .request(&call_endpoint)
            .map_err(|error| self.fault(error).hiding(refresh.expose()))?;
        let tokens = Tokens::of(&answer, now);
        Ok(Tokens { refresh: tokens.refresh.or(Some(refresh.clone())), ..tokens })
    }

    fn client(&self) -> Result<Client, Fault> {
        let client = BasicClient::new(ClientId::new(self.id.clone()))
            .set_auth_type(AuthType::RequestBody)
            .set_redirect_uri(RedirectUrl::new(REDIRECT.into()).map_err(Fault::failure)?)
            .set_token_uri(TokenUrl::new(self.token_url.clone()).map_err(Fault::failure)?);
        Ok(match &self.secret {
            Some(secret) => client.set_client_secret(ClientSecret::new(secret.expose().into())),
            None => client,
        })
    }

    fn scopes(&self) -> impl Iterator<Item = Scope> {
        self.scope.split_whitespace().map(|scope| Scope::new(scope.into()))
    }

    fn authorization_link(&self, user: &str, now: Time) -> Result<Pending, Fault> {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (url, state) = self
            .client()?
            .set_auth_uri(AuthUrl::new(self.authorize_url.clone()).map_err(Fault::failure)?)
            .authorize_url(CsrfToken::new_random)
            .add_scopes(self.scopes())
            .set_pkce_challenge(challenge)
            .add_extra_param("login_hint", user)
            .url();
        Ok(Pending {
            url: url.into(),
            user_code: None,
            interval_seconds: 0,
            expires_at: now.plus(OAUTH_USUAL_LIFETIME_SECONDS.duration()),
            proof: verifier.into_secret(),
            state: state.into_secret(),
        })
    }

    fn exchange_code(&self, pending: &Pending, pasted: &str) -> Result<BasicTokenResponse, Fault> {
        self.client()?
            .exchange_code(AuthorizationCode::new(code_in(pasted.trim(), &pending.state)?))
            .set_pkce_verifier(PkceCodeVerifier::new(pending.proof.clone()))
            .request(&call_endpoint)
            .map_err(|error| self.fault(error))
    }

    fn request_device_code(&self, now: Time) -> Result<Pending, Fault> {
        let endpoint = DeviceAuthorizationUrl::new(self.authorize_url.clone()).map_err(Fault::failure)?;
        let answer: StandardDeviceAuthorizationResponse = self
            .client()?
            .set_device_authorization_url(endpoint)
            .exchange_device_code()
            .add_scopes(self.scopes())
            .request(&call_endpoint)
            .map_err(|error| self.fault(error))?;
        Ok(Pending {
            url: answer.verification_uri().to_string(),
            user_code: Some(answer.user_code().secret().clone()),
            interval_seconds: answer.interval().as_secs(),
            expires_at: now.plus(answer.expires_in()),
            proof: answer.device_code().secret().clone(),
            state: String::new(),
        })
    }

    /// The library polls until the code expires, but here the caller does the waiting, with one request for each poll.
    /// So the library is given no time, no interval, and a clock that moves only when it asks to sleep.
    fn poll_once(&self, pending: &mut Pending) -> Result<Option<BasicTokenResponse>, Fault> {
        let device = json!({
            "device_code": pending.proof, "user_code": "", "verification_uri": REDIRECT, "expires_in": 0, "interval": 0,
        });
        let device: StandardDeviceAuthorizationResponse = serde_json::from_value(device).map_err(Fault::failure)?;
        let added_wait = OnceLock::new();
        let clock = || (UNIX_EPOCH + Duration::from_secs(added_wait.get().is_some().into())).into();
        // The library takes a failed call for a reason to wait, and would not report it.
        let failure = Cell::new(None);
        let call = |request| call_endpoint(request).inspect_err(|fault| failure.set(Some(fault.clone())));
        let sleep = |wait: Duration| _ = added_wait.set(wait);
        let answer =
            self.client()?.exchange_device_access_token(&device).set_time_fn(clock).request(&call, sleep, None);
        match (failure.take(), added_wait.get()) {
            (Some(fault), _) => Err(fault),
            (None, Some(wait)) => {
                pending.interval_seconds = pending.interval_seconds.saturating_add(wait.as_secs());
                Ok(None)
            }
            (None, None) => answer.map(Some).map_err(|error| self.fault(error)),
        }
    }

    fn fault<T>(&self, error: RequestTokenError<Fault, StandardErrorResponse<T>>) -> Fault
    where
        T: ErrorResponseType + Display + 'static,
    {
        let fault = oauth_http::fault(error, |error| reported(&error.error().to_string(), error.error_description()));
        fault.hiding(self.secret.as_ref().map_or("", Secret::expose))
    }
}

/// An error that the provider named.
fn reported(error: &str, description: Option<&String>) -> Fault {
    let words = description.map_or(error.into(), |description| format!("{error}: {description}"));
    let is_temporary = matches!(error, "server_error" | "temporarily_unavailable");
    if is_temporary { Fault::failure(words) } else { Fault::refusal(words) }
}

/// `pasted` is the address that the browser ended at, or only its code.
fn code_in(pasted: &str, state: &str) -> Result<String, Fault> {
    let Some((_, query)) = pasted.split_once('?') else {
        return Ok(percent_encoding::percent_decode_str(pasted).decode_utf8_lossy().into());
    };
    let query = query.split('#').next().unwrap_or_default();
    let fields: HashMap<_, _> =
        form_urlencoded::parse(query.as_bytes()).into_owned().filter(|(_, value)| !value.is_empty()).collect();
    if let Some(error) = fields.get("error") {
        return Err(reported(error, fields.get("error_description")));
    }
    match fields.get("code") {
        Some(code) if fields.get("state").is_some_and(|given| given == state) => Ok(code.clone()),
        Some(_) => Err(Fault::refusal("that address is from another sign-in")),
        None => Err(Fault::refusal("that address holds no `code`")),
    }
}
