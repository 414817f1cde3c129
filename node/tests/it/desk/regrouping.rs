//! Routing, merging and splitting.

use crate::storage::erasing::{assert_sound, erase};
use crate::support::*;
use mailda::contract::request::*;
use serde_json::json;

const CLERK: &str = "clerk@example.com";

#[test]
fn a_routed_case_takes_its_conversation_and_number_to_the_other_team() {
    let office = Office::replying().with_billing();
    let filed = office.deliver("mira");
    let answer = office.compose(json!({"caseId": filed.case_id, "body": "walnut"})).id;
    office.call::<CaseNote>(json!({"id": filed.case_id, "text": "walnut"}));
    office.call::<CaseLabel>(json!({"id": filed.case_id, "add": ["vip"]}));
    office.call::<TaskAdd>(json!({"caseId": filed.case_id, "title": "Call", "assignee": ANA}));
    office.work();
    office.follow_up("mira");
    assert_eq!(code(office.node.call_as(CLERK, MessageShow::new(filed.message_id))), "E_NO_SUCH_MESSAGE");
    assert_eq!(code(office.node.call_as(ANA, CaseRoute::new(filed.case_id, BILLING))), "E_NO_SUCH_MAILBOX");

    let new = office.node.call(CaseRoute::new(filed.case_id, BILLING)).unwrap();
    assert_eq!(standing(&office.last_send().send), "cancelled: case_routed");
    let (old, shown) = (office.case(&filed).case, office.node.call_as(CLERK, CaseShow::new(new.id)).unwrap());
    assert_eq!(
        (standing(&old), old.routed_to, new.number, new.waiting_on.as_str()),
        ("closed".into(), Some(new.id), 1, "us")
    );
    assert_eq!(
        (shown.messages.len(), shown.sends.len(), shown.notes.len(), shown.case.labels.len(), &shown.tasks[0].assignee),
        (2, 3, 1, 1, &None)
    );
    office.node.call_as(CLERK, MessageShow::new(filed.message_id)).unwrap();
    office.node.call_as(CLERK, SendShow::new(answer)).unwrap();
    assert_eq!(code(office.node.call(CaseReopen::new(filed.case_id))), "case_routed");

    office.work();
    let found = |user| {
        Vec::from_iter(office.node.call_as(user, Search::new("walnut")).unwrap().items.iter().map(|hit| hit.case_id))
    };
    assert_eq!([CLERK, ADMIN, ANA].map(found), [[new.id; 2], [new.id; 2], [old.id; 2]]);
    assert_eq!(
        [ANA, ADMIN].map(|user| office.mailda(&format!("case show 1 --as {user} --json")).json()["mailbox"].clone()),
        [HELP, BILLING]
    );
    office
        .attempt::<SendCompose>(
            CLERK,
            json!({"mailboxId": BILLING, "caseId": new.id, "reply": true, "quote": true, "body": "Paid."}),
        )
        .unwrap();
    office.work();
    assert!(office.last_offered().contains("> One more thing"));
}

#[test]
fn later_mail_follows_by_either_address_once_and_is_no_longer_the_first_teams() {
    let office = Office::replying().with_billing();
    let first = office.deliver("mira").case_id;
    let second = office.node.call(CaseRoute::new(first, BILLING)).unwrap().id;
    let text =
        |id: &str| format!("From: {MIRA}\nMessage-ID: <{id}@example.org>\nIn-Reply-To: <mira@example.org>\n\nAgain");
    for (id, addresses) in [("x", [HELP, BILLING]), ("y", [BILLING, HELP]), ("z", [HELP, HELP])] {
        let [one, other] = addresses.map(|address| office.node.deliver(MIRA, address, text(id)).unwrap());
        assert_eq!((one.case_id, one.runs.len(), other.duplicate), (second, 0, true), "{id}");
        assert_eq!(code(office.node.call_as(ANA, MessageShow::new(one.message_id))), "E_NO_SUCH_MESSAGE");
    }
    let third = office.node.call(CaseRoute::new(second, HELP)).unwrap().id;
    let back = office.node.deliver(MIRA, BILLING, text("back")).unwrap();
    assert_eq!((back.case_id, back.runs.len(), office.case(&back).messages.len()), (third, 1, 5));
    assert_eq!(office.mailda("case show 1 --json").json()["id"], third.as_str());
}

