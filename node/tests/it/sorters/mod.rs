//! Sorters, on an invented shop. Its questions were written for these tests, and are model-labelled.

mod answering;
mod embeddings;
mod learning;
mod letters;
mod teaching;

use crate::support::*;
use base64::{Engine, engine::general_purpose::STANDARD};
use mailda::{
    Error,
    contract::{request::*, response::*},
};
use serde_json::{Value, json};

const ANSWERS: [&str; 3] = ["returns", "hours", "parcel"];
/// Each line is a category, `|` and a question.
const QUESTIONS: &str = include_str!("questions.txt");
const BACKGROUNDS: [&str; 8] = [
    "I bought an oak shelf from you.",
    "This is about the white bookcase.",
    "We are doing up our kitchen.",
    "My sister recommended your shop.",
    "Sorry to bother you again.",
    "Ich habe ein Regal aus Eiche gekauft.",
    "Wir richten gerade unser Büro ein.",
    "Es geht um das weiße Bücherregal.",
];
const RETURN: &str = "How do I return the shelf?";

fn sorter(fields: Value) -> Value {
    document(
        "Sorter",
        "faq",
        with(json!({"mailboxes": [HELP], "templates": ANSWERS, "wrong_at_most_percent": 5}), fields),
    )
}

fn body_of(answer: &str) -> String {
    format!("Here is all that we know about {answer}, and we hope that it helps.")
}

/// With the Sorter `faq`, which has learned nothing.
fn new_shop() -> Office {
    let templates = ANSWERS.map(|name| document("Template", name, json!({"mailboxes": [HELP], "body": body_of(name)})));
    Office::ruled_by(&[&templates[..], &[sorter(json!({}))]].concat())
}

fn all_examples() -> String {
    let questions = QUESTIONS.lines().map(|line| line.split_once('|').unwrap());
    let rows = questions.flat_map(|(category, text)| BACKGROUNDS.map(|it| format!("\"{it} {text}\",{category}\n")));
    format!("text,category\n{}", String::from_iter(rows))
}

/// With a Sorter that can be sure.
fn taught_shop() -> Office {
    let office = new_shop();
    assert!(office.teach(all_examples()).unwrap().detail.sorter.can_be_sure);
    office
}

/// It replies with what `faq` is sure of.
fn answerer() -> Value {
    rule("test", json!({}), json!([{"answer": "faq"}]))
}

fn upload(name: &str, content: impl AsRef<[u8]>) -> Value {
    json!({"filename": name, "contentBase64": STANDARD.encode(content)})
}

impl Office {
    pub(crate) fn teach(&self, csv: impl AsRef<[u8]>) -> Result<Taught, Error> {
        self.attempt::<SorterTeach>(ADMIN, json!({"name": "faq", "files": [upload("faq.csv", csv)]}))
    }

    fn faq(&self) -> SorterDetail {
        self.node.call(SorterShow::new("faq")).unwrap()
    }

    fn sort(&self, text: &str) -> Sorting {
        let files = [upload("question.eml", format!("Content-Type: text/plain; charset=utf-8\n\n{text}"))];
        self.call::<SorterTry>(json!({"name": "faq", "files": files})).items.remove(0)
    }

    /// A new case, on which all that is due has been done.
    fn ask(&self, key: &str, text: &str) -> Delivery {
        self.clock.advance(std::time::Duration::from_secs(60));
        let filed = self.receive(key, &format!("Subject: Question\nMessage-ID: <{key}@example.org>\n"), text);
        self.work();
        filed
    }

    fn reply(&self, filed: &Delivery, fields: Value) -> SendSummary {
        let request = with(json!({"mailboxId": HELP, "caseId": filed.case_id, "reply": true}), fields);
        let send = self.attempt::<SendCompose>(ANA, request).unwrap();
        self.work();
        send
    }

    /// How many examples each answer has, and then "none of these".
    fn examples(&self) -> Vec<u64> {
        self.work();
        let detail = self.faq();
        detail.answers.iter().map(|answer| answer.examples).chain([detail.other_examples]).collect()
    }
}
