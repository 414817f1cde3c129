//! A message's language, and a Template's translations.

use crate::support::*;
use serde_json::{Value, json};

fn template(translations: Value) -> Value {
    let fields = json!({"mailboxes": [HELP], "subject": "Your question", "body": "Thank you.",
        "translations": translations});
    document("Template", "thanks", fields)
}

#[test]
fn a_template_is_in_the_language_of_the_message_or_else_as_written() {
    let translations = json!({"de": {"subject": "Ihre Frage", "body": "Danke ${event.language}."},
        "fr": {"body": "Merci."}});
    let reply = rule("test", json!({}), json!([{"reply": {"template": "thanks"}}]));
    let office = Office::ruled_by(&[template(translations), reply]).unattended();
    let rows = [
        ("Guten Tag, ich habe letzte Woche ein Regal bestellt. Wann kommt es?", "Ihre Frage", "Danke de."),
        ("Je souhaite retourner un article défectueux, comment faire ?", "Your question", "Merci."),
        ("Hola, pedí una estantería la semana pasada y quería saber cuándo llega.", "Your question", "Thank you."),
        ("Hallo?", "Your question", "Thank you."),
    ];
    for (number, (text, subject, body)) in rows.into_iter().enumerate() {
        office.receive(&format!("writer{number}"), "", text);
        office.work();
        let sent = office.last_offered();
        assert!(sent.contains(subject) && sent.contains(body), "{text}: {sent}");
    }
}

#[test]
fn the_customers_language_comes_before_the_messages() {
    let reply = rule("test", json!({}), json!([{"reply": {"template": "thanks"}}]));
    let office = Office::ruled_by(&[template(json!({"de": {"body": "Danke."}})), reply]).unattended();
    office.call::<mailda::contract::request::CustomerSet>(json!({"address": MIRA, "language": "de"}));
    office.receive("mira", "", "Hello, I ordered a shelf last week and wanted to ask when it will be delivered.");
    office.work();
    assert!(office.last_offered().contains("Danke."));
}

#[test]
fn a_translation_is_checked_like_the_text() {
    let office = Office::new();
    let rows = [
        (json!({"German": {"body": "x"}}), "two or three small letters"),
        (json!({"de": {"body": " "}}), "is empty"),
        (json!({"de": {"body": "${event.subjekt}"}}), "subjekt"),
        (json!({"de": {"body": "${event.case.fields.order ?? ''}"}}), "order"),
    ];
    for (translations, wanted) in rows {
        let said = format!("{:?}", office.try_to_apply(&[template(translations)]));
        assert!(said.contains(wanted), "{wanted}: {said}");
    }
}
