//! The "then" of a rule: each thing that it can do, with its inputs, as a step of `mailda/v2` and back.

use crate::{Form, Source, placeholders, spans::Span, values};
use mailda_language::parser;
use serde_json::{Value, json};

/// Something that a rule can do.
#[derive(Debug, PartialEq)]
pub struct Action {
    pub key: &'static str,
    /// The heading that it is offered under.
    pub group: &'static str,
    pub title: &'static str,
    pub inputs: &'static [Input],
}

#[derive(Debug, PartialEq)]
pub struct Input {
    pub key: &'static str,
    pub title: &'static str,
    pub control: Control,
    pub is_required: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    One(Source),
    Several(Source),
    /// A line, which may have placeholders.
    Line,
    /// Many lines, likewise.
    Text,
    /// An amount, with its unit in the field `unit`.
    Span,
    Tick,
}

const fn action(key: &'static str, group: &'static str, title: &'static str, inputs: &'static [Input]) -> Action {
    Action { key, group, title, inputs }
}

const fn required(key: &'static str, title: &'static str, control: Control) -> Input {
    Input { key, title, control, is_required: true }
}

const fn optional(key: &'static str, title: &'static str, control: Control) -> Input {
    Input { key, title, control, is_required: false }
}

const SORTING: &str = "Sort it";
const WRITING: &str = "Write";
const ENDING: &str = "Put it away";

const ROTAS: &[(&str, &str)] = &[("load", "Whoever has the fewest cases"), ("turn", "Each in turn")];
const LABEL: Input = required("label", "Label", Control::One(Source::Labels));
const SETTLES: Input = optional("answers", "This settles the matter, so no colleague needs to answer", Control::Tick);

/// A reply to anything else would be refused, and the steps after it left undone.
pub(crate) const HAS_A_PERSON_TO_ANSWER: &str = "event.message_id and not event.is_automated";
/// So would giving a closed case to someone.
pub(crate) const IS_OPEN: &str = "event.case.state != \"closed\"";

/// What a rule's conditions have made sure of, so that its steps need not.
pub(crate) struct Known {
    pub(crate) is_by_a_person: bool,
    pub(crate) is_open: bool,
}

#[rustfmt::skip]
pub const ACTIONS: &[Action] = &[
    action("assign", SORTING, "Give the case to someone", &[
        required("people", "To", Control::Several(Source::PeopleAndTeams)),
        optional("by", "If there are several, pick", Control::One(Source::Fixed(ROTAS))),
    ]),
    action("unassign", SORTING, "Take the case from its holder", &[]),
    action("label", SORTING, "Add a label", &[LABEL]),
    action("unlabel", SORTING, "Remove a label", &[LABEL]),
    action("sort", SORTING, "Add the label that a sorter is sure of", &[
        required("sorter", "Sorter", Control::One(Source::LabelSorters)),
    ]),
    action("field", SORTING, "Fill in a field", &[
        required("field", "Field", Control::One(Source::Fields)),
        required("value", "Value", Control::One(Source::FieldValues)),
    ]),
    action("route", SORTING, "Move the case to another mailbox", &[
        required("mailbox", "Mailbox", Control::One(Source::OtherMailboxes)),
    ]),
    action("saved-reply", WRITING, "Reply with a saved reply", &[
        required("template", "Saved reply", Control::One(Source::SavedReplies)),
        SETTLES,
    ]),
    action("reply", WRITING, "Reply with a text", &[required("text", "Text", Control::Text), SETTLES]),
    action("answer", WRITING, "Reply with what a sorter is sure of", &[
        required("sorter", "Sorter", Control::One(Source::ReplySorters)),
    ]),
    action("forward", WRITING, "Forward the message to a contact", &[
        required("contact", "Contact", Control::One(Source::Contacts)),
        optional("text", "A line above it", Control::Line),
    ]),
    action("note", WRITING, "Write a note for colleagues", &[
        required("text", "Note", Control::Text),
        optional("people", "Tell", Control::Several(Source::PeopleAndTeams)),
    ]),
    action("task", WRITING, "Add a task", &[
        required("text", "What is to be done", Control::Line),
        optional("person", "By", Control::One(Source::People)),
        optional("amount", "Due in", Control::Span),
    ]),
    action("snooze", ENDING, "Snooze the case", &[required("amount", "For", Control::Span)]),
    action("close", ENDING, "Close the case", &[]),
    action("stay-closed", ENDING, "Keep a closed case closed", &[]),
    action("archive", ENDING, "Archive the case", &[]),
    action("quarantine", ENDING, "Set the case aside as spam", &[required("text", "Reason", Control::Line)]),
    action("stop", ENDING, "Stop, and let no later rule start", &[]),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub action: &'static Action,
    /// What was typed, under the keys of its inputs.
    pub values: Form,
}

