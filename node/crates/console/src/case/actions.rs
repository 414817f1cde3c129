//! What each button of a case's page does. Each first checks that the case is as the page showed it.

use super::{aside::as_text, named};
use crate::{
    composer::Drafts,
    drafts, guard, inbox, moments, outcomes,
    visit::{Done, Visit, id, success_notice, warning_notice},
    waiting, widgets, words,
};
use contract::{Scalar, request::*};
use mailda_base::error::{Result, invalid};
use maud::html;
use runtime_ids::{CaseId, MessageId, SendId, TaskId};

pub(crate) fn act(visit: &mut Visit, case: CaseId) -> Result<Done> {
    let (verb, object) = visit.pressed();
    let seen = visit.form.text("seen").to_string();
    let reason = visit.form.owned(&format!("reason:{object}"));
    let done = match &*verb {
        "merge" => return merge(visit, case, &object, &seen),
        "merge-with" => {
            visit.form.set("into", object);
            return merge(visit, case, "", &seen);
        }
        "block" => guard::with_node_as_seen(visit, case, &seen, || casework(visit, case, &verb, &object))?,
        "route" => {
            let route = request!(CaseRoute::new(case, visit.form.text("mailbox")), take: true);
            Done::Redirect(format!("/cases/{}", guard::with_node_as_seen(visit, case, &seen, || visit.call(route))?.id))
        }
        "run" => {
            guard::require_as_seen(visit, case, &seen)?;
            let run = visit.call(ButlerRun::new(&object, case))?;
            let (tone, status_words) = words::of_run(&run);
            let words =
                html! { bdi { (object) } ": " (status_words) ". " a href={"/runs/" (run.id)} { "See what it did" } };
            if tone == words::BAD { warning_notice(words) } else { success_notice(words) }
        }
        "grant" | "refuse" => {
            let decide = || waiting::decide_request(visit, verb == "grant", &object, reason);
            let (words, run) = guard::with_node_as_seen(visit, case, &seen, decide)?;
            success_notice(format!("{words}. {}", waiting::await_runs(visit, &[run])?))
        }
        "release" | "hasten" | "approve" | "retry" | "cancel" | "deny" | "resend" | "confirm" => {
            guard::with_case_as_seen(visit, case, &seen, || decide(visit, case, &verb, id("send", &object)?, reason))?
        }
        _ => guard::with_case_as_seen(visit, case, &seen, || casework(visit, case, &verb, &object))?,
    };
    // What was typed has been used, and the page that follows still marks what is new.
    visit.form.0.retain(|(name, _)| name == "seen" || name == "open");
    Ok(done)
}

fn decide(visit: &Visit, case: CaseId, verb: &str, send: SendId, reason: Option<String>) -> Result<Done> {
    if matches!(verb, "release" | "approve") {
        require_not_reworded(visit, case, send)?;
    }
    let send = waiting::decide(visit, verb, send, reason)?;
    Ok(match verb {
        "cancel" | "deny" => success_notice(format!("{}.", words::of_send(&send).1)),
        "retry" if !send.lacks_a_relay => success_notice("It is being tried now. Its card will say how that went."),
        _ => Done::Notice(outcomes::of_send(visit, &send, html! {})),
    })
}

/// The user's draft in place of a reply, unless it says the same.
pub(crate) fn unsent_wording(visit: &Visit, case: CaseId, send: SendId) -> Result<Option<String>> {
    let Some(wording) = Drafts::of_case(visit, case)?.rewording_of(send).map(drafts::plain_text) else {
        return Ok(None);
    };
    let original = visit.call(SendShow::new(send))?.body.replace("\r\n", "\n");
    Ok((wording.trim() != original.trim()).then_some(wording))
}

/// A reply that the user has reworded must not leave in its old words.
pub(crate) fn require_not_reworded(visit: &Visit, case: CaseId, send: SendId) -> Result {
    if unsent_wording(visit, case, send)?.is_none() {
        return Ok(());
    }
    let fix = "Press “Send my wording instead”, or discard your wording to let the original go.";
    Err(invalid("E_BAD_REQUEST", "you have reworded this reply", "Releasing it would send the original.", fix))
}

