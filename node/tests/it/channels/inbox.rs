//! The commands from which the console builds its pages, as a script calls them.

use crate::support::*;
use mailda::{
    Handover,
    contract::{ActorKind, Change, EventKind, FieldType, InboxView, Relation, TokenScope, request::*, response::*},
    runtime_ids::RunId,
};
use serde_json::{Value, json};

const CLERK: &str = "clerk@example.com";
const WATCHER: &str = "watcher@example.com";

/// Adds a user who sees the help mailbox's cases, and none of their mail.
fn add_watcher(office: &Office) {
    office.node.call(UserAdd::new(WATCHER)).unwrap();
    office.grant(WATCHER, "mailbox.metadata.read", HELP);
}

fn inbox(office: &Office, user: &str, request: Value) -> Vec<InboxRow> {
    office.attempt::<InboxList>(user, request).unwrap().items
}

fn counts(office: &Office, user: &str) -> InboxCounts {
    office.attempt::<InboxCount>(user, json!({})).unwrap()
}

#[test]
fn each_view_lists_the_cases_that_it_counts() {
    let office = Office::new();
    assert_eq!(counts(&office, ADMIN).node_has_cases, Some(false));
    let cases = ["a", "b", "c", "d", "e", "f"].map(|key| office.deliver(key).case_id);
    office.call::<CaseAssign>(json!({"id": cases[0]}));
    office.call::<CaseLabel>(json!({"id": cases[1], "add": ["urgent"]}));
    office.call::<CaseSnooze>(json!({"id": cases[2], "until": "3d"}));
    office.call::<CaseClose>(json!({"id": cases[3]}));
    office.call::<CaseArchive>(json!({"id": cases[4]}));
    office.call::<CaseQuarantine>(json!({"id": cases[5]}));
    office.call::<TaskAdd>(json!({"caseId": cases[0], "title": "Call"}));

    let numbers = |request| {
        let mut numbers = Vec::from_iter(inbox(&office, ADMIN, request).iter().map(|row| row.case.number));
        numbers.sort_unstable();
        numbers
    };
    let counted = counts(&office, ADMIN);
    for (view, wanted, count) in [
        (InboxView::NeedsAnswer, vec![1, 2], Some(2)),
        (InboxView::Mine, vec![1], Some(1)),
        (InboxView::Unassigned, vec![2], Some(1)),
        (InboxView::Open, vec![1, 2], Some(2)),
        (InboxView::Snoozed, vec![3], Some(1)),
        (InboxView::Closed, vec![4], None),
        (InboxView::Archive, vec![5], None),
        (InboxView::Quarantine, vec![6], Some(1)),
    ] {
        assert_eq!(numbers(json!({"view": view})), wanted, "{view}");
        assert_eq!(counted.views.get(&view).map(|count| count.at_least), count, "{view}");
    }
    assert_eq!(numbers(json!({"label": "URGENT"})), [2]);
    assert_eq!((counted.labels["urgent"].at_least, counted.tasks.at_least), (1, 1));
    assert_eq!((counted.node_has_cases, counts(&office, ANA).node_has_cases), (Some(true), None));

    let first = office.call::<InboxList>(json!({"limit": 1}));
    let second = office.call::<InboxList>(json!({"limit": 1, "after": first.next}));
    assert!(first.items[0].case.id != second.items[0].case.id && second.next.is_none());
    assert!(office.mailda("inbox count").out.contains("label urgent"));
    assert!(office.mailda("inbox list closed").out.contains("d@example.org"));
}

