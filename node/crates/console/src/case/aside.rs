//! What stands beside a thread: its holder, labels, fields and tasks, the requester's other cases, and Butlers.

use crate::{
    visit::{Visit, link},
    widgets,
    widgets::button,
    words,
};
use contract::{
    CaseState, FieldType, Folder, Relation,
    response::{CaseContext, CaseDetail, Field, Task},
};
use mailda_base::error::Result;
use maud::{Markup, html};
use serde_json::Value;

pub(super) fn of(visit: &Visit, detail: &CaseDetail, context: &CaseContext, may_work: bool) -> Result<Markup> {
    let case = &detail.case;
    let mailboxes = visit.mailboxes()?;
    let members = &context.mailbox.members;
    let elsewhere = Vec::from_iter(
        mailboxes
            .iter()
            .filter(|it| it.address != case.mailbox && it.members.contains(&visit.user.email))
            .map(|it| &it.address),
    );
    let holders = members.iter().chain(case.assignee.iter().filter(|holder| !members.contains(holder)));
    let holder = case.assignee.as_deref().unwrap_or_default();
    Ok(html! {
        aside aria-label="About this case" {
            fieldset disabled[!may_work] {
                @if let Some(requester) = &case.requester {
                    section {
                        h2 { "Requester" }
                        p { bdi { (requester) } }
                        ul.plain {
                            @for other in &context.other_cases {
                                li {
                                    (widgets::case_link(other))
                                    @if other.state == CaseState::Closed { " " span.quiet { "closed" } }
                                }
                            }
                        }
                        @if !context.other_cases.is_empty() {
                            a.small href=(link("/search", [("q", &*format!("from:{requester}"))])) { "All their mail" }
                        }
                    }
                }
                section {
                    div.pair {
                        (widgets::select("Holder", "assignee", widgets::or_none("Nobody", holders), holder))
                        (button("", "assign", "Assign"))
                    }
                }
                (labels(visit, &case.labels))
                @if context.mailbox.relations.contains(&Relation::ContentRead) { (fields(visit, detail, context)) }
                (tasks(visit, &detail.tasks, members))
                (butlers(visit, detail, context))
                @if may_work { (more(visit, detail, &elsewhere)) }
            }
        }
    })
}

fn labels(visit: &Visit, labels: &[String]) -> Markup {
    html! {
        section {
            h2 { "Labels" }
            p.chips {
                @for label in labels {
                    button.label name="do" value={"unlabel:" (label)} aria-label={"Remove the label " (label)} {
                        bdi { (label) } " ×"
                    }
                }
            }
            div.pair {
                input name="label" aria-label="A label to add" value=(visit.form.text("label")) data-enter="label"
                    dir="auto";
                (button("", "label", "Add"))
            }
        }
    }
}

pub(super) fn as_text(value: Option<&Value>) -> String {
    value.map_or(String::new(), |value| value.as_str().map_or_else(|| value.to_string(), String::from))
}

fn fields(visit: &Visit, detail: &CaseDetail, context: &CaseContext) -> Markup {
    let input = |field: &Field| {
        let name = &field.name;
        let key = format!("field:{name}");
        let was = format!("was:{name}");
        let now = as_text(detail.fields.get(name));
        let typed = visit.form.all(&key).next().filter(|typed| *typed != visit.form.text(&was)).unwrap_or(&now);
        let kind = match field.kind {
            FieldType::Integer => "number",
            FieldType::Date => "date",
            _ => "text",
        };
        html! {
            (widgets::hidden(&was, &now))
            @if field.kind == FieldType::Choice {
                (widgets::select(name, &key, widgets::or_none("None", &field.choices), typed))
            } @else {
                label { (name) input type=(kind) name=(key) value=(typed) data-enter="fields" dir="auto"; }
            }
        }
    };
    let declared = &context.mailbox.fields;
    html! {
        @if !declared.is_empty() {
            section.stack {
                h2 { "Fields" } @for field in declared { (input(field)) } div { (button("", "fields", "Save")) }
            }
        }
    }
}

fn tasks(visit: &Visit, tasks: &[Task], members: &[String]) -> Markup {
    html! {
        section {
            h2 { "Tasks" }
            ul.plain {
                @for task in tasks {
                    @let state = if task.done { "Not done: " } else { "Done: " };
                    li.task.done[task.done] {
                        button.box name="do" value={(if task.done { "undo:" } else { "finish:" }) (task.id)}
                            aria-label={(state) (task.title.as_deref().unwrap_or_default())}
                        {
                            @if task.done { "✓" }
                        }
                        span {
                            bdi { (task.title.as_deref().unwrap_or("A task")) } " "
                            span.quiet {
                                @if let Some(who) = &task.assignee { (widgets::person(visit, who)) " " }
                                @if let Some(due) = &task.due_at { (widgets::time(visit, due)) }
                            }
                        }
                    }
                }
            }
            details #new-task open[visit.form.get("task").is_some()] {
                summary { "Add a task" }
                div.stack {
                    (widgets::field(visit, "What is to be done", "text", "task", ""))
                    (widgets::select(
                        "By",
                        "task-assignee",
                        widgets::or_none("Anyone", members),
                        visit.form.text("task-assignee"),
                    ))
                    (widgets::field(visit, "Due", "datetime-local", "task-due", ""))
                    div { (button("", "task", "Add the task")) }
                }
            }
        }
    }
}

fn butlers(visit: &Visit, detail: &CaseDetail, context: &CaseContext) -> Markup {
    html! {
        @if !(context.runs.is_empty() && detail.manual_butlers.is_empty() && detail.passed_over.is_empty()) {
            section {
                h2 { "Butlers" }
                ul.plain {
                    @for run in &context.runs {
                        li {
                            a href={"/runs/" (run.id)} title=(widgets::when(visit, &run.created_at)) {
                                bdi { (run.butler) }
                            }
                            " " (widgets::badge(words::of_run(run)))
                        }
                    }
                }
                div.actions {
                    @for name in &detail.manual_butlers {
                        (button("", format!("run:{name}"), html! { "Run " bdi { (name) } }))
                    }
                }
                @if !detail.passed_over.is_empty() {
                    details {
                        summary { "Why others did not start" }
                        ul.plain.small {
                            @for it in &detail.passed_over {
                                li {
                                    strong { bdi { (it.butler) } } ": "
                                    (widgets::sentence(&words::for_browser(&it.why)))
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn more(visit: &Visit, CaseDetail { case, .. }: &CaseDetail, elsewhere: &[&String]) -> Markup {
    html! {
        details #more open[visit.form.get("into").is_some() || visit.form.get("requester").is_some()] {
            summary { "More" }
            div.stack {
                div.actions {
                    @if case.folder != Folder::Archive { (button("", "archive", "Archive")) }
                    @if case.folder != Folder::Quarantine { (button("", "quarantine", "Spam")) }
                }
                @if !elsewhere.is_empty() {
                    div.pair {
                        (widgets::select(
                            "Move to",
                            "mailbox",
                            elsewhere.iter().map(|it| (it, it)),
                            visit.form.text("mailbox"),
                        ))
                        (button("", "route", "Move"))
                    }
                }
                div.pair {
                    (widgets::field(visit, "Merge into case number", "text", "into", "")) (button("", "merge", "Merge"))
                }
                div.pair {
                    (widgets::field(visit, "Change the requester to", "text", "requester", ""))
                    (button("", "requester", "Change"))
                }
                @if visit.user.admin {
                    a href=(link("/admin/privacy", [("case", &*case.number.to_string())])) { "Hold or erase this case" }
                }
            }
        }
    }
}
