//! A database's URL, as libpq reads one. It may hold a password, so no error repeats it.

use budgets::{POSTGRES_CONNECT_SECONDS, POSTGRES_SILENCE_SECONDS};
use mailda_base::error::{Error, Result, invalid};
use mailda_net::tls::{Scrutiny, Trust};
use percent_encoding::percent_decode_str;
use tokio_postgres::{
    Config,
    config::{Host, SslMode, TargetSessionAttrs},
};
use tokio_postgres_rustls::MakeRustlsConnect;

const USUAL_PORT: u16 = 5432;

pub(super) struct Url {
    /// One for each host, so that each can be given its own time.
    pub(super) hosts: Vec<Config>,
    pub(super) tls: MakeRustlsConnect,
}

/// The options about TLS, which the driver does not know all of.
#[derive(Default)]
struct TlsOptions {
    mode: Option<String>,
    root_file: Option<String>,
}

impl Url {
    pub(super) fn parse(url: &str) -> Result<Self> {
        let (_, rest) = (url.trim().split_once("://"))
            .filter(|(scheme, _)| ["postgres", "postgresql"].contains(&&*scheme.to_lowercase()))
            .ok_or_else(|| bad("it does not start with `postgres://`"))?;
        let (account, rest) = rest.split_at(rest.rfind('@').map_or(0, |at| at + 1));
        if account.contains(['/', '?']) || account.matches('@').count() > 1 {
            return Err(bad("a `@`, `/` or `?` in a name or a password must be written `%40`, `%2F` or `%3F`"));
        }
        let (rest, options) = rest.split_once('?').unwrap_or((rest, ""));
        let (hosts, database) = rest.split_once('/').unwrap_or((rest, ""));
        let (tls_options, options) = take_tls_options(options);
        let (mode, tls) = tls_options.settle()?;
        let config = |host| configure(&format!("postgres://{account}{host}/{database}?{options}"), mode);
        Ok(Self { hosts: hosts.split(',').map(config).collect::<Result<_>>()?, tls })
    }
}

fn take_tls_options(options: &str) -> (TlsOptions, String) {
    let mut tls = TlsOptions::default();
    let mut others = Vec::new();
    let decoded = |value| Some(percent_decode_str(value).decode_utf8_lossy().into_owned());
    for option in options.split('&').filter(|option| !option.is_empty()) {
        match option.split_once('=') {
            Some(("sslmode", value)) => tls.mode = decoded(value).map(|mode| mode.to_lowercase()),
            Some(("sslrootcert", value)) => tls.root_file = decoded(value),
            _ => others.push(option),
        }
    }
    (tls, others.join("&"))
}

impl TlsOptions {
    fn settle(self) -> Result<(SslMode, MakeRustlsConnect)> {
        let wants_system = self.root_file.as_deref() == Some("system");
        let root_file = self.root_file.filter(|_| !wants_system);
        let (mode, scrutiny) = match self.mode.as_deref() {
            Some("verify-full") => (SslMode::Require, Scrutiny::IssuerAndName),
            None if wants_system => (SslMode::Require, Scrutiny::IssuerAndName),
            // Anyone can get a certificate from the system's authorities, so those prove nothing without the name.
            _ if wants_system => return Err(bad("`sslrootcert=system` needs `sslmode=verify-full`")),
            Some("verify-ca") if root_file.is_none() => {
                return Err(bad("`sslmode=verify-ca` needs `sslrootcert=FILE`"));
            }
            Some("disable") => (SslMode::Disable, Scrutiny::None),
            None | Some("allow" | "prefer") => {
                (SslMode::Prefer, root_file.as_ref().map_or(Scrutiny::None, |_| Scrutiny::Issuer))
            }
            Some("require" | "verify-ca") => {
                (SslMode::Require, root_file.as_ref().map_or(Scrutiny::None, |_| Scrutiny::Issuer))
            }
            Some(_) => {
                return Err(bad("`sslmode` is not `disable`, `prefer`, `require`, `verify-ca` or `verify-full`"));
            }
        };
        let trust = Trust::only(root_file.as_deref(), scrutiny).and_then(Trust::into_client_config);
        let mut config =
            trust.map_err(|fault| unusable(fault, "Name a PEM file that this user can read in `sslrootcert`."))?;
        config.alpn_protocols = vec![b"postgresql".into()];
        Ok((mode, MakeRustlsConnect::new(config)))
    }
}

