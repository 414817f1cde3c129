//! Handlers for hosted mailboxes.

use crate::caller::Caller;
use contract::{request::*, response};
use mailda_accounts::record::Account;
use mailda_base::error::{Result, conflict};
use mailda_directory::mailboxes::Mailbox;
use mailda_runtime::accounts::connecting::Proven;
use mailda_store::audit::Audited;
use serde_json::json;

pub(crate) fn connect(caller: &Caller, request: &MailboxConnect, proven: Proven) -> Result<response::Mailbox> {
    let mailbox = match Mailbox::find(caller, &request.address)? {
        Some(mailbox) => crate::mailboxes::add_members(caller, &mailbox, &request.members).map(|()| mailbox)?,
        None => {
            let mut new = MailboxAdd::new(&request.address);
            new.members =
                if request.members.is_empty() { vec![caller.user.email.clone()] } else { request.members.clone() };
            Mailbox::named(caller, &crate::mailboxes::add_mailbox(caller, new)?.address)?
        }
    };
    proven.store(caller, &caller.user.email, &mailbox, request.since.is_some())?;
    crate::mailboxes::describe(caller, &mailbox.address)
}

pub(crate) fn disconnect(caller: &Caller, request: MailboxDisconnect) -> Result<response::Mailbox> {
    let mailbox = Mailbox::named(caller, &request.mailbox)?;
    let account = Account::find(caller, mailbox.id)?.ok_or_else(|| {
        let what = format!("{} is not connected", mailbox.address);
        conflict("E_NOT_CONNECTED", what, "It has no account to forget.", "`mailda mailbox list` shows which are.")
    })?;
    account.remove(caller)?;
    caller.audit(Some(&caller.user.email), Audited::MailboxDisconnected, &mailbox.address, json!({}))?;
    crate::mailboxes::describe(caller, &mailbox.address)
}
