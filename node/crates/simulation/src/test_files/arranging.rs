//! Puts a sandbox in a state that would take a long story to reach.

use super::file::{Arrangement, CustomerState, as_text, malformed};
use budgets::CUSTOMER_MAX_COUNTED_CASES;
use contract::{CaseState, Folder, Relation};
use mailda_base::{clock::Time, error::Result};
use mailda_cases::{
    Case, agents,
    assignment::Choice,
    customers::{Customer, companies, editing::Changes},
    events::By,
};
use mailda_directory::{Principal, grants, mailboxes::Mailbox, users};
use mailda_rules::case::Change;
use mailda_store::{Tx, jobs, jobs::Kind};

/// No Butler starts on any of this.
pub(super) fn arrange(tx: &Tx, member: &Principal, mut case: Case, wanted: &Arrangement) -> Result {
    let by = By::person(member).overriding_holder(true);
    without_turns(tx, || {
        case.apply(tx, by, if wanted.closed { &Change::Close } else { &Change::Reopen })?;
        match &wanted.assignee {
            Some(assignee) => _ = case.assign(tx, by, std::slice::from_ref(assignee), Choice::LeastBusy)?,
            None => case.apply(tx, by, &Change::Unassign)?,
        }
        let into_folder = match wanted.folder {
            Some(Folder::Archive) => Change::Archive,
            Some(Folder::Quarantine) => Change::Quarantine { reason: None },
            _ => Change::Restore,
        };
        case.apply(tx, by, &into_folder)?;
        case.apply(tx, by, &Change::Label { add: &wanted.labels, remove: &case.labels.0.clone() })?;
        let profile = Mailbox::named(tx, &case.mailbox)?.profile.0;
        let cleared = case.fields(tx)?.into_keys().map(|name| (name, String::new()));
        for (name, text) in cleared.chain(wanted.fields.iter().map(|(name, value)| (name.clone(), as_text(value)))) {
            case.set_field(tx, by, &profile, &name, &text)?;
        }
        if wanted.changed_by_agent { agents::note_work(tx, case.id) } else { Ok(()) }
    })
}

pub(super) fn arrange_customer(tx: &Tx, mailbox: &Mailbox, address: &str, wanted: &CustomerState) -> Result {
    let CustomerState { name, company, tier, owner, language, open_cases, cases_in_30_days } = wanted;
    let [name, company, tier, language] = [name, company, tier, language].map(Option::clone);
    let customer = Customer::at(tx, address)?.change(tx, &Changes { name, company, tier, language, note: None })?;
    if let Some(owner) = owner {
        let company =
            customer.company(tx)?.ok_or_else(|| malformed("an `owner` is a company's, so give a `company`"))?;
        company.change(tx, &companies::Changes { owner: Some(owner), ..Default::default() })?;
    }
    let [open, recent] = [open_cases, cases_in_30_days].map(|count| count.unwrap_or(1));
    if [open, recent].iter().any(|count| !(1..=CUSTOMER_MAX_COUNTED_CASES.value()).contains(count)) {
        return Err(malformed(format!("a customer's cases are counted from 1 to {CUSTOMER_MAX_COUNTED_CASES}")));
    }
    for other in 1..open.max(recent) {
        let state = if other < open { CaseState::Open } else { CaseState::Closed };
        let created_at = if other < recent { tx.now } else { Time(0) };
        Case { state, created_at, ..Case::new(tx, mailbox, Some(address), "") }.insert(tx)?;
    }
    Ok(())
}

/// Each of them gets one more case, and becomes the last whom any Butler has given one.
pub(super) fn make_busy(tx: &Tx, members: &[String]) -> Result {
    for member in members {
        let user = users::enabled(tx, member)?;
        for mailbox in grants::mailboxes_of(tx, user.id.as_str(), &[Relation::SendPropose])?.into_iter().take(1) {
            let mailbox = Mailbox::named(tx, mailbox.as_str())?;
            without_turns(tx, || {
                let mut case = Case::new(tx, &mailbox, None, "").insert(tx)?;
                case.assign(tx, By::NODE, std::slice::from_ref(member), Choice::LeastBusy).map(drop)
            })?;
        }
        for butler in mailda_versions::all_butlers(tx)? {
            let butler = Principal { id: butler.id.to_string(), name: butler.name };
            mailda_cases::assignment::move_to_the_back(tx, &butler, &Principal::from(&user))?;
        }
    }
    Ok(())
}

/// Drops the occasions that `work` raises, and keeps those that were waiting.
fn without_turns(tx: &Tx, work: impl FnOnce() -> Result) -> Result {
    let waiting = || jobs::all(tx, Kind::Turns).map(|jobs| Vec::from_iter(jobs.into_iter().map(|job| job.subject)));
    let before = waiting()?;
    work()?;
    jobs::remove_all(tx, &[Kind::Turns], &Vec::from_iter(waiting()?.into_iter().filter(|it| !before.contains(it))))
}
