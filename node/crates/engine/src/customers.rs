//! `event.customer`.

use mailda_base::error::Result;
use mailda_cases::{
    Case,
    customers::{self, Customer},
    mail::messages::Message,
};
use mailda_language::records::v2;
use mailda_store::Tx;
use std::time::Duration;

/// The span that `cases_in_30_days` is named after.
const THIRTY_DAYS: Duration = Duration::from_hours(30 * 24);

/// Someone of whom nothing is known.
pub(crate) fn unknown() -> v2::Customer {
    let (name, company, tier, owner, language) = Default::default();
    v2::Customer { name, company, tier, owner, language, open_cases: 1, cases_in_30_days: 1 }
}

/// The record of the address that a reply would go to. So whatever a reply says of it goes only to that customer,
/// whoever is named in From.
pub(crate) fn of(tx: &Tx, case: &Case, message: Option<&Message>) -> Result<v2::Customer> {
    let address = message.map(|message| &message.reply_address).or(case.requester.as_ref());
    let Some(address) = address.filter(|address| !address.is_empty()) else { return Ok(unknown()) };
    tx.off_the_meter(|| {
        let customer = Customer::at(tx, address)?;
        let company = customer.company(tx)?;
        let (open, recent) = customers::cases::counts(tx, &customer.addresses, case, tx.now.minus(THIRTY_DAYS))?;
        Ok(v2::Customer {
            name: customer.name().cloned(),
            tier: customer.tier(company.as_ref()),
            owner: company.as_ref().and_then(|company| company.owner.clone()),
            company: company.map(|company| company.name),
            language: customer.record.language,
            open_cases: open as i64,
            cases_in_30_days: recent as i64,
        })
    })
}
