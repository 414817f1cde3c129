//! A report as CSV.

use super::grouping::Grouping;
use contract::response::{Figures, Report};
use mailda_base::error::{Error, Result};

const FIGURES: [&str; 8] = [
    "received",
    "opened",
    "closed",
    "backlog",
    "first_response_median_seconds",
    "first_response_p90_seconds",
    "time_to_close_median_seconds",
    "time_to_close_p90_seconds",
];
const REPLIES: [&str; 5] = ["proposed", "unattended", "released", "edited", "cancelled"];
/// These come last, so that a column of an earlier release keeps its place.
const OUTCOMES: [&str; 6] =
    ["targets_met", "targets_missed", "targets_percent", "ratings", "ratings_average", "ratings_percent_good"];

pub(super) fn of(report: &Report, groupings: &[Grouping]) -> Result<String> {
    let is_by_butler = groupings == [Grouping::Butler];
    let replies = REPLIES.into_iter().filter(|_| is_by_butler);
    let heading = groupings.iter().map(Grouping::heading).chain(FIGURES).chain(replies).chain(OUTCOMES);
    let mut rows = vec![Vec::from_iter(heading.map(as_text))];
    if groupings.is_empty() {
        rows.push(numbers(&report.figures).chain(outcomes(&report.figures)).collect());
    }
    for group in &report.groups {
        let keys = [&group.key, &group.then_key].into_iter().take(groupings.len());
        let mut row = Vec::from_iter(keys.map(|key| as_text(key.as_deref().unwrap_or_default())));
        row.extend(numbers(&group.figures));
        if is_by_butler {
            let replies = report.butlers.iter().find(|replies| Some(&replies.butler) == group.key.as_ref());
            let counts = replies.map(|it| [it.proposed, it.unattended, it.released, it.edited, it.cancelled]);
            row.extend(counts.unwrap_or_default().map(|count| count.to_string()));
        }
        row.extend(outcomes(&group.figures));
        rows.push(row);
    }
    let mut bytes = Vec::new();
    let mut writer = csv::Writer::from_writer(&mut bytes);
    rows.iter().try_for_each(|row| writer.write_record(row)).map_err(|error| Error::failed("writing CSV", error))?;
    drop(writer);
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// A spreadsheet runs a cell that starts as a formula does, unless an apostrophe comes first.
fn as_text(text: &str) -> String {
    let could_run = text.starts_with(['\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if could_run { format!("'{text}") } else { text.into() }
}

fn numbers(figures: &Figures) -> impl Iterator<Item = String> {
    let Figures { received, opened, closed, backlog, first_response: answer, time_to_close: close, .. } = figures;
    let counts = [received, opened, closed, backlog].map(|count| Some(*count));
    let times = [answer.median_seconds, answer.p90_seconds, close.median_seconds, close.p90_seconds];
    counts.into_iter().chain(times).map(|number| number.map(|number| number.to_string()).unwrap_or_default())
}

fn outcomes(Figures { targets, ratings, .. }: &Figures) -> [String; 6] {
    let [percent, average, good] = [targets.percent, ratings.average, ratings.percent_good]
        .map(|number| number.map(|number| number.to_string()).unwrap_or_default());
    [targets.met.to_string(), targets.missed.to_string(), percent, ratings.count.to_string(), average, good]
}
