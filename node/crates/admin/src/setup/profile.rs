//! The tabs of a mailbox's page that edit its document: hours, targets, fields and addresses.

use super::{
    controls::{self, labelled, options, row_button, select},
    desk::{keys, texts},
    hours,
    stored::{self, Stored, mistake},
};
use crate::{
    fields, guard,
    visit::{Done, Page, Visit, link},
    widgets::{self, button, field, hidden},
};
use contract::DocumentKind;
use mailda_base::error::Result;
use mailda_builder::{items, spans::Span};
use maud::{Markup, html};
use serde_json::{Map, Value, json};

pub(crate) struct Tab {
    key: &'static str,
    title: &'static str,
    inputs: fn(&Visit, &Stored) -> Markup,
    /// The keys that the posted form gives the document.
    keys: fn(&Visit) -> Result<Value>,
}

const TABS: [Tab; 4] = [
    Tab { key: "hours", title: "Hours", inputs: hours::inputs, keys: hours::keys },
    Tab { key: "targets", title: "Targets", inputs: target_inputs, keys: target_keys },
    Tab { key: "fields", title: "Fields", inputs: field_inputs, keys: field_keys },
    Tab { key: "addresses", title: "Addresses", inputs: address_inputs, keys: address_keys },
];

pub(crate) fn page(address: &str, tab: Option<&str>) -> String {
    link("/admin/mailbox", [("address", address)].into_iter().chain(tab.map(|tab| ("tab", tab))))
}

/// The heading of each of a mailbox's pages, with its tabs.
pub(crate) fn heading(visit: &Visit, address: &str) -> Markup {
    let tabs = [(None, "General")].into_iter().chain(TABS.iter().map(|tab| (Some(tab.key), tab.title)));
    let as_text =
        html! { a.button href=(widgets::editor_page(DocumentKind::Mailbox, Some(address))) { "Edit as text" } };
    html! {
        (widgets::heading(address, as_text))
        nav.sections aria-label="This mailbox’s settings" {
            @for (key, title) in tabs {
                a href=(page(address, key)) aria-current=[(key == visit.query.get("tab")).then_some("page")] { (title) }
            }
        }
    }
}

impl Tab {
    pub(crate) fn of_page(visit: &Visit) -> Option<&'static Self> {
        TABS.iter().find(|tab| tab.key == visit.query.text("tab"))
    }

    pub(crate) fn show(&self, visit: &Visit, address: &str) -> Result<Page> {
        let stored = Stored::load(visit, DocumentKind::Mailbox, address)?;
        let content = html! {
            (heading(visit, address))
            form.builder id=(self.key) method="post" autocomplete="off" {
                (widgets::no_default_button()) (stored.preamble(visit)) ((self.inputs)(visit, &stored))
            }
        };
        Ok(Page { title: format!("{} of {address}", self.title), content })
    }

    /// Any other button adds or removes a row, which the form does as it is shown again.
    pub(crate) fn act(&self, visit: &mut Visit, address: &str) -> Result<Done> {
        if visit.pressed().0 != "save" {
            return Ok(Done::Notice(html! {}));
        }
        let write = || stored::write(visit, DocumentKind::Mailbox, address, false, &(self.keys)(visit)?);
        visit.acting.change_the_desk(write)?;
        Ok(visit.finished("Saved."))
    }
}

/// The posted rows of a list, whose cells have these names, with the row that a button has added or removed.
fn posted_rows<const CELLS: usize>(visit: &Visit, list: &str, names: [&str; CELLS]) -> Vec<[String; CELLS]> {
    let columns = names.map(|name| Vec::from_iter(visit.form.all(name)));
    let (verb, object) = visit.pressed();
    let count = columns[0].len() + usize::from(verb == "add");
    let kept = (0..count).filter(|row| verb != "remove" || object != format!("{list}.{row}"));
    kept.map(|row| columns.each_ref().map(|column| column.get(row).copied().unwrap_or_default().into())).collect()
}

fn is_posted(visit: &Visit) -> bool {
    visit.form.get("do").is_some()
}

fn or_null(entries: Map<String, Value>) -> Value {
    if entries.is_empty() { Value::Null } else { entries.into() }
}

fn save_bar() -> Markup {
    html! { div.actions.bulk { (button("primary", "save", "Save")) } }
}

const EVERYONE: &str = "default";
const TARGETS: [(&str, &str); 3] =
    [("first_answer", "First answer"), ("next_answer", "Each later answer"), ("close", "Closing")];

