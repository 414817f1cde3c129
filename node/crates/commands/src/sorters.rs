//! Handlers for Sorters. Reading files, training and asking for embeddings are all done between transactions.

use crate::{call::Call, caller::Caller, cases::visible};
use base64::{Engine, engine::general_purpose::STANDARD};
use budgets::{EMBEDDING_SUGGEST_TIMEOUT_SECONDS, SEND_MAX_ATTACHMENT_BYTES, SORTER_SUGGESTIONS};
use butler_ast::wording::quote;
use contract::{
    Access, DocumentKind, Handle, Refusal, Relation, Upload,
    request::{SorterForget, SorterList, SorterShow, SorterTeach, SorterTry, TemplateSuggest},
    response::{Page, SorterDetail, SorterSummary, Sortings, Taught, Template, parts},
};
use mailda_base::error::{Error, Result, invalid, no_such};
use mailda_cases::mail::messages::Message;
use mailda_directory::mailboxes::Mailbox;
use mailda_sorting::{
    Question, files, files::File, lessons, sorting::Loaded, standing, teaching, teaching::Staged, training,
};
use mailda_store::{Paging, Tx, audit::Audited};
use mailda_versions::frozen::{self, services::Service, sorters::Sorter, templates};
use serde_json::json;

fn named(tx: &Tx, name: &str) -> Result<Sorter> {
    Sorter::live(tx, name)?.ok_or_else(|| no_such("sorter", name))
}

pub(crate) fn list(caller: &Caller, request: SorterList) -> Result<Page<SorterSummary>> {
    let all = frozen::all_live(caller, DocumentKind::Sorter)?.into_iter();
    let summaries = all.map(|sorter| Ok(standing::of(caller, sorter)?.sorter)).collect::<Result<_>>()?;
    Paging::new(request.limit, request.after)?.slice(summaries)
}

pub(crate) fn show(caller: &Caller, request: SorterShow) -> Result<SorterDetail> {
    standing::of(caller, named(caller, &request.name)?)
}

fn decode(uploads: Vec<Upload>) -> Result<Vec<File>> {
    let bad_request = |what, fix| invalid("E_BAD_REQUEST", what, "The questions are read from files.", fix);
    if uploads.is_empty() {
        return Err(bad_request("no file is given".into(), "Give at least one."));
    }
    let decoded = |Upload { filename, content_base64, .. }: Upload| match STANDARD.decode(content_base64) {
        Ok(bytes) => Ok(File { name: filename, bytes }),
        Err(fault) => Err(bad_request(format!("{} is not in base 64: {fault}", quote(&filename)), "Encode it so.")),
    };
    let files: Vec<File> = uploads.into_iter().map(decoded).collect::<Result<_>>()?;
    // A channel stops reading files at the limit of a send's.
    if files.iter().map(|file| file.bytes.len()).sum::<usize>() > SEND_MAX_ATTACHMENT_BYTES.size() {
        return Err(Refusal::over_budget(SEND_MAX_ATTACHMENT_BYTES, "the files are too large", "Split them.").into());
    }
    Ok(files)
}

fn audit(caller: &Caller, action: Audited, name: &str, examples: usize) -> Result {
    caller.audit(Some(&caller.user.email), action, name, json!({"examples": examples}))
}

impl Call<'_> {
    fn train(&self, name: &str, changed: usize) -> Result<Taught> {
        let store = &self.node.host.store;
        training::finish(store, name)?;
        let detail = store.read(|tx| standing::of(tx, named(tx, name)?))?;
        Ok(parts::Taught { changed: changed as u64, detail }.into())
    }

    /// Says how many of them are new.
    fn store_examples(&self, name: &str, uploads: Vec<Upload>) -> Result<usize> {
        let store = &self.node.host.store;
        let sorter = self.with_access::<SorterTeach, _>(Access::Read, |caller| named(caller, name))?;
        let examples = files::examples_in(&decode(uploads)?, &sorter)?;
        loop {
            let staged = Staged::new(store, &sorter, &examples)?;
            let count = store.write_shared(|tx| {
                let caller = self.caller::<SorterTeach>(tx)?;
                named(tx, name)?;
                let count = staged.put_to_use(tx)?;
                count.map_or(Ok(()), |count| audit(&caller, Audited::SorterTaught, name, count)).map(|()| count)
            })?;
            if let Some(count) = count {
                return Ok(count);
            }
        }
    }
}

