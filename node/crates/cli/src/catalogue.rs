//! The catalogue's commands on the command line, derived from their declarations.

use crate::{
    connect, desk, diagnostics, files,
    files::{Document, read_document},
    invocation::{Exit, Invocation},
    shown::label,
    terminal, views,
    views::Answer,
};
use butler_ast::Format;
use clap::{
    Arg, ArgAction, ArgMatches, FromArgMatches, Subcommand, builder::PossibleValuesParser, error::ErrorKind,
    value_parser,
};
use contract::{
    CATALOGUE, Command, Input, Parameter, Request,
    request::{
        Apply, ButlerDraft, CaseErase, CustomerImport, Doctor, DocumentShow, DraftExport, GetReport, MailboxConnect,
        MessageExport, PersonErase, PersonExport, SendExport,
    },
};
use mailda_base::error::{Error, Result};
use std::path::{Path, PathBuf};

/// The parameter that gives a document's notation.
const SOURCE_FORMAT: &str = "source_format";

/// A report's `--by` may be given twice. The second is its `then_by`.
const BY: &str = "by";
const THEN_BY: &str = "thenBy";

/// Where the command line puts a person's export. A request never names a path.
const FOLDER: &str = "DIR";

/// One of the catalogue's commands, with the arguments that it was given.
pub(crate) struct Call {
    command: &'static Command,
    given: ArgMatches,
}

impl Subcommand for Call {
    fn augment_subcommands(parent: clap::Command) -> clap::Command {
        parent.subcommands(commands())
    }

    fn augment_subcommands_for_update(parent: clap::Command) -> clap::Command {
        Self::augment_subcommands(parent)
    }

    fn has_subcommand(word: &str) -> bool {
        CATALOGUE.iter().any(|command| command.name.split('.').next() == Some(word))
    }
}

impl FromArgMatches for Call {
    fn from_arg_matches(mut given: &ArgMatches) -> Result<Self, clap::Error> {
        let mut words = Vec::new();
        while let Some((word, inner)) = given.subcommand() {
            words.push(word);
            given = inner;
        }
        let command = Command::named(&words.join(".")).ok_or_else(|| clap::Error::new(ErrorKind::InvalidSubcommand))?;
        Ok(Self { command, given: given.clone() })
    }

    fn update_from_arg_matches(&mut self, given: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(given).map(|call| *self = call)
    }
}

