//! Which Butlers are due on a case's targets. As with a silence, this is worked out from the case and not stored.

use super::queue::{Queue, Round, listeners, taken};
use crate::Programs;
use butler_ast::v2::Event as Trigger;
use mailda_base::error::Result;
use mailda_cases::{Case, occasions::Occasion, targets};
use mailda_directory::mailboxes::Mailbox;
use mailda_store::Tx;
use mailda_versions::StoredAst;
use std::{collections::BTreeMap, time::Duration};

pub(super) fn queue(tx: &Tx, programs: &Programs, case: &str) -> Result<Queue> {
    let Some(case) = Case::find(tx, case)?.filter(|case| case.due_at.is_some()) else { return Ok(Queue::default()) };
    let mut rounds = BTreeMap::new();
    let mut later = Vec::new();
    for clock in targets::clocks(tx, case.id)? {
        let Some(due_at) = clock.due_at.filter(|_| clock.running_since.is_some()) else { continue };
        let mailbox =
            Mailbox::find(tx, clock.mailbox.as_str())?.map_or_else(|| Mailbox::named(tx, &case.mailbox), Ok)?;
        // A target is named by the message that started its clock, and so stays the same through routing and merging.
        let name = format!("due/{}/{}/", clock.message, clock.target);
        let taken = taken(tx, &name)?;
        for listener in listeners(tx, case.mailbox_id, Trigger::CaseDue.as_str(), due_at)? {
            let program = programs.verified(&*StoredAst::read(tx, listener.version_id)?);
            let Some(program) = program.filter(|_| !taken.contains(&listener.butler.id)) else { continue };
            let before = program.butler.trigger().before;
            let time = clock.time_with(Duration::from_secs(before), &mailbox.profile.0).unwrap_or(due_at);
            if time > tx.now {
                later.push(time);
                continue;
            }
            // Only Butlers with the same `before` in one mailbox start on the same event.
            let id = format!("{name}{}/{before}", case.mailbox_id);
            let round = rounds.entry((time, id.clone())).or_insert_with(|| Round {
                id,
                occasion: Occasion { word: Some(clock.target.to_string()), ..Occasion::new(Trigger::CaseDue, case.id) },
                waiting: Vec::new(),
                paused: Vec::new(),
                due_at: Some(time),
            });
            if listener.paused {
                // Resuming it brings the job forward.
                later.push(tx.now.plus(Duration::MAX));
                round.paused.push(listener);
            } else {
                round.waiting.push(listener);
            }
        }
    }
    Ok(Queue { round: rounds.into_values().find(|round| !round.waiting.is_empty()), later: later.into_iter().min() })
}
