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
}

struct Hours {
    zone: String,
    /// In the order of [`WEEKDAYS`].
    days: [Day; 7],
    holidays: Vec<String>,
}

/// As a browser's field wants it, where a document may have `9:00`.
fn clock(written: &str) -> String {
    match written.trim().split_once(':') {
        Some(("24", _)) | None => MIDNIGHT.into(),
        Some((hours, minutes)) => format!("{hours:0>2}:{minutes:0>2}"),
    }
}

impl Hours {
    /// A mailbox with none is offered the usual week.
    fn of_document(visit: &Visit, hours: &Value) -> Self {
        let shift = |written: &String| written.split_once(['-', '–']).map(|(start, end)| [clock(start), clock(end)]);
        let day = |(key, _): (&str, &str)| {
            let shifts = Vec::from_iter(texts(&hours["weekly"][key]).iter().filter_map(shift));
            let is_open = !shifts.is_empty() || (hours.is_null() && !["sat", "sun"].contains(&key));
            Day { is_open, shifts: if shifts.is_empty() { vec![USUAL_SHIFT.map(String::from)] } else { shifts } }
        };
        let zone = hours["time_zone"].as_str().or(visit.zone.iana_name()).unwrap_or("UTC");
        Self { zone: zone.into(), days: WEEKDAYS.map(day), holidays: texts(&hours["holidays"]) }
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
            Day { is_open: form.all("open").any(|open| open == key), shifts: times.chain(added).collect() }
        };
        let holidays = form.all("holiday").enumerate().filter(|(row, _)| is_kept("holiday", *row));
        let added = (verb == "add" && object == "holiday").then(String::new);
        let holidays = holidays.map(|(_, day)| day.to_string()).chain(added).collect();
        Self { zone: form.text("zone").into(), days: WEEKDAYS.map(day), holidays }
    }

    fn written(&self) -> Result<Value> {
        let mut weekly = Map::new();
        for ((key, name), day) in WEEKDAYS.iter().zip(&self.days).filter(|(_, day)| day.is_open) {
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
        let holidays = BTreeSet::from_iter(self.holidays.iter().filter(|day| !day.is_empty()));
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
            div.inputs {
                @for (row, day) in hours.holidays.iter().enumerate() {
                    span.span data-row={"holiday." (row)} {
                        input type="date" name="holiday" value=(day) aria-label={"Holiday " (row + 1)};
                        (row_button("remove", &format!("holiday.{row}"), "×", "Remove this holiday"))
                    }
                }
                (button("", "add:holiday", "Add a holiday"))
            }
        }
        div.actions.bulk {
            (button("primary", "save", "Save"))
            @if !written.is_null() {
                details.menu.upward {
                    summary.button { "Always open" }
                    div {
                        p { "Its hours and holidays are removed." } (button("danger", "save:none", "Yes, remove them"))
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
            }
        }
    }
}
