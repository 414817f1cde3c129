//! The routes of commands that do something slow outside their transaction.

use crate::{accounts, call::Call, caller::Caller, runs, services};
use contract::{
    Access, Handle,
    request::{ButlerRun, ConnectorTry, MailboxConnect, ModelTry, RunRetry},
    response::{self, Connection, RunSummary, parts},
};
use mailda_base::error::{Error, Result};
use mailda_engine::{
    drive::{Effort, drive},
    runs::Run,
    turns,
};
use mailda_runtime::accounts::{connecting, connecting::Tried, plan::Plan};
use mailda_services::exchange::Exchange;

/// The run goes on after the command's own transaction, so that it holds the write lock only for each effect. The retry
/// has happened by then, so a failure only leaves the run to a worker.
impl Handle<RunRetry, Error> for Call<'_> {
    fn handle(&self, RunRetry { id, .. }: RunRetry) -> Result<RunSummary> {
        let (retried, host) = (self.within::<RunRetry, _>(|caller| runs::retry(caller, id))?, &self.node.host);
        let driven = drive(&host.store, &host.programs, id, Effort::Whole)
            .and_then(|_| host.store.read(|tx| Run::get(tx, id)))
            .inspect_err(|error| tracing::error!(run = %id, %error, "run left for later"));
        Ok(driven.unwrap_or(retried).into_summary())
    }
}

/// Likewise.
impl Handle<ButlerRun, Error> for Call<'_> {
    fn handle(&self, request: ButlerRun) -> Result<RunSummary> {
        let (job, host) = (self.within::<ButlerRun, _>(|caller| runs::ask_for(caller, &request))?, &self.node.host);
        _ = turns::take_all(&host.store, &host.programs, &job, Effort::Whole)
            .inspect_err(|error| tracing::error!(%error, "run left for later"));
        host.store.read(|tx| runs::asked_for(tx, &job, &request.name))
    }
}

impl Call<'_> {
    /// The call is made between two transactions.
    fn make(&self, (service, exchange): &(String, Exchange)) -> Result<response::Tried> {
        let made = exchange.make();
        self.node.host.store.write_shared(|tx| services::settle(tx, service, exchange, &made))?;
        services::tried(made)
    }
}

impl Handle<ConnectorTry, Error> for Call<'_> {
    fn handle(&self, request: ConnectorTry) -> Result<response::Tried> {
        self.make(&self.within::<ConnectorTry, _>(|caller| services::of_connector(caller, request))?)
    }
}

impl Handle<ModelTry, Error> for Call<'_> {
    fn handle(&self, request: ModelTry) -> Result<response::Tried> {
        let ask = |task| self.make(&self.within::<ModelTry, _>(|caller| services::of_model(caller, &request, task))?);
        let [(summary, task), others @ ..] = services::model_tasks();
        let mut tried = ask(task)?;
        tried.steps.push(parts::TriedStep { step: summary.into(), value: tried.value.clone(), error: None }.into());
        for (step, task) in others {
            let (value, error) = match ask(task) {
                Err(Error::Refused(refusal)) => (serde_json::Value::Null, Some(*refusal)),
                answered => (answered?.value, None),
            };
            tried.steps.push(parts::TriedStep { step: step.into(), value, error }.into());
        }
        Ok(tried)
    }
}

/// The servers are tried between two transactions.
impl Handle<MailboxConnect, Error> for Call<'_> {
    fn handle(&self, request: MailboxConnect) -> Result<Connection> {
        let plan = self.with_access::<MailboxConnect, _>(Access::Read, |caller| Plan::of(caller, &request))?;
        let (mailbox, sign_in) = match connecting::try_out(&self.node.host.store, &plan, &request)? {
            Tried::Waiting(sign_in) => (None, Some(sign_in)),
            Tried::Proven(proven) => {
                // It may add members and addresses, and signing in cannot be done over.
                let connect = |caller: &Caller| accounts::connect(caller, &request, *proven);
                (Some(self.despite_promises::<MailboxConnect, _>(connect)?.0), None)
            }
        };
        Ok(parts::Connection { mailbox, sign_in }.into())
    }
}
