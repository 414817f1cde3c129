//! The table `saved_draft_files`. A draft's files have different names, by which its text shows a picture.

use super::{Content, SavedDraft};
use crate::files::{binding, require_few, require_small};
use contract::response::Attachment;
use mailda_base::error::Result;
use mailda_mime::{markdown, outgoing_file::File};
use mailda_store::{Json, Tx};
use runtime_ids::DraftId;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Description {
    file: Attachment,
    /// It was put into the text, and so goes only while the text still shows it.
    is_picture: bool,
}

struct Entry {
    position: u64,
    description: Description,
}

impl Entry {
    fn name(&self) -> &str {
        self.description.file.filename.as_deref().unwrap_or_default()
    }
}

impl SavedDraft {
    fn entries(&self, tx: &Tx) -> Result<Vec<Entry>> {
        let sql =
            "SELECT position, description_ciphertext FROM saved_draft_files WHERE draft_id = $1 ORDER BY position";
        let open = |(position, ciphertext): (u64, Vec<u8>)| {
            let json = tx.vault.decrypt(&binding(self.id, position, "description"), &ciphertext)?;
            Ok(Entry { position, description: serde_json::from_slice(&json)? })
        };
        tx.rows(sql, &[&self.id])?.into_iter().map(open).collect()
    }

    fn load(&self, tx: &Tx, entry: &Entry) -> Result<File> {
        let sql = "SELECT content_ciphertext FROM saved_draft_files WHERE draft_id = $1 AND position = $2";
        let ciphertext: Vec<u8> = tx.one(sql, &[&self.id, &entry.position])?;
        let content = tx.vault.decrypt(&binding(self.id, entry.position, "content"), &ciphertext)?;
        Ok(File { name: entry.name().into(), media_type: entry.description.file.content_type.clone(), content })
    }

    pub(super) fn attachments(&self, tx: &Tx) -> Result<Vec<Attachment>> {
        let descriptions = self.entries(tx)?.into_iter().map(|entry| entry.description);
        Ok(descriptions.filter(|it| !it.is_picture).map(|it| it.file).collect())
    }

    pub fn file_named(&self, tx: &Tx, name: &str) -> Result<Option<File>> {
        self.entries(tx)?.iter().find(|entry| entry.name() == name).map(|entry| self.load(tx, entry)).transpose()
    }

    /// Those that would leave with it.
    pub fn files(&self, tx: &Tx, content: &Content) -> Result<Vec<File>> {
        let shown = if content.markdown { markdown::pictures(&content.body) } else { Vec::new() };
        let is_wanted = |entry: &&Entry| !entry.description.is_picture || shown.iter().any(|name| name == entry.name());
        self.entries(tx)?.iter().filter(is_wanted).map(|entry| self.load(tx, entry)).collect()
    }

    /// Adding the same file again does nothing. Another of the same name gets a number.
    pub fn attach(&self, tx: &Tx, mut file: File, is_picture: bool) -> Result {
        let entries = self.entries(tx)?;
        let given_name = file.name.clone();
        for number in 2.. {
            let Some(namesake) = entries.iter().find(|entry| entry.name() == file.name) else { break };
            if self.load(tx, namesake)? == file {
                return Ok(());
            }
            file.name = numbered(&given_name, number);
        }
        require_few(entries.len() + 1)?;
        require_small(
            entries.iter().map(|entry| entry.description.file.bytes).sum::<u64>() + file.content.len() as u64,
        )?;
        let position = entries.last().map_or(0, |last| last.position + 1);
        let description = serde_json::to_vec(&Description { file: file.description(), is_picture })?;
        tx.insert(
            "saved_draft_files",
            &[
                ("draft_id", &self.id),
                ("position", &position),
                (
                    "description_ciphertext",
                    &tx.vault.encrypt(&binding(self.id, position, "description"), &description)?,
                ),
                ("content_ciphertext", &tx.vault.encrypt(&binding(self.id, position, "content"), &file.content)?),
            ],
        )
    }

    pub fn detach(&self, tx: &Tx, name: &str) -> Result {
        let Some(entry) = self.entries(tx)?.into_iter().find(|entry| entry.name() == name) else { return Ok(()) };
        tx.execute("DELETE FROM saved_draft_files WHERE draft_id = $1 AND position = $2", &[&self.id, &entry.position])
    }
}

fn numbered(name: &str, number: u32) -> String {
    match name.rsplit_once('.') {
        Some((stem, extension)) => format!("{stem} ({number}).{extension}"),
        None => format!("{name} ({number})"),
    }
}

pub(super) fn erase(tx: &Tx, drafts: &[DraftId]) -> Result {
    tx.execute("DELETE FROM saved_draft_files WHERE draft_id IN (SELECT value FROM json_each($1))", &[&Json(drafts)])
}
