//! A mailbox's working hours and holidays.

use super::{
    controls::{labelled, options, row_button, select},
    desk::texts,
    stored::{Stored, mistake},
};
use crate::{
    visit::Visit,
    widgets::{button, checkbox},
};
use budgets::HOURS_MAX_SHIFTS_PER_DAY;
use jiff::{ToSpan, civil::Date};
use mailda_base::error::Result;
use mailda_builder::conditions::WEEKDAYS;
use maud::{Markup, html};
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;

const USUAL_SHIFT: [&str; 2] = ["09:00", "17:00"];
const MIDNIGHT: &str = "00:00";
/// How a document writes the midnight that ends a day, which a browser's field for a time cannot hold.
const END_OF_DAY: &str = "24:00";

struct Day {
    is_open: bool,
    /// Each its start and its end.
    shifts: Vec<[String; 2]>,
    /// Whether hours that end before they start are meant to go on past midnight.
    may_run_over: bool,
}

impl Day {
    fn runs_over(&self) -> bool {
        self.shifts.iter().any(|[start, end]| !end.is_empty() && end != MIDNIGHT && end < start)
    }
}

struct Hours {
    zone: String,
    /// In the order of [`WEEKDAYS`].
    days: [Day; 7],
    /// Each its first day, and its last if that is another.
    holidays: Vec<[String; 2]>,
}

/// As a browser's field wants it, where a document may have `9:00`.
fn clock(written: &str) -> String {
    match written.trim().split_once(':') {
        Some(("24", _)) | None => MIDNIGHT.into(),
        Some((hours, minutes)) => format!("{hours:0>2}:{minutes:0>2}"),
    }
}

fn as_ranges(holidays: &[String]) -> Vec<[String; 2]> {
    let days = Vec::from_iter(BTreeSet::from_iter(holidays.iter().filter_map(|day| day.trim().parse::<Date>().ok())));
    let range = |run: &[Date]| [run[0].to_string(), run[1..].last().map(Date::to_string).unwrap_or_default()];
    days.chunk_by(|one, next| one.tomorrow().is_ok_and(|after| after == *next)).map(range).collect()
}

fn days_in([first, last]: &[String; 2]) -> Result<Vec<Date>> {
    let day =
        |typed: &String| typed.parse::<Date>().map_err(|_| mistake("a holiday lacks a day", "Give it as 2026-12-24."));
    if first.is_empty() && last.is_empty() {
        return Ok(Vec::new());
    }
    let (first, last) = (day(first)?, day(if last.is_empty() { first } else { last })?);
    if !(first..first.saturating_add(1.year())).contains(&last) {
        return Err(mistake(
            format!("the holiday from {first} ends on {last}"),
            "Give a last day within a year after that.",
        ));
    }
    Ok(first.series(1.day()).take_while(|day| *day <= last).collect())
}

impl Hours {
    /// A mailbox with none is offered the usual week.
    fn of_document(visit: &Visit, hours: &Value) -> Self {
        let shift = |written: &String| written.split_once(['-', '–']).map(|(start, end)| [clock(start), clock(end)]);
        let day = |(key, _): (&str, &str)| {
            let shifts = Vec::from_iter(texts(&hours["weekly"][key]).iter().filter_map(shift));
            let is_open = !shifts.is_empty() || (hours.is_null() && !["sat", "sun"].contains(&key));
            let shifts = if shifts.is_empty() { vec![USUAL_SHIFT.map(String::from)] } else { shifts };
            Day { is_open, shifts, may_run_over: true }
        };
        let zone = hours["time_zone"].as_str().or(visit.zone.iana_name()).unwrap_or("UTC");
        Self { zone: zone.into(), days: WEEKDAYS.map(day), holidays: as_ranges(&texts(&hours["holidays"])) }
    }

    /// With the row that a button has added or removed.
    fn of_form(visit: &Visit) -> Self {
        let form = &visit.form;
        let (verb, object) = visit.pressed();
        let is_kept = |list: &str, row: usize| verb != "remove" || object != format!("{list}.{row}");
        let day = |(key, _): (&str, &str)| {
            let times = form.all(&format!("{key}.from")).zip(form.all(&format!("{key}.to"))).enumerate();
            let times = times.filter(|(row, _)| is_kept(key, *row)).map(|(_, (start, end))| [start.into(), end.into()]);
            let added = (verb == "add" && object == key).then(<[String; 2]>::default);
            let [is_open, may_run_over] = ["open", "overnight"].map(|name| form.all(name).any(|day| day == key));
            Day { is_open, shifts: times.chain(added).collect(), may_run_over }
        };
        let holidays =
            form.all("holiday").zip(form.all("until")).enumerate().filter(|(row, _)| is_kept("holiday", *row));
        let added = (verb == "add" && object == "holiday").then(<[String; 2]>::default);
        let holidays = holidays.map(|(_, (first, last))| [first.into(), last.into()]).chain(added).collect();
        Self { zone: form.text("zone").into(), days: WEEKDAYS.map(day), holidays }
    }

