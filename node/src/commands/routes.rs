//! Gives each command its transaction, its caller and its handler.

use super::{Node, backtest, butlers, doctor, mail, people, runs, sends};
use crate::{
    audit::{self, Audited},
    directory::{
        grants::{self, Held},
        mailboxes::Mailbox,
        users,
    },
    engine::{
        drive::{Effort, drive},
        runs::Run,
    },
    error::{Error, Result, no_such},
    outbound::policies,
    site::Tx,
    store::Paging,
};

use contract::{
    Access, Authority, Handle, Handler, Relation, Request,
    request::*,
    response::{Rotated, RunSummary, User, parts},
};
use runtime_ids::MailboxId;
use std::ops::Deref;

pub(super) struct Call<'a> {
    pub(super) node: &'a Node,
    /// `None` for the first administrator.
    pub(super) user: Option<&'a str>,
}

/// A command's transaction, and who it acts as.
pub(super) struct Caller<'a> {
    pub(super) node: &'a Node,
    tx: &'a Tx<'a>,
    pub(super) user: User,
}

impl<'a> Deref for Caller<'a> {
    type Target = Tx<'a>;

    fn deref(&self) -> &Tx<'a> {
        self.tx
    }
}

impl Caller<'_> {
    pub(super) fn held(&self, mailbox: MailboxId) -> Result<Held> {
        Held::of(self, self.user.id.as_str(), mailbox)
    }

    /// The mailboxes that a list may draw on: those where the caller holds any of these, or just the one named.
    pub(super) fn scope(&self, any_of: &[Relation], named: Option<&str>) -> Result<Vec<MailboxId>> {
        self.narrow(grants::mailboxes_of(self, self.user.id.as_str(), any_of)?, named)
    }

    pub(super) fn narrow(&self, visible: Vec<MailboxId>, named: Option<&str>) -> Result<Vec<MailboxId>> {
        let Some(name) = named else { return Ok(visible) };
        let mailbox = Mailbox::find(self, name)?.filter(|mailbox| visible.contains(&mailbox.id));
        Ok(vec![mailbox.ok_or_else(|| no_such("mailbox", name))?.id])
    }
}

impl Call<'_> {
    fn within<R: Request, T>(&self, handler: impl FnOnce(&Caller) -> Result<T>) -> Result<T> {
        let work = |tx: &Tx| {
            let user = self.user.map_or_else(|| users::first_admin(tx), |email| users::enabled(tx, email))?;
            if R::COMMAND.authority == Authority::Admin {
                users::require_admin(&user)?;
            }
            handler(&Caller { node: self.node, tx, user })
        };
        if R::COMMAND.access == Access::Read { self.node.site.read(work) } else { self.node.site.write(work) }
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
    UserList => people::list_users,
    UserDisable => people::disable_user,
    TokenCreate => people::create_token,
    TokenList => people::list_tokens,
    TokenRevoke => people::revoke_token,
    MailboxAdd => people::add_mailbox,
    MailboxAlias => people::alias,
    MailboxUnalias => people::unalias,
    MailboxSender => people::set_sender,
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
    ButlerDraft => butlers::draft,
    ButlerPublish => butlers::publish,
    ButlerList => butlers::list,
    ButlerShow => butlers::show,
    ButlerHistory => butlers::history,
    ButlerDiff => butlers::diff,
    ButlerRollback => butlers::rollback,
    ButlerAdopt => butlers::adopt,
    ButlerPause => |caller, pause| butlers::set_paused(caller, &pause.name, true),
    ButlerResume => |caller, resume| butlers::set_paused(caller, &resume.name, false),
    ButlerBacktest => backtest::backtest,
    PolicyPublish => sends::publish_policy,
    PolicyList => |caller, list| policies::list(caller, list.all, &Paging::new(list.limit, list.after)?),
    PolicyRetire => sends::retire_policy,
    MessageList => mail::list_messages,
    MessageShow => mail::show_message,
    MessageExport => mail::export,
    CaseList => mail::list_cases,
    CaseShow => mail::show_case,
    CaseAssign => mail::assign,
    CaseUnassign => |caller, case| mail::let_go(caller, case.id, contract::CaseState::Open, case.take),
    CaseClose => |caller, case| mail::let_go(caller, case.id, contract::CaseState::Closed, case.take),
    RunList => runs::list,
    RunShow => runs::show,
    SendList => sends::list,
    SendShow => sends::show,
    SendCompose => sends::compose,
    SendRelease => sends::release,
    SendCancel => sends::cancel,
    SendApprove => sends::approve,
    SendDeny => sends::deny,
    SendResend => sends::resend,
    GetStatus => |caller, _| doctor::status(caller),
    Doctor => |caller, doctor| doctor::diagnose(caller, doctor.quick),
    AuditList => |caller, list| audit::list(caller, &Paging::new(list.limit, list.after)?),
    AuditVerify => |caller, _| audit::verify(caller, u64::MAX),
}

/// The run goes on after the command's own transaction, so that it holds the write lock only for each effect.
impl Handle<RunRetry, Error> for Call<'_> {
    fn handle(&self, RunRetry { id, .. }: RunRetry) -> Result<RunSummary> {
        self.within::<RunRetry, _>(|caller| runs::retry(caller, id))?;
        drive(&self.node.site, &self.node.programs, id, Effort::Whole)?;
        self.node.site.read(|tx| Run::get(tx, id).map(Run::into_summary))
    }
}

/// The new key is used only once the database has committed to it.
impl Handle<VaultRotate, Error> for Call<'_> {
    fn handle(&self, _: VaultRotate) -> Result<Rotated> {
        let generation = self.within::<VaultRotate, _>(|caller| {
            let generation = caller.vault.rotate(caller)?;
            caller.audit(
                Some(&caller.user.email),
                Audited::VaultRotated,
                &generation.to_string(),
                serde_json::json!({}),
            )?;
            Ok(generation)
        })?;
        self.node.site.vault.refresh(&self.node.site.db)?;
        Ok(parts::Rotated { generation }.into())
    }
}
