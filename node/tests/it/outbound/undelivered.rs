//! The list of what has not reached someone.

use crate::support::*;
use mailda::{Handover, contract::request::*};
use serde_json::json;

#[test]
fn a_send_is_listed_until_whoever_it_missed_has_been_written_to() {
    for cc in [json!([]), json!(["c@example.org"])] {
        let office = Office::new();
        let filed = office.deliver("a");
        let listed = || Vec::from_iter(office.node.call(SendUndelivered::new()).unwrap().items.iter().map(|it| it.id));
        office.post.answers.lock().push_back(Handover::Rejected("550 full".into()));
        let missed = office.compose(json!({"caseId": filed.case_id, "to": ["a@example.org"], "cc": cc}));
        office.work();
        office.compose(json!({"caseId": filed.case_id, "to": [ACCOUNTS], "forward": filed.message_id}));
        office.work();
        assert_eq!(listed(), [missed.id]);
        office.compose(json!({"caseId": filed.case_id, "to": ["a@example.org"]}));
        office.work();
        assert_eq!(listed(), []);
    }
}
