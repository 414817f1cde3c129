//! `case.snooze`, and a `wait` whose time an expression gives.

use crate::support::*;
use serde_json::{Value, json};

/// It is Monday 2 March 2026, 11:00 in Berlin.
fn office(steps: Value) -> Office {
    let hours = json!({"time_zone": "Europe/Berlin", "weekly": {"mon": ["09:00-17:00"], "thu": ["09:00-17:00"]}});
    let office = Office::new().with_profile(json!({"hours": hours}));
    office.apply(&[rule("test", json!({}), steps)]);
    office
}

#[test]
fn a_snooze_ends_when_its_step_says_and_never_past_its_limit() {
    let (span, day) = (json!({"for": "${trim(event.text)}", "atMost": "14d"}), "${trim(event.text)}");
    let until = json!({"until": day, "atMost": "14d"});
    let rows = [
        (json!("3d"), "", "2026-03-05T10:00"),
        (json!({"for": "7h", "working": true}), "", "2026-03-05T09:00"),
        (json!({"until": "${add_days(event.received_date, 2)}"}), "", "2026-03-03T23:00"),
        (span.clone(), "2h", "2026-03-02T12:00"),
        (span.clone(), "52w", "2026-03-16T10:00"),
        (span, "soon", "refused: not_a_time"),
        (until.clone(), "2026-03-04 09:30", "2026-03-04T08:30"),
        (until.clone(), "2026-03-04T09:30:00Z", "2026-03-04T09:30"),
        (until.clone(), "2999-01-01", "2026-03-16T10:00"),
        (until.clone(), "2020-01-01", "finished"),
        (until.clone(), "04.03.2026", "refused: not_a_time"),
        (with(until, json!({"working": true})), "2026-03-04", "2026-03-05T08:00"),
    ];
    for (step, text, wanted) in rows {
        let office = office(json!([{"case.snooze": step}]));
        let filed = office.receive("mira", "", text);
        let found = office.case(&filed).case.snoozed_until.unwrap_or(standing(&filed.runs[0]));
        assert!(found.starts_with(wanted), "{step} of {text}: {found}");
    }
}

#[test]
fn a_wait_sleeps_until_its_time_also_across_a_restart() {
    let office = office(json!([{"wait": {"until": "${trim(event.text)}", "atMost": "2d"}}, {"label": "woke"}]));
    let filed = ["2020-01-01", "2026-03-03 11:00", "2999-01-01"].map(|day| office.receive("mira", "", day));
    let office = office.reopen();
    let awake = [std::time::Duration::ZERO, MINUTE, DAY - MINUTE * 2, MINUTE, DAY].map(|time| {
        office.after(time);
        filed.iter().filter(|it| office.case(it).case.labels == ["woke"]).count()
    });
    assert_eq!(awake, [0, 1, 1, 2, 3]);
}

#[test]
fn a_strangers_time_needs_a_limit_and_a_step_needs_one_time() {
    for kind in ["case.snooze", "wait"] {
        let rows = [
            (json!({"for": "${event.subject}"}), "UNTRUSTED_SINK"),
            (json!({"until": "${event.subject}"}), "UNTRUSTED_SINK"),
            (json!({"until": "${event.subject}", "atMost": "1d"}), ""),
            (json!({"for": "${org.patience}"}), ""),
            (json!({"for": "1d", "until": "2026-01-01"}), "NODE_MALFORMED"),
            (json!({"atMost": "1d"}), "NODE_MALFORMED"),
            (json!({"for": "soon", "atMost": "1d"}), "NODE_MALFORMED"),
        ];
        for (fields, wanted) in rows {
            assert_eq!(drawn(&rule("test", json!({}), json!([{kind: fields}, "archive"]))), wanted, "{kind} {fields}");
        }
    }
}
