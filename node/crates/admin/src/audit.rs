//! The audit trail, in sentences.

use crate::{
    butlers::unattended,
    people,
    visit::{Done, Page, Visit},
    widgets::{self, plain},
    words::{self, capitalized},
};
use contract::{DocumentKind, Relation, request::*, response::AuditEntry};
use mailda_base::error::Result;
use mailda_builder::sentences;
use maud::{Markup, html};
use runtime_ids::{CaseId, RunId, SendId};
use serde_json::Value;

/// What was done. `{}` is what it was done to.
const ACTIONS: [(&str, &str); 66] = [
    ("node.restored", "Restored the Node from a backup"),
    ("vault.rotated", "Added a new key"),
    ("vault.keys_dropped", "Dropped the old keys"),
    ("user.added", "Added {}"),
    ("user.invited", "Invited {}"),
    ("user.password_set", "Set the password of {}"),
    ("user.factor_set", "Set up a second factor for {}"),
    ("user.factor_removed", "Removed the second factor of {}"),
    ("user.recovery_code_used", "Used a recovery code of {}"),
    ("user.linked", "Tied {} to their account for single sign-on"),
    ("user.unlinked", "Untied {} from their account for single sign-on"),
    ("user.disabled", "Disabled {}"),
    ("token.created", "Made a token"),
    ("token.revoked", "Revoked a token"),
    ("mailbox.added", "Added the mailbox {}"),
    ("mailbox.removed", "Removed the mailbox {}"),
    ("mailbox.changed", "Changed the addresses of {}"),
    ("mailbox.connected", "Connected {} to its provider"),
    ("mailbox.disconnected", "Disconnected {} from its provider"),
    ("label.changed", "Renamed or removed the label {}"),
    ("grant.added", "Gave {} a right"),
    ("grant.removed", "Took a right from {}"),
    ("org.changed", "Changed the desk’s value {}"),
    ("config.changed", "Changed the setting {}"),
    ("butler.drafted", "Saved a draft of the rule {}"),
    ("butler.discarded", "Discarded the draft of the rule {}"),
    ("butler.published", "Published the rule {}"),
    ("butler.paused", "Paused the rule {}"),
    ("butler.resumed", "Resumed the rule {}"),
    ("policy.published", "Published the policy {}"),
    ("policy.retired", "Retired the policy {}"),
    ("document.published", "Published {}"),
    ("document.retired", "Retired {}"),
    ("secret.set", "Set the secret {}"),
    ("secret.removed", "Removed the secret {}"),
    ("case.routed", "Moved {} to another mailbox"),
    ("case.erased", "Erased a case for good"),
    ("case.expired", "Erased a case that was past its time"),
    ("person.exported", "Exported all that is held of a person"),
    ("customer.changed", "Changed a customer’s record"),
    ("customer.merged", "Merged two customers"),
    ("customer.imported", "Imported customers"),
    ("customer.erased", "Erased a customer’s record"),
    ("customer.blocked", "Blocked a sender"),
    ("customer.unblocked", "Unblocked a sender"),
    ("company.changed", "Changed a company"),
    ("company.removed", "Removed a company"),
    ("hold.added", "Placed a legal hold"),
    ("hold.removed", "Ended a legal hold"),
    ("run.retried", "Tried {} again"),
    ("run.started_late", "Started {} afterwards"),
    ("approval.given", "Approved a rule’s request"),
    ("approval.denied", "Denied a rule’s request"),
    ("service.tried", "Tried the service {}"),
    ("sorter.taught", "Taught the sorter {}"),
    ("sorter.forgot", "Had the sorter {} forget what it was taught"),
    ("send.sealed", "Wrote {}"),
    ("send.released", "Released {}"),
    ("send.approved", "Approved {}"),
    ("send.denied", "Denied {}"),
    ("send.cancelled", "Cancelled {}"),
    ("send.resent", "Sent {} again"),
    ("send.retried", "Tried {} again at once"),
    ("send.redecided", "Decided anew what {} waits for"),
    ("send.attempted", "Offered {} to the mail server"),
    ("send.bounced", "Learned that {} bounced"),
];

/// Each sort of action that the trail can be narrowed to.
const SORTS: [(&str, &str); 14] = [
    ("", "Anything"),
    ("user", "People"),
    ("grant", "Rights"),
    ("token", "Tokens"),
    ("mailbox", "Mailboxes"),
    ("butler", "Rules"),
    ("policy", "Policies"),
    ("document", "Other documents"),
    ("config", "Settings"),
    ("send", "Replies"),
    ("customer", "Customers"),
    ("case.erased", "Erasures"),
    ("person", "Exports"),
    ("hold", "Legal holds"),
];

/// The page for a word that is an id, and a noun for it.
pub(crate) fn page_of(word: &str) -> Option<(String, &'static str)> {
    let kinds = [
        (word.parse::<RunId>().is_ok(), "runs", "a run"),
        (word.parse::<SendId>().is_ok(), "sends", "a reply"),
        (word.parse::<CaseId>().is_ok(), "cases", "a case"),
    ];
    kinds.into_iter().find(|(is_one, ..)| *is_one).map(|(_, path, noun)| (format!("/{path}/{word}"), noun))
}

