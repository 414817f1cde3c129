//! Keeps a document from asking for ratings while there is no address for the rating page.

use crate::{kind::title, mentions::texts};
use butler_ast::wording::quote;
use contract::{DocumentKind, names::CONSOLE_URL};
use mailda_base::error::{Result, conflict};
use mailda_directory::settings::Settings;
use mailda_store::Tx;

/// Refuses if one of these live documents asks for a rating and `console_url` is not set.
pub fn require_rating_page(tx: &Tx, documents: impl IntoIterator<Item = (DocumentKind, String)>) -> Result {
    if Settings::load(tx)?.text(CONSOLE_URL).is_some() {
        return Ok(());
    }
    for (kind, name) in documents {
        if asks_for_a_rating(tx, kind, &name)? {
            return Err(conflict(
                "E_NO_CONSOLE_URL",
                format!("the {} {} asks for ratings, which needs `{CONSOLE_URL}`", title(kind), quote(&name)),
                "Its customers would get no link. Nothing was changed.",
                "Under Settings, give the address at which customers reach this Node. `mailda config set console_url \
                 URL` does the same. Or take the question out of the document.",
            ));
        }
    }
    Ok(())
}

fn asks_for_a_rating(tx: &Tx, kind: DocumentKind, name: &str) -> Result<bool> {
    if !matches!(kind, DocumentKind::Mailbox | DocumentKind::Template | DocumentKind::Butler) {
        return Ok(false);
    }
    let shown = crate::show(tx, kind, name, None)?;
    let document = butler_ast::read_value(&shown.source, shown.source_format)?;
    let has_question = document["ask_for_rating"].as_str().is_some_and(|question| !question.trim().is_empty());
    Ok(has_question || texts(&document).iter().any(|text| text.contains("case.rating_url")))
}
