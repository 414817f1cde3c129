//! People, mailboxes, grants and settings.

use crate::{AccountState, FieldType, OauthFlow, Relation};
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
        /// Whether they are away.
        away: bool,
        /// When they are back, if that is known.
        away_until: Option<String>,
        /// Their name.
        name: Option<String>,
        /// Their job's title.
        title: Option<String>,
        /// How many seconds their sends from the console wait for an undo.
        undo_seconds: u32,
        /// Whether they have set up a second factor.
        second_factor: bool,
    }
    /// Who is calling, and what time it is on the Node.
    Identity {
        /// The user that the caller acts as.
        #[serde(flatten)]
        user: User,
        /// How far the caller's token narrows what that user may do.
        scope: Option<crate::TokenScope>,
        /// The time by the Node's clock.
        now: String,
        /// The IANA time zone in which the Node reads a day or a time, as in `--until`.
        time_zone: String,
    }
    /// A link with which a person sets their password.
    Invitation {
        /// Their address.
        email: String,
        /// The link. The Node keeps only its digest.
        url: String,
        /// When it stops working.
        expires_at: String,
        /// Whether the Node also mails them one, which it does once `notify_from` is set and mail can leave.
        mailed: bool,
    }

    /// Which notices a user gets, once the Node has `notify_from`.
    Notices {
        /// Their address.
        email: String,
        /// Those that they get.
        on: Vec<crate::Topic>,
        /// Those that they do not.
        off: Vec<crate::Topic>,
    }
    /// What disabling a user did.
    Disabled {
        /// Their address.
        email: String,
        /// How many of their cases nobody holds now.
        cases_freed: u64,
        /// How many have gone to their colleague.
        cases_handed: u64,
        /// How many of their open tasks have.
        tasks_handed: u64,
        /// The live documents that still name them.
        mentioned_in: Vec<super::DocumentSummary>,
        /// The live Butlers that they published, which are refused every effect until adopted.
        butlers: Vec<String>,
        /// The promises that do not hold now.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        broken_promises: Vec<String>,
    }
    /// A new token.
    NewToken {
        /// Its id, for revoking it.
        id: TokenId,
        /// The user it acts as.
        user: String,
        /// The secret. The Node keeps only its digest.
        token: String,
        /// How far it is narrowed.
        scope: Option<crate::TokenScope>,
        /// When it ends by itself.
        expires_at: Option<String>,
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
        /// How far it is narrowed.
        scope: Option<crate::TokenScope>,
        /// When it ends by itself.
        expires_at: Option<String>,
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
        /// Its account at a provider, if it is connected to one.
        account: Option<Account>,
        /// What the caller may do in it, including what their grants imply.
        relations: Vec<Relation>,
        /// What follows the text of the caller's replies, for a caller who may see the mailbox's sends.
        signature: Option<String>,
        /// What can be recorded on its cases, by name, for a holder of `mailbox.content.read`.
        fields: Vec<Field>,
    }
    /// Something that can be recorded on a case, as its mailbox declares it.
    Field {
        /// Its name.
        name: String,
        /// What it holds.
        #[serde(rename = "type")]
        kind: FieldType,
        /// The values that it may have, if it is a choice.
        choices: Vec<String>,
    }
    /// Where a mailbox's mail is fetched from and sent through.
    Account {
        /// How its servers last answered.
        state: AccountState,
        /// The IMAP server's URL.
        imap: String,
        /// The SMTP server's URL. It is empty if the account is only read.
        smtp: String,
        /// The name that it signs in with.
        user: String,
        /// The name that it gives to SMTP, if that is another.
        smtp_user: Option<String>,
        /// How it gets its tokens, unless it has a password.
        oauth: Option<OauthFlow>,
        /// The folders that are read, as the server spells them.
        folders: Vec<String>,
        /// The folder that is read as staff's answers, as a mail client shows its name.
        sent_folder: Option<String>,
        /// Likewise, the one that is filed into quarantine.
        junk_folder: Option<String>,
        /// Likewise, the one that only history is read from.
        archive_folder: Option<String>,
        /// When it was first connected.
        connected_at: String,
        /// Mail that had arrived by this time has been fetched.
        checked_at: Option<String>,
        /// Whether some of its history is still to be filed.
        has_history_left: bool,
        /// How many messages could not be fetched.
        skipped: u64,
        /// What is wrong, with the server's own words.
        fault: Option<String>,
        /// When the server at fault may be tried again.
        retry_at: Option<String>,
    }
    /// A connected mailbox, or else the sign-in that must come first.
    Connection {
        /// The mailbox, once both servers have let it in.
        mailbox: Option<Mailbox>,
        /// What a person has yet to do. Then repeat the request, with its `ticket`.
        sign_in: Option<SignIn>,
    }
    /// An OAuth 2 sign-in that waits for a person.
    SignIn {
        /// The page to open.
        url: String,
        /// What to type there. With none, give back the address that the browser ends at, as `code`.
        user_code: Option<String>,
        /// How long to wait before repeating the request.
        interval_seconds: u64,
        /// What the Node needs to go on, encrypted.
        ticket: String,
    }
    /// A relation that a user or a Butler holds.
    Grant {
        /// A user's address or a Butler's name.
        subject: String,
        /// What it allows.
        relation: Relation,
        /// The mailbox's address, unless the relation is `org.admin`.
        mailbox: Option<String>,
        /// After a command that changed it: the promises that do not hold now.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        broken_promises: Vec<String>,
    }
    /// An `org` value or a setting.
    Setting {
        /// Its key.
        key: String,
        /// Its value, or null if it has none.
        value: serde_json::Value,
    }
}
