//! The document, and examples from files.

use super::*;
use mailda::contract::DocumentKind;

const FEW: &str = "text,category\nWo bleibt mein Paket?,parcel\n\"Öffnungszeiten, bitte\",hours\nA quote please,\n";

#[test]
fn a_file_that_is_wrong_says_where_and_teaches_nothing() {
    let office = new_shop();
    let too_many = format!("text,category\n{}", "x,\n".repeat(budgets::SORTER_MAX_EXAMPLES.size() + 1));
    let rows: [(&[u8], _, _); 10] = [
        (b"", "E_BAD_CSV", "faq.csv is empty"),
        (b"text,category\n,\n", "E_BAD_CSV", "no row under its header"),
        (b"question,answer\nWhere?,parcel\n", "E_BAD_CSV", "no header with `text`, `category`"),
        (b"text,category,text\na,parcel,b\n", "E_BAD_CSV", "two columns called `text`"),
        (b"text,category\nWhere?,parcel\nWell, when?,hours\n", "E_BAD_CSV", "line 3 of faq.csv has more cells"),
        (b"text,category\nWhere?,parcel\n\"When?,hours\nHow?,returns\n", "E_FILE_UNREADABLE", "opens in line 3"),
        (b"PK\x03\x04\0\0", "E_FILE_UNREADABLE", "is not text"),
        (b"text,category\nWhere?,parcel\n\nWhen?,huors\n", "E_UNKNOWN_CATEGORY", "line 4 of faq.csv has the category"),
        (b"text,category\nWhere?,parcel\n```\n", "E_BAD_EXAMPLE", "line 3 of faq.csv has no text"),
        (too_many.as_bytes(), "E_BUDGET_EXCEEDED", "too many rows"),
    ];
    for (csv, code, what) in rows {
        let refusal = office.teach(csv).unwrap_err().into_refusal();
        assert!(refusal.code == code && refusal.what.contains(what), "{refusal:?}");
    }
    assert_eq!((office.examples(), office.sort("Where?").guess), (vec![0; 4], None));
}

