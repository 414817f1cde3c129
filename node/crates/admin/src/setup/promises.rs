//! Promises: their list, the common ones to start from, and the form that proves one before it is published.

use super::{
    conditions,
    controls::{self, Sheet, labelled, options, select},
    desk::Desk,
    lists, rules,
    stored::{self, Stored},
};
use crate::{
    fields::Fields,
    proofs,
    visit::{Done, Page, Visit, link},
    widgets::{self, badge, button, checkbox},
    words::{BAD, GOOD, capitalized},
};
use butler_ast::v2::Event;
use contract::{
    DocumentKind, PromiseVerdict,
    request::{ButlerList, PromiseList},
    response::{ButlerSummary, Proof},
};
use mailda_base::error::Result;
use mailda_builder::{
    Fault, Form,
    promise::{self, CLAIMS, Claim, Promise},
    triggers,
};
use maud::{Markup, html};
use serde_json::{Value, json};

const PATH: &str = "/admin/promises";
const KIND: DocumentKind = DocumentKind::Promise;

/// Its form, if it has one that can hold it.
fn page(name: &str, document: &Value) -> String {
    match Promise::of_document(document) {
        Some(_) => link(PATH, [("name", name)]),
        None => widgets::editor_page(KIND, Some(name)),
    }
}

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    let desk = Desk::load(visit)?;
    if visit.query.get("name").or(visit.query.get("claim")).is_some() { form(visit, &desk) } else { list(visit, &desk) }
}

fn list(visit: &Visit, desk: &Desk) -> Result<Page> {
    let standings = whole_list!(visit, PromiseList::new())?;
    let row = |(name, document): (&String, &Value)| {
        let holds = standings.iter().any(|standing| standing.name == *name && standing.holds);
        vec![
            html! { a href=(page(name, document)) { bdi { (name) } } },
            html! { bdi { (promise::in_words(document)) } },
            badge(if holds { (GOOD, "Holds") } else { (BAD, "Does not hold") }),
        ]
    };
    let content = html! {
        (widgets::heading("Promises", html! {
            a.button href=(widgets::editor_page(KIND, None)) { "Write one as text" }
        }))
        p.quiet {
            "A promise says what your rules, all together, must always or never do. It is proved for every message "
            "that could arrive, and from then on no change that would break it can be published."
        }
        (proofs::broken(visit)?)
        @if !standings.is_empty() {
            (widgets::table(&["Name", "What it says", "State"], desk.documents(KIND).map(row)))
        }
        h2 { "Make a promise" }
        div.gallery {
            @for claim in CLAIMS { (controls::tile(&link(PATH, [("claim", claim.key)]), claim.title, claim.about)) }
        }
    };
    Ok(Page { title: "Promises".into(), content })
}

/// The keys of its document, where null takes away what an earlier version had.
fn keys_of(promise: &Promise) -> Result<Value, Vec<Fault>> {
    let unnamed = promise.name.trim().is_empty().then(|| Fault::new("name", "Give it a name."));
    let mut keys = json!({"when": null, "never": null, "always": null, "absences": null});
    match (promise.to_keys(), unnamed) {
        (Ok(given), None) => given.as_object().into_iter().flatten().for_each(|(key, it)| keys[key] = it.clone()),
        (given, unnamed) => return Err(given.err().into_iter().flatten().chain(unnamed).collect()),
    }
    Ok(keys)
}

fn form(visit: &Visit, desk: &Desk) -> Result<Page> {
    let name = visit.query.get("name");
    let stored = Stored::of_page(visit, KIND)?;
    let promise = match name {
        _ if visit.form.get("claim").is_some() => Promise::of_form(&Form::of(&visit.form.0)),
        Some(_) => Promise::of_document(&stored.document).ok_or_else(lists::only_as_text)?,
        None => Promise::new(Claim::named(visit.query.text("claim")), desk.usual_mailboxes()),
    };
    let was_tried = ["check", "publish"].contains(&&*visit.pressed().0);
    let faults = keys_of(&promise).err().filter(|_| was_tried).unwrap_or_default();
    let sheet = Sheet { desk, mailboxes: &promise.mailboxes, faults: &faults };
    let events =
        options(Event::ALL.iter().map(|event| (event.as_str(), capitalized(triggers::event_in_words(*event)))));
    let claims = options(CLAIMS.iter().map(|claim| (claim.key, claim.title.trim_end_matches(" when…"))));
    let title = name.map_or("New promise".into(), |name| format!("Edit {name}"));
    let content = html! {
        (widgets::heading(&title, ""))
        form.builder #promise method="post" autocomplete="off" {
            (widgets::no_default_button()) (stored.preamble(visit))
            section.card.stack #about {
                (controls::name_field(&promise.name, "Legal mail goes to a person", name.is_some()))
                (sheet.fault("name"))
                (sheet.mailbox_boxes())
                div.inputs {
                    (labelled("The promise", select("The promise", "claim", claims, promise.claim.key, true)))
                    @if let Some((title, source)) = promise.claim.choice {
                        (labelled(title, sheet.choice(title, "value", source, "", &promise.value)))
                    }
                }
                (sheet.fault("value"))
                (checkbox("absences", "on", promise.covers_absences, "It must hold while colleagues are away too"))
            }
            section.card.stack #start {
                h2 { "When" } div.inputs { (select("When", "when", events, promise.event.as_str(), true)) }
            }
            (conditions::section(&sheet, &promise.conditions, promise.event))
            div.actions.bulk {
                (button("primary", "publish", "Prove and publish")) (button("", "check", "Only check it"))
                (controls::update_button())
                @if let Some(name) = name { (stored::other_actions(KIND, name)) }
                a.button href=(PATH) { "Cancel" }
            }
        }
    };
    Ok(Page { title, content })
}

