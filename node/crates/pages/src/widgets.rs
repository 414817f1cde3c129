//! The pieces that pages share. `maud` escapes every value, and the only raw HTML is what Markdown
//! becomes.

use crate::{
    fields::Fields,
    visit::{Visit, link},
    words,
    words::{Tone, capitalized, for_browser},
};
use budgets::{CONSOLE_MAX_TEXT_CHARS, CONSOLE_PREVIEW_CHARS};
use contract::{
    Refusal,
    response::{CaseSummary, Task},
};
use mailda_base::clock::Time;
use maud::{Markup, Render, html};

pub fn badge((tone, words): (Tone, &str)) -> Markup {
    html! { span.badge.(tone) { (words) } }
}

pub fn label(name: &str) -> Markup {
    html! { bdi.label { (name) } }
}

/// As short as it can be and still be clear.
pub fn when(visit: &Visit, rfc3339: &str) -> String {
    let Some(time) = Time::parse(rfc3339) else { return rfc3339.into() };
    let then = time.in_zone(&visit.zone);
    let now = visit.now.in_zone(&visit.zone);
    let form = match (then.date() == now.date(), then.year() == now.year()) {
        (true, _) => "today %H:%M",
        (_, true) => "%a %-d %b, %H:%M",
        _ => "%-d %b %Y, %H:%M",
    };
    then.strftime(form).to_string()
}

/// A text of the Node's for this user: as [`for_browser`] gives it, and with its times in their zone.
pub fn told(visit: &Visit, text: &str) -> Markup {
    sentence(&with_local_times(visit, &for_browser(text)))
}

pub fn with_local_times(visit: &Visit, text: &str) -> String {
    let in_their_zone = |word: &str| {
        let bare = word.trim_end_matches([' ', '.', ',', ':']);
        format!("{}{}", when(visit, bare), &word[bare.len()..])
    };
    text.split_inclusive(' ').map(in_their_zone).collect()
}

pub fn time(visit: &Visit, rfc3339: &str) -> Markup {
    html! {
        time datetime=(rfc3339) title=[Time::parse(rfc3339).map(|time| time.in_words(&visit.zone))] {
            (when(visit, rfc3339))
        }
    }
}

pub fn age(visit: &Visit, rfc3339: &str) -> String {
    words::span(Time::parse(rfc3339).map_or(0, |time| visit.now.since(time).as_secs()))
}

/// A colleague by the start of their address, or a Butler by its name.
pub fn person(visit: &Visit, name: &str) -> Markup {
    let short = if name == visit.user.email { "you" } else { name.split('@').next().unwrap_or(name) };
    html! { bdi title=(name) { (short) } }
}

