use super::*;

fn verdict(desk: &[Value], promise: Value) -> String {
    prove(&[desk, &[promise]].concat()).promises[0].verdict.to_string()
}

#[test]
fn a_screen_is_proved_only_if_it_catches_all_that_is_promised() {
    let screens = [
        (LEGAL, "proved"),
        ("event.text icontains 'law'", "proved"),
        ("lower(event.text) contains 'law'", "proved"),
        ("event.text contains 'law'", "broken"),
        (r"event.text matches '(?i)\b(lawyer|lawsuit)\b'", "broken"),
        ("event.new_text icontains 'law'", "broken"),
        ("truncate(event.text, 500) icontains 'law'", "broken"),
        ("event.subject icontains 'law'", "broken"),
    ];
    for (screen, wanted) in screens {
        assert_eq!(verdict(&screened_by(screen), promise(LEGAL, UNATTENDED)), wanted, "{screen}");
    }
}

#[test]
fn a_promise_about_a_mailbox_that_the_desk_lacks_is_refused() {
    for mailbox in [json!("hlep@example.com"), json!([HELP, "hlep@example.com"])] {
        let mistyped = with(promise(LEGAL, UNATTENDED), json!({"mailbox": mailbox}));
        let ran = mailda(saved(&[thanks(100), unattended("thanks"), mistyped]).path(), "prove .", "");
        let printed = ran.out + &ran.err;
        assert!(ran.exit == 1 && printed.contains("E_NO_SUCH_MAILBOX") && printed.contains("hlep@"), "{printed}");
    }
}

#[test]
fn an_amount_from_the_mail_is_bounded_exactly() {
    let refunds = |limit: u32| {
        let steps = json!([
            {"transform": {"as": "cents", "value": "${number(capture(event.subject, '([0-9]+) cents')) ?? 0}"}},
            {"if": format!("steps.cents > {limit}"), "then": [{"approval.request": {"title": "Pay?", "values": {}}}]},
            {"connector.call": {"connector": "shop", "operation": "refund", "target": {"number": "1"},
                "input": {"why.text": "${steps.cents}"}}},
        ]);
        [rule("refund", json!({"when": NEW}), steps)]
    };
    let bound = promise("true", "any(outcome.calls, not it.approved and it.with['why.text'] > 5000)");
    assert_eq!([5000, 5001].map(|limit| verdict(&refunds(limit), bound.clone())), ["proved", "broken"]);
}

#[test]
fn a_customer_may_have_any_record_and_an_example_stages_it() {
    let important = "event.customer.tier == 'gold' and event.customer.cases_in_30_days >= 3 and event.customer.owner";
    let screens = [
        ("event.customer.tier == 'gold'", "proved"),
        ("event.customer.company != null", "proved"),
        ("event.customer.cases_in_30_days > 3", "broken"),
        ("event.customer.open_cases > 1 or event.customer.language != 'de'", "broken"),
    ];
    for (screen, wanted) in screens {
        assert_eq!(verdict(&screened_by(screen), promise(important, UNATTENDED)), wanted, "{screen}");
    }
}

#[test]
fn each_target_and_each_rating_has_an_example() {
    let on = |event: &str, when: &str, screen: &str| {
        let desk = [rule("mark", json!({"event": event, "when": screen}), json!([{"label": "seen"}]))];
        let claim = json!({"mailbox": HELP, "event": event, "when": when, "always": "outcome.runs contains 'mark'"});
        verdict(&desk, document("Promise", "promised", claim))
    };
    for target in ["first_answer", "next_answer", "close"] {
        let is_it = format!("event.target == '{target}'");
        let verdicts = [&*is_it, &is_it.replace("==", "!=")].map(|screen| on("case.due", &is_it, screen));
        assert_eq!(verdicts, ["proved", "broken"], "{target}");
    }
    let screens = ["event.rating.score < 3", "event.rating.score < 2", "event.rating.comment == null"];
    let is_bad = "event.rating.score <= 2 and event.case.folder == 'inbox'";
    assert_eq!(screens.map(|it| on("case.rated", is_bad, it)), ["proved", "broken", "broken"]);
}

#[test]
fn what_a_label_or_routing_sets_off_belongs_to_the_outcome() {
    let tag = rule("tag", json!({"when": NEW}), json!([{"label": "money"}]));
    let on_label = json!({"event": "case.labeled", "when": "event.label == 'money'"});
    let desk = [tag, rule("move", on_label, json!([{"route": BILLING}]))];
    assert_eq!(verdict(&desk, promise(NEW, "outcome.mailbox != 'billing@example.com'")), "proved");
    assert_eq!(verdict(&desk, promise("true", "outcome.mailbox != 'billing@example.com'")), "broken");
}

#[test]
fn each_trigger_has_an_example_that_passes_as_a_test() {
    let events = [
        "mail.received",
        "mail.sent",
        "mail.bounced",
        "case.assigned",
        "case.closed",
        "case.reopened",
        "case.labeled",
        "case.routed",
        "case.idle",
        "case.due",
        "case.rated",
        "manual",
    ];
    let mut desk = Vec::new();
    for event in events {
        let (name, mut trigger) = (event.replace('.', "-"), json!({"event": event}));
        if event == "case.idle" {
            trigger = with(trigger, json!({"waitingOn": "us", "for": "4h"}));
        }
        desk.push(rule(&name, trigger, json!([{"case.note": "Seen."}])));
        let claim = json!({"mailbox": HELP, "event": event, "never": format!("outcome.runs contains '{name}'")});
        desk.push(document("Promise", &name, claim));
    }
    let folder = saved(&desk);
    let ran = mailda(folder.path(), "prove . --save", "");
    assert_eq!((ran.exit, ran.out.matches("BROKEN").count()), (1, events.len()), "{}{}", ran.out, ran.err);
    mailda(folder.path(), "prove . --save", "");
    let tested = mailda(folder.path(), "test", "");
    assert_eq!((tested.exit, tested.out.matches("breaks ").count()), (0, events.len()), "{}", tested.out);
}

