//! `simulate`: one message gets its trace and its reply, and many get a summary.

use super::{
    arguments::Simulate,
    check,
    files::{self, Document},
    invocation::{Exit, Invocation},
    mail_files,
    reports::Checked,
    terminal::{self, block, bold, counted, safe},
    views,
};
use crate::{
    clock::Time,
    error::{Result, invalid},
    language,
    mail::reading::Mail,
    simulation::{
        outcomes::{Summary, act_alike, in_words},
        sandbox::{Sandbox, World},
    },
};
use butler_ast::{Format, wording::quote};
use contract::response::{Outcome, RunDetail, Tally};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use std::{path::PathBuf, time::SystemTime};

#[derive(Serialize)]
struct Tried {
    source: String,
    subject: String,
    outcome: Option<Outcome>,
    /// What the other Butler did, if it acted differently.
    against: Option<Outcome>,
}

#[derive(Serialize)]
struct Simulation<'a> {
    check: Checked<'a>,
    messages: Vec<Tried>,
    /// Messages that a Node would not have taken.
    skipped: Vec<String>,
    summary: Vec<Tally>,
    /// The explanation, if there was one message.
    run: Option<RunDetail>,
}

pub(super) fn simulate(invocation: &Invocation, arguments: &Simulate) -> Result<Exit> {
    require_mail(&arguments.mail)?;
    let world = world(arguments)?;
    let mut butlers = Vec::new();
    let against = arguments.against.iter().map(|path| Document::read(path, None));
    for document in [arguments.butler.read()].into_iter().chain(against) {
        let document = document?;
        let report = language::check(&document.text, document.format);
        if !report.is_ok() {
            return check::refuse_document(invocation, &document, report.findings().to_vec());
        }
        butlers.push((Sandbox::new(&document.text, document.format, &world)?, document, report));
    }
    let ((sandbox, document, report), other) = (&butlers[0], butlers.get(1));
    let mut simulation = Simulation {
        check: Checked::new(&document.name, report),
        messages: Vec::new(),
        skipped: Vec::new(),
        summary: Vec::new(),
        run: None,
    };
    play(arguments, sandbox, other.map(|other| &other.0), &mut simulation)?;

    let verdict = || check::verdict(document, report) + "\n";
    invocation.answer(&simulation, || match (&simulation.run, &simulation.messages[..], other) {
        (Some(run), [only], None) => verdict() + &one(only, run),
        _ => verdict() + &many(&simulation, other.map(|other| [&*document.name, &*other.1.name])),
    })
}

/// Any bytes can be read as mail, so a document given in its place would get a run and no complaint.
fn require_mail(paths: &[PathBuf]) -> Result {
    let is_document = |path: &&PathBuf| Format::of_path(path).is_some() && !path.is_dir() && !mail_files::is_mail(path);
    let Some(path) = paths.iter().find(is_document) else { return Ok(()) };
    Err(invalid(
        "E_BAD_REQUEST",
        format!("{} is named as mail, and is a YAML or JSON file", path.display()),
        "`simulate` takes one Butler, and then the mail to try it on.",
        "Name the Butler first. To compare two, write `mailda simulate NEW.yaml --against OLD.yaml MAIL`.",
    ))
}

fn world(arguments: &Simulate) -> Result<World> {
    let value = |pair: &String| {
        let what = format!("{} has no `=`", quote(pair));
        let (key, text) = pair.split_once('=').ok_or_else(|| {
            invalid(
                "E_BAD_REQUEST",
                what,
                "`--set` gives a key its value.",
                "Write `--set rota.on_call=ana@example.com`.",
            )
        })?;
        Ok((key.into(), serde_json::from_str(text).unwrap_or_else(|_| text.into())))
    };
    let org = arguments.org_values.iter().map(value).collect::<Result<_>>()?;
    Ok(World { members: arguments.members.clone(), org, time_zone: arguments.time_zone.clone(), mailboxes: Vec::new() })
}

