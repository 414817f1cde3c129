//! `simulate`: one message gets its trace and its reply, and many get a summary.

use crate::{
    arguments::Simulate,
    check, files,
    invocation::{Exit, Invocation},
    mail_files,
    reports::Checked,
    run_views,
    staging::Staged,
    terminal,
    terminal::{block, bold, counted, safe},
};
use butler_ast::{Format, v2::Event, wording::quote};
use contract::response::{Outcome, RunDetail, RunSummary, Tally};
use indicatif::{ProgressBar, ProgressStyle};
use mailda_base::{
    clock::Time,
    error::{Result, invalid},
};
use mailda_simulation::{
    cast::World,
    outcomes,
    outcomes::{Summary, act_alike, in_words},
    sandbox,
    sandbox::Sandbox,
};
use serde::Serialize;
use std::{ffi::OsString, path::PathBuf, time::SystemTime};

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
    /// `None` for a folder.
    check: Option<Checked<'a>>,
    messages: Vec<Tried>,
    /// Messages that a Node would not have taken.
    skipped: Vec<String>,
    summary: Vec<Tally>,
    /// The explanation, if there was one message.
    run: Option<RunDetail>,
    /// The same for each Butler that ran on it.
    runs: Vec<RunDetail>,
    /// What models spent.
    tokens: u64,
}

pub(crate) fn simulate(invocation: &Invocation, arguments: &Simulate) -> Result<Exit> {
    require_mail(&arguments.mail)?;
    let world = world(arguments)?;
    let mut sides = Vec::new();
    for (path, format) in [(&arguments.butler.file, arguments.butler.notation.source_format)]
        .into_iter()
        .chain(arguments.against.iter().map(|path| (path, None)))
    {
        let staged = Staged::read(path, format)?;
        match staged.cast().and_then(|cast| Sandbox::new(&cast, &world)) {
            Ok(sandbox) => sides.push((sandbox, staged)),
            Err(error) => {
                let Some(findings) = staged.findings(&error).filter(|_| !invocation.json) else { return Err(error) };
                terminal::complain(&findings);
                return Ok(Exit::Refused);
            }
        }
    }
    let (sandbox, staged) = &sides[0];
    let other = sides.get(1);
    let checked = staged
        .butler
        .as_ref()
        .map(|document| (document, mailda_language::check(&document.text, document.format).in_a_desk()));
    let mut simulation = Simulation {
        check: checked.as_ref().map(|(document, report)| Checked::new(&document.name, report)),
        messages: Vec::new(),
        skipped: Vec::new(),
        summary: Vec::new(),
        run: None,
        runs: Vec::new(),
        tokens: 0,
    };
    simulate_each_message(arguments, sandbox, other.map(|other| &other.0), &mut simulation)?;
    simulation.tokens = sides.iter().map(|(sandbox, _)| sandbox.tokens_spent()).sum::<Result<_>>()?;
    let verdict =
        || checked.as_ref().map(|(document, report)| check::verdict(document, report) + "\n").unwrap_or_default();
    invocation.answer(&simulation, || {
        let results = match (&simulation.messages[..], other) {
            ([Tried { subject, outcome: Some(outcome), .. }], None) => one(subject, outcome, &simulation.runs),
            _ => many(&simulation, other.map(|other| [&*staged.name, &*other.1.name])),
        };
        verdict() + &results + &run_views::tokens(simulation.tokens)
    })
}

