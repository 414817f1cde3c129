//! Asks before a change that makes mail expire at once.

use crate::{
    visit::{Done, Visit, warning_notice},
    widgets,
    widgets::{button, sentence},
    words::capitalized,
};
use mailda_base::error::{Error, Result};
use maud::html;

/// How many cases the person has agreed to erase.
pub(crate) fn agreed(visit: &Visit) -> Option<u32> {
    visit.form.text("erase").parse().ok()
}

/// Turns a refusal to erase unasked into the question, and passes any other error on.
///
/// The answer is a form of its own, with a hidden copy of what was posted. So Enter in a box cannot press its button,
/// and it confirms only the change that was counted.
pub(crate) fn ask_first(visit: &Visit, error: Error) -> Result<Done> {
    let Error::Refused(refusal) = &error else { return Err(error) };
    let Some(count) = refusal.erase else { return Err(error) };
    let what = capitalized(&refusal.what);
    let posted = visit.form.0.iter().filter(|(name, _)| !["do", "erase"].contains(&name.as_str()));
    Ok(warning_notice(html! {
        form.stack method="post" {
            p { "It is not saved yet. " strong { (sentence(&what)) "." } " That cannot be undone." }
            @for (name, value) in posted { (widgets::hidden(name, value)) }
            (widgets::hidden("erase", count.get()))
            div { (button("danger", visit.form.text("do"), "Yes, save and erase")) }
        }
    }))
}
