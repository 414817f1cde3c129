//! Who a message is from, as its mailbox sees that. It is the twin of `Sender` in `mailda-cases`.

use super::message::Content;
use crate::{desk::Mailbox, values::Symbolic, world::World};
use mailda_logic::{Bit, Rarity, Stage, Text};
use mailda_mime::{address, automated::REPLIES_SUPPRESSED};
use mailda_rules::profile::ReplyTo;

/// An address that may be another's once its domain is put in punycode.
const INTERNATIONAL: &str = r"(?i-u:xn--)|[^\x00-\x7f]";
const NO_REPLY: &str = "^(?:no|do-?not)[-_.]?reply@[^@]*$";
const DAEMON: &str = "^mailer-daemon@[^@]*$";

pub(super) struct Sender {
    pub(super) is_vouched_for: Bit,
    pub(super) reply_address: Symbolic,
    pub(super) is_misdirected: Bit,
    pub(super) automated_reason: Symbolic,
}

impl World {
    pub(super) fn sender(&self, name: &str, content: &Content, mailbox: &Mailbox) -> Sender {
        let profile = &mailbox.profile;
        let return_path = self.text(content.return_path);
        let lacks_envelope =
            self.unstageable(&format!("{name} has no envelope"), "a fetched message has a Return-Path");
        let (reply_address, is_vouched_for) = match profile.reply_to {
            ReplyTo::Envelope => (return_path, Bit::FALSE),
            ReplyTo::Author => {
                let is_trusted = self.is_one_of(content.return_path, &profile.trusted_senders, true);
                (self.author(content), self.and(is_trusted, !lacks_envelope))
            }
        };
        let is_forwarded = self.unstageable(&format!("{name} is forwarded"), "a member forwards a customer's mail");
        let original_author =
            self.text(self.address(&format!("the author of what {name} forwards"), "lind@example.net"));
        let reply_address = self.pick(is_forwarded, original_author, reply_address);
        let is_respelt =
            self.unstageable(&format!("{name} spells its sender twice"), "two addresses differ only in spelling");
        let is_elsewhere = self.and(!self.equals(reply_address, return_path), !is_respelt);
        let borrows_from =
            self.unstageable(&format!("{name} borrows its From"), "somebody else writes with the requester's From");
        let is_misdirected =
            self.any([lacks_envelope, is_forwarded, borrows_from, self.and(is_elsewhere, !is_vouched_for)]);
        let automated_reason = self.automated_reason(name, content, mailbox, reply_address, is_vouched_for);
        Sender { is_vouched_for, reply_address, is_misdirected, automated_reason }
    }

    pub(super) fn pick_sender(&self, condition: Bit, then: &Sender, otherwise: &Sender) -> Sender {
        Sender {
            is_vouched_for: self.choose(condition, then.is_vouched_for, otherwise.is_vouched_for),
            reply_address: self.pick(condition, then.reply_address, otherwise.reply_address),
            is_misdirected: self.choose(condition, then.is_misdirected, otherwise.is_misdirected),
            automated_reason: self.pick(condition, then.automated_reason, otherwise.automated_reason),
        }
    }

    /// The sender of a stored message that may be a person's, and what must then hold of it.
    pub(super) fn as_stored(&self, name: &str, content: &Content, by_these_rules: Sender) -> (Sender, Bit) {
        let otherwise =
            |what: &str| self.unstageable(&format!("{name} {what}"), "mail was filed under another mailbox's rules");
        let is_foreign = otherwise("was filed under other rules");
        let return_path = self.text(content.return_path);
        let there = self.pick(otherwise("is answered at its envelope"), return_path, self.author(content));
        let there = self.pick(otherwise("was forwarded"), by_these_rules.reply_address, there);
        let forbids_replies = self.flag(&format!("{name} forbids automatic replies"), Rarity::Rare);
        let sender = Sender {
            reply_address: self.pick(is_foreign, there, by_these_rules.reply_address),
            is_misdirected: self.choose(is_foreign, otherwise("is not vouched for"), by_these_rules.is_misdirected),
            automated_reason: self.or_null(forbids_replies, self.word(REPLIES_SUPPRESSED)),
            ..by_these_rules
        };
        let is_a_person_s = self.or(is_foreign, self.may_be_by_a_person(by_these_rules.automated_reason));
        (sender, self.and(self.is_true(return_path), is_a_person_s))
    }

