//! Each case of a sheet, reduced to what a report counts.

use super::sheet::{Dimension, Fact, ReplyOutcome};
use mailda_base::{clock::Time, error::Result};
use mailda_cases::{
    customers,
    events::{Kind, Turn},
    fields, goes_on_in,
    ratings::Rating,
    report_sheets::Place,
};
use mailda_directory::mailboxes::Mailbox;
use mailda_rules::hours::Timesheet;
use mailda_store::{Json, Stored, Tx, stored};
use runtime_ids::{CaseId, MailboxId};
use std::collections::BTreeMap;

#[derive(Default)]
pub(super) struct Story {
    pub(super) facts: Vec<(Time, Fact)>,
    /// Each after its Butler's name.
    pub(super) replies: Vec<(String, Time, ReplyOutcome)>,
    /// Whoever held it last, or else whoever first answered it.
    handler: Option<String>,
    company: Option<String>,
    tier: Option<String>,
    labels: Vec<String>,
    butlers: Vec<String>,
    fields: Vec<(String, String)>,
}

impl Story {
    pub(super) fn keys(&self) -> Vec<(Dimension<'_>, &str)> {
        let single =
            [(Dimension::Assignee, &self.handler), (Dimension::Company, &self.company), (Dimension::Tier, &self.tier)];
        let mut keys = Vec::from_iter(single.into_iter().filter_map(|(by, key)| Some((by, key.as_deref()?))));
        keys.extend(self.labels.iter().map(|label| (Dimension::Label, &**label)));
        keys.extend(self.butlers.iter().map(|butler| (Dimension::Butler, &**butler)));
        keys.extend(self.fields.iter().map(|(name, value)| (Dimension::Field(name), &**value)));
        keys.sort();
        keys.dedup();
        keys
    }
}

stored! {
    struct Subject {
        created_at: Time = "c.created_at",
        customer: Option<String> = "c.customer_address",
        /// It is counted as opened where it went.
        is_routed: bool = "c.routed_to_id IS NOT NULL",
        is_backlog: bool = "c.state <> 'closed' AND c.folder = 'inbox'",
    }
}

stored! {
    struct Moment {
        seq: u64 = "x.seq",
        kind: Kind = "x.kind",
        at: Time = "x.at",
        turn: Option<Turn> = "x.turn",
        is_carried: bool = "x.is_carried",
        person: Option<String> = "(SELECT name FROM principals
            WHERE id = CASE x.kind WHEN 'assigned' THEN x.about_id WHEN 'send_sealed' THEN x.actor_id END)",
        rating: Option<Vec<u8>> = "CASE x.kind WHEN 'rated' THEN x.note_ciphertext END",
    }
}

/// A closing is left out if it only undid a reopening by a message that asks nothing, such as a thank-you.
const COUNTED_EVENTS: &str = "(x.kind IN ('received', 'copy_filed', 'assigned', 'rated') OR (
    x.kind = 'closed' AND NOT EXISTS (
        SELECT 1 FROM events WHERE case_id = x.case_id AND kind = 'received' AND turn IS NULL AND about_id = (
            SELECT cause_id FROM events WHERE case_id = x.case_id AND seq < x.seq AND kind = 'reopened'
            ORDER BY seq DESC LIMIT 1
        )
    )
) OR (
    x.turn = 'answers' AND (x.kind = 'send_sent' OR (x.kind = 'send_sealed' AND x.cause_id IS NULL))
    AND coalesce((SELECT state FROM sends WHERE id = x.about_id), 'erased') NOT IN ('cancelled', 'withheld', 'failed')
))";

stored! {
    struct Reply {
        butler: String = "(SELECT name FROM principals WHERE id = x.author_id)",
        at: Time = "x.created_at",
        has_passed: bool = "x.state NOT IN ('awaiting', 'cancelled', 'withheld')",
        is_unattended: bool = "x.unattended = 1 AND x.released_by IS NULL",
        is_edited: Option<bool> = "x.reason = 'edited_by_person'",
        is_cancelled: Option<bool> = "x.state = 'cancelled' OR x.reason = 'approval_denied'",
    }
}

