//! A Sorter's figures in words, for the command line and the console.

use contract::response::SorterDetail;

/// Each after its name. Those that have not been measured are left out.
pub fn figures(detail: &SorterDetail) -> Vec<(&'static str, String)> {
    let SorterDetail { sorter, from_staff, tested, choices, wrong, checks, checks_wrong, .. } = detail;
    let figures = [
        ("Examples", Some(format!("{}, with {from_staff} from staff's work", sorter.examples))),
        ("Still needed", (detail.examples_needed > 0).then(|| format!("at least {}", detail.examples_needed))),
        ("Tested on", (*tested > 0).then(|| format!("{tested}, with near-duplicates counted once"))),
        ("Right guesses", detail.guessed_percent.map(|share| format!("{share}% of the questions that have an answer"))),
        ("Would answer", Some(format!("{}% of the questions that have an answer", sorter.answered_percent))),
        ("Measured error", sorter.wrong_percent.map(|share| format!("{share}%, or {wrong} of {choices} choices"))),
        ("Bound", Some(format!("{}%", sorter.wrong_at_most_percent))),
        ("Checked by people", (*checks > 0).then(|| format!("{checks} choices, with {checks_wrong} wrong"))),
        ("Its Model's fault", detail.fault.clone()),
    ];
    figures.into_iter().filter_map(|(name, figure)| Some((name, figure?))).collect()
}
