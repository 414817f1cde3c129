//! A server is killed in the midst of its work, again and again. Dropping a [`Server`] sends it SIGKILL.

use crate::support::*;
use mailda::contract::{RunState, SendState, request::*};
use parking_lot::Mutex;
use serde_json::json;
use std::{collections::BTreeSet, time::SystemTime};

#[test]
fn each_accepted_message_is_filed_and_answered_once() {
    let office = Office::replying();
    let accepted = Mutex::new(BTreeSet::new());
    for (round, enough) in [1, 8, 20, 40].into_iter().enumerate() {
        let server = office.serve("");
        let wanted = accepted.lock().len() + enough;
        std::thread::scope(|scope| {
            for sender in 0..3 {
                let (mut client, accepted) = (Client::greeting(&server.lmtp, "LHLO"), &accepted);
                scope.spawn(move || {
                    let keys = (0..).map(|number| format!("k{round}-{sender}-{number}"));
                    for key in keys.take_while(|key| client.deliver(key) == 250) {
                        accepted.lock().insert(format!("Quote {key}"));
                    }
                });
            }
            eventually("enough is accepted", || accepted.lock().len() >= wanted);
            drop(server);
        });
    }
    office.after(HOUR);
    let filed = office.database().column("SELECT subject FROM messages");
    let distinct = BTreeSet::from_iter(filed.iter().cloned());
    assert!(distinct.len() == filed.len() && distinct.is_superset(&accepted.lock()));
    let (status, all) = (office.node.call(GetStatus::new()).unwrap(), filed.len() as u64);
    assert_eq!((status.runs, status.sends), ([(RunState::Waiting, all)].into(), [(SendState::Awaiting, all)].into()));
    let contents = office.database().column("SELECT count(*) FROM message_contents").concat();
    assert_eq!((status.arriving, contents), (0, all.to_string()));
    office.node.call(AuditVerify::new()).unwrap();
}

#[test]
fn a_scheduled_send_leaves_once_or_is_left_to_a_person_and_none_leaves_early() {
    let (office, relay) = (Office::new(), TestRelay::start(Tls::None, &[]));
    office.clock.set((SystemTime::now() - 2 * MINUTE).into());
    let schedule = |number, at| office.compose(json!({"subject": format!("Number {number}."), "at": at}));
    let due = Vec::from_iter((0..30).map(|number| schedule(number, "1m")));
    let later = schedule(30, "1d");
    for enough in [1, 4, 8] {
        let _server = office.serve(&relay.url());
        eventually("some have left", || relay.messages.lock().len() >= enough);
    }
    office.after(HOUR);
    let mut left = relay.messages.lock().clone();
    left.extend(office.post.offered.lock().iter().map(|mail| String::from_utf8_lossy(&mail.message).into_owned()));
    let fate = |send: &mailda::contract::response::SendSummary| {
        (office.send(send.id).send.state, left.iter().filter(|message| message.contains(&send.subject)).count())
    };
    let fates = Vec::from_iter(due.iter().map(fate));
    assert!(fates.iter().all(|it| matches!(it, (SendState::Sent, 1) | (SendState::Unknown, 0 | 1))), "{fates:?}");
    assert!(fates.contains(&(SendState::Sent, 1)));
    assert_eq!(fate(&later), (SendState::Scheduled, 0));
}
