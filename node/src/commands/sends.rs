//! Handlers for sends and their policies.

use super::{caller::Caller, messages};
use crate::{
    cases::{self, Case},
    directory::{Principal, address, grants, mailboxes::Mailbox},
    engine::runs::Run,
    error::{Result, conflict, invalid, no_such},
    mail::{headers::one_line, messages::Message},
    outbound::{
        actions,
        drafts::{Draft, Recipients, collapse_reply_prefixes},
        explain, gates, policies,
        seal::{self, Proposal},
        sends::{self, Sealed},
    },
    store::{Json, Paging, Tx},
    versions,
};
use budgets::{EMAIL_MAX_MESSAGE_ID_BYTES, LIST_MAX_ITEMS};
use contract::{CaseState, Refusal, Relation, SendState, request::*, response::*};
use runtime_ids::{DraftId, SendId};

/// Nobody can release or approve what they cannot read.
const SEE_SENDS: &[Relation] = &[Relation::ContentRead, Relation::SendPropose, Relation::ApprovalDecide];

fn visible(caller: &Caller, id: SendId, needs: Option<Relation>) -> Result<Sealed> {
    let send = Sealed::get(caller, id)?;
    let held = caller.relations(send.draft.mailbox_id)?;
    match needs {
        _ if !SEE_SENDS.iter().any(|relation| held.allows(*relation)) => Err(no_such("send", id)),
        Some(relation) if !held.allows(relation) => Err(grants::lacks(&caller.user.email, relation, &send.mailbox)),
        _ => Ok(send),
    }
}

pub(super) fn list(caller: &Caller, request: SendList) -> Result<Page<SendSummary>> {
    let (scope, paging) =
        (caller.scope(SEE_SENDS, request.mailbox.as_deref())?, Paging::new(request.limit, request.after)?);
    let butler = request.butler.map(|name| versions::butler(caller, &name)).transpose()?;
    let states = request.state.as_ref().map_or(SendState::ALL, std::slice::from_ref);
    let sends = sends::newest(caller, &scope, states, butler.as_ref().map(|butler| butler.id.as_str()), &paging)?;
    Ok(paging.page(sends.iter().map(Sealed::summary).collect(), |send| send.id))
}

pub(super) fn show(caller: &Caller, request: SendShow) -> Result<SendDetail> {
    let send = visible(caller, request.id, None)?;
    let version = send.draft.run_id.map(|run| Run::get(caller, run)).transpose()?.map(|run| run.version);
    explain::detail(caller, send, version)
}

fn act(
    caller: &Caller,
    ids: Vec<SendId>,
    needs: Relation,
    action: fn(&Tx, &User, &mut Sealed) -> Result,
) -> Result<Sends> {
    if ids.is_empty() {
        return Err(invalid(
            "E_BAD_REQUEST",
            "no send was named",
            "There is nothing to act on.",
            "Choose at least one.",
        ));
    }
    if ids.len() > LIST_MAX_ITEMS.size() {
        return Err(Refusal::over_budget(
            LIST_MAX_ITEMS,
            format!("{} sends were named", ids.len()),
            "Take them a page at a time.",
        )
        .into());
    }
    let mut items: Vec<SendSummary> = Vec::new();
    for id in ids {
        if items.iter().all(|done| done.id != id) {
            let mut send = visible(caller, id, Some(needs))?;
            action(caller, &caller.user, &mut send)?;
            items.push(send.summary());
        }
    }
    Ok(parts::Sends { items }.into())
}

pub(super) fn release(caller: &Caller, request: SendRelease) -> Result<Sends> {
    act(caller, request.ids, Relation::SendPropose, actions::release)
}

pub(super) fn cancel(caller: &Caller, request: SendCancel) -> Result<Sends> {
    act(caller, request.ids, Relation::SendPropose, actions::cancel)
}

pub(super) fn approve(caller: &Caller, request: SendApprove) -> Result<Sends> {
    act(caller, request.ids, Relation::ApprovalDecide, actions::approve)
}

pub(super) fn deny(caller: &Caller, request: SendDeny) -> Result<Sends> {
    act(caller, request.ids, Relation::ApprovalDecide, actions::deny)
}

pub(super) fn resend(caller: &Caller, request: SendResend) -> Result<SendSummary> {
    let mut send = visible(caller, request.id, Some(Relation::SendPropose))?;
    actions::resend(caller, &caller.user, &mut send, &request.reason)?;
    Ok(send.summary())
}

