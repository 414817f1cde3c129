//! A mailbox's targets, and the clocks that time a case against them.

mod clocks;
#[cfg(test)]
mod tests;

use crate::profile::Profile;
use budgets::TARGET_MAX_SECONDS;
pub use clocks::{CaseStatus, Clock, Happening, Moment, Situation, update};
use contract::Target;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, time::Duration};

/// The tier that stands for every customer who has none with the target.
pub const DEFAULT_TIER: &str = "default";

/// By tier.
pub type Targets = BTreeMap<String, Allowances>;

/// How much working time each thing may take.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `first_answer`, `next_answer` or `close`")]
pub struct Allowances {
    /// From the first message to a person's answer, such as `4h`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_answer: Option<Span>,
    /// From a later message to a person's answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_answer: Option<Span>,
    /// From the first message to closing, less the time that the customer is waited for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub close: Option<Span>,
}

/// A span of working time, such as `30m` or `4h`.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Span {
    written: String,
    length: Duration,
}

impl TryFrom<String> for Span {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        match butler_ast::host::seconds_in(&written).filter(|seconds| *seconds > 0) {
            None => Err(format!("`{written}` is no span of time, expected one like `30m` or `4h`")),
            Some(seconds) if seconds > TARGET_MAX_SECONDS.value() => {
                Err(format!("`{written}` is over {TARGET_MAX_SECONDS}"))
            }
            Some(seconds) => Ok(Self { written, length: Duration::from_secs(seconds) }),
        }
    }
}

impl From<Span> for String {
    fn from(span: Span) -> Self {
        span.written
    }
}

impl Profile {
    /// The tier's own, or else the default's.
    pub fn allowance(&self, tier: Option<&str>, target: Target) -> Option<Duration> {
        let of_tier = |wanted: &str| {
            let (_, allowances) = self.targets.iter().find(|(tier, _)| tier.to_lowercase() == wanted)?;
            let span = match target {
                Target::FirstAnswer => &allowances.first_answer,
                Target::NextAnswer => &allowances.next_answer,
                _ => &allowances.close,
            };
            span.as_ref().map(|span| span.length)
        };
        tier.and_then(of_tier).or_else(|| of_tier(DEFAULT_TIER))
    }
}
