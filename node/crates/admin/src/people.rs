//! People, what each may do, and their tokens.

use crate::{
    fields, proofs,
    visit::{Done, Page, Visit, id, link, no_such_page},
    widgets,
    widgets::{badge, button, plain},
    words,
    words::{PLAIN, RELATIONS, WARN},
};
use contract::{
    Relation,
    request::*,
    response::{Invitation, User},
};
use mailda_base::error::Result;
use maud::{Markup, html};
use runtime_ids::TokenId;

const SCOPES: [(&str, &str); 4] = [
    ("read", "Only read"),
    ("triage", "Work cases"),
    ("draft", "Also draft, for a person to release"),
    ("", "Do all that they may"),
];

/// However many pages they take.
pub(crate) fn all_users(visit: &Visit) -> Result<Vec<User>> {
    let mut all = whole_list!(visit, UserList::new())?;
    all.sort_by(|a, b| (a.disabled, &a.email).cmp(&(b.disabled, &b.email)));
    Ok(all)
}

pub(crate) fn list(visit: &Visit) -> Result<Page> {
    let users = all_users(visit)?;
    let mailboxes = visit.mailboxes()?;
    let row = |user: &User| {
        let theirs = Vec::from_iter(
            mailboxes.iter().filter(|it| it.members.contains(&user.email)).map(|it| it.address.as_str()),
        );
        let marks =
            [(user.admin, (PLAIN, "Administrator")), (user.away, (WARN, "Away")), (user.disabled, (WARN, "Disabled"))];
        vec![
            html! {
                a href=(link("/admin/person", [("email", &*user.email)])) { (user.email) }
                @for (_, mark) in marks.iter().filter(|it| it.0) { " " (badge(*mark)) }
            },
            plain(theirs.join(", ")),
        ]
    };
    let is_posted = visit.form.get("do").is_some();
    let is_ticked = |address: &str| {
        if is_posted { visit.form.all("mailbox").any(|ticked| ticked == address) } else { mailboxes.len() == 1 }
    };
    let content = html! {
        (widgets::heading("People", ""))
        (widgets::table(&["Person", "Works in"], users.iter().map(row)))
        form.card.stack.narrow method="post" {
            h2 { "Invite colleagues" }
            (widgets::field(visit, "Their addresses", "text", "emails", ""))
            @for it in &mailboxes {
                (widgets::checkbox(
                    "mailbox",
                    &it.address,
                    is_ticked(&it.address),
                    format!("Let them read and answer {}", it.address),
                ))
            }
            div { (button("primary", "invite", "Invite")) }
        }
    };
    Ok(Page { title: "People".into(), content })
}

/// With the address by which this browser reaches the console.
fn invitation(visit: &Visit, Invitation { email, url, expires_at, mailed, .. }: &Invitation) -> Markup {
    let path = url.find(contract::names::INVITATION_PATH).map_or("", |start| &url[start..]);
    html! {
        label {
            @if *mailed { (email) " is being mailed a link. This one works too" } @else { "Give " (email) " this link" }
            ". It works once, until " (widgets::when(visit, expires_at)) "."
            input readonly value={(visit.origin()) (path)};
        }
    }
}

/// The name that was pasted with an address, as in `Ben Ortiz <ben@example.com>`.
fn name_before<'a>(typed: &'a str, email: &str) -> Option<&'a str> {
    let before = typed.split_once(&format!("<{email}>"))?.0.trim_end();
    let name = match before.strip_suffix('"') {
        Some(quoted) => quoted.rsplit('"').next(),
        None => before.rsplit([',', ';', '>', '\n']).next(),
    };
    name.map(str::trim).filter(|name| !name.is_empty() && !name.contains('@'))
}

pub(crate) fn invite_new(visit: &mut Visit) -> Result<Done> {
    let mut emails = fields::addresses(visit.form.text("emails"));
    emails.resize(emails.len().clamp(1, budgets::LIST_MAX_ITEMS.size()), String::new());
    let known = all_users(visit)?;
    let invite = |email: &String| {
        let invited = visit.call(UserInvite::new(email))?;
        let is_new = known.iter().all(|user| user.email != invited.email);
        if let Some(name) = name_before(visit.form.text("emails"), email).filter(|_| is_new) {
            visit.call(request!(UserSet::new(email), name: Some(name.into())))?;
        }
        for (mailbox, relation) in
            visit.form.all("mailbox").flat_map(|it| [(it, Relation::ContentRead), (it, Relation::SendPropose)])
        {
            visit.call(request!(GrantAdd::new(email, relation), mailbox: Some(mailbox.into())))?;
        }
        Ok(invitation(visit, &invited))
    };
    let links = visit.acting.change_the_desk(|| emails.iter().map(invite).collect::<Result<Vec<_>>>())?;
    Ok(visit.finished(html! { div.stack { @for link in links { (link) } } }))
}

