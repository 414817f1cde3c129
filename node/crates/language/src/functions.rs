//! The functions of `mailda/v2`, declared once for the parser, lint and the reference page.

use crate::records::Type;

/// What an argument must be.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Text,
    Integer,
    List,
    /// Text, a list or an object.
    Countable,
    /// Text or an integer.
    Scalar,
    /// A regular expression, in quotes.
    Pattern,
    /// A formula about `it`, which is each item of the first argument.
    Formula,
}

pub struct Signature {
    pub name: &'static str,
    pub parameters: &'static [(&'static str, Takes)],
    /// `None` for the type of its list, or of that list's members.
    pub gives: Option<Type>,
    /// Whether it can give null for arguments that are not.
    pub may_find_nothing: bool,
    pub about: &'static str,
}

macro_rules! functions {
    ($(
        #[doc = $about:literal]
        $variant:ident = $name:literal($($parameter:ident: $takes:ident),*) -> $gives:expr, $nothing:literal;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Function { $($variant,)* }

        impl Function {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn signature(self) -> Signature {
                match self {$(
                    Self::$variant => Signature {
                        name: $name,
                        parameters: &[$((stringify!($parameter), Takes::$takes)),*],
                        gives: $gives,
                        may_find_nothing: $nothing,
                        about: $about.trim_ascii(),
                    },
                )*}
            }
        }
    };
}

functions! {
    /// In lower case.
    Lower = "lower"(text: Text) -> Some(Type::Text), false;
    /// In upper case.
    Upper = "upper"(text: Text) -> Some(Type::Text), false;
    /// Without the white space around it.
    Trim = "trim"(text: Text) -> Some(Type::Text), false;
    /// Its first `n` characters.
    Truncate = "truncate"(text: Text, n: Integer) -> Some(Type::Text), false;
    /// With `new` for each `old`.
    Replace = "replace"(text: Text, old: Text, new: Text) -> Some(Type::Text), false;
    /// The characters of a text, the items of a list or the keys of an object.
    Length = "length"(value: Countable) -> Some(Type::Integer), false;
    /// The parts between the separators.
    Split = "split"(text: Text, separator: Text) -> Some(Type::List(&Type::Text)), false;
    /// The items as one text, with the separator between them.
    Join = "join"(list: List, separator: Text) -> Some(Type::Text), false;
    /// What follows the `@`, in lower case. Null if it is no address.
    Domain = "domain"(address: Text) -> Some(Type::Text), true;
    /// The integer that it spells. Null if it spells none.
    Number = "number"(text: Scalar) -> Some(Type::Integer), true;
    /// An amount such as `49.90`, `49,90 €` or `1.249,90`, in hundredths. Null if it is none, or is ambiguous.
    Cents = "cents"(amount: Scalar) -> Some(Type::Integer), true;
    /// The days from the first date to the second. Null unless each begins `YYYY-MM-DD`.
    DaysBetween = "days_between"(from: Text, to: Text) -> Some(Type::Integer), true;
    /// The date `n` days later, as `YYYY-MM-DD`. Null unless it is given one that begins so.
    AddDays = "add_days"(date: Text, n: Integer) -> Some(Type::Text), true;
    /// Whether it holds any of the list's words or phrases, whole and in any letter case.
    HasWord = "has_word"(text: Text, list: List) -> Some(Type::Bool), false;
    /// The first group of the first match, or else the whole match. Null if nothing matches.
    Capture = "capture"(text: Text, pattern: Pattern) -> Some(Type::Text), true;
    /// Whether the formula holds of some item, which it calls `it`.
    Any = "any"(list: List, formula: Formula) -> Some(Type::Bool), false;
    /// Whether it holds of every item.
    All = "all"(list: List, formula: Formula) -> Some(Type::Bool), false;
    /// The items of which it holds.
    Filter = "filter"(list: List, formula: Formula) -> None, false;
    /// The list's own member that equals the value, ignoring case. Null if there is none.
    OneOf = "one_of"(value: Scalar, list: List) -> None, true;
}

impl Signature {
    /// As in `split(text, separator)`.
    pub fn usage(&self) -> String {
        format!("{}({})", self.name, Vec::from_iter(self.parameters.iter().map(|(name, _)| *name)).join(", "))
    }
}

impl Takes {
    pub fn name(self) -> &'static str {
        match self {
            Self::Text | Self::Pattern => "text",
            Self::Integer => "an integer",
            Self::List => "a list",
            Self::Countable => "text, a list or an object",
            Self::Scalar => "text or an integer",
            Self::Formula => "a formula",
        }
    }
}
