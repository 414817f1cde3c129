//! What contacts, connectors and models have in common, and the simplest of them.

use super::Source;
use crate::written;
use budgets::CALL_MAX_TIMEOUT_SECONDS;
use butler_ast::wording::quote;
use contract::DocumentKind;
use mailda_base::error::{Error, Result, forbidden};
use mailda_directory::{mailboxes::Mailbox, secrets};
use mailda_mime::address;
use mailda_net::web_client;
use mailda_store::{Json, Tx};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use ureq::http::HeaderName;
use url::Url;

/// A path in a document, and what is wrong there.
pub type Fault = (Vec<String>, String);

pub(super) fn fault(path: &[&str], what: impl Into<String>) -> Option<Fault> {
    Some((path.iter().map(|key| key.to_string()).collect(), what.into()))
}

pub trait Service: DeserializeOwned + JsonSchema + 'static {
    const KIND: DocumentKind;

    fn name(&self) -> &str;

    fn mailboxes(&self) -> &[String];

    /// The first thing that is wrong with it, beyond its shape.
    fn fault(&self) -> Option<Fault>;

    fn endpoint(&self) -> Option<Endpoint<'_>> {
        None
    }

    /// The names of the secrets that it needs.
    fn secrets(&self) -> Vec<&str> {
        self.endpoint().into_iter().flat_map(|endpoint| endpoint.secrets()).collect()
    }

    /// The live one of this name, if it lists the mailbox.
    fn usable(tx: &Tx, name: &str, mailbox: &Mailbox) -> Result<Self> {
        Self::live(tx, name)?.filter(|live| live.is_for(mailbox)).ok_or_else(|| Self::not_listed(name, mailbox))
    }

    fn is_for(&self, mailbox: &Mailbox) -> bool {
        self.mailboxes().iter().any(|listed| mailbox.has_address(listed))
    }

    fn not_listed(name: &str, mailbox: &Mailbox) -> Error {
        let what = format!("no {} {} is for {}", Self::KIND, quote(name), mailbox.address);
        let why = "An administrator says, in its document, which mailboxes' Butlers may use it.";
        forbidden("service_not_listed", what, why, "Apply that document, with the mailbox under `mailboxes`.")
    }

    fn live(tx: &Tx, name: &str) -> Result<Option<Self>> {
        super::live(tx, Self::KIND, name)?.map(|(_, source)| source.parse()).transpose()
    }
}

/// Implements what every such document says in the same way.
macro_rules! service {
    ($kind:ident) => {
        const KIND: contract::DocumentKind = contract::DocumentKind::$kind;

        fn name(&self) -> &str {
            &self.metadata.name
        }

        fn mailboxes(&self) -> &[String] {
            &self.mailboxes
        }
    };
}

pub(super) use service;

written! {
    /// An address that Butlers may forward to or copy.
    Contact {
        /// The mailboxes whose Butlers may use it.
        mailboxes: Vec<String>,
        /// Its one address.
        pub address: String,
    }
}

impl Contact {
    /// In one query, however many are named.
    pub fn addresses(tx: &Tx, names: &[String], mailbox: &Mailbox) -> Result<Vec<String>> {
        let sql = &format!(
            "SELECT {} FROM documents WHERE kind = $1 AND is_live = 1 AND name IN (SELECT value FROM json_each($2))",
            Source::COLUMNS
        );
        let live = tx
            .rows(sql, &[&Self::KIND, &Json(names)])?
            .iter()
            .map(super::Source::parse)
            .collect::<Result<Vec<Self>>>()?;
        let address = |name: &String| {
            live.iter()
                .find(|contact| contact.name() == name && contact.is_for(mailbox))
                .map(|contact| contact.address.clone())
        };
        names.iter().map(|name| address(name).ok_or_else(|| Self::not_listed(name, mailbox))).collect()
    }
}

impl Service for Contact {
    service!(Contact);

    fn fault(&self) -> Option<Fault> {
        address::require(&self.address).err().and_then(|error| fault(&["address"], error.into_refusal().what))
    }
}

/// A URL, or the secret that holds it.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields, expecting = "`url` is a URL, or `{secret: NAME}`")]
pub enum Place {
    Written(String),
    Secret { secret: String },
}

