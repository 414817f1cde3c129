//! Handlers that change a case.

use crate::{
    caller::Caller,
    cases::{summary, visible, workable},
    messages,
};
use contract::{
    Relation,
    request::*,
    response::{CaseSummary, Noted, Setting, parts},
};
use mailda_base::error::{Result, forbidden, invalid, no_such};
use mailda_cases::{
    Case,
    assignment::{Assignment, Choice},
    customers::Customer,
    events::By,
    mentions, notes,
};
use mailda_desk::{regrouping, routing};
use mailda_directory::{
    grants,
    mailboxes::Mailbox,
    moments,
    moments::Meaning,
    notices::{Audience, Notice},
    users,
};
use mailda_rules::case::Change;
use mailda_versions::frozen::teams;
use runtime_ids::CaseId;
use std::collections::BTreeSet;

/// Does `work` to a case that the caller works, and gives the case as it then stands. With `take`, it is done even if
/// someone else holds the case.
fn work_on(caller: &Caller, id: CaseId, take: bool, work: impl FnOnce(&mut Case, By) -> Result) -> Result<CaseSummary> {
    let (mut case, may_read) = workable(caller, id)?;
    let user = caller.principal();
    work(&mut case, caller.by(&user).overriding_holder(take))?;
    Ok(summary(Case::get(caller, case.id)?, may_read))
}

fn apply(caller: &Caller, id: CaseId, take: bool, change: Change) -> Result<CaseSummary> {
    work_on(caller, id, take, |case, by| case.apply(caller, by, &change))
}

pub(crate) fn assign(caller: &Caller, request: CaseAssign) -> Result<CaseSummary> {
    work_on(caller, request.id, request.take, |case, by| {
        let assignee = users::enabled(caller, request.assignee.as_ref().unwrap_or(&caller.user.email))?;
        if request.take {
            case.apply(caller, by, &Change::Reopen)?;
        }
        match case.assign(caller, by, &[assignee.email], Choice::LeastBusy)? {
            Assignment::To(holder) if assignee.id != caller.user.id => {
                Notice::Assigned.give(caller, Audience::User(&holder.id), case.id.as_str(), caller.now)
            }
            _ => Ok(()),
        }
    })
}

pub(crate) fn unassign(caller: &Caller, request: CaseUnassign) -> Result<CaseSummary> {
    apply(caller, request.id, request.take, Change::Unassign)
}

pub(crate) fn close(caller: &Caller, request: CaseClose) -> Result<CaseSummary> {
    apply(caller, request.id, request.take, Change::Close)
}

pub(crate) fn reopen(caller: &Caller, request: CaseReopen) -> Result<CaseSummary> {
    apply(caller, request.id, false, Change::Reopen)
}

pub(crate) fn label(caller: &Caller, request: CaseLabel) -> Result<CaseSummary> {
    apply(caller, request.id, false, Change::Label { add: &request.add, remove: &request.remove })
}

pub(crate) fn note(caller: &Caller, request: CaseNote) -> Result<Noted> {
    let (case, _) = workable(caller, request.id)?;
    notes::require_short(&request.text)?;
    let readers = grants::holders(caller, case.mailbox_id, Relation::ContentRead)?;
    let mut to_tell = Vec::new();
    let mut not_told = BTreeSet::new();
    for name in mentions::names_in(&request.text) {
        let members = teams::named_by(&name).map(|team| teams::find(caller, &team)).transpose()?.flatten();
        if let Some(members) = members {
            not_told.extend(members.into_iter().filter(|member| mentions::address_of(member, &readers).is_none()));
            to_tell.push(name);
            continue;
        }
        match mentions::address_of(&name, &readers) {
            Some(address) => to_tell.push(address),
            None => _ = not_told.insert(name),
        }
    }
    let mut noted = case.note(caller, By::person(&caller.principal()), &request.text, &to_tell)?;
    noted.not_told = not_told.into_iter().collect();
    Ok(noted)
}

