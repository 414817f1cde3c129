//! Ratings: staff's list of them, and the two things that a stranger with a link can do.

use crate::{Node, caller::Caller};
use contract::{
    RefusalKind, Relation,
    request::RatingList,
    response::{self, Page},
};
use mailda_base::error::Result;
use mailda_cases::{Case, events::By, ratings, ratings::Rating};
use mailda_store::{Paging, Tx};
use runtime_ids::CaseId;

pub(crate) fn list(caller: &Caller, request: RatingList) -> Result<Page<response::Rating>> {
    let mailboxes = caller.past_scope(&[Relation::ContentRead], request.mailbox.as_deref())?;
    let Page { items, next, .. } = ratings::page(caller, &mailboxes, &Paging::new(request.limit, request.after)?)?;
    let readable = caller.scope(&[Relation::ContentRead], None)?;
    let mut shown = Vec::new();
    for rating in items {
        // A removed mailbox may have routed the conversation to one that the caller cannot read.
        let cases = Case::get(caller, rating.case_id)?.and_successors(caller)?;
        if cases.iter().any(|case| readable.contains(&case.mailbox_id)) {
            shown.push(rating);
        }
    }
    Ok(Page::new(shown, next))
}

/// A wrong link and an erased case's link get the same answer.
fn case_of(tx: &Tx, link: &str) -> Result<CaseId> {
    let unknown = || {
        let (why, fix) = ("It is incomplete, or too old.", "Copy the whole link from the mail.");
        RefusalKind::NotFound.refusal("E_NO_SUCH_PAGE", "this link leads nowhere", why, fix).into()
    };
    ratings::case_of_link(tx, link)?.ok_or_else(unknown)
}

impl Node {
    /// Refuses what is not the end of a rating page's address.
    #[doc(hidden)]
    pub fn check_rating_link(&self, link: &str) -> Result {
        self.host.store.read(|tx| case_of(tx, link).map(drop))
    }

    /// Rates a case as its customer would. It is for the demo, which has no page for them.
    #[doc(hidden)]
    pub fn rate_case(&self, id: CaseId, score: u8, comment: &str) -> Result {
        let rating = Rating::new(score, comment)?;
        self.host.store.write(|tx| Case::get(tx, id)?.rate(tx, By::NODE, &rating))
    }

    /// Rates the case where that link's conversation now is.
    #[doc(hidden)]
    pub fn rate(&self, link: &str, score: u8, comment: &str) -> Result {
        // A wrong link takes no write lock.
        self.check_rating_link(link)?;
        let rating = Rating::new(score, comment)?;
        self.host.store.write_shared(|tx| {
            let id = case_of(tx, link)?;
            // A rating replaces those from before the conversation was routed.
            let number = mailda_cases::Case::get(tx, id)?.number;
            let all = number.map_or(Ok(Vec::new()), |number| mailda_cases::Case::numbered(tx, number))?;
            mailda_cases::lock(tx, &Vec::from_iter(all.iter().map(|case| case.id.as_str()).chain([id.as_str()])))?;
            mailda_cases::current(tx, id)?.rate(tx, By::NODE, &rating)
        })
    }
}
