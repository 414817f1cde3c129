//! Ratings, and the page on which a stranger gives one.

use crate::support::*;
use mailda::contract::{CaseState, request::*, response::Delivery};
use serde_json::json;

const CONSOLE: &str = "https://desk.example.com";

/// Mira's case, answered and closed, and the path of the link in the answer.
fn answered() -> (Office, Delivery, String) {
    let office = Office::new().with_billing();
    office.config("console_url", CONSOLE);
    let office = office.with_profile(json!({"ask_for_rating": "How did we do?"}));
    let filed = office.deliver("mira");
    office.compose(json!({"caseId": filed.case_id}));
    office.work();
    office.node.call(CaseClose::new(filed.case_id)).unwrap();
    let offered = office.last_offered();
    let text = mail_parser::MessageParser::new().parse(&offered).unwrap().body_text(0).unwrap().into_owned();
    let path = text.split(CONSOLE).nth(1).unwrap().split_whitespace().next().unwrap().into();
    (office, filed, path)
}

fn post(server: &Server, path: &str, score: &str, comment: &str) -> Answer {
    http("POST", &format!("{}{path}", server.http), &[], &encoded([("score", score), ("comment", comment)]))
}

#[test]
fn only_a_button_rates_and_the_comment_stays_text() {
    let (office, filed, path) = answered();
    office.apply(&[rule(
        "tell",
        json!({"event": "case.rated"}),
        json!([{"case.note": "${event.rating.score} ${event.rating.comment ?? ''}"}]),
    )]);
    let server = office.serve("");
    let page = http("GET", &format!("{}{path}?score=1", server.http), &[], "");
    assert!(page.status == 200 && page.body.contains("viewport") && !page.body.to_lowercase().contains("mira"));
    assert_eq!(office.case(&filed).rating, None);

    let comment = "<img src=x> \u{1b}[2J quokka";
    assert_eq!(["0", "six", "2", "2"].map(|score| post(&server, &path, score, comment).status), [422, 422, 200, 200]);
    eventually("the Butler has run", || !office.notes(&filed).is_empty());
    assert_eq!(office.notes(&filed), ["2 <img src=x>  [2J quokka"]);
    assert_eq!(office.case(&filed).case.state, CaseState::Closed);
    let session = sign_in(&server, &office.token(ANA));
    for shown in [format!("/cases/{}", filed.case_id), "/reports".into()].map(|page| session.get(&page).body) {
        assert!(shown.contains("&lt;img src=x&gt;") && !shown.contains("<img src=x"));
    }
    assert!(!office.stored_text().contains("quokka"));
    assert!(json!(office.node.call(PersonExport::new(MIRA)).unwrap()).to_string().contains("2/5 <img"));
    assert!(office.attempt::<RatingList>("clerk@example.com", json!({})).unwrap().items.is_empty());
}

#[test]
fn the_heir_of_a_mailbox_reads_only_the_ratings_of_cases_that_it_took() {
    for (goes_elsewhere, listed) in [(false, 1), (true, 0)] {
        let (office, filed, path) = answered();
        office.node.rate(path.strip_prefix("/rate/").unwrap(), 1, "Private").unwrap();
        office.call::<MailboxAdd>(json!({"address": "legal@example.com", "members": [ADMIN]}));
        if goes_elsewhere {
            office.node.call(CaseRoute::new(filed.case_id, "legal@example.com")).unwrap();
        }
        office.call::<MailboxRemove>(json!({"mailbox": HELP, "moveTo": BILLING}));
        assert_eq!(office.node.call_as("clerk@example.com", RatingList::new()).unwrap().items.len(), listed);
    }
}

