//! One node of a Butler as an order, such as "Give the case to ben@example.com".

use super::formulas::{formula, names_of, noun_of, text_of};
use crate::{
    spans,
    steps::HAS_A_PERSON_TO_ANSWER,
    values::{joined, quoted},
};
use butler_ast::{Butler, Step, host::seconds_in, v2::Rota};

/// The step that binds the name which a template such as `${steps.reply.body}` reads, if that is all of the template.
fn binder<'a>(butler: &'a Butler, template: &str) -> Option<&'a Step> {
    let name = template.strip_prefix("${steps.")?.strip_suffix('}')?.split('.').next()?;
    let mut binders = butler.nodes().iter().map(|node| &node.step).filter(|step| match step {
        Step::Draft { bind, .. }
        | Step::SorterDraft { bind, .. }
        | Step::TemplateRender { bind, .. }
        | Step::Sort { bind, .. } => bind == name,
        _ => false,
    });
    binders.next().filter(|_| binders.next().is_none())
}

/// Whether a later step's sentence says this one too, as sending a reply says how that was written.
pub fn is_preparation(butler: &Butler, place: usize) -> bool {
    let step = &butler.nodes()[place].step;
    let uses_it = |template: &String| binder(butler, template).is_some_and(|bound| std::ptr::eq(bound, step));
    let next = butler.edges(place).first().map(|edge| &butler.nodes()[edge.to].step);
    match (step, next) {
        (Step::Join { .. }, _) => true,
        (_, Some(Step::Draft { body: template, .. } | Step::SendPropose { draft: template, .. })) => uses_it(template),
        _ => false,
    }
}

fn reply(butler: &Butler, draft: &Step) -> String {
    match draft {
        Step::Draft { body, cc, answers, .. } => {
            let text = match binder(butler, body) {
                Some(Step::TemplateRender { template, .. }) => format!("the saved reply {}", quoted(template)),
                _ => text_of(body),
            };
            let copy = if cc.is_empty() { String::new() } else { format!(", with a copy to {}", joined(cc, "and")) };
            format!("with {text}{copy}{}", if *answers { ", which settles the matter" } else { "" })
        }
        _ => "with the saved reply that the sorter chose".into(),
    }
}

fn names(templates: &[String]) -> String {
    joined(&Vec::from_iter(templates.iter().map(|template| names_of(template, "and"))), "and")
}

fn labels(butler: &Butler, templates: &[String]) -> String {
    let label = |template: &String| match binder(butler, template) {
        Some(Step::Sort { .. }) if template.ends_with(".choice}") => "that the sorter is sure of".into(),
        _ if template.contains("${") => format!("given by {}", names_of(template, "and")),
        _ => quoted(template),
    };
    let plural = if templates.len() > 1 { "s" } else { "" };
    format!("the label{plural} {}", joined(&Vec::from_iter(templates.iter().map(label)), "and"))
}

fn time(span: &Option<String>, until: &Option<String>, is_working_time: bool) -> String {
    match (span, until) {
        (Some(span), _) => match seconds_in(span) {
            Some(seconds) => format!("for {}", spans::in_words(seconds, is_working_time)),
            None => format!("for {}", names_of(span, "or")),
        },
        (None, until) => format!("until {}", names_of(until.as_deref().unwrap_or_default(), "or")),
    }
}

fn with_values<'a>(values: impl IntoIterator<Item = &'a (String, String)>) -> String {
    let parts = Vec::from_iter(values.into_iter().map(|(name, value)| format!("{name}: {}", names_of(value, "and"))));
    if parts.is_empty() { String::new() } else { format!(", with {}", parts.join("; ")) }
}

