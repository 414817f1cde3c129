//! Objects, and indexing. Those whose keys are not known get a member when it is first read.

use super::{Shape, Symbolic};
use crate::world::World;
use mailda_logic::{Bit, Stage, Sum, Text};
use std::{collections::BTreeMap, rc::Rc};

#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Object {
    /// A member may be absent.
    Known(BTreeMap<Rc<str>, Symbolic>),
    /// Those of the message of this name.
    Headers(Rc<str>),
    /// A part of a service's answer.
    Answer(Rc<str>),
}

impl World {
    pub(crate) fn intern_object(&self, object: Object) -> Symbolic {
        let place = self.objects.borrow_mut().insert_full(Rc::new(object)).0;
        self.just(Shape::Object(place))
    }

    pub(crate) fn object<'k>(&self, members: impl IntoIterator<Item = (&'k str, Symbolic)>) -> Symbolic {
        self.intern_object(Object::Known(members.into_iter().map(|(key, member)| (key.into(), member)).collect()))
    }

    pub(crate) fn object_at(&self, place: usize) -> Rc<Object> {
        self.objects.borrow()[place].clone()
    }

    /// As a path reads it: by its exact name, and absent if there is none.
    pub(crate) fn field(&self, owner: &Shape, key: &str) -> Symbolic {
        let Shape::Object(place) = owner else { return self.absent() };
        match &*self.object_at(*place) {
            Object::Known(members) => members.get(key).copied().unwrap_or_else(|| self.absent()),
            Object::Headers(message) => self.read_member(message, key, || self.header(message, key)),
            Object::Answer(answer) => self.read_member(answer, key, || self.answer_member(answer, key)),
        }
    }

    pub(crate) fn field_of(&self, owner: Symbolic, key: &str) -> Symbolic {
        self.each(owner, |owner| self.field(owner, key))
    }

    /// An object whose keys are known, less one of them.
    pub(crate) fn without_member(&self, owner: Symbolic, key: &str) -> Symbolic {
        self.each(owner, |shape| match shape {
            Shape::Object(place) if let Object::Known(members) = &*self.object_at(*place) => {
                self.object(members.iter().map(|(name, member)| (&**name, *member)).filter(|(name, _)| *name != key))
            }
            other => self.just(other.clone()),
        })
    }

    /// The texts of a list, or of an object by name, if they are the same for all mail.
    pub(crate) fn fixed_texts(&self, value: Symbolic) -> Option<serde_json::Value> {
        let only =
            |value| self.alternatives(value).first().filter(|(when, _)| *when == Bit::TRUE).map(|it| it.1.clone());
        let text =
            |value| if let Shape::Text(text) = only(value)? { Some(self.as_literal(text)?.to_string()) } else { None };
        match only(value)? {
            Shape::Object(place) if let Object::Known(members) = &*self.object_at(place) => {
                members.iter().map(|(name, member)| Some((name.to_string(), text(*member)?))).collect()
            }
            shape @ Shape::List(_) => {
                let list = Some(self.as_list(&shape)).filter(|list| list.source.is_none())?;
                list.items.iter().map(|(is_there, item)| text(*item).filter(|_| *is_there == Bit::TRUE)).collect()
            }
            _ => None,
        }
    }

    fn read_member(&self, owner: &Rc<str>, key: &str, make: impl FnOnce() -> Symbolic) -> Symbolic {
        if let Some(member) = self.members_read.borrow().get(owner).and_then(|members| members.get(key)) {
            return *member;
        }
        let member = make();
        self.members_read.borrow_mut().entry(owner.clone()).or_default().insert(key.into(), member);
        member
    }

    /// `instead` stands in where it is absent.
    pub(crate) fn or_if_absent(&self, value: Symbolic, instead: Symbolic) -> Symbolic {
        self.pick(self.is(value, |shape| *shape == Shape::Absent), instead, self.only(value, |it| *it != Shape::Absent))
    }

    /// As an index reads it: null if there is none.
    pub(crate) fn member(&self, container: &Shape, key: &Shape) -> Symbolic {
        match (container, key) {
            (Shape::Null, _) | (_, Shape::Null) => self.null(),
            (Shape::List(_) | Shape::Labels(_), Shape::Integer(place)) => self.item_by_sum(container, place),
            (Shape::Object(place), Shape::Text(_) | Shape::Integer(_)) => {
                self.with_text(self.just(key.clone()), |key| self.member_by_text(container, *place, key))
            }
            _ => self.fail(),
        }
    }

    fn item_by_sum(&self, list: &Shape, place: &Sum) -> Symbolic {
        if let Some(place) = place.as_constant() {
            return self.item_at(list, place);
        }
        let Some(most) = self.as_list(list).most_items() else {
            self.give_up_if(Bit::TRUE, "picks an item by a number that is not known. Use `any` or `filter`.");
            return self.null();
        };
        let at = |known: i64| (self.equal_sums(place, &known.into()), self.item_at(list, known.into()));
        let options = Vec::from_iter((-(most as i64)..most as i64).map(at));
        self.or_null(self.any(options.iter().map(|(when, _)| *when)), self.select(options))
    }

    fn member_by_text(&self, container: &Shape, place: usize, key: Text) -> Symbolic {
        let literal = self.as_literal(key);
        let why = "reads a member whose name is not known. Write the name out.";
        match (&*self.object_at(place), literal) {
            (Object::Known(members), _) => self.known_member(members, key),
            (Object::Headers(_), Some(key)) => {
                self.or_if_absent(self.field(container, &Stage::Fold.apply(&key)), self.null())
            }
            (Object::Answer(answer), Some(key)) => {
                let name = format!("{answer} has {key} in another letter case");
                let is_recased = self.unstageable(&name, "a service writes a key in another letter case");
                self.or_if_absent(self.field(container, &key), self.or_null(is_recased, self.any_answer(&name)))
            }
            (Object::Headers(owner), None) => {
                let name = format!("header {key:?} of {owner}");
                self.or_null(self.opaque_flag(&name, why), self.opaque_text(&name, why))
            }
            (Object::Answer(owner), None) => {
                let name = format!("member {key:?} of {owner}");
                self.or_null(self.opaque_flag(&name, why), self.any_answer(&name))
            }
        }
    }

    /// The member of exactly that name, or else the first whose name differs only in letter case.
    fn known_member(&self, members: &BTreeMap<Rc<str>, Symbolic>, key: Text) -> Symbolic {
        let mut spellings = BTreeMap::<String, usize>::new();
        members.keys().for_each(|name| *spellings.entry(Stage::Fold.apply(name)).or_default() += 1);
        let has_a_twin = |name: &str| spellings.get(&Stage::Fold.apply(name)).is_some_and(|count| *count > 1);
        let twins = members.iter().filter(|(name, _)| has_a_twin(name));
        let exact = twins.map(|(name, member)| (self.texts_equal(key, self.literal(name)), *member));
        let loose = members.iter().map(|(name, member)| (self.equal_ignoring_case(key, self.literal(name)), *member));
        self.spend(members.len());
        let mut is_found = Bit::FALSE;
        let mut options = Vec::new();
        for (fits, member) in exact.chain(loose).filter(|(fits, _)| *fits != Bit::FALSE) {
            let fits = self.and(fits, !self.is(member, |shape| *shape == Shape::Absent));
            options.push((self.and(fits, !is_found), self.only(member, |shape| *shape != Shape::Absent)));
            is_found = self.or(is_found, fits);
        }
        self.or_null(is_found, self.select(options))
    }

    pub(crate) fn key_count(&self, place: usize) -> Symbolic {
        match &*self.object_at(place) {
            Object::Known(members) => self.count(members.values().map(|it| self.is(*it, |it| *it != Shape::Absent))),
            Object::Headers(name) | Object::Answer(name) => {
                let why = "counts the keys of an object that could hold anything.";
                self.integer(self.opaque_integer(&format!("how many keys {name} has"), 0, why))
            }
        }
    }
}