impl Step {
    /// Values that are empty are left out.
    pub fn new<V: AsRef<str>>(action: &str, given: impl IntoIterator<Item = (&'static str, V)>) -> Option<Self> {
        let action = ACTIONS.iter().find(|known| known.key == action)?;
        let mut values = Form::default();
        for (key, value) in given.into_iter().filter(|(_, value)| !value.as_ref().is_empty()) {
            values.add(key, value.as_ref());
        }
        Some(Self { action, values })
    }

    pub(crate) fn of_form(form: &Form, action: &str, place: &str) -> Option<Self> {
        let inputs = ACTIONS.iter().find(|known| known.key == action)?.inputs;
        let keys = inputs.iter().map(|input| input.key).chain(["unit"]);
        Self::new(action, keys.flat_map(|key| form.all(&format!("{place}.{key}")).iter().map(move |it| (key, it))))
    }

    pub(crate) fn add_to(&self, form: &mut Form, place: &str) {
        form.add(format!("{place}.action"), self.action.key);
        for (key, value) in self.values.clone().into_pairs() {
            form.add(format!("{place}.{key}"), value);
        }
    }

    pub fn span(&self) -> Span {
        Span::new(self.values.text("amount"), self.values.all("unit").first().map_or("d", String::as_str))
    }

    pub(crate) fn ends_the_rule(&self) -> bool {
        matches!(self.action.key, "route" | "stop")
    }

    /// Whether it makes mail, which waits for a person unless a policy lets it leave.
    pub fn sends_mail(&self) -> bool {
        matches!(self.action.key, "saved-reply" | "reply" | "answer" | "forward")
    }

    /// Its steps in a document.
    pub(crate) fn written(&self, known: &Known) -> Result<Vec<Value>, String> {
        let given = |key: &str| self.values.text(key).trim();
        if let Some(empty) = self.action.inputs.iter().find(|input| input.is_required && given(input.key).is_empty()) {
            return Err(match empty.control {
                Control::Several(_) => "Tick at least one.".into(),
                Control::One(source) if !source.is_open() => format!("Choose the {}.", empty.title.to_lowercase()),
                _ => format!("Fill in “{}”.", empty.title),
            });
        }
        let if_given = |key: &str| Some(given(key)).filter(|text| !text.is_empty());
        let text = if_given("text").map(placeholders::to_template).transpose()?;
        let label = values::as_template(&values::folded(given("label")));
        let people = Vec::from_iter(self.values.all("people").iter().map(|name| values::as_template(name)));
        let answers = self.values.has("answers").then_some(true);
        let step = |kind: &str, fields: Value| json!({kind: without_nulls(fields)});
        let only_if = |guard: &str, is_known: bool, step: Value| {
            if is_known { step } else { json!({"if": guard, "then": [step]}) }
        };
        let reply = |fields: Value| only_if(HAS_A_PERSON_TO_ANSWER, known.is_by_a_person, step("reply", fields));
        Ok(vec![match self.action.key {
            "assign" => {
                let assignee = match &people[..] {
                    [only] => only.clone(),
                    _ => format!("${{{}}}", values::list_literal(self.values.all("people"))?),
                };
                let fields = json!({"assignee": assignee, "by": if_given("by").filter(|by| *by == "turn")});
                only_if(IS_OPEN, known.is_open, step("case.assign", fields))
            }
            "unassign" => json!("case.unassign"),
            "label" => json!({"label": label}),
            "unlabel" => json!({"label": {"remove": label}}),
            "sort" => return Ok(vec![json!({"sort": given("sorter")}), json!({"label": "${steps.sorted.choice}"})]),
            "field" => json!({"case.upsert": {"fields": {given("field"): values::as_template(given("value"))}}}),
            "route" => json!({"route": given("mailbox")}),
            "saved-reply" => reply(json!({"template": given("template"), "answers": answers})),
            "reply" => reply(json!({"body": text, "answers": answers})),
            "answer" => json!({"answer": given("sorter")}),
            "forward" => step("mail.forward", json!({"contact": given("contact"), "note": text})),
            "note" => step("case.note", json!({"text": text, "notify": (!people.is_empty()).then_some(people)})),
            "task" => {
                let assignee = if_given("person").map(values::as_template);
                step("case.task", json!({"title": text, "assignee": assignee, "due": self.span().written()?}))
            }
            "snooze" => json!({"case.snooze": self.span().written()?}),
            "close" => json!("case.close"),
            "stay-closed" => json!("case.stay_closed"),
            "archive" => json!("archive"),
            "quarantine" => json!({"quarantine": text}),
            _ => json!({"stop": {"handled": true}}),
        }])
    }
}

fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    object
}

