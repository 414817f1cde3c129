//! A Butler as sentences, and as a picture.

use crate::words::capitalized;
use butler_ast::Butler;
use mailda_builder::{
    rule::{ORDERS, USUAL_PRIORITY},
    sentences::{self, Line},
};
use maud::{Markup, html};

fn lines(lines: &[Line]) -> Markup {
    html! {
        ul {
            @for line in lines {
                li { bdi { (capitalized(&line.words)) } @if !line.under.is_empty() { ":" (self::lines(&line.under)) } }
            }
        }
    }
}

/// Nothing for the usual one.
fn turn(butler: &Butler) -> String {
    let priority = butler.trigger().priority.to_string();
    match ORDERS.iter().find(|(known, _)| *known == priority) {
        _ if priority == USUAL_PRIORITY => String::new(),
        Some((_, words)) => format!(". It takes its turn {}", words.to_lowercase()),
        None => format!(". Its turn is number {priority}, where the usual one is {USUAL_PRIORITY}"),
    }
}

pub(crate) fn whole(butler: &Butler) -> Markup {
    let mut conditions = sentences::conditions(butler);
    conditions.iter_mut().skip(1).for_each(|line| line.words.insert_str(0, "and "));
    html! {
        dl.told {
            dt { "When" }
            dd {
                (capitalized(&sentences::trigger(butler)))
                span.quiet { ", in " (butler.trigger_mailboxes().join(" or ")) (turn(butler)) }
            }
            @if !conditions.is_empty() { dt { "If" } dd { (lines(&conditions)) } }
            dt { "Then" }
            dd {
                @match sentences::steps(butler) {
                    Some(steps) => (lines(&steps)),
                    None => "It has too many steps to tell here.",
                }
            }
        }
    }
}

/// Its conditions and its first steps, in one line.
pub(super) fn summary(butler: &Butler) -> String {
    let words = |line: &Line| match &line.under[..] {
        [] => line.words.clone(),
        under => format!("{}: {}", line.words, Vec::from_iter(under.iter().map(|it| &*it.words)).join(", ")),
    };
    let when = butler.trigger().when.as_deref().map(|when| format!("If {}: ", sentences::formula(when)));
    let steps = Vec::from_iter(sentences::steps(butler).unwrap_or_default().iter().map(words));
    format!("{}{}.", when.unwrap_or_default(), steps.join(". "))
}

/// `path` is the ids of the nodes that a run entered.
pub(crate) fn picture(butler: &Butler, path: &[&str]) -> Markup {
    match mailda_authoring::graph::svg(butler, path) {
        Ok(svg) => html! { figure.picture tabindex="0" { (svg) } },
        Err(_) => html! { p.quiet { "It is too large to draw here." } },
    }
}
