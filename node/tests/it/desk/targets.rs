//! Targets, their clocks and `case.due`. The office opens on Monday 2 March 2026, at 10:00 UTC.

use crate::support::*;
use mailda::{
    contract::{request::*, response::*},
    runtime_ids::CaseId,
};
use serde_json::{Value, json};

fn targets() -> Value {
    let default = json!({"first_answer": "4h", "next_answer": "2h", "close": "10h"});
    json!({"targets": {"default": default, "gold": {"first_answer": "1h"}}})
}

fn timed() -> Office {
    Office::new().with_billing().with_profile(targets())
}

/// Such as `first_answer 03-02T14:00`.
fn due(office: &Office, case: CaseId) -> String {
    let case = office.node.call(CaseShow::new(case)).unwrap().case;
    case.due_for.zip(case.due_at).map(|(target, at)| format!("{target} {}", &at[5..16])).unwrap_or_default()
}

fn answer(office: &Office, case: CaseId) -> SendSummary {
    office.call::<SendCompose>(json!({"mailboxId": HELP, "caseId": case, "reply": true, "body": "Text."}))
}

fn met_and_missed(office: &Office) -> (u64, u64) {
    let targets = office.node.call(GetReport::new()).unwrap().figures.targets;
    (targets.met, targets.missed)
}

fn on_due(name: &str, trigger: Value) -> Value {
    rule(name, with(json!({"event": "case.due"}), trigger), json!([{"case.note": format!("{name} ${{event.target}}")}]))
}

#[test]
fn a_target_counts_working_hours_across_a_holiday_and_a_change_of_the_clocks() {
    let day = json!(["09:00-17:00"]);
    let weekly = json!({"mon": day, "tue": day, "fri": day});
    let hours = json!({"time_zone": "Europe/Berlin", "weekly": weekly, "holidays": ["2026-03-30"]});
    let office = Office::new().with_profile(with(targets(), json!({"hours": hours})));
    // Friday 27 March, at 16:00 in Berlin. The clocks go forward on the Sunday.
    office.clock.advance(25 * DAY + 5 * HOUR);
    let case = office.deliver("a").case_id;
    assert_eq!(due(&office, case), "first_answer 03-31T10:00");
    assert_eq!(due(&office.with_profile(targets()), case), "first_answer 03-27T19:00");
}

#[test]
fn a_butler_s_reply_that_answers_meets_a_target_when_it_leaves() {
    let answering = rule("test", json!({}), json!([{"reply": {"body": "It is on its way.", "answers": true}}]));
    let office = Office::ruled_by(&[answering]).with_profile(targets());
    let case = office.deliver("a").case_id;
    office.after(HOUR);
    assert_eq!(due(&office, case), "first_answer 03-02T14:00");
    office.decide::<SendRelease>(ANA).unwrap();
    office.work();
    assert_eq!((due(&office, case), met_and_missed(&office)), (String::new(), (1, 0)));
    assert_eq!(office.node.call(GetReport::new()).unwrap().figures.first_response.median_seconds, Some(3600));
}

#[test]
fn only_a_person_s_answer_that_is_not_cancelled_meets_a_target() {
    let office = Office::replying().unattended().with_profile(targets());
    let case = office.deliver("a").case_id;
    office.after(HOUR);
    office.compose(json!({"caseId": case, "to": ["supplier@example.org"]}));
    assert_eq!(due(&office, case), "first_answer 03-02T14:00");
    let send = answer(&office, case);
    assert_eq!((due(&office, case), met_and_missed(&office)), (String::new(), (1, 0)));
    office.call::<SendCancel>(json!({"ids": [send.id]}));
    assert_eq!((due(&office, case), met_and_missed(&office)), ("first_answer 03-02T14:00".into(), (0, 0)));
    office.after(4 * HOUR);
    assert_eq!(met_and_missed(&office), (0, 1));
}

#[test]
fn closing_waits_for_the_customer_and_goes_on_after_reopening() {
    let office = Office::new().with_profile(json!({"targets": {"default": {"close": "10h"}}}));
    let case = office.deliver("a").case_id;
    office.after(3 * HOUR);
    answer(&office, case);
    office.after(21 * HOUR);
    office.follow_up("a");
    assert_eq!(due(&office, case), "close 03-03T17:00");
    office.after(HOUR);
    office.node.call(CaseClose::new(case)).unwrap();
    assert_eq!((due(&office, case), met_and_missed(&office)), (String::new(), (1, 0)));
    office.after(DAY);
    office.node.call(CaseReopen::new(case)).unwrap();
    assert_eq!((due(&office, case), met_and_missed(&office)), ("close 03-04T17:00".into(), (0, 0)));
}

