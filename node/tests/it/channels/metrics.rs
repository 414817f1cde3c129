//! What an operator's monitoring sees.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::json;

#[test]
fn the_metrics_follow_the_work_and_need_an_administrator() {
    let site = TestSite::answering(&[(400, "{}"), (200, "{}")]);
    let office = Office::ruled_by(&[shop(&site.url), rule("asks", json!({}), json!([optional(look_up())]))]);
    office.settle("Xylophone", "7");
    assert_eq!(office.problems(), ["W_SERVICE_FAILING"]);
    office.call::<ConnectorTry>(
        json!({"name": "shop", "operation": "order", "params": ["number=1", "q=a", "email=a@example.org"]}),
    );
    assert_eq!(office.problems(), [""; 0]);
    office.call::<PersonErase>(json!({"address": MIRA, "yes": true}));
    let server = office.serve("");
    let get = |token: &str| {
        http("GET", &format!("{}/metrics", server.http), &[("Authorization", &format!("Bearer {token}"))], "")
    };
    assert_eq!([get("wrong").status, get(&office.token(ANA)).status], [401, 403]);
    let text = get(&office.token(ADMIN)).body;
    for line in [
        "# TYPE mailda_messages_filed_total counter",
        "mailda_messages_filed_total 1",
        "mailda_messages 0",
        r#"mailda_runs{state="finished"} 1"#,
        r#"mailda_calls_total{service="connector:shop",outcome="failed"} 1"#,
    ] {
        assert!(text.lines().any(|it| it == line), "{line} in {text}");
    }
    let manual = std::fs::read_to_string(repository("docs/monitoring.md")).unwrap();
    let named = manual.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| word.starts_with("mailda_"));
    let given = text.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next());
    assert_eq!(std::collections::BTreeSet::from_iter(named), given.collect());
}

#[test]
fn doctor_knows_of_an_index_that_is_behind() {
    let office = Office::new();
    office.deliver("a");
    office.clock.advance(2 * HOUR);
    assert_eq!(office.problems(), ["W_INDEX_BEHIND"]);
    office.work();
    assert_eq!(office.problems(), [""; 0]);
}
