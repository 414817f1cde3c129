//! What staff write: edits, files, saved replies, replies to all, forwards and the mailbox's own trimmings.

use crate::support::*;
use base64::{Engine, engine::general_purpose::STANDARD};
use mail_parser::{MessageParser, MimeHeaders};
use mailda::contract::request::*;
use serde_json::json;

#[test]
fn an_edit_replaces_a_reply_and_its_run_goes_on_once_that_is_let_through() {
    for is_held in [false, true] {
        let office = Office::running([draft("Thanks."), propose(), close()]);
        if is_held {
            office.policy("hold", json!({"actor": ANA}), "hold", None);
        }
        let (filed, old) = (office.deliver("mira"), office.last_send().send.id);
        assert_eq!(code(office.node.call(SendEdit::new(old))), "E_BAD_REQUEST");
        let new = office.attempt::<SendEdit>(ANA, json!({"id": old, "body": "In my own words."})).unwrap();
        assert_eq!(
            (standing(&office.send(old).send), &*new.author, &*new.subject),
            ("cancelled: edited_by_person".into(), ANA, "Re: Quote mira")
        );
        office.work();
        if is_held {
            assert_eq!(standing(&office.run(&filed).run), "waiting: send_awaiting");
            office.decide::<SendRelease>(BEN).unwrap();
            office.work();
        }
        assert_eq!((standing(&office.run(&filed).run), office.offered()), ("finished".into(), vec![MIRA.into()]));
        assert!(office.last_offered().contains("my own words") && !office.last_offered().contains("Auto-Submitted"));
        assert_eq!(code(office.attempt::<SendEdit>(ANA, json!({"id": new.id, "body": "Late"}))), "E_SEND_STATE");
    }
}

#[test]
fn a_name_and_a_signature_go_on_all_that_a_mailbox_sends_and_stay_text() {
    for name in ["Example Support", "Müller, \"Söhne\" <x@example.net>", "=?utf-8?Q?x?="] {
        let office =
            Office::replying().unattended().with_profile(json!({"display_name": name, "signature": "Example Ltd\n"}));
        office.deliver("mira");
        office.work();
        let text = office.last_offered();
        let read = MessageParser::new().parse(&text).unwrap();
        let from = read.from().unwrap().as_list().unwrap();
        assert_eq!((from.len(), from[0].name(), from[0].address()), (1, Some(name), Some(HELP)));
        assert_eq!(read.body_text(0).unwrap().trim_end(), "Thank you.\r\n\r\n-- \r\nExample Ltd");
        office.compose(json!({"noSignature": true}));
        office.work();
        assert!(!office.last_offered().contains("Example Ltd"));
    }
}

#[test]
fn files_leave_byte_for_byte_under_names_that_stay_text() {
    let office = Office::new();
    let files: [(_, _, &[u8]); 3] = [
        ("../Größe \"1\".txt", None, b"marzipan\nb\r.\n"),
        ("a\r\nBcc: x@example.net", Some("x/y\r\nBcc: z"), &[0, 255]),
        ("empty.pdf", None, b""),
    ];
    let attach = files.map(|(name, kind,
        content)| json!({"filename": name, "contentType": kind, "contentBase64": STANDARD.encode(content)}));
    let id = office.compose(json!({"attach": attach, "idempotencyKey": "k"})).id;
    assert_eq!(office.compose(json!({"attach": attach, "idempotencyKey": "k"})).id, id);
    office.work();
    let text = office.last_offered();
    let read = MessageParser::new().parse(&text).unwrap();
    assert!(read.attachments().map(|file| file.contents()).eq(files.map(|file| file.2)), "{text}");
    assert_eq!(read.attachment(0).unwrap().attachment_name(), Some("Größe \"1\".txt"));
    assert!(!text.contains("\nBcc") && !office.stored_text().contains("marzipan"));
    let kinds = Vec::from_iter(office.send(id).attachments.into_iter().map(|file| file.content_type));
    assert_eq!(kinds, ["text/plain", "application/octet-stream", "application/pdf"]);

    let huge = json!({"mailboxId": HELP, "to": [MIRA],
        "attach": [{"filename": "x", "contentBase64": "A".repeat(24_000_004)}]});
    assert_eq!(code(office.attempt::<SendCompose>(ANA, huge)), "E_BUDGET_EXCEEDED");
}

