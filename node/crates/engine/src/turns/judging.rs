//! Whether a Butler whose turn has come makes a run, and with what `event`.

use crate::{
    Programs,
    drive::Effort,
    programs::Compiled,
    values,
    values::{Arrived, Gaps},
};
use budgets::{SERVE_INLINE_TURNS, SERVE_INLINE_WORK};
use contract::Relation;
use mailda_base::error::{Error, Result};
use mailda_cases::{Case, mail::messages::Message, occasions::Occasion};
use mailda_language::{
    machine::{Inputs, Machine},
    records,
    records::{Readable, Type},
    value::Value,
};
use mailda_rules::turns::Obstacle;
use mailda_store::Tx;
use mailda_versions::{Listener, StoredAst, authority::Authority};
use runtime_ids::MessageId;
use std::{collections::BTreeMap, sync::Arc};

pub(super) enum Verdict {
    Starts {
        event: Value,
        gaps: Gaps,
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

/// An occasion at one moment. Butlers that are passed over change nothing, so their turns share it.
pub(super) struct Scene<'a> {
    occasion: &'a Occasion,
    case: &'a Case,
    pub(super) message: Option<Message>,
    org: Value,
    /// Each with the first Butler that it was made for.
    events: Vec<(Arc<Compiled>, Value)>,
}

impl<'a> Scene<'a> {
    pub(super) fn new(tx: &Tx, programs: &Programs, occasion: &'a Occasion, case: &'a Case) -> Result<Self> {
        let message = occasion.message.map_or_else(|| case.newest_of_requester(tx), |id| Ok(Some(id)))?;
        let message = message.map(|id| Message::get(tx, id)).transpose()?;
        let org = programs.org(tx, mailda_directory::org::newest_seq(tx)?)?;
        Ok(Self { occasion, case, message, org, events: Vec::new() })
    }
}

/// Judges the turns of one job, reading each message once for all of them.
pub(super) struct Judge<'a> {
    programs: &'a Programs,
    effort: Effort,
    arrived: Option<Arrived<'a>>,
    reading: Option<Reading>,
    /// What all the formulas of a slice may still spend.
    work_left: u64,
}

/// What has been read of a message.
struct Reading {
    message: Option<MessageId>,
    fields: BTreeMap<String, Value>,
    /// The fields that were left empty.
    unread: Vec<&'static str>,
    gaps: Gaps,
}

impl<'a> Judge<'a> {
    pub(super) fn new(programs: &'a Programs, effort: Effort, arrived: Option<Arrived<'a>>) -> Self {
        let work_left = SERVE_INLINE_WORK.value() * SERVE_INLINE_TURNS.value();
        Self { programs, effort, arrived, reading: None, work_left }
    }

    /// For a Butler that the rules let start. `None` if it is too much work for a slice.
    pub(super) fn verdict(&mut self, tx: &Tx, listener: &Listener, scene: &mut Scene) -> Result<Option<Verdict>> {
        let ast = StoredAst::read(tx, listener.version_id)?;
        let is_small = scene.message.as_ref().is_none_or(|message| message.bytes <= SERVE_INLINE_WORK.value());
        let program = match self.effort {
            Effort::Slice => self.programs.light(&ast).filter(|_| is_small),
            Effort::Whole => self.programs.verified(&ast),
        };
        let Some(program) = program else {
            // A version that does not verify gets a run, which is refused where someone will see it.
            let refused_later = Verdict::Starts { event: Value::Null, gaps: Gaps::default() };
            return Ok((self.effort == Effort::Whole).then_some(refused_later));
        };
        if !program.is_v1() {
            let authority = Authority {
                ceiling: program.butler.capabilities(),
                butler: &listener.butler,
                publisher: &listener.publisher,
            };
            match authority.require(tx, scene.case.mailbox_id.as_str(), Relation::ContentRead) {
                Err(Error::Refused(refusal)) => {
                    return Ok(Some(Obstacle::NotAllowed(refusal.what).into()));
                }
                outcome => drop(outcome?),
            }
        }
        let event = self.event(tx, scene, &program)?;
        let butler = values::identity(&listener.butler, listener.version_id);
        let mut machine = Machine::new(&program, Inputs { event: event.clone(), org: scene.org.clone(), butler });
        if self.effort == Effort::Slice {
            machine.limit_work(SERVE_INLINE_WORK.value().min(self.work_left));
        }
        let is_admitted = machine.admits();
        self.work_left = self.work_left.saturating_sub(machine.work_done());
        // A formula that fails gets a run too, which fails there and says why.
        Ok(match (is_admitted, &program.butler.trigger().when) {
            _ if machine.is_cut_short() => None,
            (Ok(false), Some(when)) => Some(Obstacle::WhenIsFalse(when.clone()).into()),
            _ => Some(Verdict::Starts { event, gaps: self.reading.as_ref().map(|it| it.gaps).unwrap_or_default() }),
        })
    }

    /// With the fields that this Butler can read.
    fn event(&mut self, tx: &Tx, scene: &mut Scene, program: &Arc<Compiled>) -> Result<Value> {
        let events = &program.butler.trigger().events;
        let reads_the_same = |other: &Compiled| {
            other.is_v1() == program.is_v1()
                && other.butler.trigger().events == *events
                && other.unread == program.unread
        };
        if let Some((_, event)) = scene.events.iter().find(|(other, _)| reads_the_same(other)) {
            return Ok(event.clone());
        }
        let mut fields = self.fields(tx, scene, &program.unread)?;
        fields.retain(|name, _| match (records::Event::TYPE, records::v2::triggers_with(name)) {
            (Type::Record(older), _) if program.is_v1() => older.field(name).is_some(),
            (_, Some(triggers)) => events.iter().any(|event| triggers.contains(event)),
            (_, None) => !program.unread.contains(&name.as_str()),
        });
        values::null_those_of_other_triggers(&mut fields, scene.occasion);
        if let Some(customer) = fields.get_mut("customer") {
            *customer = crate::customers::of(tx, scene.case, scene.message.as_ref())?.into_value();
        }
        let event = Value::object(fields);
        scene.events.push((program.clone(), event.clone()));
        Ok(event)
    }

    /// Those in `unread` may be empty. The message is read again only for a field that was left out before.
    fn fields(&mut self, tx: &Tx, scene: &Scene, unread: &[&'static str]) -> Result<BTreeMap<String, Value>> {
        let Scene { occasion, case, message, .. } = scene;
        let id = message.as_ref().map(|message| message.id);
        let mut unread = unread.to_vec();
        if let Some(reading) = self.reading.as_ref().filter(|reading| reading.message == id) {
            unread.retain(|field| reading.unread.contains(field));
            if unread == reading.unread {
                let mut fields = reading.fields.clone();
                fields.insert("case".into(), values::case_of_v2(tx, case, true)?.0.into_value());
                // One job can take the turns on several targets.
                fields.insert("target".into(), occasion.word.clone().unwrap_or_default().into_value());
                return Ok(fields);
            }
        }
        let source = values::Source { message: message.as_ref(), arrived: self.arrived, unread: &unread };
        let (fields, gaps) = values::fields_of_event(tx, occasion, case, source)?;
        Ok(self.reading.insert(Reading { message: id, fields, unread, gaps }).fields.clone())
    }
}