#[test]
fn merged_cases_are_one_conversation_in_order_under_either_number() {
    let office = Office::running([wait(3600), close()]);
    let deliveries = [("a", false), ("b", false), ("a", true), ("b", true)].map(|(key, is_again)| {
        office.clock.advance(MINUTE);
        if is_again { office.follow_up(key) } else { office.deliver(key) }
    });
    let [a, b] = [deliveries[0].case_id, deliveries[1].case_id];
    office.call::<CaseNote>(json!({"id": a, "text": "walnut"}));
    office.call::<CaseLabel>(json!({"id": a, "add": ["vip"]}));
    office.work();
    office.node.call(CaseClose::new(b)).unwrap();
    assert_eq!(code(office.node.call(CaseMerge::new(a, a))), "E_CANNOT_MERGE");
    assert_eq!(office.mailda("case merge 1 2 --json").json()["state"], "open");

    let merged = office.case(&deliveries[0]);
    assert!(merged.messages.iter().rev().map(|message| message.id).eq(deliveries.iter().map(|filed| filed.message_id)));
    assert_eq!(
        (merged.case.id, &*merged.notes[0].text, office.numbers(json!({})), office.numbers(json!({"number": 1}))),
        (b, "walnut", vec![2], vec![2])
    );
    assert_eq!(office.node.call(LabelList::new()).unwrap().items[0].cases, 1);
    assert_eq!(office.node.call(Search::new("walnut label:vip")).unwrap().items[0].case_id, b);
    let later = office.follow_up("a");
    assert_eq!((later.case_id, later.runs.len()), (b, 1));
    office.after(DAY);
    // The merge reopened the second case, which its own waiting run must not close over the first one's work.
    let ends = [0, 1].map(|mail| standing(&office.run(&deliveries[mail]).run));
    assert_eq!(ends, ["stopped: case_merged", "refused: case_kept"]);
}

#[test]
fn a_split_message_takes_its_replies_and_its_later_mail_with_it() {
    let office = Office::replying();
    let first = office.deliver("mira");
    assert_eq!(code(office.node.call(CaseSplit::new(first.message_id))), "E_CANNOT_SPLIT");
    office.compose(json!({"caseId": first.case_id}));
    let other = office.receive(
        "mira",
        "Subject: Another matter\nMessage-ID: <2@example.org>\nIn-Reply-To: <mira@example.org>\n",
        "Hello",
    );
    let waiting = office.last_send().send.id;

    let new = office.node.call(CaseSplit::new(other.message_id)).unwrap();
    assert_eq!((new.number, new.subject.as_deref(), new.waiting_on.as_str()), (2, Some("Another matter"), "us"));
    assert_eq!((office.case(&first).case.waiting_on.as_str(), office.send(waiting).case_id), ("them", new.id));
    for cited in ["2@example.org".into(), office.header_id(waiting)] {
        assert_eq!(
            office.receive("mira", &format!("References: <mira@example.org> <{cited}>\n"), "More").case_id,
            new.id
        );
    }
    let stays = office.follow_up("mira");
    assert_eq!((stays.case_id, stays.runs.len()), (first.case_id, 1));
}

#[test]
fn merging_keeps_a_holder() {
    let office = Office::new();
    let [held, free, bens] = ["a", "b", "c"].map(|key| office.deliver(key).case_id);
    office.node.call_as(ANA, CaseAssign::new(held)).unwrap();
    office.node.call_as(BEN, CaseAssign::new(bens)).unwrap();
    assert_eq!(office.node.call_as(ANA, CaseMerge::new(held, free)).unwrap().assignee.unwrap(), ANA);
    assert_eq!(office.node.call_as(ANA, CaseMerge::new(free, bens)).unwrap().assignee.unwrap(), BEN);
}

