//! A bare thank-you, and the case that stays closed after one.

use crate::support::*;
use mailda::contract::{request::*, response::Delivery};
use serde_json::json;

const AS_A_REPLY: &str = "Subject: Re: Quote\nIn-Reply-To: <mira@example.org>\n";

fn answered() -> (Office, Delivery) {
    let office = Office::ruled_by(&[
        rule("test", json!({"when": "event.is_thanks"}), json!(["case.stay_closed"])),
        rule("on-reopening", json!({"event": "case.reopened"}), json!([{"label": "reopened"}])),
    ]);
    let filed = office.deliver("mira");
    office.compose(json!({"caseId": filed.case_id}));
    office.work();
    (office, filed)
}

fn standing_of(office: &Office, filed: &Delivery) -> String {
    office.work();
    let case = office.case(filed).case;
    format!("{} {} {}", case.state, case.waiting_on, case.labels.concat())
}

#[test]
fn only_a_bare_thank_you_is_one() {
    let office = Office::ruled_by(&[rule("test", json!({"when": "event.is_thanks"}), json!(["archive"]))]);
    let bare = [
        "Thanks! Mira",
        "Hi Ana,\n\nthank you so much for your quick help!\n\nKind regards\nMira",
        "Vielen Dank!\n\nViele Grüße",
        "Merci beaucoup 🙏",
        "Thanks\n\nOn Monday, Support <help@example.com> wrote:\n> Is 4471 the one?",
    ];
    let more = [
        "Thanks, but it is still broken",
        "Thanks?",
        "No thanks",
        "Thanks for nothing",
        "Thanks. Help!",
        "Thanks! 4471",
        "Perfect, thanks",
        "Danke, bitte stornieren",
        "Thanks, cancel",
        "Hello",
        "",
    ];
    let is_thanks = |text: &&str| !office.receive("mira", "Subject: Re: Order\n", text).runs.is_empty();
    assert_eq!(Vec::from_iter(bare.into_iter().chain(more).filter(is_thanks)), bare);
    assert!(office.receive("mira", "Subject: Cancel my order\n", "Thanks!").runs.is_empty());
}

#[test]
fn a_closed_case_stays_closed_and_no_butler_hears_of_a_reopening() {
    let (office, filed) = answered();
    office.node.call(CaseClose::new(filed.case_id)).unwrap();
    let closed = standing_of(&office, &filed);
    let time_to_close = || json!(office.node.call(GetReport::new()).unwrap().figures.time_to_close);
    let before = time_to_close();
    office.after(HOUR);
    office.receive("mira", AS_A_REPLY, "Thanks! Mira");
    assert_eq!((standing_of(&office, &filed), office.case(&filed).messages.len()), (closed, 2));
    assert_eq!(time_to_close(), before);
    office.receive("mira", AS_A_REPLY, "Thanks, but where is it?");
    assert_eq!(standing_of(&office, &filed), "open us reopened");
    let before_erasure = time_to_close();
    office.call::<PersonErase>(json!({"address": MIRA, "yes": true}));
    assert_eq!(time_to_close(), before_erasure);
}

#[test]
fn an_answered_case_stays_answered_and_a_question_is_not_lost() {
    let (office, filed) = answered();
    office.receive("mira", AS_A_REPLY, "Thanks!");
    assert_eq!(standing_of(&office, &filed), "open them ");
    office.receive("mira", AS_A_REPLY, "And the invoice?");
    office.receive("mira", AS_A_REPLY, "Thanks!");
    assert_eq!(standing_of(&office, &filed), "open us ");
    assert_eq!(standing_of(&office, &office.receive("noah", "", "Thanks!")), "open us ");
}

#[test]
fn a_thank_you_is_owed_no_answer_by_a_target() {
    let (office, filed) = answered();
    let office = office.with_profile(json!({"targets": {"default": {"next_answer": "2h"}}}));
    let is_due = ["Thanks!", "And the invoice?"].map(|text| {
        office.receive("mira", AS_A_REPLY, text);
        office.work();
        office.case(&filed).case.due_at.is_some()
    });
    assert_eq!(is_due, [false, true]);
}
