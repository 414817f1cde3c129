//! Renaming and removing labels.

use crate::{
    visit::{Done, MAX_LIMIT, Page, Visit, no_such_page},
    widgets,
    widgets::{button, hidden, plain},
    words,
};
use contract::{
    request::{LabelList, LabelRemove, LabelRename},
    response::DocumentSummary,
};
use mailda_base::error::Result;
use maud::{Markup, html};

pub(crate) fn labels(visit: &Visit) -> Result<Page> {
    let page = visit.call(request!(LabelList::new(), limit: MAX_LIMIT, after: visit.query.owned("after")))?;
    let rows = page.items.iter().map(|label| {
        let rename = html! {
            form.pair method="post" {
                (hidden("name", &label.name))
                input name="to" required dir="auto" aria-label={"New name for " (label.name)};
                (button("", "rename", "Rename"))
            }
        };
        let remove = html! {
            details.menu {
                summary.button { "Remove" }
                form method="post" {
                    (hidden("name", &label.name)) (button("danger", "remove", "Take it off every case"))
                }
            }
        };
        vec![widgets::label(&label.name), plain(label.cases), rename, remove]
    });
    let content = html! {
        (widgets::heading("Labels", ""))
        @if page.items.is_empty() {
            (widgets::empty("No case that you can see has a label", "A label exists as long as a case has it."))
        } @else {
            (widgets::table(&["Label", "Cases that you can see", "Rename it everywhere", "Remove it"], rows))
            (widgets::pager(visit, page.next.as_deref()))
        }
    };
    Ok(Page { title: "Labels".into(), content })
}

pub(crate) fn change_label(visit: &mut Visit) -> Result<Done> {
    let name = visit.form.text("name");
    let changed = match &*visit.pressed().0 {
        "rename" => visit.call(LabelRename::new(name, visit.form.text("to")))?,
        "remove" => visit.call(LabelRemove::new(name))?,
        _ => return Err(no_such_page()),
    };
    let cases = words::counted(changed.cases, "case");
    Ok(visit.finished(html! { "Changed on " (cases) ". " (still_named_by(&changed.mentioned_in)) }))
}

pub(crate) fn still_named_by(documents: &[DocumentSummary]) -> Markup {
    html! {
        @for it in documents {
            "The " (it.kind) " " a href=(widgets::editor_page(it.kind, Some(&it.name))) { bdi { (it.name) } }
            " still has the name. "
        }
    }
}
