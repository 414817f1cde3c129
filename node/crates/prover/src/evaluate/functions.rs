//! The functions of `mailda/v2`, for all mail at once.

use super::Evaluator;
use crate::{
    values::{BYTES_PER_EVALUATION, Shape, Symbolic},
    world::World,
};
use mailda_language::{
    amounts,
    expression::Expr,
    functions::{Function, Takes},
    pattern::Pattern,
};
use mailda_logic::{Bit, Relation, Stage, Sum, Text};

/// What `domain` takes for an address.
const ADDRESS: &str = r"^\s*[^\s<>,;]+@[^\s<>,;@]+\s*$";

fn fits(shape: &Shape, takes: Takes) -> bool {
    match shape {
        Shape::Text(_) => !matches!(takes, Takes::Integer | Takes::List),
        Shape::Integer(_) => matches!(takes, Takes::Integer | Takes::Scalar),
        Shape::List(_) | Shape::Labels(_) => matches!(takes, Takes::List | Takes::Countable),
        Shape::Object(_) => takes == Takes::Countable,
        Shape::Absent | Shape::Null | Shape::Bool(_) => false,
    }
}

impl Evaluator<'_> {
    /// A null argument gives null, and later ones are then not evaluated.
    pub(super) fn call(
        self,
        whole: &Expr,
        function: Function,
        arguments: &[Expr],
        pattern: Option<&Pattern>,
    ) -> Symbolic {
        let world = self.world;
        let mut is_null = Bit::FALSE;
        let mut values = Vec::new();
        let parameters = function.signature().parameters.iter().map(|(_, takes)| *takes);
        for (argument, takes) in arguments.iter().zip(parameters).filter(|(_, takes)| *takes != Takes::Formula) {
            let value = world.under(!is_null, || self.value(argument));
            world.fail_if(world.and(!is_null, world.is(value, |shape| *shape != Shape::Null && !fits(shape, takes))));
            is_null = world.or(is_null, world.is_null(value));
            values.push(world.only(value, |shape| fits(shape, takes)));
        }
        self.name(whole);
        world.or_null(!is_null, world.under(!is_null, || self.apply(function, &values, arguments, pattern)))
    }

    fn apply(self, function: Function, values: &[Symbolic], arguments: &[Expr], pattern: Option<&Pattern>) -> Symbolic {
        let world = self.world;
        let staged = |stage: Stage| world.with_text(values[0], |text| world.built(world.derive(stage.clone(), text)));
        let of_item = |item| Self { it: Some(item), ..self }.test(&arguments[1]);
        match function {
            Function::Lower => staged(Stage::Lower),
            Function::Upper => staged(Stage::Upper),
            Function::Trim => staged(Stage::Trim),
            Function::Truncate => world.each(values[1], |most| match most {
                Shape::Integer(most) if let Some(most) = most.as_constant() => {
                    staged(Stage::Truncate(usize::try_from(most).unwrap_or(0)))
                }
                _ => world
                    .opaque_text(&format!("truncate {:?} {most:?}", values[0]), "cuts at a length that is not known."),
            }),
            Function::Replace => world.with_text(values[0], |text| {
                world.with_text(values[1], |old| world.with_text(values[2], |new| world.replace(text, old, new)))
            }),
            Function::Length => world.each(values[0], |value| match value {
                Shape::Text(text) => world.integer(world.length(*text)),
                Shape::Object(place) => world.key_count(*place),
                _ => world.list_length(value),
            }),
            Function::Split => {
                world.with_text(values[0], |text| world.with_text(values[1], |separator| world.split(text, separator)))
            }
            Function::Join => world.each(values[0], |list| world.join_items(list, values[1])),
            Function::Domain => world.with_text(values[0], |address| world.domain(address)),
            Function::Number => world.each(values[0], |value| match value {
                Shape::Text(text) => {
                    let (is_a_number, number) = world.number(world.derive(Stage::Trim, *text));
                    world.or_null(is_a_number, world.integer(number))
                }
                Shape::Integer(number) => world.or_null(world.can_hold(number), world.integer(number.clone())),
                _ => world.null(),
            }),
            Function::Cents => world.with_text(values[0], |amount| world.cents(amount)),
            Function::DaysBetween => {
                world.with_text(values[0], |from| world.with_text(values[1], |to| world.days_between(from, to)))
            }
            Function::AddDays => world.with_text(values[0], |date| {
                world.each(values[1], |days| match days {
                    Shape::Integer(days) => world.add_days(date, days),
                    _ => world.null(),
                })
            }),
            Function::HasWord => world.with_text(values[0], |text| {
                world.bool(world.ask(values[1], |list| world.any_item(list, |word| world.has_word(text, word))))
            }),
            Function::Capture => world.with_text(values[0], |text| self.capture(text, pattern)),
            Function::Any => world.bool(world.ask(values[0], |list| world.any_item(list, of_item))),
            Function::All => world.bool(!world.ask(values[0], |list| world.any_item(list, |item| !of_item(item)))),
            Function::Filter => world.each(values[0], |list| world.filter(list, of_item)),
            Function::OneOf => world.with_text(values[0], |wanted| {
                world.each(values[1], |list| world.find_item(list, |item| world.reads_as(item, wanted)))
            }),
        }
    }

    fn capture(self, text: Text, pattern: Option<&Pattern>) -> Symbolic {
        let world = self.world;
        let Some(pattern) = pattern else { return world.null() };
        let captured = match world.compiled_pattern(&pattern.source, &pattern.regex) {
            Some(pattern) => world.built(world.derive(Stage::Capture(pattern), text)),
            None => world.opaque_text(&format!("capture {text:?} {}", pattern.source), "needs too large a pattern."),
        };
        world.or_null(self.matches(text, pattern), captured)
    }
}

