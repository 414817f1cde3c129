//! Handlers that read cases. What the caller may not see is as if it did not exist.

use crate::caller::Caller;
use budgets::{CONSOLE_MAX_OTHER_CASES, LIST_DEFAULT_ITEMS};
use contract::{
    ActorKind, Authority, CaseOrder, CaseState, Folder, Relation, WaitingOn,
    request::{CaseList, CaseShow, CaseTimeline, GetCaseContext, LabelList},
    response::{CaseContext, CaseDetail, CaseSummary, Happening, Label, Page, parts},
};
use mailda_base::error::{Error, Result, no_such};
use mailda_cases::{
    Case,
    customers::{self, Customer},
    labels,
    listing::Filter,
    mail::{messages, messages::Message, threads},
    notes, ratings,
    replies::Replies,
    tasks, timeline,
};
use mailda_directory::{Principal, grants, mailboxes};
use mailda_engine::{runs, runs::Run, turns::passed_over};
use mailda_outbound::sends;
use mailda_search::finding;
use mailda_store::Paging;
use runtime_ids::{CaseId, RunId};

/// Each lets its holder know that a mailbox's cases exist.
pub(crate) const SEE_CASES: &[Relation] = &[Relation::MetadataRead, Relation::ContentRead, Relation::SendPropose];

pub(crate) fn summary(case: Case, may_read: bool) -> CaseSummary {
    let is_closed = case.state == CaseState::Closed;
    let mut labels = case.labels.0;
    labels.sort();
    let summary = parts::CaseSummary {
        id: case.id,
        number: case.number.unwrap_or_default(),
        state: case.state,
        assignee: case.assignee,
        assignee_kind: case.assignee_id.as_deref().map(ActorKind::of_id),
        mailbox: case.mailbox,
        correspondent: case.correspondent.filter(|_| may_read),
        subject: may_read.then_some(case.subject),
        created_at: case.created_at.to_string(),
        folder: case.folder,
        labels,
        waiting_on: if is_closed { WaitingOn::Nobody } else { case.waiting_on },
        waiting_since: case.waiting_since.filter(|_| !is_closed).map(|time| time.to_string()),
        active_at: case.active_at.to_string(),
        snoozed_until: case.snoozed_until.map(|time| time.to_string()),
        due_at: case.due_at.map(|time| time.to_string()),
        due_for: case.due_for,
        requester: case.requester.filter(|_| may_read),
        routed_to: case.routed_to,
    };
    summary.into()
}

/// The case, and whether the caller may read its mail.
pub(crate) fn visible(caller: &Caller, id: CaseId, needs: Option<Relation>) -> Result<(Case, bool)> {
    let case = Case::find(caller, id.as_str())?.ok_or_else(|| no_such("case", id))?;
    let held = caller.relations(case.mailbox_id)?;
    match needs {
        _ if !SEE_CASES.iter().any(|relation| held.allows(*relation)) => Err(no_such("case", id)),
        Some(relation) if !held.allows(relation) => Err(grants::lacks(&caller.user.email, relation, &case.mailbox)),
        _ => Ok((case, held.allows(Relation::ContentRead))),
    }
}

/// The same, locked for a change.
pub(crate) fn workable(caller: &Caller, id: CaseId) -> Result<(Case, bool)> {
    mailda_cases::lock(caller, &[id.as_str()])?;
    let (case, may_read) = visible(caller, id, Some(Relation::SendPropose))?;
    case.check(mailda_cases::events::By::person(&caller.principal()), &mailda_rules::case::Change::Annotate)?;
    caller.sign(case.id).map(|()| (case, may_read))
}

/// Of the cases that a number leads to, the last that the caller may see.
pub(crate) fn numbered(caller: &Caller, number: u64, needed: Authority) -> Result<Case> {
    let manages = needed == Authority::Admin && caller.user.admin;
    let scope = if manages { mailboxes::all_ids(caller)? } else { caller.scope(SEE_CASES, None)? };
    let last = Case::numbered(caller, number)?.into_iter().rfind(|case| scope.contains(&case.mailbox_id));
    last.ok_or_else(|| no_such("case", number))
}

