//! Views and reports that are mailed to a user. A subscription is a job that schedules itself again.

use budgets::SUBSCRIPTION_HOUR;
use contract::{
    Frequency, Relation,
    response::{Subscription, parts},
};
use jiff::{Span, civil::Weekday};
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use mailda_desk::reports::{self, Question};
use mailda_directory::{
    grants, mailboxes, notices,
    settings::{NOTIFY_FROM, Settings},
};
use mailda_search::views;
use mailda_store::{
    Lock, Store, Tx, jobs,
    jobs::{Job, Kind},
};
use runtime_ids::ViewId;

const REPORT: &str = "report";

fn subject(user: &str, view: Option<ViewId>) -> String {
    format!("{user}/{}", view.as_ref().map_or(REPORT, ViewId::as_str))
}

fn read(job: &Job) -> Subscription {
    let view_id = job.subject.rsplit('/').next().and_then(|last| last.parse().ok());
    let frequency = job.detail.as_deref().and_then(Frequency::named).unwrap_or(Frequency::Weekly);
    parts::Subscription { view_id, frequency, next_at: job.due_at.to_string() }.into()
}

pub fn add(tx: &Tx, user: &str, view: Option<ViewId>, frequency: Frequency) -> Result<Subscription> {
    let zone = Settings::load(tx)?.time_zone();
    let days = tx.now.in_zone(&zone).date().series(Span::new().days(1));
    let days = days.filter(|day| frequency == Frequency::Daily || day.weekday() == Weekday::Monday);
    let mut mornings =
        days.map_while(|day| Time::on_the_clock(day.at(SUBSCRIPTION_HOUR.value() as i8, 0, 0, 0), &zone));
    let next =
        mornings.find(|time| *time > tx.now).ok_or_else(|| Error::failed("reading the clock", "it is too late"))?;
    let job =
        Job { detail: Some(frequency.to_string()), ..Job::new(Kind::Subscription, &subject(user, view), None, next) };
    job.schedule(tx).map(|()| read(&job))
}

pub fn remove(tx: &Tx, user: &str, view: Option<ViewId>) -> Result<Option<Subscription>> {
    let job = Job::find(tx, Kind::Subscription, &subject(user, view))?;
    jobs::remove(tx, Kind::Subscription, &subject(user, view)).map(|()| job.as_ref().map(read))
}

pub fn remove_all(tx: &Tx, user: &str) -> Result {
    jobs::remove_all_under(tx, Kind::Subscription, user)
}

pub fn of_user(tx: &Tx, user: &str) -> Result<Vec<Subscription>> {
    Ok(jobs::all(tx, Kind::Subscription)?.iter().filter(|job| job.subject.starts_with(user)).map(read).collect())
}

/// Does a [`Kind::Subscription`] job. After an outage it mails today's figures once, and none of those it missed.
pub(crate) fn mail_figures(store: &Store, job: &Job) -> Result {
    let (user, what) = job.subject.split_once('/').unwrap_or_default();
    let Subscription { view_id, frequency, .. } = read(job);
    let text = store.read(|tx| view_id.map_or_else(|| of_report(tx, user, frequency), |id| of_view(tx, user, id)))?;
    store.write_shared(|tx| {
        tx.lock(Lock::User(user.into()))?;
        if Job::find(tx, job.kind, &job.subject)?.is_none_or(|now| now.due_at != job.due_at) {
            return Ok(());
        }
        let Some(text) = text else { return job.dismiss(tx) };
        if Settings::load(tx)?.text(NOTIFY_FROM).is_some() {
            notices::give_figures(tx, user, what, text)?;
        }
        add(tx, user, view_id, frequency).map(drop)
    })
}

/// `None` if the user has the view no longer.
fn of_view(tx: &Tx, user: &str, id: ViewId) -> Result<Option<String>> {
    let Some(view) = views::of_user(tx, user)?.into_iter().find(|view| view.id == id) else { return Ok(None) };
    let cases = match view.count(tx, user)? {
        Some(count) => format!("{}{}", if count.may_be_more { "at least " } else { "" }, count.at_least),
        None => "unknown, since its search is refused".into(),
    };
    Ok(Some(format!(
        "Cases in the view “{}”: {cases}\n  {}/views/{id}\n",
        view.name,
        Settings::load(tx)?.console_url()
    )))
}

/// The whole days since the last one was due.
fn of_report(tx: &Tx, user: &str, frequency: Frequency) -> Result<Option<String>> {
    let settings = Settings::load(tx)?;
    let zone = settings.time_zone();
    let today = tx.now.in_zone(&zone).date();
    let last = today.saturating_sub(Span::new().days(1));
    let first = if frequency == Frequency::Daily { last } else { today.saturating_sub(Span::new().weeks(1)) };
    let [start, end] = [first, today].map(|day| Time::on_the_clock(day.at(0, 0, 0, 0), &zone).unwrap_or(tx.now));
    let own = grants::mailboxes_of(tx, user, &[Relation::MetadataRead, Relation::ContentRead, Relation::SendPropose])?;
    let mailboxes = mailboxes::with_predecessors(tx, own)?;
    let (readable, groupings) = (Vec::new(), Vec::new());
    let question = Question { mailboxes, readable, period: start..end, groupings, wants_csv: false };
    let figures = reports::answer(tx, &question)?.figures;
    let period = if first == last { format!("on {last}") } else { format!("from {first} to {last}") };
    let mut lines = vec![
        format!("Your mailboxes {period}:"),
        format!("Messages received: {}", figures.received),
        format!("Cases opened: {}", figures.opened),
        format!("Cases closed: {}", figures.closed),
        format!("Cases still open: {}", figures.backlog),
    ];
    let first_answer = figures.first_response.median_seconds.map(|seconds| seconds.div_ceil(60));
    lines.extend(first_answer.map(|minutes| format!("Median minutes to the first answer: {minutes}")));
    lines.push(format!("{}/reports?since={first}&until={last}\n", settings.console_url()));
    Ok(Some(lines.join("\n  ")))
}
