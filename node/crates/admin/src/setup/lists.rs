//! Saved replies, teams, sorters and contacts. Each has a list, and a form for one of them.

use super::{
    controls::{self, boxes, labelled, mailbox_boxes, name_field, options, select},
    desk::{Desk, texts},
    stored::{self, Stored, mistake},
};
use crate::{
    editor, sorter,
    visit::{Done, Page, Visit, link},
    widgets::{self, button, checkbox, field},
};
use contract::{DocumentKind, request::DocumentRetire};
use mailda_base::error::{Error, Result, conflict};
use mailda_builder::{Source, placeholders};
use maud::{Markup, html};
use serde_json::{Value, json};

pub(crate) struct List {
    pub(crate) kind: DocumentKind,
    /// The last part of its path.
    page: &'static str,
    pub(crate) title: &'static str,
    noun: &'static str,
    pub(crate) about: &'static str,
    example_name: &'static str,
    /// What its row says of a document.
    summary: fn(&Value) -> String,
    inputs: fn(&Editing) -> Result<Markup>,
    /// The keys that the posted form gives its document.
    keys: fn(&Visit) -> Result<Value>,
}

pub(crate) const LISTS: [List; 4] = [
    List {
        kind: DocumentKind::Template,
        page: "replies",
        title: "Saved replies",
        noun: "saved reply",
        about: "Texts that colleagues and rules can put into a reply.",
        example_name: "Refund policy",
        summary: |document| placeholders::of_template(document["body"].as_str().unwrap_or_default()),
        inputs: reply_inputs,
        keys: reply_keys,
    },
    List {
        kind: DocumentKind::Team,
        page: "teams",
        title: "Teams",
        noun: "team",
        about: "Lists of people, to whom a rule can give cases or whom it can tell of a note.",
        example_name: "billing",
        summary: |document| texts(&document["members"]).join(", "),
        inputs: |editing| {
            Ok(boxes("Members", "members", editing.desk.everyone(), &editing.ticked("members", "members")))
        },
        keys: |visit| Ok(json!({"members": required(visit, "members", "member")?})),
    },
    List {
        kind: DocumentKind::Sorter,
        page: "sorters",
        title: "Sorters",
        noun: "sorter",
        about: "They learn from your team which saved reply or label a message needs.",
        example_name: "common-questions",
        summary: |document| [texts(&document["templates"]), texts(&document["labels"])].concat().join(", "),
        inputs: sorter_inputs,
        keys: sorter_keys,
    },
    List {
        kind: DocumentKind::Contact,
        page: "contacts",
        title: "Contacts",
        noun: "contact",
        about: "The addresses that rules may forward mail to.",
        example_name: "accounts",
        summary: |document| document["address"].as_str().unwrap_or_default().into(),
        inputs: |editing| {
            let address = field(editing.visit, "Address", "text", "address", editing.stored.text("address"));
            Ok(html! { (address) (editing.mailboxes()) })
        },
        keys: |visit| Ok(json!({"mailboxes": mailboxes(visit)?, "address": visit.form.text("address").trim()})),
    },
];

/// A form that is being shown.
struct Editing<'a> {
    visit: &'a Visit<'a>,
    desk: &'a Desk,
    stored: &'a Stored,
}

impl Editing<'_> {
    fn is_posted(&self) -> bool {
        self.visit.form.get("do").is_some()
    }

    /// The boxes that were posted under `name`, or else the document's list under `key`.
    fn ticked(&self, name: &str, key: &str) -> Vec<String> {
        if self.is_posted() { posted(self.visit, name) } else { texts(&self.stored.document[key]) }
    }

    fn ticked_mailboxes(&self) -> Vec<String> {
        let ticked = self.ticked("mailbox", "mailboxes");
        if ticked.is_empty() { self.desk.usual_mailboxes() } else { ticked }
    }

    fn mailboxes(&self) -> Markup {
        mailbox_boxes(self.desk, &self.ticked_mailboxes())
    }
}

fn posted(visit: &Visit, name: &str) -> Vec<String> {
    visit.form.all(name).map(String::from).collect()
}

fn required(visit: &Visit, name: &str, noun: &str) -> Result<Vec<String>> {
    let ticked = posted(visit, name);
    if ticked.is_empty() { Err(mistake(format!("no {noun} is ticked"), "Tick at least one.")) } else { Ok(ticked) }
}

