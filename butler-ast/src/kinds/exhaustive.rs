//! Twins of the public enums that may grow. A match over a twin needs no wildcard, so a new variant fails to compile
//! wherever it must be handled.

macro_rules! twins {
    ($($name:ident { $($variant:ident),* })*) => {$(
        #[doc = concat!("The twin of [`crate::", stringify!($name), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs)]
        pub enum $name { $($variant),* }

        impl From<crate::$name> for $name {
            fn from(public: crate::$name) -> Self {
                match public { $(crate::$name::$variant => Self::$variant),* }
            }
        }
    )*};
}

twins! {
    Action { MetadataRead, ContentRead, SendPropose }
    Entity { Message, Conversation, Case, Mailbox, Draft }
}
