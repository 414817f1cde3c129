//! The prices are ceilings: each is measured through the real meter, and no checked Butler spends more than predicted.

use crate::support::*;
use mailda::{
    Format, Node,
    contract::{RunState, request::*},
};
use proptest::prelude::*;
use serde_json::{Value, json};

/// What the last of `nodes` spends, as the difference that it makes to a whole run.
fn spent_by_last(nodes: &[Value], prepare: fn(&Office)) -> u64 {
    let spent = |nodes: &[Value]| {
        let office = Office::new();
        office.config("notify_from", "mailda@example.com");
        office.org("earlier", json!(office.deliver("earlier").message_id));
        office.publish(&butler([&[lookup("message")], nodes].concat()));
        prepare(&office);
        let run = office.run(&office.deliver("a"));
        assert!(matches!(run.run.state, RunState::Finished | RunState::Waiting | RunState::Stopped), "{run:?}");
        run.cost_spent
    };
    spent(nodes) - spent(&nodes[..nodes.len() - 1])
}

fn both_derived_conditions(office: &Office, outcome: &str) {
    office.policy(
        "derived",
        json!({"actor": "test", "is_reply": true, "recipient_external": true, "org_daily_volume_min": 0}),
        outcome,
        None,
    );
}

#[test]
fn each_node_stays_within_its_price() {
    let plainly: fn(&Office) = |_| ();
    let approval: fn(&Office) = |office| {
        office.grant(ANA, "approval.decide", HELP);
        both_derived_conditions(office, "require_approval");
    };
    let mut rows = vec![
        (
            "`case.assign` of a list, over a holder".to_string(),
            spent_by_last(
                &[assign(ADMIN), lookup("case"), assign("${['ana@example.com', 'ben@example.com']}")],
                plainly,
            ),
            8,
        ),
        ("`case.close`".into(), spent_by_last(&[close()], plainly), 3),
        (
            "`draft` under another parent".into(),
            spent_by_last(&[with(draft("x"), json!({"inReplyTo": "${org.earlier}"}))], plainly),
            10,
        ),
        ("`mail.send.propose`, for approval".into(), spent_by_last(&[draft("x"), propose()], approval), 20),
        (
            "`mail.send.propose`, unattended".into(),
            spent_by_last(&[draft("x"), propose()], |office| both_derived_conditions(office, "unattended")),
            20,
        ),
    ];
    for entity in ["message", "conversation", "case", "mailbox", "draft"] {
        rows.push((format!("`lookup` of a {entity}"), spent_by_last(&[draft("x"), lookup(entity)], plainly), 4));
    }
    let free = [
        json!({"type": "guard", "when": "true"}),
        foreach("${[1]}", 1, "body"),
        with(foreach("${[1]}", 1, "body"), json!({"type": "map", "collectAs": "x"})),
        json!({"type": "join"}),
        json!({"type": "validate", "value": "x", "schema": {}}),
        with(wait(1), json!({"next": "pick"})),
        json!({"id": "pick", "type": "switch", "on": "1", "cases": [{"equals": "1", "next": "halt"}]}),
        with(bind("x", "x"), json!({"id": "body"})),
        json!({"id": "halt", "type": "stop", "reason": "x"}),
    ];
    let office = Office::running(free);
    let delivery = office.deliver("a");
    office.after(MINUTE);
    let run = office.run(&delivery);
    assert_eq!(run.steps.iter().map(|step| &step.kind).collect::<std::collections::BTreeSet<_>>().len(), 9);
    rows.push(("the nine other kinds".into(), run.cost_spent, 0));

    require_within_prices("butler-step-cost", rows);
}

/// Each row is a name, what it spent and its price. They are written into the receipt.
fn require_within_prices(receipt: &str, rows: Vec<(String, u64, u64)>) {
    let mut table = "| Node | Measured | Price |\n|---|---|---|\n".to_string();
    for (name, measured, price) in rows {
        assert!(measured <= price && (measured > 0) == (price > 0), "{name} spent {measured} of {price}");
        table += &format!("| {name} | {measured} | {price} |\n");
    }
    let receipt = repository(&format!("docs/receipts/{receipt}.md"));
    let page = std::fs::read_to_string(&receipt).unwrap();
    let (start, end) = (page.find("<!-- generated -->").unwrap(), page.find("<!-- /generated -->").unwrap());
    expect_test::expect_file![receipt].assert_eq(&format!(
        "{}<!-- generated -->\n{table}{}",
        &page[..start],
        &page[end..]
    ));
}

