//! Any message at all, and how the things that are read from it depend on each other.

use super::{clock::Clock, senders::Sender};
use crate::{
    desk::Mailbox,
    values::{Symbolic, objects::Object},
    world::World,
};
use budgets::EMAIL_INBOUND_MAX_BYTES;
use mailda_logic::{Bit, Rarity, Relation, Style, Sum, Text};
use std::{collections::BTreeMap, rc::Rc};

pub(crate) const USUAL_SENDER: &str = "mira@example.org";
const ONE_LINE: &str = r"^(?:[!-~](?:[ -~]*[!-~])?)?$";
const PLAIN_ADDRESS: &str = r"^[a-z0-9][a-z0-9.+_-]*@[a-z0-9][a-z0-9-]*(?:\.[a-z0-9-]+)+$";
const SUBJECT_FRAMES: &[(&str, &str)] = &[("A question about ", ""), ("About ", ""), ("", " again")];
const TEXT_FRAMES: &[(&str, &str)] =
    &[("Hello, I am writing about the ", ". Can you help?"), ("Hello,\n\n", "\n\nMira"), ("", " again")];
const ADDRESS_FRAMES: &[(&str, &str)] =
    &[("mira@", ""), ("mira", ""), ("", "@example.org"), ("", "example.org"), ("mira@", ".example"), ("mira@shop", "")];

/// Each header whose presence, with such a value, makes mail automated. Those of a list do not count for a web form.
const AUTOMATED_BY: [(&str, &str, bool); 6] = [
    ("auto_submitted", "(?i-u)^auto-", false),
    ("x_failed_recipients", "", false),
    ("x_autoreply", "(?i-u)^(?:yes|true)$", false),
    ("precedence", "(?i-u)^(?:bulk|junk|list)$", true),
    ("list_id", "", true),
    ("list_unsubscribe", "", true),
];
const SPAM_BY: [&str; 3] = ["x_spam_flag", "x_spam_status", "x_spam"];

/// What is the same in whichever mailbox a message is filed.
pub(crate) struct Content {
    pub(crate) subject: Text,
    pub(crate) text: Text,
    pub(crate) new_text: Text,
    pub(crate) return_path: Text,
    pub(crate) from: Symbolic,
    pub(crate) reply_to: Symbolic,
    pub(crate) is_spam: Bit,
    pub(crate) passes_dmarc: Bit,
    pub(crate) fails_dmarc: Bit,
    /// It has a `parse_error`.
    pub(crate) is_unreadable: Bit,
}

pub(crate) struct Message {
    pub(crate) name: Rc<str>,
    pub(crate) id: Symbolic,
    pub(crate) content: Content,
    pub(crate) clock: Clock,
    /// Those fields of `event` that depend on nothing else.
    pub(crate) fields: BTreeMap<&'static str, Symbolic>,
    pub(crate) automated_reason: Symbolic,
    pub(crate) is_automated: Bit,
    /// What holds of any such message.
    pub(crate) is_plausible: Bit,
    pub(crate) reply_address: Symbolic,
    /// A reply would go to an address that nothing vouches for.
    pub(crate) is_misdirected: Bit,
}

impl World {
    fn line(&self, name: &str, usual: &str, frames: &[(&str, &str)]) -> Text {
        self.text_variable(name, Rarity::Common, || Style::new(usual, frames, self.pattern(ONE_LINE)))
    }

    pub(crate) fn address(&self, name: &str, usual: &str) -> Text {
        self.text_variable(name, Rarity::Common, || Style::new(usual, ADDRESS_FRAMES, self.pattern(PLAIN_ADDRESS)))
    }

    /// One that the Node has put in lower case.
    fn folded_address(&self, name: &str, usual: &str) -> Text {
        let address = self.address(name, usual);
        self.assume(!self.matches(address, "[A-Z]"));
        address
    }

    fn count_of(&self, name: &str, usual: i64) -> Sum {
        self.integer_variable(
            &format!("how many {name}"),
            Rarity::Common,
            usual,
            0..=EMAIL_INBOUND_MAX_BYTES.value() as i64,
        )
    }

    /// Two texts that an example keeps equal if it can.
    fn usually_equal(&self, one: Text, other: Text, unless: &str, rarity: Rarity) {
        self.assume(self.or(self.relate(Relation::Equals, one, other), self.flag(unless, rarity)));
    }

