//! Turns staff's work on a case into an example for each Sorter of its mailbox, and into a check of any choice.

use crate::{choices, examples, sorters, sorters::Live, training, verdicts::History};
use budgets::EMAIL_MAX_LOOKUP_TEXT_BYTES;
use mailda_base::error::Result;
use mailda_cases::{Case, mail::messages::Message};
use mailda_directory::mailboxes::Mailbox;
use mailda_sorter::Question;
use mailda_store::{Lock, Store, Tx, jobs::Job};
use mailda_versions::frozen::{services::Service, sorters::Sorter};
use runtime_ids::CaseId;

/// Does a [`Kind::Lesson`](mailda_store::jobs::Kind::Lesson) job.
pub fn learn(store: &Store, job: &Job) -> Result {
    learn_from(store, &job.subject, None)?;
    store.write_lazily(|tx| job.dismiss(tx))
}

/// As a run's `event.subject` and `event.new_text` give it.
pub fn question_in(tx: &Tx, case: CaseId, message: &Message) -> Result<Question> {
    let (mail, text) = message.read(tx, |mail, _, parts| (mail, parts.text(EMAIL_MAX_LOOKUP_TEXT_BYTES.size()).0))?;
    Ok(Question::new(&message.subject, &mailda_desk::new_text::of(tx, case, message, &mail, &text)?))
}

/// With `catching_up`, only that Sorter learns, and the case is one from before its document.
pub(crate) fn learn_from(store: &Store, case: &str, catching_up: Option<&str>) -> Result {
    // A message can take long to read, so that is done first.
    let read = store.read(|tx| {
        let Some(lesson) = Lesson::of(tx, case, catching_up)? else { return Ok(None) };
        if catching_up.is_some() && lesson.changes(tx)?.is_empty() {
            return Ok(None);
        }
        match question_in(tx, lesson.history.case.id, &lesson.message) {
            Err(error) if error.is_damage() => Ok(None),
            question => Ok(Some((lesson.message.id, question?))),
        }
    })?;
    let Some((message, question)) = read else { return Ok(()) };
    store.write_lazily(|tx| {
        tx.lock(Lock::Sorters)?;
        let lesson = Lesson::of(tx, case, catching_up)?.filter(|lesson| lesson.message.id == message);
        lesson.map_or(Ok(()), |lesson| lesson.store(tx, &question))
    })
}

struct Lesson {
    history: History,
    message: Message,
    sorters: Vec<Sorter>,
    is_old: bool,
}

/// A Sorter, and the answer that its example is to have. The outer `None` is for no example.
type Change<'a> = (&'a str, Option<Option<String>>);

impl Lesson {
    fn of(tx: &Tx, case: &str, catching_up: Option<&str>) -> Result<Option<Self>> {
        let Some(case) = Case::find(tx, case)? else { return Ok(None) };
        let mut sorters = Sorter::all_for(tx, &Mailbox::named(tx, case.mailbox_id.as_str())?)?;
        sorters.retain(|sorter| catching_up.is_none_or(|name| sorter.name() == name));
        if sorters.is_empty() {
            return Ok(None);
        }
        let Some(history) = History::of(tx, case)? else { return Ok(None) };
        let message = Message::find(tx, history.first_message.as_str())?;
        Ok(message.map(|message| Self { history, message, sorters, is_old: catching_up.is_some() }))
    }

    fn changes(&self, tx: &Tx) -> Result<Vec<Change<'_>>> {
        let mut changes = Vec::new();
        for sorter in &self.sorters {
            let name = sorter.name();
            let wanted = self.history.verdict(sorter).filter(|it| it.is_an_example).map(|verdict| verdict.answer);
            let stored = examples::answer_to(tx, name, self.message.id)?;
            // Before staff had any of these answers, that they used none says nothing.
            let is_too_old = self.is_old
                && (&wanted, &stored) == (&Some(None), &None)
                && !examples::was_in_use_by(tx, name, self.message.received_at)?;
            changes.extend((wanted != stored && !is_too_old).then_some((name, wanted)));
        }
        Ok(changes)
    }

    fn store(self, tx: &Tx, question: &Question) -> Result {
        let example = (&self.message, self.history.case.mailbox_id, question);
        for (sorter, wanted) in self.changes(tx)? {
            match wanted {
                Some(answer) => examples::learn(tx, sorter, example, answer.as_deref())?,
                None => examples::withdraw(tx, sorter, self.message.id)?,
            }
            training::note_new_examples(tx, sorter)?;
        }
        for sorter in self.sorters {
            let verdict = self.history.verdict(&sorter).filter(|verdict| verdict.is_a_check);
            let right = verdict.as_ref().map(|verdict| verdict.answer.as_deref());
            if choices::check(tx, sorter.name(), self.message.id, right)? {
                doubt_if_contradicted(tx, &Live::of(tx, sorter)?)?;
            }
        }
        Ok(())
    }
}

/// From then on its weights are sure of nothing, and only later examples can show that it keeps its bound again.
fn doubt_if_contradicted(tx: &Tx, live: &Live) -> Result {
    let checks = choices::checks(tx, live.name(), live.state.changed_at)?;
    if !mailda_sorter::contradicts(&checks, live.document.bound()) {
        return Ok(());
    }
    sorters::note_contradiction(tx, live.name())?;
    training::schedule_now(tx, live.name())
}
