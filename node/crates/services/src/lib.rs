//! What a Butler reaches outside its mailbox: connectors and models by HTTP, and a person's approval.

mod answers;
pub mod approvals;
mod bodies;
pub mod clock;
mod completions;
mod connectors;
pub mod embeddings;
pub mod exchange;
pub mod fate;
pub mod health;
pub mod hooks;
mod json;
pub mod models;
mod oauth;
pub mod once;
mod redaction;
mod signatures;
mod strict;
pub mod tokens;

pub use connectors::Parameters;
use exchange::Exchange;
use mailda_base::error::{Error, Result};
use mailda_directory::mailboxes::Mailbox;
use mailda_store::Tx;
use mailda_versions::frozen::{connectors::Connector, models::Model, services::Service};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

/// What a run asks of a service. It holds no secret.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    Connector {
        name: String,
        operation: String,
        parameters: Parameters,
    },
    Model {
        name: String,
        task: models::Task,
        input: String,
    },
    /// No request is made for it here. `is_first` says that the message may be answered with no person.
    Sorter {
        name: String,
        question: String,
        is_first: bool,
    },
}

impl Ask {
    /// Calls with the same one share a limit on how many are made at once.
    pub fn service(&self) -> String {
        match self {
            Self::Connector { name, .. } => format!("connector:{name}"),
            Self::Model { name, .. } => format!("model:{name}"),
            Self::Sorter { name, .. } => format!("sorter:{name}"),
        }
    }

    /// As a test file names it: `shop.order`, or the name of a model or a Sorter.
    pub fn to(&self) -> String {
        match self {
            Self::Connector { name, operation, .. } => format!("{name}.{operation}"),
            Self::Model { name, .. } | Self::Sorter { name, .. } => name.clone(),
        }
    }

    pub fn values(&self) -> BTreeMap<String, Value> {
        match self {
            Self::Connector { parameters, .. } => {
                parameters.target.clone().into_iter().chain(parameters.input.clone()).collect()
            }
            Self::Model { input, .. } => [("input".into(), input.as_str().into())].into(),
            Self::Sorter { .. } => BTreeMap::new(),
        }
    }

    /// The value that it is done once for.
    pub fn once(&self) -> Option<&str> {
        if let Self::Connector { parameters, .. } = self { parameters.once.as_deref() } else { None }
    }

    /// By the live document. Asking a model changes nothing.
    pub fn changes_anything(&self, tx: &Tx) -> Result<bool> {
        match self {
            Self::Connector { name, operation, .. } => {
                Ok(find::<Connector>(tx, name, None)?.operation(operation)?.changes_anything())
            }
            Self::Model { .. } | Self::Sorter { .. } => Ok(false),
        }
    }

    /// The request, by the live document and its secrets. With a `mailbox`, the document must list that.
    pub fn prepare(&self, tx: &Tx, mailbox: Option<&Mailbox>, key: &str, misfits: u64) -> Result<Exchange> {
        match self {
            Self::Connector { name, operation, parameters } => {
                connectors::prepare(tx, &find::<Connector>(tx, name, mailbox)?, operation, parameters, key)
            }
            Self::Model { name, task, input } => {
                models::prepare(tx, &find::<Model>(tx, name, mailbox)?, task, input, misfits)
            }
            Self::Sorter { name, .. } => Err(Error::damaged(name, "a Sorter is not called over HTTP")),
        }
    }
}

fn find<S: Service>(tx: &Tx, name: &str, mailbox: Option<&Mailbox>) -> Result<S> {
    match mailbox {
        Some(mailbox) => S::usable(tx, name, mailbox),
        None => {
            S::live(tx, name)?.ok_or_else(|| mailda_base::error::no_such("document", format!("{} {name}", S::KIND)))
        }
    }
}
