//! `customer import`, of files as people save them.

use crate::support::*;
use base64::{Engine, engine::general_purpose::STANDARD};
use mailda::{
    Error,
    contract::{request::*, response::CustomersImported},
};
use serde_json::{Value, json};

const CLEAN: &str =
    "email,name,company,tier,note\njo@big.example,Jörg Müller,Big Ltd,gold,\"Two\nlines\"\nkim@example.org,Kim,,,\n";

fn import(office: &Office, file: impl AsRef<[u8]>, yes: bool) -> Result<CustomersImported, Error> {
    let file = json!([{"filename": "list.csv", "contentBase64": STANDARD.encode(file)}]);
    office.attempt::<CustomerImport>(ADMIN, json!({"file": file, "yes": yes}))
}

fn customers(office: &Office) -> Value {
    json!(office.node.call(CustomerList::new()).unwrap().items)
}

#[test]
fn a_file_gives_the_same_customers_however_it_was_saved() {
    let after = |file: &[u8]| {
        let office = Office::new();
        assert_eq!(import(&office, file, true).unwrap().notes, [""; 0]);
        customers(&office)
    };
    let wanted = after(CLEAN.as_bytes());
    assert_eq!(
        json!([wanted[0]["name"], wanted[0]["tier"], wanted[0]["note"]]),
        json!(["Jörg Müller", "gold", "Two\nlines"])
    );
    let texts = [
        format!("\u{feff}{}", CLEAN.replace(',', ";").replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r").replace("Two\r", "Two\n"),
        format!("sep=|\nOur customers, March\n\n{}", CLEAN.replace(',', "|")),
        format!("Email\n,,,,\n{}\n,,,,\n\n", CLEAN.replace("email,name,company", " E-Mail Address ,NAME,Organization")),
        CLEAN.replace("jo@big.example", "Jo <JO@Big.Example>").replace("gold", " Gold ").trim_end().into(),
    ];
    let in_utf_16 = format!("\u{feff}{}", CLEAN.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let in_latin_1 = CLEAN.chars().map(|letter| letter as u8).collect();
    for file in texts.map(String::into_bytes).into_iter().chain([in_utf_16, in_latin_1]) {
        assert_eq!(after(&file), wanted, "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn a_first_name_is_added_unless_the_name_has_it_as_a_word() {
    let office = Office::new();
    import(&office, "Vorname;Name;E-Mail\nJan;Jansen;a@example.org\nEva;Meier, Eva;b@example.org\n", true).unwrap();
    let found = customers(&office);
    assert_eq!([&found[0]["name"], &found[1]["name"]], ["Jan Jansen", "Meier, Eva"]);
}

#[test]
fn the_plan_changes_nothing_and_names_each_row_that_cannot_be_read() {
    let office = Office::new();
    office.call::<CustomerSet>(json!({"address": "kim@example.org", "tier": "silver"}));
    let file = "Title\n\nFirst name,Last name,Email,Language,Phone\nKim,Lee,kim@example.org,,1\n\nA,B,nobody,,\n\
        C,D,c@example.org,Klingon,\nK,L,KIM@example.org,,\nE,F,e@example.org,de,1,2\nG,H,g@example.org,de,\n";
    std::fs::write(office.folder.path().join("list.csv"), file).unwrap();
    let plan = office.mailda("customer import list.csv --json").json();
    let lines = Vec::from_iter(plan["notes"].as_array().unwrap().iter().map(|it| &it.as_str().unwrap()[..6]));
    assert_eq!(lines, ["line 6", "line 7", "line 8", "line 9"]);
    assert_eq!(json!([plan["added"], plan["changed"], plan["ignored_columns"]]), json!([1, 1, ["Phone"]]));
    assert_eq!(customers(&office).as_array().unwrap().len(), 1);
    assert!(office.mailda("customer import list.csv --yes").out.contains("Added 1 customer, and changed 1."));
    assert_eq!(json!([customers(&office)[1]["name"], customers(&office)[1]["tier"]]), json!(["Kim Lee", "silver"]));
    assert_eq!(import(&office, file, true).unwrap().unchanged, 2);
}

#[test]
fn an_ambiguous_or_broken_file_changes_nothing() {
    let office = Office::new();
    let good_rows = String::from_iter((0..300).map(|number| format!("c{number}@example.org,Fine\n")));
    let faults = [
        ("email,Mail\na@example.org,b@example.org\n".to_string(), "both `email` and `Mail`"),
        ("a@example.org,Ann\n".into(), "no column headed"),
        (String::new(), "no column headed"),
        ("PK\u{3}\u{4}\0\0".into(), "workbook"),
        (format!("email,note\n{good_rows}a@example.org,\"Open\nb@example.org,Lost\n"), "line 302 never ends"),
        (format!("email,note\n{good_rows}a@example.org,{}", "x".repeat(2 << 20)), "csv.max_row_bytes"),
    ];
    for (file, cause) in faults {
        let what = import(&office, file, true).unwrap_err().into_refusal().what;
        assert!(what.contains(cause), "{what}");
    }
    assert_eq!(customers(&office), json!([]));
}
