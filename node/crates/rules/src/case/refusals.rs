//! The words in which a change to a case is refused.

use super::Actor;
use budgets::CASE_MAX_LABELS;
use butler_ast::wording::{excerpt, list};
use contract::{Refusal, names::shell_word};
use mailda_base::error::{Error, conflict};
use runtime_ids::CaseId;

pub(super) fn routed(successor: CaseId) -> Error {
    let why = "Its conversation goes on in another mailbox, where later mail is filed.";
    conflict("case_routed", "the case has been routed", why, format!("Work on {successor}."))
}

pub(super) fn held(holder: &str, actor: Actor) -> Error {
    let fix = match actor {
        Actor::Butler { .. } => "To override a holder, `lookup` the case first.",
        Actor::Node | Actor::Person { .. } => "Add `--take` to do it anyway.",
    };
    conflict("case_held", format!("{holder} holds the case"), "Work is not taken from someone by accident.", fix)
}

pub(super) fn closed() -> Error {
    let why = "Closed work is given to nobody until a person writes again or takes it.";
    conflict("case_closed", "the case is closed", why, "A person can reopen it with `mailda case assign ID --take`.")
}

pub(super) fn cannot_snooze() -> Error {
    let why = "A snoozed case comes back as work to do.";
    conflict("case_closed", "the case is closed or in quarantine", why, "Reopen or restore it first.")
}

pub(super) fn quarantined() -> Error {
    let why = "A Butler does not answer spam, act on it, or take it out of quarantine.";
    conflict("case_quarantined", "the case is in quarantine", why, "A person can restore it, and then retry the run.")
}

pub(super) fn kept() -> Error {
    let what = "a person reopened, restored or snoozed the case while the run waited";
    let fix = "To go on all the same, retry the run, or `lookup` the case after the wait.";
    conflict("case_kept", what, "A Butler does not undo a decision that it has not seen.", fix)
}

pub(super) fn written_to_since() -> Error {
    let what = "the run was started late, and the case has had newer mail since";
    conflict("case_has_newer_mail", what, "That mail would go unseen.", "A person can read it and decide.")
}

pub(super) fn being_answered() -> Error {
    let what = "a person's send on the case has not left yet";
    conflict("case_being_answered", what, "Quarantine would cancel it.", "A person can quarantine the case.")
}

pub(super) fn same_mailbox(mailbox: &str) -> Error {
    let what = format!("the case is in {mailbox} already");
    conflict("E_SAME_MAILBOX", what, "Routing hands it to another team.", "Name another mailbox.")
}

pub(super) fn different_mailboxes() -> Error {
    let fix = "Name two cases of one mailbox. `mailda case route` moves one to another.";
    conflict(
        "E_CANNOT_MERGE",
        "those cases are in different mailboxes",
        "A case belongs to one mailbox's members.",
        fix,
    )
}

pub(super) fn too_many_labels() -> Error {
    Refusal::over_budget(CASE_MAX_LABELS, "the case would have more labels", "Remove some first.").into()
}

pub(super) fn nobody_may_work_it(asked_for: &[String], mailbox: &str) -> Error {
    let names = list(asked_for.iter().map(String::as_str));
    let what = format!("nobody in [{names}] is a user with `send.propose` on {mailbox}");
    let why = "A case with someone who cannot answer it would look handled and not be.";
    let fix = match asked_for.first() {
        Some(first) => format!(
            "Make them a user and run `mailda grant add {} send.propose {}`. In a simulation, name them as a member.",
            shell_word(&excerpt(first)),
            shell_word(mailbox)
        ),
        None => "Give the list at least one address.".into(),
    };
    conflict("assignee_may_not_work_it", what, why, fix)
}
