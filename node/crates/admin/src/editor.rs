//! Any document's text, with each finding at its line. A Butler is saved as a draft, and the others are published.

use crate::{
    butlers, expiring, guard, manual, proofs,
    visit::{Done, Page, Visit, no_such_page},
    widgets,
    widgets::{button, sentence},
    words,
};
use axum::{http::header, response::IntoResponse};
use budgets::REPORT_MAX_FINDINGS_SHOWN;
use butler_ast::{Finding, Format, Severity, wording::excerpt};
use contract::{
    Change, DocumentKind, RefusalKind,
    request::*,
    response::{Applied, ButlerSummary, Proof},
};
use mailda_authoring::{advice::Adviser, examination::Document, manual::STARTER};
use mailda_base::error::{Error, Result, conflict, no_such};
use maud::{Markup, html};
use serde_json::json;
use sha2::{Digest, Sha256};

const STARTERS: &str = include_str!("../text/starters.yaml");

fn kind(visit: &Visit) -> Result<DocumentKind> {
    DocumentKind::named(visit.query.text("kind")).ok_or_else(no_such_page)
}

/// The text that an edit would replace: a Butler's draft, or else what is live.
pub(crate) fn current_source(visit: &Visit, kind: DocumentKind, name: &str) -> Result<Option<(String, Format)>> {
    let draft = || visit.call(request!(ButlerShow::new(name), version: Some("draft".into()))).ok();
    if let Some(draft) = (kind == DocumentKind::Butler).then(draft).flatten() {
        return Ok(Some((draft.source, draft.shown.source_format)));
    }
    match visit.call(DocumentShow::new(kind, name)) {
        Err(Error::Refused(refusal)) if refusal.kind == RefusalKind::NotFound => Ok(None),
        found => found.map(|found| Some((found.source, found.source_format))),
    }
}

/// The text that an edit starts from. A retired Butler's is that of its last version.
pub(crate) fn text_to_edit(visit: &Visit, kind: DocumentKind, name: &str) -> Result<Option<(String, Format)>> {
    let retired = || visit.call(ButlerShow::new(name)).ok().map(|last| (last.source, last.shown.source_format));
    Ok(current_source(visit, kind, name)?.or_else(|| (kind == DocumentKind::Butler).then(retired).flatten()))
}

/// Says so if an edit does not start from what is live.
pub(crate) fn draft_notice(butler: &ButlerSummary) -> Markup {
    html! {
        @if let Some(live) = butler.live_version.filter(|_| butler.has_draft) {
            p.notice.warn.wide {
                "This is a draft that was saved earlier, and not version " (live) ", which is at work. To start from "
                "that, "
                a href=(widgets::butler_page(&butler.name, Some("draft"))) { "open the draft and discard it" } "."
            }
        } @else if butler.retired && !butler.has_draft {
            p.notice.warn.wide { "It is retired. This is its last version, and publishing it brings it back." }
        }
    }
}

pub(crate) fn digest(current_source: Option<&(String, Format)>) -> String {
    current_source.map_or(String::new(), |(text, _)| hex::encode(Sha256::digest(text)))
}

fn starter(visit: &Visit, kind: DocumentKind) -> Result<String> {
    let heading = format!("kind: {}\n", words::capitalized(kind.as_str()));
    // The first line of the Butler's is for a file in an editor.
    let own = STARTERS
        .split("---\n")
        .find(|text| text.contains(&heading))
        .unwrap_or(STARTER.split_once('\n').unwrap_or_default().1);
    let mailbox = visit.mailboxes()?.into_iter().next().map_or("help@example.com".into(), |mailbox| mailbox.address);
    Ok(own.replace("NAME", "acknowledge").replace("help@example.com", &mailbox))
}

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    let kind = kind(visit)?;
    let name = visit.query.get("name");
    let current_source = name.map_or(Ok(None), |name| current_source(visit, kind, name))?;
    let (stored, format) = match name {
        Some(name) => text_to_edit(visit, kind, name)?.ok_or_else(|| no_such("document", name))?,
        None => (starter(visit, kind)?, Format::Yaml),
    };
    let source = visit.form.or("source", &stored);
    let findings = visit.findings.iter().take(REPORT_MAX_FINDINGS_SHOWN.size());
    let lines = Vec::from_iter(source.lines());
    let is_butler = kind == DocumentKind::Butler;
    let title = name.map_or(format!("New {}", words::capitalized(kind.as_str())), |name| format!("Edit {name}"));
    let butler = name.filter(|_| is_butler).map(|name| visit.call(ButlerShow::new(name))).transpose()?;
    let is_live = butler.as_ref().is_none_or(|detail| detail.butler.live_version.is_some());
    let can_be_retired = name.is_some() && kind != DocumentKind::Mailbox && is_live;
    let content = html! {
        (widgets::heading(&title, html! {
            a.button href=(manual::page(manual_page(kind))) target="_blank" { "The manual" }
        }))
        @if let Some(detail) = &butler { (draft_notice(&detail.butler)) }
        p.notice.warn #unsaved hidden {
            "This is what you typed earlier in this tab and did not save. "
            button.link type="button" { "Go back to the stored text" }
        }
        @for finding in findings.clone() { (finding_notice(finding, &lines)) }
        form.stack #document method="post" autocomplete="off" {
            (widgets::hidden("seen", visit.form.or("seen", &digest(current_source.as_ref()))))
            (widgets::hidden("format", visit.form.or("format", format.as_str())))
            div.editor {
                pre aria-hidden="true" {
                    @for number in 1..=lines.len() {
                        @if findings.clone().any(|finding| finding.line == Some(number)) {
                            mark id={"line-" (number)} { (number) }
                        } @else {
                            (number)
                        }
                        "\n"
                    }
                }
                // HTML drops one line end after the opening tag.
                textarea #source name="source" aria-label="Its text" rows=(lines.len() + 3) wrap="off"
                    spellcheck="false" autocapitalize="off"
                {
                    "\n" (source)
                }
                ul.suggestions #completions role="listbox" aria-label="Completions" hidden {}
            }
            p.quiet.small data-with-script { "It suggests as you type, or on Ctrl+Space. Tab takes a suggestion." }
            div.actions.bulk {
                (button("", "check", "Check"))
                (button("primary", "save", if is_butler { "Save as the draft" } else { "Publish" }))
                @if can_be_retired {
                    details.menu.upward {
                        summary.button { "Retire" }
                        div {
                            p { "It stops being used. Its history stays." }
                            (button("danger", "retire", "Yes, retire it"))
                        }
                    }
                }
            }
        }
    };
    Ok(Page { title, content })
}

