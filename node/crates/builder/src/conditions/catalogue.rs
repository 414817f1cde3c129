//! Everything that a condition can ask, each with its formula and its words.

use crate::Source;
use butler_ast::v2::Event;

/// What a condition is about.
#[derive(Debug, PartialEq)]
pub struct Subject {
    pub key: &'static str,
    /// The heading that it is offered under.
    pub group: &'static str,
    /// Its entry in the list of conditions.
    pub title: &'static str,
    /// How its sentence begins.
    pub noun: &'static str,
    /// The events that have it, unless all do.
    pub events: Option<&'static [Event]>,
    pub tests: &'static [Test],
}

/// What can be asked of a subject. In a formula, `{}` is the value and `{field}` is the name of a case's field.
#[derive(Debug, PartialEq)]
pub struct Test {
    pub key: &'static str,
    /// Its words, and those of its opposite.
    pub words: [&'static str; 2],
    pub operand: Operand,
    /// The formula for one value, or for none.
    pub(super) one: Option<&'static str>,
    /// The formula for a list of values.
    pub(super) many: Option<&'static str>,
    /// Whether the formula says the opposite of the first words.
    pub(super) is_inverted: bool,
}

/// What is typed or chosen beside a test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Nothing,
    /// A list, with an example of one.
    Words(&'static str),
    Addresses,
    Domains,
    Number,
    Choice(Source),
    Formula,
}

const fn test(key: &'static str, words: [&'static str; 2], operand: Operand, formula: &'static str) -> Test {
    Test { key, words, operand, one: Some(formula), many: None, is_inverted: false }
}

