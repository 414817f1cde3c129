//! A rule: "when", "if" and "then", which is stored as an ordinary Butler in JSON.

use crate::{
    Fault, Form,
    conditions::{BY_A_PERSON, Conditions, NEW, OPEN},
    spans::Span,
    steps::{self, Known, Step},
    triggers::When,
};
use budgets::{CONSOLE_MAX_FORM_ROWS, DOCUMENT_MAX_NAME_CHARS};
use butler_ast::{
    Butler, Format, host,
    v2::{Dialect, Event},
};
use serde::Serialize;
use serde_json::{Value, json};

pub const USUAL_PRIORITY: &str = "100";
const OWNER: &str = "console";

/// The priorities that a form offers.
pub const ORDERS: [(&str, &str); 5] =
    [("10", "First"), ("50", "Early"), (USUAL_PRIORITY, "With the others"), ("150", "Late"), ("200", "Last")];

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub name: String,
    pub mailboxes: Vec<String>,
    pub when: &'static When,
    /// How long a silence lasts, or how long before a target the rule starts.
    pub span: Span,
    /// Whether only working hours count in a silence.
    pub is_working_time: bool,
    pub priority: String,
    pub conditions: Conditions,
    pub steps: Vec<Step>,
    /// These two come from a Butler that an author wrote, and are kept as they are.
    pub owner: String,
    pub accepted: Vec<String>,
}

/// In the order that a reader expects, which a JSON value would not keep.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    api_version: &'static str,
    kind: &'static str,
    metadata: Value,
    capabilities: [(); 0],
    trigger: Value,
    steps: Vec<Value>,
}

impl Rule {
    pub fn blank(mailboxes: Vec<String>) -> Self {
        Self {
            name: String::new(),
            mailboxes,
            when: When::named(""),
            span: Span::new("", "h"),
            is_working_time: false,
            priority: USUAL_PRIORITY.into(),
            conditions: Conditions::default(),
            steps: Vec::new(),
            owner: OWNER.into(),
            accepted: Vec::new(),
        }
    }

    pub fn of_form(form: &Form) -> Self {
        let step = |place: &String| Step::of_form(form, form.text(&format!("{place}.action")), place);
        let steps = form.rows("then", "action").iter().filter_map(step).collect();
        Self {
            name: form.text("name").into(),
            mailboxes: form.all("mailbox").into(),
            when: When::named(form.text("when")),
            span: Span::new(form.text("amount"), form.all("unit").first().map_or("h", String::as_str)),
            is_working_time: form.has("working"),
            priority: form.text("priority").into(),
            conditions: Conditions::of_form(form, "if"),
            steps,
            owner: form.text("owner").into(),
            accepted: form.all("accepted").into(),
        }
    }

    pub fn to_form(&self) -> Form {
        let mut form = Form::default();
        form.add("name", &self.name);
        form.add_all("mailbox", &self.mailboxes);
        form.add("when", self.when.key);
        form.add("amount", &self.span.amount);
        form.add("unit", &self.span.unit);
        form.tick("working", self.is_working_time);
        form.add("priority", &self.priority);
        self.conditions.add_to(&mut form, "if");
        self.steps.iter().enumerate().for_each(|(number, step)| step.add_to(&mut form, &format!("then.{number}")));
        form.add("owner", &self.owner);
        form.add_all("accepted", &self.accepted);
        form
    }

    /// Does what a button says, such as `add` with `then:close`, or `remove` or `up` with `then.2`.
    pub fn rearrange(&mut self, verb: &str, object: &str) {
        let Some(rest) = object.strip_prefix("then") else { return self.conditions.rearrange(verb, object) };
        let number = rest.trim_start_matches('.').parse().ok().filter(|number| *number < self.steps.len());
        match (verb, number) {
            ("add", _) => {
                // Nothing can follow a step that ends the rule.
                let end = self.steps.iter().position(Step::ends_the_rule).unwrap_or(self.steps.len());
                self.steps.splice(end..end, Step::new::<&str>(rest.trim_start_matches(':'), []));
            }
            ("remove", Some(number)) => _ = self.steps.remove(number),
            ("up", Some(number @ 1..)) => self.steps.swap(number - 1, number),
            _ => {}
        }
    }

    fn trigger(&self, faults: &mut Vec<Fault>) -> Value {
        let event = self.when.event;
        let mut trigger = json!({"event": event.as_str(), "mailbox": one_or_list(&self.mailboxes)});
        if let Some(formula) = self.conditions.formula(event, "if", faults) {
            trigger["when"] = formula.into();
        }
        match self.priority.parse::<u32>() {
            Ok(_) if self.priority == USUAL_PRIORITY => {}
            Ok(priority) => trigger["priority"] = priority.into(),
            Err(_) => faults.push(Fault::new("priority", "Choose when it takes its turn.")),
        }
        let has_span = matches!(event, Event::CaseIdle | Event::CaseDue);
        match (if has_span { self.span.written() } else { Ok(None) }, self.when.waits_on_us) {
            (Err(words), _) => faults.push(Fault::new("when", words)),
            (Ok(None), Some(_)) => faults.push(Fault::new("when", "Say for how long.")),
            (Ok(Some(_)), Some(_)) if self.is_working_time && self.span.unit == "d" => {
                faults.push(Fault::new("when", "Working time is counted in hours, such as 8 for a day."));
            }
            (Ok(Some(span)), Some(waits_on_us)) => {
                trigger["for"] = span.into();
                trigger["waitingOn"] = if waits_on_us { "us" } else { "them" }.into();
                if self.is_working_time {
                    trigger["working"] = true.into();
                }
            }
            (Ok(Some(span)), None) => trigger["before"] = span.into(),
            (Ok(None), None) => {}
        }
        trigger
    }

