//! A replay as an example: in words, as a message, and as a test.

use crate::{description::sha256, replay::Replayed, subject::Subject, words};
use contract::response::{Example, Outcome, Reply, parts};
use serde_json::{Value, json};

impl Replayed {
    pub(crate) fn example(&self, subject: &Subject, name: &str, outcome: String) -> Example {
        let (story, eml, test) = (words::story(subject, &self.story), self.eml(), self.test(subject, name));
        parts::Example { story, outcome, eml, test }.into()
    }

    /// Examples are often tried together, and a Node takes two messages with one Message-ID for the same.
    fn eml(&self) -> String {
        let (number, raw, return_path) = &self.mail;
        let own_id = format!("<{}@example.org>", &sha256(raw)[..16]);
        let message = String::from_utf8_lossy(raw).replacen(&format!("<{}@test.invalid>", number - 1), &own_id, 1);
        let letters = self.story.timeline.iter().flat_map(|moment| moment.sent.iter().chain(&moment.mail));
        let readdressed = letters.into_iter().nth(number - 1).filter(|letter| letter.headers.contains_key("To"));
        let delivered_to =
            readdressed.and_then(|it| it.envelope_to.as_ref()).map(|to| format!("Delivered-To: {to}\r\n"));
        format!("Return-Path: <{return_path}>\r\n{}{message}", delivered_to.unwrap_or_default())
    }

    fn test(&self, subject: &Subject, name: &str) -> Value {
        let mut test = json!(self.story);
        let world = &subject.description.world;
        test["name"] = name.into();
        if !world.members.is_empty() {
            test["members"] = json!(world.members);
        }
        if let Some(zone) = &world.time_zone {
            test["time_zone"] = json!(zone);
        }
        let mut expected = expectation(&self.tested);
        if self.story.timeline[self.story.event + 1..].iter().any(|moment| moment.mail.is_some()) {
            expected["mail"] = self.mail.0.into();
        }
        if let Some(last) = test["timeline"].as_array_mut().and_then(|timeline| timeline.last_mut()) {
            last["expect"] = expected;
        }
        test
    }
}

fn expectation(outcome: &Outcome) -> Value {
    let letters = |letters: &[Reply]| {
        Value::from_iter(letters.iter().map(|it| json!({"butler": it.butler, "unattended": it.unattended})))
    };
    let mut expected = json!({
        "runs": outcome.runs,
        "replies": letters(&outcome.replies),
        "case": outcome.case_state,
        "assignee": outcome.assignee,
        "labels": outcome.labels,
        "folder": outcome.folder,
        "mailbox": outcome.mailbox,
    });
    let others = [
        ("forwards", letters(&outcome.forwards), !outcome.forwards.is_empty()),
        ("calls", outcome.calls.iter().map(|call| json!({"to": call.to})).collect(), !outcome.calls.is_empty()),
        ("fields", json!(outcome.fields), !outcome.fields.is_empty()),
        ("state", json!(outcome.state), outcome.state.went_wrong()),
    ];
    others.into_iter().filter(|(.., is_wanted)| *is_wanted).for_each(|(key, value, _)| expected[key] = value);
    expected
}
