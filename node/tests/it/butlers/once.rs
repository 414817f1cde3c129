//! An answer's trusted fields as a target, and an operation that is done once for a value.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::{Value, json};

fn vouching(url: &str, trusted: Value) -> Value {
    let mut shop = shop(url);
    shop["operations"]["order"]["trusted"] = trusted;
    shop
}

fn refund_once(id: &str) -> Value {
    let mut step = refund(id);
    step["connector.call"]["once"] = id.into();
    with_name(step)
}

fn refunds() -> Value {
    rule("test", json!({}), json!([look_up(), refund_once("${steps.answer.id}")]))
}

/// An order's id is its number. Refunds are answered with these in order, and then with 200.
fn site(statuses: &[u16]) -> TestSite {
    let statuses = parking_lot::Mutex::new(Vec::from(statuses).into_iter());
    TestSite::start(move |asked| match asked.body.is_empty() {
        true => (200, json!({"id": asked.target.split(['/', '?']).nth(3)}).to_string()),
        false => (statuses.lock().next().unwrap_or(200), "{}".into()),
    })
}

fn keys_of_refunds(site: &TestSite) -> Vec<String> {
    site.asked.lock().iter().filter(|it| !it.body.is_empty()).map(|it| it.headers["idempotency-key"].clone()).collect()
}

fn refunding(site: &TestSite) -> Office {
    Office::ruled_by(&[vouching(&site.url, json!(["id"])), refunds()])
}

#[test]
fn only_what_the_connector_lists_may_be_a_target() {
    let office = Office::new();
    let rows = [
        ("${steps.answer.id}", true),
        ("${steps.answer['id']}", true),
        ("n-${steps.answer.customer.id ?? 0}", true),
        ("${steps.answer.customer.name}", false),
        ("${steps.answer.identity}", false),
        ("${steps.answer[event.subject] ?? ''}", false),
        ("${steps.answer.id ?? event.subject}", false),
    ];
    for (id, is_accepted) in rows {
        let mut only_once = refund("7");
        only_once["connector.call"]["once"] = id.into();
        for step in [refund(id), only_once] {
            let butler = rule("test", json!({}), json!([look_up(), with_name(step)]));
            let said = office.try_to_apply(&[vouching("https://shop.example", json!(["id", "customer.id"])), butler]);
            let is_refused = format!("{said:?}").contains("E_BUTLER_UNTRUSTED_SINK");
            assert_eq!((said.is_ok(), is_refused), (is_accepted, !is_accepted), "{id}: {said:?}");
        }
    }
    assert_eq!(drawn(&refunds()), "UNTRUSTED_SINK", "by itself, nothing vouches for it");
    let assigns = rule("test", json!({}), json!([look_up(), {"case.assign": "${steps.answer.id}"}]));
    assert!(office.try_to_apply(&[assigns]).is_err());
}

fn with_name(mut step: Value) -> Value {
    step["connector.call"]["as"] = "refund".into();
    step
}

#[test]
fn an_operation_that_a_stranger_can_aim_vouches_for_nothing_and_trust_cannot_be_withdrawn_unseen() {
    let office = Office::ruled_by(&[vouching("https://shop.example", json!(["id"])), refunds()]);
    let words = |document| format!("{:?}", office.try_to_apply(&[document]).unwrap_err());
    let mut aimed = vouching("https://shop.example", json!(["id"]));
    aimed["operations"]["order"] = json!({"method": "GET", "input": ["number", "q"], "trusted": ["id"]});
    assert!(words(aimed).contains("needs a `correspondent`"));
    assert!(words(shop("https://shop.example")).contains("rests on `id`"));
}

#[test]
fn it_is_done_once_for_a_value_whichever_runs_ask_and_even_if_the_case_is_erased() {
    let site = site(&[]);
    let office = refunding(&site);
    let first = office.settle("x", "7").run;
    office.call::<CaseErase>(json!({"id": office.node.call(CaseList::new()).unwrap().items[0].id, "yes": true}));
    let office = office.reopen();
    let later = ["7", "8"].map(|number| standing(&office.settle("x", number).run));
    assert_eq!((&*standing(&first), later), ("finished", ["refused: already_done", "finished"].map(String::from)));
    let keys = keys_of_refunds(&site);
    assert!(keys.len() == 2 && keys[0] != keys[1]);
}

#[test]
fn a_value_is_free_again_only_if_the_service_surely_did_nothing() {
    for (status, first, second) in
        [(400, "refused: call_failed", "finished"), (500, "refused: outcome_unknown", "refused: already_done")]
    {
        let site = site(&[status]);
        let office = refunding(&site);
        let runs = [(); 2].map(|()| office.settle("x", "7").run);
        assert_eq!(runs.each_ref().map(standing), [first, second]);
        // Whoever has not got the value is refused again, and whoever has it may go on.
        office.node.call(RunRetry::new(runs[0].id)).unwrap();
        office.after(HOUR);
        let keys = keys_of_refunds(&site);
        assert!(keys.len() == 2 && keys[0] == keys[1], "{status}: {keys:?}");
    }
}

