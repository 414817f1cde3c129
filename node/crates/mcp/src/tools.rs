//! Each command that a token may use, as a tool.

use crate::{authoring, listing::tool, results, results::TEXT_FROM};
use budgets::{MCP_DEFAULT_ITEMS, MCP_MAX_RESULT_CHARS};
use contract::{Access, Authority, CATALOGUE, Command};
use mailda_base::error::Result;
use mailda_commands::{Bearer, Node};
use mailda_web::web::status_of;
use serde_json::{Map, Value, json};

fn name_of(command: &Command) -> String {
    command.name.replace('.', "_")
}

fn takes(command: &Command, name: &str) -> bool {
    command.parameters.iter().any(|parameter| parameter.name == name)
}

pub(crate) fn offered(bearer: Option<&Bearer>) -> Vec<Value> {
    let may_use = |command: &&Command| {
        bearer.is_some_and(|it| command.is_within(it.scope) && (it.user.admin || command.authority != Authority::Admin))
    };
    let of_command = |command: &Command| {
        // Only a token with no scope reaches anything outside the Node.
        let is_open =
            bearer.is_some_and(|it| it.scope.is_none()) && (command.access == Access::Write || takes(command, "live"));
        let hints = json!({
            "readOnlyHint": command.access == Access::Read,
            "destructiveHint": command.is_destructive,
            "openWorldHint": is_open,
        });
        tool(&name_of(command), command.about, command.request_schema(), hints)
    };
    authoring::tools().into_iter().chain(CATALOGUE.iter().filter(may_use).map(of_command)).collect()
}

/// `None` if there is no such tool. A refusal is a result, so that the model can read it.
pub(crate) fn call(access: Option<(&Node, &str)>, name: &str, mut arguments: Map<String, Value>) -> Option<Value> {
    let from = arguments
        .remove(TEXT_FROM)
        .and_then(|from| from.as_u64())
        .map_or(0, |from| usize::try_from(from).unwrap_or(usize::MAX));
    let outcome = match CATALOGUE.iter().find(|command| name_of(command) == name).zip(access) {
        Some((command, (node, token))) => {
            call_command(node, token, command, arguments, from).map(|text| results::marked_as_untrusted(&text))
        }
        None => authoring::call(name, arguments.into(), from)?,
    };
    let (text, is_error) = match outcome {
        Ok(text) => (text, false),
        Err(error) => (results::shortened(json!({"error": status_of(error).1}), None), true),
    };
    Some(json!({"content": [{"type": "text", "text": text}], "isError": is_error}))
}

/// A page that is too long is asked for again, with fewer items.
fn call_command(
    node: &Node,
    token: &str,
    command: &Command,
    mut arguments: Map<String, Value>,
    from: usize,
) -> Result<String> {
    let bearer = node.bearer(token)?;
    let is_paged = takes(command, "after");
    let is_a_read = command.access == Access::Read;
    let mut limit = arguments.get("limit").and_then(Value::as_u64).unwrap_or(MCP_DEFAULT_ITEMS.value());
    loop {
        arguments.extend(is_paged.then(|| ("limit".into(), limit.into())));
        let response = bearer.acting(node).call_json(command, arguments.clone().into())?;
        let text = results::shortened(serde_json::from_str(&response)?, is_a_read.then_some(from));
        if !is_paged || limit <= 1 || text.chars().nth(MCP_MAX_RESULT_CHARS.size()).is_none() {
            return Ok(text);
        }
        limit /= 2;
    }
}
