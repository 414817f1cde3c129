//! How confident a choice must be for the share of wrong ones to be within a bound, and whether later checks agree.
//!
//! This is "Learn then Test" (Angelopoulos and others, arXiv 2110.01052). Thresholds are tried from the strictest with
//! an exact binomial test, and the first that fails ends the search.

use budgets::{SORTER_CONFIDENCE_PERCENT, SORTER_CONTRADICTION_ODDS};

/// With the fewest choices that can pass, one odd example would end the search. So the first threshold lets through
/// this share of the answerable examples, up to so many times the fewest.
const FIRST_PERCENT: usize = 30;
const FIRST_TIMES_NEEDED: usize = 5;
/// Each later threshold lets this much more through than the one before.
const STEP_PERCENT: usize = 3;

/// An example, as sorted by a classifier that was not trained on it.
#[derive(Clone, Copy)]
pub(crate) struct Trial {
    pub(crate) confidence: f32,
    pub(crate) is_wrong: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Threshold {
    pub(crate) confidence: f32,
    /// The trials that reach it.
    pub(crate) choices: usize,
    pub(crate) wrong: usize,
}

fn risk() -> f64 {
    1.0 - SORTER_CONFIDENCE_PERCENT.value() as f64 / 100.0
}

/// How many choices, with none wrong, show that a bound is kept. A bound is a share, such as 0.02.
pub fn choices_needed(bound: f64) -> usize {
    (risk().ln() / (1.0 - bound).ln()).ceil() as usize
}

/// The chance of at most `wrong` in `choices`, if each is wrong with the chance `rate`.
pub(crate) fn chance_of_at_most(wrong: usize, choices: usize, rate: f64) -> f64 {
    // In logarithms, since the first terms are too small for a float.
    let mut term = choices as f64 * (1.0 - rate).ln();
    let mut sum = term.exp();
    for count in 0..wrong.min(choices) {
        term += ((choices - count) as f64 / (count + 1) as f64 * rate / (1.0 - rate)).ln();
        sum += term.exp();
    }
    sum
}

/// The lowest threshold that keeps the bound. `answerable` is how many of the examples have an answer.
pub(crate) fn threshold(mut trials: Vec<Trial>, answerable: usize, bound: f64) -> Option<Threshold> {
    trials.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    let needed = choices_needed(bound);
    let mut count = (answerable * FIRST_PERCENT / 100).clamp(needed, needed * FIRST_TIMES_NEEDED);
    let mut lowest = None;
    while let Some(&Trial { confidence, .. }) = trials.get(count - 1) {
        let choices = trials.partition_point(|trial| trial.confidence >= confidence);
        let wrong = trials[..choices].iter().filter(|trial| trial.is_wrong).count();
        if chance_of_at_most(wrong, choices, bound) > risk() {
            break;
        }
        lowest = Some(Threshold { confidence, choices, wrong });
        count += (count * STEP_PERCENT).div_ceil(100);
    }
    lowest
}

/// Whether the latest of some checks, each `true` if it was wrong, are too often wrong for the bound to hold still.
pub fn contradicts(newest_first: &[bool], bound: f64) -> bool {
    let places_of_wrong = (1..).zip(newest_first).filter(|(_, is_wrong)| **is_wrong).map(|(checks, _)| checks);
    places_of_wrong.enumerate().any(|(fewer, checks)| {
        let chance_of_as_many = 1.0 - chance_of_at_most(fewer, checks, bound);
        chance_of_as_many * SORTER_CONTRADICTION_ODDS.value() as f64 <= 1.0
    })
}
