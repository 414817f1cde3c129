//! Where a Butler's reply goes, and when a person must see it first.

use crate::support::*;
use serde_json::json;

/// The reply's recipient and state, or else why there is none.
fn fate(office: &Office, envelope: &str, headers: &str) -> String {
    let filed = office.node.deliver(envelope, HELP, format!("{headers}\n\nHello")).unwrap();
    let case = office.case(&filed);
    let Some(send) = case.sends.first() else { return standing(&filed.runs[0]) };
    assert_eq!(case.case.requester.as_ref(), send.to.first());
    format!("{} {}", send.to[0], send.state)
}

#[test]
fn an_author_is_answered_unattended_only_behind_a_trusted_sender() {
    let trusted = ["noreply@forms.example", "*@groups.example", HELP];
    let office =
        Office::replying().unattended().with_profile(json!({"reply_to": "author", "trusted_senders": trusted}));
    let fates = [
        ("a@example.org", "From: a@example.org", "a@example.org queued"),
        ("b@example.org", "From: b@example.org\nReply-To: victim@example.net", "victim@example.net awaiting"),
        ("NoReply+7@forms.example", "From: noreply@forms.example\nReply-To: c@example.org", "c@example.org queued"),
        ("team+bnc1@groups.example", "From: d@example.org\nList-Id: <team>\nPrecedence: list", "d@example.org queued"),
        (HELP, "From: help@example.com\nReply-To: e@example.org", "e@example.org queued"),
        ("team@groups.example", "From: no-reply@shop.example", "refused: automated_sender"),
        ("team@groups.example", "From: f@example.org\nAuto-Submitted: auto-replied", "refused: automated_sender"),
        ("noreply@other.example", "From: g@example.org", "refused: automated_sender"),
        ("h@example.org", "From: h@example.org\nReply-To: help@example.com", "refused: automated_sender"),
    ];
    fates
        .into_iter()
        .for_each(|(envelope, headers, expected)| assert_eq!(fate(&office, envelope, headers), expected, "{headers}"));
}

#[test]
fn a_reply_to_spam_or_to_mail_that_failed_dmarc_waits() {
    let office = Office::replying().unattended();
    let marks = [
        ("Reply-To: other@example.net", "queued"),
        ("X-Spam-Flag: YES", "awaiting"),
        ("X-Spam-Status: No, score=1 tests=BAYES", "queued"),
        ("X-Forefront-Antispam-Report: CIP:1;SCL:9;SRV:", "awaiting"),
        (
            "Authentication-Results: mx; spf=pass;\n dmarc=FAIL (p=none)\nAuthentication-Results: x; dmarc=pass",
            "awaiting",
        ),
        ("Authentication-Results: mx; spf=pass (a; dmarc=fail) smtp.mailfrom=\"; dmarc=fail \"; dmarc=pass", "queued"),
    ];
    for (number, (mark, state)) in marks.into_iter().enumerate() {
        let sender = format!("{number}@example.org");
        assert_eq!(fate(&office, &sender, mark), format!("{sender} {state}"), "{mark}");
    }
}
