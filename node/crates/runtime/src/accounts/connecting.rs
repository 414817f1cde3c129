//! Connects a mailbox: gets its credentials, tries both servers outside any transaction, and only then stores it.

use super::{
    baseline,
    plan::{AuthMethod, Plan},
};
use crate::history;
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use contract::{
    OauthFlow,
    request::MailboxConnect,
    response::{SignIn, parts},
};
use mailda_accounts::{
    credentials::Credentials,
    health,
    health::{Service, in_turn},
    misses,
    oauth::{Application, Pending},
    positions::{Position, UidRange, surely_before},
    record::{Account, History, Setup},
    roles::Role,
};
use mailda_base::{
    clock::Time,
    error::{Error, Result, conflict, invalid},
};
use mailda_directory::mailboxes::Mailbox;
use mailda_net::{fault::Fault, imap::session::Session, login_secret::LoginSecret, relay, server::Server};
use mailda_outbound::actions;
use mailda_store::{Json, Store, Tx, audit::Audited};
use serde_json::json;

pub enum Tried {
    /// A person has yet to sign in.
    Waiting(SignIn),
    Proven(Box<Proven>),
}

/// An account that both its servers have let in.
pub struct Proven {
    setup: Setup,
    credentials: Credentials,
    folders: Vec<(Role, Position)>,
    at: Time,
}

pub fn try_out(store: &Store, plan: &Plan, request: &MailboxConnect) -> Result<Tried> {
    let credentials = match &plan.way_in {
        AuthMethod::Password(password) => Credentials::Password(password.clone()),
        AuthMethod::Stored(account, credentials) => renewed(store, plan, account, credentials)?,
        AuthMethod::Oauth(application) => match authorize(store, plan, application, request)? {
            Ok(credentials) => credentials,
            Err(sign_in) => return Ok(Tried::Waiting(sign_in)),
        },
    };
    let mut setup = plan.setup.clone();
    let login_secret = credentials.login_secret();
    let refuse = |host, fault: Fault| refusal(plan, host, fault.hiding(login_secret.secret()));
    let (folders, overdue) =
        store.db.metered(|| try_imap(store, plan, &login_secret)).map_err(|fault| refuse(&setup.imap.host, fault))?;
    if let Some(smtp) = setup.smtp.clone() {
        let smtp = try_smtp(store, plan, smtp.clone(), &credentials).map_err(|fault| refuse(&smtp.host, fault))?;
        setup.change_servers(|setup| setup.smtp = Some(smtp));
        setup.keeps_sent_copies &= !request.no_sent_copy;
    }
    history::require_agreement(&plan.address, overdue, request.erase)?;
    if let Some(history) = setup.history.as_mut().filter(|_| overdue > 0) {
        history.takes_overdue_mail = true;
    }
    Ok(Tried::Proven(Proven { setup, credentials, folders, at: plan.now }.into()))
}

/// Gives the server with the name that it took. Microsoft's IMAP takes a shared mailbox's address with a delegate's
/// token, but its SMTP takes only the delegate's own.
fn try_smtp(store: &Store, plan: &Plan, mut smtp: Server, credentials: &Credentials) -> Result<Server, Fault> {
    let certificates = plan.setup.certificates.as_deref();
    let attempt = |smtp: &Server| {
        store.db.metered(|| {
            relay::through_account(smtp, certificates, &credentials.login_secret(), &plan.address).map(drop)
        })
    };
    match (attempt(&smtp), credentials.signed_in_as()) {
        (Err(fault), Some(person)) if fault.is_refusal && !person.eq_ignore_ascii_case(&smtp.user) => {
            smtp.user = person;
            attempt(&smtp)
        }
        (outcome, _) => outcome,
    }?;
    Ok(smtp)
}

/// Gives where each folder stands, and how much of the history is past `retention`.
fn try_imap(store: &Store, plan: &Plan, login_secret: &LoginSecret) -> Result<(Vec<(Role, Position)>, u64), Fault> {
    let Plan { setup, now, retention, .. } = plan;
    let heartbeat = || Some(store.local_time());
    let attempt = || {
        let mut session = Session::open(&setup.imap, setup.certificates.as_deref(), login_secret, &heartbeat)?;
        let folders = baseline::take(&mut session, setup, *now)?;
        let mut overdue = 0;
        // Gmail's All Mail has the inbox's messages and the sent ones too.
        let has_all_mail = folders.iter().any(|(role, _)| *role == Role::AllMail);
        let is_a_copy = |role| has_all_mail && matches!(role, Role::Inbox | Role::Sent);
        for (role, position) in folders.iter().filter(|(role, _)| !is_a_copy(*role)) {
            if let Some(history) = setup.history
                && let Some(limit) = history.overdue_by(retention.as_ref(), *role, *now)
            {
                overdue += baseline::count(&mut session, position, history.since..=limit)?;
            }
        }
        session.log_out();
        Ok((folders, overdue))
    };
    attempt().map_err(|fault| Fault::of_server("IMAP", &setup.imap, fault))
}

fn refusal(plan: &Plan, host: &str, fault: Fault) -> Error {
    let code = if fault.is_refusal { "E_SIGN_IN_REFUSED" } else { "E_SERVER_UNUSABLE" };
    let why = "A mailbox is connected only once both its servers have let it in, so nothing was stored.";
    conflict(code, &fault.words, why, health::advice(host, plan.setup.oauth, &fault))
}

fn oauth_refusal(plan: &Plan, application: &Application, fault: Fault) -> Error {
    refusal(plan, "", Fault::of_server("OAuth", &application.token_url, fault))
}

