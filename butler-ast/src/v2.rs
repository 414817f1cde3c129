//! `mailda/v2`: a second dialect of the same checker, with steps, more nodes and more triggers.
//!
//! Steps are lowered to a graph, and that is what a [`Butler`] holds, prices and digests. The proof that a stranger's text
//! chooses nothing looks inside expressions, so it is in the `mailda` crate.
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

pub use crate::schema::of_v2 as json_schema;
use crate::{Butler, Finding, Format, Kind};

/// Every kind of node. Those of `mailda/v1` come first.
pub const KINDS: &[Kind] = crate::kinds::ALL_KINDS;

pub(crate) const API_VERSION: &str = "mailda/v2";
pub(crate) const USUAL_PRIORITY: u64 = 100;

/// Checks a Butler of `mailda/v2`, and gives either it or every fault found, in source order.
pub fn check(source: &str, format: Format) -> Result<Butler, Vec<Finding>> {
    crate::check::check_as(Some(Dialect::V2), source, format)
}

/// A Butler's `apiVersion`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// `mailda/v1`.
    V1,
    /// `mailda/v2`.
    V2,
}

/// How `case.assign` picks from a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rota {
    /// Whoever holds the fewest cases.
    Load,
    /// Each in turn.
    Turn,
}

macro_rules! events {
    ($(#[doc = $about:literal] $variant:ident = $name:literal,)*) => {
        /// What starts a run.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Event {
            $(#[doc = $about] $variant,)*
        }

        impl Event {
            /// Every event.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in a document.
            pub const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The one of this name.
            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|event| event.as_str() == name)
            }
        }
    };
}

events! {
    /// A message has arrived.
    MailReceived = "mail.received",
    /// A person's answer has left, or its copy was filed.
    MailSent = "mail.sent",
    /// A send of the case has failed or bounced.
    MailBounced = "mail.bounced",
    /// The case was given to someone.
    CaseAssigned = "case.assigned",
    /// It was closed, other than by routing or merging.
    CaseClosed = "case.closed",
    /// It was opened again.
    CaseReopened = "case.reopened",
    /// It was given a label.
    CaseLabeled = "case.labeled",
    /// It came from another mailbox.
    CaseRouted = "case.routed",
    /// It has waited on one side for so long.
    CaseIdle = "case.idle",
    /// A member asked for the run.
    Manual = "manual",
}

/// When a Butler runs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trigger {
    /// What must happen.
    pub event: Event,
    /// A formula that must then hold.
    pub when: Option<String>,
    /// The lowest goes first.
    pub priority: u64,
    /// The silence, for [`Event::CaseIdle`].
    pub idle: Option<Idle>,
}

/// A silence on a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Idle {
    /// How long.
    pub seconds: u64,
    /// Whether it is the team that has not answered, and not the requester.
    pub waits_on_us: bool,
    /// Whether only working hours count.
    pub working: bool,
}

/// What a Butler can reach outside its mailbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Service {
    /// An address that it may forward to or copy.
    Contact,
    /// A system that it may call.
    Connector,
    /// A language model.
    Model,
}

impl Service {
    /// Every sort.
    pub const ALL: &[Self] = &[Self::Contact, Self::Connector, Self::Model];

    /// How a capability's resource begins, before its `:`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Contact => "contact",
            Self::Connector => "connector",
            Self::Model => "model",
        }
    }

    /// That capability's action.
    pub const fn action(self) -> &'static str {
        match self {
            Self::Contact => "contact.use",
            Self::Connector => "connector.use",
            Self::Model => "model.use",
        }
    }
}
