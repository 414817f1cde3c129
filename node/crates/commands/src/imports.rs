//! Imports, each of which is many transactions.

use crate::{Node, call::Call};
use base64::{Engine, engine::general_purpose::STANDARD};
use contract::{Access, Handle, Request, request::CustomerImport, response::CustomersImported};
use mailda_base::error::{Error, Result};
use mailda_base::input::Input;
use mailda_imports::{customers, zendesk};
use std::io::Cursor;

impl Handle<CustomerImport, Error> for Call<'_> {
    fn handle(&self, request: CustomerImport) -> Result<CustomersImported> {
        self.with_access::<CustomerImport, _>(Access::Read, |_| Ok(()))?;
        let refuse = |fault| CustomerImport::COMMAND.bad_request(fault);
        let [file] = &request.file[..] else { return Err(refuse("`file` takes one file").into()) };
        let bytes = STANDARD.decode(&file.content_base64).map_err(|_| refuse("the file is not in base 64"))?;
        self.import_customers(&file.filename, &mut Cursor::new(bytes), request.yes)
    }
}

impl Call<'_> {
    /// `customer.import`, for a file that is read as it goes.
    #[doc(hidden)]
    pub fn import_customers(&self, name: &str, file: &mut dyn Input, yes: bool) -> Result<CustomersImported> {
        let actor = self.with_access::<CustomerImport, _>(Access::Read, |caller| Ok(caller.user.email.clone()))?;
        customers::import(&self.node.host.store, name, file, yes.then_some(&*actor))
    }
}

impl Node {
    #[doc(hidden)]
    pub fn import_from_zendesk(&self, request: &zendesk::Request) -> Result<zendesk::Outcome> {
        zendesk::import(&self.host.store, request)
    }
}
