//! An example, as one entry of a test file's `tests`. The values that a solver found become things that happen.

mod letters;
mod targets;
mod telling;
mod waits;

use butler_ast::v2::Event;
use mailda_base::clock::Time;
use serde::Serialize;
use serde_json::{Map, Value};
use std::collections::BTreeMap;
pub(crate) use telling::Teller;

#[derive(Clone, Serialize)]
pub struct Story {
    /// When the timeline begins.
    pub at: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<Scripted>,
    pub timeline: Vec<Moment>,
    /// The place in the timeline of the event itself. What comes before sets its case up.
    #[serde(skip)]
    pub event: usize,
    #[serde(skip)]
    pub trigger: Event,
    #[serde(skip)]
    pub time: Time,
    /// The address of the mailbox where the event happens.
    #[serde(skip)]
    pub mailbox: String,
}

macro_rules! sparse {
    ($($(#[$about:meta])* $name:ident { $($(#[$field_about:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$about])*
        #[derive(Clone, Default, PartialEq, Serialize)]
        pub struct $name {
            $($(#[$field_about])* #[serde(skip_serializing_if = "is_default")] pub $field: $type,)*
        }
    )*};
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

sparse! {
    /// One answer of a service, or its call of a hook.
    Scripted {
        to: String,
        with: Value,
        status: Option<u16>,
    }
    /// Its parts happen in this order.
    Moment {
        quiet: bool,
        after: Option<String>,
        away: Vec<String>,
        busy: Vec<String>,
        customer: Map<String, Value>,
        sent: Option<Letter>,
        mail: Option<Letter>,
        by: Option<String>,
        assigned_to: Option<String>,
        labeled: Vec<String>,
        run: Option<String>,
        approved_by: Option<String>,
        denied_by: Option<String>,
        answered_by: Option<String>,
        bounces: bool,
        closed_by: Option<String>,
        reopened_by: Option<String>,
        routed_to: Option<String>,
        rated: Map<String, Value>,
        becomes: Option<CaseState>,
        hook: Option<Scripted>,
    }
    Letter {
        envelope_from: Option<String>,
        envelope_to: Option<String>,
        reply: bool,
        from: Option<String>,
        subject: String,
        headers: BTreeMap<String, String>,
        body: String,
        attachments: Vec<Value>,
    }
    /// What is left out is as on a new case.
    CaseState {
        closed: bool,
        assignee: Option<String>,
        folder: Option<String>,
        labels: Vec<String>,
        fields: Map<String, Value>,
        changed_by_agent: bool,
    }
}

/// As a test file writes it.
pub fn span(seconds: u64) -> String {
    let units = [(24 * 3600, 'd'), (3600, 'h'), (60, 'm')];
    let (size, unit) =
        units.into_iter().find(|(size, _)| seconds > 0 && seconds.is_multiple_of(*size)).unwrap_or((1, 's'));
    format!("{}{unit}", seconds / size)
}
