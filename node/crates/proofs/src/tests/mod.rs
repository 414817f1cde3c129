//! The search for a false proof. Random things happen on the real engine, and the prover is then asked to prove that
//! they cannot. It must refuse each time.

mod desks;
mod grammar;
mod stories;

use crate::{
    promises::{PromiseResult, fate},
    replay::Replayed,
    subject::Subject,
};
use butler_ast::v2::Event;
use contract::SourceFile;
use mailda_engine::turns::sightings::Sighting;
use mailda_language::promise::Formulas;
use mailda_prover::{Mistake, Prover, Questions, Verdict, desk::Promise};
use mailda_simulation::outcomes::act_alike;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

const STORIES_PER_DESK: usize = 12;

#[derive(Debug, Default)]
struct Coverage {
    desks: usize,
    stories: usize,
    messages: usize,
    /// The false promises that the prover had to refuse.
    promises: usize,
    /// Those that it refused only by giving up.
    unknown: usize,
    same_desks: usize,
}

struct Trial {
    seed: u64,
    random: StdRng,
    files: Vec<SourceFile>,
    subject: Subject,
    replays: Vec<Replayed>,
}

impl Trial {
    fn new(seed: u64, desk: fn(&mut StdRng) -> Vec<SourceFile>) -> Self {
        let mut random = StdRng::seed_from_u64(seed);
        let files = desk(&mut random);
        let subject = Subject::of_folder(&files, None).unwrap_or_else(|error| panic!("seed {seed}: {error:?}"));
        let stories = Vec::from_iter((0..STORIES_PER_DESK).map(|_| stories::story(&subject.desk, &mut random)));
        let replays = stories.iter().filter_map(|story| subject.replay(story)).collect();
        Self { seed, random, files, subject, replays }
    }

    fn fail(&self, what: &str, replayed: &Replayed) -> ! {
        let is_random = |file: &&SourceFile| file.name.starts_with("Butler") || file.name.starts_with("Policy");
        let desk = String::from_iter(self.files.iter().filter(is_random).map(|file| &*file.text));
        panic!("seed {}: {what}\n{desk}\n{}", self.seed, json!(replayed.story));
    }

    /// For each event of each story, a promise that says that just this cannot happen.
    fn refute_promises(&mut self, formulas: usize, coverage: &mut Coverage) {
        let (mut promises, mut witnesses) = (Vec::new(), Vec::new());
        for replayed in &self.replays {
            for seen in replayed.sightings.iter().filter(|(_, rest)| *rest == 0) {
                let tests = Vec::from_iter((0..formulas).map(|_| grammar::expand("«test»", 3, &mut self.random)));
                for promise in denials(&self.subject, replayed, seen, &tests) {
                    promises.push(promise);
                    witnesses.push(replayed);
                }
            }
        }
        let questions = Questions { promises: &promises, findings: false, against: None };
        let Some(prover) = Prover::new(&self.subject.desk, questions) else { return };
        for (place, (promise, witness)) in promises.iter().zip(witnesses).enumerate() {
            match prover.judge(place, |_| Some(())) {
                Verdict::Proved { .. } => {
                    let Formulas { when, claim } = &promise.formulas;
                    let (trigger, when, claim) = (promise.trigger, &when.text, &claim.text);
                    self.fail(&format!("A FALSE PROOF on {trigger:?}\nwhen: {when}\nnever: {claim}"), witness);
                }
                Verdict::Unknown(_) => coverage.unknown += 1,
                Verdict::Broken(()) => {}
            }
        }
        coverage.promises += promises.len();
    }

    /// No run may start, or take a branch, that the prover says none does.
    fn refute_findings(&self) {
        let desk = &self.subject.desk;
        let Some(prover) = Prover::new(desk, Questions { promises: &[], findings: true, against: None }) else {
            return;
        };
        let is_nobody_away = |replayed: &&Replayed| replayed.story.timeline[0].away.is_empty();
        for finding in prover.findings(|_, _, _| Some(())).found {
            let butler = &desk.butlers[finding.butler].program.butler;
            for replayed in self.replays.iter().filter(is_nobody_away) {
                let mut runs = replayed.runs.iter().filter(|run| run.detail.run.butler == butler.name());
                let is_wrong = match &finding.mistake {
                    Mistake::NeverStarts { .. } => runs.next().is_some(),
                    Mistake::DeadBranch { edge, .. } => {
                        runs.flat_map(|run| &run.detail.steps).any(|step| step.node == butler.nodes()[edge.to].id)
                    }
                    Mistake::CanFail { .. } | Mistake::TwoReplies { .. } => false,
                };
                if is_wrong {
                    self.fail(&format!("A FALSE FINDING in {}", butler.name()), replayed);
                }
            }
        }
    }

