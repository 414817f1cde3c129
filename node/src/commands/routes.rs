//! Gives each command its transaction, its caller and its handler.

use super::{
    Node, accounts, butlers, caller::Caller, cases, casework, doctor, documents, finding, messages, people, runs,
    sends, services, tasks, templates,
};
use crate::{
    directory::{secrets, users},
    documents::applying::Desk,
    engine::{
        drive::{Effort, drive},
        runs::Run,
        turns,
    },
    error::{Error, Result},
    outbound::policies,
    retention::holds,
    runtime::accounts::{
        connecting::{self, Tried},
        plan::Plan,
    },
    services::exchange::Exchange,
    store::{Paging, Tx, audit},
};
use contract::response;
use serde_json::Value;

use contract::{
    Access, Authority, Command, Handle, Handler, Request,
    request::*,
    response::{Applied, Connection, RunSummary, parts},
};

/// A Node, and who is asking.
pub(crate) struct Call<'a> {
    pub(super) node: &'a Node,
    /// `None` for the first administrator.
    pub(super) user: Option<&'a str>,
    pub(super) scope: Option<contract::TokenScope>,
}

impl Call<'_> {
    pub(super) fn within<R: Request, T>(&self, handler: impl FnOnce(&Caller) -> Result<T>) -> Result<T> {
        self.with_access::<R, T>(R::COMMAND.access, handler)
    }

    pub(super) fn with_access<R: Request, T>(
        &self,
        access: Access,
        handler: impl FnOnce(&Caller) -> Result<T>,
    ) -> Result<T> {
        let work = |tx: &Tx| handler(&self.caller::<R>(tx)?);
        if access == Access::Read { self.node.host.store.read(work) } else { self.node.host.store.write(work) }
    }

    pub(super) fn caller<'a, R: Request>(&'a self, tx: &'a Tx) -> Result<Caller<'a>> {
        let user = self.user.map_or_else(|| users::first_admin(tx), |email| users::enabled(tx, email))?;
        if let Some(scope) = self.scope.filter(|_| !R::COMMAND.is_within(self.scope)) {
            return Err(crate::directory::tokens::out_of_scope(scope, &format!("use `{}`", R::COMMAND.name)));
        }
        if R::COMMAND.authority == Authority::Admin {
            users::require_admin(&user)?;
        }
        Ok(Caller { node: self.node, tx, user, token_scope: self.scope })
    }
}

impl Call<'_> {
    pub(crate) fn call_json(&self, command: &Command, mut request: Value) -> Result<String> {
        self.resolve_case_numbers(command, &mut request)?;
        contract::dispatch_json(command, request, self)
    }

    /// Puts a case's id wherever a request gives its number.
    fn resolve_case_numbers(&self, command: &Command, request: &mut Value) -> Result {
        for parameter in command.parameters.iter().filter(|parameter| parameter.names_a_case) {
            let Some(given) = request.get_mut(parameter.key()) else { continue };
            if let Some(number) = given.as_u64().or_else(|| given.as_str()?.trim().trim_start_matches('#').parse().ok())
            {
                *given = self
                    .within::<CaseList, _>(|caller| cases::numbered(caller, number, command.authority))?
                    .id
                    .as_str()
                    .into();
            }
        }
        Ok(())
    }
}

impl Handler<Error> for Call<'_> {}

macro_rules! routes {
    ($($request:ident => $handler:expr,)*) => {$(
        impl Handle<$request, Error> for Call<'_> {
            fn handle(&self, request: $request) -> Result<<$request as Request>::Response> {
                let handler: fn(&Caller, $request) -> Result<_> = $handler;
                self.within::<$request, _>(|caller| handler(caller, request))
            }
        }
    )*};
}

