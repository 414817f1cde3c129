//! What the console's pages need beside the catalogue's commands, under the same grants.

use crate::{
    call::Call,
    cases::{summary, visible},
    messages::readable,
};
use budgets::{CONSOLE_MAX_OTHER_CASES, LIST_DEFAULT_ITEMS};
use contract::{
    Access, Relation, Request, SourceFile,
    request::{Apply, CaseList},
    response::{Applied, CaseSummary, RunSummary},
};
use jiff::tz::TimeZone;
use mailda_base::{
    clock::Time,
    error::{Result, no_such},
};
use mailda_cases::Case;
use mailda_directory::{grants::Relations, mailboxes::Mailbox, settings::Settings};
use mailda_documents::applying::Desk;
use mailda_engine::{runs, runs::Run};
use mailda_mime::html::sanitized::{Looks, Sanitized};
use mailda_search::finding;
use mailda_store::Paging;
use runtime_ids::{CaseId, MessageId, RunId};

/// What stands beside a case's thread.
pub struct Surroundings {
    pub mailbox: Mailbox,
    pub held: Relations,
    pub runs: Vec<RunSummary>,
    pub other_cases: Vec<CaseSummary>,
}

impl Call<'_> {
    pub fn call<R: Request>(&self, request: R) -> Result<R::Response> {
        request.dispatch(self)
    }

    /// As they are now.
    pub fn user(&self) -> Result<contract::response::User> {
        self.within::<CaseList, _>(|caller| Ok(caller.user.clone()))
    }

    /// The time, and the Node's zone.
    pub fn clock(&self) -> Result<(Time, TimeZone)> {
        self.node.host.store.read(|tx| Ok((tx.now, Settings::load(tx)?.time_zone())))
    }

    /// The commands that `work` calls all see one state.
    pub fn at_one_moment<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.node.host.store.read(|_| work())
    }

    /// What `work` reads stays as it is until it has written. It may call only a day's casework, in this case's mailbox.
    pub fn holding<T>(&self, case: CaseId, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.node.host.store.write_shared(|tx| mailda_cases::lock(tx, &[case.as_str()]).and_then(|()| work()))
    }

    /// Likewise, for any command that is one transaction.
    pub fn holding_all<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.node.host.store.write(|_| work())
    }

    /// For an administrator.
    pub fn has_had_cases(&self) -> Result<bool> {
        self.within::<Apply, _>(|caller| mailda_cases::exists_any(caller))
    }

    pub fn case_numbered(&self, number: u64) -> Result<CaseId> {
        self.within::<CaseList, _>(|caller| Ok(crate::cases::numbered(caller, number, contract::Authority::Admin)?.id))
    }

    /// Of the mailboxes whose mail the caller may read.
    pub fn field_names(&self) -> Result<std::collections::BTreeSet<String>> {
        self.within::<CaseList, _>(|caller| {
            let (readable, all) =
                (caller.scope(&[Relation::ContentRead], None)?, mailda_directory::mailboxes::all(caller)?);
            Ok(all
                .into_iter()
                .filter(|it| readable.contains(&it.id))
                .flat_map(|it| it.profile.0.fields.into_keys())
                .collect())
        })
    }

    pub fn surroundings(&self, id: CaseId) -> Result<Surroundings> {
        self.within::<CaseList, _>(|caller| {
            let (case, may_read) = visible(caller, id, None)?;
            let mut other_cases: Vec<CaseSummary> = Vec::new();
            if let Some(address) = case.correspondent.as_ref().filter(|_| may_read) {
                let readable = caller.scope(&[Relation::ContentRead], None)?;
                for id in finding::cases_from(caller, address, readable, LIST_DEFAULT_ITEMS.value() as u32)? {
                    if id != case.id
                        && other_cases.len() < CONSOLE_MAX_OTHER_CASES.size()
                        && other_cases.iter().all(|it| it.id != id)
                    {
                        let theirs =
                            Case::find(caller, id.as_str())?.filter(|other| other.correspondent == case.correspondent);
                        other_cases.extend(theirs.map(|other| summary(other, true)));
                    }
                }
            }
            Ok(Surroundings {
                mailbox: Mailbox::named(caller, &case.mailbox)?,
                held: caller.relations(case.mailbox_id)?,
                runs: runs::newest_of_case(caller, case.id, &Paging::new(None, None)?)?
                    .into_iter()
                    .map(Run::into_summary)
                    .collect(),
                other_cases,
            })
        })
    }

    /// `None` if the caller may not see it, or it has been erased.
    pub fn case_of_run(&self, run: RunId) -> Result<Option<CaseSummary>> {
        self.within::<CaseList, _>(|caller| {
            Ok(visible(caller, Run::get(caller, run)?.case_id, None)
                .ok()
                .map(|(case, may_read)| summary(case, may_read)))
        })
    }

    pub fn formatted(&self, id: MessageId, shows_remote_images: bool) -> Result<Option<Sanitized>> {
        self.within::<CaseList, _>(|caller| {
            let message = readable(caller, id)?.ok_or_else(|| no_such("message", id))?;
            message.read(caller, |_, _, parts| Sanitized::of(parts, shows_remote_images))
        })
    }

    /// As `message.show`, with how its HTML would look.
    pub fn message_and_looks(
        &self,
        request: contract::request::MessageShow,
    ) -> Result<(contract::response::MessageDetail, Option<Looks>)> {
        self.within::<CaseList, _>(|caller| crate::messages::show_with(caller, request, Looks::of))
    }

    /// Publishes one document as a change on the Node, which the next `apply` of a folder then points out.
    pub fn edit_document(&self, file: SourceFile, is_a_trial: bool) -> Result<Applied> {
        self.with_access::<Apply, _>(Access::Read, |_| Ok(()))?;
        let (desk, mut request) = (Desk::read(&[file])?.into_edit(), Apply::new([]));
        request.dry_run = is_a_trial;
        self.within::<Apply, _>(|caller| crate::documents::apply(caller, &request, &desk))
    }
}
