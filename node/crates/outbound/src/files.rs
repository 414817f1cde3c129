//! The files that a draft carries.

use base64::{Engine, engine::general_purpose::STANDARD};
use budgets::{SEND_MAX_ATTACHMENT_BYTES, SEND_MAX_ATTACHMENTS};
use butler_ast::wording::quote;
use contract::{Refusal, Upload, response::Attachment};
use mailda_base::error::{Result, invalid};
use mailda_mime::outgoing_file::File;
use mailda_store::{Json, Tx};
use runtime_ids::DraftId;

pub(crate) fn require_few(count: usize) -> Result {
    if count <= SEND_MAX_ATTACHMENTS.size() {
        return Ok(());
    }
    Err(Refusal::over_budget(SEND_MAX_ATTACHMENTS, format!("the send has {count} files"), "Pack them into one.").into())
}

pub fn read_uploads(uploads: &[Upload]) -> Result<Vec<File>> {
    require_few(uploads.len())?;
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

pub fn require_small(bytes: u64) -> Result {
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

pub(crate) fn binding(draft: DraftId, position: u64, part: &str) -> String {
    format!("{draft}/{position}/{part}")
}

pub(crate) fn store(tx: &Tx, draft: DraftId, files: &[File]) -> Result {
    (0_u64..).zip(files).try_for_each(|(position, file)| {
        let description =
            tx.vault.encrypt(&binding(draft, position, "description"), &serde_json::to_vec(&file.description())?)?;
        tx.execute(
            "INSERT INTO draft_files (draft_id, position, description_ciphertext, content_ciphertext)
             VALUES ($1, $2, $3, $4)",
            &[&draft, &position, &description, &tx.vault.encrypt(&binding(draft, position, "content"), &file.content)?],
        )
    })
}

fn opened(tx: &Tx, draft: DraftId, part: &str) -> Result<Vec<Vec<u8>>> {
    let sql = format!("SELECT position, {part}_ciphertext FROM draft_files WHERE draft_id = $1 ORDER BY position");
    let open = |(position, ciphertext): (u64, Vec<u8>)| tx.vault.decrypt(&binding(draft, position, part), &ciphertext);
    tx.rows(&sql, &[&draft])?.into_iter().map(open).collect()
}

pub fn descriptions(tx: &Tx, draft: DraftId) -> Result<Vec<Attachment>> {
    opened(tx, draft, "description")?.iter().map(|json| Ok(serde_json::from_slice(json)?)).collect()
}

pub(crate) fn load(tx: &Tx, draft: DraftId) -> Result<Vec<File>> {
    let described = descriptions(tx, draft)?;
    let contents = if described.is_empty() { Vec::new() } else { opened(tx, draft, "content")? };
    let file = |(it, content): (Attachment, _)| File {
        name: it.filename.unwrap_or_default(),
        media_type: it.content_type,
        content,
    };
    Ok(described.into_iter().zip(contents).map(file).collect())
}

pub(crate) fn erase(tx: &Tx, drafts: &[DraftId]) -> Result {
    tx.execute("DELETE FROM draft_files WHERE draft_id IN (SELECT value FROM json_each($1))", &[&Json(drafts)])
}