    fn content(&self, name: &str) -> Content {
        let flag = |what: &str, rarity| self.flag(&format!("{name} {what}"), rarity);
        let body = |part: &str| {
            let plain = self.pattern(r"^(?:[!-~](?:[ -~\n]*[!-~])?)?$");
            let style = || Style::new("Hello, can you help me?", TEXT_FRAMES, plain);
            self.text_variable(&format!("the {part} of {name}"), Rarity::Common, style)
        };
        let (text, new_text) = (body("text"), body("new text"));
        self.assume_excerpt(new_text, text);
        self.usually_equal(text, new_text, &format!("{name} quotes other mail"), Rarity::Uncommon);
        let from = self.folded_address(&format!("the From of {name}"), USUAL_SENDER);
        let return_path = self.address(&format!("the Return-Path of {name}"), USUAL_SENDER);
        self.usually_equal(from, return_path, &format!("{name} has its own envelope sender"), Rarity::Uncommon);
        let reply_to = self.address(&format!("the Reply-To of {name}"), "lind@example.net");
        let fails_dmarc = flag("fails DMARC", Rarity::Rare);
        Content {
            subject: self.line(&format!("the subject of {name}"), "A question", SUBJECT_FRAMES),
            text,
            new_text,
            return_path,
            from: self.or_null(!flag("has no From", Rarity::Rare), self.text(from)),
            reply_to: self.or_null(flag("has a Reply-To", Rarity::Uncommon), self.text(reply_to)),
            is_spam: flag("is marked as spam", Rarity::Uncommon),
            passes_dmarc: self.and(!fails_dmarc, flag("passes DMARC", Rarity::Uncommon)),
            fails_dmarc,
            is_unreadable: flag("cannot be read", Rarity::Rare),
        }
    }

    fn attachment(&self, name: &str) -> Symbolic {
        let content_type =
            self.line(&format!("the type of {name}"), "application/pdf", &[("", "png"), ("application/", "")]);
        self.assume(!self.matches(content_type, "[A-Z]"));
        let most = EMAIL_INBOUND_MAX_BYTES.value() as i64;
        self.object([
            (
                "filename",
                self.text(self.line(&format!("the name of {name}"), "letter.pdf", &[("", ".pdf"), ("letter", "")])),
            ),
            ("content_type", self.text(content_type)),
            (
                "bytes",
                self.integer(self.integer_variable(&format!("the size of {name}"), Rarity::Uncommon, 7, 0..=most)),
            ),
        ])
    }

    fn addresses(&self, name: &str, usual_count: i64, usual: &str) -> Symbolic {
        let address = |item: &str| self.text(self.folded_address(item, usual));
        self.intern_list(self.any_list(name, self.count_of(name, usual_count), address))
    }

    pub(crate) fn joins_a_case(&self) -> Bit {
        self.flag("the message joins a case", Rarity::Uncommon)
    }

    /// Mail that follows its case to `mailbox` has been read by the rules of the one that it was sent to.
    pub(crate) fn arriving_message(&self, mailbox: &Mailbox, all: &[Mailbox], clock: Clock) -> Rc<Message> {
        let name = "the message";
        let content = self.content(name);
        let others = all.iter().filter(|other| other.address != mailbox.address);
        let sender = others.fold(self.sender(name, &content, mailbox), |otherwise, other| {
            let flag = format!("{name} was sent to {}", other.address);
            let was_sent_there = self.unstageable(&flag, "mail follows a case that was routed");
            self.pick_sender(
                self.and(self.joins_a_case(), was_sent_there),
                &self.sender(name, &content, other),
                &otherwise,
            )
        });
        self.note_marks(name, &sender);
        self.message(name, mailbox, clock, content, (sender, Bit::TRUE))
    }

    /// A person's message that has been filed already, and perhaps under other rules than these.
    pub(crate) fn stored_message(&self, name: &str, mailbox: &Mailbox, clock: Clock) -> Rc<Message> {
        let content = self.content(name);
        let sender = self.sender(name, &content, mailbox);
        self.note_marks(name, &sender);
        let stored = self.as_stored(name, &content, sender);
        self.message(name, mailbox, clock, content, stored)
    }

    /// For [`Self::relate_headers`].
    fn note_marks(&self, name: &str, sender: &Sender) {
        self.automated.borrow_mut().insert((
            name.into(),
            !self.is_null(sender.automated_reason),
            sender.is_vouched_for,
        ));
    }

