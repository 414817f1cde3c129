//! The test file of a Butler or of a desk: a world, a timeline of what happens in it, and what is expected along the
//! way.

mod arranging;
pub mod coverage;
mod differences;
mod file;
pub mod performance;
mod story;

use crate::{
    cast::{Cast, World},
    outcomes,
    sandbox::Sandbox,
};
use butler_ast::{Format, wording::quote};
use contract::response::PassedOver;
use differences::differences;
use file::{Expected, File, Moment, Test, finding};
use mailda_base::{document::Document, error::Result};
use serde::Serialize;
use serde_json::Value;
use std::{collections::BTreeSet, path::Path};
use story::Story;

/// A Monday morning, so that a test that names no time does not depend on when it is run.
const USUAL_START: &str = "2026-01-05T10:00";

#[derive(Serialize)]
pub struct Verdict {
    pub name: String,
    pub ok: bool,
    pub failures: Vec<Failure>,
    /// Each Butler that ran, with each node that it entered.
    #[serde(skip)]
    entered: BTreeSet<(String, String)>,
}

#[derive(Serialize)]
pub struct Failure {
    /// Which entry of the timeline, from 1.
    pub entry: usize,
    pub key: String,
    pub expected: Value,
    pub found: Value,
    /// Whose run is described, if there were several Butlers.
    pub butler: Option<String>,
    pub passed_over: Vec<PassedOver>,
    /// The nodes that the run had entered, and what came of the last.
    pub path: Vec<String>,
    pub last_outcome: Option<String>,
}

/// Refuses what can be seen to be wrong without running the tests.
pub fn check(source: &str, format: Format) -> Result {
    read(&Document { source, format, malformed: finding }).map(drop)
}

fn read(document: &Document) -> Result<File> {
    let file: File = document.read()?;
    if file.tests.is_empty() {
        return Err(document.fault(&["tests"], "`tests` is empty"));
    }
    let expects_nothing =
        |moment: &Moment| moment.expect.as_ref().is_none_or(|expected| *expected == Expected::default());
    if let Some(index) = file.tests.iter().position(|test| test.timeline.iter().all(expects_nothing)) {
        let what = format!("the test {} expects nothing", quote(&file.tests[index].name));
        return Err(document.fault(&["tests", &index.to_string(), "name"], what));
    }
    Ok(file)
}

/// Runs each test in a fresh sandbox. A letter's `file` is found from `folder`, and refused if there is none.
pub fn run(cast: &Cast, tests: &str, tests_format: Format, folder: Option<&Path>) -> Result<Vec<Verdict>> {
    let document = Document { source: tests, format: tests_format, malformed: finding };
    let file = read(&document)?;
    let run = |(index, test): (usize, &Test)| {
        let index = index.to_string();
        let org = file
            .org
            .iter()
            .chain(&test.org)
            .flat_map(|(key, value)| mailda_directory::org::flatten(key, value.clone()))
            .collect();
        let world = World {
            members: [&file.members[..], &test.members].concat(),
            org,
            time_zone: test.time_zone.clone().or(file.time_zone.clone()),
            ..World::default()
        };
        let sandbox = Sandbox::new(cast, &world)?;
        let mut story = Story::new(&sandbox, folder, world.members.first());
        [&file.answers, &test.answers].into_iter().for_each(|answers| story.sandbox.script.revise(answers));
        let at = |path: &[&str], error| document.place(&[&["tests", &index], path].concat(), error);
        let start = story.sandbox.parse_time(test.at.as_deref().unwrap_or(USUAL_START));
        story.sandbox.set_time(start.map_err(|error| at(&["at"], error))?);
        let mut failures = Vec::new();
        for (position, moment) in test.timeline.iter().enumerate() {
            let told = story.happen(moment).and_then(|()| failures_of(&story, position + 1, moment));
            failures.extend(told.map_err(|error| at(&["timeline", &position.to_string()], error))?);
        }
        let runs = sandbox.runs_between(0, u64::MAX)?;
        let entered = runs.iter().flat_map(|it| it.steps.iter().map(|step| (it.run.butler.clone(), step.node.clone())));
        Ok(Verdict { name: test.name.clone(), ok: failures.is_empty(), failures, entered: entered.collect() })
    };
    file.tests.iter().enumerate().map(run).collect()
}

fn failures_of(story: &Story, entry: usize, moment: &Moment) -> Result<Vec<Failure>> {
    let Some(expected) = &moment.expect else { return Ok(Vec::new()) };
    let (outcome, runs) = story.outcome(expected.mail)?.unzip();
    let told = runs.as_deref().and_then(outcomes::telling);
    let last_outcome = told.and_then(|told| {
        told.error.as_ref().map(|error| error.what.clone()).or_else(|| told.steps.last()?.outcome.clone())
    });
    let (path, runs, passed_over) =
        outcome.clone().map(|outcome| (outcome.path, outcome.runs, outcome.passed_over)).unwrap_or_default();
    let butler = told.filter(|_| runs.len() + passed_over.len() > 1).map(|told| told.run.butler.clone());
    let failure = |(key, expected, found)| Failure {
        entry,
        key,
        expected,
        found,
        butler: butler.clone(),
        path: path.clone(),
        last_outcome: last_outcome.clone(),
        passed_over: passed_over.clone(),
    };
    Ok(differences(expected, outcome.as_ref()).into_iter().map(failure).collect())
}
