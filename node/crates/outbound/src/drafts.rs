//! The draft store. It keeps the recipients that it is given, and derives none.

use crate::draft_options::{Citation, DraftOptions};
use budgets::{SEND_MAX_BODY_BYTES, SEND_MAX_RECIPIENTS_PER_FIELD};
use contract::Refusal;
use mailda_base::error::{Result, invalid};
pub use mailda_mime::subjects::collapse_reply_prefixes;
use mailda_mime::{address, headers::one_line, markdown};
use mailda_store::{Columns, Json, Lookup, Tx, stored};
use runtime_ids::{DraftId, MailboxId, MessageId, RunId};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Recipients {
    pub to: Vec<String>,
    pub cc: Vec<String>,
    pub bcc: Vec<String>,
}

impl Recipients {
    pub fn new(to: &[String], cc: &[String], bcc: &[String]) -> Result<Self> {
        let checked = |addresses: &[String]| -> Result<Vec<String>> {
            if addresses.len() > SEND_MAX_RECIPIENTS_PER_FIELD.size() {
                let ask = format!("a field has {} recipients", addresses.len());
                return Err(
                    Refusal::over_budget(SEND_MAX_RECIPIENTS_PER_FIELD, ask, "Write to fewer at a time.").into()
                );
            }
            addresses.iter().map(|given| address::require(given).map(String::from)).collect()
        };
        let recipients = Self { to: checked(to)?, cc: checked(cc)?, bcc: checked(bcc)? };
        if recipients == Self::default() {
            return Err(invalid(
                "E_NO_RECIPIENT",
                "the send has no recipient",
                "A person's recipients are never guessed.",
                "Give at least one, with `--to`.",
            ));
        }
        Ok(recipients)
    }

    /// Everyone who gets it, once each.
    pub fn envelope(&self) -> Vec<&String> {
        let mut seen = std::collections::HashSet::new();
        self.to.iter().chain(&self.cc).chain(&self.bcc).filter(|address| seen.insert(address::fold(address))).collect()
    }
}

stored! {
    #[derive(Clone, PartialEq)]
    pub struct Draft {
        id: DraftId = "d.id",
        mailbox_id: MailboxId = "d.mailbox_id",
        run_id: Option<RunId> = "d.run_id",
        parent_id: Option<MessageId> = "d.parent_id",
        from: String = "d.from_address",
        recipients: Json<Recipients> = "d.recipients",
        subject: String = "d.subject",
        options: Json<DraftOptions> = "d.options",
    }
}

/// The cells of a [`Draft`], from `drafts d`.
const COLUMNS: Columns = Draft::COLUMNS;

fn written_by(run: RunId, id: &str) -> Lookup<Draft> {
    Lookup::new(format!("SELECT {COLUMNS} FROM drafts d WHERE d.id = $1 AND d.run_id = $2"), &[&id, &run])
}

impl Draft {
    pub fn store(mut self, tx: &Tx, body: &str) -> Result<Self> {
        if body.len() > SEND_MAX_BODY_BYTES.size() {
            return Err(Refusal::over_budget(
                SEND_MAX_BODY_BYTES,
                format!("the body is {} bytes", body.len()),
                "Write less.",
            )
            .into());
        }
        if self.options.0.is_markdown {
            markdown::require_shallow(body)?;
        }
        self.subject = one_line(&self.subject);
        let ciphertext = tx.vault.encrypt(self.id.as_str(), body.as_bytes())?;
        tx.execute(
            "INSERT INTO drafts (id, mailbox_id, run_id, parent_id, from_address, recipients, subject,
             body_ciphertext, options)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
            &[
                &self.id,
                &self.mailbox_id,
                &self.run_id,
                &self.parent_id,
                &self.from,
                &self.recipients,
                &self.subject,
                &ciphertext,
                &self.options,
            ],
        )?;
        if let Some(run) = self.run_id {
            tx.remember(written_by(run, self.id.as_str()), vec![self.clone()]);
        }
        Ok(self)
    }

    pub fn answers_or_forwards(&self, message: MessageId) -> bool {
        self.parent_id == Some(message) || self.options.0.cites == Some(Citation::Forward(message))
    }

    pub fn is_a_forward(&self) -> bool {
        matches!(self.options.0.cites, Some(Citation::Forward(_)))
    }

    /// A draft belongs to the run that wrote it: another run's is addressed to somebody else.
    pub fn of_run(tx: &Tx, id: &str, run: RunId) -> Result<Self> {
        tx.look_up(written_by(run, id))?.pop().ok_or_else(|| {
            let what = format!("this run wrote no draft {}", butler_ast::wording::quote(id));
            invalid(
                "E_NO_SUCH_DRAFT",
                what,
                "A run may use only its own drafts.",
                "Give what a `draft` node bound, as in `${steps.reply}`.",
            )
        })
    }

    /// Its text without any formatting.
    pub fn plain_text(&self, tx: &Tx) -> Result<String> {
        let body = self.body(tx)?;
        Ok(if self.options.0.is_markdown { markdown::to_text(&body).trim_end().into() } else { body })
    }

    /// Its text as it was written.
    pub fn body(&self, tx: &Tx) -> Result<String> {
        let ciphertext: Vec<u8> = tx.one("SELECT body_ciphertext FROM drafts WHERE id = $1", &[&self.id])?;
        Ok(String::from_utf8_lossy(&tx.vault.decrypt(self.id.as_str(), &ciphertext)?).into_owned())
    }
}

/// What these runs drafted, except an answer to or a forward of a message that has been split off, which went with it.
pub fn ids_left_by_runs(tx: &Tx, runs: &[RunId]) -> Result<Vec<DraftId>> {
    let sql = "SELECT d.id FROM drafts d WHERE d.run_id IN (SELECT value FROM json_each($1)) AND NOT EXISTS (
        SELECT 1 FROM runs r CROSS JOIN messages m CROSS JOIN sends s
        WHERE r.id = d.run_id AND m.id = coalesce(d.parent_id, r.message_id) AND s.case_id = m.case_id
        AND s.draft_id = d.id
    )";
    tx.rows(sql, &[&Json(runs)])
}

pub fn erase(tx: &Tx, drafts: &[DraftId]) -> Result {
    crate::files::erase(tx, drafts)?;
    tx.execute("DELETE FROM drafts WHERE id IN (SELECT value FROM json_each($1))", &[&Json(drafts)])
}
