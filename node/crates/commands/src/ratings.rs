//! Ratings: staff's list of them, and the two things that a stranger with a link can do.

use crate::{Node, caller::Caller};
use contract::{
    RefusalKind, Relation,
    request::RatingList,
    response::{self, Page},
};
use mailda_base::error::Result;
use mailda_cases::{events::By, ratings, ratings::Rating};
use mailda_store::{Paging, Tx};
use runtime_ids::CaseId;

pub(crate) fn list(caller: &Caller, request: RatingList) -> Result<Page<response::Rating>> {
    let mailboxes = caller.past_scope(&[Relation::ContentRead], request.mailbox.as_deref())?;
    ratings::page(caller, &mailboxes, &Paging::new(request.limit, request.after)?)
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

    /// Rates the case where that link's conversation now is.
    #[doc(hidden)]
    pub fn rate(&self, link: &str, score: u8, comment: &str) -> Result {
        // A wrong link takes no write lock.
        self.check_rating_link(link)?;
        let rating = Rating::new(score, comment)?;
        self.host.store.write_shared(|tx| {
            let id = case_of(tx, link)?;
            mailda_cases::lock(tx, &[id.as_str()])?;
            mailda_cases::current(tx, id)?.rate(tx, By::NODE, &rating)
        })
    }
}
