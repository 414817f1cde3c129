//! What a classifier sees of a text: its words, its pairs of words, and the runs of letters in each word.

use crate::words::{hash, mix};
use std::ops::RangeInclusive;

/// Features are numbered by their hashes, below this. A rare collision costs less than keeping their texts would.
pub(crate) const FEATURES: usize = 1 << 24;
/// Each word is paired with so many after it, each cut to so many letters.
const NEARBY_WORDS: usize = 8;
const STEM_LETTERS: usize = 5;
const RUN_LETTERS: RangeInclusive<usize> = 2..=4;

/// The two kinds are scaled apart, since a text has far more runs of letters than words.
pub(crate) struct Features {
    pub(crate) of_words: Vec<u32>,
    pub(crate) of_letters: Vec<u32>,
}

impl Features {
    pub(crate) fn of(words: &[String]) -> Self {
        let hashes = Vec::from_iter(words.iter().map(|word| hash(word.bytes())));
        let neighbours = hashes.windows(2).map(|pair| mix(pair[0].rotate_left(1) ^ pair[1]));
        let stem_bytes = |word: &str| word.chars().take(STEM_LETTERS).map(char::len_utf8).sum();
        let stems = Vec::from_iter(words.iter().map(|word| hash(word.bytes().take(stem_bytes(word)))));
        // In either order, as "card lost" and "lost my card".
        let nearby = stems.iter().enumerate().flat_map(|(at, first)| {
            stems[at + 1..].iter().take(NEARBY_WORDS).map(move |second| mix(first.wrapping_add(*second)))
        });
        Self {
            of_words: numbered(hashes.iter().copied().chain(neighbours).chain(nearby)),
            of_letters: numbered(runs_of_letters(words).into_iter()),
        }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = u32> {
        self.of_words.iter().chain(&self.of_letters).copied()
    }
}

/// They match a word's other forms, its misspellings and the parts of a compound.
fn runs_of_letters(words: &[String]) -> Vec<u64> {
    let mut runs = Vec::new();
    let mut starts = Vec::new();
    for word in words {
        let padded = [" ", word, " "].concat();
        starts.clear();
        starts.extend(padded.char_indices().map(|(at, _)| at).chain([padded.len()]));
        for length in RUN_LETTERS {
            let bytes = starts.windows(length + 1).map(|run| &padded.as_bytes()[run[0]..run[length]]);
            runs.extend(bytes.map(|run| !hash(run.iter().copied())));
        }
    }
    runs
}

/// Each once, since saying a word again says little more.
fn numbered(hashes: impl Iterator<Item = u64>) -> Vec<u32> {
    let mut numbers = Vec::from_iter(hashes.map(|hash| (hash % FEATURES as u64) as u32));
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}
