//! What every id shares: its spelling, and how a new one is made.

use std::{
    fmt,
    sync::{Mutex, PoisonError},
    time::SystemTime,
};
use ulid::{Generator, ULID_LEN, Ulid};

/// The characters of a ULID: Crockford's base 32, in upper case.
pub const ALPHABET: &str = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

const IS_IN_ALPHABET: [bool; 256] = {
    let mut table = [false; 256];
    let mut position = 0;
    while position < ALPHABET.len() {
        table[ALPHABET.as_bytes()[position] as usize] = true;
        position += 1;
    }
    table
};

const PREFIX_LEN: usize = 3;
const ID_LEN: usize = PREFIX_LEN + 1 + ULID_LEN;

/// Text that is not an id of the type asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IdError {
    prefix: &'static str,
}

impl fmt::Display for IdError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected an id: `{}_` and {ULID_LEN} capitals or digits", self.prefix)
    }
}

impl std::error::Error for IdError {}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct IdText([u8; ID_LEN]);

impl IdText {
    /// Ids from one process ascend, so sorting by id is sorting by age.
    pub(crate) fn mint(prefix: &str) -> Self {
        static GENERATOR: Mutex<Generator> = Mutex::new(Generator::new());
        let mut generator = GENERATOR.lock().unwrap_or_else(PoisonError::into_inner);
        let ulid = generator.generate().unwrap_or_else(|overflow| overflow.commit_overflow_increment());
        Self::from_ulid(prefix, ulid)
    }

    pub(crate) fn mint_at(prefix: &str, time: SystemTime) -> Self {
        Self::from_ulid(prefix, Ulid::from_datetime(time))
    }

    fn from_ulid(prefix: &str, ulid: Ulid) -> Self {
        let mut bytes = [b'_'; ID_LEN];
        bytes[..PREFIX_LEN].copy_from_slice(prefix.as_bytes());
        bytes[PREFIX_LEN + 1..].copy_from_slice(ulid.array_to_str(&mut [0; ULID_LEN]).as_bytes());
        Self(bytes)
    }

    pub(crate) fn parse(prefix: &'static str, text: &str) -> Result<Self, IdError> {
        let ulid = text.strip_prefix(prefix).and_then(|rest| rest.strip_prefix('_'));
        match (ulid, text.as_bytes().try_into()) {
            (Some(ulid), Ok(bytes)) if ulid.bytes().all(|byte| IS_IN_ALPHABET[usize::from(byte)]) => Ok(Self(bytes)),
            _ => Err(IdError { prefix }),
        }
    }

    pub(crate) fn pattern(prefix: &str) -> String {
        format!("^{prefix}_[{ALPHABET}]{{{ULID_LEN}}}$")
    }

    pub(crate) fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{CaseId, PREFIXES};
    use std::collections::BTreeSet;

    #[test]
    fn the_alphabet_is_the_one_that_ulid_writes() {
        let written: String = (0..32).map(|n| ulid::Ulid::from_parts(0, n).to_string().pop().unwrap()).collect();
        assert_eq!(written, ALPHABET);
    }

    #[test]
    fn prefixes_are_distinct_and_of_one_length() {
        assert_eq!(PREFIXES.iter().collect::<BTreeSet<_>>().len(), PREFIXES.len());
        assert!(PREFIXES.iter().all(|prefix| prefix.len() == PREFIX_LEN));
    }

    #[test]
    fn ids_ascend_and_only_their_exact_spelling_parses() {
        let ids: Vec<_> = (0..1000).map(|_| CaseId::mint()).collect();
        assert!(ids.is_sorted_by(|a, b| a < b));
        let id = ids[0].as_str();
        assert_eq!(serde_json::from_str::<CaseId>(&serde_json::to_string(&ids[0]).unwrap()).unwrap(), ids[0]);
        for wrong in [&id[..ID_LEN - 1], &format!("{id}0"), &id.to_uppercase(), &format!("{}U", &id[..ID_LEN - 1])] {
            assert!(wrong.parse::<CaseId>().is_err(), "{wrong}");
        }
    }
}
