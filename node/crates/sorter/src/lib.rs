//! Learns from examples which of some answers a message needs, and bounds how often it is wrong when it is sure. It
//! does no I/O, and the same examples always give the same result.
//!
//! A message becomes a [`Question`], without its greeting and its signature. Linear classifiers are trained on the
//! words and the parts of words in it, and on its embedding if there is one. Each example is then sorted by a
//! classifier that has not seen it, and `bound` finds from those results how confident a choice must be.

mod bound;
mod duplicates;
mod features;
mod model;
mod question;
mod svm;
#[cfg(test)]
mod tests;
mod training;
mod vocabulary;
mod weights;
mod words;

pub use bound::{choices_needed, contradicts};
pub use model::{Model, Sorted};
pub use question::Question;
pub use training::{Confusion, Example, Measured, Trained, train};
pub use words::{has_full_name, is_light_edit};
