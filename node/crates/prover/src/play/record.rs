//! All that can come of one kind of event, each thing with the condition under which it does.

use super::roots::{Root, Start};
use crate::{
    inputs::{case::Case, message::Message},
    values::Symbolic,
    world::Gap,
};
use butler_ast::v2::Event;
use mailda_logic::Bit;
use std::{collections::BTreeMap, rc::Rc};

pub(crate) struct Play {
    pub(crate) root: Root,
    pub(crate) start: Start,
    /// What holds of any such event.
    pub(crate) given: Bit,
    /// What holds unless something happens that no author is expected to guard against.
    pub(crate) is_ordinary: Bit,
    /// The first is the event itself.
    pub(crate) occasions: Vec<Occasion>,
    pub(crate) turns: Vec<Turn>,
    /// In the order that they start.
    pub(crate) runs: Vec<Run>,
    pub(crate) actions: Vec<Action>,
    /// By Butler and node, when it is entered.
    pub(crate) visits: BTreeMap<(usize, usize), Bit>,
    /// By Butler and node, when it fails in a way that its author should know of. `when` is at no node.
    pub(crate) faults: BTreeMap<(usize, Option<usize>), Bit>,
    /// By Butler and node, when it writes a second reply to the event before anything has waited.
    pub(crate) second_replies: BTreeMap<(usize, usize), Bit>,
    pub(crate) obstacles: Vec<Obstacle>,
    pub(crate) gaps: Vec<Gap>,
    pub(crate) wakes: Vec<Wake>,
    /// By service, each answer that it may be asked for, after its place in their order.
    pub(crate) answers: BTreeMap<String, Vec<(usize, Answer)>>,
    /// Each member, with when a Butler that picks from a list passes them over.
    pub(crate) busy: Vec<(String, Bit)>,
    /// The case each time that all has come to rest.
    pub(crate) rests: Vec<Case>,
}

/// Something that Butlers may start on.
pub(crate) struct Occasion {
    pub(crate) trigger: Event,
    pub(crate) mailbox: usize,
    pub(crate) happens: Bit,
    /// It happens, and its case has not been routed since.
    pub(crate) is_current: Bit,
    /// The occasion that led to it.
    pub(crate) parent: Option<usize>,
    /// The Butlers whose runs led to it, each with when that is so.
    pub(crate) causes: Vec<(usize, Bit)>,
    /// Whether the run that raised it was in doubt.
    pub(crate) doubt: Bit,
    pub(crate) actor: Symbolic,
    pub(crate) by_butler: Bit,
    /// The label, the other mailbox or the reason.
    pub(crate) word: Symbolic,
    /// The waits that came before it, as a text.
    pub(crate) delay: Symbolic,
    pub(crate) epoch: usize,
    /// When it is still current as its Butlers are about to take their turns, and `event` as it is then.
    pub(crate) event: Option<(Bit, Symbolic)>,
}

pub(crate) struct Turn {
    pub(crate) butler: usize,
    /// The event happens and the Butler's `when` is not false, whatever else may keep it from starting.
    pub(crate) is_wanted: Bit,
    /// The case was in quarantine already, or the event is the Butler's own doing.
    pub(crate) is_barred: Bit,
    pub(crate) starts: Bit,
    /// How many obstacles and gaps had been recorded before it.
    pub(crate) obstacles: usize,
    pub(crate) gaps: usize,
}

/// What a Butler does that keeps later ones from starting.
pub(crate) struct Obstacle {
    pub(crate) butler: usize,
    pub(crate) when: Bit,
    /// It goes on from the Butler's name, as in "has handled the event".
    pub(crate) words: &'static str,
}

pub(crate) struct Run {
    pub(crate) butler: usize,
    pub(crate) mailbox: usize,
    pub(crate) occasion: usize,
    pub(crate) starts: Bit,
    pub(crate) goes_wrong: Bit,
    pub(crate) has_handled: Bit,
    pub(crate) event: Symbolic,
    /// The id of its message, or null.
    pub(crate) message: Symbolic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ActionKind {
    Reply,
    Forward,
    Call,
    Approval,
    Note,
    Task,
    Snooze,
    /// A message is taken to need no answer.
    Dismissal,
    /// A change to the case after a wait.
    LaterChange,
}

pub(crate) struct Action {
    pub(crate) kind: ActionKind,
    pub(crate) run: usize,
    pub(crate) when: Bit,
    /// For a reply: it is not withheld, and has not been cancelled.
    pub(crate) stands: Bit,
    /// As a promise reads it.
    pub(crate) shown: Symbolic,
    /// All that someone could notice of it. Actions of one kind have equally many.
    pub(crate) details: Vec<Symbolic>,
}

#[derive(Clone, Copy)]
pub(crate) enum Awaited {
    Time {
        seconds: u64,
        working: bool,
    },
    /// A person lets a send through.
    Release,
    Approval {
        is_optional: bool,
    },
    /// A person lets a call go that was in doubt.
    Call {
        is_optional: bool,
    },
}

pub(crate) struct Wake {
    /// Its variables are made under this.
    pub(crate) name: String,
    pub(crate) run: usize,
    pub(crate) awaited: Awaited,
    /// The run waits there.
    pub(crate) when: Bit,
    pub(crate) is_declined: Bit,
    /// Whether people have changed the case meanwhile, and whether anyone has written on it.
    pub(crate) is_changed: Bit,
    pub(crate) is_written_on: Bit,
    /// As the run finds it.
    pub(crate) case: Case,
    /// What the requester may have written meanwhile, and when they have.
    pub(crate) message: (Bit, Rc<Message>),
}

#[derive(Clone, Copy)]
pub(crate) struct Answer {
    pub(crate) is_asked_for: Bit,
    pub(crate) value: Symbolic,
    pub(crate) is_not_found: Bit,
    pub(crate) fails: Bit,
    /// The call may or may not have been made.
    pub(crate) is_lost: Bit,
}

impl Play {
    pub(crate) fn new(root: Root, start: Start) -> Self {
        Self {
            root,
            given: start.given,
            start,
            is_ordinary: Bit::TRUE,
            occasions: Vec::new(),
            turns: Vec::new(),
            runs: Vec::new(),
            actions: Vec::new(),
            visits: BTreeMap::new(),
            faults: BTreeMap::new(),
            second_replies: BTreeMap::new(),
            obstacles: Vec::new(),
            gaps: Vec::new(),
            wakes: Vec::new(),
            answers: BTreeMap::new(),
            busy: Vec::new(),
            rests: Vec::new(),
        }
    }

    /// Whether an occasion is `ancestor`, or comes of it.
    pub(crate) fn comes_of(&self, occasion: usize, ancestor: usize) -> bool {
        std::iter::successors(Some(occasion), |it| self.occasions[*it].parent).any(|it| it == ancestor)
    }

    /// Those of one kind that come of an occasion, in the order of their runs.
    pub(crate) fn actions_of(&self, kind: ActionKind, occasion: usize) -> Vec<&Action> {
        let counts = |action: &&Action| action.kind == kind && self.comes_of(self.runs[action.run].occasion, occasion);
        let mut actions = Vec::from_iter(self.actions.iter().filter(counts));
        actions.sort_by_key(|action| action.run);
        actions
    }
}
