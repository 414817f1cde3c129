//! What a story needs for a target to fall due.

use super::{Letter, Moment, Teller};
use butler_ast::v2::Event;
use contract::Target;
use mailda_rules::targets::DEFAULT_TIER;
use serde_json::Value;
use std::time::Duration;

impl Teller<'_> {
    fn target(&self) -> Option<Target> {
        Target::named(&self.text(self.play().start.word).filter(|_| self.play().root.trigger == Event::CaseDue)?)
    }

    /// A tier that has the event's target, and the working time from the message to the event. It is the customer's own
    /// tier if that will do.
    pub(super) fn timed_tier(&self) -> Option<(String, Duration)> {
        let (target, root) = (self.target()?, &self.play().root);
        let profile = &self.desk().mailbox(&root.mailbox)?.profile;
        let own = self.customer().get("tier").and_then(Value::as_str).unwrap_or(DEFAULT_TIER).to_string();
        [own].into_iter().chain(profile.targets.keys().map(|tier| tier.to_lowercase())).find_map(|tier| {
            let wait = profile.allowance(Some(&tier), target)?.saturating_sub(Duration::from_secs(root.before));
            Some((tier, wait))
        })
    }

    /// Gives the customer that tier, and puts an earlier exchange first if the target is for a later answer.
    pub(super) fn start_the_clock(&self, history: &mut Vec<Moment>) {
        let Some((tier, _)) = self.timed_tier() else { return };
        if let (Some(Target::NextAnswer), Some(letter)) = (self.target(), history[0].mail.clone()) {
            let (answered_by, customer) =
                (self.member_of(&self.play().root.mailbox), std::mem::take(&mut history[0].customer));
            history[0].mail = Some(Letter { reply: true, ..letter.clone() });
            history.insert(0, Moment { quiet: true, mail: Some(letter), answered_by, customer, ..Moment::default() });
        }
        if tier != DEFAULT_TIER {
            history[0].customer.insert("tier".into(), tier.into());
        }
    }
}