/// A box, with what it showed.
fn grant_checkbox(value: &str, is_held: bool, words: &str) -> Markup {
    html! { (widgets::checkbox("right", value, is_held, words)) @if is_held { (widgets::hidden("held", value)) } }
}

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    let email = visit.query.text("email");
    let user = all_users(visit)?.into_iter().find(|user| user.email == email).ok_or_else(no_such_page)?;
    let grants = whole_list!(visit, GrantList::new(), subject: Some(email.into()))?;
    let mut tokens = whole_list!(visit, TokenList::new())?;
    tokens.retain(|token| token.user == email && token.revoked_at.is_none());
    let holds = |relation, mailbox: &String| {
        grants.iter().any(|it| it.relation == relation && it.mailbox.as_ref() == Some(mailbox))
    };
    let content = html! {
        (widgets::heading(email, ""))
        form.narrow method="post" {
            (widgets::no_default_button())
            @if user.disabled {
                div.card.stack {
                    p { "They are disabled, and can do nothing." } div { (button("primary", "enable", "Enable them")) }
                }
            } @else {
                div.card.stack {
                    h2 { "What they may do" }
                    (grant_checkbox(
                        "org.admin:",
                        user.admin,
                        "Administer the Node. By itself, this shows them no mail.",
                    ))
                    @for mailbox in visit.mailboxes()? {
                        fieldset {
                            legend { (mailbox.address) }
                            @for (relation, words) in RELATIONS {
                                (grant_checkbox(
                                    &format!("{relation}:{}", mailbox.address),
                                    holds(relation, &mailbox.address),
                                    words,
                                ))
                            }
                        }
                    }
                    div { (button("primary", "rights", "Save")) }
                }
                div.card.stack {
                    h2 { "Signing in" }
                    div { (button("", "invite", "Make a link to set or reset their password")) }
                    @if user.second_factor {
                        div { (button("", "reset-factor", "Reset their second factor")) }
                    }
                    @for token in &tokens {
                        div.pair {
                            span {
                                "A "
                                @if let Some(scope) = token.scope { (scope) " " }
                                "token made " (widgets::time(visit, &token.created_at))
                                @if let Some(expiry) = &token.expires_at {
                                    ", good until " (widgets::time(visit, expiry))
                                }
                            }
                            (button("", format!("revoke:{}", token.id), "Revoke"))
                        }
                    }
                    div.filters {
                        (widgets::select("A token that may", "scope", SCOPES, visit.form.or("scope", "read")))
                        (widgets::field(visit, "Until", "date", "expires", ""))
                        (button("", "token", "Make it"))
                    }
                }
                details.card {
                    summary { "Disable them" }
                    p { "They lose their rights, password and tokens." }
                    @let users = all_users(visit)?;
                    @let others = users.iter().filter(|it| !it.disabled && it.email != email).map(|it| &it.email);
                    p {
                        (widgets::select("Their cases and tasks go to", "heir", widgets::or_none("Nobody", others), ""))
                    }
                    (button("danger", "disable", "Yes, disable them"))
                }
            }
        }
    };
    Ok(Page { title: email.into(), content })
}

pub(crate) fn act(visit: &mut Visit) -> Result<Done> {
    let (verb, object) = visit.pressed();
    let email = visit.query.text("email");
    let words = match &*verb {
        "rights" => {
            let ((), broken) = visit.acting.change_the_desk_at_once(|| save_rights(visit, email))?;
            html! { "Saved. " (proofs::no_longer_held(&broken)) }
        }
        "enable" => visit.call(UserAdd::new(email)).map(|_| plain("Enabled, with no rights yet."))?,
        "invite" => invitation(visit, &visit.call(UserInvite::new(email))?),
        "reset-factor" => {
            visit.call(FactorReset::new(email)).map(|_| plain("They are signed out, and have no second factor."))?
        }
        "revoke" => visit.call(TokenRevoke::new(id::<TokenId>("token", &object)?)).map(|_| plain("Revoked."))?,
        "token" => {
            let scope = contract::TokenScope::named(visit.form.text("scope"));
            let expires = visit.form.owned("expires");
            let made = visit.call(request!(TokenCreate::new(email), scope: scope, expires: expires))?;
            html! { label { "Copy the token now. It is not shown again." input readonly value=(made.token); } }
        }
        "disable" => {
            let done = visit.call(request!(UserDisable::new(email), hand_to: visit.form.owned("heir")))?;
            html! {
                "Disabled, which freed " (words::counted(done.cases_freed, "case")) ". "
                @if done.cases_handed + done.tasks_handed > 0 {
                    (visit.form.text("heir")) " has taken over " (words::counted(done.cases_handed, "case")) " and "
                    (words::counted(done.tasks_handed, "task")) ". "
                }
                (crate::labels::still_named_by(&done.mentioned_in))
                @for name in &done.butlers {
                    a href=(widgets::butler_page(name, None)) { (name) } " cannot run until someone else publishes it. "
                }
                (proofs::no_longer_held(&done.broken_promises))
            }
        }
        _ => return Err(no_such_page()),
    };
    Ok(visit.finished(words))
}

/// Only the boxes that were changed, so a colleague's change to another stays.
fn save_rights(visit: &Visit, email: &str) -> Result {
    for (now, before, is_given) in [("right", "held", true), ("held", "right", false)] {
        for changed in visit.form.all(now).filter(|value| visit.form.all(before).all(|other| other != *value)) {
            let (relation, mailbox) = changed.split_once(':').unwrap_or_default();
            let relation = Relation::named(relation).ok_or_else(no_such_page)?;
            let mailbox = Some(mailbox.to_string()).filter(|it| !it.is_empty());
            match is_given {
                true => visit.call(request!(GrantAdd::new(email, relation), mailbox: mailbox))?,
                false => visit.call(request!(GrantRemove::new(email, relation), mailbox: mailbox))?,
            };
        }
    }
    Ok(())
}
