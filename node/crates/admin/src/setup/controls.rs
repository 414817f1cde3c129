//! The controls that the forms share.

use super::desk::{Desk, Options};
use crate::widgets::{self, NOTHING};
use mailda_builder::{Fault, Source, placeholders::PLACEHOLDERS, spans::Span};
use maud::{Markup, Render, html};

/// What every control of a rule or a promise is drawn with.
pub(super) struct Sheet<'a> {
    pub(super) desk: &'a Desk,
    /// Those that are ticked.
    pub(super) mailboxes: &'a [String],
    pub(super) faults: &'a [Fault],
}

impl Sheet<'_> {
    pub(super) fn fault(&self, place: &str) -> Markup {
        html! { @for fault in self.faults.iter().filter(|fault| fault.place == place) { p.fault { (fault.words) } } }
    }

    /// A list to pick one from, or a line with suggestions if anything can be typed.
    pub(super) fn choice(&self, title: &str, name: &str, source: Source, field: &str, chosen: &str) -> Markup {
        let options = self.desk.options(source, self.mailboxes, field);
        let is_typed = source.is_open() && (source != Source::FieldValues || options.is_empty());
        let list = format!("{name}.options");
        html! {
            @if is_typed {
                input name=(name) value=(chosen) list=(list) aria-label=(title) dir="auto";
                datalist id=(list) { @for (value, _) in &options { option value=(value) {} } }
            } @else if options.is_empty() && chosen.is_empty() {
                span.quiet { (nothing_to_choose(source)) }
            } @else {
                @let has_blank = !matches!(source, Source::Fixed(_));
                @let blank = has_blank.then(|| (String::new(), "Choose…".to_string()));
                (select(title, name, blank.into_iter().chain(options).collect(), chosen, source == Source::Fields))
            }
        }
    }

    pub(super) fn mailbox_boxes(&self) -> Markup {
        html! { (mailbox_boxes(self.desk, self.mailboxes)) (self.fault("mailbox")) }
    }
}

/// It opens in another tab, so that nothing of the form is lost.
fn nothing_to_choose(source: Source) -> Markup {
    let (page, words) = match source {
        Source::SavedReplies => ("/admin/replies?new=on", "Write a saved reply"),
        Source::Contacts => ("/admin/contacts?new=on", "Add a contact"),
        Source::ReplySorters | Source::LabelSorters => ("/admin/sorters?new=on", "Make a sorter"),
        Source::Fields => ("/admin/mailboxes", "Give the mailbox a field"),
        Source::OtherMailboxes => ("/admin/mailboxes", "Add a mailbox"),
        Source::Operations => ("/admin/documents", "Add a connector"),
        _ => ("/admin/people", "Invite a colleague"),
    };
    html! {
        "There is none yet. " a href=(page) target="_blank" { (words) } ", and then "
        button.link name="do" value=(NOTHING) { "look again" } "."
    }
}

/// What is chosen stays on the list even if the desk no longer has it.
fn with_chosen<'a>(mut options: Options, chosen: impl IntoIterator<Item = &'a str>) -> Options {
    for value in chosen.into_iter().filter(|value| !value.is_empty()) {
        if options.iter().all(|(known, _)| known != value) {
            options.push((value.into(), value.into()));
        }
    }
    options
}

/// With `reshapes`, the rest of the form depends on it, and the script asks for the form again when it changes.
pub(super) fn select(title: &str, name: &str, options: Options, chosen: &str, reshapes: bool) -> Markup {
    html! {
        select name=(name) aria-label=(title) data-reshapes[reshapes] {
            @for (value, words) in with_chosen(options, [chosen]) {
                option value=(value) selected[value == chosen] { (words) }
            }
        }
    }
}

pub(super) fn options<V: ToString, W: ToString>(all: impl IntoIterator<Item = (V, W)>) -> Options {
    all.into_iter().map(|(value, words)| (value.to_string(), words.to_string())).collect()
}

pub(super) fn boxes(title: &str, name: &str, options: Options, ticked: &[String]) -> Markup {
    html! {
        fieldset.boxes {
            legend { (title) }
            div {
                @for (value, words) in with_chosen(options, ticked.iter().map(String::as_str)) {
                    (widgets::checkbox(name, &value, ticked.contains(&value), html! { bdi { (words) } }))
                }
            }
        }
    }
}

/// With one mailbox there is nothing to ask.
pub(super) fn mailbox_boxes(desk: &Desk, ticked: &[String]) -> Markup {
    match ticked {
        [only] if desk.usual_mailboxes() == ticked => widgets::hidden("mailbox", only),
        _ => {
            let all = options(desk.mailboxes.iter().map(|it| (&it.address, &it.address)));
            html! { div data-reshapes { (boxes("Mailboxes", "mailbox", all, ticked)) } }
        }
    }
}

/// Its fields are `amount` and `unit`, after `prefix`.
pub(super) fn span(title: &str, prefix: &str, span: &Span, is_working_time: bool) -> Markup {
    html! {
        span.span {
            input name={(prefix) "amount"} value=(span.amount) inputmode="numeric" aria-label=(title);
            (select(
                &format!("{title}: unit"),
                &format!("{prefix}unit"),
                options(span.units(is_working_time)),
                &span.unit,
                false,
            ))
        }
    }
}

/// A box for a text, with a button for each placeholder.
pub(super) fn text_area(title: &str, name: &str, text: &str, rows: u32) -> Markup {
    html! {
        div.wording {
            // HTML drops one line end after the opening tag.
            label { span { (title) } textarea name=(name) rows=(rows) dir="auto" { "\n" (text) } }
            div.chips role="group" aria-label="What can be filled in" {
                @for (placeholder, _) in PLACEHOLDERS { button.label type="button" data-insert { (placeholder) } }
            }
        }
    }
}

pub(super) fn labelled(title: &str, control: impl Render) -> Markup {
    html! { div.labelled { span aria-hidden="true" { (title) } (control) } }
}

/// A name cannot be changed once something may refer to it.
pub(super) fn name_field(name: &str, example: &str, is_fixed: bool) -> Markup {
    html! {
        @if is_fixed {
            (widgets::hidden("name", name))
        } @else {
            label { "Name" input name="name" value=(name) placeholder=(example) dir="auto"; }
        }
    }
}

pub(super) fn row_button(verb: &str, place: &str, sign: &str, words: &str) -> Markup {
    html! { button.icon name="do" value={(verb) ":" (place)} aria-label=(words) title=(words) { (sign) } }
}

/// A menu of things to add to the list at `place`. Each is a heading, a key and a title.
pub(super) fn add_menu(title: &str, place: &str, rows: usize, entries: &[(&str, String, String)]) -> Markup {
    html! {
        @if rows < budgets::CONSOLE_MAX_FORM_ROWS.size() {
            details.menu.adding data-list=(place) {
                summary.button { (title) }
                div {
                    @for group in entries.chunk_by(|one, next| one.0 == next.0) {
                        section {
                            p.quiet.small { (group[0].0) }
                            @for (_, key, words) in group {
                                button.link name="do" value={"add:" (place) ":" (key)} { (words) }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// Enter in a box does nothing. Without the script, a person presses this after a choice that changes the form.
pub(super) fn update_button() -> Markup {
    html! { button name="do" value=(NOTHING) data-without-script data-update { "Update the form" } }
}

/// One of the things that a gallery starts from.
pub(super) fn tile(page: &str, title: &str, about: &str) -> Markup {
    html! { a.card.tile href=(page) { strong { (title) } span.quiet { (about) } } }
}