#[test]
fn a_message_that_was_closed_unanswered_is_not_held_against_the_next() {
    let office = timed();
    let case = office.deliver("a").case_id;
    office.node.call(CaseClose::new(case)).unwrap();
    office.pass_days(2);
    office.follow_up("a");
    let routed = office.node.call(CaseRoute::new(case, BILLING)).unwrap().id;
    assert_eq!((due(&office, routed), met_and_missed(&office)), ("first_answer 03-04T14:00".into(), (0, 0)));
}

#[test]
fn a_clock_survives_snoozing_routing_merging_and_splitting() {
    let office = timed();
    let [a, b, c] = ["a", "b", "c"].map(|key| {
        office.after(HOUR);
        office.deliver(key)
    });
    office.call::<CaseSnooze>(json!({"id": a.case_id, "until": "3d"}));
    let routed = office.node.call(CaseRoute::new(a.case_id, BILLING)).unwrap().id;
    assert_eq!([a.case_id, routed].map(|it| due(&office, it)), ["", "first_answer 03-02T15:00"]);
    office.node.call(CaseMerge::new(b.case_id, c.case_id)).unwrap();
    assert_eq!(due(&office, c.case_id), "first_answer 03-02T16:00");
    let split = office.node.call(CaseSplit::new(b.message_id)).unwrap().id;
    assert_eq!([split, c.case_id].map(|it| due(&office, it)), ["first_answer 03-02T16:00", "first_answer 03-02T17:00"]);
    office.node.call(CaseQuarantine::new(split)).unwrap();
    office.after(5 * HOUR);
    assert_eq!(met_and_missed(&office), (0, 2));
}

#[test]
fn a_change_of_tier_times_what_still_runs_and_leaves_what_has_ended() {
    let office = timed();
    let [a, b] = ["a", "b"].map(|key| office.deliver(key).case_id);
    office.after(2 * HOUR);
    answer(&office, b);
    office.call::<CompanySet>(json!({"name": "Org", "domains": ["example.org"], "tier": "gold"}));
    assert_eq!((due(&office, a), met_and_missed(&office)), ("first_answer 03-02T11:00".into(), (1, 1)));
    office.call::<CustomerSet>(json!({"address": "a@example.org", "tier": "silver"}));
    assert_eq!(due(&office, a), "first_answer 03-02T14:00");
    office.node.call(CaseRequester::new(a, "b@example.org")).unwrap();
    assert_eq!(due(&office, a), "first_answer 03-02T11:00");
    let office = office.with_profile(json!({}));
    assert_eq!((due(&office, a), met_and_missed(&office)), (String::new(), (1, 0)));
}

#[test]
fn a_list_by_due_time_ends_with_the_cases_that_have_none() {
    let office = timed();
    office.call::<CustomerSet>(json!({"address": "c@example.org", "tier": "gold"}));
    let cases = ["a", "b", "c", "d", "e", "f"].map(|key| office.deliver(key).case_id);
    [1, 3, 4].into_iter().for_each(|place| _ = answer(&office, cases[place]));
    assert_eq!(office.numbers(json!({"order": "due"})), [3, 1, 6, 5, 4, 2]);
}

#[test]
fn each_butler_starts_once_for_each_target_even_if_it_is_published_late_or_paused() {
    let office = timed();
    let filed = office.deliver("a");
    office.apply(&[on_due("warn", json!({"before": "30m"})), on_due("late", json!({}))]);
    office.node.call(ButlerPause::new("late")).unwrap();
    office.after(3 * HOUR + 29 * MINUTE);
    assert_eq!(office.notes(&filed), [""; 0]);
    office.after(MINUTE);
    assert_eq!(office.notes(&filed), ["warn first_answer"]);
    office.after(HOUR);
    office.node.call(ButlerResume::new("late")).unwrap();
    office.call::<CustomerSet>(json!({"address": "a@example.org", "tier": "gold"}));
    office.after(20 * HOUR);
    assert_eq!(office.notes(&filed), ["warn first_answer", "late first_answer", "warn close", "late close"]);
    office.apply(&[on_due("newcomer", json!({}))]);
    office.work();
    assert_eq!(office.notes(&filed).len(), 4);
}

