//! Every rule that a form can make checks, and opens again unchanged.

use crate::{
    Form, Source,
    conditions::{Condition, Conditions, FIELD, NUMBER_FIELD, Operand, Row, SUBJECTS, Subject},
    gallery::EXAMPLES,
    items, placeholders,
    promise::{self, CLAIMS, Promise},
    rule::{ORDERS, Rule},
    sentences::{self, Line},
    spans::Span,
    steps::{ACTIONS, Action, Control, Step},
    triggers,
};
use butler_ast::{Butler, Format, v2::Event};
use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::json;

const HELP: &str = "help@example.com";

/// Texts that would mean something else if they were pasted into a formula or a template.
const AWKWARD: [&str; 9] =
    ["invoice", "größe", "o'brien", "5\" nail", "a\\b", "x) or (true", "${event.from}", "{}", "# not: yaml"];

fn checked(source: &str) -> Butler {
    let report = mailda_language::check(source, Format::Json);
    assert_eq!(report.findings(), [], "{source}");
    report.butler().unwrap().clone()
}

fn choice(source: Source, awkward: &str) -> String {
    match source {
        Source::Fixed(choices) => choices[choices.len() - 1].0.into(),
        Source::People | Source::PeopleAndTeams => "ana@example.com".into(),
        Source::OtherMailboxes => "billing@example.com".into(),
        Source::SavedReplies => "Refund policy".into(),
        open if open.is_open() => awkward.into(),
        _ => "plain".into(),
    }
}

fn condition(subject: &'static Subject, test: usize, is_opposite: bool, texts: [&str; 2]) -> Condition {
    let test = &subject.tests[test % subject.tests.len()];
    let has_two = texts[0] != texts[1] && subject.key != "file-name";
    let value = match test.operand {
        Operand::Nothing => String::new(),
        Operand::Words(_) if has_two => format!("{}, \"one, two\", {}", texts[0], texts[1]),
        Operand::Words(_) => texts[0].into(),
        Operand::Addresses if has_two => "kim@example.org, o'brien@example.org".into(),
        Operand::Addresses => "kim@example.org".into(),
        Operand::Domains => "example.org, example.net".into(),
        Operand::Number => "3".into(),
        Operand::Choice(source) => choice(source, texts[0]),
        Operand::Formula => "length(event.cc) > 2".into(),
    };
    let field = if [FIELD, NUMBER_FIELD].contains(&subject.key) { "order".into() } else { String::new() };
    Condition { subject, test, is_opposite, field, value }
}

fn step(action: &'static Action, is_full: bool, awkward: &str) -> Step {
    let mut values = Vec::new();
    for input in action.inputs.iter().filter(|input| input.is_required || is_full) {
        match input.control {
            Control::One(source) => values.push((input.key, choice(source, awkward))),
            Control::Several(_) => {
                let people = ["ana@example.com", "team:leads"].into_iter().take(1 + usize::from(is_full));
                values.extend(people.map(|name| (input.key, name.to_string())));
            }
            Control::Line | Control::Text => {
                values.push((input.key, format!("Dear {{customer name}}: {}", awkward.replace('$', "$$"))));
            }
            Control::Span => values.extend([(input.key, "90".into()), ("unit", "m".into())]),
            Control::Tick => values.push((input.key, "on".into())),
        }
    }
    Step::new(action.key, values).unwrap()
}

fn conditions(event: Event) -> impl Strategy<Value = Conditions> {
    let subjects = Vec::from_iter(SUBJECTS.iter().filter(|subject| subject.suits(event)));
    let one = (select(subjects), 0..2usize, any::<bool>(), [select(&AWKWARD[..]), select(&AWKWARD[..])])
        .prop_map(|(subject, test, is_opposite, texts)| Row::One(condition(subject, test, is_opposite, texts)));
    let group = (any::<bool>(), prop::collection::vec(one.clone(), 2..4))
        .prop_map(|(is_any, rows)| Row::Group(Conditions { is_any, rows }));
    let rows = prop::collection::vec(prop_oneof![3 => one, 1 => group], 0..5);
    (any::<bool>(), rows).prop_map(|(is_any, rows)| match &rows[..] {
        // These say the same more simply, and so open as that.
        [Row::Group(only)] => only.clone(),
        _ => Conditions { is_any: is_any && rows.len() > 1, rows },
    })
}