    fn message(
        &self,
        name: &str,
        mailbox: &Mailbox,
        clock: Clock,
        content: Content,
        (sender, is_plausible): (Sender, Bit),
    ) -> Rc<Message> {
        [clock.instant, clock.date].into_iter().for_each(|text| self.note_present(text));
        let automated_reason = sender.automated_reason;
        let file_count = self.count_of(&format!("files {name} has"), 0);
        let files = self.any_list(&format!("the files of {name}"), file_count.clone(), |file| self.attachment(file));
        let parse_error = self.opaque_fact(&format!("what cannot be read of {name}"), "the words of a `parse_error`");
        let from_name = self.line(&format!("the sender's name in {name}"), "Mira Lind", &[("Mira ", "")]);
        let has_a_name =
            self.and(!self.is_null(content.from), !self.flag(&format!("{name} has no name"), Rarity::Uncommon));
        let id = self.id(&format!("the id of {name}"));
        let fields = [
            ("message_id", id),
            ("subject", self.text(content.subject)),
            ("from", content.from),
            (
                "from_name",
                self.or_null(
                    self.or(
                        has_a_name,
                        self.unstageable(&format!("{name} has only a name"), "From has a name and no address"),
                    ),
                    self.text(from_name),
                ),
            ),
            ("return_path", self.text(content.return_path)),
            (
                "to",
                self.addresses(&format!("addresses are in To of {name} at {}", mailbox.address), 1, &mailbox.address),
            ),
            ("cc", self.addresses(&format!("addresses are in Cc of {name}"), 0, "noah@example.org")),
            ("attachment_count", self.integer(file_count)),
            ("attachments", self.intern_list(files)),
            ("is_automated", self.bool(!self.is_null(automated_reason))),
            ("automated_reason", automated_reason),
            ("parse_error", self.or_null(content.is_unreadable, parse_error)),
            ("received_at", self.text(clock.instant)),
            ("received_date", self.text(clock.date)),
            ("received_weekday", self.text(clock.weekday)),
            ("received_time", self.text(clock.time)),
            ("text", self.text(content.text)),
            ("new_text", self.text(content.new_text)),
            ("language", self.language(name)),
            ("is_thanks", self.bool(self.flag(&format!("{name} only says thanks"), Rarity::Uncommon))),
            ("headers", self.intern_object(Object::Headers(name.into()))),
            ("reply_to", content.reply_to),
            ("delivered_to", self.recipient(name, mailbox)),
        ];
        Rc::new(Message {
            name: name.into(),
            id,
            content,
            clock,
            fields: fields.into(),
            automated_reason,
            is_automated: !self.is_null(automated_reason),
            is_plausible,
            reply_address: sender.reply_address,
            is_misdirected: sender.is_misdirected,
        })
    }

    /// A message may be in any language, whatever its text is.
    fn language(&self, message: &str) -> Symbolic {
        let name = format!("the language of {message}");
        let code = self.text_variable(&name, Rarity::Common, || Style::usually("en"));
        self.assume(self.matches(code, "^[a-z]{2}$"));
        self.or_null(self.flag(&format!("{name} is known"), Rarity::Uncommon), self.text(code))
    }

    /// A text that the Node makes up, and whose words a test cannot choose.
    pub(crate) fn opaque_fact(&self, name: &str, what: &str) -> Symbolic {
        self.note_obstacle(name, || format!("It turns on {what}, which no test can choose."));
        self.text(self.text_variable(name, Rarity::LastResort, || Style::usually(name)))
    }

    fn recipient(&self, name: &str, mailbox: &Mailbox) -> Symbolic {
        let (local, domain) = mailbox.address.rsplit_once('@').unwrap_or_default();
        let (before, after) = (format!("{local}+"), format!("@{domain}"));
        let frames = [(&*before, &*after), (local, &*after), (local, domain)];
        let spellings = mailbox.addresses.iter().filter_map(|address| address.rsplit_once('@'));
        let spellings = spellings.map(|(local, domain)| {
            format!(r"{}(?:\+[a-z0-9.-]+)?@{}", regex_syntax::escape(local), regex_syntax::escape(domain))
        });
        let style = || {
            Style::new(
                &mailbox.address,
                &frames,
                self.pattern(&format!("^(?:{})$", Vec::from_iter(spellings).join("|"))),
            )
        };
        let name = format!("the recipient of {name} at {}", mailbox.address);
        self.note_obstacle(&name, || "It turns on an address that may be none of the mailbox's own.".into());
        self.text(self.text_variable(&name, Rarity::Uncommon, style))
    }

    pub(crate) fn header(&self, message: &str, key: &str) -> Symbolic {
        if key.contains(|letter: char| letter == '-' || letter.is_ascii_uppercase()) {
            return self.absent();
        }
        let name = format!("the header {key} of {message}");
        let usual = AUTOMATED_BY.iter().find(|(header, ..)| *header == key).map_or("yes", |_| "no");
        let (is_there, value) = (self.flag(&name, Rarity::Common), self.line(&name, usual, &[]));
        self.pick(is_there, self.text(value), self.absent())
    }

    /// Declares what the headers that have been read say of whether mail is automated, spam or forged.
    pub(crate) fn relate_headers(&self) {
        for (message, is_automated, is_vouched_for) in self.automated.borrow().iter() {
            let read = self.members_read.borrow().get(message).cloned().unwrap_or_default();
            let says = |key, source| read.get(key).map(|it| self.is_text_that(*it, |text| self.matches(text, source)));
            for (key, source, is_a_list) in AUTOMATED_BY {
                let Some(is_marked) = says(key, source) else { continue };
                let is_excused = self.and(is_a_list.into(), *is_vouched_for);
                self.assume(self.implies(is_marked, self.or(*is_automated, is_excused)));
            }
            let is_marked = self.any(SPAM_BY.into_iter().filter_map(|key| says(key, "(?i-u)^yes")));
            let content = self.content(message);
            self.assume(self.implies(is_marked, content.is_spam));
            if let Some(has_results) = says("authentication_results", "") {
                self.assume(self.implies(self.or(content.passes_dmarc, content.fails_dmarc), has_results));
            }
        }
    }
}
