//! Feeds a run's journal back to the machine. Resuming a run and explaining one both start here.

use crate::{
    journal,
    journal::{Entry, Row},
    programs::Programs,
    runs::Run,
    values,
};
use butler_ast::host::{Effect, Entity};
use contract::{Refusal, RunState};
use foldhash::HashMap;
use mailda_base::error::{Error, Result};
use mailda_cases::{MERGED, ROUTED, SPLIT};
use mailda_language::{
    machine::{Inputs, Machine, Request, Yield},
    trace::Note,
    value::Value,
};
use mailda_store::Tx;
use runtime_ids::CaseId;
use std::collections::VecDeque;

pub(crate) struct Replay {
    history: VecDeque<Recalled>,
    is_waiting: bool,
    /// The step that the next new row will be.
    pub(crate) step: u64,
    pub(crate) spent: u64,
    pub(crate) waits: u64,
    /// How many effects have been done, which a retry does not change.
    pub(crate) effects: u64,
    /// Whether it has ever waited, for time or for a person.
    pub(crate) has_rested: bool,
    /// Whether it has waited since it last read its own case. A person's retry counts as reading it.
    pub(crate) is_out_of_date: bool,
    case: CaseId,
    /// The approval that its call waits for, with the reason.
    doubted: Option<String>,
    /// Who held each case when the run last looked it up.
    pub(crate) holders_seen: HashMap<String, Value>,
}

#[expect(clippy::large_enum_variant, reason = "nearly every one is a row")]
enum Recalled {
    Row(Row),
    /// The `org` values that a retry brought.
    Org(Value),
}

/// Where replaying leaves a run.
pub(crate) enum Reached {
    /// The machine's own end, or a request that the journal has no answer to.
    Machine(Yield),
    Waiting,
    Refused(Refusal),
    Stopped(String),
    Diverged,
}

impl Replay {
    pub(crate) fn load(tx: &Tx, programs: &Programs, run: &Run) -> Result<(Self, Inputs)> {
        Self::over(tx, programs, run, journal::load(tx, run.id)?)
    }

    /// For a run that the caller has just started with `event`. If another has gone on with it, this one is overtaken.
    pub(crate) fn from_start(tx: &Tx, programs: &Programs, run: &Run, event: Value) -> Result<(Self, Inputs)> {
        Self::over(tx, programs, run, vec![Row { node: String::new(), spent: 0, entry: Entry::Started { event } }])
    }

    fn over(tx: &Tx, programs: &Programs, run: &Run, rows: Vec<Row>) -> Result<(Self, Inputs)> {
        let mut rows = rows.into_iter();
        let step = rows.len() as u64;
        let Some(Entry::Started { event }) = rows.next().map(|row| row.entry) else {
            return Err(Error::damaged(run.id, "its journal has no start"));
        };
        let mut history = VecDeque::new();
        let mut doubted = None;
        while let Some(row) = rows.next() {
            let is_where_the_run_ended = rows.len() == 0 && run.state == RunState::Refused;
            match row.entry {
                Entry::Refused(_) if !is_where_the_run_ended => _ = history.pop_back_if(|last| call_in(last).is_some()),
                Entry::Attempted(_) => {
                    history.back_mut().and_then(call_in).into_iter().for_each(|call| call.spent += row.spent)
                }
                Entry::Doubted { approval, why } => {
                    let still_waits = rows.len() == 0 && run.reason.as_deref() == Some(crate::runs::APPROVAL_AWAITING);
                    doubted = still_waits.then(|| format!("a person to decide {approval}. {why}"));
                }
                Entry::Retried { org_seq } => history.push_back(Recalled::Org(programs.org(tx, org_seq)?)),
                _ => history.push_back(Recalled::Row(row)),
            }
        }
        let seen = event
            .get("case")
            .and_then(|case| Some((case.get("id")?.text()?.into_owned(), case.get("assignee")?.clone())));
        let inputs = Inputs {
            event,
            org: programs.org(tx, run.org_seq)?,
            butler: values::identity(&run.butler, run.version_id),
        };
        let is_waiting = run.state == RunState::Waiting;
        Ok((
            Self {
                history,
                is_waiting,
                step,
                spent: 0,
                waits: 0,
                effects: 0,
                has_rested: false,
                is_out_of_date: false,
                case: run.case_id,
                doubted,
                holders_seen: HashMap::from_iter(seen),
            },
            inputs,
        ))
    }

    /// Runs the machine for as long as the journal has answers.
    pub(crate) fn advance(&mut self, machine: &mut Machine) -> Reached {
        loop {
            self.take_up_retries(machine);
            let request = match machine.advance() {
                Yield::Request(request) if !self.history.is_empty() => request,
                yielded if self.history.is_empty() || machine.is_cut_short() => return Reached::Machine(yielded),
                _ => return Reached::Diverged,
            };
            let ended = match &request {
                Request::Wait { .. } | Request::Effect(Effect::WaitUntil { .. }) => self.recall_wait(machine),
                Request::Effect(effect) => self.recall_effect(machine, effect),
            };
            if let Some(reached) = ended {
                return reached;
            }
        }
    }

