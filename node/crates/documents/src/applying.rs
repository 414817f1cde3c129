//! `apply`: checks every file without the write lock, and then publishes all of them or none.

use crate::{
    dependents::Dependents,
    kind::{Checked, Source, Standing, title},
    of,
};
use budgets::{DOCUMENT_MAX_FILES, DOCUMENT_MAX_TOTAL_BYTES, REPORT_MAX_DIFF_MILLISECONDS};
use butler_ast::{Finding, Format, wording::quote};
use contract::{
    Change, DocumentKind, Refusal, SourceFile,
    response::{Applied, AppliedDocument, User, parts},
};
use mailda_base::error::{Error, Result, invalid};
use mailda_store::Tx;
use sha2::{Digest, Sha256};
use std::{collections::BTreeMap, path::Path};

/// Documents that are each sound, in the order that they must be published.
pub struct Desk {
    documents: BTreeMap<(DocumentKind, String), Given>,
    /// It comes from no folder, so it is not remembered as applied.
    is_an_edit: bool,
}

struct Given {
    file: String,
    source: Source,
    checked: Box<dyn Checked>,
}

/// `NAME.test.yaml`, in any letter case.
pub fn is_test_file(path: &Path) -> bool {
    Format::of_path(path).is_some()
        && path.with_extension("").extension().is_some_and(|inner| inner.eq_ignore_ascii_case("test"))
}

fn in_file(file: &str, mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.iter_mut().for_each(|finding| finding.file = Some(file.into()));
    findings
}

fn require_few(files: &[SourceFile]) -> Result {
    let bytes = files.iter().map(|file| file.text.len()).sum();
    match [(DOCUMENT_MAX_FILES, files.len(), "files"), (DOCUMENT_MAX_TOTAL_BYTES, bytes, "bytes")]
        .into_iter()
        .find(|(most, count, _)| *count > most.size())
    {
        Some((most, count, unit)) => {
            Err(Refusal::over_budget(most, format!("the desk is at least {count} {unit}"), "Apply it in parts.").into())
        }
        None => Ok(()),
    }
}

impl Desk {
    /// Its refusal has the findings of every file.
    pub fn read(files: &[SourceFile]) -> Result<Self> {
        require_few(files)?;
        let mut desk = Self { documents: BTreeMap::new(), is_an_edit: false };
        let mut findings = Vec::new();
        for file in files.iter().filter(|file| !is_test_file(Path::new(&file.name))) {
            findings.extend(
                desk.add(file).err().map(|error| in_file(&file.name, error.into_findings())).unwrap_or_default(),
            );
        }
        match (findings.is_empty(), desk.documents.is_empty()) {
            (false, _) => Err(findings.into()),
            (_, true) => Err(invalid(
                "E_BAD_REQUEST",
                "there is no document to apply",
                "Test files are skipped.",
                "Name YAML or JSON files, or a folder of them.",
            )),
            _ => Ok(desk),
        }
    }

    pub fn into_edit(self) -> Self {
        Self { is_an_edit: true, ..self }
    }

    fn add(&mut self, SourceFile { name: file, text, .. }: &SourceFile) -> Result {
        let source = Source { format: Format::of_path(Path::new(file)).unwrap_or(Format::Yaml), text: text.clone() }
            .normalized();
        let (kind, checked) = crate::read(&source)?;
        if let Some(first) = self.documents.get(&(kind, checked.name())) {
            let what = format!("{} is the {} {} too", first.file, title(kind), quote(&checked.name()));
            let refusal = invalid(
                "E_DOCUMENT_REPEATED",
                what,
                "Which of them held would depend on their order.",
                "Rename or remove one.",
            );
            return source.at(&["metadata", "name"], Err(refusal));
        }
        self.documents.insert((kind, checked.name()), Given { file: file.clone(), source, checked });
        Ok(())
    }