    /// If another Butler in place of the last is said to change nothing, each story must come out as it did.
    fn refute_sameness(&mut self, coverage: &mut Coverage) {
        let mut files = self.files.clone();
        let last = files.pop().unwrap();
        let reordered = last.text.replace("priority: ", &format!("priority: {}", self.random.random_range(1..3)));
        let replacement = desks::butler(self.subject.desk.butlers.len() - 1, desks::ANY_STEPS, &mut self.random);
        files.push(if self.random.random_bool(0.7) { SourceFile::new(last.name, reordered) } else { replacement });
        let Ok(old) = Subject::of_folder(&files, None) else { return };
        let questions = Questions { promises: &[], findings: false, against: Some(&old.desk) };
        let Some(prover) = Prover::new(&self.subject.desk, questions) else { return };
        let comparison = prover.compare(|_, aspects| Some(((), aspects)));
        if !comparison.differences.is_empty() || comparison.unknown.is_some() {
            return;
        }
        coverage.same_desks += 1;
        for replayed in self.replays.iter().filter(|replayed| replayed.story.timeline[0].away.is_empty()) {
            let Some(other) = old.replay(&replayed.story) else { continue };
            // A failure that changes nothing else is no difference.
            let (now, mut before) = (&replayed.rests[0].outcome, other.rests[0].outcome.clone());
            (before.state, before.reason) = (now.state, now.reason.clone());
            if !act_alike(Some(now), Some(&before)) {
                self.fail(&format!("A FALSE `same` against {}", files[files.len() - 1].text), replayed);
            }
        }
    }

    fn count(&self, coverage: &mut Coverage) {
        let moments = self.replays.iter().flat_map(|replayed| &replayed.story.timeline);
        coverage.desks += 1;
        coverage.stories += self.replays.len();
        coverage.messages += moments.filter(|moment| moment.mail.is_some()).count();
    }
}

/// Promises that the sighting breaks. One denies all that came of it, with each test as it came out. The others
/// each rest on one test that failed there.
fn denials(subject: &Subject, replayed: &Replayed, seen: &(Sighting, usize), tests: &[String]) -> Vec<Promise> {
    let (sighting, org) = (&seen.0, &subject.desk.org);
    let trigger = *Event::ALL.iter().find(|it| it.as_str() == sighting.occasion.trigger).unwrap();
    let promise = |when: &str, never: &str| Promise {
        name: "denial".into(),
        mailboxes: vec![sighting.mailbox.clone()],
        trigger,
        formulas: Formulas::compile(trigger, when, ("never", never)).0,
        is_always: false,
        absences: !replayed.story.timeline[0].away.is_empty(),
    };
    let own = subject.desk.butlers.iter().flat_map(|butler| {
        let fields = butler.program.operations.iter().flat_map(|operation| operation.fields());
        fields.chain(&butler.program.when).filter(|field| field.key == "when" && !field.text.contains("steps."))
    });
    let pins = event_in_a_formula(sighting);
    let mut when = vec![pins.clone()];
    let mut promises = Vec::new();
    for test in own.map(|field| &*field.text).chain(tests.iter().map(String::as_str)) {
        match promise(test, "true").formulas.is_about(&sighting.event, org) {
            Ok(holds) => when.push(format!("{}({test})", if holds { "" } else { "not " })),
            Err(_) => promises.push(promise(&format!("{pins} and ({test})"), "false")),
        }
    }
    let denial = promise(&when.join(" and "), &outcome_in_a_formula(subject, replayed, sighting));
    assert!(
        matches!(fate(subject, &denial, replayed, seen), PromiseResult::Broken(None)),
        "{}",
        denial.formulas.claim.text
    );
    promises.push(denial);
    promises
}

