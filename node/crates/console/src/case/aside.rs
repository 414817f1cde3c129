//! What stands beside a thread: its holder, labels, fields and tasks, the requester's other cases, and Butlers.

use crate::{
    visit::{Visit, link},
    widgets,
    widgets::{action, button, hidden},
    words,
};
use contract::{
    FieldType, Folder, Relation,
    response::{CaseContext, CaseDetail, Field, Task},
};
use mailda_base::error::Result;
use maud::{Markup, html};
use serde_json::Value;

pub(super) fn of(
    visit: &Visit,
    detail: &CaseDetail,
    context: &CaseContext,
    may_work: bool,
    seen: u64,
) -> Result<Markup> {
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
    let holder = visit.form.or("assignee", case.assignee.as_deref().unwrap_or_default());
    Ok(html! {
        aside #about aria-label="About this case" {
            fieldset disabled[!may_work] {
                (crate::customers::panel::of(visit, case, context, seen))
                section {
                    form.pair #holder method="post" {
                        (hidden("seen", seen))
                        (widgets::select("Holder", "assignee", widgets::or_none("Nobody", holders), holder))
                        (button("", "assign", "Assign"))
                    }
                }
                (labels(visit, &case.labels, seen))
                @if context.mailbox.relations.contains(&Relation::ContentRead) {
                    (fields(visit, detail, context, seen))
                }
                (tasks(visit, &detail.tasks, members, seen))
                (butlers(visit, detail, context, seen))
                @if may_work { (more(visit, detail, &elsewhere, seen)) }
            }
        }
    })
}

fn labels(visit: &Visit, labels: &[String], seen: u64) -> Markup {
    html! {
        section #labels {
            h2 { "Labels" }
            form.chips method="post" {
                (hidden("seen", seen))
                @for label in labels {
                    button.label name="do" value={"unlabel:" (label)} aria-label={"Remove the label " (label)} {
                        bdi { (label) } " ×"
                    }
                }
            }
            form.pair #add-label method="post" autocomplete="off" {
                (hidden("seen", seen))
                input name="label" aria-label="A label to add" value=(visit.form.text("label")) dir="auto";
                (button("", "label", "Add"))
            }
        }
    }
}

pub(super) fn as_text(value: Option<&Value>) -> String {
    value.map_or(String::new(), |value| value.as_str().map_or_else(|| value.to_string(), String::from))
}

fn fields(visit: &Visit, detail: &CaseDetail, context: &CaseContext, seen: u64) -> Markup {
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
            (hidden(&was, &now))
            @if field.kind == FieldType::Choice {
                (widgets::select(name, &key, widgets::or_none("None", &field.choices), typed))
            } @else {
                label { (name) input type=(kind) name=(key) value=(typed) dir="auto"; }
            }
        }
    };
    let declared = &context.mailbox.fields;
    html! {
        @if !declared.is_empty() {
            section #fields {
                form.stack method="post" autocomplete="off" {
                    (hidden("seen", seen))
                    h2 { "Fields" } @for field in declared { (input(field)) } div { (button("", "fields", "Save")) }
                }
            }
        }
    }
}

fn tasks(visit: &Visit, tasks: &[Task], members: &[String], seen: u64) -> Markup {
    let mut tasks = Vec::from_iter(tasks);
    tasks.sort_by_key(|task| (task.done, task.due_at.is_none(), &task.due_at));
    html! {
        section #tasks {
            h2 { "Tasks" }
            form method="post" {
                (hidden("seen", seen))
                ul.plain {
                    @for task in tasks {
                        @let (verb, state) = if task.done { ("unfinish", "Not done: ") } else { ("finish", "Done: ") };
                        li.task.done[task.done] id=(task.id) {
                            button.box name="do" value={(verb) ":" (task.id)}
                                aria-label={(state) (task.title.as_deref().unwrap_or_default())}
                            {
                                @if task.done { "✓" }
                            }
                            span {
                                bdi { (task.title.as_deref().unwrap_or("A task")) } " "
                                span.quiet {
                                    @if let Some(who) = &task.assignee { (widgets::person(visit, who)) " " }
                                    (widgets::due(visit, task))
                                }
                            }
                        }
                    }
                }
            }
            details #new-task open[visit.form.get("task").is_some()] {
                summary { "Add a task" }
                form.stack method="post" {
                    (hidden("seen", seen))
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

fn butlers(visit: &Visit, detail: &CaseDetail, context: &CaseContext, seen: u64) -> Markup {
    let has_missed_it = detail.passed_over.iter().any(|it| it.why.ends_with("was paused"));
    html! {
        @if !(context.runs.is_empty() && detail.manual_butlers.is_empty() && detail.passed_over.is_empty()) {
            section {
                h2 { "Rules" }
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
                        (action(seen, "", format!("run:{name}"), html! { "Run " bdi { (name) } }))
                    }
                }
                @if !detail.passed_over.is_empty() {
                    details open[context.runs.is_empty() || has_missed_it] {
                        summary { "What did not start, and why" }
                        ul.plain.small {
                            @for it in &detail.passed_over { li { (mailda_admin::runs::passed_over(visit, it)) } }
                        }
                    }
                }
            }
        }
    }
}

fn more(visit: &Visit, CaseDetail { case, .. }: &CaseDetail, elsewhere: &[&String], seen: u64) -> Markup {
    html! {
        details #more open[visit.form.get("into").is_some() || visit.form.get("requester").is_some()] {
            summary { "More" }
            div.stack {
                div.actions {
                    @if case.folder != Folder::Archive { (action(seen, "", "archive", "Archive")) }
                    @if case.folder != Folder::Quarantine { (action(seen, "", "quarantine", "Spam")) }
                    @if case.requester.is_some() { (action(seen, "", "block", "Spam, and block the sender")) }
                }
                @if !elsewhere.is_empty() {
                    form.pair #move method="post" {
                        (hidden("seen", seen))
                        (widgets::select(
                            "Move to",
                            "mailbox",
                            elsewhere.iter().map(|it| (it, it)),
                            visit.form.text("mailbox"),
                        ))
                        (button("", "route", "Move"))
                    }
                }
                form.pair #merge method="post" {
                    (hidden("seen", seen))
                    (widgets::field(visit, "Merge into case number", "text", "into", "")) (button("", "merge", "Merge"))
                }
                form.pair #requester method="post" {
                    (hidden("seen", seen))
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
