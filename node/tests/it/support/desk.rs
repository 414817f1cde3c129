//! Documents, and the commands of a day's work, as JSON.

use super::*;
use base64::{Engine, engine::general_purpose::STANDARD};
use mailda::{
    Error,
    contract::{
        request::{Apply, CaseList},
        response::{Applied, Delivery},
    },
};

pub(crate) const BILLING: &str = "billing@example.com";
pub(crate) const MIRA: &str = "mira@example.org";

pub(crate) fn document(kind: &str, name: &str, fields: Value) -> Value {
    with(json!({"apiVersion": "mailda/v2", "kind": kind, "metadata": {"name": name}}), fields)
}

pub(crate) fn as_files(documents: &[Value]) -> Value {
    documents
        .iter()
        .enumerate()
        .map(|(place, it)| json!({"name": format!("{place}.json"), "text": format!("{it:#}")}))
        .collect()
}

impl Office {
    pub(crate) fn try_to_apply(&self, documents: &[Value]) -> Result<Applied, Error> {
        self.attempt::<Apply>(ADMIN, json!({"documents": as_files(documents), "grant": true}))
    }

    pub(crate) fn apply(&self, documents: &[Value]) -> Applied {
        self.try_to_apply(documents).unwrap()
    }

    /// Gives the help mailbox a document with these keys.
    pub(crate) fn with_profile(self, keys: Value) -> Self {
        self.apply(&[document("Mailbox", HELP, keys)]);
        self
    }

    /// Adds a mailbox that the administrator works, and `clerk@example.com` alone beside them.
    pub(crate) fn with_billing(self) -> Self {
        self.apply(&[document("Mailbox", BILLING, json!({"members": [ADMIN, "clerk@example.com"]}))]);
        self
    }

    /// A message from `key@example.org`, with these headers first.
    pub(crate) fn receive(&self, key: &str, headers: &str, body: &str) -> Delivery {
        let text = format!("{headers}From: {key}@example.org\nContent-Type: text/plain; charset=utf-8\n\n{body}\n");
        self.node.deliver(&format!("{key}@example.org"), HELP, text).unwrap()
    }

    /// Another message in the thread of [`Self::deliver`].
    pub(crate) fn follow_up(&self, key: &str) -> Delivery {
        self.receive(key, &format!("Subject: More\nIn-Reply-To: <{key}@example.org>\n"), "One more thing")
    }

    /// The numbers of the cases that a list gives, over all its pages.
    pub(crate) fn numbers(&self, filter: Value) -> Vec<u64> {
        let (mut numbers, mut after) = (Vec::new(), None);
        loop {
            let page = self.call::<CaseList>(with(filter.clone(), json!({"limit": 2, "after": after})));
            numbers.extend(page.items.iter().map(|case| case.number));
            after = page.next;
            if after.is_none() {
                return numbers;
            }
        }
    }

    pub(crate) fn timeline(&self, delivery: &Delivery) -> String {
        Vec::from_iter(self.case(delivery).timeline.into_iter().map(|it| it.what.as_str())).join(" ")
    }

    /// The newest message that the transport was offered.
    pub(crate) fn last_offered(&self) -> String {
        String::from_utf8(self.post.offered.lock().last().unwrap().message.clone()).unwrap()
    }

    /// The Message-ID that a send leaves with, without its brackets.
    pub(crate) fn header_id(&self, id: mailda::runtime_ids::SendId) -> String {
        let export = self.node.call(mailda::contract::request::SendExport::new(id)).unwrap();
        let bytes = STANDARD.decode(export.content_base64).unwrap();
        mail_parser::MessageParser::new().parse(&bytes).unwrap().message_id().unwrap().into()
    }

    /// All of a backup, which is the same for both stores.
    pub(crate) fn stored_text(&self) -> String {
        let copy = tempfile::tempdir().unwrap();
        self.node.backup(copy.path()).unwrap();
        String::from_utf8_lossy(&std::fs::read(copy.path().join("mailda.db")).unwrap()).into()
    }
}