/// Whether a case's conversation has been routed to a mailbox that the caller may read, taking `id` with it.
pub(crate) fn was_routed_to_caller(caller: &Caller, case: CaseId, id: &str) -> Result<bool> {
    for later in Case::get(caller, case)?.and_successors(caller)? {
        if caller.relations(later.mailbox_id)?.allows(Relation::ContentRead)
            && mailda_cases::events::is_carried(caller, later.id, id)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A run that does not exist has no case, so that it cannot be told from a run which the caller may not see.
fn of_run(caller: &Caller, run: RunId) -> Result<Option<Case>> {
    match Run::get(caller, run) {
        Err(Error::Refused(_)) => Ok(None),
        run => Case::find(caller, run?.case_id.as_str()),
    }
}

pub(crate) fn list(caller: &Caller, request: CaseList) -> Result<Page<CaseSummary>> {
    let mailboxes = caller.scope(SEE_CASES, request.mailbox.as_deref())?;
    let readable = caller.scope(&[Relation::ContentRead], None)?;
    let paging = Paging::new(request.limit, request.after)?;
    let mut states = request.state.map_or(CaseState::ALL.into(), |state| vec![state]);
    states.retain(|state| !request.unassigned || *state == CaseState::Open);
    let page = match (request.number, request.run_id) {
        (number, Some(run)) => {
            let is_wanted = |case: &Case| {
                mailboxes.contains(&case.mailbox_id) && number.is_none_or(|number| case.number == Some(number.into()))
            };
            Page::new(Vec::from_iter(of_run(caller, run)?.filter(is_wanted)), None)
        }
        (Some(number), None) => {
            let last =
                Case::numbered(caller, number.into())?.into_iter().rfind(|case| mailboxes.contains(&case.mailbox_id));
            Page::new(Vec::from_iter(last), None)
        }
        (None, None) => Filter {
            mailboxes,
            folder: request.folder.unwrap_or(Folder::Inbox),
            states,
            waiting_on: request.waiting_on,
            assignee_id: request
                .assignee
                .map(|name| Principal::named(caller, &name))
                .transpose()?
                .map(|holder| holder.id),
            label: request.label.as_deref().map(labels::fold),
            is_snoozed: request.snoozed,
        }
        .page(caller, request.order.unwrap_or(CaseOrder::Created), &paging)?,
    };
    let summarize = |case: Case| {
        let may_read = readable.contains(&case.mailbox_id);
        summary(case, may_read)
    };
    Ok(Page::new(page.items.into_iter().map(summarize).collect(), page.next))
}

pub(crate) fn show(caller: &Caller, request: CaseShow) -> Result<CaseDetail> {
    let (case, may_read) = visible(caller, request.id, None)?;
    let paging = Paging::new(request.limit, request.after)?;
    // The two lists are paged together: the cursor holds the last id shown of each.
    let (below_message, below_send) = paging.below().split_once(' ').unwrap_or((paging.below(), paging.below()));
    let mut messages = Vec::new();
    let mut sends = Vec::new();
    let mut notes = Vec::new();
    let mut fields = Default::default();
    if may_read {
        messages
            .extend(messages::of_case(caller, case.id, below_message, &paging)?.into_iter().map(Message::into_summary));
        for send in sends::of_case(caller, case.id, case.mailbox_id, below_send, &paging)? {
            sends.push(mailda_outbound::warnings::listed(caller, &send)?);
        }
        (notes, fields) = (notes::newest(caller, case.id)?, case.fields(caller)?);
    }
    let messages = paging.page(messages, |message| message.id);
    let sends = paging.page(sends, |send| send.id);
    let next = messages
        .next
        .as_ref()
        .or(sends.next.as_ref())
        .map(|_| format!("{} {}", messages.next.as_deref().unwrap_or("0"), sends.next.as_deref().unwrap_or("0")));
    let rating = if may_read { ratings::latest(caller, case.id)? } else { None };
    let detail = parts::CaseDetail {
        manual_butlers: mailda_versions::manual(caller, case.mailbox_id)?
            .into_iter()
            .map(|listener| listener.butler.name.clone())
            .collect(),
        // That a condition was false says something of the mail.
        passed_over: if may_read { passed_over::on_case(caller, case.id)? } else { Vec::new() },
        conversation_id: case.conversation_id,
        last_message_id: case.last_message_id,
        answered: Replies::of(caller, case.id)?.last_answer.is_some(),
        messages: messages.items,
        sends: sends.items,
        fields,
        rating: rating.map(|(rating, at)| rating.shown(case.id, case.number.unwrap_or_default(), at)),
        notes,
        tasks: tasks::of_case(caller, case.id)?
            .into_iter()
            .map(|task| task.shown(caller, may_read))
            .collect::<Result<_>>()?,
        timeline: timeline::page(caller, case.id, may_read, &Paging::new(request.limit, None)?)?
            .items
            .into_iter()
            .rev()
            .collect(),
        next,
        case: summary(case, may_read),
    };
    Ok(detail.into())
}

pub(crate) fn context(caller: &Caller, request: GetCaseContext) -> Result<CaseContext> {
    let (case, may_read) = visible(caller, request.id, None)?;
    let newest_runs = runs::newest_of_case(caller, case.id, &Paging::new(None, None)?)?;
    // Who the requester is counts as content.
    let requester = case.requester.as_ref().filter(|_| may_read);
    let customer = requester.map(|it| crate::customers::as_far_as_visible(caller, it)).transpose()?;
    let readers = grants::holders(caller, case.mailbox_id, Relation::ContentRead)?;
    let context = parts::CaseContext {
        mailbox: crate::mailboxes::describe(caller, &case.mailbox)?,
        runs: newest_runs.into_iter().map(Run::into_summary).collect(),
        other_cases: if may_read { other_cases(caller, &case, customer.as_ref())? } else { Vec::new() },
        same_message_cases: if may_read { same_message_cases(caller, &case)? } else { Vec::new() },
        customer: customer.map(|customer| customer.shown(caller)).transpose()?,
        ticket_subject: if may_read { case.ticket_receipt(caller, None)?.map(|it| it.subject) } else { None },
        readers: readers.into_iter().map(|reader| reader.name).collect(),
        viewers: mailda_cases::presence::others(caller, case.id, caller.user.id)?,
    };
    Ok(context.into())
}

fn same_message_cases(caller: &Caller, case: &Case) -> Result<Vec<CaseSummary>> {
    let readable = caller.scope(&[Relation::ContentRead], None)?;
    let mut found: Vec<CaseSummary> = Vec::new();
    for id in threads::cases_with_the_same_message(caller, case, &readable)? {
        let chain = Case::get(caller, id)?.and_successors(caller)?;
        let other = chain.into_iter().rfind(|it| readable.contains(&it.mailbox_id));
        let is_new = |other: &Case| other.id != case.id && found.iter().all(|listed| listed.id != other.id);
        found.extend(other.filter(is_new).map(|other| summary(other, true)));
    }
    Ok(found)
}

/// The customer's come first. A sender whose envelope differs each time is known only by their From.
fn other_cases(caller: &Caller, case: &Case, customer: Option<&Customer>) -> Result<Vec<CaseSummary>> {
    let readable = caller.scope(&[Relation::ContentRead], None)?;
    let addresses = customer.map_or(&[][..], |customer| &customer.addresses);
    let paging = Paging::new(Some(CONSOLE_MAX_OTHER_CASES.value() as u32 + 1), None)?;
    let own = customers::cases::page(caller, addresses, &readable, &paging)?.items.into_iter();
    let own = own.filter(|other| other.number != case.number).take(CONSOLE_MAX_OTHER_CASES.size());
    let mut others = Vec::from_iter(own.map(|other| summary(other, true)));
    let Some(address) = &case.correspondent else { return Ok(others) };
    for id in finding::cases_from(caller, address, readable.clone(), LIST_DEFAULT_ITEMS.value() as u32)? {
        if others.len() == CONSOLE_MAX_OTHER_CASES.size() {
            break;
        }
        if let Some(other) = Case::find(caller, id.as_str())?
            && other.number != case.number
            && other.correspondent == case.correspondent
            && readable.contains(&other.mailbox_id)
            && others.iter().all(|listed| Some(listed.number) != other.number)
        {
            others.push(summary(other, true));
        }
    }
    Ok(others)
}

pub(crate) fn timeline(caller: &Caller, request: CaseTimeline) -> Result<Page<Happening>> {
    let (case, may_read) = visible(caller, request.id, None)?;
    timeline::page(caller, case.id, may_read, &Paging::new(request.limit, request.after)?)
}

pub(crate) fn list_labels(caller: &Caller, request: LabelList) -> Result<Page<Label>> {
    labels::list(
        caller,
        &caller.scope(SEE_CASES, request.mailbox.as_deref())?,
        &Paging::new(request.limit, request.after)?,
    )
}