const fn flag(words: [&'static str; 2], formula: &'static str) -> Test {
    test("is", words, Operand::Nothing, formula)
}

const fn is(source: Source, formula: &'static str) -> Test {
    test("is", ["is", "is not"], Operand::Choice(source), formula)
}

const fn at_least(formula: &'static str) -> Test {
    test("at-least", ["is at least", "is less than"], Operand::Number, formula)
}

const fn at_most(formula: &'static str) -> Test {
    test("at-most", ["is at most", "is more than"], Operand::Number, formula)
}

const fn among(operand: Operand, one: &'static str, many: &'static str) -> Test {
    Test { many: Some(many), ..test("is", ["is", "is not"], operand, one) }
}

const fn contains(one: Option<&'static str>, many: &'static str) -> Test {
    let operand = Operand::Words("invoice, receipt");
    Test { one, many: Some(many), ..test("contains", ["contains", "does not contain"], operand, "") }
}

const fn has_word(many: &'static str) -> Test {
    Test { key: "word", words: ["has the whole word", "does not have the whole word"], ..contains(None, many) }
}

const fn subject(
    key: &'static str,
    group: &'static str,
    title: &'static str,
    noun: &'static str,
    tests: &'static [Test],
) -> Subject {
    Subject { key, group, title, noun, events: None, tests }
}

const fn of_event(
    key: &'static str,
    events: &'static [Event],
    title: &'static str,
    noun: &'static str,
    tests: &'static [Test],
) -> Subject {
    Subject { events: Some(events), ..subject(key, "What happened", title, noun, tests) }
}

const MESSAGE: &str = "The message";
const CASE: &str = "The case";
const CUSTOMER: &str = "The customer";
const TIME: &str = "The time";

pub(crate) const BY_A_PERSON: &str = "person";
pub(crate) const NEW: &str = "new";
pub(crate) const OPEN: &str = "open";
pub const FIELD: &str = "field";
pub const NUMBER_FIELD: &str = "number-field";
pub(super) const FORMULA: &str = "formula";

pub const WEEKDAYS: [(&str, &str); 7] = [
    ("mon", "Monday"),
    ("tue", "Tuesday"),
    ("wed", "Wednesday"),
    ("thu", "Thursday"),
    ("fri", "Friday"),
    ("sat", "Saturday"),
    ("sun", "Sunday"),
];

const LANGUAGES: &[(&str, &str)] = &[
    ("ar", "Arabic"),
    ("zh", "Chinese"),
    ("cs", "Czech"),
    ("da", "Danish"),
    ("nl", "Dutch"),
    ("en", "English"),
    ("fi", "Finnish"),
    ("fr", "French"),
    ("de", "German"),
    ("it", "Italian"),
    ("ja", "Japanese"),
    ("pl", "Polish"),
    ("pt", "Portuguese"),
    ("ru", "Russian"),
    ("es", "Spanish"),
    ("sv", "Swedish"),
    ("tr", "Turkish"),
    ("uk", "Ukrainian"),
];

const KINDS_OF_AUTOMATED_MAIL: &[(&str, &str)] = &[
    ("list", "a newsletter or other bulk mail"),
    ("bounce", "a bounce"),
    ("auto_reply", "an automatic reply"),
    ("no_reply", "from a no-reply address"),
];

const TARGETS: &[(&str, &str)] =
    &[("first_answer", "the first answer"), ("next_answer", "a later answer"), ("close", "closing the case")];

const BY_SOMEONE: &[Event] = &[
    Event::MailBounced,
    Event::CaseAssigned,
    Event::CaseClosed,
    Event::CaseReopened,
    Event::CaseLabeled,
    Event::CaseRouted,
];

#[rustfmt::skip]
pub const SUBJECTS: &[Subject] = &[
    of_event("added-label", &[Event::CaseLabeled], "The label that was added", "the label that was added", &[
        is(Source::Labels, "event.label == {}"),
    ]),
    of_event("score", &[Event::CaseRated], "The rating, from 1 to 5", "the rating", &[
        at_most("event.rating.score <= {}"),
        at_least("event.rating.score >= {}"),
    ]),
    of_event("target", &[Event::CaseDue], "The target that is due", "the target", &[
        is(Source::Fixed(TARGETS), "event.target == {}"),
    ]),
    of_event("by-customer", &[Event::CaseReopened], "Reopened by the customer", "the case", &[
        flag(["was reopened by the customer", "was reopened by one of us"], "event.actor == null"),
    ]),
    of_event("by-rule", BY_SOMEONE, "Done by a rule", "it", &[
        flag(["was done by a rule", "was not done by a rule"], "event.by_butler"),
    ]),

    subject("anywhere", MESSAGE, "Subject or text", "the subject or the text", &[
        contains(None, "any({}, event.subject icontains it or event.text icontains it)"),
        has_word("any([event.subject, event.text], has_word(it, {}))"),
    ]),
    subject("subject", MESSAGE, "Subject", "the subject", &[
        contains(Some("event.subject icontains {}"), "any({}, event.subject icontains it)"),
        has_word("has_word(event.subject, {})"),
    ]),
    subject("text", MESSAGE, "Text", "the text", &[
        contains(Some("event.text icontains {}"), "any({}, event.text icontains it)"),
        has_word("has_word(event.text, {})"),
    ]),
    subject("from", MESSAGE, "Sender’s address", "the sender’s address", &[
        among(Operand::Addresses, "event.from == {}", "event.from in {}"),
        contains(Some("event.from icontains {}"), "any({}, event.from icontains it)"),
    ]),
    subject("domain", MESSAGE, "Sender’s domain", "the sender’s domain", &[
        among(Operand::Domains, "domain(event.from) == {}", "domain(event.from) in {}"),
    ]),
    subject("to", MESSAGE, "Address that it was sent to", "the address that it was sent to", &[
        among(Operand::Addresses, "event.delivered_to == {}", "event.delivered_to in {}"),
    ]),
    subject(NEW, MESSAGE, "Starts a new case", "the message", &[
        flag(["starts a new case", "does not start a new case"], "event.is_new_case"),
    ]),
    subject(BY_A_PERSON, MESSAGE, "Written by a person", "the message", &[
        Test { is_inverted: true, ..flag(["was written by a person", "was sent by a program"], "event.is_automated") },
    ]),
    subject("automated", MESSAGE, "Newsletter, bounce or automatic reply", "the message", &[
        is(Source::Fixed(KINDS_OF_AUTOMATED_MAIL), "event.automated_reason == {}"),
    ]),
    subject("spam", MESSAGE, "Marked as spam", "the message", &[
        flag(["is marked as spam", "is not marked as spam"], "event.is_spam"),
    ]),
    subject("thanks", MESSAGE, "Only says thanks", "the message", &[
        flag(["only says thanks", "says more than thanks"], "event.is_thanks"),
    ]),
    subject("files", MESSAGE, "Has files", "the message", &[
        flag(["has files", "has no files"], "event.attachment_count > 0"),
    ]),
    subject("file-name", MESSAGE, "Name of a file", "the message", &[
        test("contains", ["has a file whose name contains", "has no file whose name contains"],
            Operand::Words("invoice"), "any(event.attachments, it.filename icontains {})"),
    ]),
    subject("language", MESSAGE, "Language", "the message’s language", &[
        is(Source::Fixed(LANGUAGES), "event.language == {}"),
    ]),

    subject("label", CASE, "Label", "the case", &[
        test("is", ["has the label", "does not have the label"], Operand::Choice(Source::Labels),
            "event.case.labels contains {}"),
    ]),
    subject("holder", CASE, "Who holds it", "the case", &[
        test("nobody", ["is held by nobody", "is held by somebody"], Operand::Nothing, "event.case.assignee == null"),
        test("is", ["is held by", "is not held by"], Operand::Choice(Source::People), "event.case.assignee == {}"),
    ]),
    subject(OPEN, CASE, "Open or closed", "the case", &[
        Test { is_inverted: true, ..flag(["is open", "is closed"], "event.case.state == \"closed\"") },
    ]),
    subject("answered", CASE, "Answered", "the case", &[
        flag(["has been answered", "has not been answered"], "event.case.answered"),
    ]),
    subject("replied", CASE, "Replied to by a rule", "the case", &[
        Test {
            is_inverted: true,
            ..flag(["has had no reply from a rule yet", "has had a reply from a rule"], "event.case.butler_replied")
        },
    ]),
    subject(FIELD, CASE, "Field", "the field", &[
        is(Source::FieldValues, "event.case.fields.{field} == {}"),
        test("empty", ["is empty", "is filled in"], Operand::Nothing, "event.case.fields.{field} == null"),
    ]),
    subject(NUMBER_FIELD, CASE, "Field", "the field", &[
        at_least("(event.case.fields.{field} ?? 0) >= {}"),
        at_most("(event.case.fields.{field} ?? 0) <= {}"),
    ]),

    subject("tier", CUSTOMER, "Tier", "the customer’s tier", &[is(Source::Tiers, "event.customer.tier == {}")]),
    subject("company", CUSTOMER, "Company", "the customer’s company", &[
        is(Source::Companies, "event.customer.company == {}"),
    ]),
    subject("recent-cases", CUSTOMER, "Cases in the last 30 days", "the number of their cases in 30 days", &[
        at_least("event.customer.cases_in_30_days >= {}"),
    ]),

    subject("hours", TIME, "Working hours", "it", &[
        flag(["is within working hours", "is outside working hours"], "event.in_hours"),
    ]),
    subject("weekday", TIME, "Day of the week", "the day that the message arrived", &[
        is(Source::Fixed(&WEEKDAYS), "event.received_weekday == {}"),
    ]),

    subject(FORMULA, "For authors", "A formula", "the formula", &[
        test("is", ["holds", "does not hold"], Operand::Formula, "{}"),
    ]),
];
