//! The rule builder and its gallery. A rule is saved as a draft, whose page shows what publishing it would do.

use super::{
    conditions,
    controls::{self, Sheet, labelled, options, row_button, select},
    desk::Desk,
    stored::first_finding,
};
use crate::{
    editor,
    fields::Fields,
    visit::{Done, Page, Visit, link},
    widgets::{self, button, checkbox, hidden},
    words::capitalized,
};
use butler_ast::{Format, v2::Event};
use contract::{
    DocumentKind,
    request::{ButlerDiscard, ButlerDraft, ButlerShow},
};
use mailda_base::error::{Result, conflict, invalid, no_such};
use mailda_builder::{
    Form,
    gallery::EXAMPLES,
    rule::{ORDERS, Rule},
    steps::{ACTIONS, Control, Input, Step},
    triggers,
};
use maud::{Markup, html};

const PATH: &str = "/admin/rule";
const REVIEW: &str = "review";

pub(crate) fn page(key: &str, value: &str) -> String {
    link(PATH, [(key, value)])
}

/// The rule that a stored text is, if the form can hold it.
pub(crate) fn of_source(source: &str, format: Format) -> Option<Rule> {
    Rule::of_butler(&butler_ast::host::check_either(source, format).ok()?)
}

fn gallery() -> Page {
    let content = html! {
        (widgets::heading("New rule", html! {
            a.button href=(widgets::editor_page(DocumentKind::Butler, None)) { "Write it as text" }
        }))
        p.quiet {
            "Start from one of these, and change whatever you like. Nothing happens to mail until you publish it."
        }
        div.gallery {
            (controls::tile(&page("from", "nothing"), "Start from nothing", "Choose when it starts, and what it does."))
            @for example in EXAMPLES { (controls::tile(&page("from", example.title), example.title, example.about)) }
        }
    };
    Page { title: "New rule".into(), content }
}

fn stored_rule(visit: &Visit, name: &str, is_a_copy: bool) -> Result<Rule> {
    let (source, format) =
        editor::text_to_edit(visit, DocumentKind::Butler, name)?.ok_or_else(|| no_such("Butler", name))?;
    match of_source(&source, format) {
        Some(rule) if is_a_copy => Ok(Rule { name: format!("{name} (copy)"), ..rule }),
        Some(rule) if format == Format::Json => Ok(rule),
        _ => Err(conflict(
            "E_NOT_A_RULE",
            "it was written as text",
            "Saving it from the form would lose a part of that.",
            "Choose “Edit as text” on its page.",
        )),
    }
}

/// The rule that the page's address asks for.
fn first_rule(visit: &Visit, desk: &Desk) -> Result<Rule> {
    let example = EXAMPLES.iter().find(|example| example.title == visit.query.text("from"));
    match (visit.query.get("name"), visit.query.get("copy"), example) {
        (Some(name), ..) => stored_rule(visit, name, false),
        (_, Some(name), _) => stored_rule(visit, name, true),
        (.., Some(example)) => Ok(example.rule(desk.usual_mailboxes())),
        _ => Ok(Rule::blank(desk.usual_mailboxes())),
    }
}

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    if ["name", "copy", "from"].iter().all(|key| visit.query.get(key).is_none()) {
        return Ok(gallery());
    }
    let desk = Desk::load(visit)?;
    let is_posted = visit.form.get("when").is_some();
    let rule = if is_posted { Rule::of_form(&Form::of(&visit.form.0)) } else { first_rule(visit, &desk)? };
    let faults = if visit.pressed().0 == REVIEW { rule.to_source().err().unwrap_or_default() } else { Vec::new() };
    let sheet = Sheet { desk: &desk, mailboxes: &rule.mailboxes, faults: &faults };
    let name = visit.query.get("name");
    let stored = name.map(|name| visit.call(ButlerShow::new(name))).transpose()?.map(|detail| detail.butler);
    let was_published = stored.as_ref().is_some_and(|butler| butler.live_version.is_some() || butler.retired);
    let current = name.map(|name| editor::current_source(visit, DocumentKind::Butler, name)).transpose()?.flatten();
    let title = name.map_or("New rule".into(), |name| format!("Edit {name}"));
    let back = name.map_or("/butlers".into(), |name| widgets::butler_page(name, None));
    let content = html! {
        (widgets::heading(&title, ""))
        @if let Some(butler) = &stored { (editor::draft_notice(butler)) }
        @if let Some(original) = visit.query.get("copy") {
            p.notice.plain.wide {
                bdi { (original) } " goes on as it is. If this is to take its place, retire it afterwards."
            }
        }
        form.builder #rule method="post" autocomplete="off" {
            (widgets::no_default_button())
            (hidden("seen", visit.form.or("seen", &editor::digest(current.as_ref()))))
            (hidden("owner", &rule.owner))
            @for finding in &rule.accepted { (hidden("accepted", finding)) }
            (about(&sheet, &rule, was_published))
            (when(&sheet, &rule))
            (conditions::section(&sheet, &rule.conditions, rule.when.event))
            (steps(&sheet, &rule))
            @if rule.steps.iter().any(Step::sends_mail) {
                p.quiet { "Whether its replies leave by themselves is chosen on the next page, as you publish it." }
            }
            div.actions.bulk {
                (button("primary", REVIEW, "Review before publishing")) (controls::update_button())
                a.button href=(back) { "Cancel" }
            }
        }
    };
    Ok(Page { title, content })
}