#[test]
fn after_a_week_s_outage_each_case_gets_one_run_and_no_mail_leaves() {
    let office = Office::new().with_profile(json!({"targets": {"default": {"first_answer": "4h"}}}));
    office.apply(&[rule("test", json!({"event": "case.due"}), json!([{"reply": "We are sorry."}]))]);
    let office = office.unattended();
    ["a", "b", "c"].into_iter().for_each(|key| _ = office.deliver(key));
    office.work();
    office.after(7 * DAY);
    office.after(HOUR);
    let sends = office.node.call(SendList::new()).unwrap().items;
    assert_eq!((sends.len(), office.offered().len(), sends[0].caution.as_deref()), (3, 0, Some("clock_jump")));
}

#[test]
fn a_target_that_is_no_span_or_a_stray_before_is_refused() {
    let office = Office::new();
    let faults = [
        json!({"gold": {"close": "soon"}}),
        json!({"gold": {"close": "900d"}}),
        json!({"gold": {"answer": "1h"}}),
        json!({"gold": {}, "Gold": {}}),
    ];
    for targets in faults {
        assert!(office.try_to_apply(&[document("Mailbox", HELP, json!({"targets": targets}))]).is_err(), "{targets}");
    }
    assert_eq!(drawn(&rule("early", json!({"before": "1h"}), json!([{"label": "x"}]))), "MALFORMED");
}

#[test]
fn a_scheduled_answer_meets_nothing_until_its_time() {
    let office = timed();
    let case = office.deliver("a").case_id;
    office.call::<SendCompose>(json!({"mailboxId": HELP, "caseId": case, "reply": true, "body": "x", "at": "5h"}));
    assert_eq!(due(&office, case), "first_answer 03-02T14:00");
    office.after(5 * HOUR);
    assert_eq!((due(&office, case), met_and_missed(&office)), (String::new(), (0, 1)));
}

#[test]
fn removing_a_mailbox_moves_no_clock() {
    let office = timed();
    let [_, closed] = ["open", "closed"].map(|name| office.deliver(name).case_id);
    office.node.call(CaseClose::new(closed)).unwrap();
    office.after(HOUR);
    let clocks = || {
        let times = "target || ' ' || coalesce(due_at, 0) || ' ' || coalesce(ended_at, 0)";
        office.database().column(&format!("SELECT {times} FROM case_clocks ORDER BY message_id, target"))
    };
    let before = clocks();
    office.call::<MailboxRemove>(json!({"mailbox": HELP, "moveTo": BILLING}));
    assert_eq!((clocks(), before.len()), (before, 4));
}

#[test]
fn a_case_that_is_routed_to_targets_is_timed_from_the_mail_since_its_closing() {
    let office = Office::new().with_billing();
    office.apply(&[document("Mailbox", BILLING, json!({"targets": {"default": {"first_answer": "4h"}}}))]);
    let here = timed();
    let [routed, stayed] = [&office, &here].map(|office| {
        let case = office.deliver("mira").case_id;
        office.node.call(CaseClose::new(case)).unwrap();
        office.clock.advance(DAY);
        office.follow_up("mira");
        case
    });
    let routed = office.node.call(CaseRoute::new(routed, BILLING)).unwrap().id;
    assert_eq!(due(&office, routed), "first_answer 03-03T14:00");
    assert_eq!(due(&here, stayed), "first_answer 03-03T14:00");
}

#[test]
fn a_merge_owes_nothing_for_mail_that_was_closed_unanswered() {
    let office = timed();
    let [answered, closed] = ["a", "b"].map(|key| office.deliver(key).case_id);
    answer(&office, answered);
    office.after(HOUR);
    office.follow_up("b");
    office.after(HOUR);
    office.node.call(CaseClose::new(closed)).unwrap();
    office.pass_days(2);
    office.node.call(CaseMerge::new(closed, answered)).unwrap();
    assert!(!due(&office, answered).contains("answer"), "{}", due(&office, answered));
}