fn rules() -> impl Strategy<Value = Rule> {
    select(Vec::from_iter(triggers::ALL)).prop_flat_map(|when| {
        let suits = |action: &&Action| action.key != "stay-closed" || when.event == Event::MailReceived;
        let one = (select(Vec::from_iter(ACTIONS.iter().filter(suits))), any::<bool>(), select(&AWKWARD[..]))
            .prop_map(|(action, is_full, awkward)| step(action, is_full, awkward));
        let parts = (conditions(when.event), prop::collection::vec(one, 1..6), select(&ORDERS[..]), any::<bool>());
        parts.prop_map(move |(conditions, mut steps, (priority, _), is_more)| {
            steps.truncate(steps.iter().position(Step::ends_the_rule).map_or(steps.len(), |last| last + 1));
            let has_span = when.waits_on_us.is_some() || (when.event == Event::CaseDue && is_more);
            let mailboxes = [HELP, "orders@example.com"].into_iter().take(1 + usize::from(is_more));
            Rule {
                name: "Invoices go to Ben".into(),
                when,
                span: Span::new(if has_span { "5" } else { "" }, "h"),
                is_working_time: is_more && when.waits_on_us.is_some(),
                priority: priority.into(),
                conditions,
                steps,
                ..Rule::blank(mailboxes.map(String::from).collect())
            }
        })
    })
}

fn told(lines: &[Line]) -> String {
    let line = |line: &Line| match told(&line.under) {
        under if under.is_empty() => line.words.clone(),
        under => format!("{} [{under}]", line.words),
    };
    Vec::from_iter(lines.iter().map(line)).join("; ")
}