fn casework(visit: &Visit, case: CaseId, verb: &str, object: &str) -> Result<Done> {
    let holder = visit.call(request!(CaseShow::new(case), limit: Some(1)))?.case.assignee;
    let words: String = match verb {
        "unlabel" => {
            visit.call(request!(CaseLabel::new(case), remove: vec![object.into()])).map(|_| "Label removed")?.into()
        }
        "fields" => save_fields(visit, case).map(|()| "Saved")?.into(),
        "finish" | "unfinish" => {
            visit.call(request!(TaskDone::new(id::<TaskId>("task", object)?), undo: verb == "unfinish"))?;
            if verb == "unfinish" { "Task reopened" } else { "Task done" }.into()
        }
        "task" => {
            let due = visit.form.get("task-due").map(|typed| moments::typed(visit, typed));
            let task = TaskAdd::new(case, visit.form.text("task"));
            visit
                .call(request!(task, assignee: visit.form.owned("task-assignee"), due: due))
                .map(|_| "Task added")?
                .into()
        }
        "snooze" => {
            let until = moments::chosen(visit, object, "until")?;
            visit.call(request!(CaseSnooze::new(case), until: until.clone(), take: true))?;
            format!("Snoozed until {}", widgets::when(visit, &until))
        }
        "requester" => {
            let address = crate::fields::addresses(visit.form.text("requester")).join(",");
            visit.call(CaseRequester::new(case, address)).map(|_| "Requester changed")?.into()
        }
        "split" => {
            let new = visit.call(CaseSplit::new(id::<MessageId>("message", object)?))?;
            let has_draft = !Drafts::of_case(visit, new.id)?.rest().is_empty();
            return Ok(success_notice(html! {
                "It is now a case of its own: " (widgets::case_link(&new)) "."
                @if has_draft { " Your draft for it has gone there too." }
            }));
        }
        _ => inbox::change(visit, verb, case)?.into(),
    };
    let undo = outcomes::undo_change(verb, &[outcomes::undo_item(visit, case, holder.as_deref())?]);
    Ok(success_notice(html! { (words) ". " a href="/" data-back { "Back to the list" } " " (undo) }))
}

/// Only those that were changed on the page, and only if nobody else has changed them.
fn save_fields(visit: &Visit, case: CaseId) -> Result {
    let stored = visit.call(request!(CaseShow::new(case), limit: Some(1)))?.fields;
    for (name, typed) in visit.form.0.iter().filter_map(|(key, typed)| Some((key.strip_prefix("field:")?, typed))) {
        let was = visit.form.text(&format!("was:{name}"));
        let now = as_text(stored.get(name));
        if typed != was && now != was {
            return Err(guard::changed(format!("somebody changed {name} to “{now}”")));
        } else if typed != was {
            visit.call(request!(CaseSet::new(case, name), value: Some(Scalar::Text(typed.clone()))))?;
        }
    }
    Ok(())
}

/// It cannot be undone, so it first says which case the number leads to.
fn merge(visit: &mut Visit, case: CaseId, confirmed: &str, seen: &str) -> Result<Done> {
    let into = visit.call(request!(CaseShow::new(named(visit, visit.form.text("into"))?), limit: Some(1)))?.case;
    if confirmed != into.id.as_str() {
        return Ok(warning_notice(html! {
            "Merge this case into " (widgets::case_link(&into)) " of "
            bdi { (into.requester.as_deref().unwrap_or("an unknown requester")) } "? It cannot be undone. "
            form.inline method="post" {
                (widgets::hidden("seen", seen))
                (widgets::hidden("into", into.number))
                (widgets::button("danger", format!("merge:{}", into.id), "Yes, merge"))
            }
        }));
    }
    guard::with_case_as_seen(visit, case, seen, || visit.call(request!(CaseMerge::new(case, into.id), take: true)))?;
    Ok(Done::Redirect(format!("/cases/{}", into.id)))
}
