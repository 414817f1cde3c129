//! A classifier's weights, rounded to whole numbers.

use serde::{Deserialize, Serialize};

/// Each is a multiple of this.
const UNIT: f32 = 1.0 / 512.0;

#[derive(Serialize, Deserialize)]
pub(crate) struct Weights {
    classes: usize,
    /// For each row, one for each class.
    values: Vec<i16>,
}

impl Weights {
    pub(crate) fn zero(rows: usize, classes: usize) -> Self {
        Self { classes, values: vec![0; rows * classes] }
    }

    /// Sets a row's weights from `first_class` on. Any past the last class are left out.
    pub(crate) fn set(&mut self, row: usize, first_class: usize, weights: &[f32]) {
        let values = &mut self.values[row * self.classes..][first_class..self.classes];
        for (value, weight) in values.iter_mut().zip(weights) {
            *value = (weight / UNIT + 0.5_f32.copysign(*weight)) as i16;
        }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.values.iter_mut().zip(&other.values).for_each(|(sum, value)| *sum = sum.saturating_add(*value));
    }

    /// To the nearest unit.
    pub(crate) fn divide(&mut self, by: i16) {
        self.values.iter_mut().for_each(|value| *value = value.saturating_add(value.signum() * (by / 2)) / by);
    }

    /// Each class's score for a vector, given as its rows and their values.
    pub(crate) fn scores(&self, entries: impl Iterator<Item = (usize, f32)>) -> Vec<f32> {
        let mut scores = vec![0.0; self.classes];
        entries.for_each(|(row, value)| {
            let weights = &self.values[row * self.classes..][..self.classes];
            scores.iter_mut().zip(weights).for_each(|(score, weight)| *score += f32::from(*weight) * (UNIT * value));
        });
        scores
    }
}
