//! A Sorter: the answers that it picks from, and how often it may be wrong.

use super::{
    models::Model,
    services::{Fault, Service, fault, service},
    templates,
};
use crate::written;
use budgets::{SORTER_MAX_ANSWERS, SORTER_MAX_WRONG_PERCENT, SORTER_WRONG_AT_MOST_PERCENT};
use butler_ast::wording::quote;
use mailda_base::error::{Error, Result, invalid};
use mailda_directory::mailboxes::Mailbox;
use mailda_rules::labels;
use mailda_store::Tx;
use runtime_ids::MailboxId;
use std::collections::BTreeSet;

written! {
    /// Learns from staff's work which saved reply or label a message needs, and says when it is sure.
    Sorter {
        /// The mailboxes that it learns from, and whose members and Butlers may use it.
        mailboxes: Vec<String>,
        /// The Templates that it picks from.
        #[serde(default)]
        pub templates: Vec<String>,
        /// Or else the labels.
        #[serde(default)]
        labels: Vec<String>,
        /// The most that may be wrong of the choices that it is sure of.
        #[serde(default = "usual_bound")]
        pub wrong_at_most_percent: f64,
        /// A Model whose `/embeddings` it uses beside the words.
        pub embeddings: Option<String>,
    }
}

fn usual_bound() -> f64 {
    SORTER_WRONG_AT_MOST_PERCENT.value() as f64
}

impl Service for Sorter {
    service!(Sorter);

    fn fault(&self) -> Option<Fault> {
        let key = if self.templates.is_empty() { "labels" } else { "templates" };
        let answers = self.answers();
        let mut seen = BTreeSet::new();
        let is_unfit = |name: &String| match key {
            "labels" => labels::require(name).is_err(),
            _ => !super::is_title(name),
        };
        if self.templates.is_empty() == self.labels.is_empty() {
            fault(&["labels"], "a Sorter has either `templates` or `labels`")
        } else if answers.len() > SORTER_MAX_ANSWERS.size() {
            fault(&[key], format!("there are {} {key}, over {SORTER_MAX_ANSWERS}", answers.len()))
        } else if let Some(place) = answers.iter().position(is_unfit) {
            fault(&[key, &place.to_string()], format!("{} cannot be one of its {key}", quote(&answers[place])))
        } else if let Some(place) = answers.iter().position(|name| !seen.insert(name)) {
            fault(&[key, &place.to_string()], format!("{} is listed twice", quote(&answers[place])))
        } else if !(0.01..=SORTER_MAX_WRONG_PERCENT.value() as f64).contains(&self.wrong_at_most_percent) {
            let what = format!("`wrong_at_most_percent` is from 0.01 to {SORTER_MAX_WRONG_PERCENT}");
            fault(&["wrong_at_most_percent"], what)
        } else {
            None
        }
    }
}

impl Sorter {
    pub fn all_for(tx: &Tx, mailbox: &Mailbox) -> Result<Vec<Self>> {
        let all: Vec<Self> = super::all_live(tx, Self::KIND)?;
        Ok(all.into_iter().filter(|sorter| sorter.is_for(mailbox)).collect())
    }

    /// Its Templates' names, or its labels as cases have them.
    pub fn answers(&self) -> Vec<String> {
        self.templates.iter().cloned().chain(self.labels.iter().map(|label| labels::fold(label))).collect()
    }

    /// The one of its `answers` that a person means, in whatever letter case.
    pub fn answer_called(&self, name: &str, answers: &[String]) -> Option<String> {
        let folded = labels::fold(name);
        let is_alike = |answer: &&String| answer.eq_ignore_ascii_case(&folded);
        answers.iter().find(|answer| *answer == name).or_else(|| answers.iter().find(is_alike)).cloned()
    }

    /// As a share, such as 0.02.
    pub fn bound(&self) -> f64 {
        self.wrong_at_most_percent / 100.0
    }

    fn own_mailboxes(&self, tx: &Tx) -> Result<Vec<Mailbox>> {
        self.mailboxes.iter().filter_map(|name| Mailbox::find(tx, name).transpose()).collect()
    }

    pub fn mailbox_ids(&self, tx: &Tx) -> Result<Vec<MailboxId>> {
        Ok(self.own_mailboxes(tx)?.iter().map(|mailbox| mailbox.id).collect())
    }

    /// Mail goes to a Model only from the mailboxes that the Model lists.
    pub fn require_model(&self, tx: &Tx) -> Result {
        let Some(name) = &self.embeddings else { return Ok(()) };
        self.own_mailboxes(tx)?.iter().try_for_each(|mailbox| Model::usable(tx, name, mailbox).map(drop))
    }

    pub fn require_template(&self, tx: &Tx, name: &str) -> Result {
        for mailbox in self.own_mailboxes(tx)? {
            match templates::usable(tx, name, &mailbox) {
                Err(Error::Refused(_)) => {
                    let what = format!("{} has no template {}", mailbox.address, quote(name));
                    let fix = "Apply that Template, with the mailbox under `mailboxes`, or take it out of the Sorter.";
                    return Err(invalid("E_NO_SUCH_TEMPLATE", what, "The Sorter picks from its Templates.", fix));
                }
                found => _ = found?,
            }
        }
        Ok(())
    }

    /// `answer` has no way to give a Template its parameters.
    pub(crate) fn require_able_to_answer(&self, tx: &Tx, mailbox: &Mailbox) -> Result {
        if self.templates.is_empty() {
            let what = format!("the Sorter `{}` has labels, and no Templates", self.name());
            let fix = "Use `sort`, and then `label: ${steps.sorted.choice}`.";
            return Err(invalid("E_NO_SUCH_TEMPLATE", what, "`answer` replies with the Template that it picks.", fix));
        }
        self.templates.iter().try_for_each(|name| templates::usable(tx, name, mailbox)?.require_params([].into_iter()))
    }
}
