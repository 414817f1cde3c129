use super::*;
use mailda::contract::request::{Apply, DeskBacktest};

/// The verdict, and then each difference.
fn compared(old: &[Value], new: &[Value]) -> String {
    let mut options = ProveOptions::default();
    options.against = Some(files(old));
    let against = mailda::prove(&files(new), &options).unwrap().against.unwrap();
    against.differences.iter().fold(against.verdict.to_string(), |words, it| format!("{words}: {}", it.what))
}

#[test]
fn a_rewrite_is_the_same_and_each_real_change_is_put_in_words() {
    let one = |when: &str, steps: Value| vec![rule("one", json!({"when": when}), steps)];
    let waits = |span: &str| one(NEW, json!([{"wait": span}, {"reply": "Hello."}]));
    let closes = |span: &str| one(NEW, json!([{"wait": span}, {"case.close": {}}]));
    let label = json!([{"label": "a"}]);
    let changes = [
        (one(LEGAL, label.clone()), one("event.text matches '(?i)law(yer|suit)'", label.clone()), "same"),
        (one(LEGAL, label.clone()), one("event.text matches '(?i)lawyer'", label), "no longer has the label `a`"),
        (vec![thanks(1)], one(NEW, json!([{"reply": "Thank you."}])), "same"),
        (
            one(NEW, json!([{"reply": "Thank you."}])),
            one(NEW, json!([{"reply": "Thank you!"}])),
            "`…you!` instead of `…you.`",
        ),
        (vec![thanks(1)], vec![thanks(1), unattended("thanks")], "leaves unattended, where it waited"),
        (vec![thanks(1)], vec![], "the reply of `thanks` is no longer made"),
        (closes("2d"), closes("3d"), "`one` changes the case after 3d instead of 2d"),
        (waits("2d"), waits("3d"), "comes at another time"),
        (one(NEW, json!([refund("1")])), one(NEW, json!([refund("2")])), "the call of `one` has the parameters"),
    ];
    for (old, new, wanted) in changes {
        let said = compared(&old, &new);
        assert!(said.contains(wanted), "{wanted} is not in {said}");
    }
}

#[test]
fn a_dry_run_compares_with_what_is_live() {
    let office = Office::ruled_by(&screened_by(LEGAL));
    let narrower = as_files(&screened_by("event.text icontains 'lawyer'"));
    let applied = office.call::<Apply>(json!({"documents": narrower, "dryRun": true}));
    let differences = applied.proof.unwrap().against.unwrap().differences;
    assert!(differences.iter().any(|it| it.example.eml.contains("lawsuit") && it.what.contains("one reply more")));
}

#[test]
fn a_backtest_covers_each_mailbox_and_names_the_rules_that_no_mail_reached() {
    let in_billing = |label: &str| {
        let text = rule("sort", json!({}), json!([{"label": label}])).to_string().replace(HELP, BILLING);
        serde_json::from_str::<Value>(&text).unwrap()
    };
    let rare = |label: &str| rule("rare", json!({"when": LEGAL}), json!([{"label": label}]));
    let office = Office::new().with_billing();
    office.apply(&[thanks(1), rare("a"), in_billing("a")]);
    office.deliver("a");
    office.node.deliver(MIRA, BILLING, letter("b")).unwrap();
    let backtest = office.call::<DeskBacktest>(json!({"documents": as_files(&[rare("b"), in_billing("b")])}));
    assert_eq!((backtest.messages, backtest.differences.len(), backtest.unreached), (2, 1, vec!["rare".into()]));
}

#[test]
fn a_backtest_gives_a_call_the_answer_that_it_really_got() {
    let site = TestSite::answering(&[(200, r#"{"cents": 700}"#)]);
    let limited = |cents: u32| {
        let branch = json!({"if": format!("steps.answer.cents > {cents}"), "then": [{"label": "large"}]});
        rule("test", json!({}), json!([look_up(), branch]))
    };
    let office = Office::ruled_by(&[shop(&site.url), limited(50)]);
    office.settle("Order", "7");
    let differences =
        |cents| office.call::<DeskBacktest>(json!({"documents": as_files(&[limited(cents)])})).differences;
    assert_eq!((differences(5000).len(), differences(60).len(), site.count()), (1, 0, 1));
}

#[test]
fn no_change_to_a_mailbox_hides_a_difference() {
    let verdict = |desks: [(Value, Value); 2]| {
        let [old, new] = desks.map(|(keys, rule)| {
            serde_json::from_value::<Vec<SourceFile>>(as_files(&[document("Mailbox", HELP, keys), rule])).unwrap()
        });
        let mut options = ProveOptions::default();
        options.against = Some(old);
        mailda::prove(&new, &options).unwrap().against.unwrap().verdict.to_string()
    };
    let tiers = |of: Value| json!({"fields": {"tier": {"type": "choice", "of": of}}});
    let for_gold =
        |text: &str| rule("a", json!({"when": "event.case.fields['tier'] == 'gold'"}), json!([{"case.note": text}]));
    assert_eq!(
        verdict([(tiers(json!(["gold"])), for_gold("A")), (tiers(json!(["gold", "b"])), for_gold("B"))]),
        "differs"
    );
    let closing = |member: &str, text: &str| {
        (json!({"members": [member]}), rule("a", json!({"event": "case.closed"}), json!([{"case.note": text}])))
    };
    assert_ne!(verdict([closing(ANA, "A"), closing(BEN, "B")]), "same");
    let open = |day: &str| {
        let steps = json!([{"wait": {"for": "8h", "working": true}}, {"case.note": "Late."}]);
        (json!({"hours": {"time_zone": "UTC", "weekly": {day: ["09:00-17:00"]}}}), rule("a", json!({}), steps))
    };
    assert_ne!(verdict([open("mon"), open("tue")]), "same");
    let from = |sender: &str| (json!({"aliases": ["hello@example.com"], "sender": sender}), thanks(1));
    assert_eq!(verdict([from(HELP), from("hello@example.com")]), "differs");
}

#[test]
fn a_new_mailbox_is_compared_even_if_its_name_ends_as_a_test_files_does() {
    let desk = [document("Mailbox", HELP, json!({"members": [ADMIN]})), thanks(100)];
    let documents: Value = serde_json::from_str(&as_files(&desk).to_string().replace(HELP, "help@oak.test")).unwrap();
    let applied = Office::new().call::<Apply>(json!({"documents": documents, "dryRun": true, "grant": true}));
    assert_eq!(applied.proof.unwrap().against.unwrap().verdict.as_str(), "differs");
}
