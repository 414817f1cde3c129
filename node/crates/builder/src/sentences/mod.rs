//! Any Butler in plain sentences, however it was written.

mod formulas;
mod nodes;
mod reasons;

use crate::{
    spans,
    steps::{HAS_A_PERSON_TO_ANSWER, IS_OPEN},
    triggers,
    triggers::When,
};
use budgets::REPORT_MAX_GRAPH_NODES;
use butler_ast::{Butler, Step, v2::Event};
pub use formulas::{formula, tests_in};
pub use nodes::{is_preparation, node};
pub use reasons::{reason, without_codes};

/// A sentence, with those that stand under it.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub words: String,
    pub under: Vec<Line>,
}

impl Line {
    fn new(words: impl Into<String>) -> Self {
        Self { words: words.into(), under: Vec::new() }
    }
}

/// What starts it, after the word "when".
pub fn trigger(butler: &Butler) -> String {
    let trigger = butler.trigger();
    let words = When::of(trigger).map_or(triggers::event_in_words(trigger.event), |when| when.words);
    match (trigger.idle, &trigger.hook) {
        (Some(idle), _) => format!("{words} for {}", spans::in_words(idle.seconds, idle.working)),
        (_, Some(hook)) => format!("{} reports “{}” about a case", hook.connector, hook.name),
        _ if trigger.event == Event::CaseDue && trigger.before > 0 => {
            format!("{words} in {}", spans::in_words(trigger.before, true))
        }
        _ if trigger.events.len() > 1 => {
            Vec::from_iter(trigger.events.iter().map(|event| triggers::event_in_words(*event))).join(", or ")
        }
        _ => words.into(),
    }
}

/// What must hold for it to start. All of the lines must.
pub fn conditions(butler: &Butler) -> Vec<Line> {
    butler.trigger().when.as_deref().map(formulas::lines).unwrap_or_default()
}

/// What it does, in order. `None` if it has more steps than anyone would read.
pub fn steps(butler: &Butler) -> Option<Vec<Line>> {
    let count = butler.nodes().len();
    let mut teller = Teller { butler, is_told: vec![false; count] };
    (count <= REPORT_MAX_GRAPH_NODES.size()).then(|| teller.tell(Some(butler.entry()), None))
}

/// A guard that the form has put around one step is told as a part of that step.
fn as_an_exception(when: &str, arms: &[Line]) -> Option<Line> {
    let exception = match when {
        HAS_A_PERSON_TO_ANSWER => "if a person has written",
        IS_OPEN => "unless it is closed",
        _ => return None,
    };
    let [Line { under, .. }] = arms else { return None };
    let [step] = &under[..] else { return None };
    step.under.is_empty().then(|| Line::new(format!("{}, {exception}", step.words)))
}

struct Teller<'a> {
    butler: &'a Butler,
    is_told: Vec<bool>,
}

impl Teller<'_> {
    /// From `start` up to the node `end`, or as far as the edges go.
    fn tell(&mut self, start: Option<usize>, end: Option<usize>) -> Vec<Line> {
        let mut lines = Vec::new();
        let mut next = start;
        while let Some(here) = next.filter(|_| next != end) {
            let words = node(self.butler, here);
            if std::mem::replace(&mut self.is_told[here], true) {
                lines.push(Line::new(format!("Go on as above, from: {words}")));
                break;
            }
            next = match &self.butler.nodes()[here].step {
                Step::Guard { when, then, otherwise, .. } => {
                    let mut arms = Vec::new();
                    let meeting = self.branch(vec![(words, *then), ("Otherwise".into(), *otherwise)], end, &mut arms);
                    lines.extend(as_an_exception(when, &arms).map_or(arms, |line| vec![line]));
                    meeting
                }
                Step::Switch { on, cases, default, .. } => {
                    let noun = formulas::noun_of(on);
                    let arms = cases.iter().map(|case| (format!("If {noun} is “{}”", case.equals), case.next));
                    self.branch(arms.chain([("Otherwise".into(), *default)]).collect(), end, &mut lines)
                }
                Step::Foreach { body, next, .. } | Step::Map { body, next, .. } => {
                    lines.push(Line { words, under: self.tell(Some(*body), None) });
                    *next
                }
                _ => {
                    lines.extend((!is_preparation(self.butler, here)).then(|| Line::new(words)));
                    self.butler.edges(here).first().map(|edge| edge.to)
                }
            };
        }
        lines
    }

    /// Tells each arm up to where they meet, and gives that node.
    fn branch(
        &mut self,
        arms: Vec<(String, Option<usize>)>,
        end: Option<usize>,
        lines: &mut Vec<Line>,
    ) -> Option<usize> {
        let meeting = self.meeting(&arms, end).or(end);
        let last = arms.len() - 1;
        for (place, (words, start)) in arms.into_iter().enumerate() {
            let mut under = self.tell(start, meeting);
            match start {
                None if meeting.is_some() => under.push(Line::new("Stop")),
                _ if under.is_empty() && place == last => continue,
                _ if under.is_empty() => under.push(Line::new("Do nothing")),
                _ => {}
            }
            lines.push(Line { words, under });
        }
        meeting
    }

    /// The first node that every arm reaches, of those arms that reach anything in common.
    fn meeting(&self, arms: &[(String, Option<usize>)], end: Option<usize>) -> Option<usize> {
        let mut arms_reaching = vec![0; self.is_told.len()];
        for (_, start) in arms {
            let mut is_reached = vec![false; self.is_told.len()];
            let mut waiting = Vec::from_iter(*start);
            while let Some(here) = waiting.pop() {
                if !std::mem::replace(&mut is_reached[here], true) {
                    arms_reaching[here] += 1;
                    waiting.extend(self.butler.edges(here).iter().map(|edge| edge.to).filter(|_| Some(here) != end));
                }
            }
        }
        let most = arms_reaching.iter().copied().max().filter(|most| *most > 1)?;
        self.butler.order().iter().copied().find(|here| arms_reaching[*here] == most)
    }
}