#[test]
fn a_link_follows_its_case_counts_once_and_ends_with_it() {
    let (office, filed, path) = answered();
    let link = path.strip_prefix("/rate/").unwrap();
    let guessed = format!("{}/{}", filed.case_id, "0".repeat(32));
    assert_eq!(
        [&*guessed, filed.case_id.as_str(), ""].map(|it| code(office.node.rate(it, 5, ""))),
        ["E_NO_SUCH_PAGE"; 3]
    );
    let other = office.deliver("other").case_id;
    office.node.call(CaseMerge::new(filed.case_id, other)).unwrap();
    (1..=5).rev().for_each(|score| office.node.rate(link, score, "").unwrap());
    assert_eq!(code(office.node.rate(link, 4, "")), "E_RATED_ENOUGH");
    office.node.call(CaseRoute::new(other, BILLING)).unwrap();
    let ratings = |user| json!(office.attempt::<GetReport>(user, json!({})).unwrap().figures.ratings);
    assert_eq!(ratings(ADMIN), json!({"count": 1, "average": 1.0, "percent_good": 0.0}));
    assert_eq!(office.node.call(RatingList::new()).unwrap().items.len(), 1);
    office.revoke(BEN, "mailbox.content.read", HELP);
    assert_eq!(ratings(BEN)["count"], 0);
    office.call::<CaseErase>(json!({"id": other, "yes": true}));
    assert_eq!((code(office.node.rate(link, 4, "")), &ratings(ADMIN)["count"]), ("E_NO_SUCH_PAGE".into(), &json!(0)));
}

#[test]
fn a_third_party_is_not_asked_and_a_template_has_the_same_link() {
    let (office, filed, path) = answered();
    office.compose(json!({"caseId": filed.case_id, "to": ["supplier@example.org"]}));
    office.work();
    assert!(!office.last_offered().contains("How did we do"));
    office.apply(&[document("Template", "ask", json!({"mailboxes": [HELP], "body": "${event.case.rating_url}"}))]);
    assert_eq!(
        office.call::<TemplateRender>(json!({"name": "ask", "caseId": filed.case_id})).body,
        CONSOLE.to_owned() + &path
    );
}

#[test]
fn a_flood_of_the_page_turns_away_only_its_own_link() {
    let (office, _, path) = answered();
    office.apply(&[document("Template", "ask", json!({"mailboxes": [HELP], "body": "${event.case.rating_url}"}))]);
    let other = office.call::<TemplateRender>(json!({"name": "ask", "caseId": office.deliver("noah").case_id})).body;
    let server = office.serve("");
    let worst_of_a_flood = |path: &str| {
        let status = |_| http("GET", &format!("{}{path}", server.http), &[], "").status;
        (0..3 * budgets::RATING_MAX_REQUESTS_PER_MINUTE.value()).map(status).max()
    };
    assert_eq!(["/rate/wrong", &other[CONSOLE.len()..]].map(worst_of_a_flood), [Some(404), Some(429)]);
    assert_eq!(post(&server, &path, "5", "").status, 200);
    assert_eq!(sign_in(&server, &office.token(ANA)).get("/").status, 200);
}

#[test]
fn nothing_can_ask_for_a_rating_while_its_page_has_no_address() {
    let link = "Tell us: ${event.case.rating_url}";
    let butler = rule("test", json!({}), json!([{"reply": link}]));
    let mailbox = document("Mailbox", HELP, json!({"ask_for_rating": "How did we do?"}));
    for asking in [mailbox, document("Template", "ask", json!({"mailboxes": [HELP], "body": link})), butler.clone()] {
        let office = Office::new();
        assert_eq!(code(office.try_to_apply(std::slice::from_ref(&asking))), "E_NO_CONSOLE_URL");
        office.config("console_url", CONSOLE);
        office.apply(&[asking]);
        assert_eq!(code(office.node.call(ConfigUnset::new("console_url"))), "E_NO_CONSOLE_URL");
    }
    let office = Office::new();
    office.node.call(ButlerDraft::new(butler.to_string())).unwrap();
    assert_eq!(
        code(office.attempt::<ButlerPublish>(ADMIN, json!({"name": "test", "grant": true}))),
        "E_NO_CONSOLE_URL"
    );
}

#[test]
fn a_rating_after_a_move_replaces_the_one_before_it() {
    let (office, filed, path) = answered();
    let link = path.strip_prefix("/rate/").unwrap();
    office.node.rate(link, 1, "").unwrap();
    office.node.call(CaseRoute::new(filed.case_id, BILLING)).unwrap();
    office.after(HOUR);
    office.node.rate(link, 5, "").unwrap();
    let ratings = office.node.call(GetReport::new()).unwrap().figures.ratings;
    assert_eq!(json!(ratings), json!({"count": 1, "average": 5.0, "percent_good": 100.0}));
    assert_eq!(office.node.call(RatingList::new()).unwrap().items.len(), 1);
}
