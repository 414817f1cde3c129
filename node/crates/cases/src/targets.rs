//! The table `case_clocks`. Whatever bears on a case's clocks calls [`keep_time`], which asks the rules and stores what
//! they say.

use crate::{
    Case,
    customers::Customer,
    events::{Kind, Turn},
    occasions, report_sheets,
    table::{ANSWERS, due},
};
use contract::{CaseState, Folder, Target};
use mailda_base::{clock::Time, error::Result};
use mailda_directory::mailboxes::{self, Mailbox};
use mailda_rules::{
    profile::Profile,
    targets::{self as rules, CaseStatus, Clock, Happening, Moment, Situation},
};
use mailda_store::{Json, Tx, stored};
use runtime_ids::{CaseId, MailboxId, MessageId};
use std::collections::BTreeSet;

stored! {
    struct Row {
        target: Target,
        message_id: MessageId,
        mailbox_id: MailboxId,
        started_at: Time,
        stops: Json<Vec<(Time, Option<Time>)>>,
        is_dropped: bool,
        running_since: Option<Time>,
        due_at: Option<Time>,
        ended_at: Option<Time>,
    }
}

pub fn clocks(tx: &Tx, case: CaseId) -> Result<Vec<Clock>> {
    let clock = |row: Row| {
        let Row { target, message_id, mailbox_id, started_at, stops, is_dropped, running_since, due_at, ended_at } =
            row;
        let (message, mailbox, stops) = (message_id, mailbox_id, stops.0);
        Clock { target, message, mailbox, started_at, stops, is_dropped, running_since, due_at, ended_at }
    };
    let sql = format!("SELECT {} FROM case_clocks WHERE case_id = $1 ORDER BY target, message_id", Row::COLUMNS);
    Ok(tx.rows(&sql, &[&case])?.into_iter().map(clock).collect())
}

stored! {
    struct Recorded {
        kind: Kind = "v.kind",
        at: Time = "v.at",
        turn: Option<Turn> = "v.turn",
        about_id: Option<String> = "v.about_id",
        is_carried: bool = "v.is_carried",
        is_history: bool = "coalesce((SELECT is_history FROM messages WHERE id = v.about_id), 0)",
    }
}

fn moments(tx: &Tx, case: CaseId) -> Result<Vec<Moment>> {
    let sql = format!(
        "SELECT {} FROM cases JOIN events v ON v.case_id = cases.id WHERE cases.id = $1 AND (
            v.turn = 'asks' OR v.kind IN ('closed', 'archived', 'reopened', 'restored')
            OR (v.turn = 'answers' AND EXISTS (SELECT 1 FROM {ANSWERS} AND e.seq = v.seq))
         ) ORDER BY v.seq",
        Recorded::COLUMNS
    );
    let moment = |Recorded { kind, at, turn, about_id, is_history, .. }| {
        let what = match (turn, kind) {
            (Some(Turn::Asks), _) => Happening::Asked { message: about_id?.parse().ok()?, is_history },
            (Some(Turn::Answers), _) => Happening::Answered,
            (None, Kind::Closed | Kind::Archived) => Happening::PutAway,
            (None, _) => Happening::BroughtBack,
        };
        Some(Moment { at, what })
    };
    let mut all: Vec<Recorded> = tx.rows(&sql, &[&case])?;
    if all.iter().any(|it| it.is_carried) {
        for earlier in closings_before_routing(tx, case)? {
            all.insert(all.partition_point(|it| it.at <= earlier.at), earlier);
        }
    }
    Ok(all.into_iter().filter_map(moment).collect())
}

/// Routing carries a case's mail but not its closings, without which old mail would seem to be waiting still.
fn closings_before_routing(tx: &Tx, case: CaseId) -> Result<Vec<Recorded>> {
    let sql = format!(
        "SELECT {} FROM cases own CROSS JOIN cases c CROSS JOIN events v
         WHERE own.id = $1 AND c.number = own.number AND c.id < own.id
         AND v.case_id = c.id AND v.kind IN ('closed', 'archived', 'reopened', 'restored') AND v.is_carried = 0
         ORDER BY v.at, v.seq",
        Recorded::COLUMNS
    );
    tx.rows(&sql, &[&case])
}

/// A step's price does not depend on whether there are targets.
pub(crate) fn keep_time(tx: &Tx, case: CaseId) -> Result {
    tx.off_the_meter(|| if mailboxes::any_has_targets(tx)? { update(tx, case) } else { Ok(()) })
}

fn tier_of(tx: &Tx, case: &Case) -> Result<Option<String>> {
    let Some(requester) = &case.requester else { return Ok(None) };
    match Customer::at(tx, requester) {
        // A damaged record must not keep their mail from being filed.
        Err(error) if error.is_damage() => Ok(None),
        found => found.and_then(|customer| Ok(customer.tier(customer.company(tx)?.as_ref()))),
    }
}

