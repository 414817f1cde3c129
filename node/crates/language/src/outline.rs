//! What an expression in a document can name, for an editor to offer and describe.

use crate::{
    functions::Function,
    lint,
    program::Program,
    records,
    records::{Readable, Type},
    trust,
    vocabulary::Vocabulary,
};
use butler_ast::{Format, v2};

#[derive(Clone)]
pub struct Member {
    pub name: String,
    pub holds: Type,
    pub nullable: bool,
    /// Whether no stranger wrote it. A record's own fields say for themselves.
    pub is_trusted: bool,
    pub about: &'static str,
}

pub struct Outline {
    vocabulary: Vocabulary,
    triggers: Vec<v2::Event>,
    /// What is under `steps` or `params`.
    bound: Vec<Member>,
}

fn member(name: &str, holds: Type, about: &'static str) -> Member {
    Member { name: name.into(), holds, nullable: false, is_trusted: true, about }
}

impl Outline {
    /// For a Butler of which nothing more is known.
    pub fn bare(is_v1: bool) -> Self {
        Self {
            vocabulary: if is_v1 { Vocabulary::V1 } else { Vocabulary::V2 },
            triggers: Vec::new(),
            bound: Vec::new(),
        }
    }

    pub fn of_template<'a>(params: impl Iterator<Item = &'a str>) -> Self {
        let param = |name| Member { is_trusted: false, ..member(name, Type::Any, "Given by whoever fills it in.") };
        Self { vocabulary: Vocabulary::Template, triggers: Vec::new(), bound: params.map(param).collect() }
    }

    /// Its expressions may be unfinished, but its shape must be sound.
    pub fn of_butler(source: &str, format: Format) -> Option<Self> {
        let (program, mut remarks) = Program::compile(butler_ast::host::check_either(source, format).ok()?);
        let facts = lint::lint(&program, &mut remarks).into_iter().zip(trust::untrusted_names(&program));
        let bound = program.slots.names.iter().zip(facts).filter_map(|(name, (typed, is_untrusted))| {
            typed.map(|(holds, nullable)| Member {
                nullable,
                is_trusted: !is_untrusted,
                ..member(name, holds, "A step binds it.")
            })
        });
        Some(Self {
            vocabulary: program.vocabulary,
            triggers: program.butler.trigger().events.clone(),
            bound: bound.collect(),
        })
    }

    /// `mailda/v1` has no proof of trust, and no functions.
    pub fn is_v1(&self) -> bool {
        self.vocabulary == Vocabulary::V1
    }

    /// Each one's name, its usage and what it does.
    pub fn functions(&self) -> impl Iterator<Item = (&'static str, String, &'static str)> {
        let signatures = Function::ALL.iter().filter(|_| !self.is_v1()).map(|function| function.signature());
        signatures.map(|signature| (signature.name, signature.usage(), signature.about))
    }

    /// What may follow a path and a dot or, if it is empty, begin one.
    pub fn members(&self, path: &[&str]) -> Vec<Member> {
        path.iter().enumerate().fold(self.roots(), |members, (depth, name)| {
            match members.into_iter().find(|it| it.name == *name) {
                Some(_) if depth == 0 && *name == self.vocabulary.bound_root() => self.bound.clone(),
                Some(owner) => self.fields(&owner),
                None => Vec::new(),
            }
        })
    }

    fn roots(&self) -> Vec<Member> {
        let root = |name: &&str| match *name {
            "event" => member(
                name,
                if self.is_v1() { records::Event::TYPE } else { records::v2::Event::TYPE },
                "What started the run.",
            ),
            "butler" => member(name, records::Identity::TYPE, "This Butler."),
            "org" => member(name, Type::Map, "The organization's values."),
            _ => member(name, Type::Map, "What has been bound, by name."),
        };
        self.vocabulary.roots().iter().map(root).collect()
    }

    fn fields(&self, owner: &Member) -> Vec<Member> {
        let Type::Record(record) = owner.holds else { return Vec::new() };
        let needed = |name| records::v2::triggers_with(name).filter(|_| owner.holds == records::v2::Event::TYPE);
        let here = record
            .fields
            .iter()
            .filter(|it| needed(it.name).is_none_or(|triggers| self.triggers.iter().any(|own| triggers.contains(own))));
        here.map(|it| Member {
            nullable: it.nullable,
            is_trusted: owner.is_trusted && it.is_trusted,
            ..member(it.name, it.holds, it.about)
        })
        .collect()
    }
}
