//! A Sorter's page: how it stands, and forms to try it and to teach it.

use crate::{
    visit::{Done, Page, Visit, link, no_such_page, success_notice},
    widgets,
    widgets::{button, plain},
    words,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use contract::{Upload, request::*, response::SorterDetail};
use mailda_base::error::Result;
use maud::{Markup, html};

const NONE_OF_THESE: &str = "None of these";

pub(crate) fn page(name: &str) -> String {
    link("/admin/sorter", [("name", name)])
}

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    let detail = visit.call(SorterShow::new(visit.query.text("name")))?;
    let name = &detail.sorter.name;
    let edit = html! { a.button href=(link("/admin/sorters", [("name", &**name)])) { "Edit" } };
    let badge = if detail.sorter.can_be_sure { (words::GOOD, "Can be sure") } else { (words::WARN, "Only guesses") };
    let figures = mailda_authoring::sorters::figures(&detail).into_iter();
    let content = html! {
        (widgets::heading(html! { "Sorter " bdi { (name) } }, edit))
        p { (widgets::badge(badge)) " " (widgets::sentence(&detail.standing)) }
        div.grid {
            section.card.stack {
                h2 { "How it does" }
                (widgets::table(&["What", "Figure"], figures.map(|(what, figure)| vec![plain(what), plain(figure)])))
                @if let Some(time) = &detail.trained_at { p.quiet { "Trained: " (widgets::time(visit, time)) } }
            }
            (try_form(visit))
            (answers(&detail))
            (teach_form(&detail))
        }
    };
    Ok(Page { title: format!("Sorter {name}"), content })
}

fn answers(detail: &SorterDetail) -> Markup {
    let name = |name: &str| html! { bdi { (name) } };
    let counts =
        detail.answers.iter().map(|it| (&*it.name, it.examples)).chain([(NONE_OF_THESE, detail.other_examples)]);
    let confusions = detail
        .confusions
        .iter()
        .map(|it| vec![name(it.right.as_deref().unwrap_or(NONE_OF_THESE)), name(&it.guess), plain(it.count)]);
    html! {
        section.card.stack {
            h2 { "Its answers" }
            (widgets::table(&["Answer", "Examples"], counts.map(|(answer, count)| vec![name(answer), plain(count)])))
            @if !detail.confusions.is_empty() {
                h2 { "What it confuses" }
                (widgets::table(&["Right answer", "Its guess", "Times"], confusions))
            }
        }
    }
}

fn try_form(visit: &Visit) -> Markup {
    html! {
        form.card.stack method="post" {
            h2 { "Try it" }
            label {
                "A customer's message"
                textarea name="text" rows="6" required { "\n" (visit.form.text("text")) }
            }
            div { (button("", "try", "Sort it")) }
        }
    }
}

fn teach_form(detail: &SorterDetail) -> Markup {
    html! {
        div.card.stack {
            h2 { "Teach it" }
            form.stack method="post" enctype="multipart/form-data" {
                p.quiet {
                    "It learns from your team's work. To start it sooner, give it a CSV file with the columns "
                    code { "text" } " and " code { "category" } ". An empty category is “none of these”."
                }
                label { "CSV file" input type="file" name="attach" accept=".csv,.tsv,.txt" required; }
                div { (button("", "teach", "Teach")) }
            }
            @if detail.sorter.examples > detail.from_staff {
                details {
                    summary { "Undo all teaching from files" }
                    form method="post" { (button("danger", "forget", "Forget those examples")) }
                }
            }
        }
    }
}

pub(crate) fn act(visit: &mut Visit) -> Result<Done> {
    let name = visit.query.text("name").to_string();
    match &*visit.pressed().0 {
        "try" => try_text(visit, &name),
        "teach" => {
            let files = std::mem::take(&mut visit.files);
            let taught = visit.call(SorterTeach::new(name, files))?;
            Ok(visit.finished(format!("It has learned {}.", words::counted(taught.changed, "new example"))))
        }
        "forget" => {
            let taught = visit.call(SorterForget::new(name))?;
            Ok(visit.finished(format!("It has forgotten {}.", words::counted(taught.changed, "example"))))
        }
        _ => Err(no_such_page()),
    }
}

fn try_text(visit: &Visit, name: &str) -> Result<Done> {
    let message = format!("Content-Type: text/plain; charset=utf-8\n\n{}", visit.form.text("text"));
    let sortings = visit.call(SorterTry::new(name, vec![Upload::new("typed.eml", STANDARD.encode(message))]))?;
    Ok(success_notice(html! {
        @for sorting in &sortings.items {
            @match (&sorting.choice, &sorting.guess) {
                (Some(choice), _) => { "It is sure of " strong { bdi { (choice) } } "." }
                (None, Some(guess)) => { "It guesses " strong { bdi { (guess) } } ", and is not sure." }
                (None, None) => { "It has no guess yet." }
            }
        }
        @if let Some(fault) = &sortings.fault { " " (widgets::sentence(fault)) }
    }))
}
