//! Reports, as a chart with its table.

use crate::{
    files,
    visit::{Page, Visit, link},
    widgets,
    widgets::plain,
    words,
};
use axum::response::Response;
use contract::{
    request::GetReport,
    response::{Durations, Figures, Group},
};
use mailda_base::error::Result;
use maud::{Markup, html};
use std::collections::BTreeSet;

const PERIODS: [(&str, &str); 4] =
    [("7d", "Last 7 days"), ("30d", "Last 30 days"), ("90d", "Last 90 days"), ("365d", "Last year")];
const GROUPINGS: [(&str, &str); 4] = [("day", "Day"), ("assignee", "Holder"), ("label", "Label"), ("butler", "Butler")];

fn question(visit: &Visit) -> GetReport {
    let query = &visit.query;
    let since = query.get("since").unwrap_or(query.get("period").unwrap_or(PERIODS[1].0));
    request!(
        GetReport::new(),
        mailbox: query.owned("mailbox"),
        since: Some(since.into()),
        until: query.owned("until"),
        by: Some(query.get("by").unwrap_or("day").into()),
    )
}

pub(crate) fn csv(visit: &Visit) -> Result<Response> {
    Ok(files::download("report.csv", visit.call(request!(question(visit), csv: true))?.csv.unwrap_or_default().into()))
}

fn median(durations: &Durations) -> String {
    durations.median_seconds.map_or("–".into(), words::span)
}

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    let query = &visit.query;
    let mailboxes = visit.mailboxes()?;
    let report = visit.call(question(visit))?;
    let field_names =
        BTreeSet::from_iter(mailboxes.iter().flat_map(|mailbox| &mailbox.fields).map(|field| &field.name));
    let fields = Vec::from_iter(field_names.into_iter().map(|name| (format!("field:{name}"), name)));
    let groupings = GROUPINGS.into_iter().chain(fields.iter().map(|(value, name)| (value.as_str(), name.as_str())));
    let by = query.get("by").unwrap_or("day");
    let Figures { received, opened, closed, backlog, first_response, time_to_close, .. } = &report.figures;
    let heading = groupings.clone().find(|it| it.0 == by).map_or(by, |it| it.1);
    let tiles = [
        ("Messages received", received.to_string()),
        ("Cases opened", opened.to_string()),
        ("Cases closed", closed.to_string()),
        ("Open now", backlog.to_string()),
        ("Median first answer", median(first_response)),
        ("Median time to close", median(time_to_close)),
    ];
    let row = |Group { key, figures: it, .. }: &Group| {
        let figures = [
            it.received.to_string(),
            it.opened.to_string(),
            it.closed.to_string(),
            median(&it.first_response),
            median(&it.time_to_close),
        ];
        [html! { bdi { (key.as_deref().unwrap_or("None")) } }].into_iter().chain(figures.map(plain)).collect()
    };
    let replies = report.butlers.iter().map(|it| {
        [plain(&it.butler)]
            .into_iter()
            .chain([it.proposed, it.unattended, it.released, it.edited, it.cancelled].map(plain))
            .collect()
    });
    let content = html! {
        (widgets::heading(
            "Reports",
            html! {
                a.button href=(link("/reports.csv", query.0.iter().map(|(key, value)| (&**key, &**value)))) {
                    "Download CSV"
                }
            },
        ))
        form.filters {
            (widgets::select("Period", "period", PERIODS, query.get("period").unwrap_or(PERIODS[1].0)))
            @for (words, name) in [("Or from", "since"), ("To", "until")] {
                label { (words) input type="date" name=(name) value=[query.get(name)]; }
            }
            (widgets::select("By", "by", groupings, by))
            @if mailboxes.len() > 1 {
                (widgets::select(
                    "Mailbox",
                    "mailbox",
                    widgets::or_none("All", mailboxes.iter().map(|it| &it.address)),
                    query.text("mailbox"),
                ))
            }
            button { "Show" }
        }
        dl.tiles { @for (name, figure) in tiles { div.card { dt { (name) } dd { (figure) } } } }
        @if report.groups.is_empty() {
            (widgets::empty("Nothing happened in this period", "Choose a longer one."))
        } @else {
            (chart(&report.groups, by == "day"))
            (widgets::table(
                &[heading, "Received", "Opened", "Closed", "First answer", "Time to close"],
                report.groups.iter().map(row),
            ))
        }
        @if !report.butlers.is_empty() {
            h2 { "Butlers' replies" }
            (widgets::table(&["Butler", "Proposed", "Went by themselves", "Released", "Reworded", "Not sent"], replies))
        }
    };
    Ok(Page { title: "Reports".into(), content })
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
