//! Signing in with stored credentials: one process at a time, never during a back-off, and with a token that is fresh.

use crate::{
    credentials::Credentials,
    health,
    health::{Service, in_turn},
    record::Account,
};
use budgets::OAUTH_REFRESH_MARGIN_SECONDS;
use mailda_base::{clock::Time, error::Result};
use mailda_net::{fault::Fault, login_secret::LoginSecret};
use mailda_store::Store;

/// Why there is no connection, which has been recorded, and when to try for one again.
pub struct Closed {
    pub fault: Fault,
    pub until: Time,
}

/// Calls `connect` with the account's secret. `None` from it means that it was broken off, which is no fault of the
/// server's.
pub fn sign_in<T>(
    store: &Store,
    account: &Account,
    service: Service,
    connect: impl Fn(&LoginSecret) -> Option<Result<T, Fault>>,
) -> Result<Result<T, Closed>> {
    let mut refused_token = None;
    loop {
        if let Some(closed) = back_off(store, account, service)? {
            return Ok(Err(closed));
        }
        let (login_secret, is_new) = match fresh_secret(store, account, refused_token.as_deref())? {
            Ok(login_secret) => login_secret,
            Err(closed) => return Ok(Err(closed)),
        };
        match store.db.metered(|| connect(&login_secret)) {
            Some(Ok(connection)) => return Ok(Ok(connection)),
            // A token can be revoked before its time.
            Some(Err(fault)) if fault.is_refusal && !is_new && refused_token.is_none() => {
                refused_token = Some(login_secret.secret().to_string());
            }
            Some(Err(fault)) => return close(store, account, service, fault.hiding(login_secret.secret())).map(Err),
            None => return Ok(Err(for_now(store, "the sign-in was broken off"))),
        }
    }
}

fn for_now(store: &Store, why: &str) -> Closed {
    Closed { fault: Fault::failure(why), until: store.local_time() }
}

pub fn close(store: &Store, account: &Account, service: Service, fault: Fault) -> Result<Closed> {
    health::note_fault(store, account, service, &fault).map(|until| Closed { fault, until })
}

/// Both servers take the same password, so SMTP does not try one that IMAP has just refused.
fn back_off(store: &Store, account: &Account, service: Service) -> Result<Option<Closed>> {
    store.read(|tx| {
        let applies = |outage: &health::Outage| {
            outage.service == service
                || (service == Service::Smtp && outage.service == Service::Imap && outage.is_refused)
        };
        let outages = health::outages(tx, account.mailbox_id)?;
        let outage = outages.into_iter().find(|outage| applies(outage) && outage.retry_at > tx.now);
        Ok(outage.map(|outage| Closed { until: outage.retry_at, fault: outage.into_fault() }))
    })
}

/// The secret, and whether there could be none newer.
fn fresh_secret(
    store: &Store,
    account: &Account,
    refused: Option<&str>,
) -> Result<Result<(LoginSecret, bool), Closed>> {
    let is_stale = |credentials: &Credentials, now: Time| {
        matches!(credentials, Credentials::Oauth { tokens, .. }
            if tokens.expires_at <= now.plus(OAUTH_REFRESH_MARGIN_SECONDS.duration())
                || refused == Some(tokens.access.expose()))
    };
    let stored = || store.read(|tx| Ok((account.credentials(tx)?, tx.now)));
    if let (Some(credentials), now) = stored()?
        && !is_stale(&credentials, now)
    {
        return Ok(Ok((credentials.login_secret(), matches!(credentials, Credentials::Password(_)))));
    }
    // A refresh token may be good for one use, so another process must not spend the same one.
    in_turn(store, account, Service::Tokens, || {
        if let Some(closed) = back_off(store, account, Service::Tokens)? {
            return Ok(Err(closed));
        }
        let (Some(mut credentials), now) = stored()? else {
            return Ok(Err(for_now(store, "the mailbox has just been disconnected, or connected anew")));
        };
        if is_stale(&credentials, now)
            && let Credentials::Oauth { application, tokens } = &mut credentials
        {
            match store.db.metered(|| application.renew(tokens.refresh.as_ref(), now)) {
                Ok(renewed) => *tokens = renewed,
                Err(fault) => {
                    let fault = Fault::of_server("OAuth", &application.token_url, fault);
                    return close(store, account, Service::Tokens, fault).map(Err);
                }
            }
            store.write_in(account.mailbox_id, |tx| {
                account.set_credentials(tx, &credentials)?;
                health::note_working(tx, account, Service::Tokens)
            })?;
        }
        Ok(Ok((credentials.login_secret(), true)))
    })
}
