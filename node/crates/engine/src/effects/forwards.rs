//! `mail.forward`.

use super::{Outcome, StepContext, casework::own_case, replies};
use contract::Relation;
use mailda_base::error::{Result, conflict};
use mailda_cases::mail::messages::Message;
use mailda_directory::mailboxes::Mailbox;
use mailda_mime::{
    address,
    reading::{BOUNCE, SELF},
};
use mailda_outbound::{
    draft_options::Citation,
    drafts::{Draft, Recipients},
    files,
};
use mailda_store::{Json, Tx};
use mailda_versions::frozen::services::{Contact, Service};
use runtime_ids::DraftId;

pub(super) fn forward(
    tx: &Tx,
    context: &StepContext,
    contact: &str,
    note: Option<&str>,
    waits: bool,
) -> Result<Outcome> {
    let (case, mailbox) = own_case(tx, context)?;
    context.authority.require(tx, mailbox.id.as_str(), Relation::ContentRead)?;
    let contact = Contact::usable(tx, contact, &mailbox)?;
    let message = Message::get(tx, replies::own_message(context)?)?;
    require_no_loop(tx, &message, &contact)?;
    // Base 64 makes four bytes of three, so this is the most that its files can be.
    files::require_small(message.bytes / 4 * 3)?;
    let options = super::marks::draft_options(tx, context, &mailbox, Some(Citation::Forward(message.id)))?;
    let draft = Draft {
        id: DraftId::mint(),
        mailbox_id: mailbox.id,
        run_id: Some(context.run.id),
        parent_id: None,
        from: mailbox.sender()?.into(),
        recipients: Json(Recipients::new(&[contact.address], &[], &[])?),
        subject: format!("Fwd: {}", message.subject),
        options: Json(options),
    };
    replies::send(tx, context, draft.store(tx, note.unwrap_or_default())?, mailbox.address, &case, waits)
}

fn require_no_loop(tx: &Tx, message: &Message, contact: &Contact) -> Result {
    let senders = Vec::from_iter([&message.return_path].into_iter().chain(&message.from));
    let is_automated = message.automated_reason.is_some();
    let mut is_ours = message.automated_reason.as_deref() == Some(SELF);
    // All that a Butler sends is marked as automated, and a trusted form that writes from the mailbox is not.
    for sender in senders.iter().filter(|_| is_automated) {
        is_ours |= Mailbox::find(tx, sender)?.is_some();
    }
    let what = match () {
        () if message.automated_reason.as_deref() == Some(BOUNCE) => "a bounce",
        () if is_ours => "the Node's own",
        () if is_automated && senders.iter().any(|sender| address::is_same(sender, &contact.address)) => {
            "that contact's own automatic answer"
        }
        () => return Ok(()),
    };
    let fix = "Test `event.automated_reason` or `event.from` to end such runs quietly.";
    Err(conflict("not_forwardable", format!("the message is {what}"), "Forwarding it could go round for ever.", fix))
}
