//! What only a mailbox's document says of it.

use crate::{hours::Hours, targets::Targets};
use butler_ast::wording::{did_you_mean, list, quote};
use mailda_base::{clock::Time, error::invalid};
use mailda_mime::address;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{collections::BTreeMap, time::Duration};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    pub display_name: Option<String>,
    pub signature: Option<String>,
    pub hours: Option<Hours>,
    pub targets: Targets,
    pub ask_for_rating: Option<String>,
    pub fields: BTreeMap<String, Field>,
    pub reply_to: ReplyTo,
    pub trusted_senders: Vec<String>,
    pub trust_authentication: bool,
    pub retention: Option<Retention>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ReplyTo {
    /// The envelope sender.
    #[default]
    Envelope,
    /// Reply-To, or else From.
    Author,
}

/// How long cases are kept.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `closed_days` or `quarantine_days`")]
pub struct Retention {
    /// Days after a case's last activity, once it is closed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closed_days: Option<std::num::NonZeroU32>,
    /// Likewise, once it is in quarantine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quarantine_days: Option<std::num::NonZeroU32>,
}

impl Retention {
    /// Mail that was received by this time is overdue in such a case. `None` if such a case is kept for ever.
    pub fn overdue_by(&self, now: Time, is_closed: bool, is_quarantined: bool) -> Option<Time> {
        let days = [self.closed_days.filter(|_| is_closed), self.quarantine_days.filter(|_| is_quarantined)];
        days.into_iter().flatten().min().map(|days| now.minus(Duration::from_hours(24) * days.get()))
    }
}

/// Something that can be recorded on a case.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object such as `{type: text}`")]
pub struct Field {
    /// What it holds.
    #[serde(rename = "type")]
    pub holds: Holds,
    /// The values of a choice.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub of: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Holds {
    Text,
    Integer,
    Date,
    Choice,
}

impl Field {
    /// The value that `given` stands for, or else what to give.
    pub fn read(&self, given: &str) -> Result<Value, String> {
        let text = given.trim();
        let most = budgets::FIELD_MAX_TEXT_CHARS;
        match self.holds {
            Holds::Text if text.chars().nth(most.size()).is_none() => Ok(text.into()),
            Holds::Text => Err(format!("Keep it within {most}.")),
            Holds::Integer => {
                let number = text
                    .parse::<i64>()
                    .ok()
                    .filter(|number| number.unsigned_abs() <= butler_ast::MAX_INTEGER.unsigned_abs());
                number.map(Value::from).ok_or_else(|| "Give a whole number, in digits.".into())
            }
            Holds::Date => {
                let day = text.parse::<jiff::civil::Date>().ok().map(|day| day.to_string()).filter(|day| day == text);
                day.map(Value::from).ok_or_else(|| "Give a day, as 2026-01-31.".into())
            }
            Holds::Choice => {
                let (choices, wanted) = (|| self.of.iter().map(String::as_str), text.to_lowercase());
                let chosen = choices().find(|choice| choice.to_lowercase() == wanted);
                chosen
                    .map(Value::from)
                    .ok_or_else(|| format!("{}It is one of {}.", did_you_mean(text, choices()), list(choices())))
            }
        }
    }
}

impl Profile {
    /// The field of this name in any letter case, under the name that it was declared with.
    pub fn field(&self, name: &str) -> mailda_base::error::Result<(&String, &Field)> {
        let wanted = name.trim().to_lowercase();
        self.fields.iter().find(|(declared, _)| declared.to_lowercase() == wanted).ok_or_else(|| {
            let names = || self.fields.keys().map(String::as_str);
            let known = if self.fields.is_empty() { "It has none".into() } else { format!("It has {}", list(names())) };
            mailda_base::error::invalid(
                "E_NO_SUCH_FIELD",
                format!("the mailbox declares no field {}", quote(name)),
                "A field has a type, so that reports can rely on it.",
                format!("{}{known}. Declare one under `fields` in its Mailbox document.", did_you_mean(name, names())),
            )
        })
    }

    /// Whether an envelope sender speaks for the authors whom it names. A `+tag` is ignored, and `*@` is a whole
    /// domain.
    pub fn trusts(&self, sender: &str) -> bool {
        let spellings = || [sender.into(), address::untagged(sender), format!("*@{}", address::domain(sender))];
        let is_listed = |trusted: &String| spellings().iter().any(|spelling| address::is_same(spelling, trusted));
        self.reply_to == ReplyTo::Author && self.trusted_senders.iter().any(is_listed)
    }
}

impl Profile {
    /// Gives a field's name as declared, and the value as stored.
    pub fn read_field(&self, name: &str, given: &str) -> mailda_base::error::Result<(String, Value)> {
        let (declared, field) = self.field(name)?;
        let refuse = |fix| {
            invalid(
                "E_BAD_VALUE",
                format!("{} does not suit `{declared}`", quote(given)),
                "The mailbox declares its type.",
                fix,
            )
        };
        Ok((declared.clone(), field.read(given).map_err(refuse)?))
    }

    pub fn working_time(&self, from: Time, to: Time) -> Duration {
        self.hours.as_ref().map_or(to.since(from), |hours| hours.between(from, to))
    }

    /// A mailbox with no hours is always at work.
    pub fn time_after(&self, from: Time, span: Duration, is_working_time: bool) -> Time {
        self.hours.as_ref().filter(|_| is_working_time).map_or(from.plus(span), |hours| hours.after(from, span))
    }
}
