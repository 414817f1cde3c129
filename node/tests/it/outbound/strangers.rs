//! Nobody gets into another's case by guessing a Message-ID or by forging a message.

use crate::support::*;
use mailda::{
    contract::{request::*, response::SendSummary},
    runtime_ids::{CaseId, SendId},
};
use serde_json::json;

fn answer(office: &Office, key: &str, cited: &str) -> CaseId {
    office.receive(key, &format!("In-Reply-To: <{cited}>\n"), "Hello").case_id
}

pub(crate) fn bounce(office: &Office, send: SendId, cited: &str, failed: &str) -> String {
    let report = format!(
        "References: <{cited}>\nContent-Type: multipart/report; boundary=b\n\n--b\n\
         Content-Type: message/delivery-status\n\nFinal-Recipient: rfc822; {failed}\nAction: failed\n--b--"
    );
    office.node.deliver("", HELP, report).unwrap();
    standing(&office.send(send).send)
}

#[test]
fn only_the_whole_message_id_finds_a_send() {
    let office = Office::new();
    let [id, other] = [(); 2].map(|()| office.compose(json!({})).id);
    office.work();
    let case = office.send(id).case_id;
    let counted = office.header_id(other).replace(other.as_str(), id.as_str());
    for guess in [format!("{id}@example.com"), counted] {
        assert_ne!(answer(&office, "stranger", &guess), case);
        assert_eq!(bounce(&office, id, &guess, MIRA), "sent");
    }
    assert_eq!(answer(&office, "mira.at.home", &office.header_id(id)), case);
    assert_eq!(bounce(&office, id, &office.header_id(id), MIRA), "failed: bounced");
}

#[test]
fn an_earlier_send_keeps_its_message_id_which_lets_in_only_those_on_the_thread() {
    let office = Office::new();
    let id = office.compose(json!({})).id;
    let old = format!("{id}@example.com");
    office.database().run(&format!("UPDATE sends SET header_token = NULL; UPDATE message_ids SET header_id = '{old}'"));
    office.work();
    let case = office.send(id).case_id;
    office.compose(json!({"caseId": case}));
    office.work();
    assert_eq!(office.header_id(id), old);
    assert!(office.last_offered().contains(&format!("In-Reply-To: <{old}>")));

    assert_ne!(answer(&office, "stranger", &old), case);
    assert_eq!(answer(&office, "mira", &old), case);
    assert_eq!(bounce(&office, id, &old, "guess@example.org"), "sent");
    assert_eq!(bounce(&office, id, &old, MIRA), "failed: bounced");
}

/// Mira's case, with Jo in copy, and then a message in her name that adds Eve.
fn with_eve_added(envelope: &str, headers: &str) -> (Office, CaseId) {
    let office = Office::new();
    let case = office.receive("mira", "Message-ID: <1@example.org>\nCc: jo@example.org\n", "Hello").case_id;
    let later =
        format!("{headers}From: {MIRA}\nCc: jo@example.org, eve@example.net\nIn-Reply-To: <1@example.org>\n\nHi");
    // A first such message does not vouch for a second.
    for _ in 0..2 {
        assert_eq!(office.node.deliver(envelope, HELP, later.clone()).unwrap().case_id, case);
    }
    (office, case)
}

fn reply_to_all(office: &Office, case: CaseId) -> SendSummary {
    office.call::<SendCompose>(json!({"mailboxId": HELP, "caseId": case, "body": "Your invoice.", "replyAll": true}))
}

#[test]
fn a_reply_to_all_leaves_out_whom_a_doubtful_message_adds() {
    for (envelope, headers) in [("eve@example.net", ""), (MIRA, "Authentication-Results: mx; dmarc=fail\n")] {
        let (office, case) = with_eve_added(envelope, headers);
        let server = office.serve("");
        let session = sign_in(&server, &office.token(ANA));
        let page = session.open("/cases/1").says("New on this case: eve@example.net").says("may be forged");
        assert_eq!(page.value("cc"), "jo@example.org");

        let send = reply_to_all(&office, case);
        assert_eq!(office.send(send.id).cc, ["jo@example.org"]);
        assert!(send.warnings.concat().contains("may be forged: eve@example.net."), "{:?}", send.warnings);
    }
}

#[test]
fn a_reply_to_all_marks_a_newcomer_until_staff_have_written_to_them() {
    let (office, case) = with_eve_added(MIRA, "");
    let send = reply_to_all(&office, case);
    assert_eq!(office.send(send.id).cc, ["jo@example.org", "eve@example.net"]);
    assert_eq!(send.warnings, ["New on this case, and added by the message that this answers: eve@example.net."]);
    assert!(reply_to_all(&office, case).warnings.is_empty());
}
