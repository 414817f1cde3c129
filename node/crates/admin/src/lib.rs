//! The console's pages for running a desk: its people, mailboxes, rules and runs, and the forms that set it up.

#[macro_use]
extern crate mailda_pages;

mod audit;
pub mod butlers;
mod documents;
mod editor;
mod expiring;
mod first_steps;
mod health;
mod labels;
mod mailbox_removal;
mod mailboxes;
mod manual;
mod people;
mod privacy;
mod proofs;
pub mod runs;
mod settings;
mod setup;
mod sorter;

pub use first_steps::first_steps;
use mailda_base::error::Result;
use mailda_pages::{fields, guard, visit, widgets, words};
use setup::lists::List;
use visit::{Done, Page, Visit, no_such_page};

/// A page under `/admin/`. The caller has checked that the user is an administrator.
pub fn show(visit: &Visit, page: &str) -> Result<Page> {
    match page {
        "people" => people::list(visit),
        "person" => people::show(visit),
        "mailboxes" => mailboxes::list(visit),
        "mailbox" => mailboxes::show(visit),
        "rule" => setup::rules::show(visit),
        "promises" => setup::promises::show(visit),
        "labels" => labels::labels(visit),
        "documents" => documents::list(visit),
        "edit" => editor::show(visit),
        "manual" => manual::show(visit),
        "sorter" => sorter::show(visit),
        "privacy" => privacy::show(visit),
        "settings" => settings::show(visit),
        "health" => health::show(visit),
        "audit" => audit::show(visit),
        _ => List::named(page).ok_or_else(no_such_page)?.show(visit),
    }
}

/// Likewise, for a form that is posted to one.
pub fn act(visit: &mut Visit, page: &str) -> Result<Done> {
    match page {
        "people" => people::invite_new(visit),
        "person" => people::act(visit),
        "mailboxes" => mailboxes::add(visit),
        "mailbox" => mailboxes::act(visit),
        "rule" => setup::rules::act(visit),
        "promises" => setup::promises::act(visit),
        "labels" => labels::change_label(visit),
        "documents" => documents::try_service(visit),
        "edit" => editor::act(visit),
        "sorter" => sorter::act(visit),
        "privacy" => privacy::act(visit),
        "settings" => settings::act(visit),
        "audit" => audit::verify(visit),
        _ => List::named(page).ok_or_else(no_such_page)?.act(visit),
    }
    .or_else(proofs::in_plain_words)
}
