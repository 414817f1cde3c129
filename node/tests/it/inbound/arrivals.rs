//! The way in: mail is accepted into `arrivals`, and then filed. None may be lost, doubled or unseen.

use crate::{storage::erasing, support::*};
use mailda::{
    Node,
    contract::{RunState, SendState, request::*},
    runtime_ids::MessageId,
};
use serde_json::json;
use std::io::BufRead;

const QUOTE: &str = "Subject: Quote\r\n\r\nMy quokka";

fn count(office: &Office, query: &str) -> usize {
    office.database().column(query)[0].parse().unwrap()
}

fn arriving(office: &Office) -> u64 {
    office.node.call(GetStatus::new()).unwrap().arriving
}

/// Oldest first.
pub(crate) fn message_ids(node: &Node) -> Vec<MessageId> {
    let mut request = MessageList::new();
    let mut ids = Vec::new();
    loop {
        let page = node.call(request.clone()).unwrap();
        ids.extend(page.items.iter().map(|message| message.id));
        let Some(next) = page.next else { return ids.into_iter().rev().collect() };
        request.after = Some(next);
    }
}

/// Sends messages with no Message-ID, so that one which is filed twice is not taken for a copy.
struct Sender {
    client: Client,
    accepted: Vec<MessageId>,
}

impl Sender {
    fn to(server: &Server) -> Self {
        Self { client: Client::greeting(&server.lmtp, "LHLO"), accepted: Vec::new() }
    }

    /// Says whether it was accepted.
    fn send_text(&mut self, text: &str) -> bool {
        self.client.begin("mira");
        self.client.say(format!("From: mira@example.org\r\n{text}\r\n.\r\n"), 0);
        let reply = (&mut self.client.0).lines().next().unwrap().unwrap();
        assert!(reply.starts_with("250") || reply.starts_with("451"), "{reply}");
        self.accepted.extend(reply.strip_prefix("250 2.0.0 Stored as ").map(|id| id.parse::<MessageId>().unwrap()));
        reply.starts_with("250")
    }

    fn send(&mut self, messages: usize) {
        assert!((0..messages).all(|_| self.send_text(QUOTE)));
    }

    fn assert_each_is_filed_and_answered_once(&self, office: &Office) {
        let status = || office.node.call(GetStatus::new()).unwrap();
        let all = self.accepted.len() as u64;
        eventually("each run waits", || status().runs == [(RunState::Waiting, all)].into());
        assert_eq!(message_ids(&office.node), self.accepted);
        assert_eq!((status().sends, status().arriving), ([(SendState::Awaiting, all)].into(), 0));
        assert_eq!(count(office, "SELECT count(*) FROM message_contents"), self.accepted.len());
        office.node.call(AuditVerify::new()).unwrap();
    }
}

/// Leaves messages accepted and not filed, with no server running.
fn with_mail_waiting(messages: usize) -> (Office, Sender) {
    let office = Office::replying();
    let sender = leave_waiting(&office, &vec![QUOTE; messages]);
    (office, sender)
}

/// They will then be filed in one batch.
fn leave_waiting(office: &Office, texts: &[&str]) -> Sender {
    office.refuse("INSERT", "messages", "TRUE");
    let server = office.serve("");
    let mut sender = Sender::to(&server);
    assert!(texts.iter().all(|text| sender.send_text(text)));
    eventually("each has failed", || count(office, "SELECT count(*) FROM arrivals WHERE failures > 0") == texts.len());
    drop(server);
    office.relent("messages");
    office.database().run("UPDATE arrivals SET failures = 0, fault = NULL, retry_at = 0");
    sender
}

