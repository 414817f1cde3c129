//! Turns the source of a `mailda/v1` Butler into a checked, priced and digested [`Butler`], or into [`Finding`]s.
//!
//! [`v2`] does the same for `mailda/v2`. This crate does no I/O, and never looks inside an expression: the `mailda`
//! crate lints those.
//!
//! ```
//! use butler_ast::{Format, check};
//!
//! let source = r#"
//! apiVersion: mailda/v1
//! kind: Butler
//! metadata: {name: closer, owner: support}
//! capabilities: [{action: send.propose, resource: "mailbox:help@example.com"}]
//! trigger: {event: mail.received, mailbox: help@example.com}
//! entry: close
//! nodes:
//!   - {id: close, type: case.close, caseId: "${event.case_id}"}
//! "#;
//! assert_eq!(check(source, Format::Yaml).unwrap().cost(), 3);
//!
//! let findings = check(&source.replace("entry: close", "entry: clsoe"), Format::Yaml).unwrap_err();
//! assert_eq!((findings[0].code.as_str(), findings[0].line), ("E_BUTLER_NO_ENTRY", Some(7)));
//! ```
#![warn(missing_docs)]

mod authority;
mod butler;
mod canonical;
mod check;
mod cost;
mod dialect;
mod duration;
mod finding;
mod fixing;
mod kinds;
mod lower;
mod schema;
mod source;
mod trigger;
pub mod v2;
pub mod wording;

pub use authority::{Action, Capability, Entity};
pub use butler::{Butler, Edge, Node};
pub use check::check;
pub use cost::{Bill, LoopCost, NodeCost};
pub use dialect::MAX_INTEGER;
pub use finding::{Finding, Severity};
pub use kinds::{Field, Kind, Needs, RESERVED, Reserved, Shape, Step, checked::Case};
pub use schema::json_schema;
pub use source::{Format, SourceMap, read_value};

/// The node kinds as the crates that run them need them, with no room for a wildcard. Not a stable interface.
#[doc(hidden)]
pub mod host {
    pub use crate::{
        check::check_either,
        duration::seconds_in,
        fixing::with_capabilities,
        kinds::{
            Binds, Control, Effect, FieldDefault, Role, WrittenEffect,
            exhaustive::{Action, Entity},
            operand::{Evaluate, FieldUse, Gives, Literal, Picks, Template},
        },
        schema::of_either as schema_of_either,
        source::{CUT_SHORT, as_published, values_cut_short},
    };
}
