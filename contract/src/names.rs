//! Names that a Node and its channels must agree on. Not a stable interface.

/// The setting that holds the Node's time zone.
pub const TIME_ZONE: &str = "time_zone";
/// The setting that holds the address from which notices are mailed.
pub const NOTIFY_FROM: &str = "notify_from";
/// The setting that holds the console's public URL.
pub const CONSOLE_URL: &str = "console_url";
/// The setting that says whether every user must have a second factor.
pub const REQUIRE_SECOND_FACTOR: &str = "require_second_factor";
/// The setting that makes each call with `once` wait for a person. A restore turns it on.
pub const CONFIRM_ONCE: &str = "confirm_once";
/// The setting that holds the OpenID provider's URL.
pub const OIDC_ISSUER: &str = "oidc_issuer";
/// The setting that holds the id which the OpenID provider gave to this Node.
pub const OIDC_CLIENT_ID: &str = "oidc_client_id";
/// The name of the secret which the OpenID provider gave to this Node.
pub const OIDC_SECRET: &str = "oidc";

/// The port of the console and the API, unless `serve` is given another.
pub const USUAL_HTTP_PORT: u16 = 8425;
/// The console's page to which the OpenID provider sends a browser back.
pub const OIDC_RETURN_PATH: &str = "/sign-in/return";
/// The page on which a customer rates a case. The case's id and its secret follow it.
pub const RATING_PATH: &str = "/rate/";
/// The console's page for an invitation. The invitation's secret follows it.
pub const INVITATION_PATH: &str = "/welcome/";

/// The code with which `mailbox.connect` is refused when it has no password, so that a channel can ask for one.
pub const NO_CREDENTIALS: &str = "E_NO_CREDENTIALS";

/// Quotes a name as one word of a command that a reader will paste into a shell.
pub fn shell_word(name: &str) -> String {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "@._+-".contains(c));
    if is_plain { name.into() } else { format!("'{}'", name.replace('\'', "'\\''")) }
}
