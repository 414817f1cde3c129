//! A database's URL, as libpq reads one. It may hold a password, so no error repeats it.

use super::password_file;
use budgets::{POSTGRES_CONNECT_SECONDS, POSTGRES_SILENCE_SECONDS};
use butler_ast::wording::quote;
use mailda_base::error::{Error, Result, invalid};
use mailda_net::tls::{Trust, VerifyMode, show_certificate};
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

/// libpq's options that change nothing here: the Node always speaks UTF-8, seeks the primary and has no Kerberos.
const WITHOUT_EFFECT: [&str; 7] = [
    "client_encoding",
    "target_session_attrs",
    "sslcompression",
    "krbsrvname",
    "gsslib",
    "gssdelegation",
    "fallback_application_name",
];

/// Those that the driver reads.
const FOR_THE_DRIVER: [&str; 17] = [
    "user",
    "password",
    "dbname",
    "host",
    "hostaddr",
    "port",
    "options",
    "application_name",
    "connect_timeout",
    "tcp_user_timeout",
    "keepalives",
    "keepalives_idle",
    "keepalives_interval",
    "keepalives_retries",
    "channel_binding",
    "sslnegotiation",
    "load_balance_hosts",
];

/// The options that the driver does not know, or does not know all the values of.
#[derive(Default)]
struct OwnOptions {
    mode: Option<String>,
    root_file: Option<String>,
    certificate_file: Option<String>,
    key_file: Option<String>,
    needs_tls13: bool,
    hides_host: bool,
    password_file: Option<String>,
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
        let (own, options) = take_own_options(options)?;
        let (mode, tls) = own.tls()?;
        let passwords = own.passwords()?;
        let config = |host| configure(&format!("postgres://{account}{host}/{database}?{options}"), mode, &passwords);
        Ok(Self { hosts: hosts.split(',').map(config).collect::<Result<_>>()?, tls })
    }
}

/// Also gives the rest of the query, for the driver.
fn take_own_options(options: &str) -> Result<(OwnOptions, String)> {
    let mut own = OwnOptions::default();
    let mut others = Vec::new();
    for option in options.split('&').filter(|option| !option.is_empty()) {
        let (name, written) = option.split_once('=').ok_or_else(|| bad("an option has no `=`"))?;
        let value = percent_decode_str(written).decode_utf8_lossy().into_owned();
        match (name, &*value.to_lowercase()) {
            ("sslmode", mode) => own.mode = Some(mode.into()),
            ("ssl", "true") | ("requiressl", "1") => _ = own.mode.get_or_insert("require".into()),
            ("sslrootcert", _) => own.root_file = Some(value),
            ("sslcert", _) => own.certificate_file = Some(value),
            ("sslkey", _) => own.key_file = Some(value),
            ("passfile", _) => own.password_file = Some(value),
            ("sslsni", given @ ("0" | "1")) => own.hides_host = given == "0",
            ("ssl_min_protocol_version", "tlsv1.3") => own.needs_tls13 = true,
            ("ssl_min_protocol_version", "tlsv1" | "tlsv1.1" | "tlsv1.2")
            | ("ssl_max_protocol_version", "tlsv1.3")
            | ("gssencmode", "disable" | "prefer")
            | ("sslcertmode", "allow")
            | ("requiressl", "0") => {}
            ("keepalives_count", _) => others.push(format!("keepalives_retries={written}")),
            _ if WITHOUT_EFFECT.contains(&name) => {}
            _ if FOR_THE_DRIVER.contains(&name) => others.push(option.into()),
            // It may ask for a check, and must not seem to have been obeyed.
            _ => {
                let fix = "Take it out of the URL. The manual's page on PostgreSQL lists the options that are read.";
                return Err(unusable(format!("Mailda cannot do what its option {} asks", quote(name)), fix));
            }
        }
    }
    Ok((own, others.join("&")))
}

impl OwnOptions {
    /// The text of the password file, which is empty if none is named.
    fn passwords(&self) -> Result<String> {
        let Some(file) = &self.password_file else { return Ok(String::new()) };
        let fix = "Name a file that this user can read in `passfile`.";
        std::fs::read_to_string(file).map_err(|fault| unusable(format!("{file} cannot be read: {fault}"), fix))
    }