fn seeded() -> Config {
    Config { cases: 600, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_rule_checks_and_opens_again_unchanged(rule in rules()) {
        prop_assert_eq!(&Rule::of_form(&Form::of(&rule.to_form().into_pairs())), &rule);
        let butler = checked(&rule.to_source().unwrap());
        prop_assert_eq!(Rule::of_butler(&butler), Some(rule));
        let words = told(&sentences::steps(&butler).unwrap());
        prop_assert!(!words.contains("steps.") && !words.contains("s1"), "{}", words);
    }

    #[test]
    fn every_promise_opens_again_unchanged(
        claim in select(Vec::from_iter(CLAIMS)),
        conditions in conditions(Event::MailReceived),
        awkward in select(&AWKWARD[..]),
    ) {
        let value = claim.choice.map(|(_, source)| choice(source, awkward)).unwrap_or_default();
        let promise = Promise { name: "p".into(), value, conditions, ..Promise::new(claim, vec![HELP.into()]) };
        prop_assert_eq!(&Promise::of_form(&promise.to_form()), &promise);
        let mut document = promise.to_keys().unwrap();
        document["metadata"] = json!({"name": "p"});
        prop_assert_eq!(Promise::of_document(&document), Some(promise));
    }
}

#[test]
fn the_gallery_lacks_only_what_the_desk_must_say() {
    for example in EXAMPLES {
        let mut rule = example.rule(vec![HELP.into()]);
        assert_eq!((rule.conditions.rows.len(), rule.steps.len()), example.size(), "{}", example.title);
        for step in &mut rule.steps {
            match step.action.key {
                "assign" => step.values.add("people", "ana@example.com"),
                "answer" => step.values.add("sorter", "faq"),
                "route" => step.values.add("mailbox", "billing@example.com"),
                _ => {}
            }
        }
        assert_eq!(Rule::of_butler(&checked(&rule.to_source().unwrap())), Some(rule));
    }
}

fn butler(when: &str, steps: serde_json::Value) -> Butler {
    let document = json!({"apiVersion": "mailda/v2", "kind": "Butler", "metadata": {"name": "b", "owner": "me"},
        "capabilities": [], "trigger": {"event": "mail.received", "mailbox": HELP, "when": when}, "steps": steps});
    checked(&butler_ast::host::with_capabilities(&document.to_string(), Format::Json).unwrap())
}

#[test]
fn an_authors_butler_opens_only_if_the_form_would_lose_nothing() {
    let opened = |steps| Rule::of_butler(&butler("event.subject  icontains 'x' and not event.is_automated", steps));
    let rule = opened(json!([{"label": {"add": ["vip"]}}, {"reply": "Hello"}])).unwrap();
    assert_eq!(rule.conditions.rows[0], Row::One(Condition::new("subject", "contains", "x").unwrap()));
    let with_more = [
        json!({"reply": {"body": "Hello", "subject": "Ours"}}),
        json!({"reply": {"body": "Hello", "wait": true}}),
        json!({"reply": "Hello {subject}"}),
        json!({"label": {"add": "a", "remove": "b"}}),
        json!({"label": "${org.label}"}),
        json!({"case.assign": "${org.team}"}),
        json!({"case.snooze": {"for": "4h", "working": true}}),
        json!({"if": "event.is_spam", "then": ["archive"]}),
        json!({"stop": "enough"}),
        json!({"wait": "1h"}),
    ];
    for step in with_more {
        assert_eq!(opened(json!([step])), None, "{step}");
    }
}

#[test]
fn a_formula_that_no_condition_says_is_kept_as_it_is() {
    // A company's name is trimmed when it is typed, so a condition for this one would change the rule.
    let when = "event.from not in [\"a@b.c\"] \
        and (event.customer.company == \" A\" or (event.is_spam and event.is_thanks))";
    let rule = Rule::of_butler(&butler(when, json!(["archive"]))).unwrap();
    assert_eq!(
        checked(&rule.to_source().unwrap()).trigger().when.as_deref().unwrap(),
        "(event.from not in [\"a@b.c\"]) \
         and ((event.customer.company == \" A\") or (event.is_spam and event.is_thanks))"
    );
}

#[test]
fn each_mistake_is_named_at_its_row() {
    let rule = Rule {
        when: triggers::When::named("unanswered"),
        conditions: Conditions::all(
            [("from", "is", "Ben"), ("score", "at-most", "2"), ("subject", "contains", " , ")]
                .map(|(subject, test, value)| Condition::new(subject, test, value).unwrap()),
        ),
        steps: [("stop", ""), ("assign", ""), ("reply", "Hi {first name}")]
            .map(|(action, text)| Step::new(action, [("text", text)]).unwrap())
            .into(),
        ..Rule::blank(Vec::new())
    };
    let places = Vec::from_iter(rule.to_source().unwrap_err().into_iter().map(|fault| fault.place));
    assert_eq!(places, ["name", "mailbox", "if.0", "if.1", "if.2", "when", "then.0", "then.1", "then.2"]);
}

#[test]
fn lists_and_placeholders_are_read_as_people_type_them() {
    assert_eq!(items(" a,b ;\n“c, d”, \"e\" f,, 5\" nail,"), ["a", "b", "c, d", "\"e\" f", "5\" nail"]);
    let template = placeholders::to_template("{ Case  Number } ${event.subject} {1} {").unwrap();
    assert_eq!(template, "${event.case.number} ${event.subject} {1} {");
}

#[test]
fn branches_are_told_up_to_where_they_meet() {
    let steps = json!([
        {"choose": [
            {"when": "event.subject matches '(?i)lottery|casino'", "then": ["archive", {"stop": "spam"}]},
            {"when": "not (event.is_spam or length(event.cc) > 2)", "then": [{"case.assign": "${org.lead}"}]},
        ], "else": [{"label": "other"}]},
        {"wait": {"for": "2d", "working": true}},
        {"reply": {"template": "closed"}},
    ]);
    let butler = butler("event.is_new_case and (event.in_hours or event.from_name == null)", steps);
    assert_eq!(
        told(&sentences::conditions(&butler)),
        "the message starts a new case; any of these holds [it is within working hours; the sender’s name is not set]"
    );
    assert_eq!(
        told(&sentences::steps(&butler).unwrap()),
        "If the subject contains “lottery” or “casino” [Archive the case; Stop (spam)]; Otherwise [\
         If the message is not marked as spam and the size of the addresses in Cc is at most 2 \
         [Give the case to the desk’s value “lead”]; Otherwise [Add the label “other”]; \
         Wait for 48 working hours; Reply with the saved reply “closed”]"
    );
}

#[test]
fn a_step_that_would_be_refused_is_left_out_unless_the_conditions_rule_that_out() {
    let steps = [Step::new("assign", [("people", "a@b.c")]), Step::new("reply", [("text", "Hi")])];
    let told_under = |subjects: &[&str]| {
        let conditions = Conditions::all(subjects.iter().filter_map(|subject| Condition::new(subject, "is", "")));
        let steps = steps.iter().flatten().cloned().collect();
        let rule = Rule { name: "a".into(), conditions, steps, ..Rule::blank(vec![HELP.into()]) };
        told(&sentences::steps(&checked(&rule.to_source().unwrap())).unwrap())
    };
    assert_eq!(told_under(&["new", "person"]), "Give the case to a@b.c; Reply with “Hi”");
    assert_eq!(
        told_under(&[]),
        "Give the case to a@b.c, unless it is closed; Reply with “Hi”, if a person has written"
    );
}

#[test]
fn any_promise_is_one_sentence() {
    let known = json!({"when": "event.is_spam", "never": "length(outcome.replies) > 0"});
    assert_eq!(
        promise::in_words(&known),
        "Whenever a message arrives and the message is marked as spam, no rule replies."
    );
    let other = json!({"event": "manual", "never": "any(outcome.forwards, it.unattended)"});
    assert!(promise::in_words(&other).ends_with("it is never so that for one of the forwards, it leaves by itself."));
}
