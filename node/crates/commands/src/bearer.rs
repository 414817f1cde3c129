//! Who has shown a token, and how far it lets them act.

use crate::{Call, Node};
use contract::{Request, TokenScope, response::User};
use mailda_base::error::{Error, Result};
use mailda_directory::{tokens, users};

/// Whoever has shown a token.
pub struct Bearer {
    pub user: User,
    pub scope: Option<TokenScope>,
    pub token: runtime_ids::TokenId,
}

impl Bearer {
    pub fn acting<'a>(&'a self, node: &'a Node) -> Call<'a> {
        Call { scope: self.scope, ..node.acting_as(Some(&self.user.email)) }
    }

    pub(crate) fn unscoped(self, wanted: &str) -> Result<Self> {
        self.scope.map_or(Ok(self), |scope| Err(tokens::out_of_scope(scope, wanted)))
    }
}

impl Node {
    /// The user that a token acts as, for [`Node::call_as`]. That would lose a scope, so a token that has one is
    /// refused: give it to [`Node::call_with_token`].
    pub fn authenticate(&self, token: &str) -> Result<User, Error> {
        self.bearer(token)?.unscoped("act as its user in full").map(|bearer| bearer.user)
    }

    /// Runs a command as a token's user, within its scope.
    pub fn call_with_token<R: Request>(&self, token: &str, request: R) -> Result<R::Response, Error> {
        self.bearer(token)?.acting(self).call(request)
    }

    #[doc(hidden)]
    pub fn bearer(&self, token: &str) -> Result<Bearer> {
        self.host.store.read(|tx| {
            let token = tokens::authenticate(tx, token)?;
            Ok(Bearer { user: users::enabled(tx, &token.user)?, scope: token.scope, token: token.id })
        })
    }

    #[doc(hidden)]
    pub fn is_unscoped(&self, token: &str) -> Result<bool> {
        self.host.store.read(|tx| tokens::is_unscoped(tx, token))
    }
}