/// An id or a digest tells a reader nothing. Either is a long word that ends in nothing but letters and digits.
fn is_for_machines(text: &str) -> bool {
    let tail = text.rsplit('_').next().unwrap_or_default();
    tail.len() >= "01ARZ3NDEKTSV4RRFFQ69G5FAV".len() && tail.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// `None` if it has nothing to say to a person.
fn value_in_words(value: &Value) -> Option<String> {
    match value {
        Value::Bool(is_so) => is_so.then(|| "yes".into()),
        Value::Number(number) => Some(number.to_string()),
        Value::String(text) if let Some(relation) = Relation::named(text) => {
            Some(words::RELATIONS.iter().find(|it| it.0 == relation).map_or("Administer the Node", |it| it.1).into())
        }
        Value::String(text) => (!is_for_machines(text)).then(|| sentences::reason(text)),
        Value::Array(items) => Some(Vec::from_iter(items.iter().filter_map(value_in_words)).join(", ")),
        Value::Object(_) => Some(details(value)),
        Value::Null => None,
    }
    .filter(|words| !words.is_empty())
}

fn details(detail: &Value) -> String {
    let spaced = |character: char| match character {
        '_' => " ".into(),
        capital if capital.is_uppercase() => format!(" {}", capital.to_lowercase()),
        other => other.to_string(),
    };
    let entry = |(key, value): (&String, &Value)| {
        let key = if key == "relation" { "right".into() } else { String::from_iter(key.chars().map(spaced)) };
        Some(format!("{key}: {}", value_in_words(value)?))
    };
    let entries =
        detail.as_object().into_iter().flatten().filter(|(key, _)| !["kind", "runnable"].contains(&key.as_str()));
    Vec::from_iter(entries.filter_map(entry)).join("; ")
}

fn sentence(entry: &AuditEntry) -> Markup {
    if let Some(rule) = entry.subject.strip_suffix(unattended::SUFFIX).filter(|_| entry.action.starts_with("policy.")) {
        let (start, end) = if entry.action == "policy.published" {
            ("Let", "leave by themselves")
        } else {
            ("Had", "wait for a person")
        };
        return html! { (start) " the replies of " strong { bdi { (rule) } } " " (end) };
    }
    let known = ACTIONS.iter().find(|(action, _)| *action == entry.action);
    let words =
        known.map_or_else(|| capitalized(&entry.action.replace(['.', '_'], " ")), |(_, words)| words.to_string());
    let kind = entry.detail["kind"].as_str().and_then(DocumentKind::named).map(|kind| match kind {
        DocumentKind::Template => "saved reply",
        DocumentKind::Butler => "rule",
        other => other.as_str(),
    });
    let subject = match page_of(&entry.subject) {
        Some((page, noun)) => html! { a href=(page) { (noun) } },
        None => html! { @if let Some(kind) = kind { "the " (kind) " " } strong { bdi { (entry.subject) } } },
    };
    let details = details(&entry.detail);
    html! {
        div {
            @match words.split_once("{}") { Some((before, after)) => { (before) (subject) (after) }, None => (words), }
            @if !details.is_empty() { div.quiet.small { bdi { (capitalized(&details)) } } }
        }
    }
}

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    let query = &visit.query;
    let page = visit.call(request!(
        AuditList::new(),
        actor: query.owned("actor"),
        action: query.owned("action"),
        subject: query.get("subject").map(|subject| subject.trim().into()),
        after: query.owned("after"),
    ))?;
    let users = people::all_users(visit)?.into_iter().map(|user| user.email);
    let butlers = whole_list!(visit, ButlerList::new())?.into_iter().map(|butler| butler.name);
    let actors = Vec::from_iter(users.chain(butlers));
    let row = |it: &AuditEntry| {
        vec![widgets::time(visit, &it.at), plain(it.actor.as_deref().unwrap_or("Mailda")), sentence(it)]
    };
    let content = html! {
        (widgets::heading(
            "Audit trail",
            html! { form method="post" { (widgets::button("", "verify", "Verify the whole chain")) } },
        ))
        form.filters {
            (widgets::select("Who", "actor", widgets::or_none("Anyone", &actors), query.text("actor")))
            (widgets::select("What", "action", SORTS, query.text("action")))
            (widgets::field(visit, "Done to this name or address", "text", "subject", query.text("subject")))
            button { "Show" }
        }
        @if page.items.is_empty() {
            (widgets::empty_page(visit, "No such entry", "A name or an address must be given whole."))
        } @else {
            (widgets::table(&["When", "Who", "What"], page.items.iter().map(row)))
            (widgets::pager(visit, page.next.as_deref()))
        }
    };
    Ok(Page { title: "Audit trail".into(), content })
}

pub(crate) fn verify(visit: &mut Visit) -> Result<Done> {
    let proof = visit.call(AuditVerify::new())?;
    Ok(visit.finished(html! {
        "All " (proof.entries) " entries are as they were written. The last one's digest is " code { (proof.head) } "."
    }))
}
