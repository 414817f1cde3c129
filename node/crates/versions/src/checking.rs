//! Checks a source before it is drafted or published. That can be slow, so it is done without the write lock.

use crate::{Source, needs::Needs};
use butler_ast::{Butler, Finding, Format, wording::quote};
use contract::response::ButlerSummary;
use mailda_base::error::{Result, conflict, invalid};
use mailda_language::Report;
use mailda_store::Tx;
use sha2::{Digest, Sha256};

/// A source that may be drafted.
pub struct Checked {
    pub butler: Butler,
    pub text: String,
    pub format: Format,
    pub warnings: Vec<Finding>,
}

impl Checked {
    pub fn new(source: &str, format: Format) -> Result<Self> {
        let text = source.strip_prefix('\u{feff}').unwrap_or(source);
        let (butler, warnings) = mailda_language::check(text, format).in_a_desk().into_result()?;
        if butler.name().contains('@') {
            return Err(invalid(
                "E_BUTLER_NAME",
                format!("the name {} has an `@`", quote(butler.name())),
                "Grants and policies name users by address and Butlers by name, and the `@` tells them apart.",
                "Change `metadata.name`.",
            ));
        }
        Ok(Self { butler, text: text.into(), format, warnings })
    }
}

/// A stored source that may be published.
pub struct Candidate {
    pub butler: ButlerSummary,
    pub source: Source,
    pub needs: Needs,
    which: String,
}

impl Candidate {
    /// `which` is as for [`crate::find_source`].
    pub fn read(tx: &Tx, name: &str, which: &str) -> Result<Self> {
        let butler = crate::butler(tx, name)?;
        let source = crate::source(tx, &butler, which)?;
        let needs = Needs::of(recheck(&butler, &source)?);
        Ok(Self { butler, source, needs, which: which.into() })
    }

    pub fn parts(&self) -> (&ButlerSummary, &Source, &Needs) {
        (&self.butler, &self.source, &self.needs)
    }

    /// Whether nobody has drafted, published or paused the Butler since this was read.
    pub fn is_current(&self, tx: &Tx) -> Result<bool> {
        let stored = crate::find_source(tx, self.butler.id, &self.which)?;
        Ok(stored.is_some_and(|stored| stored.version == self.source.version)
            && crate::butler(tx, &self.butler.name)? == self.butler)
    }
}

/// The Butler that a stored source really is, if every column beside the source agrees.
pub fn recheck(butler: &ButlerSummary, stored: &Source) -> Result<Butler> {
    let as_stored = (&*butler.name, &*stored.ast_json, &*stored.version.ast_sha256);
    let agrees = |report: &Report| {
        report.butler().is_some_and(|checked| (checked.name(), checked.canonical(), checked.ast_sha256()) == as_stored)
    };
    let mut report = mailda_language::check(&stored.text, stored.format());
    if !agrees(&report) && may_have_been_read_as_older_yaml(stored) {
        report = mailda_language::check(&stored.ast_json, Format::Json);
    }
    if !agrees(&report) || hex::encode(Sha256::digest(&stored.text)) != stored.version.source_sha256 {
        return Err(conflict(
            "E_BUTLER_DRAFT_INCOHERENT",
            format!("what is stored for {} does not agree with its source", quote(&butler.name)),
            "It was changed behind the Node's back, so the text that a reviewer reads is not the program \
             that would run.",
            "Draft it again from a source that you trust, and find out who can write to the data folder.",
        ));
    }
    let is_published = stored.version.version.is_some();
    Ok(if is_published { report.of_published() } else { report }.in_a_desk().into_result()?.0)
}

/// The first release took these characters for line ends, as YAML 1.1 does. A version that it froze keeps its program.
fn may_have_been_read_as_older_yaml(stored: &Source) -> bool {
    let is_frozen = stored.version.version.is_some();
    is_frozen && stored.format() == Format::Yaml && stored.text.contains(['\u{85}', '\u{2028}', '\u{2029}'])
}
