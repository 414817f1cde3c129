//! Mailboxes: each one's connection, name, signature and retention.

use crate::{
    expiring,
    setup::{
        profile::{self, Tab},
        stored::{self, Stored},
    },
    visit::{Done, Page, Visit, link, no_such_page},
    widgets,
    widgets::{badge, button, field, plain},
    words::{BAD, GOOD, PLAIN},
};
use contract::{
    AccountState, DocumentKind, Request,
    request::*,
    response::{Mailbox, SignIn},
};
use mailda_base::error::{Error, Result};
use maud::{Markup, html};
use serde_json::{Value, json};

const RETENTION: [&str; 2] = ["closed_days", "quarantine_days"];

fn connection(mailbox: &Mailbox) -> Markup {
    badge(match mailbox.account.as_ref().map(|account| account.state) {
        None => (PLAIN, "Not connected"),
        Some(AccountState::Working) => (GOOD, "Connected"),
        Some(AccountState::Refused) => (BAD, "Sign-in refused"),
        Some(_) => (BAD, "Not working"),
    })
}

pub(crate) fn list(visit: &Visit) -> Result<Page> {
    let mailboxes = visit.mailboxes()?;
    let rows = mailboxes.iter().map(|it| {
        vec![
            html! { a href=(profile::page(&it.address, None)) { (it.address) } },
            connection(it),
            plain(it.members.join(", ")),
        ]
    });
    let content = html! {
        (widgets::heading("Mailboxes", ""))
        @if !mailboxes.is_empty() { (widgets::table(&["Mailbox", "Account", "Members"], rows)) }
        form.card.stack.narrow method="post" {
            h2 { "Add a mailbox" }
            div.pair { (field(visit, "Its address", "text", "address", "")) (button("primary", "add", "Add")) }
            p.quiet { "You become its first member." }
        }
    };
    Ok(Page { title: "Mailboxes".into(), content })
}

pub(crate) fn add(visit: &mut Visit) -> Result<Done> {
    let added =
        visit.call(request!(MailboxAdd::new(visit.form.text("address")), members: vec![visit.user.email.clone()]))?;
    Ok(Done::Redirect(profile::page(&added.address, None)))
}

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    let address = visit.query.text("address");
    let mailbox = visit.mailboxes()?.into_iter().find(|it| it.address == address).ok_or_else(no_such_page)?;
    if let Some(tab) = Tab::of_page(visit) {
        return tab.show(visit, address);
    }
    let stored = Stored::load(visit, DocumentKind::Mailbox, address)?;
    let document = &stored.document;
    let days = |key| document["retention"][key].as_u64().map(|days| days.to_string()).unwrap_or_default();
    let content = html! {
        (profile::heading(visit, address))
        div.narrow {
            form.card.stack #connection method="post" autocomplete="off" {
                h2 { "Connection " (connection(&mailbox)) }
                @if let Some(account) = &mailbox.account {
                    p {
                        "It reads the inbox at " (account.imap) ", and sends through "
                        @if account.smtp.is_empty() { "the relay" } @else { (account.smtp) } ". "
                        @match &account.sent_folder {
                            Some(name) => { "Its Sent folder is " bdi { (name) } "." },
                            None => "It has found no Sent folder.",
                        }
                        @if let Some(at) = &account.checked_at { " Last read " (widgets::time(visit, at)) "." }
                    }
                    @if let Some(fault) = &account.fault { p.notice.bad { bdi { (fault) } } }
                    details open[visit.form.get("user").is_some()] {
                        summary { "Change it, or sign in anew" } (connect_form(visit, address))
                    }
                    details {
                        summary { "Disconnect" }
                        p { "Its mail stays, here and at the provider." }
                        (button("danger", "disconnect", "Yes, disconnect"))
                    }
                } @else {
                    (connect_form(visit, address))
                }
            }
            form.card.stack #profile method="post" autocomplete="off" {
                h2 { "What it sends and keeps" }
                (stored.preamble(visit))
                (field(
                    visit,
                    "The name beside its address",
                    "text",
                    "display_name",
                    document["display_name"].as_str().unwrap_or_default(),
                ))
                label {
                    "Signature"
                    textarea name="signature" rows="3" dir="auto" {
                        "\n" (visit.form.or("signature", document["signature"].as_str().unwrap_or_default()))
                    }
                }
                (field(
                    visit,
                    "Erase closed cases after so many days. Empty keeps them.",
                    "number",
                    "closed_days",
                    &days("closed_days"),
                ))
                (field(visit, "Erase spam after so many days", "number", "quarantine_days", &days("quarantine_days")))
                div { (button("primary", "profile", "Save")) }
            }
            div.card {
                h2 { "Members" }
                ul.plain {
                    @for it in &mailbox.members { li { a href=(link("/admin/person", [("email", &**it)])) { (it) } } }
                }
                a href="/admin/people" { "Invite or add someone" }
            }
            (crate::mailbox_removal::removal_form(visit, &mailbox, &visit.mailboxes()?))
        }
    };
    Ok(Page { title: address.into(), content })
}

