//! One request's way in: who is asking, and whether their scope and standing allow the command.

use crate::{Node, caller::Caller, cases};
use contract::{Access, Authority, Command, Request, request::CaseList};
use mailda_base::error::Result;
use mailda_directory::users;
use mailda_store::Tx;
use serde_json::Value;

/// A Node, and who is asking.
pub struct Call<'a> {
    pub node: &'a Node,
    /// `None` for the first administrator.
    pub user: Option<&'a str>,
    pub scope: Option<contract::TokenScope>,
}

impl Call<'_> {
    pub(crate) fn within<R: Request, T>(&self, handler: impl FnOnce(&Caller) -> Result<T>) -> Result<T> {
        self.with_access::<R, T>(R::COMMAND.access, handler)
    }

    pub(crate) fn with_access<R: Request, T>(
        &self,
        access: Access,
        handler: impl FnOnce(&Caller) -> Result<T>,
    ) -> Result<T> {
        let work = |tx: &Tx| handler(&self.caller::<R>(tx)?);
        if access == Access::Read { self.node.host.store.read(work) } else { self.node.host.store.write(work) }
    }

    pub(crate) fn caller<'a, R: Request>(&'a self, tx: &'a Tx) -> Result<Caller<'a>> {
        let user = self.user.map_or_else(|| users::first_admin(tx), |email| users::enabled(tx, email))?;
        if let Some(scope) = self.scope.filter(|_| !R::COMMAND.is_within(self.scope)) {
            return Err(mailda_directory::tokens::out_of_scope(scope, &format!("use `{}`", R::COMMAND.name)));
        }
        if R::COMMAND.authority == Authority::Admin {
            users::require_admin(&user)?;
        }
        Ok(Caller { node: self.node, tx, user, token_scope: self.scope })
    }

    pub fn call_json(&self, command: &Command, mut request: Value) -> Result<String> {
        self.resolve_case_numbers(command, &mut request)?;
        contract::dispatch_json(command, request, self)
    }

    /// Puts a case's id wherever a request gives its number.
    fn resolve_case_numbers(&self, command: &Command, request: &mut Value) -> Result {
        for parameter in command.parameters.iter().filter(|parameter| parameter.names_a_case) {
            let Some(given) = request.get_mut(parameter.key()) else { continue };
            if let Some(number) = given.as_u64().or_else(|| given.as_str()?.trim().trim_start_matches('#').parse().ok())
            {
                *given = self
                    .within::<CaseList, _>(|caller| cases::numbered(caller, number, command.authority))?
                    .id
                    .as_str()
                    .into();
            }
        }
        Ok(())
    }
}
