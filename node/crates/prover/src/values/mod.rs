//! A Butler's values, for all mail at once. Each is a few alternatives, with the condition under which each holds.

mod comparing;
mod concrete;
pub(crate) mod labels;
pub(crate) mod lists;
pub(crate) mod objects;

use crate::world::World;
use budgets::PROVER_MAX_ALTERNATIVES;
use indexmap::IndexMap;
use mailda_language::value::Value;
use mailda_logic::{Bit, Rarity, Stage, Style, Sum, Test, Text};
use std::rc::Rc;

/// Equal ones are made once, so two with the same number are equal for all mail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbolic(usize);

/// The last three hold numbers in the world's tables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    /// A path that leads nowhere.
    Absent,
    Null,
    Bool(Bit),
    Integer(Sum),
    Text(Text),
    List(usize),
    Labels(usize),
    Object(usize),
}

/// About how many bytes of a literal cost as much to keep as one evaluation.
pub(crate) const BYTES_PER_EVALUATION: usize = 16;

impl World {
    /// No two conditions hold together. Where none holds, evaluation has failed and the value is never used.
    pub(crate) fn alternatives(&self, value: Symbolic) -> Rc<[(Bit, Shape)]> {
        self.values.borrow()[value.0].clone()
    }

    pub(crate) fn union(&self, alternatives: impl IntoIterator<Item = (Bit, Shape)>) -> Symbolic {
        let mut merged = IndexMap::<Shape, Bit, foldhash::fast::FixedState>::default();
        let mut truth: Option<(Bit, Bit)> = None;
        for (when, shape) in alternatives.into_iter().filter(|(when, _)| *when != Bit::FALSE) {
            match (shape, truth) {
                (Shape::Bool(holds), None) => truth = Some((when, holds)),
                (Shape::Bool(holds), Some((others, held))) => {
                    truth = Some((self.or(others, when), self.choose(when, holds, held)));
                }
                (shape, _) => _ = merged.entry(shape).and_modify(|it| *it = self.or(*it, when)).or_insert(when),
            }
        }
        merged.extend(truth.map(|(when, holds)| (Shape::Bool(holds), when)));
        self.spend(merged.len());
        let is_alone = merged.len() == 1;
        let alternatives = merged.into_iter().map(|(shape, when)| (if is_alone { Bit::TRUE } else { when }, shape));
        Symbolic(self.values.borrow_mut().insert_full(alternatives.collect()).0)
    }

    pub(crate) fn just(&self, shape: Shape) -> Symbolic {
        self.union([(Bit::TRUE, shape)])
    }

    pub(crate) fn null(&self) -> Symbolic {
        self.just(Shape::Null)
    }

    pub(crate) fn absent(&self) -> Symbolic {
        self.just(Shape::Absent)
    }

    pub(crate) fn bool(&self, holds: Bit) -> Symbolic {
        self.just(Shape::Bool(holds))
    }

    pub(crate) fn integer(&self, sum: Sum) -> Symbolic {
        self.just(Shape::Integer(sum))
    }

    pub(crate) fn text(&self, text: Text) -> Symbolic {
        self.just(Shape::Text(text))
    }

    pub(crate) fn word(&self, text: &str) -> Symbolic {
        self.spend(text.len() / BYTES_PER_EVALUATION);
        self.text(self.literal(text))
    }

    /// One of the Node's ids, which a test cannot choose.
    pub(crate) fn id(&self, name: &str) -> Symbolic {
        self.note_obstacle(name, || format!("It turns on how {name} is spelt, which the Node decides."));
        let id = self.text_variable(name, Rarity::LastResort, || Style::usually(name));
        self.ids.borrow_mut().insert(id);
        self.text(id)
    }

    pub(crate) fn constant(&self, value: &Value) -> Symbolic {
        match value {
            Value::Null => self.null(),
            Value::Bool(holds) => self.bool((*holds).into()),
            Value::Integer(number) => self.integer((*number).into()),
            Value::Text(text) => self.word(text),
            Value::List(list) => self.list(list.members.iter().map(|member| (Bit::TRUE, self.constant(member)))),
            Value::Object(object) => {
                self.object(object.members.iter().map(|(key, member)| (key.as_str(), self.constant(member))))
            }
        }
    }

    /// No two conditions hold together.
    pub(crate) fn select(&self, options: impl IntoIterator<Item = (Bit, Symbolic)>) -> Symbolic {
        let options = Vec::from_iter(options.into_iter().filter(|(when, _)| *when != Bit::FALSE));
        if let Some((_, first)) = options.first().filter(|(_, first)| options.iter().all(|(_, it)| it == first)) {
            return *first;
        }
        let mut alternatives = Vec::new();
        for (chosen, value) in options {
            let narrowed = |(when, shape): &(Bit, Shape)| (self.and(chosen, *when), shape.clone());
            alternatives.extend(self.alternatives(value).iter().map(narrowed));
        }
        self.union(alternatives)
    }

    pub(crate) fn pick(&self, condition: Bit, then: Symbolic, otherwise: Symbolic) -> Symbolic {
        self.select([(condition, then), (!condition, otherwise)])
    }

    pub(crate) fn or_null(&self, is_there: Bit, value: Symbolic) -> Symbolic {
        self.pick(is_there, value, self.null())
    }

    /// Computes with each alternative, under its own condition.
    pub(crate) fn each(&self, value: Symbolic, mut compute: impl FnMut(&Shape) -> Symbolic) -> Symbolic {
        let alternatives = self.alternatives(value);
        let followed = alternatives.iter().take_while(|_| self.spend(1));
        self.select(Vec::from_iter(followed.map(|(when, shape)| (*when, self.under(*when, || compute(shape))))))
    }

