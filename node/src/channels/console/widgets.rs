//! The pieces that pages share. `maud` escapes every value, and no page writes raw HTML.

use super::visit::{Visit, link};
use crate::{clock::Time, error::Result};
use budgets::CONSOLE_MAX_TEXT_CHARS;
use butler_ast::Butler;
use contract::{Refusal, request::MailboxList};
use maud::{Markup, html};
use std::fmt::Display;

pub(super) fn badge(state: impl Display) -> Markup {
    html! { span.badge.(state) { (state) } }
}

pub(super) fn time(visit: &Visit, rfc3339: &str) -> Markup {
    html! { time datetime=(rfc3339) { @if let Some(time) = Time::parse(rfc3339) { (time.in_words(&visit.zone)) } } }
}

/// The Node's own sentences, with what is between backticks as code.
pub(super) fn sentence(text: &str) -> Markup {
    html! { @for (position, part) in text.split('`').enumerate() { @if position % 2 == 1 { code { (part) } } @else { (part) } } }
}

pub(super) fn mail_text(text: &str) -> Markup {
    let end = text.char_indices().nth(CONSOLE_MAX_TEXT_CHARS.size()).map(|(end, _)| end);
    html! {
        div.text tabindex="0" dir="auto" { (text[..end.unwrap_or(text.len())].trim_end()) }
        @if end.is_some() { (more_than_shown()) }
    }
}

pub(super) fn more_than_shown() -> Markup {
    html! { p.warning { "There is more than is shown here." } }
}

pub(super) fn subject(text: &str) -> &str {
    if text.is_empty() { "(no subject)" } else { text }
}

pub(super) fn refusal(refusal: &Refusal) -> Markup {
    html! {
        div.refusal role="alert" {
            p { strong { (sentence(&refusal.what)) } " " code.quiet { (refusal.code) } }
            p { (sentence(&refusal.why)) }
            p { (sentence(&refusal.fix)) }
        }
    }
}

pub(super) fn empty(heading: &str, advice: &Markup) -> Markup {
    html! { div.empty { h2 { (heading) } p { (advice) } } }
}

pub(super) fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<Markup>>) -> Markup {
    html! {
        table {
            thead { tr { @for heading in headings { th scope="col" { (heading) } } } }
            tbody { @for row in rows { tr { @for (cell, heading) in row.iter().zip(headings) { td data-label=(heading) { (cell) } } } } }
        }
    }
}

pub(super) fn plain(value: impl Display) -> Markup {
    html! { (value) }
}

pub(super) fn pager(visit: &Visit, next: Option<&str>) -> Markup {
    html! {
        nav.pager aria-label="More" {
            @if visit.asked("after").is_some() { a href=(visit.here_with("after", None)) { "← Newest" } }
            @if next.is_some() { a href=(visit.here_with("after", next)) rel="next" { "Older →" } }
        }
    }
}

/// A form with one button, which runs a command and comes back.
pub(super) fn button(visit: &Visit, label: &str, class: &str, command: &str, fields: &[(&str, &str)]) -> Markup {
    html! {
        form method="post" action=(visit.action(command)) {
            @for (name, value) in fields { input type="hidden" name=(name) value=(value); }
            button class=(class) { (label) }
        }
    }
}

pub(super) fn select(
    name: &str,
    blank: Option<&str>,
    options: impl IntoIterator<Item = impl Display>,
    chosen: Option<&str>,
) -> Markup {
    html! {
        select name=(name) {
            @if let Some(blank) = blank { option value="" { (blank) } }
            @for option in options.into_iter().map(|option| option.to_string()) { option value=(option) selected[chosen == Some(&option)] { (option) } }
        }
    }
}

pub(super) fn mailboxes(visit: &Visit) -> Result<Vec<contract::response::Mailbox>> {
    let mut request = MailboxList::new();
    request.limit = Some(budgets::LIST_MAX_ITEMS.value() as u32);
    Ok(visit.call(request)?.items)
}

pub(super) fn filters(visit: &Visit, states: &[impl Display], more: &Markup) -> Result<Markup> {
    let addresses = mailboxes(visit)?.into_iter().map(|mailbox| mailbox.address);
    Ok(html! {
        form.filters method="get" action=(visit.path) {
            label { "Mailbox" (select("mailbox", Some("All"), addresses, visit.asked("mailbox").as_deref())) }
            label { "State" (select("state", Some("Any"), states, visit.asked("state").as_deref())) }
            (more)
            button { "Filter" }
        }
    })
}

pub(super) fn butler_page(name: &str, version: Option<&str>) -> String {
    link("/butlers/show", [("name", name)].into_iter().chain(version.map(|version| ("version", version))))
}

pub(super) fn butler_link(name: &str, version: u32) -> Markup {
    html! { a href=(butler_page(name, Some(&version.to_string()))) { (name) " v" (version) } }
}

pub(super) fn picture(butler: &Butler, path: &[&str]) -> Markup {
    match crate::channels::graph::svg(butler, path) {
        Ok(svg) => html! { figure.picture { (svg) } },
        Err(too_large) => html! { p.quiet { "It is too large to draw here. " (sentence(&too_large.fix)) } },
    }
}
