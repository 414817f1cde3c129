//! `import` of Zendesk's export. The records were written for these tests, from the published fields.

use crate::support::*;
use mailda::contract::{CaseState, request::*, response::CaseDetail};
use proptest::prelude::*;
use serde_json::{Value, json};

fn record(kind: &str, id: u64, fields: Value) -> Value {
    with(json!({"id": id, "url": format!("https://shop.zendesk.com/api/v2/{kind}/{id}.json")}), fields)
}

fn user(id: u64, email: &str, role: &str) -> Value {
    record("users", id, json!({"name": format!("Name {id}"), "email": email, "role": role, "organization_id": null}))
}

fn comment(id: u64, author: u64, is_public: bool, body: &str) -> Value {
    let created_at = format!("2025-05-0{id}T09:00:00Z");
    json!({"id": id, "author_id": author, "public": is_public, "body": body, "created_at": created_at})
}

fn ticket(id: u64, status: &str, comments: &[Value]) -> Value {
    let fields = json!({
        "status": status, "subject": "A shelf", "tags": ["Shelves"], "comments": comments, "requester_id": 10,
        "assignee": user(20, ANA, "agent"), "created_at": "2025-05-01T09:00:00Z", "updated_at": "2025-05-08T09:00:00Z",
    });
    record("tickets", id, fields)
}

fn thread() -> Vec<Value> {
    vec![
        with(comment(1, 10, true, "It wobbles"), json!({"attachments": [{"file_name": "a.jpg"}]})),
        comment(2, 20, false, "A known fault"),
        comment(3, 21, true, "Tighten it"),
        comment(4, 21, false, "Told them"),
    ]
}

