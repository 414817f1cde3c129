//! Every command of the catalogue as a plain form, and the one way that any page's form runs a command.

use super::{
    layout::{Page, page},
    visit::{Visit, field, local},
    widgets::{self, plain, sentence},
};
use crate::{
    channels::{
        shown::{Shown, label},
        web::{json_items, require_few, status_of},
    },
    error::Result,
};
use axum::{
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};
use contract::{Access, Authority, CATALOGUE, Command, Input, Parameter};
use maud::{Markup, html};

/// A browser sends empty fields, CRLF line ends, and a list as one field.
fn run(visit: &Visit, command: &Command) -> Result<String> {
    let mut fields = Vec::new();
    for (key, value) in &visit.form {
        let input =
            command.parameters.iter().find(|parameter| parameter.key() == *key).map(|parameter| parameter.input);
        let values: Vec<String> = if input == Some(Input::List) {
            let items = value.split([',', '\n']);
            require_few(fields.len() + items.clone().count())?;
            items.map(|item| item.trim().into()).collect()
        } else {
            if input == Some(Input::Json) {
                require_few(json_items(value.as_bytes()))?;
            }
            vec![value.replace("\r\n", "\n")]
        };
        fields.extend(values.into_iter().filter(|value| !value.is_empty()).map(|value| (key.clone(), value)));
    }
    let mut request = command.request_from_text(fields)?;
    for nothing_ticked in command.parameters.iter().filter(|parameter| parameter.input == Input::List) {
        if request.get(nothing_ticked.key()).is_none() {
            request[nothing_ticked.key()] = serde_json::json!([]);
        }
    }
    visit.node.call_json(Some(&visit.user.email), command, request)
}

/// Runs a command for a page, and goes back to it. If it is refused, whatever was typed is kept in the plain form.
pub(super) fn act(visit: &Visit, command: &Command) -> Result<Response> {
    match run(visit, command) {
        Ok(_) => {
            let then = local(field(&visit.query, "then"));
            Ok(Redirect::to(&format!("{then}{}done={}", if then.contains('?') { '&' } else { '?' }, command.name))
                .into_response())
        }
        refused if command.parameters.iter().any(|parameter| parameter.input == Input::Prose) => {
            with_outcome(visit, command, refused)
        }
        Err(error) => Err(error),
    }
}

pub(super) fn submit(visit: &Visit, command: &Command) -> Result<Response> {
    with_outcome(visit, command, run(visit, command))
}

fn with_outcome(visit: &Visit, command: &Command, outcome: Result<String>) -> Result<Response> {
    let (status, outcome) = match outcome.map_err(status_of) {
        Ok(json) => (StatusCode::OK, html! { p.done role="status" { "Done." } (shown(&serde_json::from_str(&json)?)) }),
        Err((status, refusal)) => (status, widgets::refusal(&refusal)),
    };
    Ok((status, page(visit, &title(command), &html! { (outcome) (form(visit, command)) })).into_response())
}

fn title(command: &Command) -> String {
    command.name.replace('.', " ")
}

pub(super) fn index(visit: &Visit) -> Page {
    let offered: Vec<_> =
        CATALOGUE.iter().filter(|command| visit.user.admin || command.authority != Authority::Admin).collect();
    let noun = |command: &Command| command.name.split('.').next().unwrap_or_default();
    let content = html! {
        div.groups {
            @for group in offered.chunk_by(|a, b| noun(a) == noun(b)) {
                dl.card.entry { @for command in group { dt { a href={"/commands/" (command.name)} { (title(command)) } } dd { (sentence(command.about)) } } }
            }
        }
    };
    page(visit, "Commands", &content)
}

pub(super) fn blank(visit: &Visit, command: &Command) -> Page {
    page(visit, &title(command), &form(visit, command))
}

fn form(visit: &Visit, command: &Command) -> Markup {
    html! {
        form.card.entry.stack.plain method="post" action={"/commands/" (command.name)} {
            p { (sentence(command.about)) }
            @for parameter in command.parameters { (input(parameter, field(&visit.form, &parameter.key()))) }
            div.actions { button.primary { @if command.access == Access::Read { "Show" } @else { "Do it" } } }
        }
    }
}

fn input(parameter: &Parameter, typed: Option<&str>) -> Markup {
    let (key, required, name) = (parameter.key(), parameter.required, label(parameter.name));
    let hint = html! { span.quiet { (sentence(parameter.about)) @if parameter.input == Input::List { " Put commas between several." } } };
    html! {
        @if parameter.input == Input::Flag {
            label.tick { input type="checkbox" name=(key) value="true" checked[typed.is_some()]; (name) (hint) }
        } @else {
            label {
                span { (name) @if required { " *" } }
                @match parameter.input {
                    Input::Choice(words) => (widgets::select(&key, (!required).then_some(""), words, typed)),
                    Input::Prose | Input::Document => textarea.code[parameter.input == Input::Document] name=(key) rows="10" required[required] { "\n" (typed.unwrap_or_default()) },
                    Input::Secret => input type="password" autocomplete="off" name=(key) required[required];,
                    Input::Integer => input type="number" min="0" name=(key) value=[typed] required[required];,
                    _ => input name=(key) value=[typed] required[required];,
                }
                (hint)
            }
        }
    }
}

fn shown(value: &Shown) -> Markup {
    match (value, value.rows()) {
        (_, Some(rows)) => {
            let headings: Vec<_> = rows[0].keys().map(|key| label(key)).collect();
            widgets::table(
                &headings.iter().map(String::as_str).collect::<Vec<_>>(),
                rows.iter().map(|row| row.values().map(|cell| plain(cell.text())).collect()),
            )
        }
        (Shown::Record(fields), _) => html! {
            dl.fields { @for (key, value) in fields.iter().filter(|(key, value)| *key == "items" || !value.text().is_empty()) { dt { (label(key)) } dd { (shown(value)) } } }
        },
        (Shown::List(items), _) if items.is_empty() => plain("None."),
        _ => widgets::mail_text(&value.text()),
    }
}
