//! A Butler's request that a person vouch for some values.

use crate::support::*;
use mailda::contract::{ApprovalState, request::*, response::Approval};
use serde_json::{Value, json};

fn asking() -> Value {
    json!({"approval.request": {"title": "May we?", "values": {"who": "${trim(event.text)}"}}})
}

fn pending(office: &Office) -> Vec<Approval> {
    office.node.call(ApprovalList::new()).unwrap().items
}

#[test]
fn only_a_decider_approves_and_the_run_goes_on_with_what_they_saw() {
    let office =
        Office::ruled_by(&[rule("test", json!({}), json!([asking(), {"case.assign": "${steps.approved.who}"}]))])
            .with_billing();
    office.config("notify_from", "mailda@example.com");
    office.node.call(UserAdd::new("lead@example.com")).unwrap();
    office.grant("lead@example.com", "approval.decide", HELP);
    let filed = office.receive("mira", "", BEN);
    office.after(HOUR);
    let id = pending(&office)[0].id;
    assert!(
        office.last_offered().contains("waits for your approval")
            && !office.stored_text().contains("May we?\",\"values\":{\"who\":\"ben")
    );
    let shown = [ANA, "lead@example.com"].map(|user| office.node.call_as(user, ApprovalShow::new(id)).unwrap());
    assert_eq!(
        (shown.each_ref().map(|shown| shown.message.is_some()), json!(shown[1].approval.values)),
        ([true, false], json!({"who": BEN}))
    );
    let approve = |user| office.node.call_as(user, ApprovalApprove::new(id));
    assert!(approve(ANA).is_err() && code(approve("clerk@example.com")) == "E_NO_SUCH_APPROVAL");
    assert_eq!(
        (approve("lead@example.com").unwrap().state, code(approve("lead@example.com"))),
        (ApprovalState::Approved, "E_APPROVAL_STATE".into())
    );
    office.work();
    assert_eq!((office.case(&filed).case.assignee.as_deref(), pending(&office).len()), (Some(BEN), 0));
    assert_eq!(office.timeline(&filed), "received approval_asked approval_given assigned");
}

#[test]
fn denial_and_expiry_stop_the_run_unless_it_is_optional() {
    for (step, ends) in
        [(asking(), ["stopped: approval_denied", "stopped: approval_expired"]), (optional(asking()), ["finished"; 2])]
    {
        let office =
            Office::ruled_by(&[rule("test", json!({}), json!([step, {"label": "${steps.approved.who ?? 'no'}"}]))]);
        office.grant(ANA, "approval.decide", HELP);
        let denied = office.deliver("a");
        office.attempt::<ApprovalDeny>(ANA, json!({"id": pending(&office)[0].id, "reason": "Not theirs"})).unwrap();
        let lapsed = office.deliver("b");
        let late = pending(&office)[0].id;
        office.clock.advance(DAY * 90);
        assert_eq!(code(office.node.call_as(ANA, ApprovalApprove::new(late))), "E_APPROVAL_STATE");
        office.work();
        assert_eq!([&denied, &lapsed].map(|filed| standing(&office.run(filed).run)), ends);
        assert!(office.case(&denied).timeline.iter().any(|it| it.text.as_deref() == Some("Not theirs")));
    }
}

#[test]
fn a_request_warns_of_what_came_since_and_neither_its_asker_nor_spam_gets_it_approved() {
    let ask = json!({"approval.request": {"title": "Refund?", "values": {"order": "7"}}});
    let office = Office::ruled_by(&[
        rule("mark", json!({"event": "manual"}), json!([{"label": "refund"}])),
        rule("ask", json!({"event": "case.labeled"}), json!([ask])),
    ]);
    office.node.call(UserAdd::new("lead@example.com")).unwrap();
    [ANA, BEN, "lead@example.com"].iter().for_each(|user| office.grant(user, "approval.decide", HELP));
    let [first, second] = ["a", "b"].map(|key| office.deliver(key).case_id);
    let asked_on = |case| {
        office.node.call_as(ANA, ButlerRun::new("mark", case)).unwrap();
        office.work();
        pending(&office)[0].id
    };
    let warnings = |user, id| office.node.call_as(user, ApprovalShow::new(id)).unwrap().warnings.join("\n");
    let id = asked_on(first);
    assert_eq!(
        (&*warnings(BEN, id), &*code(office.node.call_as(ANA, ApprovalApprove::new(id)))),
        ("", "E_OWN_REQUEST")
    );
    office.node.call_as(BEN, ApprovalApprove::new(id)).unwrap();

    let id = asked_on(second);
    office.receive("b", "In-Reply-To: <b@example.org>\n", "Do NOT refund");
    office.node.call(CaseNote::new(second, "A fraud")).unwrap();
    office.node.call(CaseQuarantine::new(second)).unwrap();
    let told = warnings(BEN, id);
    for words in ["marked as spam", "“Do NOT refund”", "“A fraud”", "on case #1 has been approved already"] {
        assert!(told.contains(words), "{told}");
    }
    let told = warnings("lead@example.com", id);
    assert!(told.contains("written again") && !told.contains('“'), "{told}");
    assert_eq!(code(office.node.call_as(BEN, ApprovalApprove::new(id))), "E_APPROVAL_STATE");
    assert!(office.call::<ApprovalList>(json!({"butler": "mark"})).items.is_empty());
}
