//! Handlers for runs. An administrator sees that a run happened, since they answer for its Butler, but not its values.

use super::caller::Caller;
use crate::{
    directory::{
        grants,
        mailboxes::{self, Mailbox},
    },
    engine::{
        explain::explain,
        runs::{self, Run},
        waking,
    },
    error::{Result, no_such},
    store::Paging,
    versions,
};
use contract::{
    Relation, RunState,
    request::{RunList, RunShow},
    response::{Page, RunDetail, RunSummary},
};
use runtime_ids::RunId;

fn visible(caller: &Caller, id: RunId) -> Result<Run> {
    let run = Run::get(caller, id)?;
    if caller.user.admin || !caller.relations(run.mailbox_id)?.is_empty() { Ok(run) } else { Err(no_such("run", id)) }
}

pub(super) fn list(caller: &Caller, request: RunList) -> Result<Page<RunSummary>> {
    let visible = if caller.user.admin { mailboxes::all_ids(caller)? } else { caller.scope(Relation::ALL, None)? };
    let (scope, paging) =
        (caller.narrow(visible, request.mailbox.as_deref())?, Paging::new(request.limit, request.after)?);
    let butler = request.butler.map(|name| versions::butler(caller, &name)).transpose()?;
    let states = request.state.as_ref().map_or(RunState::ALL, std::slice::from_ref);
    let runs = runs::newest(caller, &scope, states, butler.as_ref().map(|butler| butler.id.as_str()), &paging)?;
    Ok(paging.page(runs.into_iter().map(Run::into_summary).collect(), |run| run.id))
}

pub(super) fn show(caller: &Caller, request: RunShow) -> Result<RunDetail> {
    explain(caller, &caller.node.host.programs, visible(caller, request.id)?, caller.user.id.as_str())
}

pub(super) fn retry(caller: &Caller, id: RunId) -> Result<Run> {
    let run = visible(caller, id)?;
    if !caller.user.admin && !caller.relations(run.mailbox_id)?.allows(Relation::SendPropose) {
        return Err(grants::lacks(
            &caller.user.email,
            Relation::SendPropose,
            &Mailbox::named(caller, run.mailbox_id.as_str())?.address,
        ));
    }
    waking::retry(caller, &run, &caller.user.email)?;
    Run::get(caller, id)
}
