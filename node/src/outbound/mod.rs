//! Mail that leaves. A person's send and a Butler's share one draft store, one seal and one dispatcher.

pub(crate) mod actions;
pub(crate) mod bounces;
pub(crate) mod breakers;
pub(crate) mod digests;
pub(crate) mod dispatch;
pub(crate) mod drafts;
pub(crate) mod explain;
pub(crate) mod gates;
pub(crate) mod policies;
pub(crate) mod relay;
pub(crate) mod seal;
pub(crate) mod sends;
pub(crate) mod sweep;
pub(crate) mod transport;
mod wire;