/// Leaves the prover no other event with which to explain the outcome.
fn event_in_a_formula(sighting: &Sighting) -> String {
    let paths = "subject text new_text from from_name return_path reply_to delivered_to to cc automated_reason is_spam \
        dmarc is_new_case is_requester in_hours received_weekday received_time attachment_count \
        language is_thanks case.state case.assignee case.folder case.answered case.butler_replied \
        case.seconds_unanswered case.seconds_since_answer \
        customer.company customer.tier customer.owner customer.open_cases";
    let event = json!(sighting.event);
    let equals = |path: &str, value: &Value| match value {
        Value::String(text) => format!("event.{path} == '{text}'"),
        _ => format!("event.{path} == {value}"),
    };
    let value_at = |path: &str| path.split('.').fold(&event, |owner, key| &owner[key]);
    let mut pins = Vec::from_iter(paths.split_whitespace().map(|path| equals(path, value_at(path))));
    let of_some_triggers = ["target", "rating.score", "rating.comment"].into_iter();
    pins.extend(of_some_triggers.filter(|path| !value_at(path).is_null()).map(|path| equals(path, value_at(path))));
    let keyed =
        [("headers", ["x_priority", "precedence", "auto_submitted"]), ("case.fields", ["order", "count", "tier"])];
    for (path, keys) in keyed {
        pins.extend(keys.map(|key| equals(&format!("{path}['{key}']"), &value_at(path)[key])));
    }
    let has_label = |label: &str| value_at("case.labels").as_array().unwrap().contains(&label.into());
    pins.extend(["a", "b", "c"].map(|it| format!("(event.case.labels contains '{it}') == {}", has_label(it))));
    pins.join(" and ")
}

fn outcome_in_a_formula(subject: &Subject, replayed: &Replayed, sighting: &Sighting) -> String {
    let outcome = replayed.outcome_of(subject, sighting, 0).unwrap();
    let mut facts = vec![
        ("failed".to_string(), json!(outcome.failed)),
        ("assignee".into(), json!(outcome.assignee)),
        ("state".into(), json!(outcome.state)),
        ("folder".into(), json!(outcome.folder)),
        ("mailbox".into(), json!(outcome.mailbox)),
        ("runs".into(), json!(outcome.runs)),
    ];
    let has_label = |label: &str| outcome.labels.iter().any(|it| it == label);
    let labels = ["a", "b", "c", "refund"].map(|it| format!("(outcome.labels contains '{it}') == {}", has_label(it)));
    let is_set = |field: &str| outcome.fields.contains_key(field);
    let fields = ["order", "count", "tier"].map(|it| format!("(outcome.fields['{it}'] != null) == {}", is_set(it)));
    let replies = outcome
        .replies
        .iter()
        .map(|it| json!({"butler": it.butler, "unattended": it.unattended, "model_text": it.model_text}));
    let forwards = outcome.forwards.iter().map(|it| json!({"butler": it.butler, "unattended": it.unattended}));
    let calls = outcome.calls.iter().map(|it| json!({"to": it.to, "approved": it.approved, "once": it.once}));
    let lists = [("replies", Vec::from_iter(replies)), ("forwards", forwards.collect()), ("calls", calls.collect())];
    let lengths =
        Vec::from_iter(lists.iter().map(|(name, items)| format!("length(outcome.{name}) == {}", items.len())));
    for (name, items) in &lists {
        for (place, item) in items.iter().enumerate() {
            let members = item.as_object().unwrap().iter();
            facts.extend(members.map(|(key, value)| (format!("{name}[{place}]['{key}']"), value.clone())));
        }
    }
    let facts = facts.iter().map(|(path, value)| format!("outcome.{path} == {value}"));
    Vec::from_iter(lengths.into_iter().chain(facts).chain(labels).chain(fields)).join(" and ")
}

fn try_desk(seed: u64, coverage: &mut Coverage) {
    let mut trial = Trial::new(seed, desks::desk);
    trial.refute_promises(1, coverage);
    trial.refute_findings();
    trial.refute_sameness(coverage);
    trial.count(coverage);
}

