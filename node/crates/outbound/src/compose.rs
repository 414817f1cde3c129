//! A person's message, from what they asked for to a sealed send.

use crate::{
    actions,
    draft_options::{Citation, DraftOptions},
    drafts::{Draft, Recipients, collapse_reply_prefixes},
    files,
    newcomers::{self, Newcomers},
    reasons::Reason,
    seal::{Origin, Proposal, seal},
    sends,
    sends::Sealed,
};
use budgets::{EMAIL_MAX_MESSAGE_ID_BYTES, EMAIL_MAX_SUBJECT_CHARS};
use contract::{
    Refusal, SendState,
    request::{SendCompose, SendEdit},
};
use mailda_base::error::{Error, Result, conflict, invalid, no_such};
use mailda_cases::{Case, assignment::Choice, events::By, mail::messages::Message, replies};
use mailda_directory::{Principal, mailboxes::Mailbox, moments, moments::Meaning};
use mailda_mime::{address, headers::one_line, outgoing_file::File};
use mailda_rules::{case::Change, signature::Writer};
pub use mailda_sorter::is_light_edit;
use mailda_store::{Json, Tx};
use runtime_ids::{DraftId, MessageId};

#[derive(Clone, Copy)]
pub struct Author<'a> {
    pub user: &'a Principal,
    /// Their token has a scope, so what they write waits for a person.
    pub is_an_agent: bool,
    pub signs_as: Writer<'a>,
}

/// The caller has checked that the author may send from the mailbox. `may_read` if they may also read its mail.
pub fn compose(
    tx: &Tx,
    Author { user: author, is_an_agent, signs_as }: Author,
    mailbox: Mailbox,
    may_read: bool,
    mut request: SendCompose,
) -> Result<Sealed> {
    let has_text = !request.body.trim().is_empty() || request.forward.is_some() || !request.attach.is_empty();
    require_text(has_text, request.subject.as_deref())?;
    let files = files::read_uploads(&request.attach)?;
    let (case, parent) = thread(tx, &request, &mailbox, may_read)?;
    if request.reply || request.reply_all {
        address_as_a_reply(tx, &mut request, case.as_ref().filter(|_| may_read), parent.as_ref())?;
    }
    let recipients = Recipients::new(&request.to, &request.cc, &request.bcc)?;
    if let Some(first) = earlier(tx, author, &request, &mailbox, &recipients, &files)? {
        return Ok(first);
    }
    let at = request.at.as_deref().map(|at| moments::read(tx, at, Meaning::Future)).transpose()?;
    let answered = parent.as_ref().filter(|_| request.forward.is_none());
    let mut draft = Draft {
        id: DraftId::mint(),
        mailbox_id: mailbox.id,
        run_id: None,
        parent_id: answered.map(|parent| parent.id),
        from: match &request.sender_identity_id {
            Some(address) => mailbox.require_own(address)?,
            None => mailbox.sender_for(answered.and_then(|parent| parent.alias.as_deref()))?,
        },
        subject: subject(tx, &request, &recipients, case.as_ref().filter(|_| may_read), parent.as_ref())?,
        recipients: Json(recipients),
        options: Json(options(&request, &mailbox, signs_as, parent.as_ref())?),
    };
    if let Some(case) = case.as_ref().filter(|_| request.forward.is_none() && !request.no_signature) {
        crate::rating_requests::add(tx, &mailbox, case, &mut draft)?;
    }
    let forwarded = if request.forward.is_some() { draft.options.0.cited(tx)?.files } else { Vec::new() };
    files::require_small(files.iter().chain(&forwarded).map(|file| file.content.len() as u64).sum())?;
    let draft = draft.store(tx, &request.body)?;
    files::store(tx, draft.id, &files)?;
    let case = case.map_or_else(|| open_own_case(tx, author, &mailbox, &draft), Ok)?;
    let origin = Origin::Person { idempotency_key: request.idempotency_key.as_deref(), is_an_agent, at };
    seal(tx, Proposal { draft, mailbox: mailbox.address, case: &case, author, origin })
}

