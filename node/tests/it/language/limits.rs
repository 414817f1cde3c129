//! The largest Butlers that publish do run, and those that explode are stopped by a named budget.

use crate::support::*;
use mailda::contract::{SendState, request::*};
use serde_json::{Value, json};

fn nested_loops(depth: usize, body: Value) -> Office {
    let level = |level| {
        with(foreach("${org.items}", 1000, &format!("level{}", level + 1)), json!({"id": format!("level{level}")}))
    };
    let office = Office::running((0..depth).map(level).chain([with(body, json!({"id": format!("level{depth}")}))]));
    office.org("items", json!(vec![0; 1000]));
    office
}

#[test]
fn a_million_pure_iterations_publish_and_run() {
    let office = nested_loops(2, bind("line", "item ${steps.item} of ${event.subject}"));
    assert_eq!(office.fate("a"), "finished");
}

#[test]
fn a_billion_free_iterations_fail_by_the_work_budget() {
    assert_eq!(
        nested_loops(3, json!({"type": "join"})).fate("a"),
        "failed: E_BUDGET_EXCEEDED: engine.max_work_per_run"
    );
}

#[test]
fn a_value_that_doubles_or_deepens_fails_by_its_budget() {
    for (step, times, budget) in [
        ("${steps.x}${steps.x}", 40, "engine.max_state_bytes"),
        ("${[steps.x, steps.x]}", 40, "engine.max_state_bytes"),
        ("${[steps.x]}", 70, "source.max_depth"),
    ] {
        let office = Office::running([bind("x", "x")].into_iter().chain(vec![bind("x", step); times]));
        let run = office.run(&office.deliver("a"));
        assert_eq!(standing(&run.run), format!("failed: E_BUDGET_EXCEEDED: {budget}"));
        assert!(run.error.unwrap().why.contains("docs/receipts/"));
    }
}

#[test]
fn the_longest_affordable_chain_runs_within_the_pot() {
    let office = Office::running(vec![close(); 3333]);
    let run = office.run(&office.deliver("a"));
    assert_eq!((&*standing(&run.run), run.cost_spent, run.steps_omitted), ("finished", 9999, 2332));
}

#[test]
fn the_498_send_butler_runs_to_its_end_within_the_pot() {
    let office = Office::running([
        assign(ANA),
        draft("x"),
        propose(),
        foreach("${org.items}", 498, "one"),
        with(propose(), json!({"id": "one"})),
    ]);
    office.org("items", json!(vec![0; 498]));
    let delivery = office.deliver("a");
    while office.last_send().send.state == SendState::Awaiting {
        office.decide::<SendRelease>(ANA).unwrap();
        office.work();
    }
    let run = office.run(&delivery);
    assert_eq!((&*standing(&run.run), run.cost_predicted, office.offered().len()), ("finished", 9998, 499));
    assert!(run.cost_spent <= run.cost_predicted);
}

#[test]
fn a_source_that_fits_only_without_its_canonical_form_is_refused() {
    let source = butler(vec![json!({"type": "join"}); 30_000]).to_string();
    assert_eq!(
        code(Office::new().attempt::<ButlerDraft>(ADMIN, json!({"source": source, "sourceFormat": "json"}))),
        "E_BUDGET_EXCEEDED"
    );
}
