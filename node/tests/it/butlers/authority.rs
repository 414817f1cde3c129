//! A Butler does only what its ceiling, its grants and its publisher's grants all allow, and a person sees only theirs.

use crate::support::*;
use mailda::contract::{CaseState, request::*};
use serde_json::json;

const OTHER: &str = "other@example.com";

fn with_another_mailbox() -> Office {
    let office = Office::new();
    office.call::<MailboxAdd>(json!({"address": OTHER, "members": [ADMIN]}));
    office
}

#[test]
fn each_missing_term_is_named_and_a_retry_goes_on_from_it() {
    let office = Office::running([draft("x"), propose(), close()]);
    office.revoke("test", "send.propose", HELP);
    office.revoke(ADMIN, "send.propose", HELP);
    let run = office.deliver("a").runs.remove(0);
    assert_eq!(standing(&run), "refused: butler_not_granted");
    assert_eq!(office.problems(), ["E_BUTLER_NOT_RUNNABLE", "E_BUTLER_NOT_RUNNABLE", "W_RUN_REFUSED"]);
    for (holder, then) in [("test", "refused: sponsor_lacks_it"), (ADMIN, "waiting: send_awaiting")] {
        office.grant(holder, "send.propose", HELP);
        assert_eq!(standing(&office.node.call(RunRetry::new(run.id)).unwrap()), then);
    }
    assert_eq!(code(office.node.call(RunRetry::new(run.id))), "E_RUN_STATE");
}

#[test]
fn a_mailbox_taken_from_the_message_works_only_inside_the_ceiling_whatever_is_granted_later() {
    let office = with_another_mailbox();
    office.publish(&butler([with(draft("x"), json!({"mailboxId": "${event.subject}"}))]));
    office.grant("test", "send.propose", OTHER);
    for (mailbox, ended) in [(HELP, "finished"), (OTHER, "refused: capability_not_declared")] {
        assert_eq!(
            standing(&office.node.deliver("a@example.org", HELP, format!("Subject: {mailbox}\n\nHi")).unwrap().runs[0]),
            ended
        );
    }
}

#[test]
fn from_and_reply_to_never_address_a_reply() {
    let office = Office::replying().unattended();
    office
        .node
        .deliver(
            "form@example.org",
            HELP,
            "From: victim@example.net\nReply-To: other@example.net\nCc: third@example.net\n\nHi",
        )
        .unwrap();
    office.work();
    assert_eq!(office.offered(), ["form@example.org"]);
    assert!(
        office.last_send().warning.unwrap().contains("From is victim@example.net and Reply-To is other@example.net")
    );
}

#[test]
fn another_parent_needs_both_live_read_grants_and_no_ceiling() {
    let office = Office::new();
    office.org("parent", json!(office.deliver("earlier").message_id));
    office.publish(&butler([with(draft("x"), json!({"inReplyTo": "${org.parent}"}))]));
    assert_eq!(office.fate("a"), "refused: E_NO_SUCH_PARENT");
    office.grant("test", "mailbox.content.read", HELP);
    assert_eq!(office.fate("b"), "finished");
    office.revoke(ADMIN, "mailbox.content.read", HELP);
    assert_eq!(office.fate("c"), "refused: E_NO_SUCH_PARENT");
}

#[test]
fn a_runs_values_need_content_read_on_every_mailbox_that_it_names() {
    let office = with_another_mailbox();
    let mut document = butler([
        json!({"type": "guard", "when": "event.subject != ''"}),
        lookup("message"),
        bind("x", "${steps.message.text}"),
    ]);
    document["capabilities"]
        .as_array_mut()
        .unwrap()
        .push(json!({"action": "mailbox.content.read", "resource": format!("mailbox:{OTHER}")}));
    office.publish(&document);
    let id = office.deliver("secret").runs[0].id;
    let seen_by = |user| json!(office.node.call_as(user, RunShow::new(id)).unwrap()).to_string();
    assert!(seen_by(ADMIN).contains("Hello from secret") && !seen_by(ANA).contains("secret"));
    office.publish(
        &serde_json::from_str(&document.to_string().replace(OTHER, "no-longer-an-alias@example.com")).unwrap(),
    );
    assert!(!office.run(&office.deliver("b")).values_shown);
}

#[test]
fn metadata_shows_a_case_without_its_mail() {
    let office = Office::replying();
    let delivery = office.deliver("secret");
    office.revoke(BEN, "mailbox.content.read", HELP);
    office.revoke(BEN, "send.propose", HELP);
    assert_eq!(code(office.node.call_as(BEN, CaseShow::new(delivery.case_id))), "E_NO_SUCH_CASE");
    office.grant(BEN, "mailbox.metadata.read", HELP);
    let seen = json!([
        office.node.call_as(BEN, CaseShow::new(delivery.case_id)).unwrap(),
        office.node.call_as(BEN, CaseList::new()).unwrap()
    ]);
    assert!(seen.to_string().contains(delivery.case_id.as_str()) && !seen.to_string().contains("secret"));
    assert_eq!(code(office.node.call_as(BEN, MessageShow::new(delivery.message_id))), "E_NO_SUCH_MESSAGE");
    assert_eq!(code(office.node.call_as(BEN, CaseClose::new(delivery.case_id))), "E_NOT_GRANTED");
}

#[test]
fn disabling_a_publisher_ends_everything_of_theirs_until_another_adopts() {
    let office = Office::running([assign(ADMIN)]);
    let (delivery, token) = (office.deliver("a"), office.token(ADMIN));
    assert_eq!(code(office.node.call(UserDisable::new(ADMIN))), "E_LAST_ADMINISTRATOR");
    office.call::<GrantAdd>(json!({"subject": ANA, "relation": "org.admin"}));
    let disabled = office.node.call(UserDisable::new(ADMIN)).unwrap();
    assert_eq!((disabled.cases_freed, disabled.butlers), (1, vec!["test".to_string()]));
    assert_eq!(
        (office.case(&delivery).case.state, &*code(office.node.authenticate(&token))),
        (CaseState::Open, "E_UNAUTHENTICATED")
    );
    assert_eq!(office.fate("b"), "refused: sponsor_lacks_it");
    assert_eq!(office.node.call(ButlerAdopt::new("test")).unwrap().live.published_by.as_deref(), Some(ANA));
    assert_eq!(office.fate("c"), "refused: assignee_may_not_work_it");
}
