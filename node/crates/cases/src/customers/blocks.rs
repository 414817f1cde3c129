//! The addresses and the domains whose new mail goes to quarantine.

use super::Customer;
use contract::response::{Block, Page, parts};
use mailda_base::{clock::Time, error::Result};
use mailda_mime::address;
use mailda_rules::customers::{self as rules, address_key};
use mailda_store::{Json, Lookup, Paging, Tx};

pub enum Sender {
    Customer(Customer),
    Domain(String),
}

impl Sender {
    /// An address, or a domain with or without its `@`.
    pub fn named(tx: &Tx, given: &str) -> Result<Self> {
        match given.trim().split_once('@') {
            None | Some(("" | "*", _)) => rules::domain(given.trim().trim_start_matches('*')).map(Self::Domain),
            Some(_) => Customer::at(tx, address::require(given)?).map(Self::Customer),
        }
    }

    fn keys(&self) -> Vec<String> {
        match self {
            Self::Customer(customer) => customer.addresses.clone(),
            Self::Domain(domain) => vec![format!("@{domain}")],
        }
    }

    pub fn block(&self, tx: &Tx) -> Result<Block> {
        let sender = self.keys().into_iter().next().unwrap_or_default();
        let sql = "INSERT INTO blocks (sender, blocked_at) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        tx.execute(sql, &[&sender, &tx.now])?;
        tx.one("SELECT sender, blocked_at FROM blocks WHERE sender = $1", &[&sender]).map(shown)
    }

    pub fn unblock(&self, tx: &Tx) -> Result<Block> {
        let keys = self.keys();
        tx.execute("DELETE FROM blocks WHERE sender IN (SELECT value FROM json_each($1))", &[&Json(&keys)])?;
        Ok(parts::Block { sender: keys.into_iter().next().unwrap_or_default(), blocked_at: None }.into())
    }
}

fn shown((sender, at): (String, Time)) -> Block {
    parts::Block { sender, blocked_at: Some(at.to_string()) }.into()
}

pub fn list(tx: &Tx, paging: &Paging) -> Result<Page<Block>> {
    let after = if paging.is_first() { "" } else { paging.below() };
    let sql = "SELECT sender, blocked_at FROM blocks WHERE sender > $1 ORDER BY sender LIMIT $2";
    let blocks = tx.rows(sql, &[&after, &paging.fetch()])?.into_iter().map(shown).collect();
    Ok(paging.page(blocks, |block: &Block| block.sender.clone()))
}

/// A block that holds for one of these addresses: of its customer, of the address without its tag, or of its domain.
pub fn covering(tx: &Tx, addresses: &[impl AsRef<str>]) -> Result<Option<String>> {
    Ok(tx.look_up(one_covering(addresses))?.pop())
}

pub(crate) fn one_covering(addresses: &[impl AsRef<str>]) -> Lookup<String> {
    let spellings = |given: &str| {
        let key = address_key(given);
        [address::untagged(&key), format!("@{}", address::domain(&key)), key]
    };
    let keys = Vec::from_iter(addresses.iter().flat_map(|given| spellings(given.as_ref())));
    let sql = "WITH main AS (SELECT main_address FROM customers WHERE address IN (SELECT value FROM json_each($1)))
        SELECT sender FROM blocks WHERE sender IN (
            SELECT value FROM json_each($1) UNION ALL SELECT main_address FROM main UNION ALL
            SELECT address FROM customers WHERE main_address <> address AND main_address IN (SELECT * FROM main)
        ) LIMIT 1";
    Lookup::new(sql, &[&Json(&keys)]).of_keys(keys)
}
