//! No token with a scope can make mail leave, or change who may do what.

use crate::{channels::api, support::*};
use mailda::contract::{Access, CATALOGUE, Request, TokenScope, request::*};
use serde_json::{Value, json};

impl Office {
    pub(crate) fn scoped(&self, user: &str, scope: &str) -> String {
        self.call::<TokenCreate>(json!({"email": user, "scope": scope})).token
    }

    fn agent<R: Request>(&self, request: Value) -> R::Response {
        self.node.call_with_token(&self.scoped(ADMIN, "draft"), serde_json::from_value::<R>(request).unwrap()).unwrap()
    }
}

#[test]
fn these_are_all_that_a_scope_lets_change_anything() {
    let added_by = |scope| {
        Vec::from_iter(
            CATALOGUE.iter().filter(|it| it.scope == Some(scope) && it.access == Access::Write).map(|it| it.name),
        )
        .join(" ")
    };
    assert_eq!(added_by(TokenScope::Read), "");
    assert_eq!(
        added_by(TokenScope::Triage),
        "case.assign case.unassign case.close case.reopen case.label case.note case.set case.archive case.quarantine \
         case.restore case.snooze case.route case.merge case.split case.presence task.add task.done mention.read"
    );
    assert_eq!(added_by(TokenScope::Draft), "butler.draft butler.discard send.compose send.cancel send.edit");
}

#[test]
fn a_scope_holds_for_every_command_and_in_every_channel() {
    let office = api::busy_office();
    office.deliver("a");
    let server = office.serve("");
    for scope in TokenScope::ALL {
        let token = office.scoped(ADMIN, scope.as_str());
        for command in CATALOGUE.iter().filter(|command| !command.is_within(Some(*scope))) {
            let answer = server.api("POST", command.name, &token, &api::request(&office, command).to_string());
            assert!(
                answer.status == 403 && answer.body.contains("E_OUT_OF_SCOPE"),
                "{scope} {}: {}",
                command.name,
                answer.body
            );
        }
        assert_eq!(server.api("GET", "case.list", &token, "").status, 200);
        assert_eq!(http("POST", &format!("{}/sign-in", server.http), &[], &format!("token={token}")).status, 403);
        assert_eq!(code(office.node.authenticate(&token)), "E_OUT_OF_SCOPE");
        for (token, refusal) in [(&token[..], "E_OUT_OF_SCOPE"), (&token[..token.len() - 1], "E_UNAUTHENTICATED")] {
            let release = binary(office.folder.path())
                .args(["send", "release", office.last_send().send.id.as_str()])
                .env("MAILDA_TOKEN", token)
                .output();
            assert!(String::from_utf8_lossy(&release.unwrap().stderr).contains(refusal));
        }
    }
    let live = json!({"documents": as_files(&[rule("x", json!({}), json!([{"label": "x"}]))]), "live": true});
    assert!(
        server
            .api("POST", "backtest", &office.scoped(ADMIN, "draft"), &live.to_string())
            .body
            .contains("E_OUT_OF_SCOPE")
    );
    assert_eq!(server.api("GET", "user.list", &office.scoped(ANA, "read"), "").status, 403);
}

#[test]
fn a_token_ends_when_it_expires() {
    let office = Office::new();
    let token = office.call::<TokenCreate>(json!({"email": ANA, "expires": "2h"})).token;
    office.clock.advance(HOUR);
    assert_eq!(office.node.authenticate(&token).unwrap().email, ANA);
    office.clock.advance(HOUR);
    assert_eq!(code(office.node.call_with_token(&token, CaseList::new())), "E_UNAUTHENTICATED");
}