#[test]
fn a_reply_to_all_on_a_routed_case_does_not_copy_the_mailbox_that_it_left() {
    let office = Office::new().with_billing();
    let routed = office.node.call(CaseRoute::new(office.deliver("mira").case_id, BILLING)).unwrap().id;
    office.receive("mira", "To: help+x@example.com\nCc: kim@example.net\nIn-Reply-To: <mira@example.org>\n", "More");
    let server = office.serve("");
    let session = sign_in(&server, &office.token(CLERK));
    assert_eq!(session.open("/cases/1").value("cc"), "kim@example.net");
    let request = json!({"mailboxId": BILLING, "caseId": routed, "replyAll": true, "body": "Paid."});
    assert_eq!(office.send(office.call::<SendCompose>(request).id).cc, ["kim@example.net"]);
}

#[test]
fn mail_that_came_with_a_routed_case_is_split_off_whole_and_erased_alone() {
    let office = Office::new().with_billing();
    let first = office.deliver("mira");
    let other = office.receive("mira", "Message-ID: <2@example.org>\nIn-Reply-To: <mira@example.org>\n", "walnut");
    let answer = office.compose(json!({"caseId": first.case_id, "body": "walnut"})).id;
    office.work();
    let routed = office.node.call(CaseRoute::new(first.case_id, BILLING)).unwrap().id;
    assert_eq!(code(office.node.call_as(ANA, CaseSplit::new(other.message_id))), "case_routed");

    let new = office.node.call_as(CLERK, CaseSplit::new(other.message_id)).unwrap();
    let size = |case| {
        let shown = office.node.call(CaseShow::new(case)).unwrap();
        (shown.messages.len(), shown.sends.len())
    };
    assert_eq!((&*new.mailbox, [first.case_id, routed, new.id].map(size)), (BILLING, [(1, 0), (1, 0), (1, 1)]));
    office.node.call_as(CLERK, MessageShow::new(other.message_id)).unwrap();
    office.node.call_as(CLERK, SendShow::new(answer)).unwrap();
    assert_eq!(office.receive("mira", "In-Reply-To: <2@example.org>\n", "More").case_id, new.id);
    office.work();
    let hits = office.node.call(Search::new("walnut")).unwrap().items;
    assert_eq!(Vec::from_iter(hits.iter().map(|hit| hit.case_id)), [new.id; 2]);
    assert_eq!(office.mailda("report --json").json()["received"], 3);

    assert_eq!(office.mailda("case erase 2 --yes").exit, 0);
    assert_eq!(code(office.node.call(MessageShow::new(other.message_id))), "E_NO_SUCH_MESSAGE");
    assert_eq!(size(routed), (1, 0));
}

#[test]
fn nothing_of_a_person_stays_in_the_cases_that_their_mail_was_split_from() {
    let office = Office::new().with_billing();
    let first =
        office.receive("mira", "Subject: My diagnosis\nCc: bob@example.org\nMessage-ID: <1@example.org>\n", "Hi");
    office.node.call(CaseRoute::new(first.case_id, BILLING)).unwrap();
    office.receive("bob", "Subject: Mine\nIn-Reply-To: <1@example.org>\n", "Hello");
    office.node.call(CaseSplit::new(first.message_id)).unwrap();
    assert_eq!(erase(&office, "mira").cases, 1);
    let stored = office.stored_text();
    assert_eq!(["diagnosis", "mira@", "bob@"].map(|words| stored.contains(words)), [false, false, true]);
    assert_sound(&office);
}

#[test]
fn mail_to_the_first_mailbox_follows_a_merge_and_a_split_in_the_second() {
    let office = Office::new().with_billing();
    let routed = office.node.call(CaseRoute::new(office.deliver("mira").case_id, BILLING)).unwrap().id;
    let second = office.receive("mira", "Message-ID: <2@example.org>\nIn-Reply-To: <mira@example.org>\n", "More");
    let bobs = office.node.deliver("bob@example.org", BILLING, letter("bob")).unwrap().case_id;
    office.node.call(CaseMerge::new(routed, bobs)).unwrap();
    let new = office.node.call(CaseSplit::new(second.message_id)).unwrap().id;
    assert_eq!(office.receive("mira", "In-Reply-To: <2@example.org>\n", "And more").case_id, new);
}

