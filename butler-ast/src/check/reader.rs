//! Reads the parts of a document around its nodes.

use super::names::{NAME_RULE, is_name};
use crate::{
    Finding,
    source::Value,
    wording::{did_you_mean, list, quote},
};

/// Each method takes `None` for a value that has already been reported, and says nothing more of it.
pub(super) struct Reader<'f>(pub(super) &'f mut Vec<Finding>);

impl Reader<'_> {
    pub(super) fn fault(&mut self, at: Value, what: String, fix: String) {
        self.0.push(Finding::malformed(what, fix).at(at.span()));
    }

    pub(super) fn object<'t, const N: usize>(
        &mut self,
        value: Option<Value<'t>>,
        what: &str,
        keys: [&str; N],
    ) -> [Option<Value<'t>>; N] {
        self.object_with_required(N, value, what, keys)
    }

    /// Only the first `needed` keys must be there.
    pub(super) fn object_with_required<'t, const N: usize>(
        &mut self,
        needed: usize,
        value: Option<Value<'t>>,
        what: &str,
        keys: [&str; N],
    ) -> [Option<Value<'t>>; N] {
        let mut members = [None; N];
        let Some(object) = value else { return members };
        if !object.is_map() {
            self.fault(
                object,
                format!("{what} must be an object, and this is {}", object.describe()),
                format!("Give it {}.", list(keys)),
            );
            return members;
        }
        let mut strays = Vec::new();
        for (key, member) in object.entries() {
            match keys.iter().position(|known| *known == key) {
                Some(position) => members[position] = Some(member),
                None => strays.push((key, member)),
            }
        }
        let mut missing: Vec<_> =
            keys.into_iter().zip(members).filter(|pair| pair.1.is_none()).map(|pair| pair.0).collect();
        for (key, member) in strays {
            let hint = did_you_mean(key, missing.iter().copied());
            // A misspelt key is one fault, not a stray key and a missing one.
            missing.retain(|known| !hint.contains(&quote(known)));
            self.fault(
                member.key(),
                format!("{what} has no key {}", quote(key)),
                format!("{hint}It takes {}.", list(keys)),
            );
        }
        for key in missing.into_iter().filter(|key| keys[..needed].contains(key)) {
            let fix = if key == "capabilities" { "Add it: `[]` if the Butler needs no authority." } else { "Add it." };
            self.fault(object, format!("{what} lacks `{key}`"), fix.into());
        }
        members
    }

    pub(super) fn require<'t>(
        &mut self,
        value: Option<Value<'t>>,
        wanted: &str,
        fits: impl Fn(Value) -> bool,
    ) -> Option<Value<'t>> {
        let value = value?;
        if !fits(value) {
            let key = quote(value.key().text()?);
            self.fault(value, format!("{key} is {}", value.describe()), format!("Make it {wanted}."));
            return None;
        }
        Some(value)
    }

    pub(super) fn text<'t>(&mut self, value: Option<Value<'t>>) -> Option<&'t str> {
        self.require(value, "text, and not empty", |value| value.text().is_some_and(|text| !text.is_empty()))?.text()
    }

    pub(super) fn name<'t>(&mut self, value: Option<Value<'t>>) -> Option<&'t str> {
        self.require(value, NAME_RULE, |value| value.text().is_some_and(is_name))?.text()
    }

    pub(super) fn one_of(&mut self, value: Option<Value>, allowed: &[&str]) -> Option<usize> {
        let text = value?.text();
        allowed.iter().position(|known| Some(*known) == text).or_else(|| {
            let choice = if allowed.len() > 1 { "one of " } else { "" };
            self.require(value, &format!("{choice}{}", list(allowed.iter().copied())), |_| false);
            None
        })
    }
}
