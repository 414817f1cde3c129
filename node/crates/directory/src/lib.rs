//! Who and what a Node knows: users and Butlers as principals, tokens, mailboxes, grants, `org` values and settings.

pub mod clock;
pub mod grants;
pub mod invitations;
pub mod mailboxes;
pub mod moments;
pub mod notices;
pub mod openid;
pub mod org;
pub mod passwords;
pub mod second_factor;
pub mod secrets;
pub mod sessions;
pub mod settings;
pub mod tokens;
pub mod users;

use mailda_base::error::{Result, no_such};
use mailda_mime::address;
use mailda_store::{Lookup, Tx, stored};

stored! {
    /// A user or a Butler.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Principal {
        id: String,
        /// A user's address, or a Butler's name.
        name: String,
    }
}

impl Principal {
    pub fn is_user(&self) -> bool {
        names_a_user(&self.name)
    }

    pub fn named(tx: &Tx, name: &str) -> Result<Self> {
        let (noun, key) = if names_a_user(name) { ("user", address::fold(name)) } else { ("Butler", name.into()) };
        tx.look_up(Lookup::new("SELECT id, name FROM principals WHERE name = $1", &[&key]))?
            .pop()
            .ok_or_else(|| no_such(noun, name))
    }

    pub fn register(tx: &Tx, id: &str, name: &str) -> Result {
        tx.execute("INSERT INTO principals (id, name) VALUES ($1, $2)", &[&id, &name])
    }
}

/// Whether a principal's name is a user's. The database lets no Butler's name have an `@`, and makes every user's.
pub fn names_a_user(name: &str) -> bool {
    name.contains('@')
}

/// Makes an empty store a Node: its first administrator, and its first key.
pub fn initialize(tx: &Tx, admin: &str) -> Result {
    users::add(tx, None, admin, true)?;
    tx.vault.rotate(tx).map(drop)
}
