//! Mail that leaves: writing, gates, dispatch and notices.

mod answering;
mod composing;
mod drafts;
mod floods;
mod formatting;
mod notices;
mod outages;
mod policies;
mod relay;
mod replies;
mod scheduling;
pub(crate) mod sending;
pub(crate) mod strangers;
mod undelivered;
