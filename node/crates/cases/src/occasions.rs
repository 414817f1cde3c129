//! What happens to a case that Butlers may start on. It is left as a job, and only where one of them listens.

use butler_ast::v2::Event as Trigger;
use mailda_base::error::Result;
use mailda_store::{Tx, jobs, jobs::Job};
use mailda_versions::LiveButlers;
use runtime_ids::{CaseId, MailboxId, MessageId, OccasionId};
use serde::{Deserialize, Serialize};

/// The detail of a [`jobs::Kind::Turns`] job. None of it is content.
#[derive(Clone, Serialize, Deserialize)]
pub struct Occasion {
    pub trigger: String,
    pub case: CaseId,
    /// The message that arrived.
    pub message: Option<MessageId>,
    pub is_new_case: bool,
    pub actor: Option<String>,
    /// The label, the other mailbox, the reason or the hook.
    pub word: Option<String>,
    /// The run that led to it.
    pub cause: Option<String>,
    /// The one Butler that a member asked for.
    pub only: Option<String>,
    /// The key under which what a hook was sent is stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hook_call: Option<String>,
}

impl Occasion {
    pub fn new(trigger: Trigger, case: CaseId) -> Self {
        Self {
            trigger: trigger.as_str().into(),
            case,
            message: None,
            is_new_case: false,
            actor: None,
            word: None,
            cause: None,
            only: None,
            hook_call: None,
        }
    }

    pub fn is_by_a_butler(&self) -> bool {
        self.actor.as_deref().is_some_and(|actor| !mailda_directory::names_a_user(actor))
    }

    pub fn raise(&self, tx: &Tx) -> Result {
        let Some(mailbox) = mailbox_if_listening(tx, self.case, &self.trigger)? else { return Ok(()) };
        self.job(tx, OccasionId::mint().as_str(), mailbox)?.schedule(tx)
    }

    /// For a caller that will then take the turns itself. `id` names the occasion.
    pub fn raise_and_lease(&self, tx: &Tx, id: &str, mailbox: MailboxId) -> Result<Job> {
        let job = self.job(tx, id, mailbox)?.leased();
        job.schedule(tx)?;
        Ok(job)
    }

    fn job(&self, tx: &Tx, id: &str, mailbox: MailboxId) -> Result<Job> {
        let detail = Some(serde_json::to_string(self)?);
        Ok(Job { detail, case_id: Some(self.case), ..Job::new(jobs::Kind::Turns, id, Some(mailbox), tx.now) })
    }
}

/// Drops the occasions of a case that this has led to, and on which Butlers have yet to take their turns.
pub(crate) fn withdraw_caused_by(tx: &Tx, case: CaseId, cause: &str) -> Result {
    for job in tx.off_the_meter(|| Job::all_of_case(tx, case))? {
        let occasion: Option<Occasion> = job.detail.as_deref().map(serde_json::from_str).transpose()?;
        if occasion.is_some_and(|occasion| occasion.cause.as_deref() == Some(cause)) {
            jobs::remove(tx, job.kind, &job.subject)?;
        }
    }
    Ok(())
}

/// For a case whose silence may have begun, ended or come to count.
pub fn watch_silence(tx: &Tx, case: CaseId) -> Result {
    watch(tx, case, Trigger::CaseIdle)
}

/// For a case whose clocks have changed.
pub(crate) fn watch_targets(tx: &Tx, case: CaseId) -> Result {
    watch(tx, case, Trigger::CaseDue)
}

/// One job for each case serves both triggers that wait for a time.
fn watch(tx: &Tx, case: CaseId, trigger: Trigger) -> Result {
    let Some(mailbox) = mailbox_if_listening(tx, case, trigger.as_str())? else { return Ok(()) };
    Job::new(jobs::Kind::Idle, case.as_str(), Some(mailbox), tx.now).schedule(tx)
}

/// The case's mailbox, if a live Butler there starts on `trigger`. A step's price does not depend on who listens.
fn mailbox_if_listening(tx: &Tx, case: CaseId, trigger: &str) -> Result<Option<MailboxId>> {
    tx.off_the_meter(|| {
        let listening = tx.snapshot::<LiveButlers>()?.mailboxes_listening_for(trigger);
        if listening.is_empty() {
            return Ok(None);
        }
        Ok(Some(crate::table::mailbox_of(tx, case)?).filter(|mailbox| listening.contains(mailbox)))
    })
}