pub(super) fn publish_policy(caller: &Caller, request: PolicyPublish) -> Result<Policy> {
    let policy = policies::publish(
        caller,
        &caller.user,
        &request.source,
        request.source_format.unwrap_or(butler_ast::Format::Yaml),
    )?;
    gates::drop_needless_approvals(caller).map(|()| policy.into())
}

pub(super) fn retire_policy(caller: &Caller, request: PolicyRetire) -> Result<Policy> {
    let policy = policies::retire(caller, &caller.user.email, &request.name)?;
    gates::drop_needless_approvals(caller).map(|()| policy.into())
}

pub(super) fn compose(caller: &Caller, request: SendCompose) -> Result<SendSummary> {
    let (author, key) = (Principal::from(&caller.user), request.idempotency_key.as_deref());
    let mailbox = Mailbox::named(caller, &request.mailbox_id)?;
    match caller.relations(mailbox.id)? {
        held if held.is_empty() && !caller.user.admin => return Err(no_such("mailbox", &request.mailbox_id)),
        held if !held.allows(Relation::SendPropose) => {
            return Err(grants::lacks(&author.name, Relation::SendPropose, &mailbox.address));
        }
        _ => {}
    }
    let recipients = Recipients::new(&request.to, &request.cc, &request.bcc)?;
    if request.body.trim().is_empty() {
        return Err(invalid(
            "E_BAD_REQUEST",
            "the send has no body",
            "An empty message is almost always a slip.",
            "Give the text with `--body`.",
        ));
    }
    if let Some(first) = earlier(caller, &request, &mailbox, &recipients)? {
        return Ok(first.summary());
    }
    let (case, parent) = thread(caller, &request, &mailbox)?;
    let may_read = caller.relations(mailbox.id)?.allows(Relation::ContentRead);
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
    let draft = draft.store(caller, &request.body)?;
    let case = case.map_or_else(|| open_own_case(caller, &mailbox, &draft), Ok)?;
    Ok(seal::seal(
        caller,
        Proposal { draft, mailbox: mailbox.address, case: &case, author: &author, sponsor: None, idempotency_key: key },
    )?
    .summary())
}

/// The send that this request's idempotency key has already made.
fn earlier(
    caller: &Caller,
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
    let Some(first) = seal::by_idempotency_key(caller, caller.user.id.as_str(), key)? else { return Ok(None) };
    let options_agree = request.subject.as_deref().is_none_or(|subject| one_line(subject) == first.draft.subject)
        && request.case_id.is_none_or(|case| case == first.case_id)
        && request.parent_id.is_none_or(|parent| Some(parent) == first.draft.parent_id)
        && request.sender_identity_id.as_deref().is_none_or(|sender| address::fold(sender) == first.draft.from);
    if options_agree
        && (first.draft.mailbox_id, &first.draft.recipients.0, &first.draft.body(caller)?)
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
fn thread(caller: &Caller, request: &SendCompose, mailbox: &Mailbox) -> Result<(Option<Case>, Option<Message>)> {
    let belongs =
        |parent: &Message| parent.mailbox_id == mailbox.id && request.case_id.is_none_or(|case| case == parent.case_id);
    let named = request
        .parent_id
        .map(|id| messages::readable(caller, id)?.filter(belongs).ok_or_else(|| no_such("parent", id)))
        .transpose()?;
    let Some(id) = request.case_id.or(named.as_ref().map(|parent| parent.case_id)) else { return Ok((None, None)) };
    let case = Case::find(caller, id.as_str())?
        .filter(|case| case.mailbox_id == mailbox.id)
        .ok_or_else(|| no_such("case", id))?;
    let parent = match (named, case.last_message_id) {
        (None, Some(newest)) => messages::readable(caller, newest)?,
        (named, _) => named,
    };
    Ok((Some(case), parent))
}

/// A first message gets a case, held by its author, so that the answer has somewhere to go.
fn open_own_case(caller: &Caller, mailbox: &Mailbox, draft: &Draft) -> Result<Case> {
    let case = cases::open(caller, mailbox, draft.recipients.0.to.first().map(String::as_str), &draft.subject)?;
    case.set(caller, CaseState::Claimed, Some(caller.user.id.as_str()))?;
    Ok(case)
}
