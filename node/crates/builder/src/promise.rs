//! A promise as a form: one of the common claims, about the events that meet some conditions.

use crate::{
    Fault, Form, Source,
    conditions::{Condition, Conditions},
    rule::one_or_list,
    sentences, triggers, values,
};
use butler_ast::v2::Event;
use mailda_language::parser;
use serde_json::{Value, json};

/// What is promised. In its words and its formula, `{}` is the value that is chosen.
#[derive(Debug, PartialEq)]
pub struct Claim {
    pub key: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    words: &'static str,
    /// `never` or `always`.
    mode: &'static str,
    formula: &'static str,
    /// The title of its value, and the list that it is from.
    pub choice: Option<(&'static str, Source)>,
    /// The subjects of the conditions that it starts with.
    starts_with: &'static [&'static str],
}

const NEVER: Claim =
    Claim { key: "", title: "", about: "", words: "", mode: "never", formula: "", choice: None, starts_with: &[] };
const ALWAYS: Claim = Claim { mode: "always", ..NEVER };

pub const CLAIMS: &[Claim] = &[
    Claim {
        key: "never-by-itself",
        title: "Never answer by itself when…",
        about: "Mail about a lawyer, say, gets no reply that a person has not seen.",
        words: "no reply leaves by itself",
        formula: "any(outcome.replies, it.unattended)",
        starts_with: &["anywhere"],
        ..NEVER
    },
    Claim {
        key: "never-reply",
        title: "Never reply at all when…",
        about: "No rule even writes a reply to spam, say.",
        words: "no rule replies",
        formula: "length(outcome.replies) > 0",
        starts_with: &["spam"],
        ..NEVER
    },
    Claim {
        key: "one-reply",
        title: "Never reply twice",
        about: "However many rules can reply, a customer hears from only one of them.",
        words: "at most one rule replies",
        formula: "length(outcome.replies) > 1",
        ..NEVER
    },
    Claim {
        key: "holder",
        title: "Every new case gets a holder",
        about: "Somebody looks after each case, unless a rule has closed it, put it away or moved it.",
        words: "the case gets a holder, unless it is closed, put away or moved",
        formula: "outcome.assignee != null or outcome.state == \"closed\" or outcome.folder != \"inbox\" \
                  or outcome.mailbox != event.mailbox_address",
        starts_with: &["new", "person"],
        ..ALWAYS
    },
    Claim {
        key: "person",
        title: "Always goes to one person when…",
        about: "Invoices, say, end up with the same colleague, whatever the other rules do.",
        words: "the case ends up with {}",
        formula: "outcome.assignee == {}",
        choice: Some(("Colleague", Source::People)),
        starts_with: &["new", "anywhere"],
        ..ALWAYS
    },
    Claim {
        key: "label",
        title: "Always gets a label when…",
        about: "A complaint, say, can always be found under its label.",
        words: "the case has the label “{}”",
        formula: "outcome.labels contains {}",
        choice: Some(("Label", Source::Labels)),
        starts_with: &["anywhere"],
        ..ALWAYS
    },
    Claim {
        key: "stays",
        title: "Never close or put away when…",
        about: "A new case from a key customer, say, is not closed, archived or taken for spam.",
        words: "the case stays open in the inbox",
        formula: "outcome.state == \"closed\" or outcome.folder != \"inbox\"",
        starts_with: &["new", "domain"],
        ..NEVER
    },
    Claim {
        key: "approval",
        title: "Never call a service without approval",
        about: "No refund, say, is asked of your shop before a person has agreed.",
        words: "{} is not called without approval",
        formula: "any(outcome.calls, it.to == {} and not it.approved)",
        choice: Some(("Operation", Source::Operations)),
        ..NEVER
    },
    Claim {
        key: "no-failure",
        title: "No rule ever fails",
        about: "Whatever arrives, every rule that starts gets to its end.",
        words: "no rule fails or is refused",
        formula: "outcome.failed",
        ..NEVER
    },
];

#[derive(Clone, Debug, PartialEq)]
pub struct Promise {
    pub name: String,
    pub mailboxes: Vec<String>,
    pub claim: &'static Claim,
    pub value: String,
    pub event: Event,
    pub conditions: Conditions,
    /// Whether it must hold while colleagues are away too.
    pub covers_absences: bool,
}