#[test]
fn each_message_of_a_batch_sees_what_those_before_it_did() {
    let label = json!([{"label": {"add": ["third-case"]}}]);
    let office = Office::ruled_by(&[rule("regular", json!({"when": "event.customer.open_cases == 3"}), label)]);
    let first = "Message-ID: <first@example.org>\r\nSubject: First\r\n\r\nHello";
    let reply = "Message-ID: <reply@example.org>\r\nIn-Reply-To: <first@example.org>\r\n\r\nAgain";
    let orphan = "In-Reply-To: <elsewhere@example.org>\r\nSubject: Orphan\r\n\r\nHello";
    leave_waiting(&office, &[first, first, reply, orphan, QUOTE, reply]);
    office.work();
    let cases = "SELECT subject || ' ' || message_count FROM cases ORDER BY number";
    assert_eq!(office.database().column(cases), ["First 2", "Orphan 1", "Quote 1"]);
    let labelled = "SELECT c.subject FROM case_labels l JOIN cases c ON c.id = l.case_id";
    assert_eq!(office.database().column(labelled), ["Quote"]);
    assert_eq!((count(&office, "SELECT count(*) FROM customers"), arriving(&office)), (1, 0));
}

#[test]
fn hundreds_of_rules_take_their_turns_as_a_message_is_filed_and_leave_one_row() {
    let unmatched = |number| json!({"when": format!("event.subject == 'word {number}'")});
    let close = json!([{"case.close": {}}]);
    let mut rules = Vec::from_iter((0..100).map(|it| rule(&format!("word-{it:02}"), unmatched(it), close.clone())));
    rules.push(rule("word-50-matches", json!({}), close));
    let office = Office::ruled_by(&rules);
    let sender = leave_waiting(&office, &[QUOTE]);
    // It files what waits, and does no job.
    assert_eq!(office.mailda("case list").exit, 0);
    assert_eq!(count(&office, "SELECT count(*) FROM jobs WHERE kind IN ('turns', 'run')"), 0);
    assert_eq!(office.database().column("SELECT state FROM cases"), ["closed"]);
    assert_eq!(count(&office, "SELECT count(*) FROM passed_over"), 1);
    let notes = office.node.call(MessageShow::new(sender.accepted[0])).unwrap().notes;
    assert_eq!(notes.len(), 100);
    assert_eq!(notes[99], "word-99 started no run, because its `when` was false: `event.subject == 'word 99'`.");
}

#[test]
fn mail_is_filed_in_the_order_that_it_was_accepted() {
    let office = Office::replying();
    let server = office.serve("");
    let mut sender = Sender::to(&server);
    sender.send(100);
    sender.assert_each_is_filed_and_answered_once(&office);
    let by_case_number = "SELECT m.id FROM messages m JOIN cases c ON c.id = m.case_id ORDER BY c.number";
    assert_eq!(json!(office.database().column(by_case_number)), json!(sender.accepted));
}

#[test]
fn a_message_has_its_turns_before_the_next_of_its_batch_is_filed() {
    let office = Office::ruled_by(&[rule("closer", json!({}), json!([{"case.close": {}}]))]);
    let server = office.serve("");
    let mut sender = Sender::to(&server);
    assert!(sender.send_text("Message-ID: <first@example.org>\r\n\r\nHello"));
    assert!(sender.send_text("In-Reply-To: <first@example.org>\r\n\r\nAgain"));
    eventually("both runs end", || count(&office, "SELECT count(*) FROM runs WHERE state = 'finished'") == 2);
    let events = office.database().column("SELECT kind FROM events ORDER BY seq");
    assert_eq!(events, ["received", "closed", "received", "reopened", "closed"]);
}

#[test]
fn a_copy_leaves_no_content_behind() {
    let office = Office::replying();
    let server = office.serve("");
    let mut sender = Sender::to(&server);
    assert!((0..2).all(|_| sender.send_text("Message-ID: <same@example.org>\r\n\r\nHello")));
    eventually("both are filed", || arriving(&office) == 0);
    sender.accepted.pop();
    sender.assert_each_is_filed_and_answered_once(&office);
}

