//! `event`, and the records in it, as a Butler is given them.

use super::Player;
use crate::{
    desk::Mailbox,
    inputs::{customer::NO_MESSAGE, message::Message},
    values::Symbolic,
};
use butler_ast::v2::Event;
use mailda_language::records::{self, Readable, RecordField, Type, v2};
use mailda_logic::{Bit, Rarity};
use std::rc::Rc;

fn fields_of(record: Type) -> &'static [RecordField] {
    if let Type::Record(record) = record { record.fields } else { &[] }
}

impl Player<'_> {
    /// A field that `known` has no value for may be anything, so one that is added to a record costs no soundness.
    pub(super) fn record(&self, record: Type, owner: &str, known: impl Fn(&str) -> Option<Symbolic>) -> Symbolic {
        let unknown = |name: &str| self.world.any_answer(&format!("the {name} of {owner} at wake {}", self.epoch));
        self.world
            .object(fields_of(record).iter().map(|it| (it.name, known(it.name).unwrap_or_else(|| unknown(it.name)))))
    }

    /// Each message that an id may be of, with when it is. `None` stands for null.
    pub(super) fn messages_with(&self, id: Symbolic) -> Vec<(Bit, Option<Rc<Message>>)> {
        let known = self.messages.iter().map(|message| (self.world.equals(id, message.id), Some(message.clone())));
        known.chain([(self.world.is_null(id), None)]).filter(|(when, _)| *when != Bit::FALSE).collect()
    }

    /// Whether the message with this id is so. With no message, it is not.
    pub(super) fn message_is(&self, id: Symbolic, test: impl Fn(&Message) -> Bit) -> Bit {
        let holds = |(when, message): (Bit, Option<Rc<Message>>)| Some(self.world.and(when, test(&*message?)));
        self.world.any(self.messages_with(id).into_iter().filter_map(holds))
    }

    /// The id of the message that a run on an occasion would have now, or null.
    pub(super) fn message_of(&self, occasion: usize) -> Symbolic {
        match &self.play.start.mail {
            Some(mail) if occasion == 0 => mail.id,
            _ => self.case.exchange.requester_message,
        }
    }

    pub(super) fn id_of(&self, thing: &str, mailbox: &Mailbox) -> Symbolic {
        self.world.id(&format!("the id of the {thing} of {}", mailbox.address))
    }

    pub(super) fn case_record(&self, mailbox: &Mailbox, is_v1: bool) -> Symbolic {
        let (world, case) = (self.world, &self.case);
        let fact = |what: &str| world.opaque_fact(&format!("the case's {what} in {}", mailbox.address), what);
        self.record(if is_v1 { records::Case::TYPE } else { v2::Case::TYPE }, "the case", |name| {
            Some(match name {
                "id" => self.id_of("case", mailbox),
                "conversation_id" => self.id_of("conversation", mailbox),
                "mailbox_id" => self.id_of("mailbox", mailbox),
                "state" => world.state_of(case),
                "assignee" => case.holder,
                "created_at" => fact("`created_at`"),
                "last_message_id" => case.exchange.last_message,
                "answered" => world.bool(case.exchange.is_answered),
                "seconds_since_answer" => case.exchange.seconds_since_answer,
                "seconds_unanswered" => case.exchange.seconds_unanswered,
                "butler_replied" => world.bool(case.exchange.butler_replied),
                "now" => world.moment(&self.clock),
                "number" => {
                    world.note_obstacle("the case's number", || "It turns on the case's number.".into());
                    world.integer(world.integer_variable(
                        "the case's number",
                        Rarity::LastResort,
                        1,
                        0..=u32::MAX.into(),
                    ))
                }
                "url" => fact("`url`"),
                "rating_url" => fact("`rating_url`"),
                "labels" => world.labels(&case.labels),
                "fields" => world.fields_of(case, mailbox),
                "folder" => case.folder,
                _ => return None,
            })
        })
    }

    /// As a Butler whose turn came now would have it. `listed` are the events that start it.
    pub(super) fn event(&self, occasion: usize, is_v1: bool, listed: &[Event]) -> Symbolic {
        let messages = self.messages_with(self.message_of(occasion)).into_iter();
        self.world.select(
            messages.map(|(when, message)| (when, self.event_with(occasion, message.as_deref(), is_v1, listed))),
        )
    }

    fn event_with(&self, place: usize, message: Option<&Message>, is_v1: bool, listed: &[Event]) -> Symbolic {
        let (world, start, occasion) = (self.world, &self.play.start, &self.play.occasions[place]);
        let mailbox = &self.desk.mailboxes[occasion.mailbox];
        let has_arrived = place == 0 && start.mail.is_some();
        let opening = world.opening(&self.clock, mailbox.profile.hours.as_ref(), &self.desk.time_zone);
        [opening.next_open, self.clock.date].into_iter().for_each(|text| world.note_present(text));
        if let Some(week) = self.stage.weeks.get(&mailbox.address) {
            world.relate_to_hours(&self.clock, opening.in_hours, week);
        }
        self.record(if is_v1 { records::Event::TYPE } else { v2::Event::TYPE }, "the event", |name| {
            if let Some(triggers) = v2::triggers_with(name).filter(|triggers| !triggers.contains(&occasion.trigger)) {
                return Some(if listed.iter().any(|it| triggers.contains(it)) { world.null() } else { world.absent() });
            }
            Some(match name {
                "conversation_id" => self.id_of("conversation", mailbox),
                "case_id" => self.id_of("case", mailbox),
                "mailbox_id" => self.id_of("mailbox", mailbox),
                "mailbox_address" => world.word(&mailbox.address),
                "is_new_case" => world.bool(world.and(has_arrived.into(), start.is_new_case)),
                "in_hours" => world.bool(opening.in_hours),
                "next_open" => world.text(opening.next_open),
                "next_open_weekday" => world.text(opening.next_open_weekday),
                "is_requester" => world.bool(if has_arrived { start.is_requester } else { message.is_some().into() }),
                "is_spam" => world.bool(message.map_or(Bit::FALSE, |message| self.is_spam(message))),
                "dmarc" => message.filter(|_| mailbox.profile.trust_authentication).map_or(world.null(), |message| {
                    let if_not_failed = world.or_null(message.content.passes_dmarc, world.word("pass"));
                    world.pick(message.content.fails_dmarc, world.word("fail"), if_not_failed)
                }),
                "case" => self.case_record(mailbox, false),
                "customer" => self.record(v2::Customer::TYPE, "the customer", |field| {
                    let message = message.map_or(NO_MESSAGE, |message| &message.name);
                    world.of_customer(field, (message, self.epoch), (mailbox, &self.stage.settings[&mailbox.address]))
                }),
                "actor" => occasion.actor,
                "by_butler" => world.bool(occasion.by_butler),
                "rating" => self.record(v2::Rating::TYPE, "the rating", |field| world.of_rating(field)),
                "label" | "routed_from" | "reason" | "target" | "hook" => occasion.word,
                "payload" => start.payload,
                "is_about_requester" => world.bool(world.and(start.is_about_requester, message.is_some().into())),
                _ => return message.map_or_else(|| self.without_a_message(name), |it| it.fields.get(name).copied()),
            })
        })
    }

    /// Junk starts no Butler when it arrives, but it can be a case's newest message.
    fn is_spam(&self, message: &Message) -> Bit {
        if self.play.start.mail.as_ref().is_some_and(|mail| mail.id == message.id) {
            return message.content.is_spam;
        }
        let is_junk =
            self.world.unstageable(&format!("{} is junk", message.name), "the provider filed a message as junk");
        self.world.or(message.content.is_spam, is_junk)
    }

    /// The subject and the time are then those of the case, which a message that has just arrived may have begun.
    fn without_a_message(&self, name: &str) -> Option<Symbolic> {
        let (world, start) = (self.world, &self.play.start);
        let of_the_case = || {
            let of_an_old_case = start.earlier.fields.get(name).copied()?;
            let of_a_new_case = start.mail.as_ref().and_then(|mail| mail.fields.get(name).copied());
            Some(world.pick(start.is_new_case, of_a_new_case.unwrap_or(of_an_old_case), of_an_old_case))
        };
        Some(match name {
            "subject" | "received_at" | "received_date" | "received_weekday" | "received_time" => of_the_case()?,
            "message_id" | "return_path" | "text" | "new_text" => world.word(""),
            "from" | "from_name" | "automated_reason" | "parse_error" | "reply_to" | "delivered_to" | "language" => {
                world.null()
            }
            "to" | "cc" | "attachments" => world.list([]),
            "attachment_count" => world.integer(0.into()),
            "is_automated" | "is_thanks" => world.bool(Bit::FALSE),
            "headers" => world.object([]),
            _ => return None,
        })
    }
}
