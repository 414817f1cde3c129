//! What a Sorter learns from staff's work.

use super::*;

impl Office {
    fn suggestions(&self, filed: &Delivery) -> Vec<String> {
        let page = self.attempt::<TemplateSuggest>(ANA, json!({"caseId": filed.case_id})).unwrap();
        page.items.into_iter().map(|template| template.name).collect()
    }
}

#[test]
fn it_learns_the_saved_reply_that_a_person_sent_and_suggests_it() {
    let office = new_shop();
    let first = office.ask("a", "Where is my parcel?");
    assert_eq!(office.suggestions(&first), [""; 0]);
    office.reply(&first, json!({"template": "parcel"}));
    let greeted = format!("Hello Bea,\n\n{}\n\nAna", body_of("returns"));
    office.reply(&office.ask("b", RETURN), json!({"template": "returns", "body": greeted}));
    assert_eq!(office.examples(), [1, 0, 1, 0]);
    assert_eq!(office.suggestions(&office.ask("c", "May I return this?")), ["returns", "parcel"]);
    assert_eq!(office.suggestions(&office.ask("d", "Any news of the parcel?")), ["parcel", "returns"]);
    office.node.call(UserAdd::new("outsider@example.com")).unwrap();
    let by_an_outsider = office.attempt::<TemplateSuggest>("outsider@example.com", json!({"caseId": first.case_id}));
    assert_eq!(code(by_an_outsider), "E_NO_SUCH_CASE");
}

#[test]
fn the_composer_offers_the_likeliest_first_and_teaches_the_one_that_is_sent() {
    let office = new_shop();
    office.teach("text,category\nWhere is my parcel?,parcel\nHow do I return it?,returns").unwrap();
    let filed = office.ask("a", "May I return this?");
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ANA));
    let page = session.open(&format!("/cases/{}", filed.case_id)).says("Suggested returns parcel").press("insert");
    let text = format!("Hello,\n\n{}\n\nAna", page.value("body"));
    page.typing("body", &text).press("send");
    eventually("it has learned", || office.examples() == [2, 0, 1, 0]);
}

#[test]
fn a_case_that_was_answered_in_another_way_fits_none() {
    let office = new_shop();
    office.reply(&office.ask("a", "Oiled?"), json!({"body": "Yes."}));
    office.reply(&office.ask("b", "Cut to size?"), json!({"template": "returns", "body": "No, we cannot take it."}));
    let both = office.ask("c", "When, and where?");
    office.reply(&both, json!({"template": "hours"}));
    office.reply(&both, json!({"template": "parcel"}));
    office.call::<CaseQuarantine>(json!({"id": office.ask("d", "You have won").case_id}));
    office.apply(&[document("Template", "unlisted", json!({"mailboxes": [HELP], "body": "We are sorry."}))]);
    let with_another = office.ask("e", "It is ugly. May I return it?");
    office.reply(&with_another, json!({"template": "returns"}));
    office.reply(&with_another, json!({"template": "unlisted"}));
    assert_eq!(office.examples(), [0, 0, 0, 5]);
}

#[test]
fn only_an_answer_to_the_first_message_that_is_not_taken_back_teaches() {
    let office = new_shop();
    let filed = office.ask("a", "Where is my parcel?");
    office.reply(&filed, json!({"template": "parcel"}));
    office.follow_up("a");
    office.reply(&filed, json!({"template": "hours"}));
    let asked_twice = office.ask("e", "Where is my parcel?");
    office.follow_up("e");
    office.reply(&asked_twice, json!({"template": "returns"}));
    office.compose(json!({"caseId": office.ask("b", "Oiled?").case_id, "to": ["supplier@example.net"]}));
    assert_eq!(office.examples(), [0, 0, 1, 0]);

    office.policy("check", json!({}), "hold", None);
    office.reply(&office.ask("c", RETURN), json!({"template": "returns"}));
    assert_eq!(office.examples(), [1, 0, 1, 0]);
    office.decide::<SendCancel>(BEN).unwrap();
    assert_eq!((office.examples(), office.sort(RETURN).guess), (vec![0, 0, 1, 0], Some("parcel".into())));
}

