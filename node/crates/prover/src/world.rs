//! What every formula about a desk is built in. Two desks that are compared share one, and so see the same mail.

use crate::values::{
    Shape, Symbolic,
    labels::Labels,
    lists::{Needs, Stored},
    objects::Object,
};
use budgets::PROVER_MAX_EVALUATIONS;
use mailda_logic::{Bit, Logic, Rarity, Style, Sum, Test, Text};
use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, BTreeSet},
    ops::Deref,
    rc::Rc,
};

pub(crate) type Interned<T> = indexmap::IndexSet<T, foldhash::fast::FixedState>;

/// Each shape that a value may have, with when it has it.
type Alternatives = Rc<[(Bit, Shape)]>;

/// Where the prover stops following a desk, and why. No proof covers an event for which `when` holds.
#[derive(Clone)]
pub(crate) struct Gap {
    pub(crate) when: Bit,
    pub(crate) why: String,
}

/// How an evaluation can go wrong.
#[derive(Clone)]
pub(crate) struct Trouble {
    pub(crate) fails: Bit,
    /// The failures that no author is expected to guard against, such as a sum of 16 digits.
    pub(crate) is_far_fetched: Bit,
    /// A field is read of an answer that is null.
    pub(crate) reads_no_answer: Bit,
    /// Whether it reads a service's answer, whose shape nothing declares.
    pub(crate) reads_an_answer: bool,
    pub(crate) gaps: Vec<Gap>,
}

impl Default for Trouble {
    fn default() -> Self {
        let [fails, is_far_fetched, reads_no_answer] = [Bit::FALSE; 3];
        Self { fails, is_far_fetched, reads_no_answer, reads_an_answer: false, gaps: Vec::new() }
    }
}

pub(crate) struct World {
    logic: Logic,
    pub(crate) values: RefCell<Interned<Alternatives>>,
    pub(crate) lists: RefCell<Interned<Stored>>,
    pub(crate) objects: RefCell<Interned<Rc<Object>>>,
    pub(crate) label_sets: RefCell<Interned<Rc<Labels>>>,
    /// What an earlier pass found that lists must hold, and what this one finds.
    pub(crate) provided: Needs,
    pub(crate) needed: RefCell<Needs>,
    /// The members that have been read of each object whose keys are not known.
    pub(crate) members_read: RefCell<BTreeMap<Rc<str>, BTreeMap<String, Symbolic>>>,
    /// Texts that are the Node's ids, no two of which are equal.
    pub(crate) ids: RefCell<BTreeSet<Text>>,
    /// Texts that stand for a service's number that is no integer.
    pub(crate) fractions: RefCell<BTreeSet<Text>>,
    /// Texts that surely begin with a date, each with how many days from the present that can be.
    pub(crate) dates: RefCell<BTreeMap<Text, u128>>,
    /// Each message's name, with when it is automated and when its sender is vouched for.
    pub(crate) automated: RefCell<BTreeSet<(Rc<str>, Bit, Bit)>>,
    /// By a variable's name: why an example that needs it may not be had.
    obstacles: RefCell<BTreeMap<String, String>>,
    /// The expressions that have been evaluated, each with its document.
    origins: RefCell<Interned<String>>,
    /// When the expression in hand is evaluated at all.
    guard: Cell<Bit>,
    pub(crate) trouble: RefCell<Trouble>,
    evaluations: Cell<u64>,
}

impl Deref for World {
    type Target = Logic;

    fn deref(&self) -> &Logic {
        &self.logic
    }
}

impl World {
    pub(crate) fn new(provided: Needs) -> Self {
        Self {
            logic: Logic::default(),
            values: RefCell::default(),
            lists: RefCell::default(),
            objects: RefCell::default(),
            label_sets: RefCell::default(),
            needed: RefCell::new(provided.clone()),
            provided,
            members_read: RefCell::default(),
            ids: RefCell::default(),
            fractions: RefCell::default(),
            dates: RefCell::default(),
            automated: RefCell::default(),
            obstacles: RefCell::default(),
            origins: RefCell::new(Interned::from_iter([String::new()])),
            guard: Cell::new(Bit::TRUE),
            trouble: RefCell::default(),
            evaluations: Cell::new(0),
        }
    }

    /// Says whether there is work left. Once there is none, whatever is built is thrown away.
    pub(crate) fn spend(&self, evaluations: usize) -> bool {
        self.evaluations.set(self.evaluations.get().saturating_add(evaluations as u64));
        !self.is_spent()
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.evaluations.get() > PROVER_MAX_EVALUATIONS.value() || self.is_too_large()
    }

    /// Evaluates something by itself, and says how that can go wrong.
    pub(crate) fn attempt<T>(&self, evaluate: impl FnOnce() -> T) -> (T, Trouble) {
        let guard = self.guard.replace(Bit::TRUE);
        let outer = self.trouble.take();
        let result = evaluate();
        self.guard.set(guard);
        (result, self.trouble.replace(outer))
    }

