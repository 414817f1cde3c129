//! A model's answer, held to its task's schema.

use crate::{
    fate::{Fate, refusal},
    json,
    tokens::Reservation,
};
use butler_ast::wording::excerpt;
use mailda_language::schema::misfit_of;
use serde_json::Value;

pub(crate) struct Expected {
    pub(crate) schema: Value,
    pub(crate) reservation: Reservation,
}

pub(crate) fn read(expected: &Expected, body: &[u8]) -> Fate {
    let completion: Value = serde_json::from_slice(body).unwrap_or_default();
    let usage = &completion["usage"];
    let choice = &completion["choices"][0];
    let tokens = usage["total_tokens"]
        .as_u64()
        .or_else(|| usage["prompt_tokens"].as_u64()?.checked_add(usage["completion_tokens"].as_u64()?));
    let failed = |code, what: String, fix| Fate::Failed { refusal: refusal(code, what, fix), tokens };
    let declined = choice["message"]["refusal"].as_str().filter(|words| !words.is_empty());
    match (choice["finish_reason"].as_str(), declined) {
        (Some("content_filter"), _) | (_, Some(_)) => failed(
            "model_refused",
            format!("the model declined: {}", excerpt(declined.unwrap_or("its filter stopped it"))),
            "Make the step `optional`, and let a person take such mail.",
        ),
        (Some("length"), _) => failed(
            "model_answer_cut",
            "the answer was cut at its token limit".into(),
            "Raise the Model's `max_output_tokens`, or ask for less.",
        ),
        _ => match fitted(&expected.schema, choice["message"]["content"].as_str()) {
            Ok(value) => Fate::Answered { value, tokens },
            Err(what) => Fate::Misfit {
                refusal: refusal(
                    "model_answer_invalid",
                    what,
                    "Make the step `optional`, or use a model that keeps to a schema.",
                ),
                tokens,
            },
        },
    }
}

/// A reasoning model thinks aloud first. Its server may have put the opening tag into the prompt.
fn without_thoughts(content: &str) -> &str {
    let after = content.split_once("</think>").filter(|_| !content.starts_with(['{', '`']));
    after.map_or(content, |(_, answer)| answer.trim_start())
}

fn fitted(schema: &Value, content: Option<&str>) -> Result<mailda_language::value::Value, String> {
    let content = content.ok_or("the server's answer holds no message of the model's")?.trim();
    let content = without_thoughts(content);
    let fenced = content.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let text = fenced.map_or(content, |inside| inside.trim_start_matches(|c: char| c.is_ascii_alphabetic()));
    let json =
        serde_json::from_str(text).ok().filter(Value::is_object).ok_or("the model's answer is no JSON object")?;
    misfit_of(schema, &json).map_or_else(
        || json::read(text).map_err(|what| format!("its answer {what}")),
        |place| Err(format!("the model's answer does not fit `{place}`")),
    )
}
