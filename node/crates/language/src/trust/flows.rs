//! Where values can go in a program: a graph, as large as the program, from what strangers write to each field.
//!
//! A name is one vertex however often it is bound, so it is as untrusted as its worst.

use crate::{
    expression::{Expr, Form, Path, Root},
    functions::Function,
    lint,
    program::{Field, Instruction, Program},
    records,
    records::{Readable, Type},
    value::Value,
};
use butler_ast::{
    Step,
    host::{Binds, FieldUse, Gives},
};
use std::{collections::VecDeque, ops::Range};

pub(super) const MODEL_WORDS: &str = "a model's words";
pub(super) const CONNECTOR_ANSWER: &str = "a connector's answer";
pub(super) const TEMPLATE_TEXT: &str = "whatever a template shows";
const FIELDS: &str = "fields";
const WHOLE_RECORD: &str = "all of it";

/// What a name may hold that a record's marks describe, or that is a stranger's whole.
#[derive(Clone, Copy, PartialEq)]
enum Held {
    Record(Type),
    Untrusted(&'static str),
}

impl Held {
    /// `None` for what a person or the author has vouched for.
    fn of(result: Binds) -> Option<Self> {
        Some(match result {
            Binds::Entity(_) | Binds::Draft => Self::Record(Type::of_result(result, false)),
            Binds::Rendered => Self::Untrusted(TEMPLATE_TEXT),
            Binds::Answer => Self::Untrusted(CONNECTOR_ANSWER),
            Binds::Extracted | Binds::Written | Binds::Judged => Self::Untrusted(MODEL_WORDS),
            Binds::Approved | Binds::Classified | Binds::Sorted => return None,
        })
    }
}

/// One expression of a node that a run can enter.
pub(super) struct Site<'p> {
    pub(super) node: usize,
    pub(super) field: &'p Field,
    /// `None` unless an effect takes it.
    pub(super) field_use: Option<FieldUse>,
}

/// A path that reads a stranger's value straight from a record.
pub(super) struct Source {
    pub(super) site: usize,
    pub(super) span: Range<usize>,
    /// Such as `subject`, whichever name it was read under.
    pub(super) part: &'static str,
    /// The name under `steps` that it was read from.
    pub(super) slot: Option<usize>,
    /// The one field of a case that it reads, if it names one.
    pub(super) case_field: Option<String>,
    /// The dotted path of the part of a connector's answer that it reads, if that is left to the Connector to judge.
    pub(super) claim: Option<String>,
}

/// What is made of a read such as `steps.order.id`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Answers {
    /// It is a stranger's, like all else in the answer.
    Untrusted,
    /// It is a source by itself, which holds nothing of what the call was given. Its Connector must vouch for that.
    Claimed,
}

impl Source {
    pub(super) fn may_read_case_fields(&self) -> bool {
        [FIELDS, WHOLE_RECORD].contains(&self.part)
    }

    pub(super) fn may_read_a_payload(&self) -> bool {
        [records::v2::PAYLOAD, WHOLE_RECORD].contains(&self.part)
    }
}

/// How a stranger's value first reached a vertex.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub(super) source: usize,
    /// The site that it last passed through.
    pub(super) after: Option<usize>,
}

/// The vertices are each name, then each node's being inside a loop, and then each site.
pub(super) struct Flows<'p> {
    program: &'p Program,
    /// The records that each name may hold, which are followed by field.
    records: Vec<Vec<Held>>,
    /// The names that only calls to connectors bind. There are none unless answers are [`Answers::Claimed`].
    answers: Vec<usize>,
    onward: Vec<Vec<usize>>,
    pub(super) sites: Vec<Site<'p>>,
    pub(super) sources: Vec<Source>,
}

impl<'p> Flows<'p> {
    pub(super) fn of(program: &'p Program) -> Self {
        Self::with(program, Answers::Untrusted)
    }

