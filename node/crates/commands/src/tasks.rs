//! Handlers for tasks.

use crate::{
    caller::Caller,
    cases::{SEE_CASES, visible, workable},
};
use contract::{
    Relation,
    request::{TaskAdd, TaskDone, TaskList},
    response::{self, Page},
};
use mailda_base::error::{Result, no_such};
use mailda_cases::{events::By, tasks, tasks::Task};
use mailda_directory::{moments, moments::Meaning, users};
use mailda_store::Paging;
use runtime_ids::TaskId;

fn find(caller: &Caller, id: TaskId) -> Result<Task> {
    let scope = caller.scope(SEE_CASES, None)?;
    Task::find(caller, id.as_str())?.filter(|task| scope.contains(&task.mailbox_id)).ok_or_else(|| no_such("task", id))
}

pub(crate) fn add(caller: &Caller, request: TaskAdd) -> Result<response::Task> {
    let (case, may_read) = workable(caller, request.case_id)?;
    let due = request.due.map(|due| moments::read(caller, &due, Meaning::Future)).transpose()?;
    let id =
        case.add_task(caller, By::person(&caller.principal()), &request.title, request.assignee.as_deref(), due)?;
    find(caller, id)?.shown(caller, may_read)
}

pub(crate) fn set_done(caller: &Caller, request: TaskDone) -> Result<response::Task> {
    let (_, may_read) = workable(caller, find(caller, request.id)?.case_id)?;
    let mut task = find(caller, request.id)?;
    task.set_done(caller, By::person(&caller.principal()), !request.undo)?;
    task.shown(caller, may_read)
}

pub(crate) fn list(caller: &Caller, request: TaskList) -> Result<Page<response::Task>> {
    let scope = caller.scope(SEE_CASES, request.mailbox.as_deref())?;
    let paging = Paging::new(request.limit, request.after)?;
    let assignee =
        request.assignee.map(|email| users::find(caller, &email)?.ok_or_else(|| no_such("user", email))).transpose()?;
    let case = request.case_id.map(|id| visible(caller, id, None)).transpose()?.map(|(case, _)| case.id);
    let assignee = assignee.as_ref().map(|user| user.id.as_str());
    let filter = tasks::Filter { mailboxes: &scope, case, assignee, with_done: request.all };
    let page = if request.by_due { filter.by_due(caller, &paging) } else { filter.newest(caller, &paging) }?;
    let readable = caller.scope(&[Relation::ContentRead], None)?;
    let shown = |task: Task| {
        let may_read = readable.contains(&task.mailbox_id);
        task.shown(caller, may_read)
    };
    Ok(Page::new(page.items.into_iter().map(shown).collect::<Result<_>>()?, page.next))
}
