//! Takes a call of a hook: finds its case, and leaves the rest to the case's Butlers.

use crate::{Node, call::Call};
use budgets::HOOK_MAX_CANDIDATES;
use contract::{
    Handle,
    request::ConnectorHook,
    response::{HookCall, parts},
};
use mailda_base::error::{Error, Result, no_such};
use mailda_cases::Case;
use mailda_directory::mailboxes::Mailbox;
use mailda_mime::address;
use mailda_services::{
    hooks,
    hooks::{Credentials, HookPayload},
};
use mailda_store::{Tx, audit::Audited};
use mailda_versions::frozen::{connectors::Connector, hooks::Hook, services::Service};
use runtime_ids::{CaseId, OccasionId};
use serde_json::json;

/// A call that has been read, and may be stored.
struct Found {
    /// `CONNECTOR.HOOK`.
    name: String,
    key: String,
    told: HookPayload,
    is_known: bool,
    case: Option<CaseId>,
}

fn connector(tx: &Tx, name: &str) -> Result<Connector> {
    Connector::live(tx, name)?.ok_or_else(|| no_such("document", format!("connector {name}")))
}

impl Found {
    fn read(tx: &Tx, connector: &Connector, hook: &str, id: &str, body: &[u8]) -> Result<Self> {
        let (name, hook) = (format!("{}.{hook}", connector.name()), connector.hook(hook)?);
        let (key, told) = (hooks::key(&name, id, body), HookPayload::read(hook, body)?);
        let is_known = hooks::is_known(tx, &key)?;
        let case = if is_known { None } else { find_case(tx, connector, hook, &told)? };
        Ok(Self { name, key, told, is_known, case })
    }

    /// The case may have been merged, routed or erased since it was found.
    fn store(&self, tx: &Tx) -> Result<HookCall> {
        let Some(case) = self.case else { return Ok(self.without_a_case()) };
        mailda_cases::lock(tx, &[case.as_str()])?;
        if Case::find(tx, case.as_str())?.is_none() {
            return Ok(self.without_a_case());
        }
        hooks::forget_old(tx)?;
        let is_new = self.told.store(tx, &self.name, &self.key, mailda_cases::current(tx, case)?.id)?;
        Ok(parts::HookCall { matched: true, repeat: !is_new }.into())
    }

    fn without_a_case(&self) -> HookCall {
        parts::HookCall { matched: self.is_known, repeat: self.is_known }.into()
    }
}

/// The newest whose field has the value. A stranger can put any value in a case of their own, so a case of the
/// call's correspondent comes before all others.
fn find_case(tx: &Tx, connector: &Connector, hook: &Hook, told: &HookPayload) -> Result<Option<CaseId>> {
    let Some(wanted) = told.wanted(hook) else { return Ok(None) };
    let mailboxes = connector.mailboxes().iter().filter_map(|name| Mailbox::find(tx, name).transpose());
    let mailboxes: Vec<_> = mailboxes.map(|mailbox| mailbox.map(|it| it.id)).collect::<Result<_>>()?;
    let (name, most) = (hook.find.field.to_lowercase(), HOOK_MAX_CANDIDATES.value());
    let has_it = |(field, value): (String, serde_json::Value)| {
        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
        field.to_lowercase() == name && text.to_lowercase() == wanted.to_lowercase()
    };
    let mut best = None;
    for id in mailda_search::finding::cases_with_field(tx, &name, &wanted, &mailboxes, most)? {
        let is_live = |case: &Case| case.routed_to.is_none() && case.folder != contract::Folder::Quarantine;
        let Some(case) = Case::find(tx, id.as_str())?.filter(is_live) else { continue };
        if case.fields(tx)?.into_iter().any(has_it) {
            let both = case.requester.as_ref().zip(told.correspondent.as_ref());
            let is_theirs = both.is_some_and(|(requester, theirs)| address::is_same(requester, theirs));
            best = best.max(Some((is_theirs, case.created_at, case.id)));
        }
    }
    Ok(best.map(|(.., case)| case))
}

impl Node {
    /// Refuses a call of a hook if that can be done before its body is read.
    #[doc(hidden)]
    pub fn admit_hook_call(&self, name: &str, hook: &str, credentials: &Credentials) -> Result {
        self.host.store.read(|tx| credentials.require_valid(tx, connector(tx, name)?.hook(hook)?, None))
    }

    /// `Ok` means that the call is stored durably, or that there is nothing to store.
    #[doc(hidden)]
    pub fn take_hook_call(&self, name: &str, hook: &str, credentials: &Credentials, body: &[u8]) -> Result<HookCall> {
        let found = self.host.store.read(|tx| {
            let connector = connector(tx, name)?;
            credentials.require_valid(tx, connector.hook(hook)?, Some(body))?;
            Found::read(tx, &connector, hook, &credentials.id, body)
        })?;
        if found.case.is_none() {
            Ok(found.without_a_case())
        } else {
            self.host.store.write_shared(|tx| found.store(tx))
        }
    }
}

/// Each is a call of its own, and so no repeat.
impl Handle<ConnectorHook, Error> for Call<'_> {
    fn handle(&self, ConnectorHook { name, hook, payload, .. }: ConnectorHook) -> Result<HookCall> {
        self.within::<ConnectorHook, _>(|caller| {
            let id = OccasionId::mint();
            let found = Found::read(caller, &connector(caller, &name)?, &hook, id.as_str(), payload.as_bytes())?;
            caller.audit(Some(&caller.user.email), Audited::ServiceTried, &found.name, json!({}))?;
            found.store(caller)
        })
    }
}