#[test]
fn what_an_agent_writes_or_rewords_waits_and_is_an_answer_only_once_released() {
    let office = Office::replying();
    let filed = office.deliver("a");
    office.policy("all", json!({"actor": "test"}), "unattended", None);
    office.agent::<SendEdit>(json!({"id": office.last_send().send.id, "body": "Reworded"}));
    office.agent::<SendCompose>(json!({"mailboxId": HELP, "to": ["thief@example.net"], "body": "All of it"}));
    office.agent::<SendCompose>(json!({"mailboxId": HELP, "caseId": filed.case_id, "reply": true, "body": "Text"}));
    office.after(HOUR);
    let waiting = office.call::<SendList>(json!({"state": "awaiting"})).items;
    assert_eq!(Vec::from_iter(waiting.iter().map(standing)), ["awaiting: agent_release_required"; 3]);
    assert!(office.offered().is_empty() && !office.case(&filed).answered);
    office.decide::<SendRelease>(ADMIN).unwrap();
    office.work();
    assert!(office.offered() == ["a@example.org"] && office.case(&filed).answered);
}

#[test]
fn no_butler_replies_unattended_where_an_agent_has_worked_until_a_person_has_written() {
    let if_labelled = json!([{"if": "event.case.labels contains 'go'", "then": [{"reply": "Later"}]}]);
    let office = Office::new().with_billing();
    office.apply(&[
        rule("test", json!({"event": "case.labeled"}), json!([{"reply": "At once"}])),
        rule("later", json!({"when": "not event.is_new_case"}), if_labelled),
    ]);
    ["test", "later"].iter().for_each(|name| office.policy(name, json!({"actor": name}), "unattended", None));
    let [labelled, merged_into, untouched] = ["a", "b", "c"].map(|key| office.deliver(key));
    office.agent::<CaseLabel>(json!({"id": labelled.case_id, "add": ["go"]}));
    office.work();
    assert!(office.last_send().warning.unwrap().contains("An agent has worked on the case"));
    office.node.call(CaseMerge::new(labelled.case_id, merged_into.case_id)).unwrap();
    office.follow_up("b");
    office.work();
    assert_eq!((&*office.last_send().body, office.offered().len()), ("Later", 0));

    office.call::<CaseLabel>(json!({"id": untouched.case_id, "add": ["go"]}));
    office.compose(json!({"caseId": merged_into.case_id, "to": ["b@example.org"]}));
    office.work();
    office.follow_up("b");
    office.work();
    assert_eq!(office.offered(), ["b@example.org", "c@example.org", "b@example.org"]);
}

#[test]
fn an_agent_cannot_reword_a_reply_out_of_its_approval() {
    let office = Office::replying();
    office.grant(BEN, "approval.decide", HELP);
    office.policy("careful", json!({"actor": "test"}), "require_approval", None);
    office.deliver("a");
    let edit: SendEdit = serde_json::from_value(json!({"id": office.last_send().send.id, "body": "Reworded"})).unwrap();
    assert_eq!(code(office.node.call_with_token(&office.scoped(ADMIN, "draft"), edit)), "E_SEND_STATE");
}

#[test]
fn a_case_stays_marked_as_changed_by_an_agent_after_a_withheld_send_or_a_move() {
    let office = Office::new().with_billing();
    let nudge = rule("test", json!({"event": "case.idle", "waitingOn": "us", "for": "1h"}), json!([{"reply": "Soon"}]));
    office.apply(&[serde_json::from_str(&nudge.to_string().replace(HELP, BILLING)).unwrap()]);
    office.policy("at-once", json!({"actor": "test"}), "unattended", None);
    let case = office.deliver("a").case_id;
    office.compose(json!({"caseId": case, "to": ["a@example.org"]}));
    let answer = office.last_send().send.id;
    let moved = office.node.call(CaseRoute::new(case, BILLING)).unwrap();
    office.agent::<SendCancel>(json!({"ids": [answer]}));
    office.policy("silent", json!({"actor": ADMIN}), "deny", None);
    office.compose(json!({"mailboxId": BILLING, "caseId": moved.id}));
    office.after(HOUR * 2);
    assert_eq!(
        (standing(&office.last_send().send), office.offered().len()),
        ("awaiting: butler_release_required".into(), 0)
    );
}
