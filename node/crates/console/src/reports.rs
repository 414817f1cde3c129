//! Reports, as a chart with its table.

use crate::{
    visit::{Page, Visit},
    widgets,
    widgets::plain,
    words,
};
use axum::response::Response;
use contract::{
    request::{GetReport, RatingList, WhoAmI},
    response::{Durations, Figures, Group, Rating, Report},
};
use jiff::{Span, tz::TimeZone};
use mailda_base::error::{Error, Result};
use maud::{Markup, html};
use std::collections::BTreeSet;

/// Each is so many days, of which today is the last.
const PERIODS: [(&str, i64, &str); 4] =
    [("7d", 7, "Last 7 days"), ("30d", 30, "Last 30 days"), ("90d", 90, "Last 90 days"), ("365d", 365, "Last year")];
const USUAL_DAYS: i64 = PERIODS[1].1;
const GROUPINGS: [(&str, &str); 6] = [
    ("day", "Day"),
    ("assignee", "Holder"),
    ("label", "Label"),
    ("tier", "Tier"),
    ("company", "Company"),
    ("butler", "Rule"),
];

/// The first and the last of so many days. They are the Node's days, whatever the browser's zone.
fn last_days(visit: &Visit, days: i64) -> Result<[Option<String>; 2]> {
    let zone = TimeZone::get(&visit.call(WhoAmI::new())?.time_zone).unwrap_or(TimeZone::UTC);
    let today = visit.now.in_zone(&zone).date();
    Ok([today.saturating_sub(Span::new().days(days - 1)), today].map(|day| Some(day.to_string())))
}

/// A period's button replaces the dates, so the dates on the page are always those that were counted.
fn question(visit: &Visit) -> Result<GetReport> {
    let query = &visit.query;
    let [since, until] = match PERIODS.iter().find(|(word, ..)| *word == query.text("period")) {
        Some((_, days, _)) => last_days(visit, *days)?,
        None if query.all("since").chain(query.all("until")).next().is_none() => last_days(visit, USUAL_DAYS)?,
        None => [query.owned("since"), query.owned("until")],
    };
    let by = query.get("by").unwrap_or("day");
    let then_by = query.owned("then").filter(|then| then != by);
    Ok(request!(GetReport::new(), mailbox: query.owned("mailbox"), since: since, until: until,
            by: Some(by.into()), then_by: then_by))
}

pub(crate) fn csv(visit: &Visit) -> Result<Response> {
    Ok(crate::visit::download(
        "report.csv",
        visit.call(request!(question(visit)?, csv: true))?.csv.unwrap_or_default().into(),
    ))
}

fn median(durations: &Durations) -> Markup {
    plain(durations.median_seconds.map_or("–".into(), words::span))
}

fn targets_met(Figures { targets, .. }: &Figures) -> Markup {
    let count = targets.met + targets.missed;
    targets.percent.map_or(plain("–"), |percent| html! { (percent) "% " span.small { "of " (count) } })
}

fn rating(Figures { ratings, .. }: &Figures) -> Markup {
    let shown = |average: f64| html! { (format!("{average:.1}")) " " span.small { "from " (ratings.count) } };
    ratings.average.map_or(plain("–"), shown)
}

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    let question = question(visit)?;
    let mailboxes = visit.mailboxes()?;
    let field_names =
        BTreeSet::from_iter(mailboxes.iter().flat_map(|mailbox| &mailbox.fields).map(|field| &field.name));
    let fields = Vec::from_iter(field_names.into_iter().map(|name| (format!("field:{name}"), name)));
    let groupings = GROUPINGS.into_iter().chain(fields.iter().map(|(value, name)| (value.as_str(), name.as_str())));
    let [by, then_by] = [&question.by, &question.then_by].map(|it| it.as_deref().unwrap_or_default());
    let heading_of = |by| groupings.clone().find(|it| it.0 == by).map_or(by, |it| it.1);
    let headings = Vec::from_iter([by, then_by].into_iter().filter(|by| !by.is_empty()).map(heading_of));
    // The form stays, so that dates which are refused can be put right.
    let results = match visit.call(question.clone()) {
        Err(Error::Refused(refusal)) => widgets::refusal(&refusal),
        report => html! { (results(&report?, &headings, by == "day")) (newest_ratings(visit)?) },
    };
    let content = html! {
        (widgets::heading("Reports", ""))
        form.filters {
            @for (words, name, day) in [("From", "since", &question.since), ("To", "until", &question.until)] {
                label { (words) input type="date" name=(name) value=[day]; }
            }
            (widgets::select("By", "by", groupings.clone(), by))
            (widgets::select("Then by", "then", [("", "Nothing")].into_iter().chain(groupings.clone()), then_by))
            @if mailboxes.len() > 1 {
                (widgets::select(
                    "Mailbox",
                    "mailbox",
                    widgets::or_none("All", mailboxes.iter().map(|it| &it.address)),
                    visit.query.text("mailbox"),
                ))
            }
            div.actions {
                button.primary { "Show" }
                button formaction="/reports.csv" { "Download CSV" }
            }
            div.actions.periods role="group" aria-label="Period" {
                @for (word, days, name) in PERIODS {
                    @let is_shown = last_days(visit, days)? == [question.since.clone(), question.until.clone()];
                    button name="period" value=(word) aria-pressed=(is_shown) { (name) }
                }
            }
        }
        (results)
    };
    Ok(Page { title: "Reports".into(), content })
}

