//! Mail that arrives: the listeners, reading a message and filing it.

pub(crate) mod arrivals;
mod importing;
mod listeners;
mod mail;
mod mail_addresses;
mod mail_text;
mod mail_wrapped;
mod members;
mod reply_addresses;
mod spreadsheets;
mod writers_words;
mod zendesk;