impl World {
    pub(crate) fn can_hold(&self, number: &Sum) -> Bit {
        let most = butler_ast::MAX_INTEGER;
        self.and(self.at_least(number, &(-most).into()), self.at_least(&most.into(), number))
    }

    pub(crate) fn domain(&self, address: Text) -> Symbolic {
        let stages = [Stage::Trim, Stage::AfterLastAt, Stage::Lower];
        let domain = stages.into_iter().fold(address, |text, stage| self.derive(stage, text));
        self.or_null(self.matches(address, ADDRESS), self.built(domain))
    }

    /// Only a whole amount in plain digits is followed.
    fn cents(&self, amount: Text) -> Symbolic {
        if let Some(amount) = self.as_literal(amount) {
            return amounts::cents(&amount).map_or(self.null(), |cents| self.integer(cents.into()));
        }
        let (name, why) = (format!("the cents in {amount:?}"), "is followed only for whole amounts in plain digits.");
        let is_an_amount = self.and(self.matches(amount, "[0-9]"), self.opaque_flag(&name, why));
        let otherwise = self.or_null(is_an_amount, self.integer(self.opaque_integer(&name, 0, why)));
        let is_plain = self.matches(amount, &format!("^[0-9]{{1,{}}}$", amounts::MAX_DIGITS));
        self.pick(is_plain, self.integer(self.number(amount).1.times(100)), otherwise)
    }

    fn has_word(&self, text: Text, word: Symbolic) -> Bit {
        let reads_as_text = |shape: &Shape| matches!(shape, Shape::Text(_) | Shape::Integer(_) | Shape::Bool(_));
        let has_it = self.is_text_that(self.as_text(self.only(word, reads_as_text)), |word| {
            let Some(word) = self.as_literal(word) else {
                return self
                    .opaque_flag(&format!("{text:?} has the word {word:?}"), "looks for a word that is not known.");
            };
            let parts = Vec::from_iter(Stage::Fold.apply(&word).split_whitespace().map(regex_syntax::escape));
            let pattern = format!(r"(?:^|\W){}(?:$|\W)", parts.join(r"\s+"));
            if parts.is_empty() { Bit::FALSE } else { self.matches(self.derive(Stage::Fold, text), &pattern) }
        });
        self.and(self.is(word, reads_as_text), has_it)
    }

    /// As `one_of` compares a member, which takes null for an empty text.
    fn reads_as(&self, item: Symbolic, wanted: Text) -> Bit {
        self.ask(item, |shape| match shape {
            Shape::Absent | Shape::List(_) | Shape::Labels(_) | Shape::Object(_) => Bit::FALSE,
            Shape::Null => self.equal_ignoring_case(wanted, self.literal("")),
            Shape::Bool(_) | Shape::Integer(_) | Shape::Text(_) => {
                self.is_text_that(self.as_text(self.just(shape.clone())), |text| self.equal_ignoring_case(wanted, text))
            }
        })
    }

    fn replace(&self, text: Text, old: Text, new: Text) -> Symbolic {
        if let [Some(text), Some(old), Some(new)] = [text, old, new].map(|text| self.as_literal(text)) {
            let has_room = self.spend(text.len().saturating_mul(new.len()) / old.len().max(1) / BYTES_PER_EVALUATION);
            return self.word(&if old.is_empty() || !has_room { text.to_string() } else { text.replace(&*old, &new) });
        }
        let changes = self.and(self.relate(Relation::Contains, text, old), !self.texts_equal(old, self.literal("")));
        let why = "is not followed through `replace`. Test the text itself, with `matches`.";
        self.pick(changes, self.opaque_text(&format!("replace {text:?} {old:?} {new:?}"), why), self.text(text))
    }

    fn split(&self, text: Text, separator: Text) -> Symbolic {
        self.fail_if(self.texts_equal(separator, self.literal("")));
        if let [Some(text), Some(separator)] = [text, separator].map(|text| self.as_literal(text)) {
            return self.list(Vec::from_iter(text.split(&*separator).map(|part| (Bit::TRUE, self.word(part)))));
        }
        let name = format!("split {text:?} {separator:?}");
        let why = "is not followed through `split`. Use `capture` or `matches`.";
        let parts = self.any_list(&name, self.opaque_integer(&name, 2, why), |part| self.opaque_text(part, why));
        let whole = self.list([(Bit::TRUE, self.text(text))]);
        self.pick(self.relate(Relation::Contains, text, separator), self.intern_list(parts), whole)
    }

    fn join_items(&self, list: &Shape, separator: Symbolic) -> Symbolic {
        let is_no_text = |shape: &Shape| !matches!(shape, Shape::Text(_) | Shape::Integer(_) | Shape::Bool(_));
        self.fail_if(self.any_item(list, |item| self.is(item, is_no_text)));
        let why = "joins a list that could be any length. Test its items, with `any`.";
        let opaque = || self.opaque_text(&format!("join {list:?} {separator:?}"), why);
        let known = self.as_list(list);
        if known.is_shuffled != Bit::FALSE {
            return self.pick(self.any_item(list, |_| Bit::TRUE), opaque(), self.word(""));
        }
        let followed = known.most_items().unwrap_or(1);
        let mut joined = self.word("");
        for (place, (is_there, item)) in self.first_items(list, followed + 1).into_iter().enumerate() {
            let longer = self.under(is_there, || match place {
                0 => self.as_text(item),
                _ if place < followed => self.concatenate(self.concatenate(joined, separator), item),
                _ => opaque(),
            });
            joined = self.pick(is_there, longer, joined);
        }
        joined
    }
}