    fn written(&self) -> Result<Value> {
        let mut weekly = Map::new();
        for ((key, name), day) in WEEKDAYS.iter().zip(&self.days).filter(|(_, day)| day.is_open) {
            if day.runs_over() && !day.may_run_over {
                return Err(mistake(
                    format!("{name} ends before it starts"),
                    "Correct it, or tick that it goes on overnight.",
                ));
            }
            let shift = |[start, end]: &[String; 2]| match (start.as_str(), end.as_str()) {
                ("", _) | (_, "") => Err(mistake(format!("{name} lacks a time"), "Give both when it starts and ends.")),
                (_, MIDNIGHT) => Ok(format!("{start}-{END_OF_DAY}")),
                _ if start == end => {
                    Err(mistake(format!("{name} ends as it starts"), "For all day, give 00:00 twice."))
                }
                _ => Ok(format!("{start}-{end}")),
            };
            let given = day.shifts.iter().enumerate().filter(|(row, times)| *row == 0 || !times.concat().is_empty());
            weekly.insert(key.to_string(), given.map(|(_, times)| shift(times)).collect::<Result<Vec<_>>>()?.into());
        }
        if weekly.is_empty() {
            return Err(mistake("no day is ticked", "Tick the days on which your team works."));
        }
        let holidays = self.holidays.iter().map(days_in).collect::<Result<Vec<_>>>()?;
        let holidays = BTreeSet::from_iter(holidays.iter().flatten().map(Date::to_string));
        Ok(json!({"time_zone": self.zone, "weekly": weekly, "holidays": holidays}))
    }
}

pub(super) fn keys(visit: &Visit) -> Result<Value> {
    let hours = (visit.pressed().1 != "none").then(|| Hours::of_form(visit).written()).transpose()?;
    Ok(json!({"hours": hours}))
}

fn zones() -> impl Iterator<Item = (String, String)> {
    let is_a_place = |name: &String| name == "UTC" || (name.contains('/') && !name.starts_with(['p', 'r']));
    let names = jiff::tz::db().available().map(|name| name.to_string()).filter(is_a_place);
    BTreeSet::from_iter(names).into_iter().map(|name| (name.clone(), name.replace('_', " ")))
}

pub(super) fn inputs(visit: &Visit, stored: &Stored) -> Markup {
    let written = &stored.document["hours"];
    let hours =
        if visit.form.get("zone").is_some() { Hours::of_form(visit) } else { Hours::of_document(visit, written) };
    html! {
        section.card.stack {
            h2 { "Working hours" }
            p.quiet {
                "Targets count only these, and a rule can ask whether you are at work."
                @if written.is_null() { " This mailbox has none yet, so it counts as always open." }
            }
            (labelled("Time zone", select("Time zone", "zone", options(zones()), &hours.zone, false)))
            @for ((key, name), day) in WEEKDAYS.iter().zip(&hours.days) { (day_row(key, name, day)) }
        }
        section.card.stack {
            h2 { "Holidays" }
            p.quiet { "For a single day, leave the second date empty." }
            @for (row, [first, last]) in hours.holidays.iter().enumerate() {
                div.inputs data-row={"holiday." (row)} {
                    input.date type="date" name="holiday" value=(first) aria-label={"Holiday " (row + 1)};
                    "to"
                    input.date type="date" name="until" value=(last) aria-label={"Holiday " (row + 1) ", last day"};
                    (row_button("remove", &format!("holiday.{row}"), "×", "Remove this holiday"))
                }
            }
            div { (button("", "add:holiday", "Add a holiday")) }
        }
        div.actions.bulk {
            (button("primary", "save", "Save"))
            @if !written.is_null() {
                details.menu.upward {
                    summary.button { "Remove the hours" }
                    div {
                        p { "Its holidays go too, and it counts as always open." }
                        (button("danger", "save:none", "Yes, remove them"))
                    }
                }
            }
        }
    }
}

fn day_row(key: &str, name: &str, day: &Day) -> Markup {
    html! {
        div.day {
            (checkbox("open", key, day.is_open, name))
            div.inputs {
                @for (row, [start, end]) in day.shifts.iter().enumerate() {
                    span.span data-row={(key) "." (row)} {
                        input type="time" name={(key) ".from"} value=(start) aria-label={(name) ", from"};
                        "to"
                        input type="time" name={(key) ".to"} value=(end) aria-label={(name) ", to"};
                        @if row > 0 { (row_button("remove", &format!("{key}.{row}"), "×", "Remove these hours")) }
                    }
                }
                @if day.shifts.len() < HOURS_MAX_SHIFTS_PER_DAY.size() {
                    (row_button("add", key, "+", &format!("Add hours after a break on {name}")))
                }
                @if day.runs_over() { (checkbox("overnight", key, day.may_run_over, "It goes on overnight")) }
            }
        }
    }
}
