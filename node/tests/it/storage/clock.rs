//! A clock that is wrong for a while.

use crate::support::*;
use mailda::{
    Clock,
    contract::{request::*, response::Delivery},
};
use serde_json::json;
use std::time::Duration;

const YEAR: Duration = Duration::from_hours(365 * 24);

fn closed(office: &Office, key: &str) -> Delivery {
    let filed = office.deliver(key);
    office.node.call(CaseClose::new(filed.case_id)).unwrap();
    filed
}

fn is_kept(office: &Office, filed: &Delivery) -> bool {
    office.node.call(MessageShow::new(filed.message_id)).is_ok()
}

fn keeping_a_month() -> Office {
    Office::new().with_profile(json!({"retention": {"closed_days": 30}}))
}

#[test]
fn a_year_ahead_for_a_moment_erases_nothing_and_postpones_nothing() {
    let office = keeping_a_month();
    let before = closed(&office, "before");
    let right = office.clock.now();
    office.after(YEAR);
    let meanwhile = closed(&office, "meanwhile");
    assert!(is_kept(&office, &before));
    assert_eq!(office.problems(), ["W_CLOCK_JUMPED"]);

    office.clock.set(right.into());
    assert!(office.problems().contains(&"E_CLOCK_WAS_WRONG".into()));
    office.work();
    assert_eq!(office.problems(), ["W_CLOCK_CORRECTED"]);
    office.pass_days(29);
    assert_eq!([&before, &meanwhile].map(|filed| is_kept(&office, filed)), [true; 2]);
    office.pass_days(2);
    assert_eq!([&before, &meanwhile].map(|filed| is_kept(&office, filed)), [false; 2]);
    assert_eq!(office.problems(), [""; 0]);
}

#[test]
fn a_wait_that_began_in_a_jump_which_no_worker_saw_keeps_its_length() {
    let office = Office::running([wait(3600), close()]);
    office.work();
    let right = office.clock.now();
    office.clock.advance(YEAR);
    let filed = office.deliver("a");
    office.clock.set(right.into());
    office.work();
    office.after(59 * MINUTE);
    assert_eq!(standing(&office.run(&filed).run), "waiting: sleeping");
    office.after(2 * MINUTE);
    assert_eq!(standing(&office.run(&filed).run), "finished");
}

#[test]
fn a_lease_that_was_taken_in_a_jump_ends() {
    let office = keeping_a_month();
    let filed = closed(&office, "a");
    let right = office.clock.now();
    office.after(YEAR);
    office.database().run("UPDATE jobs SET leased_until = due_at WHERE kind = 'retention'");
    office.clock.set(right.into());
    office.pass_days(31);
    assert!(!is_kept(&office, &filed));
}

#[test]
fn a_jump_that_lasts_is_believed() {
    let office = keeping_a_month();
    let filed = closed(&office, "a");
    office.after(YEAR);
    office.pass_days(2);
    assert!(is_kept(&office, &filed));
    office.pass_days(1);
    assert!(!is_kept(&office, &filed));
}

#[test]
fn a_clock_that_is_behind_makes_no_mail_old_and_no_wait_short() {
    let office = keeping_a_month();
    office.publish(&butler([wait(3600)]));
    let waiting = office.deliver("waiting");
    office.work();
    let right = office.clock.now();
    office.clock.set((right - 20 * YEAR).into());
    office.work();
    let meanwhile = closed(&office, "meanwhile");
    assert!(office.problems().contains(&"E_CLOCK_BEHIND".into()));

    office.clock.set(right.into());
    office.work();
    assert_eq!(standing(&office.run(&waiting).run), "waiting: sleeping");
    office.pass_days(29);
    assert!(is_kept(&office, &meanwhile));
}

#[test]
fn a_jump_ends_no_waiting_reply() {
    let office = Office::replying();
    office.deliver("mira");
    office.work();
    let right = office.clock.now();
    office.after(YEAR);
    office.clock.set(right.into());
    office.after(HOUR);
    assert_eq!(standing(&office.last_send().send), "awaiting: butler_release_required");
    office.pass_days((budgets::APPROVAL_SEND_EXPIRY_SECONDS.value() / DAY.as_secs()) as u32);
    assert!(standing(&office.last_send().send).starts_with("cancelled"));
}

#[test]
fn what_falls_due_by_a_jump_waits_for_a_person() {
    let rows = [
        (json!({}), json!([{"wait": "3d"}, {"reply": "Still there?"}])),
        (json!({"event": "case.idle", "for": "3d", "waitingOn": "us"}), json!([{"reply": "Still there?"}])),
    ];
    for (trigger, steps) in rows {
        let office = Office::ruled_by(&[rule("test", trigger, steps)]).unattended();
        office.deliver("before");
        office.work();
        office.after(YEAR);
        assert!(office.last_send().warning.unwrap().contains("a jump of the clock"));
        office.deliver("after");
        office.pass_days(4);
        assert_eq!(office.offered().len(), 1, "only the second leaves");
    }
}

#[test]
fn a_butler_that_was_published_in_a_jump_runs_after_it() {
    let office = Office::new();
    office.work();
    let right = office.clock.now();
    office.after(YEAR);
    office.apply(&[rule("test", json!({}), json!([{"label": "seen"}]))]);
    office.clock.set(right.into());
    office.work();
    assert_eq!(office.case(&office.deliver("mira")).case.labels, ["seen"]);
}

#[test]
fn a_doubted_clock_hides_nothing_from_the_count_of_what_would_be_erased() {
    let office = Office::new();
    closed(&office, "mira");
    office.work();
    office.clock.advance(DAY * 30);
    let mailbox = json!({
        "apiVersion": "mailda/v2", "kind": "Mailbox", "metadata": {"name": HELP}, "retention": {"closed_days": 7},
    });
    assert_eq!(code(office.node.call(DocumentEdit::new(mailbox.to_string()))), "E_WOULD_ERASE");
}
