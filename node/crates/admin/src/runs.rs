//! Runs, why each went the way it did, and why a Butler did not start.

use crate::{
    butlers::description,
    proofs,
    visit::{Done, Page, Visit, success_notice, warning_notice},
    widgets,
    widgets::{badge, butler_page, button, plain, time},
    words,
    words::{BAD, GOOD, PLAIN, capitalized},
};
use butler_ast::{Butler, Step, v2::Event};
use contract::{
    RunState,
    request::{ButlerList, ButlerShow, CaseList, CaseShow, RunList, RunRestart, RunRetry, RunShow},
    response::{Call, CaseSummary, PassedOver, RunDetail, RunStep, RunSummary},
};
use mailda_base::{clock::Time, error::Result};
use mailda_builder::{sentences, triggers};
use maud::{Markup, html};
use runtime_ids::{RunId, SendId};

fn reason(run: &RunSummary) -> String {
    let is_told = |reason: &&str| words::of_run(run).0 != words::WARN && *reason != "stop";
    capitalized(&sentences::reason(run.reason.as_deref().filter(is_told).unwrap_or_default()))
}

/// `None` if the user may not see the run's case, or it has been erased.
fn case_of(visit: &Visit, run: RunId) -> Result<Option<CaseSummary>> {
    Ok(visit.call(request!(CaseList::new(), run_id: Some(run)))?.items.pop())
}

/// The whole of a `when` that is quoted, if the version that had it is still live. A long one is stored only in part.
fn whole_formula(visit: &Visit, passed: &PassedOver, quoted: &str) -> Option<String> {
    if !quoted.ends_with('…') {
        return Some(quoted.into());
    }
    let live = visit.call(ButlerShow::new(&passed.butler)).ok()?;
    let was_live = Time::parse(live.shown.published_at.as_deref()?)? <= Time::parse(&passed.at)?;
    let butler = butler_ast::host::check_either(&live.source, live.shown.source_format).ok()?;
    butler.trigger().when.clone().filter(|_| was_live)
}

/// A Butler that did not start, and why, as a sentence.
pub fn passed_over(visit: &Visit, passed: &PassedOver) -> Markup {
    let quoted = passed.why.strip_prefix("its `when` was false: ").map(|quoted| quoted.trim_matches('`'));
    html! {
        a href=(butler_page(&passed.butler, None)) { bdi { (passed.butler) } } " did not start at the time, because "
        @match quoted.map(|quoted| whole_formula(visit, passed, quoted)) {
            Some(Some(when)) => { "it starts only if " bdi { (sentences::formula(&when)) } },
            Some(None) => "its conditions were not met",
            None => (proofs::told(&passed.why)),
        }
        "."
    }
}

/// What did not start on the newest cases.
fn not_started(visit: &Visit, butler: Option<&str>) -> Result<Markup> {
    let limit = Some(budgets::CONSOLE_CARDS_PER_PAGE.value() as u32);
    let mut rows = Vec::new();
    for case in visit.call(request!(CaseList::new(), limit: limit))?.items {
        let mut passed = visit.call(request!(CaseShow::new(case.id), limit: Some(1)))?.passed_over;
        passed.retain(|it| butler.is_none_or(|name| it.butler == name));
        let why = html! { ul.plain { @for it in &passed { li { (passed_over(visit, it)) } } } };
        rows.extend((!passed.is_empty()).then(|| vec![widgets::case_link(&case), why]));
    }
    Ok(html! {
        @if !rows.is_empty() {
            h2 { "What did not start on the newest cases" } (widgets::table(&["Case", "Why"], rows))
        }
    })
}

