//! Whether a Butler whose turn has come makes a run, and with what `event`.

use crate::{Programs, drive::Effort, runs::Causes, values};
use budgets::SERVE_INLINE_WORK;
use contract::Relation;
use mailda_base::error::{Error, Result};
use mailda_cases::{Case, mail::messages::Message, occasions::Occasion};
use mailda_language::{
    machine::{Inputs, Machine},
    program::Program,
    records,
    records::{Readable, Type},
    value::Value,
};
use mailda_rules::turns::Obstacle;
use mailda_store::Tx;
use mailda_versions::{Listener, StoredAst, authority::Authority};
use runtime_ids::{CaseId, MessageId};
use std::collections::BTreeMap;

/// What a journal keeps of `event` only for a Butler that may read it.
const BULKY: [&str; 4] = ["text", "new_text", "headers", "customer"];

pub(super) enum Verdict {
    Starts {
        case: CaseId,
        message: Option<MessageId>,
        causes: Causes,
        event: Value,
        is_text_cut: bool,
    },
    /// `is_a_miss` says that the event may have been the Butler's business.
    PassedOver {
        obstacle: Obstacle,
        is_a_miss: bool,
    },
}

impl From<Obstacle> for Verdict {
    fn from(obstacle: Obstacle) -> Self {
        Self::PassedOver { is_a_miss: obstacle.is_a_miss(), obstacle }
    }
}

impl Verdict {
    /// For a paused Butler, given what would have come of its turn otherwise.
    pub(super) fn but_paused(self) -> Self {
        let is_a_miss = !matches!(self, Self::PassedOver { is_a_miss: false, .. });
        Self::PassedOver { obstacle: Obstacle::Paused, is_a_miss }
    }
}

/// Judges the turns of one job, reading each message once for all of them.
pub(super) struct Judge<'a> {
    programs: &'a Programs,
    effort: Effort,
    read: Option<(Option<MessageId>, BTreeMap<String, Value>)>,
    /// Whether that message has more than was read of it.
    is_text_cut: bool,
}

impl<'a> Judge<'a> {
    pub(super) fn new(programs: &'a Programs, effort: Effort) -> Self {
        Self { programs, effort, read: None, is_text_cut: false }
    }

    /// For a Butler that the rules let start. `None` if it is too much work for a slice.
    pub(super) fn verdict(
        &mut self,
        tx: &Tx,
        listener: &Listener,
        occasion: &Occasion,
        case: Case,
        causes: Causes,
    ) -> Result<Option<Verdict>> {
        let message = occasion.message.map_or_else(|| case.newest_of_requester(tx), |id| Ok(Some(id)))?;
        let starts =
            |event, is_text_cut| Ok(Some(Verdict::Starts { case: case.id, message, causes, event, is_text_cut }));
        let ast = StoredAst::read(tx, listener.version_id)?;
        if self.effort == Effort::Slice && !self.is_light(tx, &ast, message)? {
            return Ok(None);
        }
        // A version that does not verify gets a run, which is refused where someone will see it.
        let Some(program) = self.programs.verified(&ast) else {
            return starts(Value::Null, false);
        };
        if !program.is_v1() {
            let authority = Authority {
                ceiling: program.butler.capabilities(),
                butler: &listener.butler,
                publisher: &listener.publisher,
            };
            match authority.require(tx, case.mailbox_id.as_str(), Relation::ContentRead) {
                Err(Error::Refused(refusal)) => {
                    return Ok(Some(Obstacle::NotAllowed(refusal.what).into()));
                }
                outcome => drop(outcome?),
            }
        }
        let event = self.event(tx, occasion, &case, message, &program)?;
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
            (Ok(false), Some(when)) => Ok(Some(Obstacle::WhenIsFalse(when.clone()).into())),
            _ => starts(event, self.is_text_cut),
        }
    }

    fn is_light(&self, tx: &Tx, ast: &StoredAst, message: Option<MessageId>) -> Result<bool> {
        let bytes = message.map_or(Ok(0), |id| Message::get(tx, id).map(|message| message.bytes))?;
        Ok(bytes <= SERVE_INLINE_WORK.value() && self.programs.light(ast).is_some())
    }

    fn event(
        &mut self,
        tx: &Tx,
        occasion: &Occasion,
        case: &Case,
        message: Option<MessageId>,
        program: &Program,
    ) -> Result<Value> {
        let mut fields = match self.read.as_ref().filter(|(read, _)| *read == message) {
            Some((_, fields)) => {
                let as_it_is_now = values::case_of_v2(tx, case, true)?.0.into_value();
                // One job can take the turns on several targets.
                let target = occasion.word.clone().unwrap_or_default().into_value();
                fields.clone().into_iter().chain([("case".into(), as_it_is_now), ("target".into(), target)]).collect()
            }
            None => {
                let stored = message.map(|id| Message::get(tx, id)).transpose()?;
                let (fields, is_text_cut) = values::fields_of_event(tx, occasion, case, stored)?;
                self.is_text_cut = is_text_cut;
                self.read.insert((message, fields)).1.clone()
            }
        };
        fields.retain(|name, _| match (records::Event::TYPE, records::v2::triggers_with(name)) {
            (Type::Record(older), _) if program.is_v1() => older.field(name).is_some(),
            (_, Some(triggers)) => program.butler.trigger().events.iter().any(|it| triggers.contains(it)),
            (_, None) => !BULKY.contains(&name.as_str()) || program.may_read(name),
        });
        values::null_those_of_other_triggers(&mut fields, occasion);
        if let Some(customer) = fields.get_mut("customer") {
            let stored = message.map(|id| Message::get(tx, id)).transpose()?;
            *customer = crate::customers::of(tx, case, stored.as_ref())?.into_value();
        }
        Ok(Value::object(fields))
    }
}
