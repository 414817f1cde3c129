//! `mailda/v2`: a second dialect of the same checker, with steps, more nodes and more triggers.
//!
//! Steps are lowered to a graph, and that is what a [`Butler`] holds, prices and digests. The proof that a stranger's
//! text chooses nothing looks inside expressions, so it is in the `mailda` crate.
//!
//! ```
//! let source = r#"
//! apiVersion: mailda/v2
//! kind: Butler
//! metadata: {name: closer, owner: support}
//! capabilities:
//!   - {action: mailbox.content.read, resource: "mailbox:help@example.com"}
//!   - {action: send.propose, resource: "mailbox:help@example.com"}
//! trigger: {event: case.idle, mailbox: help@example.com, for: 7d, waitingOn: them}
//! steps:
//!   - case.close: {}
//! "#;
//! let butler = butler_ast::v2::check(source, butler_ast::Format::Yaml).unwrap();
//! assert_eq!((butler.cost(), butler.nodes()[0].id.as_str()), (3, "s1"));
//! ```

use crate::{Butler, Finding, Format};
pub use crate::{
    authority::Service,
    dialect::Dialect,
    kinds::{
        KINDS,
        checked::{Rota, TextFormat},
    },
    schema::of_v2 as json_schema,
    trigger::{Event, Hook, Idle, Trigger},
};

/// Checks a Butler of `mailda/v2`, and gives either it or every fault found, in source order.
pub fn check(source: &str, format: Format) -> Result<Butler, Vec<Finding>> {
    crate::check::check_as(Some(Dialect::V2), source, format)
}