pub fn list(visit: &Visit) -> Result<Page> {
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
    let butlers = whole_list!(visit, ButlerList::new())?;
    let row = |run: &RunSummary| {
        Ok(vec![
            html! { a href={"/runs/" (run.id)} { bdi { (run.butler) } } },
            case_of(visit, run.id)?.as_ref().map(widgets::case_link).unwrap_or_default(),
            html! { (badge(words::of_run(run))) " " span.quiet { bdi { (reason(run)) } } },
            time(visit, &run.created_at),
        ])
    };
    let states = RunState::ALL.iter().map(|state| (state.as_str(), capitalized(state.as_str())));
    let content = html! {
        (widgets::heading("Runs", ""))
        form.filters {
            (widgets::select(
                "Rule",
                "butler",
                widgets::or_none("Any", butlers.iter().map(|it| &it.name)),
                query.text("butler"),
            ))
            (widgets::select("State", "state", [("", "Any".into())].into_iter().chain(states), query.text("state")))
            button { "Show" }
        }
        @if runs.items.is_empty() {
            (widgets::empty_page(
                visit,
                "No runs here",
                html! { "A run is one " a href="/butlers" { "rule" } " at work on one case." },
            ))
        } @else {
            (widgets::table(
                &["Rule", "Case", "State", "Started"],
                runs.items.iter().map(row).collect::<Result<Vec<_>>>()?,
            ))
            (widgets::pager(visit, runs.next.as_deref()))
        }
        @if state.is_none() && query.get("after").is_none() { (not_started(visit, query.get("butler"))?) }
    };
    Ok(Page { title: "Runs".into(), content })
}

pub fn show(visit: &Visit, id: RunId) -> Result<Page> {
    let detail = visit.call(RunShow::new(id))?;
    let run = &detail.run;
    let version = detail.run.version.to_string();
    let shown = visit.call(request!(ButlerShow::new(&run.butler), version: Some(version.clone()))).ok();
    let newer = shown.as_ref().and_then(|shown| shown.butler.live_version).filter(|live| *live != run.version);
    let butler = shown.and_then(|shown| butler_ast::host::check_either(&shown.source, shown.shown.source_format).ok());
    let event = Event::named(&run.trigger).map(triggers::event_in_words).unwrap_or_default();
    let title = format!("A run of {}", run.butler);
    let retry = html! {
        @if run.state.went_wrong() && newer.is_none() {
            form method="post" { (button("primary", "retry", "Try it again")) }
        }
    };
    let content = html! {
        div.wide {
            (widgets::heading(&title, retry))
            p {
                (badge(words::of_run(run))) " " bdi { (reason(run)) }
                @if let Some(wakes) = &detail.wakes_at { " until " (time(visit, wakes)) }
                @if let Some(case) = case_of(visit, id)? { " on " (widgets::case_link(&case)) }
            }
            p.quiet {
                a href=(butler_page(&run.butler, Some(&version))) { "Version " (version) } " started "
                (time(visit, &run.created_at)) ". It starts when " (event) "."
            }
            @if let Some(newer) = newer.filter(|_| run.state.went_wrong()) { (choice_of_version(run.version, newer)) }
            @if let Some(error) = detail.error.as_ref().filter(|_| detail.steps.is_empty()) {
                (widgets::refusal(error))
            }
            @if !detail.values_shown {
                p.notice.warn { "Its values are hidden, since you may not read every mailbox that it can." }
            }
            @if !detail.steps.is_empty() {
                @if let Some(butler) = &butler { (story(visit, &detail, butler)) }
                (for_authors(visit, &detail, butler.as_ref()))
            }
        }
    };
    Ok(Page { title, content })
}

fn choice_of_version(own: u32, newer: u32) -> Markup {
    html! {
        form.notice.plain.stack method="post" {
            p {
                "The rule has been changed since. Version " (newer) " can start over on the same case: it does every "
                "step anew, and its replies wait for a person. Or this run can go on with version " (own) "."
            }
            div.actions {
                (button("primary", "restart", format!("Start over with version {newer}")))
                (button("", "retry", format!("Try again with version {own}")))
            }
        }
    }
}

pub fn act(visit: &mut Visit, id: RunId) -> Result<Done> {
    if visit.pressed().0 == "restart" {
        return Ok(Done::Redirect(format!("/runs/{}", visit.call(RunRestart::new(id))?.id)));
    }
    let (tone, status_words) = words::of_run(&visit.call(RunRetry::new(id))?);
    Ok(if tone == BAD {
        warning_notice(format!("It went wrong again: {}.", status_words.to_lowercase()))
    } else {
        success_notice(format!("{status_words}."))
    })
}

