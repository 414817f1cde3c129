//! A checked Butler with its expressions parsed and its names numbered: what lint reads and the machine runs.

use super::{
    expression::{Expr, Form},
    parser::Parser,
    pattern::PatternBudget,
    schema::Schema,
};
use butler_ast::{Butler, Case, Entity, Finding, SourceMap, Step};
use foldhash::HashMap;
use std::ops::Range;

pub(crate) struct Program {
    pub(crate) butler: Butler,
    /// One for each of the Butler's nodes.
    pub(super) operations: Vec<Operation>,
    pub(super) slots: Slots,
}

/// The number of each name under `steps`.
#[derive(Default)]
pub(super) struct Slots {
    numbers: HashMap<String, usize>,
    pub(super) names: Vec<String>,
}

impl Slots {
    pub(super) fn of(&mut self, name: &str) -> usize {
        if let Some(&slot) = self.numbers.get(name) {
            return slot;
        }
        self.numbers.insert(name.into(), self.names.len());
        self.names.push(name.into());
        self.names.len() - 1
    }
}

/// One expression of a node.
pub(super) struct Field {
    pub(super) key: &'static str,
    pub(super) text: String,
    pub(super) expr: Expr,
}

pub(super) struct Loop {
    pub(super) over: Field,
    pub(super) item: usize,
    pub(super) max_items: u64,
    pub(super) body: usize,
    pub(super) collect: Option<usize>,
}

pub(super) enum Action {
    /// `next` of the operation is the guard's `otherwise`.
    Guard {
        when: Field,
        then: Option<usize>,
    },
    /// `next` of the operation is the switch's `default`.
    Switch {
        on: Field,
        cases: Vec<Case>,
    },
    Loop(Loop),
    Join,
    Wait(u64),
    Stop(String),
    Transform(Field),
    Validate(Field, Option<Box<Schema>>),
    Lookup(Entity, Field),
    Assign(Box<[Field; 2]>),
    Close(Field),
    Draft(Box<[Field; 3]>, Option<Field>),
    Propose(Field),
}

pub(super) struct Operation {
    pub(super) action: Action,
    /// The slot that its result is bound to.
    pub(super) binds: Option<usize>,
    pub(super) next: Option<usize>,
}