impl Reply {
    fn fate(&self) -> ReplyOutcome {
        match self {
            Self { has_passed: true, is_unattended: true, .. } => ReplyOutcome::Unattended,
            Self { has_passed: true, .. } => ReplyOutcome::Released,
            Self { is_edited: Some(true), .. } => ReplyOutcome::Edited,
            Self { is_cancelled: Some(true), .. } => ReplyOutcome::Cancelled,
            _ => ReplyOutcome::Undecided,
        }
    }
}

/// SQL for the cases `c` of a sheet. The `|| ''` keeps both stores to the index of numbers.
const OF_THE_SHEET: &str = "c.number >= $2 AND c.number < $3 AND c.mailbox_id || '' = $1 AND c.merged_into_id IS NULL";

/// By case, `columns` of each row `x` of a table for which `filter` holds.
fn rows_of<T: Stored>(
    tx: &Tx,
    place: Place,
    table: &str,
    columns: &str,
    filter: &str,
) -> Result<BTreeMap<CaseId, Vec<T>>> {
    let sql = format!(
        "SELECT c.id, {columns} FROM cases c CROSS JOIN {table} x
         WHERE {OF_THE_SHEET} AND x.case_id = c.id AND {filter}"
    );
    let mut by_case = BTreeMap::<_, Vec<T>>::new();
    tx.each(&sql, &[&place.mailbox_id, &place.numbers().start, &place.numbers().end], |(case, row): (CaseId, T)| {
        by_case.entry(case).or_default().push(row);
        Ok(())
    })?;
    Ok(by_case)
}

pub(super) fn of_sheet(tx: &Tx, place: Place) -> Result<Vec<Story>> {
    let sql = format!("SELECT c.id, {} FROM cases c WHERE {OF_THE_SHEET}", Subject::COLUMNS);
    let cases: Vec<(CaseId, Subject)> =
        tx.rows(&sql, &[&place.mailbox_id, &place.numbers().start, &place.numbers().end])?;
    let mut moments = rows_of::<Moment>(tx, place, "events", &Moment::COLUMNS.to_string(), COUNTED_EVENTS)?;
    let mut replies = rows_of::<Reply>(tx, place, "sends", &Reply::COLUMNS.to_string(), "x.run_id IS NOT NULL")?;
    let mut labels = rows_of(tx, place, "case_labels", "x.name", "TRUE")?;
    let mut butlers = rows_of(tx, place, "runs", "(SELECT name FROM butlers WHERE id = x.butler_id)", "TRUE")?;
    let mut values = rows_of::<(String, Vec<u8>)>(tx, place, "case_fields", "x.name, x.value_ciphertext", "TRUE")?;
    let mut clocks = rows_of(tx, place, "case_clocks", "x.due_at, x.ended_at", "TRUE")?;
    let addresses = Vec::from_iter(cases.iter().filter_map(|(_, case)| case.customer.as_ref()));
    let customers = customers::companies_and_tiers(tx, &addresses)?;
    let mailbox = Mailbox::find(tx, place.mailbox_id.as_str())?;
    let heir = mailbox.as_ref().and_then(|mailbox| mailbox.heir_id);
    let withheld = heir.map_or(Ok(Vec::new()), |heir| not_inherited(tx, place, heir))?;
    let hours = mailbox.and_then(|mailbox| mailbox.profile.0.hours);
    let latest = moments.values().flatten().map(|moment| moment.at).max().unwrap_or(tx.now);
    let mut timesheet = hours.as_ref().map(|hours| Timesheet::until(hours, latest));
    let mut seconds = |from, to: Time| timesheet.as_mut().map_or(to.since(from), |it| it.between(from, to)).as_secs();

    let mut stories = Vec::new();
    for (id, case) in &cases {
        let [company, tier] = case.customer.as_ref().and_then(|it| customers.get(it)).cloned().unwrap_or_default();
        let (labels, butlers) = (labels.remove(id).unwrap_or_default(), butlers.remove(id).unwrap_or_default());
        let mut story = Story { company, tier, labels, butlers, ..Story::default() };
        let mut moments = moments.remove(id).unwrap_or_default();
        moments.sort_by_key(|moment| moment.seq);
        story.add_work(case, &moments, &mut seconds);
        story.facts.extend(latest_rating(tx, *id, &moments));
        story.facts.extend(clocks.remove(id).into_iter().flatten().filter_map(outcome_of_clock));
        story.replies.extend(replies.remove(id).into_iter().flatten().map(|it| (it.butler.clone(), it.at, it.fate())));
        for (name, ciphertext) in values.remove(id).into_iter().flatten() {
            // A value that does not open is lost already, and must not take every report with it.
            let Ok(value) = fields::open(tx, *id, &name, &ciphertext) else { continue };
            story.fields.push((name.to_lowercase(), fields::as_text(&value)));
        }
        stories.push(if withheld.contains(id) { story.without_content() } else { story });
    }
    Ok(stories)
}

