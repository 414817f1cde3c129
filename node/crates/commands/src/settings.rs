//! Handlers for `org` values and the Node's settings.

use crate::caller::Caller;
use contract::{
    request::*,
    response::{Page, Setting, parts},
};
use mailda_base::error::Result;
use mailda_directory::{org, settings, settings::Settings};
use mailda_outbound::timers;
use mailda_store::Paging;
use serde_json::Value;

fn setting((key, value): (impl Into<String>, Value)) -> Setting {
    parts::Setting { key: key.into(), value }.into()
}

pub(crate) fn change_org(caller: &Caller, key: String, value: Option<Value>) -> Result<Setting> {
    Ok(setting((&key, org::change(caller, &caller.user.email, &key, value)?)))
}

pub(crate) fn list_org(caller: &Caller, request: OrgList) -> Result<Page<Setting>> {
    Paging::new(request.limit, request.after)?
        .slice(org::flatten("", org::current(caller)?).into_iter().map(setting).collect())
}

pub(crate) fn change_config(caller: &Caller, key: String, value: Option<Value>) -> Result<Setting> {
    timers::look_at_breakers_now(caller)?;
    let in_force = settings::change(caller, &caller.user.email, &key, value)?;
    if key == settings::CONSOLE_URL {
        mailda_documents::require_rating_page(caller, mailda_documents::names(caller, None)?)?;
    }
    Ok(setting((&key, in_force)))
}

pub(crate) fn list_config(caller: &Caller, request: ConfigList) -> Result<Page<Setting>> {
    Paging::new(request.limit, request.after)?
        .slice(Settings::load(caller)?.in_force().into_iter().map(setting).collect())
}
