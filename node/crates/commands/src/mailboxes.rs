//! Handlers that add, describe and list mailboxes, and change their addresses.

use crate::{caller::Caller, sends::SEE_SENDS};
use contract::{
    FieldType, Relation,
    request::*,
    response::{self, Page, parts},
};
use mailda_accounts::record::Account;
use mailda_base::error::Result;
use mailda_directory::{Principal, grants, mailboxes, mailboxes::Mailbox, users};
use mailda_rules::{profile, profile::Holds};
use mailda_store::Paging;

pub(crate) fn describe(caller: &Caller, name: &str) -> Result<response::Mailbox> {
    let mailbox = Mailbox::named(caller, name)?;
    let members =
        grants::holders(caller, mailbox.id, Relation::SendPropose)?.into_iter().map(|member| member.name).collect();
    let sender = mailbox.sender().ok().map(String::from);
    let held = caller.relations(mailbox.id)?;
    let relations = Relation::ALL.iter().copied().filter(|relation| held.allows(*relation)).collect();
    let profile = mailbox.profile.0;
    let may_see_sends = SEE_SENDS.iter().any(|relation| held.allows(*relation));
    let signature = profile.signature_of(caller.as_writer()).filter(|_| may_see_sends);
    let may_read = held.allows(Relation::ContentRead);
    let fields = profile.fields.into_iter().filter(|_| may_read).map(describe_field).collect();
    let aliases = mailbox.addresses.0.into_iter().filter(|address| *address != mailbox.address).collect();
    let account = Account::find(caller, mailbox.id)?.map(|account| account.summary(caller)).transpose()?;
    let Mailbox { id, address, .. } = mailbox;
    Ok(parts::Mailbox { id, address, aliases, sender, members, account, relations, signature, fields }.into())
}

fn describe_field((name, field): (String, profile::Field)) -> response::Field {
    let kind = match field.holds {
        Holds::Text => FieldType::Text,
        Holds::Integer => FieldType::Integer,
        Holds::Date => FieldType::Date,
        Holds::Choice => FieldType::Choice,
    };
    parts::Field { name, kind, choices: field.of }.into()
}

pub(crate) fn add_mailbox(caller: &Caller, request: MailboxAdd) -> Result<response::Mailbox> {
    let mailbox = mailboxes::add(caller, &caller.user.email, &request.address)?;
    add_members(caller, &mailbox, &request.members)?;
    describe(caller, &mailbox.address)
}

pub(crate) fn add_members(caller: &Caller, mailbox: &Mailbox, members: &[String]) -> Result {
    for member in members {
        let member = Principal::from(&users::enabled(caller, member)?);
        for relation in [Relation::ContentRead, Relation::SendPropose] {
            grants::set(caller, &caller.user.email, &member, relation, mailbox, true)?;
        }
    }
    Ok(())
}

pub(crate) fn alias(caller: &Caller, request: MailboxAlias) -> Result<response::Mailbox> {
    mailboxes::alias(caller, &caller.user.email, &Mailbox::named(caller, &request.mailbox)?, &request.alias)?;
    describe(caller, &request.mailbox)
}

pub(crate) fn unalias(caller: &Caller, request: MailboxUnalias) -> Result<response::Mailbox> {
    let mailbox = Mailbox::named(caller, &request.mailbox)?;
    mailboxes::unalias(caller, &caller.user.email, &mailbox, &request.alias)?;
    describe(caller, &mailbox.address)
}

pub(crate) fn set_sender(caller: &Caller, request: MailboxSender) -> Result<response::Mailbox> {
    let address = request.address.as_ref().unwrap_or(&request.mailbox);
    mailboxes::set_sender(caller, &caller.user.email, &Mailbox::named(caller, &request.mailbox)?, address)?;
    describe(caller, &request.mailbox)
}

pub(crate) fn list_mailboxes(caller: &Caller, request: MailboxList) -> Result<Page<response::Mailbox>> {
    let paging = Paging::new(request.limit, request.after)?;
    let mut ids = if caller.user.admin { mailboxes::all_ids(caller)? } else { caller.scope(Relation::ALL, None)? };
    ids.sort_unstable_by(|a, b| b.cmp(a));
    let page = ids.iter().filter(|id| id.as_str() < paging.below()).take(paging.fetch() as usize);
    Ok(paging.page(page.map(|id| describe(caller, id.as_str())).collect::<Result<_>>()?, |mailbox| mailbox.id))
}
