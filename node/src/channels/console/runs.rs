//! Runs, and why each went the way it did.

use super::{
    layout::{Page, page},
    visit::Visit,
    widgets::{self, badge, plain, sentence, time},
};
use crate::error::Result;
use contract::{
    RunState,
    request::{ButlerShow, RunList, RunShow},
    response::RunDetail,
};
use maud::{Markup, html};
use runtime_ids::RunId;

pub(super) fn list(visit: &Visit) -> Result<Page> {
    let mut request = RunList::new();
    (request.state, request.mailbox) =
        (visit.asked("state").as_deref().and_then(RunState::named), visit.asked("mailbox"));
    (request.butler, request.after) = (visit.asked("butler"), visit.asked("after"));
    let butler = html! { label { "Butler" input name="butler" value=[&request.butler]; } };
    let runs = visit.call(request)?;
    let rows = runs.items.iter().map(|run| {
        let started = html! { a href={"/runs/" (run.id)} { (time(visit, &run.created_at)) } };
        vec![
            started,
            widgets::butler_link(&run.butler, run.version),
            badge(run.state),
            plain(run.reason.as_deref().unwrap_or_default()),
        ]
    });
    let content = html! {
        (widgets::filters(visit, RunState::ALL, &butler)?)
        @if runs.items.is_empty() {
            (widgets::empty("No runs here", &html! { "A run starts when mail reaches a mailbox that a live " a href="/butlers" { "Butler" } " listens to." }))
        } @else {
            (widgets::table(&["Started", "Butler", "State", "Why"], rows))
        }
        (widgets::pager(visit, runs.next.as_deref()))
    };
    Ok(page(visit, "Runs", &content))
}

pub(super) fn show(visit: &Visit, id: RunId) -> Result<Page> {
    let detail = visit.call(RunShow::new(id))?;
    let (run, mut request) = (&detail.run, ButlerShow::new(&detail.run.butler));
    request.version = Some(run.version.to_string());
    let butler = visit
        .call(request)
        .ok()
        .and_then(|shown| butler_ast::host::check_either(&shown.source, shown.shown.source_format).ok());
    let path: Vec<_> = detail.steps.iter().map(|step| step.node.as_str()).collect();
    let content = html! {
        div.toolbar {
            p { (badge(run.state)) " " (run.reason.as_deref().unwrap_or_default()) @if let Some(wakes) = &detail.wakes_at { " until " (time(visit, wakes)) } }
            @if matches!(run.state, RunState::Refused | RunState::Failed) { div.actions { (widgets::button(visit, "Retry", "primary", "run.retry", &[("id", id.as_str())])) } }
        }
        p.meta {
            (widgets::butler_link(&run.butler, run.version)) " · " (time(visit, &run.created_at)) " · " a href={"/cases/" (detail.case_id)} { "case" }
            " · spent " (detail.cost_spent) " of at most " (detail.cost_predicted) " subrequests"
        }
        @if let Some(error) = &detail.error { (widgets::refusal(error)) }
        @if !detail.values_shown { p.warning { (sentence("Values are hidden: they need `mailbox.content.read` on every mailbox that this version names.")) } }
        div.split { (steps(&detail)) @if let Some(butler) = &butler { (widgets::picture(butler, &path)) } }
    };
    Ok(page(visit, &format!("A run of {}", run.butler), &content))
}

fn steps(detail: &RunDetail) -> Markup {
    html! {
        ol.card.steps {
            @for (position, step) in detail.steps.iter().enumerate() {
                @if detail.steps_omitted > 0 && position + 1 == detail.steps.len() { li.quiet { (detail.steps_omitted) " more steps" } }
                li {
                    strong { (step.node) } " " span.quiet { (step.kind) }
                    @for comparison in &step.comparisons {
                        p {
                            code { (comparison.expression) } " " (badge(comparison.holds))
                            @if let Some(values) = comparison.values.as_ref().filter(|values| **values != comparison.holds.to_string()) { br; span.quiet { (values) } }
                        }
                    }
                    @if let Some(outcome) = &step.outcome { p { "→ " (outcome) } }
                }
            }
        }
    }
}
