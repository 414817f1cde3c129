//! A file that a message is to carry.

use crate::headers::one_line;
use butler_ast::wording::excerpt;
use contract::response::{Attachment, parts};

const ANY_BYTES: &str = "application/octet-stream";

#[derive(PartialEq)]
pub struct File {
    pub name: String,
    pub media_type: String,
    pub content: Vec<u8>,
}

impl File {
    /// Whoever wrote the name and the type, each is then one harmless word of a header.
    pub fn new(name: &str, media_type: Option<&str>, content: Vec<u8>) -> Self {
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

    pub fn description(&self) -> Attachment {
        let filename = Some(self.name.clone());
        let content_type = self.media_type.clone();
        parts::Attachment { filename, content_type, bytes: self.content.len() as u64 }.into()
    }
}