/// How the Node proves who it is. Each names a secret.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Auth {
    /// The secret is a token.
    Bearer(String),
    /// The secret is `user:password`.
    Basic(String),
    /// The secret is the value of this header.
    Header { name: String, secret: String },
    /// The secret is a key of Standard Webhooks.
    Sign(String),
    /// The secret is an OAuth 2 client's, for which the Node gets tokens.
    Oauth(Oauth),
}

/// OAuth 2's client credentials.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `token_url`, `client_id` and `secret`")]
pub struct Oauth {
    /// Where tokens are had.
    pub token_url: String,
    /// The client's id.
    pub client_id: String,
    /// The name of the secret that is the client's.
    pub secret: String,
    /// What to ask for, with spaces between.
    pub scope: Option<String>,
    /// The header that carries a token by itself. By default, it goes in `Authorization` after `Bearer`.
    pub header: Option<String>,
    /// Give the id and the secret by HTTP's basic authentication, and not in the body.
    #[serde(default)]
    pub basic: bool,
}

pub(super) fn is_a_header_of_ones_own(name: &str) -> bool {
    let is_framing =
        |name: HeaderName| ["host", "content-length", "content-type", "transfer-encoding"].contains(&name.as_str());
    HeaderName::try_from(name).is_ok_and(|name| !is_framing(name))
}

impl Auth {
    pub fn secret(&self) -> &str {
        match self {
            Self::Bearer(secret) | Self::Basic(secret) | Self::Header { secret, .. } | Self::Sign(secret) => secret,
            Self::Oauth(oauth) => &oauth.secret,
        }
    }
}

/// Where a service is, and how it is reached.
pub struct Endpoint<'a> {
    pub url: &'a Place,
    pub auth: Option<&'a Auth>,
    pub(crate) insecure: bool,
    pub timeout_seconds: u64,
}

impl<'a> Endpoint<'a> {
    pub fn secret_url(&self) -> Option<&'a str> {
        if let Place::Secret { secret } = self.url { Some(secret) } else { None }
    }

    pub fn secrets(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.secret_url().into_iter().chain(self.auth.map(Auth::secret))
    }

    /// Its refusal does not repeat the text, which may be a secret.
    pub fn read_url(&self, text: &str) -> Result<Url, &'static str> {
        let url = Url::parse(text)
            .ok()
            .filter(|url| ["http", "https"].contains(&url.scheme()))
            .ok_or("is not an http or https URL")?;
        match () {
            () if !url.username().is_empty() || url.password().is_some() => {
                Err("holds a user or a password, which belong in a secret under `auth`")
            }
            () if !self.insecure && !web_client::is_encrypted_or_local(&url) => {
                Err("is plain HTTP to another machine, which needs `insecure: true`")
            }
            () => Ok(url),
        }
    }

    pub fn fault(&self) -> Option<Fault> {
        let is_unfit = |name: &str| !is_a_header_of_ones_own(name);
        if let Place::Written(text) = self.url
            && let Err(what) = self.read_url(text)
        {
            fault(&["url"], format!("`url` {what}"))
        } else if !self.secrets().all(secrets::is_plain_name) {
            fault(
                &[if self.auth.is_some() { "auth" } else { "url" }],
                "a secret is given by its name: store it with `mailda secret set NAME`",
            )
        } else if matches!(self.auth, Some(Auth::Header { name, .. }) if is_unfit(name)) {
            fault(&["auth", "header", "name"], "that cannot name a header of your own")
        } else if matches!(self.auth, Some(Auth::Oauth(Oauth { header: Some(name), .. })) if is_unfit(name)) {
            fault(&["auth", "oauth", "header"], "that cannot name a header of your own")
        } else if let Some(Auth::Oauth(oauth)) = self.auth
            && let Err(what) = self.read_url(&oauth.token_url)
        {
            fault(&["auth", "oauth", "token_url"], format!("`token_url` {what}"))
        } else if !(1..=CALL_MAX_TIMEOUT_SECONDS.value()).contains(&self.timeout_seconds) {
            fault(&["timeout_seconds"], format!("`timeout_seconds` is from 1 to {CALL_MAX_TIMEOUT_SECONDS}"))
        } else {
            None
        }
    }
}
