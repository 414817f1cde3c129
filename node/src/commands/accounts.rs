//! Handlers for hosted mailboxes.

use super::{caller::Caller, people};
use crate::{
    accounts::record::Account,
    directory::mailboxes::Mailbox,
    error::{Result, conflict},
    runtime::accounts::connecting::Proven,
    store::audit::Audited,
};
use contract::{request::*, response};
use serde_json::json;

pub(super) fn connect(caller: &Caller, request: &MailboxConnect, proven: Proven) -> Result<response::Mailbox> {
    let mailbox = match Mailbox::find(caller, &request.address)? {
        Some(mailbox) => people::add_members(caller, &mailbox, &request.members).map(|()| mailbox)?,
        None => {
            let mut new = MailboxAdd::new(&request.address);
            new.members =
                if request.members.is_empty() { vec![caller.user.email.clone()] } else { request.members.clone() };
            Mailbox::named(caller, &people::add_mailbox(caller, new)?.address)?
        }
    };
    proven.store(caller, &caller.user.email, &mailbox, request.since.is_some())?;
    people::describe(caller, &mailbox.address)
}

pub(super) fn disconnect(caller: &Caller, request: MailboxDisconnect) -> Result<response::Mailbox> {
    let mailbox = Mailbox::named(caller, &request.mailbox)?;
    let account = Account::find(caller, mailbox.id)?.ok_or_else(|| {
        let what = format!("{} is not connected", mailbox.address);
        conflict("E_NOT_CONNECTED", what, "It has no account to forget.", "`mailda mailbox list` shows which are.")
    })?;
    account.remove(caller)?;
    caller.audit(Some(&caller.user.email), Audited::MailboxDisconnected, &mailbox.address, json!({}))?;
    people::describe(caller, &mailbox.address)
}
