//! A checked Butler with its expressions parsed and its names numbered: what lint reads and the machine runs.

use super::{
    expression::{Expr, Form},
    parser::Parser,
    pattern::PatternBudget,
    remark::{Place, Remark},
    schema::Schema,
    slots::Slots,
    vocabulary::Vocabulary,
};
use butler_ast::{
    Butler, Case as SwitchCase, Finding, Step,
    host::{Binds, Control, Gives, Role, WrittenEffect},
};
use std::ops::Range;

pub(crate) struct Program {
    pub(crate) butler: Butler,
    /// One for each of the Butler's nodes.
    pub(super) operations: Vec<Operation>,
    pub(super) slots: Slots,
    pub(super) vocabulary: Vocabulary,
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

pub(super) enum Instruction {
    /// `next` of the operation is the guard's `otherwise`.
    Guard {
        when: Field,
        then: Option<usize>,
    },
    /// `next` of the operation is the switch's `default`.
    Switch {
        on: Field,
        cases: Vec<SwitchCase>,
    },
    Loop(Loop),
    Join,
    Wait(u64),
    Stop(String),
    Transform(Field),
    Validate(Field, Option<Box<Schema>>),
    Effect(Box<CompiledEffect>),
}

pub(super) struct CompiledEffect {
    pub(super) written: WrittenEffect,
    /// Its templates, each with what it must give.
    pub(super) fields: Vec<(Field, Gives)>,
    pub(super) result: Option<Binds>,
}

pub(super) struct Operation {
    pub(super) instruction: Instruction,
    /// The slot that its result is bound to.
    pub(super) binds: Option<usize>,
    pub(super) next: Option<usize>,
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
        let mut compiler = Compiler::new(Vocabulary::V1, patterns);
        let compile = |(index, node): (usize, &butler_ast::Node)| {
            compiler.node = index;
            compiler.operation(&node.step)
        };
        let operations = butler.nodes().iter().enumerate().map(compile).collect();
        (Self { butler, operations, slots: compiler.slots, vocabulary: compiler.vocabulary }, compiler.remarks)
    }
}

pub(super) struct Compiler {
    node: usize,
    vocabulary: Vocabulary,
    pub(super) slots: Slots,
    patterns: PatternBudget,
    pub(super) remarks: Vec<Remark>,
}

impl Compiler {
    pub(super) fn new(vocabulary: Vocabulary, patterns: PatternBudget) -> Self {
        Self { node: 0, vocabulary, slots: Slots::default(), patterns, remarks: Vec::new() }
    }

    fn operation(&mut self, step: &Step) -> Operation {
        let (instruction, binds, next) = match Role::from(step) {
            Role::Control(control) => self.control(control),
            Role::Effect { effect, binds, next } => {
                let (name, result) = binds.unzip();
                (self.effect(effect, result), name, next)
            }
        };
        Operation { instruction, binds: binds.map(|name| self.slots.of(name)), next }
    }

    /// The instruction, the name that it binds, and the node that follows unless it chooses another.
    fn control<'a>(&mut self, control: Control<'a>) -> (Instruction, Option<&'a str>, Option<usize>) {
        match control {
            Control::Guard { when, then, otherwise } => {
                (Instruction::Guard { when: self.formula("when", when), then: *then }, None, *otherwise)
            }
            Control::Switch { on, cases, default } => {
                (Instruction::Switch { on: self.formula("on", on), cases: cases.clone() }, None, *default)
            }
            Control::Foreach { over, bind, max_items, body, next } => {
                (self.repeat(over, bind, *max_items, *body, None), None, *next)
            }
            Control::Map { over, bind, max_items, body, collect_as, next } => {
                (self.repeat(over, bind, *max_items, *body, Some(collect_as)), Some(collect_as), *next)
            }
            Control::Join { next } => (Instruction::Join, None, *next),
            Control::Wait { seconds, next } => (Instruction::Wait(*seconds), None, *next),
            Control::Stop { reason } => (Instruction::Stop(reason.clone()), None, None),
            Control::Transform { bind, value, next } => {
                (Instruction::Transform(self.template("value", value)), Some(bind), *next)
            }
            Control::Validate { value, schema, next } => {
                let schema = Schema::compile(schema, self.node, &mut self.patterns, &mut self.remarks).map(Box::new);
                (Instruction::Validate(self.template("value", value), schema), None, *next)
            }
        }
    }

    fn effect(&mut self, written: WrittenEffect, result: Option<Binds>) -> Instruction {
        let templates = written.templates().into_iter();
        let fields = templates.map(|template| (self.template(template.key, template.source), template.gives)).collect();
        Instruction::Effect(Box::new(CompiledEffect { written, fields, result }))
    }

    fn repeat(&mut self, over: &str, item: &str, max_items: u64, body: usize, collect: Option<&String>) -> Instruction {
        let (over, item) = (self.template("over", over), self.slots.of(item));
        Instruction::Loop(Loop { over, item, max_items, body, collect: collect.map(|name| self.slots.of(name)) })
    }

    fn formula(&mut self, key: &'static str, text: &str) -> Field {
        self.field(key, text, |parser| parser.whole_formula())
    }

    pub(super) fn template(&mut self, key: &'static str, text: &str) -> Field {
        self.field(key, text, |parser| parser.template())
    }

    fn field(
        &mut self,
        key: &'static str,
        text: &str,
        parse: fn(Parser) -> Result<Expr, super::parser::SyntaxError>,
    ) -> Field {
        match parse(Parser::new(text, self.vocabulary, &mut self.slots, &mut self.patterns)) {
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
