//! What a run did, kept only when someone asks for its explanation.

use budgets::{REPORT_MAX_FINDINGS_SHOWN, REPORT_MAX_TRACE_STEPS};

#[derive(Default)]
pub struct Trace {
    pub steps: Vec<Entered>,
    /// How many steps before the last were dropped.
    pub omitted: u64,
}

pub struct Entered {
    /// `None` for the trigger.
    pub node: Option<usize>,
    pub comparisons: Vec<Compared>,
    pub outcome: Option<Note>,
}

pub struct Compared {
    pub expression: String,
    pub values: String,
    pub holds: bool,
}

/// Words for a reader, of which `values` may hold mail content and `plain` never does.
pub struct Note {
    pub plain: String,
    pub values: Option<String>,
}

impl Note {
    pub fn plain(plain: impl Into<String>) -> Self {
        Self { plain: plain.into(), values: None }
    }

    pub(crate) fn with_values(plain: impl Into<String>, values: String) -> Self {
        Self { plain: plain.into(), values: Some(values) }
    }
}

impl Trace {
    pub fn enter(&mut self, node: Option<usize>) {
        if self.is_full() {
            self.steps.pop();
            self.omitted += 1;
        }
        self.steps.push(Entered { node, comparisons: Vec::new(), outcome: None });
    }

    /// Past the limit only the node's id is kept, since wording millions of steps would cost more than running them.
    fn is_full(&self) -> bool {
        self.steps.len() > REPORT_MAX_TRACE_STEPS.size()
    }

    fn current(&mut self) -> Option<&mut Entered> {
        if self.is_full() { None } else { self.steps.last_mut() }
    }

    pub fn compared(&mut self, describe: impl FnOnce() -> Compared) {
        if let Some(step) = self.current().filter(|step| step.comparisons.len() < REPORT_MAX_FINDINGS_SHOWN.size()) {
            step.comparisons.push(describe());
        }
    }

    pub fn note(&mut self, describe: impl FnOnce() -> Note) {
        if let Some(step) = self.current() {
            step.outcome = Some(describe());
        }
    }
}
