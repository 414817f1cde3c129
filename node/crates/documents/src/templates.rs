//! The Template document.

use crate::{
    frozen, kind,
    kind::{Checked, Kind, Source, read_as, refuse_at_their_lines},
};
use butler_ast::{Finding, SourceMap};
use contract::{
    DocumentKind,
    response::{Missing, User},
};
use mailda_base::error::Result;
use mailda_directory::{mailboxes, mailboxes::Mailbox};
use mailda_language::{parser::is_word_character, template::Template};
use mailda_mime::address;
use mailda_store::Tx;
use mailda_versions::frozen::templates::Saved;
use std::collections::BTreeSet;

struct Valid {
    saved: Saved,
    warnings: Vec<Finding>,
}

pub(crate) struct Templates;

impl Kind for Templates {
    fn word(&self) -> DocumentKind {
        DocumentKind::Template
    }

    fn schema(&self) -> serde_json::Value {
        kind::schema_of::<Saved>(self.word())
    }

    fn read(&self, source: &Source) -> Result<Box<dyn Checked>> {
        let (saved, mut seen): (Saved, _) = (read_as(source, self.word())?, BTreeSet::new());
        for (place, mailbox) in saved.mailboxes.iter().enumerate() {
            source.at(&["mailboxes", &place.to_string()], address::require(mailbox))?;
        }
        let is_unfit =
            |name: &String| name.is_empty() || !name.chars().all(is_word_character) || !seen.insert(name.clone());
        let faults = [
            (saved.mailboxes.is_empty(), "mailboxes", "it names no mailbox, so nobody could use it"),
            (saved.params.iter().any(is_unfit), "params", "a parameter is repeated, or is not letters, digits and `_`"),
            (saved.body.trim().is_empty(), "body", "`body` is empty"),
        ];
        if let Some((_, key, what)) = faults.into_iter().find(|(holds, ..)| *holds) {
            return Err(source.document().fault(&[key], what));
        }
        let (_, remarks) = Template::compile(saved.subject(), &saved.body, &saved.params, false);
        let mut warnings = kind::warnings_among(remarks, &[], source)?;
        for (language, translation) in &saved.translations {
            let keys = &["translations", language];
            if !(2..=3).contains(&language.len()) || !language.bytes().all(|letter| letter.is_ascii_lowercase()) {
                return Err(source.document().fault(keys, "a language is two or three small letters, such as `de`"));
            }
            if translation.body.trim().is_empty() {
                return Err(source.document().fault(keys, "`body` is empty"));
            }
            let (subject, body) = saved.texts_of(translation);
            warnings.extend(kind::warnings_among(
                Template::compile(subject, body, &saved.params, false).1,
                keys,
                source,
            )?);
        }
        Ok(Box::new(Valid { saved, warnings }))
    }
}

impl Checked for Valid {
    fn name(&self) -> String {
        self.saved.metadata.name.clone()
    }

    fn warnings(&self) -> Vec<Finding> {
        self.warnings.clone()
    }

    fn mailboxes(&self) -> &[String] {
        &self.saved.mailboxes
    }

    fn publish(&self, tx: &Tx, actor: &User, source: &Source) -> Result {
        for (place, name) in self.saved.mailboxes.iter().enumerate() {
            let found =
                Mailbox::find(tx, name)?.ok_or_else(|| mailboxes::not_added(name, "The template is for its members."));
            source.at(&["mailboxes", &place.to_string()], found)?;
        }
        refuse_at_their_lines(source, SourceMap::new, self.saved.misread_fields(tx)?)?;
        frozen::publish(tx, actor, DocumentKind::Template, &self.name(), source)
    }

    fn missing(&self, tx: &Tx) -> Result<Vec<Missing>> {
        Ok(self.saved.misread_fields(tx)?.into_iter().map(Missing::from).collect())
    }
}
