//! Where one of an account's servers is. It is always spoken to over TLS, since it is given a password.

use mailda_base::error::{Error, Result, invalid};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use std::fmt;
use url::Url;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Protocol {
    Imap,
    Smtp,
}

impl Protocol {
    pub fn scheme(self) -> &'static str {
        match self {
            Self::Imap => "imap",
            Self::Smtp => "smtp",
        }
    }

    fn usual_port(self, has_implicit_tls: bool) -> u16 {
        match (self, has_implicit_tls) {
            (Self::Imap, true) => 993,
            (Self::Imap, false) => 143,
            (Self::Smtp, true) => 465,
            (Self::Smtp, false) => 587,
        }
    }

    fn bad_url(self, fault: impl fmt::Display) -> Error {
        let scheme = self.scheme();
        invalid(
            "E_BAD_SERVER_URL",
            format!("the URL in `{scheme}` cannot be used: {fault}"),
            "The Node would not know where to connect, or how safely.",
            format!("Write `{scheme}s://HOST` for TLS from the start, or `{scheme}://HOST?tls=required` for STARTTLS."),
        )
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Server {
    pub protocol: Protocol,
    pub host: String,
    pub port: u16,
    /// From the first byte, and not after STARTTLS.
    pub(crate) has_implicit_tls: bool,
    pub user: String,
}

impl Server {
    /// A name before the host takes the place of `user`. No error quotes the URL, which may hold a password.
    pub fn parse(protocol: Protocol, url: &str, user: &str) -> Result<Self> {
        let url = Url::parse(url).map_err(|_| protocol.bad_url("it is no URL"))?;
        let has_implicit_tls = match url.scheme().strip_prefix(protocol.scheme()) {
            Some("s") => true,
            Some("") => false,
            _ => {
                return Err(
                    protocol.bad_url(format!("it starts with neither `{0}s://` nor `{0}://`", protocol.scheme()))
                );
            }
        };
        if url.password().is_some() {
            return Err(protocol.bad_url("it holds a password, which belongs on standard input"));
        }
        if !matches!(url.path(), "" | "/") {
            return Err(protocol.bad_url("it has a path"));
        }
        for (key, value) in url.query_pairs() {
            match (&*key, &*value) {
                ("tls", "required") => {}
                ("ca", _) => return Err(protocol.bad_url("a request names no file, so give its text as `caPem`")),
                _ => return Err(protocol.bad_url("it takes only `tls=required` and `ca=FILE`")),
            }
        }
        let host = url.host_str().and_then(|host| url::Host::parse(host).ok());
        let host = host.ok_or_else(|| protocol.bad_url("it has no host"))?.to_string().trim_matches(['[', ']']).into();
        let named = percent_decode_str(url.username()).decode_utf8_lossy();
        let user = if named.is_empty() { user } else { &named }.into();
        Ok(Self {
            protocol,
            host,
            port: url.port().unwrap_or(protocol.usual_port(has_implicit_tls)),
            has_implicit_tls,
            user,
        })
    }

    pub fn url(&self) -> String {
        let scheme = self.protocol.scheme();
        if self.has_implicit_tls { format!("{scheme}s://{self}") } else { format!("{scheme}://{self}?tls=required") }
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port, .. } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}
