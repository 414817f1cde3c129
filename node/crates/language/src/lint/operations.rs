//! Types what `mailda/v2` adds to expressions.

use super::{
    typed::Typed,
    types::{Typing, are_compatible, written},
};
use crate::{
    expression::{Expr, Form},
    functions::{Function, Takes},
    program::Field,
    records::Type,
    value::Value,
};
use butler_ast::wording::did_you_mean;

fn fits(holds: Type, takes: Takes) -> bool {
    match holds {
        Type::Any => true,
        Type::Text | Type::Word(_) => !matches!(takes, Takes::Integer | Takes::List),
        Type::Integer => matches!(takes, Takes::Integer | Takes::Scalar),
        Type::List(_) => matches!(takes, Takes::List | Takes::Countable),
        Type::Map | Type::Record(_) => takes == Takes::Countable,
        Type::Bool => false,
    }
}

fn member_of(list: Type) -> Type {
    if let Type::List(member) = list { *member } else { Type::Any }
}

impl<'p> Typing<'_, 'p> {
    pub(super) fn arithmetic(&mut self, field: &'p Field, terms: &[Expr]) -> Typed {
        for term in terms {
            let typed = self.expr(field, term, false);
            if are_compatible(typed.holds, Type::Integer) {
                self.warn_of_null(field, term, typed);
            } else {
                let fix = "Read an integer from text with `number`. To join text, put holes side by side: `${a}${b}`.";
                self.mistyped(field, term, &format!("is {}, where an integer is needed", typed.holds.name()), fix);
            }
        }
        Type::Integer.into()
    }

    pub(super) fn index(&mut self, field: &'p Field, parts: &[Expr], forgiven: bool) -> Typed {
        let mut holds = self.expr(field, &parts[0], forgiven).holds;
        for key in &parts[1..] {
            let by = self.expr(field, key, false).holds;
            holds = match (holds, &key.form) {
                (Type::List(member), _) if are_compatible(by, Type::Integer) => *member,
                (Type::Record(record), Form::Literal(Value::Text(name))) => {
                    let found = record.fields.iter().find(|known| known.name.eq_ignore_ascii_case(name));
                    if found.is_none() {
                        let hint = did_you_mean(name, record.fields.iter().map(|known| known.name));
                        self.mistyped(
                            field,
                            key,
                            &format!("is no field of {}", record.name),
                            &format!("{hint}It would always be null."),
                        );
                    }
                    found.map_or(Type::Any, |known| known.holds)
                }
                (Type::Map, Form::HeaderName(_)) => Type::Text,
                (Type::Any | Type::Map | Type::Record(_), _) if fits(by, Takes::Scalar) => Type::Any,
                _ => {
                    let fault = format!("is {}, which cannot index {}", by.name(), holds.name());
                    self.mistyped(field, key, &fault, "Index a list by an integer from 0, and an object by text.");
                    Type::Any
                }
            };
        }
        Typed { holds, nullable: true }
    }

    pub(super) fn membership(&mut self, field: &'p Field, whole: &Expr, [wanted, among]: &[Expr; 2]) -> Typed {
        let left = self.condition(field, wanted).holds;
        let right = self.condition(field, among).holds;
        match right {
            Type::Any | Type::Map => {}
            Type::List(member) if are_compatible(*member, left) => {}
            _ => {
                let fault = format!("looks for {} in {}", left.name(), right.name());
                self.mistyped(
                    field,
                    whole,
                    &fault,
                    "Give `in` a list of such values. To search a text, use `contains`.",
                );
            }
        }
        if let (Type::Word(words), Form::List(members)) = (left, &among.form) {
            members.iter().for_each(|member| self.warn_of_stray_word(field, member, words));
        }
        Type::Bool.into()
    }

    pub(super) fn call(&mut self, field: &'p Field, function: Function, arguments: &[Expr]) -> Typed {
        let signature = function.signature();
        let mut list = Type::Any;
        let mut nullable = signature.may_find_nothing;
        for (argument, (_, takes)) in arguments.iter().zip(signature.parameters) {
            if *takes == Takes::Formula {
                let outer = self.it.replace(member_of(list).into());
                self.condition(field, argument);
                self.it = outer;
                continue;
            }
            let typed = self.expr(field, argument, false);
            if !fits(typed.holds, *takes) {
                let fault = format!("is {}, where {} is needed", typed.holds.name(), takes.name());
                self.mistyped(field, argument, &fault, &format!("Write `{}`. {}", signature.usage(), signature.about));
            }
            nullable |= typed.nullable && !self.tested.contains(written(field, argument));
            list = if *takes == Takes::List { typed.holds } else { list };
        }
        Typed {
            holds: signature.gives.unwrap_or(if function == Function::OneOf { member_of(list) } else { list }),
            nullable,
        }
    }
}