fn manual_page(kind: DocumentKind) -> &'static str {
    match kind {
        DocumentKind::Butler => "language",
        DocumentKind::Policy => "sending",
        DocumentKind::Promise => "proofs",
        DocumentKind::Sorter => "sorters",
        DocumentKind::Model => "models",
        DocumentKind::Connector | DocumentKind::Contact => "services",
        _ => "documents",
    }
}

/// What the language server would offer where the text `before` ends, for the script.
fn completions(visit: &Visit) -> Done {
    let before = visit.form.text("before");
    let format = Format::named(visit.form.text("format")).unwrap_or(Format::Yaml);
    let document = Document { name: String::new(), text: [before, visit.form.text("after")].concat(), format };
    let (word, completions) = Adviser::default().completions(&document, before.len());
    let items = completions.iter().map(|it| json!({"label": it.label, "text": it.text, "about": it.about}));
    let answer = json!({"typed": before[word.start..], "items": Vec::from_iter(items)});
    Done::Response(([(header::CONTENT_TYPE, "application/json")], answer.to_string()).into_response())
}

pub(crate) fn act(visit: &mut Visit) -> Result<Done> {
    if visit.pressed().0 == "complete" {
        return Ok(completions(visit));
    }
    let done = change(visit).map(|(done, warnings)| {
        visit.findings = warnings;
        done
    });
    if let Err(Error::Refused(refusal)) = &done
        && !refusal.findings.is_empty()
    {
        visit.findings.clone_from(&refusal.findings);
        return Err(RefusalKind::Invalid
            .refusal(&refusal.code, "it has mistakes, so nothing was saved", "", "")
            .into());
    }
    done.or_else(|error| expiring::ask_first(visit, error))
}

/// Also gives the text's warnings.
fn change(visit: &Visit) -> Result<(Done, Vec<Finding>)> {
    let kind = kind(visit)?;
    let (verb, overrides) = visit.pressed();
    let source = visit.form.text("source");
    let format = Format::named(visit.form.text("format")).unwrap_or(Format::Yaml);
    if verb == "retire" {
        let name = visit.query.text("name");
        visit.acting.change_the_desk(|| {
            require_as_seen(visit, kind, name, visit.form.text("seen"))
                .and_then(|()| visit.call(DocumentRetire::new(kind, name)))
        })?;
        return Ok((
            Done::Redirect(if kind == DocumentKind::Butler { "/butlers" } else { "/admin/documents" }.into()),
            Vec::new(),
        ));
    }
    let erase = expiring::agreed(visit);
    let edit = |dry_run| {
        visit.call(request!(DocumentEdit::new(source), source_format: Some(format), dry_run: dry_run, erase: erase))
    };
    let (own_kind, name, warnings) = mailda_authoring::examination::identify(source, format)?;
    require_same_document(visit, kind, own_kind, &name)?;
    if verb == "check" {
        return Ok((check(source, format, &edit(true)?), warnings));
    }
    let seen = if overrides.is_empty() { visit.form.text("seen") } else { &overrides };
    visit.acting.change_the_desk(|| {
        if let Some(theirs) =
            current_source(visit, kind, &name)?.filter(|theirs| digest(Some(theirs)) != seen && theirs.0 != source)
        {
            return Ok((edit_conflict(&theirs, source), warnings.clone()));
        }
        let place = match kind {
            DocumentKind::Butler => visit
                .call(request!(ButlerDraft::new(source), source_format: Some(format)))
                .map(|_| widgets::butler_page(&name, Some("draft")))?,
            _ => edit(false).map(|_| "/admin/documents".into())?,
        };
        Ok((Done::Redirect(place), Vec::new()))
    })
}

