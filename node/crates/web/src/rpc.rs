//! JSON-RPC 2.0, which both MCP and the language server speak.

use crate::web::{json_items, require_few};
use serde_json::{Value, json};

pub struct Message {
    /// `None` for a notification.
    pub id: Option<Value>,
    pub method: String,
    pub params: Value,
}

pub enum Fault {
    Unreadable(String),
    NotARequest,
    NoSuchMethod,
    BadParams(String),
}

impl Message {
    /// `None` for a response, since nothing is ever asked.
    pub fn read(bytes: &[u8]) -> Result<Option<Self>, Fault> {
        require_few(json_items(bytes)).map_err(|error| Fault::Unreadable(error.to_string()))?;
        let Value::Object(mut message) =
            serde_json::from_slice(bytes).map_err(|error| Fault::Unreadable(error.to_string()))?
        else {
            return Err(Fault::NotARequest);
        };
        match message.remove("method") {
            Some(Value::String(method)) => Ok(Some(Self {
                id: message.remove("id"),
                method,
                params: message.remove("params").unwrap_or_default(),
            })),
            None if message.contains_key("result") || message.contains_key("error") => Ok(None),
            _ => Err(Fault::NotARequest),
        }
    }
}

pub fn response(id: &Value, outcome: Result<Value, Fault>) -> Value {
    let (code, message) = match outcome {
        Ok(result) => return json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err(Fault::Unreadable(why)) => (-32700, why),
        Err(Fault::NotARequest) => (-32600, "it is not one request".into()),
        Err(Fault::NoSuchMethod) => (-32601, "there is no such method".into()),
        Err(Fault::BadParams(why)) => (-32602, why),
    };
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}