    fn tls(&self) -> Result<(SslMode, MakeRustlsConnect)> {
        let wants_system = self.root_file.as_deref() == Some("system");
        let root_file = self.root_file.as_deref().filter(|_| !wants_system);
        let (mode, scrutiny) = match self.mode.as_deref() {
            Some("verify-full") => (SslMode::Require, VerifyMode::IssuerAndName),
            None if wants_system => (SslMode::Require, VerifyMode::IssuerAndName),
            // Anyone can get a certificate from the system's authorities, so those prove nothing without the name.
            _ if wants_system => return Err(bad("`sslrootcert=system` needs `sslmode=verify-full`")),
            Some("verify-ca") if root_file.is_none() => {
                return Err(bad("`sslmode=verify-ca` needs `sslrootcert=FILE`"));
            }
            Some("disable") => (SslMode::Disable, VerifyMode::None),
            None | Some("allow" | "prefer") => {
                (SslMode::Prefer, root_file.as_ref().map_or(VerifyMode::None, |_| VerifyMode::Issuer))
            }
            Some("require" | "verify-ca") => {
                (SslMode::Require, root_file.as_ref().map_or(VerifyMode::None, |_| VerifyMode::Issuer))
            }
            Some(_) => {
                return Err(bad("`sslmode` is not `disable`, `prefer`, `require`, `verify-ca` or `verify-full`"));
            }
        };
        let into_config = if self.needs_tls13 { Trust::into_tls13_client_config } else { Trust::into_client_config };
        let trust = Trust::only(root_file, scrutiny).and_then(into_config);
        let mut config =
            trust.map_err(|fault| unusable(fault, "Name a PEM file that this user can read in `sslrootcert`."))?;
        config.alpn_protocols = vec![b"postgresql".into()];
        config.enable_sni = !self.hides_host;
        let fix = "Name this client's certificate in `sslcert` and its key in `sslkey`, as PEM with no passphrase.";
        match (&self.certificate_file, &self.key_file) {
            (Some(certificate), Some(key)) => {
                show_certificate(&mut config, certificate, key).map_err(|fault| unusable(fault, fix))?;
            }
            (None, None) => {}
            _ => return Err(unusable("it has only one of `sslcert` and `sslkey`", fix)),
        }
        Ok((mode, MakeRustlsConnect::new(config)))
    }
}

fn configure(url: &str, mode: SslMode, passwords: &str) -> Result<Config> {
    let mut config: Config = url.parse().map_err(|error: tokio_postgres::Error| {
        bad(std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string))
    })?;
    if config.get_hosts().is_empty() {
        let fix = "Name one after the `@`, or a socket's folder as in `postgres:///NAME?host=/run/postgresql`.";
        return Err(unusable("it names no host", fix));
    }
    if config.get_password().is_none()
        && let Some(password) = std::env::var("PGPASSWORD").ok().or_else(|| password_in(passwords, &config))
    {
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

/// As in libpq, a socket goes by the name `localhost`, and the database by default has the user's name.
fn password_in(passwords: &str, config: &Config) -> Option<String> {
    let host = match config.get_hosts().first()? {
        Host::Tcp(name) => name,
        Host::Unix(_) => "localhost",
    };
    let port = config.get_ports().first().unwrap_or(&USUAL_PORT).to_string();
    let user = config.get_user().unwrap_or_default();
    password_file::find(passwords, [host, &port, config.get_dbname().unwrap_or(user), user])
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
    fn libpqs_common_options_are_taken() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "# ours\none:5432:other:*:no\n*:5432:desk:ana:a\\:b\n").unwrap();
        let options = "gssencmode=disable&client_encoding=UTF8&target_session_attrs=primary&keepalives_count=3\
            &fallback_application_name=x&sslcompression=0&sslsni=1&ssl_min_protocol_version=TLSv1.2&ssl=true";
        let url = Url::parse(&format!("postgres://ana@one/desk?{options}&passfile={}", file.path().display()));
        let host = url.unwrap().hosts.remove(0);
        assert_eq!((host.get_ssl_mode(), host.get_keepalives_retries()), (SslMode::Require, Some(3)));
        assert_eq!(host.get_password(), Some(&b"a:b"[..]));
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
            ("postgres://ana:hunter2@one/desk?gssencmode=require", "`gssencmode`"),
            ("postgres://ana:hunter2@one/desk?sslcrl=revoked.pem", "`sslcrl`"),
            ("postgres://ana:hunter2@one/desk?sslcert=ana.pem", "only one of"),
            ("postgres://ana@one/desk?password=x&hunter2", "no `=`"),
        ] {
            let said = Url::parse(url).err().unwrap().into_refusal().what;
            assert!(said.contains(fault) && !said.contains("hunter2"), "{url}: {said}");
        }
    }
}