/// Any bytes can be read as mail, so a document given in its place would get a run and no complaint.
fn require_mail(paths: &[PathBuf]) -> Result {
    let is_document = |path: &&PathBuf| Format::of_path(path).is_some() && !path.is_dir() && !mail_files::is_mail(path);
    let Some(path) = paths.iter().find(is_document) else { return Ok(()) };
    Err(invalid(
        "E_BAD_REQUEST",
        format!("{} is named as mail, and is a YAML or JSON file", path.display()),
        "`simulate` takes one Butler or one folder, and then the mail to try it on.",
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
    let secret = |(name, value): (OsString, OsString)| {
        Some((name.to_str()?.strip_prefix("MAILDA_SECRET_")?.into(), value.into_string().ok()?))
    };
    let live = arguments.live.then(|| std::env::vars_os().filter_map(secret).collect());
    Ok(World {
        members: arguments.members.clone(),
        org,
        time_zone: arguments.time_zone.clone(),
        mailboxes: Vec::new(),
        live,
    })
}

fn simulate_each_message(
    arguments: &Simulate,
    sandbox: &Sandbox,
    other: Option<&Sandbox>,
    simulation: &mut Simulation,
) -> Result {
    let given = &arguments.mail;
    let at = arguments.at.as_deref().map(|text| sandbox.parse_time(text)).transpose()?;
    let paths =
        given.iter().map(|path| crate::files::walk(path, mail_files::is_mail)).collect::<Result<Vec<_>>>()?.concat();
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
            let mail = match sandbox::as_delivered(arguments.from.as_deref(), raw) {
                Ok(mail) => mail,
                Err(error) => {
                    simulation.skipped.push(format!("{source}: {error}"));
                    return Ok(());
                }
            };
            let time = at.or(mail.date).unwrap_or_else(|| Time::from(SystemTime::now()));
            let (outcome, runs) = sandbox.try_on(&mail, time)?.unzip();
            let against =
                other.map(|other| other.try_on(&mail, time)).transpose()?.flatten().map(|(outcome, _)| outcome);
            simulation.runs = runs.filter(|_| simulation.messages.is_empty()).unwrap_or_default();
            simulation.run = outcomes::telling(&simulation.runs).cloned();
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

fn one(subject: &str, outcome: &Outcome, runs: &[RunDetail]) -> String {
    let has_several = runs.len() + outcome.passed_over.len() > 1;
    let path = |detail: &RunDetail| {
        let RunSummary { butler, trigger, created_at, .. } = &detail.run;
        let whose = if has_several || trigger != Event::MailReceived.as_str() {
            format!("of {butler}, on `{trigger}` at {created_at}")
        } else {
            format!("of {}", quote(subject))
        };
        format!("{} {}\n{}\n", bold("Path"), terminal::dim(&whose), run_views::trace(detail))
    };
    let mut out = String::from_iter(runs.iter().map(path));
    out.extend(
        outcome
            .passed_over
            .iter()
            .map(|it| format!("{} {}, because {}\n", bold("No run of"), safe(&it.butler), safe(&it.why))),
    );
    if runs.is_empty() && outcome.passed_over.is_empty() {
        out += "Arriving mail starts no run. A test file can act on the case as a person would.\n";
    }
    let holder = outcome.assignee.as_ref().map(|holder| format!(" by {}", safe(holder))).unwrap_or_default();
    out +=
        &format!("{}{} {}{holder}\n", if out.ends_with("\n\n") { "" } else { "\n" }, bold("Case"), outcome.case_state);
    out.extend(
        run_views::facts(outcome, has_several)
            .map(|(name, value)| format!("  {}: {}", safe(name), block(&value, "    ").trim_start())),
    );
    for (noun, reply) in [("Reply", &outcome.replies), ("Forward", &outcome.forwards)]
        .into_iter()
        .flat_map(|(noun, letters)| letters.iter().map(move |letter| (noun, letter)))
    {
        let to = safe(&[&reply.to[..], &reply.cc].concat().join(", "));
        let subject = safe(&reply.subject);
        let fate = match (&reply.stopped_by, reply.unattended) {
            (Some(reason), _) => format!(", stopped: {reason}"),
            (None, true) => ", unattended".into(),
            (None, false) if has_several => ", once a person releases it".into(),
            (None, false) => String::new(),
        };
        let whose = if has_several { format!(" of {}", safe(&reply.butler)) } else { String::new() };
        out += &format!("\n{}{whose} to {to}{fate}\n  Subject: {subject}\n\n{}", bold(noun), block(&reply.body, "  "));
    }
    out
}

fn many(simulation: &Simulation, names: Option<[&str; 2]>) -> String {
    let mut out = run_views::summary(simulation.messages.len(), &simulation.summary);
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
            out += &run_views::difference(
                &tried.source,
                &tried.subject,
                [(theirs, tried.against.as_ref()), (ours, tried.outcome.as_ref())],
            );
        }
    }
    out
}
