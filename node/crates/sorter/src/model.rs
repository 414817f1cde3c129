//! A trained Sorter, as it is stored, and how it judges a question.

use crate::{
    Question,
    features::Features,
    vocabulary::{Vector, Vocabulary},
    weights::Weights,
    words::words,
};
use serde::{Deserialize, Serialize};

/// Confidence is the best answer's score, less this much of the next class's.
const RIVAL_WEIGHT: f32 = 0.5;
/// A shorter sentence says too little by itself.
const SENTENCE_WORDS: usize = 4;
/// How far another class must lead in one sentence for that to be about another matter. A statement is often only the
/// background to a question, and a second question seldom is.
const QUESTION_LEAD: f32 = 0.5;
const STATEMENT_LEAD: f32 = 1.5;

/// Sorting only adds, multiplies, divides and takes square roots, in a fixed order, so every machine agrees on it.
#[derive(Serialize, Deserialize)]
pub struct Model {
    vocabulary: Vocabulary,
    /// Whether each answer has an example. The class after them is "none of these".
    is_taught: Vec<bool>,
    weights: Weights,
    /// `None` if it is never sure.
    threshold: Option<f32>,
}

#[derive(Debug, PartialEq)]
pub struct Sorted {
    /// The places of the answers that have examples, the likeliest first.
    pub ranking: Vec<usize>,
    /// Whether it is sure of the first.
    pub is_sure: bool,
}

impl Model {
    pub(crate) fn new(vocabulary: Vocabulary, is_taught: Vec<bool>, weights: Weights, threshold: Option<f32>) -> Self {
        Self { vocabulary, is_taught, weights, threshold }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, postcard::Error> {
        postcard::to_allocvec(self)
    }

    /// From what [`Self::to_bytes`] gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, postcard::Error> {
        postcard::from_bytes(bytes)
    }

    /// Without an embedding like those of its examples, it guesses from the words and is not sure.
    pub fn sort(&self, question: &Question, embedding: &[f32]) -> Sorted {
        let judge = Judge { vocabulary: &self.vocabulary, is_taught: &self.is_taught, weights: &self.weights };
        let vector = self.vocabulary.vector(&Features::of(&words(question.as_str())), embedding);
        let (ranking, confidence) = judge.judge(question, &vector);
        let is_sure = confidence.zip(self.threshold).is_some_and(|(confidence, threshold)| confidence >= threshold);
        Sorted { ranking, is_sure }
    }
}

/// The one rule by which both a trial and a real message are judged.
pub(crate) struct Judge<'a> {
    pub(crate) vocabulary: &'a Vocabulary,
    pub(crate) is_taught: &'a [bool],
    pub(crate) weights: &'a Weights,
}

impl Judge<'_> {
    /// The ranking, and the confidence in its first answer unless that must not be chosen at all.
    pub(crate) fn judge(&self, question: &Question, vector: &Vector) -> (Vec<usize>, Option<f32>) {
        let scores = self.scores(vector);
        let mut ranking = Vec::from_iter((0..self.is_taught.len()).filter(|answer| self.is_taught[*answer]));
        ranking.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        let is_read_whole = !question.is_cut() && vector.is_whole;
        let confidence = ranking.first().filter(|_| is_read_whole).and_then(|&best| {
            let rival = best_other(&scores, best);
            let confidence = scores[best] - RIVAL_WEIGHT * rival;
            (scores[best] > rival && !self.asks_something_else(question, best)).then_some(confidence)
        });
        (ranking, confidence)
    }

    fn scores(&self, vector: &Vector) -> Vec<f32> {
        self.weights.scores(self.vocabulary.entries(vector))
    }

    /// Whether one of several sentences is plainly about another matter, which the answer would leave unanswered.
    fn asks_something_else(&self, question: &Question, answer: usize) -> bool {
        let sentences = question.sentences().map(|(sentence, is_asked)| (words(sentence), is_asked));
        let sentences = Vec::from_iter(sentences.filter(|(words, _)| words.len() >= SENTENCE_WORDS));
        let several_questions = sentences.iter().filter(|(_, is_asked)| *is_asked).count() > 1;
        sentences.len() > 1
            && sentences.iter().any(|(words, is_asked)| {
                let scores = self.scores(&self.vocabulary.vector(&Features::of(words), &[]));
                let lead = if *is_asked && several_questions { QUESTION_LEAD } else { STATEMENT_LEAD };
                best_other(&scores, answer) - scores[answer] > lead
            })
    }
}

fn best_other(scores: &[f32], class: usize) -> f32 {
    let others = scores.iter().enumerate().filter(|(other, _)| *other != class);
    others.map(|(_, score)| *score).fold(f32::MIN, f32::max)
}
