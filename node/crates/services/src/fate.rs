//! What came of an attempt, for the run that asked.

use contract::{Refusal, RefusalKind};
use mailda_language::value::Value;
use std::time::Duration;

pub enum Fate {
    Answered {
        value: Value,
        tokens: Option<u64>,
    },
    /// It is safe to ask again. The refusal is for when there have been attempts enough.
    TryAgain {
        refusal: Refusal,
        after: Option<Duration>,
        was_sent: bool,
    },
    /// A model's answer was not of the shape that was asked for.
    Misfit {
        refusal: Refusal,
        tokens: Option<u64>,
    },
    Failed {
        refusal: Refusal,
        tokens: Option<u64>,
    },
    /// It may have been done, and is not safe to repeat. Only a person can settle that.
    Unknown(Refusal),
}

pub(crate) fn refusal(code: &str, what: impl Into<String>, fix: &str) -> Refusal {
    RefusalKind::Conflict.refusal(code, what, "The steps after a call assume its answer.", fix)
}

impl Fate {
    pub fn unknown(what: &str) -> Self {
        let why = "Doing it again might do it twice.";
        let fix = "Ask the service whether it happened. If it did not, `mailda run retry` sends it again, \
            with the same Idempotency-Key.";
        Self::Unknown(RefusalKind::Conflict.refusal(
            "outcome_unknown",
            format!("the call may have been carried out: {what}"),
            why,
            fix,
        ))
    }

    /// Whether the service surely did nothing: it was not reached, or it turned the request down.
    pub fn is_surely_undone(&self) -> bool {
        matches!(self, Self::TryAgain { was_sent: false, .. } | Self::Failed { tokens: Some(0), .. })
    }

    /// `None` if a model may have spent all that was reserved for it.
    pub fn tokens(&self) -> Option<u64> {
        match self {
            Self::Answered { tokens, .. } | Self::Misfit { tokens, .. } | Self::Failed { tokens, .. } => *tokens,
            Self::TryAgain { was_sent: false, .. } => Some(0),
            Self::TryAgain { .. } | Self::Unknown(_) => None,
        }
    }
}
