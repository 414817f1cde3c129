//! Types one expression, and reports what would fail or surprise at run time.

use super::{scope::Scope, typed::Typed};
use crate::language::{
    expression::{Expr, Form, Operator, Path, Root},
    parser::is_word_character,
    program::{Field, Program},
    records::{self, Readable, Type},
    remark::{Place, Remark},
    value::Value,
};
use budgets::REPORT_MAX_FINDINGS_SHOWN;
use butler_ast::{
    Finding,
    wording::{did_you_mean, excerpt, list, quote},
};
use foldhash::HashSet;
use std::ops::Range;

const ROOTS: [&str; 4] = ["event", "steps", "org", "butler"];
/// What authors call a message's text, which `event` does not carry.
const BODY_NAMES: [&str; 3] = ["body", "text", "content"];
const READ_THE_BODY: &str = "Add `{type: lookup, entity: message, entityId: \"${event.message_id}\", as: mail}` before this, \
    read `steps.mail.text`, and declare `mailbox.content.read`.";
const WOULD_FAIL: &str = "The run would fail here, on a customer's mail.";

/// What a field must give.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Anything,
    Condition,
    Text,
    List,
    Assignee,
    Draft,
}

pub(super) struct Typing<'a, 'p> {
    pub(super) program: &'p Program,
    pub(super) node: usize,
    pub(super) scope: &'a Scope,
    /// Paths that an earlier condition looked at, whose author has evidently thought about null.
    pub(super) tested: &'a mut HashSet<&'p str>,
    pub(super) remarks: &'a mut Vec<Remark>,
}