#[test]
fn a_new_sorter_reads_the_cases_since_its_answers_were_first_used() {
    let office = new_shop();
    office.node.call(DocumentRetire::new(mailda::contract::DocumentKind::Sorter, "faq")).unwrap();
    office.reply(&office.ask("a", "Where is my parcel?"), json!({"body": "On its way."}));
    office.reply(&office.ask("b", RETURN), json!({"template": "returns"}));
    office.reply(&office.ask("c", "Oiled?"), json!({"body": "Yes."}));
    office.apply(&[sorter(json!({}))]);
    assert_eq!(office.examples(), [1, 0, 0, 1]);
}

#[test]
fn it_learns_a_persons_label_and_not_a_butlers() {
    let by_keyword = rule("keyword", json!({"when": "event.text icontains 'invoice'"}), json!([{"label": "billing"}]));
    let office = Office::ruled_by(&[sorter(json!({"templates": [], "labels": ["Billing", "repair"]})), by_keyword]);
    let label = |filed: &Delivery, change| office.call::<CaseLabel>(with(json!({"id": filed.case_id}), change));
    office.reply(&office.ask("a", "My invoice"), json!({"body": "Here."}));
    assert_eq!(office.examples(), [0, 0, 0]);
    label(&office.ask("b", "I was charged twice"), json!({"add": ["billing", "vip"]}));
    label(
        &office.ask("c", "The invoice says oak, and it is broken"),
        json!({"add": ["repair"], "remove": ["billing"]}),
    );
    label(&office.ask("d", "Do you print an invoice on a mug?"), json!({"remove": ["billing"]}));
    office.call::<CaseQuarantine>(json!({"id": office.ask("f", "Your invoice has won").case_id}));
    assert_eq!(office.examples(), [1, 1, 2]);

    office.apply(&[rule("test", json!({}), json!([{"sort": "faq"}, {"case.note": "${steps.sorted.guess}"}]))]);
    assert_eq!(office.notes(&office.ask("e", "It came broken")), ["repair"]);
}

#[test]
fn an_agents_label_teaches_nothing_even_after_a_person_has_replied() {
    let office = Office::ruled_by(&[sorter(json!({"templates": [], "labels": ["billing", "repair"]}))]);
    let filed = office.ask("a", "My invoice");
    let label: CaseLabel = serde_json::from_value(json!({"id": filed.case_id, "add": ["repair"]})).unwrap();
    office.node.call_with_token(&office.scoped(ANA, "triage"), label).unwrap();
    office.reply(&filed, json!({"body": "Here."}));
    assert_eq!(office.examples(), [0, 0, 0]);
    let unlabel: CaseLabel = serde_json::from_value(json!({"id": filed.case_id, "remove": ["repair"]})).unwrap();
    office.node.call_with_token(&office.scoped(ANA, "triage"), unlabel).unwrap();
    office.reply(&filed, json!({"body": "And here."}));
    assert_eq!(office.examples(), [0, 0, 0]);
}

#[test]
fn an_erased_persons_mail_leaves_the_examples_and_the_weights() {
    let office = new_shop();
    office.reply(&office.ask("a", "Where is my parcel?"), json!({"template": "parcel"}));
    office.reply(&office.ask("zebulon", "May I return my quokka?"), json!({"template": "returns"}));
    assert_eq!(office.sort("quokka").guess.as_deref(), Some("returns"));
    office.call::<PersonErase>(json!({"address": "zebulon@example.org", "yes": true}));
    assert_eq!(office.sort("quokka").guess.as_deref(), Some("parcel"));
    assert_eq!(office.examples(), [0, 0, 1, 0]);
}

#[test]
fn with_many_examples_training_waits_for_more() {
    let office = taught_shop();
    office.reply(&office.ask("a", "Do you do gift vouchers?"), json!({"body": "No."}));
    let before = office.faq();
    assert_eq!((before.from_staff, before.trains_at.is_some()), (1, true));
    office.after(budgets::SORTER_RETRAIN_SECONDS.duration());
    let after = office.faq();
    assert_eq!((after.tested, after.trains_at), (before.tested + 1, None));
}