    pub fn apply(&self, tx: &Tx, actor: &User, grants: bool) -> Result<Applied> {
        let dependents = Dependents::now(tx)?;
        let mut plans = self
            .documents
            .iter()
            .map(|((kind, name), given)| Plan::of(tx, *kind, name, given))
            .collect::<Result<Vec<_>>>()?;
        let changing = || plans.iter().filter(|plan| plan.change != Change::Unchanged);
        for Plan { given, before, .. } in changing() {
            given.blame(before.as_ref().map_or(Ok(()), |before| given.checked.withdraw(tx, actor, &before.source)))?;
        }
        changing().try_for_each(|Plan { given, .. }| given.blame(given.checked.publish(tx, actor, &given.source)))?;
        for plan in plans.iter_mut().filter(|_| grants) {
            if plan.given.checked.grant(tx, actor)? && plan.change == Change::Unchanged {
                plan.change = Change::Changed;
            }
        }
        dependents.require_unharmed(tx)?;
        let items = plans.into_iter().map(|plan| plan.conclude(tx, self.is_an_edit)).collect::<Result<_>>()?;
        let findings =
            self.documents.values().flat_map(|given| in_file(&given.file, given.checked.warnings())).collect();
        Ok(parts::Applied { items, left_out: self.left_out(tx)?, findings, dry_run: false }.into())
    }

    fn left_out(&self, tx: &Tx) -> Result<Vec<contract::response::DocumentSummary>> {
        let mut left_out = Vec::new();
        for (kind, name) in
            crate::names(tx, None)?.into_iter().filter(|identity| !self.documents.contains_key(identity))
        {
            if last_applied(tx, kind, &name)?.is_some() {
                left_out.push(crate::show(tx, kind, &name, None)?.document);
            }
        }
        Ok(left_out)
    }
}

impl Given {
    fn blame(&self, outcome: Result) -> Result {
        outcome.map_err(|error| {
            if let Error::Refused(_) = error { in_file(&self.file, error.into_findings()).into() } else { error }
        })
    }
}

struct Plan<'a> {
    kind: DocumentKind,
    name: &'a str,
    given: &'a Given,
    before: Option<Standing>,
    change: Change,
}

fn identity(kind: DocumentKind, name: &str) -> String {
    hex::encode(Sha256::digest(format!("{kind}/{name}")))
}

fn last_applied(tx: &Tx, kind: DocumentKind, name: &str) -> Result<Option<String>> {
    tx.row("SELECT text_sha256 FROM applied WHERE identity_sha256 = $1", &[&identity(kind, name)])
}

impl<'a> Plan<'a> {
    fn of(tx: &Tx, kind: DocumentKind, name: &'a str, given: &'a Given) -> Result<Self> {
        let before = of(kind).standing(tx, name)?;
        let change = match &before {
            None => Change::Created,
            Some(before) if given.checked.differs(&given.source, &before.source) => Change::Changed,
            Some(_) => Change::Unchanged,
        };
        Ok(Self { kind, name, given, before, change })
    }

    fn conclude(self, tx: &Tx, is_an_edit: bool) -> Result<AppliedDocument> {
        let Self { kind, name, given, before, change } = &self;
        let digest = |standing: Option<&Standing>| standing.map(|standing| standing.source.sha256());
        let was_touched = last_applied(tx, *kind, name)?.is_some_and(|left| Some(left) != digest(before.as_ref()));
        if !is_an_edit {
            tx.execute(
                "INSERT INTO applied (identity_sha256, text_sha256) VALUES ($1, $2)
                 ON CONFLICT (identity_sha256) DO UPDATE SET text_sha256 = $2",
                &[&identity(*kind, name), &digest(of(*kind).standing(tx, name)?.as_ref()).unwrap_or_default()],
            )?;
        }
        let applied = parts::AppliedDocument {
            kind: *kind,
            name: name.to_string(),
            change: *change,
            changed_on_node: was_touched && *change != Change::Unchanged,
            diff: if *change == Change::Unchanged { String::new() } else { self.diff(tx)? },
            missing: given.checked.missing(tx)?,
        };
        Ok(applied.into())
    }

    /// Where the Node wrote the text that stood, both sides are written alike, so that only what they say differs.
    fn diff(&self, tx: &Tx) -> Result<String> {
        let given = &self.given.source;
        let (before, after) = match &self.before {
            None => (String::new(), given.text.clone()),
            Some(Standing { version: Some(_), source }) => (source.normalized().text, given.text.clone()),
            Some(Standing { version: None, source }) => {
                (source.text.clone(), of(self.kind).as_the_node_writes_it(tx, self.name)?)
            }
        };
        let lines =
            similar::TextDiff::configure().timeout(REPORT_MAX_DIFF_MILLISECONDS.duration()).diff_lines(&before, &after);
        Ok(lines.unified_diff().missing_newline_hint(false).to_string())
    }
}
