//! What can be wrong with a Mailbox document, whatever the Node.

use super::{Written, folded};
use crate::Source;
use budgets::{DOCUMENT_MAX_NAME_CHARS, FIELD_MAX_PER_MAILBOX, HOURS_MAX_SHIFTS_PER_DAY, MAILBOX_MAX_PROFILE_BYTES};
use butler_ast::wording::quote;
use contract::Refusal;
use mailda_base::error::Result;
use mailda_language::parser::is_word_character;
use mailda_mime::address;
use mailda_rules::{
    hours::Hours,
    profile::{Field, Holds, ReplyTo},
};
use mailda_versions::frozen::teams;
use std::collections::BTreeSet;

impl Written {
    pub(super) fn check(&self, source: &Source) -> Result {
        self.check_addresses(source)?;
        self.check_fields(source)?;
        self.check_hours(source)?;
        if let Some(hole) = self.signature.as_deref().and_then(mailda_rules::signature::unknown_hole) {
            let known = "a signature knows only `${writer.name}` and `${writer.title}`";
            let what = format!("{known}, and not {}", butler_ast::wording::quote(hole));
            return Err(source.document().fault(&["signature"], &what));
        }
        self.check_targets(source)?;
        let bytes = serde_json::to_string(&self.profile(Vec::new()))?.len();
        if bytes > MAILBOX_MAX_PROFILE_BYTES.size() {
            let what = format!("its signature, hours, fields and trusted senders are {bytes} bytes");
            return source
                .at(&["metadata"], Err(Refusal::over_budget(MAILBOX_MAX_PROFILE_BYTES, what, "Shorten them.").into()));
        }
        Ok(())
    }

    fn check_addresses(&self, source: &Source) -> Result {
        source.at(&["metadata", "name"], address::require(&self.metadata.name))?;
        let lists = [
            ("aliases", &self.aliases),
            ("members", &self.members),
            ("send_only", &Some(self.send_only.clone())),
            ("approvers", &self.approvers),
            ("trusted_senders", &self.trusted_senders),
        ];
        for (key, list) in lists {
            for (place, given) in list.iter().flatten().enumerate() {
                let is_of_people = !matches!(key, "aliases" | "trusted_senders");
                if !(is_of_people && teams::named_by(given).is_some()) {
                    source.at(&[key, &place.to_string()], address::require(given))?;
                }
            }
        }
        let is_no_name = |name: &String| {
            name.trim_end().contains(char::is_control) || name.chars().nth(DOCUMENT_MAX_NAME_CHARS.size()).is_some()
        };
        let faults = [
            (
                !self.send_only.is_empty() && self.members.is_none(),
                "send_only",
                "`send_only` needs `members` beside it".into(),
            ),
            (
                !folded(&self.send_only).is_disjoint(&folded(self.members.as_deref().unwrap_or_default())),
                "send_only",
                "someone is in both `members` and `send_only`".into(),
            ),
            (
                self.aliases.iter().flatten().any(|alias| address::is_same(alias, &self.metadata.name)),
                "aliases",
                "its own address is no alias".into(),
            ),
            (
                self.display_name.as_ref().is_some_and(is_no_name),
                "display_name",
                format!("`display_name` must be one line, within {DOCUMENT_MAX_NAME_CHARS}"),
            ),
            (
                self.trusted_senders.iter().flatten().next().is_some() && self.reply_to != ReplyTo::Author,
                "trusted_senders",
                "`trusted_senders` does nothing without `reply_to: author`".into(),
            ),
        ];
        faults
            .into_iter()
            .find(|(holds, ..)| *holds)
            .map_or(Ok(()), |(_, key, what)| Err(source.document().fault(&[key], what)))
    }

    fn check_fields(&self, source: &Source) -> Result {
        let mut seen = BTreeSet::new();
        for (name, Field { holds, of }) in &self.fields {
            let is_a_word = name.starts_with(char::is_alphabetic)
                && name.chars().all(is_word_character)
                && name.chars().nth(DOCUMENT_MAX_NAME_CHARS.size()).is_none();
            let fault = match holds {
                _ if !is_a_word => "is not letters, digits and `_`, which a Butler could read".into(),
                _ if !seen.insert(name.to_lowercase()) => "differs from another only in letter case".into(),
                _ if seen.len() > FIELD_MAX_PER_MAILBOX.size() => {
                    format!("is one too many, over {FIELD_MAX_PER_MAILBOX}")
                }
                Holds::Choice if of.is_empty() => "is a choice, and needs its values under `of`".into(),
                Holds::Choice
                    if folded(of).len() < of.len()
                        || of.iter().any(|value| value.is_empty() || value.trim() != value) =>
                {
                    "has a value that is empty, repeated, or has spaces around it".into()
                }
                Holds::Text | Holds::Integer | Holds::Date if !of.is_empty() => {
                    "is no choice, and so takes no `of`".into()
                }
                _ => continue,
            };
            let fault: String = fault;
            return Err(source.document().fault(&["fields", name], format!("the field {} {fault}", quote(name))));
        }
        Ok(())
    }

    fn check_targets(&self, source: &Source) -> Result {
        let mut seen = BTreeSet::new();
        for written in self.targets.keys() {
            let tier = source.at(&["targets", written], mailda_rules::customers::tier(written))?;
            let fault = match tier {
                Some(tier) if tier != written.to_lowercase() => "has spaces that no customer's tier can have",
                Some(tier) if seen.insert(tier.clone()) => continue,
                Some(_) => "differs from another only in letter case",
                None => "is empty",
            };
            return Err(source.document().fault(&["targets", written], format!("the tier {} {fault}", quote(written))));
        }
        Ok(())
    }

    fn check_hours(&self, source: &Source) -> Result {
        let Some(Hours { time_zone, weekly, .. }) = &self.hours else { return Ok(()) };
        let (key, what) = match weekly.values().map(Vec::len).max().unwrap_or(0) {
            _ if jiff::tz::TimeZone::get(time_zone).is_err() => {
                ("time_zone", format!("{} is no IANA time zone, such as `Europe/Berlin`", quote(time_zone)))
            }
            0 => ("weekly", "there are no working hours, so a wait for them would never end".into()),
            most if most > HOURS_MAX_SHIFTS_PER_DAY.size() => {
                ("weekly", format!("a day has {most} stretches, over {HOURS_MAX_SHIFTS_PER_DAY}"))
            }
            _ => return Ok(()),
        };
        Err(source.document().fault(&["hours", key], what))
    }
}