routes! {
    UserAdd => people::add_user,
    UserInvite => people::invite,
    UserList => people::list_users,
    UserAway => people::set_away,
    UserBack => people::set_back,
    UserNotices => people::choose_notices,
    UserDisable => people::disable_user,
    TokenCreate => people::create_token,
    TokenList => people::list_tokens,
    TokenRevoke => people::revoke_token,
    MailboxAdd => people::add_mailbox,
    MailboxAlias => people::alias,
    MailboxUnalias => people::unalias,
    MailboxSender => people::set_sender,
    MailboxDisconnect => accounts::disconnect,
    MailboxList => people::list_mailboxes,
    GrantAdd => |caller, grant| people::set_grant(caller, &grant.subject, grant.relation, grant.mailbox, true),
    GrantRemove => |caller, grant| people::set_grant(caller, &grant.subject, grant.relation, grant.mailbox, false),
    GrantList => people::list_grants,
    OrgSet => |caller, set| people::change_org(caller, set.key, Some(set.value)),
    OrgUnset => |caller, unset| people::change_org(caller, unset.key, None),
    OrgList => people::list_org,
    ConfigSet => |caller, set| people::change_config(caller, set.key, Some(set.value)),
    ConfigUnset => |caller, unset| people::change_config(caller, unset.key, None),
    ConfigList => people::list_config,
    ButlerDiscard => butlers::discard,
    ButlerList => butlers::list,
    ButlerShow => butlers::show,
    ButlerHistory => butlers::history,
    ButlerDiff => butlers::diff,
    ButlerPause => |caller, pause| butlers::set_paused(caller, &pause.name, true),
    ButlerResume => |caller, resume| butlers::set_paused(caller, &resume.name, false),
    ButlerBacktest => butlers::backtest,
    DeskBacktest => butlers::backtest_desk,
    PolicyPublish => sends::publish_policy,
    PolicyList => |caller, list| policies::list(caller, list.all, &Paging::new(list.limit, list.after)?),
    PolicyRetire => sends::retire_policy,
    MessageList => messages::list,
    MessageShow => messages::show,
    MessageExport => messages::export,
    CaseList => cases::list,
    CaseShow => cases::show,
    CaseTimeline => cases::timeline,
    CaseRoute => casework::route,
    LabelList => cases::list_labels,
    TaskList => tasks::list,
    Search => finding::search,
    GetReport => finding::report,
    TemplateList => templates::list,
    TemplateRender => templates::render,
    DocumentList => documents::list,
    DocumentShow => documents::show,
    DocumentHistory => documents::history,
    DocumentRetire => documents::retire,
    DocumentExport => documents::export,
    SecretSet => |caller, set| secrets::set(caller, &caller.user.email, &set.name, &set.value),
    SecretList => |caller, list| Paging::new(list.limit, list.after)?.slice(secrets::list(caller)?),
    SecretRemove => |caller, remove| secrets::remove(caller, &caller.user.email, &remove.name),
    RunList => runs::list,
    RunShow => runs::show,
    SendList => sends::list,
    SendShow => sends::show,
    SendExport => sends::export,
    ApprovalList => services::list,
    ApprovalShow => services::show,
    ApprovalApprove => |caller, request| services::decide(caller, request.id, true, None),
    ApprovalDeny => |caller, request| services::decide(caller, request.id, false, request.reason.as_deref()),
    GetStatus => |caller, _| doctor::status(caller),
    Doctor => |caller, doctor| doctor::diagnose(caller, doctor.quick),
    HoldAdd => |caller, add| holds::add(caller, &caller.user, add),
    HoldRemove => |caller, remove| holds::remove(caller, &caller.user, remove.id),
    HoldList => |caller, list| holds::list(caller, &Paging::new(list.limit, list.after)?),
    AuditList => |caller, list| audit::list(caller, &Paging::new(list.limit, list.after)?),
    AuditVerify => |caller, _| audit::verify(caller, u64::MAX),
}

/// For the daily work of staff, which goes on beside that of other mailboxes. The handler locks what it will change.
macro_rules! shared_routes {
    ($($request:ident => $handler:path,)*) => {$(
        impl Handle<$request, Error> for Call<'_> {
            fn handle(&self, request: $request) -> Result<<$request as Request>::Response> {
                self.node.host.store.write_shared(|tx| $handler(&self.caller::<$request>(tx)?, request))
            }
        }
    )*};
}

shared_routes! {
    CaseAssign => casework::assign,
    CaseUnassign => casework::unassign,
    CaseClose => casework::close,
    CaseReopen => casework::reopen,
    CaseLabel => casework::label,
    CaseNote => casework::note,
    CaseSet => casework::set_field,
    CaseArchive => casework::archive,
    CaseQuarantine => casework::quarantine,
    CaseRestore => casework::restore,
    CaseSnooze => casework::snooze,
    CaseMerge => casework::merge,
    CaseSplit => casework::split,
    CaseRequester => casework::set_requester,
    TaskAdd => tasks::add,
    TaskDone => tasks::set_done,
    SendEdit => sends::edit,
    SendCompose => sends::compose,
    SendRelease => sends::release,
    SendCancel => sends::cancel,
    SendApprove => sends::approve,
    SendDeny => sends::deny,
    SendRetry => sends::retry,
    SendResend => sends::resend,
}

/// For commands with slow work to do first, which `prepare` does without the write lock. The handler gives `None` if
/// another writer has since outdated what was prepared, and it is then prepared again.
macro_rules! prepared_routes {
    ($($request:ident => $prepare:path, $handler:path;)*) => {$(
        impl Handle<$request, Error> for Call<'_> {
            fn handle(&self, request: $request) -> Result<<$request as Request>::Response> {
                loop {
                    let prepared = self.with_access::<$request, _>(Access::Read, |caller| $prepare(caller, &request))?;
                    if let Some(response) = self.within::<$request, _>(|caller| $handler(caller, &request, prepared))? {
                        return Ok(response);
                    }
                }
            }
        }
    )*};
}

prepared_routes! {
    ButlerDraft => butlers::check_source, butlers::draft;
    ButlerPublish => butlers::check_draft, butlers::publish;
    ButlerRollback => butlers::check_old, butlers::rollback;
    ButlerAdopt => butlers::check_live, butlers::adopt;
}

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
        _ = turns::take_all(&host.store, &host.programs, &job)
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
        self.make(&self.within::<ModelTry, _>(|caller| services::of_model(caller, request))?)
    }
}

/// The servers are tried between two transactions.
impl Handle<MailboxConnect, Error> for Call<'_> {
    fn handle(&self, request: MailboxConnect) -> Result<Connection> {
        let plan = self.with_access::<MailboxConnect, _>(Access::Read, |caller| Plan::of(caller, &request))?;
        let (mailbox, sign_in) = match connecting::try_out(&self.node.host.store, &plan, &request)? {
            Tried::Waiting(sign_in) => (None, Some(sign_in)),
            Tried::Proven(proven) => {
                (Some(self.within::<MailboxConnect, _>(|caller| accounts::connect(caller, &request, *proven))?), None)
            }
        };
        Ok(parts::Connection { mailbox, sign_in }.into())
    }
}

/// The files are checked between two transactions.
impl Handle<Apply, Error> for Call<'_> {
    fn handle(&self, request: Apply) -> Result<Applied> {
        self.with_access::<Apply, _>(Access::Read, |_| Ok(()))?;
        let desk = Desk::read(&request.documents)?;
        self.within::<Apply, _>(|caller| documents::apply(caller, &request, &desk))
    }
}
