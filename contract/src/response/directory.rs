//! People, mailboxes, grants and settings.

use crate::Relation;
use runtime_ids::{MailboxId, TokenId, UserId};

crate::declare::responses! {
    /// A person.
    User {
        /// Their id.
        id: UserId,
        /// Their address.
        email: String,
        /// Whether they hold `org.admin`.
        admin: bool,
        /// Whether they have been disabled.
        disabled: bool,
    }
    /// What disabling a user did.
    Disabled {
        /// Their address.
        email: String,
        /// How many cases they held.
        cases_freed: u64,
        /// The live Butlers that they published, which are refused every effect until adopted.
        butlers: Vec<String>,
    }
    /// A new token.
    NewToken {
        /// Its id, for revoking it.
        id: TokenId,
        /// The user it acts as.
        user: String,
        /// The secret. The Node keeps only its digest.
        token: String,
    }
    /// A token, without its secret.
    Token {
        /// Its id.
        id: TokenId,
        /// The user it acts as.
        user: String,
        /// When it was made.
        created_at: String,
        /// When it was ended.
        revoked_at: Option<String>,
    }
    /// A shared mailbox.
    Mailbox {
        /// Its id.
        id: MailboxId,
        /// Its first address.
        address: String,
        /// Its other addresses.
        aliases: Vec<String>,
        /// The address that it sends from, unless it has several and none was named.
        sender: Option<String>,
        /// The users who may work its cases.
        members: Vec<String>,
    }
    /// A relation that a user or a Butler holds.
    Grant {
        /// A user's address or a Butler's name.
        subject: String,
        /// What it allows.
        relation: Relation,
        /// The mailbox's address, unless the relation is `org.admin`.
        mailbox: Option<String>,
    }
    /// An `org` value or a setting.
    Setting {
        /// Its key.
        key: String,
        /// Its value, or null if it has none.
        value: serde_json::Value,
    }
}
