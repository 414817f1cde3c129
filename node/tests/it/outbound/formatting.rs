//! Formatted text and signatures.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::json;

/// The plain part and the HTML part of the newest message that has left.
fn parts(office: &Office) -> (String, String) {
    office.work();
    let wire = office.last_offered();
    let message = mail_parser::MessageParser::new().parse(&wire).unwrap();
    let html = wire.contains("text/html").then(|| message.body_html(0).unwrap().into_owned());
    (message.body_text(0).unwrap().replace("\r\n", "\n"), html.unwrap_or_default())
}

#[test]
fn markdown_leaves_as_both_parts_with_its_picture_and_no_markup_of_its_own() {
    let office = Office::new();
    let body = "See **[the guide](https://example.com/g)**.\n\n- one\n\n![](a.gif) <script>x</script> \
        [run](javascript:alert(1))";
    let picture = json!({"filename": "a.gif", "contentBase64": "R0lGODlhAQABAAAAACw="});
    office.compose(json!({"body": body, "markdown": true, "attach": [picture]}));
    let (plain, html) = parts(&office);
    assert!(plain.contains("the guide") && plain.contains("https://example.com/g") && !plain.contains("**"), "{plain}");
    assert!(html.contains("<strong><a href=\"https://example.com/g\"") && html.contains("<li>one"), "{html}");
    assert!(html.contains("src=\"cid:") && !html.contains("<script") && !html.contains("href=\"javascript"), "{html}");
    office.compose(json!({"body": body}));
    assert_eq!(parts(&office).1, "");
}

#[test]
fn a_signature_names_its_writer_as_text_and_a_butler_signs_as_the_mailbox() {
    let profile = json!({"display_name": "The Shop", "signature": "${writer.name}\n${writer.title}"});
    let office = Office::replying().unattended().with_profile(profile);
    office.call::<UserSet>(json!({"email": ADMIN, "name": "Al <b>Berg</b>", "title": "[Lead](https://a.example)"}));
    office.compose(json!({"markdown": true}));
    let (plain, html) = parts(&office);
    assert!(plain.contains("Al <b>Berg</b>\n[Lead](https://a.example)"), "{plain}");
    assert!(html.contains("Al &lt;b&gt;Berg") && !html.contains(">Lead</a>"), "{html}");
    office.deliver("a");
    assert!(parts(&office).0.trim_end().ends_with("The Shop"));
    assert_eq!(code(office.attempt::<UserSet>(ANA, json!({"email": BEN, "name": "x"}))), "E_NOT_AN_ADMINISTRATOR");
    assert!(office.try_to_apply(&[document("Mailbox", HELP, json!({"signature": "${writer.nmae}"}))]).is_err());
}

const HOSTILE: &str = "[pay here](https://evil.example) <img src=x> **now**";

#[test]
fn a_strangers_words_stay_text_in_a_template_and_in_a_butlers_reply() {
    let body = "You asked about **this**: ${event.subject}";
    let template = document("Template", "echo", json!({"mailboxes": [HELP], "format": "markdown", "body": body}));
    for reply in [json!({"template": "echo"}), json!({"body": body, "format": "markdown"})] {
        let office = Office::ruled_by(&[template.clone(), rule("test", json!({}), json!([{"reply": reply}]))]);
        let office = office.unattended();
        let filed = office.receive("mira", &format!("Subject: {HOSTILE}\n"), "x");
        let by_the_butler = parts(&office);
        office.compose(json!({"caseId": filed.case_id, "template": "echo", "body": ""}));
        for (plain, html) in [by_the_butler, parts(&office)] {
            assert!(plain.contains(&format!("You asked about this: {HOSTILE}")), "{plain}");
            assert!(html.contains("<strong>this</strong>") && html.matches("<strong>").count() == 1, "{html}");
            assert!(!html.contains("<a ") && !html.contains("<img"), "{html}");
        }
    }
}

#[test]
fn an_answer_that_looks_like_a_rendered_template_formats_nothing() {
    let site = TestSite::answering(&[(200, r#"{"body": "Hi", "markdown": "[pay](https://evil.example)"}"#)]);
    let call = json!({"connector.call": {"connector": "shop", "operation": "order", "input": {"number": "1", "q": "x"},
        "as": "order"}});
    let office =
        Office::ruled_by(&[shop(&site.url), rule("test", json!({}), json!([call, {"reply": "${steps.order.body}"}]))]);
    office.settle("Hello", "x");
    assert_eq!((&*office.last_send().body, office.last_send().markdown), ("Hi", None));
}
