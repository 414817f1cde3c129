//! A Node of format 2 that was killed in a burst. It accepted twelve messages, and five are only in its intake log.

use crate::{inbound::arrivals::message_ids, support::*};
use mailda::{
    Node,
    contract::{RunState, request::*},
    runtime_ids::MessageId,
};
use std::{fs, path::PathBuf};

const FIXTURE: &str = "node/tests/format-2-killed";
const ONLY_IN_THE_LOG: usize = 5;

fn accepted() -> Vec<MessageId> {
    let list = fs::read_to_string(repository(FIXTURE).join("accepted.txt")).unwrap();
    list.lines().map(|id| id.parse().unwrap()).collect()
}

fn copy_of_the_fixture() -> Folder {
    let folder = Folder::on_sqlite();
    for name in ["mailda.db", "mailda.db-wal", "mailda.db-intake", "vault.key"] {
        fs::copy(repository(FIXTURE).join(name), folder.path().join(name)).unwrap();
    }
    folder
}

fn log_of(folder: &Folder) -> PathBuf {
    folder.path().join("mailda.db-intake")
}

#[test]
fn it_opens_with_all_its_mail_and_answers_each_message_once() {
    let folder = copy_of_the_fixture();
    let log = fs::read(log_of(&folder)).unwrap();
    assert_eq!(message_ids(&folder.open()), accepted());
    assert!(!log_of(&folder).exists());

    // A power cut could bring the file back.
    fs::write(log_of(&folder), log).unwrap();
    let last_accepted = folder.database().column("SELECT max(received_at) FROM messages")[0].parse().unwrap();
    let then = std::time::UNIX_EPOCH + std::time::Duration::from_millis(last_accepted);
    let office = Office::open(folder, mailda::ManualClock::new(then).into());
    office.after(MINUTE);
    assert_eq!(message_ids(&office.node), accepted());
    assert_eq!(office.node.call(GetStatus::new()).unwrap().runs, [(RunState::Waiting, 12)].into());
    assert_eq!(office.node.call(MessageShow::new(accepted()[11])).unwrap().message.subject, "Burst 12");
    office.node.call(AuditVerify::new()).unwrap();
}

#[test]
fn it_is_restored_into_either_store_with_all_its_mail() {
    let folder = Folder::new();
    let restored = Node::restore_at(repository(FIXTURE), &folder.location()).unwrap();
    assert_eq!(message_ids(&restored), accepted());
}

#[test]
fn one_flipped_bit_is_refused_loudly_and_costs_only_its_own_record() {
    let whole = fs::read(repository(FIXTURE).join("mailda.db-intake")).unwrap();
    let mut start = 0;
    for record in 0..ONLY_IN_THE_LOG {
        let length = u64::from_be_bytes(whole[start + 8..start + 16].try_into().unwrap()) as usize;
        // The record's number, its length and its ciphertext.
        for place in [start + 7, start + 15, start + 80] {
            let folder = copy_of_the_fixture();
            let mut damaged = whole.clone();
            damaged[place] ^= 0x10;
            fs::write(log_of(&folder), damaged).unwrap();
            for _ in 0..2 {
                assert_eq!(code(Node::open(folder.path())), "E_INTAKE_LOG_DAMAGED", "{record} at {place}");
            }
            fs::remove_file(log_of(&folder)).unwrap();
            let node = folder.open();
            node.work().unwrap();
            let mut others = accepted();
            others.remove(others.len() - ONLY_IN_THE_LOG + record);
            assert_eq!(message_ids(&node), others, "{record} at {place}");
        }
        start += 16 + length;
    }
}
