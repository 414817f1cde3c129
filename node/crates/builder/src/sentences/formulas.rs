//! Formulas and templates in words. A condition that a form offers has the form's own words.

use super::Line;
use crate::{
    conditions::Condition,
    placeholders,
    steps::IS_OPEN,
    values::{joined, quoted},
};
use butler_ast::wording::excerpt;
use mailda_language::{
    expression::{Expr, Form, Operator, Sign},
    functions::Function,
    parser,
    value::Value,
};

const NOUNS: [(&str, &str); 34] = [
    ("event.subject", "the subject"),
    ("event.text", "the text"),
    ("event.new_text", "the new text"),
    ("event.from", "the sender’s address"),
    ("event.from_name", "the sender’s name"),
    ("event.return_path", "the envelope’s sender"),
    ("event.to", "the addresses in To"),
    ("event.cc", "the addresses in Cc"),
    ("event.delivered_to", "the address that it was sent to"),
    ("event.mailbox_address", "the mailbox"),
    ("event.attachments", "the files"),
    ("event.attachment_count", "the number of files"),
    ("event.automated_reason", "the kind of automated mail"),
    ("event.message_id", "the customer’s message"),
    ("event.received_date", "the day that it arrived"),
    ("event.received_time", "the time that it arrived"),
    ("event.next_open", "the next opening time"),
    ("event.actor", "who did it"),
    ("event.case.assignee", "the case’s holder"),
    ("event.case.fields", "the case’s fields"),
    ("outcome.runs", "the rules that start"),
    ("outcome.replies", "the replies"),
    ("outcome.forwards", "the forwards"),
    ("outcome.calls", "the calls"),
    ("outcome.assignee", "the case’s holder afterwards"),
    ("outcome.labels", "the case’s labels afterwards"),
    ("outcome.fields", "the case’s fields afterwards"),
    ("outcome.state", "the case’s state afterwards"),
    ("outcome.folder", "the case’s folder afterwards"),
    ("outcome.mailbox", "the case’s mailbox afterwards"),
    ("it", "it"),
    ("it.filename", "its name"),
    ("it.content_type", "its type"),
    ("it.to", "what it calls"),
];

/// The tests that no form offers and that have words of their own, each with those of its opposite.
const TESTS: [(&str, [&str; 2]); 8] = [
    (IS_OPEN, ["the case is open", "the case is closed"]),
    ("event.is_about_requester", ["it is about the case’s requester", "it is not about the case’s requester"]),
    ("event.message_id", ["the customer has written", "the customer has not written"]),
    ("event.is_requester", ["the case’s requester wrote it", "someone other than the requester wrote it"]),
    ("outcome.failed", ["a rule fails", "no rule fails"]),
    ("it.unattended", ["it leaves by itself", "it waits for a person"]),
    ("it.approved", ["it is approved", "it is not approved"]),
    ("it.model_text", ["it may have a model’s words", "it has no model’s words"]),
];

/// A formula as a clause, such as "the subject contains “invoice” and the message has files".
pub fn formula(text: &str) -> String {
    parser::formula(text).map_or_else(|| quoted(text), |expr| Words { text }.clause(&expr, false))
}

/// Each of the tests that `and`, `or` and `not` join in a formula: as a run's trace quotes it, and in words.
pub fn tests_in(text: &str) -> Vec<(String, String)> {
    let Some(whole) = parser::formula(text) else { return Vec::new() };
    let mut tests = Vec::new();
    let mut waiting = vec![&whole];
    while let Some(expr) = waiting.pop() {
        match &expr.form {
            Form::All(parts) | Form::Any(parts) => waiting.extend(parts.iter().rev()),
            _ => tests.push((excerpt(&text[expr.span.clone()]).into(), Words { text }.clause(expr, false))),
        }
    }
    tests
}

/// One line for each thing that must hold.
pub(super) fn lines(text: &str) -> Vec<Line> {
    let Some(whole) = parser::formula(text) else { return vec![Line::new(quoted(text))] };
    let words = Words { text };
    let line = |expr: &Expr| match &expr.form {
        Form::Any(parts) => {
            let under = parts.iter().map(|part| Line::new(words.clause(part, false))).collect();
            Line { words: "any of these holds".into(), under }
        }
        _ => Line::new(words.clause(expr, false)),
    };
    if let Form::All(parts) = &whole.form { parts.iter().map(line).collect() } else { vec![line(&whole)] }
}

pub(super) fn noun_of(text: &str) -> String {
    parser::formula(text).map_or_else(|| quoted(text), |expr| Words { text }.noun(&expr))
}

