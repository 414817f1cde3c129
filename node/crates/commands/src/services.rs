//! Handlers for trying a connector or a model.

use crate::caller::Caller;
use butler_ast::wording::quote;
use contract::{
    request::{ConnectorTry, ModelTry},
    response::{Tried, parts},
};
use mailda_base::error::{Result, invalid, no_such};
use mailda_services::{
    Ask, Parameters,
    exchange::{Exchange, Made},
    fate::Fate,
    health,
    models::Task,
};
use mailda_store::{Tx, audit::Audited};
use mailda_versions::frozen::{connectors::Connector, services::Service};
use runtime_ids::OccasionId;
use serde_json::json;

/// `NAME=VALUE`.
pub(crate) fn named_value(given: &str) -> Result<(String, &str)> {
    let lacks_a_name = || {
        invalid(
            "E_BAD_REQUEST",
            format!("the parameter {} has no `=`", quote(given)),
            "It needs a name and a value.",
            "Write it as NAME=VALUE.",
        )
    };
    given.split_once('=').map(|(name, value)| (name.trim().into(), value)).ok_or_else(lacks_a_name)
}

pub(crate) fn of_connector(
    caller: &Caller,
    ConnectorTry { name, operation, params, .. }: ConnectorTry,
) -> Result<(String, Exchange)> {
    let connector = Connector::live(caller, &name)?.ok_or_else(|| no_such("document", format!("connector {name}")))?;
    let given = params
        .iter()
        .map(|given| named_value(given).map(|(name, value)| (name, value.into())))
        .collect::<Result<_>>()?;
    let parameters = Parameters::sorted(connector.operation(&operation)?, given);
    prepare(caller, &Ask::Connector { name, operation, parameters })
}

/// Each kind of step, after its name. A summary comes first.
pub(crate) fn model_tasks() -> [(&'static str, Task); 5] {
    let labels = [("question", "It asks something."), ("other", "Anything else.")];
    let topic = json!({"type": "object", "properties": {"topic": {"type": "string"}}, "required": ["topic"]});
    [
        ("llm.summarize", Task::summarize(None)),
        ("llm.classify", Task::classify(&labels.map(|(name, about)| (name.into(), about.into())), None)),
        ("llm.extract", Task::extract(&topic, None)),
        ("llm.draft", Task::draft("Say in one sentence that we are looking into it.")),
        ("llm.evaluate", Task::evaluate("It is polite.")),
    ]
}

pub(crate) fn of_model(caller: &Caller, request: &ModelTry, task: Task) -> Result<(String, Exchange)> {
    let usual = "Hello, my parcel was due on Monday and has not come. Where is it?";
    let input = request.input.as_deref().unwrap_or(usual).into();
    prepare(caller, &Ask::Model { name: request.name.clone(), task, input })
}

fn prepare(caller: &Caller, ask: &Ask) -> Result<(String, Exchange)> {
    let exchange = ask.prepare(caller, None, OccasionId::mint().as_str(), 0)?;
    exchange.reservation().map_or(Ok(()), |reservation| reservation.take(caller))?;
    caller
        .audit(Some(&caller.user.email), Audited::ServiceTried, &ask.to(), json!({}))
        .map(|()| (ask.service(), exchange))
}

pub(crate) fn settle(tx: &Tx, service: &str, exchange: &Exchange, made: &Made) -> Result {
    exchange.reservation().map_or(Ok(()), |reservation| reservation.settle(tx, made.fate.tokens()))?;
    health::note(tx, service, &made.fate)
}

pub(crate) fn tried(Made { fate, attempt }: Made) -> Result<Tried> {
    match fate {
        Fate::Answered { value, tokens } => {
            Ok(parts::Tried { attempt, value: serde_json::to_value(value)?, tokens, steps: Vec::new() }.into())
        }
        Fate::TryAgain { mut refusal, .. }
        | Fate::Misfit { mut refusal, .. }
        | Fate::Failed { mut refusal, .. }
        | Fate::Unknown(mut refusal) => {
            refusal.why = format!("The request was {}", attempt.request);
            Err(refusal.into())
        }
    }
}
