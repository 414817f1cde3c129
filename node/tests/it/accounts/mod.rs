//! Mailboxes that a provider hosts.

mod hosted;
mod hosted_faults;
mod hosted_sign_in;
mod imap_servers;
