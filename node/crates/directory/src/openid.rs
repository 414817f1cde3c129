//! Signing in by OpenID Connect's code flow, with a proof key. The `openidconnect` crate makes the requests, and checks
//! the ID token's signature and claims.

use crate::{
    secrets,
    settings::{OIDC_CLIENT_ID, OIDC_ISSUER, Settings},
};
use budgets::SIGN_IN_PROVIDER_SECONDS;
use butler_ast::wording::{excerpt, quote};
use contract::{
    RefusalKind,
    names::{OIDC_RETURN_PATH, OIDC_SECRET},
};
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use mailda_mime::address;
use mailda_net::{fault::Fault, oauth_http};
use mailda_store::Tx;
use openidconnect::{
    AccessToken, AdditionalClaims, AuthType, AuthUrl, AuthorizationCode, ClaimsVerificationError, ClientId,
    ClientSecret, CsrfToken, EndUserEmail, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IdToken,
    IdTokenClaims, IssuerUrl, Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope,
    SubjectIdentifier, TokenResponse, TokenUrl, UserInfoClaims, UserInfoError, UserInfoUrl,
    core::{
        CoreAuthenticationFlow, CoreClient, CoreGenderClaim, CoreIdToken, CoreJsonWebKeySet,
        CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm,
    },
    http::{Request, header},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::time::{Duration, UNIX_EPOCH};

pub struct Provider {
    issuer: String,
    client_id: String,
    client_secret: Option<String>,
    redirect_uri: String,
}

/// What the browser keeps, encrypted, while it is at the provider.
#[derive(Serialize, Deserialize)]
pub struct PendingSignIn {
    state: String,
    nonce: String,
    /// The proof key of RFC 7636.
    proof: String,
    expires_at: Time,
    /// The page that was wanted.
    pub then: String,
}

/// What a Node needs of the provider's discovery document. The library's own type refuses one that lacks other fields.
#[derive(Deserialize)]
struct Discovery {
    issuer: IssuerUrl,
    authorization_endpoint: AuthUrl,
    token_endpoint: TokenUrl,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
    userinfo_endpoint: Option<String>,
    jwks_uri: Option<String>,
}

/// The claims that the large providers add to the standard's.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct ProviderClaims {
    /// Microsoft's word that the address is verified.
    xms_edov: Option<Value>,
    /// The domain of the Google Workspace that manages the account.
    hd: Option<Value>,
}

/// Someone whose address the provider has verified.
pub struct Identity {
    pub email: String,
    /// The issuer and the application, since a provider may give each application another subject.
    pub(crate) provider: String,
    /// The provider's own name for the account, which it never gives to another.
    pub(crate) subject: String,
}

const GOOGLE: &str = "https://accounts.google.com";
/// What Microsoft's issuers for many organizations have in the place of one.
const ANY_TENANT: &str = "{tenantid}";

impl AdditionalClaims for ProviderClaims {}

/// A client that knows its authorization and token endpoints.
type Client = CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>;
type Token = IdToken<ProviderClaims, CoreGenderClaim, CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm>;

/// What the provider says of a person's address.
struct Address {
    email: Option<String>,
    /// `None` if the provider does not say.
    is_verified: Option<bool>,
    is_in_a_workspace: bool,
}

impl Address {
    fn new(email: Option<&EndUserEmail>, email_verified: Option<bool>, others: &ProviderClaims) -> Self {
        let says_yes = |claim: &Value| matches!(claim.to_string().trim_matches('"'), "true" | "True" | "1");
        Self {
            email: email.map(|email| email.to_string()),
            is_verified: email_verified.max(others.xms_edov.as_ref().map(says_yes)),
            is_in_a_workspace: others.hd.as_ref().and_then(Value::as_str).is_some_and(|domain| !domain.is_empty()),
        }
    }

    /// Anyone can open a Google account under an address that they once read, and Google calls it verified for ever.
    fn vouched_for_by(self, issuer: &str) -> Result<String> {
        let Self { email: Some(email), is_verified: Some(true), is_in_a_workspace } = self else {
            return Err(refused("the provider has not verified your address"));
        };
        let is_gmail = ["gmail.com", "googlemail.com"].contains(&&*address::domain(&email).to_lowercase());
        if issuer.trim_end_matches('/').eq_ignore_ascii_case(GOOGLE) && !is_gmail && !is_in_a_workspace {
            return Err(refused("Google vouches only for an address at gmail.com or in a Google Workspace"));
        }
        Ok(email)
    }
}

pub fn refused(what: impl std::fmt::Display) -> Error {
    let what = format!("single sign-on failed: {what}");
    let why = "Only an address that the provider has verified, and that is a user's, signs in.";
    RefusalKind::Unauthenticated.refusal("E_PROVIDER_SIGN_IN", what, why, "Try again, or ask an administrator.").into()
}