pub(crate) fn set_field(caller: &Caller, request: CaseSet) -> Result<Setting> {
    let (case, _) = workable(caller, request.id)?;
    let profile = Mailbox::named(caller, &case.mailbox)?.profile.0;
    let given = request.value.map(|value| value.to_string());
    let (key, value) =
        case.set_field(caller, By::person(&caller.principal()), &profile, &request.field, &given.unwrap_or_default())?;
    Ok(parts::Setting { key, value }.into())
}

pub(crate) fn archive(caller: &Caller, request: CaseArchive) -> Result<CaseSummary> {
    apply(caller, request.id, request.take, Change::Archive)
}

pub(crate) fn quarantine(caller: &Caller, request: CaseQuarantine) -> Result<CaseSummary> {
    work_on(caller, request.id, request.take, |case, by| {
        mailda_desk::quarantine(caller, by, case, request.reason.as_deref())
    })
}

pub(crate) fn restore(caller: &Caller, request: CaseRestore) -> Result<CaseSummary> {
    apply(caller, request.id, false, Change::Restore)
}

pub(crate) fn snooze(caller: &Caller, request: CaseSnooze) -> Result<CaseSummary> {
    work_on(caller, request.id, request.take, |case, by| {
        if request.until.is_empty() {
            return Err(invalid(
                "E_BAD_REQUEST",
                "a snooze needs its end",
                "The case would never come back.",
                "Add `--until 3d`, or a day.",
            ));
        }
        case.apply(caller, by, &Change::Snooze { until: moments::read(caller, &request.until, Meaning::Future)? })
    })
}

pub(crate) fn set_requester(caller: &Caller, request: CaseRequester) -> Result<CaseSummary> {
    work_on(caller, request.id, false, |case, by| mailda_desk::set_requester(caller, by, case, &request.address))
}

/// Routing shows the mail to others, so the caller must be able to read it.
pub(crate) fn route(caller: &Caller, request: CaseRoute) -> Result<CaseSummary> {
    let (mut case, _) = workable(caller, request.id)?;
    visible(caller, case.id, Some(Relation::ContentRead))?;
    let to = caller.mailbox_with(&request.mailbox, Relation::SendPropose)?;
    let new = routing::route(caller, By::person(&caller.principal()).overriding_holder(request.take), &mut case, &to)?;
    visible(caller, new.id, None).map(|(new, may_read)| summary(new, may_read))
}

pub(crate) fn merge(caller: &Caller, request: CaseMerge) -> Result<CaseSummary> {
    mailda_cases::lock(caller, &[request.id.as_str(), request.into.as_str()])?;
    let (into, _) = workable(caller, request.into)?;
    let (case, _) = workable(caller, request.id)?;
    if caller.is_an_agent() && !have_one_customer(caller, &case, &into)? {
        let (what, why) = ("those cases have different requesters", "Replies would then go to somebody else.");
        return Err(forbidden("E_OUT_OF_SCOPE", what, why, "Ask a person to merge them."));
    }
    regrouping::merge(caller, By::person(&caller.principal()).overriding_holder(request.take), case, into)?;
    visible(caller, request.into, None).map(|(into, may_read)| summary(into, may_read))
}

fn have_one_customer(caller: &Caller, one: &Case, other: &Case) -> Result<bool> {
    let customer = |case: &Case| case.requester.as_ref().map(|it| Customer::at(caller, it)).transpose();
    Ok(customer(one)? == customer(other)?)
}

pub(crate) fn split(caller: &Caller, request: CaseSplit) -> Result<CaseSummary> {
    let find = || messages::readable(caller, request.message_id)?.ok_or_else(|| no_such("message", request.message_id));
    mailda_cases::lock(caller, &[find()?.case_id.as_str()])?;
    let message = find()?;
    let mut earlier = Case::get(caller, message.case_id)?.and_successors(caller)?;
    let current = earlier.pop().ok_or_else(|| no_such("case", message.case_id))?;
    // The team that routed it away learns only that it has gone.
    if let Some(first) = earlier.first().filter(|_| visible(caller, current.id, Some(Relation::ContentRead)).is_err()) {
        first.check(By::NODE, &Change::Annotate)?;
    }
    let (case, _) = workable(caller, current.id)?;
    let new = regrouping::split(caller, By::person(&caller.principal()), &earlier, &case, &message)?;
    Ok(summary(Case::get(caller, new.id)?, true))
}
