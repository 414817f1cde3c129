//! The handler that removes a mailbox.

use crate::{call::Call, caller::Caller};
use budgets::ERASURE_BATCH_CASES;
use butler_ast::wording::{counted, list};
use contract::{
    Access, DocumentKind, Handle, SendState,
    names::shell_word,
    request::MailboxRemove,
    response::{RemovedMailbox, parts},
};
use mailda_accounts::record::Account;
use mailda_base::error::{Error, Result, conflict, invalid, no_such};
use mailda_cases::{
    Case,
    events::By,
    mail::{arrivals, threads},
    report_sheets,
};
use mailda_desk::routing;
use mailda_directory::{mailboxes, mailboxes::Mailbox};
use mailda_outbound::sends;
use mailda_retention::holds;
use mailda_search::views;
use mailda_store::Paging;
use runtime_ids::CaseId;
use std::collections::BTreeSet;

/// What removing a mailbox comes to, as things stand.
struct Removal {
    mailbox: Mailbox,
    heir: Option<Mailbox>,
    cases: Vec<CaseId>,
}

fn stays(mailbox: &Mailbox, what: impl std::fmt::Display, fix: impl Into<String>) -> Error {
    let why = "Removing it now would lose something, or break it.";
    conflict("E_MAILBOX_STAYS", format!("{} {what}", mailbox.address), why, fix.into())
}

impl Removal {
    fn plan(caller: &Caller, request: &MailboxRemove) -> Result<Self> {
        let named = |name: &str| {
            Mailbox::find(caller, name)?.filter(|it| !it.is_removed()).ok_or_else(|| no_such("mailbox", name))
        };
        let mailbox = named(&request.mailbox)?;
        let heir = request.move_to.as_deref().map(named).transpose()?;
        if heir.as_ref().is_some_and(|heir| heir.id == mailbox.id || request.erase_cases) {
            let why = "They either move to another mailbox or are erased.";
            return Err(invalid("E_BAD_REQUEST", "its cases cannot go there", why, "Choose one of those."));
        }
        require_out_of_use(caller, &mailbox)?;
        let cases = mailda_cases::kept_in(caller, mailbox.id)?;
        if !cases.is_empty() && heir.is_none() && !request.erase_cases {
            let fix = "Move them with `--move-to MAILBOX`, or erase them for good with `--erase-cases`.";
            return Err(stays(&mailbox, format!("has {}", counted(cases.len(), "case")), fix));
        }
        heir.iter().try_for_each(|heir| require_room_for_fields(caller, &mailbox, heir, &cases))?;
        Ok(Self { mailbox, heir, cases })
    }
}

/// Routing leaves behind a value that the other mailbox cannot hold, and here nobody could read it afterwards.
fn require_room_for_fields(caller: &Caller, mailbox: &Mailbox, heir: &Mailbox, cases: &[CaseId]) -> Result {
    let mut lost = BTreeSet::new();
    for case in cases {
        for (name, value) in Case::get(caller, *case)?.fields(caller)? {
            let text = mailda_cases::fields::as_text(&value);
            let [fits_here, fits_there] = [mailbox, heir].map(|it| it.profile.0.read_field(&name, &text).is_ok());
            lost.extend((fits_here && !fits_there).then_some(name));
        }
    }
    if lost.is_empty() {
        return Ok(());
    }
    let what = format!("has values of {} that {} cannot hold", list(lost.iter().map(String::as_str)), heir.address);
    Err(stays(mailbox, what, "Declare those fields in the other's Mailbox document, or remove them from this one's."))
}