#[test]
fn a_message_that_cannot_be_filed_stays_blocks_no_other_and_is_named_by_doctor() {
    let office = Office::replying();
    office.refuse("INSERT", "messages", "NEW.subject = 'Poison'");
    let server = office.serve("");
    let mut sender = Sender::to(&server);
    sender.send(1);
    assert!(sender.send_text("Subject: Poison\r\n\r\nHello"));
    sender.send(1);
    eventually("the others are filed", || message_ids(&office.node).len() == 2);
    assert_eq!(arriving(&office), 1);
    let findings = office.node.call(Doctor::new()).unwrap().findings;
    let finding = findings.iter().find(|finding| finding.code == "E_MAIL_NOT_FILED").unwrap();
    assert!(finding.what.contains(sender.accepted[1].as_str()), "{}", finding.what);

    office.relent("messages");
    office.database().run("UPDATE arrivals SET retry_at = 0");
    sender.assert_each_is_filed_and_answered_once(&office);
}

#[test]
fn a_run_that_fails_halfway_keeps_no_message_from_being_filed() {
    let office = Office::replying();
    office.refuse("INSERT", "sends", "TRUE");
    let server = office.serve("");
    let mut sender = Sender::to(&server);
    sender.send(6);
    eventually("all are filed", || message_ids(&office.node) == sender.accepted);
    office.relent("sends");
    office.database().run("UPDATE jobs SET leased_until = NULL");
    sender.assert_each_is_filed_and_answered_once(&office);
}

#[test]
fn past_the_limit_of_the_backlog_mail_is_deferred() {
    let (office, _) = with_mail_waiting(1);
    office.database().run(&format!(
        "UPDATE arrivals SET failures = 1, retry_at = {};
         INSERT INTO arrivals (message_id, mailbox_id, content_seq, bytes, sender, recipient, accepted_at, failures,
         retry_at)
         WITH RECURSIVE counter (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM counter WHERE n < {})
         SELECT 'copy ' || n, mailbox_id, content_seq, bytes, sender, recipient, accepted_at, 1, retry_at
         FROM counter, arrivals",
        i64::MAX,
        budgets::INTAKE_MAX_BACKLOG.value()
    ));
    let server = office.serve("");
    let mut sender = Sender::to(&server);
    assert!(!sender.send_text("\r\nHello"));
    office.database().run("DELETE FROM arrivals WHERE message_id = 'copy 2'");
    eventually("there is room again", || sender.send_text("\r\nHello"));
}

#[test]
fn with_no_server_status_and_doctor_tell_of_waiting_mail_and_work_files_it() {
    let (office, sender) = with_mail_waiting(2);
    assert_eq!((arriving(&office), message_ids(&office.node).len()), (2, 0));
    office.database().run("UPDATE arrivals SET accepted_at = 0");
    assert!(office.problems().contains(&"E_MAIL_WAITING".into()));
    office.work();
    sender.assert_each_is_filed_and_answered_once(&office);
}

#[test]
fn the_command_line_sees_mail_that_a_killed_server_had_only_accepted() {
    let (office, _) = with_mail_waiting(2);
    let status = office.mailda("status --json").json();
    assert_eq!([&status["messages"], &status["arriving"]], [2, 0]);
}

#[test]
fn a_piped_message_comes_after_those_that_wait() {
    let more_than_a_batch = budgets::FILING_BATCH_MESSAGES.size() + 2;
    let (office, _) = with_mail_waiting(more_than_a_batch);
    let delivery = office.deliver("piped");
    let numbers = office.numbers(json!({"limit": 100}));
    assert_eq!((arriving(&office), numbers.len()), (0, more_than_a_batch + 1));
    assert_eq!(numbers.iter().max(), Some(&office.case(&delivery).case.number));
}

#[test]
fn waiting_mail_survives_reencryption() {
    let (office, sender) = with_mail_waiting(1);
    office.call::<VaultRotate>(json!({"reencrypt": true}));
    let office = office.reopen();
    office.work();
    sender.assert_each_is_filed_and_answered_once(&office);
}

#[test]
fn a_backup_has_the_waiting_mail_and_its_restored_butlers_do_not_answer_it_again() {
    let (office, sender) = with_mail_waiting(2);
    office.database().run(&format!("UPDATE arrivals SET failures = 1, retry_at = {}", i64::MAX));
    let backup = tempfile::tempdir().unwrap();
    let folder = Folder::new();
    office.node.backup(backup.path()).unwrap();
    let restored = Node::restore_at(backup.path(), &folder.location()).unwrap();
    restored.call(ButlerResume::new("test")).unwrap();
    restored.work().unwrap();
    assert_eq!(message_ids(&restored), sender.accepted);
    assert_eq!(restored.call(RunList::new()).unwrap().items.len(), 0);
}

