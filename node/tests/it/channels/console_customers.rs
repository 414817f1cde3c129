//! The console's pages of customers, companies and reports.

use crate::support::*;
use mailda::contract::{self, request::*};
use serde_json::json;
use std::io::{BufRead, BufReader};

#[test]
fn a_record_is_edited_without_undoing_a_colleague_s_change() {
    let office = Office::new();
    office.node.deliver(MIRA, HELP, format!("From: \"<b>Mira</b>\" <{MIRA}>\n\nHello")).unwrap();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ANA));
    assert!(session.get("/customers").body.contains("&lt;b&gt;Mira"));
    let open = || session.open(&format!("/customer?address={MIRA}"));
    let (first, second) = (open().typing("tier", "Gold"), open().typing("tier", "silver"));
    office.call::<CustomerSet>(json!({"address": MIRA, "note": "Calls often"}));
    assert_eq!(first.press("save").says("Saved").value("note"), "Calls often");
    assert_eq!(second.press("save").says("omebody changed the tier").value("tier"), "silver");
    assert_eq!(office.node.call(CustomerShow::new(MIRA)).unwrap().customer.tier.as_deref(), Some("gold"));

    let admin = sign_in(&server, &office.token(ADMIN));
    let company = admin.open("/companies").typing("name", "Org & Co").press("add");
    company
        .typing("domains", "example.org @example.net")
        .press("save")
        .says(MIRA)
        .typing("domains", "example.net")
        .press("save");
    assert_eq!(office.node.call(CompanyShow::new("org & co")).unwrap().domains, ["example.net"]);
}

#[test]
fn a_case_shows_its_customer_and_its_target_and_offers_to_merge_and_to_block() {
    let office = Office::new().with_profile(json!({"targets": {"default": {"first_answer": "1h"}}}));
    let [first, second] = ["One", "Two"].map(|subject| office.receive("mira", &format!("Subject: {subject}\n"), "x"));
    office.call::<CustomerSet>(json!({"address": MIRA, "note": "Calls often"}));
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ANA));
    session.open("/?order=due").says(" late").says("Newest first");
    let page = session.open(&format!("/cases/{}", second.case_id)).says("Calls often").says("A first answer by");
    page.press("merge-with")
        .says("Merge this case into #1")
        .press("merge")
        .says("merged #2")
        .press("block")
        .says("and blocked");
    assert_eq!(
        [first, office.deliver("mira")].map(|it| office.case(&it).case.folder),
        [contract::Folder::Quarantine; 2]
    );
}

#[test]
fn a_report_shows_the_dates_that_it_counts_and_downloads_the_same() {
    let office = Office::new();
    office.config("time_zone", "Asia/Tokyo");
    office.deliver("a");
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ANA));
    let typed = "since=2026-03-01&until=2026-03-02&by=day&then=tier";
    let page = session.open(&format!("/reports?{typed}")).says("Days are in Asia/Tokyo").says("2026-03-02");
    assert!(page.value("since") == "2026-03-01" && page.html.contains("formaction=\"/reports.csv\""));
    assert!(session.get(&format!("/reports.csv?{typed}")).body.contains("\n2026-03-02,,1,"));

    let page = session.open(&format!("/reports?{typed}&period=7d")).says("Nothing happened");
    let [since, until] = ["since", "until"].map(|name| page.value(name).parse::<jiff::civil::Date>().unwrap());
    assert_eq!(until.since(since).unwrap().get_days(), 6);
    assert_eq!(
        session.open("/reports?since=2026-03-05&until=2026-03-01").says("ends before").value("since"),
        "2026-03-05"
    );
}

#[test]
fn the_demo_has_companies_targets_and_ratings() {
    let folder = Folder::on_sqlite();
    let mut demo = Running(binary(folder.path()).args(["demo", "--json"]).spawn().unwrap());
    let line = BufReader::new(demo.0.stdout.take().unwrap()).lines().next().expect("the demo starts").unwrap();
    let link: serde_json::Value = serde_json::from_str(&line).unwrap();
    let (address, _) = link["url"].as_str().unwrap().split_once("/demo/").unwrap();
    let bearer = format!("Bearer {}", link["token"].as_str().unwrap());
    let answer = http("GET", &format!("{address}/api/v1/report?by=company"), &[("authorization", &bearer)], "");
    let report: serde_json::Value = serde_json::from_str(&answer.body).unwrap();
    assert!(answer.body.contains("City Library"), "{report}");
    assert_eq!(report["ratings"]["count"], 3);
    assert!(["met", "missed"].iter().all(|outcome| report["targets"][outcome] != 0), "{report}");
}