    pub(super) fn with(program: &'p Program, answers: Answers) -> Self {
        let slots = program.slots.names.len();
        let nodes = program.operations.len();
        let records = vec![Vec::new(); slots];
        let onward = vec![Vec::new(); slots + nodes];
        let answers = if answers == Answers::Claimed { names_of_answers(program) } else { Vec::new() };
        let mut flows = Self { program, records, answers, onward, sites: Vec::new(), sources: Vec::new() };
        let (reachable, in_loop) = lint::reach(program);
        let order = Vec::from_iter(program.butler.order().iter().copied().filter(|node| reachable[*node]));
        let is_alias = flows.find_records(&order);

        // What a loop binds at or after a node, that node may read from the round before.
        let mut still_to_bind = vec![0_usize; slots];
        let bound_in_a_loop = |node: usize| program.operations[node].binds.filter(|_| in_loop[node]);
        order.iter().filter_map(|node| bound_in_a_loop(*node)).for_each(|slot| still_to_bind[slot] += 1);
        for &node in &order {
            flows.add_node(node, is_alias[node], &still_to_bind);
            bound_in_a_loop(node).into_iter().for_each(|slot| still_to_bind[slot] -= 1);
        }
        flows
    }

    /// Whether a name is ever bound to what a service or a model answered.
    pub(super) fn holds_untrusted_result(&self, slot: usize) -> bool {
        self.records[slot].iter().any(|held| matches!(held, Held::Untrusted(_)))
    }

    fn inside(&self, node: usize) -> usize {
        self.records.len() + node
    }

    pub(super) fn vertex_of(&self, site: usize) -> usize {
        self.inside(self.program.operations.len()) + site
    }

    /// Says which nodes only give a record another name.
    fn find_records(&mut self, order: &[usize]) -> Vec<bool> {
        let operations = &self.program.operations;
        let mut binders = vec![0; self.records.len()];
        let mut is_alias = vec![false; operations.len()];
        for operation in operations {
            let item = if let Instruction::Loop(repeat) = &operation.instruction { Some(repeat.item) } else { None };
            operation.binds.into_iter().chain(item).for_each(|slot| binders[slot] += 1);
        }
        for &node in order {
            let record = match &operations[node].instruction {
                Instruction::Effect(effect) => effect.result.and_then(Held::of),
                Instruction::Transform(field) => match &field.expr.form {
                    Form::Path(Path { root: Root::Step { slot, .. }, .. }) if binders[*slot] > 1 => None,
                    Form::Path(path) => self
                        .root_types(&path.root)
                        .first()
                        .and_then(|root| record_at(*root, &field.text, path))
                        .map(Held::Record),
                    _ => None,
                },
                _ => None,
            };
            if let (Some(record), Some(slot)) = (record, operations[node].binds) {
                is_alias[node] = matches!(operations[node].instruction, Instruction::Transform(_));
                if !self.records[slot].contains(&record) {
                    self.records[slot].push(record);
                }
            }
        }
        is_alias
    }

    fn root_types(&self, root: &Root) -> Vec<Held> {
        match root {
            Root::Event => vec![Held::Record(records::v2::Event::TYPE)],
            Root::Step { slot, .. } => self.records[*slot].clone(),
            // What `it` stands for is counted in the call around it.
            Root::Org | Root::Butler | Root::It | Root::Unknown(_) => Vec::new(),
        }
    }

