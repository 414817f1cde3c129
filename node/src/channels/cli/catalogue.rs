//! The catalogue's commands on the command line, derived from their declarations.

use super::{Exit, Invocation, diagnostics, files, terminal, views};
use crate::error::{Error, Result, no_such};
use base64::{Engine, engine::general_purpose::STANDARD};
use clap::{Arg, ArgAction, builder::PossibleValuesParser, value_parser};
use contract::{
    CATALOGUE, Command, Input, Parameter,
    response::{Diagnosis, Drafted, Export},
};
use std::path::{Path, PathBuf};

const SOURCE_FORMAT: &str = "source_format";

pub(super) fn commands() -> Vec<clap::Command> {
    let leaf = |word: &'static str, command: &Command| {
        clap::Command::new(word)
            .about(command.about.trim_end_matches('.'))
            .args(command.parameters.iter().map(argument))
    };
    let split = |command: &Command| command.name.split_once('.').unwrap_or((command.name, ""));
    let group = |members: &[Command]| match split(&members[0]) {
        (word, "") => leaf(word, &members[0]),
        (noun, _) => {
            let verbs: Vec<_> = members.iter().map(|command| split(command).1).collect();
            let group =
                clap::Command::new(noun).about(verbs.join(", ")).subcommand_required(true).arg_required_else_help(true);
            group.subcommands(verbs.iter().zip(members).map(|(verb, command)| leaf(verb, command)))
        }
    };
    CATALOGUE.chunk_by(|a, b| split(a).0 == split(b).0).map(group).collect()
}

/// `members` is `--member`, repeated, and `case_id` is `--case`.
fn argument(parameter: &Parameter) -> Arg {
    let is_list = parameter.input == Input::List;
    let singular = if is_list { parameter.name.trim_end_matches('s') } else { parameter.name };
    let word = singular.strip_suffix("_id").unwrap_or(singular);
    let argument = Arg::new(parameter.name)
        .help(parameter.about.trim_end_matches('.'))
        .required(parameter.required)
        .value_name(word.to_uppercase());
    let argument = if parameter.positional { argument } else { argument.long(word.replace('_', "-")) };
    match parameter.input {
        Input::Flag => argument.action(ArgAction::SetTrue).value_name(None),
        Input::List => argument.action(ArgAction::Append),
        Input::Choice(words) => argument.value_parser(PossibleValuesParser::new(words)).ignore_case(true),
        Input::Document => argument.value_name("FILE").value_parser(value_parser!(PathBuf)),
        Input::Prose => argument
            .help(format!("{} Give - to read it from standard input", parameter.about))
            .allow_hyphen_values(true),
        Input::Json => argument.allow_negative_numbers(true),
        _ => argument,
    }
}

pub(super) fn call(name: &str, invocation: &Invocation) -> Result<Exit> {
    let command = Command::named(name).ok_or_else(|| no_such("command", name))?;
    let (mut fields, mut document) = (Vec::new(), None);
    for parameter in command.parameters {
        let values = match (parameter.input, &document) {
            (Input::Flag, _) => vec![invocation.flag(parameter.name).to_string()],
            (Input::Document, _) => {
                let path = invocation.path(parameter.name).unwrap_or_default();
                vec![document.insert(files::Document::read(&path, invocation.text(SOURCE_FORMAT))?).text.clone()]
            }
            (_, Some(files::Document { format, .. })) if parameter.name == SOURCE_FORMAT => {
                vec![format.as_str().into()]
            }
            (Input::Prose, _) if invocation.text(parameter.name) == Some("-") => {
                vec![files::read_text(Path::new("-"))?]
            }
            _ => invocation.texts(parameter.name),
        };
        fields.extend(values.into_iter().map(|value| (parameter.key(), value)));
    }
    let request = command.request_from_text(fields)?;
    let is_json = invocation.flag("json");
    let response = match (invocation.node()?.call_json(invocation.text("as"), command, request), &document) {
        (Err(Error::Refused(refusal)), Some(document)) if !is_json && !refusal.findings.is_empty() => {
            terminal::complain(&diagnostics::findings(document, &refusal.findings));
            return Ok(Exit::Refused);
        }
        (response, _) => response?,
    };
    match (name, &document) {
        _ if is_json => terminal::print(&format!("{response}\n")),
        ("message.export", _) => terminal::export(
            &STANDARD.decode(serde_json::from_str::<Export>(&response)?.content_base64).unwrap_or_default(),
        )?,
        ("butler.draft", Some(document)) => {
            let drafted: Drafted = serde_json::from_str(&response)?;
            terminal::print(&(diagnostics::findings(document, &drafted.findings) + &views::drafted(&drafted)));
        }
        _ => terminal::print(&views::of(name, &response)?),
    }
    Ok(Exit::from_ok(name != "doctor" || serde_json::from_str::<Diagnosis>(&response)?.ok))
}
