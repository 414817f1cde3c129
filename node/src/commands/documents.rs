//! Handlers for documents of any kind.

use super::caller::Caller;
use crate::{
    documents::{self, applying::Desk},
    error::Result,
    store::Paging,
};
use contract::{
    DocumentKind,
    request::{Apply, DocumentExport, DocumentHistory, DocumentList, DocumentRetire, DocumentShow},
    response::{Applied, DocumentDetail, DocumentSummary, DocumentVersion, Page},
};

pub(super) fn apply(caller: &Caller, request: &Apply, desk: &Desk) -> Result<Applied> {
    let (dry_run, apply) = (request.dry_run || request.check, || desk.apply(caller, &caller.user, request.grant));
    let mut applied = if dry_run { caller.rehearse(apply) } else { apply() }?;
    applied.dry_run = dry_run;
    Ok(applied)
}

fn page(caller: &Caller, kind: Option<DocumentKind>, paging: Paging) -> Result<Page<DocumentDetail>> {
    let Page { items, next, .. } = paging.slice(documents::names(caller, kind)?)?;
    Ok(Page::new(
        items.iter().map(|(kind, name)| documents::show(caller, *kind, name, None)).collect::<Result<_>>()?,
        next,
    ))
}

pub(super) fn list(caller: &Caller, request: DocumentList) -> Result<Page<DocumentSummary>> {
    let Page { items, next, .. } = page(caller, request.kind, Paging::new(request.limit, request.after)?)?;
    Ok(Page::new(items.into_iter().map(|detail| detail.document).collect(), next))
}

pub(super) fn export(caller: &Caller, request: DocumentExport) -> Result<Page<DocumentDetail>> {
    page(caller, None, Paging::new(request.limit, request.after)?)
}

pub(super) fn show(caller: &Caller, request: DocumentShow) -> Result<DocumentDetail> {
    documents::show(caller, request.kind, &request.name, request.version)
}

pub(super) fn history(caller: &Caller, request: DocumentHistory) -> Result<Page<DocumentVersion>> {
    Paging::new(request.limit, request.after)?.slice(documents::history(caller, request.kind, &request.name)?)
}

pub(super) fn retire(caller: &Caller, request: DocumentRetire) -> Result<DocumentSummary> {
    documents::retire(caller, &caller.user, request.kind, &request.name)
}
