//! What `mailda/v2` adds to expressions: arithmetic, indexes and functions. Each is paid for before it is done.

use super::{Evaluator, bounded};
use crate::{
    amounts, days,
    expression::{Expr, Sign},
    fault::{Evaluated, Fault},
    functions::{Function, Takes},
    pattern::Pattern,
    value::Value,
};
use budgets::{
    ENGINE_BYTES_PER_VALUE, ENGINE_CAPTURE_WORK_FACTOR, ENGINE_MAX_STATE_BYTES, ENGINE_WORK_PER_ALLOCATION,
    ENGINE_WORK_PER_FOLDED_BYTE, ENGINE_WORK_PER_OPERATION,
};
use butler_ast::MAX_INTEGER;

fn fits(value: &Value, takes: Takes) -> bool {
    match value {
        Value::Text(_) => !matches!(takes, Takes::Integer | Takes::List),
        Value::Integer(_) => matches!(takes, Takes::Integer | Takes::Scalar),
        Value::List(_) => matches!(takes, Takes::List | Takes::Countable),
        Value::Object(_) => takes == Takes::Countable,
        Value::Null | Value::Bool(_) => false,
    }
}

fn within_range(number: &i64) -> bool {
    (-MAX_INTEGER..=MAX_INTEGER).contains(number)
}