fn update(tx: &Tx, id: CaseId) -> Result {
    let Some(case) = Case::find(tx, id.as_str())? else { return Ok(()) };
    let old = clocks(tx, case.id)?;
    let others = BTreeSet::from_iter(old.iter().map(|clock| clock.mailbox).filter(|it| *it != case.mailbox_id));
    let mut profiles = Vec::new();
    for id in [case.mailbox_id].into_iter().chain(others) {
        profiles.extend(Mailbox::find(tx, id.as_str())?.map(|mailbox| (id, mailbox.profile.0)));
    }
    let standing = match (case.folder, case.state) {
        (Folder::Quarantine, _) => CaseStatus::Quarantined,
        (_, CaseState::Closed) => CaseStatus::Closed,
        (Folder::Archive, _) => CaseStatus::Archived,
        _ => CaseStatus::Open,
    };
    let (moments, tier) = (&moments(tx, case.id)?, tier_of(tx, &case)?);
    let situation = Situation {
        moments,
        standing,
        tier: tier.as_deref(),
        mailbox: case.mailbox_id,
        profiles: &profiles,
        now: tx.now,
    };
    let new = rules::update(old.clone(), &situation);
    let running = new.iter().filter(|clock| clock.running_since.is_some());
    let due = running.filter_map(|clock| Some((clock.due_at?, clock.target))).min();
    if new.len() == old.len() && new.iter().all(|it| old.contains(it)) && due == case.due_at.zip(case.due_for) {
        return Ok(());
    }
    store(tx, case.id, &old, &new)?;
    due::set(tx, case.id, due)?;
    occasions::watch_targets(tx, case.id)
}

fn store(tx: &Tx, case: CaseId, old: &[Clock], new: &[Clock]) -> Result {
    for clock in old.iter().filter(|clock| !new.contains(clock)) {
        let sql = "DELETE FROM case_clocks WHERE case_id = $1 AND target = $2 AND message_id = $3";
        tx.execute(sql, &[&case, &clock.target, &clock.message])?;
    }
    for clock in new.iter().filter(|clock| !old.contains(clock)) {
        let Clock { target, message, mailbox, started_at, stops, is_dropped, running_since, due_at, ended_at } = clock;
        tx.execute(
            &format!(
                "INSERT INTO case_clocks (case_id, {}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
                Row::COLUMNS
            ),
            &[&case, target, message, mailbox, started_at, &Json(stops), is_dropped, running_since, due_at, ended_at],
        )?;
    }
    Ok(())
}

/// For a mailbox whose document has been published.
pub fn follow_profile(tx: &Tx, mailbox: MailboxId, old: &Profile, new: &Profile) -> Result {
    if old.hours != new.hours {
        report_sheets::empty_of_mailbox(tx, mailbox)?;
    }
    if old.targets == new.targets && (old.hours == new.hours || new.targets.is_empty()) {
        return Ok(());
    }
    due::timed_by(tx, mailbox)?.into_iter().try_for_each(|case| update(tx, case))
}

/// For customers whose tier or company may have changed.
pub(crate) fn follow_customers(tx: &Tx, addresses: &[String]) -> Result {
    report_sheets::empty_of_customers(tx, addresses)?;
    if !mailboxes::any_has_targets(tx)? {
        return Ok(());
    }
    due::open_cases_of(tx, addresses)?.into_iter().try_for_each(|case| update(tx, case))
}

/// Routing takes a case's clocks along as they are.
pub fn route(tx: &Tx, from: CaseId, to: CaseId) -> Result {
    tx.off_the_meter(|| tx.execute("UPDATE case_clocks SET case_id = $2 WHERE case_id = $1", &[&from, &to]))
}

/// So does merging, but what either case had put away unanswered is not owed again.
pub fn merge(tx: &Tx, from: CaseId, into: CaseId) -> Result {
    let sql = "UPDATE case_clocks SET is_dropped = 1
        WHERE case_id IN ($1, $2) AND target <> 'close' AND running_since IS NULL AND ended_at IS NULL";
    tx.execute(sql, &[&from, &into])?;
    route(tx, from, into)
}

/// For a case that has been open only on its way to another mailbox, which must not have moved its clocks.
pub fn put_back(tx: &Tx, case: CaseId, as_they_were: &[Clock]) -> Result {
    store(tx, case, &clocks(tx, case)?, as_they_were)?;
    update(tx, case)
}

/// A message that is split off takes the clocks that it started.
pub fn split(tx: &Tx, from: CaseId, to: CaseId, message: MessageId) -> Result {
    tx.execute("UPDATE case_clocks SET case_id = $2 WHERE case_id = $1 AND message_id = $3", &[&from, &to, &message])
}

/// Leaves only what was met or missed, which reports count.
pub fn erase(tx: &Tx, cases: &[CaseId]) -> Result {
    let of_cases = "case_id IN (SELECT value FROM json_each($1))";
    let undecided = "ended_at IS NULL AND (due_at IS NULL OR due_at >= $2)";
    tx.execute(&format!("DELETE FROM case_clocks WHERE {of_cases} AND {undecided}"), &[&Json(cases), &tx.now])?;
    tx.execute(&format!("UPDATE case_clocks SET running_since = NULL WHERE {of_cases}"), &[&Json(cases)])
}