#[test]
fn what_it_learned_of_a_label_follows_a_renaming_whether_its_document_is_changed_before_or_after() {
    for is_document_first in [true, false] {
        let listing = |label| [sorter(json!({"templates": [], "labels": [label, "repair"]}))];
        let office = Office::ruled_by(&listing("billing"));
        office.teach("text,category\nMy invoice,billing\nIt is broken,repair").unwrap();
        office.call::<CaseLabel>(json!({"id": office.ask("a", "I was charged twice").case_id, "add": ["billing"]}));
        assert_eq!(office.examples(), [2, 1, 0]);
        for changes_document in [is_document_first, !is_document_first] {
            match changes_document {
                true => _ = office.apply(&listing("money")),
                false => _ = office.node.call(LabelRename::new("billing", "money")).unwrap(),
            }
            office.work();
        }
        assert_eq!((office.examples(), office.sort("charged").guess), (vec![2, 1, 0], Some("money".into())));
    }
}

#[test]
fn an_example_from_a_file_is_erased_with_the_person_whom_it_names_unless_they_are_held() {
    let office = new_shop();
    office.call::<CustomerSet>(json!({"address": MIRA, "name": "Mira Lindström"}));
    let theirs = "My quokka <MIRA@example.org>,returns\nThis is LINDSTROM Mira with a wombat,returns";
    let others = "Write to amira@example.org,parcel\nMira here,parcel";
    office.teach(format!("text,category\n{theirs}\n{others}")).unwrap();
    let erase = |yes| office.call::<PersonErase>(json!({"address": MIRA, "yes": yes})).examples;
    let hold = office.call::<HoldAdd>(json!({"address": MIRA, "reason": "Court"})).id;
    assert_eq!(erase(true), 0);
    office.node.call(HoldRemove::new(hold)).unwrap();
    assert_eq!((erase(false), office.sort("quokka").guess), (2, Some("returns".into())));
    assert_eq!((erase(true), office.sort("quokka").guess), (2, Some("parcel".into())));
    assert_eq!(office.examples(), [0, 0, 2, 0]);
}

#[test]
fn an_example_from_a_file_is_erased_even_if_only_its_signature_names_the_person() {
    let office = new_shop();
    office.receive("mira", "", "Hello");
    office.teach(format!("text,category\n\"May I return my quokka?\n\nRegards\nMira\n{MIRA}\",returns")).unwrap();
    assert_eq!(office.call::<PersonErase>(json!({"address": MIRA, "yes": true})).examples, 1);
}

#[test]
fn a_scheduled_reply_teaches_when_its_time_comes() {
    let office = new_shop();
    office.reply(&office.ask("a", RETURN), json!({"template": "returns", "at": "1h"}));
    assert_eq!(office.examples(), [0; 4]);
    office.after(HOUR);
    assert_eq!(office.examples(), [1, 0, 0, 0]);
}

#[test]
fn imported_answers_teach_nothing() {
    let office = new_shop();
    let question = format!("From: {MIRA}\nTo: {HELP}\nMessage-ID: <q@x>\nDate: 1 Feb 2026 09:00 +0000\n\n{RETURN}");
    let answer = format!("From: {HELP}\nTo: {MIRA}\nIn-Reply-To: <q@x>\nDate: 1 Feb 2026 10:00 +0000\n\nYes.");
    let mbox = [question, answer].map(|mail| format!("From {HELP} Sun Feb  1 10:00:00 2026\n{mail}\n\n")).concat();
    std::fs::write(office.folder.path().join("old"), mbox).unwrap();
    assert_eq!(office.mailda(&format!("import {HELP} old --json")).json()["imported"], 2);
    let case = office.node.call(Search::new("#1")).unwrap().items[0].case_id;
    office.call::<CaseLabel>(json!({"id": case, "add": ["old"]}));
    assert_eq!(office.examples(), [0; 4]);
}