impl Claim {
    /// A key that is unknown is taken for the first.
    pub fn named(key: &str) -> &'static Self {
        CLAIMS.iter().find(|claim| claim.key == key).unwrap_or(&CLAIMS[0])
    }

    fn formula_for(&self, value: &str) -> Result<String, String> {
        match self.choice {
            None => Ok(self.formula.into()),
            Some((title, _)) if value.trim().is_empty() => Err(format!("Choose the {}.", title.to_lowercase())),
            Some((_, Source::Labels)) => Ok(self.formula.replace("{}", &values::literal(&values::folded(value))?)),
            Some(_) => Ok(self.formula.replace("{}", &values::literal(value.trim())?)),
        }
    }

    /// The claim of a Promise document, with its value.
    fn of_document(document: &Value) -> Option<(&'static Self, String)> {
        CLAIMS.iter().find_map(|claim| {
            let written = document[claim.mode].as_str()?.trim();
            let value = match claim.formula.split_once("{}") {
                Some((before, after)) => {
                    values::of_literal(&parser::formula(written.strip_prefix(before)?.strip_suffix(after)?)?)?.concat()
                }
                None => String::new(),
            };
            (claim.formula_for(&value).ok()? == written).then_some((claim, value))
        })
    }
}

fn event_of(document: &Value) -> Option<Event> {
    document["event"].as_str().map_or(Some(Event::MailReceived), Event::named)
}

/// A formula may be written as a bare `true` or `false`.
fn formula_of(value: &Value) -> Option<String> {
    value.as_str().map(String::from).or(value.as_bool().map(|holds| holds.to_string()))
}

impl Promise {
    pub fn new(claim: &'static Claim, mailboxes: Vec<String>) -> Self {
        Self {
            name: String::new(),
            mailboxes,
            claim,
            value: String::new(),
            event: Event::MailReceived,
            conditions: Conditions::all(claim.starts_with.iter().filter_map(|it| Condition::new(it, "", ""))),
            covers_absences: false,
        }
    }

    pub fn of_form(form: &Form) -> Self {
        Self {
            name: form.text("name").into(),
            mailboxes: form.all("mailbox").into(),
            claim: Claim::named(form.text("claim")),
            value: form.text("value").into(),
            event: Event::named(form.text("when")).unwrap_or(Event::MailReceived),
            conditions: Conditions::of_form(form, "if"),
            covers_absences: form.has("absences"),
        }
    }

    pub fn to_form(&self) -> Form {
        let mut form = Form::default();
        form.add("name", &self.name);
        form.add_all("mailbox", &self.mailboxes);
        form.add("claim", self.claim.key);
        form.add("value", &self.value);
        form.add("when", self.event.as_str());
        self.conditions.add_to(&mut form, "if");
        form.tick("absences", self.covers_absences);
        form
    }

    /// The keys of its document, beside those that every document has.
    pub fn to_keys(&self) -> Result<Value, Vec<Fault>> {
        let mut faults = Vec::new();
        if self.mailboxes.is_empty() {
            faults.push(Fault::new("mailbox", "Tick at least one mailbox."));
        }
        let mut keys = json!({"mailbox": one_or_list(&self.mailboxes), "event": self.event.as_str()});
        if let Some(formula) = self.conditions.formula(self.event, "if", &mut faults) {
            keys["when"] = formula.into();
        }
        match self.claim.formula_for(&self.value) {
            Ok(formula) => keys[self.claim.mode] = formula.into(),
            Err(words) => faults.push(Fault::new("value", words)),
        }
        if self.covers_absences {
            keys["absences"] = true.into();
        }
        if faults.is_empty() { Ok(keys) } else { Err(faults) }
    }

    /// `None` if it claims something that no form offers.
    pub fn of_document(document: &Value) -> Option<Self> {
        let (claim, value) = Claim::of_document(document)?;
        let mailboxes =
            document["mailbox"].as_array().map_or(std::slice::from_ref(&document["mailbox"]), Vec::as_slice);
        Some(Self {
            name: document["metadata"]["name"].as_str()?.into(),
            mailboxes: mailboxes.iter().filter_map(Value::as_str).map(String::from).collect(),
            claim,
            value,
            event: event_of(document)?,
            conditions: Conditions::of_formula(formula_of(&document["when"]).as_deref())?,
            covers_absences: document["absences"] == true,
        })
    }
}

/// Any Promise document as one sentence.
pub fn in_words(document: &Value) -> String {
    let event = triggers::event_in_words(event_of(document).unwrap_or(Event::MailReceived));
    let when = formula_of(&document["when"]).map(|when| format!(" and {}", sentences::formula(&when)));
    let claim = match (Claim::of_document(document), formula_of(&document["never"])) {
        (Some((claim, value)), _) => claim.words.replace("{}", &value),
        (None, Some(never)) => format!("it is never so that {}", sentences::formula(&never)),
        (None, None) => sentences::formula(&formula_of(&document["always"]).unwrap_or_default()),
    };
    format!("Whenever {event}{}, {claim}.", when.unwrap_or_default())
}
