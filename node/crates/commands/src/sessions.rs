//! Each way of signing in to the console.

use crate::{Node, bearer::Bearer};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use contract::{RefusalKind, names::shell_word, response::User};
use mailda_base::error::{Error, Result};
use mailda_directory::{
    invitations, openid,
    openid::{PendingSignIn, Provider},
    passwords, second_factor, sessions,
    sessions::Session,
    users,
};
use mailda_store::Tx;

const PENDING_SIGN_IN_ROW: &str = "openid";

fn wrong_password() -> Error {
    let what = "the address or the password is wrong";
    let fix = "Try again. If you have forgotten it, an administrator can invite you anew.";
    RefusalKind::Unauthenticated.refusal("E_UNAUTHENTICATED", what, "Which of the two is not told.", fix).into()
}

fn another_account(email: &str) -> Error {
    let refusal = RefusalKind::Unauthenticated.refusal(
        "E_PROVIDER_SIGN_IN",
        format!("single sign-on failed: {email} has signed in before with another account at the provider"),
        "An address can pass to someone else, so a user is bound to their first account.",
        format!("If this one is theirs now, an administrator runs `mailda user unlink {}`.", shell_word(email)),
    );
    refusal.into()
}

fn invited(tx: &Tx, secret: &str) -> Result<User> {
    let what = "this link no longer works";
    let why = "It has been used, has been replaced or is too old.";
    let refusal = || {
        RefusalKind::NotFound.refusal(
            "E_NO_SUCH_INVITATION",
            what,
            why,
            "Sign in, or ask an administrator for a new one.",
        )
    };
    users::enabled(tx, &invitations::find(tx, secret)?.ok_or_else(refusal)?)
}

fn user_of(tx: &Tx, session: &str) -> Result<User> {
    let why = "A session lasts only so long.";
    let ended =
        || RefusalKind::Unauthenticated.refusal("E_UNAUTHENTICATED", "your sign-in has ended", why, "Sign in again.");
    Ok(sessions::find(tx, session)?.ok_or_else(ended)?.user)
}

/// Refuses if the password has changed since it was checked against the hash `checked`.
fn user_with_password(tx: &Tx, email: &str, checked: Option<String>) -> Result<User> {
    if users::password_hash(tx, email)? != checked {
        return Err(wrong_password());
    }
    passwords::forget_guesses(tx, email)?;
    users::enabled(tx, email)
}

/// Each way of signing in gives the secret of a new session.
#[doc(hidden)]
impl Node {
    pub fn sign_in_by_token(&self, token: &str) -> Result<String> {
        let Bearer { user, token, .. } = self.bearer(token)?.unscoped("sign in to the console")?;
        self.host.store.write_shared(|tx| sessions::open(tx, &user, Some(token)))
    }

    /// Gives the stored hash if the password fits it. Anyone may try, so this must keep no other writer waiting.
    fn check_password(&self, email: &str, password: &str) -> Result<Option<String>> {
        let stored = self.host.store.write_shared(|tx| {
            passwords::take_a_guess(tx, email)?;
            users::password_hash(tx, email)
        })?;
        if passwords::fits(password, stored.as_deref()) { Ok(stored) } else { Err(wrong_password()) }
    }

    pub fn sign_in_by_password(&self, email: &str, password: &str) -> Result<String> {
        let checked = self.check_password(email, password)?;
        self.host.store.write_shared(|tx| sessions::open(tx, &user_with_password(tx, email, checked)?, None))
    }

    pub fn change_password(&self, session: &str, old: &str, new: &str) -> Result<String> {
        let hash = passwords::require_usable(new).and_then(|()| passwords::hash(new))?;
        let email = self.host.store.read(|tx| user_of(tx, session))?.email;
        let checked = self.check_password(&email, old)?;
        self.host.store.write(|tx| {
            let user = user_with_password(tx, &email, checked)?;
            // The session may have ended while the password was being checked.
            user_of(tx, session)?;
            sessions::renew(tx, session, || passwords::set(tx, &user, Some(&hash)))
        })
    }

    pub fn has_password(&self, email: &str) -> Result<bool> {
        Ok(self.host.store.read(|tx| users::password_hash(tx, email))?.is_some())
    }

