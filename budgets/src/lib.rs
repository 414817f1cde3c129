//! Every limit and price in Mailda. Each is generated from its *receipt*, a page of the manual that gives its reason.
//!
//! ```
//! let limit = budgets::WORKFLOW_PAID_SUBREQUEST_BUDGET_PER_INSTANCE;
//! assert_eq!(limit.to_string(), "workflow.paid.subrequest_budget_per_instance=10000");
//! assert_eq!(limit.receipt(), "docs/receipts/workflow-budget.md");
//! ```
#![warn(missing_docs)]

#[rustfmt::skip]
mod generated;

pub use generated::*;
use std::{fmt, time::Duration};

/// One limit or price. It displays as `key=value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    key: &'static str,
    value: u64,
    receipt: &'static str,
}

impl Budget {
    /// The dotted name, as the receipt spells it.
    pub const fn key(self) -> &'static str {
        self.key
    }

    /// The figure.
    pub const fn value(self) -> u64 {
        self.value
    }

    /// The figure, for a limit on a length or a count.
    pub const fn size(self) -> usize {
        self.value as usize
    }

    /// The figure, for a key that ends in `_seconds` or `_milliseconds`.
    pub fn duration(self) -> Duration {
        if self.key.ends_with("_milliseconds") {
            Duration::from_millis(self.value)
        } else {
            Duration::from_secs(self.value)
        }
    }

    /// The receipt's path in the Mailda repository.
    pub const fn receipt(self) -> &'static str {
        self.receipt
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.key, self.value)
    }
}