/// `headings` name what it is by.
fn results(report: &Report, headings: &[&str], is_by_day: bool) -> Markup {
    let whole = &report.figures;
    let tiles = [
        ("Messages received", plain(whole.received)),
        ("Cases opened", plain(whole.opened)),
        ("Cases closed", plain(whole.closed)),
        ("Open now", plain(whole.backlog)),
        ("Median first answer", median(&whole.first_response)),
        ("Median time to close", median(&whole.time_to_close)),
        ("Targets met", targets_met(whole)),
        ("Average rating", rating(whole)),
    ];
    let columns = ["Received", "Opened", "Closed", "First answer", "Time to close", "Targets met", "Rating"];
    let row = |Group { key, then_key, figures: it, .. }: &Group| {
        let counts = [it.received, it.opened, it.closed].map(plain);
        let others = [median(&it.first_response), median(&it.time_to_close), targets_met(it), rating(it)];
        let keys = [key, then_key].map(|key| html! { bdi { (key.as_deref().unwrap_or("None")) } });
        keys.into_iter().take(headings.len()).chain(counts).chain(others).collect()
    };
    let replies = report.butlers.iter().map(|it| {
        [plain(&it.butler)]
            .into_iter()
            .chain([it.proposed, it.unattended, it.released, it.edited, it.cancelled].map(plain))
            .collect()
    });
    html! {
        p.quiet { "Days are in " (report.time_zone) ". Times are in working hours, where a mailbox has them." }
        dl.tiles { @for (name, figure) in tiles { div.card { dt { (name) } dd { (figure) } } } }
        @if report.groups.is_empty() {
            (widgets::empty("Nothing happened in this period", "Choose a longer one."))
        } @else {
            @if headings.len() == 1 { (chart(&report.groups, is_by_day)) }
            (widgets::table(&[headings, &columns].concat(), report.groups.iter().map(row)))
        }
        @if !report.butlers.is_empty() {
            h2 { "Rules' replies" }
            (widgets::table(&["Rule", "Proposed", "Went by themselves", "Released", "Reworded", "Not sent"], replies))
        }
    }
}

/// Someone who may count a mailbox's cases and not read them is shown none.
fn newest_ratings(visit: &Visit) -> Result<Markup> {
    let limit = Some(budgets::REPORT_MAX_FINDINGS_SHOWN.value() as u32);
    let ratings = match visit.call(request!(RatingList::new(), mailbox: visit.query.owned("mailbox"), limit: limit)) {
        Err(Error::Refused(_)) => Vec::new(),
        page => page?.items,
    };
    let row = |it: &Rating| {
        vec![
            html! { a href={"/cases/" (it.case_id)} { "#" (it.case_number) } },
            widgets::time(visit, &it.at),
            html! { (it.score) " of 5" },
            html! { bdi { (it.comment.as_deref().unwrap_or_default()) } },
        ]
    };
    Ok(html! {
        @if !ratings.is_empty() {
            h2 { "The newest ratings, of any period" }
            (widgets::table(&["Case", "When", "Score", "Comment"], ratings.iter().map(row)))
        }
    })
}

/// Every day from the first to the last, since a report leaves out those on which nothing happened.
fn by_day(groups: &[Group]) -> Vec<(String, u64, u64)> {
    let known = std::collections::BTreeMap::from_iter(
        groups.iter().filter_map(|it| Some((it.key.as_ref()?.parse::<jiff::civil::Date>().ok()?, &it.figures))),
    );
    let days = std::iter::successors(known.keys().next().copied(), |day| {
        day.tomorrow().ok().filter(|next| known.keys().next_back() >= Some(next))
    });
    days.map(|day| {
        (
            day.strftime("%-d %b").to_string(),
            known.get(&day).map_or(0, |it| it.opened),
            known.get(&day).map_or(0, |it| it.closed),
        )
    })
    .collect()
}

/// Two bars for each group. All is in per cent, so that its text keeps its size on any screen.
fn chart(groups: &[Group], is_by_day: bool) -> Markup {
    let named = |it: &Group| {
        (
            String::from_iter(it.key.as_deref().unwrap_or("None").chars().take_while(|c| *c != '@').take(12)),
            it.figures.opened,
            it.figures.closed,
        )
    };
    let bars = if is_by_day { by_day(groups) } else { groups.iter().map(named).collect() };
    let most = bars.iter().map(|bar| bar.1.max(bar.2)).max().unwrap_or(0).max(1);
    let width = 94.0 / bars.len() as f64;
    let percent = |number: f64| format!("{number:.2}%");
    let named_every = bars.len().div_ceil(6);
    html! {
        figure.card.chart {
            figcaption { span.opened { "Opened" } span.closed { "Closed" } }
            svg role="img" aria-label="Cases opened and closed, as in the table below" width="100%" height="220" {
                @for (y, figure) in [("6%", most), ("86%", 0)] {
                    line x1="6%" x2="100%" y1=(y) y2=(y) {} text x="0" y=(y) dy="4" { (figure) }
                }
                @for (place, (name, opened, closed)) in bars.iter().enumerate() {
                    @let middle = 6.0 + width * (place as f64 + 0.5);
                    @let bar = (width * 0.38).min(5.0);
                    @for (class, count, x) in [("opened", opened, middle - bar), ("closed", closed, middle)] {
                        @let height = 80.0 * *count as f64 / most as f64;
                        rect.(class) x=(percent(x)) y=(percent(86.0 - height)) width=(percent(bar))
                            height=(percent(height))
                        {
                            title { (name) ": " (count) " " (class) }
                        }
                    }
                    @if place % named_every == 0 { text x=(percent(middle)) y="96%" text-anchor="middle" { (name) } }
                }
            }
        }
    }
}