/// The Node's own sentences, with what is between backticks as code.
pub fn sentence(text: &str) -> Markup {
    html! {
        @for (position, part) in text.split('`').enumerate() {
            @if position % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

pub fn refusal(Refusal { code, what, why, fix, .. }: &Refusal) -> Markup {
    html! {
        div.notice.bad role="alert" data-code=(code) {
            strong { (sentence(&capitalized(&for_browser(what)))) ". " }
            (sentence(&for_browser(why))) " " (sentence(&for_browser(fix)))
        }
    }
}

/// Each paragraph runs in its own direction.
pub fn text(text: &str) -> Markup {
    let end = text.char_indices().nth(CONSOLE_MAX_TEXT_CHARS.size()).map(|(end, _)| end);
    html! {
        div.text { (linked(text[..end.unwrap_or(text.len())].trim_end())) }
        @if end.is_some() { p.notice.warn { "There is more than is shown here." } }
    }
}

/// A link shows exactly where it leads.
fn linked(text: &str) -> Markup {
    html! {
        @for piece in text.split_inclusive(|c: char| c.is_whitespace() || "<>\"".contains(c)) {
            @let url = piece.trim_end_matches(|c: char| c.is_whitespace() || "<>\".,;:!?)]".contains(c));
            @if url.is_ascii() && ["https://", "http://"].iter().any(|scheme| url.starts_with(scheme)) {
                a href=(url) target="_blank" rel="noopener noreferrer" { (url) } (piece[url.len()..])
            } @else { (piece) }
        }
    }
}

/// What was typed into a form whose page cannot be shown.
pub fn unsaved_text(form: &Fields) -> Markup {
    let is_prose = |name: &str| ["body", "source"].contains(&name);
    html! {
        @for (_, typed) in form.0.iter().filter(|(name, typed)| is_prose(name) && !typed.is_empty()) {
            label { "What you wrote" textarea rows="8" readonly { "\n" (typed) } }
        }
    }
}

pub fn subject(text: &str) -> Markup {
    html! { bdi { @if text.is_empty() { "(no subject)" } @else { (text) } } }
}

pub fn case_link(case: &CaseSummary) -> Markup {
    html! {
        a href={"/cases/" (case.id)} { "#" (case.number) " " @if let Some(text) = &case.subject { (subject(text)) } }
    }
}

pub fn butler_page(name: &str, version: Option<&str>) -> String {
    link("/butler", [("name", name)].into_iter().chain(version.map(|version| ("version", version))))
}

pub fn editor_page(kind: impl ToString, name: Option<&str>) -> String {
    link("/admin/edit", [("kind", &*kind.to_string())].into_iter().chain(name.map(|name| ("name", name))))
}

pub fn heading(title: impl Render, actions: impl Render) -> Markup {
    html! { div.heading { h1 { (title) } div.actions { (actions) } } }
}

pub fn empty(heading: &str, advice: impl Render) -> Markup {
    html! { div.empty { h2 { (heading) } p { (advice) } } }
}

pub fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<Markup>>) -> Markup {
    html! {
        table {
            thead {
                tr {
                    @for heading in headings {
                        th scope="col" { @if heading.is_empty() { span.hidden { "Actions" } } (heading) }
                    }
                }
            }
            tbody {
                @for row in rows {
                    tr { @for (cell, heading) in row.iter().zip(headings) { td data-label=(heading) { (cell) } } }
                }
            }
        }
    }
}

pub fn plain(value: impl Render) -> Markup {
    value.render()
}

pub fn pager(visit: &Visit, next: Option<&str>) -> Markup {
    labelled_pager(visit, next, "← Newest", "Older →")
}

pub fn labelled_pager(visit: &Visit, next: Option<&str>, to_first: &str, to_next: &str) -> Markup {
    html! {
        @if visit.query.get("after").is_some() || next.is_some() {
            nav.pager aria-label="More" {
                @if visit.query.get("after").is_some() { a href=(visit.here_with("after", None)) { (to_first) } }
                @if next.is_some() { a href=(visit.here_with("after", next)) rel="next" { (to_next) } }
            }
        }
    }
}

/// For a page with no items, which may be one that has emptied behind others.
pub fn empty_page(visit: &Visit, heading: &str, advice: impl Render) -> Markup {
    match visit.query.get("after") {
        Some(_) => {
            empty("Nothing older", html! { a href=(visit.here_with("after", None)) { "Go back to the newest" } })
        }
        None => empty(heading, advice),
    }
}

pub fn button(class: &str, action: impl Render, words: impl Render) -> Markup {
    html! { button class=(class) name="do" value=(action) { (words) } }
}

pub fn hidden(name: &str, value: impl Render) -> Markup {
    html! { input type="hidden" name=(name) value=(value); }
}

/// A form that is one button. `seen` is the newest event of the case that it is about.
pub fn action(seen: u64, class: &str, verb: impl Render, words: impl Render) -> Markup {
    html! { form.inline method="post" { (hidden("seen", seen)) (button(class, verb, words)) } }
}

/// A form's first button is the one that Enter presses. Chromium would pass over one that is disabled.
pub fn default_button(verb: &str) -> Markup {
    html! { button.hidden name="do" value=(verb) tabindex="-1" aria-hidden="true" data-default {} }
}

/// The verb of a button that shows its page again as it was.
pub const NOTHING: &str = "nothing";

pub fn no_default_button() -> Markup {
    default_button(NOTHING)
}

pub fn first_words(text: &str) -> Markup {
    html! { span.start dir="auto" { (String::from_iter(text.chars().take(CONSOLE_PREVIEW_CHARS.size()))) } }
}

pub fn due(visit: &Visit, task: &Task) -> Markup {
    let is_overdue = !task.done && task.due_at.as_deref().and_then(Time::parse).is_some_and(|due| due <= visit.now);
    html! {
        @if let Some(due) = &task.due_at { (time(visit, due)) }
        @if is_overdue { " " (badge((words::BAD, "Overdue"))) }
    }
}

/// A line to type in, which keeps what was typed.
pub fn field(visit: &Visit, words: &str, kind: &str, name: &str, usual: &str) -> Markup {
    html! {
        label {
            (words) input type=(kind) name=(name) value=(visit.form.or(name, usual)) autocomplete="off" dir="auto";
        }
    }
}

pub fn checkbox(name: &str, value: &str, is_on: bool, words: impl Render) -> Markup {
    html! { label.tick { input type="checkbox" name=(name) value=(value) checked[is_on]; span { (words) } } }
}

/// Each option is a value and its words.
pub fn select<V: AsRef<str>, W: Render>(
    words: &str,
    name: &str,
    options: impl IntoIterator<Item = (V, W)>,
    chosen: &str,
) -> Markup {
    html! {
        label {
            span { (words) }
            select name=(name) {
                @for (value, words) in options {
                    option value=(value.as_ref()) selected[value.as_ref() == chosen] { (words) }
                }
            }
        }
    }
}

/// Options that are their own words, after one for none.
pub fn or_none<'a>(
    none: &'a str,
    options: impl IntoIterator<Item = &'a String>,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    [("", none)].into_iter().chain(options.into_iter().map(|option| (option.as_str(), option.as_str())))
}

pub fn diff(unified: &str) -> Markup {
    html! {
        pre.source tabindex="0" {
            @for line in unified.lines().skip_while(|line| !line.starts_with("@@")) {
                @if line.starts_with('+') {
                    ins { (line) }
                } @else if line.starts_with('-') {
                    del { (line) }
                } @else if line.starts_with("@@") {
                    "⋯"
                } @else {
                    (line)
                }
                "\n"
            }
        }
    }
}
