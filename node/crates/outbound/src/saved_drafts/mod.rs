//! The table `saved_drafts`: what each person is still writing. A draft in `drafts` is a send's frozen content.

mod files;

use budgets::{DRAFT_MAX_BYTES, DRAFT_MAX_PER_USER, DRAFT_MEMORY_SECONDS};
use contract::{
    DraftKind, Refusal,
    response::{self, parts},
};
use mailda_base::{clock::Time, error::Result};
use mailda_store::{Arguments, Json, Tx, stored};
use runtime_ids::{CaseId, DraftId, MessageId, SendId, UserId};
use serde::{Deserialize, Serialize};

/// All that its author has typed and chosen. None of it is checked until it is sent.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub kind: DraftKind,
    pub replaces: Option<SendId>,
    pub from: Option<String>,
    pub to: Vec<String>,
    pub cc: Vec<String>,
    pub bcc: Vec<String>,
    pub subject: Option<String>,
    pub body: String,
    pub markdown: bool,
    pub quote: bool,
    pub no_signature: bool,
    pub answers: bool,
    pub template: Option<String>,
}

stored! {
    pub struct SavedDraft {
        id: DraftId,
        user_id: UserId,
        case_id: Option<CaseId>,
        parent_id: Option<MessageId>,
        revision: u32,
        saved_at: Time,
        /// The send or the note that was made of it.
        became_id: Option<String>,
        /// `None` once it has been sent or discarded.
        ciphertext: Option<Vec<u8>>,
    }
}

fn select(tx: &Tx, filter: &str, arguments: Arguments) -> Result<Vec<SavedDraft>> {
    tx.rows(&format!("SELECT {} FROM saved_drafts WHERE {filter}", SavedDraft::COLUMNS), arguments)
}

impl SavedDraft {
    /// One that is not yet stored.
    pub fn new(tx: &Tx, id: DraftId, user_id: UserId, case_id: Option<CaseId>) -> Result<Self> {
        let forgotten = "DELETE FROM saved_drafts WHERE user_id = $1 AND saved_at < $2 AND ciphertext IS NULL";
        tx.execute(forgotten, &[&user_id, &tx.now.minus(DRAFT_MEMORY_SECONDS.duration())])?;
        if count(tx, user_id)? >= DRAFT_MAX_PER_USER.value() {
            let fix = "Send or discard some of them.";
            return Err(Refusal::over_budget(DRAFT_MAX_PER_USER, "you would have more drafts", fix).into());
        }
        Ok(Self {
            id,
            user_id,
            case_id,
            parent_id: None,
            revision: 0,
            saved_at: tx.now,
            became_id: None,
            ciphertext: None,
        })
    }

    pub fn find(tx: &Tx, id: DraftId) -> Result<Option<Self>> {
        Ok(select(tx, "id = $1", &[&id])?.pop())
    }

    /// `None` once it has been sent or discarded.
    pub fn content(&self, tx: &Tx) -> Result<Option<Content>> {
        let open = |ciphertext| Ok(serde_json::from_slice(&tx.vault.decrypt(self.id.as_str(), ciphertext)?)?);
        self.ciphertext.as_deref().map(open).transpose()
    }

    pub fn save(&mut self, tx: &Tx, content: &Content) -> Result {
        let json = serde_json::to_vec(content)?;
        if json.len() > DRAFT_MAX_BYTES.size() {
            let what = format!("the draft is {} bytes", json.len());
            return Err(Refusal::over_budget(DRAFT_MAX_BYTES, what, "Write less.").into());
        }
        self.ciphertext = Some(tx.vault.encrypt(self.id.as_str(), &json)?);
        self.saved_at = tx.now;
        tx.execute(
            "INSERT INTO saved_drafts (id, user_id, case_id, parent_id, revision, saved_at, ciphertext)
             VALUES ($1, $2, $3, $4, $5, $6, $7)
             ON CONFLICT (id) DO UPDATE SET parent_id = $4, revision = $5, saved_at = $6, ciphertext = $7",
            &[&self.id, &self.user_id, &self.case_id, &self.parent_id, &self.revision, &tx.now, &self.ciphertext],
        )
    }

    /// `became` is the send or the note that was made of it, unless it was discarded.
    pub fn end(&self, tx: &Tx, became: Option<&str>) -> Result {
        files::erase(tx, &[self.id])?;
        let sql = "UPDATE saved_drafts SET ciphertext = NULL, became_id = $2, saved_at = $3 WHERE id = $1";
        tx.execute(sql, &[&self.id, &became, &tx.now])
    }

    pub fn shown(&self, tx: &Tx, content: Content) -> Result<response::Draft> {
        let Content {
            kind,
            replaces,
            from,
            to,
            cc,
            bcc,
            subject,
            body,
            markdown,
            quote,
            no_signature,
            answers,
            template,
        } = content;
        let draft = parts::Draft {
            id: self.id,
            kind,
            case_id: self.case_id,
            parent_id: self.parent_id,
            replaces,
            from,
            to,
            cc,
            bcc,
            subject,
            body,
            markdown,
            quote,
            no_signature,
            answers,
            template,
            attachments: self.attachments(tx)?,
            revision: self.revision,
            saved_at: self.saved_at.to_string(),
        };
        Ok(draft.into())
    }
}

pub fn count(tx: &Tx, user: UserId) -> Result<u64> {
    tx.one("SELECT count(*) FROM saved_drafts WHERE user_id = $1 AND ciphertext IS NOT NULL", &[&user])
}

/// The last saved first.
pub fn of_user(tx: &Tx, user: UserId, case: Option<CaseId>) -> Result<Vec<SavedDraft>> {
    let rest = "user_id = $1 AND ciphertext IS NOT NULL ORDER BY saved_at DESC, id DESC";
    match case {
        Some(case) => select(tx, &format!("case_id = $2 AND {rest}"), &[&user, &case]),
        None => select(tx, rest, &[&user]),
    }
}

/// Those on these cases, and those that name a wanted address. It opens every draft.
pub fn concerning(tx: &Tx, cases: &[CaseId], is_wanted: impl Fn(&str) -> bool) -> Result<Vec<(SavedDraft, Content)>> {
    let mut found = Vec::new();
    for draft in select(tx, "ciphertext IS NOT NULL ORDER BY id", &[])? {
        let Some(content) = draft.content(tx)? else { continue };
        let is_to_them = content.to.iter().chain(&content.cc).chain(&content.bcc).any(|address| is_wanted(address));
        if is_to_them || draft.case_id.is_some_and(|case| cases.contains(&case)) {
            found.push((draft, content));
        }
    }
    Ok(found)
}

/// For merging and routing.
pub fn move_to_case(tx: &Tx, from: CaseId, to: CaseId) -> Result {
    tx.execute("UPDATE saved_drafts SET case_id = $2 WHERE case_id = $1", &[&from, &to])
}

/// For splitting: an answer to a message goes with that message.
pub fn move_with_message(tx: &Tx, message: MessageId, from: CaseId, to: CaseId) -> Result {
    tx.execute("UPDATE saved_drafts SET case_id = $3 WHERE case_id = $2 AND parent_id = $1", &[&message, &from, &to])
}

pub fn erase(tx: &Tx, cases: &[CaseId]) -> Result {
    let in_cases = "FROM saved_drafts WHERE case_id IN (SELECT value FROM json_each($1))";
    files::erase(tx, &tx.rows(&format!("SELECT id {in_cases}"), &[&Json(cases)])?)?;
    tx.execute(&format!("DELETE {in_cases}"), &[&Json(cases)])
}
