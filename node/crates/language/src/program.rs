//! A checked Butler with its expressions parsed and its names numbered: what lint reads and the machine runs.

use crate::{
    expression::{Expr, Form, Path, Root},
    parser::{Parser, SyntaxError},
    pattern::PatternBudget,
    remark::{Place, Remark, TRIGGER_WHEN},
    schema::Schema,
    slots::Slots,
    vocabulary::Vocabulary,
};
use butler_ast::{
    Butler, Case as SwitchCase, Finding, Step,
    host::{Binds, Control, FieldUse, Gives, Literal, Role, Template, WrittenEffect},
    v2::Dialect,
};
use std::{collections::BTreeMap, ops::Range};

pub struct Program {
    pub butler: Butler,
    /// One for each of the Butler's nodes.
    pub operations: Vec<Operation>,
    pub when: Option<Field>,
    pub(crate) slots: Slots,
    pub(crate) vocabulary: Vocabulary,
}

/// One expression of a node.
pub struct Field {
    pub key: &'static str,
    /// Its place or its name, where that key holds several.
    pub member: Option<String>,
    pub text: String,
    pub expr: Expr,
}

pub struct Loop {
    pub over: Field,
    pub item: usize,
    pub max_items: u64,
    pub body: usize,
    pub collect: Option<usize>,
}

pub enum Instruction {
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
    Wait {
        seconds: u64,
        working: bool,
    },
    Stop {
        reason: String,
        handled: bool,
    },
    Transform(Field),
    Validate(Field, Option<Box<Schema>>),
    Effect(Box<CompiledEffect>),
}

pub struct CompiledEffect {
    pub written: WrittenEffect,
    /// Its templates, in the order that they are evaluated.
    pub fields: Vec<(Field, Gives, FieldUse)>,
    pub result: Option<Binds>,
    pub ends_the_run: bool,
    /// Whether it binds null when it fails.
    pub is_optional: bool,
}

pub struct Operation {
    pub instruction: Instruction,
    /// The slot that its result is bound to.
    pub binds: Option<usize>,
    pub next: Option<usize>,
}

impl Program {
    /// For each name that a step binds, whether all the steps that do so pass the test.
    pub(crate) fn slots_bound_only_by(&self, test: impl Fn(&Operation, &Step) -> bool) -> BTreeMap<usize, bool> {
        let mut slots = BTreeMap::new();
        for (operation, node) in self.operations.iter().zip(self.butler.nodes()) {
            if let Some(slot) = operation.binds {
                *slots.entry(slot).or_insert(true) &= test(operation, &node.step);
            }
            if let Instruction::Loop(repeat) = &operation.instruction {
                slots.insert(repeat.item, false);
            }
        }
        slots
    }

    /// What does not compile gets a remark, and fails any run that reaches it.
    pub fn compile(butler: Butler) -> (Self, Vec<Remark>) {
        Self::compile_within(butler, PatternBudget::new())
    }

    pub fn of_published(butler: Butler) -> Self {
        Self::compile_within(butler, PatternBudget::unlimited()).0
    }

    fn compile_within(butler: Butler, patterns: PatternBudget) -> (Self, Vec<Remark>) {
        let vocabulary = if butler.dialect() == Dialect::V1 { Vocabulary::V1 } else { Vocabulary::V2 };
        let mut compiler = Compiler { node: butler.entry(), ..Compiler::new(vocabulary, patterns) };
        let when = butler.trigger().when.as_ref().map(|when| compiler.formula(TRIGGER_WHEN, when));
        let compile = |(index, node): (usize, &butler_ast::Node)| {
            compiler.node = index;
            compiler.operation(&node.step)
        };
        let operations = butler.nodes().iter().enumerate().map(compile).collect();
        (Self { butler, operations, when, slots: compiler.slots, vocabulary }, compiler.remarks)
    }

    pub fn is_v1(&self) -> bool {
        self.vocabulary == Vocabulary::V1
    }

    /// How many names it binds under `steps`.
    pub fn slot_count(&self) -> usize {
        self.slots.names.len()
    }

    /// The slot of the rendered Template whose text is the whole of a draft's body, as in a `reply` with a `template`.
    /// A name that anything else binds does not count, since a stranger's object could have a `markdown` too.
    pub fn template_of_draft(&self, node: usize) -> Option<usize> {
        let Field { text, expr, .. } = self.operations[node].fields().into_iter().find(|field| field.key == "body")?;
        let Form::Path(Path { root: Root::Step { slot, .. }, fields }) = &expr.form else { return None };
        let binds_otherwise = |operation: &Operation| match &operation.instruction {
            Instruction::Effect(effect) if matches!(effect.result, Some(Binds::Rendered)) => false,
            Instruction::Loop(repeat) if repeat.item == *slot => true,
            _ => operation.binds == Some(*slot),
        };
        let is_its_text = matches!(&fields[..], [name] if &text[name.clone()] == "body");
        (is_its_text && !self.operations.iter().any(binds_otherwise)).then_some(*slot)
    }

    /// Whether a run could read this field of `event`, itself or through a Template or a Sorter.
    pub fn may_read(&self, name: &str) -> bool {
        let mut literals = self.butler.nodes().iter().flat_map(|node| node.step.literals());
        literals.any(|(_, literal)| {
            matches!(literal, Literal::Template(_) | Literal::Service(butler_ast::v2::Service::Sorter, _))
        }) || self.reads(name)
    }

