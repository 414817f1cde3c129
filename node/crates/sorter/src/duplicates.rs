//! Finds examples that are nearly the same text. Testing a classifier on a copy of what it learned would flatter it.

use crate::words::{hash, mix};
use std::collections::HashMap;

/// Two texts are nearly the same if they share this much of all the words that either has.
const SHARED_PERCENT: usize = 80;
/// Such texts agree on all the MinHashes of some band 998 times in 1,000, and only those that do are compared.
const BANDS: u64 = 12;
const HASHES_PER_BAND: u64 = 4;
/// Each text is compared with so many others in a band at most, which keeps the work linear.
const COMPARISONS: usize = 16;

/// A text's distinct words, in order of their hashes.
pub(crate) struct WordSet(Vec<u64>);

impl WordSet {
    pub(crate) fn of(words: &[String]) -> Self {
        let mut hashes = Vec::from_iter(words.iter().map(|word| hash(word.bytes())));
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes)
    }

    fn band(&self, band: u64) -> u64 {
        let least = |seed: u64| self.0.iter().map(|word| mix(word ^ mix(seed + 1))).min().unwrap_or_default();
        (0..HASHES_PER_BAND).fold(0, |all, place| mix(all ^ least(band * HASHES_PER_BAND + place)))
    }

    fn is_near(&self, other: &Self) -> bool {
        let shared = self.0.iter().filter(|word| other.0.binary_search(word).is_ok()).count();
        shared * 100 >= (self.0.len() + other.0.len() - shared) * SHARED_PERCENT
    }
}

/// For each text, the place of the first in its group.
pub(crate) fn groups(texts: &[WordSet]) -> Vec<usize> {
    let mut parents = Vec::from_iter(0..texts.len());
    for band in 0..BANDS {
        let mut buckets = HashMap::<u64, Vec<usize>>::new();
        for (place, text) in texts.iter().enumerate() {
            let bucket = buckets.entry(text.band(band)).or_default();
            for &other in bucket.iter().rev().take(COMPARISONS) {
                let [ours, theirs] = [place, other].map(|member| root(&mut parents, member));
                if ours != theirs && text.is_near(&texts[other]) {
                    parents[ours.max(theirs)] = ours.min(theirs);
                }
            }
            bucket.push(place);
        }
    }
    (0..texts.len()).map(|place| root(&mut parents, place)).collect()
}

fn root(parents: &mut [usize], mut place: usize) -> usize {
    while parents[place] != place {
        parents[place] = parents[parents[place]];
        place = parents[place];
    }
    place
}
