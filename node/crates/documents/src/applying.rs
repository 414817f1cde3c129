//! `apply`: checks every file without the write lock, and then publishes all of them or none.

use crate::{
    applied, deleted,
    deleted::Deleted,
    dependents::Dependents,
    kind::{Checked, CurrentDocument, Source, title},
    mailboxes, of,
};
use budgets::{DOCUMENT_MAX_FILES, DOCUMENT_MAX_TOTAL_BYTES, REPORT_MAX_DIFF_MILLISECONDS};
use butler_ast::{Finding, Format, wording::quote};
use contract::{
    Change, DocumentKind, Refusal, SourceFile,
    response::{Applied, AppliedDocument, User, parts},
};
use mailda_base::error::{Error, Result, invalid};
use mailda_store::Tx;
use std::{collections::BTreeMap, path::Path};

/// Documents that are each sound, in the order that they must be published.
pub struct Desk {
    pub(crate) documents: BTreeMap<(DocumentKind, String), Given>,
    /// It comes from no folder, so it is not remembered as applied.
    is_an_edit: bool,
}

pub(crate) struct Given {
    file: String,
    /// How many folders below the desk's its file is, if a folder was named.
    pub(crate) depth: Option<u32>,
    pub(crate) source: Source,
    pub(crate) checked: Box<dyn Checked>,
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// Gives each Butler the capabilities that it declares.
    pub grant: bool,
    /// The documents are the whole desk, so any other that was applied before has been deleted.
    pub whole: bool,
    /// Retires what has been deleted.
    pub prune: bool,
    /// The caller will undo it all, so a missing grant or secret is listed and not refused.
    pub dry_run: bool,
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

    fn add(&mut self, SourceFile { name: file, text, depth, .. }: &SourceFile) -> Result {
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
        self.documents.insert((kind, checked.name()), Given { file: file.clone(), depth: *depth, source, checked });
        Ok(())
    }

    pub fn apply(&self, tx: &Tx, actor: &User, options: Options) -> Result<Applied> {
        let deleted = Deleted::find(tx, self, options)?;
        let to_retire = if options.prune { &deleted.documents[..] } else { &[] };
        let leaving = Vec::from_iter(to_retire.iter().filter(|it| it.kind == DocumentKind::Butler).map(|it| &*it.name));
        check_each(self.documents.values(), |given| given.checked.require_none_of(&leaving, &given.source))?;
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
        // Values go first, since another document may take over their keys. The rest go last, so that no moment is
        // without a policy that was only renamed.
        let (values, others): (Vec<_>, Vec<_>) = to_retire.iter().partition(|it| it.kind == DocumentKind::Values);
        values.into_iter().try_for_each(|document| deleted::retire(tx, actor, document))?;
        let publish = |Plan { given, .. }: &Plan| given.blame(given.checked.publish(tx, actor, &given.source));
        mailboxes::freeing_leavers_cases(tx, actor, || changing().try_for_each(publish))?;
        others.into_iter().rev().try_for_each(|document| deleted::retire(tx, actor, document))?;
        require_distinct_names(tx, &plans)?;
        for plan in plans.iter_mut().filter(|_| options.grant) {
            if plan.given.checked.grant(tx, actor)? && plan.change == Change::Unchanged {
                plan.change = Change::Changed;
            }
        }
        dependents.require_unharmed(tx)?;
        let items = plans.into_iter().map(|plan| plan.conclude(tx, self.is_an_edit)).collect::<Result<_>>()?;
        let findings =
            self.documents.values().flat_map(|given| in_file(&given.file, given.checked.warnings())).collect();
        let Options { prune: pruned, dry_run, .. } = options;
        let left_out = deleted::left_out(tx, self)?;
        deleted.note_folder(tx, self)?;
        let deleted = deleted.documents;
        Ok(parts::Applied { items, left_out, deleted, pruned, erases: Vec::new(), findings, proof: None, dry_run }
            .into())
    }
}

/// It is asked once what was deleted has been retired, so that a document can be renamed to other letter case.
fn require_distinct_names(tx: &Tx, plans: &[Plan]) -> Result {
    for of_a_kind in plans.chunk_by(|one, next| one.kind == next.kind) {
        let in_use = of(of_a_kind[0].kind).names(tx)?;
        for Plan { kind, name, given, .. } in of_a_kind.iter().filter(|plan| plan.change == Change::Created) {
            given
                .blame(given.source.at(&["metadata", "name"], crate::frozen::require_distinct(*kind, name, &in_use)))?;
        }
    }
    Ok(())
}

/// Its refusal has the findings of every document that is refused.
pub(crate) fn check_each<'a>(
    documents: impl IntoIterator<Item = &'a Given>,
    check: impl Fn(&Given) -> Result,
) -> Result {
    let mut findings = Vec::new();
    for given in documents {
        match given.blame(check(given)) {
            Err(refused @ Error::Refused(_)) => findings.extend(refused.into_findings()),
            outcome => outcome?,
        }
    }
    if findings.is_empty() { Ok(()) } else { Err(findings.into()) }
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
    before: Option<CurrentDocument>,
    change: Change,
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
        let digest = |standing: Option<&CurrentDocument>| standing.map(|standing| standing.source.sha256());
        let record = applied::find(tx, *kind, name)?;
        let was_touched = record.is_some_and(|record| Some(record.text_sha256) != digest(before.as_ref()));
        if !is_an_edit {
            applied::note_text(tx, *kind, name, &digest(of(*kind).standing(tx, name)?.as_ref()).unwrap_or_default())?;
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
            Some(CurrentDocument { version: Some(_), source }) => (source.normalized().text, given.text.clone()),
            Some(CurrentDocument { version: None, source }) => {
                (source.text.clone(), of(self.kind).as_the_node_writes_it(tx, self.name)?)
            }
        };
        let lines =
            similar::TextDiff::configure().timeout(REPORT_MAX_DIFF_MILLISECONDS.duration()).diff_lines(&before, &after);
        Ok(lines.unified_diff().missing_newline_hint(false).to_string())
    }
}
