//! What lint knows of a value.

use crate::records::Type;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Typed {
    pub(super) holds: Type,
    pub(super) nullable: bool,
}

impl Typed {
    pub(super) const ANY: Self = Self { holds: Type::Any, nullable: false };

    /// The type of a value that may be either.
    pub(super) fn or(self, other: Self) -> Self {
        let holds = match (self.holds, other.holds) {
            (a, b) if a == b => a,
            (Type::Text | Type::Word(_), Type::Text | Type::Word(_)) => Type::Text,
            (Type::List(_), Type::List(_)) => Type::List(&Type::Any),
            _ => Type::Any,
        };
        Self { holds, nullable: self.nullable || other.nullable }
    }
}

impl From<Type> for Typed {
    fn from(holds: Type) -> Self {
        Self { holds, nullable: false }
    }
}
