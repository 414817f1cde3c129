//! The bound is tested as the claim that it is, on invented desks whose mail can be drawn without end.

use crate::{
    Example, Model, Question, Trained,
    bound::{self, Trial},
    choices_needed, contradicts,
    duplicates::{self, WordSet},
    is_light_edit, train,
    words::words,
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

const ANSWERS: usize = 3;
const TOPICS: usize = 6;

/// Each topic has its own words, and a message mixes them with another topic's and with words of no topic.
struct Desk {
    topics: Vec<Vec<String>>,
    random: StdRng,
}

impl Desk {
    fn new(seed: u64) -> Self {
        let mut random = StdRng::seed_from_u64(seed);
        let mut word = |_| String::from_iter((0..4).map(|_| random.random_range('a'..='z')));
        Self { topics: (0..=TOPICS).map(|_| (0..20).map(&mut word).collect()).collect(), random }
    }

    fn text(&mut self, topic: usize) -> String {
        let other = self.random.random_range(0..TOPICS);
        let word = |_| {
            let source = [topic, topic, topic, other, TOPICS].choose(&mut self.random).copied().unwrap();
            self.topics[source].choose(&mut self.random).unwrap().clone()
        };
        Vec::from_iter((0..8).map(word)).join(" ")
    }

    fn examples(&mut self, count: usize) -> Vec<Example> {
        let example = |_| {
            let topic = self.random.random_range(0..TOPICS);
            let question = Question::new("", &self.text(topic));
            Example { question, embedding: Vec::new(), answer: (topic < ANSWERS).then_some(topic), is_current: true }
        };
        (0..count).map(example).collect()
    }
}

/// For each example that it is sure of, whether it is wrong.
fn choices(model: &Model, examples: &[Example]) -> Vec<bool> {
    let sorted = examples.iter().map(|example| (model.sort(&example.question, &example.embedding), example.answer));
    sorted.filter(|(sorted, _)| sorted.is_sure).map(|(sorted, answer)| Some(sorted.ranking[0]) != answer).collect()
}

fn share(flags: &[bool]) -> f64 {
    flags.iter().filter(|flag| **flag).count() as f64 / flags.len().max(1) as f64
}

#[test]
fn a_threshold_lets_the_true_error_pass_its_bound_at_most_once_in_twenty() {
    let mut random = StdRng::seed_from_u64(1);
    // A choice of confidence `c` is wrong with the chance `slope * (1 - c)`, so the true error above `c` is half that.
    for (slope, count) in [(0.08, 2000), (0.06, 600), (0.3, 8000)] {
        let draw = |_| {
            let trial = |_| {
                let confidence = random.random::<f32>();
                Trial { confidence, is_wrong: random.random_bool(slope * f64::from(1.0 - confidence)) }
            };
            let threshold = bound::threshold((0..count).map(trial).collect(), count, 0.02);
            threshold.map(|threshold| slope * f64::from(1.0 - threshold.confidence) / 2.0 > 0.02)
        };
        let draws = Vec::from_iter((0..1000).map(draw));
        let passed = draws.iter().filter(|draw| **draw == Some(true)).count();
        assert!(passed <= 50, "{passed} of 1,000 with a slope of {slope}");
        assert!(draws.iter().flatten().count() > 100, "it is hardly ever sure with a slope of {slope}");
    }
}

#[test]
fn a_trained_sorter_passes_its_bound_on_new_mail_at_most_once_in_twenty() {
    let draw = |seed| {
        let mut desk = Desk::new(seed);
        let Trained { model, .. } = train(&desk.examples(800), ANSWERS, 0.05);
        let choices = choices(&model, &desk.examples(2500));
        (share(&choices) > 0.05, choices.len() > 500)
    };
    let (passed, is_useful): (Vec<_>, Vec<_>) = (0..60).map(draw).unzip();
    assert!(share(&passed) <= 0.05, "{}", share(&passed));
    assert!(share(&is_useful) > 0.8, "{}", share(&is_useful));
}

#[test]
fn checks_notice_that_the_mail_has_changed_and_seldom_cry_wolf() {
    let first_alarm = |checks: &[bool], bound| {
        (1..=checks.len()).find(|seen| contradicts(&Vec::from_iter(checks[..*seen].iter().rev().copied()), bound))
    };
    let mut sure_desks = 0;
    for seed in 0..10 {
        let mut desk = Desk::new(seed);
        let Trained { model, measured } = train(&desk.examples(800), ANSWERS, 0.05);
        // One that is never sure makes no choice to check.
        if measured.choices == 0 {
            continue;
        }
        sure_desks += 1;
        assert_eq!(first_alarm(&choices(&model, &desk.examples(600)), 0.05), None);
        // The words of an answer now come in mail that needs a person.
        desk.topics[ANSWERS] = desk.topics[0].clone();
        assert!(first_alarm(&choices(&model, &desk.examples(600)), 0.05).is_some_and(|checks| checks < 80));
    }
    assert!(sure_desks >= 8, "{sure_desks}");

    let mut random = StdRng::seed_from_u64(2);
    let mut alarms = |rate, checks| {
        let draw = |_| first_alarm(&Vec::from_iter((0..checks).map(|_| random.random_bool(rate))), 0.02).is_some();
        share(&Vec::from_iter((0..200).map(draw)))
    };
    assert!(alarms(0.01, 200) < 0.05);
    assert!(alarms(0.2, 50) > 0.9);
}

#[test]
fn the_figures_of_the_manual_hold() {
    assert_eq!([0.02, 0.05].map(choices_needed), [149, 59]);
    let wrong_in = |wrong: usize, checks| Vec::from_iter((0..checks).map(|place| place >= checks - wrong));
    for (wrong, checks) in [(2, 2), (3, 10), (4, 22)] {
        assert!(contradicts(&wrong_in(wrong, checks), 0.02), "{wrong} in {checks}");
        assert!(!contradicts(&wrong_in(wrong, checks + 1), 0.02), "{wrong} in one more than {checks}");
    }
    assert!((bound::chance_of_at_most(2, 10, 0.5) - 56.0 / 1024.0).abs() < 1e-12);
}

#[test]
fn it_only_guesses_without_enough_distinct_current_examples_of_both_sorts() {
    let mut desk = Desk::new(3);
    let examples = desk.examples(800);
    let is_ever_sure = |examples: &[Example]| !choices(&train(examples, ANSWERS, 0.05).model, examples).is_empty();
    assert!(is_ever_sure(&examples));
    assert!(!is_ever_sure(&examples[..100]));
    assert!(!is_ever_sure(&Vec::from_iter(examples[..100].iter().cycle().take(2000).cloned())));
    assert!(!is_ever_sure(&Vec::from_iter(examples.iter().filter(|it| it.answer.is_some()).cloned())));
    assert!(!is_ever_sure(&Vec::from_iter(examples.iter().map(|it| Example { is_current: false, ..it.clone() }))));
}

#[test]
fn it_guesses_from_one_example_and_never_an_answer_that_has_none() {
    let example =
        |text, answer| Example { question: Question::new("", text), embedding: Vec::new(), answer, is_current: true };
    let ranking =
        |examples: &[Example], text| train(examples, 3, 0.02).model.sort(&Question::new("", text), &[]).ranking;
    let in_chinese = example("营业时间是几点", Some(0));
    let examples = [example("Wo bleibt mein Paket?", Some(2)), in_chinese, example("", None)];
    assert_eq!(ranking(&examples, "Paketverfolgung"), [2, 0]);
    assert_eq!(ranking(&examples, "请问营业时间"), [0, 2]);
    assert_eq!(ranking(&examples[..1], "?"), [2]);
    assert_eq!(ranking(&[], "Hello"), [0; 0]);
}

#[test]
fn the_same_examples_give_the_same_bytes_which_sort_the_same() {
    let examples = Desk::new(4).examples(800);
    let [first, second] = [(); 2].map(|()| train(&examples, ANSWERS, 0.05).model);
    let bytes = first.to_bytes().unwrap();
    assert_eq!(bytes, second.to_bytes().unwrap());
    let read = Model::from_bytes(&bytes).unwrap();
    assert!(examples.iter().all(|it| read.sort(&it.question, &[]) == first.sort(&it.question, &[])));
    assert!(Model::from_bytes(&bytes[..bytes.len() / 2]).is_err());
    // Stored weights are found by this hash.
    assert_eq!(crate::words::hash(*b"parcel"), 14_956_913_710_175_682_484);
}

#[test]
fn it_is_not_sure_of_two_questions_or_of_what_it_has_not_read_whole() {
    let mut desk = Desk::new(5);
    let Trained { model, .. } = train(&desk.examples(800), ANSWERS, 0.05);
    let is_sure = |text: &str| model.sort(&Question::new("", text), &[]).is_sure;
    let [first, second] = [desk.topics[0][..12].join(" "), desk.topics[1][..4].join(" ")];
    assert!(is_sure(&format!("{first} {second}?")));
    assert!(!is_sure(&format!("{first}? {second}?")));
    assert!(is_sure(&format!("{first} ").repeat(20)));
    assert!(!is_sure(&format!("{first} ").repeat(30)));
}

#[test]
fn an_embedding_tells_apart_what_words_cannot_and_without_one_it_is_not_sure() {
    let mut desk = Desk::new(6);
    let mut examples = desk.examples(600);
    for example in &mut examples {
        example.question = Question::new("", &desk.text(TOPICS));
        example.embedding = (0..=ANSWERS).map(|it| f32::from(it == example.answer.unwrap_or(ANSWERS))).collect();
    }
    let (taught, new) = examples.split_at(500);
    let Trained { model, .. } = train(taught, ANSWERS, 0.05);
    let sure = choices(&model, new);
    assert!(sure.len() > 30 && share(&sure) == 0.0, "{sure:?}");
    assert!(
        taught.iter().all(|it| !model.sort(&it.question, &[]).is_sure && !model.sort(&it.question, &[1.0]).is_sure)
    );
}

#[test]
fn near_duplicates_are_one_group() {
    let texts = [
        "My parcel 4471 has not come, and it was due on Monday. Where is it?",
        "How do I return a shelf?",
        "my parcel 98 has not come and it was due on Friday, where is it",
        "My parcel has come, and it is broken.",
    ];
    assert_eq!(duplicates::groups(&texts.map(|text| WordSet::of(&words(text)))), [0, 1, 0, 3]);
}

#[test]
fn courtesies_are_left_out_and_nothing_else_is() {
    let rows = [
        ("Question", "Hello,\n\nWhere is it?\n\nKind regards\nMira Lind\nExample Ltd, 1 High Street", "Where is it?"),
        ("Re: Frage", "Sehr geehrte Damen und Herren,\nwo ist es?\nMit freundlichen Grüßen\nK. Roß", "wo ist es?"),
        ("", "Hi there, where is it?\nThanks, Mira", "where is it?"),
        ("", "Hyvä asiakaspalvelu,\nMissä se on?\nYstävällisin terveisin,\nAino", "Missä se on?"),
        ("Order 12", "Where is\nit?\n\nMira", "Order 12\nWhere is it?"),
        (
            "",
            "Where is it?\nThanks\nMira\nPS: I also want my money back.",
            "Where is it? PS: I also want my money back.",
        ),
        (
            "",
            "Where is it?\nRegards\nMira\nThis mail is confidential.\nDelete it if it is not for you.",
            "Where is it?",
        ),
        ("", "Hello,\nThanks!\nWhere is it?", "Thanks! Where is it?"),
        ("", "Hi my card is lost. Help", "Hi my card is lost. Help"),
        ("", "Where is it?\nThanks for nothing", "Where is it? Thanks for nothing"),
        ("", "Where is it?\nI WILL CALL MY LAWYER.", "Where is it? I WILL CALL MY LAWYER."),
        ("Where is it?", "", "Where is it?"),
        ("", "Hello!", "Hello!"),
    ];
    for (subject, text, asked) in rows {
        assert_eq!(Question::new(subject, text).as_str(), asked);
    }
    let long_footer = format!("Where is it?\nRegards\n{}And is it insured?", "Example Ltd\n".repeat(900));
    assert!(Question::new("", &long_footer).is_cut());
}

#[test]
fn no_text_causes_a_panic() {
    let in_ascii = ["Hi", "Thanks", ",", "\n", "\r\n", " "];
    let pieces = [&in_ascii[..], &["é", "。", "？", "--", "İ", "ﬃ", "7", "\u{301}", ".", "؟"]].concat();
    let mut random = StdRng::seed_from_u64(8);
    let mut text =
        |most| String::from_iter((0..random.random_range(0..most)).map(|_| *pieces.choose(&mut random).unwrap()));
    let example = |place: usize| {
        let question = Question::new(&text(4), &text(if place.is_multiple_of(100) { 9000 } else { 12 }));
        assert_eq!(Question::from_stored(question.as_str()), question);
        Example { question, embedding: Vec::new(), answer: Some(place % 2), is_current: true }
    };
    train(&Vec::from_iter((0..3000).map(example)), 2, 0.02);
}

#[test]
fn an_edit_is_light_if_it_keeps_the_words_and_adds_few() {
    let saved = "You can return anything within 30 days, and we refund you when it arrives.";
    assert!(is_light_edit(saved, &format!("Hello Mira,\n\n{saved}\n\nBest wishes, Ana")));
    assert!(!is_light_edit(saved, "You cannot return a shelf that was cut to size."));
    let more = String::from_iter(('a'..='z').map(|letter| format!(" x{letter}")));
    assert!(!is_light_edit(saved, &format!("{saved}{more}")));
}
