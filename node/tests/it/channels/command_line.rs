//! The command line's own promises: exit codes, JSON, and text that stays text.

use crate::support::*;
use mailda::contract::CATALOGUE;
use serde_json::json;
use std::fs;

#[test]
fn the_help_of_every_command_is_pinned() {
    let own = "new check simulate test cost graph canonical schema explain completions init deliver work serve \
               backup restore"
        .split(' ');
    let commands = [String::new()]
        .into_iter()
        .chain(own.map(String::from))
        .chain(CATALOGUE.iter().map(|command| command.name.replace('.', " ")));
    let help: String = commands
        .map(|command| {
            format!(
                "=== {command}\n{}\n",
                mailda(&repository(""), &format!("{command} --help"), "")
                    .out
                    .split("Global options:")
                    .next()
                    .unwrap()
                    .trim()
            )
        })
        .collect();
    expect_test::expect_file!["../../help.txt"].assert_eq(&help);
}

/// The `sh` blocks of a page of the manual.
fn shell_blocks(page: &str) -> Vec<&str> {
    page.split("```sh\n").skip(1).map(|fenced| fenced.split("```").next().unwrap()).collect()
}

/// Runs a script in an empty folder, and gives what it printed.
fn run_script(script: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let binary = std::path::Path::new(env!("CARGO_BIN_EXE_mailda"));
    let path = format!("{}:{}", binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let ran = std::process::Command::new("sh")
        .args(["-ec", script])
        .current_dir(folder.path())
        .env_clear()
        .env("PATH", path)
        .output()
        .unwrap();
    assert!(ran.status.success(), "{ran:?}");
    String::from_utf8(ran.stdout).unwrap()
}

#[test]
fn the_first_node_of_the_manual_works_as_written() {
    let page = fs::read_to_string(repository("docs/first-node.md")).unwrap();
    assert!(run_script(&shell_blocks(&page).concat()).contains("queued"));
}

#[test]
fn the_first_desk_of_the_manual_breaks_its_promise_and_then_keeps_it() {
    let page = fs::read_to_string(repository("docs/first-desk.md")).unwrap();
    let blocks = shell_blocks(&page);
    let mending = blocks.iter().position(|block| block.contains("legal.yaml")).unwrap();

    let printed = run_script(&(blocks[..mending].concat() + "! mailda prove ."));
    let example = printed[printed.find("BROKEN").unwrap()..].split("\n\n").next().unwrap();
    assert!(page.contains(example), "{example}");
    assert!(run_script(&blocks.concat()).contains("holds  legal-goes-to-a-person"));
}

#[test]
fn bad_input_gets_its_cause_its_fix_and_its_exit_code() {
    let office = Office::new();
    let empty = tempfile::tempdir().unwrap();
    fs::write(office.folder.path().join("latin.yaml"), b"a: \xe9").unwrap();
    for (arguments, exit, code) in [
        ("cost absent.yaml", 2, "E_FILE_UNREADABLE"),
        ("butler draft latin.yaml", 2, "E_FILE_UNREADABLE"),
        ("butler draft vault.key", 1, "E_BUTLER_MALFORMED"),
        ("grant add ana@example.com send.propose none@example.com", 1, "E_NO_SUCH_MAILBOX"),
        ("mailbox add new@example.com --member none@example.com", 1, "E_NO_SUCH_USER"),
        ("org set price 1.5", 1, "E_BAD_VALUE"),
        ("config set time_zone Mars", 1, "E_BAD_VALUE"),
        ("user add x@example.com --as ana@example.com", 1, "E_NOT_AN_ADMINISTRATOR"),
        ("run show nonsense", 2, "E_BAD_REQUEST"),
        (
            &format!("status --data {}", empty.path().display()),
            1,
            office.folder.either("E_NO_NODE", "E_VAULT_KEY_MISSING"),
        ),
    ] {
        let ran = office.mailda(&format!("{arguments} --json"));
        let words = office.mailda(arguments);
        assert_eq!((ran.exit, words.exit, &ran.json()["error"]["code"]), (exit, exit, &json!(code)), "{arguments}");
        assert!(words.out.is_empty() && words.err.contains(code) && words.err.contains("fix: "), "{arguments}");
    }
    assert_eq!(office.mailda("mailbox list --json").json()["items"].as_array().unwrap().len(), 1);
    assert_eq!(fs::read_dir(empty.path()).unwrap().count(), 0);
}

#[test]
fn the_pipe_bounces_only_an_unknown_recipient_and_an_oversize_message() {
    let office = Office::running([assign("${org.unset}")]);
    for (arguments, message, exit) in [
        ("deliver --from a@example.org --to help@example.com", letter("a"), 0),
        ("deliver --from MAILER-DAEMON --to none@example.com", letter("b"), 67),
        ("deliver --from= --to help@example.com", "x".repeat(26_214_401), 65),
        ("--data absent deliver --from= --to help@example.com", letter("c"), 75),
        ("--data status deliver --wrong", letter("d"), 75),
        ("deliver --from= --to help@example.com absent.eml", String::new(), 75),
    ] {
        assert_eq!(mailda(office.folder.path(), arguments, message).exit, exit, "{arguments}");
    }
}

#[test]
fn a_file_reads_alike_as_utf_16_and_with_an_extension_in_capitals() {
    let folder = tempfile::tempdir().unwrap();
    let source = butler([draft("Grüße")]).to_string();
    fs::write(folder.path().join("a.json"), &source).unwrap();
    fs::write(
        folder.path().join("B.JSON"),
        format!("\u{feff}{source}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    )
    .unwrap();
    let [plain, wide] =
        ["a.json", "B.JSON"].map(|file| mailda(folder.path(), &format!("check --json {file}"), "").json());
    assert!(plain["ok"] == true && plain["source_sha256"] == wide["source_sha256"]);
}

#[test]
fn escape_sequences_in_mail_never_reach_the_terminal() {
    let office =
        Office::running([lookup("message"), bind("x", "${steps.message.text}"), draft("${steps.x}"), propose()]);
    let delivery =
        office.node.deliver("a@example.org", HELP, "Subject: \u{202e}x\n\n\x1b]0;title\x07\u{9b}2J").unwrap();
    for command in [
        format!("message show {}", delivery.message_id),
        format!("run show {}", delivery.runs[0].id),
        format!("send show {}", office.last_send().send.id),
        "case list".into(),
    ] {
        let shown =
            binary(office.folder.path()).env("CLICOLOR_FORCE", "1").args(command.split(' ')).output().unwrap().stdout;
        let shown = String::from_utf8(shown).unwrap();
        assert!(
            shown.contains("\\u") && !shown.contains("\x1b]") && !shown.contains(['\x07', '\u{9b}', '\u{202e}']),
            "{command}"
        );
    }
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let done = binary(&repository("")).arg("schema").stdout(writer).output().unwrap();
    assert!(done.status.success() && done.stderr.is_empty());
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_is_lost_fails_any_command_but_a_delivery() {
    let office = Office::new();
    fs::write(office.folder.path().join("a.eml"), letter("a")).unwrap();
    for (arguments, exit) in [("schema", 1), ("status --json", 1), ("deliver --from= --to help@example.com a.eml", 0)] {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        let done = binary(office.folder.path()).args(arguments.split(' ')).stdout(full).output().unwrap();
        assert_eq!(done.status.code(), Some(exit), "{arguments}");
    }
}

#[test]
fn without_a_relay_status_and_doctor_say_why_mail_stays() {
    let office = Office::new();
    assert_eq!(office.mailda("doctor").exit, 0);
    assert_eq!(
        office.mailda("send compose help@example.com --to a@example.org --body Hi --json").json()["state"],
        "queued"
    );
    assert!(office.mailda("work").exit == 0 && office.mailda("status").out.contains("there is no relay"));
    assert_eq!(office.mailda("doctor").exit, 1);
}

#[test]
fn only_a_queued_send_is_said_to_be_about_to_leave() {
    let office = Office::new();
    let compose = || office.mailda("send compose help@example.com --to a@example.org --body Hi").out;
    assert!(compose().contains("sends what is queued"));
    office.policy("hold-all", json!({}), "hold", None);
    assert!(compose().contains("`mailda send show ID`"));
}
