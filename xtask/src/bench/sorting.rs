//! How long a Sorter takes to train and to sort, and whether mail waits meanwhile. Its examples are random words.

use super::{
    load::{self, MAILBOX},
    node::Node,
    peak_mebibytes, report, seconds,
};
use crate::Result;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};
use std::{fs, path::PathBuf, process::Stdio, time::Instant};

const EXAMPLES: usize = 10_000;
const ANSWERS: usize = 77;
const VOCABULARY: usize = 20_000;

/// A text, and its category or `""`.
pub(super) type Row = (String, String);

/// A Node with the Sorter `faq`.
pub(super) struct Desk {
    node: Node,
    folder: tempfile::TempDir,
}

impl Desk {
    /// `embeddings` is a server's URL and its model's name.
    pub(super) fn new(labels: &[String], embeddings: Option<(&str, &str)>) -> Result<Self> {
        let desk = Self { node: Node::new()?, folder: tempfile::tempdir()? };
        let mut sorter = json!({"labels": labels});
        if let Some((url, model)) = embeddings {
            desk.apply("Model", json!({"url": url, "model": model}))?;
            sorter["embeddings"] = "faq".into();
        }
        desk.apply("Sorter", sorter).map(|()| desk)
    }

    fn apply(&self, kind: &str, mut document: Value) -> Result {
        document["apiVersion"] = "mailda/v2".into();
        document["kind"] = kind.into();
        document["metadata"] = json!({"name": "faq"});
        document["mailboxes"] = json!([MAILBOX]);
        let file = self.folder.path().join("document.json");
        fs::write(&file, document.to_string())?;
        self.node.call(&format!("apply {}", file.display())).map(drop)
    }

    fn write(&self, rows: &[Row]) -> Result<PathBuf> {
        let file = self.folder.path().join("rows.csv");
        let mut writer = csv::Writer::from_path(&file)?;
        writer.write_record(["text", "category"])?;
        rows.iter().try_for_each(|(text, category)| writer.write_record([text, category]))?;
        writer.flush()?;
        Ok(file)
    }

    /// Gives the answer of `sorter teach` or `sorter try`.
    pub(super) fn call(&self, verb: &str, rows: &[Row]) -> Result<Value> {
        let answer = self.node.call(&format!("sorter {verb} faq {}", self.write(rows)?.display()))?;
        if answer["fault"].is_null() { Ok(answer) } else { Err(answer["fault"].to_string().into()) }
    }
}

pub(super) fn run() -> Result {
    [("questions", 12), ("letters", 150)].into_iter().try_for_each(|(name, words)| measure(name, words))
}

fn measure(name: &str, words: usize) -> Result {
    let desk = Desk::new(&Vec::from_iter((0..ANSWERS).map(|answer| format!("a{answer}"))), None)?;
    let rows = random_rows(words);
    let server = desk.node.serve()?;
    let one_message = || seconds(|| load::deliver(server.lmtp, 1, 1));
    report("accepting a message, at rest", (0..500).map(|_| one_message()).collect::<Result<_>>()?);

    let mut teach = desk.node.binary();
    teach.args(["sorter", "teach", "faq"]).arg(desk.write(&rows)?).stdout(Stdio::null());
    let started = Instant::now();
    let mut teaching = teach.spawn()?;
    let mut peak = 0.0;
    let mut waits = Vec::new();
    while teaching.try_wait()?.is_none() {
        peak = peak_mebibytes(teaching.id()).unwrap_or(peak);
        waits.push(one_message()?);
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    if !teaching.wait()?.success() {
        return Err("mailda sorter teach failed".into());
    }
    println!("training on {EXAMPLES} {name}: {:.1} s, {peak:.0} MiB", started.elapsed().as_secs_f64());
    report("accepting a message, meanwhile", waits);
    drop(server);
    let each = seconds(|| desk.call("try", &rows))? / EXAMPLES as f64;
    println!("sorting one of those {name}: {:.2} ms", each * 1e3);
    Ok(())
}

/// Words follow Zipf's law, and a quarter of a text's are those of its topic. One topic in five has no answer.
fn random_rows(words: usize) -> Vec<Row> {
    let mut random = StdRng::seed_from_u64(1);
    let spell = |_| String::from_iter((0..random.random_range(3..10)).map(|_| random.random_range('a'..='z')));
    let vocabulary = Vec::from_iter((0..VOCABULARY).map(spell));
    let row = |_| {
        let topic = random.random_range(0..ANSWERS * 5 / 4);
        let word = |_| {
            let rank = (VOCABULARY as f64).powf(random.random()) as usize;
            let shift = if random.random_bool(0.25) { (topic + 1) * 200 } else { 0 };
            vocabulary[(rank + shift) % VOCABULARY].as_str()
        };
        let text = Vec::from_iter((0..words).map(word));
        let sentences = Vec::from_iter(text.chunks(12).map(|sentence| sentence.join(" ") + "."));
        (sentences.join(" "), if topic < ANSWERS { format!("a{topic}") } else { String::new() })
    };
    (0..EXAMPLES).map(row).collect()
}