    /// For what is evaluated only if `condition` holds.
    pub(crate) fn under<T>(&self, condition: Bit, evaluate: impl FnOnce() -> T) -> T {
        let outer = self.guard.replace(self.and(self.guard.get(), condition));
        let result = evaluate();
        self.guard.set(outer);
        result
    }

    /// `so_far`, or else that `condition` holds here.
    pub(crate) fn or_here(&self, so_far: Bit, condition: Bit) -> Bit {
        self.or(so_far, self.and(self.guard.get(), condition))
    }

    pub(crate) fn fail_if(&self, condition: Bit) {
        let mut trouble = self.trouble.borrow_mut();
        trouble.fails = self.or_here(trouble.fails, condition);
    }

    pub(crate) fn fail_far_fetched_if(&self, condition: Bit) {
        self.fail_if(condition);
        let mut trouble = self.trouble.borrow_mut();
        trouble.is_far_fetched = self.or_here(trouble.is_far_fetched, condition);
    }

    /// Fails here, and gives a value that is never used.
    pub(crate) fn fail(&self) -> Symbolic {
        self.fail_if(Bit::TRUE);
        self.union([])
    }

    /// Stops following the events for which `condition` holds here. `why` goes on from the expression's name.
    pub(crate) fn give_up_if(&self, condition: Bit, why: &str) {
        let when = self.or_here(Bit::FALSE, condition);
        if when != Bit::FALSE {
            self.trouble.borrow_mut().gaps.push(Gap { when, why: self.of_this_expression(why) });
        }
    }

    /// Names what is evaluated from now on, for a verdict of `unknown`.
    pub(crate) fn set_origin(&self, origin: String) {
        self.origin.set(self.origins.borrow_mut().insert_full(origin).0);
    }

    /// The expression that a literal comes from, if it comes from one.
    pub(crate) fn origin_in_words(&self, literal: Bit) -> Option<String> {
        self.origin_of(literal).filter(|origin| *origin > 0).map(|origin| self.origins.borrow()[origin].clone())
    }

    fn of_this_expression(&self, why: &str) -> String {
        format!("{} {why}", self.origins.borrow()[self.origin.get()])
    }

    /// Records why an example cannot give the variable of this name just any value.
    pub(crate) fn note_obstacle(&self, name: &str, why: impl FnOnce() -> String) {
        self.obstacles.borrow_mut().entry(name.into()).or_insert_with(why);
    }

    pub(crate) fn obstacle_to(&self, literal: Bit) -> Option<String> {
        self.names_in(literal).iter().find_map(|name| self.obstacles.borrow().get(name).cloned())
    }

    /// Something that can happen on a Node, and that no test file can bring about.
    pub(crate) fn unstageable(&self, name: &str, what: &str) -> Bit {
        self.note_obstacle(name, || format!("It turns on whether {what}, which no test can stage."));
        self.flag(name, Rarity::LastResort)
    }

    /// A truth that the prover does not compute, and so allows to be either. Equal names stand for equal truths.
    pub(crate) fn opaque_flag(&self, name: &str, why: &str) -> Bit {
        self.note_obstacle(name, || self.of_this_expression(why));
        self.flag(name, Rarity::LastResort)
    }

    pub(crate) fn opaque_text(&self, name: &str, why: &str) -> Symbolic {
        self.note_obstacle(name, || self.of_this_expression(why));
        self.text(self.text_variable(name, Rarity::LastResort, || Style::usually("text")))
    }

    pub(crate) fn opaque_integer(&self, name: &str, least: i64, why: &str) -> Sum {
        self.note_obstacle(name, || self.of_this_expression(why));
        self.integer_variable(name, Rarity::LastResort, least.max(0), least..=butler_ast::MAX_INTEGER)
    }

    /// For a pattern of the prover's own.
    pub(crate) fn matches(&self, text: Text, source: &str) -> Bit {
        match self.pattern(source) {
            Some(pattern) => self.test(text, Test::Matches(pattern)),
            None => self.opaque_flag(&format!("{text:?} matches {source}"), "needs too large a pattern."),
        }
    }

    /// One formula for each of `count` options, of which exactly one holds: usually the first.
    pub(crate) fn one_of(&self, name: &str, rarity: Rarity, count: usize) -> Vec<Bit> {
        let mut none_yet = Bit::TRUE;
        let mut options = vec![Bit::FALSE; count];
        for (place, option) in options.iter_mut().enumerate().skip(1) {
            let flag = self.flag(&format!("{name} is option {place}"), rarity);
            *option = self.and(none_yet, flag);
            none_yet = self.and(none_yet, !flag);
        }
        options.iter_mut().take(1).for_each(|first| *first = none_yet);
        options
    }
}