impl Evaluator<'_> {
    fn wrong_type(&self, expr: &Expr, value: &Value, wanted: &str) -> Box<Fault> {
        let what = format!("{} is {}, where {wanted} is needed", self.written(expr), value.type_name());
        Fault::expression(what, "Give a null a fallback with `??`, and read an integer from text with `number`.")
    }

    pub(super) fn arithmetic(&mut self, whole: &Expr, terms: &[Expr], signs: &[Sign]) -> Evaluated<Value> {
        let mut total = 0;
        for (term, sign) in terms.iter().zip([Sign::Plus].iter().chain(signs)) {
            let number = match self.value(term)? {
                Value::Integer(number) => number,
                other => return Err(self.wrong_type(term, &other, "an integer")),
            };
            let next = match sign {
                Sign::Plus => number.checked_add(total),
                Sign::Minus => total.checked_sub(number),
                Sign::Times => total.checked_mul(number),
                Sign::Divide if number == 0 => {
                    return Err(Fault::expression(
                        format!("{} divides by 0", self.written(whole)),
                        "Test for 0 first.",
                    ));
                }
                Sign::Divide => {
                    total.checked_mul(number.signum()).zip(number.checked_abs()).map(|(a, b)| a.div_euclid(b))
                }
            };
            total = next.filter(within_range).ok_or_else(|| {
                Fault::expression(
                    format!("{} passes ±{MAX_INTEGER}", self.written(whole)),
                    "Test the numbers' size first.",
                )
            })?;
        }
        Ok(Value::Integer(total))
    }

    /// `None` if what is indexed does not resolve.
    pub(super) fn index(&mut self, whole: &Expr, parts: &[Expr]) -> Evaluated<Option<Value>> {
        let Some(mut value) = self.present(&parts[0])? else { return Ok(None) };
        for key in &parts[1..] {
            let key = self.value(key)?;
            value = self.member(&value, &key)?.ok_or_else(|| {
                let what = format!("{} indexes {} by {}", self.written(whole), value.type_name(), key.type_name());
                Fault::expression(what, "Index a list by an integer from 0, and an object by text.")
            })?;
        }
        Ok(Some(value))
    }

    /// Null if it is absent, and `None` if it could not be there.
    pub(super) fn member(&mut self, container: &Value, key: &Value) -> Evaluated<Option<Value>> {
        self.work.charge(key.size())?;
        Ok(Some(match (container, key) {
            (Value::Null, _) | (_, Value::Null) => Value::Null,
            (Value::List(list), Value::Integer(place)) => {
                let place = if *place < 0 { place + list.members.len() as i64 } else { *place };
                usize::try_from(place).ok().and_then(|place| list.members.get(place)).cloned().unwrap_or_default()
            }
            (Value::Object(object), Value::Text(_) | Value::Integer(_)) => {
                let key = key.text().unwrap_or_default();
                match object.members.get(&*key) {
                    Some(exact) => exact.clone(),
                    None => {
                        self.find_ignoring_case(object.members.iter().map(|(key, member)| (key.into(), member)), &key)?
                    }
                }
            }
            _ => return Ok(None),
        }))
    }

    fn find_ignoring_case<'v>(
        &mut self,
        named: impl Iterator<Item = (std::borrow::Cow<'v, str>, &'v Value)>,
        wanted: &str,
    ) -> Evaluated<Value> {
        let wanted = self.fold(wanted)?;
        for (name, member) in named {
            self.work.charge(name.len() as u64)?;
            if self.fold(&name)? == wanted {
                return Ok(member.clone());
            }
        }
        Ok(Value::Null)
    }

    pub(super) fn header_name(&mut self, name: &Expr) -> Evaluated<Value> {
        let Value::Text(text) = self.value(name)? else { return Ok(Value::Null) };
        self.charge_for_bytes(text.len()).map(|()| text.to_ascii_lowercase().replace('-', "_").as_str().into())
    }

    fn charge_for_bytes(&mut self, bytes: usize) -> Evaluated<()> {
        if bytes > ENGINE_MAX_STATE_BYTES.size() {
            return Err(Fault::over_budget(
                ENGINE_MAX_STATE_BYTES,
                format!("a value of {bytes} bytes was being built"),
            ));
        }
        self.work.charge(ENGINE_WORK_PER_ALLOCATION.value() + bytes as u64)
    }

    pub(super) fn call(
        &mut self,
        function: Function,
        arguments: &[Expr],
        pattern: Option<&Pattern>,
    ) -> Evaluated<Value> {
        let mut values = Vec::new();
        for (argument, (_, takes)) in
            arguments.iter().zip(function.signature().parameters).filter(|(_, (_, takes))| *takes != Takes::Formula)
        {
            match self.value(argument)? {
                Value::Null => return Ok(Value::Null),
                value if fits(&value, *takes) => values.push(value),
                other => return Err(self.wrong_type(argument, &other, takes.name())),
            }
        }
        let text = |place: usize| values[place].text().unwrap_or_default();
        let members = |place: usize| if let Value::List(list) = &values[place] { &list.members[..] } else { &[] };
        // Each reads its texts once.
        self.work.charge(values.iter().filter(|value| value.depth() == 0).map(Value::size).sum())?;
        match function {
            Function::Lower => self.change_case(&text(0), str::to_lowercase),
            Function::Upper => self.change_case(&text(0), str::to_uppercase),
            Function::Trim => self.copied(Some(text(0).trim())),
            Function::Truncate => {
                let whole = text(0);
                let most = text(1).parse().unwrap_or(0);
                self.copied(Some(&whole[..whole.char_indices().nth(most).map_or(whole.len(), |(end, _)| end)]))
            }
            Function::Replace => self.replace(&text(0), &text(1), &text(2)),
            Function::Length => Ok(Value::Integer(match &values[0] {
                Value::List(list) => list.members.len(),
                Value::Object(object) => object.members.len(),
                _ => text(0).chars().count(),
            } as i64)),
            Function::Split => self.split(&text(0), &text(1)),
            Function::Join => self.join(&arguments[0], members(0), &text(1)),
            Function::Domain => {
                domain(&text(0)).map_or(Ok(Value::Null), |domain| self.change_case(domain, str::to_lowercase))
            }
            Function::Number => {
                Ok(text(0).trim().parse().ok().filter(within_range).map_or(Value::Null, Value::Integer))
            }
            Function::Cents => Ok(amounts::cents(&text(0)).map_or(Value::Null, Value::Integer)),
            Function::DaysBetween => Ok(days::between(&text(0), &text(1)).map_or(Value::Null, Value::Integer)),
            Function::AddDays => self.copied(text(1).parse().ok().and_then(|n| days::add(&text(0), n)).as_deref()),
            Function::HasWord => self.has_word(&text(0), members(1)).map(Value::Bool),
            Function::Capture => pattern.map_or(Ok(Value::Null), |pattern| self.capture(&text(0), pattern)),
            Function::Any | Function::All | Function::Filter => self.over_items(function, members(0), &arguments[1]),
            Function::OneOf => self.find_ignoring_case(
                members(1)
                    .iter()
                    .map(|member| (member.text().unwrap_or_default(), member))
                    .filter(|(_, member)| member.depth() == 0),
                &text(0),
            ),
        }
    }

    fn copied(&mut self, text: Option<&str>) -> Evaluated<Value> {
        text.map_or(Ok(Value::Null), |text| self.charge_for_bytes(text.len()).map(|()| text.into()))
    }

    fn change_case(&mut self, text: &str, recase: fn(&str) -> String) -> Evaluated<Value> {
        self.work.charge(if text.is_ascii() { 0 } else { ENGINE_WORK_PER_FOLDED_BYTE.value() * text.len() as u64 })?;
        self.copied(Some(&recase(text)))
    }

    /// How often `part` is in `text`, paid for as it is counted.
    fn count(&mut self, text: &str, part: &str) -> Evaluated<usize> {
        text.matches(part)
            .try_fold(0, |count, _| self.work.charge(ENGINE_WORK_PER_OPERATION.value()).map(|()| count + 1))
    }

    fn replace(&mut self, text: &str, old: &str, new: &str) -> Evaluated<Value> {
        if old.is_empty() {
            return self.copied(Some(text));
        }
        let count = self.count(text, old)?;
        self.charge_for_bytes(count.saturating_mul(new.len()).saturating_add(text.len()))?;
        Ok(text.replace(old, new).as_str().into())
    }

    fn split(&mut self, text: &str, separator: &str) -> Evaluated<Value> {
        if separator.is_empty() {
            return Err(Fault::expression(
                "`split` is given an empty separator".into(),
                "Give it the text to split at.",
            ));
        }
        let parts = self.count(text, separator)? + 1;
        self.charge_for_bytes(text.len() + parts * ENGINE_BYTES_PER_VALUE.size())?;
        self.work.charge(parts as u64 * ENGINE_WORK_PER_ALLOCATION.value())?;
        Ok(Value::list(text.split(separator).map(Value::from).collect()))
    }

    fn join(&mut self, list: &Expr, members: &[Value], separator: &str) -> Evaluated<Value> {
        let bytes = members.iter().map(|member| member.size() + separator.len() as u64).sum::<u64>();
        self.charge_for_bytes(bytes.try_into().unwrap_or(usize::MAX))?;
        let texts = members.iter().map(|member| {
            member.text().ok_or_else(|| {
                let what =
                    format!("{} holds {}, which cannot be put into text", self.written(list), member.type_name());
                Fault::expression(what, "Collect one field of each with `map`.")
            })
        });
        Ok(texts.collect::<Evaluated<Vec<_>>>()?.join(separator).as_str().into())
    }

    /// Any run of white space in a phrase meets any in the text.
    fn has_word(&mut self, text: &str, words: &[Value]) -> Evaluated<bool> {
        let spaced_once = |text: String| Vec::from_iter(text.split_whitespace()).join(" ");
        let text = spaced_once(self.fold(text)?);
        let is_a_gap = |beside: Option<char>| !beside.is_some_and(regex_syntax::is_word_character);
        for word in words {
            self.work.charge(word.size() + text.len() as u64)?;
            let word = spaced_once(self.fold(&word.text().unwrap_or_default())?);
            let mut from = 0;
            while let Some(start) = text[from..].find(&word).map(|found| from + found).filter(|_| !word.is_empty()) {
                self.work.charge(ENGINE_WORK_PER_OPERATION.value() + word.len() as u64)?;
                if is_a_gap(text[..start].chars().next_back()) && is_a_gap(text[start + word.len()..].chars().next()) {
                    return Ok(true);
                }
                from = text.ceil_char_boundary(start + 1);
            }
        }
        Ok(false)
    }

    fn capture(&mut self, text: &str, pattern: &Pattern) -> Evaluated<Value> {
        self.work.charge((text.len() as u64).saturating_mul(pattern.weight))?;
        let Some(found) = pattern.regex.find(text) else { return Ok(Value::Null) };
        // Finding the groups is the slow part, and reads only the match.
        self.work.charge(
            (found.len() as u64).saturating_mul(pattern.weight).saturating_mul(ENGINE_CAPTURE_WORK_FACTOR.value()),
        )?;
        let mut slots = [None; 4];
        let only_the_match =
            regex_automata::Input::new(text).span(found.span()).anchored(regex_automata::Anchored::Yes);
        pattern.regex.search_slots(&only_the_match, &mut slots);
        let group = slots[2].zip(slots[3]).map(|(start, end)| start.get()..end.get());
        self.copied(text.get(group.unwrap_or(found.range())))
    }

    /// Each item's comparisons would crowd the explanation, which shows the outcome.
    fn over_items(&mut self, function: Function, items: &[Value], formula: &Expr) -> Evaluated<Value> {
        let outer = self.it.take();
        let trace = self.trace.take();
        let outcome = self.test_items(function, items, formula);
        (self.it, self.trace) = (outer, trace);
        outcome
    }

    fn test_items(&mut self, function: Function, items: &[Value], formula: &Expr) -> Evaluated<Value> {
        let mut kept = Vec::new();
        self.work.charge(ENGINE_WORK_PER_ALLOCATION.value())?;
        for item in items {
            self.work.charge(ENGINE_WORK_PER_OPERATION.value())?;
            self.it = Some(item.clone());
            match (function, self.test(formula)?) {
                (Function::Any, true) => return Ok(Value::Bool(true)),
                (Function::All, false) => return Ok(Value::Bool(false)),
                (Function::Filter, true) => kept.push(item.clone()),
                _ => {}
            }
        }
        if function == Function::Filter {
            bounded(Value::list(kept))
        } else {
            Ok(Value::Bool(function == Function::All))
        }
    }
}

fn domain(address: &str) -> Option<&str> {
    let (local, domain) = address.trim().rsplit_once('@')?;
    let is_plain = |part: &str| !part.is_empty() && !part.contains(|c: char| c.is_whitespace() || "<>,;".contains(c));
    (is_plain(local) && is_plain(domain)).then_some(domain)
}
