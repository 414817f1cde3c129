//! Mail coming in, and work falling due, for a caller who has no `serve`.

use crate::Node;
use contract::response::{Delivery, Worked};
use mailda_base::error::{Error, Result};
use mailda_cases::mail::provenance::Sort;
use mailda_mime::reading::Mail;
use mailda_runtime::history::Import;

impl Node {
    /// Files a message, then runs its Butlers until each waits or ends. `sender` is the envelope's, and empty if null.
    ///
    /// `Ok` means that the message is stored durably. A run that could not be taken further is left for [`Node::work`].
    pub fn deliver(&self, sender: &str, recipient: &str, message: impl Into<Vec<u8>>) -> Result<Delivery, Error> {
        self.host.deliver(recipient, &Mail::read(Some(sender), message.into())?, Sort::Inbound)
    }

    /// Files the copy of a message that a person sent from their own mail client, as their answer. It starts no run.
    /// The mailbox is the sender if that is one, and otherwise the recipient.
    pub fn deliver_sent(&self, sender: &str, recipient: &str, message: impl Into<Vec<u8>>) -> Result<Delivery, Error> {
        let mail = Mail::read(Some(sender), message.into())?;
        let mailbox = if self.host.accepts(&mail.return_path)? { &mail.return_path } else { recipient };
        self.host.deliver(mailbox, &mail, Sort::SentCopy)
    }

    /// Files the mail that has been accepted so far. If it cannot, that mail waits for a server, and `doctor` says so.
    #[doc(hidden)]
    pub fn catch_up(&self) {
        if let Err(error) = self.host.file_arrivals() {
            tracing::warn!(%error, "accepted mail will be filed later");
        }
    }

    #[doc(hidden)]
    pub fn begin_import(&self, mailbox: &str, leaves_cases_open: bool) -> Result<Import<'_>> {
        Import::begin(&self.host, mailbox, leaves_cases_open)
    }

    /// Fetches hosted mailboxes, does everything that is due, and returns. Call it every minute or so, unless `mailda
    /// serve` is running.
    ///
    /// A job that fails is left for later, and its error is returned once the others have been done.
    pub fn work(&self) -> Result<Worked, Error> {
        self.host.work()
    }
}