fn wrong_issuer(own: &str) -> Error {
    let (what, fix) = if own.contains(ANY_TENANT) {
        let wanted = own.replace(ANY_TENANT, "TENANT-ID");
        let fix = format!("An administrator must set it to {}, with the organization's tenant ID.", quote(&wanted));
        (
            "`oidc_issuer` stands for every organization at Microsoft, as `common` and `organizations` do".to_string(),
            fix,
        )
    } else {
        let fix = "If that is the right provider, an administrator must set `oidc_issuer` to exactly that.";
        (format!("the provider calls itself {}, and `oidc_issuer` is another", quote(own)), fix.into())
    };
    let why = "An ID token counts only if it is from the one issuer that the Node trusts.";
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
        let redirect_uri = format!("{}{OIDC_RETURN_PATH}", settings.console_url());
        Ok(Some(Self {
            issuer: issuer.into(),
            client_id: client_id.into(),
            client_secret: secrets::find(tx, OIDC_SECRET)?,
            redirect_uri,
        }))
    }

    /// Gives the page to send the browser to.
    pub fn begin(&self, then: &str, now: Time) -> Result<(String, PendingSignIn)> {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (page, state, nonce) = self
            .client(&self.discover()?, CoreJsonWebKeySet::default())?
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, CsrfToken::new_random, Nonce::new_random)
            .add_scope(Scope::new("email".into()))
            .set_pkce_challenge(challenge)
            .url();
        let pending = PendingSignIn {
            state: state.into_secret(),
            nonce: nonce.secret().clone(),
            proof: verifier.into_secret(),
            expires_at: now.plus(SIGN_IN_PROVIDER_SECONDS.duration()),
            then: then.into(),
        };
        Ok((page.into(), pending))
    }

    pub fn finish(&self, pending: &PendingSignIn, state: &str, code: &str, now: Time) -> Result<Identity> {
        if state != pending.state || pending.expires_at <= now {
            return Err(refused("it took too long, or was begun in another browser"));
        }
        let discovery = self.discover()?;
        let client = self.client(&discovery, signing_keys(&discovery)?)?;
        let tokens = client
            .exchange_code(AuthorizationCode::new(code.into()))
            .set_pkce_verifier(PkceCodeVerifier::new(pending.proof.clone()))
            .request(&call_token_endpoint)
            .map_err(|error| refused(oauth_http::fault(error, |error| answered(error.error().as_ref()))))?;
        let token = tokens.id_token().ok_or_else(|| refused("the provider's answer has no `id_token`"))?;
        let claims = self.verified_claims(&client, token, pending, now)?;
        let mut address = Address::new(claims.email(), claims.email_verified(), claims.additional_claims());
        if address.email.is_none() || address.is_verified.is_none() {
            address = ask_for_address(client, &discovery, tokens.access_token(), claims.subject())?;
        }
        Ok(Identity {
            email: address.vouched_for_by(&discovery.issuer)?,
            provider: format!("{} {}", discovery.issuer.trim_end_matches('/'), self.client_id),
            subject: claims.subject().to_string(),
        })
    }

    fn discover(&self) -> Result<Discovery> {
        let issuer = self.issuer.trim_end_matches('/');
        let document = get(&format!("{issuer}/.well-known/openid-configuration"))?;
        let own = document["issuer"].as_str().unwrap_or_default();
        if own.trim_end_matches('/') != issuer {
            return Err(wrong_issuer(own));
        }
        serde_json::from_value(document).map_err(|error| unreadable("discovery document", error))
    }

    fn client(&self, discovery: &Discovery, keys: CoreJsonWebKeySet) -> Result<Client> {
        let methods = discovery.token_endpoint_auth_methods_supported.as_ref();
        let takes_basic = methods.is_none_or(|methods| methods.iter().any(|method| method == "client_secret_basic"));
        let client = CoreClient::new(ClientId::new(self.client_id.clone()), discovery.issuer.clone(), keys)
            .set_auth_uri(discovery.authorization_endpoint.clone())
            .set_token_uri(discovery.token_endpoint.clone())
            .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody })
            .set_redirect_uri(RedirectUrl::new(self.redirect_uri.clone()).map_err(refused)?);
        Ok(match &self.client_secret {
            Some(secret) => client.set_client_secret(ClientSecret::new(secret.clone())),
            None => client,
        })
    }

    fn verified_claims(
        &self,
        client: &Client,
        token: &CoreIdToken,
        pending: &PendingSignIn,
        now: Time,
    ) -> Result<IdTokenClaims<ProviderClaims, CoreGenderClaim>> {
        // The library's ready-made client drops the claims that it does not know, so the token is read again.
        let token: Token = token.to_string().parse().map_err(|error| unreadable("ID token", error))?;
        let now = UNIX_EPOCH + Duration::from_secs(now.seconds().unsigned_abs());
        // An unsigned token is refused whatever is allowed here, and HMAC is keyed only by the application's secret.
        let verifier = client
            .id_token_verifier()
            .allow_any_alg()
            .allow_all_jose_types()
            .set_other_audience_verifier_fn(|_| true)
            .set_time_fn(move || now.into());
        let claims = token.into_claims(&verifier, &Nonce::new(pending.nonce.clone())).map_err(invalid_token)?;
        // A token for several applications must have been issued to this one.
        if claims.audiences().len() > 1 && claims.authorized_party().is_none_or(|party| **party != self.client_id) {
            return Err(refused("the ID token has a wrong `azp`"));
        }
        Ok(claims)
    }
}

