//! Handlers for documents of any kind.

use crate::{caller::Caller, expiring, expiring::Overdue};
use butler_ast::Format;
use contract::{
    DocumentKind, SourceFile,
    request::{Apply, DocumentEdit, DocumentExport, DocumentHistory, DocumentList, DocumentRetire, DocumentShow},
    response::{Applied, DocumentDetail, DocumentSummary, DocumentVersion, Page},
};
use mailda_base::error::Result;
use mailda_documents::applying::{Desk, Options};
use mailda_store::Paging;

pub(crate) fn apply(caller: &Caller, request: &Apply, desk: &Desk) -> Result<Applied> {
    let dry_run = request.dry_run || request.check;
    let options = Options { grant: request.grant, whole: request.whole, prune: request.prune, dry_run };
    let apply = || {
        let overdue = Overdue::now(caller)?;
        let mut applied = desk.apply(caller, &caller.user, options)?;
        applied.erases = overdue.added_since(caller)?;
        Ok(applied)
    };
    if dry_run {
        return caller.rehearse(apply);
    }
    let applied = apply()?;
    expiring::require_agreement(&applied.erases, request.erase).map(|()| applied)
}

pub(crate) fn check_edit(_: &Caller, request: &DocumentEdit) -> Result<Desk> {
    let format = request.source_format.unwrap_or(Format::Yaml);
    let file = SourceFile::new(format!("document.{}", format.as_str()), &request.source);
    Ok(Desk::read(&[file])?.into_edit())
}

/// The check reads nothing from the store, so no other writer can outdate it.
pub(crate) fn edit(caller: &Caller, request: &DocumentEdit, desk: Desk) -> Result<Option<Applied>> {
    let mut options = Apply::new([]);
    options.dry_run = request.dry_run;
    options.erase = request.erase;
    let mut applied = apply(caller, &options, &desk)?;
    // An edit is about one document, so the others are not missing from it.
    applied.left_out.clear();
    Ok(Some(applied))
}

fn page(caller: &Caller, kind: Option<DocumentKind>, paging: Paging) -> Result<Page<DocumentDetail>> {
    let Page { items, next, .. } = paging.slice(mailda_documents::names(caller, kind)?)?;
    Ok(Page::new(
        items.iter().map(|(kind, name)| mailda_documents::show(caller, *kind, name, None)).collect::<Result<_>>()?,
        next,
    ))
}

pub(crate) fn list(caller: &Caller, request: DocumentList) -> Result<Page<DocumentSummary>> {
    let Page { items, next, .. } = page(caller, request.kind, Paging::new(request.limit, request.after)?)?;
    Ok(Page::new(items.into_iter().map(|detail| detail.document).collect(), next))
}

pub(crate) fn export(caller: &Caller, request: DocumentExport) -> Result<Page<DocumentDetail>> {
    page(caller, None, Paging::new(request.limit, request.after)?)
}

pub(crate) fn show(caller: &Caller, request: DocumentShow) -> Result<DocumentDetail> {
    mailda_documents::show(caller, request.kind, &request.name, request.version)
}

pub(crate) fn history(caller: &Caller, request: DocumentHistory) -> Result<Page<DocumentVersion>> {
    Paging::new(request.limit, request.after)?.slice(mailda_documents::history(caller, request.kind, &request.name)?)
}

pub(crate) fn retire(caller: &Caller, request: DocumentRetire) -> Result<DocumentSummary> {
    mailda_documents::retire(caller, &caller.user, request.kind, &request.name)
}
