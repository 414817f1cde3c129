//! Several Butlers on one event.

use crate::support::*;
use mailda::contract::{RunState, request::*, response::Delivery};
use serde_json::{Value, json};

fn noting(name: &str, trigger: Value) -> Value {
    rule(
        name,
        trigger,
        json!([{"case.note": format!("{name} saw ${{join(event.case.labels, '+')}}")}, {"label": name}]),
    )
}

fn why(office: &Office, filed: &Delivery) -> String {
    office.node.call(MessageShow::new(filed.message_id)).unwrap().notes.join(" ")
}

#[test]
fn butlers_go_by_priority_and_then_by_name_and_each_sees_what_was_done() {
    let sleeper = rule("sleeper", json!({"priority": 1}), json!([{"wait": "1d"}]));
    let office = Office::ruled_by(&[
        noting("a", json!({})),
        noting("z", json!({"priority": 5})),
        noting("b", json!({})),
        sleeper,
        butler([close()]),
    ]);
    let filed = office.deliver("mira");
    assert_eq!(Vec::from_iter(filed.runs.iter().map(|run| &*run.butler)), ["sleeper", "z", "a", "b", "test"]);
    assert_eq!(office.notes(&filed), ["z saw", "a saw z", "b saw a+z"]);
    assert_eq!(filed.runs[4].state, RunState::Finished);
}

#[test]
fn handling_quarantine_and_routing_keep_later_butlers_from_starting() {
    for (step, because) in [
        (json!({"stop": {"reason": "x", "handled": true}}), "first had handled it"),
        (json!({"quarantine": "x"}), "the case was in quarantine"),
        (json!({"route": BILLING}), "the case had been routed"),
    ] {
        let office = Office::new().with_billing();
        office.apply(&[rule("first", json!({"priority": 1}), json!([step])), butler([draft("x"), propose()])]);
        let filed = office.deliver("mira");
        assert_eq!((filed.runs.len(), why(&office, &filed)), (1, format!("test started no run, because {because}.")));
    }
    let office = Office::ruled_by(&[rule("first", json!({"priority": 1}), json!([{"stop": "x"}])), butler([close()])]);
    assert_eq!(office.deliver("mira").runs.len(), 2);
}

#[test]
fn a_message_says_why_a_butler_did_not_start() {
    let office = Office::ruled_by(&[
        noting("a", json!({"when": "event.is_spam"})),
        noting("b", json!({})),
        noting("c", json!({})),
    ]);
    office.node.call(ButlerPause::new("b")).unwrap();
    office.revoke("c", "mailbox.content.read", HELP);
    let filed = office.deliver("mira");
    let said = why(&office, &filed);
    for words in [
        "a started no run, because its `when` was false: `event.is_spam`",
        "b started no run, because it was paused",
        "not been granted",
    ] {
        assert!(filed.runs.is_empty() && said.contains(words), "{said}");
    }
}

#[test]
fn a_condition_that_fails_makes_a_run_that_says_so_and_can_be_retried() {
    let office = Office::new();
    office.org("word", json!("x"));
    office.apply(&[noting("a", json!({"when": "event.subject != org.word"})), noting("b", json!({}))]);
    office.node.call(OrgUnset::new("word")).unwrap();
    let filed = office.deliver("mira");
    assert!(office.run(&filed).error.unwrap().what.starts_with("in `trigger`: `org.word`"));
    office.org("word", json!("x"));
    assert_eq!(office.node.call(RunRetry::new(filed.runs[0].id)).unwrap().state, RunState::Finished);
    assert_eq!(office.notes(&filed), ["b saw", "a saw"]);
}

#[test]
fn only_the_first_butlers_reply_is_unattended() {
    let names = ["first", "second"];
    let office = Office::ruled_by(&names.map(|name| rule(name, json!({}), json!([{"reply": name}]))));
    names.iter().for_each(|name| office.policy(name, json!({"actor": name}), "unattended", None));
    let sends = office.case(&office.deliver("mira")).sends;
    let shown = Vec::from_iter(
        sends.iter().map(|send| office.send(send.id).send).map(|send| (standing(&send), send.warnings.join(""))),
    );
    assert_eq!(shown[1], ("queued".into(), String::new()));
    assert!(
        shown[0].0.starts_with("awaiting") && shown[0].1.starts_with("Another Butler has already answered"),
        "{shown:?}"
    );
}