#[test]
fn a_reply_goes_to_the_requester_and_quotes_nothing_of_a_suppliers() {
    let office = Office::new();
    let id = office
        .receive(
            "mira",
            &format!("Subject: Oak\nTo: help+x@example.com, jo@example.org\nCc: {MIRA}, kim@example.org\n"),
            "Any oak?",
        )
        .case_id;
    let asked = office.compose(json!({"caseId": id, "to": ["supplier@example.org"]})).id;
    let price = office.receive(
        "supplier",
        &format!("In-Reply-To: <{}>\nCc: boss@example.org\n", office.header_id(asked)),
        "Our cost is 3",
    );
    let reply = |more| {
        office.send(
            office
                .call::<SendCompose>(with(
                    json!({"mailboxId": HELP, "caseId": id, "body": "Yes.", "quote": true}),
                    more,
                ))
                .id,
        )
    };

    let to_all = reply(json!({"replyAll": true}));
    assert_eq!((to_all.send.to.join(" "), to_all.cc.join(" ")), (MIRA.into(), "jo@example.org kim@example.org".into()));
    assert_eq!(to_all.quoted.unwrap(), "On 2026-03-02 10:00 UTC, mira@example.org wrote:\n> Any oak?\n");
    assert_eq!(reply(json!({"reply": true, "parentId": price.message_id})).send.to, ["supplier@example.org"]);
}

#[test]
fn a_forward_has_the_message_and_its_files_and_answers_nobody() {
    let office = Office::new();
    let text = "From: Mira <mira@example.org>\nSubject: Invoice\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\n\
        See it.\n--b
Content-Type: application/pdf; name=a.pdf\nContent-Transfer-Encoding: base64\n\nAAEC\n--b--\n";
    let filed = office.node.deliver(MIRA, HELP, text).unwrap();
    office.call::<SendCompose>(json!({"mailboxId": HELP, "to": ["accounts@example.net"], "forward": filed.message_id}));
    office.work();
    let sent = office.last_offered();
    let read = MessageParser::new().parse(&sent).unwrap();
    assert_eq!((read.subject(), read.attachment(0).unwrap().contents()), (Some("Fwd: Invoice"), &[0, 1, 2][..]));
    assert!(read.body_text(0).unwrap().contains("From: Mira <mira@example.org>") && !office.case(&filed).answered);
    office.revoke(BEN, "mailbox.content.read", HELP);
    let blind = json!({"mailboxId": HELP, "to": [BEN], "forward": filed.message_id});
    assert_eq!(code(office.attempt::<SendCompose>(BEN, blind)), "E_NO_SUCH_PARENT");
}

#[test]
fn a_saved_reply_is_filled_in_once_for_its_own_mailboxes() {
    let office = Office::new().with_billing();
    let body = "Dear ${event.from_name ?? 'customer'}, case ${event.case.number} is ${upper(params.status)}.";
    office.apply(&[("status", HELP), ("dunning", BILLING)].map(|(name, mailbox)| {
        document("Template", name, json!({"mailboxes": [mailbox], "params": ["status"], "body": body}))
    }));
    let id = office.receive("mira", "Subject: Re: ${params.status}\n", "?").case_id;
    let compose = |template: &str, params: &[&str]| {
        office.attempt::<SendCompose>(
            ANA,
            json!({"mailboxId": HELP, "caseId": id, "reply": true, "template": template, "params": params}),
        )
    };
    let sent = office.send(compose("status", &["status=a=b"]).unwrap().id);
    assert_eq!((&*sent.send.subject, &*sent.body), ("Re: ${params.status}", "Dear customer, case 1 is A=B."));
    assert_eq!(
        [compose("status", &[]), compose("dunning", &["status=x"])].map(code),
        ["E_TEMPLATE_PARAMS", "E_NO_SUCH_TEMPLATE"]
    );
    assert_eq!(office.node.call_as(ANA, TemplateList::new()).unwrap().items.len(), 1);
}
