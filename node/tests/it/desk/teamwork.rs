//! Presence, mentions, views and what is mailed of them.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::json;

#[test]
fn a_colleague_is_seen_from_another_server_and_not_for_long() {
    let office = Office::new().with_billing();
    let id = office.deliver("a").case_id;
    office.attempt::<CasePresence>(ANA, json!({"id": id, "writing": true})).unwrap();
    let elsewhere = office.folder.open().with_clock(office.clock.clone());
    let seen_by = |user| json!(elsewhere.call_as(user, InboxList::new()).unwrap().items[0].viewers);
    assert_eq!((&seen_by(BEN)[0]["email"], &seen_by(BEN)[0]["is_writing"]), (&json!(ANA), &json!(true)));
    assert_eq!(seen_by(ANA), json!([]));
    assert_eq!(code(office.node.call_as("clerk@example.com", CasePresence::new(id))), "E_NO_SUCH_CASE");
    office.clock.advance(MINUTE * 5);
    assert_eq!(seen_by(BEN), json!([]));
}

#[test]
fn a_mention_is_listed_for_a_reader_and_a_wrong_name_is_reported() {
    let office = Office::new().with_billing();
    let id = office.deliver("a").case_id;
    let noted = office.node.call(CaseNote::new(id, "@ana, @anna and @clerk: look")).unwrap();
    assert_eq!(json!([noted.mentioned, noted.not_told]), json!([[ANA], ["anna", "clerk"]]));
    let unread = |user| office.node.call_as(user, MentionList::new()).unwrap().items.len();
    assert_eq!([ANA, BEN, "clerk@example.com"].map(unread), [1, 0, 0]);
    office.revoke(ANA, "mailbox.content.read", HELP);
    assert_eq!(unread(ANA), 0);
    office.grant(ANA, "mailbox.content.read", HELP);
    office.node.call_as(ANA, MentionRead::new()).unwrap();
    assert_eq!(unread(ANA), 0);
}

#[test]
fn a_view_is_one_users_or_a_mailboxs_and_its_mail_holds_only_figures() {
    let office = Office::new().with_billing();
    office.config("notify_from", "mailda@example.com");
    office.node.call_as(ANA, ViewAdd::new("Mine", "quokka")).unwrap();
    office.call::<ViewAdd>(json!({"name": "Quotes", "query": "quote", "mailbox": HELP}));
    ["a", "b"].iter().for_each(|key| _ = office.deliver(key));
    office.work();
    let menu = |user| {
        let views = office.attempt::<ViewList>(user, json!({"count": true})).unwrap().items;
        Vec::from_iter(views.into_iter().map(|view| format!("{} {}", view.name, view.cases.unwrap().at_least)))
    };
    assert_eq!([ANA, BEN, "clerk@example.com"].map(|user| menu(user).join(", ")), ["Mine 0, Quotes 2", "Quotes 2", ""]);
    assert!(!office.stored_text().contains("quokka"));

    office.attempt::<SubscriptionAdd>(BEN, json!({"frequency": "daily", "view": "Quotes"})).unwrap();
    office.attempt::<SubscriptionAdd>(BEN, json!({"frequency": "weekly"})).unwrap();
    office.pass_days(7);
    let offered = office.post.offered.lock();
    let text = |mail: &mailda::Outgoing| {
        mail_parser::MessageParser::new().parse(&mail.message).unwrap().body_text(0).unwrap().into_owned()
    };
    let mailed = String::from_iter(offered.iter().filter(|mail| mail.recipients == [BEN]).map(text));
    let counts = ["“Quotes”: 2", "Messages received: 2"].map(|words| mailed.matches(words).count());
    assert_eq!(counts, [7, 1], "{mailed}");
    assert!(!mailed.contains("Hello") && !mailed.contains("Quote a"));
}

#[test]
fn tasks_are_listed_by_when_they_are_due_and_a_rejection_is_found_by_its_reason() {
    let office = Office::replying();
    let id = office.deliver("a").case_id;
    for (title, due) in [("never", None), ("soon", Some("1h")), ("later", Some("3d"))] {
        office.call::<TaskAdd>(json!({"caseId": id, "title": title, "due": due}));
    }
    let tasks = office.call::<TaskList>(json!({"byDue": true})).items;
    assert_eq!(Vec::from_iter(tasks.into_iter().filter_map(|task| task.title)), ["soon", "later", "never"]);
    office.call::<SendCancel>(json!({"ids": [office.last_send().send.id], "reason": "Too curt"}));
    office.work();
    assert_eq!(office.node.call(Search::new("curt")).unwrap().items[0].case_id, id);
}
