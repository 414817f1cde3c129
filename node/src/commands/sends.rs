//! Handlers for sends and their policies.

use super::caller::Caller;
use crate::{
    directory::{Principal, grants, mailboxes::Mailbox},
    engine::runs::Run,
    error::{Result, invalid, no_such},
    outbound::{
        actions, compose, explain, gates, policies,
        sends::{self, Sealed},
        warnings,
    },
    store::{Lock, Paging, Tx},
    versions,
};
use budgets::LIST_MAX_ITEMS;
use contract::{Refusal, Relation, SendState, request::*, response::*};
use runtime_ids::SendId;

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
    explain::detail(caller, send, version, &caller.user.email)
}

fn act(
    caller: &Caller,
    ids: Vec<SendId>,
    needs: Relation,
    action: fn(&Tx, &Principal, &mut Sealed) -> Result,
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
    sends::lock(caller, &ids)?;
    let mut items: Vec<SendSummary> = Vec::new();
    for id in ids {
        if items.iter().all(|done| done.id != id) {
            let mut send = visible(caller, id, Some(needs))?;
            action(caller, &caller.principal(), &mut send)?;
            items.push(warnings::summary_for(caller, &send, &caller.user.email)?);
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

pub(super) fn retry(caller: &Caller, request: SendRetry) -> Result<Sends> {
    act(caller, request.ids, Relation::SendPropose, actions::retry)
}

pub(super) fn resend(caller: &Caller, request: SendResend) -> Result<SendSummary> {
    sends::lock(caller, &[request.id])?;
    let mut send = visible(caller, request.id, Some(Relation::SendPropose))?;
    actions::resend(caller, &caller.principal(), &mut send, &request.reason)?;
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
    let author = caller.principal();
    let mailbox = Mailbox::named(caller, &request.mailbox_id)?;
    match caller.relations(mailbox.id)? {
        held if held.is_empty() && !caller.user.admin => return Err(no_such("mailbox", &request.mailbox_id)),
        held if !held.allows(Relation::SendPropose) => {
            return Err(grants::lacks(&author.name, Relation::SendPropose, &mailbox.address));
        }
        _ => {}
    }
    let may_read = caller.relations(mailbox.id)?.allows(Relation::ContentRead);
    caller.lock(Lock::Mailbox(mailbox.id))?;
    let send = compose::compose(caller, &author, mailbox, may_read, request)?;
    warnings::summary_for(caller, &send, &author.name)
}
