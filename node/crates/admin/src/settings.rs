//! The Node's settings, its secrets and its key.

use crate::{
    guard,
    visit::{Done, Page, Visit, no_such_page},
    widgets,
    widgets::{button, field},
    words,
};
use contract::{
    names::{
        CONSOLE_URL, NOTIFY_FROM, OIDC_CLIENT_ID, OIDC_ISSUER, OIDC_RETURN_PATH, OIDC_SECRET, REQUIRE_SECOND_FACTOR,
        TIME_ZONE,
    },
    request::*,
};
use mailda_base::error::Result;
use maud::{Markup, html};
use serde_json::Value;
use std::collections::BTreeMap;

fn current_settings(visit: &Visit) -> Result<BTreeMap<String, String>> {
    let as_text = |value: Value| {
        if value.is_null() { String::new() } else { value.as_str().map_or_else(|| value.to_string(), String::from) }
    };
    Ok(whole_list!(visit, ConfigList::new())?.into_iter().map(|it| (it.key, as_text(it.value))).collect())
}

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    let settings = current_settings(visit)?;
    let secrets = whole_list!(visit, SecretList::new())?;
    let now = |key: &str| settings.get(key).map_or("", String::as_str);
    let setting = |key: &str, words: &str| {
        html! {
            (widgets::hidden(&format!("was:{key}"), now(key)))
            (field(visit, words, "text", &format!("set:{key}"), now(key)))
        }
    };
    let section = |title: &str, fields: Markup| {
        html! {
            form.card.stack method="post" autocomplete="off" {
                h2 { (title) } (fields) div { (button("primary", "save", "Save")) }
            }
        }
    };
    let own = settings.get(CONSOLE_URL).filter(|url| !url.is_empty()).map_or_else(|| visit.origin(), String::clone);
    let content = html! {
        (widgets::heading("Settings", ""))
        div.narrow {
            (section("This Node", html! {
                (setting(TIME_ZONE, "Time zone for Butlers and reports, as Europe/Berlin"))
                (setting(CONSOLE_URL, &format!("The console's address, for links in mail, as {own}")))
                (setting(NOTIFY_FROM, "Mail notices and invitations from this address. Empty sends none."))
            }))
            (section("Second factor", html! {
                (widgets::hidden(&format!("was:{REQUIRE_SECOND_FACTOR}"), now(REQUIRE_SECOND_FACTOR)))
                (widgets::select(
                    "Who must give a code from an authenticator to sign in",
                    &format!("set:{REQUIRE_SECOND_FACTOR}"),
                    [("false", "Those who have set one up"), ("true", "Everyone")],
                    now(REQUIRE_SECOND_FACTOR),
                ))
            }))
            (section(
                "Single sign-on",
                html! {
                    p.quiet {
                        "Register " code { (own) (OIDC_RETURN_PATH) }
                        " with your OpenID provider, and set the console's address above. Put its secret below, under "
                        "the name "
                        code { (OIDC_SECRET) } "."
                    }
                    (setting(OIDC_ISSUER, "Issuer, as https://accounts.google.com"))
                    (setting(OIDC_CLIENT_ID, "Client id"))
                },
            ))
            form.card.stack method="post" autocomplete="off" {
                (widgets::no_default_button())
                h2 { "Secrets" }
                @for it in &secrets {
                    div.pair {
                        span { code { (it.name) } " set " (widgets::time(visit, &it.set_at)) }
                        details.menu {
                            summary.button { "Remove" }
                            div { (button("danger", format!("forget:{}", it.name), "Yes, remove it")) }
                        }
                    }
                }
                (field(visit, "Name", "text", "name", ""))
                label {
                    "Value, which is never shown again" input type="password" name="secret" autocomplete="new-password";
                }
                div { (button("", "secret", "Set the secret")) }
            }
            (section(
                "Limits on sending",
                html! { @for key in settings.keys().filter(|key| key.starts_with("breaker.")) {
                    (setting(key, &words::capitalized(&key["breaker.".len()..].replace('_', " "))))
                } },
            ))
            form.card.stack #storage method="post" {
                h2 { "Storage" }
                details {
                    summary { "Replace the key" }
                    p {
                        "All that is stored moves to a new key, and the old ones are dropped. Take a new backup "
                        "afterwards."
                    }
                    (button("danger", "reencrypt", "Replace the key now"))
                }
                details {
                    summary { "Rewrite the database" }
                    p { "It leaves no trace of what was erased. Mail waits meanwhile." }
                    (button("danger", "compact", "Rewrite it now"))
                }
            }
        }
    };
    Ok(Page { title: "Settings".into(), content })
}

pub(crate) fn act(visit: &mut Visit) -> Result<Done> {
    let (verb, object) = visit.pressed();
    let words = match &*verb {
        "save" => visit.acting.change_the_desk(|| save(visit)).map(|()| "Saved.".into())?,
        "secret" => visit
            .call(SecretSet::new(visit.form.text("name"), visit.form.text("secret")))
            .map(|_| "The secret is set.".into())?,
        "forget" => visit.call(SecretRemove::new(object)).map(|_| "Removed.".into())?,
        "compact" => format!("Rewritten. It is now {}.", words::size(visit.call(Compact::new())?.bytes)),
        "reencrypt" => format!(
            "The key has been replaced. {}",
            words::for_browser(&visit.call(request!(VaultRotate::new(), reencrypt: true))?.notes.join(" "))
        ),
        _ => return Err(no_such_page()),
    };
    Ok(visit.finished(words))
}

/// Only those that were changed on the page, and only if nobody else has changed them.
fn save(visit: &Visit) -> Result {
    for (key, now) in current_settings(visit)? {
        let was = visit.form.text(&format!("was:{key}"));
        match visit.form.or(&format!("set:{key}"), was).trim() {
            typed if typed == was => {}
            _ if now != was => {
                return Err(guard::changed(format!("somebody changed a setting from “{was}” to “{now}”")));
            }
            "" => _ = visit.call(ConfigUnset::new(key))?,
            typed => {
                _ = visit.call(ConfigSet::new(key, typed.parse::<u64>().map_or(Value::from(typed), Value::from)))?
            }
        }
    }
    Ok(())
}
