//! Embeddings, from a scripted server that knows what some words mean.

use super::*;
use std::sync::{
    Arc,
    atomic::{AtomicU16, Ordering},
};

const MEANINGS: [&[&str]; 3] =
    [&["return", "back", "rück", "retour"], &["open", "close", "öffn"], &["parcel", "colis"]];

/// It answers with the status that it is set to, lists its vectors backwards, and refuses one word.
fn server() -> (TestSite, Arc<AtomicU16>) {
    let status = Arc::new(AtomicU16::new(200));
    let given = status.clone();
    let site = TestSite::start(move |asked| {
        let texts: Vec<String> = serde_json::from_value(asked.json()["input"].take()).unwrap();
        let item = |(index, text): (usize, &String)| {
            let has = |words: &[&str]| f32::from(words.iter().any(|word| text.to_lowercase().contains(word)));
            json!({"index": index, "embedding": ([&MEANINGS.map(has)[..], &[0.3]].concat())})
        };
        let data = Vec::from_iter(texts.iter().enumerate().map(item).rev());
        let status = if asked.body.contains("unspeakable") { 500 } else { given.load(Ordering::Relaxed) };
        (status, json!({"data": data, "usage": {"total_tokens": texts.len()}}).to_string())
    });
    (site, status)
}

fn shop_using(site: &TestSite) -> Office {
    let office = new_shop();
    office.apply(&[small_model(&site.url), sorter(json!({"embeddings": "small"}))]);
    office
}

#[test]
fn it_knows_words_that_no_example_has_and_embeds_each_example_once() {
    let (site, _) = server();
    let office = shop_using(&site);
    office.teach("text,category\nSend it back,returns\nAre you open,hours\nMy parcel,parcel\nunspeakable,").unwrap();
    let calls = site.count();
    office.teach("text,category\nWhen do you close,hours").unwrap();
    let last = site.asked.lock().last().unwrap().clone();
    assert_eq!((site.count(), &*last.target), (calls + 1, "/v1/embeddings"));
    assert_eq!(last.json(), json!({"model": "any", "input": ["When do you close"], "encoding_format": "float"}));
    assert_eq!(["Retour", "colis"].map(|text| office.sort(text).guess.unwrap()), ["returns", "parcel"]);

    office.apply(&[with(small_model(&site.url), json!({"model": "other"}))]);
    office.work();
    assert!(site.asked.lock().iter().any(|it| it.json()["model"] == "other" && it.body.contains("My parcel")));
}

#[test]
fn while_its_server_is_down_it_only_guesses_and_training_waits() {
    let (site, status) = server();
    let office = shop_using(&site);
    office.apply(&[answerer()]);
    status.store(503, Ordering::Relaxed);
    let detail = office.teach(all_examples()).unwrap().detail;
    assert_eq!((detail.fault.as_deref(), detail.sorter.examples), (Some("service_unavailable"), 544));
    status.store(200, Ordering::Relaxed);
    office.after(HOUR);
    assert_eq!((office.faq().fault, office.case(&office.ask("a", RETURN)).sends.len()), (None, 1));

    status.store(503, Ordering::Relaxed);
    assert_eq!(json!(office.sort(RETURN)), json!({"guess": "returns", "choice": null}));
    let filed = office.ask("b", RETURN);
    let run = office.run(&filed);
    assert!(run.steps[0].outcome.as_ref().unwrap().contains("is not sure: the Model gave no embeddings"), "{run:?}");
    assert_eq!((standing(&run.run), office.case(&filed).sends.len()), ("finished".into(), 0));
}

#[test]
fn an_answer_that_is_no_embedding_is_a_fault() {
    let one = |embedding: &str| format!(r#"{{"data": [{{"embedding": {embedding}}}]}}"#);
    for answer in ["<html>".into(), r#"{"data": []}"#.into(), one("[]"), one("[1e300]"), one("[[1]]"), one("\"AAAA\"")]
    {
        let site = TestSite::answering(&[(200, &answer)]);
        let taught = shop_using(&site).teach("text,category\nMy parcel,parcel").unwrap();
        assert_eq!(taught.detail.fault.as_deref(), Some("answer_unreadable"), "{answer}");
    }
}
