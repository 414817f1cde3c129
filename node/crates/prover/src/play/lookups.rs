//! What a `lookup` reads. Only what belongs to the run's own case is followed.

use super::{Player, effects::Step, run::Path};
use crate::values::Symbolic;
use butler_ast::host::Entity;
use mailda_language::records::{self, Readable};
use mailda_logic::{Bit, Rarity};

impl Player<'_> {
    pub(super) fn look_up(&mut self, path: &mut Path, step: &Step, entity: Entity) -> Symbolic {
        let (world, mailbox) = (self.world, self.mailbox_of(path.run));
        let id = step.operand("entityId");
        self.refuse_as_a_fault(path, step.node, world.equals(id, world.word("")));
        let is_undeclared = entity != Entity::Mailbox && !self.is_declared(path, step, mailbox);
        self.refuse_as_a_fault(path, step.node, is_undeclared.into());
        let found = match entity {
            Entity::Case => {
                self.let_an_answer_leave(false);
                path.holder_seen = self.case.holder;
                path.is_out_of_date = Bit::FALSE;
                let record = self.case_record(mailbox, self.program_of(path.run).is_v1());
                vec![(world.equals(id, self.id_of("case", mailbox)), record)]
            }
            Entity::Conversation => {
                vec![(world.equals(id, self.id_of("conversation", mailbox)), self.conversation(path))]
            }
            Entity::Mailbox => {
                let named = self.mailboxes_named(path, step, id).into_iter();
                let record = |there| {
                    world.object([("id", self.id_of("mailbox", there)), ("address", world.word(&there.address))])
                };
                named.map(|(when, place)| (when, record(&self.desk.mailboxes[place]))).collect()
            }
            Entity::Message => self.messages_to_look_up(path, id),
            Entity::Draft => self.drafts_with(path, id).into_iter().map(|(when, draft)| (when, draft.record)).collect(),
        };
        let is_found = world.any(found.iter().map(|(when, _)| *when));
        self.give_up(path, step, !is_found, "may read something of another case. Leave `entityId` out.");
        world.select(found)
    }

    /// Each mailbox that an id or an address may name, with when it does. The run is refused where it may not use it.
    pub(super) fn mailboxes_named(&mut self, path: &mut Path, step: &Step, name: Symbolic) -> Vec<(Bit, usize)> {
        let world = self.world;
        let mut named = Vec::new();
        for (place, mailbox) in self.desk.mailboxes.iter().enumerate() {
            let is_its_address = |text| world.as_literal(text).is_some_and(|text| mailbox.has_address(&text)).into();
            let is_named =
                world.or(world.equals(name, self.id_of("mailbox", mailbox)), world.is_text_that(name, is_its_address));
            self.refuse_as_a_fault(
                path,
                step.node,
                world.and(is_named, (!self.is_declared(path, step, mailbox)).into()),
            );
            named.extend((is_named != Bit::FALSE).then_some((is_named, place)));
        }
        named
    }

    fn conversation(&self, path: &Path) -> Symbolic {
        let (world, mailbox) = (self.world, self.mailbox_of(path.run));
        let name = format!("how many messages the conversation has at wake {}", self.epoch);
        world.note_obstacle(&name, || "It turns on how many messages the conversation has.".into());
        let count = world.integer(world.integer_variable(&name, Rarity::LastResort, 2, 0..=u32::MAX.into()));
        let is_the_first = world.and(self.play.start.is_new_case, (self.epoch == 0).into());
        self.record(records::Conversation::TYPE, "the conversation", |name| match name {
            "id" => Some(self.id_of("conversation", mailbox)),
            "created_at" => Some(world.field_of(self.case_record(mailbox, true), "created_at")),
            "message_count" => Some(world.pick(is_the_first, world.integer(1.into()), count)),
            _ => None,
        })
    }

    fn messages_to_look_up(&mut self, path: &mut Path, id: Symbolic) -> Vec<(Bit, Symbolic)> {
        let (world, mailbox) = (self.world, self.mailbox_of(path.run));
        // Only a run's own message may be read after routing, and only in `mailda/v2`.
        let is_own = world.equals(id, self.play.runs[path.run].message);
        let is_own = world.and(is_own, (!self.program_of(path.run).is_v1()).into());
        let has_just_arrived = self.play.start.mail.as_ref().filter(|_| self.play.root.mailbox == mailbox.address);
        let is_here = world.or(is_own, world.any(has_just_arrived.map(|mail| world.equals(id, mail.id))));
        let is_elsewhere =
            world.unstageable(&format!("{id:?} was filed elsewhere"), "a message was routed here with its case");
        self.refuse(path, world.all([!is_here, is_elsewhere, (self.desk.mailboxes.len() > 1).into()]));
        let messages = self.messages_with(id).into_iter().filter_map(|(when, message)| Some((when, message?)));
        Vec::from_iter(messages.map(|(when, message)| {
            let record = self.record(records::Message::TYPE, &message.name, |name| match name {
                "id" => Some(message.id),
                "conversation_id" => Some(self.id_of("conversation", mailbox)),
                _ => message.fields.get(name).copied(),
            });
            (when, record)
        }))
    }
}
