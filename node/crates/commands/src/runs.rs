//! Handlers for runs. An administrator sees that a run happened, since they answer for its Butler, but not its values.

use crate::caller::Caller;
use butler_ast::{
    v2::Event,
    wording::{list as in_a_list, quote},
};
use contract::{
    RefusalKind, Relation, RunState,
    request::{ButlerRun, RunList, RunShow},
    response::{Page, RunDetail, RunSummary},
};
use mailda_base::error::{Result, conflict, no_such};
use mailda_cases::occasions::Occasion;
use mailda_directory::{grants, mailboxes, mailboxes::Mailbox};
use mailda_engine::{explain::explain, runs, runs::Run, turns::passed_over, waking};
use mailda_store::{Paging, Tx, jobs::Job};
use runtime_ids::{OccasionId, RunId};

fn visible(caller: &Caller, id: RunId) -> Result<Run> {
    let run = Run::get(caller, id)?;
    if caller.user.admin || !caller.relations(run.mailbox_id)?.is_empty() { Ok(run) } else { Err(no_such("run", id)) }
}

pub(crate) fn list(caller: &Caller, request: RunList) -> Result<Page<RunSummary>> {
    let visible = if caller.user.admin { mailboxes::all_ids(caller)? } else { caller.scope(Relation::ALL, None)? };
    let scope = caller.narrow(visible, request.mailbox.as_deref())?;
    let paging = Paging::new(request.limit, request.after)?;
    let butler = request.butler.map(|name| mailda_versions::butler(caller, &name)).transpose()?;
    let states = request.state.as_ref().map_or(RunState::ALL, std::slice::from_ref);
    let runs = runs::newest(caller, &scope, states, butler.as_ref().map(|butler| butler.id.as_str()), &paging)?;
    Ok(paging.page(runs.into_iter().map(Run::into_summary).collect(), |run| run.id))
}

pub(crate) fn show(caller: &Caller, request: RunShow) -> Result<RunDetail> {
    explain(caller, &caller.node.host.programs, visible(caller, request.id)?, caller.user.id.as_str())
}

/// A run that the caller may set going again.
pub(crate) fn workable(caller: &Caller, id: RunId) -> Result<Run> {
    let run = visible(caller, id)?;
    if !caller.user.admin && !caller.relations(run.mailbox_id)?.allows(Relation::SendPropose) {
        return Err(grants::lacks(
            &caller.user.email,
            Relation::SendPropose,
            &Mailbox::named(caller, run.mailbox_id.as_str())?.address,
        ));
    }
    Ok(run)
}

pub(crate) fn retry(caller: &Caller, id: RunId) -> Result<Run> {
    waking::retry(caller, &workable(caller, id)?, &caller.user.email)?;
    Run::get(caller, id)
}

/// Gives the job that makes the run.
pub(crate) fn ask_for(caller: &Caller, request: &ButlerRun) -> Result<Job> {
    let (case, _) = crate::cases::workable(caller, request.case_id)?;
    let manual = mailda_versions::manual(caller, case.mailbox_id)?;
    let Some(listener) = manual.iter().find(|listener| listener.butler.name == request.name) else {
        let what = format!("{} has no live Butler {} whose trigger is `manual`", case.mailbox, quote(&request.name));
        let names = manual.iter().map(|listener| listener.butler.name.as_str());
        let fix = if manual.is_empty() { "Publish one.".into() } else { format!("Name one of {}.", in_a_list(names)) };
        return Err(RefusalKind::NotFound
            .refusal("E_NO_SUCH_BUTLER", what, "Other Butlers start by themselves.", fix)
            .into());
    };
    let actor = Some(caller.user.email.clone());
    let only = Some(listener.butler.id.clone());
    let occasion = Occasion { actor, only, ..Occasion::new(Event::Manual, case.id) };
    occasion.raise_and_lease(caller, OccasionId::mint().as_str(), case.mailbox_id)
}

/// What came of that job.
pub(crate) fn asked_for(tx: &Tx, job: &Job, name: &str) -> Result<RunSummary> {
    if let Some(run) = runs::of_occasion(tx, &job.subject)?.pop() {
        return Ok(run.into_summary());
    }
    let why =
        passed_over::on_occasion(tx, &job.subject)?.pop().map_or("it is no longer live".into(), |passed| passed.why);
    let what = format!("{} started no run, because {why}", quote(name));
    Err(conflict(
        "E_NO_RUN",
        what,
        "A Butler that is run by hand keeps its own conditions.",
        "Nothing was done to the case.",
    ))
}
