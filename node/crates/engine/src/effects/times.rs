//! `case.snooze` and `wait.until`, whose time an expression gives.

use super::{
    Outcome, StepContext,
    casework::{own_case, require_no_overruling},
};
use butler_ast::{host::seconds_in, wording::quote};
use mailda_base::{
    clock::Time,
    error::{Result, invalid},
};
use mailda_directory::{mailboxes::Mailbox, moments, moments::Meaning, settings::Settings};
use mailda_rules::{case::Change, profile::Profile};
use mailda_store::Tx;
use std::time::Duration;

/// A step's fields. It has a `span` or an `until`.
pub(super) struct When<'a> {
    pub(super) span: &'a Option<String>,
    pub(super) until: &'a Option<String>,
    pub(super) at_most: Option<u64>,
    pub(super) working: bool,
}

impl When<'_> {
    /// It is never before now.
    fn end(&self, tx: &Tx, profile: &Profile) -> Result<Time> {
        let text = self.span.as_ref().or(self.until.as_ref()).map_or("", |text| text.trim());
        let (end, wanted) = if self.span.is_some() {
            let after = |seconds| profile.time_after(tx.now, Duration::from_secs(seconds), self.working);
            (seconds_in(text).map(after), "span such as `3d`")
        } else {
            let of_the_node = tx.off_the_meter(|| Settings::load(tx))?.time_zone();
            let zone = profile.hours.as_ref().map_or(of_the_node, |hours| hours.zone());
            let hours = profile.hours.as_ref().filter(|_| self.working);
            let at_work = |time: Time| hours.map_or(time, |hours| hours.next_open(time.max(tx.now)));
            (
                moments::on_the_calendar(text, Meaning::Future, &zone).map(at_work),
                "day such as `2026-01-31`, and no time",
            )
        };
        let end = end.ok_or_else(|| {
            let fix = "Test it first, as with `add_days(…, 0)`, which is null for what is no date.";
            invalid("not_a_time", format!("{} is no {wanted}", quote(text)), "A guess could be the wrong day.", fix)
        })?;
        let limit = self.at_most.map(|seconds| tx.now.plus(Duration::from_secs(seconds)));
        Ok(end.max(tx.now).min(limit.unwrap_or(end.max(tx.now))))
    }
}

/// Like any wait it takes a second at least, so its run comes to rest there, as proofs take it to.
pub(super) fn wait(tx: &Tx, context: &StepContext, when: &When) -> Result<Outcome> {
    let end = when.end(tx, &Mailbox::named(tx, context.run.mailbox_id.as_str())?.profile.0)?;
    Ok(Outcome::Sleeps(end.max(tx.now.plus(Duration::from_secs(1)))))
}

pub(super) fn snooze(tx: &Tx, context: &StepContext, when: &When) -> Result<Outcome> {
    let (mut case, mailbox) = own_case(tx, context)?;
    let until = when.end(tx, &mailbox.profile.0)?;
    let change = Change::Snooze { until };
    require_no_overruling(tx, context, &case, &change)?;
    if until == tx.now {
        return case
            .check(context.by_on(&case), &change)
            .map(|()| Outcome::done("not snoozed: the time has passed".into()));
    }
    case.apply(tx, context.by_on(&case), &change).map(|()| Outcome::done(format!("snoozed until {until}")))
}
