//! A service's call of a hook: who may make one, what it says, and keeping that for the Butlers that it starts.

use crate::{json, signatures};
use budgets::{HOOK_MAX_BODY_BYTES, HOOK_REMEMBERED_SECONDS, HOOK_TOLERANCE_SECONDS};
use butler_ast::v2::Event;
use contract::{Refusal, RefusalKind};
use mailda_base::error::{Error, Result, invalid};
use mailda_cases::occasions::Occasion;
use mailda_directory::secrets;
use mailda_language::value::Value;
use mailda_store::{Json, Lock, Tx};
use mailda_versions::frozen::hooks::Hook;
use runtime_ids::CaseId;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The headers of a call that say who makes it. One that is absent is empty.
#[derive(Clone, Default)]
pub struct Credentials {
    pub bearer: String,
    /// `webhook-id`, or else `Idempotency-Key`.
    pub id: String,
    pub timestamp: String,
    pub signature: String,
}

fn unauthenticated(what: &str, fix: &str) -> Error {
    RefusalKind::Unauthenticated.refusal("E_HOOK_UNSIGNED", what, "Only its service may call a hook.", fix).into()
}

impl Credentials {
    /// With no body, it refuses what can be refused before that is read.
    pub fn require_valid(&self, tx: &Tx, hook: &Hook, body: Option<&[u8]>) -> Result {
        let fix = "Sign it as Standard Webhooks says, or give the hook's secret as a bearer token.";
        let wrong = || unauthenticated("the call is not signed with the hook's secret", fix);
        let secret = secrets::find(tx, &hook.secret)?.ok_or_else(wrong)?;
        // Comparing digests takes a time that says nothing of the secret.
        if !self.bearer.is_empty() && Sha256::digest(&self.bearer) == Sha256::digest(&secret) {
            return Ok(());
        }
        let time = self.timestamp.parse::<i64>().ok().filter(|_| !self.id.is_empty() && !self.signature.is_empty());
        if time.ok_or_else(wrong)?.abs_diff(tx.now.seconds()) > HOOK_TOLERANCE_SECONDS.value() {
            let what = format!("the call's time is further from the Node's than {HOOK_TOLERANCE_SECONDS}");
            return Err(unauthenticated(&what, "Sign each attempt anew, and see that both clocks are right."));
        }
        let is_signed = |body| signatures::is_signed(&secret, &self.id, &self.timestamp, body, &self.signature);
        if body.is_none_or(is_signed) { Ok(()) } else { Err(wrong()) }
    }
}

/// What a call says.
#[derive(Serialize, Deserialize)]
pub struct HookPayload {
    pub payload: Value,
    /// The address of the person whom it is about, if its hook says where that is.
    pub correspondent: Option<String>,
}

impl HookPayload {
    pub fn read(hook: &Hook, body: &[u8]) -> Result<Self> {
        if body.len() > HOOK_MAX_BODY_BYTES.size() {
            let what = format!("the body is {} bytes", body.len());
            return Err(Refusal::over_budget(HOOK_MAX_BODY_BYTES, what, "Send less.").into());
        }
        let text = str::from_utf8(body).map_err(|_| "is not UTF-8 text".to_string());
        let payload = text.and_then(|text| json::read(text.trim_start_matches('\u{feff}'))).and_then(|payload| {
            if matches!(payload, Value::Object(_)) { Ok(payload) } else { Err("is no JSON object".into()) }
        });
        let why = "Butlers read it as `event.payload`.";
        let payload =
            payload.map_err(|what| invalid("E_BAD_REQUEST", format!("the body {what}"), why, "Send one object."))?;
        let correspondent = hook.correspondent.as_ref().and_then(|path| text_at(&payload, path));
        Ok(Self { payload, correspondent })
    }

    /// The value that its case's field must have. A service may send calls of other shapes too, which are about none.
    pub fn wanted(&self, hook: &Hook) -> Option<String> {
        text_at(&self.payload, &hook.find.by)
    }

    /// Keeps it, and leaves the turns of the case's Butlers as a job. Says whether it is new.
    pub fn store(&self, tx: &Tx, hook: &str, key: &str, case: CaseId) -> Result<bool> {
        tx.lock(Lock::Allowance(key.into()))?;
        if is_known(tx, key)? {
            return Ok(false);
        }
        tx.execute(
            "INSERT INTO hook_calls (key_sha256, case_id, received_at, ciphertext) VALUES ($1, $2, $3, $4)",
            &[&key, &case, &tx.now, &tx.vault.encrypt(key, &serde_json::to_vec(self)?)?],
        )?;
        let occasion =
            Occasion { word: Some(hook.into()), hook_call: Some(key.into()), ..Occasion::new(Event::Hook, case) };
        occasion.raise(tx).map(|()| true)
    }

    pub fn load(tx: &Tx, key: &str) -> Result<Self> {
        let ciphertext: Option<Vec<u8>> = tx.row("SELECT ciphertext FROM hook_calls WHERE key_sha256 = $1", &[&key])?;
        let ciphertext = ciphertext.ok_or_else(|| Error::damaged(key, "what its hook was sent is gone"))?;
        Ok(serde_json::from_slice(&tx.vault.decrypt(key, &ciphertext)?)?)
    }
}

/// A number in the path is a place in a list.
fn text_at(payload: &Value, path: &str) -> Option<String> {
    let found = path.split('.').try_fold(payload, |owner, key| match owner {
        Value::List(list) => list.members.get(key.parse::<usize>().ok()?),
        _ => owner.get(key),
    });
    Some(found?.text()?.trim().to_string()).filter(|text| !text.is_empty())
}

/// Two calls are the same if they have one id or, lacking ids, one body. `hook` is `CONNECTOR.HOOK`.
pub fn key(hook: &str, id: &str, body: &[u8]) -> String {
    let body = if id.is_empty() { body } else { &[] };
    hex::encode(Sha256::new().chain_update(serde_json::json!([hook, id]).to_string()).chain_update(body).finalize())
}

pub fn is_known(tx: &Tx, key: &str) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM hook_calls WHERE key_sha256 = $1 AND received_at >= $2)";
    tx.one(sql, &[&key, &tx.now.minus(HOOK_REMEMBERED_SECONDS.duration())])
}

/// One on whose case Butlers have yet to take their turns is kept, however long the Node has been stopped.
pub fn forget_old(tx: &Tx) -> Result {
    let sql = "DELETE FROM hook_calls WHERE received_at < $1
        AND NOT EXISTS (SELECT 1 FROM jobs WHERE jobs.case_id = hook_calls.case_id)";
    tx.execute(sql, &[&tx.now.minus(HOOK_REMEMBERED_SECONDS.duration())])
}

pub fn erase(tx: &Tx, cases: &[CaseId]) -> Result {
    tx.execute("DELETE FROM hook_calls WHERE case_id IN (SELECT value FROM json_each($1))", &[&Json(cases)])
}
