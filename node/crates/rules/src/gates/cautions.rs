//! What keeps a Butler's mail for a person, even where a policy would let it go.

use contract::SendState;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caution {
    NoEnvelope,
    UnvouchedAuthor,
    BorrowedFrom,
    Spam,
    FailedDmarc,
    SecondReply,
    Agent,
    EarlierButler,
    CutText,
    SeveralAddresses,
    Restored,
    ClockJump,
    Late,
    AimedAnswer,
    ForwardedByMember,
    BrokenPromise,
    SpotCheck,
}

/// The run that a Butler's send comes from.
pub struct Origin<'a> {
    /// What is amiss with the run's message.
    pub message_caution: Option<Caution>,
    /// What [`crate::doubts::doubt`] says of the run.
    pub doubt: Option<Caution>,
    /// Whether the text may hold a service's answer about a record that the mail named, and that need not be its
    /// sender's.
    pub has_aimed_answer: bool,
    /// Whether it is a Sorter's reply that a person is to check.
    pub is_spot_check: bool,
    /// A Butler of `mailda/v1` takes no notice of what others have sent.
    pub is_v1: bool,
    /// The replies that other runs of the same event sealed before this one.
    pub earlier_replies: &'a [EarlierReply],
}

pub struct EarlierReply {
    pub state: SendState,
}

pub fn caution(origin: &Origin, is_a_forward: bool) -> Option<Caution> {
    let counts = |reply: &EarlierReply| !matches!(reply.state, SendState::Cancelled | SendState::Withheld);
    let is_second_reply = !origin.is_v1 && origin.earlier_replies.iter().any(counts);
    let found = [
        origin.doubt,
        origin.has_aimed_answer.then_some(Caution::AimedAnswer),
        origin.message_caution,
        is_second_reply.then_some(Caution::SecondReply),
        origin.is_spot_check.then_some(Caution::SpotCheck),
    ];
    found.into_iter().flatten().find(|caution| !is_a_forward || caution.applies_to_forwards())
}

impl Caution {
    const ALL: &[Self] = &[
        Self::NoEnvelope,
        Self::UnvouchedAuthor,
        Self::BorrowedFrom,
        Self::Spam,
        Self::FailedDmarc,
        Self::SecondReply,
        Self::Agent,
        Self::EarlierButler,
        Self::CutText,
        Self::SeveralAddresses,
        Self::Restored,
        Self::ClockJump,
        Self::Late,
        Self::AimedAnswer,
        Self::ForwardedByMember,
        Self::BrokenPromise,
        Self::SpotCheck,
    ];

    /// The word that it is stored as.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NoEnvelope => "no_envelope",
            Self::UnvouchedAuthor => "unvouched_author",
            Self::BorrowedFrom => "borrowed_from",
            Self::Spam => "spam",
            Self::FailedDmarc => "failed_dmarc",
            Self::SecondReply => "second_reply",
            Self::Agent => "agent",
            Self::EarlierButler => "earlier_butler",
            Self::CutText => "cut_text",
            Self::SeveralAddresses => "several_addresses",
            Self::Restored => "restored",
            Self::ClockJump => "clock_jump",
            Self::Late => "late",
            Self::AimedAnswer => "aimed_answer",
            Self::ForwardedByMember => "forwarded_by_member",
            Self::BrokenPromise => "broken_promise",
            Self::SpotCheck => "spot_check",
        }
    }

    pub fn named(word: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|caution| caution.as_str() == word)
    }

    /// The others are about where a reply goes, and a forward goes to a contact.
    fn applies_to_forwards(self) -> bool {
        match self {
            Self::Spam
            | Self::FailedDmarc
            | Self::Agent
            | Self::EarlierButler
            | Self::CutText
            | Self::SeveralAddresses
            | Self::Restored
            | Self::BrokenPromise
            | Self::Late
            | Self::ClockJump => true,
            Self::NoEnvelope
            | Self::UnvouchedAuthor
            | Self::BorrowedFrom
            | Self::SecondReply
            | Self::AimedAnswer
            | Self::SpotCheck
            | Self::ForwardedByMember => false,
        }
    }

    /// As [`Self::in_words`], with the name of the earlier Butler that fell short if that is the reason.
    pub fn in_words_naming(self, earlier_butler: Option<&str>) -> String {
        match earlier_butler.filter(|_| self == Self::EarlierButler) {
            Some(name) => format!(
                "An earlier Butler, `{name}`, might have stopped this, but it failed, was refused, was paused or \
                 lacked a grant. So this is not unattended."
            ),
            None => self.in_words().into(),
        }
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::UnvouchedAuthor => {
                "A reply goes to an address that only the message's headers name, so it is never unattended. \
                 If the envelope \
                 sender is your own form or forwarder, add it to the mailbox's `trusted_senders`."
            }
            Self::BorrowedFrom => {
                "The message has the requester's From, which anyone can write, but a reply goes to another address. \
                 So it is not unattended."
            }
            Self::SecondReply => "Another Butler has already answered the same event, so this reply is not unattended.",
            Self::Agent => {
                "An agent has worked on the case since a person last let mail leave on it, so this is not unattended."
            }
            Self::EarlierButler => {
                "An earlier Butler, which might have stopped this, failed, was refused, was paused or lacked a grant. \
                 So this is not unattended."
            }
            Self::CutText => "The Butlers could read only a part of the message, so this is not unattended.",
            Self::SeveralAddresses => {
                "The message names several of the mailbox's addresses, and the Butlers judged it by only one. \
                 So this is not unattended."
            }
            Self::Restored => {
                "It comes from a backup, and the Node that was backed up may have done this already. \
                 Find that out before you let it go."
            }
            Self::ClockJump => {
                "It fell due while the Node was stopped, or by a jump of the clock, so it may be too late or too early."
            }
            Self::Late => "Its Butler was started afterwards, so the customer may have had a reply already.",
            Self::AimedAnswer => {
                "It may hold a service's answer about a record that the mail named, which may be someone else's. \
                 Only an operation with a `correspondent` or `public: true` lets that go unattended, or a hook whose \
                 `correspondent` is the requester."
            }
            Self::ForwardedByMember => {
                "A member forwarded the message, and a reply goes to the address that the forward names. \
                 Anyone can write a member's From, so it is never unattended."
            }
            Self::BrokenPromise => {
                "A promise about this mailbox does not hold, so nothing is unattended. See `mailda promise list`."
            }
            Self::SpotCheck => {
                "A few of a Sorter's replies wait for a person, to check that it is still right. \
                 Release it if it answers the message, and otherwise edit or cancel it."
            }
            Self::Spam => "The message is marked as spam, so a reply to it is never unattended.",
            Self::FailedDmarc => "The message failed DMARC, so a reply to it is never unattended.",
            Self::NoEnvelope => "The message has no Return-Path, so a reply goes to its From and is never unattended.",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_reply_waits_unless_the_first_was_stopped_or_it_is_a_forward_or_of_v1() {
        let after = |state, is_v1, is_a_forward| {
            let earlier_replies = &[EarlierReply { state }];
            caution(
                &Origin {
                    message_caution: None,
                    doubt: None,
                    has_aimed_answer: false,
                    is_spot_check: false,
                    is_v1,
                    earlier_replies,
                },
                is_a_forward,
            )
        };
        assert_eq!(after(SendState::Awaiting, false, false), Some(Caution::SecondReply));
        assert_eq!(after(SendState::Cancelled, false, false), None);
        assert_eq!(after(SendState::Sent, true, false), None);
        assert_eq!(after(SendState::Sent, false, true), None);
    }
}