#[test]
fn the_inbox_shows_no_more_than_the_grants_allow() {
    let office = Office::replying().with_billing();
    add_watcher(&office);
    let message = "From: Mira Chen <mira@example.org>\nSubject: Shelf\n\nIt arrived\ncracked.";
    let delivery = office.node.deliver("mira@example.org", HELP, message).unwrap();

    let row = inbox(&office, ANA, json!({})).remove(0);
    assert_eq!(row.correspondent_name.as_deref(), Some("Mira Chen"));
    assert_eq!(row.preview.as_deref(), Some("It arrived cracked."));
    assert_eq!(row.last_send.unwrap().id, office.last_send().send.id);
    assert_eq!(row.last_seq, office.case(&delivery).timeline.last().unwrap().seq);
    assert_eq!(counts(&office, ANA).waiting.at_least, 1);

    let row = inbox(&office, WATCHER, json!({})).remove(0);
    assert_eq!((row.case.subject, row.correspondent_name, row.preview, row.last_send), (None, None, None, None));
    assert_eq!(counts(&office, WATCHER).waiting.at_least, 0);

    assert_eq!(inbox(&office, CLERK, json!({})), []);
    assert_eq!(counts(&office, CLERK).views[&InboxView::Open].at_least, 0);
    assert_eq!(code(office.attempt::<InboxList>(CLERK, json!({"mailbox": HELP}))), "E_NO_SUCH_MAILBOX");
    assert_eq!(code(office.attempt::<InboxCount>(CLERK, json!({"mailbox": HELP}))), "E_NO_SUCH_MAILBOX");
}

#[test]
fn undelivered_sends_are_paged_and_need_a_grant_on_sends() {
    let office = Office::replying().unattended();
    add_watcher(&office);
    office.post.answers.lock().extend([Handover::Rejected("550 no".into()), Handover::Rejected("550 no".into())]);
    for key in ["a", "b", "c"] {
        office.deliver(key);
        office.work();
    }
    let first = office.call::<SendUndelivered>(json!({"limit": 1}));
    let second = office.call::<SendUndelivered>(json!({"limit": 1, "after": first.next}));
    assert_eq!([&first.items[0].to[0], &second.items[0].to[0]], ["b@example.org", "a@example.org"]);
    assert_eq!((second.next, counts(&office, ADMIN).undelivered.at_least), (None, 2));
    assert_eq!(office.attempt::<SendUndelivered>(WATCHER, json!({})).unwrap().items, []);
    assert_eq!(counts(&office, WATCHER).undelivered.at_least, 0);
}

#[test]
fn the_context_of_a_case_keeps_content_from_those_who_may_not_read_it() {
    let profile = json!({"signature": "The desk", "fields": {"plan": {"type": "choice", "of": ["free", "paid"]}}});
    let office = Office::replying().with_profile(profile).with_billing();
    add_watcher(&office);
    let write = |mailbox, subject| {
        let message = format!("From: mira@example.org\nSubject: {subject}\n\nHello");
        office.node.deliver("mira@example.org", mailbox, message).unwrap()
    };
    let shelf = write(HELP, "Shelf");
    write(HELP, "Lamp");
    write(BILLING, "Invoice");
    office.work();
    let context = |user| office.attempt::<GetCaseContext>(user, json!({"id": shelf.case_id}));
    let others = |user| {
        let mut subjects = Vec::from_iter(context(user).unwrap().other_cases.into_iter().flat_map(|case| case.subject));
        subjects.sort();
        subjects
    };
    assert_eq!(others(ADMIN), ["Invoice", "Lamp"]);
    assert_eq!(others(ANA), ["Lamp"]);

    let CaseContext { mailbox, runs, .. } = context(ANA).unwrap();
    assert_eq!((runs[0].id, mailbox.signature.as_deref()), (shelf.runs[0].id, Some("The desk")));
    assert_eq!(mailbox.relations, [Relation::MetadataRead, Relation::ContentRead, Relation::SendPropose]);
    assert_eq!((&*mailbox.fields[0].name, mailbox.fields[0].kind), ("plan", FieldType::Choice));
    assert_eq!(mailbox.fields[0].choices, ["free", "paid"]);

    // Reading another mailbox must not reveal who wrote to this one.
    office.grant(WATCHER, "mailbox.content.read", BILLING);
    let CaseContext { mailbox, other_cases, .. } = context(WATCHER).unwrap();
    assert_eq!(mailbox.relations, [Relation::MetadataRead]);
    assert_eq!((mailbox.signature, mailbox.fields, other_cases), (None, vec![], vec![]));
    assert_eq!(code(context(CLERK)), "E_NO_SUCH_CASE");
    assert!(office.mailda("case context 1").out.contains("Lamp"));
}