/// Each step that the run took, as the Butler's page tells it, with what came of it.
fn story(visit: &Visit, detail: &RunDetail, butler: &Butler) -> Markup {
    let last = detail.steps.len() - 1;
    html! {
        ol.card.steps {
            @for (position, step) in detail.steps.iter().enumerate() {
                @let place = butler.nodes().iter().position(|node| node.id == step.node);
                @let error = detail.error.as_ref().filter(|_| position == last);
                @if detail.steps_omitted > 0 && position == last { li.quiet { (detail.steps_omitted) " more steps" } }
                @if position == last || place.is_none_or(|place| !sentences::is_preparation(butler, place)) {
                    li {
                        @match place.map(|place| (place, &butler.nodes()[place].step)) {
                            None => {
                                strong { "Its conditions" }
                                (tests(step, butler.trigger().when.as_deref().unwrap_or_default(), true))
                            },
                            Some((place, Step::Guard { when, .. })) => {
                                strong { bdi { (sentences::node(butler, place)) } } " "
                                @if let Some(outcome) = &step.outcome { (yes_or_no(outcome == "true")) }
                                (tests(step, when, false))
                            },
                            Some((place, _)) => {
                                strong { bdi { (sentences::node(butler, place)) } }
                                @if error.is_none() { (outcome(visit, step)) }
                            },
                        }
                        @if let Some(error) = error {
                            @let what = error.what.trim_start_matches(&format!("in `{}`: ", step.node));
                            p.notice.bad data-code=(error.code) { "It got no further: " (proofs::told(what)) "." }
                        }
                    }
                }
            }
        }
    }
}

fn yes_or_no(holds: bool) -> Markup {
    badge(if holds { (GOOD, "Yes") } else { (PLAIN, "No") })
}

/// The tests of a formula that the run made. A step's own sentence may say the only one.
fn tests(step: &RunStep, formula: &str, shows_only_one: bool) -> Markup {
    let tests = sentences::tests_in(formula);
    html! {
        @for (written, words) in tests.iter().filter(|_| shows_only_one || tests.len() > 1) {
            @if let Some(made) = step.comparisons.iter().rfind(|made| made.expression == *written) {
                p { (yes_or_no(made.holds)) " " bdi { (capitalized(words)) } }
            }
        }
    }
}

fn outcome(visit: &Visit, step: &RunStep) -> Markup {
    let Some(said) = step.outcome.as_deref().filter(|_| step.kind != "stop") else { return html! {} };
    let send = said.split([' ', ':']).find_map(|word| word.parse::<SendId>().ok()).and_then(|id| visit.send(id).ok());
    let in_their_zone = widgets::with_local_times(visit, said);
    html! {
        p.quiet {
            @match send {
                Some(detail) => {
                    (badge(words::of_send(&detail.send))) " " a href={"/sends/" (detail.send.id)} { "See it" }
                },
                None if said.starts_with("bound") => "Done.",
                None => { (proofs::told(&capitalized(&in_their_zone))) "." },
            }
        }
    }
}

fn for_authors(visit: &Visit, detail: &RunDetail, butler: Option<&Butler>) -> Markup {
    let path = Vec::from_iter(detail.steps.iter().map(|step| step.node.as_str()));
    html! {
        details.authors open[butler.is_none() || words::may_have_happened(&detail.run)] {
            summary { "Its values and calls, for the rule’s author" }
            p.quiet { "It has spent " (detail.cost_spent) " of at most " (detail.cost_predicted) " cost units." }
            @if let Some(error) = &detail.error { (widgets::refusal(error)) }
            div.sides {
                div { (trace(visit, detail)) @for it in &detail.calls { (call(it)) } }
                @if let Some(butler) = butler { (description::picture(butler, &path)) }
            }
        }
    }
}

fn trace(visit: &Visit, detail: &RunDetail) -> Markup {
    html! {
        ol.card.steps {
            @for step in &detail.steps {
                li {
                    strong { (step.kind) } " " span.quiet { bdi { (step.node) } }
                    @for comparison in &step.comparisons {
                        @let values = comparison.values.as_ref().filter(|it| **it != comparison.holds.to_string());
                        p {
                            code { (comparison.expression) } " " (yes_or_no(comparison.holds))
                            @if let Some(values) = values { br; bdi.quiet { (values) } }
                        }
                    }
                    @if let Some(outcome) = &step.outcome { p { "→ " (widgets::told(visit, outcome)) } }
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
