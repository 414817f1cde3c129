//! The fields of a form, and what is wrong with them.

use budgets::CONSOLE_MAX_FORM_ROWS;
use std::collections::BTreeMap;

/// Each field's values by its name. The fields of a row begin with its place, as in `if.2.value`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Form(BTreeMap<String, Vec<String>>);

impl Form {
    pub fn of(pairs: &[(String, String)]) -> Self {
        let mut form = Self::default();
        pairs.iter().for_each(|(name, value)| form.add(name, value));
        form
    }

    pub fn into_pairs(self) -> Vec<(String, String)> {
        let pairs = |(name, values): (String, Vec<String>)| values.into_iter().map(move |value| (name.clone(), value));
        self.0.into_iter().flat_map(pairs).collect()
    }

    pub fn add(&mut self, name: impl Into<String>, value: impl Into<String>) {
        self.0.entry(name.into()).or_default().push(value.into());
    }

    pub fn add_all(&mut self, name: &str, values: &[String]) {
        values.iter().for_each(|value| self.add(name, value));
    }

    /// A box that is not ticked is not sent at all.
    pub fn tick(&mut self, name: &str, is_ticked: bool) {
        if is_ticked {
            self.add(name, "on");
        }
    }

    pub fn all(&self, name: &str) -> &[String] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn text(&self, name: &str) -> &str {
        self.all(name).first().map_or("", String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The places of a list's rows, each of which has the field `key`.
    pub fn rows(&self, list: &str, key: &str) -> Vec<String> {
        let places = (0..CONSOLE_MAX_FORM_ROWS.size()).map(|row| format!("{list}.{row}"));
        places.take_while(|place| self.has(&format!("{place}.{key}"))).collect()
    }
}

/// A mistake in a form, in a whole sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// The name of the field, or the place of the row.
    pub place: String,
    pub words: String,
}

impl Fault {
    pub fn new(place: impl Into<String>, words: impl Into<String>) -> Self {
        Self { place: place.into(), words: words.into() }
    }
}

/// A list to choose from. All but the first are the desk's own, which the page looks up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// Each value with its words.
    Fixed(&'static [(&'static str, &'static str)]),
    People,
    PeopleAndTeams,
    Labels,
    Tiers,
    Companies,
    SavedReplies,
    Fields,
    /// The values of the field that the row is about.
    FieldValues,
    OtherMailboxes,
    Contacts,
    ReplySorters,
    LabelSorters,
    Operations,
}

impl Source {
    /// Whether a value that is not on the list can be typed.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Labels | Self::Tiers | Self::Companies | Self::FieldValues)
    }
}