/// The sentence for the node at a place among the Butler's nodes.
pub fn node(butler: &Butler, place: usize) -> String {
    let node = &butler.nodes()[place];
    match &node.step {
        Step::Guard { when, .. } if when == HAS_A_PERSON_TO_ANSWER => "If a person has written".into(),
        Step::Guard { when, .. } if is_about_a_choice(butler, when) => "If the sorter is sure".into(),
        Step::Guard { when, .. } => format!("If {}", formula(when)),
        Step::Switch { on, .. } => format!("Look at {}", noun_of(on)),
        Step::Foreach { over, bind, .. } | Step::Map { over, bind, .. } => {
            format!("For each {} in {}", quoted(bind), names_of(over, "and"))
        }
        Step::Join { .. } => "Go on".into(),
        Step::Wait { seconds, working, .. } => format!("Wait for {}", spans::in_words(*seconds, *working)),
        Step::WaitUntil { span, until, working, .. } => format!("Wait {}", time(span, until, *working)),
        Step::Snooze { span, until, working, .. } => format!("Snooze the case {}", time(span, until, *working)),
        Step::Stop { reason, handled, .. } => {
            let reason = if reason == "stop" { String::new() } else { format!(" ({reason})") };
            format!("Stop{reason}{}", if *handled { ", and let no later rule start" } else { "" })
        }
        Step::Transform { bind, value, .. } => format!("Remember {} as {}", names_of(value, "and"), quoted(bind)),
        Step::Validate { value, .. } => format!("Go on only if {} has the expected form", names_of(value, "and")),
        Step::Lookup { entity, .. } => format!("Look at the {} as it is now", entity.as_str()),
        Step::CaseAssign { assignee, by, .. } => {
            let is_one = !assignee.contains("${") && !assignee.starts_with("team:");
            let pick = match by {
                _ if is_one => "",
                Rota::Turn => ", each in turn",
                _ if assignee.starts_with("${[") || assignee.starts_with("team:") => ", whoever has the fewest cases",
                _ => "",
            };
            format!("Give the case to {}{pick}", names_of(assignee, "or"))
        }
        Step::CaseUnassign { .. } => "Take the case from its holder".into(),
        Step::CaseClose { .. } => "Close the case".into(),
        Step::StayClosed { .. } => "Keep a closed case closed".into(),
        Step::Archive { .. } => "Archive the case".into(),
        Step::Quarantine { reason, .. } => format!("Set the case aside as spam, with the reason {}", text_of(reason)),
        Step::Route { to, .. } => format!("Move the case to {to}"),
        Step::Label { add, remove, .. } => match (&add[..], &remove[..]) {
            (_, []) => format!("Add {}", labels(butler, add)),
            ([], _) => format!("Remove {}", labels(butler, remove)),
            _ => format!("Add {}, and remove {}", labels(butler, add), labels(butler, remove)),
        },
        Step::CaseNote { text, notify, .. } => {
            let told = if notify.is_empty() { String::new() } else { format!(", and tell {}", names(notify)) };
            format!("Write the note {}{told}", text_of(text))
        }
        Step::CaseTask { title, assignee, due, .. } => {
            let who = assignee.as_ref().map(|assignee| format!(" for {}", names_of(assignee, "or")));
            let due = due.map(|seconds| format!(", due in {}", spans::in_words(seconds, false)));
            format!("Add the task {}{}{}", text_of(title), who.unwrap_or_default(), due.unwrap_or_default())
        }
        Step::CaseUpsert { fields, .. } => {
            let field = |(name, value): &(String, String)| format!("the field {name} to {}", text_of(value));
            format!("Set {}", joined(&Vec::from_iter(fields.iter().map(field)), "and"))
        }
        Step::TemplateRender { template, .. } => format!("Fill in the saved reply {}", quoted(template)),
        draft @ (Step::Draft { .. } | Step::SorterDraft { .. }) => format!("Write a reply {}", reply(butler, draft)),
        Step::SendPropose { draft, .. } => match binder(butler, draft) {
            Some(draft) => format!("Reply {}", reply(butler, draft)),
            None => "Send the reply".into(),
        },
        Step::Forward { contact, .. } => format!("Forward the message to the contact {}", quoted(contact)),
        Step::ConnectorCall { connector, operation, target, input, .. } => {
            format!("Ask {connector} for {}{}", quoted(operation), with_values(target.iter().chain(input)))
        }
        Step::ApprovalRequest { title, .. } => format!("Wait until a person approves {}", text_of(title)),
        Step::Sort { sorter, .. } => format!("Have the sorter {} read the message", quoted(sorter)),
        Step::Classify { model, bind, .. } => ask_a_model(model, "pick a label", bind),
        Step::Extract { model, bind, .. } => ask_a_model(model, "pick out details", bind),
        Step::Summarize { model, bind, .. } => ask_a_model(model, "write a summary", bind),
        Step::Compose { model, bind, .. } => ask_a_model(model, "write an answer", bind),
        Step::Judge { model, bind, .. } => ask_a_model(model, "give a verdict", bind),
        _ => node.kind.about.trim_end_matches('.').into(),
    }
}

fn ask_a_model(model: &str, task: &str, name: &str) -> String {
    format!("Have the model {} {task}, and remember that as {}", quoted(model), quoted(name))
}

fn is_about_a_choice(butler: &Butler, formula: &str) -> bool {
    let sorting = formula.strip_suffix(".choice != null").and_then(|path| binder(butler, &format!("${{{path}}}")));
    matches!(sorting, Some(Step::Sort { .. }))
}
