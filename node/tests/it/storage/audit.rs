//! The audit trail.

use crate::{channels::signing_in::SingleSignOn, support::*};
use mailda::{Handover, contract::request::*};
use mailda_store::audit::Audited;
use serde_json::json;
use std::collections::BTreeSet;

#[test]
fn every_declared_audit_action_is_emitted_and_none_holds_mail() {
    let office = Office::replying();
    office.node.call(TokenRevoke::new(office.node.call(TokenCreate::new(ANA)).unwrap().id)).unwrap();
    office.node.call(MailboxSender::new(HELP)).unwrap();
    office.node.call(VaultRotate::new()).unwrap();
    office.org("a", json!(1));
    office.config("time_zone", "UTC");
    office.revoke("test", "send.propose", HELP);
    let run = office.deliver("secret").runs[0].id;
    office.grant("test", "send.propose", HELP);
    office.node.call(RunRetry::new(run)).unwrap();
    office.decide::<SendRelease>(ANA).unwrap();
    office.grant(BEN, "approval.decide", HELP);
    office.policy("p", json!({}), "require_approval", None);
    office.work();
    office.decide::<SendApprove>(BEN).unwrap();
    office.decide::<SendRetry>(ANA).unwrap();
    office.post.answers.lock().push_back(Handover::Unknown("secret".into()));
    office.work();
    let send = office.last_send().send.id;
    let cited = office.header_id(send);
    let report = format!(
        "References: <{cited}>\nContent-Type: multipart/report; boundary=b\n\n--b\n\
         Content-Type: message/delivery-status\n\nFinal-Recipient: a; b\nAction: failed\n--b--"
    );
    office.node.deliver("", HELP, report).unwrap();
    office.call::<SendResend>(json!({"id": send, "reason": "secret"}));
    office.decide::<SendCancel>(ANA).unwrap();
    office.compose(json!({"subject": "secret"}));
    office.decide::<SendDeny>(BEN).unwrap();
    office.compose(json!({}));
    office.decide::<SendApprove>(BEN).unwrap();
    office.post.answers.lock().push_back(Handover::Unknown("secret".into()));
    office.work();
    office.decide::<SendConfirm>(ANA).unwrap();
    office.node.call(ButlerDraft::new(butler([wait(1)]).to_string())).unwrap();
    office.node.call(ButlerDiscard::new("test")).unwrap();
    office.node.call(ButlerPause::new("test")).unwrap();
    office.deliver("missed");
    office.node.call(ButlerResume::new("test")).and_then(|_| office.node.call(ButlerCatchUp::new("test"))).unwrap();
    office.node.call(PolicyRetire::new("p")).unwrap();
    office.node.call(UserDisable::new(BEN)).unwrap();
    let office = office.with_billing();
    office.node.call(CaseRoute::new(office.deliver("routed").case_id, BILLING)).unwrap();
    office.apply(&[document("Values", "v", json!({"values": {"b": "secret"}}))]);
    office.node.call(DocumentRetire::new(mailda::contract::DocumentKind::Values, "v")).unwrap();
    office.node.call(SecretSet::new("key", "secret")).and_then(|_| office.node.call(SecretRemove::new("key"))).unwrap();
    let site = TestSite::answering(&[(200, "{}")]);
    office
        .apply(&[shop(&site.url), rule("asker", json!({"event": "manual"}), json!([{"approval.request": "secret"}]))]);
    office.call::<ConnectorTry>(
        json!({"name": "shop", "operation": "refund", "params": ["number=1", "why.text=secret"]}),
    );
    office.grant(ANA, "approval.decide", HELP);
    let case = office.deliver("asked").case_id;
    (0..2).for_each(|_| _ = office.node.call(ButlerRun::new("asker", case)).unwrap());
    let asked = office.node.call(ApprovalList::new()).unwrap().items;
    office.node.call_as(ANA, ApprovalApprove::new(asked[0].id)).unwrap();
    office.attempt::<ApprovalDeny>(ANA, json!({"id": asked[1].id, "reason": "secret"})).unwrap();
    office.call::<MailboxConnect>(Provider::start().request());
    office.node.call(MailboxDisconnect::new(HELP)).unwrap();
    office.apply(&[document("Sorter", "faq", json!({"mailboxes": [HELP], "labels": ["a"]}))]);
    office.teach("text,category\nsecret,a").unwrap();
    office.node.call(SorterForget::new("faq")).unwrap();
    let hold = office.call::<HoldAdd>(json!({"address": "secret@example.org", "reason": "secret"}));
    office.node.call(HoldRemove::new(hold.id)).unwrap();
    office.call::<CustomerSet>(json!({"address": "secret@example.net", "note": "secret", "company": "Acme"}));
    let file = json!([{"filename": "secret.csv", "contentBase64": "ZW1haWwKc2VjcmV0QGV4YW1wbGUuY29tCg=="}]);
    office.call::<CustomerImport>(json!({"file": file, "yes": true}));
    office.node.call(CustomerMerge::new("secret@example.net", "secret@example.org")).unwrap();
    office.node.call(CustomerBlock::new("secret@example.org")).unwrap();
    office.node.call(CustomerUnblock::new("secret@example.org")).unwrap();
    office.call::<CompanySet>(json!({"name": "Acme", "tier": "gold"}));
    office.node.call(CompanyRemove::new("Acme")).unwrap();
    office.node.call(PersonExport::new("secret@example.org")).unwrap();
    office.call::<PersonErase>(json!({"address": "secret@example.org", "yes": true}));
    office.call::<VaultRotate>(json!({"reencrypt": true}));
    let office = office.with_profile(json!({"retention": {"closed_days": 1}}));
    office.call::<CaseClose>(json!({"id": case, "take": true}));
    office.pass_days(2);

    let sign_on = SingleSignOn::of(office);
    let office = &sign_on.office;
    let link = office.node.call(UserInvite::new(ANA)).unwrap().url;
    http("POST", &link.replace("http://127.0.0.1:8425", &sign_on.server.http), &[], "password=secret+secret");
    office.node.call(UserAdd::new(BEN)).unwrap();
    crate::channels::second_factor::use_and_reset(&sign_on.office, &sign_on.server, BEN);
    sign_on.office.call::<CaseLabel>(json!({"id": sign_on.office.deliver("a").case_id, "add": ["old"]}));
    sign_on.office.node.call(LabelRemove::new("old")).unwrap();
    sign_on.office.node.call(MailboxAdd::new("old@example.com")).unwrap();
    sign_on.office.node.call(MailboxRemove::new("old@example.com")).unwrap();
    sign_on.with_claims(&json!({}));
    office.node.call(UserUnlink::new(ANA)).unwrap();

    let (backup, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    office.node.backup(backup.path()).unwrap();
    let restored = mailda::Node::restore(backup.path(), folder.path()).unwrap();
    restored.call(ButlerResume::new("test")).unwrap();

    let entries = restored.call(serde_json::from_value::<AuditList>(json!({"limit": 500})).unwrap()).unwrap().items;
    let declared = BTreeSet::from_iter(Audited::ALL.iter().map(|action| action.as_str()));
    assert_eq!(entries.iter().map(|entry| entry.action.as_str()).collect::<BTreeSet<_>>(), declared);
    assert!(!json!(entries).to_string().replace("secret.", "").contains("secret"));
}
