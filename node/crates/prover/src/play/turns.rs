//! Gives each Butler its turn on each occasion. It is the twin of `mailda_rules::turns` and `mailda_rules::doubts`.

use super::{
    Player,
    record::{Obstacle, Occasion, Run, Turn},
    run::Path,
};
use crate::desk::Standing;
use butler_ast::v2::Event;
use mailda_logic::Bit;

/// What the turns on one occasion have come to so far.
struct Round {
    occasion: usize,
    is_handled: Bit,
    /// An earlier Butler should have acted, and did not.
    has_fallen_short: Bit,
    is_judged_by_one_address: Bit,
}

impl Player<'_> {
    /// One that no Butler has raised.
    pub(super) fn occasion(&self, trigger: Event, mailbox: usize, happens: Bit) -> Occasion {
        let world = self.world;
        Occasion {
            trigger,
            mailbox,
            happens,
            is_current: happens,
            parent: None,
            causes: Vec::new(),
            doubt: Bit::FALSE,
            actor: world.null(),
            by_butler: Bit::FALSE,
            word: world.word(""),
            delay: world.word(""),
            epoch: self.epoch,
            event: None,
        }
    }

    /// One that a run raises in its own mailbox, if `when` holds on its path.
    pub(super) fn caused(&self, trigger: Event, path: &Path, when: Bit) -> Occasion {
        let run = &self.play.runs[path.run];
        let mut causes = self.play.occasions[run.occasion].causes.clone();
        causes.push((run.butler, Bit::TRUE));
        Occasion {
            parent: Some(run.occasion),
            causes,
            doubt: path.doubt,
            actor: self.world.word(self.desk.butlers[run.butler].name()),
            by_butler: Bit::TRUE,
            delay: path.delay,
            ..self.occasion(trigger, run.mailbox, self.world.and(path.guard, when))
        }
    }

    pub(super) fn raise(&mut self, occasion: Occasion) {
        if occasion.happens != Bit::FALSE {
            self.queue.push_back(self.play.occasions.len());
            self.play.occasions.push(occasion);
        }
    }

    pub(super) fn come_to_rest(&mut self) {
        while let Some(occasion) = self.queue.pop_front().filter(|_| self.world.spend(1)) {
            self.let_an_answer_leave(false);
            if self.stage.promised.contains(&self.play.occasions[occasion].trigger) {
                self.play.occasions[occasion].event =
                    Some((self.play.occasions[occasion].is_current, self.event(occasion, false, &[])));
            }
            let is_judged_by_one_address = self.is_judged_by_one_address(occasion);
            let mut round =
                Round { occasion, is_handled: Bit::FALSE, has_fallen_short: Bit::FALSE, is_judged_by_one_address };
            for butler in self.listeners(occasion) {
                self.take_turn(butler, &mut round);
            }
        }
        self.play.rests.push(self.case.clone());
    }

    fn is_judged_by_one_address(&self, occasion: usize) -> Bit {
        let reads_it = |butler: usize| self.desk.butlers[butler].program.reads("delivered_to");
        if self.play.occasions[occasion].trigger != Event::MailReceived
            || !self.listeners(occasion).into_iter().any(reads_it)
        {
            return Bit::FALSE;
        }
        self.world.unstageable("mail to several addresses", "the message names several of the mailbox's addresses")
    }

    /// In the order of their turns.
    pub(super) fn listeners(&self, occasion: usize) -> Vec<usize> {
        let (root, Occasion { trigger, mailbox, .. }) = (&self.play.root, &self.play.occasions[occasion]);
        let butlers = &self.desk.butlers;
        let mut listeners = Vec::from_iter((0..butlers.len()).filter(|place| {
            let butler = &butlers[*place];
            let is_meant = occasion > 0
                || (butler.program.butler.trigger().idle == root.idle
                    && butler.program.butler.trigger().before == root.before
                    && butler.program.butler.trigger().hook.as_ref().map(ToString::to_string) == root.hook
                    && root.only.as_ref().is_none_or(|only| only == butler.name()));
            butler.listens(&self.desk.mailboxes[*mailbox], *trigger) && is_meant
        }));
        listeners.sort_by_key(|place| (butlers[*place].program.butler.trigger().priority, butlers[*place].name()));
        listeners
    }

    fn take_turn(&mut self, place: usize, round: &mut Round) {
        let (world, butler) = (self.world, &self.desk.butlers[place]);
        self.let_an_answer_leave(false);
        let occasion = &self.play.occasions[round.occasion];
        let is_own_doing =
            world.any(occasion.causes.iter().filter(|(cause, _)| *cause == place).map(|(_, when)| *when));
        if is_own_doing == Bit::TRUE || !world.spend(1) {
            return;
        }
        let is_quarantined =
            world.and(world.is_in(&self.case, "quarantine"), (occasion.trigger != Event::Manual).into());
        // A silence counts only while its case is open, in the inbox and not snoozed.
        let is_put_away = world.any([self.case.is_closed, !world.is_in(&self.case, "inbox"), self.has_snoozed]);
        let comes_back = world.unstageable("a silence goes on", "a person brings back a case that a Butler put away");
        let waits_on_us = self.play.root.idle.is_some_and(|idle| idle.waits_on_us);
        let is_answered = world.and(waits_on_us.into(), self.case.exchange.is_answered);
        let has_ended = world.or(world.and(is_put_away, !comes_back), is_answered);
        let has_lapsed = world.and((occasion.trigger == Event::CaseIdle).into(), has_ended);
        // So does a target, which an answer meets as well.
        let may_be_met = world.or(is_put_away, self.case.exchange.is_answered);
        let is_met = world.all([(occasion.trigger == Event::CaseDue).into(), may_be_met, !comes_back]);
        let has_lapsed = world.or(has_lapsed, is_met);
        let has_its_turn =
            world.all([occasion.is_current, !round.is_handled, !is_quarantined, !is_own_doing, !has_lapsed]);
        let (happens, mailbox, inherited_doubt, delay) =
            (occasion.happens, occasion.mailbox, occasion.doubt, occasion.delay);

        let event = self.event(round.occasion, butler.program.is_v1(), &butler.program.butler.trigger().events);
        let (holds, trouble) = world.attempt(|| match &butler.program.when {
            Some(when) => world.is_true(world.evaluate(when, self.scope(place, event, &[]))),
            None => Bit::TRUE,
        });
        self.note_gaps(has_its_turn, &trouble);
        // A formula that fails gets a run too, which fails there.
        let is_wanted = world.or(holds, trouble.fails);
        let is_kept_away = match butler.standing {
            Standing::Active => Bit::FALSE,
            Standing::Paused => Bit::TRUE,
            Standing::LacksGrants => self.lacks_a_grant(place),
        };
        let is_missed = match butler.standing {
            // One that may not read the mail counts whatever its `when` says.
            Standing::LacksGrants => is_kept_away,
            Standing::Active | Standing::Paused => world.and(is_kept_away, is_wanted),
        };
        let starts = world.all([has_its_turn, is_wanted, !is_kept_away]);
        let (obstacles, gaps) = (self.play.obstacles.len(), self.play.gaps.len());
        let is_barred =
            world.or(is_own_doing, world.and(is_quarantined, world.is_in(&self.play.start.case, "quarantine")));
        let is_wanted = world.and(happens, is_wanted);
        self.play.turns.push(Turn { butler: place, is_wanted, is_barred, starts, obstacles, gaps });

        let message = self.message_of(round.occasion);
        let is_text_cut = self.message_is(message, |message| message.content.is_unreadable);
        let doubt = world.any([inherited_doubt, round.has_fallen_short, is_text_cut, round.is_judged_by_one_address]);
        round.has_fallen_short = world.or(round.has_fallen_short, world.and(has_its_turn, is_missed));
        if starts == Bit::FALSE {
            return;
        }
        let run = self.play.runs.len();
        let (goes_wrong, has_handled) = (Bit::FALSE, Bit::FALSE);
        let occasion = round.occasion;
        self.play.runs.push(Run { butler: place, mailbox, occasion, starts, goes_wrong, has_handled, event, message });
        let mut path = self.first_path(run, doubt, delay);
        self.fail(&mut path, None, &trouble);
        self.run_from_entry(path);
        round.is_handled = world.or(round.is_handled, self.play.runs[run].has_handled);
        round.has_fallen_short = world.or(round.has_fallen_short, self.play.runs[run].goes_wrong);
    }

    /// Whether a grant that the Butler lacks is needed just now.
    pub(super) fn lacks_a_grant(&mut self, butler: usize) -> Bit {
        let name = self.desk.butlers[butler].name();
        let flag = self.fresh(format!("{name} needs a grant"));
        self.world.note_obstacle(&flag, || format!("`{name}` or its publisher lacks a grant, so it may be refused."));
        self.world.flag(&flag, mailda_logic::Rarity::LastResort)
    }

    pub(super) fn note_obstacle(&mut self, path: &Path, words: &'static str) {
        self.play.obstacles.push(Obstacle { butler: self.play.runs[path.run].butler, when: path.guard, words });
    }
}