#[test]
fn a_reply_that_was_waiting_when_its_case_was_routed_is_found_there_or_counts_for_nothing() {
    let office = Office::new().with_billing();
    let [sent, cancelled] = ["mira", "bob"].map(|key| {
        let case = office.deliver(key).case_id;
        let send = office.compose(json!({"caseId": case, "to": [format!("{key}@example.org")], "body": "kumquat"})).id;
        (office.node.call(CaseRoute::new(case, BILLING)).unwrap().id, send)
    });
    office.node.call(SendCancel::new([cancelled.1])).unwrap();
    office.work();
    let hits = office.node.call_as(CLERK, Search::new("kumquat")).unwrap().items;
    assert_eq!(Vec::from_iter(hits.iter().map(|hit| hit.case_id)), [sent.0]);
    erase(&office, "bob");
    assert_eq!(office.call::<GetReport>(json!({})).figures.first_response.cases, 1);
}

#[test]
fn a_split_takes_the_messages_forwards_along_and_stops_its_waiting_runs() {
    let later = rule("later", json!({"when": "not event.is_new_case"}), json!([{"wait": "1h"}, {"reply": "Hello"}]));
    let office = Office::ruled_by(&[later]);
    let first = office.receive("bob", "Cc: zoe@example.org\nMessage-ID: <1@example.org>\n", "Hello");
    let zoes = office.receive("zoe", "Subject: My result\nIn-Reply-To: <1@example.org>\n", "Hello");
    let forward = json!({"caseId": first.case_id, "forward": zoes.message_id, "to": ["kim@example.net"]});
    let forward = office.compose(forward).id;
    let new = office.node.call(CaseSplit::new(zoes.message_id)).unwrap().id;
    office.after(2 * HOUR);
    assert_eq!((office.send(forward).case_id, &*standing(&office.run(&zoes).run)), (new, "stopped: message_split"));
}

#[test]
fn a_merge_notes_the_value_that_it_drops_and_an_agent_merges_only_one_customers_cases() {
    let office = Office::new().with_profile(json!({"fields": {"order": {"type": "text"}}}));
    let [one, other, bobs] = [("mira", "111"), ("mira", "222"), ("bob", "333")].map(|(key, order)| {
        let filed = office.receive(key, "", order);
        office.call::<CaseSet>(json!({"id": filed.case_id, "field": "order", "value": order}));
        filed
    });
    let token = office.scoped(ANA, "triage");
    assert_eq!(code(office.node.call_with_token(&token, CaseMerge::new(one.case_id, bobs.case_id))), "E_OUT_OF_SCOPE");
    office.node.call_with_token(&token, CaseMerge::new(other.case_id, one.case_id)).unwrap();
    assert_eq!(office.notes(&one), ["Before the merge, case 2 had \"222\" as its `order`."]);
}

#[test]
fn what_a_butler_sent_of_a_split_message_outlasts_the_erasure_of_the_case_that_it_left() {
    let steps = json!([{"reply": {"body": "Hello", "wait": false}}, {"mail.forward": {"contact": "accounts"}}]);
    let office = Office::ruled_by(&[accounts(), rule("test", json!({"when": "not event.is_new_case"}), steps)]);
    office.receive("bob", "Cc: zoe@example.org\nMessage-ID: <1@example.org>\n", "Hello");
    let zoes = office.receive("zoe", "In-Reply-To: <1@example.org>\n", "Hello");
    let new = office.node.call(CaseSplit::new(zoes.message_id)).unwrap().id;
    assert_eq!(erase(&office, "bob").cases, 1);
    assert_eq!(office.node.call(CaseShow::new(new)).unwrap().sends.len(), 2);
    assert_sound(&office);
}