fn configure(url: &str, mode: SslMode) -> Result<Config> {
    let mut config: Config = url.parse().map_err(|error: tokio_postgres::Error| {
        bad(std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string))
    })?;
    if config.get_hosts().is_empty() {
        return Err(bad("it names no host"));
    }
    if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
        config.password(password);
    }
    if config.get_application_name().is_none() {
        config.application_name("mailda");
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(POSTGRES_CONNECT_SECONDS.duration());
    }
    // A server offers no TLS on its socket file, and libpq asks for none.
    let is_socket_file = config.get_hosts().iter().all(|host| matches!(host, Host::Unix(_)));
    let silence = POSTGRES_SILENCE_SECONDS.duration();
    config
        .ssl_mode(if is_socket_file { SslMode::Disable } else { mode })
        .target_session_attrs(TargetSessionAttrs::ReadWrite)
        .keepalives_idle(silence)
        .keepalives_interval(silence)
        .tcp_user_timeout(silence * 2);
    Ok(config)
}

/// For an error or a log.
pub(super) fn host_name(config: &Config) -> String {
    let port = config.get_ports().first().unwrap_or(&USUAL_PORT);
    let name = |host: &Host| match host {
        Host::Tcp(name) => format!("{name}:{port}"),
        Host::Unix(folder) => folder.display().to_string(),
    };
    config.get_hosts().iter().map(name).collect::<Vec<_>>().join(",")
}

fn bad(fault: impl std::fmt::Display) -> Error {
    unusable(fault, "Write it as `postgres://USER:PASSWORD@HOST:5432/NAME?sslmode=verify-full`.")
}

fn unusable(fault: impl std::fmt::Display, fix: &str) -> Error {
    let why = "`--database` or MAILDA_DATABASE names the PostgreSQL database that holds the Node.";
    invalid("E_BAD_DATABASE_URL", format!("the database's URL cannot be used: {fault}"), why, fix)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_host_gets_the_account_the_database_and_the_options() {
        let url =
            Url::parse(" PostgreSQL://ana:a%40b@one,[::1]:5433/desk?sslmode=Require&application_name=x\r\n").unwrap();
        assert_eq!(url.hosts.iter().map(host_name).collect::<Vec<_>>(), ["one:5432", "::1:5433"]);
        for host in &url.hosts {
            assert_eq!((host.get_password(), host.get_dbname()), (Some(&b"a@b"[..]), Some("desk")));
            assert_eq!((host.get_ssl_mode(), host.get_application_name()), (SslMode::Require, Some("x")));
        }
        let socket = Url::parse("postgres:///desk?host=/run/postgresql&sslmode=require").unwrap().hosts.remove(0);
        assert_eq!((host_name(&socket), socket.get_ssl_mode()), ("/run/postgresql".into(), SslMode::Disable));
    }

    #[test]
    fn a_bad_url_names_its_fault_and_never_its_password() {
        for (url, fault) in [
            ("mysql://ana:hunter2@one/desk", "does not start"),
            ("host=one password=hunter2", "does not start"),
            ("postgres://ana:x@hunter2@one/desk", "`%40`"),
            ("postgres://ana:x/hunter2@one/desk", "`%2F`"),
            ("postgres://ana:hunter2/desk", "`port`"),
            ("postgres://ana:hunter2@/desk", "no host"),
            ("postgres://ana:hunter2@one/desk?sslmode=on", "`sslmode` is not"),
            ("postgres://ana:hunter2@one/desk?sslmode=verify-ca", "needs `sslrootcert"),
            ("postgres://ana:hunter2@one/desk?sslmode=require&sslrootcert=system", "needs `sslmode"),
            ("postgres://ana:hunter2@one/desk?sslrootcert=absent.pem", "absent.pem"),
            ("postgres://ana:hunter2@one/desk?colour=red", "`colour`"),
        ] {
            let said = Url::parse(url).err().unwrap().into_refusal().what;
            assert!(said.contains(fault) && !said.contains("hunter2"), "{url}: {said}");
        }
    }
}