/// A person is asking, so no back-off applies. New tokens are stored at once, since the old ones may now be spent.
fn renewed(store: &Store, plan: &Plan, account: &Account, stored: &Credentials) -> Result<Credentials> {
    in_turn(store, account, Service::Tokens, || {
        let mut credentials = store.read(|tx| account.credentials(tx))?.unwrap_or_else(|| stored.clone());
        if let Credentials::Oauth { application, tokens } = &mut credentials {
            let renewed = store.db.metered(|| application.renew(tokens.refresh.as_ref(), plan.now));
            *tokens = renewed.map_err(|fault| oauth_refusal(plan, application, fault))?;
            store.write_in(account.mailbox_id, |tx| account.set_credentials(tx, &credentials))?;
        }
        Ok(credentials)
    })
}

/// Takes an OAuth sign-in one step further.
fn authorize(
    store: &Store,
    plan: &Plan,
    application: &Application,
    request: &MailboxConnect,
) -> Result<Result<Credentials, SignIn>> {
    let refuse = |fault| oauth_refusal(plan, application, fault);
    let signed_in = |tokens| Ok(Ok(Credentials::Oauth { application: application.clone(), tokens }));
    // A ticket opens only for the request that it was made for.
    let binding = json!(["sign-in", plan.address, plan.setup.imap, plan.setup.smtp, application]).to_string();
    let person = &plan.setup.smtp.as_ref().unwrap_or(&plan.setup.imap).user;
    let pending = match &request.ticket {
        _ if application.flow == OauthFlow::Client => {
            return signed_in(store.db.metered(|| application.renew(None, plan.now)).map_err(refuse)?);
        }
        None => store.db.metered(|| application.begin(person, plan.now)).map_err(refuse)?,
        Some(ticket) => {
            let mut pending = open_ticket(store, &binding, ticket)?;
            let finished = store.db.metered(|| application.finish(&mut pending, request.code.as_deref(), plan.now));
            if let Some(tokens) = finished.map_err(refuse)? {
                return signed_in(tokens);
            }
            pending
        }
    };
    let ticket = URL_SAFE_NO_PAD.encode(store.vault.encrypt(&binding, &serde_json::to_vec(&pending)?)?);
    let Pending { url, user_code, interval_seconds, .. } = pending;
    Ok(Err(parts::SignIn { url, user_code, interval_seconds, ticket }.into()))
}

fn open_ticket(store: &Store, binding: &str, ticket: &str) -> Result<Pending> {
    let opened = URL_SAFE_NO_PAD.decode(ticket).ok().and_then(|sealed| store.vault.decrypt(binding, &sealed).ok());
    opened.and_then(|json| serde_json::from_slice(&json).ok()).ok_or_else(|| {
        invalid(
            "E_BAD_REQUEST",
            "the ticket is not from this request",
            "A sign-in goes on only for the mailbox, the servers and the application that it began with.",
            "Leave it out, to begin again.",
        )
    })
}

impl Proven {
    pub fn store(self, tx: &Tx, actor: &str, mailbox: &Mailbox, asks_for_history: bool) -> Result {
        let Self { mut setup, credentials, folders, at } = self;
        let before = Account::find(tx, mailbox.id)?;
        let same = before.as_ref().filter(|before| before.setup.0.reads_same_inbox_as(&setup));
        let mut reads_history = asks_for_history;
        match (&before, same) {
            _ if asks_for_history => {}
            (_, Some(same)) => setup.history = same.setup.0.history,
            // It may be the same inbox by another name. What came since the last look is then not lost, and not
            // answered.
            (Some(other), None) => {
                let since = surely_before(other.checked_at.unwrap_or(other.connected_at));
                let history = History { since, leaves_cases_open: true, takes_overdue_mail: false };
                (setup.history, reads_history) = (Some(history), true);
            }
            (None, None) => {}
        }
        let smtp = setup.smtp.as_ref().map(Server::url);
        let detail = json!({"imap": setup.imap.url(), "smtp": smtp, "user": setup.imap.user, "oauth": setup.oauth});
        let account = Account {
            mailbox_id: mailbox.id,
            address: mailbox.address.clone(),
            revision: format!("{:x}", rand::random::<u64>()),
            setup: Json(setup),
            connected_at: same.map_or(at, |same| same.connected_at),
            checked_at: same.and_then(|same| same.checked_at),
        };
        account.save(tx, &credentials)?;
        health::reset(tx, mailbox.id)?;
        place(tx, mailbox, folders, same.is_some(), reads_history)?;
        actions::retry_all(tx, mailbox.id)?;
        tx.audit(Some(actor), Audited::MailboxConnected, &mailbox.address, detail)
    }
}

/// The same inbox keeps its positions, so that what came while a password was wrong is still new.
fn place(tx: &Tx, mailbox: &Mailbox, found: Vec<(Role, Position)>, is_same_inbox: bool, reads_history: bool) -> Result {
    let mut kept = Vec::new();
    for (role, position) in Position::all(tx, mailbox.id)? {
        let is_found = found.iter().any(|(found, fresh)| *found == role && fresh.name == position.name);
        // An archive's position never moves on, and more may have been put there since.
        if is_same_inbox && is_found && !(reads_history && role.is_only_history()) {
            kept.push((role, position));
        } else {
            Position::forget(tx, mailbox.id, role)?;
            misses::forget(tx, mailbox.id, role, None)?;
        }
    }
    for (role, fresh) in found {
        let mut position = kept.iter().find(|(kept, _)| *kept == role).map_or(fresh, |(_, position)| position.clone());
        if reads_history {
            position.history = UidRange { passed: 0, last: position.last_of_history() };
        }
        position.save(tx, mailbox.id, role)?;
    }
    Ok(())
}
