//! Mail that arrives: the listeners, reading a message and filing it.

mod bursts;
mod importing;
mod listeners;
mod mail;
mod mail_addresses;
mod mail_text;
mod mail_wrapped;
mod reply_addresses;
