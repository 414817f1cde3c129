//! Runs, and why each went the way it did.

use crate::{
    visit::{Done, MAX_LIMIT, Page, Visit, success_notice, warning_notice},
    widgets,
    widgets::{badge, butler_page, plain, time},
    words,
    words::{BAD, GOOD, PLAIN},
};
use contract::{
    RunState,
    request::{ButlerList, ButlerShow, CaseList, RunList, RunRetry, RunShow},
    response::{Call, CaseSummary, RunDetail, RunSummary},
};
use mailda_base::error::Result;
use maud::{Markup, html};
use runtime_ids::RunId;

fn reason(run: &RunSummary) -> String {
    run.reason.as_deref().filter(|_| words::of_run(run).0 != words::WARN).unwrap_or_default().replace('_', " ")
}

/// `None` if the user may not see the run's case, or it has been erased.
fn case_of(visit: &Visit, run: RunId) -> Result<Option<CaseSummary>> {
    Ok(visit.call(request!(CaseList::new(), run_id: Some(run)))?.items.pop())
}

pub(crate) fn list(visit: &Visit) -> Result<Page> {
    let query = &visit.query;
    let limit = Some(budgets::CONSOLE_ROWS_PER_PAGE.value() as u32);
    let state = RunState::named(query.text("state"));
    let runs = visit.call(request!(
        RunList::new(),
        state: state,
        butler: query.owned("butler"),
        after: query.owned("after"),
        limit: limit,
    ))?;
    let butlers = visit.call(request!(ButlerList::new(), limit: MAX_LIMIT))?.items;
    let row = |run: &RunSummary| {
        Ok(vec![
            html! { a href={"/runs/" (run.id)} { bdi { (run.butler) } } },
            case_of(visit, run.id)?.as_ref().map(widgets::case_link).unwrap_or_default(),
            html! { (badge(words::of_run(run))) " " span.quiet { bdi { (reason(run)) } } },
            time(visit, &run.created_at),
        ])
    };
    let states = [("", "Any")].into_iter().chain(RunState::ALL.iter().map(|state| (state.as_str(), state.as_str())));
    let content = html! {
        (widgets::heading("Runs", ""))
        form.filters {
            (widgets::select(
                "Butler",
                "butler",
                widgets::or_none("Any", butlers.iter().map(|it| &it.name)),
                query.text("butler"),
            ))
            (widgets::select("State", "state", states, query.text("state")))
            button { "Show" }
        }
        @if runs.items.is_empty() {
            (widgets::empty_page(
                visit,
                "No runs here",
                html! { "A run is one " a href="/butlers" { "Butler" } " at work on one case." },
            ))
        } @else {
            (widgets::table(
                &["Butler", "Case", "State", "Started"],
                runs.items.iter().map(row).collect::<Result<Vec<_>>>()?,
            ))
            (widgets::pager(visit, runs.next.as_deref()))
        }
    };
    Ok(Page { title: "Runs".into(), content })
}

pub(crate) fn show(visit: &Visit, id: RunId) -> Result<Page> {
    let detail = visit.call(RunShow::new(id))?;
    let run = &detail.run;
    let version = detail.run.version.to_string();
    let shown = visit.call(request!(ButlerShow::new(&run.butler), version: Some(version.clone()))).ok();
    let butler = shown.and_then(|shown| butler_ast::host::check_either(&shown.source, shown.shown.source_format).ok());
    let path = Vec::from_iter(detail.steps.iter().map(|step| step.node.as_str()));
    let title = format!("A run of {}", run.butler);
    let retry = html! {
        @if run.state.went_wrong() { form method="post" { (widgets::button("primary", "retry", "Try it again")) } }
    };
    let content = html! {
        (widgets::heading(&title, retry))
        p {
            (badge(words::of_run(run))) " " bdi { (reason(run)) }
            @if let Some(wakes) = &detail.wakes_at { " until " (time(visit, wakes)) }
            @if let Some(case) = case_of(visit, id)? { " on " (widgets::case_link(&case)) }
        }
        p.quiet {
            a href=(butler_page(&run.butler, Some(&version))) { "Version " (version) } ", started "
            (time(visit, &run.created_at)) " by " code { (run.trigger) }
            ". It has spent " (detail.cost_spent) " of at most " (detail.cost_predicted) "."
        }
        @if let Some(error) = &detail.error { (widgets::refusal(error)) }
        @if !detail.values_shown {
            p.notice.warn { "Its values are hidden, since you may not read every mailbox that it can." }
        }
        @if !detail.steps.is_empty() {
            div.sides {
                div { (steps(visit, &detail)) @for it in &detail.calls { (call(it)) } }
                @if let Some(butler) = &butler { (widgets::picture(butler, &path)) }
            }
        }
    };
    Ok(Page { title, content })
}

pub(crate) fn retry(visit: &mut Visit, id: RunId) -> Result<Done> {
    let (tone, status_words) = words::of_run(&visit.call(RunRetry::new(id))?);
    Ok(if tone == BAD {
        warning_notice(format!("It went wrong again: {}.", status_words.to_lowercase()))
    } else {
        success_notice(format!("{status_words}."))
    })
}

fn steps(visit: &Visit, detail: &RunDetail) -> Markup {
    html! {
        ol.card.steps {
            @for (position, step) in detail.steps.iter().enumerate() {
                @if detail.steps_omitted > 0 && position + 1 == detail.steps.len() {
                    li.quiet { (detail.steps_omitted) " more steps" }
                }
                li {
                    strong { (step.kind) } " " span.quiet { bdi { (step.node) } }
                    @for comparison in &step.comparisons {
                        p {
                            code { (comparison.expression) } " "
                            (badge(if comparison.holds { (GOOD, "true") } else { (PLAIN, "false") }))
                            @if let Some(values) = comparison.values.as_ref().filter(
                                |values| **values != comparison.holds.to_string(),
                            ) {
                                br; bdi.quiet { (values) }
                            }
                        }
                    }
                    @if let Some(outcome) = &step.outcome {
                        p { "→ " (widgets::told(visit, outcome)) }
                    }
                }
            }
        }
    }
}

fn call(call: &Call) -> Markup {
    html! {
        details.card {
            summary { "The call to " (plain(&call.to)) ": " (words::counted(call.attempts.len(), "attempt")) }
            @for attempt in &call.attempts {
                pre.source tabindex="0" { (attempt.request) }
                p.quiet {
                    @if let Some(status) = attempt.status { "Status " (status) } @else { "No answer" }
                    " after " (attempt.milliseconds) " ms"
                }
                pre.source tabindex="0" { (attempt.answer) }
            }
        }
    }
}
