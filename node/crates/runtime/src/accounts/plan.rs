//! What a request to connect a mailbox asks for, checked before any server hears of it.

use budgets::{ACCOUNT_MAX_CERTIFICATES_BYTES, ACCOUNT_MAX_SETTING_BYTES};
use butler_ast::wording::list;
use contract::{
    OauthFlow, Refusal, Secret,
    names::{NO_CREDENTIALS, shell_word},
    request::MailboxConnect,
};
use mailda_accounts::{
    credentials::Credentials,
    oauth::Application,
    providers,
    providers::{ANY_TENANT, Facts, TENANT},
    record::{Account, History, Setup},
};
use mailda_base::{
    clock::Time,
    error::{Error, Result, conflict, invalid},
};
use mailda_directory::{mailboxes::Mailbox, moments, moments::Meaning, users};
use mailda_mime::address;
use mailda_net::{
    imap::folders::SpecialFolders,
    server::{Protocol, Server},
    tls::Trust,
    web_client,
};
use mailda_rules::profile::Retention;
use mailda_store::Tx;
use url::Url;

pub struct Plan {
    pub address: String,
    pub setup: Setup,
    pub(super) way_in: AuthMethod,
    pub now: Time,
    /// The mailbox's, if history is asked for.
    pub(super) retention: Option<Retention>,
}

pub(super) enum AuthMethod {
    Password(Secret),
    Oauth(Application),
    /// What the mailbox has, for the servers that it has.
    Stored(Box<Account>, Credentials),
}

fn unusable(what: impl Into<String>, fix: impl Into<String>) -> Error {
    invalid("E_BAD_REQUEST", what, "The mailbox could not be connected as asked.", fix)
}

impl Plan {
    pub fn of(tx: &Tx, request: &MailboxConnect) -> Result<Self> {
        require_plain(request)?;
        let address = address::require(&request.address)?;
        request.members.iter().try_for_each(|member| users::enabled(tx, member).map(drop))?;
        let mailbox = Mailbox::find(tx, address)?;
        let before = mailbox.as_ref().map_or(Ok(None), |mailbox| Account::find(tx, mailbox.id))?;
        let names_servers = request.provider.is_some() || request.imap.is_some() || request.smtp.is_some();
        let kept = before.filter(|_| !names_servers);
        let mut setup = match &kept {
            Some(account) => account.setup.0.clone(),
            None => new_setup(address, request)?,
        };
        amend(&mut setup, request, kept.is_some())?;
        if let Some(since) = &request.since {
            let since = moments::read(tx, since, Meaning::Since)?;
            if since > tx.now {
                return Err(unusable("`since` is yet to come", "Give a day in the past, or leave it out."));
            }
            setup.history = Some(History { since, leaves_cases_open: request.open, takes_overdue_mail: false });
        } else if request.open {
            return Err(unusable("`open` is about history, and no `since` asks for any", "Add `--since DATE`."));
        }
        Trust::with_pem(setup.certificates.as_deref())
            .map_err(|fault| unusable(fault, "Name a file of PEM certificates."))?;
        require_own_inbox(tx, address, &setup)?;
        let way_in = way_in(tx, request, &setup, kept)?;
        setup.oauth = match &way_in {
            AuthMethod::Password(_) => None,
            AuthMethod::Oauth(application) => Some(application.flow),
            AuthMethod::Stored(..) => setup.oauth,
        };
        let retention = mailbox.and_then(|mailbox| mailbox.profile.0.retention).filter(|_| request.since.is_some());
        Ok(Self { address: address.into(), setup, way_in, now: tx.now, retention })
    }
}

fn require_own_inbox(tx: &Tx, address: &str, setup: &Setup) -> Result {
    let own = Mailbox::find(tx, address)?.map(|mailbox| mailbox.id);
    let is_taken = |other: &Account| {
        Some(other.mailbox_id) != own
            && other.setup.0.reads_same_inbox_as(setup)
            && other.setup.0.imap.port == setup.imap.port
    };
    Account::all(tx)?.into_iter().find(is_taken).map_or(Ok(()), |other| {
        let fix = format!(
            "Make this address an alias of it, or first run `mailda mailbox disconnect {}`.",
            shell_word(&other.address)
        );
        Err(conflict(
            "E_ACCOUNT_IN_USE",
            format!("{} reads that account already", other.address),
            "Each message would be filed and answered twice.",
            fix,
        ))
    })
}

