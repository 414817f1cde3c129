//! Handlers for documents of any kind.

use crate::caller::Caller;
use contract::{
    DocumentKind,
    request::{Apply, DocumentExport, DocumentHistory, DocumentList, DocumentRetire, DocumentShow},
    response::{Applied, DocumentDetail, DocumentSummary, DocumentVersion, Page},
};
use mailda_base::error::Result;
use mailda_documents::applying::Desk;
use mailda_store::Paging;

pub(crate) fn apply(caller: &Caller, request: &Apply, desk: &Desk) -> Result<Applied> {
    let (dry_run, apply) = (request.dry_run || request.check, || desk.apply(caller, &caller.user, request.grant));
    let mut applied = if dry_run { caller.rehearse(apply) } else { apply() }?;
    applied.dry_run = dry_run;
    Ok(applied)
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
