//! Handlers for cases. What the caller may not see is as if it did not exist.

use super::caller::Caller;
use crate::{
    cases::{self, Case, events::By, replies::Replies},
    directory::{Principal, grants, notices, users},
    error::{Result, no_such},
    mail::messages::{self, Message},
    outbound::sends,
    store::Paging,
};
use contract::{CaseState, Folder, Relation, request::*, response::*};
use runtime_ids::CaseId;

/// Each lets its holder know that a mailbox's cases exist.
const SEE_CASES: &[Relation] = &[Relation::MetadataRead, Relation::ContentRead, Relation::SendPropose];

fn summary(case: Case, may_read: bool) -> CaseSummary {
    let (correspondent, subject) = (case.correspondent.filter(|_| may_read), may_read.then_some(case.subject));
    let Case { id, state, assignee, mailbox, created_at, folder, .. } = case;
    parts::CaseSummary {
        id,
        state,
        assignee,
        mailbox,
        correspondent,
        subject,
        created_at: created_at.to_string(),
        folder,
    }
    .into()
}

/// The case, and whether the caller may read its mail.
fn visible(caller: &Caller, id: CaseId, needs: Option<Relation>) -> Result<(Case, bool)> {
    let case = Case::find(caller, id.as_str())?.ok_or_else(|| no_such("case", id))?;
    let held = caller.relations(case.mailbox_id)?;
    match needs {
        _ if !SEE_CASES.iter().any(|relation| held.allows(*relation)) => Err(no_such("case", id)),
        Some(relation) if !held.allows(relation) => Err(grants::lacks(&caller.user.email, relation, &case.mailbox)),
        _ => Ok((case, held.allows(Relation::ContentRead))),
    }
}

/// The same, locked for a change.
fn workable(caller: &Caller, id: CaseId) -> Result<(Case, bool)> {
    cases::lock(caller, &[id.as_str()])?;
    visible(caller, id, Some(Relation::SendPropose))
}

pub(super) fn list(caller: &Caller, request: CaseList) -> Result<Page<CaseSummary>> {
    let (scope, paging) =
        (caller.scope(SEE_CASES, request.mailbox.as_deref())?, Paging::new(request.limit, request.after)?);
    let (readable, assignee) = (
        caller.scope(&[Relation::ContentRead], None)?,
        request.assignee.map(|name| Principal::named(caller, &name)).transpose()?,
    );
    let states = request.state.as_ref().map_or(CaseState::ALL, std::slice::from_ref);
    let cases = cases::newest(
        caller,
        &scope,
        request.folder.unwrap_or(Folder::Inbox),
        states,
        assignee.as_ref().map(|assignee| &*assignee.id),
        &paging,
    )?;
    let summarize = |case: Case| {
        let may_read = readable.contains(&case.mailbox_id);
        summary(case, may_read)
    };
    Ok(paging.page(cases.into_iter().map(summarize).collect(), |case| case.id))
}

pub(super) fn show(caller: &Caller, request: CaseShow) -> Result<CaseDetail> {
    let (case, may_read) = visible(caller, request.id, None)?;
    let paging = Paging::new(request.limit, request.after)?;
    // The two lists are paged together: the cursor holds the last id shown of each.
    let (below_message, below_send) = paging.below().split_once(' ').unwrap_or((paging.below(), paging.below()));
    let (mut messages, mut sends) = (Vec::new(), Vec::new());
    if may_read {
        messages
            .extend(messages::of_case(caller, case.id, below_message, &paging)?.into_iter().map(Message::into_summary));
        sends.extend(
            sends::of_case(caller, case.id, case.mailbox_id, below_send, &paging)?.iter().map(sends::Sealed::summary),
        );
    }
    let (messages, sends) = (paging.page(messages, |message| message.id), paging.page(sends, |send| send.id));
    let next = messages
        .next
        .as_ref()
        .or(sends.next.as_ref())
        .map(|_| format!("{} {}", messages.next.as_deref().unwrap_or("0"), sends.next.as_deref().unwrap_or("0")));
    let (conversation_id, last_message_id) = (case.conversation_id, case.last_message_id);
    let answered = caller.one::<Replies>(Replies::SELECT, &[&case.id])?.last_by_a_person.is_some();
    Ok(parts::CaseDetail {
        case: summary(case, may_read),
        conversation_id,
        last_message_id,
        answered,
        messages: messages.items,
        sends: sends.items,
        next,
    }
    .into())
}

pub(super) fn assign(caller: &Caller, request: CaseAssign) -> Result<CaseSummary> {
    let (mut case, may_read) = workable(caller, request.id)?;
    let assignee = users::enabled(caller, request.assignee.as_ref().unwrap_or(&caller.user.email))?;
    let user = caller.principal();
    if request.take {
        case.reopen(caller, By::person(&user))?;
    }
    if case.assign(caller, By::person(&user), &[assignee.email], request.take)?.is_some()
        && assignee.id != caller.user.id
    {
        notices::of_assignment(caller, assignee.id.as_str(), case.id)?;
    }
    Ok(summary(Case::get(caller, case.id)?, may_read))
}

pub(super) fn unassign(caller: &Caller, request: CaseUnassign) -> Result<CaseSummary> {
    let (case, may_read) = workable(caller, request.id)?;
    case.unassign(caller, By::person(&caller.principal()), request.take)?;
    Ok(summary(Case::get(caller, case.id)?, may_read))
}

pub(super) fn close(caller: &Caller, request: CaseClose) -> Result<CaseSummary> {
    let (case, may_read) = workable(caller, request.id)?;
    case.close(caller, By::person(&caller.principal()), request.take)?;
    Ok(summary(Case::get(caller, case.id)?, may_read))
}
