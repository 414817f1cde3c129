//! A stored Node with one mailbox and three members, a clock that is moved by hand and a transport that keeps its mail.

use super::*;
use mailda::{
    Error, Handover, ManualClock, Node, Outgoing, Transport,
    contract::{Request, request::*, response::*},
};
use parking_lot::Mutex;
use std::{collections::VecDeque, sync::Arc, time::UNIX_EPOCH};

/// Accepts everything, unless given answers for the next recipients.
#[derive(Default)]
pub(crate) struct Post {
    pub(crate) offered: Mutex<Vec<Outgoing>>,
    pub(crate) answers: Mutex<VecDeque<Handover>>,
}

impl Transport for Post {
    fn send(&self, mail: &Outgoing) -> Vec<Handover> {
        self.offered.lock().push(mail.clone());
        mail.recipients.iter().map(|_| self.answers.lock().pop_front().unwrap_or(Handover::Accepted)).collect()
    }
}

pub(crate) struct Office {
    pub(crate) node: Node,
    pub(crate) clock: Arc<ManualClock>,
    pub(crate) post: Arc<Post>,
    pub(crate) folder: Folder,
}

/// Monday 2 March 2026, 10:00 UTC.
pub(crate) fn monday() -> Arc<ManualClock> {
    Arc::new(ManualClock::new(UNIX_EPOCH + Duration::from_secs(1_772_445_600)))
}

pub(crate) fn code<T: std::fmt::Debug>(outcome: Result<T, Error>) -> String {
    outcome.unwrap_err().into_refusal().code
}

/// A run's or a send's state, with its reason if it has one.
pub(crate) fn standing(summary: &impl serde::Serialize) -> String {
    let summary = json!(summary);
    [&summary["state"], &summary["reason"]].into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(": ")
}

impl Office {
    pub(crate) fn new() -> Self {
        Self::within(Folder::new())
    }

    pub(crate) fn within(folder: Folder) -> Self {
        Node::init_at(&folder.location(), ADMIN).unwrap();
        let office = Self::open(folder, monday());
        for user in [ANA, BEN] {
            office.node.call(UserAdd::new(user)).unwrap();
        }
        office.call::<MailboxAdd>(json!({"address": HELP, "members": [ADMIN, ANA, BEN]}));
        office
    }

    pub(crate) fn open(folder: Folder, clock: Arc<ManualClock>) -> Self {
        let post = Arc::new(Post::default());
        Self { node: folder.open().with_clock(clock.clone()).with_transport(post.clone()), clock, post, folder }
    }

    pub(crate) fn reopen(self) -> Self {
        drop(self.node);
        Self::open(self.folder, self.clock)
    }

    /// Another Node, from a backup that is taken now.
    pub(crate) fn restored(&self) -> Self {
        let (backup, folder) = (tempfile::tempdir().unwrap(), Folder::new());
        self.node.backup(&backup).unwrap();
        drop(mailda::Node::restore_at(&backup, &folder.location()).unwrap());
        Self::open(folder, self.clock.clone())
    }

    pub(crate) fn running(nodes: impl IntoIterator<Item = Value>) -> Self {
        let office = Self::new();
        office.publish(&butler(nodes));
        office
    }

    /// With a Butler that answers every message.
    pub(crate) fn replying() -> Self {
        Self::running([draft("Thank you."), propose()])
    }

    pub(crate) fn attempt<R: Request>(&self, user: &str, request: Value) -> Result<R::Response, Error> {
        self.node.call_as(user, serde_json::from_value::<R>(request).unwrap())
    }

    pub(crate) fn call<R: Request>(&self, request: Value) -> R::Response {
        self.attempt::<R>(ADMIN, request).unwrap()
    }

    pub(crate) fn publish(&self, document: &Value) -> Published {
        let name = self.call::<ButlerDraft>(json!({"source": document.to_string(), "sourceFormat": "json"})).name;
        self.call::<ButlerPublish>(json!({"name": name, "grant": true}))
    }

    pub(crate) fn policy(&self, name: &str, when: Value, outcome: &str, approvals: Option<u32>) {
        let policy = json!({"apiVersion": "mailda/v1", "kind": "Policy", "metadata": {"name": name}, "when": when,
            "outcome": outcome, "approvals": approvals});
        self.node.call(PolicyPublish::new(policy.to_string())).unwrap();
    }

    pub(crate) fn unattended(self) -> Self {
        self.policy("at-once", json!({"actor": "test"}), "unattended", None);
        self
    }

