//! What a remote channel needs besides commands: who its caller is, and the Node's time zone and health.

use super::Node;
use crate::{
    directory::{settings::Settings, tokens, users},
    error::{Error, Result},
};
use contract::response::User;

impl Node {
    /// The user that a token acts as, for [`Node::call_as`].
    pub fn authenticate(&self, token: &str) -> Result<User, Error> {
        self.host.store.read(|tx| users::enabled(tx, &tokens::authenticate(tx, token)?.user))
    }

    /// Exchanges a token for the secret of a new console session.
    pub(crate) fn sign_in(&self, token: &str) -> Result<String> {
        let token = self.host.store.read(|tx| tokens::authenticate(tx, token))?;
        self.host.store.write_shared(|tx| tokens::open_session(tx, &token))
    }

    pub(crate) fn session_user(&self, session: &str) -> Result<Option<User>> {
        self.host
            .store
            .read(|tx| tokens::session_token(tx, session)?.map(|token| users::enabled(tx, &token.user)).transpose())
    }

    pub(crate) fn sign_out(&self, session: &str) -> Result {
        self.host.store.write_shared(|tx| tokens::close_session(tx, session))
    }

    pub(crate) fn time_zone(&self) -> Result<jiff::tz::TimeZone> {
        Ok(self.host.store.read(Settings::load)?.time_zone())
    }

    /// Whether the store answers, and could take mail.
    pub(crate) fn ping(&self) -> Result {
        self.host.store.read(|tx| users::first_admin(tx).and_then(|_| tx.check_writable()))
    }
}
