//! Which of an account's folders is which.

use imap_proto::{MailboxListData, NameAttribute};

pub const INBOX: &str = "INBOX";

/// The names of the folders beside the inbox that a Node reads, if the account has them.
pub struct SpecialFolders {
    pub sent: Option<String>,
    pub junk: Option<String>,
}

/// The likeliest first, and in IMAP's UTF-7.
pub const SENT_NAMES: &[&str] = &[
    "Sent",
    "Sent Items",
    "Sent Messages",
    "Sent Mail",
    "sent-mail",
    "Gesendet",
    "Gesendete Elemente",
    "Gesendete Objekte",
    "Envoy&AOk-s",
    "&AMk-l&AOk-ments envoy&AOk-s",
    "Enviados",
    "Elementos enviados",
    "Itens Enviados",
    "Posta inviata",
    "Verzonden",
    "Verzonden items",
    "Skickat",
    "Sendt",
];
const JUNK_NAMES: &[&str] =
    &["Junk", "Spam", "Junk Email", "Junk E-mail", "Junk Mail", "Junk-E-Mail", "Bulk Mail", "Courrier ind&AOk-sirable"];

/// The best candidate so far for one of the special folders.
pub(super) struct FolderSearch {
    mark: NameAttribute<'static>,
    names: &'static [&'static str],
    best: Option<(usize, String)>,
}

impl FolderSearch {
    pub(super) fn for_sent() -> Self {
        Self { mark: NameAttribute::Sent, names: SENT_NAMES, best: None }
    }

    pub(super) fn for_junk() -> Self {
        Self { mark: NameAttribute::Junk, names: JUNK_NAMES, best: None }
    }

    pub(super) fn consider(&mut self, folder: &MailboxListData) {
        let name = unescaped(&folder.name);
        if let Some(rank) = self.rank(folder, &name)
            && self.best.as_ref().is_none_or(|(best, _)| rank < *best)
        {
            self.best = Some((rank, name));
        }
    }

    /// RFC 6154's mark beats any name. A name counts only at the top or just inside the inbox, and not in a shared
    /// account.
    fn rank(&self, folder: &MailboxListData, name: &str) -> Option<usize> {
        let Self { mark, names, .. } = self;
        if folder.name_attributes.contains(&NameAttribute::NoSelect) {
            return None;
        }
        let parts = folder.delimiter.as_deref().map(unescaped).and_then(|delimiter| name.split_once(&delimiter));
        let own = parts.filter(|(parent, _)| parent.eq_ignore_ascii_case(INBOX)).map_or(name, |(_, own)| own);
        let by_name = names.iter().position(|usual| usual.eq_ignore_ascii_case(own));
        match folder.name_attributes.contains(mark) {
            true => Some(by_name.unwrap_or(names.len())),
            false => by_name.map(|place| names.len() + 1 + place),
        }
    }

    pub(super) fn found(self) -> Option<String> {
        self.best.map(|(_, name)| name)
    }
}

/// The parser leaves a quoted string's backslashes in.
fn unescaped(text: &str) -> String {
    Vec::from_iter(text.split("\\\\").map(|piece| piece.replace("\\\"", "\""))).join("\\")
}