    fn take_up_retries(&mut self, machine: &mut Machine) {
        while let Some(Recalled::Org(org)) = self.history.pop_front_if(|next| matches!(next, Recalled::Org(_))) {
            machine.replace_org(org);
            self.is_out_of_date = false;
        }
    }

    /// `None` unless the next row was written at the node where the machine stands.
    fn next_entry(&mut self, machine: &Machine) -> Option<Entry> {
        let Recalled::Row(row) = self.history.pop_front()? else { return None };
        self.spent += row.spent;
        let rests = matches!(row.entry, Entry::Slept { .. } | Entry::Parked { .. } | Entry::Asked { .. });
        self.has_rested |= rests;
        self.is_out_of_date |= rests || matches!(row.entry, Entry::Called(_));
        (row.node == machine.node().id).then_some(row.entry)
    }

    fn waits_here(&self) -> bool {
        self.is_waiting && self.history.is_empty()
    }

    /// `None` if the wait is over.
    fn recall_wait(&mut self, machine: &mut Machine) -> Option<Reached> {
        match self.next_entry(machine) {
            Some(Entry::Slept { until }) => {
                self.waits += 1;
                let verb = if self.waits_here() { "sleeps" } else { "slept" };
                machine.note(|| Note::plain(format!("{verb} until {until}")));
                let is_a_stop =
                    |next: &mut Recalled| matches!(next, Recalled::Row(Row { entry: Entry::Stopped { .. }, .. }));
                match self.history.pop_front_if(is_a_stop) {
                    Some(Recalled::Row(Row { entry: Entry::Stopped { reason }, .. })) => Some(Reached::Stopped(reason)),
                    _ => self.waits_here().then_some(Reached::Waiting),
                }
            }
            Some(Entry::Stopped { reason }) => Some(Reached::Stopped(reason)),
            Some(Entry::Refused(refusal)) => Some(refused(machine, refusal)),
            _ => Some(Reached::Diverged),
        }
    }

    /// `None` once the machine has its answer.
    fn recall_effect(&mut self, machine: &mut Machine, effect: &Effect) -> Option<Reached> {
        let entry = self.next_entry(machine);
        let awaited = match &entry {
            Some(Entry::Parked { send, reason }) => Some(format!("{send}: {reason}")),
            Some(Entry::Called(call)) => {
                self.doubted.clone().or_else(|| Some(format!("the answer of `{}`", call.ask.to())))
            }
            Some(Entry::Asked { approval }) => Some(approval.to_string()),
            _ => None,
        };
        let is_a_send = matches!(entry, Some(Entry::Parked { .. }));
        let answer = match awaited {
            Some(awaited) if self.waits_here() => {
                machine.note(|| Note::plain(format!("waits for {awaited}")));
                return Some(Reached::Waiting);
            }
            Some(_) => self.next_entry(machine),
            None => entry,
        };
        match answer {
            Some(Entry::Done { value, bytes_read, said }) => {
                machine.note(|| Note { plain: String::new(), values: Some(said) });
                self.answer(machine, effect, value, bytes_read);
                None
            }
            Some(Entry::Stopped { reason }) => {
                let what = if !is_a_send || [MERGED, ROUTED, SPLIT].contains(&&*reason) {
                    "it went no further"
                } else {
                    "the send was not let through"
                };
                machine.note(|| Note::plain(format!("{what}: {reason}")));
                Some(Reached::Stopped(reason))
            }
            Some(Entry::Refused(refusal)) => Some(refused(machine, refusal)),
            _ => Some(Reached::Diverged),
        }
    }

    pub(crate) fn answer(&mut self, machine: &mut Machine, effect: &Effect, value: Value, bytes_read: u64) {
        if let Effect::Lookup { entity: Entity::Case, entity_id: id } | Effect::CaseAssign { case_id: id, .. } = effect
            && let Some(holder) = value.get("assignee")
        {
            self.holders_seen.insert(id.clone(), holder.clone());
        }
        if matches!(effect, Effect::Lookup { entity: Entity::Case, entity_id } if entity_id == self.case.as_str()) {
            self.is_out_of_date = false;
        }
        self.effects += 1;
        machine.answer(value, bytes_read);
    }
}

fn call_in(recalled: &mut Recalled) -> Option<&mut Row> {
    match recalled {
        Recalled::Row(row @ Row { entry: Entry::Called(_), .. }) => Some(row),
        _ => None,
    }
}

fn refused(machine: &mut Machine, refusal: Refusal) -> Reached {
    machine.note(|| Note::plain(format!("refused: {}", refusal.code)));
    Reached::Refused(refusal)
}