#[test]
fn turns_that_were_cut_short_go_on_where_they_stood() {
    let office = Office::ruled_by(&["a", "b", "c"].map(|name| noting(name, json!({}))));
    office.refuse("INSERT", "case_labels", "NEW.name = 'b'");
    let filed = office.deliver("mira");
    assert_eq!(office.notes(&filed), ["a saw", "b saw a"]);
    office.relent("case_labels");
    let office = office.reopen();
    office.after(HOUR);
    assert_eq!(office.notes(&filed), ["a saw", "b saw a", "c saw a+b"]);
    assert_eq!(office.database().column("SELECT kind FROM jobs WHERE kind IN ('turns', 'run')"), [""; 0]);
}

#[test]
fn a_journal_holds_the_text_only_for_a_butler_that_reads_it() {
    let bytes = |text: &str| {
        let office = Office::ruled_by(&[rule("a", json!({}), json!([{"if": text, "then": ["archive"]}]))]);
        office.receive("mira", "", &"word ".repeat(10_000));
        office.database().column("SELECT CAST(max(length(ciphertext)) AS TEXT) FROM journal")[0].parse::<u64>().unwrap()
    };
    assert!(bytes("event.subject") < 5000 && bytes("event.text") > 50_000);
}

#[test]
fn a_folder_is_backtested_against_the_live_desk() {
    let office = Office::ruled_by(&[noting("a", json!({}))]);
    let filed = ["mira", "noor"].map(|key| office.deliver(key));
    let spam =
        rule("spam", json!({"priority": 1, "when": "event.from == 'noor@example.org'"}), json!([{"quarantine": "x"}]));
    let tried = office.call::<DeskBacktest>(json!({"documents": as_files(&[spam])}));
    let [difference] = &tried.differences[..] else { panic!("{tried:?}") };
    assert_eq!((tried.messages, difference.message_id), (2, filed[1].message_id));
    assert_eq!([&difference.live, &difference.draft].map(|side| side.as_ref().unwrap().runs.join(" ")), ["a", "spam"]);
}

#[test]
fn a_server_takes_the_same_turns_whether_or_not_they_are_light_enough_for_its_writer() {
    let dear = ["event.text contains 'absent'"; 40].join(" or ");
    let office = Office::ruled_by(&[
        noting("a", json!({"when": format!("{dear} or event.subject == 'light'")})),
        rule("b", json!({"when": "event.subject == 'busy'"}), json!(vec![json!({"case.note": "busy"}); 20])),
        noting("c", json!({})),
    ]);
    let server = office.serve("");
    let mut client = Client::greeting(&server.lmtp, "LHLO");
    let busy = [&["busy"; 20][..], &["c saw"]].concat();

    let letters: [(&str, usize, &[&str]); 4] = [
        ("light", 1, &["a saw", "c saw a"]),
        ("busy", 1, &busy),
        ("dear", 15_000, &["c saw"]),
        ("light", 40_000, &["a saw", "c saw a"]),
    ];
    for (subject, lines, notes) in letters {
        client.begin("mira");
        assert_eq!(client.say(format!("Subject: {subject}\r\n\r\n{}.\r\n", "a line\r\n".repeat(lines)), 1), [250]);
        office.await_filing();
        let id = office.node.call(CaseList::new()).unwrap().items[0].id;
        let case = || office.node.call(CaseShow::new(id)).unwrap();
        eventually("the last has had its turn", || case().case.labels.contains(&"c".into()));
        assert_eq!(Vec::from_iter(case().notes.iter().map(|note| note.text.as_str())), notes);
        let message = office.node.call(MessageList::new()).unwrap().items[0].id;
        let passed_over = office.node.call(MessageShow::new(message)).unwrap().notes;
        assert_eq!(passed_over.len(), if subject == "dear" { 2 } else { 1 }, "{subject}");
    }
}