    fn add_node(&mut self, node: usize, is_alias: bool, still_to_bind: &[usize]) {
        let program = self.program;
        let inside = self.inside(node);
        let operation = &program.operations[node];
        for edge in program.butler.edges(node) {
            let to = self.inside(edge.to);
            self.onward[inside].push(to);
        }
        match &operation.instruction {
            Instruction::Transform(field) if !is_alias => {
                let value = self.add_site(Site { node, field, field_use: None }, Gives::Anything, still_to_bind);
                self.onward[value].extend(operation.binds);
            }
            Instruction::Loop(repeat) => {
                let over =
                    self.add_site(Site { node, field: &repeat.over, field_use: None }, Gives::Anything, still_to_bind);
                let body = self.inside(repeat.body);
                self.onward[over].extend([repeat.item, body].into_iter().chain(repeat.collect));
            }
            Instruction::Effect(effect) => {
                for (field, gives, field_use) in &effect.fields {
                    let value = self.add_site(Site { node, field, field_use: Some(*field_use) }, *gives, still_to_bind);
                    // Such a result is a source by itself. This says what else may be in it.
                    self.onward[value].extend(
                        operation
                            .binds
                            .filter(|_| matches!(effect.result.and_then(Held::of), Some(Held::Untrusted(_)))),
                    );
                }
            }
            // These decide only among the author's own branches.
            Instruction::Transform(_)
            | Instruction::Guard { .. }
            | Instruction::Switch { .. }
            | Instruction::Validate(..)
            | Instruction::Join
            | Instruction::Wait { .. }
            | Instruction::Stop { .. } => {}
        }
    }

    fn add_site(&mut self, site: Site<'p>, gives: Gives, still_to_bind: &[usize]) -> usize {
        let index = self.sites.len();
        let node = site.node;
        let field = site.field;
        let vertex = self.vertex_of(index);
        self.sites.push(site);
        self.onward.push(Vec::new());
        let mut paths = Vec::new();
        gather(&field.expr, &mut paths);
        // Only a draft's id is taken from it.
        let takes_an_id = gives == Gives::Draft && matches!(field.expr.form, Form::Path(_));
        for Read { path, span, keys } in paths {
            if let Root::Step { slot, .. } = path.root
                && self.answers.binary_search(&slot).is_ok()
                && let claim @ Some(_) = dotted(&field.text, path, &keys)
            {
                let (span, part) = (span.clone(), CONNECTOR_ANSWER);
                self.sources.push(Source { site: index, span, part, slot: Some(slot), case_field: None, claim });
                self.count_rounds(node, vertex, still_to_bind[slot]);
                continue;
            }
            for root in self.root_types(&path.root) {
                let is_a_draft = || record_at(root, &field.text, path) == Some(records::Draft::TYPE);
                let part = match root {
                    Held::Record(record) => untrusted_part(record, &field.text, &path.fields),
                    Held::Untrusted(part) => Some(part),
                };
                if let Some(part) = part.filter(|_| !(takes_an_id && is_a_draft())) {
                    let slot = if let Root::Step { slot, .. } = path.root { Some(slot) } else { None };
                    let case_field = keys.first().filter(|_| part == FIELDS).and_then(|it| it.text()).map(String::from);
                    self.sources.push(Source { site: index, span: span.clone(), part, slot, case_field, claim: None });
                }
            }
            if let Root::Step { slot, .. } = path.root {
                self.onward[slot].push(vertex);
                self.count_rounds(node, vertex, still_to_bind[slot]);
            }
        }
        vertex
    }

    /// A value that grows with each round counts the list.
    fn count_rounds(&mut self, node: usize, vertex: usize, bindings_to_come: usize) {
        if bindings_to_come > 0 {
            let inside = self.inside(node);
            self.onward[inside].push(vertex);
        }
    }

    /// Which vertices lead to any of these sites.
    pub(super) fn leading_to(&self, is_wanted: impl Fn(&Site) -> bool) -> Vec<bool> {
        let mut backward = vec![Vec::new(); self.onward.len()];
        for (vertex, onward) in self.onward.iter().enumerate() {
            onward.iter().for_each(|next| backward[*next].push(vertex));
        }
        let wanted = self.sites.iter().enumerate().filter(|(_, site)| is_wanted(site));
        let mut waiting = Vec::from_iter(wanted.map(|(site, _)| self.vertex_of(site)));
        let mut leads = vec![false; self.onward.len()];
        while let Some(vertex) = waiting.pop() {
            if !std::mem::replace(&mut leads[vertex], true) {
                waiting.extend(&backward[vertex]);
            }
        }
        leads
    }

