//! The machine. It runs a program until it needs the world, yields that request, and goes on when given the answer.
//! A live run, a resumed run, a simulation and an explanation differ only in where the answers come from.

mod operands;

pub use crate::evaluate::Inputs;
pub(crate) use crate::fault::Fault;
use crate::{
    evaluate::{Evaluator, bounded},
    fault::{Evaluated, Work},
    program::{Field, Instruction, Loop, Program},
    trace::{Note, Trace},
    value::{Nested, Value},
};
use budgets::{ENGINE_MAX_STATE_BYTES, ENGINE_MAX_WORK_PER_RUN, ENGINE_WORK_PER_NODE};
use butler_ast::{Case as SwitchCase, host::Effect, v2::TextFormat, wording::quote};
use operands::{Operands, wrong_type};
use std::sync::Arc;

/// What the machine cannot do by itself.
#[derive(Debug)]
pub enum Request {
    Wait { seconds: u64, working: bool },
    Effect(Effect),
}

#[derive(Debug)]
pub enum Yield {
    /// Wants [`Machine::answer`].
    Request(Request),
    Finished,
    Stopped {
        reason: String,
        handled: bool,
    },
    /// A `validate` did not hold.
    Refused(Box<Fault>),
    Failed(Box<Fault>),
}

/// A loop that is part-way through its list.
struct Frame<'p> {
    node: usize,
    repeat: &'p Loop,
    items: Arc<Nested<Vec<Value>>>,
    done: usize,
    collected: Vec<Value>,
    collected_bytes: u64,
    round_began: u64,
}

pub struct Machine<'p> {
    program: &'p Program,
    inputs: Inputs,
    /// The node last entered.
    node: usize,
    next: Option<usize>,
    /// Whether `trigger.when` has been tested.
    has_begun: bool,
    answer: Option<(Value, u64)>,
    frames: Vec<Frame<'p>>,
    steps: Vec<Option<Value>>,
    /// When each name was last bound, counted in bindings, so that a `map` can tell a stale value from this round's.
    bound_at: Vec<u64>,
    bindings: u64,
    state_bytes: u64,
    work: Work,
    pub trace: Option<Trace>,
}

impl<'p> Machine<'p> {
    pub fn new(program: &'p Program, inputs: Inputs) -> Self {
        let entry = program.butler.entry();
        let slots = program.slots.names.len();
        Self {
            program,
            inputs,
            node: entry,
            next: Some(entry),
            has_begun: false,
            answer: None,
            frames: Vec::new(),
            steps: vec![None; slots],
            bound_at: vec![0; slots],
            bindings: 0,
            state_bytes: 0,
            work: Work { done: 0, allowed: ENGINE_MAX_WORK_PER_RUN.value() },
            trace: None,
        }
    }

    /// Gives up sooner than a run must, for a host that will take the run elsewhere if [`Self::is_cut_short`].
    pub fn limit_work(&mut self, units: u64) {
        self.work.allowed = self.work.allowed.min(units);
    }

    pub fn is_cut_short(&self) -> bool {
        self.work.done > self.work.allowed && self.work.allowed < ENGINE_MAX_WORK_PER_RUN.value()
    }

    pub fn work_done(&self) -> u64 {
        self.work.done
    }

