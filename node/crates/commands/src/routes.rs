//! Gives each command its transaction and its handler.

use crate::{
    accounts, approvals, breakers, butlers, call::Call, caller::Caller, cases, casework, customers, doctor, documents,
    drafts, grants, inbox, labels, mailboxes, messages, people, promises, reports, runs, search, sends, settings,
    sorters, status, tasks, teamwork, templates, views,
};
use contract::{Access, Handle, Handler, Request, request::*};
use mailda_base::error::{Error, Result};
use mailda_directory::secrets;
use mailda_outbound::policies;
use mailda_retention::holds;
use mailda_store::{Paging, audit};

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
    WhoAmI => people::identity,
    UserList => people::list_users,
    UserSet => people::set_user,
    UserAway => people::set_away,
    UserBack => people::set_back,
    UserNotices => people::choose_notices,
    UserUnlink => people::unlink_user,
    FactorReset => people::reset_factor,
    TokenCreate => people::create_token,
    TokenList => people::list_tokens,
    TokenRevoke => people::revoke_token,
    MailboxDisconnect => accounts::disconnect,
    MailboxList => mailboxes::list_mailboxes,
    GrantList => grants::list_grants,
    OrgList => settings::list_org,
    ConfigList => settings::list_config,
    ButlerDiscard => butlers::discard,
    ButlerList => butlers::list,
    ButlerShow => butlers::show,
    ButlerHistory => butlers::history,
    ButlerDiff => butlers::diff,
    ButlerMissed => crate::late::missed,
    ButlerBacktest => butlers::backtest,
    PromiseList => promises::list,
    DeskBacktest => butlers::backtest_desk,
    PolicyList => |caller, list| policies::list(caller, list.all, &Paging::new(list.limit, list.after)?),
    MessageList => messages::list,
    MessageShow => messages::show,
    MessageExport => messages::export,
    CaseList => cases::list,
    CaseShow => cases::show,
    GetCaseContext => cases::context,
    InboxList => inbox::list,
    InboxCount => inbox::count,
    SendUndelivered => inbox::undelivered,
    CaseTimeline => cases::timeline,
    CaseRoute => casework::route,
    LabelList => cases::list_labels,
    LabelRename => |caller, rename| labels::replace_label(caller, &rename.name, Some(&rename.to)),
    LabelRemove => |caller, remove| labels::replace_label(caller, &remove.name, None),
    TaskList => tasks::list,
    MentionList => teamwork::list_mentions,
    Search => search::search,
    ViewAdd => views::add,
    ViewList => views::list,
    ViewShow => views::show,
    ViewRemove => views::remove,
    SubscriptionAdd => views::subscribe,
    SubscriptionList => views::list_subscriptions,
    SubscriptionRemove => views::unsubscribe,
    RatingList => crate::ratings::list,
    GetReport => reports::report,
    CustomerShow => customers::show,
    CustomerList => customers::list,
    // A proof covers every record that a customer could have, so changing one can break no promise.
    CustomerSet => customers::set,
    CustomerMerge => customers::merge,
    CustomerBlock => customers::block,
    CustomerUnblock => customers::unblock,
    CustomerBlocks => customers::list_blocks,
    CompanySet => customers::set_company,
    CompanyShow => customers::show_company,
    CompanyList => customers::list_companies,
    CompanyRemove => customers::remove_company,
    TemplateList => templates::list,
    TemplateRender => templates::render,
    SorterList => sorters::list,
    SorterShow => sorters::show,
    DocumentList => documents::list,
    DocumentShow => documents::show,
    DocumentHistory => documents::history,
    DocumentExport => documents::export,
    SecretSet => |caller, set| secrets::set(caller, &caller.user.email, &set.name, &set.value),
    SecretList => |caller, list| Paging::new(list.limit, list.after)?.slice(secrets::list(caller)?),
    SecretRemove => |caller, remove| secrets::remove(caller, &caller.user.email, &remove.name),
    RunList => runs::list,
    RunShow => runs::show,
    SendList => sends::list,
    SendHeld => breakers::held,
    SendNewcomers => sends::newcomers,
    SendShow => sends::show,
    SendExport => sends::export,
    DraftList => drafts::list,
    DraftShow => drafts::show,
    DraftExport => drafts::export,
    ApprovalList => approvals::list,
    ApprovalShow => approvals::show,
    ApprovalApprove => |caller, request| approvals::decide(caller, request.id, true, None),
    ApprovalDeny => |caller, request| approvals::decide(caller, request.id, false, request.reason.as_deref()),
    GetStatus => |caller, _| status::status(caller),
    Doctor => |caller, doctor| doctor::diagnose(caller, doctor.quick),
    HoldAdd => |caller, add| holds::add(caller, &caller.user, add),
    HoldRemove => crate::expiring::remove_hold,
    HoldList => |caller, list| holds::list(caller, &Paging::new(list.limit, list.after)?),
    AuditList => crate::audit::list_audit,
    AuditVerify => |caller, _| audit::verify(caller, u64::MAX),
}