    /// Which vertices these sources reach, each by a shortest way.
    pub(super) fn spread(&self, is_wanted: impl Fn(&Source) -> bool) -> Vec<Option<Arrival>> {
        let mut arrivals = vec![None; self.onward.len()];
        let wanted = self.sources.iter().enumerate().filter(|(_, source)| is_wanted(source));
        let mut queue = VecDeque::from_iter(
            wanted.map(|(source, Source { site, .. })| (self.vertex_of(*site), Arrival { source, after: None })),
        );
        while let Some((vertex, arrival)) = queue.pop_front() {
            if arrivals[vertex].is_none() {
                arrivals[vertex] = Some(arrival);
                let after = vertex.checked_sub(self.vertex_of(0)).or(arrival.after);
                queue.extend(self.onward[vertex].iter().map(|next| (*next, Arrival { after, ..arrival })));
            }
        }
        arrivals
    }
}

/// A path in an expression.
struct Read<'e> {
    path: &'e Path,
    span: &'e Range<usize>,
    /// The literals that it is indexed by, up to the first key that is none.
    keys: Vec<&'e Value>,
}

/// In order.
fn names_of_answers(program: &Program) -> Vec<usize> {
    let is_an_answer = program.slots_bound_only_by(|_, step| matches!(step, Step::ConnectorCall { .. }));
    is_an_answer.into_iter().filter_map(|(slot, is_one)| is_one.then_some(slot)).collect()
}

/// As a Connector's `trusted` names it. `None` for a whole answer.
fn dotted(text: &str, path: &Path, keys: &[&Value]) -> Option<String> {
    let names = path.fields.iter().map(|name| text[name.clone()].into());
    let parts = Vec::from_iter(names.chain(keys.iter().map_while(|key| key.text().filter(|key| !key.contains('.')))));
    (!parts.is_empty()).then(|| parts.join("."))
}

/// The paths whose values can be part of an expression's. The two ways back are here, as what is left out.
fn gather<'e>(expr: &'e Expr, paths: &mut Vec<Read<'e>>) {
    match &expr.form {
        Form::Path(path) => paths.push(Read { path, span: &expr.span, keys: Vec::new() }),
        Form::Index(parts) => match &parts[..] {
            [Expr { form: Form::Path(path), span }, keys @ ..] => {
                let keys = keys.iter().map_while(|it| if let Form::Literal(key) = &it.form { Some(key) } else { None });
                paths.push(Read { path, span, keys: keys.collect() })
            }
            _ => parts.iter().take(1).for_each(|indexed| gather(indexed, paths)),
        },
        Form::Call(Function::OneOf, arguments, _) => arguments.iter().skip(1).for_each(|list| gather(list, paths)),
        _ => expr.children().iter().for_each(|child| gather(child, paths)),
    }
}

/// The record that a path leads to, if it leads to one.
fn record_at(root: Held, text: &str, path: &Path) -> Option<Type> {
    let Held::Record(root) = root else { return None };
    let step = |holds, name: &Range<usize>| match holds {
        Type::Record(record) => {
            record.field(&text[name.clone()]).filter(|field| field.is_trusted).map(|field| field.holds)
        }
        _ => None,
    };
    path.fields.iter().try_fold(root, step).filter(|holds| matches!(holds, Type::Record(_)))
}

/// The first field on or under a path that a stranger may have written.
fn untrusted_part(holds: Type, text: &str, names: &[Range<usize>]) -> Option<&'static str> {
    let Type::Record(record) = holds else { return None };
    let (wanted, rest) = names.split_first().map_or((None, names), |(first, rest)| (Some(&text[first.clone()]), rest));
    let mut fields = record.fields.iter().filter(|field| wanted.is_none_or(|wanted| field.name == wanted));
    fields.find_map(|field| match (field.is_trusted, wanted) {
        (true, _) => untrusted_part(field.holds, text, rest),

        (false, Some(_)) => Some(field.name),
        (false, None) => Some(WHOLE_RECORD),
    })
}