fn require_out_of_use(caller: &Caller, mailbox: &Mailbox) -> Result {
    if holds::keeps_mailbox(caller, mailbox.id)? {
        return Err(stays(mailbox, "is under a legal hold", "`mailda hold list` says why."));
    }
    if Account::find(caller, mailbox.id)?.is_some() {
        let fix = format!("First run `mailda mailbox disconnect {}`.", shell_word(&mailbox.address));
        return Err(stays(mailbox, "is connected to its provider", fix));
    }
    let mut documents = mailda_documents::mentioning(caller, &mailbox.addresses.0)?;
    documents.retain(|it| it.kind != DocumentKind::Mailbox || it.name != mailbox.address);
    if !documents.is_empty() {
        let names = Vec::from_iter(documents.iter().map(|it| format!("{} {}", it.kind, it.name)));
        let what = format!("is named by {}", list(names.iter().map(String::as_str)));
        return Err(stays(mailbox, what, "Change or retire those first."));
    }
    let unsent = [SendState::Awaiting, SendState::Scheduled, SendState::Queued, SendState::Sending, SendState::Unknown];
    if let Some(send) = sends::newest(caller, &[mailbox.id], &unsent, None, &Paging::new(Some(1), None)?)?.first() {
        let fix = "Let it leave, or cancel it. `mailda send list` shows all such.";
        return Err(stays(mailbox, format!("has a send that has not left, {}", send.id), fix));
    }
    if arrivals::all(caller)?.iter().any(|arrival| arrival.mailbox_id == mailbox.id) {
        return Err(stays(
            mailbox,
            "has mail that is not yet filed",
            "Try again. `mailda doctor` says if it is stuck.",
        ));
    }
    Ok(())
}

/// Its cases go a batch at a time, so other mail is not held up. If it stops half-way, running it again finishes it.
impl Handle<MailboxRemove, Error> for Call<'_> {
    fn handle(&self, request: MailboxRemove) -> Result<RemovedMailbox> {
        self.file_arrivals::<MailboxRemove>()?;
        let plan = |caller: &Caller| Ok((caller.user.email.clone(), Removal::plan(caller, &request)?));
        let (actor, Removal { mailbox, heir, cases }) = self.with_access::<MailboxRemove, _>(Access::Read, plan)?;
        if let Some(heir) = &heir {
            for batch in cases.chunks(ERASURE_BATCH_CASES.size()) {
                self.within::<MailboxRemove, _>(|caller| relocate(caller, batch, &mailbox, heir))?;
            }
        } else if !cases.is_empty() {
            self.erase(&actor, &cases, &|tx, family| Ok(Case::get(tx, family.head)?.mailbox_id == mailbox.id))?;
        }
        self.keeping_promises::<MailboxRemove, _>(|caller| remove_if_empty(caller, &request))?;
        let moved_to = heir.map(|heir| heir.address);
        Ok(parts::RemovedMailbox { address: mailbox.address, moved_to, cases: cases.len() as u64 }.into())
    }
}

fn relocate(caller: &Caller, cases: &[CaseId], from: &Mailbox, to: &Mailbox) -> Result {
    for id in cases {
        let case = Case::find(caller, id.as_str())?;
        if let Some(mut case) = case.filter(|case| case.mailbox_id == from.id && case.routed_to.is_none()) {
            routing::relocate(caller, By::person(&caller.principal()), &mut case, to)?;
        }
    }
    Ok(())
}

fn remove_if_empty(caller: &Caller, request: &MailboxRemove) -> Result {
    let Removal { mailbox, heir, cases } = Removal::plan(caller, request)?;
    if !cases.is_empty() {
        let what = format!("still has {}, under a legal hold or newly come", counted(cases.len(), "case"));
        return Err(stays(&mailbox, what, "The others have gone. Look at `mailda hold list`, and run this again."));
    }
    match &heir {
        Some(heir) => {
            views::hand_over(caller, &mailbox, heir)?;
            threads::bequeath(caller, mailbox.id, heir.id)?;
            // Which of their cases the heir may know of has changed.
            for removed in mailboxes::with_predecessors(caller, vec![mailbox.id])? {
                report_sheets::empty_of_mailbox(caller, removed)?;
            }
        }
        None => views::remove_all(caller, mailbox.id.as_str())?,
    }
    mailda_documents::forget_mailbox(caller, &mailbox.address)?;
    mailboxes::remove(caller, &caller.user.email, &mailbox, heir.as_ref())
}
