//! What starts a run, besides arriving mail.

use crate::support::*;
use mailda::contract::{request::*, response::Delivery};
use serde_json::{Value, json};

fn noting(event: &str, text: &str) -> Value {
    rule(event, json!({"event": event}), json!([{"case.note": text}]))
}

fn idle(name: &str, side: &str, span: &str, steps: Value) -> Value {
    rule(name, json!({"event": "case.idle", "waitingOn": side, "for": span}), steps)
}

fn answer(office: &Office, filed: &Delivery, to: &str) {
    office.compose(json!({"caseId": filed.case_id, "to": [to]}));
    office.work();
}

#[test]
fn each_event_of_a_case_says_who_did_what() {
    let office = Office::ruled_by(&[
        noting("case.assigned", "assigned by ${event.actor ?? 'mail'} ${event.by_butler}"),
        noting("case.labeled", "${event.label} by ${event.actor}"),
        noting("case.closed", "closed by ${event.actor}"),
        noting("case.reopened", "reopened by ${event.actor ?? 'mail'}"),
        noting("mail.sent", "sent by ${event.actor ?? 'nobody'}"),
        rule("giver", json!({"when": "event.is_new_case"}), json!([{"case.assign": ANA}])),
    ]);
    let filed = office.deliver("mira");
    office.call::<CaseLabel>(json!({"id": filed.case_id, "add": ["B", "a"]}));
    answer(&office, &filed, "supplier@example.net");
    answer(&office, &filed, MIRA);
    office.call::<CaseClose>(json!({"id": filed.case_id, "take": true}));
    office.follow_up("mira");
    office.work();
    let sender = office.last_send().send.author;
    let wanted = [
        "assigned by giver true",
        &format!("a by {ADMIN}"),
        &format!("b by {ADMIN}"),
        &format!("sent by {sender}"),
        &format!("closed by {ADMIN}"),
        "reopened by mail",
    ];
    assert_eq!(office.notes(&filed), wanted);
}

#[test]
fn routing_starts_the_other_mailboxs_butlers_and_is_no_closing() {
    let office = Office::new().with_billing();
    let mut arrival = noting("case.routed", "from ${event.routed_from}: ${event.text}");
    arrival = serde_json::from_str(&arrival.to_string().replace(HELP, BILLING)).unwrap();
    office.apply(&[
        arrival,
        noting("case.closed", "closed"),
        rule("router", json!({}), json!([{"route": BILLING}, "archive"])),
    ]);
    let filed = office.receive("mira", "", "Hello");
    office.work();
    let old = office.case(&filed);
    let new = office.node.call(CaseShow::new(old.case.routed_to.unwrap())).unwrap();
    assert_eq!(
        (old.notes.len(), &*new.notes[0].text, standing(&office.run(&filed).run)),
        (0, "from help@example.com: Hello", "finished".into())
    );
}

#[test]
fn a_butler_does_not_answer_the_failure_of_its_own_answer() {
    let office = Office::ruled_by(&[rule(
        "test",
        json!({"event": "mail.bounced"}),
        json!([{"case.note": "${event.reason}"}, {"reply": "Again."}]),
    )])
    .unattended();
    office.post.answers.lock().extend([(); 3].map(|()| mailda::Handover::Rejected("550 no".into())));
    let filed = office.deliver("mira");
    answer(&office, &filed, MIRA);
    office.after(DAY);
    assert_eq!((office.notes(&filed), office.offered().len()), (vec!["relay_rejected".into()], 2));
    assert_eq!(office.case(&filed).passed_over[0].why, "its own run had led to this");
}

#[test]
fn butlers_that_set_each_other_off_come_to_an_end() {
    let relabel = |n| {
        rule(
            &format!("b{n}"),
            json!({"event": "case.labeled"}),
            json!([{"label": format!("l{n}")}, {"label": {"remove": format!("l{n}")}}]),
        )
    };
    for (butlers, runs) in [(2, 4), (7, 7 * (1 + budgets::ENGINE_MAX_RUNS_PER_CAUSE.value()))] {
        let office = Office::ruled_by(&Vec::from_iter((0..butlers).map(relabel)));
        office.call::<CaseLabel>(json!({"id": office.deliver("mira").case_id, "add": ["go"]}));
        assert_eq!(office.node.work().unwrap().runs, runs);
    }
}

