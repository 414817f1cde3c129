//! The events that come from outside a desk, and the states that a case can be in at each.

use super::{Player, Stage, record::Occasion};
use crate::{
    desk::Desk,
    inputs::{
        case::{Case, Exchange},
        clock::Clock,
        message::Message,
        setting::Setting,
    },
    values::{Symbolic, objects::Object},
};
use butler_ast::v2::{Event, Idle, Trigger};
use contract::Target;
use mailda_logic::{Bit, Rarity, Style};
use std::rc::Rc;

/// The name under which the case's variables are made.
pub(crate) const THE_CASE: &str = "the case";

#[derive(Clone, PartialEq)]
pub(crate) struct Root {
    /// Its mailbox's address.
    pub(crate) mailbox: String,
    pub(crate) trigger: Event,
    /// The silence, for `case.idle`.
    pub(crate) idle: Option<Idle>,
    /// The seconds before its target, for `case.due`.
    pub(crate) before: u64,
    /// The Butler that a member asks for, for `manual`.
    pub(crate) only: Option<String>,
    /// The hook that is called, as `CONNECTOR.HOOK`.
    pub(crate) hook: Option<String>,
}

pub(crate) struct Start {
    pub(crate) given: Bit,
    pub(crate) clock: Clock,
    /// As the first Butler finds it.
    pub(crate) case: Case,
    /// The message that arrives, if that is the event.
    pub(crate) mail: Option<Rc<Message>>,
    pub(crate) is_new_case: Bit,
    pub(crate) is_requester: Bit,
    /// The message reopens its case.
    pub(crate) reopens: Bit,
    /// What had been written on the case before the event.
    pub(crate) history: Exchange,
    pub(crate) earlier: Rc<Message>,
    /// A message by someone else than the requester.
    pub(crate) other: Rc<Message>,
    pub(crate) actor: Symbolic,
    pub(crate) word: Symbolic,
    pub(crate) payload: Symbolic,
    pub(crate) is_about_requester: Bit,
    /// When the same act raises a second event after this one, and the label if it is one.
    pub(crate) sibling: (Bit, Symbolic),
}

impl Start {
    pub(super) fn messages(&self) -> Vec<Rc<Message>> {
        [&self.earlier, &self.other].into_iter().chain(&self.mail).cloned().collect()
    }
}

impl Root {
    /// Every kind of event in a mailbox that one of these desks could tell from another, mail first.
    pub(crate) fn all_in(mailbox: &str, desks: &[&Desk]) -> Vec<Self> {
        let plain = |trigger| Self { mailbox: mailbox.into(), trigger, idle: None, before: 0, only: None, hook: None };
        let mut roots = Vec::new();
        for &trigger in Event::ALL {
            let listeners = desks.iter().flat_map(|desk| {
                desk.butlers
                    .iter()
                    .filter(move |it| desk.mailbox(mailbox).is_some_and(|there| it.listens(there, trigger)))
            });
            let before = roots.len();
            let of_listeners = listeners.filter(|_| trigger != Event::Hook).map(|butler| {
                let only = (trigger == Event::Manual).then(|| butler.name().into());
                let Trigger { idle, before, .. } = *butler.program.butler.trigger();
                Self { idle, before, only, ..plain(trigger) }
            });
            // A promise is about a hook that no Butler listens to as well.
            let hooks = desks.iter().filter(|_| trigger == Event::Hook).flat_map(|desk| {
                desk.hooks
                    .iter()
                    .filter(|(_, hook)| desk.mailbox(mailbox).is_some_and(|it| it.is_among(&hook.mailboxes)))
            });
            for root in of_listeners.chain(hooks.map(|(name, _)| Self { hook: Some(name.clone()), ..plain(trigger) })) {
                if !roots.contains(&root) {
                    roots.push(root);
                }
            }
            if roots.len() == before {
                roots.push(plain(trigger));
            }
        }
        roots
    }
}