/// Replaces a waiting send with the person's own. A run that was parked on the first now waits for this one.
pub fn edit(
    tx: &Tx,
    Author { user: author, is_an_agent, signs_as }: Author,
    mut old: Sealed,
    SendEdit { subject, body, markdown, leaves_unanswered, .. }: SendEdit,
) -> Result<Sealed> {
    if old.state != SendState::Awaiting {
        return Err(actions::wrong_state(&old, "Only a send that still waits can be edited."));
    }
    if old.may_have_left || old.has_reached_anyone(tx)? {
        return Err(actions::wrong_state(&old, "It may have reached someone, who would get the new wording as well."));
    }
    let case = &Case::get(tx, old.case_id)?;
    if !old.draft.is_a_forward() {
        case.check(By::person(author), &Change::Send)?;
    }
    if is_an_agent && old.waits_for_approval() {
        return Err(actions::wrong_state(&old, "A token with a scope cannot take a send from its approvers."));
    }
    if subject.is_none() && body.is_none() {
        let fix = "Give `--body` or `--subject`. To let it go as it is, use `mailda send release`.";
        return Err(invalid("E_BAD_REQUEST", "nothing is changed", "An edit makes the send your own.", fix));
    }
    require_text(body.as_ref().is_none_or(|body| !body.trim().is_empty()), subject.as_deref())?;
    let parked = old.awaiting_run.zip(old.awaited_step.take());
    actions::cancel_for(tx, By::person(author), &mut old, Reason::Edited)?;
    old.draft.options.0.rewords_acknowledgement = old.is_acknowledgement() && leaves_unanswered;
    if body.is_some() {
        old.draft.options.0.is_markdown = markdown;
    }
    let body = body.map_or_else(|| old.draft.body(tx), Ok)?;
    if old.draft.options.0.template.is_some() && !is_light_edit(&old.draft.body(tx)?, &body) {
        old.draft.options.0.template = None;
    }
    let files = files::load(tx, old.draft.id)?;
    let subject = subject.unwrap_or_else(|| old.draft.subject.clone());
    // A person who edits a model's words has made them their own.
    old.draft.options.0.has_model_text &= is_an_agent;
    if old.draft.options.0.signature.is_some() {
        old.draft.options.0.signature = Mailbox::named(tx, &old.mailbox)?.profile.0.signature_of(signs_as);
    }
    let draft = Draft { id: DraftId::mint(), run_id: None, subject, ..old.draft }.store(tx, &body)?;
    files::store(tx, draft.id, &files)?;
    let origin = Origin::Edit { parked, is_an_agent, at: old.scheduled_for.filter(|time| *time > tx.now) };
    seal(tx, Proposal { draft, mailbox: old.mailbox, case, author, origin })
}

fn require_text(has_text: bool, subject: Option<&str>) -> Result {
    if !has_text {
        let why = "An empty message is almost always a slip.";
        return Err(invalid("E_BAD_REQUEST", "the send has no body", why, "Give the text with `--body`."));
    }
    match subject.map(|subject| subject.chars().count()) {
        Some(length) if length > EMAIL_MAX_SUBJECT_CHARS.size() => {
            let what = format!("the subject is {length} characters");
            Err(Refusal::over_budget(EMAIL_MAX_SUBJECT_CHARS, what, "Shorten it, and say the rest in the body.").into())
        }
        _ => Ok(()),
    }
}

fn nothing_to(verb: &str) -> Error {
    let fix = "Name a case with `--case` or a message with `--parent`, in a mailbox that you may read.";
    invalid(
        "E_NOTHING_TO_ANSWER",
        format!("there is no message to {verb}"),
        "Recipients and quotations are never guessed.",
        fix,
    )
}

/// Puts the requester, or the named parent's sender, first among the recipients.
fn address_as_a_reply(tx: &Tx, request: &mut SendCompose, case: Option<&Case>, parent: Option<&Message>) -> Result {
    let named =
        parent.filter(|parent| request.parent_id.is_some() && !parent.is_sent_copy).map(|parent| &parent.reply_address);
    let first = named.or(case.and_then(|case| case.requester.as_ref())).filter(|first| !first.is_empty());
    let first = first.ok_or_else(|| nothing_to("reply to"))?;
    request.to.retain(|given| !address::is_same(given, first));
    request.to.insert(0, first.clone());
    let Some((case, parent)) = case.zip(parent).filter(|_| request.reply_all) else { return Ok(()) };
    let newcomers = Newcomers::of(tx, case, parent, None)?;
    for other in parent.read(tx, |mail, _, _| newcomers::others(tx, &mail))?? {
        let is_named = request.to.iter().chain(&request.cc).any(|given| address::is_same(given, &other));
        let is_doubted = newcomers.looks_forged && newcomers.contains(&other);
        if !is_named && !is_doubted {
            request.cc.push(other);
        }
    }
    Ok(())
}