    /// Whether its own expressions could read this field of `event`.
    pub fn reads(&self, name: &str) -> bool {
        fn reads(text: &str, expr: &Expr, name: &str) -> bool {
            match &expr.form {
                Form::Path(Path { root: Root::Event, fields }) => {
                    fields.first().is_none_or(|first| text[first.clone()] == *name)
                }
                _ => expr.children().iter().any(|child| reads(text, child, name)),
            }
        }
        let mut fields = self.operations.iter().flat_map(Operation::fields).chain(&self.when);
        fields.any(|field| reads(&field.text, &field.expr, name))
    }
}

impl Operation {
    pub fn fields(&self) -> Vec<&Field> {
        match &self.instruction {
            Instruction::Join | Instruction::Wait { .. } | Instruction::Stop { .. } => Vec::new(),
            Instruction::Guard { when: field, .. }
            | Instruction::Switch { on: field, .. }
            | Instruction::Loop(Loop { over: field, .. })
            | Instruction::Transform(field)
            | Instruction::Validate(field, _) => vec![field],
            Instruction::Effect(effect) => effect.fields.iter().map(|(field, ..)| field).collect(),
        }
    }
}

impl Field {
    pub fn place(&self, span: &Range<usize>) -> Place {
        Place::Within(self.key, self.member.clone(), span.clone())
    }
}

pub(crate) struct Compiler {
    node: usize,
    vocabulary: Vocabulary,
    pub(crate) slots: Slots,
    patterns: PatternBudget,
    pub(crate) remarks: Vec<Remark>,
}

impl Compiler {
    pub(crate) fn new(vocabulary: Vocabulary, patterns: PatternBudget) -> Self {
        Self { node: 0, vocabulary, slots: Slots::default(), patterns, remarks: Vec::new() }
    }

    fn operation(&mut self, step: &Step) -> Operation {
        let (instruction, binds, next) = match Role::from(step) {
            Role::Control(control) => self.control(control),
            Role::Effect { effect, binds, next } => {
                let (name, result) = binds.unzip();
                (self.effect(step, effect, result, next.is_none()), name, next.flatten())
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
            Control::Wait { seconds, working, next } => {
                (Instruction::Wait { seconds: *seconds, working: *working }, None, *next)
            }
            Control::Stop { reason, handled } => {
                (Instruction::Stop { reason: reason.clone(), handled: *handled }, None, None)
            }
            Control::Transform { bind, value, next } => {
                (Instruction::Transform(self.template("value", value)), Some(bind), *next)
            }
            Control::Validate { value, schema, next } => {
                let schema = Schema::compile(schema, self.node, &mut self.patterns, &mut self.remarks).map(Box::new);
                (Instruction::Validate(self.template("value", value), schema), None, *next)
            }
        }
    }

    fn effect(
        &mut self,
        step: &Step,
        written: WrittenEffect,
        result: Option<Binds>,
        ends_the_run: bool,
    ) -> Instruction {
        let mut is_optional = false;
        for (_, literal) in step.literals() {
            match literal {
                Literal::Optional(flag) => is_optional = flag,
                Literal::Schema(schema) => {
                    _ = Schema::compile(schema, self.node, &mut self.patterns, &mut self.remarks)
                }
                Literal::Service(..) | Literal::Mailbox(_) | Literal::Template(_) => {}
            }
        }
        let has_a_limit = matches!(
            written,
            WrittenEffect::Snooze { at_most: Some(_), .. } | WrittenEffect::WaitUntil { at_most: Some(_), .. }
        );
        let compile = |Template { key, member, source, gives, field_use }| {
            let field_use = if has_a_limit { FieldUse::Content } else { field_use };
            (self.field(key, member, source, |parser| parser.template()), gives, field_use)
        };
        let fields = written.templates().into_iter().map(compile).collect();
        Instruction::Effect(Box::new(CompiledEffect { written, fields, result, ends_the_run, is_optional }))
    }

    fn repeat(&mut self, over: &str, item: &str, max_items: u64, body: usize, collect: Option<&String>) -> Instruction {
        let over = self.template("over", over);
        let item = self.slots.of(item);
        Instruction::Loop(Loop { over, item, max_items, body, collect: collect.map(|name| self.slots.of(name)) })
    }

    pub(crate) fn formula(&mut self, key: &'static str, text: &str) -> Field {
        self.field(key, None, text, |parser| parser.whole_formula())
    }

    pub(crate) fn template(&mut self, key: &'static str, text: &str) -> Field {
        self.field(key, None, text, |parser| parser.template())
    }

    fn field(
        &mut self,
        key: &'static str,
        member: Option<String>,
        text: &str,
        parse: fn(Parser) -> Result<Expr, SyntaxError>,
    ) -> Field {
        let mut field =
            Field { key, member, text: text.into(), expr: Expr { form: Form::Broken, span: 0..text.len() } };
        match parse(Parser::new(text, self.vocabulary, &mut self.slots, &mut self.patterns)) {
            Ok(expr) => field.expr = expr,
            Err(SyntaxError { what, fix, span }) => {
                let finding =
                    Finding::new("E_BUTLER_EXPR_SYNTAX", what, "The node would fail every run that reached it.", fix);
                self.remarks.push(Remark { finding, node: self.node, place: field.place(&span) });
            }
        }
        field
    }
}