    /// The same, for a question.
    pub(crate) fn ask(&self, value: Symbolic, mut question: impl FnMut(&Shape) -> Bit) -> Bit {
        let alternatives = self.alternatives(value);
        let followed = alternatives.iter().take_while(|_| self.spend(1));
        let answers = Vec::from_iter(followed.map(|(when, shape)| (*when, self.under(*when, || question(shape)))));
        if answers.iter().all(|(_, answer)| *answer == Bit::TRUE) {
            return Bit::TRUE;
        }
        self.any(answers.into_iter().map(|(when, answer)| self.and(when, answer)))
    }

    pub(crate) fn is(&self, value: Symbolic, fits: impl Fn(&Shape) -> bool) -> Bit {
        self.ask(value, |shape| fits(shape).into())
    }

    pub(crate) fn is_null(&self, value: Symbolic) -> Bit {
        self.is(value, |shape| *shape == Shape::Null)
    }

    /// Without the alternatives that the caller has dealt with.
    pub(crate) fn only(&self, value: Symbolic, fits: impl Fn(&Shape) -> bool) -> Symbolic {
        self.union(self.alternatives(value).iter().filter(|(_, shape)| fits(shape)).cloned())
    }

    pub(crate) fn without_null(&self, value: Symbolic) -> Symbolic {
        self.only(value, |shape| *shape != Shape::Null)
    }

    pub(crate) fn is_true(&self, value: Symbolic) -> Bit {
        self.ask(value, |shape| match shape {
            Shape::Absent | Shape::Null => Bit::FALSE,
            Shape::Bool(holds) => *holds,
            Shape::Integer(number) => !self.equal_sums(number, &0.into()),
            Shape::Text(text) => !self.test(*text, Test::Equals("".into())),
            Shape::List(_) | Shape::Labels(_) => self.any_item(shape, |_| Bit::TRUE),
            Shape::Object(_) => Bit::TRUE,
        })
    }

    /// Whether it is a text that passes a test.
    pub(crate) fn is_text_that(&self, value: Symbolic, test: impl Fn(Text) -> Bit) -> Bit {
        self.ask(value, |shape| if let Shape::Text(text) = shape { test(*text) } else { Bit::FALSE })
    }

    /// Whether it is this name, which is in lower case, in any case and with any white space around it.
    pub(crate) fn is_spelt(&self, value: Symbolic, name: &str) -> Bit {
        self.is_text_that(value, |text| match self.ids.borrow().contains(&text) {
            true => Bit::FALSE,
            false => self.texts_equal(self.derive(Stage::Lower, self.derive(Stage::Trim, text)), self.literal(name)),
        })
    }

    /// Computes with what it reads as inside text. Null, a list and an object fail.
    pub(crate) fn with_text(&self, value: Symbolic, mut compute: impl FnMut(Text) -> Symbolic) -> Symbolic {
        self.each(value, |shape| match shape {
            Shape::Text(text) => compute(*text),
            Shape::Integer(number) => compute(self.decimal(number.clone())),
            Shape::Bool(holds) => {
                let options = [(*holds, "true"), (!*holds, "false")];
                self.select(options.map(|(when, word)| (when, self.under(when, || compute(self.literal(word))))))
            }
            Shape::Absent | Shape::Null | Shape::List(_) | Shape::Labels(_) | Shape::Object(_) => self.fail(),
        })
    }

    pub(crate) fn as_text(&self, value: Symbolic) -> Symbolic {
        self.with_text(value, |text| self.text(text))
    }

    /// A text that the prover has put together, unless it has grown too large to follow.
    pub(crate) fn built(&self, text: Text) -> Symbolic {
        self.spend(self.as_literal(text).map_or(0, |literal| literal.len() / BYTES_PER_EVALUATION));
        if self.size(text) > PROVER_MAX_ALTERNATIVES.size() {
            return self.opaque_text(&format!("{text:?}"), "is made of too many parts. Test the parts instead.");
        }
        self.text(text)
    }

    pub(crate) fn concatenate(&self, left: Symbolic, right: Symbolic) -> Symbolic {
        let (left, right) = (self.as_text(left), self.as_text(right));
        if self.alternatives(left).len() * self.alternatives(right).len() > PROVER_MAX_ALTERNATIVES.size() {
            let why = "can be put together in too many ways. Test its parts instead.";
            return self.opaque_text(&format!("{left:?} and then {right:?}"), why);
        }
        self.with_text(left, |left| self.with_text(right, |right| self.built(self.join([left, right]))))
    }

    /// How many of these hold.
    pub(crate) fn count(&self, bits: impl IntoIterator<Item = Bit>) -> Symbolic {
        bits.into_iter().fold(self.integer(0.into()), |count, bit| self.pick(bit, self.add(count, &1.into()), count))
    }

    /// Each number that a count can be, with when it is.
    pub(crate) fn counts(&self, count: Symbolic) -> Vec<(Bit, usize)> {
        let known = |(when, shape): &(Bit, Shape)| match shape {
            Shape::Integer(number) => Some((*when, usize::try_from(number.as_constant()?).ok()?)),
            _ => None,
        };
        self.alternatives(count).iter().filter_map(known).collect()
    }

    /// Leaves what is no integer as it is.
    pub(crate) fn add(&self, value: Symbolic, more: &Sum) -> Symbolic {
        let added = |(when, shape): &(Bit, Shape)| match shape {
            Shape::Integer(number) => (*when, Shape::Integer(number.plus(more))),
            other => (*when, other.clone()),
        };
        self.union(self.alternatives(value).iter().map(added))
    }
}