#[test]
fn a_run_leads_to_its_case_only_for_those_who_may_see_the_case() {
    let office = Office::replying().with_billing();
    let delivery = office.deliver("a");
    office.deliver("b");
    let cases = |user, run: RunId| {
        let page = office.attempt::<CaseList>(user, json!({"runId": run})).unwrap();
        Vec::from_iter(page.items.iter().map(|case| case.id))
    };
    assert_eq!(cases(ANA, delivery.runs[0].id), [delivery.case_id]);
    assert_eq!(cases(CLERK, delivery.runs[0].id), []);
    assert_eq!(cases(ANA, RunId::mint()), []);
}

#[test]
fn whoami_gives_the_user_the_scope_and_the_time() {
    let office = Office::new();
    office.config("time_zone", "Europe/Berlin");
    let token = office.call::<TokenCreate>(json!({"email": ANA, "scope": "read"})).token;
    let identity = office.node.call_with_token(&token, WhoAmI::new()).unwrap();
    assert_eq!((&*identity.user.email, identity.scope), (ANA, Some(TokenScope::Read)));
    assert_eq!(identity.time_zone, "Europe/Berlin");
    assert_eq!(identity.now, office.case(&office.deliver("a")).case.created_at);
}

#[test]
fn an_edit_is_pointed_out_by_the_next_apply() {
    let office = Office::new();
    let template = |name, body| document("Template", name, json!({"mailboxes": [HELP], "body": body}));
    let folder = [template("hello", "Hello"), template("other", "Bye")];
    office.apply(&folder);
    let edit = |dry_run| {
        let source = template("hello", "Good day").to_string();
        office.call::<DocumentEdit>(json!({"source": source, "sourceFormat": "json", "dryRun": dry_run}))
    };
    let live = || office.call::<DocumentShow>(json!({"kind": "template", "name": "hello"})).source;
    assert_eq!(edit(true).items[0].change, Change::Changed);
    assert!(!live().contains("Good day"));
    assert_eq!(edit(false).left_out, []);
    assert!(live().contains("Good day"));
    assert!(office.apply(&folder).items[0].changed_on_node);
}

#[test]
fn actors_and_holders_are_people_or_butlers() {
    let office = Office::running([assign("${butler.id}")]);
    let delivery = office.deliver("a");
    assert_eq!(office.case(&delivery).case.assignee_kind, Some(ActorKind::Butler));
    let taken = office.call::<CaseAssign>(json!({"id": delivery.case_id, "take": true}));
    assert_eq!(taken.assignee_kind, Some(ActorKind::Person));
    let events = Vec::from_iter(office.case(&delivery).timeline.iter().map(|event| (event.what, event.by_kind)));
    let wanted = [
        (EventKind::Received, None),
        (EventKind::Assigned, Some(ActorKind::Butler)),
        (EventKind::Assigned, Some(ActorKind::Person)),
    ];
    assert_eq!(events, wanted);
}

#[test]
fn a_run_that_no_message_started_has_a_null_message_id() {
    let office = Office::ruled_by(&[rule("tag", json!({"event": "manual"}), json!([{"case.note": "Seen"}]))]);
    let send = office.compose(json!({}));
    let run = office.call::<ButlerRun>(json!({"name": "tag", "caseId": office.send(send.id).case_id}));
    assert_eq!(json!(run).get("message_id"), Some(&Value::Null));
}
