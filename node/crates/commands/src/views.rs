//! Handlers for saved searches, and for having figures mailed.

use crate::caller::Caller;
use butler_ast::wording::quote;
use contract::{
    Relation,
    request::*,
    response::{self, Found, Page, Subscription},
};
use mailda_base::error::{Result, conflict, no_such};
use mailda_directory::settings::{NOTIFY_FROM, Settings};
use mailda_runtime::subscriptions;
use mailda_search::{views, views::View};
use mailda_store::Paging;
use runtime_ids::ViewId;

fn named(caller: &Caller, name: &str) -> Result<View> {
    let mut found = views::of_user(caller, caller.user.id.as_str())?;
    found.retain(|view| view.id.as_str() == name || view.name.to_lowercase() == name.trim().to_lowercase());
    if found.len() > 1 {
        let what = format!("several views are called {}", quote(name));
        let fix = "Give its id, which `mailda view list` shows.";
        return Err(conflict("E_AMBIGUOUS_VIEW", what, "A guess could pick the wrong one.", fix));
    }
    found.pop().ok_or_else(|| no_such("view", name))
}

pub(crate) fn add(caller: &Caller, request: ViewAdd) -> Result<response::View> {
    let owner = match &request.mailbox {
        Some(name) => {
            caller.mailbox_with(name, Relation::ContentRead)?;
            caller.mailbox_with(name, Relation::SendPropose)?.id.to_string()
        }
        None => caller.user.id.to_string(),
    };
    let view = views::save(caller, &owner, &request.name, &request.query)?;
    // This refuses a query that names a mailbox which the view cannot search.
    view.run(caller, caller.user.id.as_str(), &Paging::new(Some(1), None)?)?;
    view.shown(caller)
}

pub(crate) fn list(caller: &Caller, request: ViewList) -> Result<Page<response::View>> {
    let user = caller.user.id.as_str();
    let page = Paging::new(request.limit, request.after)?.slice(views::of_user(caller, user)?)?;
    let show = |view: &View| {
        let mut shown = view.shown(caller)?;
        shown.cases = if request.count { view.count(caller, user)? } else { None };
        Ok(shown)
    };
    Ok(Page::new(page.items.iter().map(show).collect::<Result<_>>()?, page.next))
}

pub(crate) fn show(caller: &Caller, request: ViewShow) -> Result<Found> {
    named(caller, &request.view)?.run(caller, caller.user.id.as_str(), &Paging::new(request.limit, request.after)?)
}

pub(crate) fn remove(caller: &Caller, request: ViewRemove) -> Result<response::View> {
    let view = named(caller, &request.view)?;
    if let Some(mailbox) = view.mailbox_id() {
        caller.mailbox_with(mailbox.as_str(), Relation::SendPropose)?;
    }
    view.remove(caller)?;
    view.shown(caller)
}

fn id_of(caller: &Caller, view: Option<&str>) -> Result<Option<ViewId>> {
    view.map(|name| named(caller, name).map(|view| view.id)).transpose()
}

pub(crate) fn subscribe(caller: &Caller, request: SubscriptionAdd) -> Result<Subscription> {
    let view = id_of(caller, request.view.as_deref())?;
    if Settings::load(caller)?.text(NOTIFY_FROM).is_none() {
        let fix = "An administrator can turn them on under Settings. `mailda config set notify_from ADDRESS` does too.";
        return Err(conflict("E_NO_NOTICES", "this Node mails no notices", "Figures are mailed as a notice.", fix));
    }
    subscriptions::add(caller, caller.user.id.as_str(), view, request.frequency)
}

/// One whose view is gone ends by itself when it is next due.
pub(crate) fn list_subscriptions(caller: &Caller, request: SubscriptionList) -> Result<Page<Subscription>> {
    let views = views::of_user(caller, caller.user.id.as_str())?;
    let mut all = subscriptions::of_user(caller, caller.user.id.as_str())?;
    all.retain(|it| it.view_id.is_none_or(|id| views.iter().any(|view| view.id == id)));
    Paging::new(request.limit, request.after)?.slice(all)
}

pub(crate) fn unsubscribe(caller: &Caller, request: SubscriptionRemove) -> Result<Subscription> {
    let removed = subscriptions::remove(caller, caller.user.id.as_str(), id_of(caller, request.view.as_deref())?)?;
    removed.ok_or_else(|| no_such("subscription", request.view.as_deref().unwrap_or("to the report")))
}
