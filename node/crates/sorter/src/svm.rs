//! Linear support vector machines, one for each class against the rest, with the squared hinge loss. They are trained
//! by coordinate descent on the dual problem (Hsieh and others, 2008).
//!
//! Training spends its time waiting for memory. So the classes are trained in blocks, whose weights for one row fill
//! a cache line, and whose weights for all rows fit in the processor's cache.

use crate::{
    vocabulary::{Vector, Vocabulary},
    words::mix,
};
use std::array;

/// How much an example on the wrong side of the margin weighs against large weights.
const COST: f32 = 6.0;
const MOST_PASSES: u64 = 8;
/// Training ends with the first pass that gains less than this share of what all have gained.
const LEAST_GAIN: f32 = 0.05;
pub(crate) const BLOCK_CLASSES: usize = 16;

/// One number for each class of a block.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(align(64))]
struct Line([f32; BLOCK_CLASSES]);

impl Line {
    fn plus(self, other: &Self, times: f32) -> Self {
        Self(array::from_fn(|class| self.0[class] + other.0[class] * times))
    }
}

/// The weights of a block of classes, with a line for each row.
struct Block(Vec<Line>);

impl Block {
    fn new(vocabulary: &Vocabulary) -> Self {
        Self(vec![Line::default(); vocabulary.rows()])
    }

    fn scores(&self, vocabulary: &Vocabulary, vector: &Vector) -> Line {
        vocabulary.entries(vector).fold(Line::default(), |scores, (row, value)| scores.plus(&self.0[row], value))
    }

    fn add(&mut self, vocabulary: &Vocabulary, vector: &Vector, multiples: Line) {
        if multiples != Line::default() {
            let weights = &mut self.0[..];
            vocabulary.entries(vector).for_each(|(row, value)| weights[row] = weights[row].plus(&multiples, value));
        }
    }
}

pub(crate) struct Svm<'a> {
    vocabulary: &'a Vocabulary,
    classes: usize,
    blocks: Vec<Block>,
}

impl Svm<'_> {
    pub(crate) fn scores(&self, vector: &Vector) -> Vec<f32> {
        self.blocks.iter().flat_map(|block| block.scores(self.vocabulary, vector).0).take(self.classes).collect()
    }

    /// A row's weight for each class.
    pub(crate) fn weights(&self, row: usize) -> impl Iterator<Item = f32> {
        self.blocks.iter().flat_map(move |block| block.0[row].0).take(self.classes)
    }
}

/// Trains classifiers on parts of one set of examples, and keeps what is needed to make their mean.
pub(crate) struct Trainer<'a, 'e> {
    vocabulary: &'a Vocabulary,
    classes: usize,
    /// Each with its class.
    examples: &'e [(Vector, usize)],
    /// The square of each one's length.
    squares: Vec<f32>,
    /// A classifier's weights are a sum of multiples of examples. These are the multiples of all those trained so far,
    /// for each block and example.
    sums: Vec<Vec<Line>>,
    trained: usize,
}

impl<'a, 'e> Trainer<'a, 'e> {
    pub(crate) fn new(vocabulary: &'a Vocabulary, classes: usize, examples: &'e [(Vector, usize)]) -> Self {
        let square = |vector| vocabulary.entries(vector).map(|(_, value)| value * value).sum();
        let squares = examples.iter().map(|(vector, _)| square(vector)).collect();
        let sums = vec![vec![Line::default(); examples.len()]; classes.div_ceil(BLOCK_CLASSES)];
        Self { vocabulary, classes, examples, squares, sums, trained: 0 }
    }

    /// Trains on the examples at `places`.
    pub(crate) fn fit(&mut self, places: &[usize]) -> Svm<'a> {
        let mut blocks = Vec::new();
        for number in 0..self.sums.len() {
            let (block, multiples) = self.fit_block(number * BLOCK_CLASSES, places.to_vec());
            self.sums[number].iter_mut().zip(&multiples).for_each(|(sum, multiple)| *sum = sum.plus(multiple, 1.0));
            blocks.push(block);
        }
        self.trained += 1;
        Svm { vocabulary: self.vocabulary, classes: self.classes, blocks }
    }

    /// Also gives each example's multiple in the weights.
    fn fit_block(&self, first_class: usize, mut places: Vec<usize>) -> (Block, Vec<Line>) {
        let softness = 0.5 / COST;
        let mut block = Block::new(self.vocabulary);
        let mut multiples = vec![Line::default(); self.examples.len()];
        let mut total_gain = 0.0;
        for pass in 0..MOST_PASSES {
            places.sort_by_cached_key(|place| mix((pass << 32) + *place as u64));
            let mut gain = 0.0;
            for &place in &places {
                let (vector, own_class) = &self.examples[place];
                let curvature = self.squares[place] + softness;
                let scores = block.scores(self.vocabulary, vector);
                let mut changes = Line::default();
                for (lane, class) in (first_class..self.classes).take(BLOCK_CLASSES).enumerate() {
                    let sign = if class == *own_class { 1.0 } else { -1.0 };
                    let multiple = &mut multiples[place].0[lane];
                    let gradient = sign * scores.0[lane] - 1.0 + softness * multiple.abs();
                    let better = sign * (multiple.abs() - gradient / curvature).max(0.0);
                    changes.0[lane] = better - *multiple;
                    gain += curvature * changes.0[lane] * changes.0[lane];
                    *multiple = better;
                }
                block.add(self.vocabulary, vector, changes);
            }
            total_gain += gain;
            if gain <= LEAST_GAIN * total_gain {
                break;
            }
        }
        (block, multiples)
    }

    /// The mean of the classifiers that have been trained.
    pub(crate) fn mean(self) -> Svm<'a> {
        let Self { vocabulary, classes, examples, sums, trained, .. } = self;
        let block_of = |sums: Vec<Line>| {
            let mut block = Block::new(vocabulary);
            for ((vector, _), sum) in examples.iter().zip(&sums) {
                block.add(vocabulary, vector, Line::default().plus(sum, 1.0 / trained as f32));
            }
            block
        };
        Svm { vocabulary, classes, blocks: sums.into_iter().map(block_of).collect() }
    }
}