/// Each a tier, with its span for each of [`TARGETS`].
fn posted_tiers(visit: &Visit) -> Vec<(String, [Span; 3])> {
    let names = [
        "tier",
        "first_answer.amount",
        "first_answer.unit",
        "next_answer.amount",
        "next_answer.unit",
        "close.amount",
        "close.unit",
    ];
    let tier = |row: [String; 7]| {
        let span = |cell: usize| Span::new(&row[cell], if row[cell + 1].is_empty() { "h" } else { &row[cell + 1] });
        (row[0].clone(), [1, 3, 5].map(span))
    };
    posted_rows(visit, "tier", names).into_iter().map(tier).collect()
}

fn target_inputs(visit: &Visit, stored: &Stored) -> Markup {
    let targets = &stored.document["targets"];
    let of_tier = |tier: String| {
        let spans = TARGETS.map(|(key, _)| Span::of_text(targets[&tier][key].as_str().unwrap_or_default(), true));
        (tier, spans)
    };
    let names = [EVERYONE.to_string()].into_iter().chain(keys(targets).filter(|tier| tier != EVERYONE));
    let tiers = if is_posted(visit) { posted_tiers(visit) } else { names.map(of_tier).collect() };
    html! {
        section.card.stack {
            h2 { "Targets" }
            p.quiet {
                "How much working time an answer or closing a case may take. Lists show what is due, and a rule can "
                "warn of it. What is left empty for a tier is as for everyone. Give customers their tiers under "
                a href="/customers" { "Customers" } "."
            }
            @for (row, (tier, spans)) in tiers.iter().enumerate() {
                div.part.step role="group" aria-label={"Targets " (row + 1)} data-row={"tier." (row)} {
                    div.stack {
                        @if row == 0 {
                            strong { "For everyone" } (hidden("tier", EVERYONE))
                        } @else {
                            (labelled("Tier", html! {
                                input name="tier" value=(tier) aria-label="Tier" placeholder="such as: gold";
                            }))
                        }
                        div.inputs.columns {
                            @for ((key, title), span) in TARGETS.iter().zip(spans) {
                                (labelled(title, controls::span(title, &format!("{key}."), span, true)))
                            }
                        }
                    }
                    @if row > 0 { (row_button("remove", &format!("tier.{row}"), "×", "Remove this tier")) }
                }
            }
            div { (button("", "add:tier", "Add a tier")) }
        }
        section.card.stack {
            h2 { "Ratings" }
            (field(
                visit,
                "To ask for a rating after each answer, write the question, such as “How did we do?”",
                "text",
                "ask_for_rating",
                stored.text("ask_for_rating"),
            ))
        }
        (save_bar())
    }
}

fn target_keys(visit: &Visit) -> Result<Value> {
    let mut targets = Map::new();
    for (tier, spans) in posted_tiers(visit) {
        let mut allowances = Map::new();
        for ((key, title), span) in TARGETS.iter().zip(spans) {
            let written =
                span.written().map_err(|fix| mistake(format!("“{title}” has no time that can be read"), fix))?;
            allowances.extend(written.map(|written| (key.to_string(), written.into())));
        }
        let tier = Vec::from_iter(tier.split_whitespace()).join(" ").to_lowercase();
        if allowances.is_empty() {
            continue;
        } else if tier.is_empty() {
            return Err(mistake("a tier has no name", "Give it one, such as “gold”."));
        } else if targets.insert(tier.clone(), allowances.into()).is_some() {
            return Err(mistake(format!("the tier “{tier}” is there twice"), "Remove one."));
        }
    }
    Ok(json!({"targets": or_null(targets), "ask_for_rating": visit.form.get("ask_for_rating")}))
}

const FIELD_CELLS: [&str; 4] = ["name", "type", "choices", "stored"];
const FIELD_TYPES: [(&str, &str); 4] =
    [("text", "A line of text"), ("integer", "A whole number"), ("date", "A day"), ("choice", "One of a list")];

