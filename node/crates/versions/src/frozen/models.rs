//! A Model: where it is, what it may spend, and which parameters its server knows.

use super::services::{Auth, Endpoint, Fault, Place, Service, fault, service};
use crate::written;
use budgets::{MODEL_DAILY_TOKENS, MODEL_MAX_INPUT_BYTES, MODEL_MAX_OUTPUT_TOKENS, MODEL_TIMEOUT_SECONDS};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

written! {
    /// A language model behind an OpenAI-compatible API.
    Model {
        /// The mailboxes whose Butlers may use it.
        mailboxes: Vec<String>,
        /// The base of the API, to which `/chat/completions` is added.
        url: Place,
        /// How the Node proves who it is.
        auth: Option<Auth>,
        /// Allow plain HTTP to another machine.
        #[serde(default)]
        insecure: bool,
        /// How long one call may take.
        timeout_seconds: Option<u64>,
        /// Its name on that server.
        pub model: String,
        /// A longer input fails the call.
        #[serde(default = "usual_input")]
        pub max_input_bytes: u64,
        /// The most that one answer may take.
        #[serde(default = "usual_output")]
        pub max_output_tokens: u64,
        /// The most that all calls may take in a UTC day.
        #[serde(default = "usual_daily")]
        pub daily_tokens: u64,
        /// What the server calls `max_output_tokens`.
        #[serde(default)]
        pub token_limit: TokenLimit,
        /// Leave `temperature` out, for a server that refuses 0.
        #[serde(default)]
        pub omit_temperature: bool,
        /// How hard a reasoning model is to think, in its server's words, such as `low`.
        pub reasoning_effort: Option<String>,
        /// How the server is told the answer's shape, besides in words.
        #[serde(default)]
        pub response_format: ResponseFormat,
    }
}

fn usual_input() -> u64 {
    MODEL_MAX_INPUT_BYTES.value()
}

fn usual_output() -> u64 {
    MODEL_MAX_OUTPUT_TOKENS.value()
}

fn usual_daily() -> u64 {
    MODEL_DAILY_TOKENS.value()
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TokenLimit {
    #[default]
    MaxTokens,
    MaxCompletionTokens,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ResponseFormat {
    #[default]
    JsonSchema,
    JsonObject,
    None,
}

impl Service for Model {
    service!(Model);

    fn fault(&self) -> Option<Fault> {
        let limits = [
            ("max_input_bytes", self.max_input_bytes),
            ("max_output_tokens", self.max_output_tokens),
            ("daily_tokens", self.daily_tokens),
        ];
        let is_zero = |(key, limit): (&str, u64)| {
            fault(&[key], format!("`{key}` is 0, so no call could be made")).filter(|_| limit == 0)
        };
        let is_unnamed = || fault(&["model"], "`model` is empty").filter(|_| self.model.trim().is_empty());
        self.reached_at().fault().or_else(is_unnamed).or_else(|| limits.into_iter().find_map(is_zero))
    }

    fn endpoint(&self) -> Option<Endpoint<'_>> {
        Some(self.reached_at())
    }
}

impl Model {
    pub fn reached_at(&self) -> Endpoint<'_> {
        let timeout_seconds = self.timeout_seconds.unwrap_or(MODEL_TIMEOUT_SECONDS.value());
        Endpoint { url: &self.url, auth: self.auth.as_ref(), insecure: self.insecure, timeout_seconds }
    }
}