impl Stage<'_> {
    pub(super) fn start(&self, root: &Root) -> Start {
        let world = self.world;
        let setting = &self.settings[&root.mailbox];
        let mailbox = &self.desk.mailboxes[self.place_of(&root.mailbox)];
        let [earlier, other] = ["an earlier message", "another person's message"]
            .map(|name| world.stored_message(name, mailbox, world.clock(name)));
        let has_earlier = !world.flag("the requester has not written", Rarity::Rare);
        let waits_on_them = root.idle.is_some_and(|idle| !idle.waits_on_us);
        let is_usually_answered = waits_on_them || matches!(root.trigger, Event::MailSent | Event::MailBounced);
        let name = if is_usually_answered { "the answered case" } else { THE_CASE };
        let history = world.any_exchange(name, world.or_null(has_earlier, earlier.id), other.id, is_usually_answered);
        let mut start = Start {
            given: Bit::TRUE,
            clock: world.clock("the event"),
            case: world.any_case(THE_CASE, setting, mailbox, history),
            mail: None,
            is_new_case: Bit::FALSE,
            is_requester: Bit::TRUE,
            reopens: Bit::FALSE,
            history,
            earlier,
            other,
            actor: world.null(),
            word: world.word(""),
            payload: world.null(),
            is_about_requester: Bit::FALSE,
            sibling: (Bit::FALSE, world.word("")),
        };
        match root.trigger {
            Event::MailReceived => {
                let mail = world.arriving_message(mailbox, &self.desk.mailboxes, start.clock.clone());
                self.receive(&mut start, mail, setting);
            }
            Event::CaseIdle => self.fall_silent(&mut start, root.idle),
            Event::CaseDue => self.fall_due(&mut start),
            Event::CaseRated => {}
            Event::Hook => self.be_called(&mut start, root.hook.as_deref()),
            trigger => self.be_acted_on(&mut start, trigger, setting),
        }
        start
    }

    pub(super) fn place_of(&self, address: &str) -> usize {
        self.desk.mailboxes.iter().position(|mailbox| mailbox.has_address(address)).unwrap_or(0)
    }

    /// A person's mail reopens its case and brings it back to the inbox, unless it was put in quarantine.
    fn receive(&self, start: &mut Start, mail: Rc<Message>, setting: &Setting) {
        let world = self.world;
        let is_new = !world.joins_a_case();
        let has_an_author = world.or(!world.is_null(mail.content.from), world.is_true(mail.reply_address));
        let is_by_requester = !world.flag("someone in copy writes", Rarity::Rare);
        let (asks, old) = (world.may_be_by_a_person(mail.automated_reason), &start.case);
        let calls_for_attention = world.and(asks, !world.is_in(old, "quarantine"));
        let mut known = old.clone();
        known.is_closed = world.and(old.is_closed, !calls_for_attention);
        known.folder = world.pick(calls_for_attention, world.word("inbox"), old.folder);
        start.reopens = world.all([!is_new, old.is_closed, calls_for_attention]);

        let mut case = world.pick_case(is_new, &world.new_case(&setting.address), &known);
        start.is_requester = world.choose(is_new, has_an_author, is_by_requester);
        let delay = "how long filing took";
        world.note_obstacle(delay, || "It turns on how many seconds a Node takes to start a run.".into());
        let waited = world.seconds(&format!("how long {THE_CASE} has waited"), Rarity::Uncommon);
        let asked = Exchange {
            requester_message: world.pick(world.or(is_new, is_by_requester), mail.id, case.exchange.requester_message),
            last_message: mail.id,
            is_answered: Bit::FALSE,
            seconds_since_answer: world.null(),
            seconds_unanswered: world.pick(is_new, world.seconds(delay, Rarity::LastResort), waited),
            butler_replied: Bit::FALSE,
            ..case.exchange
        };
        case.exchange = world.pick_exchange(asks, asked, case.exchange);
        start.case = case;
        start.is_new_case = is_new;
        start.mail = Some(mail);
    }

    /// A payload may be any object, and a hook finds no case in quarantine.
    fn be_called(&self, start: &mut Start, hook: Option<&str>) {
        let world = self.world;
        start.given = world.and(hook.is_some().into(), !world.is_in(&start.case, "quarantine"));
        start.word = world.word(hook.unwrap_or_default());
        start.payload = world.intern_object(Object::Answer("the payload".into()));
        let names_one = hook.and_then(|hook| self.desk.hooks.get(hook)).is_some_and(|it| it.correspondent.is_some());
        let is_about_another = world.flag("the payload is about someone else", Rarity::Uncommon);
        start.is_about_requester = world.and(names_one.into(), !is_about_another);
    }

    fn fall_silent(&self, start: &mut Start, idle: Option<Idle>) {
        let world = self.world;
        let case = &mut start.case;
        start.given = world.and(!case.is_closed, world.is_in(case, "inbox"));
        let Some(idle) = idle else { return };
        let lateness = "how late the silence is noticed";
        world.note_obstacle(lateness, || "It turns on how long after its span a silence is noticed.".into());
        let seconds = world.add(world.seconds(lateness, Rarity::LastResort), &(idle.seconds as i64).into());
        let exchange = &mut case.exchange;
        exchange.is_answered = (!idle.waits_on_us).into();
        exchange.seconds_since_answer = world.or_null(exchange.is_answered, seconds);
        exchange.seconds_unanswered = world.or_null(!exchange.is_answered, seconds);
        if idle.waits_on_us {
            start.given = world.and(start.given, !world.is_null(exchange.last_message));
        }
        start.history = *exchange;
    }

    /// Every clock runs only on an open case in the inbox that waits for an answer. It may have come from any mailbox.
    fn fall_due(&self, start: &mut Start) {
        let world = self.world;
        let case = &start.case;
        let is_waiting = world.and(!case.exchange.is_answered, !world.is_null(case.exchange.last_message));
        start.given = world.all([!case.is_closed, world.is_in(case, "inbox"), is_waiting]);
        let options = world.one_of("the target that is due", Rarity::Common, Target::ALL.len());
        start.word = world.select(options.into_iter().zip(Target::ALL.iter().map(|it| world.word(it.as_str()))));
    }

    fn be_acted_on(&self, start: &mut Start, trigger: Event, setting: &Setting) {
        let world = self.world;
        let case = &mut start.case;
        let member = world.any_member("who acts", setting);
        let is_no_user = world.unstageable("no user acts", "someone who is no user of the Node did it");
        start.given = (!setting.members.is_empty()).into();
        start.actor = member;
        let what = "one act raises several events, and a Butler on the first undoes the second";
        let stands_unless = |may_be_undone: bool| !world.and(may_be_undone.into(), world.unstageable(what, what));
        match trigger {
            Event::MailSent => start.actor = world.or_null(!is_no_user, member),
            Event::MailBounced => {
                let reason = "why the send did not arrive";
                world.note_obstacle(reason, || {
                    "It turns on a `reason` other than `bounced`, which no test can stage.".into()
                });
                start.word = world.text(world.text_variable(reason, Rarity::LastResort, || Style::usually("bounced")));
            }
            Event::CaseAssigned => {
                let stands = stands_unless(setting.may_change_the_holder);
                case.is_closed = world.and(!stands, case.is_closed);
                case.holder =
                    world.pick(stands, world.any_member(&format!("the holder of {THE_CASE}"), setting), case.holder);
            }
            Event::CaseClosed => (case.is_closed, case.holder) = (Bit::TRUE, world.null()),
            Event::CaseReopened => {
                case.is_closed = world.and(!stands_unless(setting.may_close), case.is_closed);
                let is_taken = world.unstageable("a closed case is taken", "a member reopens a case by taking it");
                start.sibling.0 = world.and(is_taken, !world.is_null(case.holder));
                start.actor = world.or_null(!is_no_user, member);
            }
            Event::CaseLabeled => {
                let label = world.label_variable("the label that is added");
                world.assume(world.matches(label, "^[^A-Z]+$"));
                case.labels = world.pick_labels(
                    stands_unless(setting.may_remove_labels),
                    &case.labels.clone().with(label),
                    &case.labels,
                );
                start.word = world.text(label);
                let second = world.label_variable("the second label that is added/1");
                start.sibling = (world.flag("two labels are added at once", Rarity::Rare), world.text(second));
            }
            Event::CaseRouted => {
                (case.is_closed, case.holder, case.folder) = (Bit::FALSE, world.null(), world.word("inbox"));
                let others = Vec::from_iter(self.settings.keys().filter(|other| **other != setting.address));
                let options =
                    world.one_of(&format!("where it came to {} from", setting.address), Rarity::Common, others.len());
                start.word = match others.is_empty() {
                    true => world.opaque_fact("another mailbox", "a mailbox that the desk does not name"),
                    false => world.select(options.into_iter().zip(others.iter().map(|other| world.word(other)))),
                };
            }
            _ => {}
        }
    }
}

