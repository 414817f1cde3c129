//! How mail leaves a Node.

/// A finished message, with its envelope.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outgoing {
    /// The envelope sender.
    pub sender: String,
    /// The envelope recipients, Bcc included.
    pub recipients: Vec<String>,
    /// The message, with CRLF line ends and no dot-stuffing.
    pub message: Vec<u8>,
}

/// What became of a message for one recipient. The text is shown to staff.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Handover {
    /// The other side has taken responsibility for it.
    Accepted,
    /// It never will.
    Rejected(String),
    /// It certainly has not, and the Node should try again.
    Deferred(String),
    /// It may have. The Node never tries again by itself.
    Unknown(String),
}

/// Hands mail to the outside world. [`Relay`](crate::Relay) does so over SMTP.
pub trait Transport: Send + Sync {
    /// Offers one message, and answers for each recipient in order. A missing answer counts as [`Handover::Unknown`].
    fn send(&self, mail: &Outgoing) -> Vec<Handover>;
}