/// Each of these goes into a line of some protocol.
fn require_plain(request: &MailboxConnect) -> Result {
    let MailboxConnect { imap, smtp, user, client_id, tenant, authorize_url, token_url, scope, code, .. } = request;
    let texts = [imap, smtp, user, client_id, tenant, authorize_url, token_url, scope, code].map(Option::as_deref);
    let names = [&request.smtp_user, &request.sent_folder, &request.junk_folder, &request.archive_folder];
    let secrets = [&request.password, &request.client_secret].map(|secret| secret.as_ref().map(Secret::expose));
    for text in texts.into_iter().chain(names.map(Option::as_deref)).chain(secrets).flatten() {
        if text.len() > ACCOUNT_MAX_SETTING_BYTES.size() {
            let ask = format!("a setting is {} bytes", text.len());
            return Err(Refusal::over_budget(ACCOUNT_MAX_SETTING_BYTES, ask, "Check what was given.").into());
        }
        if text.is_empty() || text.contains(char::is_control) {
            return Err(unusable(
                "a password or a setting is empty, or holds a control character",
                "Give each as one line.",
            ));
        }
    }
    match request.ca_pem.as_ref().map_or(0, String::len) {
        bytes if bytes <= ACCOUNT_MAX_CERTIFICATES_BYTES.size() => Ok(()),
        bytes => {
            let ask = format!("the certificates are {bytes} bytes");
            Err(Refusal::over_budget(ACCOUNT_MAX_CERTIFICATES_BYTES, ask, "Give only the server's authority.").into())
        }
    }
}

fn new_setup(address: &str, request: &MailboxConnect) -> Result<Setup> {
    let by_domain = || providers::of_domain(address::domain(address));
    let facts = request.provider.map_or_else(by_domain, providers::named);
    let server = |protocol: Protocol, given: &Option<String>, known: Option<&str>| {
        let url = given.as_deref().or(known).ok_or_else(|| {
            let what = format!("nothing says where the {} server of {address} is", protocol.scheme().to_uppercase());
            unusable(
                what,
                "Give `--provider gmail`, `microsoft` or `fastmail`, \
                or else `--imap imaps://HOST --smtp smtps://HOST`.",
            )
        })?;
        Server::parse(protocol, url, request.user.as_deref().unwrap_or(address))
    };
    let imap = server(Protocol::Imap, &request.imap, facts.map(|facts| facts.imap))?;
    let smtp = (!request.no_smtp).then(|| server(Protocol::Smtp, &request.smtp, facts.map(|facts| facts.smtp)));
    let mut setup = Setup {
        imap,
        smtp: smtp.transpose()?,
        certificates: None,
        oauth: None,
        reads_junk: false,
        keeps_sent_copies: true,
        history: None,
        named_folders: SpecialFolders::default(),
    };
    setup.keeps_sent_copies = !setup.provider_files_sent_mail();
    Ok(setup)
}

/// `is_stored` says that the servers are those that the mailbox had. In a new URL, a name comes before `user`.
fn amend(setup: &mut Setup, request: &MailboxConnect, is_stored: bool) -> Result {
    let user = request.user.as_ref().filter(|_| is_stored);
    let mut smtp = setup.smtp.clone().filter(|_| !request.no_smtp);
    match (&mut smtp, request.smtp_user.as_ref().or(user)) {
        (Some(smtp), Some(user)) => smtp.user = user.clone(),
        (None, _) if request.smtp.is_some() || request.smtp_user.is_some() => {
            let fix = "Leave out `--no-smtp`, and name the provider or both servers.";
            return Err(unusable("SMTP is described for an account that is only read", fix));
        }
        _ => {}
    }
    setup.change_servers(|setup| {
        setup.smtp = smtp;
        setup.imap.user = user.unwrap_or(&setup.imap.user).clone();
    });
    setup.certificates = request.ca_pem.clone().or(setup.certificates.take());
    setup.reads_junk |= request.junk || request.junk_folder.is_some();
    setup.keeps_sent_copies &= !request.no_sent_copy;
    let named = &mut setup.named_folders;
    named.sent = request.sent_folder.clone().or(named.sent.take());
    named.junk = request.junk_folder.clone().or(named.junk.take());
    named.archive = request.archive_folder.clone().or(named.archive.take());
    Ok(())
}

