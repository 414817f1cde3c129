//! `new`, `schema`, `explain` and `completions`: help for someone who is writing a Butler.

use crate::{
    arguments::CommandLine,
    invocation::{Exit, Invocation},
    staging, terminal,
    terminal::{next_step, safe},
};
use butler_ast::wording::quote;
use clap::CommandFactory;
use mailda_authoring::manual;
use mailda_base::error::{Error, Result, conflict, invalid};
use mailda_mime::address;
use mailda_simulation::cast;
use serde_json::json;
use std::{fs, path::Path};

const STARTER: [(&str, &str); 3] =
    [("yaml", manual::STARTER), ("test.yaml", manual::STARTER_TESTS), ("eml", manual::STARTER_MAIL)];
const STARTERS_MAILBOX: &str = "help@example.com";
const SCHEMA_FILE: &str = "butler.schema.json";

fn schema_text() -> String {
    format!("{:#}\n", butler_ast::host::schema_of_either())
}

pub(crate) fn new(invocation: &Invocation, name: &str) -> Result<Exit> {
    let name = name.strip_suffix(".yaml").unwrap_or(name);
    if !name.starts_with(char::is_alphanumeric) || !name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
        let what = format!("{} does not suit a Butler and its files", quote(name));
        return Err(invalid(
            "E_BAD_REQUEST",
            what,
            "The files are written here, under that name.",
            "Use letters, digits, `-` and `_`, as in `mailda new front-desk`.",
        ));
    }
    let mailbox = only_mailbox_here().unwrap_or(STARTERS_MAILBOX.into());
    let filled_in = |text: &str| text.replace("NAME", name).replace(STARTERS_MAILBOX, &mailbox);
    let mut files = Vec::from(STARTER.map(|(extension, text)| (format!("{name}.{extension}"), filled_in(text))));
    if let Some((taken, _)) = files.iter().find(|(file, _)| Path::new(file).exists()) {
        return Err(conflict(
            "E_FILE_EXISTS",
            format!("{taken} already exists"),
            "Nothing is written over.",
            "Choose another name.",
        ));
    }
    files.extend((!Path::new(SCHEMA_FILE).exists()).then(|| (SCHEMA_FILE.into(), schema_text())));
    for (file, text) in &files {
        fs::write(file, text).map_err(|error| Error::failed(format!("writing {file}"), error))?;
    }
    let written: Vec<_> = files.into_iter().map(|(file, _)| file).collect();
    let next = format!("mailda simulate {name}.yaml {name}.eml, then edit the Butler and run mailda test");
    invocation
        .answer(&json!({"files": written}), || format!("Wrote {}.\n{}", safe(&written.join(", ")), next_step(&next)))
}

fn only_mailbox_here() -> Option<String> {
    let mut documents =
        Vec::from_iter(staging::sibling_documents(Path::new(SCHEMA_FILE)).iter().filter_map(cast::identify));
    documents.retain(|(kind, _)| *kind == contract::DocumentKind::Mailbox);
    let [(_, mailbox)] = &documents[..] else { return None };
    address::require(mailbox["metadata"]["name"].as_str()?).ok().map(String::from)
}

pub(crate) fn schema(invocation: &Invocation, kind: Option<&str>) -> Result<Exit> {
    let schema = kind.map_or_else(butler_ast::json_schema, |kind| {
        mailda_authoring::examination::schema(contract::DocumentKind::named(&kind.to_lowercase()))
    });
    invocation.answer(&schema, || format!("{schema:#}\n"))
}

pub(crate) fn explain(invocation: &Invocation, code: &str) -> Result<Exit> {
    let (code, page) = mailda_authoring::manual::finding(code)?;
    invocation.answer(&json!({"code": code, "text": page}), || format!("{}\n\n{}\n", terminal::bold(code), page))
}

pub(crate) fn completions(invocation: &Invocation, shell: clap_complete::Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CommandLine::command(), "mailda", &mut script);
    let script = String::from_utf8_lossy(&script);
    invocation.answer(&json!({"script": script}), || script.to_string())
}