#[test]
fn a_silence_starts_each_butler_once_and_only_people_begin_or_end_one() {
    let office = Office::new();
    let before = office.deliver("before");
    office.after(MINUTE);
    office.apply(&[
        idle("late", "us", "1h", json!([{"case.note": "late"}, {"reply": "Sorry."}])),
        idle("quiet", "them", "1d", json!([{"case.note": "quiet"}, {"reply": "Hello?"}])),
        idle("gone", "them", "3d", json!([{"case.note": "gone"}, {"reply": "Bye."}])),
    ]);
    ["late", "quiet", "gone"].iter().for_each(|name| office.policy(name, json!({"actor": name}), "unattended", None));
    let filed = office.deliver("mira");
    let mut seen = Vec::new();
    let mut after = |time| {
        office.after(time);
        seen.push(office.notes(&filed).len());
    };
    after(HOUR - MINUTE);
    office.follow_up("mira");
    after(MINUTE);
    after(DAY * 9);
    answer(&office, &filed, MIRA);
    [DAY - MINUTE, MINUTE, DAY, DAY, DAY * 30].into_iter().for_each(&mut after);
    office.follow_up("mira");
    after(HOUR);
    assert_eq!(seen, [0, 1, 1, 1, 2, 2, 3, 3, 4]);
    assert_eq!(
        (office.notes(&filed).join(" "), office.notes(&before).len(), office.offered().len()),
        ("late quiet gone late".into(), 0, 5)
    );
}

#[test]
fn a_silence_counts_only_in_the_inbox_and_a_new_version_does_not_repeat_it() {
    let office = Office::ruled_by(&[idle("late", "us", "1h", json!([{"case.note": "late"}]))]);
    let [closed, archived, snoozed] = ["a", "b", "c"].map(|key| office.deliver(key));
    office.call::<CaseClose>(json!({"id": closed.case_id}));
    office.call::<CaseArchive>(json!({"id": archived.case_id}));
    office.call::<CaseSnooze>(json!({"id": snoozed.case_id, "until": "2d"}));
    let counts = |time| {
        office.after(time);
        [&closed, &archived, &snoozed].map(|filed| office.notes(filed).len())
    };
    assert_eq!([counts(DAY), counts(DAY)], [[0, 0, 0], [0, 0, 1]]);
    office.apply(&[idle("late", "us", "2h", json!([{"case.note": "late"}]))]);
    office.follow_up("c");
    assert_eq!(counts(DAY), [0, 0, 1]);
}

#[test]
fn two_mailboxes_do_not_hand_one_silence_back_and_forth() {
    let office = Office::new().with_billing();
    let there = idle("there", "us", "1h", json!([{"route": BILLING}]));
    let back =
        there.to_string().replace("there", "back").replace(HELP, "?").replace(BILLING, HELP).replace('?', BILLING);
    office.apply(&[there, serde_json::from_str(&back).unwrap()]);
    office.deliver("mira");
    office.after(DAY);
    assert_eq!(office.node.call(RunList::new()).unwrap().items.len(), 2);
}

#[test]
fn a_member_runs_a_manual_butler_on_a_case_that_they_work() {
    let button = rule(
        "button",
        json!({"event": "manual", "when": "event.case.state != 'closed'"}),
        json!([{"reply": "From ${event.actor}"}]),
    );
    let office = Office::ruled_by(&[button, noting("case.closed", "x")]).with_billing();
    let filed = office.deliver("mira");
    office.receive("courier", "In-Reply-To: <mira@example.org>\n", "On its way");
    let run = |user, name, case| office.attempt::<ButlerRun>(user, json!({"name": name, "caseId": case}));
    assert_eq!(office.case(&filed).manual_butlers, ["button"]);
    assert_eq!(
        [code(run("clerk@example.com", "button", filed.case_id)), code(run(ANA, "case.closed", filed.case_id))],
        ["E_NO_SUCH_CASE", "E_NO_SUCH_BUTLER"]
    );
    let ran = run(ANA, "button", filed.case_id).unwrap();
    assert_eq!(
        (&*ran.trigger, ran.message_id, office.last_send().send.to),
        ("manual", Some(filed.message_id), vec![MIRA.into()])
    );

    let unasked = office.send(office.compose(json!({"to": ["new@example.net"]})).id).case_id;
    assert_eq!(standing(&run(ANA, "button", unasked).unwrap()), "refused: no_message");
    office.call::<CaseClose>(json!({"id": filed.case_id}));
    assert_eq!(code(run(ANA, "button", filed.case_id)), "E_NO_RUN");
}