    /// The node last entered.
    pub fn node(&self) -> &'p butler_ast::Node {
        &self.program.butler.nodes()[self.node]
    }

    /// Its place among the Butler's nodes.
    pub fn place(&self) -> usize {
        self.node
    }

    /// Answers the last request. `bytes_read` is what the host scanned to do so, which counts as the run's work.
    pub fn answer(&mut self, value: Value, bytes_read: u64) {
        self.answer = Some((value, bytes_read));
    }

    /// Gives `org` other values from here on.
    pub fn replace_org(&mut self, org: Value) {
        self.inputs.org = org;
    }

    pub fn advance(&mut self) -> Yield {
        self.run().unwrap_or_else(Yield::Failed)
    }

    pub fn note(&mut self, describe: impl FnOnce() -> Note) {
        if let Some(trace) = &mut self.trace {
            trace.note(describe);
        }
    }

    /// Tests `trigger.when`, as a run does first of all.
    pub fn admits(&mut self) -> Evaluated<bool> {
        let Some(when) = &self.program.when else { return Ok(true) };
        if let Some(trace) = &mut self.trace {
            trace.enter(None);
        }
        let holds = self.evaluator(when).test(&when.expr)?;
        self.note(|| Note::plain(holds.to_string()));
        Ok(holds)
    }

    fn run(&mut self) -> Evaluated<Yield> {
        if !std::mem::replace(&mut self.has_begun, true) && !self.admits()? {
            return Ok(Yield::Stopped { reason: "`trigger.when` is false".into(), handled: false });
        }
        if let Some((value, bytes_read)) = self.answer.take() {
            let instruction = &self.program.operations[self.node].instruction;
            if matches!(instruction, Instruction::Effect(effect) if effect.ends_the_run) {
                return Ok(Yield::Finished);
            }
            self.work.charge(bytes_read.saturating_add(value.size()))?;
            self.complete(self.node, value)?;
        }
        loop {
            self.work.charge(ENGINE_WORK_PER_NODE.value())?;
            match self.next {
                Some(node) => {
                    if let Some(yielded) = self.enter(node)? {
                        return Ok(yielded);
                    }
                }
                None if self.frames.is_empty() => return Ok(Yield::Finished),
                None => self.next_iteration()?,
            }
        }
    }

    fn enter(&mut self, node: usize) -> Evaluated<Option<Yield>> {
        let operation = &self.program.operations[node];
        (self.node, self.next) = (node, operation.next);
        if let Some(trace) = &mut self.trace {
            trace.enter(Some(node));
        }
        let request = match &operation.instruction {
            Instruction::Join => return Ok(None),
            Instruction::Guard { when, then } => return self.guard(when, *then).map(|()| None),
            Instruction::Switch { on, cases } => return self.switch(on, cases).map(|()| None),
            Instruction::Loop(repeat) => return self.begin_loop(repeat).map(|()| None),
            Instruction::Transform(field) => {
                let value = self.value(field)?;
                self.note(|| Note::with_values("bound", value.preview()));
                return self.complete(node, value).map(|()| None);
            }
            Instruction::Validate(field, schema) => return self.validate(field, schema.as_deref()),
            Instruction::Stop { reason, handled } => {
                self.note(|| Note::plain(format!("stopped: {reason}")));
                return Ok(Some(Yield::Stopped { reason: reason.clone(), handled: *handled }));
            }
            Instruction::Wait { seconds, working } => Request::Wait { seconds: *seconds, working: *working },
            Instruction::Effect(effect) => {
                let mut effect =
                    effect.written.evaluate(&mut Operands { machine: self, fields: effect.fields.iter() })?;
                if let Effect::Draft { body, format, .. } = &mut effect
                    && let Some(markdown) = self.markdown_of_draft(node, *format)?
                {
                    (*body, *format) = (markdown, TextFormat::Markdown);
                }
                Request::Effect(effect)
            }
        };
        Ok(Some(Yield::Request(request)))
    }

    /// Its body with the formatting, if it or its Template has any.
    fn markdown_of_draft(&mut self, node: usize, format: TextFormat) -> Evaluated<Option<String>> {
        let rendered = self.program.template_of_draft(node).and_then(|slot| self.steps[slot].as_ref());
        if let Some(markdown) = rendered.and_then(|rendered| rendered.get("markdown")?.text()) {
            return Ok(Some(markdown.into()));
        }
        let body = self.program.operations[node].fields().into_iter().find(|field| field.key == "body");
        let body = body.filter(|_| format == TextFormat::Markdown);
        body.map(|body| Evaluator { trace: None, ..self.evaluator(body) }.markdown(&body.expr)).transpose()
    }

    fn guard(&mut self, when: &Field, then: Option<usize>) -> Evaluated<()> {
        let holds = self.evaluator(when).test(&when.expr)?;
        self.note(|| Note::plain(if holds { "true" } else { "false" }));
        if holds {
            self.next = then;
        }
        Ok(())
    }

    fn switch(&mut self, on: &Field, cases: &[SwitchCase]) -> Evaluated<()> {
        let text = self.text(on)?;
        self.work.charge(cases.iter().map(|case| 1 + case.equals.len().min(text.len()) as u64).sum())?;
        let matched = cases.iter().position(|case| case.equals == text);
        let taken = || matched.map_or("no case matched".into(), |position| format!("case {} matched", position + 1));
        self.note(|| Note::with_values(taken(), Value::from(text.as_str()).preview()));
        if let Some(position) = matched {
            self.next = cases[position].next;
        }
        Ok(())
    }

    fn validate(&mut self, field: &Field, schema: Option<&crate::schema::Schema>) -> Evaluated<Option<Yield>> {
        let value = self.value(field)?;
        let schema = schema.ok_or_else(|| {
            Fault::expression("the schema is not supported".into(), "Run `mailda check` on the Butler.")
        })?;
        self.work.charge(value.size().saturating_mul(schema.weight))?;
        let violation = schema.violation(&value);
        self.note(|| Note::with_values(if violation.is_none() { "fits" } else { "does not fit" }, value.preview()));
        let why = "The nodes after a `validate` assume that it held.";
        Ok(violation.map(|what| {
            Yield::Refused(Fault::new(
                "validation_failed",
                what,
                why,
                "If such mail is expected, branch on it with a `guard`.",
            ))
        }))
    }

    fn begin_loop(&mut self, repeat: &'p Loop) -> Evaluated<()> {
        let over = self.value(&repeat.over)?;
        let Value::List(items) = &over else { return Err(wrong_type(&repeat.over, &over, "a list")) };
        let count = items.members.len();
        if count as u64 > repeat.max_items {
            let what = format!("the list has {count} items, over maxItems={}", repeat.max_items);
            let why = "Processing only some would hide the rest, so none was processed.";
            return Err(Fault::new("too_many_items", what, why, "Raise `maxItems`, or guard against so long a list."));
        }
        self.note(|| Note::plain(format!("{count} of at most {} items", repeat.max_items)));
        self.track_state_size(over.size(), 0)?;
        self.frames.push(Frame {
            node: self.node,
            repeat,
            items: items.clone(),
            done: 0,
            collected: Vec::new(),
            collected_bytes: 0,
            round_began: 0,
        });
        self.next = None;
        Ok(())
    }

    /// The innermost loop has just begun, or its body has reached an end.
    fn next_iteration(&mut self) -> Evaluated<()> {
        let Some(mut frame) = self.frames.pop() else { return Ok(()) };
        self.node = frame.node;
        if let Some(slot) = frame.repeat.collect.filter(|_| frame.done > 0) {
            let value =
                self.steps[slot].clone().filter(|_| self.bound_at[slot] > frame.round_began).ok_or_else(|| {
                    let what = format!("a round ended without binding {}", quote(&self.program.slots.names[slot]));
                    Fault::expression(what, "Bind it on every path through the body.")
                })?;
            self.track_state_size(value.size(), 0)?;
            frame.collected_bytes += value.size();
            frame.collected.push(value);
        }
        let Some(item) = frame.items.members.get(frame.done).cloned() else {
            self.track_state_size(0, Value::List(frame.items).size() + frame.collected_bytes)?;
            self.next = self.program.operations[frame.node].next;
            return self.complete(frame.node, bounded(Value::list(frame.collected))?);
        };
        (frame.done, frame.round_began, self.next) = (frame.done + 1, self.bindings, Some(frame.repeat.body));
        let slot = frame.repeat.item;
        self.frames.push(frame);
        self.bind(slot, item)
    }

    fn complete(&mut self, node: usize, result: Value) -> Evaluated<()> {
        self.program.operations[node].binds.map_or(Ok(()), |slot| self.bind(slot, result))
    }

    fn bind(&mut self, slot: usize, value: Value) -> Evaluated<()> {
        self.bindings += 1;
        self.bound_at[slot] = self.bindings;
        let size = value.size();
        let replaced = self.steps[slot].replace(value);
        self.track_state_size(size, replaced.map_or(0, |old| old.size()))
    }

    fn track_state_size(&mut self, more: u64, less: u64) -> Evaluated<()> {
        self.state_bytes = self.state_bytes.saturating_add(more) - less;
        if self.state_bytes > ENGINE_MAX_STATE_BYTES.value() {
            return Err(Fault::over_budget(
                ENGINE_MAX_STATE_BYTES,
                format!("the run holds {} bytes", self.state_bytes),
            ));
        }
        Ok(())
    }

    fn evaluator<'a>(&'a mut self, field: &'a Field) -> Evaluator<'a> {
        Evaluator {
            text: &field.text,
            inputs: &self.inputs,
            steps: &self.steps,
            it: None,
            work: &mut self.work,
            trace: self.trace.as_mut(),
        }
    }

    fn value(&mut self, field: &Field) -> Evaluated<Value> {
        self.evaluator(field).value(&field.expr)
    }

    fn text(&mut self, field: &Field) -> Evaluated<String> {
        self.evaluator(field).text(&field.expr)
    }
}