#[test]
fn erasing_a_person_takes_their_waiting_mail_even_if_it_cannot_be_filed_unless_it_is_held() {
    let (office, _) = with_mail_waiting(2);
    let first = &office.database().column("SELECT min(message_id) FROM arrivals")[0];
    office.refuse("INSERT", "messages", &format!("NEW.id = '{first}'"));
    office.database().run("UPDATE arrivals SET sender = 'bounces@mailer.example'");
    let hold = office.call::<HoldAdd>(json!({"address": "mira@example.org", "reason": "Dispute"}));
    assert_eq!((erasing::erase(&office, "mira").messages, arriving(&office)), (0, 1));
    office.node.call(HoldRemove::new(hold.id)).unwrap();
    assert_eq!((erasing::erase(&office, "mira").messages, arriving(&office)), (2, 0));
    assert_eq!(count(&office, "SELECT count(*) FROM message_contents"), 0);
}

#[test]
fn the_next_message_meets_what_another_process_has_just_changed() {
    let office = Office::replying();
    let server = office.serve("");
    let mut sender = Sender::to(&server);
    sender.send(3);
    sender.assert_each_is_filed_and_answered_once(&office);
    office.revoke("test", "send.propose", HELP);
    sender.send(1);
    let runs = || office.node.call(GetStatus::new()).unwrap().runs;
    eventually("its run is refused", || runs().get(&RunState::Refused) == Some(&1));
}

#[test]
fn a_run_that_outgrows_its_slice_goes_to_a_worker_before_its_lease_ends() {
    let office = Office::within(Folder::on_sqlite());
    office.org("items", json!(vec![0; 50]));
    office.publish(&butler([
        foreach("${org.items}", 50, "body"),
        close(),
        with(lookup("case"), json!({"id": "body"})),
    ]));
    office.database().run(
        "CREATE TABLE handed_over (steps INTEGER);
         CREATE TRIGGER watch AFTER INSERT ON jobs WHEN NEW.kind = 'run' AND NEW.leased_until IS NULL
         BEGIN INSERT INTO handed_over SELECT max(step) FROM journal; END",
    );
    let server = office.serve("");
    Sender::to(&server).send(1);
    eventually("it finishes", || office.node.call(GetStatus::new()).unwrap().runs == [(RunState::Finished, 1)].into());
    let steps = budgets::SERVE_INLINE_EFFECTS.value().to_string();
    assert_eq!(office.database().column("SELECT steps FROM handed_over"), [steps]);
}

#[test]
fn replies_to_cases_that_were_routed_in_opposite_directions_take_their_locks_in_order() {
    let office = Office::new().with_billing();
    for (here, there) in [(HELP, BILLING), (BILLING, HELP)] {
        let first = format!("From: a@example.org\nMessage-ID: <{here}>\n\nHello");
        let case = office.node.deliver("a@example.org", here, first).unwrap().case_id;
        let routed = office.node.call(CaseRoute::new(case, there)).unwrap();
        let reply = format!("From: a@example.org\nIn-Reply-To: <{here}>\n\nAgain");
        assert_eq!(office.node.deliver("a@example.org", here, reply).unwrap().case_id, routed.id);
    }
}

#[test]
#[ignore = "needs MAILDA_TEST_POSTGRES"]
fn on_postgres_a_message_that_fails_once_keeps_its_place() {
    let (office, sender) = with_mail_waiting(2);
    // Only PostgreSQL has a counter that outlives a rollback. The batch fails, and then the message's first attempt
    // alone.
    office.database().run("CREATE SEQUENCE tries");
    office.refuse("INSERT", "messages", "nextval('tries') <= 2");
    office.work();
    sender.assert_each_is_filed_and_answered_once(&office);
}
