//! A relay that is away, or that takes a message for only some, loses nothing and hides nothing.

use crate::support::*;
use mailda::{Clock, Handover, ManualClock, contract::request::*};
use serde_json::json;
use std::{
    net::TcpListener,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, SystemTime},
};

fn reached_only_the_first(office: &Office) {
    office.post.answers.lock().extend([Handover::Accepted, Handover::Deferred("451".into())]);
    office.compose(json!({"to": ["a@example.org", "b@example.org"]}));
    office.work();
}

#[test]
fn a_send_that_reached_someone_is_never_described_as_unsent() {
    type Stop = fn(&Office);
    let stops: [(Stop, &str); 4] = [
        (|office| _ = office.decide::<SendCancel>(ANA).unwrap(), "sent: cancelled_by_person"),
        (|office| office.policy("no", json!({}), "deny", None), "sent: policy_denied"),
        (|office| office.policy("hold", json!({}), "hold", None), "sent: expired"),
        (|office| office.revoke(ADMIN, "send.propose", HELP), "sent: authority_lost"),
    ];
    for (stop, ending) in stops {
        let office = Office::new();
        reached_only_the_first(&office);
        stop(&office);
        office.after(HOUR);
        office.pass_days(5);
        let send = office.last_send();
        assert_eq!((standing(&send.send).as_str(), office.offered().len()), (ending, 1));
        assert!(send.explanation.contains("already reached some"), "{}", send.explanation);
    }
}

#[test]
fn a_new_hold_stops_an_approved_send_as_it_does_a_released_one() {
    let office = Office::new();
    office.grant(BEN, "approval.decide", HELP);
    office.policy("approval", json!({}), "require_approval", None);
    office.compose(json!({}));
    assert_eq!(office.decide::<SendApprove>(BEN).unwrap(), "queued");
    office.policy("hold", json!({}), "hold", None);
    office.work();
    assert_eq!((standing(&office.last_send().send), office.offered().len()), ("awaiting: policy_hold".into(), 0));
    office.decide::<SendRelease>(ANA).unwrap();
    office.work();
    assert_eq!(standing(&office.last_send().send), "sent");
}

#[test]
fn a_deferred_send_can_be_tried_now() {
    let office = Office::new();
    reached_only_the_first(&office);
    office.work();
    assert_eq!(office.offered().len(), 1);
    office.decide::<SendRetry>(ANA).unwrap();
    office.work();
    assert_eq!(office.offered(), ["a@example.org b@example.org", "b@example.org"]);
    assert_eq!(code(office.decide::<SendRetry>(ANA)), "E_SEND_STATE");
}

#[test]
fn a_relay_that_never_greets_is_tried_once_for_all_that_is_due_and_doctor_says_so() {
    let (office, listener) = (Office::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let sends = [0, 1, 2].map(|_| office.compose(json!({})).id);
    let relay = mailda::Relay::from_url(&format!("smtp://{}", listener.local_addr().unwrap())).unwrap();
    let (watcher, calls) = (office.node.try_clone().unwrap(), Arc::new(AtomicUsize::new(0)));
    let while_silent = calls.clone();
    std::thread::spawn(move || {
        for connection in listener.incoming() {
            // What a kill at this moment would leave.
            let is_claimed = json!(watcher.call(GetStatus::new()).unwrap().sends).get("sending").is_some();
            while_silent.fetch_add(if is_claimed { 100 } else { 1 }, Ordering::SeqCst);
            drop(connection);
        }
    });
    office.node.try_clone().unwrap().with_transport(Arc::new(relay)).work().unwrap();
    assert_eq!(sends.map(|id| standing(&office.send(id).send)), ["queued: relay_deferred"; 3]);
    assert_eq!((calls.load(Ordering::SeqCst), office.problems()), (1, vec!["E_RELAY_UNREACHABLE".into()]));
    office.after(HOUR);
    assert_eq!((office.offered().len(), office.problems()), (3, vec![]));
}

#[test]
fn the_relays_answer_outlasts_a_store_that_cannot_be_written() {
    /// Moves on each time that it is read, once the relay has answered.
    struct Ticking(Arc<ManualClock>, Arc<Post>);
    impl Clock for Ticking {
        fn now(&self) -> SystemTime {
            let now = self.0.now();
            self.0.advance(Duration::from_secs(self.1.offered.lock().len() as u64));
            now
        }
    }
    let office = Office::new();
    office.compose(json!({}));
    // So the first attempt to record the answer is refused, and the next is not.
    let now = office.clock.now().duration_since(SystemTime::UNIX_EPOCH).unwrap().as_millis();
    office.refuse("INSERT", "audit", &format!("NEW.action = 'send.attempted' AND NEW.at = {now}"));
    let clock = Arc::new(Ticking(office.clock.clone(), office.post.clone()));
    office.node.try_clone().unwrap().with_clock(clock).work().unwrap();
    assert_eq!((standing(&office.last_send().send), office.offered().len()), ("sent".into(), 1));
}
