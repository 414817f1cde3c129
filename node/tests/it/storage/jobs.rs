//! One run's trouble stays its own: it blocks no other, leaves nothing half done, and can be taken up again.

use crate::support::*;
use mailda::{Clock, ManualClock, contract::request::*};
use serde_json::json;
use std::{sync::Arc, time::Duration};

#[test]
fn a_run_that_cannot_be_driven_backs_off_alone() {
    let office = Office::running([wait(60), close()]);
    let stuck = office.deliver("stuck");
    office.clock.advance(Duration::from_secs(1));
    let later = office.deliver("later");
    office.refuse("INSERT", "journal", &format!("NEW.run_id = '{}'", stuck.runs[0].id));
    office.clock.advance(MINUTE);
    assert!(office.node.work().unwrap_err().to_string().contains("jammed"));
    assert_eq!([&stuck, &later].map(|delivery| standing(&office.run(delivery).run)), ["running", "finished"]);
    assert_eq!(office.case(&stuck).case.state.as_str(), "open");

    assert_eq!(office.node.work().unwrap().runs, 0, "it is not tried again at once");
    for _ in 0..2 {
        office.clock.advance(MINUTE);
        office.node.work().unwrap_err();
    }
    assert_eq!(office.problems(), ["E_RUN_STUCK"]);
    office.relent("journal");
    office.after(MINUTE);
    assert_eq!((standing(&office.run(&stuck).run), office.problems()), ("finished".into(), vec![]));
}

#[test]
fn a_retry_that_has_committed_is_not_reported_as_a_failure() {
    let office = Office::running([close()]);
    office.revoke("test", "send.propose", HELP);
    let delivery = office.deliver("a");
    office.grant("test", "send.propose", HELP);
    office.refuse("UPDATE", "cases", "true");
    assert_eq!(standing(&office.node.call(RunRetry::new(delivery.runs[0].id)).unwrap()), "running");
    office.relent("cases");
    office.after(MINUTE);
    assert_eq!(standing(&office.run(&delivery).run), "finished");
}

#[test]
fn a_retried_run_keeps_what_it_did_and_reads_todays_values_from_there() {
    let office = Office::new();
    office.org("greeting", json!("Hello"));
    let body = "${steps.early} ${org.greeting} ${org.name}";
    office.publish(&butler([bind("early", "${org.greeting}"), assign(ANA), draft(body), propose()]));
    let delivery = office.deliver("a");
    assert_eq!(standing(&delivery.runs[0]), "failed: expression_failed");
    office.org("greeting", json!("Hi"));
    office.org("name", json!("Acme"));
    office.call::<CaseAssign>(json!({"id": delivery.case_id, "assignee": BEN, "take": true}));
    assert_eq!(standing(&office.node.call(RunRetry::new(delivery.runs[0].id)).unwrap()), "waiting: send_awaiting");
    assert_eq!(office.last_send().body, "Hello Hi Acme");
    assert_eq!(office.case(&delivery).case.assignee.as_deref(), Some(BEN));
    assert_eq!(office.run(&delivery).steps.last().unwrap().kind, "mail.send.propose");
    assert_eq!(code(office.node.call(RunRetry::new(delivery.runs[0].id))), "E_RUN_STATE");
}

#[test]
fn the_order_of_a_case_does_not_come_from_ids_or_from_a_clock() {
    let office = Office::replying();
    let delivery = office.deliver("a");
    // As a machine whose clock is behind would file it.
    let behind = office.node.try_clone().unwrap().with_clock(Arc::new(ManualClock::new(office.clock.now() - HOUR)));
    let answer = json!({"mailboxId": HELP, "caseId": delivery.case_id, "to": ["a@example.org"], "body": "Yes."});
    behind.call(serde_json::from_value::<SendCompose>(answer).unwrap()).unwrap();
    assert!(office.case(&delivery).answered);
    behind.deliver("a@example.org", HELP, "From: a@example.org\nIn-Reply-To: <a@example.org>\n\nAnd?").unwrap();
    assert!(!office.case(&delivery).answered);
}

#[test]
fn a_run_that_waits_too_often_is_refused() {
    let most = budgets::ENGINE_MAX_WAITS_PER_RUN.value();
    let inner = with(foreach("${org.items}", most, "pause"), json!({"id": "inner", "as": "other"}));
    let office =
        Office::running([foreach("${org.items}", most, "inner"), inner, with(wait(1), json!({"id": "pause"}))]);
    office.org("items", json!(vec![0; most.isqrt() as usize + 1]));
    let delivery = office.deliver("a");
    // Really waiting so often would replay the journal each time. So its first wait is copied, up to the last but one.
    let run = delivery.runs[0].id;
    let copy_the_wait = |tx: &mailda_store::Tx| {
        let first: Vec<u8> = tx.one("SELECT ciphertext FROM journal WHERE run_id = $1 AND step = 1", &[&run])?;
        let entry = tx.vault.decrypt(&format!("{run}/1"), &first)?;
        let sql = "INSERT INTO journal (run_id, step, format, node, spent, ciphertext)
                   SELECT run_id, $2, format, node, spent, $3 FROM journal WHERE run_id = $1 AND step = 1";
        (2..most)
            .try_for_each(|step| tx.execute(sql, &[&run, &step, &tx.vault.encrypt(&format!("{run}/{step}"), &entry)?]))
    };
    office.node.host.store.write(copy_the_wait).unwrap();
    office.after(MINUTE);
    assert_eq!(standing(&office.run(&delivery).run), "waiting: sleeping");
    office.after(MINUTE);
    assert_eq!(standing(&office.run(&delivery).run), "refused: E_BUDGET_EXCEEDED");
}

#[test]
fn a_backtest_has_a_limit() {
    let office = Office::replying();
    let most = budgets::BACKTEST_MAX_MESSAGES.value();
    let backtest = |limit| office.attempt::<ButlerBacktest>(ADMIN, json!({"name": "test", "limit": limit}));
    office.node.call(ButlerDraft::new(butler([close()]).to_string())).unwrap();
    assert!(backtest(most).is_ok());
    assert_eq!(code(backtest(most + 1)), "E_BUDGET_EXCEEDED");
}
