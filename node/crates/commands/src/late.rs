//! Handlers that start a Butler late: on the mail that it missed, or in place of a run that went wrong.

use crate::{call::Call, caller::Caller, runs};
use budgets::LIST_MAX_ITEMS;
use butler_ast::wording::quote;
use contract::{
    Access, Handle,
    names::shell_word,
    request::{ButlerCatchUp, ButlerMissed, RunRestart},
    response::{ButlerSummary, CaughtUp, Count, RunSummary, parts},
};
use mailda_base::{
    clock::Time,
    error::{Error, Result, conflict},
};
use mailda_engine::{
    drive::{Effort, drive},
    runs::Run,
    turns::late::{self, LateTurn, Skipped},
};
use mailda_store::{Paging, audit, audit::Audited};
use runtime_ids::RunId;
use serde_json::json;

/// What it was passed over on in its latest pause.
fn skipped(caller: &Caller, butler: &ButlerSummary, most: usize) -> Result<Skipped> {
    let filter =
        audit::Filter { action: Some(Audited::ButlerPaused.as_str()), subject: Some(&butler.name), actor: None };
    let pause = audit::list(caller, &filter, &Paging::new(Some(1), None)?)?.items.pop();
    match pause.and_then(|pause| Time::parse(&pause.at)) {
        Some(paused_at) => late::skipped(caller, butler, paused_at, most),
        None => Ok(Skipped { messages: Vec::new(), may_be_more: false }),
    }
}

pub(crate) fn missed(caller: &Caller, request: ButlerMissed) -> Result<Count> {
    let butler = mailda_versions::butler(caller, &request.name)?;
    let Skipped { messages, may_be_more } = skipped(caller, &butler, LIST_MAX_ITEMS.size())?;
    let mut at_least = 0;
    for message in messages {
        at_least += u64::from(LateTurn::on_skipped(caller, &caller.node.host.programs, &butler, message)?.is_some());
    }
    Ok(parts::Count { at_least, may_be_more }.into())
}

fn resumed(caller: &Caller, name: &str) -> Result<ButlerSummary> {
    let butler = mailda_versions::butler(caller, name)?;
    if !butler.paused {
        return Ok(butler);
    }
    let fix = format!("`mailda butler resume {}` lets it go on.", shell_word(name));
    Err(conflict("E_BUTLER_PAUSED", format!("{} is paused", quote(name)), "A paused Butler starts no run.", fix))
}

impl Call<'_> {
    /// A run that cannot be driven now has its job, and a worker takes it up.
    fn drive_or_leave(&self, run: RunId) {
        let host = &self.node.host;
        _ = drive(&host.store, &host.programs, run, Effort::Whole)
            .inspect_err(|error| tracing::error!(%run, %error, "run left for later"));
    }
}

/// Each message has a transaction of its own, so that new mail is filed meanwhile.
impl Handle<ButlerCatchUp, Error> for Call<'_> {
    fn handle(&self, request: ButlerCatchUp) -> Result<CaughtUp> {
        let find = |caller: &Caller| skipped(caller, &resumed(caller, &request.name)?, usize::MAX);
        let mut runs = 0;
        for message in self.with_access::<ButlerCatchUp, _>(Access::Read, find)?.messages {
            let started = self.within::<ButlerCatchUp, _>(|caller| {
                let butler = resumed(caller, &request.name)?;
                let turn = LateTurn::on_skipped(caller, &self.node.host.programs, &butler, message)?;
                turn.map(|turn| start(caller, turn)).transpose()
            })?;
            if let Some(run) = started {
                self.drive_or_leave(run);
                runs += 1;
            }
        }
        Ok(parts::CaughtUp { runs }.into())
    }
}

impl Handle<RunRestart, Error> for Call<'_> {
    fn handle(&self, request: RunRestart) -> Result<RunSummary> {
        let host = &self.node.host;
        let run = self.within::<RunRestart, _>(|caller| {
            start(caller, LateTurn::in_place_of(caller, &host.programs, &runs::workable(caller, request.id)?)?)
        })?;
        self.drive_or_leave(run);
        Ok(host.store.read(|tx| Run::get(tx, run))?.into_summary())
    }
}

fn start(caller: &Caller, turn: LateTurn) -> Result<RunId> {
    let run = turn.take(caller)?;
    caller.audit(Some(&caller.user.email), Audited::RunStartedLate, run.as_str(), json!({})).map(|()| run)
}