impl Player<'_> {
    /// The event itself, and what filing a message raises beside it.
    pub(super) fn raise_the_first(&mut self) {
        let world = self.world;
        let (root, start) = (&self.play.root, &self.play.start);
        let mailbox = self.stage.place_of(&root.mailbox);
        let (reopens, is_new_case, mail) = (start.reopens, start.is_new_case, start.mail.clone());
        let first =
            Occasion { actor: start.actor, word: start.word, ..self.occasion(root.trigger, mailbox, Bit::TRUE) };
        let first = if root.trigger == Event::MailBounced { self.perhaps_by_a_butler(first) } else { first };
        self.raise(first);
        self.raise_its_sibling(mailbox);
        let Some(mail) = mail else { return };
        self.raise(Occasion { parent: Some(0), ..self.occasion(Event::CaseReopened, mailbox, reopens) });
        let reports = world.unstageable("the message reports a send", "a bounce reports one of the case's own sends");
        let reports = world.all([!is_new_case, world.equals(mail.automated_reason, world.word("bounce")), reports]);
        let actor = world.any_member("who acts", &self.stage.settings[&self.play.root.mailbox]);
        let bounced = self.occasion(Event::MailBounced, mailbox, reports);
        let bounced =
            self.perhaps_by_a_butler(Occasion { parent: Some(0), actor, word: world.word("bounced"), ..bounced });
        self.raise(bounced);
    }

    /// It is no part of the first event's outcome, but its Butlers act on the case before that comes to rest.
    fn raise_its_sibling(&mut self, mailbox: usize) {
        let (actor, (happens, word)) = (self.play.start.actor, self.play.start.sibling);
        let trigger =
            if self.play.root.trigger == Event::CaseLabeled { Event::CaseLabeled } else { Event::CaseAssigned };
        self.play.is_ordinary = self.world.and(self.play.is_ordinary, !happens);
        self.raise(Occasion { actor, word, ..self.occasion(trigger, mailbox, happens) });
    }

    /// A Butler's send bounces long after its run, which any others may have led to.
    fn perhaps_by_a_butler(&self, occasion: Occasion) -> Occasion {
        let world = self.world;
        let what = "it was a Butler's send that bounced";
        let by_butler = world.unstageable(what, what);
        let perhaps = |name: &str| world.and(by_butler, world.unstageable(name, what));
        let butlers = self.desk.butlers.iter().enumerate();
        Occasion {
            actor: world.pick(
                by_butler,
                world.opaque_fact("the Butler whose send bounced", "whose send bounced"),
                occasion.actor,
            ),
            by_butler,
            causes: butlers.map(|(place, it)| (place, perhaps(&format!("{} led to the send", it.name())))).collect(),
            doubt: perhaps("the run that sent it was in doubt"),
            ..occasion
        }
    }
}