fn people() -> [Value; 3] {
    let jo = json!({"organization_id": 30, "locale": "de", "notes": "Buys a lot"});
    let big = json!({"name": "Big Ltd", "domain_names": ["big.example", "gmail.com"]});
    [
        with(user(10, "jo@home.example", "end-user"), jo),
        user(21, "gone@example.com", "admin"),
        record("organizations", 30, big),
    ]
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn import(office: &Office, tickets: &str) -> Ran {
    std::fs::write(office.folder.path().join("tickets.json"), tickets).unwrap();
    std::fs::write(office.folder.path().join("users.json"), lines(&people())).unwrap();
    office.mailda(&format!("import {HELP} tickets.json users.json --json"))
}

fn found(office: &Office, old_number: &str) -> CaseDetail {
    office.mailda("work");
    let case = office.node.call(Search::new(old_number)).unwrap().items[0].case_id;
    office.node.call(CaseShow::new(case)).unwrap()
}

#[test]
fn a_ticket_keeps_its_thread_notes_tags_holder_state_and_customer_and_starts_nothing() {
    let office = Office::replying().with_profile(json!({"targets": {"default": {"first_answer": "1h"}}}));
    let events = ["case.assigned", "case.closed", "case.labeled", "case.rated"];
    office.apply(&events.map(|event| rule(&event.replace('.', "-"), json!({"event": event}), json!([{"label": "x"}]))));
    let solved = with(ticket(70002, "Solved", &thread()[..1]), json!({"satisfaction_rating": {"score": "good"}}));
    let unknown = with(ticket(70004, "open", &thread()), json!({"requester_id": 99}));
    let tickets = [
        ticket(70001, "pending", &thread()),
        solved,
        ticket(70003, "deleted", &[]),
        unknown,
        ticket(70005, "new", &thread()[..1]),
    ];
    let outcome = import(&office, &lines(&tickets)).json();
    assert_eq!(outcome["left_out"], json!({"attachments": 3, "domains": 1, "tickets": 2}));

    let open = found(&office, "#70001");
    assert_eq!(
        json!([open.case.assignee, open.case.labels, open.case.waiting_on, open.case.created_at]),
        json!([ANA, ["shelves"], "them", "2025-05-01T09:00:00Z"])
    );
    let mail = Vec::from_iter(open.messages.iter().rev().map(|it| (&it.received_at[..10], it.is_sent_copy)));
    assert_eq!(mail, [("2025-05-01", false), ("2025-05-03", true)]);
    let notes = Vec::from_iter(open.notes[1..].iter().map(|it| (&*it.author, &*it.text)));
    assert_eq!(notes, [(ANA, "A known fault"), (ADMIN, "Name 21 wrote:\nTold them")]);
    let solved = found(&office, "70002");
    assert_eq!((solved.case.state, solved.rating.unwrap().score), (CaseState::Closed, 5));
    let jo = office.node.call(CustomerShow::new("jo@home.example")).unwrap().customer;
    assert_eq!(json!([jo.name, jo.company, jo.language, jo.note]), json!(["Name 10", "Big Ltd", "de", "Buys a lot"]));
    assert!(
        office.node.call(RunList::new()).unwrap().items.is_empty() && found(&office, "70005").case.due_at.is_none()
    );
}

#[test]
fn a_later_export_adds_what_is_new_and_undoes_neither_work_nor_erasure() {
    let office = Office::new();
    let first = lines(&[ticket(70001, "open", &thread()[..1]), ticket(70002, "open", &thread()[..1])]);
    import(&office, &first);
    let before = found(&office, "70001");
    assert_eq!(import(&office, &first).json()["messages"], 0);
    assert_eq!(found(&office, "70001"), before);

    office.call::<CaseAssign>(json!({"id": before.case.id, "assignee": BEN, "take": true}));
    let later = lines(&[70001, 70002].map(|id| ticket(id, "closed", &thread())));
    import(&office, &later);
    import(&office, &later);
    let now = ["70001", "70002"].map(|number| found(&office, number)).map(|it| (it.case.state, it.messages.len()));
    assert_eq!(now, [(CaseState::Claimed, 2), (CaseState::Closed, 2)]);
    office.call::<PersonErase>(json!({"address": "jo@home.example", "yes": true}));
    assert_eq!(import(&office, &later).json()["left_out"]["tickets"], 2);
    assert!(!office.stored_text().contains("jo@home"));
}

#[test]
fn an_export_is_read_however_it_was_saved_and_a_broken_one_changes_nothing() {
    let tickets = Vec::from_iter((1..=30).map(|id| ticket(id, "closed", &thread()[..1])));
    let office = Office::new();
    for (broken, cause) in [("{\"id\": 31, \"sta", "line 31"), ("{\"name\": \"x\"}", "no ticket, user or organization")]
    {
        let ran = import(&office, &(lines(&tickets) + broken));
        assert!(ran.exit != 0 && ran.out.contains(cause), "{}", ran.out);
    }
    let office = office.with_profile(json!({"retention": {"closed_days": 30}}));
    assert!(import(&office, &lines(&tickets)).out.contains("--erase 30"));
    assert!(office.numbers(json!({})).is_empty() && office.node.call(CompanyList::new()).unwrap().items.is_empty());

    let two = &tickets[..2];
    let saved = [
        format!("\u{feff}\r\n{}", lines(two).replace('\n', "\r\n\r\n")),
        format!("{:#}", json!(two)),
        json!({"tickets": two}).to_string(),
    ];
    saved.iter().for_each(|file| assert_eq!(import(&Office::new(), file).json()["tickets"], 2, "{file}"));
}

#[test]
fn a_ticket_that_the_import_did_not_call_overdue_does_not_expire_at_once() {
    let office = Office::new().with_profile(json!({"retention": {"closed_days": 100}}));
    let times = json!({"metric_set": {"solved_at": "2025-05-02T09:00:00Z"}, "updated_at": "2100-01-01T09:00:00Z"});
    assert_eq!(import(&office, &lines(&[with(ticket(1, "closed", &thread()[..1]), times)])).json()["tickets"], 1);
    office.catch_up_with_today();
    office.pass_days(3);
    assert_eq!(office.node.call(GetStatus::new()).unwrap().messages, 1);
}

#[test]
fn a_damaged_export_is_imported_or_refused() {
    let office = Office::new();
    let more = json!({
        "satisfaction_rating": {"score": "good", "comment": "Fine"},
        "metric_set": {"solved_at": "2025-05-07T09:00:00Z"},
        "custom_fields": [{"value": "x"}], "collaborator_ids": [21], "requester": people()[0],
        "organization": people()[2],
    });
    let whole = with(ticket(1, "solved", &thread()), more);
    let of_values = altered(vec![whole.clone()]).prop_map(|ticket| ticket.to_string());
    let number = std::cell::Cell::new(100);
    proptest!(fuzzed(30), |(text in prop_oneof![3 => of_values, 1 => damaged(vec![whole.to_string()])])| {
        // A ticket that is known already would be passed over.
        number.set(number.get() + 1);
        let ran = import(&office, &text.replace("shop.zendesk", &format!("shop{}.zendesk", number.get())));
        prop_assert!(ran.exit != 101 && !ran.out.contains("E_HOST_FAILURE"), "{}{}", ran.out, ran.err);
        office.work();
        office.node.call(GetReport::new()).unwrap();
        for case in office.call::<CaseList>(json!({"limit": 1})).items {
            office.node.call(CaseShow::new(case.id)).unwrap();
        }
    });
}