impl Handle<SorterTeach, Error> for Call<'_> {
    fn handle(&self, SorterTeach { name, files, .. }: SorterTeach) -> Result<Taught> {
        self.train(&name, self.store_examples(&name, files)?)
    }
}

impl Handle<SorterForget, Error> for Call<'_> {
    fn handle(&self, SorterForget { name, .. }: SorterForget) -> Result<Taught> {
        let count = self.node.host.store.write_shared(|tx| {
            let caller = self.caller::<SorterForget>(tx)?;
            let sorter = named(tx, &name)?;
            mailda_retention::scrub_by(tx, tx.now)?;
            let count = teaching::forget(tx, &sorter)?;
            audit(&caller, Audited::SorterForgot, &name, count).map(|()| count)
        })?;
        self.train(&name, count)
    }
}

impl Handle<SorterTry, Error> for Call<'_> {
    fn handle(&self, SorterTry { name, files, .. }: SorterTry) -> Result<Sortings> {
        let host = &self.node.host;
        let loaded = self.within::<SorterTry, _>(|tx| Loaded::new(tx, &host.programs.sorters, named(tx, &name)?))?;
        let batch = loaded.sort(&host.store, &files::questions_in(&decode(files)?)?, None)?;
        let items = batch.items.iter().map(|it| parts::Sorting { guess: it.guess(), choice: it.choice() }.into());
        Ok(parts::Sortings { items: items.collect(), fault: batch.fault.map(|refusal| refusal.what) }.into())
    }
}

impl Handle<TemplateSuggest, Error> for Call<'_> {
    fn handle(&self, request: TemplateSuggest) -> Result<Page<Template>> {
        let store = &self.node.host.store;
        let (mailbox, sorters, question) = self.within::<TemplateSuggest, _>(|caller| to_suggest(caller, &request))?;
        let mut ranked = Vec::new();
        for sorter in sorters {
            let batch = sorter.sort(store, question.as_slice(), Some(EMBEDDING_SUGGEST_TIMEOUT_SECONDS.duration()))?;
            ranked.extend(batch.items.into_iter().flat_map(|sorted| sorted.ranking.into_iter().enumerate()));
        }
        // Several Sorters take turns, since their scores cannot be compared.
        ranked.sort_by_key(|(rank, _)| *rank);
        store.read(|tx| {
            let mut items: Vec<Template> = Vec::new();
            for (_, name) in ranked {
                if items.len() < SORTER_SUGGESTIONS.size() && items.iter().all(|item| item.name != name) {
                    let params = templates::usable(tx, &name, &mailbox)?.params;
                    items.push(parts::Template { name, mailboxes: vec![mailbox.address.clone()], params }.into());
                }
            }
            Ok(Page::new(items, None))
        })
    }
}

/// The case's mailbox, its Sorters that pick Templates, and what the requester has last asked.
fn to_suggest(caller: &Caller, request: &TemplateSuggest) -> Result<(Mailbox, Vec<Loaded>, Option<Question>)> {
    let (case, _) = visible(caller, request.case_id, Some(Relation::ContentRead))?;
    let mailbox = Mailbox::named(caller, &case.mailbox)?;
    let sorters = Sorter::all_for(caller, &mailbox)?.into_iter().filter(|sorter| !sorter.templates.is_empty());
    let load = |sorter| Loaded::new(caller, &caller.node.host.programs.sorters, sorter);
    let sorters: Vec<Loaded> = sorters.map(load).collect::<Result<_>>()?;
    let newest = if sorters.is_empty() { None } else { case.newest_of_requester(caller)? };
    let question = newest.map(|id| lessons::question_in(caller, case.id, &Message::get(caller, id)?)).transpose()?;
    Ok((mailbox, sorters, question))
}
