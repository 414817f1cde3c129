//! Mail that leaves. A person's send and a Butler's share one draft store, one seal and one dispatcher.

pub mod actions;
pub mod bounces;
pub mod breakers;
pub mod butler_answers;
pub mod compose;
pub mod courier;
pub mod digests;
pub mod dispatch;
pub mod draft_options;
pub mod drafts;
pub mod explain;
pub mod files;
pub mod gates;
pub mod held;
mod message;
mod moves;
pub mod newcomers;
mod news;
mod outcomes;
pub mod policies;
pub mod reasons;
pub mod seal;
pub mod sends;
pub mod sent_copies;
pub mod timers;
pub mod unattended;
pub mod warnings;