#[test]
fn a_runs_own_figure_is_what_the_meter_saw() {
    let office = Office::new();
    let [one, two] = [1, 2].map(|count| {
        office.publish(&butler(vec![lookup("case"); count]));
        let before = office.node.subrequests();
        let delivery = office.deliver(&count.to_string());
        (office.node.subrequests() - before, office.run(&delivery).cost_spent)
    });
    // The first run also reads the `org` values, which are then kept.
    assert_eq!(two.0 + 1 - one.0, two.1 - one.1);
}

#[test]
fn an_authority_check_stays_within_its_budget() {
    let office = Office::running([draft("x")]);
    office.revoke(ADMIN, "send.propose", HELP);
    let run = office.run(&office.deliver("a"));
    let journal_row = 1;
    assert_eq!((&*standing(&run.run), run.cost_spent - journal_row), ("refused: sponsor_lacks_it", 1));
    assert!(run.cost_spent - journal_row <= budgets::AUTHZ_CHECK_MAX_QUERIES.value());
}

#[test]
fn a_send_to_fifty_costs_what_one_costs() {
    let office = Office::new();
    office.policy("outside", json!({"recipient_external": true}), "hold", None);
    let [one, fifty] = [1, 50].map(|count| {
        let before = office.node.subrequests();
        office.compose(json!({"to": (0..count).map(|n| format!("{n}@example.org")).collect::<Vec<_>>()}));
        office.node.subrequests() - before
    });
    assert_eq!(one, fifty);
}

/// Edges lead only forward, to any later node, so loops share bodies and run into one another.
fn tangle() -> impl Strategy<Value = Vec<Value>> {
    prop::collection::vec((0..7_u8, 1..4_usize, 1..4_usize, 1..4_u64), 2..12).prop_map(|specs| {
        let count = specs.len();
        let node = |(index, (kind, first, second, bound)): (usize, (u8, usize, usize, u64))| {
            let edge = |step: usize| (index + step < count).then(|| format!("n{}", index + step));
            let items = format!("${{{:?}}}", vec![0; bound as usize]);
            let node = match (kind, edge(second)) {
                (0..=2, Some(body)) => with(foreach(&items, bound, &body), json!({"next": edge(first)})),
                (3, otherwise) => json!({"type": "guard", "when": format!("{bound} > 1"), "then": edge(first),
                    "otherwise": otherwise}),
                (4, _) => with(lookup("case"), json!({"next": edge(first)})),
                _ => with(close(), json!({"next": edge(first)})),
            };
            with(node, json!({"id": format!("n{index}")}))
        };
        specs.into_iter().enumerate().map(node).collect()
    })
}

proptest! {
    #![proptest_config(seeded(150))]

    /// `case.close` and a `lookup` of a case spend exactly their prices, so an undercount has no slack to hide in.
    #[test]
    fn no_tangle_of_loops_spends_more_than_predicted(nodes in tangle()) {
        let source = butler(nodes).to_string();
        let checked = mailda::butler_ast::check(&source, Format::Json);
        // Proptest fails if too many are set aside, so the test cannot pass on none.
        prop_assume!(checked.is_ok());
        let checked = checked.unwrap();
        let bill = checked.bill();
        prop_assert_eq!(bill.nodes.iter().map(|node| node.total).sum::<u64>(), bill.total);
        prop_assert_eq!(bill.outside + bill.loops.iter().map(|part| part.total).sum::<u64>(), bill.total);

        let node = Node::in_memory(ADMIN)?;
        node.call(serde_json::from_value::<MailboxAdd>(json!({"address": HELP, "members": [ADMIN]}))?)?;
        node.call(ButlerDraft::new(source))?;
        node.call(serde_json::from_value::<ButlerPublish>(json!({"name": "test", "grant": true}))?)?;
        let run = node.call(RunShow::new(node.deliver("a@example.org", HELP, letter("a"))?.runs[0].id))?;
        prop_assert_eq!(run.run.state, RunState::Finished);
        prop_assert!(run.cost_spent <= bill.total);
    }
}

fn run_on_a_closed_case(office: &Office) -> mailda::contract::response::RunDetail {
    let first = office.deliver("mira");
    office.call::<CaseClose>(json!({"id": first.case_id, "take": true}));
    office.run(&office.follow_up("mira"))
}

