//! A user's own page: their signature, being away, notices and signing in.

use crate::{
    moments, second_factor, sign_in, views,
    visit::{Done, Page, Visit, no_such_page},
    widgets,
    widgets::button,
};
use budgets::SEND_MAX_UNDO_SECONDS;
use contract::{Topic, request::*};
use mailda_base::error::Result;
use maud::html;

const TOPICS: [(Topic, &str); 7] = [
    (Topic::Assigned, "A case is given to me"),
    (Topic::Reply, "Someone writes on a case that I hold"),
    (Topic::Mention, "A note names me"),
    (Topic::Task, "A task of mine is due"),
    (Topic::Unassigned, "Mail comes for a case that nobody holds"),
    (Topic::WaitingReply, "Something waits for my release or approval"),
    (Topic::FailedRun, "A rule fails or is refused"),
];

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    let user = visit.call(WhoAmI::new())?.user;
    let notices = visit.call(UserNotices::new())?;
    let content = html! {
        (widgets::heading(&user.email, ""))
        div.narrow {
            @if visit.query.get("changed").is_some() {
                p.notice.good role="status" { "Your password has been changed, and your other sessions have ended." }
            }
            form.card.stack #writing method="post" {
                h2 { "Writing" }
                @let name = user.name.as_deref().unwrap_or_default();
                (widgets::field(visit, "Your name, for the signature", "text", "name", name))
                (widgets::field(visit, "Your title", "text", "title", user.title.as_deref().unwrap_or_default()))
                label {
                    "Seconds in which you can undo a send"
                    input type="number" name="undo" min="0" max=(SEND_MAX_UNDO_SECONDS.value()) required
                        value=(visit.form.or("undo", &user.undo_seconds.to_string()));
                }
                div { (button("", "writing", "Save")) }
            }
            form.card.stack method="post" {
                h2 { "Being away" }
                @if user.away {
                    p {
                        "You are away"
                        @if let Some(until) = &user.away_until { " until " (widgets::time(visit, until)) }
                        "."
                    }
                    div { (button("primary", "back", "I am back")) }
                } @else {
                    p.quiet { "Rules then give you no cases, and a customer's new message frees yours." }
                    div.pair {
                        (widgets::field(visit, "Back on, if you know", "date", "until", ""))
                        (button("", "away", "I am away"))
                    }
                }
            }
            form.card.stack method="post" {
                h2 { "Mail me when" }
                @for (topic, words) in TOPICS {
                    (widgets::checkbox("topic", topic.as_str(), notices.on.contains(&topic), words))
                }
                div { (button("", "notices", "Save")) }
            }
            div.card { (views::mailing_form(visit, None)?) }
            form.card.stack method="post" data-plain {
                h2 { "Password" }
                @if visit.node.has_password(&user.email)? {
                    label {
                        "Current password"
                        input type="password" name="old-password" autocomplete="current-password" required;
                    }
                    (sign_in::new_password_field())
                    div { (button("", "password", "Change it")) }
                } @else {
                    p { "You have none. To set one, ask an administrator for an invitation." }
                }
            }
            form.card.stack #second-factor method="post" {
                h2 { "Second factor" }
                @if user.second_factor {
                    p { "You sign in with a code from your authenticator." }
                    div.pair {
                        (second_factor::code_field("A code, to turn that off")) (button("", "no-factor", "Turn it off"))
                    }
                } @else {
                    p.quiet { "With a code from your phone, a stolen password is not enough to sign in as you." }
                    div { a.button href={(second_factor::SET_UP_PATH) "?then=/account"} { "Set it up" } }
                }
            }
            p.quiet { "Times are shown for " (visit.zone.iana_name().unwrap_or("UTC")) "." }
        }
    };
    Ok(Page { title: "Your account".into(), content })
}

pub(crate) fn act(visit: &mut Visit) -> Result<Done> {
    let email = &visit.user.email;
    let form = &visit.form;
    match &*visit.pressed().0 {
        "mailing" => return views::choose_mailing(visit, None),
        "writing" => {
            let [name, title] = ["name", "title"].map(|field| Some(form.text(field).into()));
            visit.call(
                request!(UserSet::new(email), name: name, title: title, undo_seconds: form.text("undo").parse().ok()),
            )?;
        }
        "away" => {
            let until = form.get("until").map(|day| moments::typed(visit, day));
            visit.call(request!(UserAway::new(email), until: until))?;
        }
        "back" => _ = visit.call(UserBack::new(email))?,
        "notices" => {
            let (on, off) =
                Topic::ALL.iter().partition(|topic| form.all("topic").any(|ticked| ticked == topic.as_str()));
            visit.call(request!(UserNotices::new(), on: on, off: off))?;
        }
        "no-factor" => visit.node.turn_off_second_factor(&sign_in::session(&visit.head.headers), form.text("code"))?,
        "password" => {
            let session = sign_in::session(&visit.head.headers);
            let session = visit.node.change_password(&session, form.text("old-password"), form.text("password"))?;
            return Ok(Done::Response(sign_in::with_session(
                &visit.head.headers,
                &session,
                "/account?changed=password",
            )));
        }
        _ => return Err(no_such_page()),
    }
    Ok(visit.finished("Saved."))
}