/// What a dry run found. A Butler's own grants are left out, since publishing it here gives it those.
fn check(source: &str, format: Format, applied: &Applied) -> Done {
    let trial = applied.items.last();
    let mut missing = trial.map(|trial| trial.missing.clone()).unwrap_or_default();
    missing.retain(|need| !need.what.starts_with("the Butler lacks"));
    let butler = butler_ast::host::check_either(source, format).ok();
    let is_clean = |proof: &Proof| proof.findings.is_empty() && proofs::keeps_its_promises(proof);
    Done::Notice(html! {
        section.card.stack role="status" {
            @if missing.is_empty() && applied.proof.as_ref().is_none_or(is_clean) {
                p.notice.good { "It has no mistakes. Nothing has been saved." }
            } @else {
                p { "Nothing has been saved." } (butlers::missing(&missing))
            }
            @for it in &applied.erases {
                p.notice.warn {
                    "It would at once erase " (words::counted(it.cases, "case")) " with "
                    (words::counted(it.messages, "message")) "."
                }
            }
            @if let Some(butler) = &butler { (butlers::description::whole(butler)) }
            @if let Some(trial) = trial.filter(|trial| trial.change == Change::Changed) { (widgets::diff(&trial.diff)) }
            @match (&applied.proof, &butler) {
                (Some(proof), Some(butler)) => (proofs::of_draft(proof, butler)),
                (Some(proof), None) => (proofs::proof(proof)),
                _ => {},
            }
            @if let Some(butler) = &butler {
                details { summary { "Its picture" } (butlers::description::picture(butler, &[])) }
            }
        }
    })
}

pub(crate) fn require_as_seen(visit: &Visit, kind: DocumentKind, name: &str, seen: &str) -> Result {
    if digest(current_source(visit, kind, name)?.as_ref()) == seen {
        Ok(())
    } else {
        Err(guard::changed("somebody has changed it"))
    }
}

/// A new one must not take another's place, and an edit must not make a second.
fn require_same_document(visit: &Visit, kind: DocumentKind, own_kind: DocumentKind, name: &str) -> Result {
    let (what, why, fix) = match visit.query.get("name") {
        _ if own_kind != kind => {
            (format!("this is a {own_kind}, and the page is for a {kind}"), "Each kind has its own.", "Correct `kind`.")
        }
        None if current_source(visit, kind, name)?.is_some() => {
            (format!("there is a {kind} called `{name}` already"), "This would replace it.", "Give it another name.")
        }
        Some(edited) if edited != name => (
            format!("its name has changed from `{edited}` to `{name}`"),
            "That would make a second one, and leave the first at work.",
            "Put the name back. To rename it, make a new one and retire this.",
        ),
        _ => return Ok(()),
    };
    Err(conflict("E_NOT_THE_SAME_DOCUMENT", what, why, fix))
}

fn edit_conflict(theirs: &(String, Format), ours: &str) -> Done {
    let lines = similar::TextDiff::configure()
        .timeout(budgets::REPORT_MAX_DIFF_MILLISECONDS.duration())
        .diff_lines(theirs.0.as_str(), ours);
    Done::Conflict(html! {
        div.notice.warn role="alert" {
            "Somebody has changed it since you began, so nothing was saved. Your text would change theirs like this:"
            (widgets::diff(&lines.unified_diff().to_string()))
            button.danger form="document" name="do" value={"save:" (digest(Some(theirs)))} {
                "Replace theirs with mine"
            }
        }
    })
}

fn finding_notice(finding: &Finding, lines: &[&str]) -> Markup {
    let place = finding.line.zip(finding.column).and_then(|(line, column)| Some((line, column, *lines.get(line - 1)?)));
    html! {
        div.finding.notice.bad[finding.severity == Severity::Error].warn[finding.severity != Severity::Error] {
            p {
                @if let Some((line, ..)) = place { a href={"#line-" (line)} { "Line " (line) } ": " }
                strong { (sentence(&finding.what)) }
            }
            @if let Some((_, column, text)) = place {
                @let offset = |column: usize| text.char_indices()
                    .nth(column - 1)
                    .map_or(text.len(), |(offset, _)| offset);
                @let (start, end) = (
                    offset(column),
                    finding.end_column.filter(|_| finding.end_line == finding.line).map_or(text.len(), offset),
                );
                pre tabindex="0" {
                    (excerpt(&text[..start]))
                    mark { (excerpt(&text[start..end.max(start)])) }
                    (excerpt(&text[end.max(start)..]))
                }
            }
            p { (sentence(&finding.why)) " " (sentence(&words::for_browser(&finding.fix))) }
        }
    }
}