fn field_inputs(visit: &Visit, stored: &Stored) -> Markup {
    let declared = stored.document["fields"].as_object().into_iter().flatten().map(|(name, field)| {
        let kind = field["type"].as_str().unwrap_or_default();
        [name.clone(), kind.into(), mailda_builder::typed(&texts(&field["of"])), "on".into()]
    });
    let rows = if is_posted(visit) { posted_rows(visit, "field", FIELD_CELLS) } else { declared.collect() };
    html! {
        section.card.stack {
            h2 { "Fields" }
            p.quiet { "What colleagues and rules can record on a case, such as an order number." }
            @for (row, [name, kind, choices, is_stored]) in rows.iter().enumerate() {
                div.part.step role="group" aria-label={"Field " (row + 1)} data-row={"field." (row)} {
                    (hidden("stored", is_stored))
                    div.inputs.columns {
                        // Cases keep their values under the name.
                        (labelled("Name", html! {
                            input name="name" value=(name) readonly[!is_stored.is_empty()] aria-label="Name" dir="auto";
                        }))
                        (labelled("It holds", select("It holds", "type", options(FIELD_TYPES), kind, true)))
                        @if kind == "choice" {
                            (labelled("The list", html! {
                                input name="choices" value=(choices) aria-label="The list"
                                    placeholder="such as: low, high";
                            }))
                        } @else {
                            (hidden("choices", choices))
                        }
                    }
                    (row_button("remove", &format!("field.{row}"), "×", "Remove this field"))
                }
            }
            div.actions { (button("", "add:field", "Add a field")) (controls::update_button()) }
        }
        (save_bar())
    }
}

fn field_keys(visit: &Visit) -> Result<Value> {
    let mut declared = Map::new();
    for [name, kind, choices, _] in posted_rows(visit, "field", FIELD_CELLS) {
        let name = Vec::from_iter(name.split([' ', '-']).filter(|word| !word.is_empty())).join("_");
        let field = match items(&choices) {
            _ if name.is_empty() && choices.is_empty() => continue,
            _ if name.is_empty() => return Err(mistake("a field has no name", "Give it one, or remove it.")),
            _ if kind != "choice" => json!({"type": kind}),
            choices if choices.is_empty() => {
                return Err(mistake(format!("“{name}” has no list"), "Give its values, with commas between them."));
            }
            choices => json!({"type": kind, "of": choices}),
        };
        if declared.insert(name.clone(), field).is_some() {
            return Err(mistake(format!("the field “{name}” is there twice"), "Remove one."));
        }
    }
    Ok(json!({"fields": or_null(declared)}))
}

/// The mailbox's aliases and its sender. Commands change these without changing its document.
fn live_addresses(visit: &Visit) -> (Vec<String>, Option<String>) {
    let address = visit.query.text("address");
    let mailbox = visit.mailboxes().unwrap_or_default().into_iter().find(|mailbox| mailbox.address == address);
    mailbox.map(|it| (it.aliases, it.sender)).unwrap_or_default()
}

fn address_inputs(visit: &Visit, stored: &Stored) -> Markup {
    let address = visit.query.text("address");
    let (aliases, sender) = live_addresses(visit);
    let shown = json!([aliases, sender]).to_string();
    let senders = options([address].into_iter().chain(aliases.iter().map(String::as_str)).map(|it| (it, it)));
    let sender = visit.form.or("sender", sender.as_deref().unwrap_or(stored.text("sender")));
    html! {
        section.card.stack {
            h2 { "Other addresses" }
            (hidden("shown", visit.form.or("shown", &shown)))
            p.quiet {
                "Mail to these is filed here too, and is answered from the address that it was sent to. Your mail "
                "provider or server must deliver them to this mailbox."
            }
            label {
                "One on each line"
                textarea name="aliases" rows="4" { "\n" (visit.form.or("aliases", &aliases.join("\n"))) }
            }
            @if !aliases.is_empty() {
                (labelled("New mail is sent from", select("New mail is sent from", "sender", senders, sender, false)))
            }
        }
        (save_bar())
    }
}

fn address_keys(visit: &Visit) -> Result<Value> {
    if serde_json::from_str::<Value>(visit.form.text("shown")).ok() != Some(json!(live_addresses(visit))) {
        return Err(guard::changed("somebody has changed its addresses"));
    }
    let address = visit.query.text("address");
    let mut aliases = fields::addresses(&visit.form.text("aliases").to_lowercase());
    aliases.retain(|alias| alias != address);
    aliases.sort();
    aliases.dedup();
    let sender = visit.form.get("sender").filter(|sender| aliases.iter().any(|alias| alias == sender));
    Ok(json!({"aliases": aliases, "sender": sender.unwrap_or(address)}))
}
