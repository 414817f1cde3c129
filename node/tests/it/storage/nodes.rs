//! Each of the 14 nodes, through the real engine and store.

use crate::support::*;
use mailda::contract::{CaseState, request::*, response::RunDetail};
use serde_json::json;

fn path(run: &RunDetail) -> String {
    run.steps.iter().map(|step| step.node.as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_worked_example_assigns_drafts_waits_and_finishes() {
    let office = Office::new();
    office.org("rota.on_call", json!(ANA));
    let drafted = office
        .node
        .call(ButlerDraft::new(include_str!("../../sales-enquiries.yaml").replace("enquiries@", "help@")))
        .unwrap();
    assert!(office.call::<ButlerPublish>(json!({"name": drafted.name, "grant": true})).runnable);
    let delivery = office.deliver("mira");
    assert_eq!(standing(&delivery.runs[0]), "waiting: send_awaiting");
    assert_eq!(office.case(&delivery).case.assignee.as_deref(), Some(ANA));
    office.work();
    assert!(office.offered().is_empty());
    assert_eq!(office.decide::<SendRelease>(ANA).unwrap(), "queued");
    office.work();
    assert_eq!(
        (standing(&office.run(&delivery).run), office.offered()),
        ("finished".into(), vec!["mira@example.org".to_string()])
    );
}

#[test]
fn guard_switch_join_and_stop_choose_the_path() {
    let office = Office::running([
        json!({"id": "gate", "type": "guard", "when": "event.from != 'x@example.org'", "then": "pick",
            "otherwise": "halt"}),
        json!({"id": "pick", "type": "switch", "on": "event.subject", "default": "halt",
            "cases": [{"equals": "Quote a", "next": "meet"}, {"equals": "Quote b"},
                {"equals": "Quote b", "next": "meet"}]}),
        json!({"id": "meet", "type": "join"}),
        json!({"id": "halt", "type": "stop", "reason": "not ours"}),
    ]);
    for (key, entered, ended) in [
        ("a", "gate pick meet", "finished"),
        ("b", "gate pick", "finished"),
        ("c", "gate pick halt", "stopped: not ours"),
        ("x", "gate halt", "stopped: not ours"),
    ] {
        let run = office.run(&office.deliver(key));
        assert_eq!((&*path(&run), &*standing(&run.run)), (entered, ended));
    }
    let comparison = office.run(&office.deliver("d")).steps.remove(0).comparisons.remove(0);
    assert_eq!(
        (comparison.values.unwrap().as_str(), comparison.holds),
        (r#""d@example.org" != "x@example.org""#, true)
    );
}

#[test]
fn a_loop_takes_each_item_and_none_of_a_list_over_its_bound() {
    let office = Office::running([foreach("${org.items}", 2, "body"), with(close(), json!({"id": "body"}))]);
    for (items, entered, ended, case) in [
        (json!([1, 2]), "n0 body body", "finished", CaseState::Closed),
        (json!([]), "n0", "finished", CaseState::Open),
        (json!([1, 2, 3]), "n0", "failed: too_many_items", CaseState::Open),
        (json!("text"), "n0", "failed: expression_failed", CaseState::Open),
    ] {
        office.org("items", items);
        let delivery = office.deliver(
            &ended.replace([' ', ':'], "").chars().chain(entered.len().to_string().chars()).collect::<String>(),
        );
        assert_eq!(
            (&*path(&office.run(&delivery)), &*standing(&delivery.runs[0]), office.case(&delivery).case.state),
            (entered, ended, case)
        );
    }
}

#[test]
fn a_map_collects_in_order_and_a_stop_in_its_body_ends_the_run() {
    let office = Office::running([
        with(foreach("${org.items}", 3, "check"), json!({"type": "map", "collectAs": "lines"})),
        bind("result", "${steps.lines}"),
        json!({"id": "check", "type": "guard", "when": "steps.item", "then": "line", "otherwise": "halt"}),
        with(bind("lines", "#${steps.item}"), json!({"id": "line"})),
        json!({"id": "halt", "type": "stop", "reason": "zero"}),
    ]);
    office.org("items", json!([1, 2]));
    assert_eq!(office.run(&office.deliver("a")).steps.pop().unwrap().outcome.unwrap(), r##"bound: ["#1", "#2"]"##);
    office.org("items", json!([1, 0, 2]));
    assert_eq!(path(&office.run(&office.deliver("b"))), "n0 check line check halt");
}

#[test]
fn a_wait_survives_reopening_and_keeps_the_values_that_the_run_began_with() {
    let office = Office::running([
        bind("who", "${org.who}"),
        wait(3600),
        assign("${[steps.who, org.who]}"),
        wait((1 << 53) - 1),
    ]);
    office.org("who", json!(ANA));
    let delivery = office.deliver("a");
    office.org("who", json!(BEN));
    let office = office.reopen();
    office.after(HOUR - std::time::Duration::from_millis(1));
    assert_eq!(office.case(&delivery).case.assignee, None);
    office.after(std::time::Duration::from_millis(1));
    assert_eq!(office.case(&delivery).case.assignee.as_deref(), Some(ANA));
    assert!(office.run(&delivery).wakes_at.unwrap().starts_with("9999-"));
}

#[test]
fn validate_refuses_what_does_not_fit() {
    let office = Office::running([
        json!({"type": "validate", "value": "${event.to}", "schema": {"items": {"pattern": "^help@"}, "minItems": 1}}),
        close(),
    ]);
    assert_eq!(office.fate("a"), "finished");
    let delivery = office.node.deliver("b@example.org", HELP, "To: other@example.com\n\nHi").unwrap();
    assert_eq!(
        (&*standing(&delivery.runs[0]), office.case(&delivery).case.state),
        ("refused: validation_failed", CaseState::Open)
    );
    assert!(office.run(&delivery).error.unwrap().what.contains("schema/items/pattern"));
}

#[test]
fn lookup_reads_each_entity_and_refuses_what_does_not_exist() {
    let facts = "${steps.message.text}${steps.message.headers.message_id} \
        ${steps.conversation.message_count} ${steps.case.state} \
        ${steps.case.answered} ${steps.case.now.weekday} ${steps.case.now.time} ${steps.mailbox.address} \
        ${steps.draft.subject}";
    let lookups = ["message", "conversation", "case", "mailbox", "draft"].map(lookup);
    let office = Office::running([draft("x")].into_iter().chain(lookups).chain([draft(facts), propose()]));
    office.config("time_zone", "asia/tokyo");
    office.deliver("a");
    assert_eq!(
        office.last_send().body,
        "Hello from a\n<a@example.org> 1 open false mon 19:00 help@example.com Re: Quote a"
    );
    for entity in ["message", "conversation", "case", "mailbox", "draft"] {
        office.publish(&butler([with(lookup(entity), json!({"entityId": "nothing"}))]));
        assert_eq!(office.fate(entity), format!("refused: E_NO_SUCH_{}", entity.to_uppercase()));
    }
}

#[test]
fn assign_picks_the_least_busy_who_may_work_the_case() {
    let office = Office::running([assign("${org.team}")]);
    office.node.call(UserAdd::new("outsider@example.com")).unwrap();
    office.org("team", json!(["outsider@example.com", "nobody@example.com", "ANA@example.com", BEN]));
    let holders = ["a", "b", "c"].map(|key| office.case(&office.deliver(key)).case.assignee.unwrap());
    assert_eq!(holders, [ANA, BEN, ANA]);
    for (key, team) in [("d", json!("outsider@example.com")), ("e", json!([])), ("f", json!("test"))] {
        office.org("team", team);
        assert_eq!(office.fate(key), "refused: assignee_may_not_work_it");
    }
}

#[test]
fn assign_and_close_respect_a_holder_unless_the_run_has_seen_them() {
    for (nodes, ended, holder) in [
        (vec![assign(ANA), assign(BEN)], "refused: case_held", Some(ANA)),
        (vec![assign(ANA), close()], "refused: case_held", Some(ANA)),
        (vec![assign(ANA), assign("${['ben@example.com', 'ana@example.com']}")], "finished", Some(ANA)),
        (vec![assign(ANA), lookup("case"), assign(BEN)], "finished", Some(BEN)),
        (vec![assign(ANA), lookup("case"), close()], "finished", None),
        (vec![lookup("case"), assign(ANA), close()], "refused: case_held", Some(ANA)),
        (vec![assign("${butler.id}"), close(), close()], "finished", None),
        (vec![close(), assign(ANA)], "refused: case_closed", None),
    ] {
        let office = Office::running(nodes);
        let delivery = office.deliver("a");
        assert_eq!((&*standing(&delivery.runs[0]), office.case(&delivery).case.assignee.as_deref()), (ended, holder));
    }
}

#[test]
fn a_holder_who_changed_since_the_lookup_is_not_overridden() {
    let office = Office::running([assign(ANA), lookup("case"), wait(60), close()]);
    let delivery = office.deliver("a");
    assert_eq!(code(office.attempt::<CaseAssign>(BEN, json!({"id": delivery.case_id}))), "case_held");
    office.attempt::<CaseAssign>(BEN, json!({"id": delivery.case_id, "take": true})).unwrap();
    office.after(MINUTE);
    assert_eq!(standing(&office.run(&delivery).run), "refused: case_held");
}

#[test]
fn draft_collapses_prefixes_and_refuses_robots_and_an_ambiguous_sender() {
    let office = Office::replying();
    office.node.deliver("a@example.org", HELP, "Subject: RE: AW: Re[2]: Resume: Fwd: x\n\nHi").unwrap();
    assert_eq!(office.last_send().send.subject, "Re: Resume: Fwd: x");
    assert_eq!(standing(&office.node.deliver("", HELP, letter("b")).unwrap().runs[0]), "refused: automated_sender");
    assert_eq!(
        standing(&office.node.deliver("x@a.example>,<y@b.example", HELP, letter("c")).unwrap().runs[0]),
        "refused: E_BAD_ADDRESS"
    );
    office.node.call(MailboxAlias::new(HELP, "hilfe@example.com")).unwrap();
    let delivery = office.deliver("d");
    assert_eq!(standing(&delivery.runs[0]), "refused: E_SENDER_AMBIGUOUS");
    office.node.call(MailboxSender::new("hilfe@example.com")).unwrap();
    assert_eq!(standing(&office.node.call(RunRetry::new(delivery.runs[0].id)).unwrap()), "waiting: send_awaiting");
    assert_eq!(office.last_send().from, "hilfe@example.com");
}

#[test]
fn propose_takes_only_its_own_runs_draft_and_stops_if_the_send_is_cancelled() {
    let office = Office::running([
        draft("x"),
        bind("id", "${steps.reply.id}"),
        with(propose(), json!({"draft": "${org.other ?? steps.id}"})),
        close(),
    ]);
    let first = office.deliver("a");
    let other = office.run(&first).steps[1].outcome.clone().unwrap();
    office.org("other", json!(other.split('"').nth(1).unwrap()));
    assert_eq!(office.fate("b"), "refused: E_NO_SUCH_DRAFT");
    office.decide::<SendCancel>(ANA).unwrap();
    office.work();
    assert_eq!(
        (&*standing(&office.run(&first).run), office.case(&first).case.state),
        ("stopped: cancelled_by_person", CaseState::Open)
    );
}

#[test]
fn butlers_run_in_name_order_and_a_message_says_why_it_started_none() {
    let office = Office::new();
    let notes = |delivery: mailda::contract::response::Delivery| {
        office.node.call(MessageShow::new(delivery.message_id)).unwrap().notes.join(" ")
    };
    assert!(notes(office.deliver("a")).starts_with("No live Butler"));
    assert!(notes(office.deliver("a")).contains("arrived 2 times"));
    for (name, assignee) in [("second", BEN), ("first", ANA)] {
        office.publish(&with(butler([assign(assignee)]), json!({"metadata": {"name": name, "owner": "x"}})));
    }
    assert_eq!(office.deliver("b").runs.iter().map(standing).collect::<Vec<_>>(), ["finished", "refused: case_held"]);
    office.node.call(ButlerPause::new("first")).unwrap();
    assert!(notes(office.deliver("c")).starts_with("first started no run, because it was paused"));
}

#[test]
fn a_password_attempt_keeps_no_other_writer_waiting() {
    let office = Office::new();
    let node = &office.node;
    // An exclusive write would fail here, where it is begun inside a shared one.
    let attempt = node.host.store.write_shared(|_| Ok(node.sign_in_by_password(ANA, "a guess"))).unwrap();
    assert_eq!(code(attempt), "E_UNAUTHENTICATED");
}
