//! Where an outcome is not what a test expects.

use super::file::{Expected, ExpectedReply};
use butler_ast::wording::excerpt;
use contract::response::{Outcome, Reply};
use mailda_cases::labels;
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// Each key that is expected and not found so, with both values.
pub(super) fn differences(expected: &Expected, found: Option<&Outcome>) -> Vec<(String, Value, Value)> {
    let Some(found) = found else {
        return vec![("run".into(), "a run".into(), "none: the mail is a duplicate".into())];
    };
    if found.runs.is_empty() && (expected.state.is_some() || expected.reason.is_some() || expected.path.is_some()) {
        return vec![("run".into(), "a run".into(), "none".into())];
    }
    let folded = |names: &Vec<String>| json!(BTreeSet::from_iter(names.iter().map(|name| labels::fold(name))));
    let mut pairs = vec![
        ("runs".to_string(), expected.runs.as_ref().map(|runs| json!(runs)), json!(found.runs)),
        (
            "mailbox".into(),
            expected.mailbox.as_ref().map(|address| json!(address.to_lowercase())),
            json!(found.mailbox),
        ),
        ("folder".into(), expected.folder.map(|folder| json!(folder)), json!(found.folder)),
        ("labels".into(), expected.labels.as_ref().map(folded), json!(found.labels)),
        ("notes".into(), parts(&expected.notes, &found.notes), json!(found.notes)),
        ("tasks".into(), parts(&expected.tasks, &found.tasks), json!(found.tasks)),
        ("state".into(), expected.state.map(|state| json!(state)), json!(found.state)),
        ("reason".into(), expected.reason.clone(), json!(found.reason)),
        ("path".into(), expected.path.as_ref().map(|path| json!(path)), json!(found.path)),
        ("case".into(), expected.case.map(|state| json!(state)), json!(found.case_state)),
        ("waiting_on".into(), expected.waiting_on.map(|side| json!(side)), json!(found.waiting_on)),
        ("snoozed".into(), expected.snoozed.map(Value::from), json!(found.snoozed_until.is_some())),
        ("assignee".into(), expected.assignee.clone(), json!(found.assignee)),
        (
            "calls".into(),
            expected.calls.as_ref().map(|calls| calls.iter().map(|call| &*call.to).collect()),
            found.calls.iter().map(|call| &*call.to).collect(),
        ),
        (
            "approvals".into(),
            expected.approvals.as_ref().map(|values| json!(values)),
            found.approvals.iter().map(|approval| json!(approval.values)).collect(),
        ),
    ];
    for (name, wanted) in expected.fields.iter().flatten() {
        pairs.push((format!("the field {name}"), Some(wanted.clone()), json!(found.fields.get(name))));
    }
    for (number, (wanted, call)) in (1..).zip(expected.calls.iter().flatten().zip(&found.calls)) {
        pairs.extend(wanted.with.iter().map(|(name, value)| {
            (format!("{name} of call {number}"), Some(value.clone()), json!(call.values.get(name)))
        }));
    }
    pairs.extend(letters(["reply", "replies"], &expected.replies, &found.replies));
    pairs.extend(letters(["forward", "forwards"], &expected.forwards, &found.forwards));
    let mut differences: Vec<_> = pairs
        .into_iter()
        .filter_map(|(key, wanted, found)| Some((key, wanted.filter(|wanted| *wanted != found)?, found)))
        .collect();
    // A run that went wrong explains every other difference, and must not pass unless that was expected.
    if found.state.went_wrong() && expected.state != Some(found.state) && expected.reason.is_none() {
        differences.retain(|difference| difference.0 != "state");
        let wanted = expected.state.map_or("neither refused nor failed".into(), |state| json!(state));
        differences.insert(
            0,
            (
                "state".into(),
                wanted,
                json!(format!("{}: {}", found.state, found.reason.as_deref().unwrap_or_default())),
            ),
        );
    }
    differences
}

/// What is expected of each text is a part of it.
fn parts(wanted: &Option<Vec<String>>, found: &[String]) -> Option<Value> {
    let holds = |wanted: &[String]| {
        wanted.len() == found.len() && wanted.iter().zip(found).all(|(part, text)| text.contains(part.trim()))
    };
    wanted.as_ref().filter(|wanted| !holds(wanted)).map(|wanted| json!(wanted))
}

fn letters(
    [noun, nouns]: [&str; 2],
    expected: &Option<Vec<ExpectedReply>>,
    found: &[Reply],
) -> Vec<(String, Option<Value>, Value)> {
    let mut pairs =
        vec![(format!("number of {nouns}"), expected.as_ref().map(|letters| json!(letters.len())), json!(found.len()))];
    for (number, (wanted, reply)) in (1..).zip(expected.iter().flatten().zip(found)) {
        pairs.push((
            format!("butler of {noun} {number}"),
            wanted.butler.as_ref().map(|name| json!(name)),
            json!(reply.butler),
        ));
        pairs.push((
            format!("unattended of {noun} {number}"),
            wanted.unattended.map(Value::from),
            json!(reply.unattended),
        ));
        pairs.push((format!("cc of {noun} {number}"), wanted.cc.as_ref().map(|cc| json!(cc)), json!(reply.cc)));
        let lacking = wanted
            .body_contains
            .as_ref()
            .filter(|part| !reply.body.contains(*part))
            .map(|part| json!(format!("…{}…", excerpt(part))));
        let text = |text: &Option<String>| text.as_deref().map(|text| json!(text.trim_end()));
        let fields =
            [("to", text(&wanted.to), reply.to.join(", ")), ("subject", text(&wanted.subject), reply.subject.clone())];
        let bodies = [text(&wanted.body), lacking].map(|wanted| ("body", wanted, reply.body.trim_end().to_string()));
        pairs.extend(
            fields
                .into_iter()
                .chain(bodies)
                .map(|(key, wanted, found)| (format!("{key} of {noun} {number}"), wanted, json!(found))),
        );
    }
    pairs
}
