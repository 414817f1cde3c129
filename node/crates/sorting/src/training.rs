//! The job that keeps a Sorter's weights up with its document and its examples. It goes in steps: a batch of old
//! cases, a batch of embeddings, or at last the training itself.

use crate::{choices, examples, lessons, sorters, sorters::Live, weights, weights::Summary};
use budgets::{
    EMBEDDING_TEXTS_PER_CALL, SORTER_CASES_PER_BATCH, SORTER_FEW_EXAMPLES, SORTER_MAX_EXAMPLES, SORTER_RETRAIN_SECONDS,
    SORTER_TRAINING_LEASE_SECONDS,
};
use contract::Refusal;
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use mailda_cases::listing;
use mailda_services::embeddings;
use mailda_sorter::Trained;
use mailda_store::{
    Json, Lock, Store, Tx, jobs,
    jobs::{Job, Kind},
};
use mailda_versions::frozen::{models::Model, services::Service, sorters::Sorter};

/// For a Sorter that has just been published. It reads its mailboxes' cases again, since its answers may be new.
pub fn note_published(tx: &Tx, sorter: &Sorter) -> Result {
    let mailboxes = sorter.mailbox_ids(tx)?;
    let start = listing::id_before_newest(tx, &mailboxes, SORTER_MAX_EXAMPLES.value())?;
    sorters::set_read_after(tx, sorter.name(), Some(&start))?;
    if examples::remove_unless_from(tx, sorter.name(), &mailboxes)? {
        start_afresh(tx, sorter.name())?;
    }
    schedule_now(tx, sorter.name())
}

/// Its row in `sorters` stays, so that a training which is under way stores nothing under a new Sorter of its name.
pub fn note_retired(tx: &Tx, name: &str) -> Result {
    examples::remove_all(tx, name)?;
    choices::remove_all(tx, name)?;
    sorters::forget_contradiction(tx, name)?;
    start_afresh(tx, name)
}

pub fn schedule_now(tx: &Tx, name: &str) -> Result {
    Job::new(Kind::Train, name, None, tx.now).schedule(tx)
}

/// For when examples are gone of which no trace may stay.
pub(crate) fn start_afresh(tx: &Tx, name: &str) -> Result {
    weights::remove(tx, name)?;
    sorters::note_erasure(tx, name)?;
    schedule_now(tx, name)
}

pub(crate) fn note_new_examples(tx: &Tx, name: &str) -> Result {
    sorters::note_new_examples(tx, name)?;
    // A job that is under way sees the new revision when it ends.
    if Job::find(tx, Kind::Train, name)?.is_some() {
        return Ok(());
    }
    Job::new(Kind::Train, name, None, time_to_retrain(tx, name)?).schedule(tx)
}

fn time_to_retrain(tx: &Tx, name: &str) -> Result<Time> {
    let has_few = examples::count_up_to(tx, name, SORTER_FEW_EXAMPLES.value())? < SORTER_FEW_EXAMPLES.value();
    Ok(if has_few { tx.now } else { tx.now.plus(SORTER_RETRAIN_SECONDS.duration()) })
}

/// Keeps workers from a training that the caller is about to do.
pub(crate) fn claim(tx: &Tx, name: &str, attempts: u32) -> Result {
    let leased_until = Some(tx.now.plus(SORTER_TRAINING_LEASE_SECONDS.duration()));
    Job { leased_until, attempts, ..Job::new(Kind::Train, name, None, tx.now) }.schedule(tx)
}

/// Takes one step of a [`Kind::Train`] job.
pub fn work(store: &Store, job: &Job) -> Result {
    match step(store, &job.subject, job.attempts)? {
        Step::More => store.write_lazily(|tx| schedule_now(tx, &job.subject)),
        Step::Done => Ok(()),
    }
}

/// Takes all the steps. If its Model does not answer, that is noted, and the job goes on later.
pub fn finish(store: &Store, name: &str) -> Result {
    while step(store, name, 1)? == Step::More {}
    Ok(())
}

#[derive(PartialEq)]
enum Step {
    More,
    /// The job has been removed, or scheduled anew.
    Done,
}

fn step(store: &Store, name: &str, attempts: u32) -> Result<Step> {
    let claimed = store.write_lazily(|tx| {
        tx.lock(Lock::Sorters)?;
        let live = Live::find(tx, name)?;
        if live.is_some() { claim(tx, name, attempts) } else { jobs::remove(tx, Kind::Train, name) }.map(|()| live)
    })?;
    let Some(live) = claimed else { return Ok(Step::Done) };
    let outcome = match (&live.state.read_after, &live.model) {
        (Some(after), _) => read_old_cases(store, &live, after),
        (None, Some(model)) => embed_or_train(store, &live, model),
        (None, None) => train(store, name),
    };
    let Err(error) = outcome else { return outcome };
    let refusal = if let Error::Refused(refusal) = &error { Some(refusal) } else { None };
    store.write_lazily(|tx| {
        tx.lock(Lock::Sorters)?;
        sorters::set_fault(tx, name, refusal.map(|refusal| refusal.code.as_str()))?;
        let leased_until = Some(tx.now.plus(jobs::back_off(attempts)));
        Job { leased_until, attempts, ..Job::new(Kind::Train, name, None, tx.now) }.schedule(tx)
    })?;
    if refusal.is_some() { Ok(Step::Done) } else { Err(error) }
}

