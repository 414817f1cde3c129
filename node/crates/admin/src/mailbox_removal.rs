//! Removing a mailbox.

use crate::{
    visit::{Done, Visit},
    widgets,
    widgets::button,
};
use contract::{request::MailboxRemove, response::Mailbox};
use mailda_base::error::{Result, invalid};
use maud::{Markup, html};

const ERASE: &str = "erase";

pub(crate) fn removal_form(visit: &Visit, mailbox: &Mailbox, all: &[Mailbox]) -> Markup {
    let others = all.iter().filter(|other| other.address != mailbox.address);
    let moves = others.map(|other| (other.address.as_str(), format!("Move them to {}", other.address)));
    let choices = [("", "It has none".into())].into_iter().chain(moves).chain([(ERASE, "Erase them for good".into())]);
    html! {
        details.card #removal open[visit.form.get("confirmed").is_some()] {
            summary { "Remove this mailbox" }
            form.stack method="post" autocomplete="off" {
                (widgets::select("Its cases", "cases", choices, visit.form.text("cases")))
                p.quiet { "If they move, mail to its addresses goes to the same place from then on." }
                (widgets::field(visit, "To confirm, type its address", "text", "confirmed", ""))
                div { (button("danger", "remove", "Remove it")) }
            }
        }
    }
}

pub(crate) fn remove_mailbox(visit: &Visit, address: &str) -> Result<Done> {
    if !visit.form.text("confirmed").trim().eq_ignore_ascii_case(address) {
        let fix = format!("Type {address} in the last field.");
        return Err(invalid("E_BAD_REQUEST", "that is not its address", "Removing it cannot be undone.", fix));
    }
    let erase_cases = visit.form.text("cases") == ERASE;
    let move_to = visit.form.owned("cases").filter(|_| !erase_cases);
    visit.call(request!(MailboxRemove::new(address), move_to: move_to, erase_cases: erase_cases))?;
    Ok(Done::Redirect("/admin/mailboxes".into()))
}
