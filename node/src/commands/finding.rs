//! Handlers for search and reports.

use super::{caller::Caller, cases::SEE_CASES};
use crate::{
    clock::Time,
    directory::moments::{self, Meaning},
    error::{Result, invalid},
    reports::{self, Grouping, Question},
    search::finding,
    store::Paging,
};
use contract::{
    Relation,
    request::{GetReport, Search},
    response::{Found, Report},
};

pub(super) fn search(caller: &Caller, request: Search) -> Result<Found> {
    let (readable, paging) =
        (caller.scope(&[Relation::ContentRead], None)?, Paging::new(request.limit, request.after)?);
    finding::find(caller, &request.query, readable, caller.user.id.as_str(), &paging)
}

pub(super) fn report(caller: &Caller, request: GetReport) -> Result<Report> {
    let grouping = request.by.as_deref().map(Grouping::named).transpose()?;
    // A field's values are content.
    let needs = if matches!(grouping, Some(Grouping::Field(_))) { &[Relation::ContentRead] } else { SEE_CASES };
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
    let mailboxes = caller.scope(needs, request.mailbox.as_deref())?;
    reports::answer(caller, &Question { mailboxes, period, grouping, wants_csv: request.csv })
}