/// A text that a step writes, in quotes, with each hole named between braces.
pub(super) fn text_of(template: &str) -> String {
    let text = &placeholders::of_template(template);
    let words = Words { text };
    let piece = |expr: &Expr| match &expr.form {
        Form::Literal(Value::Text(literal)) => literal.to_string(),
        _ => format!("{{{}}}", words.noun(expr)),
    };
    quoted(
        match parser::template(text) {
            Some(Expr { form: Form::Concatenate(parts), .. }) => parts.iter().map(piece).collect(),
            Some(only) => piece(&only),
            None => text.clone(),
        }
        .trim(),
    )
}

/// What a template names, such as a person or a list of people.
pub(super) fn names_of(template: &str, last_word: &str) -> String {
    let name = |name: &String| name.strip_prefix("team:").map_or(name.clone(), |team| format!("the team {team}"));
    match parser::template(template) {
        Some(expr) if let Some(names) = crate::values::of_literal(&expr) => {
            joined(&Vec::from_iter(names.iter().map(name)), last_word)
        }
        Some(Expr { form: Form::Concatenate(_), .. }) | None => text_of(template),
        Some(expr) => Words { text: template }.noun(&expr),
    }
}

struct Words<'a> {
    text: &'a str,
}

impl Words<'_> {
    fn written(&self, expr: &Expr) -> &str {
        self.text.get(expr.span.clone()).unwrap_or_default()
    }

    fn clause(&self, expr: &Expr, is_opposite: bool) -> String {
        if let Some(mut condition) = Condition::of_expr(self.text, expr) {
            condition.is_opposite ^= is_opposite;
            return condition.in_words();
        }
        let either = |[words, opposite]: [&str; 2]| if is_opposite { opposite.to_string() } else { words.to_string() };
        if let Some((_, words)) = TESTS.iter().find(|(test, _)| *test == self.written(expr)) {
            return either(*words);
        }
        match &expr.form {
            Form::Not(inner) => self.clause(inner, !is_opposite),
            Form::FirstPresent(choices)
                if let [test, last] = &choices[..]
                    && self.written(last) == "false" =>
            {
                self.clause(test, is_opposite)
            }
            Form::Compare(operator @ (Operator::Equal | Operator::NotEqual), sides)
                if self.written(&sides[1]) == "null" =>
            {
                let words = if matches!(operator, Operator::Equal) {
                    ["is not set", "is set"]
                } else {
                    ["is set", "is not set"]
                };
                format!("{} {}", self.noun(&sides[0]), either(words))
            }
            Form::All(parts) | Form::Any(parts) => {
                let part = |part: &Expr| match part.form {
                    Form::All(_) | Form::Any(_) => format!("({})", self.clause(part, is_opposite)),
                    _ => self.clause(part, is_opposite),
                };
                let needs_all = matches!(expr.form, Form::All(_)) != is_opposite;
                Vec::from_iter(parts.iter().map(part)).join(if needs_all { " and " } else { " or " })
            }
            Form::Compare(operator, sides) => {
                let [left, right] = [&sides[0], &sides[1]].map(|side| self.noun(side));
                let is_listed = matches!(sides[1].form, Form::List(_));
                format!("{left} {} {right}", either(verb(*operator, is_listed)))
            }
            Form::Matches(subject, pattern) => {
                let (verb, what) = match plain_words_in(&pattern.source) {
                    Some(words) => (["contains", "does not contain"], words),
                    None => (["fits the pattern", "does not fit the pattern"], quoted(&pattern.source)),
                };
                format!("{} {} {what}", self.noun(subject), either(verb))
            }
            Form::Call(Function::HasWord, arguments, _) if let [text, words] = &arguments[..] => {
                let verb = either(["has a whole word of", "has no whole word of"]);
                format!("{} {verb} {}", self.noun(text), self.noun(words))
            }
            Form::Call(function @ (Function::Any | Function::All), arguments, _)
                if let [list, test] = &arguments[..] =>
            {
                let how_many = if *function == Function::Any { ["one", "none"] } else { ["each", "not all"] };
                format!("for {} of {}, {}", either(how_many), self.noun(list), self.clause(test, false))
            }
            _ => format!("{} {}", self.noun(expr), either(["is set", "is not set"])),
        }
    }

    fn noun(&self, expr: &Expr) -> String {
        let nouns = |parts: &[Expr]| Vec::from_iter(parts.iter().map(|part| self.noun(part)));
        match &expr.form {
            Form::Literal(Value::Text(text)) => quoted(text),
            Form::Literal(Value::Null) => "nothing".into(),
            Form::Literal(other) => other.preview(),
            Form::Path(_) => path(self.written(expr)),
            Form::List(members) => joined(&nouns(members), "or"),
            Form::FirstPresent(choices) if let [first, others @ ..] = &nouns(choices)[..] => {
                format!("{first} (or else {})", others.join(", or else "))
            }
            Form::Concatenate(parts) => nouns(parts).join(" followed by "),
            Form::HeaderName(name) => self.noun(name),
            Form::Index(parts) => {
                let entry = |table: String, key: String| format!("the entry for {key} in {table}");
                nouns(parts).into_iter().reduce(entry).unwrap_or_default()
            }
            Form::Arithmetic(terms, signs) => {
                let signs = signs.iter().map(|sign| match sign {
                    Sign::Plus => " + ",
                    Sign::Minus => " − ",
                    Sign::Times => " × ",
                    Sign::Divide => " ÷ ",
                });
                let term = |term: &Expr| match term.form {
                    Form::Arithmetic(..) => format!("({})", self.noun(term)),
                    _ => self.noun(term),
                };
                terms.iter().map(term).zip(signs.chain([""])).map(|(term, sign)| term + sign).collect()
            }
            Form::Call(Function::Filter, arguments, _) if let [list, test] = &arguments[..] => {
                format!("those of {} where {}", self.noun(list), self.clause(test, false))
            }
            Form::Call(function, arguments, _) if let Some(words) = words_of(*function) => {
                let pieces = words.split("{}").zip(nouns(arguments).into_iter().chain([String::new()]));
                pieces.map(|(piece, argument)| piece.to_string() + &argument).collect()
            }
            Form::Broken => quoted(self.written(expr)),
            _ => format!("whether {}", self.clause(expr, false)),
        }
    }
}

