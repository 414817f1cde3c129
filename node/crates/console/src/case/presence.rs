//! What an open case's page tells the Node every few seconds, and what it hears back.

use crate::{visit::Visit, words};
use axum::{
    http::header,
    response::{IntoResponse, Response},
};
use contract::request::{CasePresence, MentionRead};
use mailda_base::error::Result;
use runtime_ids::CaseId;
use serde_json::json;

pub(crate) fn announce(visit: &Visit, case: CaseId) -> Result<Response> {
    let doing = visit.form.text("doing");
    if doing == "arriving" {
        visit.call(request!(MentionRead::new(), case_id: Some(case)))?;
    }
    let presence =
        visit.call(request!(CasePresence::new(case), writing: doing == "writing", left: doing == "leaving"))?;
    let answer = json!({"viewers": words::of_viewers(&presence.viewers), "seen": presence.last_seq});
    Ok(([(header::CONTENT_TYPE, "application/json")], answer.to_string()).into_response())
}
