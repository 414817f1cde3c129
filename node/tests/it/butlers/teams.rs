//! Teams in lists of people, approvals in stages, and policies on lists and labels.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::{Value, json};

const LEA: &str = "lea@example.com";
const FINN: &str = "finn@example.com";
const FAY: &str = "fay@example.com";

fn team(name: &str, members: &[&str]) -> Value {
    document("Team", name, json!({"members": members}))
}

fn policy(when: Value, rest: Value) -> Value {
    document("Policy", "policy", with(json!({"apiVersion": "mailda/v1", "when": when}), rest))
}

fn staged(in_finance: u32) -> Value {
    let stages = json!([{"team": "leads"}, {"team": "finance", "count": in_finance}]);
    policy(json!({"mailbox": HELP}), json!({"outcome": "require_approval", "stages": stages}))
}

fn office(more: &[Value]) -> Office {
    let people = json!({"members": [ADMIN, "team:support"], "approvers": ["team:leads", "team:finance", ADMIN]});
    let desk = [
        document("Mailbox", HELP, people),
        team("support", &[ANA, BEN]),
        team("leads", &[LEA]),
        team("finance", &[FINN, FAY]),
    ];
    Office::ruled_by(&[&desk, more].concat())
}

#[test]
fn whoever_joins_or_leaves_a_team_gains_or_loses_its_mailboxes() {
    let office = office(&[]);
    let filed = office.deliver("mira");
    office.call::<CaseAssign>(json!({"id": filed.case_id, "assignee": BEN}));
    let readers = || [ANA, BEN, LEA].map(|user| office.node.call_as(user, CaseShow::new(filed.case_id)).is_ok());
    assert_eq!(readers(), [true, true, false]);
    office.apply(&[team("support", &[ANA, LEA])]);
    assert_eq!((readers(), office.case(&filed).case.assignee), ([true, false, true], None));
    let retired = office.attempt::<DocumentRetire>(ADMIN, json!({"kind": "team", "name": "support"}));
    assert_eq!(code(retired), "E_TEAM_IN_USE");
    let misspelt = document("Mailbox", HELP, json!({"members": ["team:suport"]}));
    assert!(format!("{:?}", office.try_to_apply(&[misspelt])).contains("Did you mean `support`"));
}

#[test]
fn a_mailbox_that_a_command_has_changed_still_follows_its_teams() {
    let office = office(&[]);
    office.grant(BEN, "approval.decide", HELP);
    let shown = office.call::<DocumentShow>(json!({"kind": "mailbox", "name": HELP})).source;
    office.node.call(DocumentEdit::new(shown + "display_name: Support\n")).unwrap();
    office.apply(&[team("support", &[BEN])]);
    let case = office.deliver("mira").case_id;
    assert_eq!([ANA, BEN].map(|user| office.node.call_as(user, CaseShow::new(case)).is_ok()), [false, true]);
}

#[test]
fn what_a_team_gives_is_not_taken_from_one_of_its_members() {
    let office = office(&[]);
    let remove = |subject, relation| {
        office.attempt::<GrantRemove>(ADMIN, json!({"subject": subject, "relation": relation, "mailbox": HELP}))
    };
    for (subject, relation) in [(ANA, "send.propose"), (ANA, "mailbox.content.read"), (LEA, "approval.decide")] {
        assert_eq!(code(remove(subject, relation)), "E_GRANTED_BY_TEAM");
    }
    assert!(office.node.call_as(ANA, CaseShow::new(office.deliver("mira").case_id)).is_ok());
    office.grant(ANA, "approval.decide", HELP);
    assert!(remove(ANA, "approval.decide").is_ok() && remove(ADMIN, "approval.decide").is_ok());
}

#[test]
fn whoever_moves_between_two_teams_of_a_mailbox_keeps_their_cases() {
    let office = office(&[]);
    office.apply(&[document("Mailbox", HELP, json!({"members": [ADMIN, "team:leads", "team:support"]}))]);
    let filed = office.deliver("mira");
    office.node.call_as(LEA, CaseAssign::new(filed.case_id)).unwrap();
    office.apply(&[team("leads", &[ANA]), team("support", &[LEA])]);
    assert_eq!(office.case(&filed).case.assignee.as_deref(), Some(LEA));
}

#[test]
fn a_team_can_be_assigned_to_and_mentioned() {
    let office =
        office(&[rule("test", json!({}), json!([{"case.assign": {"assignee": "team:support", "by": "turn"}}]))]);
    let filed = ["mira", "noah"].map(|key| office.deliver(key));
    assert_eq!(filed.each_ref().map(|it| office.case(it).case.assignee.unwrap()), [ANA, BEN]);
    let noted = office.call::<CaseNote>(json!({"id": filed[0].case_id, "text": "Look, @team:support."}));
    assert!([ANA, BEN].iter().all(|user| json!(noted).to_string().contains(user)), "{noted:?}");
    let to_nobody = rule("test", json!({}), json!([{"case.assign": "team:absent"}]));
    assert!(format!("{:?}", office.try_to_apply(&[to_nobody])).contains("Apply a Team document"));
}

