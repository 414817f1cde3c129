//! Trains a Sorter, and measures it by cross-validation.
//!
//! The examples are dealt into folds, with near-duplicates in the same one. A classifier is trained without each fold
//! and tried on it. The Sorter is the mean of those classifiers, so that every example both teaches and tests.

use crate::{
    Model, Question,
    bound::{self, Trial},
    duplicates::{self, WordSet},
    features::Features,
    model::Judge,
    svm::Svm,
    vocabulary::Vocabulary,
    weights::Weights,
    words::{hash, words},
};
use budgets::{SORTER_MAX_FEATURES, SORTER_MAX_WEIGHTS, SORTER_MIN_OTHER_EXAMPLES, SORTER_MIN_OTHER_PERCENT};
use serde::{Deserialize, Serialize};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashSet},
};

const FOLDS: u64 = 5;

#[derive(Clone)]
pub struct Example {
    pub question: Question,
    /// Empty if it has none.
    pub embedding: Vec<f32>,
    /// The place of its answer, or `None` for "none of these".
    pub answer: Option<usize>,
    /// Whether it is like the mail that comes now. One that is not still teaches, but measures nothing.
    pub is_current: bool,
}

pub struct Trained {
    pub model: Model,
    pub measured: Measured,
}

/// How it did on the current examples, with near-duplicates counted once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measured {
    /// Those that have an answer.
    pub answerable: usize,
    /// Those that fit none.
    pub others: usize,
    /// How many of the answerable ones it guessed.
    pub guessed: usize,
    /// How many of all it would have been sure of.
    pub choices: usize,
    /// How many of those choices were wrong.
    pub wrong: usize,
    /// The commonest first.
    pub confusions: Vec<Confusion>,
}

/// It preferred one answer to all else, where another or none was right.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Confusion {
    pub right: Option<usize>,
    pub guess: usize,
    pub count: usize,
}

impl Measured {
    /// How many more examples that fit none of its answers it needs before it can be sure.
    pub fn others_needed(&self) -> usize {
        let percent = SORTER_MIN_OTHER_PERCENT.size();
        let for_their_share = (self.answerable * percent).div_ceil(100 - percent);
        for_their_share.max(SORTER_MIN_OTHER_EXAMPLES.size()).saturating_sub(self.others)
    }
}

/// What a classifier that was not trained on an example made of it.
struct Outcome {
    right: Option<usize>,
    guess: Option<usize>,
    confidence: Option<f32>,
}

/// `examples` are oldest first. There are at most `sorter.max_answers` answers, and `bound` is a share such as 0.02.
pub fn train(examples: &[Example], answers: usize, bound: f64) -> Trained {
    let classes = answers + 1;
    let words_of = |example: &Example| words(example.question.as_str());
    let features_of = |example: &Example| Features::of(&words_of(example));
    let groups = duplicates::groups(&Vec::from_iter(examples.iter().map(|it| WordSet::of(&words_of(it)))));
    let fold_of = Vec::from_iter(groups.iter().map(|first| hash(examples[*first].question.as_str().bytes()) % FOLDS));
    // The newest of each group stands for it.
    let mut seen = HashSet::new();
    let tried =
        Vec::from_iter((0..examples.len()).rev().filter(|at| examples[*at].is_current && seen.insert(groups[*at])));

    let embeddings = Vec::from_iter(examples.iter().map(|example| &example.embedding[..]));
    let most_features = SORTER_MAX_FEATURES.size().min(SORTER_MAX_WEIGHTS.size() / classes);
    let vocabulary = Vocabulary::of(examples.iter().map(features_of), &embeddings, most_features);
    let vectors = Vec::from_iter(examples.iter().map(|it| vocabulary.vector(&features_of(it), &it.embedding)));
    let is_taught = Vec::from_iter((0..answers).map(|answer| examples.iter().any(|it| it.answer == Some(answer))));

    let mut outcomes = Vec::new();
    let svm = Svm { vocabulary: &vocabulary, classes };
    let mut mean = Weights::zero(vocabulary.rows(), classes);
    for fold in 0..FOLDS {
        let taught = (0..examples.len()).filter(|at| fold_of[*at] != fold);
        let weights = svm.fit(&Vec::from_iter(taught.map(|at| (&vectors[at], examples[at].answer.unwrap_or(answers)))));
        let judge = Judge { vocabulary: &vocabulary, is_taught: &is_taught, weights: &weights };
        for &at in tried.iter().filter(|at| fold_of[**at] == fold) {
            let (ranking, confidence) = judge.judge(&examples[at].question, &vectors[at]);
            outcomes.push(Outcome { right: examples[at].answer, guess: ranking.first().copied(), confidence });
        }
        mean.add(&weights);
    }
    mean.divide(FOLDS as i16);

    let (measured, threshold) = measure(&outcomes, bound);
    Trained { model: Model::new(vocabulary, is_taught, mean, threshold), measured }
}

fn measure(outcomes: &[Outcome], bound: f64) -> (Measured, Option<f32>) {
    let answerable = outcomes.iter().filter(|outcome| outcome.right.is_some()).count();
    let mut measured = Measured {
        answerable,
        others: outcomes.len() - answerable,
        guessed: outcomes.iter().filter(|it| it.right.is_some() && it.guess == it.right).count(),
        confusions: confusions(outcomes),
        ..Measured::default()
    };
    let trial = |it: &Outcome| Some(Trial { confidence: it.confidence?, is_wrong: it.guess != it.right });
    let threshold = bound::threshold(outcomes.iter().filter_map(trial).collect(), answerable, bound);
    let Some(threshold) = threshold.filter(|_| measured.others_needed() == 0) else { return (measured, None) };
    measured.choices = threshold.choices;
    measured.wrong = threshold.wrong;
    (measured, Some(threshold.confidence))
}

fn confusions(outcomes: &[Outcome]) -> Vec<Confusion> {
    let mut counts = BTreeMap::new();
    for outcome in outcomes.iter().filter(|it| it.confidence.is_some() && it.guess != it.right) {
        outcome.guess.into_iter().for_each(|guess| *counts.entry((outcome.right, guess)).or_default() += 1);
    }
    let mut all = Vec::from_iter(counts.into_iter().map(|((right, guess), count)| Confusion { right, guess, count }));
    all.sort_by_key(|confusion| Reverse(confusion.count));
    all.truncate(budgets::SORTER_CONFUSIONS_SHOWN.size());
    all
}