    fn written_steps(&self, faults: &mut Vec<Fault>) -> Vec<Value> {
        let require = |subjects: &[&str]| self.when.event == Event::MailReceived && self.conditions.require(subjects);
        let known = Known { is_by_a_person: require(&[BY_A_PERSON]), is_open: require(&[NEW, OPEN]) };
        let mut written = Vec::new();
        for (number, step) in self.steps.iter().enumerate() {
            let steps = match step.written(&known) {
                Ok(_) if step.ends_the_rule() && number + 1 < self.steps.len() => {
                    Err("This ends the rule, so it must be the last step.".into())
                }
                Ok(_) if step.action.key == "stay-closed" && self.when.event != Event::MailReceived => {
                    Err("This works only when a message arrives.".into())
                }
                steps => steps,
            };
            written.extend(steps.map_err(|words| faults.push(Fault::new(format!("then.{number}"), words))).ok());
        }
        if self.steps.is_empty() {
            faults.push(Fault::new("then", "Add at least one step."));
        }
        written.concat()
    }

    /// The Butler's text, with the capabilities that its steps need.
    pub fn to_source(&self) -> Result<String, Vec<Fault>> {
        let mut faults = Vec::new();
        let name = self.name.trim();
        if name.is_empty() || name.contains('@') || name.chars().count() > DOCUMENT_MAX_NAME_CHARS.size() {
            let most = DOCUMENT_MAX_NAME_CHARS.value();
            faults.push(Fault::new("name", format!("Give it a name of up to {most} letters, with no @.")));
        }
        if self.mailboxes.is_empty() {
            faults.push(Fault::new("mailbox", "Tick at least one mailbox."));
        }
        let mut metadata = json!({"name": name, "owner": if self.owner.is_empty() { OWNER } else { &self.owner }});
        if !self.accepted.is_empty() {
            metadata["accept"] = json!(self.accepted);
        }
        let document = Document {
            api_version: "mailda/v2",
            kind: "Butler",
            metadata,
            capabilities: [],
            trigger: self.trigger(&mut faults),
            steps: self.written_steps(&mut faults),
        };
        if !faults.is_empty() {
            return Err(faults);
        }
        let text = serde_json::to_string_pretty(&document).unwrap_or_default() + "\n";
        // If this finds another mistake, so does whoever checks the text next.
        Ok(host::with_capabilities(&text, Format::Json).unwrap_or(text))
    }

    /// `None` if the form could not hold all that the Butler does.
    pub fn of_butler(butler: &Butler) -> Option<Self> {
        let program = program_of(butler).filter(|_| butler.dialect() == Dialect::V2)?;
        let trigger = butler.trigger();
        let is_working_time = trigger.idle.is_some_and(|idle| idle.working);
        let seconds = trigger.idle.map_or(trigger.before, |idle| idle.seconds);
        let rule = Self {
            name: butler.name().into(),
            mailboxes: butler.trigger_mailboxes().into(),
            when: When::of(trigger)?,
            span: match seconds {
                0 => Span::new("", "h"),
                _ => Span::of_seconds(seconds, is_working_time || trigger.idle.is_none()),
            },
            is_working_time,
            priority: trigger.priority.to_string(),
            conditions: Conditions::of_formula(trigger.when.as_deref())?,
            steps: steps::of_nodes(program["nodes"].as_array()?)?,
            owner: butler.owner().into(),
            accepted: butler.accepted().into(),
        };
        let again = host::check_either(&rule.to_source().ok()?, Format::Json).ok()?;
        (rule.steps.len() <= CONSOLE_MAX_FORM_ROWS.size() && program_of(&again)? == program).then_some(rule)
    }
}

pub(crate) fn one_or_list(names: &[String]) -> Value {
    if let [only] = names { json!(only) } else { json!(names) }
}

/// Its canonical form, less what is only spelt another way when a form writes it.
fn program_of(butler: &Butler) -> Option<Value> {
    let mut program: Value = serde_json::from_str(butler.canonical()).ok()?;
    program["capabilities"] = Value::Null;
    program["trigger"]["when"] = Value::Null;
    program["trigger"]["mailbox"] = json!(butler.trigger_mailboxes());
    for node in program["nodes"].as_array_mut()?.iter_mut().filter(|node| node["type"] == "case.snooze") {
        node["for"] = format!("{}s", host::seconds_in(node["for"].as_str()?)?).into();
    }
    Some(program)
}