fn play(arguments: &Simulate, sandbox: &Sandbox, other: Option<&Sandbox>, simulation: &mut Simulation) -> Result {
    let (given, at) = (&arguments.mail, arguments.at.as_deref().map(|text| sandbox.parse_time(text)).transpose()?);
    let paths =
        given.iter().map(|path| mail_files::walk(path, mail_files::is_mail)).collect::<Result<Vec<_>>>()?.concat();
    if paths.is_empty() {
        return Err(files::unreadable(&given[0], "it holds no `.eml` file, `.mbox` file or Maildir"));
    }
    let progress = ProgressBar::new(paths.iter().filter_map(|path| Some(path.metadata().ok()?.len())).sum());
    progress.set_style(
        ProgressStyle::with_template("{wide_bar} {percent}% {eta}").unwrap_or_else(|_| ProgressStyle::default_bar()),
    );
    let mut summary = Summary::default();
    for path in &paths {
        mail_files::each_message(path, |source, raw| {
            progress.inc(raw.len() as u64);
            let mail = match Mail::read(arguments.from.as_deref(), raw) {
                Ok(mail) => mail,
                Err(error) => {
                    simulation.skipped.push(format!("{source}: {error}"));
                    return Ok(());
                }
            };
            let time = at.or(mail.date).unwrap_or_else(|| Time::from(SystemTime::now()));
            let run = sandbox.play(&mail, time)?;
            let outcome = run.map(|run| sandbox.outcome(run)).transpose()?;
            let against = other
                .map(|other| other.play(&mail, time)?.map(|run| other.outcome(run)).transpose())
                .transpose()?
                .flatten();
            simulation.run =
                run.filter(|_| simulation.messages.is_empty()).map(|run| sandbox.explain(run)).transpose()?;
            summary.add(outcome.as_ref());
            let against = against.filter(|against| !act_alike(outcome.as_ref(), Some(against)));
            simulation.messages.push(Tried { source, subject: mail.subject, outcome, against });
            Ok(())
        })?;
    }
    progress.finish_and_clear();
    simulation.summary = summary.into_tallies();
    Ok(())
}

fn one(tried: &Tried, run: &RunDetail) -> String {
    let mut out =
        format!("{} {}\n{}", bold("Path"), terminal::dim(&format!("of {}", quote(&tried.subject))), views::trace(run));
    let Some(outcome) = &tried.outcome else { return out };
    let holder = outcome.assignee.as_ref().map(|holder| format!(" by {}", safe(holder))).unwrap_or_default();
    out += &format!("\n{} {}{holder}\n", bold("Case"), outcome.case_state);
    for reply in &outcome.replies {
        let (to, subject) = (safe(&reply.to.join(", ")), safe(&reply.subject));
        out += &format!("\n{} to {to}\n  Subject: {subject}\n\n{}", bold("Reply"), block(&reply.body, "  "));
    }
    out
}

fn many(simulation: &Simulation, names: Option<[&str; 2]>) -> String {
    let mut out = views::summary(simulation.messages.len(), &simulation.summary);
    out.extend(simulation.skipped.iter().map(|why| format!("Skipped {}\n", safe(why))));
    let went_wrong =
        |tried: &&Tried| tried.outcome.as_ref().is_some_and(|outcome| outcome.state == contract::RunState::Failed);
    if let Some(tried) = simulation.messages.iter().find(went_wrong) {
        out += &format!(
            "\nThe first to fail was {} ({}). Simulate it alone to see why.\n",
            safe(&tried.source),
            safe(&in_words(tried.outcome.as_ref()))
        );
    }
    if let Some([ours, theirs]) = names {
        let differing: Vec<_> = simulation.messages.iter().filter(|tried| tried.against.is_some()).collect();
        out += &format!("\nThey act differently on {}.\n", counted(differing.len(), "message"));
        for tried in differing {
            out += &views::difference(
                &tried.source,
                &tried.subject,
                [(theirs, tried.against.as_ref()), (ours, tried.outcome.as_ref())],
            );
        }
    }
    out
}
