//! The files that a draft carries.

use crate::{
    error::{Result, invalid},
    mail::headers::one_line,
    store::Tx,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use budgets::{SEND_MAX_ATTACHMENT_BYTES, SEND_MAX_ATTACHMENTS};
use butler_ast::wording::{excerpt, quote};
use contract::{
    Refusal, Upload,
    response::{Attachment, parts},
};
use runtime_ids::DraftId;

const ANY_BYTES: &str = "application/octet-stream";

#[derive(PartialEq)]
pub(crate) struct File {
    pub(super) name: String,
    pub(super) media_type: String,
    pub(super) content: Vec<u8>,
}

impl File {
    /// Whoever wrote the name and the type, each is then one harmless word of a header.
    pub(super) fn new(name: &str, media_type: Option<&str>, content: Vec<u8>) -> Self {
        let name = one_line(name.rsplit(['/', '\\']).next().unwrap_or_default());
        let is_token =
            |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "+-._".contains(c));
        // A message or a multipart may not be in base 64, which is what keeps a file's bytes as they are.
        let is_usable = |given: &&str| {
            given.split_once('/').is_some_and(|(kind, subtype)| {
                is_token(kind) && is_token(subtype) && !["multipart", "message"].contains(&kind)
            })
        };
        let given = media_type.or(mime_guess::from_path(&name).first_raw()).map(|given| excerpt(given).to_lowercase());
        let media_type = given.as_deref().filter(is_usable).unwrap_or(ANY_BYTES).into();
        Self { name: if name.is_empty() { "attachment".into() } else { name }, media_type, content }
    }

    pub(super) fn description(&self) -> Attachment {
        let (filename, content_type) = (Some(self.name.clone()), self.media_type.clone());
        parts::Attachment { filename, content_type, bytes: self.content.len() as u64 }.into()
    }
}

pub(super) fn read_uploads(uploads: &[Upload]) -> Result<Vec<File>> {
    if uploads.len() > SEND_MAX_ATTACHMENTS.size() {
        return Err(Refusal::over_budget(
            SEND_MAX_ATTACHMENTS,
            format!("the send has {} files", uploads.len()),
            "Pack them into one.",
        )
        .into());
    }
    let read = |upload: &Upload| {
        let content = STANDARD.decode(&upload.content_base64).map_err(|fault| {
            invalid(
                "E_BAD_REQUEST",
                format!("{} is not in base 64: {fault}", quote(&upload.filename)),
                "JSON holds no bytes.",
                "Encode it, with padding.",
            )
        })?;
        Ok(File::new(&upload.filename, upload.content_type.as_deref(), content))
    };
    uploads.iter().map(read).collect()
}

pub(crate) fn require_small(bytes: u64) -> Result {
    if bytes <= SEND_MAX_ATTACHMENT_BYTES.value() {
        return Ok(());
    }
    Err(Refusal::over_budget(
        SEND_MAX_ATTACHMENT_BYTES,
        format!("the files are at least {bytes} bytes"),
        "Send a link instead.",
    )
    .into())
}

fn binding(draft: DraftId, position: u64, part: &str) -> String {
    format!("{draft}/{position}/{part}")
}

pub(super) fn store(tx: &Tx, draft: DraftId, files: &[File]) -> Result {
    (0_u64..).zip(files).try_for_each(|(position, file)| {
        let description = tx.vault.encrypt(&binding(draft, position, "description"), &serde_json::to_vec(&file.description())?)?;
        tx.execute(
            "INSERT INTO draft_files (draft_id, position, description_ciphertext, content_ciphertext) VALUES (?1, ?2, ?3, ?4)",
            &[&draft, &position, &description, &tx.vault.encrypt(&binding(draft, position, "content"), &file.content)?],
        )
    })
}

fn opened(tx: &Tx, draft: DraftId, part: &str) -> Result<Vec<Vec<u8>>> {
    let sql = format!("SELECT position, {part}_ciphertext FROM draft_files WHERE draft_id = ?1 ORDER BY position");
    let open = |(position, ciphertext): (u64, Vec<u8>)| tx.vault.decrypt(&binding(draft, position, part), &ciphertext);
    tx.rows(&sql, &[&draft])?.into_iter().map(open).collect()
}

pub(crate) fn descriptions(tx: &Tx, draft: DraftId) -> Result<Vec<Attachment>> {
    opened(tx, draft, "description")?.iter().map(|json| Ok(serde_json::from_slice(json)?)).collect()
}

pub(super) fn load(tx: &Tx, draft: DraftId) -> Result<Vec<File>> {
    let described = descriptions(tx, draft)?;
    let contents = if described.is_empty() { Vec::new() } else { opened(tx, draft, "content")? };
    let file = |(it, content): (Attachment, _)| File {
        name: it.filename.unwrap_or_default(),
        media_type: it.content_type,
        content,
    };
    Ok(described.into_iter().zip(contents).map(file).collect())
}
