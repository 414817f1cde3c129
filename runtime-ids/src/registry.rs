//! The registry: one line for each prefix that a Node mints.

use crate::text::{IdError, IdText};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use std::{borrow::Cow, fmt, str::FromStr, time::SystemTime};

macro_rules! registry {
    ($($(#[$doc:meta])* $name:ident = $prefix:literal;)*) => {
        /// Every registered prefix.
        pub const PREFIXES: &[&str] = &[$($prefix),*];

        $(
            $(#[$doc])*
            #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct $name(IdText);

            impl $name {
                /// A new id, greater than any that this process minted before.
                pub fn mint() -> Self {
                    Self(IdText::mint($prefix))
                }

                /// A new id that sorts among those minted at `time`.
                #[doc(hidden)]
                pub fn mint_at(time: SystemTime) -> Self {
                    Self(IdText::mint_at($prefix, time))
                }

                /// The id as it is written.
                pub fn as_str(&self) -> &str {
                    self.0.as_str()
                }
            }

            impl FromStr for $name {
                type Err = IdError;

                fn from_str(text: &str) -> Result<Self, IdError> {
                    IdText::parse($prefix, text).map(Self)
                }
            }

            impl fmt::Display for $name {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    f.pad(self.as_str())
                }
            }

            impl fmt::Debug for $name {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    f.pad(self.as_str())
                }
            }

            impl Serialize for $name {
                fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    serializer.serialize_str(self.as_str())
                }
            }

            impl<'de> Deserialize<'de> for $name {
                fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
                }
            }

            impl JsonSchema for $name {
                fn schema_name() -> Cow<'static, str> {
                    stringify!($name).into()
                }

                fn json_schema(_: &mut SchemaGenerator) -> Schema {
                    json_schema!({"type": "string", "pattern": IdText::pattern($prefix)})
                }
            }
        )*
    };
}

registry! {
    /// A Butler, through all its versions.
    ButlerId = "btl";
    /// One draft or published version of a Butler.
    VersionId = "btv";
    /// The work on one conversation.
    CaseId = "cas";
    /// A thread of mail in one mailbox.
    ConversationId = "cnv";
    /// An outgoing message that has not been submitted yet.
    DraftId = "dft";
    /// A legal hold.
    HoldId = "hld";
    /// A shared mailbox.
    MailboxId = "mbx";
    /// A stored message.
    MessageId = "msg";
    /// A note on a case.
    NoteId = "nte";
    /// Something other than arriving mail on which Butlers may start.
    OccasionId = "occ";
    /// A Butler's request for a person's approval.
    ApprovalId = "apr";
    /// One version of a sending policy.
    PolicyId = "pol";
    /// One run of a Butler on a message.
    RunId = "run";
    /// An outgoing message that has been submitted for sending.
    SendId = "snd";
    /// A task on a case.
    TaskId = "tsk";
    /// An access token. The id names it and is not the secret.
    TokenId = "tok";
    /// A person.
    UserId = "usr";
    /// A saved search.
    ViewId = "viw";
}
