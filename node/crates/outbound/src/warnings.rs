//! What a person should know before a send leaves, or just after they have let it. None of it stops the send.

use crate::{newcomers::Newcomers, sends::Sealed, unattended};
use contract::{CaseState, response::SendSummary};
use mailda_base::error::Result;
use mailda_cases::{
    Case, events,
    mail::{messages::Message, provenance::Caution},
};
use mailda_mime::address;
use mailda_store::Tx;

/// The send's summary, with what keeps it from going unattended if it waits for a person.
pub fn listed(tx: &Tx, send: &Sealed) -> Result<SendSummary> {
    let mut summary = send.summary(tx)?;
    if send.waits_for_a_person()
        && let Some(caution) = unattended::caution(tx, &send.draft)?
    {
        summary.caution = Some(caution.as_str().into());
        if caution == Caution::EarlierButler {
            summary.earlier_butler = unattended::earlier_butler(tx, &send.draft)?;
        }
    }
    Ok(summary)
}

/// The send's summary, with its warnings for the user who has this address.
pub fn summary_for(tx: &Tx, send: &Sealed, reader: &str) -> Result<SendSummary> {
    let mut summary = listed(tx, send)?;
    if send.can_be_stopped() {
        summary.warnings = of_its_case(tx, send, reader)?;
        summary.warnings.extend(of_newcomers(tx, send)?);
    }
    if send.may_have_left && send.waits_for_a_person() {
        summary.warnings.push(
            "It may have left already, as it can have if this Node was restored from a backup. \
             Find that out before you let it go."
                .into(),
        );
    }
    if send.author_is_paused && send.is_under_way() {
        summary.warnings.push(format!("{} is paused, so it stays here until that is resumed.", send.author.name));
    }
    if let Some(parent) = send.draft.parent_id.filter(|_| !send.author.is_user()) {
        summary.warnings.extend(of_its_recipient(send, &Message::get(tx, parent)?));
    }
    // These can arise after the seal, and then say nothing of a send that was let through.
    let may_be_later = |caution: &Caution| {
        matches!(caution, Caution::Agent | Caution::BorrowedFrom | Caution::EarlierButler | Caution::Restored)
    };
    let caution = unattended::caution(tx, &send.draft)?.filter(|it| !may_be_later(it) || send.waits_for_a_person());
    summary.warnings.extend(caution.map(|caution| caution.in_words_naming(summary.earlier_butler.as_deref())));
    if send.draft.options.0.has_model_text {
        summary.warnings.push(
            "It may hold a model's words, which the sender's mail can steer. \
                Only a policy that says `model_text: true` lets that go unattended."
                .into(),
        );
    }
    Ok(summary)
}

fn of_its_case(tx: &Tx, send: &Sealed, reader: &str) -> Result<Vec<String>> {
    // The reader's grant is on the send's mailbox, and says nothing of another's cases.
    if send.case_mailbox_id != send.draft.mailbox_id {
        return Ok(Vec::new());
    }
    let case = Case::get(tx, send.case_id)?;
    if case.routed_to.is_some() && !send.draft.is_a_forward() {
        let warning = "The case has been routed to another mailbox, where it may have had more mail or an answer.";
        return Ok(vec![warning.into()]);
    }
    let since = events::since(tx, send.case_id, send.id.as_str())?;
    let colleague = case.person_holding().filter(|holder| *holder != reader && *holder != send.author.name);
    let warnings = [
        colleague.map(|holder| format!("{holder} holds this case, and may be answering it too.")),
        (since.was_closed && case.state == CaseState::Closed)
            .then(|| "The case was closed after this was written.".into()),
        since.was_asked_again.then(|| "More mail has arrived on the case since this was written.".into()),
    ];
    Ok(warnings.into_iter().flatten().collect())
}

/// Names those among a person's recipients whom only the answered message has brought in.
fn of_newcomers(tx: &Tx, send: &Sealed) -> Result<Option<String>> {
    let recipients = send.draft.recipients.0.envelope();
    let parent = send.draft.parent_id.filter(|_| send.author.is_user() && recipients.len() > 1);
    let Some(parent) = parent else { return Ok(None) };
    let newcomers = Newcomers::of(tx, &Case::get(tx, send.case_id)?, &Message::get(tx, parent)?, Some(send.id))?;
    let added = Vec::from_iter(recipients.into_iter().filter(|it| newcomers.contains(it)).map(String::as_str));
    Ok((!added.is_empty())
        .then(|| format!("New on this case, and added by the message that this answers: {}.", added.join(", "))))
}

/// For the author of a reply to all, whom it has left out.
pub fn of_those_left_out(tx: &Tx, send: &Sealed) -> Result<Option<String>> {
    let Some(parent) = send.draft.parent_id else { return Ok(None) };
    let newcomers = Newcomers::of(tx, &Case::get(tx, send.case_id)?, &Message::get(tx, parent)?, Some(send.id))?;
    let recipients = send.draft.recipients.0.envelope();
    let mut left_out = newcomers.addresses;
    left_out.retain(|newcomer| !recipients.iter().any(|recipient| address::is_same(recipient, newcomer)));
    Ok((!left_out.is_empty()).then(|| {
        format!(
            "Left out, since the message that adds them may be forged: {}. Name them with `--cc` to write to them.",
            left_out.join(", ")
        )
    }))
}

/// Behind a web form or a forwarder, the envelope sender is not the author.
fn of_its_recipient(send: &Sealed, parent: &Message) -> Option<String> {
    let recipient = send.draft.recipients.0.to.first()?;
    let others: Vec<_> = [("From", &parent.from), ("Reply-To", &parent.reply_to)]
        .into_iter()
        .filter_map(|(header, value)| {
            Some(format!("{header} is {}", value.as_ref().filter(|value| !address::is_same(value, recipient))?))
        })
        .collect();
    (!others.is_empty() && parent.reply_address == parent.return_path)
        .then(|| format!("It goes to the envelope sender, {recipient}, but the message's {}.", others.join(" and ")))
}
