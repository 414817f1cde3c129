//! On SQLite, mail in a burst is accepted from the intake log, before its commit. None may be lost, doubled or unseen.

use crate::{storage::erasing, support::*};
use chacha20poly1305::{
    XChaCha20Poly1305,
    aead::{Aead, KeyInit, Payload},
};
use mailda::{
    Node,
    contract::{RunState, SendState, request::*},
    runtime_ids::MessageId,
};
use serde_json::json;
use std::{fs, io::BufRead, os::unix::fs::PermissionsExt, path::PathBuf};

fn office() -> Office {
    let office = Office::within(Folder::on_sqlite());
    office.publish(&butler([draft("Thanks"), propose()]));
    office
}

fn log_file(office: &Office) -> PathBuf {
    office.folder.path().join("mailda.db-intake")
}

fn count(office: &Office, query: &str) -> usize {
    office.database().column(query)[0].parse().unwrap()
}

fn logged(office: &Office) -> usize {
    count(office, "SELECT coalesce(max(count), 0) FROM tallies WHERE counted = 'logged'")
}

/// Oldest first.
fn ids(node: &Node) -> Vec<MessageId> {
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
struct Burst {
    client: Client,
    accepted: Vec<MessageId>,
}

impl Burst {
    fn to(server: &Server) -> Self {
        Self { client: Client::greeting(&server.lmtp, "LHLO"), accepted: Vec::new() }
    }

    /// Says whether all were accepted.
    fn send(&mut self, messages: usize) -> bool {
        (0..messages).all(|_| {
            self.client.begin("mira");
            self.client.say("From: mira@example.org\r\nSubject: Quote\r\n\r\nMy quokka\r\n.\r\n", 0);
            let reply = (&mut self.client.0).lines().next().unwrap().unwrap();
            assert!(reply.starts_with("250") || reply.starts_with("451"), "{reply}");
            self.accepted.extend(reply.strip_prefix("250 2.0.0 Stored as ").map(|id| id.parse::<MessageId>().unwrap()));
            reply.starts_with("250")
        })
    }

    fn until_logged(&mut self, office: &Office) {
        eventually("a burst uses the log", || self.send(4) && logged(office) > 0);
    }

    fn assert_each_is_filed_and_answered_once(&self, office: &Office) {
        assert_eq!(ids(&office.node), self.accepted);
        let (status, all) = (|| office.node.call(GetStatus::new()).unwrap(), self.accepted.len() as u64);
        eventually("each run waits", || status().runs == [(RunState::Waiting, all)].into());
        assert_eq!(status().sends, [(SendState::Awaiting, all)].into());
        office.node.call(AuditVerify::new()).unwrap();
    }
}

#[test]
fn a_command_sees_all_the_mail_that_has_been_accepted() {
    let office = office();
    let server = office.serve("");
    let mut burst = Burst::to(&server);
    eventually("bursts use the log", || {
        assert!(burst.send(3));
        assert_eq!(office.node.call(GetStatus::new()).unwrap().messages, burst.accepted.len() as u64);
        logged(&office) >= 20
    });
    burst.assert_each_is_filed_and_answered_once(&office);
}

/// Makes each commit that has used the log fail, by a deferred constraint, and sends mail until that has happened.
fn lose_a_commit(office: &Office, server: &Server) -> Burst {
    office.database().run(
        "CREATE TABLE blown (seq INTEGER REFERENCES org_snapshots DEFERRABLE INITIALLY DEFERRED);
         CREATE TRIGGER jam AFTER INSERT ON tallies WHEN NEW.counted = 'logged' BEGIN INSERT INTO blown VALUES (0); END",
    );
    let mut burst = Burst::to(server);
    eventually("mail is deferred", || !burst.send(4));
    assert!(count(office, "SELECT count(*) FROM messages") < burst.accepted.len());
    burst
}

const MENDING: &str = "DROP TRIGGER jam; DROP TABLE blown";

#[test]
fn while_accepted_mail_cannot_be_committed_commands_say_so_and_a_backup_has_it() {
    let office = office();
    let server = office.serve("");
    let mut burst = lose_a_commit(&office, &server);
    assert!(!burst.send(1));
    assert!(office.problems().contains(&"E_STORE_UNWRITABLE".into()));
    assert!(office.node.call(VaultRotate::new()).is_err());
    assert!(
        office.node.call(PersonErase::new("mira@example.org")).unwrap_err().to_string().contains("mailda.db-intake")
    );
    assert!(office.node.call(GetStatus::new()).unwrap().notes[0].starts_with("Some mail is not counted"));
    let [backup, restored] = [(); 2].map(|()| Folder::on_sqlite());
    office.node.backup(backup.path()).unwrap();
    backup.database().run(MENDING);
    assert_eq!(ids(&Node::restore(backup.path(), restored.path()).unwrap()), burst.accepted);
    office.database().run(MENDING);
    eventually("the server files it", || count(&office, "SELECT count(*) FROM messages") == burst.accepted.len());
    assert!(burst.send(3));
    burst.assert_each_is_filed_and_answered_once(&office);
}

#[test]
fn after_a_crash_the_next_command_files_what_was_accepted_and_so_does_a_copy_of_the_folder() {
    let office = office();
    let burst = lose_a_commit(&office, &office.serve(""));
    let office = office.reopen();
    office.database().run(MENDING);
    let [copy, restored] = [(); 2].map(|()| Folder::on_sqlite());
    // Closing another handle on the database would drop this process's locks, so `cp` reads it.
    let mut cp = std::process::Command::new("cp");
    assert!(cp.arg("-rT").args([office.folder.path(), copy.path()]).status().unwrap().success());
    assert_eq!(ids(&Node::restore(copy.path(), restored.path()).unwrap()), burst.accepted);
    assert_eq!(ids(&office.node), burst.accepted);
    let _server = office.serve("");
    office.database().run("UPDATE jobs SET leased_until = NULL WHERE kind = 'start'");
    burst.assert_each_is_filed_and_answered_once(&office);
}

#[test]
fn a_run_that_fails_halfway_in_a_burst_loses_and_doubles_nothing() {
    let office = office();
    let server = office.serve("");
    let mut burst = Burst::to(&server);
    burst.until_logged(&office);
    office.refuse("INSERT", "sends", "(SELECT number FROM cases WHERE id = NEW.case_id) % 3 = 0");
    assert!(burst.send(12));
    office.relent("sends");
    office.database().run("UPDATE jobs SET leased_until = NULL WHERE kind = 'start'");
    burst.assert_each_is_filed_and_answered_once(&office);
}

/// A record as format 2 has it, made without the Node's code.
fn record(office: &Office, number: u64, id: MessageId, message: &str) -> Vec<u8> {
    let mailbox = office.database().column(&format!("SELECT id FROM mailboxes WHERE address = '{HELP}'")).remove(0);
    let envelope = json!({"sender": "mira@example.org", "at": 1_767_225_600_000_u64, "copies": [[mailbox, HELP, id]]});
    let key_line = fs::read_to_string(office.folder.path().join("vault.key")).unwrap();
    let (key, nonce) = (hex::decode(key_line[2..].trim()).unwrap(), [number as u8; 24]);
    let (content, binding) = (format!("{envelope}\n{message}"), format!("intake/{number}"));
    let payload = Payload { msg: content.as_bytes(), aad: binding.as_bytes() };
    let sealed = XChaCha20Poly1305::new_from_slice(&key).unwrap().encrypt(&nonce.into(), payload).unwrap();
    let ciphertext = [&[1, 0, 0, 0, 1][..], &nonce, &sealed].concat();
    [&number.to_be_bytes()[..], &(ciphertext.len() as u64).to_be_bytes(), &ciphertext].concat()
}

#[test]
fn a_log_of_format_2_is_filed_once_as_far_as_its_records_are_whole_and_new() {
    let (office, minted) = (office(), [(); 5].map(|()| MessageId::mint()));
    let record = |number, index: usize| record(&office, number, minted[index], "Subject: Kept\r\n\r\nHello\r\n");
    let leave = |records: &[&[u8]]| {
        fs::write(log_file(&office), records.concat()).unwrap();
        ids(&office.node)
    };
    assert_eq!(leave(&[&record(1, 0), &record(2, 1), &record(3, 2)[..60]]), minted[..2]);
    assert_eq!(leave(&[&record(1, 0), &record(2, 1)]), minted[..2]);
    assert_eq!(leave(&[&record(3, 3), &record(2, 1)]), [minted[0], minted[1], minted[3]]);
    for cut in [0, 7, 8, 15, 16, 60] {
        assert_eq!(leave(&[&record(logged(&office) as u64 + 1, 4)[..cut]]).len(), 3);
    }
    let first = json!(office.node.call(MessageShow::new(minted[0])).unwrap()).to_string();
    assert!(["2026-01-01T00:00:00", "Kept", "mira@example.org"].iter().all(|part| first.contains(part)), "{first}");
    assert!(office.node.call(Doctor::new()).unwrap().ok);
}

#[test]
fn the_log_is_private_and_an_erasure_wipes_it() {
    let office = office();
    let server = office.serve("");
    Burst::to(&server).until_logged(&office);
    let is_blank = || fs::read(log_file(&office)).unwrap().iter().all(|byte| *byte == 0);
    assert_eq!(fs::metadata(log_file(&office)).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(!is_blank() && !erasing::on_disk(&office).contains("quokka"));
    erasing::erase(&office, "mira");
    eventually("it is wiped", is_blank);
    assert_eq!(ids(&office.node), []);
}

#[test]
fn the_next_message_of_a_burst_meets_what_another_process_has_just_changed() {
    let office = office();
    let server = office.serve("");
    let mut burst = Burst::to(&server);
    burst.until_logged(&office);
    burst.assert_each_is_filed_and_answered_once(&office);
    office.revoke("test", "send.propose", HELP);
    assert!(burst.send(1));
    let runs = || office.node.call(GetStatus::new()).unwrap().runs;
    eventually("its run ends", || !runs().contains_key(&RunState::Running));
    assert_eq!(runs().get(&RunState::Refused), Some(&1));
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
         CREATE TRIGGER watch AFTER UPDATE ON jobs WHEN NEW.kind = 'start' AND NEW.leased_until < OLD.leased_until
         BEGIN INSERT INTO handed_over SELECT max(step) FROM journal; END",
    );
    let server = office.serve("");
    assert!(Burst::to(&server).send(1));
    eventually("it finishes", || office.node.call(GetStatus::new()).unwrap().runs == [(RunState::Finished, 1)].into());
    let steps = budgets::SERVE_INLINE_EFFECTS.value().to_string();
    assert_eq!(office.database().column("SELECT steps FROM handed_over"), [steps]);
}