/// Its fields are named as the command's are.
fn connect_form(visit: &Visit, address: &str) -> Markup {
    let is_open = |names: &[&str]| names.iter().any(|name| visit.form.get(name).is_some());
    let providers = [
        ("", "Another, or tell by its address"),
        ("gmail", "Gmail or Google Workspace"),
        ("microsoft", "Microsoft 365"),
        ("fastmail", "Fastmail"),
    ];
    let flows = [
        ("", "No, use the password"),
        ("device", "With a code (Microsoft)"),
        ("code", "In the browser (Google)"),
        ("client", "As the application"),
    ];
    html! {
        div.stack {
            (widgets::select("Provider", "provider", providers, visit.form.text("provider")))
            (field(visit, "Name to sign in with", "text", "user", address))
            (field(visit, "Password, or app password", "password", "password", ""))
            (field(visit, "Also file its old mail, from this day on", "date", "since", ""))
            details #servers open[is_open(&["imap", "smtp"])] {
                summary { "Another provider's servers" }
                div.stack {
                    (field(visit, "IMAP, as imaps://imap.example.com", "text", "imap", ""))
                    (field(visit, "SMTP, as smtps://smtp.example.com", "text", "smtp", ""))
                    label {
                        "A certificate to trust, in PEM"
                        textarea name="caPem" rows="3" { "\n" (visit.form.text("caPem")) }
                    }
                }
            }
            details #folders open[is_open(&["sentFolder", "junkFolder", "archiveFolder"])] {
                summary { "Folders that it does not find by itself" }
                div.stack {
                    (field(visit, "Sent", "text", "sentFolder", ""))
                    (field(visit, "Junk", "text", "junkFolder", ""))
                    (field(visit, "Archive", "text", "archiveFolder", ""))
                }
            }
            details #oauth open[is_open(&["oauth"])] {
                summary { "Sign in by OAuth" }
                div.stack {
                    (widgets::select("How", "oauth", flows, visit.form.text("oauth")))
                    (field(visit, "Your application's id", "text", "clientId", ""))
                    (field(visit, "Its secret", "password", "clientSecret", ""))
                    (field(visit, "Microsoft tenant", "text", "tenant", ""))
                    (field(visit, "For a shared mailbox, the address of who signs in", "text", "smtpUser", ""))
                }
            }
            (widgets::checkbox(
                "junk",
                "true",
                visit.form.get("junk").is_some(),
                "File its Junk folder into quarantine",
            ))
            (widgets::checkbox(
                "noSmtp",
                "true",
                visit.form.get("noSmtp").is_some(),
                "Only read it, and send through the relay",
            ))
            div { (button("primary", "connect", "Connect")) }
        }
    }
}

pub(crate) fn act(visit: &mut Visit) -> Result<Done> {
    let address = &visit.query.text("address").to_string();
    if let Some(tab) = Tab::of_page(visit) {
        return tab.act(visit, address);
    }
    let words = match &*visit.pressed().0 {
        "remove" => return crate::mailbox_removal::remove_mailbox(visit, address),
        "disconnect" => visit.call(MailboxDisconnect::new(address)).map(|_| "Disconnected.")?,
        "profile" => match save_profile(visit, address) {
            Err(error) => return expiring::ask_first(visit, error),
            Ok(()) => "Saved.",
        },
        verb @ ("connect" | "go-on") => {
            let is_wanted = |(key, value): &&(String, String)| {
                key != "do" && !value.is_empty() && (verb == "go-on" || !["ticket", "code"].contains(&&**key))
            };
            let given = visit.form.0.iter().filter(is_wanted).cloned().chain([("address".into(), address.into())]);
            let request: MailboxConnect = serde_json::from_value(MailboxConnect::COMMAND.request_from_text(given)?)?;
            match visit.call(request).map(|connection| connection.sign_in) {
                Ok(Some(sign_in)) => return Ok(Done::Notice(oauth_prompt(&sign_in, expiring::agreed(visit)))),
                Ok(None) => "Connected. New mail is fetched from now on.",
                Err(error) => {
                    if matches!(&error, Error::Refused(refusal) if refusal.erase.is_some()) {
                        // The provider's sign-in is spent, so agreeing begins another.
                        visit.form.0.retain(|(name, _)| !["ticket", "code"].contains(&name.as_str()));
                    }
                    return expiring::ask_first(visit, error);
                }
            }
        }
        _ => return Err(no_such_page()),
    };
    Ok(visit.finished(words))
}

fn oauth_prompt(SignIn { url, user_code, ticket, .. }: &SignIn, erase: Option<u32>) -> Markup {
    html! {
        div.notice.warn.stack role="alert" {
            input type="hidden" form="connection" name="ticket" value=(ticket);
            @if let Some(count) = erase { input type="hidden" form="connection" name="erase" value=(count); }
            p {
                "It is not connected yet. "
                @if url.starts_with("http") {
                    a href=(url) target="_blank" rel="noopener noreferrer" { "Sign in at the provider" }
                }
                @if let Some(code) = user_code { ", and enter the code " strong { (code) } } "."
            }
            @if user_code.is_none() {
                label {
                    "That tab then fails to load a page on localhost. Paste its address here."
                    input form="connection" name="code";
                }
            }
            div { button.primary form="connection" name="do" value="go-on" { "I have signed in" } }
        }
    }
}

fn save_profile(visit: &Visit, address: &str) -> Result {
    let days = |key: &str| {
        visit.form.get(key).map(|typed| (key.into(), typed.parse::<u64>().map_or(json!(typed), Value::from)))
    };
    let retention = serde_json::Map::from_iter(RETENTION.into_iter().filter_map(days));
    let keys = json!({
        "retention": Some(retention).filter(|it| !it.is_empty()),
        "display_name": visit.form.get("display_name"),
        "signature": visit.form.get("signature"),
    });
    stored::save(visit, DocumentKind::Mailbox, address, false, &keys)
}
