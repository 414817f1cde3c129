//! Handlers for documents of any kind.

use crate::{call::Call, caller::Caller, expiring, expiring::Overdue};
use butler_ast::Format;
use contract::{
    Access, DocumentKind, Handle, Request, SourceFile,
    request::{Apply, DocumentEdit, DocumentExport, DocumentHistory, DocumentList, DocumentRetire, DocumentShow},
    response::{Applied, DocumentDetail, DocumentSummary, DocumentVersion, Page},
};
use mailda_base::error::{Error, Result};
use mailda_documents::applying::{Desk, Options};
use mailda_proofs::Description;
use mailda_store::Paging;

impl Handle<Apply, Error> for Call<'_> {
    fn handle(&self, request: Apply) -> Result<Applied> {
        self.with_access::<Apply, _>(Access::Read, |_| Ok(()))?;
        self.apply::<Apply>(&request, &Desk::read(&request.documents)?)
    }
}

impl Handle<DocumentEdit, Error> for Call<'_> {
    fn handle(&self, request: DocumentEdit) -> Result<Applied> {
        self.with_access::<DocumentEdit, _>(Access::Read, |_| Ok(()))?;
        let format = request.source_format.unwrap_or(Format::Yaml);
        let file = SourceFile::new(format!("document.{}", format.as_str()), &request.source);
        let mut options = Apply::new([]);
        options.dry_run = request.dry_run;
        options.erase = request.erase;
        let mut applied = self.apply::<DocumentEdit>(&options, &Desk::read(&[file])?.into_edit())?;
        // An edit is about one document, so the others are not missing from it.
        applied.left_out.clear();
        Ok(applied)
    }
}

impl Call<'_> {
    /// The documents have been checked, and what they lead to is proved, with no transaction open.
    fn apply<R: Request>(&self, request: &Apply, desk: &Desk) -> Result<Applied> {
        let dry_run = request.dry_run || request.check;
        let options = Options { grant: request.grant, whole: request.whole, prune: request.prune, dry_run };
        let apply = |caller: &Caller| -> Result<Applied> {
            let overdue = Overdue::now(caller)?;
            let mut applied = desk.apply(caller, &caller.user, options)?;
            mailda_documents::require_rating_page(caller, applied.items.iter().map(|it| (it.kind, it.name.clone())))?;
            applied.erases = overdue.added_since(caller)?;
            Ok(applied)
        };
        if !dry_run {
            return self.keeping_promises::<R, _>(|caller| {
                let applied = apply(caller)?;
                expiring::require_agreement(&applied.erases, request.erase).map(|()| applied)
            });
        }
        let (before, (mut applied, after)) = self.within::<R, _>(|caller| {
            let rehearsed = || Ok((apply(caller)?, Description::of_node(caller)?));
            Ok((Description::of_node(caller)?, caller.rehearse(rehearsed)?))
        })?;
        applied.proof = self.prove_rehearsal(before, after)?;
        Ok(applied)
    }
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
