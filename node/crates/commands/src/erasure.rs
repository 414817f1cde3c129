//! Handlers that erase and re-encrypt. Each is many transactions.

use crate::{call::Call, caller::Caller};
use budgets::LIST_MAX_ITEMS;
use contract::{
    Access, Handle, Relation,
    request::{CaseErase, Compact, PersonErase, VaultRotate},
    response::{Compacted, Erasure, Rotated, parts},
};
use mailda_base::error::{Error, Result, no_such};
use mailda_retention::{erasure, erasure::Eraser, family::Family, person::Person, reencryption, scrub};
use mailda_store::{Tx, audit::Audited, jobs::Kind};
use runtime_ids::CaseId;
use serde_json::json;
use std::time::Duration;

fn plan(caller: &Caller, heads: &[CaseId]) -> Result<Erasure> {
    erasure::plan(caller, heads, &caller.scope(&[Relation::ContentRead], None)?)
}

impl Call<'_> {
    /// For a command that must not miss mail which has been accepted and is still on its way in.
    pub(crate) fn file_arrivals<R: contract::Request>(&self) -> Result {
        self.with_access::<R, _>(Access::Read, |_| Ok(()))?;
        self.node.host.file_even_failed_arrivals()
    }

    pub(crate) fn erase(
        &self,
        actor: &str,
        heads: &[CaseId],
        still_wants: &dyn Fn(&Tx, &Family) -> Result<bool>,
    ) -> Result<Erasure> {
        let store = &self.node.host.store;
        let mut erasure =
            Eraser { actor: Some(actor), still_wants, scrub_after: Duration::ZERO }.erase(store, heads)?;
        erasure.notes = self.finish_erasing();
        Ok(erasure)
    }

    /// Does the jobs that an erasure has left, and says what remains to be done.
    fn finish_erasing(&self) -> Vec<String> {
        let notes = scrub::at_once(&self.node.host.store);
        // A Sorter that had learned from the mail has lost its weights. If this fails, its job is still there.
        _ = self.node.host.work_on(&[Kind::Train]);
        notes
    }
}

impl Handle<PersonErase, Error> for Call<'_> {
    fn handle(&self, request: PersonErase) -> Result<Erasure> {
        self.file_arrivals::<PersonErase>()?;
        // These go first, so that none becomes a case after the cases have been listed.
        let erase_unfiled = |caller: &Caller| {
            let person = Person::at(caller, &request.address)?;
            erasure::erase_drafts(caller, &person)?;
            erasure::erase_arrivals(caller, &person, &caller.user.email)
        };
        let unfiled = if request.yes { self.within::<PersonErase, _>(erase_unfiled)? } else { 0 };
        let (actor, person, own, planned) = self.with_access::<PersonErase, _>(Access::Read, |caller| {
            let person = Person::at(caller, &request.address)?;
            let cases = person.cases(caller)?;
            let readable = caller.scope(&[Relation::ContentRead], None)?;
            let mut planned = if request.yes { erasure::nothing(true) } else { plan(caller, &cases.own)? };
            planned.customers = (planned.held == 0 && erasure::has_erasable_record(caller, &person)?).into();
            planned.examples = if request.yes { 0 } else { erasure::examples_naming(caller, &person)?.len() as u64 };
            let others = cases.copied_on.iter().take(LIST_MAX_ITEMS.size());
            planned.copied_on =
                others.map(|id| erasure::describe(caller, *id, Vec::new(), &readable)).collect::<Result<_>>()?;
            Ok((caller.user.email.clone(), person, cases.own, planned))
        })?;
        if !request.yes {
            return Ok(planned);
        }

        let store = &self.node.host.store;
        // Their name goes with their last case, so these are looked for first.
        let examples = erasure::erase_examples(store, &person)?;
        let still_wants = &|tx: &Tx, family: &Family| person.owns(tx, family);
        let mut erasure =
            Eraser { actor: Some(&actor), still_wants, scrub_after: Duration::ZERO }.erase(store, &own)?;
        erasure.customers = erasure::erase_record(store, &person, &actor)?.into();
        erasure.notes = self.finish_erasing();
        erasure.messages += unfiled;
        erasure.examples = examples;
        erasure.copied_on = planned.copied_on;
        Ok(erasure)
    }
}

impl Handle<CaseErase, Error> for Call<'_> {
    fn handle(&self, CaseErase { id, yes, .. }: CaseErase) -> Result<Erasure> {
        let (actor, head, planned) = self.with_access::<CaseErase, _>(Access::Read, |caller| {
            // To repeat an erasure is no mistake.
            if !mailda_cases::erasure::has_existed(caller, id)? {
                return Err(no_such("case", id));
            }
            let head = Family::of(caller, id)?.map_or(id, |family| family.head);
            Ok((caller.user.email.clone(), head, plan(caller, &[head])?))
        })?;
        if yes { self.erase(&actor, &[head], &|_, family| Ok(family.head == head)) } else { Ok(planned) }
    }
}

/// Every process takes the new key up at its next transaction, and so only once the database has committed to it.
impl Handle<VaultRotate, Error> for Call<'_> {
    fn handle(&self, request: VaultRotate) -> Result<Rotated> {
        let (actor, generation) = self.within::<VaultRotate, _>(|caller| {
            let generation = caller.vault.rotate(caller)?;
            caller.audit(Some(&caller.user.email), Audited::VaultRotated, &generation.to_string(), json!({}))?;
            Ok((caller.user.email.clone(), generation))
        })?;
        let store = &self.node.host.store;
        let mut rotated = parts::Rotated { generation, reencrypted: 0, notes: Vec::new() };
        if request.reencrypt {
            rotated.reencrypted = reencryption::reencrypt(store, &actor, generation)?;
            rotated.notes = scrub::at_once(store);
        }
        Ok(rotated.into())
    }
}

impl Handle<Compact, Error> for Call<'_> {
    fn handle(&self, _: Compact) -> Result<Compacted> {
        self.with_access::<Compact, _>(Access::Read, |_| Ok(()))?;
        let store = &self.node.host.store;
        scrub::finish(store, true)?;
        Ok(parts::Compacted { bytes: store.read(|tx| tx.size())? }.into())
    }
}