/// Where in a node a finding stands.
pub(crate) enum Place {
    Within(&'static str, Range<usize>),
    Value(&'static str),
    Key(Vec<String>),
}

/// A finding that has yet to be given its place in the source, which costs a second parse.
pub(crate) struct Remark {
    pub(super) finding: Finding,
    pub(super) node: usize,
    pub(super) place: Place,
}

impl Remark {
    pub(super) fn locate(self, butler: &Butler, map: &mut SourceMap) -> Finding {
        let index = self.node.to_string();
        let span = match self.place {
            Place::Within(key, bytes) => map.within(&["nodes", &index, key], bytes),
            Place::Value(key) => map.value(&["nodes", &index, key]),
            Place::Key(path) => map.key(&[vec!["nodes".into(), index], path].concat()),
        };
        self.finding.in_node(&butler.nodes()[self.node].id).at(span)
    }
}

impl Program {
    /// What does not compile gets a remark, and fails any run that reaches it.
    pub(crate) fn compile(butler: Butler) -> (Self, Vec<Remark>) {
        Self::compile_within(butler, PatternBudget::new())
    }

    pub(crate) fn of_published(butler: Butler) -> Self {
        Self::compile_within(butler, PatternBudget::already_met()).0
    }

    fn compile_within(butler: Butler, patterns: PatternBudget) -> (Self, Vec<Remark>) {
        let mut compiler = Compiler { node: 0, slots: Slots::default(), patterns, remarks: Vec::new() };
        let compile = |(index, node): (usize, &butler_ast::Node)| {
            compiler.node = index;
            compiler.operation(&node.step)
        };
        let operations = butler.nodes().iter().enumerate().map(compile).collect();
        (Self { butler, operations, slots: compiler.slots }, compiler.remarks)
    }
}

struct Compiler {
    node: usize,
    slots: Slots,
    patterns: PatternBudget,
    remarks: Vec<Remark>,
}

impl Compiler {
    fn operation(&mut self, step: &Step) -> Operation {
        let (action, binds, next) = match step {
            Step::Guard { when, then, otherwise, .. } => {
                (Action::Guard { when: self.formula("when", when), then: *then }, None, otherwise)
            }
            Step::Switch { on, cases, default, .. } => {
                (Action::Switch { on: self.formula("on", on), cases: cases.clone() }, None, default)
            }
            Step::Foreach { over, bind, max_items, body, next, .. } => {
                (self.repeat(over, bind, *max_items, *body, None), None, next)
            }
            Step::Map { over, bind, max_items, body, collect_as, next, .. } => {
                (self.repeat(over, bind, *max_items, *body, Some(collect_as)), Some(collect_as), next)
            }
            Step::Join { next, .. } => (Action::Join, None, next),
            Step::Wait { seconds, next, .. } => (Action::Wait(*seconds), None, next),
            Step::Stop { reason, .. } => (Action::Stop(reason.clone()), None, &None),
            Step::Transform { bind, value, next, .. } => {
                (Action::Transform(self.template("value", value)), Some(bind), next)
            }
            Step::Validate { value, schema, next, .. } => {
                let schema = Schema::compile(schema, self.node, &mut self.patterns, &mut self.remarks).map(Box::new);
                (Action::Validate(self.template("value", value), schema), None, next)
            }
            Step::Lookup { entity, entity_id, bind, next, .. } => {
                (Action::Lookup(*entity, self.template("entityId", entity_id)), Some(bind), next)
            }
            Step::CaseAssign { case_id, assignee, next, .. } => (
                Action::Assign(Box::new([self.template("caseId", case_id), self.template("assignee", assignee)])),
                None,
                next,
            ),
            Step::CaseClose { case_id, next, .. } => (Action::Close(self.template("caseId", case_id)), None, next),
            Step::Draft { mailbox_id, subject, body, in_reply_to, bind, next, .. } => {
                let fields = [("mailboxId", mailbox_id), ("subject", subject), ("body", body)]
                    .map(|(key, text)| self.template(key, text));
                (
                    Action::Draft(Box::new(fields), in_reply_to.as_ref().map(|text| self.template("inReplyTo", text))),
                    Some(bind),
                    next,
                )
            }
            Step::SendPropose { draft, next, .. } => (Action::Propose(self.template("draft", draft)), None, next),
            _ => (
                Action::Transform(self.broken(
                    "type",
                    "",
                    "this Node cannot run this type of node".into(),
                    "Upgrade Mailda.".into(),
                    0..0,
                )),
                None,
                &None,
            ),
        };
        Operation { action, binds: binds.map(|name| self.slots.of(name)), next: *next }
    }

    fn repeat(&mut self, over: &str, item: &str, max_items: u64, body: usize, collect: Option<&String>) -> Action {
        let (over, item) = (self.template("over", over), self.slots.of(item));
        Action::Loop(Loop { over, item, max_items, body, collect: collect.map(|name| self.slots.of(name)) })
    }

    fn formula(&mut self, key: &'static str, text: &str) -> Field {
        self.field(key, text, |parser| parser.whole_formula())
    }

    fn template(&mut self, key: &'static str, text: &str) -> Field {
        self.field(key, text, |parser| parser.template())
    }

    fn field(
        &mut self,
        key: &'static str,
        text: &str,
        parse: fn(Parser) -> Result<Expr, super::parser::SyntaxError>,
    ) -> Field {
        match parse(Parser::new(text, &mut self.slots, &mut self.patterns)) {
            Ok(expr) => Field { key, text: text.into(), expr },
            Err(error) => self.broken(key, text, error.what, error.fix, error.span),
        }
    }

    fn broken(&mut self, key: &'static str, text: &str, what: String, fix: String, span: Range<usize>) -> Field {
        let finding = Finding::new("E_BUTLER_EXPR_SYNTAX", what, "The node would fail every run that reached it.", fix);
        self.remarks.push(Remark { finding, node: self.node, place: Place::Within(key, span) });
        Field { key, text: text.into(), expr: Expr { form: Form::Broken, span: 0..text.len() } }
    }
}
