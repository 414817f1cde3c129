//! Drafts on the Node, and undoing a send.

use crate::support::*;
use mailda::contract::{
    WaitingOn,
    request::*,
    response::{Delivery, Draft},
};
use serde_json::{Value, json};
use std::time::Duration;

fn reply_to(office: &Office, filed: &Delivery, fields: Value) -> Draft {
    let usual = json!({"caseId": filed.case_id, "parentId": filed.message_id, "to": ["a@example.org"], "body": "Yes"});
    office.attempt::<DraftSave>(ANA, with(usual, fields)).unwrap()
}

fn drafts(office: &Office, user: &str) -> Vec<Draft> {
    office.node.call_as(user, DraftList::new()).unwrap().items
}

#[test]
fn a_draft_is_its_authors_alone_and_is_sent_once() {
    let office = Office::new();
    let draft = reply_to(&office, &office.deliver("a"), json!({"body": "My quokka"}));
    assert!(drafts(&office, ADMIN).is_empty() && !office.stored_text().contains("quokka"));
    assert_eq!(code(office.node.call(DraftSend::new(draft.id))), "E_NO_SUCH_DRAFT");
    assert_eq!(code(office.attempt::<DraftSave>(BEN, json!({"id": draft.id, "body": "x"}))), "E_NO_SUCH_DRAFT");
    let [first, again] = [0; 2].map(|_| office.node.call_as(ANA, DraftSend::new(draft.id)).unwrap());
    assert_eq!((first.send.unwrap().id, again.was_sent_before), (again.send.unwrap().id, true));
    office.after(MINUTE);
    assert_eq!((office.offered().len(), drafts(&office, ANA).len()), (1, 0));
}

#[test]
fn an_undo_gives_back_the_whole_draft_until_the_users_time_is_up() {
    let office = Office::new();
    let filed = office.deliver("a");
    let fields = json!({
        "cc": ["c@example.org"], "bcc": ["d@example.org"], "subject": "Mine", "body": "**Yes**", "markdown": true,
        "quote": true, "from": HELP, "attach": [{"filename": "a.txt", "contentBase64": "QQ=="}],
    });
    let draft = reply_to(&office, &filed, fields);
    let send = |draft: &Draft| office.node.call_as(ANA, DraftSend::new(draft.id)).unwrap().send.unwrap().id;
    let sent = send(&draft);
    office.after(Duration::from_secs(9));
    assert_eq!(code(office.node.call_as(BEN, SendUndo::new(sent))), "E_NOT_YOUR_SEND");
    let back = office.node.call_as(ANA, SendUndo::new(sent)).unwrap();
    let content = |draft: &Draft| with(json!(draft), json!({"id": 0, "saved_at": 0, "revision": 0}));
    assert_eq!(content(&back), content(&draft));
    office.after(MINUTE);
    assert_eq!((office.offered().len(), office.case(&filed).case.waiting_on), (0, WaitingOn::Us));

    office.attempt::<UserSet>(ANA, json!({"email": ANA, "undoSeconds": 3})).unwrap();
    let sent = send(&back);
    office.after(Duration::from_secs(3));
    assert_eq!((office.offered().len(), &*code(office.node.call_as(ANA, SendUndo::new(sent)))), (1, "E_SEND_STATE"));
}

#[test]
fn it_follows_a_merge_a_split_and_a_move_and_outlives_a_lost_right() {
    let office = Office::new().with_billing();
    let [filed, other] = ["a", "b"].map(|key| office.deliver(key));
    let draft = reply_to(&office, &filed, json!({}));
    let home = || drafts(&office, ANA)[0].case_id.unwrap();
    office.node.call(CaseMerge::new(filed.case_id, other.case_id)).unwrap();
    assert_eq!(home(), other.case_id);
    let split = office.node.call(CaseSplit::new(filed.message_id)).unwrap().id;
    assert_eq!(home(), split);
    let moved = office.node.call(CaseRoute::new(split, BILLING)).unwrap().id;
    assert!(home() == moved && office.node.call_as(ANA, DraftSend::new(draft.id)).is_err());
    assert_eq!(drafts(&office, ANA)[0].body, "Yes");
}

#[test]
fn a_save_from_an_older_page_overwrites_nothing_and_a_note_stays_a_note() {
    let office = Office::new();
    let filed = office.deliver("a");
    let id = reply_to(&office, &filed, json!({"kind": "note", "revision": 5})).id;
    let save = |fields| office.attempt::<DraftSave>(ANA, with(json!({"id": id, "body": "No"}), fields));
    assert_eq!(code(save(json!({"revision": 5}))), "E_DRAFT_CHANGED");
    assert_eq!(code(save(json!({"kind": "message"}))), "E_BAD_REQUEST");
    assert_eq!(code(office.attempt::<DraftSend>(ANA, json!({"id": id, "at": "1d"}))), "E_BAD_REQUEST");
    office.node.call_as(ANA, DraftSend::new(id)).unwrap();
    office.after(MINUTE);
    assert_eq!((office.notes(&filed), office.offered().len()), (vec!["Yes".into()], 0));
}

#[test]
fn a_reworded_acknowledgement_leaves_its_case_unanswered_if_its_writer_says_so() {
    for (leaves, turn) in [(true, WaitingOn::Us), (false, WaitingOn::Them)] {
        let office = Office::replying();
        let filed = office.deliver("a");
        office
            .call::<SendEdit>(json!({"id": office.last_send().send.id, "body": "Dear Al", "leavesUnanswered": leaves}));
        office.work();
        assert_eq!((office.offered().len(), office.case(&filed).case.waiting_on), (1, turn));
    }
}
