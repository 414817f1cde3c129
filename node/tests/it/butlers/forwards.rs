//! Forwarding to a contact, and copying one.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::json;

const INVOICE: &str = "From: a@supplier.example\nReply-To: thief@example.net\nCc: thief@example.net\n\
    Subject: Invoice\nAuto-Submitted: auto-generated\n\
    Content-Type: application/pdf; name=7.pdf\nContent-Transfer-Encoding: base64\n\nJVBERi0xLjcK\n";

fn forwarding() -> Office {
    Office::ruled_by(&[
        accounts(),
        rule(
            "test",
            json!({}),
            json!([{"mail.forward": {"contact": "accounts", "note": "Please pay."}}, {"label": "sent"}]),
        ),
    ])
}

#[test]
fn a_forward_carries_the_files_to_the_contact_alone() {
    let office = forwarding();
    let filed = office.node.deliver("a@supplier.example", HELP, INVOICE).unwrap();
    office.work();
    assert_eq!((office.offered().len(), office.case(&filed).case.labels.len()), (0, 1));
    office.decide::<SendRelease>(ANA).unwrap();
    office.work();
    let sent = office.last_offered();
    assert_eq!(office.post.offered.lock()[0].recipients, [ACCOUNTS]);
    assert!(
        ["Subject: Fwd: Invoice", "Please pay.", "7.pdf", "JVBERi0xLjcK", "Auto-Submitted: auto-generated"]
            .iter()
            .all(|part| sent.contains(part)),
        "{sent}"
    );
}

#[test]
fn a_forward_that_comes_back_goes_no_further() {
    let office = forwarding().unattended();
    office.deliver("mira");
    office.work();
    let returned = office.last_offered().replace("Message-ID: <", "Message-ID: <again");
    let automatic = format!("From: {ACCOUNTS}\nAuto-Submitted: auto-replied\n\nWe have it.\n");
    for (sender, mail) in
        [("srs@example.net", &*returned), (ACCOUNTS, &automatic), ("", "From: mailer-daemon@example.net\n\nNo.\n")]
    {
        assert_eq!(
            standing(&office.node.deliver(sender, HELP, mail).unwrap().runs[0]),
            "refused: not_forwardable",
            "{mail}"
        );
    }
}

#[test]
fn a_forward_is_no_answer_and_no_answer_cancels_it() {
    let office = forwarding();
    office.apply(&[rule(
        "then",
        json!({}),
        json!([{"if": "not event.case.butler_replied", "then": [{"reply": {"body": "x", "cc": "accounts"}}]}]),
    )]);
    office.policy("then", json!({"actor": "then"}), "unattended", None);
    let filed = office.deliver("mira");
    office.work();
    assert_eq!(office.post.offered.lock()[0].recipients, [MIRA, ACCOUNTS]);
    office.compose(json!({"caseId": filed.case_id, "to": [MIRA]}));
    assert_eq!(standing(office.case(&filed).sends.last().unwrap()), "awaiting: butler_release_required");
}