#[test]
fn merging_repeats_no_silence_and_drops_the_events_of_the_case_that_is_gone() {
    let office =
        Office::ruled_by(&[idle("late", "us", "1h", json!([{"case.note": "late"}])), noting("case.closed", "closed")]);
    let [older, newer] = ["older", "newer"].map(|key| {
        office.after(MINUTE);
        office.deliver(key)
    });
    office.after(DAY);
    office.call::<CaseClose>(json!({"id": older.case_id}));
    office.call::<CaseMerge>(json!({"id": older.case_id, "into": newer.case_id}));
    office.after(DAY);
    assert_eq!(office.notes(&newer), ["late", "late"]);
}

#[test]
fn a_paused_butler_catches_up_on_silences_when_it_is_resumed() {
    let office = Office::ruled_by(&[idle("late", "us", "1h", json!([{"case.note": "late"}]))]);
    office.node.call(ButlerPause::new("late")).unwrap();
    let filed = office.deliver("mira");
    office.after(DAY);
    let while_paused = office.notes(&filed).len();
    office.node.call(ButlerResume::new("late")).unwrap();
    office.work();
    assert_eq!((while_paused, office.notes(&filed).len()), (0, 1));
}

#[test]
fn an_answer_that_is_cancelled_after_routing_leaves_the_new_case_unanswered() {
    let office = Office::new().with_billing();
    let filed = office.deliver("mira");
    let send = office.compose(json!({"caseId": filed.case_id, "to": [MIRA]}));
    office.call::<CaseRoute>(json!({"id": filed.case_id, "mailbox": BILLING}));
    office.node.call(SendCancel::new(vec![send.id])).unwrap();
    let new = office.node.call(CaseShow::new(office.case(&filed).case.routed_to.unwrap())).unwrap();
    assert_eq!(new.case.waiting_on.as_str(), "us");
}

#[test]
fn a_butler_starts_on_each_event_of_a_list_and_has_null_for_what_that_one_does_not_add() {
    let on = |events: Value, note: &str| rule("test", json!({"event": events}), json!([{"case.note": note}]));
    let note = "${event.routed_from ?? 'nowhere'} ${event.label ?? '-'} ${event.by_butler ?? '-'}";
    let office = Office::new().with_billing();
    office.apply(&[on(json!(["mail.received", "case.routed", "case.labeled"]), note)]);
    let arrived = office.deliver("a");
    office.call::<CaseLabel>(json!({"id": arrived.case_id, "add": ["vip"]}));
    let elsewhere = office.node.deliver(MIRA, BILLING, letter("b")).unwrap();
    let routed = office.node.call(CaseRoute::new(elsewhere.case_id, HELP)).unwrap().id;
    office.work();
    assert_eq!(office.notes(&arrived), ["nowhere - -", "nowhere vip false"]);
    assert_eq!(office.node.call(CaseShow::new(routed)).unwrap().notes[0].text, "billing@example.com - false");
    let mut triggers =
        Vec::from_iter(office.node.call(RunList::new()).unwrap().items.into_iter().map(|run| run.trigger));
    triggers.sort();
    assert_eq!(triggers, ["case.labeled", "case.routed", "mail.received"]);

    let server = office.serve("");
    sign_in(&server, &office.token(ADMIN)).open("/butlers").says("When a message arrives, or a case is moved here");

    for faulty in [json!([]), json!(["case.routed", "case.routed"]), json!(["case.routed", "manual"]), json!(["x"])] {
        assert_eq!(drawn(&on(faulty, "x")), "MALFORMED");
    }
    assert_eq!(drawn(&on(json!(["mail.received", "case.routed"]), "${event.label}")), "EXPR_UNRESOLVED");
    assert_eq!(drawn(&on(json!(["case.closed", "case.routed"]), "${event.actor}")), "");
    assert_ne!(drawn(&on(json!(["mail.received", "case.routed"]), "${event.actor}")), "");
    let [alone, listed] = [json!("case.routed"), json!(["case.routed"])]
        .map(|event| mailda::check(&on(event, "x").to_string(), mailda::Format::Json));
    assert_eq!(alone.butler().unwrap().canonical(), listed.butler().unwrap().canonical());
}
