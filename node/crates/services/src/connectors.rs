//! A connector's call as a request. Each value stays one segment, one query value or one JSON value.

use crate::{
    bodies,
    bodies::{as_text, encoded},
    exchange,
    exchange::{Exchange, Plan},
};
use butler_ast::wording::quote;
use mailda_base::error::{Error, Result, invalid};
use mailda_store::Tx;
use mailda_versions::frozen::{
    connectors::{Connector, Escape, Method, Operation},
    services::Service,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Parameters {
    pub target: BTreeMap<String, Value>,
    pub input: BTreeMap<String, Value>,
    /// Where a reply would go.
    pub correspondent: Option<String>,
    /// The value that it is done once for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub once: Option<String>,
}

impl Parameters {
    /// For a person, who is trusted on either side.
    pub fn sorted(operation: &Operation, mut given: BTreeMap<String, Value>) -> Self {
        let correspondent =
            operation.correspondent.as_ref().and_then(|name| Some(given.remove(name)?.as_str()?.into()));
        let (target, input) = given.into_iter().partition(|(name, _)| operation.is_a_target(name));
        Self { target, input, correspondent, once: None }
    }
}

fn unfit(name: &str, what: &str) -> Error {
    let why = "The request would be about something other than was meant.";
    invalid("parameter_unfit", format!("{} {what}", quote(name)), why, "Test the value in an `if` before the call.")
}

pub(crate) fn prepare(
    tx: &Tx,
    connector: &Connector,
    operation: &str,
    given: &Parameters,
    key: &str,
) -> Result<Exchange> {
    let operation = connector.operation(operation)?;
    operation.require_sides(given.target.keys(), given.input.keys())?;
    // A target that is left out could widen the call to every record.
    if let Some((name, _)) = given.target.iter().find(|(_, value)| value.is_null() || value.as_str() == Some("")) {
        return Err(unfit(name, "is a target, and is null or empty"));
    }
    match given.once.as_deref() {
        Some("") => return Err(unfit("once", "is empty")),
        Some(_) => operation.require_fit_for_once()?,
        None => {}
    }
    let endpoint = connector.endpoint().ok_or_else(|| Error::damaged(connector.name(), "it has no `url`"))?;
    let mut input = given.input.clone();
    let is_for_slack = match connector.escape {
        Some(escape) => escape == Escape::Slack,
        None => exchange::url_of(tx, &endpoint)?.host_str().is_some_and(bodies::is_slacks),
    };
    if is_for_slack {
        input.values_mut().for_each(bodies::escape_for_slack);
    }
    let mut values =
        BTreeMap::from_iter([&operation.fixed, &given.target, &input].into_iter().flat_map(BTreeMap::clone));
    if let Some(name) = &operation.correspondent {
        let address = given.correspondent.clone().filter(|address| !address.is_empty());
        values.insert(
            name.clone(),
            address.ok_or_else(|| unfit(name, "is for the correspondent, and there is none"))?.into(),
        );
    }
    let path = path(operation, &values)?;
    values.retain(|name, _| operation.pieces().all(|(_, in_the_path)| in_the_path != Some(name)));
    let is_a_get = operation.method == Method::Get;
    let (in_query, in_body) = values.into_iter().partition(|(name, _)| is_a_get || operation.query.contains(name));
    let plan = Plan {
        method: operation.method,
        path,
        query: query(&in_query)?,
        body: (!is_a_get).then(|| bodies::nested(in_body)),
        encoding: operation.encoding.or(connector.encoding).unwrap_or_default(),
        headers: connector.headers.clone().into_iter().chain(operation.headers.clone()).collect(),
        key: Some(key),
        is_safe_to_repeat: operation.is_safe_to_repeat(),
        completion: None,
    };
    Exchange::new(tx, &endpoint, plan)
}

fn path(operation: &Operation, values: &BTreeMap<String, Value>) -> Result<String> {
    let segment = |name: &str| match values.get(name).and_then(as_text) {
        Some(text) if !["", ".", ".."].contains(&&*text) => Ok(encoded(&text).to_string()),
        _ => Err(unfit(name, "goes into the path, and is empty, `.`, `..` or no text")),
    };
    operation.pieces().map(|(text, name)| Ok(text.to_string() + &name.map_or(Ok(String::new()), segment)?)).collect()
}

/// A null is left out, and a list repeats its name.
fn query(values: &BTreeMap<String, Value>) -> Result<String> {
    let mut pairs = Vec::new();
    for (name, value) in values.iter().filter(|(_, value)| !value.is_null()) {
        for member in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            let text = as_text(member).ok_or_else(|| unfit(name, "goes into the query, and is no text"))?;
            pairs.push(format!("{}={}", encoded(name), encoded(&text)));
        }
    }
    Ok(pairs.join("&"))
}
