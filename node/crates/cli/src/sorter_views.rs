//! Sorters, for a person.

use crate::terminal::{bold, columns, safe, yellow};
use contract::response::{SorterDetail, Sortings, Taught};

const NONE_OF_THESE: &str = "(none of these)";

pub(crate) fn taught(Taught { changed, detail, .. }: &Taught) -> String {
    format!("Examples added: {changed}\n\n{}", sorter(detail))
}

pub(crate) fn forgotten(Taught { changed, detail, .. }: &Taught) -> String {
    format!("Examples dropped: {changed}\n\n{}", sorter(detail))
}

pub(crate) fn sorter(detail: &SorterDetail) -> String {
    let figures =
        mailda_authoring::sorters::figures(detail).into_iter().map(|(name, figure)| vec![name.into(), figure]);
    let counts =
        detail.answers.iter().map(|it| (&*it.name, it.examples)).chain([(NONE_OF_THESE, detail.other_examples)]);
    let counts = counts.map(|(name, examples)| vec![name.into(), examples.to_string()]);
    let confusions = detail.confusions.iter().map(|confusion| {
        let right = confusion.right.as_deref().unwrap_or(NONE_OF_THESE);
        vec![right.into(), format!("taken for {}", confusion.guess), confusion.count.to_string()]
    });
    let section = |title, rows: Vec<Vec<String>>| {
        if rows.is_empty() { String::new() } else { format!("\n{}\n{}", bold(title), columns(&rows, "  ", false)) }
    };
    format!(
        "{}: {}\n{}{}{}",
        bold(&detail.sorter.name),
        detail.standing,
        columns(&Vec::from_iter(figures), "  ", false),
        section("Examples", counts.collect()),
        section("What it confuses", confusions.collect()),
    )
}

pub(crate) fn sortings(Sortings { items, fault, .. }: &Sortings) -> String {
    let rows = (1..).zip(items).map(|(number, sorting): (usize, _)| {
        let certainty = if sorting.choice.is_some() { "sure" } else { "not sure" };
        vec![number.to_string(), sorting.guess.as_deref().unwrap_or("(no guess)").into(), certainty.into()]
    });
    let warning = fault.as_ref().map(|fault| format!("{} {}\n", yellow("warning:"), safe(fault)));
    columns(&Vec::from_iter(rows), "", false) + &warning.unwrap_or_default()
}