#[test]
fn stages_are_decided_in_order_by_their_own_teams() {
    let office = office(&[staged(2)]);
    office.attempt::<SendCompose>(ANA, json!({"mailboxId": HELP, "to": [MIRA], "subject": "x", "body": "x"})).unwrap();
    let approve = |user| {
        let said = office.decide::<SendApprove>(user).unwrap_or_else(|error| error.into_refusal().code);
        office.work();
        (said.contains("E_NOT_YOUR_STAGE"), office.last_send().stages.iter().position(|stage| stage.is_current))
    };
    let steps = [FINN, ADMIN, LEA, FINN, FINN, ADMIN].map(approve);
    assert_eq!(steps.map(|(is_refused, _)| is_refused), [true, true, false, false, false, true]);
    assert_eq!((steps.map(|(_, stage)| stage.unwrap()), office.offered().len()), ([0, 0, 1, 1, 1, 1], 0));
    assert_eq!((approve(FAY), office.offered().len()), ((false, None), 1));
    assert_eq!(json!(office.last_send().stages[0].approved_by), json!([LEA]));
}

#[test]
fn nobody_is_told_of_a_stage_that_is_over() {
    let office = office(&[staged(1)]);
    office.apply(&[team("leads", &[LEA, BEN])]);
    office.config("notify_from", "mailda@example.com");
    office.attempt::<SendCompose>(ANA, json!({"mailboxId": HELP, "to": [MIRA], "subject": "x", "body": "x"})).unwrap();
    office.decide::<SendApprove>(LEA).unwrap();
    office.after(HOUR);
    let is_told = |user| office.post.offered.lock().iter().any(|mail| mail.recipients == [user]);
    assert_eq!([BEN, FINN].map(is_told), [false, true]);
}

#[test]
fn a_policy_that_its_teams_could_never_satisfy_is_refused_now_and_later() {
    let office = office(&[staged(2)]);
    for change in [staged(3), team("finance", &[FINN]), team("finance", &[FINN, LEA])] {
        assert!(format!("{:?}", office.try_to_apply(&[change])).contains("too few people"));
    }
}

#[test]
fn a_request_for_a_team_is_decided_only_by_it() {
    let asks = json!([{"approval.request": {"title": "May we?", "team": "finance"}}, {"label": "approved"}]);
    let office = office(&[rule("test", json!({}), asks)]);
    let filed = office.deliver("mira");
    let request = office.node.call(ApprovalList::new()).unwrap().items.remove(0);
    let approve = |user| office.node.call_as(user, ApprovalApprove::new(request.id));
    assert_eq!((request.team.as_deref(), &*code(approve(LEA))), (Some("finance"), "E_NOT_IN_TEAM"));
    assert_eq!(code(office.node.call_as(LEA, ApprovalDeny::new(request.id))), "E_NOT_IN_TEAM");
    approve(FAY).unwrap();
    office.work();
    assert_eq!(office.case(&filed).case.labels, ["approved"]);
}

#[test]
fn a_policy_matches_any_of_its_actors_and_labels() {
    let when = json!({"actor": ["team:support", LEA], "label": ["Legal", "press"]});
    let office = office(&[policy(when, json!({"outcome": "deny"}))]);
    for (number, (author, label, is_denied)) in
        [(ANA, "legal", true), (BEN, "press", true), (ANA, "vip", false), (ADMIN, "legal", false)]
            .into_iter()
            .enumerate()
    {
        office.apply(&[rule("test", json!({}), json!([{"label": label}]))]);
        let id = office.deliver(&number.to_string()).case_id;
        let letter = json!({"caseId": id, "mailboxId": HELP, "to": [MIRA], "subject": "x", "body": "x"});
        let sent = office.attempt::<SendCompose>(author, letter);
        assert_eq!(format!("{sent:?}").contains("policy_denied"), is_denied, "{author} {label}: {sent:?}");
    }
}

#[test]
fn a_label_that_comes_while_a_send_waits_still_stops_it() {
    let replies = rule("test", json!({}), json!([{"reply": "x"}, {"label": "legal"}]));
    let office = office(&[replies, policy(json!({"label": "legal"}), json!({"outcome": "deny"}))]).unattended();
    office.deliver("mira");
    office.after(HOUR);
    assert_eq!((standing(&office.last_send().send), office.offered().len()), ("withheld: policy_denied".into(), 0));
}

#[test]
fn one_policy_lets_several_butlers_send_and_none_of_them_is_retired_from_under_it() {
    let replies =
        |name| rule(name, json!({"when": format!("event.from == '{name}@example.org'")}), json!([{"reply": "x"}]));
    let unattended = policy(json!({"actor": ["a", "b"]}), json!({"outcome": "unattended"}));
    let office = office(&[replies("a"), replies("b"), replies("c"), unattended]);
    for key in ["a", "b", "c"] {
        office.deliver(key);
        office.work();
    }
    assert_eq!(office.offered(), ["a@example.org", "b@example.org"]);
    let retired = office.attempt::<DocumentRetire>(ADMIN, json!({"kind": "butler", "name": "a"}));
    assert_eq!(code(retired), "E_BUTLER_IN_POLICY");
}
