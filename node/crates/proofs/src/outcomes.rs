//! The `outcome` of a promise, as a replay had it.

use crate::{
    replay::{Replayed, Run, Send},
    subject::Subject,
};
use butler_ast::Step;
use mailda_engine::turns::sightings::Sighting;
use mailda_language::{records::outcome, value::Value};
use std::collections::BTreeMap;

impl Replayed {
    /// The runs of an occasion, and all that they set off.
    pub(crate) fn runs_of(&self, sighting: &Sighting) -> Vec<&Run> {
        let mut occasions = vec![sighting.id.as_str()];
        let mut causes = vec![sighting.id.clone()];
        for (later, _) in &self.sightings {
            if later.occasion.cause.as_ref().is_some_and(|cause| causes.contains(cause)) {
                occasions.push(&later.id);
            }
            let runs = self.runs.iter().filter(|run| run.occasion == later.id && occasions.contains(&&*later.id));
            causes.extend(runs.map(|run| run.detail.run.id.to_string()));
        }
        self.runs.iter().filter(|run| occasions.contains(&&*run.occasion)).collect()
    }

    /// `rest` is the place of the rest that followed the sighting.
    pub(crate) fn outcome_of(&self, subject: &Subject, sighting: &Sighting, rest: usize) -> Option<outcome::Outcome> {
        let (runs, case) = (self.runs_of(sighting), &self.rests.get(rest)?.outcome);
        let sends = || runs.iter().flat_map(|run| run.sends.iter().map(|send| (run.detail.run.butler.clone(), send)));
        let reply = |(butler, send): (String, &Send)| {
            let reply = outcome::Reply { butler, unattended: send.is_unattended, model_text: send.has_model_text };
            send.forwarded_to.is_none().then_some(reply)
        };
        let forward = |(butler, send): (String, &Send)| {
            let contact = contact(subject, &butler, send.forwarded_to.as_ref()?)?;
            Some(outcome::Forward { butler, unattended: send.is_unattended, model_text: send.has_model_text, contact })
        };
        let calls = runs.iter().flat_map(|run| &run.calls);
        // A Butler that holds a case is named by its id, as in `event`.
        let holder = case.assignee.clone().map(|name| if name.contains('@') { name } else { format!("btl_{name}") });
        Some(outcome::Outcome {
            runs: runs.iter().map(|run| run.detail.run.butler.clone()).collect(),
            failed: runs.iter().any(|run| run.detail.run.state.went_wrong()),
            replies: sends().filter_map(reply).collect(),
            forwards: sends().filter_map(forward).collect(),
            calls: calls
                .map(|it| outcome::Call {
                    to: it.to.clone(),
                    with: values(&it.with),
                    once: it.once.clone(),
                    approved: it.is_approved,
                })
                .collect(),
            assignee: holder,
            labels: case.labels.clone(),
            fields: values(&case.fields),
            state: case.case_state.to_string(),
            folder: case.folder?.to_string(),
            mailbox: case.mailbox.clone(),
        })
    }
}

fn values(json: &BTreeMap<String, serde_json::Value>) -> BTreeMap<String, Value> {
    json.iter().filter_map(|(name, value)| Some((name.clone(), value.clone().try_into().ok()?))).collect()
}

/// The name by which a Butler forwards to an address.
fn contact(subject: &Subject, butler: &str, address: &str) -> Option<String> {
    let nodes = subject.desk.butlers.iter().find(|it| it.name() == butler)?.program.butler.nodes();
    let mut named = nodes
        .iter()
        .filter_map(|node| if let Step::Forward { contact, .. } = &node.step { Some(contact) } else { None });
    named.find(|name| subject.desk.contacts.get(*name).is_some_and(|contact| contact.address == address)).cloned()
}
