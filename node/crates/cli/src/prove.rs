//! `prove`: reads a desk, and reports what has been proved of it.

use crate::{
    arguments::{Prove, ReportFormat},
    desk, files,
    invocation::{Exit, Invocation},
    proof_views, reports, saved_examples, staging, terminal,
};
use butler_ast::Finding;
use contract::{DocumentKind, SourceFile, response::Proof};
use mailda_base::error::{Error, Result, invalid};
use mailda_proofs::ProveOptions;
use mailda_simulation::cast;
use std::path::Path;

pub(crate) fn prove(invocation: &Invocation, arguments: &Prove) -> Result<Exit> {
    if arguments.save && !arguments.desk.is_dir() {
        let why = "An example is a test of a whole desk.";
        return Err(invalid("E_BAD_REQUEST", "`--save` takes a folder", why, "Name the Butler's folder."));
    }
    let documents = read(&arguments.desk)?;
    let mut options = ProveOptions::default();
    options.against = arguments.against.as_deref().map(read).transpose()?;
    options.time_zone = arguments.time_zone.clone();
    let proof = match mailda_proofs::prove(&documents, &options) {
        Err(Error::Refused(refusal))
            if !refusal.findings.is_empty() && (!invocation.json || arguments.format.is_some()) =>
        {
            let all = [documents, options.against.unwrap_or_default()].concat();
            match arguments.format {
                Some(format) => report(format, &refusal.findings),
                None => terminal::complain(&(desk::findings(&all, &refusal.findings) + "Nothing was proved.\n")),
            }
            return Ok(Exit::Refused);
        }
        proof => proof?,
    };
    match arguments.format {
        Some(format) => report(format, &mailda_proofs::as_findings(&proof, &documents)),
        None => _ = invocation.answer(&proof, || proof_views::proof(&proof, &documents))?,
    }
    if !arguments.desk.is_dir() && !invocation.json && arguments.format.is_none() {
        terminal::complain("That is one Butler by itself. Name its folder to prove the desk's promises.\n");
    }
    if arguments.save {
        terminal::complain(&saved_examples::save(&arguments.desk, &proof)?);
    }
    Ok(Exit::from_ok(mailda_proofs::keeps_its_promises(&proof) && !(arguments.strict && has_findings(&proof))))
}

fn has_findings(proof: &Proof) -> bool {
    !proof.findings.is_empty() || proof.incomplete.is_some()
}

/// Findings count bytes of the text as `apply` reads it.
fn read(path: &Path) -> Result<Vec<SourceFile>> {
    let documents = match path.is_dir() {
        true => desk::read_all(&[path.into()])?,
        false => {
            let document = files::read_document(path, None)?;
            let file = SourceFile::new(document.name, document.text);
            if let Some((kind, _)) = cast::identify(&file).filter(|(kind, _)| *kind != DocumentKind::Butler) {
                let why = "By itself it would be proved of a desk with no Butlers, which does nothing.";
                return Err(invalid("E_BAD_REQUEST", format!("that file is a {kind}"), why, "Name the desk's folder."));
            }
            mailda_proofs::with_its_setting(file, staging::sibling_documents(path))
        }
    };
    Ok(documents.into_iter().map(|file| SourceFile::new(file.name, file.text.replace("\r\n", "\n"))).collect())
}

fn report(format: ReportFormat, findings: &[Finding]) {
    let each = findings.iter().map(|finding| (finding.file.as_deref().unwrap_or_default(), finding));
    terminal::print(&match format {
        ReportFormat::Github => String::from_iter(each.map(|(file, finding)| reports::github(file, finding))),
        ReportFormat::Sarif => {
            let results = Vec::from_iter(each.map(|(file, finding)| reports::sarif_result(file, finding)));
            format!("{}\n", reports::sarif(&results))
        }
    });
}
