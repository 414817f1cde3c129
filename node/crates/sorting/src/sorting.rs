//! Sorts questions with a Sorter's stored weights.

use crate::{Models, sorters::Live, weights::Summary};
use budgets::EMBEDDING_TEXTS_PER_CALL;
use contract::Refusal;
use mailda_base::error::{Error, Result};
use mailda_services::embeddings;
use mailda_sorter::{Model, Question};
use mailda_store::{Store, Tx};
use mailda_versions::frozen::{services::Service, sorters::Sorter};
use std::{sync::Arc, time::Duration};

/// All that sorting needs, so that it can be done outside the transaction that read it.
pub struct Loaded {
    live: Live,
    /// `None` until it has been trained.
    weights: Option<(Summary, Arc<Model>)>,
    /// Whether its weights were trained for what it is now.
    is_up_to_date: bool,
}

#[derive(Default)]
pub struct Sorted {
    /// The answers that have examples, the likeliest first.
    pub ranking: Vec<String>,
    pub is_sure: bool,
}

pub struct Batch {
    pub items: Vec<Sorted>,
    /// Why its Model gave no embeddings. It has then guessed from the words alone.
    pub fault: Option<Refusal>,
}

impl Sorted {
    pub fn guess(&self) -> Option<String> {
        self.ranking.first().cloned()
    }

    pub fn choice(&self) -> Option<String> {
        self.guess().filter(|_| self.is_sure)
    }
}

impl Loaded {
    pub fn new(tx: &Tx, models: &Models, sorter: Sorter) -> Result<Self> {
        let weights = Summary::find(tx, sorter.name())?.zip(models.get(tx, sorter.name())?);
        let live = Live::of(tx, sorter)?;
        let is_up_to_date = weights.as_ref().is_some_and(|(summary, _)| summary.definition == live.definition());
        Ok(Self { live, weights, is_up_to_date })
    }

    /// With no `timeout`, each call to its Model may take as long as that document says.
    pub fn sort(&self, store: &Store, questions: &[Question], timeout: Option<Duration>) -> Result<Batch> {
        let mut batch = Batch { items: Vec::new(), fault: None };
        for questions in questions.chunks(EMBEDDING_TEXTS_PER_CALL.size()) {
            let mut vectors = Vec::new();
            if batch.fault.is_none() {
                match self.embed(store, questions, timeout) {
                    Err(Error::Refused(refusal)) => batch.fault = Some(*refusal),
                    embedded => vectors = embedded?,
                }
            }
            vectors.resize(questions.len(), Vec::new());
            batch.items.extend(questions.iter().zip(&vectors).map(|(question, it)| self.sort_one(question, it)));
        }
        Ok(batch)
    }

    fn embed(&self, store: &Store, questions: &[Question], timeout: Option<Duration>) -> Result<Vec<Vec<f32>>> {
        let Some(model) = self.live.model.as_ref().filter(|_| self.is_up_to_date) else { return Ok(Vec::new()) };
        store.read(|tx| self.live.document.require_model(tx))?;
        embeddings::embed(store, model, &Vec::from_iter(questions.iter().map(Question::as_str)), timeout)
    }

    fn sort_one(&self, question: &Question, embedding: &[f32]) -> Sorted {
        let Some((summary, model)) = &self.weights else { return Sorted::default() };
        let sorted = model.sort(question, embedding);
        let mut ranking = Vec::from_iter(sorted.ranking.iter().filter_map(|it| summary.answers.0.get(*it)).cloned());
        if !self.is_up_to_date {
            let listed = self.live.document.answers();
            ranking.retain(|name| listed.contains(name));
        }
        Sorted { ranking, is_sure: sorted.is_sure && self.is_up_to_date }
    }
}
