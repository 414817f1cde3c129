//! The clients that reach other servers: TLS, HTTP calls, IMAP and SMTP. It stores nothing.

pub mod fault;
pub mod imap;
pub mod login_secret;
pub mod oauth_http;
mod old_certificates;
pub mod relay;
pub mod server;
pub mod tls;
pub mod transport;
pub mod web_client;
