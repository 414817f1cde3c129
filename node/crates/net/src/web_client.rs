//! The Node as a client of HTTP. It follows no redirect, and bounds the time and the size of an answer.

use crate::tls;
use budgets::{Budget, CALL_CONNECT_SECONDS};
use std::time::Duration;
use ureq::{
    Agent, Proxy,
    http::{HeaderMap, Request},
    tls::{Certificate, RootCerts, TlsConfig},
};
use url::{Host, Url};

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

fn is_on_this_machine(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Whether nobody on the way could read what is sent there.
pub fn is_encrypted_or_local(url: &Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && is_on_this_machine(url))
}

pub fn call(request: Request<Vec<u8>>, time: Duration, bytes: Budget) -> Result<Answer, ureq::Error> {
    let is_local = Url::parse(&request.uri().to_string()).is_ok_and(|url| is_on_this_machine(&url));
    let roots = tls::system_certificates().into_iter().map(|root| Certificate::from_der(&root).to_owned());
    let tls =
        TlsConfig::builder().unversioned_rustls_crypto_provider(tls::provider()).root_certs(RootCerts::from(roots));
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .proxy(Proxy::try_from_env().filter(|_| !is_local))
        .timeout_global(Some(time))
        // Sooner, so that a call which never left can be told from one that got no answer.
        .timeout_resolve(Some(CALL_CONNECT_SECONDS.duration().min(time / 3)))
        .timeout_connect(Some(CALL_CONNECT_SECONDS.duration().min(time / 2)))
        .max_redirects(0)
        .http_status_as_error(false)
        .user_agent("Mailda");
    let mut response = config.build().new_agent().run(request)?;
    let body = response.body_mut().with_config().limit(bytes.value()).read_to_vec()?;
    Ok(Answer { status: response.status().as_u16(), headers: response.into_parts().0.headers, body })
}
