//! Mail that leaves. A person's send and a Butler's share one draft store, one seal and one dispatcher.

pub(crate) mod actions;
pub(crate) mod bounces;
pub(crate) mod breakers;
pub(crate) mod compose;
pub(crate) mod courier;
pub(crate) mod digests;
pub(crate) mod dispatch;
pub(crate) mod drafts;
pub(crate) mod explain;
pub(crate) mod files;
pub(crate) mod gates;
mod message;
mod moves;
mod news;
mod outcomes;
pub(crate) mod policies;
pub(crate) mod reasons;
pub(crate) mod relay;
pub(crate) mod seal;
pub(crate) mod sends;
pub(crate) mod sent_copies;
pub(crate) mod timers;
pub(crate) mod transport;
pub(crate) mod trimmings;
mod unattended;
pub(crate) mod warnings;
mod wire;
