//! The handler for reports.

use crate::{caller::Caller, cases::SEE_CASES};
use contract::{Relation, request::GetReport, response::Report};
use mailda_base::{
    clock::Time,
    error::{Result, invalid},
};
use mailda_desk::{
    reports,
    reports::{Grouping, Question},
};
use mailda_directory::{moments, moments::Meaning};

pub(crate) fn report(caller: &Caller, request: GetReport) -> Result<Report> {
    let groupings: Vec<_> =
        request.by.iter().chain(&request.then_by).map(|by| Grouping::named(by)).collect::<Result<_>>()?;
    let needs = if groupings.iter().any(Grouping::is_content) { &[Relation::ContentRead] } else { SEE_CASES };
    let moment = |text: Option<String>, meaning| text.map(|text| moments::read(caller, &text, meaning)).transpose();
    let period = moment(request.since, Meaning::Since)?.unwrap_or(Time(0))
        ..moment(request.until, Meaning::Through)?.unwrap_or(Time(i64::MAX));
    if period.is_empty() {
        return Err(invalid(
            "E_BAD_TIME",
            "the period ends before it begins",
            "Every figure would be 0.",
            "Swap `--since` and `--until`.",
        ));
    }
    let mailboxes = caller.past_scope(needs, request.mailbox.as_deref())?;
    let readable = caller.past_scope(&[Relation::ContentRead], None)?;
    reports::answer(caller, &Question { mailboxes, readable, period, groupings, wants_csv: request.csv })
}
