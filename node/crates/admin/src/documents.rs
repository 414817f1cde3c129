//! The documents that are neither mailboxes nor Butlers.

use crate::{
    proofs,
    setup::lists::LISTS,
    visit::{Done, Page, Visit, no_such_page, success_notice},
    widgets,
    widgets::{button, editor_page},
};
use contract::{DocumentKind, request::*};
use mailda_base::error::Result;
use maud::html;

const KINDS: [(DocumentKind, &str, &str); 5] = [
    (DocumentKind::Policy, "Policies", "What may leave by itself, what needs approval, and what never leaves."),
    (DocumentKind::Promise, "Promises", "What the desk must always or never do. No change may break one."),
    (DocumentKind::Values, "Values", "Lists and tables that Butlers read, such as which words mean a refund."),
    (DocumentKind::Connector, "Connectors", "Systems that Butlers may call."),
    (DocumentKind::Model, "Models", "Language models that Butlers may ask."),
];

pub(crate) fn list(visit: &Visit) -> Result<Page> {
    let content = html! {
        (widgets::heading("All documents", html! { a.button href="/admin/manual" { "The manual" } }))
        p.quiet {
            "Here an author writes any part of the desk as text. Rules and mailboxes have that on their own pages."
        }
        (proofs::broken(visit)?)
        div.grid {
            @for (kind, title, about) in LISTS.iter().map(|list| (list.kind, list.title, list.about)).chain(KINDS) {
                @let documents = whole_list!(visit, DocumentList::new(), kind: Some(kind))?;
                form.card.stack method="post" {
                    div.heading {
                        h2 { (title) } a.button href=(editor_page(kind, None)) aria-label={"New " (kind)} { "New" }
                    }
                    p.quiet { (about) }
                    ul.plain {
                        @for it in &documents {
                            li {
                                a href=(editor_page(kind, Some(&it.name))) { bdi { (it.name) } }
                                @if let Some(version) = it.version { " " span.quiet { "version " (version) } }
                            }
                        }
                    }
                    @if matches!(kind, DocumentKind::Connector | DocumentKind::Model) && !documents.is_empty() {
                        details {
                            summary { "Make a real call, to try one" }
                            div.stack {
                                (widgets::select(
                                    "Which",
                                    "name",
                                    documents.iter().map(|it| (&it.name, &it.name)),
                                    visit.form.text("name"),
                                ))
                                @if kind == DocumentKind::Connector {
                                    (widgets::field(visit, "Operation", "text", "operation", ""))
                                    label {
                                        "Parameters, each on a line as name=value"
                                        textarea name="params" rows="3" { "\n" (visit.form.text("params")) }
                                    }
                                }
                                div { (button("", kind.as_str(), "Call it")) }
                            }
                        }
                    }
                }
            }
        }
    };
    Ok(Page { title: "All documents".into(), content })
}

pub(crate) fn try_service(visit: &mut Visit) -> Result<Done> {
    let name = visit.form.text("name");
    let params = visit.form.text("params").lines().filter(|line| !line.trim().is_empty());
    let tried = match DocumentKind::named(&visit.pressed().0) {
        Some(DocumentKind::Model) => visit.call(ModelTry::new(name))?,
        Some(DocumentKind::Connector) => visit.call(
            request!(ConnectorTry::new(name, visit.form.text("operation")), params: params.map(String::from).collect()),
        )?,
        _ => return Err(no_such_page()),
    };
    Ok(success_notice(html! {
        "It answered in " (tried.attempt.milliseconds) " ms:"
        pre.source tabindex="0" { (format!("{:#}", tried.value)) }
    }))
}