/// A store that cannot record the answer is left as a kill during the call would leave it.
#[test]
fn a_crash_during_the_call_leaves_the_value_taken() {
    let site = site(&[]);
    let office = Office::ruled_by(&[shop(&site.url), rule("test", json!({}), json!([refund_once("7")]))]);
    office.deliver("noah");
    office.refuse("INSERT", "journal", "NEW.step > 1");
    assert!(office.node.work().is_err());
    office.relent("journal");
    let office = office.reopen();
    assert_eq!((standing(&office.settle("x", "7").run), site.count()), ("refused: already_done".into(), 1));
}

#[test]
fn two_servers_do_it_once_between_them() {
    let site = site(&[]);
    let office = refunding(&site);
    // SQLite takes one server, whose calls still run side by side.
    let servers = Vec::from_iter((0..office.folder.either(1, 2)).map(|_| office.serve("")));
    for number in 0..12 {
        let mut client = Client::greeting(&servers[number % servers.len()].lmtp, "LHLO");
        client.begin(&format!("writer{number}"));
        assert_eq!(client.say(format!("From: writer{number}@example.org\r\n\r\n7\r\n.\r\n"), 1), [250]);
    }
    let count = |state| office.call::<RunList>(json!({"state": state})).items.len();
    eventually("all runs end", || count("finished") + count("refused") == 12);
    assert_eq!((count("finished"), keys_of_refunds(&site).len()), (1, 1));
}

#[test]
fn an_optional_call_that_was_done_binds_null_and_a_get_takes_no_once() {
    let site = site(&[]);
    let steps = json!([optional(refund_once("7")), {"if": "steps.refund == null", "then": [{"case.note": "Again."}]}]);
    let office = Office::ruled_by(&[shop(&site.url), rule("test", json!({}), steps)]);
    let notes = ["mira", "noah"].map(|key| {
        let filed = office.deliver(key);
        office.work();
        office.notes(&filed).len()
    });
    assert_eq!(notes, [0, 1]);
    let mut read = look_up();
    read["connector.call"]["once"] = "7".into();
    assert!(
        format!("{:?}", office.try_to_apply(&[rule("test", json!({}), json!([read]))])).contains("takes no `once`")
    );
}

#[test]
fn after_a_restore_a_value_that_may_have_been_forgotten_waits_for_a_person() {
    let site = site(&[]);
    let original = refunding(&site);
    let (backup, folder) = (tempfile::tempdir().unwrap(), Folder::new());
    original.settle("x", "6");
    original.node.backup(&backup).unwrap();
    original.settle("x", "7");
    drop(mailda::Node::restore_at(&backup, &folder.location()).unwrap());
    let office = Office::open(folder, original.clock.clone());
    office.node.call(ButlerResume::new("test")).unwrap();
    let fate = |number| standing(&office.settle("again", number).run);
    let waits = "waiting: approval_awaiting";
    assert_eq!(["6", "7", "8"].map(fate), ["refused: already_done", waits, waits]);
    assert_eq!(keys_of_refunds(&site).len(), 2);

    let newest = office.node.call(ApprovalList::new()).unwrap().items.remove(0);
    assert!(newest.title.contains("restored from a backup"), "{}", newest.title);
    office.node.call_as(ANA, ApprovalApprove::new(newest.id)).unwrap();
    office.work();
    office.node.call(ConfigUnset::new("confirm_once")).unwrap();
    assert_eq!(["8", "9"].map(fate), ["refused: already_done", "finished"]);
    assert_eq!(keys_of_refunds(&site).len(), 4);
}

#[test]
fn a_test_file_expects_only_the_calls_that_are_made() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, value: Value| std::fs::write(folder.path().join(name), value.to_string()).unwrap();
    write("shop.json", shop("https://shop.example"));
    let asks = |calls, state| json!({"mail": {"subject": "Refund"}, "expect": {"calls": calls, "state": state}});
    for (step, state) in [(refund_once("7"), "refused"), (optional(refund_once("7")), "finished")] {
        let timeline = [asks(json!([{"to": "shop.refund"}]), "finished"), asks(json!([]), state)];
        let test = json!({"name": "twice", "answers": [{"to": "shop.refund", "with": {}}], "timeline": timeline});
        write("test.test.json", json!({"tests": [test]}));
        write("test.json", rule("test", json!({}), json!([step])));
        let ran = mailda(folder.path(), "test test.json", "");
        assert_eq!(ran.exit, 0, "{}{}", ran.out, ran.err);
    }
}
