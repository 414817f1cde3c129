//! What every page has around it.

use super::visit::Visit;
use axum::response::Html;
use maud::{DOCTYPE, Markup, html};

pub(super) type Page = Html<String>;

/// Each with whether it is for administrators alone.
const MENU: [(&str, &str, bool); 8] = [
    ("/", "To release", false),
    ("/cases", "Cases", false),
    ("/sends", "Sends", false),
    ("/runs", "Runs", false),
    ("/butlers", "Butlers", false),
    ("/doctor", "Doctor", true),
    ("/audit", "Audit", true),
    ("/commands", "Commands", false),
];

fn document(title: &str, body: &Markup) -> Page {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Mailda" }
                link rel="stylesheet" href="/console.css";
                link rel="icon" href="/icon.svg";
            }
            body { (body) }
        }
    };
    Html(page.into_string())
}

/// For someone who is not signed in.
pub(super) fn bare(title: &str, content: &Markup) -> Page {
    document(
        title,
        &html! { main.narrow { img src="/icon.svg" alt="" width="40" height="40"; h1 { (title) } (content) } },
    )
}

pub(super) fn page(visit: &Visit, title: &str, content: &Markup) -> Page {
    let is_here = |path: &str| if path == "/" { visit.path == path } else { visit.path.starts_with(path) };
    let body = html! {
        a.skip href="#content" { "Skip to the content" }
        header.bar {
            a.brand href="/" { img src="/icon.svg" alt="" width="22" height="22"; "Mailda" }
            nav aria-label="Pages" {
                @for (path, name, _) in MENU.iter().filter(|(_, _, for_admins)| visit.user.admin || !for_admins) {
                    a href=(path) aria-current=[is_here(path).then_some("page")] { (name) }
                }
            }
            form.who method="post" action="/sign-out" { span { (visit.user.email) } button { "Sign out" } }
        }
        main #content {
            @if let Some(done) = visit.asked("done").as_deref().and_then(confirmation) { p.done role="status" { (done) } }
            h1 { (title) }
            (content)
        }
    };
    document(title, &body)
}

/// Only fixed words, since the query is anyone's to write.
fn confirmation(command: &str) -> Option<&'static str> {
    Some(match command {
        "send.release" => "Released.",
        "send.approve" => "Approved.",
        "send.deny" => "Denied.",
        "send.cancel" => "Cancelled.",
        "send.compose" | "send.resend" => "Sealed. Where it stands is shown below.",
        "butler.draft" => "Saved as the draft. The live version has not changed.",
        "butler.discard" => "Discarded the draft.",
        "butler.publish" | "butler.rollback" | "butler.adopt" => "Published.",
        _ => return contract::Command::named(command).map(|_| "Done."),
    })
}
