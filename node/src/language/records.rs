//! What a Butler can read. Each record is declared once: the engine must fill every field to build one, and lint and
//! the reference page read the same list.

use super::value::Value;
use butler_ast::host::{Binds, Entity};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Type {
    /// Known only at run time.
    Any,
    Bool,
    Integer,
    Text,
    /// Text that is one of these.
    Word(&'static [&'static str]),
    List(&'static Type),
    /// An object whose keys are known only at run time.
    Map,
    Record(&'static Record),
}

#[derive(Debug, PartialEq)]
pub(crate) struct Record {
    pub(crate) name: &'static str,
    pub(crate) fields: &'static [RecordField],
}

#[derive(Debug, PartialEq)]
pub(crate) struct RecordField {
    pub(crate) name: &'static str,
    pub(crate) holds: Type,
    pub(crate) nullable: bool,
    pub(crate) about: &'static str,
}

impl Type {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Any => "anything",
            Self::Bool => "true or false",
            Self::Integer => "an integer",
            Self::Text | Self::Word(_) => "text",
            Self::List(_) => "a list",
            Self::Map | Self::Record(_) => "an object",
        }
    }

    pub(crate) fn of_result(result: Binds) -> Self {
        match result {
            Binds::Entity(Entity::Message) => Message::TYPE,
            Binds::Entity(Entity::Conversation) => Conversation::TYPE,
            Binds::Entity(Entity::Case) => Case::TYPE,
            Binds::Entity(Entity::Mailbox) => Mailbox::TYPE,
            Binds::Entity(Entity::Draft) | Binds::Draft => Draft::TYPE,
        }
    }
}

/// A Rust type that a Butler can read.
pub(crate) trait Readable {
    const TYPE: Type;
    const NULLABLE: bool = false;
    fn into_value(self) -> Value;
}

macro_rules! readable {
    ($($rust:ty: $type:expr, $convert:expr;)*) => {$(
        impl Readable for $rust {
            const TYPE: Type = $type;
            fn into_value(self) -> Value {
                $convert(self)
            }
        }
    )*};
}

readable! {
    bool: Type::Bool, Value::Bool;
    i64: Type::Integer, Value::Integer;
    String: Type::Text, |text: String| Value::Text(text.into());
    BTreeMap<String, Value>: Type::Map, Value::object;
}

impl<T: Readable> Readable for Option<T> {
    const TYPE: Type = T::TYPE;
    const NULLABLE: bool = true;
    fn into_value(self) -> Value {
        self.map_or(Value::Null, T::into_value)
    }
}

impl<T: Readable> Readable for Vec<T> {
    const TYPE: Type = Type::List(&T::TYPE);
    fn into_value(self) -> Value {
        Value::list(self.into_iter().map(T::into_value).collect())
    }
}

