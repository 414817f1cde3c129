//! A document as a form reads and writes it. The keys that a form does not show are kept as they are.

use crate::{
    editor, expiring,
    visit::Visit,
    widgets::{self, button},
    words::capitalized,
};
use butler_ast::Format;
use contract::{DocumentKind, request::DocumentEdit};
use mailda_base::error::{Error, Result, conflict, invalid, no_such};
use maud::{Markup, html};
use serde_json::{Value, json};

pub(crate) struct Stored {
    pub(crate) document: Value,
    /// Empty for a new one.
    digest: String,
    has_comments: bool,
}

impl Stored {
    pub(crate) fn load(visit: &Visit, kind: DocumentKind, name: &str) -> Result<Self> {
        let source = editor::current_source(visit, kind, name)?.ok_or_else(|| no_such("document", name))?;
        let document = butler_ast::read_value(&source.0, source.1)?;
        let marks = |text: &str| text.matches('#').count();
        let has_comments = source.1 == Format::Yaml && marks(&source.0) > marks(&document.to_string());
        Ok(Self { digest: editor::digest(Some(&source)), document, has_comments })
    }

    /// The one that the page's address names, or else an empty one.
    pub(super) fn of_page(visit: &Visit, kind: DocumentKind) -> Result<Self> {
        match visit.query.get("name") {
            Some(name) => Self::load(visit, kind, name),
            None => Ok(Self { document: json!({}), digest: String::new(), has_comments: false }),
        }
    }

    pub(super) fn text(&self, key: &str) -> &str {
        self.document[key].as_str().unwrap_or_default()
    }

    /// What its form begins with: what it showed, and a warning if saving would lose anything.
    pub(crate) fn preamble(&self, visit: &Visit) -> Markup {
        html! {
            (widgets::hidden("seen", visit.form.or("seen", &self.digest)))
            @if self.has_comments {
                p.notice.warn { "Its text has comments, which saving this form drops. To keep them, edit it as text." }
            }
        }
    }
}

/// Gives a document these keys, and takes away those that are null. A new one must not take another's place.
pub(crate) fn write(visit: &Visit, kind: DocumentKind, name: &str, is_new: bool, keys: &Value) -> Result {
    let mut document = if is_new {
        if editor::current_source(visit, kind, name)?.is_some() {
            let what = format!("the name “{name}” is taken");
            return Err(conflict("E_NAME_IN_USE", what, "This would replace what has it.", "Give it another name."));
        }
        json!({"apiVersion": "mailda/v2", "kind": capitalized(kind.as_str()), "metadata": {"name": name}})
    } else {
        editor::require_as_seen(visit, kind, name, visit.form.text("seen"))?;
        Stored::load(visit, kind, name)?.document
    };
    keys.as_object().into_iter().flatten().for_each(|(key, value)| document[key] = value.clone());
    let edit = request!(DocumentEdit::new(as_yaml(&document)?), erase: expiring::agreed(visit));
    visit.call(edit).map(drop).map_err(first_finding)
}

/// The same as one change to the desk.
pub(crate) fn save(visit: &Visit, kind: DocumentKind, name: &str, is_new: bool, keys: &Value) -> Result {
    visit.acting.change_the_desk(|| write(visit, kind, name, is_new, keys))
}

/// With the keys that say what it is first, and without those that are null.
pub(crate) fn as_yaml(document: &Value) -> Result<String> {
    let failed = |error| Error::failed("writing the document", error);
    let mut entries = Vec::from_iter(document.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()));
    entries.sort_by_key(|(key, _)| !["apiVersion", "kind", "metadata"].contains(&key.as_str()));
    let entry = |(key, value): (&String, &Value)| Ok((key.as_str().into(), serde_yaml::to_value(value)?));
    let mapping: serde_yaml::Mapping = entries.into_iter().map(entry).collect::<Result<_, _>>().map_err(failed)?;
    serde_yaml::to_string(&mapping).map_err(failed)
}

/// A form has no lines to point at, so the first mistake in its document stands for the refusal.
pub(super) fn first_finding(error: Error) -> Error {
    let Error::Refused(refusal) = &error else { return error };
    let first = refusal.findings.iter().find(|finding| finding.severity == butler_ast::Severity::Error);
    first.map(|it| invalid(&it.code, &it.what, "Nothing was saved.", &it.fix)).unwrap_or(error)
}

/// A mistake in what was typed.
pub(super) fn mistake(what: impl Into<String>, fix: impl Into<String>) -> Error {
    invalid("E_BAD_REQUEST", what, "Nothing was saved.", fix)
}

/// What can be done with a stored document besides saving its form.
pub(super) fn other_actions(kind: DocumentKind, name: &str) -> Markup {
    html! {
        a.button href=(widgets::editor_page(kind, Some(name))) { "Edit as text" }
        details.menu.upward {
            summary.button { "Retire" }
            div { p { "It stops being used. Its history stays." } (button("danger", "retire", "Yes, retire it")) }
        }
    }
}