/// A Butler of `mailda/v2` on the help mailbox, with the capabilities that its steps seem to need.
pub(crate) fn rule(name: &str, trigger: Value, steps: Value) -> Value {
    let text = steps.to_string();
    let works = [
        "\"label\"",
        "\"case.",
        "\"reply\"",
        "{\"answer\":",
        "\"sorter.draft\"",
        "\"archive\"",
        "\"quarantine\"",
        "\"route\"",
        "\"draft\"",
        "\"mail.forward\"",
        "\"approval.request\"",
    ]
    .iter()
    .any(|kind| text.contains(kind));
    let lines = [
        (true, "mailbox.content.read", HELP),
        (works, "send.propose", HELP),
        (text.contains("\"route\""), "send.propose", BILLING),
    ];
    let capabilities = lines
        .iter()
        .filter(|line| line.0)
        .map(|(_, action, mailbox)| json!({"action": action, "resource": format!("mailbox:{mailbox}")}));
    let known =
        [("connector", "shop"), ("connector", "chat"), ("contact", "accounts"), ("model", "small"), ("sorter", "faq")];
    let named = known.into_iter().filter(|(_, name)| text.contains(&format!("\"{name}\"")));
    let services =
        named.map(|(kind, name)| json!({"action": format!("{kind}.use"), "resource": format!("{kind}:{name}")}));
    json!({
        "apiVersion": "mailda/v2", "kind": "Butler", "metadata": {"name": name, "owner": "x"},
        "capabilities": Vec::from_iter(capabilities.chain(services)),
        "trigger": with(json!({"event": "mail.received", "mailbox": HELP}), trigger),
        "steps": steps,
    })
}

/// The codes of its findings, without what they all begin with.
pub(crate) fn drawn(document: &Value) -> String {
    let report = mailda::check(&document.to_string(), mailda::Format::Json);
    Vec::from_iter(report.findings().iter().map(|finding| finding.code.replace("E_BUTLER_", "").replace("_BUTLER", "")))
        .join(" ")
}

impl Office {
    pub(crate) fn ruled_by(rules: &[Value]) -> Self {
        let office = Self::new();
        office.apply(rules);
        office
    }

    pub(crate) fn notes(&self, delivery: &Delivery) -> Vec<String> {
        self.case(delivery).notes.into_iter().map(|note| note.text).collect()
    }
}

pub(crate) const ACCOUNTS: &str = "accounts@example.net";

pub(crate) fn accounts() -> Value {
    document("Contact", "accounts", json!({"mailboxes": [HELP], "address": ACCOUNTS}))
}

pub(crate) fn shop(url: &str) -> Value {
    let operations = json!({
        "order": {"method": "GET", "path": "/orders/{number}", "input": ["number", "q"], "correspondent": "email"},
        "refund": {"method": "POST", "path": "/orders/{number}/refunds", "target": ["number"], "input": ["why.text"],
            "fixed": {"why.by": "mailda"}},
    });
    document(
        "Connector",
        "shop",
        json!({"mailboxes": [HELP], "url": format!("{url}/api?v=2"), "operations": operations}),
    )
}

pub(crate) fn look_up() -> Value {
    json!({"connector.call": {"connector": "shop", "operation": "order",
        "input": {"number": "${trim(event.text)}", "q": "${event.subject}"}}})
}

pub(crate) fn refund(number: &str) -> Value {
    json!({"connector.call": {"connector": "shop", "operation": "refund", "target": {"number": number},
        "input": {"why.text": "${event.subject}"}}})
}

pub(crate) fn small_model(url: &str) -> Value {
    document("Model", "small", json!({"mailboxes": [HELP], "url": format!("{url}/v1"), "model": "any"}))
}

pub(crate) fn optional(mut step: Value) -> Value {
    step.as_object_mut().unwrap().values_mut().for_each(|fields| fields["optional"] = true.into());
    step
}

impl Office {
    /// Delivers a message, and works until its run has had all its attempts.
    pub(crate) fn settle(&self, subject: &str, body: &str) -> mailda::contract::response::RunDetail {
        let filed = self.receive("mira", &format!("Subject: {subject}\n"), body);
        (0..budgets::CALL_MAX_ATTEMPTS.value()).for_each(|_| self.after(HOUR));
        self.run(&filed)
    }
}
