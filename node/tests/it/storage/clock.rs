//! A clock that is wrong for a while.

use crate::support::*;
use mailda::{
    Clock,
    contract::{request::*, response::Delivery},
};
use serde_json::json;
use std::time::Duration;

const YEAR: Duration = Duration::from_hours(365 * 24);

/// Lets time pass as it does under `serve`, with no jump.
pub(crate) fn pass_days(office: &Office, days: u32) {
    (0..days).for_each(|_| office.after(DAY));
}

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
    pass_days(&office, 29);
    assert_eq!([&before, &meanwhile].map(|filed| is_kept(&office, filed)), [true; 2]);
    pass_days(&office, 2);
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
    pass_days(&office, 31);
    assert!(!is_kept(&office, &filed));
}

#[test]
fn a_jump_that_lasts_is_believed() {
    let office = keeping_a_month();
    let filed = closed(&office, "a");
    office.after(YEAR);
    pass_days(&office, 2);
    assert!(is_kept(&office, &filed));
    pass_days(&office, 1);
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
    pass_days(&office, 29);
    assert!(is_kept(&office, &meanwhile));
}