pub(crate) fn act(visit: &mut Visit) -> Result<Done> {
    let (verb, object) = visit.pressed();
    let mut promise = Promise::of_form(&Form::of(&visit.form.0));
    match &*verb {
        "retire" => return lists::retire(visit, KIND, PATH),
        "check" | "publish" => {}
        _ => {
            promise.conditions.rearrange(&verb, &object);
            let seen = ("seen".to_string(), visit.form.text("seen").to_string());
            visit.form = Fields(promise.to_form().into_pairs().into_iter().chain([seen]).collect());
            return Ok(Done::Notice(html! {}));
        }
    }
    let keys = keys_of(&promise).map_err(|_| rules::incomplete())?;
    let edited = visit.query.get("name");
    let name = edited.unwrap_or(promise.name.trim());
    let (_, proof) = visit.acting.rehearse_a_change(|| stored::write(visit, KIND, name, edited.is_none(), &keys))?;
    match proof {
        Some(proof) if verb == "check" || !is_sound(&proof, name) => {
            let rules = whole_list!(visit, ButlerList::new())?;
            Ok(Done::Notice(verdict(&proof, name, &keys, &rules)))
        }
        _ => stored::save(visit, KIND, name, edited.is_none(), &keys).map(|()| Done::Redirect(PATH.into())),
    }
}

/// Whether the promise is about no event at all, and so is proved whatever the desk does.
fn is_empty(proof: &Proof, name: &str) -> bool {
    proof
        .findings
        .iter()
        .any(|it| it.finding.code == "W_PROMISE_NEVER_APPLIES" && it.finding.what.contains(&format!("`{name}`")))
}

fn is_sound(proof: &Proof, name: &str) -> bool {
    !is_empty(proof, name) && proof.promises.iter().any(|it| it.name == name && it.verdict == PromiseVerdict::Proved)
}

fn verdict(proof: &Proof, name: &str, keys: &Value, rules: &[ButlerSummary]) -> Markup {
    let judged = proof.promises.iter().find(|promise| promise.name == name);
    html! {
        section.card.stack.wide.verdict role="status" {
            h2 { bdi { (promise::in_words(keys)) } }
            @match judged {
                _ if is_empty(proof, name) => p.notice.warn {
                    "Nothing can ever meet these conditions, so it would promise nothing. Check them."
                },
                Some(judged) if judged.verdict == PromiseVerdict::Proved => p.notice.good {
                    "Your rules keep this promise, for all mail. It is not published yet."
                },
                Some(judged) if let Some(example) = &judged.example => {
                    p.notice.bad { "Your rules break this promise, so it is not published. Here is how." }
                    (proofs::example(example, None))
                    p {
                        "Mend a rule in another tab, and then try this again. A rule can be kept from such mail with "
                        "the opposite condition, or by an earlier rule that stops it."
                    }
                    div.actions {
                        @for rule in rules.iter().filter(|rule| example.outcome.contains(&format!("`{}`", rule.name))) {
                            a.button href=(widgets::butler_page(&rule.name, None)) target="_blank" {
                                bdi { (rule.name) }
                            }
                        }
                        a.button href="/butlers" target="_blank" { "All rules" }
                    }
                },
                _ => p.notice.warn {
                    "It could not be proved, so it is not published. "
                    (proofs::told(judged.and_then(|judged| judged.why.as_deref()).unwrap_or_default()))
                },
            }
        }
    }
}
