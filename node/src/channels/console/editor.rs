//! A Butler's source as text, with each finding at its line.

use super::{
    layout::{Page, page},
    visit::{Visit, field, link},
    widgets::{self, butler_page, sentence},
};
use crate::{channels::web::status_of, error::Result};
use axum::response::{IntoResponse, Redirect, Response};
use budgets::REPORT_MAX_FINDINGS_SHOWN;
use butler_ast::{Finding, Format, Severity, wording::excerpt};
use contract::{
    Refusal,
    request::{ButlerDraft, ButlerPublish, ButlerShow},
    response::Drafted,
};
use maud::{Markup, html};

const STARTER: &str = include_str!("../../../text/starter.yaml");

pub(super) fn open(visit: &Visit) -> Result<Page> {
    let Some(name) = visit.asked("name") else {
        // Its first line is for a file in an editor.
        let source = STARTER.split_once('\n').map_or(STARTER, |(_, rest)| rest).replace("NAME", "my-butler");
        return Ok(editor(visit, &source, Format::Yaml, &[], None));
    };
    let mut request = ButlerShow::new(name);
    request.version = visit.asked("version");
    let detail = visit.call(request)?;
    Ok(editor(visit, &detail.source, detail.shown.source_format, &detail.findings, None))
}

pub(super) fn save(visit: &Visit) -> Result<Response> {
    // A browser sends every line end as CRLF.
    let source = field(&visit.form, "source").unwrap_or_default().replace("\r\n", "\n");
    let format = field(&visit.form, "sourceFormat").and_then(Format::named).unwrap_or(Format::Yaml);
    let saved = || -> Result<String> {
        let mut draft = ButlerDraft::new(&source);
        draft.source_format = Some(format);
        let Drafted { name, draft, .. } = visit.call(draft)?;
        if field(&visit.form, "publish").is_none() {
            return Ok(butler_page(&name, Some("draft")) + "&done=butler.draft");
        }
        let mut publish = ButlerPublish::new(&name);
        publish.grant = field(&visit.form, "grant").is_some();
        publish.digest = Some(draft.source_sha256);
        visit.call(publish)?;
        Ok(butler_page(&name, None) + "&done=butler.publish")
    };
    Ok(match saved().map_err(status_of) {
        Ok(then) => Redirect::to(&then).into_response(),
        Err((status, refusal)) => (
            status,
            editor(visit, &source, format, &refusal.findings, Some(&refusal).filter(|it| it.findings.is_empty())),
        )
            .into_response(),
    })
}

fn editor(visit: &Visit, source: &str, format: Format, findings: &[Finding], refusal: Option<&Refusal>) -> Page {
    let (name, shown) = (visit.asked("name"), &findings[..findings.len().min(REPORT_MAX_FINDINGS_SHOWN.size())]);
    let lines: Vec<_> = source.lines().collect();
    let content = html! {
        @if let Some(refusal) = refusal { (widgets::refusal(refusal)) }
        @for finding in shown { (explained(finding, &lines)) }
        @if findings.len() > shown.len() { p.quiet { "And " (findings.len() - shown.len()) " more." } }
        form.stack method="post" action=(link("/butlers/edit", name.as_deref().map(|name| ("name", name)))) {
            div.editor {
                pre aria-hidden="true" {
                    @for number in 1..=lines.len() {
                        @if shown.iter().any(|finding| finding.line == Some(number)) { mark id={"line-" (number)} { (number) } } @else { (number) }
                        "\n"
                    }
                }
                // HTML drops one line end after the opening tag.
                textarea name="source" aria-label="Source" rows=(lines.len() + 4) wrap="off" spellcheck="false" autocapitalize="off" { "\n" (source) }
            }
            div.actions {
                label { span.hidden { "Notation" } (widgets::select("sourceFormat", None, ["yaml", "json"], Some(format.as_str()))) }
                button { "Check and save the draft" }
                button.primary name="publish" value="true" { "Save and publish" }
                label.tick { input type="checkbox" name="grant" value="true" checked[field(&visit.form, "grant").is_some()]; "Grant its capabilities" }
            }
        }
    };
    page(visit, &name.map_or("New Butler".into(), |name| format!("Edit {name}")), &content)
}

fn explained(finding: &Finding, lines: &[&str]) -> Markup {
    let place = finding.line.zip(finding.column).and_then(|(line, column)| Some((line, column, *lines.get(line - 1)?)));
    html! {
        div.finding.refusal[finding.severity == Severity::Error].warning[finding.severity != Severity::Error] {
            p { @if let Some((line, ..)) = place { a href={"#line-" (line)} { "Line " (line) } ": " } strong { (sentence(&finding.what)) } " " code.quiet { (finding.code) } }
            @if let Some((_, column, text)) = place {
                @let offset = |column: usize| text.char_indices().nth(column - 1).map_or(text.len(), |(offset, _)| offset);
                @let (start, end) = (offset(column), finding.end_column.filter(|_| finding.end_line == finding.line).map_or(text.len(), offset));
                pre { (excerpt(&text[..start])) mark { (excerpt(&text[start..end.max(start)])) } (excerpt(&text[end.max(start)..])) }
            }
            p { (sentence(&finding.why)) " " (sentence(&finding.fix)) }
        }
    }
}
