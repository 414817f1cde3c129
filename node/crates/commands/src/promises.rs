//! A Node keeps its promises: a change to its desk is proved before it is committed, and outside the write lock.

use crate::{call::Call, caller::Caller};
use contract::{
    Access, Handle, Request,
    request::{Apply, ButlerProve, PromiseList},
    response::{Page, PromiseStanding, Proof, parts},
};
use mailda_base::error::{Error, Result};
use mailda_proofs::{Description, keeping, keeping::Judgement};
use mailda_store::Paging;
use mailda_versions::{DRAFT, checking, standings};
use std::cell::Cell;

thread_local! {
    /// Whether the command in hand is a part of a larger change, which is proved as a whole.
    static IS_A_PART: Cell<bool> = const { Cell::new(false) };
}

fn in_parts<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_A_PART.set(self.0);
        }
    }
    let _restore = Restore(IS_A_PART.replace(true));
    work()
}

impl Call<'_> {
    /// Runs an administrator's commands in one transaction, unless together they would break a promise. `work` may be
    /// run more than once, and only its last run is kept.
    #[doc(hidden)]
    pub fn change_the_desk<T>(&self, work: impl Fn() -> Result<T>) -> Result<T> {
        self.keeping_promises::<Apply, _>(|_| in_parts(&work))
    }

    /// The same, for commands that must work whatever was promised. Also gives the promises that do not hold then.
    #[doc(hidden)]
    pub fn change_the_desk_at_once<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(T, Vec<String>)> {
        self.despite_promises::<Apply, _>(|_| in_parts(work))
    }

    /// Runs an administrator's commands and undoes them. Gives what they gave, and what would be proved of the desk
    /// afterwards, broken promises included. There is no proof of a desk whose live versions cannot be read.
    #[doc(hidden)]
    pub fn rehearse_a_change<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(T, Option<Proof>)> {
        let (before, (outcome, after)) = self.within::<Apply, _>(|caller| {
            let rehearsed = || Ok((in_parts(work)?, Description::of_node(caller)?));
            Ok((Description::of_node(caller)?, caller.rehearse(rehearsed)?))
        })?;
        Ok((outcome, mailda_proofs::prove_change(after.as_intended(), before.as_intended()).ok()))
    }

    /// Refuses a change that would break a promise. The change is made and undone to see what it leads to, and is made
    /// again once that has been proved. If another writer has changed the desk meanwhile, it starts over.
    pub(crate) fn keeping_promises<R: Request, T>(&self, change: impl Fn(&Caller) -> Result<T>) -> Result<T> {
        if IS_A_PART.get() {
            return self.within::<R, _>(change);
        }
        let mut judgement: Option<Judgement> = None;
        loop {
            let mut unjudged = None;
            let changed = self.within::<R, _>(|caller| {
                let response = change(caller)?;
                let Some(desk) = keeping::unjudged(caller)? else { return Ok(response) };
                let Some(judgement) = judgement.as_ref().filter(|judgement| judgement.is_of(&desk)) else {
                    unjudged = Some(desk);
                    return Err(Error::failed("changing the desk", "it has yet to be proved"));
                };
                judgement.require_kept(caller)?;
                judgement.store(caller).map(|()| response)
            });
            match unjudged {
                Some(desk) => judgement = Some(keeping::judge(desk)?),
                None => return changed,
            }
        }
    }

    /// For a change that must always work, and at once. No promise is relied on until the desk has been proved again.
    /// Gives the promises that do not hold then.
    pub(crate) fn despite_promises<R: Request, T>(
        &self,
        change: impl FnOnce(&Caller) -> Result<T>,
    ) -> Result<(T, Vec<String>)> {
        if IS_A_PART.get() {
            return Ok((self.within::<R, _>(change)?, Vec::new()));
        }
        let store = &self.node.host.store;
        let (response, mut unjudged) = self.within::<R, _>(|caller| {
            let response = change(caller)?;
            // A desk that cannot even be read must not stand in the way.
            let unjudged = keeping::unjudged(caller);
            if !matches!(unjudged, Ok(None)) {
                keeping::suspend(caller)?;
            }
            Ok((response, unjudged.unwrap_or_default()))
        })?;
        while let Some(judgement) = unjudged.take().and_then(|desk| keeping::judge(desk).ok()) {
            unjudged = store.write(|tx| match keeping::unjudged(tx)? {
                Some(desk) if judgement.is_of(&desk) => judgement.store(tx).map(|()| None),
                newer => Ok(newer),
            })?;
        }
        Ok((response, store.read(keeping::broken)?))
    }

    /// What a change would do for all mail. It is refused if making it would be. There is no proof of a change that
    /// changes nothing, or of one to a desk whose live versions cannot be read.
    pub(crate) fn prove_rehearsal(&self, before: Description, after: Description) -> Result<Option<Proof>> {
        if before.sha256() == after.sha256() {
            return Ok(None);
        }
        if after.has_promises() {
            let judgement = keeping::judge(after.clone())?;
            self.node.host.store.read(|tx| judgement.require_kept(tx))?;
        }
        Ok(mailda_proofs::prove_change(after.as_intended(), before.as_intended()).ok())
    }
}

impl Handle<ButlerProve, Error> for Call<'_> {
    fn handle(&self, request: ButlerProve) -> Result<Proof> {
        let (live, with_draft) = self.with_access::<ButlerProve, _>(Access::Read, |caller| {
            let butler = mailda_versions::butler(caller, &request.name)?;
            let draft = mailda_versions::source(caller, &butler, DRAFT)?;
            for address in checking::recheck(&butler, &draft)?.trigger_mailboxes() {
                mailda_directory::mailboxes::Mailbox::named(caller, address)?;
            }
            let live = Description::of_node(caller)?.as_intended();
            Ok((live.clone(), live.with_butler(&butler.name, &draft)))
        })?;
        mailda_proofs::prove_change(with_draft, live)
    }
}

pub(crate) fn list(caller: &Caller, request: PromiseList) -> Result<Page<PromiseStanding>> {
    let shown = |it: standings::Standing| {
        parts::PromiseStanding { name: it.name, holds: it.fault.is_none(), why: it.fault }.into()
    };
    Paging::new(request.limit, request.after)?.slice(standings::all(caller)?.into_iter().map(shown).collect())
}
