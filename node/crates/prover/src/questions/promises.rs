//! Whether a desk keeps a promise.

use super::{Prover, Search};
use crate::{
    desk::{Desk, Promise},
    evaluate::Scope,
    play::{
        Stage,
        record::{ActionKind, Play},
        roots::Root,
    },
    story::Story,
    values::Symbolic,
    world::Gap,
};
use butler_ast::v2::Event;
use mailda_language::promise::outcome_fields;
use mailda_logic::{Answer, Bit};

pub enum Verdict<E> {
    /// `is_vacuous` says that no event meets its `when`.
    Proved {
        is_vacuous: bool,
    },
    Broken(E),
    /// Why it is not known, and what to write instead.
    Unknown(String),
}

/// What a promise comes to in one play.
pub(super) struct Claim {
    play: usize,
    applies: Bit,
    is_broken: Bit,
    /// The mail for which it matters that the desk is followed.
    could_apply: Bit,
    gaps: Vec<Gap>,
}

impl Promise {
    /// Whether the promise's event can be this one, or come of it.
    pub(super) fn could_follow(&self, root: &Root, desk: &Desk) -> bool {
        self.is_at(root, desk) || self.can_be_set_off()
    }

    fn is_at(&self, root: &Root, desk: &Desk) -> bool {
        root.trigger == self.trigger && desk.mailbox(&root.mailbox).is_some_and(|it| it.is_among(&self.mailboxes))
    }

    fn can_be_set_off(&self) -> bool {
        use Event::{CaseDue, CaseIdle, CaseRated, MailReceived, MailSent, Manual};
        !matches!(self.trigger, MailReceived | MailSent | CaseIdle | CaseDue | CaseRated | Manual)
    }
}

/// Those of the promise's own kind of event come first, since they make the plainest examples.
pub(super) fn claims(stage: &Stage, promise: &Promise, plays: &[Play]) -> Vec<Claim> {
    let bearing = plays.iter().enumerate().filter(|(_, play)| promise.could_follow(&play.root, stage.desk));
    let mut claims = Vec::from_iter(bearing.map(|(place, play)| claim(stage, promise, place, play)));
    claims.sort_by_key(|claim| !promise.is_at(&plays[claim.play].root, stage.desk));
    claims
}

fn claim(stage: &Stage, promise: &Promise, place: usize, play: &Play) -> Claim {
    let world = stage.world;
    let could_apply = promise.can_be_set_off().into();
    let mut claim = Claim { play: place, applies: Bit::FALSE, is_broken: Bit::FALSE, could_apply, gaps: Vec::new() };
    for (place, occasion) in play.occasions.iter().enumerate() {
        // The second event of one act has a play of its own.
        let is_meant = play.comes_of(place, 0)
            && occasion.trigger == promise.trigger
            && stage.desk.mailboxes[occasion.mailbox].is_among(&promise.mailboxes);
        let Some((happens, event)) = occasion.event.filter(|_| is_meant && !world.is_spent()) else { continue };
        let scope = Scope { event, org: stage.org, butler: world.null(), steps: &[], document: &promise.name };
        let (is_about, of_when) = world.attempt(|| world.is_true(world.evaluate(&promise.formulas.when, scope)));
        let outcome = &outcome(stage, play, place);
        let evaluated = || world.is_true(world.evaluate(&promise.formulas.claim, Scope { steps: outcome, ..scope }));
        let (holds, of_claim) = world.attempt(evaluated);

        // A promise that cannot be tested on some event is not kept on it.
        let is_broken =
            world.or(of_when.fails, world.and(is_about, world.or(of_claim.fails, holds.is(!promise.is_always))));
        let applies = world.and(happens, world.or(is_about, of_when.fails));
        claim.applies = world.or(claim.applies, applies);
        claim.could_apply = world.or(claim.could_apply, applies);
        claim.is_broken = world.or(claim.is_broken, world.and(happens, is_broken));
        let gaps = [(happens, of_when.gaps), (applies, of_claim.gaps)].into_iter();
        claim.gaps.extend(
            gaps.flat_map(|(when, gaps)| gaps.into_iter().map(move |it| Gap { when: world.and(when, it.when), ..it })),
        );
    }
    claim
}

/// Its fields, by slot.
fn outcome(stage: &Stage, play: &Play, occasion: usize) -> Vec<Symbolic> {
    let (world, desk) = (stage.world, stage.desk);
    let runs = || play.runs.iter().filter(|run| play.comes_of(run.occasion, occasion));
    let listed =
        |kind| world.list(play.actions_of(kind, occasion).into_iter().map(|action| (action.when, action.shown)));
    let case = &play.rests[play.occasions[occasion].epoch];
    let field = |name: &str| match name {
        "runs" => world.list(runs().map(|run| (run.starts, world.word(desk.butlers[run.butler].name())))),
        "failed" => world.bool(world.any(runs().map(|run| run.goes_wrong))),
        "replies" => listed(ActionKind::Reply),
        "forwards" => listed(ActionKind::Forward),
        "calls" => listed(ActionKind::Call),
        "assignee" => case.holder,
        "labels" => world.labels(&case.labels),
        "fields" => world.select(
            desk.mailboxes
                .iter()
                .map(|it| (world.equals(case.mailbox, world.word(&it.address)), world.fields_of(case, it))),
        ),
        "state" => world.state_of(case),
        "folder" => case.folder,
        "mailbox" => case.mailbox,
        _ => world.any_answer(&format!("the {name} of the outcome of occasion {occasion}")),
    };
    outcome_fields().iter().map(|it| field(it.name)).collect()
}

impl Prover<'_> {
    /// Judges the promise at this place among the questions. `replay` gives an example if a story really breaks it.
    pub fn judge<E>(&self, promise: usize, mut replay: impl FnMut(Story) -> Option<E>) -> Verdict<E> {
        let world = &self.world;
        if let Some(name) = self.questions.promises[promise].mailboxes.iter().find(|it| self.desk.mailbox(it).is_none())
        {
            return Verdict::Unknown(format!("It is about {name}, which is no mailbox's address."));
        }
        let assumed = world.or(self.questions.promises[promise].absences.into(), self.nobody_is_away);
        let mut unknown = None;
        for claim in &self.claims[promise] {
            let play = &self.plays[claim.play];
            let goal = world.all([play.given, assumed, claim.is_broken]);
            match self.search(goal, |model| replay(self.story(&[(self.desk, play)], model))) {
                Search::Found(example) => return Verdict::Broken(example),
                Search::Unknown(why) => unknown = unknown.or(Some(why)),
                Search::Impossible => {}
            }
            unknown = unknown.or_else(|| self.gap(play, &play.gaps, world.and(assumed, claim.could_apply)));
            unknown = unknown.or_else(|| self.gap(play, &claim.gaps, assumed));
        }
        if let Some(why) = unknown {
            return Verdict::Unknown(why);
        }
        let applies = self.claims[promise].iter().map(|claim| world.and(self.plays[claim.play].given, claim.applies));
        world.begin_question();
        Verdict::Proved {
            is_vacuous: matches!(world.solve(world.and(assumed, world.any(applies))), Answer::Impossible),
        }
    }
}