fn verb(operator: Operator, is_listed: bool) -> [&'static str; 2] {
    match operator {
        Operator::Equal => ["is", "is not"],
        Operator::NotEqual => ["is not", "is"],
        Operator::Less => ["is less than", "is at least"],
        Operator::LessOrEqual => ["is at most", "is more than"],
        Operator::Greater => ["is more than", "is at most"],
        Operator::GreaterOrEqual => ["is at least", "is less than"],
        Operator::Contains => ["contains exactly", "does not contain exactly"],
        Operator::ContainsIgnoringCase => ["contains", "does not contain"],
        Operator::In if is_listed => ["is", "is not"],
        Operator::In => ["is among", "is not among"],
    }
}

/// Each `{}` is the next argument. `None` for a function that is a test.
fn words_of(function: Function) -> Option<&'static str> {
    Some(match function {
        Function::Lower => "{} in lower case",
        Function::Upper => "{} in upper case",
        Function::Trim => "{}",
        Function::Truncate => "{}, cut to {} characters",
        Function::Replace => "{}, with {} replaced by {}",
        Function::Length => "the size of {}",
        Function::Split => "the parts of {} between each {}",
        Function::Join => "{}, joined by {}",
        Function::Domain => "the domain of {}",
        Function::Number => "{} as a number",
        Function::Cents => "{} in cents",
        Function::DaysBetween => "the days from {} to {}",
        Function::AddDays => "{} plus {} days",
        Function::Capture => "the part of {} that fits the pattern {}",
        Function::OneOf => "{}, if that is among {}",
        Function::HasWord | Function::Any | Function::All | Function::Filter => return None,
    })
}

/// The words of a pattern such as `(?i)lottery|casino`, which is only a list of them.
fn plain_words_in(pattern: &str) -> Option<String> {
    let words = pattern.strip_prefix("(?i)")?;
    let is_plain = words.chars().all(|character| character.is_alphanumeric() || " |-".contains(character));
    is_plain.then(|| joined(&Vec::from_iter(words.split('|').map(quoted)), "or"))
}

fn path(written: &str) -> String {
    if let Some((_, noun)) = NOUNS.iter().find(|(path, _)| *path == written) {
        return noun.to_string();
    }
    let spaced = |names: &[&str]| names.join(" ").replace('_', " ");
    match Vec::from_iter(written.split('.'))[..] {
        ["org", ref key @ ..] => format!("the desk’s value {}", quoted(&spaced(key))),
        ["steps", name] => quoted(&spaced(&[name])),
        ["steps", name, ref rest @ ..] => format!("the {} of {}", spaced(rest), quoted(&spaced(&[name]))),
        ["event", owner @ ("case" | "customer" | "rating"), ref rest @ ..] if !rest.is_empty() => {
            format!("the {owner}’s {}", spaced(rest))
        }
        ["butler", ref rest @ ..] => format!("this rule’s {}", spaced(rest)),
        ["it", ref rest @ ..] => format!("its {}", spaced(rest)),
        [_, ref rest @ ..] => format!("the {}", spaced(rest)),
        [] => String::new(),
    }
}