impl<'p> Typing<'_, 'p> {
    pub(super) fn field(&mut self, field: &'p Field, wanted: Wanted) -> Typed {
        if let Some(span) = forgotten_hole(field) {
            let path = field.text[span.clone()].trim();
            let (what, fix) =
                (format!("{} is literal text here", quote(path)), format!("Write `${{{}}}`.", excerpt(path)));
            self.report(
                field,
                &span,
                Finding::new("W_BUTLER_LITERAL_PATH", what, "A template evaluates only what is inside `${…}`.", fix),
            );
        }
        match wanted {
            Wanted::Condition => self.condition(field, &field.expr),
            _ => self.require(field, &field.expr, wanted),
        }
    }

    fn report(&mut self, field: &Field, span: &Range<usize>, finding: Finding) {
        self.remarks.push(Remark { finding, node: self.node, place: Place::Within(field.key, span.clone()) });
    }

    fn mistyped(&mut self, field: &Field, expr: &Expr, fault: &str, fix: &str) {
        let what = format!("{} {fault}", quote(written(field, expr)));
        self.report(
            field,
            &expr.span,
            Finding::new("E_BUTLER_EXPR_TYPE", what, "Nothing is coerced, so this could never work as written.", fix),
        );
    }

    fn require(&mut self, field: &'p Field, expr: &Expr, wanted: Wanted) -> Typed {
        let typed = self.expr(field, expr, false);
        let is_scalar = !matches!(typed.holds, Type::List(_) | Type::Map | Type::Record(_));
        let (fits, needed, fix) = match wanted {
            Wanted::Anything | Wanted::Condition => return typed,
            Wanted::Text => (is_scalar, "text", "Loop over a list, or name a field of an object."),
            Wanted::List => (
                matches!(typed.holds, Type::List(_) | Type::Any),
                "a list",
                "Give exactly one hole that holds a list, such as `${event.to}`.",
            ),
            Wanted::Assignee => {
                (!matches!(typed.holds, Type::Map | Type::Record(_)), "an address or a list", "Name a field of it.")
            }
            Wanted::Draft => (
                is_scalar || typed.holds == records::Draft::TYPE,
                "a draft or its id",
                "Give what a `draft` node bound.",
            ),
        };
        if fits {
            self.warn_of_null(field, expr, typed);
        } else {
            self.mistyped(field, expr, &format!("is {}, where {needed} is needed", typed.holds.name()), fix);
        }
        typed
    }

    fn warn_of_null(&mut self, field: &Field, expr: &Expr, typed: Typed) {
        let text = written(field, expr);
        if typed.nullable && !self.tested.contains(text) {
            let fix = format!("Give it a fallback, as in `{} ?? …`, or test it in a `guard` first.", excerpt(text));
            self.report(
                field,
                &expr.span,
                Finding::new(
                    "W_BUTLER_MAYBE_NULL",
                    format!("{} can be null", quote(text)),
                    "When it is, the run fails here.",
                    fix,
                ),
            );
        }
    }

    fn condition(&mut self, field: &'p Field, expr: &Expr) -> Typed {
        if let Form::Path(_) = expr.form {
            self.tested.insert(written(field, expr));
        }
        self.expr(field, expr, false)
    }

    /// `forgiven` is true on the left of a `??`.
    fn expr(&mut self, field: &'p Field, expr: &Expr, forgiven: bool) -> Typed {
        match &expr.form {
            Form::Broken => Typed::ANY,
            Form::Literal(Value::Bool(_)) => Type::Bool.into(),
            Form::Literal(Value::Integer(_)) => Type::Integer.into(),
            Form::Literal(Value::Text(_)) => Type::Text.into(),
            Form::Literal(_) => Typed { holds: Type::Any, nullable: true },
            Form::Path(path) => self.path(field, path, forgiven).unwrap_or(Typed::ANY),
            Form::List(members) => match members
                .iter()
                .map(|member| self.expr(field, member, false))
                .reduce(Typed::or)
                .map(|typed| typed.holds)
            {
                Some(Type::Text) => Type::List(&Type::Text).into(),
                Some(Type::Integer) => Type::List(&Type::Integer).into(),
                _ => Type::List(&Type::Any).into(),
            },
            Form::Not(_) | Form::All(_) | Form::Any(_) => {
                expr.children().iter().for_each(|part| _ = self.condition(field, part));
                Type::Bool.into()
            }
            Form::FirstPresent(choices) => {
                let each = choices
                    .iter()
                    .enumerate()
                    .map(|(n, choice)| self.expr(field, choice, forgiven || n + 1 < choices.len()));
                each.reduce(|a, b| Typed { nullable: b.nullable, ..a.or(b) }).unwrap_or(Typed::ANY)
            }
            Form::Compare(operator, sides) => {
                self.comparison(field, expr, *operator, sides);
                Type::Bool.into()
            }
            Form::Matches(subject, _) => {
                let holds = self.condition(field, subject).holds;
                if !alike(holds, Type::Text) {
                    self.mistyped(
                        field,
                        subject,
                        &format!("is {}, and `matches` searches text", holds.name()),
                        "Loop over a list, or use `contains`.",
                    );
                }
                Type::Bool.into()
            }
            Form::Concatenate(parts) => {
                parts.iter().for_each(|part| _ = self.require(field, part, Wanted::Text));
                Type::Text.into()
            }
        }
    }

    fn comparison(&mut self, field: &'p Field, expr: &Expr, operator: Operator, sides: &[Expr; 2]) {
        let searches = matches!(operator, Operator::Contains | Operator::ContainsIgnoringCase);
        let orders = !searches && !matches!(operator, Operator::Equal | Operator::NotEqual);
        let [left, right] = sides
            .each_ref()
            .map(|side| if orders { self.expr(field, side, false) } else { self.condition(field, side) });
        let is_ordered = |holds| alike(holds, Type::Text) || holds == Type::Integer;
        let fits = match left.holds {
            Type::List(member) if searches => alike(*member, right.holds),
            Type::Any if searches => true,
            _ if searches => alike(left.holds, Type::Text) && alike(right.holds, Type::Text),
            _ => alike(left.holds, right.holds) && (!orders || (is_ordered(left.holds) && is_ordered(right.holds))),
        };
        if !fits && !sides.iter().any(|side| matches!(side.form, Form::Literal(Value::Null))) {
            let fault = format!("compares {} with {}", left.holds.name(), right.holds.name());
            return self.mistyped(
                field,
                expr,
                &fault,
                "Compare like with like: quotes make text, and `contains` searches text or a list.",
            );
        }
        for (side, typed, other) in [(&sides[0], left, &sides[1]), (&sides[1], right, &sides[0])] {
            match typed.holds {
                _ if orders => self.warn_of_null(field, side, typed),
                Type::Word(words) if !searches => self.warn_of_stray_word(field, other, words),
                Type::Word(words) if operator == Operator::Contains => {
                    other.children().iter().for_each(|member| self.warn_of_stray_word(field, member, words))
                }
                _ => {}
            }
        }
    }

    fn warn_of_stray_word(&mut self, field: &Field, expr: &Expr, words: &[&'static str]) {
        if let Form::Literal(Value::Text(word)) = &expr.form
            && !words.contains(&&**word)
        {
            let fix =
                format!("{}It is one of {}.", did_you_mean(word, words.iter().copied()), list(words.iter().copied()));
            let finding = Finding::new(
                "W_BUTLER_NEVER_EQUAL",
                format!("this value is never {}", quote(word)),
                "The comparison always comes out the same way.",
                fix,
            );
            self.report(field, &expr.span, finding);
        }
    }

    fn path(&mut self, field: &Field, path: &Path, forgiven: bool) -> Option<Typed> {
        let mut typed: Typed = match &path.root {
            Root::Event => records::Event::TYPE.into(),
            Root::Butler => records::Identity::TYPE.into(),
            Root::Org => Type::Map.into(),
            Root::Step { slot, name } => {
                self.scope.get(*slot).or_else(|| self.unbound(field, *slot, name, forgiven))?
            }
            Root::Unknown(name) => return self.unknown_root(field, name),
        };
        for name in &path.fields {
            let wanted = &field.text[name.clone()];
            let (owner, fix) = match typed.holds {
                Type::Any | Type::Map => return None,
                Type::Record(record) if typed.holds == records::Event::TYPE && BODY_NAMES.contains(&wanted) => {
                    (record.name, READ_THE_BODY.into())
                }
                Type::Record(record) => {
                    if let Some(found) = record.fields.iter().find(|known| known.name == wanted) {
                        typed = Typed { holds: found.holds, nullable: found.nullable };
                        continue;
                    }
                    let names: Vec<_> = record.fields.iter().map(|known| known.name).collect();
                    (
                        record.name,
                        format!("{}It has: {}.", did_you_mean(wanted, names.iter().copied()), names.join(", ")),
                    )
                }
                other => (other.name(), "Only an object has fields.".into()),
            };
            self.report(
                field,
                name,
                Finding::new(
                    "E_BUTLER_EXPR_UNRESOLVED",
                    format!("{owner} has no field {}", quote(wanted)),
                    WOULD_FAIL,
                    fix,
                ),
            );
            return None;
        }
        Some(typed)
    }

    /// The names bound here. Listing them reads every name, so only the findings that a reader will see do.
    fn bound_names(&self) -> Vec<&'p str> {
        let names = self
            .program
            .slots
            .names
            .iter()
            .enumerate()
            .take_while(|_| self.remarks.len() < REPORT_MAX_FINDINGS_SHOWN.size());
        names.filter(|(slot, _)| self.scope.get(*slot).is_some()).map(|(_, name)| name.as_str()).collect()
    }

    fn unbound(&mut self, field: &Field, slot: usize, span: &Range<usize>, forgiven: bool) -> Option<Typed> {
        if !forgiven {
            let name = &self.program.slots.names[slot];
            let what = format!("{} is not bound on every path to this node", quote(name));
            let fix = did_you_mean(name, self.bound_names())
                + "Bind it with `as` on each path, or give it a fallback with `??`. A loop may run no times.";
            self.report(field, span, Finding::new("E_BUTLER_EXPR_UNRESOLVED", what, WOULD_FAIL, fix));
        }
        None
    }

    fn unknown_root(&mut self, field: &Field, span: &Range<usize>) -> Option<Typed> {
        let name = &field.text[span.clone()];
        let is_event_field =
            matches!(records::Event::TYPE, Type::Record(event) if event.fields.iter().any(|known| known.name == name));
        let hint = match name {
            "steps" => {
                let fix = "Name what a node bound, as in `steps.reply`.";
                self.report(
                    field,
                    span,
                    Finding::new("E_BUTLER_EXPR_UNRESOLVED", "`steps` is not a value by itself", WOULD_FAIL, fix),
                );
                return None;
            }
            _ if self.bound_names().contains(&name) => format!("Did you mean `steps.{}`? ", excerpt(name)),
            _ if is_event_field => format!("Did you mean `event.{name}`? "),
            _ => did_you_mean(name, ROOTS.into_iter().chain(["true", "false", "null"])),
        };
        let fix = format!("{hint}A path starts with one of {}, and text needs quotes.", list(ROOTS));
        self.report(
            field,
            span,
            Finding::new("E_BUTLER_EXPR_UNKNOWN_ROOT", format!("nothing is called {}", quote(name)), WOULD_FAIL, fix),
        );
        None
    }
}

fn written<'p>(field: &'p Field, expr: &Expr) -> &'p str {
    &field.text[expr.span.clone()]
}

fn alike(a: Type, b: Type) -> bool {
    a == Type::Any || b == Type::Any || a.name() == b.name()
}

/// The first path that was meant as a hole: the whole of a template, or in the braces of another template language.
fn forgotten_hole(field: &Field) -> Option<Range<usize>> {
    let is_path = |text: &str| {
        text.split_once('.').is_some_and(|(root, rest)| {
            ROOTS.contains(&root) && !rest.is_empty() && rest.chars().all(|c| is_word_character(c) || c == '.')
        })
    };
    let text = &field.text;
    if matches!(&field.expr.form, Form::Literal(Value::Text(whole)) if **whole == **text && is_path(whole.trim())) {
        return Some(0..text.len());
    }
    text.match_indices('{').filter(|(brace, _)| !text[..*brace].ends_with('$')).find_map(|(brace, _)| {
        let end = brace + 1 + text[brace + 1..].find(['{', '}'])?;
        (text[end..].starts_with('}') && is_path(text[brace + 1..end].trim())).then_some(brace + 1..end)
    })
}