/// For commands that can change what the desk does, which are refused if that would break a promise.
macro_rules! desk_routes {
    ($($request:ident => $handler:expr,)*) => {$(
        impl Handle<$request, Error> for Call<'_> {
            fn handle(&self, request: $request) -> Result<<$request as Request>::Response> {
                let handler: fn(&Caller, $request) -> Result<_> = $handler;
                self.keeping_promises::<$request, _>(|caller| handler(caller, request.clone()))
            }
        }
    )*};
}

desk_routes! {
    UserAdd => people::add_user,
    UserInvite => people::invite,
    MailboxAdd => mailboxes::add_mailbox,
    MailboxAlias => mailboxes::alias,
    MailboxUnalias => mailboxes::unalias,
    MailboxSender => mailboxes::set_sender,
    GrantAdd => |caller, grant| grants::set_grant(caller, &grant.subject, grant.relation, grant.mailbox, true),
    OrgSet => |caller, set| settings::change_org(caller, set.key, Some(set.value)),
    OrgUnset => |caller, unset| settings::change_org(caller, unset.key, None),
    ConfigSet => |caller, set| settings::change_config(caller, set.key, Some(set.value)),
    ConfigUnset => |caller, unset| settings::change_config(caller, unset.key, None),
    PolicyPublish => sends::publish_policy,
    PolicyRetire => sends::retire_policy,
    DocumentRetire => documents::retire,
}

/// For those that must work whatever was promised, and then say which promises do not hold.
macro_rules! urgent_routes {
    ($($request:ident => $handler:expr,)*) => {$(
        impl Handle<$request, Error> for Call<'_> {
            fn handle(&self, request: $request) -> Result<<$request as Request>::Response> {
                let handler: fn(&Caller, $request) -> Result<<$request as Request>::Response> = $handler;
                let (mut response, broken) = self.despite_promises::<$request, _>(|caller| handler(caller, request))?;
                response.broken_promises = broken;
                Ok(response)
            }
        }
    )*};
}

urgent_routes! {
    UserDisable => people::disable_user,
    GrantRemove => |caller, grant| grants::set_grant(caller, &grant.subject, grant.relation, grant.mailbox, false),
    ButlerPause => |caller, pause| butlers::set_paused(caller, &pause.name, true),
    ButlerResume => |caller, resume| butlers::set_paused(caller, &resume.name, false),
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
    MentionRead => teamwork::read_mentions,
    TaskAdd => tasks::add,
    TaskDone => tasks::set_done,
    SendEdit => sends::edit,
    SendCompose => sends::compose,
    SendRelease => sends::release,
    SendCancel => sends::cancel,
    SendApprove => sends::approve,
    SendDeny => sends::deny,
    SendRetry => sends::retry,
    SendConfirm => sends::confirm,
    SendResend => sends::resend,
    SendUndo => drafts::undo,
    DraftSave => drafts::save,
    DraftSend => drafts::send,
    DraftDiscard => drafts::discard,
}

/// For commands with slow work to do first, which `prepare` does without the write lock. The handler gives `None` if
/// another writer has since outdated what was prepared, and it is then prepared again.
macro_rules! prepared_routes {
    ($($request:ident => $prepare:path, $handler:path;)*) => {$(
        impl Handle<$request, Error> for Call<'_> {
            fn handle(&self, request: $request) -> Result<<$request as Request>::Response> {
                loop {
                    let prepared = self.with_access::<$request, _>(Access::Read, |caller| $prepare(caller, &request))?;
                    let change = |caller: &Caller| $handler(caller, &request, &prepared);
                    if let Some(response) = self.keeping_promises::<$request, _>(change)? {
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