macro_rules! records {
    (@type $type:ty) => { <$type>::TYPE };
    (@type $type:ty, $words:expr) => { Type::Word($words) };
    ($($name:ident = $title:literal { $(#[doc = $about:literal] $field:ident: $type:ty $(= $words:expr)?,)* })*) => {
        /// Every record, for the reference page.
        #[cfg(test)]
        pub(crate) const RECORDS: &[Type] = &[$($name::TYPE),*];
        $(
            #[allow(non_snake_case)]
            pub(crate) struct $name {
                $(#[doc = $about] pub(crate) $field: $type,)*
            }

            impl Readable for $name {
                const TYPE: Type = Type::Record(&Record {
                    name: $title,
                    fields: &[$(RecordField {
                        name: stringify!($field),
                        holds: records!(@type $type $(, $words)?),
                        nullable: <$type>::NULLABLE,
                        about: $about.trim_ascii(),
                    }),*],
                });

                fn into_value(self) -> Value {
                    Value::object([$((stringify!($field).into(), self.$field.into_value())),*].into())
                }
            }
        )*
    };
}

pub(crate) const WEEKDAYS: &[&str] = &["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

records! {
    Event = "`event`" {
        /// The message that started the run.
        message_id: String,
        /// Its thread.
        conversation_id: String,
        /// Its case.
        case_id: String,
        /// The mailbox that it arrived in.
        mailbox_id: String,
        /// That mailbox's first address.
        mailbox_address: String,
        /// The subject, or `""`.
        subject: String,
        /// The address in From, in lower case. Anyone can write anything there.
        from: Option<String>,
        /// The name in From.
        from_name: Option<String>,
        /// The envelope sender, where a reply goes, or `""` if null.
        return_path: String,
        /// The addresses in To, in lower case.
        to: Vec<String>,
        /// The addresses in Cc, in lower case.
        cc: Vec<String>,
        /// How many files it carries.
        attachment_count: i64,
        /// Whether a program sent it. A `draft` is refused for such mail.
        is_automated: bool,
        /// Why it counts as automated.
        automated_reason: Option<String> = &["bounce", "auto_reply", "list", "no_reply", "self", "unread_headers"],
        /// Whether it began its case.
        is_new_case: bool,
        /// What could not be read.
        parse_error: Option<String>,
        /// When it arrived, as RFC 3339 in UTC.
        received_at: String,
        /// The day, `YYYY-MM-DD`, in the Node's time zone.
        received_date: String,
        /// The weekday there.
        received_weekday: String = WEEKDAYS,
        /// The time there, `HH:MM`.
        received_time: String,
    }
    Identity = "`butler`" {
        /// The Butler's id, which `case.assign` takes.
        id: String,
        /// The id of the version that is running.
        versionId: String,
        /// Its name.
        name: String,
    }
    Draft = "a draft" {
        /// Its id.
        id: String,
        /// The same.
        draft_id: String,
        /// The mailbox that it is from.
        mailbox_id: String,
        /// Its subject.
        subject: String,
        /// Its one recipient.
        to: Vec<String>,
    }
    Message = "a message" {
        /// Its id.
        id: String,
        /// Its thread.
        conversation_id: String,
        /// Its subject.
        subject: String,
        /// The address in From, in lower case.
        from: Option<String>,
        /// When it arrived.
        received_at: String,
        /// Its body as plain text, up to `email.max_lookup_text_bytes`.
        text: String,
        /// The first value of each header, under its name in lower case with `_` for `-`.
        headers: BTreeMap<String, Value>,
        /// Its files.
        attachments: Vec<Attachment>,
    }
    Attachment = "an attachment" {
        /// Its name, or `""`.
        filename: String,
        /// Its media type, in lower case.
        content_type: String,
        /// Its size.
        bytes: i64,
    }
    Case = "a case" {
        /// Its id.
        id: String,
        /// Its thread.
        conversation_id: String,
        /// Its mailbox.
        mailbox_id: String,
        /// Where it stands.
        state: String = &["open", "claimed", "closed"],
        /// The address of the user who holds it, or the id of the Butler.
        assignee: Option<String>,
        /// When it began.
        created_at: String,
        /// The newest inbound message that is not automated.
        last_message_id: Option<String>,
        /// Whether a person has replied since that.
        answered: bool,
        /// If so, how long ago they last did.
        seconds_since_answer: Option<i64>,
        /// If not, how long the oldest message that no person has answered has waited.
        seconds_unanswered: Option<i64>,
        /// Whether a Butler has replied since that message.
        butler_replied: bool,
        /// The moment of the lookup.
        now: Moment,
    }
    Moment = "a case's `now`" {
        /// The day, `YYYY-MM-DD`, in the Node's time zone.
        date: String,
        /// The weekday there.
        weekday: String = WEEKDAYS,
        /// The time there, `HH:MM`.
        time: String,
    }
    Conversation = "a conversation" {
        /// Its id.
        id: String,
        /// When it began.
        created_at: String,
        /// How many messages have been filed in it.
        message_count: i64,
    }
    Mailbox = "a mailbox" {
        /// Its id.
        id: String,
        /// Its first address.
        address: String,
    }
}
