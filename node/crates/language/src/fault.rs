//! Why a run cannot go on, and the meter of work that is one such reason.

use budgets::{Budget, ENGINE_MAX_WORK_PER_RUN};
use butler_ast::Finding;

#[derive(Clone, Debug)]
pub struct Fault {
    /// What the run records. It holds no value, so anyone who may see the run may see it.
    pub reason: String,
    pub code: &'static str,
    pub what: String,
    pub why: String,
    pub fix: String,
}

pub(crate) type Evaluated<T> = Result<T, Box<Fault>>;

impl Fault {
    pub fn new(code: &'static str, what: String, why: &str, fix: &str) -> Box<Self> {
        Box::new(Self { reason: code.into(), code, what, why: why.into(), fix: fix.into() })
    }

    pub fn expression(what: String, fix: &str) -> Box<Self> {
        Self::new(
            "expression_failed",
            what,
            "Nothing is guessed or coerced, so that a customer never gets a reply with a hole in it.",
            fix,
        )
    }

    pub fn over_budget(budget: Budget, ask: String) -> Box<Self> {
        let Finding { what, why, fix, .. } =
            Finding::over_budget(budget, ask, "Loop over less, or build smaller values.");
        let code = "E_BUDGET_EXCEEDED";
        Box::new(Self { reason: format!("{code}: {}", budget.key()), code, what, why, fix })
    }
}

/// Work is paid for before it is done, so a run never overshoots by one large step.
pub(crate) struct Work {
    pub(crate) done: u64,
    pub(crate) allowed: u64,
}

impl Work {
    pub(crate) fn charge(&mut self, units: u64) -> Evaluated<()> {
        self.done = self.done.saturating_add(units);
        if self.done > self.allowed {
            return Err(Fault::over_budget(
                ENGINE_MAX_WORK_PER_RUN,
                format!("the run needs at least {} units of work", self.done),
            ));
        }
        Ok(())
    }
}
