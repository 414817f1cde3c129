//! Reads what a person types into a search. Nothing in it is syntax to the index.

use crate::{terms, terms::Zone, words, words::Phrase};
use budgets::SEARCH_MAX_QUERY_CHARS;
use butler_ast::wording::{did_you_mean, list, quote};
use contract::{CaseState, Folder, Refusal};
use mailda_base::{
    clock::Time,
    error::{Error, Result, invalid},
};
use mailda_cases::labels;
use mailda_directory::{moments, moments::Meaning};
use mailda_mime::address;
use mailda_store::Tx;
use std::collections::BTreeSet;

const QUOTES: [char; 4] = ['"', '“', '”', '„'];
const STANDINGS: [&str; 11] =
    ["open", "closed", "unassigned", "mine", "snoozed", "inbox", "archived", "quarantined", "received", "sent", "note"];

/// All of it must hold, but for the mailboxes, of which any will do.
#[derive(Default)]
pub(crate) struct Query {
    pub(crate) phrases: Vec<(Zone, Phrase)>,
    pub(crate) facts: Vec<String>,
    /// Those of the phrases.
    pub(crate) terms: BTreeSet<String>,
    pub(crate) labels: BTreeSet<String>,
    pub(crate) mailboxes: Vec<String>,
    pub(crate) states: Vec<CaseState>,
    pub(crate) folders: Vec<Folder>,
    pub(crate) is_mine: bool,
    pub(crate) is_snoozed: bool,
    pub(crate) after: Option<Time>,
    pub(crate) before: Option<Time>,
}

fn bad_query(what: String, hint: &str) -> Error {
    let fix = format!(
        "{hint}It takes words, \"phrases\", from:, to:, label:, mailbox:, is:, has:attachment, after: and before:."
    );
    invalid("E_BAD_QUERY", what, "A part that was ignored would find more than was meant.", fix)
}

/// They are parted by white space outside quotes.
fn parts_of(text: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    text.split(move |character: char| {
        is_quoted ^= QUOTES.contains(&character);
        character.is_whitespace() && !is_quoted
    })
}

/// The query with one label in place of another, or `None` if it does not ask for that label.
pub(crate) fn with_label_renamed(text: &str, old: &str, new: &str) -> Option<String> {
    let is_old = |part: &str| {
        let (operator, value) = part.split_once(':').unwrap_or_default();
        operator.eq_ignore_ascii_case("label") && labels::fold(value.trim_matches(QUOTES)) == old
    };
    let term = if new.contains(char::is_whitespace) { format!("label:\"{new}\"") } else { format!("label:{new}") };
    let renamed = Vec::from_iter(parts_of(text).map(|part| if is_old(part) { &term } else { part }));
    parts_of(text).any(is_old).then(|| renamed.join(" "))
}

impl Query {
    /// For whatever has all the words of a text, in which nothing is syntax.
    pub(crate) fn of_words(text: &str) -> Self {
        let mut query = Self { states: CaseState::ALL.into(), folders: Folder::ALL.into(), ..Self::default() };
        terms::of_text(Zone::Anywhere, text, |term| _ = query.terms.insert(term));
        query
    }

    pub(crate) fn read(tx: &Tx, text: &str) -> Result<Self> {
        if text.chars().nth(SEARCH_MAX_QUERY_CHARS.size()).is_some() {
            return Err(Refusal::over_budget(SEARCH_MAX_QUERY_CHARS, "the query is longer", "Search for less.").into());
        }
        let mut query = Self { states: CaseState::ALL.into(), folders: Folder::ALL.into(), ..Self::default() };
        let mut asks_something = false;
        for part in parts_of(text) {
            asks_something |= query.add(tx, part)?;
        }
        if asks_something { Ok(query) } else { Err(bad_query("the query has no word".into(), "")) }
    }

    /// Says whether the part narrows anything.
    fn add(&mut self, tx: &Tx, part: &str) -> Result<bool> {
        let (operator, value) = part.split_once(':').unwrap_or_default();
        let operator = operator.to_lowercase();
        let is_exact = part.contains(QUOTES);
        let value = value.trim_matches(QUOTES);
        match &*operator {
            "from" | "to" | "label" | "mailbox" | "is" | "has" | "after" | "before" if value.is_empty() => {
                return Err(bad_query(format!("`{operator}:` has no value"), "Put it straight after the colon. "));
            }
            "from" | "to" if address::require(value).is_ok() => {
                self.facts.push(terms::fact(&operator, &address::with_ascii_domain(&address::fold(value))));
            }
            "from" => return Ok(self.add_phrase(Zone::From, value, is_exact)),
            "to" => return Ok(self.add_phrase(Zone::To, value, is_exact)),
            "label" => _ = self.labels.insert(labels::fold(value)),
            "mailbox" => self.mailboxes.push(value.into()),
            "is" => self.add_standing(&value.to_lowercase())?,
            "has" if value.to_lowercase().trim_end_matches('s') == "attachment" => {
                self.facts.push(terms::fact("has", "attachment"))
            }
            "has" => return Err(bad_query(format!("there is no {}", quote(part)), "")),
            "after" => self.after = self.after.max(Some(moments::read(tx, value, Meaning::Since)?)),
            "before" => self.before = self.before.into_iter().chain([moments::read(tx, value, Meaning::Since)?]).min(),
            _ => return Ok(self.add_phrase(Zone::Anywhere, part, is_exact)),
        }
        Ok(true)
    }

    /// `AB-1234` is a phrase too.
    fn add_phrase(&mut self, zone: Zone, text: &str, is_exact: bool) -> bool {
        let phrase = Vec::from_iter(words::of(text).map(|word| word.folded));
        terms::of_text(zone, text, |term| _ = self.terms.insert(term));
        let has_words = !phrase.is_empty();
        self.phrases.extend(has_words.then_some((zone, Phrase { words: phrase, is_exact })));
        has_words
    }

    fn add_standing(&mut self, standing: &str) -> Result {
        match standing {
            "open" => self.states.retain(|state| *state != CaseState::Closed),
            "closed" => self.states.retain(|state| *state == CaseState::Closed),
            "unassigned" => self.states.retain(|state| *state == CaseState::Open),
            "mine" => self.is_mine = true,
            "snoozed" => self.is_snoozed = true,
            "inbox" => self.folders.retain(|folder| *folder == Folder::Inbox),
            "archived" => self.folders.retain(|folder| *folder == Folder::Archive),
            "quarantined" => self.folders.retain(|folder| *folder == Folder::Quarantine),
            "received" | "sent" | "note" => self.facts.push(terms::fact("is", standing)),
            _ => {
                let hint = format!("{}`is:` takes {}. ", did_you_mean(standing, STANDINGS), list(STANDINGS));
                return Err(bad_query(format!("nothing is {}", quote(standing)), &hint));
            }
        }
        Ok(())
    }
}
