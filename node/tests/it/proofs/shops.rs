//! What a shop's rules add: amounts, words, languages, hooks, teams and calls that are made once.

use super::*;

/// Each is `proved` or `broken`. A broken one has an example that the real engine has played.
fn verdicts<const N: usize>(desk: &[Value], promises: [Value; N]) -> [String; N] {
    promises.map(|promise| prove(&[desk, &[promise]].concat()).promises[0].verdict.to_string())
}

#[test]
fn a_list_of_words_is_followed_word_by_word() {
    let words = document("Values", "words", json!({"values": {"legal": ["Lawyer", "small claims"]}}));
    let desk = [screened_by("has_word(event.text, org.legal)"), vec![words]].concat();
    let whens = [r"event.text matches '(^| )small  claims!'", "event.text contains 'lawyer'"];
    assert_eq!(verdicts(&desk, whens.map(|when| promise(when, UNATTENDED))), ["proved", "broken"]);
}

#[test]
fn a_quotient_and_an_amount_are_bounded() {
    let steps = json!([{"if": "(cents(event.subject) ?? 9999) / 100 <= 50", "then": [{"label": "low"}]}]);
    let above = |cents| promise(&format!("(cents(event.subject) ?? 0) > {cents}"), "outcome.labels contains 'low'");
    let only_new = |mut promise: Value| {
        promise["when"] = format!("{NEW} and {}", promise["when"].as_str().unwrap()).into();
        promise
    };
    assert_eq!(verdicts(&[rule("a", json!({}), steps)], [5099, 4999].map(above).map(only_new)), ["proved", "broken"]);
}

#[test]
fn an_example_is_written_in_the_language_that_it_needs() {
    for language in ["de", "en", "es", "fr", "it", "nl", "pl", "pt", "sv"] {
        let when = format!("event.language == '{language}'");
        assert_eq!(
            verdicts(&[thanks(1), unattended("thanks")], [promise(&when, UNATTENDED)]),
            ["broken"],
            "{language}"
        );
    }
}

#[test]
fn only_a_thank_you_is_left_closed() {
    let desk = [rule("thanked", json!({"when": "event.is_thanks"}), json!(["case.stay_closed"]))];
    let whens = ["not event.is_thanks and not event.is_automated", "event.is_new_case", "not event.is_automated"];
    let promises = whens.map(|when| promise(when, "outcome.state == 'closed' and outcome.runs contains 'thanked'"));
    assert_eq!(verdicts(&desk, promises), ["proved", "proved", "broken"]);
}

#[test]
fn a_small_refund_is_proved_to_be_bounded_and_made_once() {
    let operations = json!({
        "order": {"method": "GET", "input": ["number"], "correspondent": "email", "trusted": ["id", "cents"]},
        "refund": {"method": "POST", "target": ["id", "cents"]},
    });
    let pay = document(
        "Connector",
        "chat",
        json!({"mailboxes": [HELP], "url": "https://x.example", "operations": operations}),
    );
    let call = |fields| json!({"connector.call": with(json!({"connector": "chat"}), fields)});
    let steps = json!([
        call(json!({"operation": "order", "input": {"number": "${event.subject}"}, "as": "order"})),
        {"if": "(steps.order.cents ?? 9999) <= 5000", "then": [call(json!({"operation": "refund",
            "target": {"id": "${steps.order.id}", "cents": "${steps.order.cents}"}, "once": "${steps.order.id}"}))]},
    ]);
    let never = |test| promise("true", &format!("any(outcome.calls, it.to == 'chat.refund' and {test})"));
    let promises = ["it.with.cents > 5000", "it.once == null", "it.with.cents > 4999"].map(never);
    assert_eq!(verdicts(&[pay, rule("refund", json!({}), steps)], promises), ["proved", "proved", "broken"]);
}

#[test]
fn a_payload_reaches_only_whom_it_is_about() {
    let hook = json!({"secret": "x", "find": {"field": "order", "by": "number"}, "correspondent": "order.email"});
    let chat = document("Connector", "chat", json!({"mailboxes": [HELP], "hooks": {"shipped": hook}}));
    let trigger = json!({"event": "hook", "connector": "chat", "hook": "shipped"});
    let mut tell = rule("tell", trigger, json!([{"reply": "By ${event.payload.carrier ?? 'post'}"}]));
    tell["capabilities"].as_array_mut().unwrap().push(json!({"action": "connector.use", "resource": "connector:chat"}));
    let promises =
        ["not event.is_about_requester", "true"].map(|when| with(promise(when, UNATTENDED), json!({"event": "hook"})));
    assert_eq!(verdicts(&[chat, tell, unattended("tell")], promises), ["proved", "broken"]);
}

#[test]
fn a_team_and_a_policy_on_a_label_are_followed() {
    let tag =
        rule("tag", json!({"when": LEGAL, "priority": 1}), json!([{"label": "legal"}, {"case.assign": "team:law"}]));
    let hold =
        document("Policy", "legal", json!({"apiVersion": "mailda/v1", "when": {"label": "legal"}, "outcome": "hold"}));
    let desk = [document("Team", "law", json!({"members": [BEN]})), tag, hold, thanks(2), unattended("thanks")];
    let legal = format!("{NEW} and {LEGAL}");
    let promises = [
        promise(&legal, UNATTENDED),
        promise(&legal, &format!("outcome.assignee != '{BEN}'")),
        promise(NEW, UNATTENDED),
    ];
    assert_eq!(verdicts(&desk, promises), ["proved", "proved", "broken"]);
}
