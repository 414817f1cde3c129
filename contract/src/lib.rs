//! Every command that a Mailda Node answers, declared once: its name, its authority, its request and its response.
//!
//! The command line, the HTTP routes, the OpenAPI document and the tools of MCP are derived from [`CATALOGUE`]. A
//! request's JSON is in camelCase, like a Butler, and a response's in snake_case.
//!
//! ```
//! use contract::{Request, request::SendCompose};
//!
//! let mut send = SendCompose::new("help@example.com");
//! send.to = vec!["mira@example.org".into()];
//! assert_eq!(SendCompose::COMMAND.name, "send.compose");
//! assert_eq!(serde_json::to_value(&send).unwrap()["mailboxId"], "help@example.com");
//! ```
#![warn(missing_docs)]

mod catalogue;
mod command;
mod declare;
mod given;
#[doc(hidden)]
pub mod names;
mod openapi;
mod refusal;
pub mod response;
mod secret;
mod words;

pub use catalogue::{CATALOGUE, request};
#[doc(hidden)]
pub use catalogue::{Handler, dispatch_json};
#[doc(hidden)]
pub use command::Handle;
pub use command::{Access, Authority, Command, Input, Parameter, Request};
pub use given::{Scalar, SourceFile, Upload};
pub use openapi::{API_PREFIX, openapi};
pub use refusal::{Refusal, RefusalKind};
pub use secret::Secret;
pub use words::{
    AccountState, ActorKind, ApprovalState, CaseOrder, CaseState, Change, ComparisonVerdict, DocumentKind, DraftKind,
    EventKind, FieldType, Folder, Frequency, InboxView, OauthFlow, PolicyOutcome, PromiseVerdict, Provider,
    RecipientState, Relation, RunState, SendReason, SendState, Target, TokenScope, Topic, VersionState, WaitingOn,
};
