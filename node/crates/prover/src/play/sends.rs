//! Templates, drafts, replies and forwards.

use super::{
    Player,
    effects::Step,
    gates::Letter,
    record::{ActionKind, Awaited},
    run::Path,
};
use crate::{
    desk::Mailbox,
    evaluate::Scope,
    inputs::{case::Marks, message::Message},
    values::{Shape, Symbolic},
};
use butler_ast::v2::TextFormat;
use mailda_language::{
    program::Field,
    records::v2::PAYLOAD,
    template::Template,
    trust::{Ingredient, may_show_field},
};
use mailda_logic::{Bit, Rarity};
use std::collections::BTreeSet;

const FORMATTING: &str = "how a text is formatted";

#[derive(Clone)]
pub(super) struct Draft {
    run: usize,
    id: Symbolic,
    /// As a Butler reads it.
    pub(super) record: Symbolic,
    pub(super) letter: Letter,
}

impl Player<'_> {
    pub(super) fn render(&mut self, path: &mut Path, step: &Step, name: &str) -> Symbolic {
        let (world, given) = (self.world, step.named("with"));
        let names = BTreeSet::from_iter(given.iter().map(|(name, _)| *name));
        let template = self.desk.templates.get(name).filter(|template| {
            self.mailbox_of(path.run).is_among(&template.mailboxes)
                && names == template.params.iter().map(String::as_str).collect()
        });
        let Some(template) = template else {
            self.refuse_as_a_fault(path, step.node, Bit::TRUE);
            return world.null();
        };
        let value_of = |param: &String| given.iter().find(|(name, _)| name == param).map(|(_, value)| *value);
        let params = Vec::from_iter(template.params.iter().filter_map(value_of));
        self.compute(path, step.node, |scope| {
            let event = world.without_member(scope.event, PAYLOAD);
            let scope = Scope { event, org: world.null(), butler: world.null(), steps: &params, document: name };
            let of_the_customer = world.field_of(world.field_of(event, "customer"), "language");
            let has_one = world.is(of_the_customer, |shape| matches!(shape, Shape::Text(_)));
            let language = world.pick(has_one, of_the_customer, world.field_of(event, "language"));
            let mut versions = Vec::from_iter(template.translations.iter().map(|(code, translation)| {
                (
                    world.is_text_that(language, |text| world.matches(text, &format!("(?i-u)^{code}(?:[-_]|$)"))),
                    translation,
                )
            }));
            versions.push((!world.any(versions.iter().map(|(is_picked, _)| *is_picked)), &template.compiled));
            let filled_in = |text: fn(&Template) -> &Field| {
                let fill = |version| world.as_text(world.evaluate(text(version), scope));
                world.select(Vec::from_iter(versions.iter().map(|(when, it)| (*when, world.under(*when, || fill(it))))))
            };
            let (subject, mut body) = (filled_in(|it| &it.subject), filled_in(|it| &it.body));
            let mut markdown = world.null();
            if template.compiled.is_markdown {
                let written = Vec::from_iter(versions.iter().map(|(_, version)| &version.body.text));
                let name = format!("{written:?} as {body:?}");
                markdown = world.opaque_fact(&name, FORMATTING);
                body = world.opaque_fact(&format!("{name} without formatting"), FORMATTING);
            }
            world.object([("subject", subject), ("body", body), ("markdown", markdown)])
        })
    }

    /// The marks of the step's value of this name, or else of all its values.
    pub(super) fn marks(&self, path: &Path, step: &Step, name: Option<&str>) -> Marks {
        let uses = self.desk.butlers[self.play.runs[path.run].butler].ingredients.get(&step.node).into_iter().flatten();
        let marks =
            uses.filter(|used| name.is_none() || used.member.as_deref() == name).map(|used| match &used.ingredient {
                Ingredient::ModelWords => Marks { model_text: Bit::TRUE, ..Marks::NONE },
                Ingredient::Payload => {
                    let is_safe = self.world.field_of(self.play.runs[path.run].event, "is_about_requester");
                    Marks { aimed_answer: !self.world.is_true(is_safe), ..Marks::NONE }
                }
                Ingredient::Answer { connector, operation } => {
                    let operation = self.desk.operations.get(&format!("{connector}.{operation}"));
                    Marks { aimed_answer: operation.is_none_or(|it| it.can_be_aimed).into(), ..Marks::NONE }
                }
                Ingredient::CaseField(read) => {
                    self.marks_of_fields(&|name| read.as_ref().is_none_or(|read| read.to_lowercase() == name))
                }
                Ingredient::Template(template) => self.marks_of_template(template),
            });
        marks.fold(Marks::NONE, |all, marks| self.world.either_marks(all, marks))
    }

    fn marks_of_fields(&self, is_read: &dyn Fn(&str) -> bool) -> Marks {
        let read = self.case.fields.iter().filter(|(name, _)| is_read(name));
        read.fold(Marks::NONE, |marks, (_, field)| self.world.either_marks(marks, field.marks))
    }

    pub(super) fn marks_of_template(&self, template: &str) -> Marks {
        self.marks_of_fields(&|name| self.desk.templates.get(template).is_none_or(|it| may_show_field(&it.text, name)))
    }

    /// Where a reply to the run's message goes.
    pub(super) fn reply_address(&self, path: &Path) -> Symbolic {
        let messages = self.messages_with(self.play.runs[path.run].message).into_iter();
        self.world
            .select(messages.map(|(when, message)| (when, message.map_or(self.world.word(""), |it| it.reply_address))))
    }

    /// A mailbox that has not named its sender can still answer from the alias that was written to.
    fn lacks_a_sender(&mut self, mailbox: &Mailbox) -> Bit {
        let name = self.fresh(format!("an alias of {} answers", mailbox.address));
        self.world
            .and(mailbox.sender.is_none().into(), !self.world.unstageable(&name, "the mail was written to an alias"))
    }

    fn addresses_of(&self, contacts: &[String], mailbox: &Mailbox) -> Option<Vec<String>> {
        let usable = |name| self.desk.contacts.get(name).filter(|contact| mailbox.is_among(&contact.mailboxes));
        contacts.iter().map(|name| Some(usable(name)?.address.clone())).collect()
    }

    pub(super) fn draft(
        &mut self,
        path: &mut Path,
        step: &Step,
        contacts: &[String],
        is_answer: bool,
        format: TextFormat,
    ) -> Symbolic {
        let (world, message) = (self.world, self.play.runs[path.run].message);
        let mailboxes = self.mailboxes_named(path, step, step.operand("mailboxId"));
        let is_known = world.any(mailboxes.iter().map(|(when, _)| *when));
        self.give_up(path, step, !is_known, "writes from a mailbox that is not known. Give its address.");
        self.refuse_for_the_message(path, step, self.message_is(message, |message| message.is_automated));
        self.refuse_for_the_message(path, step, world.is_null(message));
        let parent = step.operand("inReplyTo");
        self.refuse_as_a_fault(path, step.node, world.equals(parent, world.word("")));
        let is_known = world.or(world.is_null(parent), self.message_is(parent, |_| Bit::TRUE));
        self.give_up(path, step, !is_known, "answers a message that is not known. Leave `inReplyTo` out.");

        let mut drafts = Vec::new();
        for (when, place) in mailboxes {
            let mailbox = &self.desk.mailboxes[place];
            let Some(copied) = self.addresses_of(contacts, mailbox) else {
                self.refuse_as_a_fault(path, step.node, when);
                continue;
            };
            let lacks_a_sender = self.lacks_a_sender(mailbox);
            self.refuse_as_a_fault(path, step.node, world.and(when, lacks_a_sender));
            let name = self.fresh(format!("the id of a draft of {}", self.program_of(path.run).butler.name()));
            let (id, to, subject) = (world.id(&name), self.reply_address(path), step.operand("subject"));
            let stored_subject = world.opaque_fact(&format!("{subject:?} on one line"), "a draft's subject");
            let record = world.object([
                ("id", id),
                ("draft_id", id),
                ("mailbox_id", self.id_of("mailbox", mailbox)),
                ("subject", stored_subject),
                ("to", world.list([(Bit::TRUE, to)])),
            ]);
            let (body, marks) = (self.body_of_draft(path, step, format), self.marks(path, step, None));
            let letter = Letter {
                mailbox: place,
                to,
                copied,
                subject,
                body,
                marks,
                is_answer,
                is_spot_check: Bit::FALSE,
                contact: None,
            };
            self.drafts.push(Draft { run: path.run, id, record, letter });
            drafts.push((when, record));
        }
        world.select(drafts)
    }

    /// The twin of the machine's `markdown_of_draft`. Formatted bodies are the same only if they are written the same.
    fn body_of_draft(&self, path: &Path, step: &Step, format: TextFormat) -> Symbolic {
        let (world, program) = (self.world, self.program_of(path.run));
        let mut body = step.operand("body");
        if format == TextFormat::Markdown {
            let written = program.operations[step.node].fields().into_iter().find(|field| field.key == "body");
            body = world.opaque_fact(&format!("{:?} as {body:?}", written.map(|it| &it.text)), FORMATTING);
        }
        let Some(slot) = program.template_of_draft(step.node) else { return body };
        let markdown = world.field_of(path.steps[slot], "markdown");
        world.pick(world.is(markdown, |shape| matches!(shape, Shape::Text(_))), markdown, body)
    }

    /// Each of the run's drafts that an id may be of, with when it is.
    pub(super) fn drafts_with(&self, path: &Path, id: Symbolic) -> Vec<(Bit, Draft)> {
        let own = self.drafts.iter().filter(|draft| draft.run == path.run);
        let named = own.map(|draft| (self.world.equals(id, draft.id), draft)).filter(|(when, _)| *when != Bit::FALSE);
        named.map(|(when, draft)| (when, draft.clone())).collect()
    }

    pub(super) fn propose(&mut self, path: &mut Path, step: &Step, waits: bool) {
        let world = self.world;
        let drafts = self.drafts_with(path, step.operand("draft"));
        self.refuse_as_a_fault(path, step.node, !world.any(drafts.iter().map(|(when, _)| *when)));
        let mut goes_on = Bit::FALSE;
        for (when, draft) in drafts {
            let mut sending = path.narrowed(world, when);
            self.send(&mut sending, step, &draft.letter, waits);
            goes_on = world.or(goes_on, sending.guard);
        }
        path.guard = goes_on;
    }

    pub(super) fn forward(&mut self, path: &mut Path, step: &Step, contact: &str, waits: bool) {
        let (world, mailbox, run) = (self.world, self.mailbox_of(path.run), &self.play.runs[path.run]);
        let (place, message, event) = (run.mailbox, run.message, run.event);
        let Some(addresses) = self.addresses_of(&[contact.into()], mailbox) else {
            return self.refuse_as_a_fault(path, step.node, Bit::TRUE);
        };
        let lacks_a_sender = self.lacks_a_sender(mailbox);
        self.refuse_as_a_fault(path, step.node, lacks_a_sender);
        self.refuse_for_the_message(path, step, world.is_null(message));
        let has_reason = |message: &Message, word| world.equals(message.automated_reason, world.word(word));
        let could_loop = self.message_is(message, |it| world.or(has_reason(it, "bounce"), has_reason(it, "self")));
        self.refuse_as_a_fault(path, step.node, could_loop);
        let ours = self.desk.mailboxes.iter().flat_map(|mailbox| mailbox.addresses.iter().cloned());
        let near = Vec::from_iter(ours.chain(addresses.iter().cloned()));
        let is_an_echo = |message: &Message| {
            let senders = [world.text(message.content.return_path), message.content.from];
            let is_near = senders.map(|sender| world.is_text_that(sender, |text| world.is_one_of(text, &near, false)));
            world.and(message.is_automated, world.any(is_near))
        };
        self.refuse(path, self.message_is(message, is_an_echo));
        let letter = Letter {
            mailbox: place,
            to: world.word(&addresses.concat()),
            copied: Vec::new(),
            subject: world.field_of(event, "subject"),
            body: step.operand("note"),
            marks: self.marks(path, step, None),
            is_answer: false,
            is_spot_check: Bit::FALSE,
            contact: Some(contact.into()),
        };
        self.send(path, step, &letter, waits);
    }

    fn send(&mut self, path: &mut Path, step: &Step, letter: &Letter, waits: bool) {
        let (world, butler) = (self.world, self.play.runs[path.run].butler);
        self.require_no_quarantine(path, step);
        let fate = self.seal(path, letter);
        let shown = [
            ("butler", world.word(self.desk.butlers[butler].name())),
            ("unattended", world.bool(fate.is_unattended)),
            ("model_text", world.bool(letter.marks.model_text)),
        ];
        let shown =
            world.object(shown.into_iter().chain(letter.contact.iter().map(|name| ("contact", world.word(name)))));
        let mailbox = &self.desk.mailboxes[letter.mailbox];
        let heading = (&mailbox.sender, &mailbox.profile.display_name, &mailbox.profile.signature, &letter.copied);
        let manner = world.word(&format!("{heading:?} {}", letter.is_answer));
        let details = vec![letter.body, letter.subject, letter.to, fate.gate, manner];
        if letter.contact.is_some() {
            self.act(ActionKind::Forward, path, shown, details);
        } else {
            let stands = world.and(path.guard, !fate.is_withheld);
            if self.epoch == 0 {
                let others = self.play.actions.iter().map(|action| action.stands);
                let is_second = world.and(stands, world.any(others));
                let found = self.play.second_replies.entry((butler, step.node)).or_insert(Bit::FALSE);
                *found = world.or(*found, is_second);
            }
            self.act(ActionKind::Reply, path, shown, details);
            self.play.actions.last_mut().into_iter().for_each(|action| action.stands = stands);
            self.case.exchange.butler_replied = world.or(self.case.exchange.butler_replied, stands);
            self.has_sent_an_answer = world.or(self.has_sent_an_answer, world.and(stands, letter.is_answer.into()));
        }
        if waits {
            self.refuse(path, fate.is_withheld);
            self.suspend(step.position, path.narrowed(world, !fate.is_open), Awaited::Release);
            path.guard = world.and(path.guard, fate.is_open);
        }
    }

    /// A reply that says `answers` leaves at a moment of its own, so this comes before each look at the case. It has
    /// usually left by the end of a wait, and not before.
    pub(super) fn let_an_answer_leave(&mut self, is_usual: bool) {
        let world = self.world;
        let is_possible = world.and(self.has_sent_an_answer, !self.case.exchange.is_answered);
        if is_possible == Bit::FALSE {
            return;
        }
        let name = self.fresh("a Butler's answer".into());
        let has_left = match is_usual {
            true => !world.flag(&format!("{name} does not count"), Rarity::Uncommon),
            false => world.unstageable(&format!("{name} has left"), "a reply leaves before a later step looks"),
        };
        let (counts, exchange) = (world.and(is_possible, has_left), &mut self.case.exchange);
        let seconds = world.seconds(&format!("how long ago {name} left"), Rarity::LastResort);
        exchange.is_answered = world.or(exchange.is_answered, counts);
        exchange.seconds_since_answer = world.pick(counts, seconds, exchange.seconds_since_answer);
        exchange.seconds_unanswered = world.or_null(!counts, exchange.seconds_unanswered);
    }

    /// Routing and quarantine cancel a Butler's reply, unless it has left already.
    pub(super) fn cancel_replies(&mut self, path: &Path) {
        let world = self.world;
        let name = self.fresh(format!("a reply has left before {} stops it", self.program_of(path.run).butler.name()));
        let has_left = world.unstageable(&name, "a reply leaves before a later step can cancel it");
        let is_cancelled = world.and(path.guard, !has_left);
        self.play.is_ordinary = world.and(self.play.is_ordinary, !has_left);
        self.case.exchange.butler_replied = world.and(self.case.exchange.butler_replied, !is_cancelled);
        self.play.actions.iter_mut().for_each(|action| action.stands = world.and(action.stands, !is_cancelled));
    }
}
