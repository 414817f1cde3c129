//! A person's message, from what they asked for to a sealed send.

use super::{
    drafts::{Draft, Recipients, collapse_reply_prefixes},
    seal::{Origin, Proposal, seal},
    sends::{self, Sealed},
};
use crate::{
    cases::{Case, events::By},
    directory::{Principal, address, mailboxes::Mailbox},
    error::{Result, conflict, invalid, no_such},
    mail::{headers::one_line, messages::Message},
    store::{Json, Tx},
};
use budgets::{EMAIL_MAX_MESSAGE_ID_BYTES, EMAIL_MAX_SUBJECT_CHARS};
use contract::{Refusal, request::SendCompose};
use runtime_ids::{DraftId, MessageId};

/// The caller has checked that `author` may send from the mailbox. `may_read` if they may also read its mail.
pub(crate) fn compose(
    tx: &Tx,
    author: &Principal,
    mailbox: Mailbox,
    may_read: bool,
    request: SendCompose,
) -> Result<Sealed> {
    let recipients = Recipients::new(&request.to, &request.cc, &request.bcc)?;
    require_text(&request)?;
    if let Some(first) = earlier(tx, author, &request, &mailbox, &recipients)? {
        return Ok(first);
    }
    let (case, parent) = thread(tx, &request, &mailbox, may_read)?;
    let earlier_subject =
        parent.as_ref().map(|parent| &parent.subject).or(case.as_ref().filter(|_| may_read).map(|case| &case.subject));
    let subject = request.subject.or(earlier_subject.map(|subject| collapse_reply_prefixes(&format!("Re: {subject}"))));
    let draft = Draft {
        id: DraftId::mint(),
        mailbox_id: mailbox.id,
        run_id: None,
        parent_id: parent.map(|parent| parent.id),
        from: request
            .sender_identity_id
            .map_or_else(|| mailbox.sender().map(String::from), |address| mailbox.require_own(&address))?,
        recipients: Json(recipients),
        subject: subject.unwrap_or_default(),
    };
    let draft = draft.store(tx, &request.body)?;
    let case = case.map_or_else(|| open_own_case(tx, author, &mailbox, &draft), Ok)?;
    let origin = Origin::Person { idempotency_key: request.idempotency_key.as_deref() };
    seal(tx, Proposal { draft, mailbox: mailbox.address, case: &case, author, origin })
}

fn require_text(request: &SendCompose) -> Result {
    if request.body.trim().is_empty() {
        return Err(invalid(
            "E_BAD_REQUEST",
            "the send has no body",
            "An empty message is almost always a slip.",
            "Give the text with `--body`.",
        ));
    }
    match request.subject.as_ref().map(|subject| subject.chars().count()) {
        Some(length) if length > EMAIL_MAX_SUBJECT_CHARS.size() => {
            let what = format!("the subject is {length} characters");
            Err(Refusal::over_budget(EMAIL_MAX_SUBJECT_CHARS, what, "Shorten it, and say the rest in the body.").into())
        }
        _ => Ok(()),
    }
}

/// The send that this request's idempotency key has already made.
fn earlier(
    tx: &Tx,
    author: &Principal,
    request: &SendCompose,
    mailbox: &Mailbox,
    recipients: &Recipients,
) -> Result<Option<Sealed>> {
    let key = request.idempotency_key.as_deref();
    if let Some(length) = key.map(str::len).filter(|length| *length > EMAIL_MAX_MESSAGE_ID_BYTES.size()) {
        return Err(Refusal::over_budget(
            EMAIL_MAX_MESSAGE_ID_BYTES,
            format!("the idempotency key is {length} bytes"),
            "Use a shorter one.",
        )
        .into());
    }
    let Some(first) = sends::by_idempotency_key(tx, &author.id, key)? else { return Ok(None) };
    let options_agree = request.subject.as_deref().is_none_or(|subject| one_line(subject) == first.draft.subject)
        && request.case_id.is_none_or(|case| case == first.case_id)
        && request.parent_id.is_none_or(|parent| Some(parent) == first.draft.parent_id)
        && request.sender_identity_id.as_deref().is_none_or(|sender| address::fold(sender) == first.draft.from);
    if options_agree
        && (first.draft.mailbox_id, &first.draft.recipients.0, &first.draft.body(tx)?)
            == (mailbox.id, recipients, &request.body)
    {
        return Ok(Some(first));
    }
    let what = format!("this key already made {}, which is a different message", first.id);
    Err(conflict(
        "E_IDEMPOTENCY_KEY_REUSED",
        what,
        "Answering with that send would hide that this one was not sent.",
        "Use a new key for a new message.",
    ))
}

/// The case and the parent, each of which implies the other.
fn thread(
    tx: &Tx,
    request: &SendCompose,
    mailbox: &Mailbox,
    may_read: bool,
) -> Result<(Option<Case>, Option<Message>)> {
    let readable = |id: MessageId| if may_read { Message::find(tx, id.as_str()) } else { Ok(None) };
    let belongs =
        |parent: &Message| parent.mailbox_id == mailbox.id && request.case_id.is_none_or(|case| case == parent.case_id);
    let named =
        request.parent_id.map(|id| readable(id)?.filter(belongs).ok_or_else(|| no_such("parent", id))).transpose()?;
    let Some(id) = request.case_id.or(named.as_ref().map(|parent| parent.case_id)) else { return Ok((None, None)) };
    let case =
        Case::find(tx, id.as_str())?.filter(|case| case.mailbox_id == mailbox.id).ok_or_else(|| no_such("case", id))?;
    let parent = match (named, case.last_message_id) {
        (None, Some(newest)) => readable(newest)?,
        (named, _) => named,
    };
    Ok((Some(case), parent))
}

/// A first message gets a case, held by its author, so that the answer has somewhere to go.
fn open_own_case(tx: &Tx, author: &Principal, mailbox: &Mailbox, draft: &Draft) -> Result<Case> {
    let case = Case::new(tx, mailbox, draft.recipients.0.to.first().map(String::as_str), &draft.subject).insert(tx)?;
    case.give_to(tx, By::person(author), author)?;
    Ok(case)
}
