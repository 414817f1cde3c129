//! How a message came to be filed, and what follows from that.

use mailda_base::clock::Time;
use mailda_store::stored_words;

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

stored_words! {
    /// Why a person must see a Butler's reply to a message, whatever the policies say.
    pub enum Caution {
        NoEnvelope = "no_envelope",
        UnvouchedAuthor = "unvouched_author",
        Spam = "spam",
        FailedDmarc = "failed_dmarc",
        SecondReply = "second_reply",
        Agent = "agent",
    }
}

impl Caution {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::UnvouchedAuthor => {
                "A reply goes to an address that only the message's headers name, so it is never unattended. If the envelope \
                 sender is your own form or forwarder, add it to the mailbox's `trusted_senders`."
            }
            Self::SecondReply => "Another Butler has already answered the same event, so this reply is not unattended.",
            Self::Agent => {
                "An agent has worked on the case since a person last let mail leave on it, so this is not unattended."
            }
            Self::Spam => "The message is marked as spam, so a reply to it is never unattended.",
            Self::FailedDmarc => "The message failed DMARC, so a reply to it is never unattended.",
            Self::NoEnvelope => "The message has no Return-Path, so a reply goes to its From and is never unattended.",
        }
    }
}