fn try_formulas(seed: u64, coverage: &mut Coverage) {
    let mut trial =
        Trial::new(seed, |random| [desks::setting(random), vec![desks::butler(0, desks::ANY_STEPS, random)]].concat());
    trial.refute_promises(12, coverage);
    trial.count(coverage);
}

#[test]
fn nothing_that_a_run_finds_after_a_wait_is_proved_impossible() {
    const STEPS: &str = r#"{wait: 2h}, {lookup: {entity: case, as: case}},
        {if: "steps.case.«of the case»", then: [{reply: So.}], else: [{mail.forward: {contact: accounts}}]}"#;
    let mut coverage = Coverage::default();
    for seed in 0..30 {
        let desk = |random: &mut StdRng| [desks::setting(random), vec![desks::butler(0, STEPS, random)]].concat();
        Trial::new(seed, desk).refute_promises(0, &mut coverage);
    }
    assert!(coverage.promises > 150 && coverage.unknown * 10 < coverage.promises, "{coverage:?}");
}

#[test]
fn nothing_that_comes_of_a_sorter_is_proved_impossible() {
    const STEPS: &str = "«step», {answer: {sorter: faq, as: faq}}, \
        {if: \"steps.faq.choice == null\", then: [«step»]}";
    let mut coverage = Coverage::default();
    for seed in 0..20 {
        let desk = |random: &mut StdRng| {
            [desks::setting(random), vec![desks::unattended(0), desks::butler(0, STEPS, random)]].concat()
        };
        let mut trial = Trial::new(seed, desk);
        trial.refute_promises(0, &mut coverage);
        trial.refute_findings();
    }
    assert!(coverage.promises > 100 && coverage.unknown * 10 < coverage.promises, "{coverage:?}");
}

#[test]
fn nothing_that_follows_a_snooze_or_a_dismissal_is_proved_impossible() {
    const STEPS: &str = r#"{if: "«test»", then: [{case.snooze: «time»}], else: [{case.stay_closed: {}}]},
        {lookup: {entity: case, as: case}}, {if: "steps.case.«of the case»", then: [«step»]}"#;
    let mut coverage = Coverage::default();
    for seed in 0..20 {
        let desk = |random: &mut StdRng| {
            let butlers = [STEPS, desks::ANY_STEPS].into_iter().enumerate();
            let butlers = Vec::from_iter(butlers.map(|(number, steps)| desks::butler(number, steps, random)));
            [desks::setting(random), butlers].concat()
        };
        Trial::new(seed, desk).refute_promises(0, &mut coverage);
    }
    assert!(coverage.promises > 100 && coverage.unknown * 5 < coverage.promises, "{coverage:?}");
}

#[test]
fn nothing_that_a_random_desk_does_is_proved_impossible() {
    let mut coverage = Coverage::default();
    (0..40).for_each(|seed| try_desk(seed, &mut coverage));
    assert!(coverage.promises > 300 && coverage.unknown * 10 < coverage.promises, "{coverage:?}");
}

#[test]
fn nothing_that_random_formulas_say_of_real_mail_is_proved_impossible() {
    let mut coverage = Coverage::default();
    (0..15).for_each(|seed| try_formulas(seed, &mut coverage));
    assert!(coverage.promises > 100 && coverage.unknown * 10 < coverage.promises, "{coverage:?}");
}

/// `cargo xtask soundness MINUTES` runs this. It goes on past a failure, so that one run shows them all.
#[test]
#[ignore = "a chore"]
fn the_long_search_for_a_false_proof() {
    let setting = |name| std::env::var(name).unwrap().parse::<u64>().unwrap();
    let end = Instant::now() + Duration::from_secs(60 * setting("SOUNDNESS_MINUTES"));
    let (mut coverage, mut failed) = (Coverage::default(), Vec::new());
    for seed in (setting("SOUNDNESS_FIRST_SEED")..).take_while(|_| Instant::now() < end) {
        let attempt = if seed % 4 == 0 { try_formulas } else { try_desk };
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| attempt(seed, &mut coverage))).is_err() {
            failed.push(seed);
        }
    }
    println!("{coverage:?}");
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
}