/// Stored credentials go only to the servers that they were given for, as those were trusted then.
fn way_in(tx: &Tx, request: &MailboxConnect, setup: &Setup, kept: Option<Account>) -> Result<AuthMethod> {
    let facts = request.provider.and_then(providers::named).or(providers::of_host(&setup.imap.host));
    let stored = kept.as_ref().map_or(Ok(None), |account| account.credentials(tx));
    let asks_for_oauth = request.oauth.is_some() || request.client_id.is_some() || request.client_secret.is_some();
    match (&request.password, asks_for_oauth) {
        (Some(_), true) => Err(unusable("both a password and OAuth are given", "Leave one out.")),
        (Some(password), false) => Ok(AuthMethod::Password(password.clone())),
        (None, true) => match stored {
            Ok(Some(Credentials::Oauth { application, .. })) if request.client_id.is_none() => {
                require_same_application(request, &application)?;
                Ok(AuthMethod::Oauth(Application {
                    secret: request.client_secret.clone().or(application.secret),
                    ..application
                }))
            }
            _ => application(request, facts).map(AuthMethod::Oauth),
        },
        (None, false) => match kept.zip(stored?).filter(|_| request.ca_pem.is_none() && request.user.is_none()) {
            Some((account, credentials)) => Ok(AuthMethod::Stored(account.into(), credentials)),
            None => Err(invalid(
                NO_CREDENTIALS,
                "neither a password nor OAuth is given",
                "The Node signs in to both servers before it stores anything.",
                "Add `--password-stdin`, or `--client-id` for OAuth.",
            )),
        },
    }
}

fn require_same_application(request: &MailboxConnect, stored: &Application) -> Result {
    let changes = [&request.tenant, &request.authorize_url, &request.token_url, &request.scope];
    if request.oauth.is_some_and(|flow| flow != stored.flow) || changes.iter().any(|change| change.is_some()) {
        return Err(unusable("a change to how the mailbox gets its tokens names no application", "Add `--client-id`."));
    }
    Ok(())
}

fn application(request: &MailboxConnect, facts: Option<&Facts>) -> Result<Application> {
    let missing =
        |option: &str| unusable(format!("this way of signing in needs `{option}`"), format!("Add `--{option}`."));
    let flows = facts.map_or(&[][..], |facts| facts.flows);
    let flow = request.oauth.or(flows.first().map(|usual| usual.flow)).ok_or_else(|| missing("oauth"))?;
    let known = flows.iter().find(|known| known.flow == flow);
    if known.is_none() && !flows.is_empty() && request.token_url.is_none() {
        let offered = list(flows.iter().map(|known| known.flow.as_str()));
        return Err(unusable(
            format!("the provider gives no access to mail by `{flow}`"),
            format!("Use `--oauth` with {offered}."),
        ));
    }
    let url = |option: &str, given: &Option<String>, known: Option<&str>| {
        let url = given.as_deref().or(known).ok_or_else(|| missing(option))?;
        let tenant = match &request.tenant {
            None if flow == OauthFlow::Client && url.contains(TENANT) => return Err(missing("tenant")),
            tenant => url::form_urlencoded::byte_serialize(tenant.as_deref().unwrap_or(ANY_TENANT).as_bytes()),
        };
        let url =
            Url::parse(&url.replace(TENANT, &String::from_iter(tenant))).ok().filter(web_client::is_encrypted_or_local);
        url.map(String::from)
            .ok_or_else(|| unusable(format!("`{option}` is no HTTPS URL"), "Only this machine may be reached by HTTP."))
    };
    let authorize_url = match flow {
        OauthFlow::Client if request.client_secret.is_none() => return Err(missing("client-secret-stdin")),
        OauthFlow::Client => String::new(),
        _ => url("authorize-url", &request.authorize_url, known.and_then(|known| known.authorize_url))?,
    };
    Ok(Application {
        flow,
        id: request.client_id.clone().ok_or_else(|| missing("client-id"))?,
        secret: request.client_secret.clone(),
        authorize_url,
        token_url: url("token-url", &request.token_url, facts.and_then(|facts| facts.token_url))?,
        scope: request.scope.as_deref().or(known.map(|known| known.scope)).unwrap_or_default().into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn the_node_files_sent_mail_at_microsoft_unless_the_mailbox_sends_as_itself() {
        let keeps_copies = |mut request: serde_json::Value| {
            (request["address"], request["provider"]) = (json!("help@example.com"), json!("microsoft"));
            let request: MailboxConnect = serde_json::from_value(request).unwrap();
            let mut setup = new_setup(&request.address, &request).unwrap();
            amend(&mut setup, &request, false).unwrap();
            setup.keeps_sent_copies
        };
        let requests = [
            json!({}),
            json!({"smtpUser": "ana@example.com"}),
            json!({"noSmtp": true}),
            json!({"smtpUser": "ana@example.com", "noSentCopy": true}),
        ];
        assert_eq!(requests.map(keeps_copies), [false, true, true, false]);
    }
}
