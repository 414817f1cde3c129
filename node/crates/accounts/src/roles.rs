//! What each folder that a Node reads is for.

use mailda_net::{
    fault::Fault,
    imap::{folders::INBOX, session::Session},
};
use mailda_store::stored_words;

stored_words! {
    pub enum Role {
        Inbox = "inbox",
        Sent = "sent",
        Junk = "junk",
    }
}

/// The Sent folder if there is one, the Junk folder likewise if it is wanted, and last the inbox.
pub fn folders(session: &mut Session, wants_junk: bool) -> Result<Vec<(Role, String)>, Fault> {
    let special = session.special_folders()?;
    let sent = special.sent.map(|name| (Role::Sent, name));
    let junk = special.junk.filter(|_| wants_junk).map(|name| (Role::Junk, name));
    Ok(sent.into_iter().chain(junk).chain([(Role::Inbox, INBOX.into())]).collect())
}
