//! How a command describes itself to the channels.

use crate::{Handler, Refusal, RefusalKind, Relation};
use butler_ast::wording::{did_you_mean, excerpt, list, quote};
use runtime_ids::{ApprovalId, CaseId, DraftId, HoldId, MessageId, RunId, SendId, TaskId, TokenId};
use schemars::{Schema, SchemaGenerator};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

/// Whether a command can change a Node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// It cannot.
    Read,
    /// It can.
    Write,
}

/// Who may call a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Authority {
    /// An administrator.
    Admin,
    /// A holder of this relation on the mailbox concerned.
    Holder(Relation),
    /// Any user, who reaches only what their grants cover.
    Scoped,
}

/// What a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// A line of text.
    Text,
    /// Several lines.
    Prose,
    /// The text of a YAML or JSON document. The command line reads it from a file.
    Document,
    /// A whole number.
    Integer,
    /// Yes or no.
    Flag,
    /// Any number of lines of text.
    List,
    /// Any JSON value.
    Json,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// A line that is never shown. The command line reads it from standard input.
    Secret,
    /// Files, each an [`Upload`](crate::Upload). The command line takes their paths.
    Files,
    /// Documents, each a [`SourceFile`](crate::SourceFile). The command line takes files and folders.
    Documents,
}

/// One field of a request.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Parameter {
    /// The field's name, in snake_case.
    pub name: &'static str,
    /// What it means.
    pub about: &'static str,
    /// What it takes.
    pub input: Input,
    /// Whether a request must give it.
    pub required: bool,
    /// Whether the command line takes it by position.
    pub positional: bool,
    /// Whether it takes a case's id, for which JSON and the command line may give the case's number.
    pub names_a_case: bool,
}

impl Parameter {
    /// The field's key in JSON.
    pub fn key(&self) -> String {
        let mut words = self.name.split('_');
        let first = words.next().unwrap_or_default().to_string();
        words.fold(first, |key, word| key + &word[..1].to_uppercase() + &word[1..])
    }
}

/// One line of the catalogue.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Command {
    /// Its dotted name, such as `butler.publish`.
    pub name: &'static str,
    /// What it does, in a sentence.
    pub about: &'static str,
    /// Whether it can change a Node.
    pub access: Access,
    /// Whether it can replace or remove something, and not only add.
    pub is_destructive: bool,
    /// The least scope that a token needs for it. With `None`, only a token that has no scope may.
    pub scope: Option<crate::TokenScope>,
    /// Who may call it.
    pub authority: Authority,
    /// The fields of its request.
    pub parameters: &'static [Parameter],
    pub(crate) request_schema: fn(&mut SchemaGenerator) -> Schema,
    pub(crate) response_schema: fn(&mut SchemaGenerator) -> Schema,
}

impl Command {
    /// The command with this dotted name.
    pub fn named(name: &str) -> Option<&'static Self> {
        crate::CATALOGUE.iter().find(|command| command.name == name)
    }

    /// Whether a token with this scope, or with none, may call it.
    pub fn is_within(&self, scope: Option<crate::TokenScope>) -> bool {
        scope.is_none_or(|given| self.scope.is_some_and(|needed| needed <= given))
    }

    /// The JSON Schema of its request, which refers to no other.
    pub fn request_schema(&self) -> Value {
        let settings =
            schemars::generate::SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
        let mut schema = (self.request_schema)(&mut settings.into_generator()).to_value();
        for parameter in self.parameters.iter().filter(|parameter| parameter.names_a_case) {
            schema["properties"][parameter.key()] =
                serde_json::json!({"type": ["string", "integer"], "description": parameter.about});
        }
        schema
    }

    /// A request's JSON from text, as a command line, a query or a form gives it. A list's key is repeated.
    pub fn request_from_text(&self, fields: impl IntoIterator<Item = (String, String)>) -> Result<Value, Refusal> {
        let mut request = Map::new();
        let keys: Vec<_> = self.parameters.iter().map(Parameter::key).collect();
        for (key, text) in fields {
            let Some(position) = keys.iter().position(|known| *known == key) else {
                let hint = did_you_mean(&key, keys.iter().map(String::as_str));
                return Err(self.bad_request(&format!("there is no parameter {}. {hint}", quote(&key))));
            };
            let value = match self.parameters[position].input {
                Input::List => {
                    if let Value::Array(items) = request.entry(key).or_insert(Value::Array(Vec::new())) {
                        items.push(text.into());
                    }
                    continue;
                }
                Input::Integer => text.parse::<u64>().map_or(Value::String(text), Value::from),
                Input::Flag => text.parse::<bool>().map_or(Value::String(text), Value::from),
                Input::Json | Input::Files | Input::Documents => {
                    serde_json::from_str(&text).unwrap_or(Value::String(text))
                }
                Input::Choice(_) => text.to_lowercase().into(),
                Input::Text | Input::Prose | Input::Document | Input::Secret => text.into(),
            };
            if request.insert(key, value).is_some() {
                return Err(self.bad_request(&format!("`{}` is given twice", keys[position])));
            }
        }
        Ok(request.into())
    }

    /// The refusal of a request that does not fit this command.
    pub fn bad_request(&self, fault: &str) -> Refusal {
        let keys: Vec<_> = self.parameters.iter().map(Parameter::key).collect();
        let takes = if keys.is_empty() { "nothing".into() } else { list(keys.iter().map(String::as_str)) };
        RefusalKind::Invalid.refusal(
            "E_BAD_REQUEST",
            format!("the request does not fit `{}`: {}", self.name, excerpt(fault.trim_end())),
            "A request is read strictly, so that no part of it is silently ignored.",
            format!("Correct it. The command takes {takes}."),
        )
    }
}

/// A request in the catalogue. Only this crate implements it.
pub trait Request: Serialize + DeserializeOwned + sealed::Sealed {
    /// What it answers with.
    type Response: Serialize + DeserializeOwned;
    /// Its line of the catalogue.
    const COMMAND: Command;

    #[doc(hidden)]
    fn dispatch<E, H: Handler<E>>(self, handler: &H) -> Result<Self::Response, E>;
}

/// How a Node answers one request. Not a stable interface.
pub trait Handle<R: Request, E> {
    /// Answers it.
    fn handle(&self, request: R) -> Result<R::Response, E>;
}

pub(crate) mod sealed {
    pub trait Sealed {}
}

/// A type that a request's field may have.
pub(crate) trait Typed {
    const INPUT: Input;
    const NAMES_A_CASE: bool = false;
}

impl Typed for CaseId {
    const INPUT: Input = Input::Text;
    const NAMES_A_CASE: bool = true;
}

macro_rules! typed {
    ($($input:expr => $($type:ty),*;)*) => {
        $($(impl Typed for $type { const INPUT: Input = $input; })*)*
    };
}

typed! {
    Input::Text => String, crate::Scalar, ApprovalId, DraftId, HoldId, MessageId, RunId, SendId, TaskId, TokenId;
    Input::Integer => u32;
    Input::Flag => bool;
    Input::Secret => crate::Secret;
    Input::Json => Value;
    Input::List => Vec<String>, Vec<SendId>, Vec<crate::Topic>;
    Input::Files => Vec<crate::Upload>;
    Input::Documents => Vec<crate::SourceFile>;
    Input::Choice(&["yaml", "json"]) => butler_ast::Format;
}

impl<T: Typed> Typed for Option<T> {
    const INPUT: Input = T::INPUT;
    const NAMES_A_CASE: bool = T::NAMES_A_CASE;
}
