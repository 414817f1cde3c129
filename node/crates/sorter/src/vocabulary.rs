//! The features that have weights, and a text as a vector over them.

use crate::features::{FEATURES, Features};
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

/// The length of a vector's part for words, and of that for letters. An embedding's is 1.
const PART_LENGTH: f32 = 0.7;
const PART_LENGTH_BESIDE_EMBEDDING: f32 = 0.3;
const BIAS: f32 = 0.5;
/// Below 1, so that one rare word does not outweigh the rest of a sentence.
const RARITY_POWER: f32 = 0.75;

/// A classifier has a row of weights for each feature, then for each dimension of an embedding, and last for its bias.
#[derive(Serialize, Deserialize)]
pub(crate) struct Vocabulary {
    /// The commonest first, so that the weights which are read most lie together.
    features: IndexSet<u32, FixedState>,
    /// Each one's inverse document frequency.
    rarities: Vec<f32>,
    /// That of a feature which no example has.
    unknown_rarity: f32,
    /// The mean of the examples' embeddings, which is empty if they have none.
    centre: Vec<f32>,
}

/// Only the rows are kept of a text's features, which halves the memory that training takes.
pub(crate) struct Vector {
    /// For words and for letters: the rows, and what scales their rarities to the part's length.
    parts: [(Vec<u32>, f32); 2],
    embedding: Vec<f32>,
    /// Whether its text came with an embedding like those of the examples, or with none if they had none.
    pub(crate) is_whole: bool,
    /// The square of its length.
    pub(crate) square: f32,
}

impl Vocabulary {
    /// Keeps the commonest `most` features.
    pub(crate) fn of(texts: impl Iterator<Item = Features>, embeddings: &[&[f32]], most: usize) -> Self {
        let mut counts = vec![0_u16; FEATURES];
        let mut seen = Vec::new();
        let mut total = 0;
        for features in texts {
            total += 1;
            for feature in features.all() {
                let count = &mut counts[feature as usize];
                seen.extend((*count == 0).then_some(feature));
                *count = count.saturating_add(1);
            }
        }
        seen.sort_unstable_by_key(|feature| (Reverse(counts[*feature as usize]), *feature));
        // To keep only some of those that are equally rare would favour the examples that have them.
        let too_rare = seen.get(most).map_or(0, |feature| counts[*feature as usize]);
        seen.retain(|feature| counts[*feature as usize] > too_rare);
        let rarity = |count: u16| (1.0 + ((1 + total) as f32 / (1.0 + f32::from(count))).ln()).powf(RARITY_POWER);
        let mut centre = vec![0.0; embeddings.iter().map(|it| it.len()).max().unwrap_or(0)];
        for embedding in embeddings {
            let share = 1.0 / embeddings.len() as f32;
            centre.iter_mut().zip(scaled(embedding.to_vec(), share)).for_each(|(sum, value)| *sum += value);
        }
        let rarities = seen.iter().map(|feature| rarity(counts[*feature as usize])).collect();
        Self { features: IndexSet::from_iter(seen), rarities, unknown_rarity: rarity(1), centre }
    }

    pub(crate) fn rows(&self) -> usize {
        self.features.len() + self.centre.len() + 1
    }

    /// An embedding of another length than the examples' is left out.
    pub(crate) fn vector(&self, features: &Features, embedding: &[f32]) -> Vector {
        let length = if self.centre.is_empty() { PART_LENGTH } else { PART_LENGTH_BESIDE_EMBEDDING };
        let parts = [&features.of_words, &features.of_letters].map(|features| self.part(features, length));
        let is_whole = embedding.len() == self.centre.len();
        let embedding = if is_whole { self.centred(embedding) } else { Vec::new() };
        let vector = Vector { parts, embedding, is_whole, square: 0.0 };
        Vector { square: self.entries(&vector).map(|(_, value)| value * value).sum(), ..vector }
    }

    /// Some models put all texts close together, and only what sets one apart is of use.
    fn centred(&self, embedding: &[f32]) -> Vec<f32> {
        let centred = scaled(embedding.to_vec(), 1.0).into_iter().zip(&self.centre).map(|(value, mean)| value - mean);
        scaled(centred.collect(), 1.0)
    }

    /// Unknown features count towards its length, so a text that is mostly about something else scores low.
    fn part(&self, features: &[u32], length: f32) -> (Vec<u32>, f32) {
        let mut rows = Vec::from_iter(features.iter().filter_map(|it| Some(self.features.get_index_of(it)? as u32)));
        // Weights that are read in order come from memory much sooner.
        rows.sort_unstable();
        rows.shrink_to_fit();
        let known: f32 = rows.iter().map(|row| self.rarities[*row as usize]).map(|it| it * it).sum();
        let unknown = (features.len() - rows.len()) as f32 * self.unknown_rarity * self.unknown_rarity;
        (rows, length / (known + unknown).sqrt().max(1.0))
    }

    /// Each row that a vector has, with its value.
    pub(crate) fn entries(&self, vector: &Vector) -> impl Iterator<Item = (usize, f32)> {
        let rarities = &self.rarities[..];
        let of_features = vector.parts.iter().flat_map(move |&(ref rows, scale)| {
            rows.iter().map(move |row| (*row as usize, rarities[*row as usize] * scale))
        });
        let of_embedding = (self.features.len()..).zip(vector.embedding.iter().copied());
        of_features.chain(of_embedding).chain([(self.rows() - 1, BIAS)])
    }
}

fn scaled(mut vector: Vec<f32>, length: f32) -> Vec<f32> {
    let scale = length / vector.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::EPSILON);
    vector.iter_mut().for_each(|value| *value *= scale);
    vector
}