/// The same for the last of some steps, on a case that has something of everything, and with listeners to every event.
fn spent_by_last_step(last: &Value) -> u64 {
    let is_on_a_closed_case = last.get("case.stay_closed").is_some();
    let spent = |last: Option<&Value>| {
        let office = Office::new()
            .with_billing()
            .with_profile(json!({"fields": {"a": {"type": "text"}, "b": {"type": "text"}}}));
        office.config("notify_from", "mailda@example.com");
        let before = [
            json!({"label": ["a", "b"]}),
            json!({"case.upsert": {"fields": {"a": "x", "b": "x"}}}),
            json!({"case.task": {"title": "x", "due": "1d"}}),
            json!({"case.note": "x"}),
            json!({"case.assign": ADMIN}),
            json!({"reply": "x"}),
            json!({"reply": "y"}),
            json!({"draft": {"body": "x", "as": "x"}}),
        ];
        let listener = |event: &str| rule(event, json!({"event": event, "when": "false"}), json!(["archive"]));
        let template = document("Template", "t", json!({"mailboxes": [HELP], "body": "${event.text}"}));
        let billing = document("Mailbox", BILLING, json!({"fields": {"a": {"type": "text"}, "b": {"type": "text"}}}));
        let down = TestSite::answering(&[(503, "")]);
        office.apply(&[
            accounts(),
            shop(&down.url),
            small_model(&down.url),
            template,
            document("Sorter", "faq", json!({"mailboxes": [HELP], "templates": ["t"]})),
            billing,
            listener("case.labeled"),
            listener("case.assigned"),
            rule("test", json!({}), before.iter().chain(last).cloned().collect()),
        ]);
        office.grant(ANA, "approval.decide", HELP);
        both_derived_conditions(&office, "require_approval");
        let run = if is_on_a_closed_case { run_on_a_closed_case(&office) } else { office.settle("x", "x") };
        assert!(
            run.run.state == RunState::Finished || run.run.reason.as_deref() == Some("approval_awaiting"),
            "{run:?}"
        );
        run.cost_spent
    };
    spent(Some(last)) - spent(None)
}

#[test]
fn each_node_of_v2_stays_within_its_price() {
    let ask = |kind, fields| optional(crate::butlers::models::ask(kind, fields));
    let steps = [
        json!({"label": {"add": ["c", "d"], "remove": ["a", "b"]}}),
        json!({"case.note": {"text": "x", "notify": [ANA, BEN]}}),
        json!({"case.task": {"title": "x", "assignee": ANA, "due": "1d"}}),
        json!({"case.upsert": {"fields": {"a": "y", "b": "${''}"}}}),
        json!({"archive": {}}),
        json!({"quarantine": "x"}),
        json!({"route": BILLING}),
        json!({"template.render": {"template": "t@1", "as": "y"}}),
        json!({"lookup": {"entity": "case", "as": "y"}}),
        json!({"case.assign": {"assignee": "${['ana@example.com', 'ben@example.com']}", "by": "turn"}}),
        json!({"draft": {"body": "x", "cc": ["accounts", "accounts"], "as": "y"}}),
        json!({"mail.forward": "accounts"}),
        json!({"connector.call": with(optional(refund("7"))["connector.call"].take(), json!({"once": "7"}))}),
        json!({"approval.request": "x"}),
        json!({"sort": "faq"}),
        json!({"sorter.draft": {"sorter": "faq", "template": "t", "as": "y"}}),
        ask("classify", json!({"labels": {"a": "x", "b": "x"}})),
        ask("extract", json!({"schema": {}})),
        ask("summarize", json!({})),
        ask("draft", json!({"instructions": "x"})),
        ask("evaluate", json!({"criteria": "x"})),
        json!({"case.snooze": {"until": "2027-01-01", "working": true}}),
        json!({"wait.until": "2026-03-02 10:30"}),
        json!({"case.stay_closed": {}}),
        json!({"case.unassign": {}}),
        json!({"case.close": {}}),
        json!({"mail.send.propose": {"draft": "${steps.x}", "wait": false}}),
    ];
    let kind_of =
        |step: &Value| mailda::butler_ast::v2::KINDS.iter().find(|kind| step.get(kind.name).is_some()).unwrap();
    let unmeasured = mailda::butler_ast::v2::KINDS
        .iter()
        .filter(|kind| kind.price.is_some() && steps.iter().all(|step| kind_of(step).name != kind.name));
    assert_eq!(Vec::from_iter(unmeasured.map(|kind| kind.name)), [""; 0]);
    let row =
        |step| (format!("`{}`", kind_of(step).name), spent_by_last_step(step), kind_of(step).price.unwrap().value());
    require_within_prices("butler-v2-step-cost", steps.iter().map(row).collect());
}
