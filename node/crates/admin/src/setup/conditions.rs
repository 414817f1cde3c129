//! The "if" of a rule or a promise, as rows of controls.

use super::controls::{self, Sheet, options, row_button, select};
use crate::{widgets::hidden, words::capitalized};
use butler_ast::v2::Event;
use mailda_builder::conditions::{Condition, Conditions, FIELD, GROUP, NUMBER_FIELD, Operand, Row, SUBJECTS};
use maud::{Markup, html};

pub(super) fn section(sheet: &Sheet, conditions: &Conditions, event: Event) -> Markup {
    html! {
        section.card.stack #conditions {
            h2 { "If" }
            @if conditions.rows.is_empty() { p.quiet { "With no condition, it applies every time." } }
            (list(sheet, conditions, event, "if"))
        }
    }
}

fn list(sheet: &Sheet, conditions: &Conditions, event: Event, place: &str) -> Markup {
    let is_a_group = place != "if";
    let name = format!("{place}.match");
    let chosen = if conditions.is_any { "any" } else { "all" };
    let matches = options([("all", "All of these are true"), ("any", "Any of these is true")]);
    html! {
        @if conditions.rows.len() > 1 || is_a_group {
            div.part {
                div.inputs { (select("How many must be true", &name, matches, chosen, false)) }
                @if is_a_group { (row_button("remove", place, "×", "Remove this group")) }
            }
        } @else {
            (hidden(&name, chosen))
        }
        @for (number, row) in conditions.rows.iter().enumerate() {
            @let place = format!("{place}.{number}");
            @match row {
                Row::One(condition) => (one(sheet, condition, &place)),
                Row::Group(group) => div.group.stack role="group" aria-label="A group of conditions" {
                    (hidden(&format!("{place}.subject"), GROUP)) (list(sheet, group, event, &place))
                },
            }
        }
        @if is_a_group { (sheet.fault(place)) }
        div.actions {
            (controls::add_menu("Add a condition", place, conditions.rows.len(), &subjects(sheet, event)))
            @if !is_a_group && conditions.rows.len() < budgets::CONSOLE_MAX_FORM_ROWS.size() {
                button.link name="do" value={"add:if:" (GROUP)} { "Add a group" }
            }
        }
    }
}

fn subjects(sheet: &Sheet, event: Event) -> Vec<(&'static str, String, String)> {
    let mut entries = Vec::new();
    for subject in SUBJECTS.iter().filter(|subject| subject.suits(event)) {
        if ![FIELD, NUMBER_FIELD].contains(&subject.key) {
            entries.push((subject.group, subject.key.into(), subject.title.into()));
            continue;
        }
        let fields = sheet.desk.fields(sheet.mailboxes).into_iter();
        for (name, _) in fields.filter(|(_, field)| (field["type"] == "integer") == (subject.key == NUMBER_FIELD)) {
            entries.push((subject.group, format!("{}:{name}", subject.key), format!("{}: {name}", subject.title)));
        }
    }
    entries
}

fn one(sheet: &Sheet, condition: &Condition, place: &str) -> Markup {
    let noun = capitalized(&condition.noun());
    let name = format!("{place}.value");
    let title = format!("{noun}: value");
    let line = |example: &str| {
        html! { input name=(name) value=(condition.value) placeholder=(example) aria-label=(title) dir="auto"; }
    };
    let choices = options(condition.subject.choices());
    let tests = condition.subject.tests;
    let reshapes = tests.iter().any(|test| test.operand != condition.test.operand);
    html! {
        div.part data-row=(place) {
            (hidden(&format!("{place}.subject"), condition.subject_key()))
            div.inputs {
                span.noun aria-hidden="true" { (noun) }
                (select(&noun, &format!("{place}.test"), choices, &condition.test_key(), reshapes))
                @match condition.test.operand {
                    Operand::Nothing => {},
                    Operand::Words(example) => (line(&format!("such as: {example}"))),
                    Operand::Addresses => (line("such as: kim@example.org, lee@example.org")),
                    Operand::Domains => (line("such as: example.org, example.net")),
                    Operand::Formula => (line("such as: length(event.cc) > 2")),
                    Operand::Number => {
                        input.number name=(name) value=(condition.value) inputmode="numeric" aria-label=(title);
                    },
                    Operand::Choice(source) => {
                        (sheet.choice(&title, &name, source, &condition.field, &condition.value))
                    },
                }
            }
            (row_button("remove", place, "×", "Remove this condition"))
            @if matches!(condition.test.operand, Operand::Words(_)) && condition.test.takes_several() {
                p.hint.quiet.small { "Put commas between words or phrases. One of them is enough." }
            }
            (sheet.fault(place))
        }
    }
}