fn texts(value: &Value) -> Vec<String> {
    let all = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    all.iter().filter_map(Value::as_str).map(values::of_template).collect()
}

/// The steps that the nodes of a Butler's canonical form seem to be. The caller checks that by writing them again.
pub(crate) fn of_nodes(nodes: &[Value]) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    for (place, node) in nodes.iter().enumerate() {
        let previous = place.checked_sub(1).map_or(&Value::Null, |before| &nodes[before]);
        let plain = |key: &str| texts(&node[key]).concat();
        let text = |key: &str| ("text", placeholders::of_template(node[key].as_str().unwrap_or_default()));
        let people = |names: Vec<String>| names.into_iter().map(|name| ("people", name));
        let answers = ("answers", if node["answers"] == true { "on".into() } else { String::new() });
        let span = |key: &str| match Span::of_text(&plain(key), false) {
            Span { amount, .. } if amount.is_empty() => Vec::new(),
            Span { amount, unit } => vec![("amount", amount), ("unit", unit)],
        };
        let (action, given) = match node["type"].as_str()? {
            "guard" | "template.render" | "mail.send.propose" | "sort" => continue,
            "case.assign" => {
                let names = values::of_literal(&parser::template(node["assignee"].as_str()?)?)?;
                ("assign", people(names).chain([("by", plain("by"))]).collect())
            }
            "label" if previous["type"] == "sort" => ("sort", vec![("sorter", texts(&previous["sorter"]).concat())]),
            "label" if plain("add").is_empty() => ("unlabel", vec![("label", plain("remove"))]),
            "label" => ("label", vec![("label", plain("add"))]),
            "case.upsert" => {
                let (field, value) = node["fields"].as_object()?.iter().next()?;
                ("field", vec![("field", field.clone()), ("value", texts(value).concat())])
            }
            "route" => ("route", vec![("mailbox", plain("to"))]),
            "draft" if previous["type"] == "template.render" => {
                ("saved-reply", vec![("template", texts(&previous["template"]).concat()), answers])
            }
            "draft" => ("reply", vec![text("body"), answers]),
            "sorter.draft" => ("answer", vec![("sorter", plain("sorter"))]),
            "mail.forward" => ("forward", vec![("contact", plain("contact")), text("note")]),
            "case.note" => ("note", people(texts(&node["notify"])).chain([text("text")]).collect()),
            "case.task" => ("task", [vec![text("title"), ("person", plain("assignee"))], span("due")].concat()),
            "case.snooze" => ("snooze", span("for")),
            "quarantine" => ("quarantine", vec![text("reason")]),
            "case.unassign" => ("unassign", Vec::new()),
            "case.close" => ("close", Vec::new()),
            "case.stay_closed" => ("stay-closed", Vec::new()),
            "archive" => ("archive", Vec::new()),
            "stop" => ("stop", Vec::new()),
            _ => return None,
        };
        steps.push(Step::new(action, given)?);
    }
    Some(steps)
}
