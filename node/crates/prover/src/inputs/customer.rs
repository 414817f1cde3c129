//! A customer with any record and any other cases, and any rating that they give.

use super::setting::Setting;
use crate::{desk::Mailbox, values::Symbolic, world::World};
use budgets::CUSTOMER_MAX_COUNTED_CASES;
use mailda_logic::{Rarity, Style};
use mailda_rules::profile::ReplyTo;

/// Stands for the message of an event that has none.
pub(crate) const NO_MESSAGE: &str = "no message";

impl World {
    /// One field of the customer whom a reply to `message` would go to. Staff can change a record while a run waits, so
    /// each wake has variables of its own.
    pub(crate) fn of_customer(
        &self,
        field: &str,
        (message, wake): (&str, usize),
        (mailbox, setting): (&Mailbox, &Setting),
    ) -> Option<Symbolic> {
        // Two desks that answer at different addresses read different records.
        let answered = if mailbox.profile.reply_to == ReplyTo::Author { "author" } else { "sender" };
        let name = |field: &str| format!("the {field} of the {answered} of {message} at wake {wake}");
        let is_set = |field: &str| self.flag(&format!("{} is set", name(field)), Rarity::Uncommon);
        let text = |usually: &str, pattern: &str| {
            let text = self.text_variable(&name(field), Rarity::Uncommon, || Style::usually(usually));
            self.assume(self.matches(text, pattern));
            self.or_null(is_set(field), self.text(text))
        };
        Some(match field {
            "name" => text("Mira Lind", r"^\S"),
            "company" => text("Big Ltd", r"^\S"),
            "tier" => text("gold", "^[^A-Z]+$"),
            "language" => text("de", "^[a-z]{2,3}(?:-[a-z0-9-]+)?$"),
            "owner" => {
                let is_another = self.unstageable(&format!("{} is no member", name(field)), "an owner is no member");
                let another = self.opaque_fact(&format!("{} if no member", name(field)), "who owns a company");
                let is_a_member = self.and(!is_another, (!setting.members.is_empty()).into());
                let owner = self.pick(is_a_member, self.any_member(&name(field), setting), another);
                self.or_null(self.and(is_set("company"), is_set(field)), owner)
            }
            "open_cases" | "cases_in_30_days" => {
                let name = format!("{} in {}", name(field), setting.address);
                self.integer(self.integer_variable(
                    &name,
                    Rarity::Uncommon,
                    1,
                    1..=CUSTOMER_MAX_COUNTED_CASES.value() as i64,
                ))
            }
            _ => return None,
        })
    }

    pub(crate) fn of_rating(&self, field: &str) -> Option<Symbolic> {
        Some(match field {
            "score" => self.integer(self.integer_variable("the score", Rarity::Common, 3, 1..=5)),
            "comment" => {
                let text = self.text_variable("the comment", Rarity::Uncommon, || Style::usually("Well done."));
                self.assume(self.matches(text, r"^\S"));
                self.or_null(self.flag("the rating has a comment", Rarity::Uncommon), self.text(text))
            }
            _ => return None,
        })
    }
}
