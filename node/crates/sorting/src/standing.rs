//! How a Sorter stands: what it has learned, how well it did, and why it only guesses if it does.

use crate::{choices, examples, sorters::Live, weights::Summary};
use contract::response::{SorterDetail, parts};
use mailda_base::error::Result;
use mailda_sorter::{Measured, choices_needed};
use mailda_store::{
    Tx,
    jobs::{Job, Kind},
};
use mailda_versions::frozen::{self, services::Service, sorters::Sorter};

pub fn of(tx: &Tx, sorter: Sorter) -> Result<SorterDetail> {
    let live = Live::of(tx, sorter)?;
    let Live { document, state, .. } = &live;
    let stored = Summary::find(tx, live.name())?;
    let trained_at = stored.as_ref().map(|stored| stored.trained_at.to_string());
    let measured = stored.filter(|stored| stored.definition == live.definition()).map(|stored| stored.measured.0);
    let is_trained = measured.is_some();
    let measured = measured.unwrap_or_default();
    let counts = examples::counts(tx, live.name())?;
    let count_of = |name: &String| counts.iter().find(|(it, ..)| it.as_ref() == Some(name)).map_or(0, |it| it.1);
    let names = document.answers();
    let examples: u64 = counts.iter().map(|(_, count, _)| count).sum();
    let checks = choices::checks(tx, live.name(), state.changed_at)?;
    let confusions = measured.confusions.iter().map(|confusion| {
        let right = confusion.right.map(|place| names[place].clone());
        parts::Confusion { right, guess: names[confusion.guess].clone(), count: confusion.count as u64 }.into()
    });
    let answerable_needed = choices_needed(document.bound()).saturating_sub(measured.answerable);
    let summary = parts::SorterSummary {
        name: live.name().into(),
        mailboxes: document.mailboxes().to_vec(),
        examples,
        can_be_sure: measured.choices > 0,
        wrong_at_most_percent: document.wrong_at_most_percent,
        answered_percent: percent(measured.choices - measured.wrong, measured.answerable).unwrap_or(0.0),
        wrong_percent: percent(measured.wrong, measured.choices),
    };
    let detail = parts::SorterDetail {
        sorter: summary.into(),
        standing: in_words(&live, (is_trained || examples == 0).then_some(&measured), answerable_needed),
        from_staff: counts.iter().map(|(.., from_staff)| from_staff).sum(),
        other_examples: examples - names.iter().map(count_of).sum::<u64>(),
        examples_needed: (answerable_needed + measured.others_needed()) as u64,
        tested: (measured.answerable + measured.others) as u64,
        guessed_percent: percent(measured.guessed, measured.answerable),
        choices: measured.choices as u64,
        wrong: measured.wrong as u64,
        checks: checks.len() as u64,
        checks_wrong: checks.iter().filter(|is_wrong| **is_wrong).count() as u64,
        changed_at: state.changed_at.map(|time| time.to_string()),
        trained_at,
        trains_at: Job::find(tx, Kind::Train, live.name())?.map(|job| job.due_at.to_string()),
        fault: state.fault.clone(),
        answers: names
            .iter()
            .map(|it| parts::SorterAnswer { name: it.clone(), examples: count_of(it) }.into())
            .collect(),
        confusions: confusions.collect(),
    };
    Ok(detail.into())
}

/// The names of those that have not been sure since checks contradicted their bound.
pub fn contradicted(tx: &Tx) -> Result<Vec<String>> {
    let all = frozen::all_live(tx, Sorter::KIND)?.into_iter().map(|sorter| of(tx, sorter));
    let is_contradicted = |detail: &SorterDetail| detail.changed_at.is_some() && !detail.sorter.can_be_sure;
    Ok(all.collect::<Result<Vec<_>>>()?.into_iter().filter(is_contradicted).map(|it| it.sorter.name).collect())
}

/// To one decimal place.
fn percent(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| (part as f64 * 1000.0 / whole as f64).round() / 10.0)
}

fn in_words(live: &Live, measured: Option<&Measured>, answerable_needed: usize) -> String {
    let bound = live.document.wrong_at_most_percent;
    let reason = match measured {
        Some(measured) if measured.choices > 0 => return format!("When it is sure, at most {bound}% is wrong."),
        None if live.state.fault.is_some() => "It cannot be trained until its Model gives embeddings.".into(),
        None => "It is yet to be trained as it now is, which `mailda serve` or `mailda work` does.".into(),
        Some(_) if answerable_needed > 0 => {
            format!("To show {bound}% it needs at least {answerable_needed} more examples of its answers.")
        }
        Some(measured) if measured.others_needed() > 0 => {
            format!("It needs {} more examples that fit none of its answers.", measured.others_needed())
        }
        Some(_) => format!(
            "Its tests do not yet show {bound}%. More examples would help, as would joining answers that it confuses."
        ),
    };
    let change = "Checks by people contradicted its bound, so it is now measured only on later examples. ";
    format!("It only guesses. {}{reason}", if live.state.changed_at.is_some() { change } else { "" })
}
