//! Which address incoming mail is about: domains in punycode, and the recipients in a delivery report.

use crate::support::*;
use mailda::contract::{RecipientState, request::*, response::SendDetail};
use serde_json::json;

const SPELLINGS: [&str; 2] = ["münchen.example", "xn--mnchen-3ya.example"];

#[test]
fn a_domain_matches_in_unicode_and_in_punycode() {
    for [stored, other] in [SPELLINGS, [SPELLINGS[1], SPELLINGS[0]]] {
        let (office, mailbox) = (Office::new(), format!("info@{other}"));
        office.call::<MailboxAdd>(json!({"address": format!("info@{stored}"), "members": [ADMIN]}));
        assert_eq!(code(office.node.call(MailboxAlias::new(HELP, &mailbox))), "E_ADDRESS_IN_USE");

        let own = office.node.deliver(&mailbox, &format!("Info+a@{}", other.to_uppercase()), letter("a")).unwrap();
        assert_eq!(office.node.call(MessageShow::new(own.message_id)).unwrap().automated_reason.unwrap(), "self");

        let from = |domain, header| format!("From: b@{domain}\n{header}: <b@x>\n\nHi");
        let first = office.node.deliver("b@example.org", HELP, from(stored, "Message-ID")).unwrap();
        assert_eq!(
            office.node.deliver("b@example.org", HELP, from(other, "References")).unwrap().case_id,
            first.case_id
        );

        office.policy("inside", json!({"recipient_external": false}), "deny", None);
        assert_eq!(standing(&office.compose(json!({"to": [format!("b@{other}")]}))), "withheld: policy_denied");
    }
}

fn after_reports(to: &[&str], reports: &[&str]) -> SendDetail {
    let office = Office::new();
    let id = office.compose(json!({"to": to})).id;
    office.work();
    let cited = office.header_id(id);
    for fields in reports {
        let status =
            format!("Content-Type: message/delivery-status\n\nReporting-MTA: dns; mx\n\nAction: failed\n{fields}");
        let report =
            format!("References: <{cited}>\nContent-Type: multipart/report; boundary=b\n\n--b\n{status}\n--b--");
        office.node.deliver("", HELP, report).unwrap();
    }
    office.send(id)
}

#[test]
fn a_dead_member_of_an_alias_does_not_fail_the_send() {
    let dead = "Final-Recipient: rfc822; dead@example.org\nStatus: 5.1.1";
    let behind = format!("Original-Recipient: rfc822;team@example.org\n{dead}");
    for (to, report) in [(&["team@example.org"][..], dead), (&["team@example.org", "b@example.org"], &behind)] {
        let shown = after_reports(to, &[report, report, &report.replace("dead", "gone")]);
        assert_eq!((&*standing(&shown.send), shown.recipients[0].state), ("sent: bounced", RecipientState::Accepted));
        assert_eq!(
            shown.recipients[0].detail.as_deref().unwrap(),
            "passed on to dead@example.org, which bounced: 5.1.1; passed on to gone@example.org, which bounced: 5.1.1"
        );
    }
}

#[test]
fn a_long_list_of_dead_members_is_cut() {
    let blocks: Vec<_> = (0..500).map(|number| format!("Final-Recipient: rfc822; {number}@example.org")).collect();
    let detail =
        after_reports(&["team@example.org"], &[&blocks.join("\n\nAction: failed\n")]).recipients.remove(0).detail;
    assert!(detail.is_some_and(|detail| detail.contains("to 1@") && !detail.contains("to 499@")));
}

#[test]
fn a_report_is_read_across_its_folds_and_in_punycode() {
    let report = "Final-Recipient: rfc822;\n b@xn--mnchen-3ya.example\n\
        Diagnostic-Code: smtp; 550 5.1.1 Rejected:\n    User unknown";
    let shown = after_reports(&["b@münchen.example"], &[report]);
    assert_eq!(standing(&shown.send), "failed: bounced");
    assert_eq!(shown.recipients[0].detail.as_deref(), Some("550 5.1.1 Rejected: User unknown"));
}
