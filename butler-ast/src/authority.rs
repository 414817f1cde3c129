//! What a Butler can be allowed to do, to read and to reach.

/// What a Butler may be allowed to do on a mailbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Action {
    /// `mailbox.metadata.read`: see cases and conversations.
    MetadataRead,
    /// `mailbox.content.read`: read mail, and all that the first allows.
    ContentRead,
    /// `send.propose`: assign and close cases, draft and propose replies.
    SendPropose,
}

impl Action {
    /// Every action.
    pub const ALL: &[Self] = &[Self::MetadataRead, Self::ContentRead, Self::SendPropose];

    /// Its name in a document.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::MetadataRead => "mailbox.metadata.read",
            Self::ContentRead => "mailbox.content.read",
            Self::SendPropose => "send.propose",
        }
    }
}

/// What a `lookup` reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entity {
    /// A message, with its text.
    Message,
    /// A thread.
    Conversation,
    /// The work on a thread.
    Case,
    /// A mailbox.
    Mailbox,
    /// A draft that the same run wrote.
    Draft,
}

impl Entity {
    /// Every entity.
    pub const ALL: &[Self] = &[Self::Message, Self::Conversation, Self::Case, Self::Mailbox, Self::Draft];

    /// Its name in a document.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Message => "message",
            Self::Conversation => "conversation",
            Self::Case => "case",
            Self::Mailbox => "mailbox",
            Self::Draft => "draft",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|entity| entity.as_str() == name)
    }

    /// The actions of which any one allows reading it, the least first. Empty if none is needed.
    pub const fn needs(self) -> &'static [Action] {
        match self {
            Self::Message => &[Action::ContentRead],
            Self::Conversation | Self::Case | Self::Mailbox => &[Action::MetadataRead, Action::ContentRead],
            Self::Draft => &[],
        }
    }

    /// The template that gives the id of the trigger's own entity of this sort, if a trigger has one.
    pub(crate) const fn id_in_event(self) -> Option<&'static str> {
        match self {
            Self::Message => Some("${event.message_id}"),
            Self::Conversation => Some("${event.conversation_id}"),
            Self::Case => Some("${event.case_id}"),
            Self::Mailbox => Some("${event.mailbox_id}"),
            Self::Draft => None,
        }
    }
}

/// One line of a Butler's ceiling: the most that it can ever be allowed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capability {
    /// What it may do.
    pub action: Action,
    /// The mailbox's address, trimmed and in lower case.
    pub mailbox: String,
}

/// What a Butler can reach outside its mailbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Service {
    /// An address that it may forward to or copy.
    Contact,
    /// A system that it may call.
    Connector,
    /// A language model.
    Model,
    /// What picks a saved reply or a label, as it has learned from examples.
    Sorter,
}

impl Service {
    /// Every sort.
    pub const ALL: &[Self] = &[Self::Contact, Self::Connector, Self::Model, Self::Sorter];

    /// How a capability's resource begins, before its `:`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Contact => "contact",
            Self::Connector => "connector",
            Self::Model => "model",
            Self::Sorter => "sorter",
        }
    }

    /// That capability's action.
    pub const fn action(self) -> &'static str {
        match self {
            Self::Contact => "contact.use",
            Self::Connector => "connector.use",
            Self::Model => "model.use",
            Self::Sorter => "sorter.use",
        }
    }
}
