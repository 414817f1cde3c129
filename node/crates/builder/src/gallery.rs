//! Rules to start from, after those of the cookbook. Whatever only the desk can say, such as who, is left to fill in.

use crate::{
    conditions::{Condition, Conditions},
    rule::Rule,
    spans::Span,
    steps::Step,
    triggers::When,
};

pub struct Example {
    pub title: &'static str,
    pub about: &'static str,
    when: &'static str,
    /// Its amount, its unit, and whether it is working time.
    span: (&'static str, &'static str, bool),
    priority: &'static str,
    /// Each a subject, a test and a value.
    conditions: &'static [(&'static str, &'static str, &'static str)],
    /// Each an action with its values.
    steps: &'static [(&'static str, &'static [(&'static str, &'static str)])],
}

const NEW: (&str, &str, &str) = ("new", "is", "");
const BY_A_PERSON: (&str, &str, &str) = ("person", "is", "");
const ACKNOWLEDGEMENT: &str = "Hello {customer name},\n\nThank you for writing. Your case is number {case number}.";
const WE_ARE_CLOSED: &str = "Thank you for writing. We are closed now, and are back at {next opening time}.";

const ON_MAIL: Example = Example {
    title: "",
    about: "",
    when: "mail.received",
    span: ("", "h", false),
    priority: "100",
    conditions: &[],
    steps: &[],
};

#[rustfmt::skip]
pub const EXAMPLES: &[Example] = &[
    Example {
        title: "Send a topic to one person",
        about: "Mail about invoices, say, gets a label and goes to whoever deals with them.",
        priority: "50",
        conditions: &[NEW, ("anywhere", "contains", "invoice")],
        steps: &[("label", &[("label", "invoices")]), ("assign", &[])],
        ..ON_MAIL
    },
    Example {
        title: "Share out new cases",
        about: "Each new case that nobody holds yet goes to the next colleague in turn.",
        priority: "150",
        conditions: &[NEW, BY_A_PERSON, ("holder", "nobody", "")],
        steps: &[("assign", &[("by", "turn")])],
        ..ON_MAIL
    },
    Example {
        title: "Acknowledge new cases",
        about: "Tells each customer once that their message has arrived.",
        priority: "200",
        conditions: &[NEW, BY_A_PERSON, ("replied", "is", "")],
        steps: &[("reply", &[("text", ACKNOWLEDGEMENT)])],
        ..ON_MAIL
    },
    Example {
        title: "Reply out of hours",
        about: "Tells whoever writes in the evening or on a holiday when you are back.",
        conditions: &[NEW, BY_A_PERSON, ("hours", "not-is", "")],
        steps: &[("reply", &[("text", WE_ARE_CLOSED)])],
        ..ON_MAIL
    },
    Example {
        title: "Answer common questions",
        about: "Sends the saved reply that a sorter is sure of, and leaves the rest to your team.",
        conditions: &[NEW, BY_A_PERSON, ("replied", "is", "")],
        steps: &[("answer", &[])],
        ..ON_MAIL
    },
    Example {
        title: "Set spam aside",
        about: "Puts what your provider marked as spam in quarantine, before any other rule sees it.",
        priority: "10",
        conditions: &[NEW, ("spam", "is", "")],
        steps: &[("quarantine", &[("text", "It is marked as spam.")])],
        ..ON_MAIL
    },
    Example {
        title: "Close newsletters",
        about: "Closes bulk mail, unless it looks like an invoice.",
        priority: "10",
        conditions: &[NEW, ("automated", "is", "list"), ("subject", "not-contains", "invoice, receipt")],
        steps: &[("close", &[]), ("stop", &[])],
        ..ON_MAIL
    },
    Example {
        title: "Leave legal mail to a person",
        about: "Labels it and gives it to a colleague, and no later rule replies.",
        priority: "10",
        conditions: &[("anywhere", "contains", "lawyer, lawsuit, solicitor")],
        steps: &[("label", &[("label", "legal")]), ("assign", &[]), ("stop", &[])],
        ..ON_MAIL
    },
    Example {
        title: "Move a topic to another mailbox",
        about: "Hands questions about money, say, to the mailbox of the team that answers them.",
        priority: "50",
        conditions: &[NEW, ("subject", "contains", "invoice, refund, payment")],
        steps: &[("route", &[])],
        ..ON_MAIL
    },
    Example {
        title: "Put key customers first",
        about: "Marks the new cases of gold customers, and gives them to one colleague.",
        priority: "50",
        conditions: &[NEW, BY_A_PERSON, ("tier", "is", "gold")],
        steps: &[("label", &[("label", "vip")]), ("assign", &[])],
        ..ON_MAIL
    },
    Example {
        title: "Escalate what is unanswered",
        about: "Gives a case to the lead when a customer has waited four working hours.",
        when: "unanswered",
        span: ("4", "h", true),
        steps: &[("label", &[("label", "overdue")]), ("assign", &[])],
        ..ON_MAIL
    },
    Example {
        title: "Warn before a target is missed",
        about: "Labels the case and writes a note, half a working hour beforehand.",
        when: "case.due",
        span: ("30", "m", false),
        steps: &[("label", &[("label", "due-soon")]), ("note", &[("text", "A target will soon be missed.")])],
        ..ON_MAIL
    },
    Example {
        title: "Nudge a silent customer",
        about: "Asks whether your answer helped, after three days without a word.",
        when: "silent",
        span: ("3", "d", false),
        steps: &[("reply", &[("text", "Did our answer help? If not, just write back.")])],
        ..ON_MAIL
    },
    Example {
        title: "Close after a silent week",
        about: "Closes a case when its customer has not written for seven days since your answer.",
        when: "silent",
        span: ("7", "d", false),
        steps: &[("close", &[])],
        ..ON_MAIL
    },
    Example {
        title: "Ignore a bare thank-you",
        about: "A closed case stays closed when its customer writes only “Thanks!”.",
        priority: "10",
        conditions: &[("thanks", "is", ""), ("new", "not-is", "")],
        steps: &[("stay-closed", &[])],
        ..ON_MAIL
    },
    Example {
        title: "Follow up a bad rating",
        about: "Labels the case, and leaves a task to find out what went wrong.",
        when: "case.rated",
        conditions: &[("score", "at-most", "2")],
        steps: &[("label", &[("label", "bad-rating")]), ("task", &[("text", "Ask the customer what went wrong")])],
        ..ON_MAIL
    },
    Example {
        title: "Point out a frequent writer",
        about: "Marks a customer’s third case in a month, since something may be going wrong for them.",
        conditions: &[NEW, BY_A_PERSON, ("recent-cases", "at-least", "3")],
        steps: &[("label", &[("label", "regular")])],
        ..ON_MAIL
    },
];

impl Example {
    pub fn rule(&self, mailboxes: Vec<String>) -> Rule {
        let (amount, unit, is_working_time) = self.span;
        let conditions =
            self.conditions.iter().filter_map(|(subject, test, value)| Condition::new(subject, test, value));
        Rule {
            name: self.title.into(),
            when: When::named(self.when),
            span: Span::new(amount, unit),
            is_working_time,
            priority: self.priority.into(),
            conditions: Conditions::all(conditions),
            steps: self.steps.iter().filter_map(|(action, values)| Step::new(action, values.iter().copied())).collect(),
            ..Rule::blank(mailboxes)
        }
    }

    /// How many conditions and steps its rule must have.
    #[cfg(test)]
    pub(crate) fn size(&self) -> (usize, usize) {
        (self.conditions.len(), self.steps.len())
    }
}
