//! Linear support vector machines, one for each class against the rest, with the squared hinge loss. They are trained
//! by coordinate descent on the dual problem (Hsieh and others, 2008).
//!
//! Training spends its time waiting for memory. So the classes are trained a block at a time, whose weights for one
//! row fill a cache line, and whose weights for all rows fit in the processor's cache.

use crate::{
    vocabulary::{Vector, Vocabulary},
    weights::Weights,
    words::mix,
};
use std::array;

/// How much an example on the wrong side of the margin weighs against large weights.
const COST: f32 = 6.0;
const MOST_PASSES: u64 = 8;
/// Training ends with the first pass that gains less than this share of what all have gained.
const LEAST_GAIN: f32 = 0.02;
const BLOCK_CLASSES: usize = 16;

/// One number for each class of a block.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(align(64))]
struct Line([f32; BLOCK_CLASSES]);

impl Line {
    fn plus(self, other: &Self, times: f32) -> Self {
        Self(array::from_fn(|class| self.0[class] + other.0[class] * times))
    }
}

pub(crate) struct Svm<'a> {
    pub(crate) vocabulary: &'a Vocabulary,
    pub(crate) classes: usize,
}

impl Svm<'_> {
    /// Each example comes with its class.
    pub(crate) fn fit(&self, examples: &[(&Vector, usize)]) -> Weights {
        let mut weights = Weights::zero(self.vocabulary.rows(), self.classes);
        let mut block = vec![Line::default(); self.vocabulary.rows()];
        for first_class in (0..self.classes).step_by(BLOCK_CLASSES) {
            self.fit_block(examples, first_class, &mut block);
            for (row, line) in block.iter_mut().enumerate() {
                weights.set(row, first_class, &std::mem::take(line).0);
            }
        }
        weights
    }

    /// `block` has a line of weights for each row.
    fn fit_block(&self, examples: &[(&Vector, usize)], first_class: usize, block: &mut [Line]) {
        let softness = 0.5 / COST;
        // The weights are always the sum of these multiples of the examples.
        let mut multiples = vec![Line::default(); examples.len()];
        let mut order = Vec::from_iter(0..examples.len());
        let mut total_gain = 0.0;
        for pass in 0..MOST_PASSES {
            order.sort_by_cached_key(|place| mix((pass << 32) + *place as u64));
            let mut gain = 0.0;
            for &place in &order {
                let (vector, own_class) = examples[place];
                let entries = || self.vocabulary.entries(vector);
                let scores = entries().fold(Line::default(), |scores, (row, value)| scores.plus(&block[row], value));
                let curvature = vector.square + softness;
                let mut changes = Line::default();
                for (lane, class) in (first_class..self.classes).take(BLOCK_CLASSES).enumerate() {
                    let sign = if class == own_class { 1.0 } else { -1.0 };
                    let multiple = &mut multiples[place].0[lane];
                    let gradient = sign * scores.0[lane] - 1.0 + softness * multiple.abs();
                    let better = sign * (multiple.abs() - gradient / curvature).max(0.0);
                    changes.0[lane] = better - *multiple;
                    gain += curvature * changes.0[lane] * changes.0[lane];
                    *multiple = better;
                }
                if changes != Line::default() {
                    entries().for_each(|(row, value)| block[row] = block[row].plus(&changes, value));
                }
            }
            total_gain += gain;
            if gain <= LEAST_GAIN * total_gain {
                break;
            }
        }
    }
}
