//! Who and what a Node knows: users and Butlers as principals, tokens, mailboxes, grants, `org` values and settings.

pub(crate) mod address;
pub(crate) mod grants;
pub(crate) mod hours;
pub(crate) mod invitations;
pub(crate) mod mailboxes;
pub(crate) mod moments;
pub(crate) mod notices;
pub(crate) mod openid;
pub(crate) mod org;
pub(crate) mod passwords;
pub(crate) mod profile;
pub(crate) mod secrets;
pub(crate) mod sessions;
pub(crate) mod settings;
pub(crate) mod tokens;
pub(crate) mod users;

use crate::{
    error::{Result, no_such},
    store::{Tx, stored},
};

stored! {
    /// A user or a Butler.
    #[derive(Clone, Debug, PartialEq)]
    pub(crate) struct Principal {
        id: String,
        /// A user's address, or a Butler's name.
        name: String,
    }
}

impl Principal {
    /// Only a user's name has an `@`.
    pub(crate) fn is_user(&self) -> bool {
        self.name.contains('@')
    }

    pub(crate) fn named(tx: &Tx, name: &str) -> Result<Self> {
        let (noun, key) = if name.contains('@') { ("user", address::fold(name)) } else { ("Butler", name.into()) };
        tx.row("SELECT id, name FROM principals WHERE name = ?1", &[&key])?.ok_or_else(|| no_such(noun, name))
    }

    pub(crate) fn register(tx: &Tx, id: &str, name: &str) -> Result {
        tx.execute("INSERT INTO principals (id, name) VALUES (?1, ?2)", &[&id, &name])
    }
}

/// Makes an empty store a Node: its first administrator, and its first key.
pub(crate) fn found(tx: &Tx, admin: &str) -> Result {
    users::add(tx, None, admin, true)?;
    tx.vault.rotate(tx).map(drop)
}

/// A name as one word of a command that a reader will paste into a shell.
pub(crate) fn shell_word(name: &str) -> String {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "@._+-".contains(c));
    if is_plain { name.into() } else { format!("'{}'", name.replace('\'', "'\\''")) }
}
