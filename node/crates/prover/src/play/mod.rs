//! Plays out one kind of event on a whole desk, for all mail at once.
//!
//! It follows the engine's own order: each Butler has its turn on the event, and then on each event that those runs
//! raised, oldest first. Once all have come to rest, the runs that wait are woken one by one. Every change is made
//! under the condition that it happens, so there is one state of the case and not one for each path.

mod calls;
mod cases;
mod effects;
mod events;
mod gates;
mod lookups;
pub(crate) mod record;
pub(crate) mod roots;
mod run;
mod sends;
mod sorters;
mod times;
mod turns;
mod waking;

use crate::{
    desk::{Desk, Mailbox},
    inputs::{
        case::Case,
        clock::{Clock, Week},
        message::Message,
        setting::Setting,
    },
    values::Symbolic,
    world::World,
};
use butler_ast::v2::Event;
use mailda_logic::Bit;
use record::Play;
use roots::Root;
use std::{
    collections::{BTreeMap, VecDeque},
    rc::Rc,
};

/// A desk in a world, and what is worked out once for all of its events.
pub(crate) struct Stage<'a> {
    pub(crate) world: &'a World,
    pub(crate) desk: &'a Desk,
    pub(crate) org: Symbolic,
    /// By a mailbox's address.
    pub(crate) settings: &'a BTreeMap<String, Setting>,
    /// The same, for those whose hours a formula may set against the clock.
    pub(crate) weeks: BTreeMap<String, Week>,
    /// By Butler and node, its place in an order in which each node comes before all that it leads to.
    pub(crate) ranks: Vec<Vec<usize>>,
    /// The events that some promise is about.
    pub(crate) promised: &'a [Event],
    /// Whether members may be away.
    pub(crate) absences: bool,
}

struct Player<'a> {
    world: &'a World,
    desk: &'a Desk,
    stage: &'a Stage<'a>,
    play: Play,
    case: Case,
    clock: Clock,
    /// The occasions whose Butlers have yet to take their turns.
    queue: VecDeque<usize>,
    /// By run and by where it waits.
    waiting: BTreeMap<(usize, run::Position), waking::Waiting>,
    /// The number of wakes so far, and about how many seconds after the event the last was.
    epoch: usize,
    elapsed: u64,
    /// Whether runs may have gone on in another order than the one that is being followed.
    is_reordered: Bit,
    /// Whether a reply that says `answers` has been proposed, and is not withheld.
    has_sent_an_answer: Bit,
    has_snoozed: Bit,
    messages: Vec<Rc<Message>>,
    drafts: Vec<sends::Draft>,
    /// By name, how often something has happened for this mail.
    tallies: BTreeMap<String, Symbolic>,
    /// By name, how often it has been made.
    serials: BTreeMap<String, usize>,
}

impl Stage<'_> {
    pub(crate) fn play(&self, root: &Root) -> Play {
        let start = self.start(root);
        let mut player = Player {
            world: self.world,
            desk: self.desk,
            stage: self,
            case: start.case.clone(),
            clock: start.clock.clone(),
            messages: start.messages(),
            play: Play::new(root.clone(), start),
            queue: VecDeque::new(),
            waiting: BTreeMap::new(),
            epoch: 0,
            elapsed: 0,
            is_reordered: Bit::FALSE,
            has_sent_an_answer: Bit::FALSE,
            has_snoozed: Bit::FALSE,
            drafts: Vec::new(),
            tallies: BTreeMap::new(),
            serials: BTreeMap::new(),
        };
        let plausible = player.messages.iter().map(|message| message.is_plausible);
        player.play.given = self.world.all(plausible.chain([player.play.given]));
        player.raise_the_first();
        player.come_to_rest();
        while !self.world.is_spent() && player.wake_one() {
            player.come_to_rest();
        }
        player.play
    }
}

impl<'a> Player<'a> {
    fn mailbox_of(&self, run: usize) -> &'a Mailbox {
        &self.desk.mailboxes[self.play.runs[run].mailbox]
    }

    /// A name for a variable that nothing else in this play has. Another desk that does the same gets the same name.
    fn fresh(&mut self, name: String) -> String {
        let serial = self.serials.entry(name.clone()).or_default();
        *serial += 1;
        format!("{name} #{serial}")
    }

    /// Counts one more of something under `when`. Gives each number that it can be, from 0, with when it is that.
    fn tally(&mut self, name: &str, when: Bit) -> Vec<(Bit, usize)> {
        let world = self.world;
        let so_far = self.tallies.get(name).copied().unwrap_or_else(|| world.integer(0.into()));
        self.tallies.insert(name.into(), world.pick(when, world.add(so_far, &1.into()), so_far));
        world.counts(so_far)
    }
}
