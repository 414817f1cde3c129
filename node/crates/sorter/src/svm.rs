//! Linear support vector machines, one for each class against the rest, with the squared hinge loss. They are trained
//! together by coordinate descent on the dual problem (Hsieh and others, 2008), so each example is read once for all.

use crate::{
    vocabulary::{Vector, Vocabulary},
    words::mix,
};

/// How much an example on the wrong side of the margin weighs against large weights.
const COST: f32 = 6.0;
const PASSES: u64 = 8;

/// The weights, with those of one row side by side.
pub(crate) struct Svm<'a> {
    vocabulary: &'a Vocabulary,
    classes: usize,
    pub(crate) weights: Vec<f32>,
}

impl<'a> Svm<'a> {
    pub(crate) fn new(vocabulary: &'a Vocabulary, classes: usize) -> Self {
        Self { vocabulary, classes, weights: vec![0.0; vocabulary.rows() * classes] }
    }

    pub(crate) fn scores(&self, entries: &[(usize, f32)]) -> Vec<f32> {
        let mut scores = vec![0.0; self.classes];
        for (row, value) in entries {
            let weights = &self.weights[row * self.classes..][..self.classes];
            scores.iter_mut().zip(weights).for_each(|(score, weight)| *score += weight * value);
        }
        scores
    }

    /// Adds a multiple of an example to the weights of each of some classes.
    pub(crate) fn add(&mut self, entries: &[(usize, f32)], multiples: &[(usize, f32)]) {
        for (row, value) in entries {
            let weights = &mut self.weights[row * self.classes..][..self.classes];
            multiples.iter().for_each(|(class, multiple)| weights[*class] += multiple * value);
        }
    }

    /// Trains on the examples at `places`. Gives, for each example and class, its multiple in the weights.
    pub(crate) fn fit(&mut self, examples: &[(Vector, usize)], mut places: Vec<usize>) -> Vec<f32> {
        let softness = 0.5 / COST;
        let mut multiples = vec![0.0_f32; examples.len() * self.classes];
        for pass in 0..PASSES {
            places.sort_by_cached_key(|place| mix((pass << 32) + *place as u64));
            for &place in &places {
                let (vector, own_class) = &examples[place];
                let entries = self.vocabulary.entries(vector);
                let curvature = entries.iter().map(|(_, value)| value * value).sum::<f32>() + softness;
                let mut changes = Vec::new();
                for (class, score) in self.scores(&entries).into_iter().enumerate() {
                    let sign = if class == *own_class { 1.0 } else { -1.0 };
                    let multiple = &mut multiples[place * self.classes + class];
                    let gradient = sign * score - 1.0 + softness * multiple.abs();
                    let better = sign * (multiple.abs() - gradient / curvature).max(0.0);
                    if better != *multiple {
                        changes.push((class, better - *multiple));
                        *multiple = better;
                    }
                }
                self.add(&entries, &changes);
            }
        }
        multiples
    }
}
