//! Texts as vectors, from a Model's `/embeddings`.

use crate::{
    exchange::{Exchange, Plan, Sent},
    fate::Fate,
    health,
    tokens::Reservation,
};
use budgets::{EMBEDDING_MAX_ANSWER_BYTES, EMBEDDING_MAX_DIMENSIONS};
use contract::{Refusal, RefusalKind};
use mailda_base::error::Result;
use mailda_language::value::Value;
use mailda_net::web_client::Answer;
use mailda_store::{Store, Tx};
use mailda_versions::frozen::{
    connectors::{Encoding, Method},
    models::Model,
    services::Service,
};
use serde::Deserialize;
use serde_json::json;
use std::time::Duration;

/// The code of a refusal that may be due to one of the texts.
pub const REJECTED: &str = "embedding_rejected";

#[derive(Deserialize)]
struct Embeddings {
    data: Vec<Item>,
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Item {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

#[derive(Deserialize)]
struct Usage {
    total_tokens: Option<u64>,
}

/// Makes one call between two transactions, and gives a vector for each text. `timeout` may shorten the Model's own.
pub fn embed(store: &Store, model: &Model, texts: &[&str], timeout: Option<Duration>) -> Result<Vec<Vec<f32>>> {
    let (mut exchange, reservation) = store.write_lazily(|tx| prepare(tx, model, texts))?;
    exchange.timeout = timeout.map_or(exchange.timeout, |timeout| timeout.min(exchange.timeout));
    let (fate, vectors) = match exchange.send(EMBEDDING_MAX_ANSWER_BYTES) {
        Ok(Sent { answer: Ok(Answer { status: 200..=299, body, .. }), .. }) => match read(&body, texts.len()) {
            Some((vectors, tokens)) => (Fate::Answered { value: Value::Null, tokens }, vectors),
            None => {
                let refusal = refusal("answer_unreadable", "its answer is not one list of numbers for each text");
                (Fate::Failed { refusal, tokens: None }, Vec::new())
            }
        },
        Ok(sent) => (failure(&exchange, sent), Vec::new()),
        Err(fault) => (fault.fate(), Vec::new()),
    };
    store.write_lazily(|tx| {
        reservation.settle(tx, fate.tokens())?;
        health::note(tx, &format!("model:{}", model.name()), &fate)
    })?;
    match fate {
        Fate::Answered { .. } => Ok(vectors),
        Fate::TryAgain { refusal, .. }
        | Fate::Misfit { refusal, .. }
        | Fate::Failed { refusal, .. }
        | Fate::Unknown(refusal) => Err(refusal.into()),
    }
}

fn prepare(tx: &Tx, model: &Model, texts: &[&str]) -> Result<(Exchange, Reservation)> {
    let most = usize::try_from(model.max_input_bytes).unwrap_or(usize::MAX);
    // OpenAI refuses an empty text.
    let input = texts.iter().map(|text| &text[..text.floor_char_boundary(most)]);
    let input = Vec::from_iter(input.map(|text| if text.is_empty() { "-" } else { text }));
    let body = json!({"model": model.model, "input": input, "encoding_format": "float"});
    // No token is shorter than a byte.
    let tokens = body.to_string().len() as u64;
    let reservation = Reservation {
        model: model.name().into(),
        day: tx.now.start_of_utc_day(),
        tokens,
        daily_limit: model.daily_tokens,
    };
    let plan = Plan {
        method: Method::Post,
        path: "/embeddings".into(),
        query: String::new(),
        body: Some(body),
        encoding: Encoding::Json,
        headers: Vec::new(),
        key: None,
        is_safe_to_repeat: true,
        completion: None,
    };
    let exchange = Exchange::new(tx, &model.reached_at(), plan)?;
    reservation.take(tx).map(|()| (exchange, reservation))
}

fn read(body: &[u8], count: usize) -> Option<(Vec<Vec<f32>>, Option<u64>)> {
    let Embeddings { mut data, usage } = serde_json::from_slice(body).ok()?;
    data.sort_by_key(|item| item.index);
    let dimensions = data.first()?.embedding.len();
    let is_sound = |item: &Item| item.embedding.len() == dimensions && item.embedding.iter().all(|it| it.is_finite());
    let fits = data.len() == count && (1..=EMBEDDING_MAX_DIMENSIONS.size()).contains(&dimensions);
    (fits && data.iter().all(is_sound))
        .then(|| (data.into_iter().map(|item| item.embedding).collect(), usage.and_then(|usage| usage.total_tokens)))
}

fn failure(exchange: &Exchange, Sent { answer, hidden }: Sent) -> Fate {
    // llama.cpp answers 500 to a text that is too long.
    let is_rejected = matches!(answer, Ok(Answer { status: 400 | 413 | 422 | 500, .. }));
    let made = exchange.conclude_hiding(&hidden, answer, Duration::ZERO);
    let status = made.attempt.status.map(|status| format!("it answered {status} ")).unwrap_or_default();
    let what = format!("{status}{}", butler_ast::wording::excerpt(&made.attempt.answer));
    let code = if is_rejected { REJECTED } else { "service_unavailable" };
    Fate::Failed { refusal: refusal(code, &what), tokens: made.fate.tokens() }
}

fn refusal(code: &str, what: &str) -> Refusal {
    RefusalKind::Conflict.refusal(
        code,
        format!("the Model gave no embeddings: {what}"),
        "A Sorter that uses embeddings is not sure without them.",
        "See that its server is up, and serves `/embeddings` for that model.",
    )
}
