//! Feeds a run's journal back to the machine. Resuming a run and explaining one both start here.

use super::{
    Programs,
    journal::{self, Entry, Row},
    runs::Run,
};
use crate::{
    error::{Error, Result},
    language::{
        machine::{Inputs, Machine, Request, Yield},
        records::{Identity, Readable},
        trace::Note,
        value::Value,
    },
    store::Tx,
};
use butler_ast::Entity;
use contract::{Refusal, RunState};
use foldhash::HashMap;
use std::collections::VecDeque;

pub(super) struct Replay {
    rows: VecDeque<Row>,
    state: RunState,
    /// The step that the next new row will be.
    pub(super) step: u64,
    pub(super) spent: u64,
    /// Who held each case when the run last looked it up.
    pub(super) holders_seen: HashMap<String, Value>,
}

/// Where replaying leaves a run.
pub(super) enum Reached {
    /// The machine's own end, or a request that the journal has no answer to.
    Machine(Yield),
    Waiting,
    Refused(Refusal),
    Stopped(String),
    Diverged,
}

impl Replay {
    pub(super) fn load(tx: &Tx, programs: &Programs, run: &Run) -> Result<(Self, Inputs)> {
        let mut rows = VecDeque::from(journal::load(tx, run.id)?);
        let step = rows.len() as u64;
        let Some(Entry::Started { event }) = rows.pop_front().map(|row| row.entry) else {
            return Err(Error::damaged(run.id, "its journal has no start"));
        };
        let butler = Identity {
            id: run.butler.id.clone(),
            versionId: run.version_id.to_string(),
            name: run.butler.name.clone(),
        };
        let inputs = Inputs { event, org: programs.org(tx, run.org_seq)?, butler: butler.into_value() };
        Ok((Self { rows, state: run.state, step, spent: 0, holders_seen: HashMap::default() }, inputs))
    }

    /// Runs the machine for as long as the journal has answers.
    pub(super) fn advance(&mut self, machine: &mut Machine) -> Reached {
        loop {
            let request = match machine.advance() {
                Yield::Request(request) => request,
                end if self.rows.is_empty() || machine.is_cut_short() => return Reached::Machine(end),
                _ => return Reached::Diverged,
            };
            if let Some(reached) = self.recall(machine, request) {
                return reached;
            }
        }
    }

    /// `None` once the machine has its answer.
    fn recall(&mut self, machine: &mut Machine, request: Request) -> Option<Reached> {
        while let Some(Row { node, spent, entry }) = self.rows.pop_front() {
            let stands_here = |state| self.rows.is_empty() && self.state == state;
            if node != machine.node().id {
                return Some(Reached::Diverged);
            }
            if matches!(entry, Entry::Refused(_)) && !stands_here(RunState::Refused) {
                continue;
            }
            self.spent += spent;
            match (entry, &request) {
                (Entry::Refused(refusal), _) => {
                    machine.note(|| Note::plain(format!("refused: {}", refusal.code)));
                    return Some(Reached::Refused(refusal));
                }
                (Entry::Slept { until }, Request::Sleep { .. }) => {
                    let is_asleep = stands_here(RunState::Waiting);
                    machine
                        .note(|| Note::plain(format!("{} until {until}", if is_asleep { "sleeps" } else { "slept" })));
                    return is_asleep.then_some(Reached::Waiting);
                }
                (Entry::Held { send, reason }, Request::Propose { .. }) if self.rows.is_empty() => {
                    machine.note(|| Note::plain(format!("waits for {send}: {reason}")));
                    return Some(if self.state == RunState::Waiting { Reached::Waiting } else { Reached::Diverged });
                }
                (Entry::Held { .. }, Request::Propose { .. }) => {}
                (Entry::Stopped { reason }, Request::Propose { .. }) => {
                    machine.note(|| Note::plain(format!("the send was not let through: {reason}")));
                    return Some(Reached::Stopped(reason));
                }
                (Entry::Done { value, bytes_read, said }, _) => {
                    machine.note(|| Note { plain: String::new(), values: Some(said) });
                    self.answer(machine, &request, value, bytes_read);
                    return None;
                }
                _ => return Some(Reached::Diverged),
            }
        }
        Some(Reached::Machine(Yield::Request(request)))
    }

    pub(super) fn answer(&mut self, machine: &mut Machine, request: &Request, value: Value, bytes_read: u64) {
        if let Request::Lookup { entity: Entity::Case, id } = request {
            self.holders_seen.insert(id.clone(), value.get("assignee").cloned().unwrap_or_default());
        }
        machine.answer(value, bytes_read);
    }
}