fn subject(
    tx: &Tx,
    request: &SendCompose,
    recipients: &Recipients,
    case: Option<&Case>,
    parent: Option<&Message>,
) -> Result<String> {
    if let Some(given) = &request.subject {
        return Ok(given.clone());
    }
    let Some(earlier) = parent.map(Message::subject_to_answer).or(case.map(|case| &*case.subject)) else {
        return Ok(String::new());
    };
    if request.forward.is_some() {
        return Ok(format!("Fwd: {earlier}"));
    }
    let receipt = match case {
        Some(case) if replies::reaches_requester(tx, case, recipients.to.iter())? => case.ticket_receipt(tx, None)?,
        _ => None,
    };
    Ok(collapse_reply_prefixes(&format!("Re: {}", receipt.as_ref().map_or(earlier, |receipt| &receipt.subject))))
}

fn options(request: &SendCompose, mailbox: &Mailbox, writer: Writer, parent: Option<&Message>) -> Result<DraftOptions> {
    let mut options = DraftOptions::of(mailbox, writer);
    options.is_markdown = request.markdown;
    options.is_signature_left_out = request.no_signature;
    options.signature.take_if(|_| request.no_signature);
    options.template.clone_from(&request.template);
    options.cites = match request.forward {
        Some(message) => Some(Citation::Forward(message)),
        None if request.quote => Some(Citation::Quote(parent.ok_or_else(|| nothing_to("quote"))?.id)),
        None => None,
    };
    Ok(options)
}

/// The send that this request's idempotency key has already made.
fn earlier(
    tx: &Tx,
    author: &Principal,
    request: &SendCompose,
    mailbox: &Mailbox,
    recipients: &Recipients,
    files: &[File],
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
        && request.markdown == first.draft.options.0.is_markdown
        && request.case_id.is_none_or(|case| case == first.case_id)
        && request.parent_id.is_none_or(|parent| Some(parent) == first.draft.parent_id)
        && request.sender_identity_id.as_deref().is_none_or(|sender| address::fold(sender) == first.draft.from);
    let forwards_the_same = request.forward.is_none_or(|id| first.draft.options.0.cites == Some(Citation::Forward(id)));
    if options_agree
        && forwards_the_same
        && files::load(tx, first.draft.id)? == files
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

/// The case, and the message that is answered or forwarded. Each implies the other.
fn thread(
    tx: &Tx,
    request: &SendCompose,
    mailbox: &Mailbox,
    may_read: bool,
) -> Result<(Option<Case>, Option<Message>)> {
    let readable = |id: MessageId| if may_read { Message::find(tx, id.as_str()) } else { Ok(None) };
    let named = request.forward.or(request.parent_id);
    let named = named.map(|id| readable(id)?.ok_or_else(|| no_such("parent", id))).transpose()?;
    let case = match (request.case_id, &named) {
        (Some(id), _) => Case::find(tx, id.as_str())?
            .filter(|case| case.mailbox_id == mailbox.id)
            .ok_or_else(|| no_such("case", id))?,
        (None, Some(parent)) => {
            let chain = Case::get(tx, parent.case_id)?.and_successors(tx)?;
            chain.into_iter().rfind(|case| case.mailbox_id == mailbox.id).ok_or_else(|| no_such("parent", parent.id))?
        }
        (None, None) => return Ok((None, None)),
    };
    case.check(By::NODE, &Change::Send)?;
    let parent = match named {
        Some(parent) if parent.is_in(tx, case.id)? => Some(parent),
        Some(parent) => return Err(no_such("parent", parent.id)),
        // What is quoted to the requester, and whom it adds, must not come from a supplier's message.
        None if request.reply || request.reply_all || request.quote => {
            case.newest_of_requester(tx)?.map_or(Ok(None), readable)?
        }
        None => case.last_message_id.map_or(Ok(None), readable)?,
    };
    Ok((Some(case), parent))
}

/// A first message gets a case, held by its author, so that the answer has somewhere to go.
fn open_own_case(tx: &Tx, author: &Principal, mailbox: &Mailbox, draft: &Draft) -> Result<Case> {
    let mut case =
        Case::new(tx, mailbox, draft.recipients.0.to.first().map(String::as_str), &draft.subject).insert(tx)?;
    mailda_cases::customers::meet(tx, case.requester.as_deref().unwrap_or_default(), None)?;
    case.assign(tx, By::person(author), std::slice::from_ref(&author.name), Choice::LeastBusy)?;
    Ok(case)
}