    pub(crate) fn may_be_by_a_person(&self, reason: Symbolic) -> Bit {
        self.or(self.is_null(reason), self.equals(reason, self.word(REPLIES_SUPPRESSED)))
    }

    /// Reply-To, or else From, or else the envelope sender.
    fn author(&self, content: &Content) -> Symbolic {
        let or_else = |first, second| self.pick(self.is_null(first), second, self.without_null(first));
        or_else(content.reply_to, or_else(content.from, self.text(content.return_path)))
    }

    /// Whether an address is one of these, in any spelling. With `ignores_tags`, `*@` stands for a whole domain too.
    pub(crate) fn is_one_of(&self, address: Text, listed: &[String], ignores_tags: bool) -> Bit {
        if listed.is_empty() {
            return Bit::FALSE;
        }
        let spelling = |listed: &String| {
            let listed = address::with_ascii_domain(&address::fold(listed));
            let [local, domain] = [address::local_part(&listed), address::domain(&listed)].map(regex_syntax::escape);
            match listed.starts_with("*@") {
                true if ignores_tags => format!("(?s:.*)@{domain}"),
                _ if ignores_tags && !listed.contains('+') => format!(r"{local}(?:\+(?s:.*))?@{domain}"),
                _ => format!("{local}@{domain}"),
            }
        };
        let pattern = format!("^(?:{})$", Vec::from_iter(listed.iter().map(spelling)).join("|"));
        let is_listed = self.matches(self.derive(Stage::Lower, self.derive(Stage::Trim, address)), &pattern);
        let name = format!("{address:?} is among {listed:?} in punycode");
        let is_listed_in_punycode = self.unstageable(&name, "a domain is another's in punycode");
        self.or(is_listed, self.and(self.matches(address, INTERNATIONAL), is_listed_in_punycode))
    }

    /// Headers that no Butler reads can give mail most reasons, so each has a flag of its own beside its other causes.
    fn automated_reason(
        &self,
        name: &str,
        content: &Content,
        mailbox: &Mailbox,
        reply_address: Symbolic,
        is_vouched_for: Bit,
    ) -> Symbolic {
        let flag = |what: &str, rarity| self.flag(&format!("{name} {what}"), rarity);
        let return_path = self.text(content.return_path);
        let any_sender = |source| {
            self.any([return_path, content.from].map(|it| self.is_text_that(it, |it| self.matches(it, source))))
        };
        let is_ours = |sender| self.is_text_that(sender, |sender| self.is_one_of(sender, &mailbox.addresses, true));
        let has_no_envelope = self.equals(return_path, self.word(""));
        let is_bounce = self.any([flag("is a bounce", Rarity::Rare), has_no_envelope, any_sender(DAEMON)]);
        let is_self = self.or(is_ours(reply_address), self.and(is_ours(return_path), !is_vouched_for));
        // Where a mailbox believes a form, the form's marks do not count, and the author's address does.
        let by_author = |what: &str, rarity| {
            let is_marked = flag(what, rarity);
            let name = format!("the author of {name} {what}");
            let is_named_so = self.unstageable(&name, "an author's address looks like a program's");
            let is_named_so = self.and(is_named_so, (mailbox.profile.reply_to == ReplyTo::Author).into());
            self.or(self.and(is_marked, !is_vouched_for), is_named_so)
        };
        let says_no_reply = self.or(
            self.and(any_sender(NO_REPLY), !is_vouched_for),
            self.is_text_that(reply_address, |address| self.matches(address, NO_REPLY)),
        );
        self.note_obstacle(&format!("{name} wants no reply"), || {
            "It turns on whether an address means `no reply`.".into()
        });
        let reasons = [
            (is_bounce, "bounce"),
            (is_self, "self"),
            (flag("is an automatic reply", Rarity::Uncommon), "auto_reply"),
            (by_author("is from a list", Rarity::Uncommon), "list"),
            (
                self.unstageable(&format!("{name} has unread headers"), "a message has too many headers"),
                "unread_headers",
            ),
            (self.or(says_no_reply, by_author("wants no reply", Rarity::LastResort)), "no_reply"),
            (flag("forbids automatic replies", Rarity::Rare), REPLIES_SUPPRESSED),
        ];
        reasons.into_iter().rev().fold(self.null(), |later, (holds, word)| self.pick(holds, self.word(word), later))
    }
}
