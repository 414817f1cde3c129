//! Finds a correspondent's cases. It reads every case, since nothing else needs an index of addresses.

use crate::family::Family;
use mailda_base::error::Result;
use mailda_cases::{
    customers::{Customer, Record},
    erasure,
    mail::{messages, threads},
};
use mailda_mime::address;
use mailda_outbound::sends;
use mailda_sorting::has_full_name;
use mailda_store::Tx;
use runtime_ids::CaseId;
use std::collections::BTreeSet;

pub struct Person {
    pub customer: Customer,
    /// Of each of the customer's addresses.
    spellings: Vec<String>,
}

/// Each is the head of its family.
#[derive(Default)]
pub struct Cases {
    pub own: Vec<CaseId>,
    pub copied_on: Vec<CaseId>,
}

/// Whether the text has the address, other than as a part of somebody else's.
fn has_whole_address(text: &str, address: &str) -> bool {
    let is_whole = |before: &str, after: &str| {
        // A full stop or a dash beside an address is punctuation, unless a word goes on beyond it.
        let before = before.strip_suffix(['.', '-', '_', '+', '%']).unwrap_or(before);
        let after = after.strip_prefix(['.', '-']).unwrap_or(after);
        let is_of_an_address = |letter: char| letter.is_ascii_alphanumeric();
        !before.ends_with(is_of_an_address) && !after.starts_with(is_of_an_address)
    };
    text.match_indices(address).any(|(at, _)| is_whole(&text[..at], &text[at + address.len()..]))
}

impl Person {
    pub fn at(tx: &Tx, given: &str) -> Result<Self> {
        let customer = Customer::at(tx, address::require(given)?)?;
        let addresses = customer.addresses.iter().map(String::as_str).chain([given]);
        Ok(Self { spellings: addresses.flat_map(address::spellings).collect(), customer })
    }

    pub fn has(&self, address: &str) -> bool {
        self.spellings.contains(&address::fold(address))
    }

    /// Whether a text has one of their addresses, or their full name. One word of a name could be anybody's.
    pub(crate) fn is_named_in(&self, text: &str) -> bool {
        let lower_case = text.to_lowercase();
        let has_address = |address: &String| has_whole_address(&lower_case, address);
        let Record { name, name_in_mail, .. } = &self.customer.record;
        self.spellings.iter().any(has_address) || name.iter().chain(name_in_mail).any(|it| has_full_name(text, it))
    }

    /// Whether the case is theirs, where it goes on now.
    pub fn owns(&self, tx: &Tx, family: &Family) -> Result<bool> {
        Ok(erasure::addresses(tx, &[family.head])?.iter().any(|address| self.has(address)))
    }

    pub fn cases(&self, tx: &Tx) -> Result<Cases> {
        let mut heads = BTreeSet::new();
        let mut cases = Cases::default();
        for case in self.mentions(tx)? {
            if let Some(family) = Family::of(tx, case)?.filter(|family| heads.insert(family.head)) {
                (if self.owns(tx, &family)? { &mut cases.own } else { &mut cases.copied_on }).push(family.head);
            }
        }
        Ok(cases)
    }

    fn mentions(&self, tx: &Tx) -> Result<BTreeSet<CaseId>> {
        let mut found = BTreeSet::from_iter(threads::cases_with_participant(tx, &self.spellings)?);
        found.extend(erasure::with_address(tx, |address| self.has(address))?);
        found.extend(messages::cases_with_reply_to(tx, |address| self.has(address))?);
        // A blind copy makes nobody a participant.
        found.extend(sends::erasure::cases_with_recipient(tx, |address| self.has(address))?);
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_inside_another_is_not_the_persons() {
        for text in ["ann@x.com", "to <ann@x.com>.", "ask ann@x.com. thanks", "- ann@x.com - or", "to...ann@x.com"] {
            assert!(has_whole_address(text, "ann@x.com"), "{text}");
        }
        for text in ["joann@x.com", "mary.ann@x.com", "mary_ann@x.com", "ann@x.com.au", "ann@x.community"] {
            assert!(!has_whole_address(text, "ann@x.com"), "{text}");
        }
    }
}
