//! Evaluates one expression against a run's values, paying for each step.

mod operations;

use crate::{
    expression::{Expr, Form, Operator, Path, Root},
    fault::{Evaluated, Fault, Work},
    trace::{Compared, Trace},
    value::Value,
};
use budgets::{
    ENGINE_MAX_STATE_BYTES, ENGINE_WORK_PER_ALLOCATION, ENGINE_WORK_PER_FOLDED_BYTE, ENGINE_WORK_PER_OPERATION,
    SOURCE_MAX_DEPTH,
};
use butler_ast::wording::{excerpt, quote};

/// The three roots that never change during a run.
pub struct Inputs {
    pub event: Value,
    pub org: Value,
    pub butler: Value,
}

pub(crate) struct Evaluator<'a> {
    pub(crate) text: &'a str,
    pub(crate) inputs: &'a Inputs,
    pub(crate) steps: &'a [Option<Value>],
    /// The item of the innermost `any`, `all` or `filter`.
    pub(crate) it: Option<Value>,
    pub(crate) work: &'a mut Work,
    pub(crate) trace: Option<&'a mut Trace>,
}

impl Evaluator<'_> {
    fn written(&self, expr: &Expr) -> String {
        quote(&self.text[expr.span.clone()])
    }

    pub(crate) fn value(&mut self, expr: &Expr) -> Evaluated<Value> {
        self.present(expr)?.ok_or_else(|| {
            let what = format!("{} does not resolve", self.written(expr));
            Fault::expression(
                what,
                "Give it a fallback with `??`. An `org` value comes from `mailda org set` before the \
                 run starts, from `simulate --set`, or from a test's `org`.",
            )
        })
    }

    pub(crate) fn text(&mut self, expr: &Expr) -> Evaluated<String> {
        let mut text = String::new();
        self.append(expr, &mut text).map(|()| text)
    }

    /// A template's text as Markdown, where what the author wrote can format and no value can.
    pub(crate) fn markdown(&mut self, expr: &Expr) -> Evaluated<String> {
        let parts = if let Form::Concatenate(parts) = &expr.form { parts } else { std::slice::from_ref(expr) };
        let mut markdown = String::new();
        for part in parts {
            let text = self.text(part)?;
            markdown += &if matches!(part.form, Form::Literal(_)) { text } else { crate::markdown::escape(&text) };
        }
        Ok(markdown)
    }

    /// Whether it is true. A bare value is a test too, and is traced as one.
    pub(crate) fn test(&mut self, expr: &Expr) -> Evaluated<bool> {
        let value = self.value(expr)?;
        if matches!(expr.form, Form::Path(_) | Form::FirstPresent(_) | Form::Index(_) | Form::Call(..)) {
            self.record(expr, value.is_true(), || value.preview());
        }
        Ok(value.is_true())
    }

    fn append(&mut self, expr: &Expr, text: &mut String) -> Evaluated<()> {
        let value = self.value(expr)?;
        let part = value.text().ok_or_else(|| {
            let what = format!("{} is {}, which cannot be put into text", self.written(expr), value.type_name());
            Fault::expression(
                what,
                "Give a null a fallback with `??`. Loop over a list, and name a field of an object.",
            )
        })?;
        if text.len() + part.len() > ENGINE_MAX_STATE_BYTES.size() {
            return Err(Fault::over_budget(
                ENGINE_MAX_STATE_BYTES,
                format!("a text of {} bytes was being built", text.len() + part.len()),
            ));
        }
        self.work.charge(ENGINE_WORK_PER_OPERATION.value() + part.len() as u64)?;
        text.push_str(&part);
        Ok(())
    }

    /// `None` for a path that leads nowhere, which only `??` forgives.
    fn present(&mut self, expr: &Expr) -> Evaluated<Option<Value>> {
        self.work.charge(ENGINE_WORK_PER_OPERATION.value())?;
        Ok(Some(match &expr.form {
            Form::Literal(value) => value.clone(),
            Form::Path(path) => return self.follow(path),
            Form::FirstPresent(choices) => return self.first_present(choices),
            Form::List(members) => self.list(members)?,
            Form::Arithmetic(terms, signs) => self.arithmetic(expr, terms, signs)?,
            Form::Index(parts) => return self.index(expr, parts),
            Form::HeaderName(name) => self.header_name(name)?,
            Form::Call(function, arguments, pattern) => self.call(*function, arguments, pattern.as_deref())?,
            Form::Not(inner) => {
                let holds = !self.test(inner)?;
                if !self.is_not_in(inner) {
                    self.record(expr, holds, || holds.to_string());
                }
                Value::Bool(holds)
            }
            Form::All(parts) => Value::Bool(!self.any_is(parts, false)?),
            Form::Any(parts) => Value::Bool(self.any_is(parts, true)?),
            Form::Compare(operator, sides) => {
                let left = self.value(&sides[0])?;
                let right = self.value(&sides[1])?;
                let holds =
                    self.compare(*operator, &left, &right)?.ok_or_else(|| self.incomparable(expr, &left, &right))?;
                let is_negated = self.is_not_in(expr);
                let symbol = if is_negated { "not in" } else { operator.symbol() };
                self.record(expr, holds != is_negated, || format!("{} {symbol} {}", left.preview(), right.preview()));
                Value::Bool(holds)
            }
            Form::Matches(subject, pattern) => {
                let subject = self.value(subject)?;
                self.work.charge(subject.size().saturating_mul(pattern.weight))?;
                let holds = match &subject {
                    Value::Null => false,
                    Value::Text(text) => pattern.regex.is_match(&**text),
                    other => return Err(self.incomparable(expr, other, &"".into())),
                };
                self.record(expr, holds, || format!("{} matches \"{}\"", subject.preview(), excerpt(&pattern.source)));
                Value::Bool(holds)
            }
            Form::Concatenate(parts) => {
                self.work.charge(ENGINE_WORK_PER_ALLOCATION.value())?;
                let mut text = String::new();
                parts.iter().try_for_each(|part| self.append(part, &mut text))?;
                text.as_str().into()
            }
            Form::Broken => {
                return Err(Fault::expression(
                    format!("{} does not parse", self.written(expr)),
                    "Run `mailda check` on the Butler.",
                ));
            }
        }))
    }

    fn follow(&mut self, path: &Path) -> Evaluated<Option<Value>> {
        self.work
            .charge(path.fields.iter().map(|name| ENGINE_WORK_PER_OPERATION.value() + name.len() as u64 / 8).sum())?;
        let root = match path.root {
            Root::Event => Some(&self.inputs.event),
            Root::Org => Some(&self.inputs.org),
            Root::Butler => Some(&self.inputs.butler),
            Root::Step { slot, .. } => self.steps.get(slot).and_then(Option::as_ref),
            Root::It => self.it.as_ref(),
            Root::Unknown(_) => None,
        };
        Ok(root
            .and_then(|root| path.fields.iter().try_fold(root, |value, name| value.get(&self.text[name.clone()])))
            .cloned())
    }

    fn first_present(&mut self, choices: &[Expr]) -> Evaluated<Option<Value>> {
        let mut chosen = None;
        for choice in choices {
            chosen = self.present(choice)?;
            if chosen.as_ref().is_some_and(|value| *value != Value::Null) {
                break;
            }
        }
        Ok(chosen)
    }

    fn list(&mut self, members: &[Expr]) -> Evaluated<Value> {
        self.work.charge(ENGINE_WORK_PER_ALLOCATION.value())?;
        bounded(Value::list(members.iter().map(|member| self.value(member)).collect::<Evaluated<_>>()?))
    }

    fn any_is(&mut self, parts: &[Expr], wanted: bool) -> Evaluated<bool> {
        for part in parts {
            if self.test(part)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `None` if the operator does not take such values.
    fn compare(&mut self, operator: Operator, left: &Value, right: &Value) -> Evaluated<Option<bool>> {
        use Operator::*;
        use Value::*;
        let searches = matches!(operator, Contains | ContainsIgnoringCase | In);
        self.work.charge(
            if searches { left.size().saturating_add(right.size()) } else { left.size().min(right.size()) }
                - Null.size(),
        )?;
        let order = match (left, right) {
            (Integer(a), Integer(b)) => Some(a.cmp(b)),
            (Text(a), Text(b)) => Some(a.cmp(b)),
            _ => None,
        };
        Ok(match (operator, left, right) {
            (Equal, ..) => Some(left == right),
            (NotEqual, ..) => Some(left != right),
            (Less, ..) => order.map(|order| order.is_lt()),
            (LessOrEqual, ..) => order.map(|order| order.is_le()),
            (Greater, ..) => order.map(|order| order.is_gt()),
            (GreaterOrEqual, ..) => order.map(|order| order.is_ge()),
            (In, _, Null) => Some(false),
            (In, wanted, List(list)) => Some(list.members.contains(wanted)),
            (In, key, Object(_)) => self.member(right, key)?.map(|member| member != Null),
            (In, ..) => None,
            (_, Null, _) => Some(false),
            (Contains, Text(text), Text(part)) => Some(text.contains(&**part)),
            (_, Text(text), Text(part)) => Some(self.fold(text)?.contains(&self.fold(part)?)),
            (ContainsIgnoringCase, List(list), Text(wanted)) => Some(self.holds_ignoring_case(&list.members, wanted)?),
            (_, List(list), wanted) => Some(list.members.contains(wanted)),
            _ => None,
        })
    }

    fn holds_ignoring_case(&mut self, members: &[Value], wanted: &str) -> Evaluated<bool> {
        let wanted = self.fold(wanted)?;
        for member in members {
            if let Value::Text(text) = member
                && self.fold(text)? == wanted
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Going through upper case makes `ß` meet `SS`, and both forms of sigma meet each other.
    fn fold(&mut self, text: &str) -> Evaluated<String> {
        self.work.charge(ENGINE_WORK_PER_ALLOCATION.value())?;
        if text.is_ascii() {
            return Ok(text.to_ascii_lowercase());
        }
        self.work.charge(ENGINE_WORK_PER_FOLDED_BYTE.value() * text.len() as u64)?;
        Ok(text
            .chars()
            .flat_map(char::to_lowercase)
            .flat_map(char::to_uppercase)
            .flat_map(char::to_lowercase)
            .collect())
    }

    fn incomparable(&self, expr: &Expr, left: &Value, right: &Value) -> Box<Fault> {
        let what = format!("{} cannot compare {} with {}", self.written(expr), left.type_name(), right.type_name());
        Fault::expression(
            what,
            "Order two integers or two texts, and search text or a list. Give a null a fallback with `??`.",
        )
    }

    /// `a not in b` is parsed as an `in` inside a `not`, and is traced as the one test that its author wrote.
    fn is_not_in(&self, expr: &Expr) -> bool {
        let Form::Compare(Operator::In, sides) = &expr.form else { return false };
        self.text.get(sides[0].span.end..sides[1].span.start).is_some_and(|operator| operator.contains("not"))
    }

    fn record(&mut self, expr: &Expr, holds: bool, values: impl FnOnce() -> String) {
        let written = &self.text[expr.span.clone()];
        if let Some(trace) = &mut self.trace {
            trace.compared(|| Compared { expression: excerpt(written).into_owned(), values: values(), holds });
        }
    }
}

/// A list shares its members, so it can be far larger and deeper than the work of building it.
pub(crate) fn bounded(value: Value) -> Evaluated<Value> {
    if value.depth() > SOURCE_MAX_DEPTH.size() {
        return Err(Fault::over_budget(SOURCE_MAX_DEPTH, format!("a value nests {} deep", value.depth())));
    }
    if value.size() > ENGINE_MAX_STATE_BYTES.value() {
        return Err(Fault::over_budget(ENGINE_MAX_STATE_BYTES, format!("a value is {} bytes", value.size())));
    }
    Ok(value)
}