fn commands() -> Vec<clap::Command> {
    let leaf = |word: &'static str, command: &Command| {
        let leaf = clap::Command::new(word).args(command.parameters.iter().map(argument));
        if command.name != PersonExport::COMMAND.name {
            return leaf.about(command.about.trim_end_matches('.'));
        }
        let folder = Arg::new(FOLDER).help("A new folder").required(true).value_parser(value_parser!(PathBuf));
        leaf.about("Writes all that the Node holds of a correspondent, as an mbox and JSON").arg(folder)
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

/// `members` is `--member`, repeated, and `case_id` is `--case`. OAuth's `client_id` keeps its name.
fn argument(parameter: &Parameter) -> Arg {
    let is_list = parameter.input == Input::List;
    let singular = if is_list { parameter.name.trim_end_matches('s') } else { parameter.name };
    let word = singular.strip_suffix("_id").filter(|word| *word != "client").unwrap_or(singular);
    let argument = Arg::new(parameter.name)
        .help(parameter.about.trim_end_matches('.'))
        .required(parameter.required)
        .value_name(word.to_uppercase());
    let argument = if parameter.positional { argument } else { argument.long(word.replace('_', "-")) };
    match parameter.input {
        Input::Flag => argument.action(ArgAction::SetTrue).value_name(None),
        Input::Secret if parameter.required => {
            Arg::new(parameter.name).long("stdin").hide(true).action(ArgAction::SetTrue)
        }
        Input::Files => argument.value_name("FILE").value_parser(value_parser!(PathBuf)).action(ArgAction::Append),
        Input::Documents => argument.value_name("PATH").value_parser(value_parser!(PathBuf)).action(ArgAction::Append),
        Input::Secret => argument
            .long(format!("{}-stdin", word.replace('_', "-")))
            .help(format!("{} Reads it from standard input", parameter.about))
            .action(ArgAction::SetTrue)
            .value_name(None),
        Input::Text if parameter.name == BY => argument.action(ArgAction::Append),
        Input::List => argument.action(ArgAction::Append),
        Input::Choice(words) => argument.value_parser(PossibleValuesParser::new(words)).ignore_case(true),
        Input::Document => argument.value_name("FILE").value_parser(value_parser!(PathBuf)),
        Input::Prose => argument
            .help(format!("{} Give - to read it from standard input", parameter.about))
            .allow_hyphen_values(true),
        Input::Json => argument.allow_negative_numbers(true),
        _ => argument.allow_negative_numbers(parameter.name == "value"),
    }
}

impl Call {
    pub(crate) fn run(&self, invocation: &Invocation) -> Result<Exit> {
        if self.command.name == CustomerImport::COMMAND.name {
            let paths = Vec::from_iter(self.given.get_many("file").into_iter().flatten());
            return crate::import_records::import_customers(invocation, &paths, self.given.get_flag("yes"));
        }
        let document = self.document()?;
        let request = self.request(document.as_ref())?;
        if self.command.name == MailboxConnect::COMMAND.name {
            return connect::connect(invocation, serde_json::from_value(request)?);
        }
        if let Ok(Some(folder)) = self.given.try_get_one::<PathBuf>(FOLDER) {
            return crate::erasure::export(invocation, serde_json::from_value(request)?, folder);
        }
        if self.command.name == Apply::COMMAND.name {
            return desk::apply(invocation, serde_json::from_value(request)?);
        }
        let json =
            match (invocation.act(&invocation.node()?, |acting| acting.call_json(self.command, request)), &document) {
                (Err(Error::Refused(refusal)), Some(document)) if !invocation.json && !refusal.findings.is_empty() => {
                    terminal::complain(&diagnostics::findings(document, &refusal.findings));
                    return Ok(Exit::Refused);
                }
                (json, _) => json?,
            };
        let answer = Answer { command: self.command, json };
        if invocation.json {
            terminal::print(&format!("{}\n", answer.json));
        } else {
            show(&answer, document.as_ref())?;
        }
        let is_held_back =
            answer.to::<PersonErase>()?.or(answer.to::<CaseErase>()?).is_some_and(|it| it.done && it.held > 0);
        Ok(Exit::from_ok(!is_held_back && answer.to::<Doctor>()?.is_none_or(|diagnosis| diagnosis.ok)))
    }

    /// The file that the command takes, if it takes one.
    fn document(&self) -> Result<Option<Document>> {
        let parameter = self.command.parameters.iter().find(|parameter| parameter.input == Input::Document);
        let Some(path) = parameter.and_then(|parameter| self.given.get_one::<PathBuf>(parameter.name)) else {
            return Ok(None);
        };
        read_document(path, self.text(SOURCE_FORMAT).and_then(Format::named)).map(Some)
    }

    fn request(&self, document: Option<&Document>) -> Result<serde_json::Value> {
        let mut fields = Vec::new();
        for parameter in self.command.parameters {
            let values = match (parameter.input, document) {
                (Input::Flag, _) => vec![self.given.get_flag(parameter.name).to_string()],
                (Input::Files | Input::Documents, _) => Vec::new(),
                (Input::Secret, _) if parameter.required || self.given.get_flag(parameter.name) => {
                    vec![files::read_secret(&label(parameter.name))?]
                }
                (Input::Secret, _) => Vec::new(),
                (Input::Document, Some(document)) => vec![document.text.clone()],
                (_, Some(document)) if parameter.name == SOURCE_FORMAT => vec![document.format.as_str().into()],
                (Input::Prose, _) if self.text(parameter.name) == Some("-") => vec![files::read_text(Path::new("-"))?],
                _ => self.given.get_many(parameter.name).into_iter().flatten().cloned().collect(),
            };
            let key = |place| if parameter.name == BY && place > 0 { THEN_BY.into() } else { parameter.key() };
            fields.extend(values.into_iter().enumerate().map(|(place, value)| (key(place), value)));
        }
        let mut request = self.command.request_from_text(fields)?;
        for parameter in self.command.parameters {
            let paths =
                || Vec::from_iter(self.given.get_many::<PathBuf>(parameter.name).into_iter().flatten().cloned());
            match parameter.input {
                Input::Files => request[parameter.key()] = serde_json::to_value(files::read_uploads(&paths())?)?,
                Input::Documents => request[parameter.key()] = serde_json::to_value(desk::read_all(&paths())?)?,
                _ => {}
            }
        }
        Ok(request)
    }

    fn text(&self, parameter: &str) -> Option<&str> {
        self.given.get_one::<String>(parameter).map(String::as_str)
    }
}

fn show(answer: &Answer, document: Option<&Document>) -> Result {
    if let Some(export) = answer.to::<MessageExport>()?.or(answer.to::<SendExport>()?).or(answer.to::<DraftExport>()?) {
        return terminal::export(&mailda_mime::archive::bytes_of(export));
    }
    if let Some(csv) = answer.to::<GetReport>()?.and_then(|report| report.csv) {
        return terminal::export(csv.as_bytes());
    }
    if let Some(document) = answer.to::<DocumentShow>()? {
        return terminal::export(document.source.as_bytes());
    }
    if let (Some(drafted), Some(document)) = (answer.to::<ButlerDraft>()?, document) {
        terminal::print(&diagnostics::findings(document, &drafted.findings));
    }
    terminal::print(&views::of(answer)?);
    Ok(())
}
