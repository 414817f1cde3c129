//! Who answers a sandbox's calls: a test's script, the real services, or nobody.

use crate::outcomes::{NOT_SIMULATED, without_ids};
use contract::RefusalKind;
use mailda_base::error::{Result, invalid};
use mailda_engine::sortings::Said;
use mailda_net::web_client::Answer;
use mailda_services::{
    Ask,
    exchange::{Exchange, Made},
    fate::Fate,
};
use mailda_versions::frozen::sorters::Sorter;
use serde::Deserialize;
use serde_json::{Value, json};
use std::{cell::RefCell, time::Duration};
use ureq::http::{HeaderMap, HeaderValue, header::CONTENT_TYPE};

/// One answer, as a test file gives it.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Scripted {
    /// `CONNECTOR.OPERATION`, or the name of a model or a Sorter.
    to: String,
    /// The connector's JSON, the object that the model writes, or the Sorter's `guess` and `choice`.
    #[serde(default)]
    with: Value,
    status: Option<u16>,
    /// Whether it cannot be reached.
    #[serde(default)]
    down: bool,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct ScriptedSorting {
    guess: Option<String>,
    choice: Option<String>,
    #[serde(default)]
    spot_check: bool,
}

#[derive(Default)]
pub(crate) struct Script {
    answers: RefCell<Vec<Scripted>>,
    /// What a real Node was answered, by what it asked.
    journalled: RefCell<Vec<(String, Value)>>,
    is_live: bool,
}

fn question(ask: &Ask) -> String {
    without_ids(&json!(ask).to_string())
}

impl Script {
    pub(crate) fn new(is_live: bool) -> Self {
        Self { is_live, ..Self::default() }
    }

    pub(crate) fn replace(&self, answers: Vec<Scripted>) {
        self.answers.replace(answers);
    }

    /// They take the place of what was scripted for the same services.
    pub(crate) fn revise(&self, newer: &[Scripted]) {
        let mut answers = self.answers.borrow_mut();
        answers.retain(|older| newer.iter().all(|newer| newer.to != older.to));
        answers.extend_from_slice(newer);
    }

    /// Each is given again only to the very same question.
    pub(crate) fn remember(&self, answers: &[(Ask, Value)]) {
        self.journalled.replace(answers.iter().map(|(ask, value)| (question(ask), value.clone())).collect());
    }

    fn recalled(&self, ask: &Ask) -> Option<Value> {
        self.journalled.borrow().iter().find(|(asked, _)| *asked == question(ask)).map(|(_, value)| value.clone())
    }

    /// A run is given null where a service found nothing, or where a call that was optional failed.
    fn recall(&self, ask: &Ask, exchange: &Exchange) -> Option<Scripted> {
        let with = self.recalled(ask)?;
        let status = (with.is_null() && (exchange.is_a_get() || matches!(ask, Ask::Model { .. }))).then_some(404);
        Some(Scripted { to: ask.to(), with, status, down: false })
    }

    /// A service's answers are given in order, and its last for ever.
    fn next(&self, to: &str) -> Option<Scripted> {
        let mut answers = self.answers.borrow_mut();
        let place = answers.iter().position(|answer| answer.to == to)?;
        Some(if answers[place + 1..].iter().any(|answer| answer.to == to) {
            answers.remove(place)
        } else {
            answers[place].clone()
        })
    }

    /// A Sorter has no examples here, so with no script it has no guess.
    pub(crate) fn sort(&self, ask: &Ask, sorter: &Sorter) -> Result<Said> {
        let scripted = self.next(&ask.to()).map(|it| if it.down || it.status.is_some() { json!({}) } else { it.with });
        let Some(with) = scripted.or_else(|| self.recalled(ask)) else {
            return Ok(Said {
                remark: Some("it has no examples here, and nothing scripts it".into()),
                ..Said::default()
            });
        };
        let answers = sorter.answers();
        let fits = |it: &ScriptedSorting| {
            let is_one_answer = it.guess.is_none() || it.choice.is_none() || it.guess == it.choice;
            is_one_answer && it.guess.iter().chain(&it.choice).all(|answer| answers.contains(answer))
        };
        let Some(ScriptedSorting { guess, choice, spot_check }) = serde_json::from_value(with).ok().filter(fits) else {
            let what = format!("the answer for `{}` is none that it could give", ask.to());
            let fix = "Write `with: {choice: NAME}`, or `with: {guess: NAME}` for when it is not sure.";
            return Err(invalid(
                "sorter_answer_invalid",
                what,
                "A Sorter picks one of its own Templates or labels.",
                fix,
            ));
        };
        Ok(Said { guess: guess.or(choice.clone()), choice, is_spot_check: spot_check, remark: None })
    }

    pub(crate) fn answer(&self, ask: &Ask, exchange: &Exchange) -> Made {
        let (is_a_model, unreachable) = (matches!(ask, Ask::Model { .. }), || {
            exchange.conclude(Err(ureq::Error::ConnectionFailed), Duration::ZERO)
        });
        match self.next(&ask.to()).or_else(|| self.recall(ask, exchange)) {
            Some(Scripted { down: true, .. }) => unreachable(),
            Some(Scripted { with, status, .. }) => {
                let body = if is_a_model {
                    json!({"choices": [{"message": {"content": with.to_string()}}], "usage": {"total_tokens": 0}})
                } else {
                    with
                };
                let headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
                let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
                exchange.conclude(Ok(Answer { status: status.unwrap_or(200), headers, body }), Duration::ZERO)
            }
            None if self.is_live && (is_a_model || exchange.is_a_get()) => exchange.make(),
            None => {
                let fix =
                    "Script it under `answers` in a test file. `--live` really asks models, and calls GET operations.";
                let refusal = RefusalKind::Conflict.refusal(
                    NOT_SIMULATED,
                    "nothing answers it here",
                    "A simulation calls nothing outside unless it is told to.",
                    fix,
                );
                let mut made = Made { fate: Fate::Failed { refusal, tokens: Some(0) }, ..unreachable() };
                made.attempt.answer = "it was not sent".into();
                made
            }
        }
    }
}