/// A provider that signs with the application's secret may publish no keys.
fn signing_keys(discovery: &Discovery) -> Result<CoreJsonWebKeySet> {
    match discovery.jwks_uri.as_deref().map(get).transpose()? {
        Some(keys) if keys["keys"].is_array() => {
            serde_json::from_value(keys).map_err(|error| unreadable("keys", error))
        }
        _ => Ok(CoreJsonWebKeySet::default()),
    }
}

fn ask_for_address(
    client: Client,
    discovery: &Discovery,
    token: &AccessToken,
    subject: &SubjectIdentifier,
) -> Result<Address> {
    let endpoint = discovery.userinfo_endpoint.clone().and_then(|url| UserInfoUrl::new(url).ok());
    let endpoint = endpoint.ok_or_else(|| refused("the provider's answer has no `userinfo_endpoint`"))?;
    // The library builds a header from the token, and panics if it cannot.
    if header::HeaderValue::from_str(token.secret()).is_err() {
        return Err(refused("the provider's access token holds a control character"));
    }
    // The other claims are dropped, so that a mistake in one of them keeps nobody out.
    let call = |request| {
        let mut claims = call(request)?;
        if let Some(claims) = claims.as_object_mut() {
            claims.retain(|name, _| ["sub", "email", "email_verified", "xms_edov", "hd"].contains(&&**name));
        }
        Ok::<_, Fault>(HttpResponse::new(claims.to_string().into_bytes()))
    };
    let client = client.set_user_info_url(endpoint);
    let answer = client.user_info(token.clone(), Some(subject.clone())).request(&call);
    let claims: UserInfoClaims<ProviderClaims, CoreGenderClaim> = answer.map_err(|error| match error {
        UserInfoError::Request(fault) => refused(fault),
        UserInfoError::ClaimsVerification(_) => refused("the provider described somebody else"),
        UserInfoError::Parse(error) => unreadable("user information", error),
        error => unreadable("user information", error),
    })?;
    Ok(Address::new(claims.email(), claims.email_verified(), claims.additional_claims()))
}

/// The library requires an access token, though a Node has no use for one if the ID token holds the address.
fn call_token_endpoint(request: HttpRequest) -> Result<HttpResponse, Fault> {
    let (status, mut answer) = oauth_http::call_json(request)?;
    if let Some(fields) = answer.as_object_mut() {
        fields.entry("access_token").or_insert("none".into());
    }
    oauth_http::standard_response(status, &answer)
}

fn get(url: &str) -> Result<Value> {
    let request = Request::get(url).header(header::ACCEPT, "application/json").body(Vec::new()).map_err(refused)?;
    call(request).map_err(refused)
}

fn call(request: HttpRequest) -> Result<Value, Fault> {
    let (status, answer) = oauth_http::call_json(request)?;
    match answer["error"].as_str() {
        None if status == 200 => Ok(answer),
        error => Err(answered(&format!("{status} {}", error.unwrap_or_default()))),
    }
}

fn answered(words: &str) -> Fault {
    Fault::failure(format!("the provider answered {}", excerpt(words)))
}

fn unreadable(what: &str, error: impl std::fmt::Display) -> Error {
    refused(format!("the provider's {what} cannot be read: {}", excerpt(&error.to_string())))
}

fn invalid_token(error: ClaimsVerificationError) -> Error {
    let claim = match error {
        ClaimsVerificationError::InvalidIssuer(_) => "iss",
        ClaimsVerificationError::InvalidAudience(_) => "aud",
        ClaimsVerificationError::Expired(_) => "exp",
        ClaimsVerificationError::InvalidNonce(_) => "nonce",
        ClaimsVerificationError::SignatureVerification(error) => {
            return refused(format!("the ID token's signature is not valid: {}", excerpt(&error.to_string())));
        }
        error => return unreadable("ID token", error),
    };
    refused(format!("the ID token has a wrong `{claim}`"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn google_vouches_only_for_gmail_and_for_a_workspace() {
        let signs_in = |(issuer, email, domain): (&str, &str, Option<&str>)| {
            let claims = ProviderClaims { xms_edov: None, hd: domain.map(Value::from) };
            Address::new(Some(&EndUserEmail::new(email.into())), Some(true), &claims).vouched_for_by(issuer).is_ok()
        };
        let rows = [
            (GOOGLE, "ana@example.com", None),
            (GOOGLE, "ana@example.com", Some("")),
            (GOOGLE, "ana@gmail.com.example", None),
            (GOOGLE, "ana@example.com", Some("example.com")),
            (GOOGLE, "ana@Gmail.com", None),
            ("https://id.example.com", "ana@example.com", None),
        ];
        assert_eq!(rows.map(signs_in), [false, false, false, true, true, true]);
    }
}