fn about(sheet: &Sheet, rule: &Rule, was_published: bool) -> Markup {
    let title = "It takes its turn";
    html! {
        section.card.stack #about {
            (controls::name_field(&rule.name, "Invoices go to Ben", was_published)) (sheet.fault("name"))
            (sheet.mailbox_boxes())
            div.inputs {
                (labelled(title, select(title, "priority", options(ORDERS), &rule.priority, false)))
                p.quiet.small.beside {
                    "A rule sees what earlier ones did, and can stop only later ones. Equals go by name."
                }
            }
            (sheet.fault("priority"))
        }
    }
}

fn when(sheet: &Sheet, rule: &Rule) -> Markup {
    let choices = options(triggers::ALL.iter().map(|when| (when.key, capitalized(when.words))));
    html! {
        section.card.stack #start {
            h2 { "When" }
            div.inputs {
                (select("When", "when", choices, rule.when.key, true))
                @if rule.when.event == Event::CaseIdle {
                    "for" (controls::span("For how long", "", &rule.span, false))
                    (checkbox("working", "on", rule.is_working_time, "Count only working hours"))
                } @else if rule.when.event == Event::CaseDue {
                    "in" (controls::span("How long beforehand", "", &rule.span, true))
                    span.quiet.small { "of working time. Leave it empty for when the target is missed." }
                }
            }
            (sheet.fault("when"))
        }
    }
}

fn steps(sheet: &Sheet, rule: &Rule) -> Markup {
    let actions = Vec::from_iter(ACTIONS.iter().map(|it| (it.group, it.key.to_string(), it.title.to_string())));
    html! {
        section.card.stack #steps {
            h2 { "Then" }
            @for (number, step) in rule.steps.iter().enumerate() {
                @let place = format!("then.{number}");
                div.part.step role="group" aria-label={"Step " (number + 1)} data-row=(place) {
                    (hidden(&format!("{place}.action"), step.action.key))
                    div.stack {
                        strong { span.ordinal { (number + 1) } (step.action.title) }
                        @for input in step.action.inputs { (control(sheet, step, input, &place)) }
                    }
                    @if number > 0 { (row_button("up", &place, "↑", "Move this step up")) }
                    (row_button("remove", &place, "×", "Remove this step"))
                    (sheet.fault(&place))
                }
            }
            (sheet.fault("then"))
            div.actions { (controls::add_menu("Add a step", "then", rule.steps.len(), &actions)) }
        }
    }
}

fn control(sheet: &Sheet, step: &Step, &Input { key, title, control, .. }: &Input, place: &str) -> Markup {
    let name = format!("{place}.{key}");
    let value = step.values.text(key);
    match control {
        Control::One(source) => labelled(title, sheet.choice(title, &name, source, step.values.text("field"), value)),
        Control::Several(source) => {
            controls::boxes(title, &name, sheet.desk.options(source, sheet.mailboxes, ""), step.values.all(key))
        }
        Control::Line => html! { label { span { (title) } input name=(name) value=(value) dir="auto"; } },
        Control::Text => controls::text_area(title, &name, value, 4),
        Control::Span => labelled(title, controls::span(title, &format!("{place}."), &step.span(), false)),
        Control::Tick => checkbox(&name, "on", !value.is_empty(), title),
    }
}

pub(crate) fn act(visit: &mut Visit) -> Result<Done> {
    let (verb, object) = visit.pressed();
    let mut rule = Rule::of_form(&Form::of(&visit.form.0));
    if verb != REVIEW {
        rule.rearrange(&verb, &object);
        let kept = visit.form.0.iter().filter(|(name, _)| name == "seen").cloned();
        visit.form = Fields(kept.chain(rule.to_form().into_pairs()).collect());
        return Ok(Done::Notice(html! {}));
    }
    let source = rule.to_source().map_err(|_| incomplete())?;
    let name = rule.name.trim();
    visit.acting.change_the_desk(|| save_draft(visit, name, &source)).map_err(first_finding)?;
    let alone = visit.query.get("alone").map(|asked| ("alone", asked));
    Ok(Done::Redirect(link("/butler", [("name", name), ("version", "draft")].into_iter().chain(alone))))
}

pub(super) fn incomplete() -> mailda_base::error::Error {
    invalid("E_BAD_REQUEST", "it is not finished yet", "Nothing was saved.", "Mend what is marked in red.")
}

fn save_draft(visit: &Visit, name: &str, source: &str) -> Result {
    let edited = visit.query.get("name");
    if let Some(edited) = edited {
        editor::require_as_seen(visit, DocumentKind::Butler, edited, visit.form.text("seen"))?;
    }
    if edited != Some(name) {
        if editor::current_source(visit, DocumentKind::Butler, name)?.is_some() {
            let what = format!("there is a rule called “{name}” already");
            return Err(conflict("E_NAME_IN_USE", what, "This would replace it.", "Give it another name."));
        }
        // Only a rule that has never been published has its name in the form.
        edited.map(|old_name| visit.call(ButlerDiscard::new(old_name))).transpose()?;
    }
    visit.call(request!(ButlerDraft::new(source), source_format: Some(Format::Json))).map(drop)
}