/// A removed mailbox's figures count as its heir's, but these cases went elsewhere, and the heir may not read them.
fn not_inherited(tx: &Tx, place: Place, heir: MailboxId) -> Result<Vec<CaseId>> {
    let sql = format!("SELECT c.id FROM cases c WHERE {OF_THE_SHEET} AND NOT {}", goes_on_in("$4"));
    tx.rows(&sql, &[&place.mailbox_id, &place.numbers().start, &place.numbers().end, &Json([heir])])
}

fn outcome_of_clock((due_at, ended_at): (Option<Time>, Option<Time>)) -> Option<(Time, Fact)> {
    match ended_at.filter(|ended_at| due_at.is_none_or(|due_at| *ended_at <= due_at)) {
        Some(ended_at) => Some((ended_at, Fact::Met)),
        None => Some((due_at?, Fact::Missed)),
    }
}

fn latest_rating(tx: &Tx, case: CaseId, moments: &[Moment]) -> Option<(Time, Fact)> {
    let moment = moments.iter().rfind(|moment| moment.kind == Kind::Rated).filter(|moment| !moment.is_carried)?;
    let Rating { score, .. } = Rating::open(tx, case, moment.rating.as_deref()).ok()??;
    Some((moment.at, Fact::Rated { score }))
}

impl Story {
    fn without_content(mut self) -> Self {
        self.facts.retain(|(_, fact)| !matches!(fact, Fact::Rated { .. }));
        Self { facts: self.facts, replies: self.replies, handler: self.handler, ..Self::default() }
    }

    fn add_work(&mut self, case: &Subject, moments: &[Moment], seconds: &mut impl FnMut(Time, Time) -> u64) {
        let times_of = |kind| moments.iter().filter(move |it| it.kind == kind && !it.is_carried).map(|it| it.at);
        self.facts.extend(times_of(Kind::Received).map(|at| (at, Fact::Received)));
        let mut closings = times_of(Kind::Closed).peekable();
        while let Some(at) = closings.next() {
            let closed_again_at = closings.peek().copied();
            self.facts.push((at, Fact::Closed { took: seconds(case.created_at, at), closed_again_at }));
        }
        if !case.is_routed {
            let mut rest = moments.iter();
            let [asked, answered] = [Turn::Asks, Turn::Answers].map(|turn| rest.find(|it| it.turn == Some(turn)));
            let answered_in = asked.zip(answered).map(|(asked, answered)| seconds(asked.at, answered.at));
            self.facts.push((case.created_at, Fact::Opened { answered_in }));
        }
        self.facts.extend(case.is_backlog.then_some((case.created_at, Fact::Backlog)));
        let last_assignment = moments.iter().rfind(|moment| moment.kind == Kind::Assigned);
        self.handler = last_assignment.into_iter().chain(moments).find_map(|moment| moment.person.clone());
    }
}
