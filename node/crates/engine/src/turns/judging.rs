//! Whether a Butler whose turn has come makes a run, and with what `event`.

use super::Turn;
use crate::{
    Programs,
    drive::Effort,
    runs::{Causes, Run},
    values,
};
use budgets::{ENGINE_MAX_RUNS_PER_CAUSE, SERVE_INLINE_WORK};
use butler_ast::{v2::Event as Trigger, wording::quote};
use contract::{Folder, Relation};
use mailda_base::error::{Error, Result};
use mailda_cases::{Case, mail::messages::Message};
use mailda_directory::mailboxes::Mailbox;
use mailda_language::{
    machine::{Inputs, Machine},
    program::Program,
    records,
    records::{Readable, Type},
    value::Value,
};
use mailda_store::Tx;
use mailda_versions::{StoredAst, authority::Authority};
use runtime_ids::{CaseId, MessageId};
use std::collections::BTreeMap;

/// What a journal keeps of `event` only for a Butler that may read it.
const BULKY: [&str; 3] = ["text", "new_text", "headers"];

pub(super) enum Verdict {
    Starts { case: CaseId, message: Option<MessageId>, causes: Causes, event: Value },
    PassedOver(String),
}

/// Judges the turns of one job, reading each message once for all of them.
pub(super) struct Judge<'a> {
    programs: &'a Programs,
    effort: Effort,
    read: Option<(Option<MessageId>, BTreeMap<String, Value>)>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(programs: &'a Programs, effort: Effort) -> Self {
        Self { programs, effort, read: None }
    }

    /// `earlier` are the runs that the occasion has started. `None` if it is too much work for a slice.
    pub(super) fn verdict(&mut self, tx: &Tx, turn: &Turn, earlier: &[Run]) -> Result<Option<Verdict>> {
        let Turn { listener, occasion, .. } = turn;
        let (case, causes) = (Case::get(tx, occasion.case)?, Causes::of(tx, occasion.cause.as_deref())?);
        if let Some(why) = obstacle(turn, &case, &causes, earlier) {
            return Ok(Some(Verdict::PassedOver(why)));
        }
        let message = occasion.message.map_or_else(|| case.newest_of_requester(tx), |id| Ok(Some(id)))?;
        let starts = |event| Ok(Some(Verdict::Starts { case: case.id, message, causes, event }));
        let ast = StoredAst::read(tx, listener.version_id)?;
        if self.effort == Effort::Slice && !self.is_light(tx, &ast, message)? {
            return Ok(None);
        }
        // A version that does not verify gets a run, which is refused where someone will see it.
        let Some(program) = self.programs.verified(&ast) else {
            return starts(Value::Null);
        };
        if !program.is_v1() {
            let authority = Authority {
                ceiling: program.butler.capabilities(),
                butler: &listener.butler,
                publisher: &listener.publisher,
            };
            match authority.require(tx, case.mailbox_id.as_str(), Relation::ContentRead) {
                Err(Error::Refused(refusal)) => return Ok(Some(Verdict::PassedOver(refusal.what))),
                outcome => drop(outcome?),
            }
        }
        let event = self.event(tx, turn, &case, message, &program)?;
        let org = self.programs.org(tx, mailda_directory::org::newest_seq(tx)?)?;
        let inputs =
            Inputs { event: event.clone(), org, butler: values::identity(&listener.butler, listener.version_id) };
        let mut machine = Machine::new(&program, inputs);
        if self.effort == Effort::Slice {
            machine.limit_work(SERVE_INLINE_WORK.value());
        }
        // A formula that fails gets a run too, which fails there and says why.
        match (machine.admits(), &program.butler.trigger().when) {
            _ if machine.is_cut_short() => Ok(None),
            (Ok(false), Some(when)) => Ok(Some(Verdict::PassedOver(format!("its `when` was false: {}", quote(when))))),
            _ => starts(event),
        }
    }

    fn is_light(&self, tx: &Tx, ast: &StoredAst, message: Option<MessageId>) -> Result<bool> {
        let bytes = message.map_or(Ok(0), |id| Message::get(tx, id).map(|message| message.bytes))?;
        Ok(bytes <= SERVE_INLINE_WORK.value() && self.programs.light(ast).is_some())
    }

    fn event(
        &mut self,
        tx: &Tx,
        Turn { occasion, .. }: &Turn,
        case: &Case,
        message: Option<MessageId>,
        program: &Program,
    ) -> Result<Value> {
        let mut fields = match self.read.as_ref().filter(|(read, _)| *read == message) {
            Some((_, fields)) => {
                let as_it_is_now = values::fuller_case(tx, case, true)?.0.into_value();
                fields.clone().into_iter().chain([("case".into(), as_it_is_now)]).collect()
            }
            None => {
                let (mailbox, stored) = (
                    Mailbox::named(tx, case.mailbox_id.as_str())?,
                    message.map(|id| Message::get(tx, id)).transpose()?,
                );
                let word = occasion.word.clone().unwrap_or_default();
                let event = records::v2::Event {
                    actor: occasion.actor.clone(),
                    by_butler: occasion.actor.as_ref().is_some_and(|actor| !actor.contains('@')),
                    label: word.clone(),
                    routed_from: word.clone(),
                    reason: word,
                    ..values::event(tx, &mailbox, case, stored.as_ref(), occasion.is_new_case)?
                };
                let Value::Object(event) = event.into_value() else { return Ok(Value::Null) };
                self.read.insert((message, event.members.clone())).1.clone()
            }
        };
        fields.retain(|name, _| match (records::Event::TYPE, records::v2::triggers_with(name)) {
            (Type::Record(older), _) if program.is_v1() => older.field(name).is_some(),
            (_, Some(triggers)) => triggers.contains(&program.butler.trigger().event),
            (_, None) => !BULKY.contains(&name.as_str()) || program.may_read(name),
        });
        Ok(Value::object(fields))
    }
}

fn obstacle(Turn { listener, occasion, .. }: &Turn, case: &Case, causes: &Causes, earlier: &[Run]) -> Option<String> {
    let is_asked_for = occasion.trigger == Trigger::Manual.as_str();
    Some(match earlier.iter().find(|run| run.has_handled) {
        Some(run) => format!("{} had handled it", run.butler.name),
        None if case.id != occasion.case && occasion.message.is_none() => {
            "the case had been merged into another".into()
        }
        None if case.routed_to.is_some() => "the case had been routed".into(),
        None if case.folder == Folder::Quarantine && !is_asked_for => "the case was in quarantine".into(),
        None if listener.paused => "it was paused".into(),
        None if causes.butlers.contains(&listener.butler.id) => "its own run had led to this".into(),
        None if causes.count >= ENGINE_MAX_RUNS_PER_CAUSE.value() => {
            format!("one run had led to {} others, which is {ENGINE_MAX_RUNS_PER_CAUSE}", causes.count)
        }
        None => return None,
    })
}
