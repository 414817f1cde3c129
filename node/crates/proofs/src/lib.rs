//! Proves what a desk does: loads it for `mailda-prover`, replays each example in a sandbox, and puts the result in
//! words. It also judges whether a live Node keeps its promises.

mod description;
mod differences;
mod examples;
mod findings;
mod folder;
pub mod keeping;
mod outcomes;
mod promises;
mod replay;
mod subject;
#[cfg(test)]
mod tests;
mod words;

use contract::{
    ComparisonVerdict, PromiseVerdict, SourceFile,
    response::{Proof, parts},
};
pub use description::Description;
pub use findings::as_findings;
pub use folder::with_its_setting;
use mailda_base::error::Result;
use mailda_prover::{Prover, Questions};
use subject::Subject;

/// What to prove of a desk besides its promises.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ProveOptions {
    /// The documents of an older desk to compare it with.
    pub against: Option<Vec<SourceFile>>,
    /// The Node's time zone, such as `Europe/Berlin`. By default, UTC.
    pub time_zone: Option<String>,
}

/// Proves what a desk does for all mail: whether it keeps its promises, what never happens, and what can go wrong.
///
/// `documents` are the whole desk. It needs no Node, sends nothing and calls no service. A document with a mistake in
/// it is refused, with its findings.
pub fn prove(documents: &[SourceFile], options: &ProveOptions) -> Result<Proof> {
    let read = |files: &[SourceFile]| Subject::of_folder(files, options.time_zone.as_deref());
    let (new, old) = (read(documents)?, options.against.as_deref().map(read).transpose()?);
    let strays = folder::strays(&new);
    let mut proof = match old {
        Some(old) => prove_change(new.description, old.description)?,
        None => answer(&new, None, true),
    };
    proof.findings.splice(..0, strays);
    Ok(proof)
}

/// Proves a desk, and compares it with an older one.
pub fn prove_change(mut new: Description, mut old: Description) -> Result<Proof> {
    new.add_mailboxes_of(&old);
    old.add_mailboxes_of(&new);
    Ok(answer(&Subject::of(new)?, Some(&Subject::of(old)?), true))
}

fn answer(new: &Subject, old: Option<&Subject>, with_findings: bool) -> Proof {
    let questions = Questions { promises: &new.promises, findings: with_findings, against: None };
    let prover = Prover::new(&new.desk, questions);
    let (promises, mut findings) = promises::judge(new, prover.as_ref());
    let incomplete = match prover.filter(|_| with_findings) {
        Some(prover) => findings::find(new, &prover, &mut findings),
        None => with_findings.then(Prover::too_large),
    };
    // A case can be in fewer states where two desks must both allow it, so a comparison has a prover of its own.
    let against = old.map(|old| {
        match Prover::new(&new.desk, Questions { promises: &[], findings: false, against: Some(&old.desk) }) {
            Some(prover) => differences::compare(new, old, &prover),
            None => {
                let (verdict, why) = (ComparisonVerdict::Unknown, Some(Prover::too_large()));
                parts::DeskComparison { verdict, differences: Vec::new(), why }.into()
            }
        }
    });
    parts::Proof { promises, findings, incomplete, against }.into()
}

/// Whether every promise is proved.
pub fn keeps_its_promises(proof: &Proof) -> bool {
    proof.promises.iter().all(|promise| promise.verdict == PromiseVerdict::Proved)
}