#[test]
fn a_file_is_read_as_spreadsheets_save_it_and_teaches_nothing_twice() {
    let office = new_shop();
    assert_eq!(office.teach(FEW).unwrap().changed, 3);
    let excel = "sep=;\r\nOur questions;;\r\n;;\r\nId;Category; TEXT\r\n1;Parcel;Wo bleibt mein Paket?\r\n;;\r\n\
        2;HOURS ;Öffnungszeiten, bitte\r\n3;;A quote please";
    let variants = [
        format!("\u{feff}{FEW}").into_bytes(),
        FEW.replace('\n', "\r").into_bytes(),
        excel.chars().map(|letter| letter as u8).collect(),
        format!("\u{feff}{}", excel.replace(';', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for variant in variants {
        assert_eq!(office.teach(&variant).unwrap().changed, 0, "{}", String::from_utf8_lossy(&variant));
    }
    assert_eq!(office.examples(), [0, 1, 1, 1]);
    office.teach("text,category\nA quote please,returns").unwrap();
    assert_eq!(office.examples(), [1, 1, 1, 0]);
    assert_eq!(office.node.call(SorterForget::new("faq")).unwrap().changed, 3);
    assert_eq!((office.examples(), office.sort("Paket").guess), (vec![0; 4], None));
}

#[test]
fn with_few_examples_it_guesses_and_says_what_it_needs() {
    let office = new_shop();
    let detail = office.teach(FEW).unwrap().detail;
    assert_eq!((detail.sorter.can_be_sure, detail.examples_needed), (false, 57 + 29));
    assert!(detail.standing.contains("at least 57 more examples"), "{}", detail.standing);
    let files = [upload("a.csv", "text\nMein Paket\nÖffnungszeiten?\n"), upload("b", "Subject: Paket\n\nHallo")];
    let items = office.call::<SorterTry>(json!({"name": "faq", "files": files})).items;
    let guesses = ["parcel", "hours", "parcel"].map(|guess| json!({"guess": guess, "choice": null}));
    assert_eq!(json!(items), json!(guesses));
    assert_eq!(code(office.attempt::<SorterShow>(ANA, json!({"name": "faq"}))), "E_NOT_AN_ADMINISTRATOR");
}

#[test]
fn a_document_that_cannot_work_is_refused() {
    let office = new_shop().with_billing();
    let rows = [
        (json!({"labels": ["a"]}), "either `templates` or `labels`"),
        (json!({"templates": []}), "either `templates` or `labels`"),
        (json!({"templates": [], "labels": ["a", "A"]}), "listed twice"),
        (json!({"templates": ["hours", "prices"]}), "has no template `prices`"),
        (json!({"mailboxes": [HELP, BILLING]}), "billing@example.com has no template"),
        (json!({"wrong_at_most_percent": 0}), "is from 0.01 to"),
        (json!({"wrong_at_most_percent": 50}), "is from 0.01 to"),
        (json!({"embeddings": "small"}), "no model `small`"),
    ];
    for (fields, what) in rows {
        let refusal = json!(office.try_to_apply(&[sorter(fields)]).unwrap_err().into_refusal()).to_string();
        assert!(refusal.contains(what), "{refusal}");
    }
    office.apply(&[sorter(json!({"wrong_at_most_percent": 0.5}))]);
    assert_eq!(code(office.node.call(DocumentRetire::new(DocumentKind::Template, "hours"))), "E_SORTER_NEEDS_IT");
    office.apply(&[answerer()]);
    let with_a_hole =
        document("Template", "hours", json!({"mailboxes": [HELP], "params": ["a"], "body": "${params.a}"}));
    for change in [with_a_hole, sorter(json!({"templates": [], "labels": ["a"]}))] {
        assert_eq!(code(office.try_to_apply(&[change])), "E_BUTLER_NEEDS_IT");
    }
}

#[test]
fn a_changed_document_is_sure_of_nothing_until_it_is_trained_and_a_retired_one_is_forgotten() {
    let office = taught_shop();
    office.apply(&[sorter(json!({"templates": ["parcel", "returns"]}))]);
    assert_eq!(json!(office.sort(RETURN)), json!({"guess": "returns", "choice": null}));
    assert_eq!(office.examples(), [104, 104, 336]);
    assert_eq!(office.sort(RETURN).choice.as_deref(), Some("returns"));
    office.node.call(DocumentRetire::new(DocumentKind::Sorter, "faq")).unwrap();
    office.apply(&[sorter(json!({}))]);
    assert_eq!((office.sort(RETURN).guess, office.examples()), (None, vec![0; 4]));
}

#[test]
fn what_it_learned_is_encrypted_and_outlives_its_process_and_its_key() {
    let office = taught_shop();
    let before = (office.faq(), office.sort(RETURN));
    assert!(!office.stored_text().contains("showroom"));
    office.call::<VaultRotate>(json!({"reencrypt": true}));
    let office = office.reopen();
    assert_eq!((office.faq(), office.sort(RETURN)), before);
    assert_eq!(office.teach(all_examples()).unwrap().detail, before.0);
}

#[test]
fn its_page_shows_how_it_does_and_tries_a_text() {
    let office = taught_shop();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    session.open("/admin/documents").says("Sorters");
    let page = session.open("/admin/sorter?name=faq").says("Can be sure").says("returns 104").says("Measured error");
    let page = page.typing("text", RETURN).press("try").says("It is sure of returns");
    page.press("forget").says("It has forgotten 544 examples").says("Only guesses");
}

#[test]
fn a_teaching_that_is_cut_short_teaches_nothing_and_leaves_nothing() {
    let office = new_shop();
    let stored = || office.database().column("SELECT count(*) FROM sorter_examples").concat();
    office.refuse("INSERT", "sorter_examples", "NEW.id LIKE '%-000300'");
    assert!(office.teach(all_examples()).is_err());
    office.relent("sorter_examples");
    assert_eq!((&*stored(), office.examples(), office.sort(RETURN).guess), ("300", vec![0; 4], None));
    office.clock.advance(HOUR);
    assert_eq!(office.teach(all_examples()).unwrap().changed, 544);
    assert_eq!((&*stored(), office.examples()), ("544", vec![104, 104, 104, 232]));
}

#[test]
fn two_teachings_at_once_add_each_text_once() {
    let office = new_shop();
    let teach = |node: mailda::Node| {
        let request = json!({"name": "faq", "files": [upload("faq.csv", all_examples())]});
        std::thread::spawn(move || node.call(serde_json::from_value::<SorterTeach>(request).unwrap()).unwrap().changed)
    };
    let teachings = [(); 2].map(|()| teach(office.node.try_clone().unwrap()));
    assert_eq!(teachings.map(|it| it.join().unwrap()).iter().sum::<u64>(), 544);
    assert_eq!(office.examples(), [104, 104, 104, 232]);
}

#[test]
fn a_kill_while_it_is_taught_or_trained_leaves_it_whole() {
    let (office, undisturbed) = (new_shop(), taught_shop().faq());
    let measured = |it: &SorterDetail| (it.sorter.clone(), it.tested, it.choices, it.wrong);
    let has = |rows: &str| office.database().column(&format!("SELECT count(*) FROM {rows}")) != ["0"];
    std::fs::write(office.folder.path().join("faq.csv"), all_examples()).unwrap();
    for stage in ["sorter_examples", "sorter_examples WHERE is_withdrawn = 0"] {
        let mut teaching = binary(office.folder.path()).args(["sorter", "teach", "faq", "faq.csv"]).spawn().unwrap();
        eventually("it has got that far", || has(stage));
        teaching.kill().and_then(|()| teaching.wait()).unwrap();
        assert!([0, 544].contains(&office.faq().sorter.examples));
    }
    office.catch_up_with_today();
    office.after(HOUR);
    assert_eq!(measured(&office.faq()), measured(&undisturbed));

    let office = taught_shop();
    office.catch_up_with_today();
    office.apply(&[sorter(json!({"wrong_at_most_percent": 5.0, "templates": ["hours", "returns", "parcel"]}))]);
    let server = office.serve("");
    let leased = "SELECT count(*) FROM jobs WHERE kind = 'train' AND leased_until IS NULL";
    eventually("it trains", || office.database().column(leased) == ["0"]);
    drop(server);
    office.after(HOUR);
    assert_eq!((measured(&office.faq()), office.faq().trains_at), (measured(&undisturbed), None));
}
