//! The parts that the forms for writing share.

use super::writing::Writing;
use crate::{
    drafts, widgets,
    widgets::{button, hidden},
    words,
};
use contract::response::{Attachment, Mailbox};
use mailda_mime::markdown;
use maud::{Markup, PreEscaped, html};
use runtime_ids::DraftId;

/// Each with the command that the script gives it, its words and its key.
const FORMATS: [(&str, &str, &str); 6] = [
    ("bold", "B", "Bold (Ctrl+B)"),
    ("italic", "I", "Italic (Ctrl+I)"),
    ("link", "Link", "Link (Ctrl+K)"),
    ("bullets", "Bullets", "Bullets"),
    ("numbers", "Numbers", "Numbers"),
    ("quote", "Quote", "Quote"),
];

pub(super) fn own_addresses(mailbox: &Mailbox) -> impl Iterator<Item = &String> {
    [&mailbox.address].into_iter().chain(&mailbox.aliases)
}

/// `seen` is the case's newest event, unless it is a new message.
pub(super) fn form(name: &str, writing: &Writing, seen: Option<u64>, content: Markup) -> Markup {
    let draft = &writing.draft;
    let carried = [
        ("draft", Some(writing.id.to_string())),
        ("revision", draft.revision.map(|revision| revision.to_string())),
        ("kind", draft.kind.map(|kind| kind.to_string())),
        ("case", draft.case_id.map(|id| id.to_string())),
        ("parent", draft.parent_id.map(|id| id.to_string())),
        ("replaces", draft.replaces.map(|id| id.to_string())),
        ("markdown", draft.markdown.then(|| "on".into())),
        ("template", draft.template.clone()),
        ("usual", Some(writing.usual_heading.clone())),
    ];
    html! {
        // A half-typed time for later must not keep the browser from sending it now.
        form.writing id=(name) method="post" enctype="multipart/form-data" autocomplete="off" novalidate
            data-draft data-saved[writing.is_saved]
        {
            (widgets::default_button("save"))
            @for (name, value) in carried { @if let Some(value) = value { (hidden(name, value)) } }
            @if let Some(seen) = seen { (hidden("seen", seen)) }
            (content)
        }
    }
}

pub(super) fn line(words: &str, name: &str, value: &str) -> Markup {
    html! { label.line { span { (words) } input name=(name) value=(value) dir="auto" autocapitalize="off"; } }
}

pub(super) fn recipients(writing: &Writing) -> Markup {
    html! { (line("To", "to", &writing.draft.to.join(", "))) (line("Cc", "cc", &writing.draft.cc.join(", "))) }
}

pub(super) fn no_signature(writing: &Writing) -> Markup {
    widgets::checkbox("unsigned", "on", writing.draft.no_signature, "Leave out the signature")
}

/// The script puts its editor in the place of the box for Markdown.
pub(super) fn body(form: &str, writing: &Writing) -> Markup {
    let draft = &writing.draft;
    let locate =
        |name: &str| Some(if name.starts_with("https://") { name.into() } else { drafts::file_link(writing.id, name) });
    html! {
        textarea id={(form) "-text"} name="body" rows="7" dir="auto" aria-label="Your text"
            placeholder=[draft.markdown.then_some("Markdown works here: **bold**, *italic*, [a link](https://…)")]
        {
            "\n" (draft.body)
        }
        @if draft.markdown {
            div.formatted id={(form) "-editor"} role="textbox" aria-multiline="true" aria-label="Your text" dir="auto"
                data-editor hidden
            {
                (PreEscaped(markdown::to_html(&draft.body, locate)))
            }
            div.toolbar role="group" aria-label="Formatting" hidden {
                @for (command, words, title) in FORMATS {
                    button type="button" data-format=(command) title=(title) aria-label=(title) { (words) }
                }
                span.pair data-link hidden {
                    input type="url" aria-label="Where the link leads" placeholder="https://";
                    button type="button" data-format="apply-link" { "Set the link" }
                }
            }
        }
        (files(writing.id, &writing.attachments))
    }
}

pub(super) fn files(draft: DraftId, attachments: &[Attachment]) -> Markup {
    html! {
        ul.files data-from-node="files" {
            @for file in attachments {
                @let name = file.filename.as_deref().unwrap_or_default();
                li.removable {
                    (hidden("file", name))
                    a href=(drafts::file_link(draft, name)) {
                        bdi { (name) } " " span.quiet { (words::size(file.bytes)) }
                    }
                    button.link name="do" value={"detach:" (name)} aria-label={"Take off " (name)} { "×" }
                }
            }
        }
    }
}

/// `more` stands beside Send.
pub(super) fn buttons(writing: &Writing, more: Markup) -> Markup {
    html! {
        div.actions {
            (button("primary", "send", "Send"))
            (more)
            details.menu.upward {
                summary.button { "Later" }
                div {
                    (button("link", "later:tomorrow", "Send it tomorrow morning"))
                    (button("link", "later:monday", "Send it on Monday morning"))
                    span.pair {
                        input type="datetime-local" name="at" aria-label="When to send it" data-enter="later";
                        (button("", "later", "Schedule"))
                    }
                }
            }
            label.button.attach { "Attach" input type="file" name="files" multiple; }
            (keeping(writing))
        }
    }
}

/// Whether it is saved, and the way to be rid of it.
pub(super) fn keeping(writing: &Writing) -> Markup {
    html! {
        span.keeping {
            span.quiet.small role="status" data-status { @if writing.is_saved { "Saved" } }
            button.link name="do" value="save" data-without-script { "Save the draft" }
            details.menu.upward.discard {
                summary.quiet.small { "Discard" }
                div { (button("danger", "discard", "Discard this draft")) }
            }
        }
    }
}
