//! What a refusal or a warning tells its reader to do can be done.

use crate::support::*;
use mailda::contract::{DocumentKind, request::*};
use serde_json::{Value, json};
use std::{collections::BTreeSet, path::Path};

/// What follows each `mailda` in a text, up to the end of the command.
fn commands_in(advice: &str) -> Vec<&str> {
    advice.split("mailda ").skip(1).map(|rest| rest.split(['`', '&', '\n']).next().unwrap()).collect()
}

/// Runs them all, and gives how many there were.
#[track_caller]
fn follow(office: &Office, advice: &str) -> usize {
    for command in commands_in(advice) {
        let ran = office.mailda(&command.replace('\'', ""));
        assert_eq!(ran.exit, 0, "{advice}\n{}", ran.err);
    }
    commands_in(advice).len()
}

fn advice_on(office: &Office, butler: &Value) -> String {
    let applied = office.attempt::<Apply>(ADMIN, json!({"documents": as_files(std::slice::from_ref(butler))}));
    let fixes = match applied {
        Ok(mut applied) => Vec::from_iter(applied.items.remove(0).missing.into_iter().map(|need| need.fix)),
        Err(error) => Vec::from_iter(error.into_refusal().findings.into_iter().map(|finding| finding.fix)),
    };
    fixes.join("\n")
}

#[test]
fn the_commands_that_a_butler_s_needs_suggest_are_accepted_and_supply_them() {
    let office = Office::new();
    let butler = rule("route", json!({}), json!([{"case.assign": "kim@example.com"}]));
    // First the colleague is added and made a member, and then the Butler gets its two grants.
    assert_eq!([(); 2].map(|()| follow(&office, &advice_on(&office, &butler))), [2, 2]);
    assert_eq!(advice_on(&office, &butler), "");
    let on = |mailbox: &str| serde_json::from_str(&butler.to_string().replace(HELP, mailbox)).unwrap();
    assert!(follow(&office, &advice_on(&office, &on(BILLING))) > 0);
    for pattern in ["*", "*@example.com"] {
        let advice = advice_on(&office, &on(pattern));
        assert!(!advice.is_empty() && !advice.contains("mailbox add"), "{advice}");
        follow(&office, &advice);
    }
}

#[test]
fn nobody_is_told_to_add_back_a_colleague_who_has_left_or_to_retire_a_mailbox() {
    let office = Office::new().with_billing();
    office.node.call(UserDisable::new(BEN)).unwrap();
    let advice = advice_on(&office, &rule("route", json!({}), json!([{"case.assign": BEN}])));
    assert!(advice.contains("has been disabled") && !advice.contains("user add"), "{advice}");
    let refusal = office.node.call(DocumentRetire::new(DocumentKind::Mailbox, BILLING)).unwrap_err().into_refusal();
    assert_eq!(follow(&office, &refusal.fix), 1);
}

#[test]
fn only_butlers_are_counted_among_the_butlers_that_cannot_run() {
    let office = Office::new();
    let with_secret = with(shop("https://shop.example.com"), json!({"auth": {"bearer": "shop"}}));
    let folder = office.folder.path().join("desk");
    std::fs::create_dir(&folder).unwrap();
    for (name, text) in [("shop", with_secret), ("tag", rule("tag", json!({}), json!([{"label": "a"}])))] {
        std::fs::write(folder.join(format!("{name}.json")), text.to_string()).unwrap();
    }
    let ran = office.mailda("apply desk");
    assert!(
        ran.out.contains("mailda secret set") && ran.out.contains(" 1 Butler cannot run"),
        "{}{}",
        ran.out,
        ran.err
    );
}

fn quoted_commands(folder: &Path, found: &mut BTreeSet<String>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            quoted_commands(&path, found);
        } else if path.extension().is_some_and(|it| it == "rs") {
            let text = std::fs::read_to_string(&path).unwrap().replace("\\\n", "");
            let quoted = text.split("`mailda ").skip(1).chain(text.split("\"mailda ").skip(1));
            found.extend(quoted.map(|rest| rest.split(['`', '"', '&', '|', ',']).next().unwrap().to_string()));
        }
    }
}

#[test]
fn each_command_and_flag_that_any_message_names_exists() {
    let mut commands = BTreeSet::new();
    quoted_commands(&repository("node/crates"), &mut commands);
    assert!(commands.len() > 50, "{commands:?}");
    let folder = tempfile::tempdir().unwrap();
    let help = |words: &[&str]| mailda(folder.path(), &format!("{} --help", words.join(" ")), "");
    let is_wrong = |command: &&String| {
        let words = Vec::from_iter(command.split_whitespace());
        let is_a_name =
            |word: &&&str| !word.starts_with('-') && word.chars().all(|it| it.is_ascii_lowercase() || it == '-');
        let ran = help(&Vec::from_iter(words.iter().take_while(is_a_name).take(2).copied()));
        let mut flags = words.iter().filter(|word| word.starts_with("--") && !word.contains('{'));
        ran.exit != 0 || flags.any(|flag| !ran.out.contains(flag.split('=').next().unwrap()))
    };
    assert_eq!(Vec::from_iter(commands.iter().filter(is_wrong)), Vec::<&String>::new());
}