    pub(crate) fn grant(&self, subject: &str, relation: &str, mailbox: &str) {
        self.call::<GrantAdd>(json!({"subject": subject, "relation": relation, "mailbox": mailbox}));
    }

    pub(crate) fn revoke(&self, subject: &str, relation: &str, mailbox: &str) {
        self.call::<GrantRemove>(json!({"subject": subject, "relation": relation, "mailbox": mailbox}));
    }

    pub(crate) fn org(&self, key: &str, value: Value) {
        self.node.call(OrgSet::new(key, value)).unwrap();
    }

    pub(crate) fn config(&self, key: &str, value: impl Into<Value>) {
        self.node.call(ConfigSet::new(key, value)).unwrap();
    }

    pub(crate) fn deliver(&self, key: &str) -> Delivery {
        self.node.deliver(&format!("{key}@example.org"), HELP, letter(key)).unwrap()
    }

    /// Where the first run of a new message comes to rest.
    pub(crate) fn fate(&self, key: &str) -> String {
        standing(&self.deliver(key).runs[0])
    }

    pub(crate) fn run(&self, delivery: &Delivery) -> RunDetail {
        self.node.call(RunShow::new(delivery.runs[0].id)).unwrap()
    }

    pub(crate) fn case(&self, delivery: &Delivery) -> CaseDetail {
        self.node.call(CaseShow::new(delivery.case_id)).unwrap()
    }

    pub(crate) fn send(&self, id: mailda::runtime_ids::SendId) -> SendDetail {
        self.node.call(SendShow::new(id)).unwrap()
    }

    pub(crate) fn last_send(&self) -> SendDetail {
        self.send(self.node.call(SendList::new()).unwrap().items[0].id)
    }

    /// Has `user` act on the newest send.
    pub(crate) fn decide<R: Request<Response = Sends>>(&self, user: &str) -> Result<String, Error> {
        Ok(standing(&self.attempt::<R>(user, json!({"ids": [self.last_send().send.id]}))?.items[0]))
    }

    pub(crate) fn compose(&self, fields: Value) -> SendSummary {
        self.call::<SendCompose>(with(
            json!({"mailboxId": HELP, "to": ["mira@example.org"], "subject": "Hello", "body": "Text."}),
            fields,
        ))
    }

    /// Lets time pass, and does what is then due.
    pub(crate) fn after(&self, time: Duration) {
        self.clock.advance(time);
        self.node.work().unwrap();
    }

    /// Monday 2 March 2099, 10:00 UTC. A test with a server cannot go back to [`monday`].
    pub(crate) fn go_on_to_a_monday(&self) {
        use mailda::Clock;
        self.clock.advance((UNIX_EPOCH + Duration::from_secs(4_076_128_800)).duration_since(self.clock.now()).unwrap());
    }

    /// Lets time pass as it does under `serve`, with no jump of the clock.
    pub(crate) fn pass_days(&self, days: u32) {
        (0..days).for_each(|_| self.after(DAY));
    }

    pub(crate) fn work(&self) {
        self.after(Duration::ZERO);
    }

    /// The recipients of each message offered to the transport.
    pub(crate) fn offered(&self) -> Vec<String> {
        self.post.offered.lock().iter().map(|mail| mail.recipients.join(" ")).collect()
    }

    /// For a test with a server, which files mail a moment after accepting it.
    pub(crate) fn await_filing(&self) {
        super::eventually("all mail is filed", || self.node.call(GetStatus::new()).unwrap().arriving == 0);
    }

    pub(crate) fn problems(&self) -> Vec<String> {
        self.node.call(Doctor::new()).unwrap().findings.into_iter().map(|problem| problem.code).collect()
    }

    /// Makes the store fail at each such change to a row for which `condition` holds, until [`Self::relent`].
    pub(crate) fn refuse(&self, change: &str, table: &str, condition: &str) {
        let trigger = format!("CREATE TRIGGER jam BEFORE {change} ON {table} FOR EACH ROW WHEN ({condition})");
        let action =
            self.folder.either("BEGIN SELECT RAISE(ABORT, 'jammed'); END", "EXECUTE FUNCTION refuse('jammed')");
        self.database().run(&format!("{trigger} {action}"));
    }

    pub(crate) fn relent(&self, table: &str) {
        self.folder.drop_trigger("jam", table);
    }

    /// A way behind the Node's back.
    pub(crate) fn database(&self) -> Database {
        self.folder.database()
    }
}
