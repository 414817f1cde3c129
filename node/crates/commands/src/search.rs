//! The handler for search.

use crate::caller::Caller;
use contract::{Relation, request::Search, response::Found};
use mailda_base::error::Result;
use mailda_search::finding;
use mailda_store::Paging;

pub(crate) fn search(caller: &Caller, request: Search) -> Result<Found> {
    let readable = caller.scope(&[Relation::ContentRead], None)?;
    let paging = Paging::new(request.limit, request.after)?;
    finding::find(caller, &request.query, readable, caller.user.id.as_str(), &paging)
}