#[test]
fn members_are_away_only_if_the_promise_says_so() {
    let desk = [rule("share", json!({"when": NEW}), json!([{"case.assign": {"assignee": "${['ana@example.com']}"}}]))];
    let owned = promise(NEW, "outcome.assignee == null");
    assert_eq!(verdict(&desk, owned.clone()), "proved");
    assert_eq!(verdict(&desk, with(owned, json!({"absences": true}))), "broken");
}

#[test]
fn a_butler_of_v1_is_followed_too() {
    let desk = [butler([draft("Hello"), propose()]), unattended("test")];
    assert_eq!(verdict(&desk, promise(LEGAL, UNATTENDED)), "broken");
    assert_eq!(verdict(&desk, promise("event.is_spam or event.is_automated", UNATTENDED)), "proved");
}

#[test]
fn the_cookbooks_keep_their_promises_and_draw_no_finding() {
    for folder in ["docs/examples", "docs/examples-with-services", "docs/examples-shop"] {
        let ran = mailda(&repository(""), &format!("prove {folder} --strict"), "");
        assert!(ran.exit == 0 && ran.out.starts_with("proved"), "{}{}", ran.out, ran.err);
    }
}

#[test]
fn the_readme_shows_what_prove_prints() {
    let readme = std::fs::read_to_string(repository("README.md")).unwrap();
    let ran = mailda(&repository(""), "prove docs/broken-desk", "");
    assert!(ran.exit == 1 && readme.contains(ran.out.split_once("\n\n").unwrap().0), "{}", ran.out);
}

#[test]
fn what_can_happen_on_a_node_and_is_hard_to_stage_is_still_not_ruled_out() {
    let on = |event: &str, when: &str, never: &str| with(promise(when, never), json!({"event": event}));
    let swap = rule(
        "swap",
        json!({"event": "case.labeled", "when": "event.label == 'a'"}),
        json!([{"label": {"remove": ["b"]}}]),
    );
    let take = rule("take", json!({"when": NEW}), json!([{"case.assign": "${butler['id']}"}]));
    let samples = [
        // A member adds both labels at once.
        (swap, on("case.labeled", "event.label == 'b' and not event.case.labels contains 'b'", "true")),
        (take, promise(&format!("event.case.assignee not in [null, '{ADMIN}', '{ANA}', '{BEN}']"), "true")),
        // It was sent to billing, before its case was routed here.
        (
            thanks(1),
            promise("event.from == 'help@example.com' and event.return_path == event.from", "not event.is_automated"),
        ),
    ];
    for (rule, promise) in samples {
        assert_ne!(verdict(&[rule], promise.clone()), "proved", "{promise}");
    }
}

#[test]
fn mail_that_cannot_be_read_has_an_example_too() {
    assert_eq!(verdict(&[thanks(1)], promise("event.parse_error", "length(outcome.replies) > 0")), "broken");
}

#[test]
fn a_second_label_that_is_added_with_the_first_can_change_its_outcome() {
    let on_label = |label: &str, member: &str| {
        let trigger = json!({"event": "case.labeled", "when": format!("event.label == '{label}'")});
        rule(label, trigger, json!([{"case.assign": member}]))
    };
    let when = "event.label == 'a' and event.case.state == 'open' and event.case.folder == 'inbox'";
    let claim = with(promise(when, &format!("outcome.assignee != '{ANA}'")), json!({"event": "case.labeled"}));
    assert_eq!(verdict(&[on_label("a", ANA)], claim.clone()), "proved");
    assert_eq!(verdict(&[on_label("a", ANA), on_label("b", BEN)], claim), "broken");
}

#[test]
fn closing_a_case_ends_its_silence_for_later_butlers() {
    let idle = |priority: u32| json!({"event": "case.idle", "waitingOn": "us", "for": "1d", "priority": priority});
    let desk = [rule("close", idle(1), json!([{"case.close": {}}])), rule("late", idle(2), json!([{"label": "a"}]))];
    let claim = with(promise("true", "not outcome.labels contains 'a'"), json!({"event": "case.idle"}));
    assert_eq!(verdict(&desk, claim), "broken");
}

#[test]
fn a_butler_with_several_events_is_followed_on_each() {
    let steps =
        json!([{"if": "event.routed_from == null", "then": [{"label": "direct"}], "else": [{"reply": "Moved."}]}]);
    let butler = rule("greeter", json!({"event": ["mail.received", "case.routed"]}), steps);
    let verdicts = ["mail.received", "case.routed"].map(|event| {
        let promise = with(promise("true", "length(outcome.replies) > 0"), json!({"event": event}));
        prove(&[butler.clone(), promise]).promises[0].verdict.to_string()
    });
    assert_eq!(verdicts, ["proved", "broken"]);
}