    /// Looking does not use it up, since mail filters open links.
    pub fn invited_user(&self, secret: &str) -> Result<User> {
        self.host.store.read(|tx| invited(tx, secret))
    }

    pub fn accept_invitation(&self, secret: &str, password: &str) -> Result<String> {
        self.invited_user(secret)?;
        let hash = passwords::require_usable(password).and_then(|()| passwords::hash(password))?;
        self.host.store.write(|tx| {
            let user = invited(tx, secret)?;
            passwords::set(tx, &user, Some(&hash)).and_then(|()| sessions::open(tx, &user, None))
        })
    }

    pub fn has_provider(&self) -> Result<bool> {
        Ok(self.host.store.read(Provider::configured)?.is_some())
    }

    fn provider(&self) -> Result<(Provider, mailda_base::clock::Time)> {
        self.host
            .store
            .read(|tx| Ok((Provider::configured(tx)?.ok_or_else(|| openid::refused("it is not set up"))?, tx.now)))
    }

    /// Gives the provider's page, and what the browser must bring back from it.
    pub fn leave_for_provider(&self, then: &str) -> Result<(String, String)> {
        let (provider, now) = self.provider()?;
        let (page, pending) = provider.begin(then, now)?;
        Ok((
            page,
            URL_SAFE_NO_PAD.encode(self.host.store.vault.encrypt(PENDING_SIGN_IN_ROW, &serde_json::to_vec(&pending)?)?),
        ))
    }

    /// Also gives the page that was wanted.
    pub fn sign_in_by_provider(&self, brought: &str, state: &str, code: &str) -> Result<(String, String)> {
        let (provider, now) = self.provider()?;
        let opened = URL_SAFE_NO_PAD
            .decode(brought)
            .ok()
            .and_then(|sealed| self.host.store.vault.decrypt(PENDING_SIGN_IN_ROW, &sealed).ok());
        let pending: PendingSignIn = serde_json::from_slice(
            &opened.ok_or_else(|| openid::refused("it was begun in another browser, or too long ago"))?,
        )?;
        let identity = provider.finish(&pending, state, code, now)?;
        let email = &identity.email;
        self.host.store.write_shared(|tx| {
            let user = users::find(tx, email)?.filter(|user| !user.disabled);
            let user =
                user.ok_or_else(|| openid::refused(format!("{} is no user here", butler_ast::wording::quote(email))))?;
            if !users::link(tx, &user, &identity)? {
                return Err(another_account(&user.email));
            }
            Ok((sessions::open(tx, &user, None)?, pending.then))
        })
    }

    pub fn session(&self, secret: &str) -> Result<Option<Session>> {
        self.host.store.read(|tx| sessions::find(tx, secret))
    }

    pub fn new_second_factor_key(&self) -> String {
        second_factor::new_key()
    }

    /// Gives the recovery codes.
    pub fn set_up_second_factor(&self, session: &str, key: &str, code: &str) -> Result<Vec<String>> {
        self.host.store.write(|tx| {
            let codes = second_factor::set_up(tx, &user_of(tx, session)?, key, code)?;
            sessions::note_second_factor(tx, session).map(|()| codes)
        })
    }

    pub fn give_second_factor(&self, session: &str, code: &str) -> Result {
        self.with_right_code(session, code, |tx, _| sessions::note_second_factor(tx, session))
    }

    pub fn turn_off_second_factor(&self, session: &str, code: &str) -> Result {
        self.with_right_code(session, code, |tx, user| second_factor::remove(tx, &user.email, user))
    }

    fn with_right_code(&self, session: &str, code: &str, work: impl FnOnce(&Tx, &User) -> Result) -> Result {
        let was_right = self.host.store.write_shared(|tx| {
            let user = user_of(tx, session)?;
            if second_factor::use_code(tx, &user, code)? { work(tx, &user).map(|()| true) } else { Ok(false) }
        })?;
        if was_right { Ok(()) } else { Err(second_factor::wrong_code()) }
    }

    pub fn sign_out(&self, session: &str) -> Result {
        self.host.store.write_shared(|tx| sessions::close(tx, session))
    }

    /// Whether the store answers, and could take mail.
    pub fn ping(&self) -> Result {
        self.host.store.read(|tx| users::first_admin(tx).and_then(|_| tx.check_writable()))
    }
}
