//! Who a message is from, as its mailbox sees that.

use super::{
    members::ByMember,
    provenance::{Caution, Channel},
};
use mailda_directory::mailboxes::Mailbox;
use mailda_mime::{
    address, automated,
    reading::{BOUNCE, Mail, SELF},
};
use mailda_rules::profile::ReplyTo;
use mailda_store::Lookup;

pub(super) struct Sender<'a> {
    mailbox: &'a Mailbox,
    mail: &'a Mail,
    pub(super) reply_address: &'a str,
    /// Its envelope sender is a web form or a forwarder that the mailbox believes.
    is_vouched_for: bool,
    /// A member has passed on the message of `reply_address`.
    is_forwarded: bool,
}

impl<'a> Sender<'a> {
    pub(super) fn of(mail: &'a Mail, mailbox: &'a Mailbox, by_member: Option<&'a ByMember>) -> Self {
        let profile = &mailbox.profile.0;
        let (author, is_forwarded) = match by_member {
            Some(ByMember::Forward(original)) => (Some(&original.author), true),
            _ => (mail.reply_to.first().or(mail.from.as_ref()).filter(|_| profile.reply_to == ReplyTo::Author), false),
        };
        let is_vouched_for = !mail.lacks_envelope && profile.trusts(&mail.return_path);
        Self { mailbox, mail, reply_address: author.unwrap_or(&mail.return_path), is_vouched_for, is_forwarded }
    }

    /// Whom staff would say that it is from.
    pub(super) fn correspondent(&self) -> String {
        if self.is_vouched_for || self.is_forwarded { address::fold(self.reply_address) } else { self.mail.author() }
    }

    /// Finds a block that keeps their mail out.
    pub(super) fn block(&self) -> Lookup<String> {
        crate::customers::blocks::one_covering(&[self.reply_address, &self.correspondent()])
    }

    /// Of inbound mail.
    pub(super) fn automated_reason(&self) -> Option<&'static str> {
        let is_ours =
            |sender: &str| self.mailbox.has_address(sender) || self.mailbox.has_address(&address::untagged(sender));
        let marks = if self.is_vouched_for { self.mail.automated_reason_of_author } else { self.mail.automated_reason };
        match marks {
            Some(BOUNCE) => Some(BOUNCE),
            _ if is_ours(self.reply_address) || (is_ours(&self.mail.return_path) && !self.is_vouched_for) => Some(SELF),
            marks if automated::may_be_by_a_person(marks) => automated::reason_of_address(self.reply_address).or(marks),
            marks => marks,
        }
    }

    pub(super) fn caution(&self, channel: Channel) -> Option<Caution> {
        let is_aimed_elsewhere = !self.is_vouched_for && !address::is_same(self.reply_address, &self.mail.return_path);
        let cautions = [
            (self.mail.is_spam, Caution::Spam),
            (self.mail.passed_dmarc == Some(false), Caution::FailedDmarc),
            (self.is_forwarded, Caution::ForwardedByMember),
            (channel != Channel::Delivered && self.mail.lacks_envelope, Caution::NoEnvelope),
            (is_aimed_elsewhere, Caution::UnvouchedAuthor),
        ];
        cautions.into_iter().find(|(holds, _)| *holds).map(|(_, caution)| caution)
    }
}
