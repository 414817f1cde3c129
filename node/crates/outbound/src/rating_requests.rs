//! A mailbox's `ask_for_rating`, which follows the signature of staff's answers.

use crate::drafts::Draft;
use mailda_base::error::Result;
use mailda_cases::{Case, replies};
use mailda_directory::{mailboxes::Mailbox, settings::Settings};
use mailda_store::Tx;

/// Only a requester who has written is asked.
pub(crate) fn add(tx: &Tx, mailbox: &Mailbox, case: &Case, draft: &mut Draft) -> Result {
    let Some(question) = &mailbox.profile.0.ask_for_rating else { return Ok(()) };
    let Some(url) = case.rating_url(&*Settings::load(tx)?) else { return Ok(()) };
    if case.last_message_id.is_some() && replies::reaches_requester(tx, case, draft.recipients.0.to.iter())? {
        let signature = &mut draft.options.0.signature;
        *signature =
            Some(Vec::from_iter(signature.take().into_iter().chain([format!("{question}\n{url}")])).join("\n\n"));
    }
    Ok(())
}