fn mailboxes(visit: &Visit) -> Result<Vec<String>> {
    required(visit, "mailbox", "mailbox")
}

pub(super) fn only_as_text() -> Error {
    let what = "it has something that its form cannot show";
    conflict("E_ONLY_AS_TEXT", what, "Saving the form would lose that.", "Open it under “All documents”, as text.")
}

fn reply_inputs(editing: &Editing) -> Result<Markup> {
    let Editing { visit, stored, .. } = editing;
    let [subject, body] = ["subject", "body"].map(|key| placeholders::of_template(stored.text(key)));
    let comes_back = |typed: &str, key| placeholders::to_template(typed).is_ok_and(|it| it == stored.text(key));
    if !comes_back(&subject, "subject") || !comes_back(&body, "body") {
        return Err(only_as_text());
    }
    let is_markdown =
        if editing.is_posted() { visit.form.get("markdown").is_some() } else { stored.text("format") == "markdown" };
    Ok(html! {
        (controls::text_area("Text", "body", visit.form.or("body", &body), 10))
        (checkbox("markdown", "on", is_markdown, "Format it: **bold**, *italic*, lists and [links](https://…)"))
        (field(visit, "Subject, unless it is to repeat the customer’s", "text", "subject", &subject))
        (editing.mailboxes())
        @if stored.document["translations"].is_object() {
            p.notice.warn { "It has translations, which stay as they are. Edit it as text to change them too." }
        }
    })
}

fn reply_keys(visit: &Visit) -> Result<Value> {
    let template = |name: &str| {
        let typed = visit.form.get(name).filter(|typed| !typed.trim().is_empty());
        typed
            .map(placeholders::to_template)
            .transpose()
            .map_err(|words| mistake("it has an unknown placeholder", words))
    };
    Ok(json!({
        "mailboxes": mailboxes(visit)?,
        "subject": template("subject")?,
        "body": template("body")?.ok_or_else(|| mistake("it has no text", "Write one."))?,
        "format": visit.form.get("markdown").map(|_| "markdown"),
    }))
}

fn sorter_inputs(editing: &Editing) -> Result<Markup> {
    let Editing { visit, desk, stored } = editing;
    let labels = texts(&stored.document["labels"]);
    let picks = visit.form.or("picks", if labels.is_empty() { "templates" } else { "labels" });
    let kinds = options([("templates", "A saved reply"), ("labels", "A label")]);
    let usual = budgets::SORTER_WRONG_AT_MOST_PERCENT.value() as f64;
    let bound = stored.document["wrong_at_most_percent"].as_f64().unwrap_or(usual).to_string();
    let replies = desk.options(Source::SavedReplies, &editing.ticked_mailboxes(), "");
    Ok(html! {
        (editing.mailboxes())
        (labelled("For each message, it picks", select("For each message, it picks", "picks", kinds, picks, true)))
        @if picks == "labels" {
            label {
                "The labels, one on each line"
                textarea name="labels" rows="5" dir="auto" { "\n" (visit.form.or("labels", &labels.join("\n"))) }
            }
        } @else if replies.is_empty() {
            p.quiet { "There is no saved reply yet. " a href="/admin/replies?new=on" { "Write one" } " first." }
        } @else {
            (boxes("From these", "templates", replies, &editing.ticked("templates", "templates")))
        }
        (field(visit, "Of 100 choices that it is sure of, how many may be wrong", "text", "bound", &bound))
        p.quiet.small {
            "It only suggests, until a rule uses it. It becomes sure once it has shown that it keeps that bound."
        }
    })
}

fn sorter_keys(visit: &Visit) -> Result<Value> {
    let bound = visit.form.text("bound").trim_end_matches(['%', ' ']).trim().replace(',', ".").parse::<f64>();
    let bound = bound
        .ok()
        .filter(|it| it.is_finite())
        .ok_or_else(|| mistake("its bound is no number", "Give one, such as 2."))?;
    let lines = visit.form.text("labels").lines().map(str::trim).filter(|line| !line.is_empty());
    let (templates, labels) = match Vec::from_iter(lines) {
        _ if visit.form.text("picks") != "labels" => (Some(required(visit, "templates", "saved reply")?), None),
        labels if labels.is_empty() => return Err(mistake("it has no label to pick", "Name at least one.")),
        labels => (None, Some(labels)),
    };
    let mailboxes = mailboxes(visit)?;
    Ok(json!({"mailboxes": mailboxes, "templates": templates, "labels": labels, "wrong_at_most_percent": bound}))
}

