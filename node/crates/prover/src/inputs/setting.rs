//! What a mailbox's cases can be like, in any of the desks that are being looked at.

use crate::desk::{Butler, Desk, Mailbox};
use butler_ast::{Step, v2::Event};
use mailda_rules::profile::Field;
use std::collections::BTreeMap;

#[derive(Clone)]
pub(crate) struct Setting {
    pub(crate) address: String,
    /// Those of every desk come first, since an example can name only them.
    pub(crate) members: Vec<String>,
    /// The Butlers that may give cases to themselves.
    pub(crate) butlers: Vec<String>,
    /// As the oldest desk declares them, since that is the one under which values were stored.
    pub(crate) fields: BTreeMap<String, Field>,
    /// One act of a person can raise several events, and the Butlers of one may undo what the next is about.
    pub(crate) may_remove_labels: bool,
    pub(crate) may_change_the_holder: bool,
    pub(crate) may_close: bool,
}

impl Setting {
    /// `desks` has the newest first.
    pub(crate) fn of(mailbox: &Mailbox, desks: &[&Desk]) -> Self {
        let versions = Vec::from_iter(desks.iter().filter_map(|desk| desk.mailbox(&mailbox.address)));
        let mut members = Vec::new();
        for member in versions.iter().flat_map(|version| &version.members) {
            members.extend((!members.contains(member)).then(|| member.clone()));
        }
        members.sort_by_key(|member| !versions.iter().all(|version| version.members.contains(member)));
        let butlers = || desks.iter().flat_map(|desk| &desk.butlers);
        let is_an_act = |event: &Event| !matches!(event, Event::MailReceived | Event::CaseIdle | Event::Manual);
        let follows_an_act = |butler: &&Butler| {
            let butler = &butler.program.butler;
            mailbox.is_among(butler.trigger_mailboxes()) && butler.trigger().events.iter().any(is_an_act)
        };
        let may = |is_it: fn(&Step) -> bool| butlers().filter(follows_an_act).any(|butler| has_step(butler, is_it));
        let may_close = may(|step| matches!(step, Step::CaseClose { .. }));
        let takes_cases = |butler: &&Butler| reads_itself(butler) && has_step(butler, is_an_assignment);
        Self {
            address: mailbox.address.clone(),
            members,
            butlers: butlers().filter(takes_cases).map(|butler| butler.name().into()).collect(),
            fields: versions.last().unwrap_or(&mailbox).profile.fields.clone(),
            may_remove_labels: may(|step| matches!(step, Step::Label { remove, .. } if !remove.is_empty())),
            may_change_the_holder: may_close
                || may(|step| matches!(step, Step::CaseUnassign { .. }))
                || butlers().filter(follows_an_act).any(|butler| takes_cases(&butler)),
            may_close,
        }
    }
}

fn has_step(butler: &Butler, is_it: fn(&Step) -> bool) -> bool {
    butler.program.butler.nodes().iter().any(|node| is_it(&node.step))
}

fn is_an_assignment(step: &Step) -> bool {
    matches!(step, Step::CaseAssign { .. })
}

/// Whether it may read `butler`, in any spelling of the path.
fn reads_itself(butler: &Butler) -> bool {
    let fields = butler.program.operations.iter().flat_map(|operation| operation.fields());
    let mut words =
        fields.flat_map(|field| field.text.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
    words.any(|word| word == "butler")
}
