//! How a message came to be filed, and what follows from that.

use mailda_base::clock::Time;
pub use mailda_rules::gates::Caution;

#[derive(Clone, Copy)]
pub struct Provenance {
    pub sort: Sort,
    pub channel: Channel,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Inbound,
    /// What a person sent from their own mail client.
    SentCopy,
    /// Inbound mail that the provider took for spam.
    Junk,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    /// Handed over with its envelope.
    Delivered,
    /// Found in a hosted mailbox, where it may be found again.
    Fetched,
    /// From before the Node's time. Nothing acts on it.
    History { at: Time, leaves_case_open: bool },
}

impl Provenance {
    pub const DELIVERED: Self = Self { sort: Sort::Inbound, channel: Channel::Delivered };

    pub fn is_history(self) -> bool {
        matches!(self.channel, Channel::History { .. })
    }
}
