//! The "if" of a rule or a promise: all or any of a list of conditions, some of which may be groups of others.

mod catalogue;
mod reading;

use crate::{Fault, Form, Source, values};
use butler_ast::v2::Event;
pub(crate) use catalogue::{BY_A_PERSON, NEW, OPEN};
pub use catalogue::{FIELD, NUMBER_FIELD, Operand, SUBJECTS, Subject, Test, WEEKDAYS};
use mailda_language::parser::{self, is_word_character};

/// What the choice of a group stands under, among the subjects that can be added.
pub const GROUP: &str = "group";
const OPPOSITE: &str = "not-";

#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub subject: &'static Subject,
    pub test: &'static Test,
    pub is_opposite: bool,
    /// The name of the case's field, if it is about one.
    pub field: String,
    /// As it was typed.
    pub value: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Row {
    One(Condition),
    /// It holds no further group.
    Group(Conditions),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conditions {
    /// Whether one is enough, or all must hold.
    pub is_any: bool,
    pub rows: Vec<Row>,
}

impl Subject {
    pub fn suits(&self, event: Event) -> bool {
        self.events.is_none_or(|events| events.contains(&event))
    }

    /// Each test and its opposite, by key and in words.
    pub fn choices(&self) -> Vec<(String, &'static str)> {
        let both =
            |test: &Test| [(test.key.to_string(), test.words[0]), (format!("{OPPOSITE}{}", test.key), test.words[1])];
        self.tests.iter().flat_map(both).collect()
    }
}

impl Test {
    pub fn takes_several(&self) -> bool {
        self.many.is_some()
    }
}

impl Condition {
    /// `subject` is a subject's key, and for a field also `:` and its name. An unknown `test` is taken for the first.
    pub fn new(subject: &str, test: &str, value: &str) -> Option<Self> {
        let (key, field) = subject.split_once(':').unwrap_or((subject, ""));
        let subject = SUBJECTS.iter().find(|subject| subject.key == key)?;
        let named = subject.tests.iter().find(|known| known.key == test.trim_start_matches(OPPOSITE));
        Some(Self {
            subject,
            test: named.or(subject.tests.first())?,
            is_opposite: test.starts_with(OPPOSITE),
            field: field.into(),
            value: value.into(),
        })
    }

    pub fn subject_key(&self) -> String {
        if self.field.is_empty() { self.subject.key.into() } else { format!("{}:{}", self.subject.key, self.field) }
    }

    pub fn test_key(&self) -> String {
        format!("{}{}", if self.is_opposite { OPPOSITE } else { "" }, self.test.key)
    }

    /// How its sentence begins.
    pub fn noun(&self) -> String {
        if self.field.is_empty() { self.subject.noun.into() } else { format!("{} {}", self.subject.noun, self.field) }
    }

    /// What was typed, as the Node stores such values.
    fn items(&self) -> Vec<String> {
        let lowered = || values::items(&self.value.to_lowercase());
        let mut items = match self.test.operand {
            Operand::Nothing => Vec::new(),
            Operand::Words(_) => values::items(&self.value),
            Operand::Addresses => lowered(),
            Operand::Domains => lowered().iter().map(|item| item.rsplit('@').take(1).collect()).collect(),
            Operand::Choice(Source::Labels | Source::Tiers) => vec![values::folded(&self.value)],
            Operand::Number | Operand::Choice(_) | Operand::Formula => vec![self.value.trim().into()],
        };
        items.retain(|item| !item.is_empty());
        items
    }

    /// The formula of its test, before any `not`.
    fn bare_formula(&self) -> Result<String, String> {
        let items = self.items();
        if !self.field.chars().all(is_word_character) {
            return Err("There is no such field.".into());
        }
        let is_no_address = |item: &&String| !item.contains('@') || item.starts_with('@') || item.contains([' ', '<']);
        let (pattern, value) = match (self.test.operand, &items[..]) {
            (Operand::Nothing, _) => (self.test.one, String::new()),
            (Operand::Choice(source), []) if !source.is_open() => return Err("Choose one.".into()),
            (_, []) => return Err("Fill this in, or remove the condition.".into()),
            (Operand::Addresses, _) if let Some(wrong) = items.iter().find(is_no_address) => {
                return Err(format!("“{wrong}” is not an address, such as kim@example.com."));
            }
            (Operand::Domains, _) if let Some(wrong) = items.iter().find(|item| item.contains([' ', '/'])) => {
                return Err(format!("“{wrong}” is not a domain, such as example.com."));
            }
            (Operand::Number, [typed]) => {
                (self.test.one, typed.parse::<i32>().map_err(|_| "Give a whole number, in digits.")?.to_string())
            }
            (Operand::Formula, [typed]) => {
                parser::formula(typed).ok_or("This formula cannot be read.")?;
                (self.test.one, format!("({typed})"))
            }
            (_, [only]) if self.test.one.is_some() => (self.test.one, values::literal(only)?),
            _ => (self.test.many, values::list_literal(&items)?),
        };
        let pattern = pattern.ok_or("Give one text here. For several, add a group.")?;
        Ok(pattern.replace("{field}", &self.field).replace("{}", &value))
    }

    fn formula(&self) -> Result<String, String> {
        let bare = self.bare_formula()?;
        Ok(if self.is_opposite == self.test.is_inverted { bare } else { format!("not {bare}") })
    }

    /// As in "the subject contains “invoice” or “receipt”".
    pub fn in_words(&self) -> String {
        let item = |item: String| match self.test.operand {
            Operand::Choice(Source::Fixed(choices)) => {
                choices.iter().find(|(value, _)| *value == item).map_or(item, |(_, words)| words.to_string())
            }
            Operand::Number | Operand::Addresses | Operand::Domains | Operand::Choice(Source::People) => item,
            _ => values::quoted(&item),
        };
        let items = values::joined(&Vec::from_iter(self.items().into_iter().map(item)), "or");
        format!("{} {} {items}", self.noun(), self.test.words[usize::from(self.is_opposite)]).trim_end().into()
    }
}

impl Conditions {
    pub fn all(conditions: impl IntoIterator<Item = Condition>) -> Self {
        Self { is_any: false, rows: conditions.into_iter().map(Row::One).collect() }
    }

    /// Reads the fields under `place`.
    pub fn of_form(form: &Form, place: &str) -> Self {
        let is_a_group = place.contains('.');
        let row = |place: &String| {
            let [subject, test, value] = ["subject", "test", "value"].map(|key| form.text(&format!("{place}.{key}")));
            match subject {
                GROUP if !is_a_group => Some(Row::Group(Self::of_form(form, place))),
                _ => Condition::new(subject, test, value).map(Row::One),
            }
        };
        let rows = form.rows(place, "subject").iter().filter_map(row).collect();
        Self { is_any: form.text(&format!("{place}.match")) == "any", rows }
    }

    pub fn add_to(&self, form: &mut Form, place: &str) {
        form.add(format!("{place}.match"), if self.is_any { "any" } else { "all" });
        for (number, row) in self.rows.iter().enumerate() {
            let place = format!("{place}.{number}");
            match row {
                Row::One(condition) => {
                    form.add(format!("{place}.subject"), condition.subject_key());
                    form.add(format!("{place}.test"), condition.test_key());
                    form.add(format!("{place}.value"), &condition.value);
                }
                Row::Group(group) => {
                    form.add(format!("{place}.subject"), GROUP);
                    group.add_to(form, &place);
                }
            }
        }
    }

    /// Does what a button says: `add` with a list and a subject, as in `if.2:spam`, or `remove` with a row's place.
    pub fn rearrange(&mut self, verb: &str, object: &str) {
        let (place, subject) = object.split_once(':').unwrap_or((object, ""));
        let Ok(numbers) = place.split('.').skip(1).map(str::parse).collect::<Result<Vec<usize>, _>>() else { return };
        let added = Condition::new(subject, "", "").map(Row::One);
        match (verb, &numbers[..]) {
            ("add", []) if subject == GROUP => {
                self.rows.push(Row::Group(Self { is_any: !self.is_any, rows: Vec::new() }))
            }
            ("add", []) => self.rows.extend(added),
            ("remove", &[row]) if row < self.rows.len() => _ = self.rows.remove(row),
            (_, &[row, ref rest @ ..]) if let Some(Row::Group(group)) = self.rows.get_mut(row) => match (verb, rest) {
                ("add", []) => group.rows.extend(added),
                ("remove", &[row]) if row < group.rows.len() => _ = group.rows.remove(row),
                _ => {}
            },
            _ => {}
        }
    }

    /// `None` if there is no condition. Mistakes are added to `faults`.
    pub(crate) fn formula(&self, event: Event, place: &str, faults: &mut Vec<Fault>) -> Option<String> {
        let mut parts = Vec::new();
        for (number, row) in self.rows.iter().enumerate() {
            let place = format!("{place}.{number}");
            let part = match row {
                Row::One(condition) if !condition.subject.suits(event) => {
                    Err("This cannot be asked of what you chose under “When”. Remove it.".into())
                }
                Row::One(condition) => condition.formula(),
                Row::Group(group) if group.rows.is_empty() => {
                    Err("Add a condition to this group, or remove it.".into())
                }
                Row::Group(group) => {
                    let inner = group.formula(event, &place, faults).unwrap_or_default();
                    Ok(if group.rows.len() > 1 && self.rows.len() > 1 { format!("({inner})") } else { inner })
                }
            };
            parts.extend(part.map_err(|words| faults.push(Fault::new(place, words))).ok());
        }
        (!parts.is_empty()).then(|| parts.join(if self.is_any { " or " } else { " and " }))
    }

    /// Whether nothing meets them unless it passes the first test of one of these subjects.
    pub(crate) fn require(&self, subjects: &[&str]) -> bool {
        let does = |row: &Row| match row {
            Row::One(condition) => subjects.contains(&condition.subject.key) && !condition.is_opposite,
            Row::Group(group) => group.require(subjects),
        };
        if self.is_any && !self.rows.is_empty() { self.rows.iter().all(does) } else { self.rows.iter().any(does) }
    }
}