/// Retires the document that the page's address names, and goes back to its list.
pub(super) fn retire(visit: &Visit, kind: DocumentKind, list: &str) -> Result<Done> {
    let name = visit.query.text("name");
    visit.acting.change_the_desk(|| {
        editor::require_as_seen(visit, kind, name, visit.form.text("seen"))?;
        visit.call(DocumentRetire::new(kind, name))
    })?;
    Ok(Done::Redirect(list.into()))
}

impl List {
    pub(crate) fn named(page: &str) -> Option<&'static Self> {
        LISTS.iter().find(|list| list.page == page)
    }

    fn path(&self) -> String {
        format!("/admin/{}", self.page)
    }

    fn form_page(&self, name: Option<&str>) -> String {
        link(&self.path(), [name.map_or(("new", "on"), |name| ("name", name))])
    }

    pub(crate) fn show(&self, visit: &Visit) -> Result<Page> {
        let desk = Desk::load(visit)?;
        if visit.query.get("name").or(visit.query.get("new")).is_some() {
            return self.form(visit, &desk);
        }
        let row = |(name, document): (&String, &Value)| {
            let page = if self.kind == DocumentKind::Sorter { sorter::page(name) } else { self.form_page(Some(name)) };
            let summary = (self.summary)(document);
            vec![
                html! { a href=(page) { bdi { (name) } } },
                html! { bdi.quiet { (butler_ast::wording::excerpt(&summary)) } },
            ]
        };
        let rows = Vec::from_iter(desk.documents(self.kind).map(row));
        let content = html! {
            (widgets::heading(self.title, html! {
                a.button.primary href=(self.form_page(None)) { "New " (self.noun) }
            }))
            @if rows.is_empty() {
                (widgets::empty(&format!("No {} yet", self.title.to_lowercase()), self.about))
            } @else {
                p.quiet { (self.about) } (widgets::table(&["Name", "What it holds"], rows))
            }
        };
        Ok(Page { title: self.title.into(), content })
    }

    fn form(&self, visit: &Visit, desk: &Desk) -> Result<Page> {
        let name = visit.query.get("name");
        let stored = Stored::of_page(visit, self.kind)?;
        let title = name.map_or(format!("New {}", self.noun), |name| format!("Edit {name}"));
        let content = html! {
            (widgets::heading(&title, ""))
            form.builder #document method="post" autocomplete="off" {
                (widgets::default_button("save")) (stored.preamble(visit))
                section.card.stack {
                    (name_field(visit.form.or("name", name.unwrap_or_default()), self.example_name, name.is_some()))
                    ((self.inputs)(&Editing { visit, desk, stored: &stored })?)
                }
                div.actions.bulk {
                    (button("primary", "save", "Save"))
                    @if self.kind == DocumentKind::Sorter { (controls::update_button()) }
                    @if let Some(name) = name { (stored::other_actions(self.kind, name)) }
                    a.button href=(self.path()) { "Cancel" }
                }
            }
        };
        Ok(Page { title, content })
    }

    /// Only a saved reply is picked by its name in the composer. The others' names are parts of what authors write.
    fn name_for(&self, typed: &str) -> Result<String> {
        let words = Vec::from_iter(typed.split_whitespace());
        match self.kind {
            _ if words.is_empty() => {
                Err(mistake("it has no name", format!("Give it one, such as “{}”.", self.example_name)))
            }
            DocumentKind::Template => Ok(words.join(" ")),
            _ => Ok(words.join("-").to_lowercase()),
        }
    }

    pub(crate) fn act(&self, visit: &Visit) -> Result<Done> {
        if visit.pressed().0 == "retire" {
            return retire(visit, self.kind, &self.path());
        }
        let edited = visit.query.owned("name");
        let name = edited.clone().map_or_else(|| self.name_for(visit.form.text("name")), Ok)?;
        stored::save(visit, self.kind, &name, edited.is_none(), &(self.keys)(visit)?)?;
        Ok(Done::Redirect(self.path()))
    }
}
