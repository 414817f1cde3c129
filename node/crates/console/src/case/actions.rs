//! What each button of a case's page does. Each first checks that the case is as the page showed it.

use super::{aside::as_text, named};
use crate::{
    composer, guard, inbox,
    visit::{Done, Visit, id, success_notice, warning_notice},
    waiting, widgets, words,
};
use contract::{Scalar, request::*};
use jiff::{Span, civil::DateTime};
use mailda_base::{
    clock::Time,
    error::{Result, invalid},
};
use maud::html;
use runtime_ids::{CaseId, MessageId, SendId, TaskId};

/// The hour at which a case that is snoozed by days comes back.
const MORNING: i8 = 8;

pub(crate) fn act(visit: &mut Visit, case: CaseId) -> Result<Done> {
    let (verb, object) = visit.pressed();
    let seen = visit.form.text("seen").to_string();
    let reason_field = format!("reason:{object}");
    let reason = visit.form.owned(&reason_field);
    let (done, used): (Done, &[&str]) = match &*verb {
        "answer" | "pass-on" | "insert" => return composer::prepare(visit, case, &verb, &object),
        "send" | "send-close" | "note" => return composer::submit(visit, case, &verb, &seen),
        "merge" => return merge(visit, case, &object, &seen),
        "route" if visit.form.get("body").is_some() => {
            let fix = "Send it, add it as a note or empty the box, and then move the case.";
            return Err(invalid("E_BAD_REQUEST", "you have typed something", "It would not go with the case.", fix));
        }
        "route" => {
            let route = request!(CaseRoute::new(case, visit.form.text("mailbox")), take: true);
            guard::with_node_as_seen(visit, case, &seen, || visit.call(route))
                .map(|new| (Done::Redirect(format!("/cases/{}", new.id)), &[][..]))?
        }
        "run" => {
            guard::require_as_seen(visit, case, &seen)?;
            let run = visit.call(ButlerRun::new(&object, case))?;
            let (tone, status_words) = words::of_run(&run);
            let words =
                html! { bdi { (object) } ": " (status_words) ". " a href={"/runs/" (run.id)} { "See what it did" } };
            (if tone == words::BAD { warning_notice(words) } else { success_notice(words) }, &[])
        }
        "grant" | "refuse" => {
            let words = guard::with_node_as_seen(visit, case, &seen, || {
                waiting::decide_request(visit, verb == "grant", &object, reason)
            })?;
            (success_notice(format!("{words}.")), &[&reason_field])
        }
        "release" | "approve" | "retry" | "cancel" | "deny" | "resend" => {
            let send =
                guard::with_case_as_seen(visit, case, &seen, || decide(visit, &verb, id("send", &object)?, reason))?;
            let is_meant = matches!(&*verb, "cancel" | "deny");
            (
                if is_meant {
                    success_notice(format!("{}.", words::of_send(&send).1))
                } else {
                    composer::send_outcome(&send)
                },
                &[&reason_field],
            )
        }
        "edit" => {
            let wording = format!("wording:{object}");
            let edit =
                request!(SendEdit::new(id::<SendId>("send", &object)?), body: Some(visit.form.text(&wording).into()));
            (
                composer::send_outcome(&guard::with_case_as_seen(visit, case, &seen, || visit.call(edit))?),
                &[&wording.clone()],
            )
        }
        _ => guard::with_case_as_seen(visit, case, &seen, || casework(visit, case, &verb, &object))?,
    };
    visit.form.forget(used);
    Ok(done)
}

/// A reply that has been reworded on the page must not leave in its old words.
fn decide(visit: &Visit, verb: &str, send: SendId, reason: Option<String>) -> Result<contract::response::SendSummary> {
    if let Some(typed) = visit.form.get(&format!("wording:{send}")).filter(|_| matches!(verb, "release" | "approve"))
        && typed.trim() != visit.call(SendShow::new(send))?.body.replace("\r\n", "\n").trim()
    {
        let fix = "Press “Send my wording instead”, or empty your wording to let the original go.";
        return Err(invalid(
            "E_BAD_REQUEST",
            "you have reworded this reply",
            "Releasing it would send the original.",
            fix,
        ));
    }
    waiting::decide(visit, verb, send, reason)
}

/// Also gives the fields that it has used.
fn casework(visit: &Visit, case: CaseId, verb: &str, object: &str) -> Result<(Done, &'static [&'static str])> {
    let (words, used): (String, &[&str]) = match verb {
        "unlabel" => visit
            .call(request!(CaseLabel::new(case), remove: vec![object.into()]))
            .map(|_| ("Label removed".into(), &[][..]))?,
        "fields" => save_fields(visit, case).map(|()| ("Saved".into(), &[][..]))?,
        "finish" | "undo" => {
            visit.call(request!(TaskDone::new(id::<TaskId>("task", object)?), undo: verb == "undo"))?;
            (if verb == "undo" { "Task reopened" } else { "Task done" }.into(), &[])
        }
        "task" => {
            let due = visit.form.get("task-due").map(|typed| in_user_zone(visit, typed));
            visit.call(request!(
                TaskAdd::new(case, visit.form.text("task")),
                assignee: visit.form.owned("task-assignee"),
                due: due,
            ))?;
            ("Task added".into(), &["task", "task-assignee", "task-due"])
        }
        "snooze" => {
            let until = in_the_morning(visit, object).unwrap_or_else(|| in_user_zone(visit, visit.form.text("until")));
            visit.call(request!(CaseSnooze::new(case), until: until.clone(), take: true))?;
            (format!("Snoozed until {}", widgets::when(visit, &until)), &["until"])
        }
        "requester" => {
            let address = crate::fields::addresses(visit.form.text("requester")).join(",");
            visit
                .call(CaseRequester::new(case, address))
                .map(|_| ("Requester changed".into(), &["requester", "to"][..]))?
        }
        "split" => {
            let new = visit.call(CaseSplit::new(id::<MessageId>("message", object)?))?;
            return Ok((success_notice(html! { "It is now a case of its own: " (widgets::case_link(&new)) }), &[]));
        }
        _ => (inbox::change(visit, verb, case)?.into(), if verb == "label" { &["label"] } else { &[] }),
    };
    Ok((success_notice(html! { (words) ". " a href="/" data-back { "Back to the list" } }), used))
}

fn in_user_zone(visit: &Visit, typed: &str) -> String {
    let time = typed.parse::<DateTime>().ok().and_then(|time| Time::on_the_clock(time, &visit.zone));
    time.map_or(typed.into(), |time| time.to_string())
}

fn in_the_morning(visit: &Visit, days: &str) -> Option<String> {
    let day = visit
        .now
        .in_zone(&visit.zone)
        .date()
        .checked_add(Span::new().try_days(days.parse::<i64>().ok()?).ok()?)
        .ok()?;
    Time::on_the_clock(day.at(MORNING, 0, 0, 0), &visit.zone).map(|time| time.to_string())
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
            button.danger form="case" name="do" value={"merge:" (into.id)} { "Yes, merge" }
        }));
    }
    guard::with_case_as_seen(visit, case, seen, || visit.call(request!(CaseMerge::new(case, into.id), take: true)))?;
    visit.form.forget(&["into", "seen"]);
    Ok(success_notice("Merged."))
}