fn read_old_cases(store: &Store, live: &Live, after: &str) -> Result<Step> {
    let most = SORTER_CASES_PER_BATCH.value();
    let cases = store.read(|tx| listing::ids_after(tx, &live.document.mailbox_ids(tx)?, after, most))?;
    cases.iter().try_for_each(|case| lessons::learn_from(store, case.as_str(), Some(live.name())))?;
    store.write_lazily(|tx| {
        tx.lock(Lock::Sorters)?;
        // If it has been published again meanwhile, the reading has started again.
        let is_the_same =
            |now: &Live| now.state.read_after == live.state.read_after && now.definition() == live.definition();
        if Live::find(tx, live.name())?.as_ref().is_some_and(is_the_same) {
            sorters::set_read_after(tx, live.name(), cases.last().map(|case| case.as_str()))?;
        }
        Ok(Step::More)
    })
}

fn embed_or_train(store: &Store, live: &Live, model: &Model) -> Result<Step> {
    let embedder = live.embedder();
    let batch = store.read(|tx| examples::to_embed(tx, live.name(), &embedder, EMBEDDING_TEXTS_PER_CALL.value()))?;
    if batch.is_empty() {
        return train(store, live.name());
    }
    store.read(|tx| live.document.require_model(tx))?;
    let vectors = embed_each(store, model, &Vec::from_iter(batch.iter().map(|(_, question)| question.as_str())))?;
    store.write_lazily(|tx| {
        tx.lock(Lock::Sorters)?;
        batch
            .iter()
            .zip(&vectors)
            .try_for_each(|((id, _), vector)| examples::set_embedding(tx, id, &embedder, vector))?;
        sorters::note_new_examples(tx, live.name()).map(|()| Step::More)
    })
}

/// One text that the server will not take must not stop all training, so that one gets an empty vector.
fn embed_each(store: &Store, model: &Model, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
    const HARMLESS: &str = "Hello";
    let may_be_the_text = |refusal: &Refusal| refusal.code == embeddings::REJECTED;
    match embeddings::embed(store, model, texts, None) {
        Err(Error::Refused(refusal)) if may_be_the_text(&refusal) => {
            embeddings::embed(store, model, &[HARMLESS], None)?
        }
        outcome => return outcome,
    };
    if texts.len() == 1 {
        return Ok(vec![Vec::new()]);
    }
    let (first, second) = texts.split_at(texts.len() / 2);
    Ok([embed_each(store, model, first)?, embed_each(store, model, second)?].concat())
}

fn train(store: &Store, name: &str) -> Result<Step> {
    let read = store.read(|tx| {
        let live = Live::find(tx, name)?;
        live.map(|live| examples::for_training(tx, &live).map(|examples| (live, examples))).transpose()
    })?;
    let Some((live, (examples, unused))) = read else { return Ok(Step::More) };
    let answers = live.document.answers();
    let Trained { model, measured } = mailda_sorter::train(&examples, answers.len(), live.document.bound());
    let ciphertext = weights::seal(&store.vault, name, &model)?;
    store.write_shared(|tx| {
        tx.lock(Lock::Sorters)?;
        let revision = live.state.revision;
        let is_still_wanted = |now: &Live| {
            now.state.erased_revision <= revision
                && now.definition() == live.definition()
                && now.state.read_after.is_none()
                // An older key may have been dropped meanwhile.
                && ciphertext.starts_with(&tx.vault.newest_header())
        };
        let Some(now) = Live::find(tx, name)?.filter(is_still_wanted) else { return Ok(Step::More) };
        // Another process may have trained it on later examples.
        let is_newest = Summary::find(tx, name)?.is_none_or(|stored| stored.revision <= revision);
        if is_newest && examples.is_empty() {
            weights::remove(tx, name)?;
        } else if is_newest {
            let (answers, measured) = (Json(answers), Json(measured));
            Summary { revision, definition: live.definition(), answers, measured, trained_at: tx.now }
                .store(tx, name, ciphertext)?;
        }
        sorters::set_fault(tx, name, None)?;
        if now.state.revision > revision {
            return Job::new(Kind::Train, name, None, time_to_retrain(tx, name)?).schedule(tx).map(|()| Step::Done);
        }
        examples::remove(tx, &unused)?;
        jobs::remove(tx, Kind::Train, name).map(|()| Step::Done)
    })
}
