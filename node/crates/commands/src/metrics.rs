//! The figures that a monitoring system collects. None takes longer as mail piles up, and none names a correspondent.

use crate::{call::Call, caller::Caller};
use contract::{RunState, SendState, request::GetStatus};
use mailda_accounts::{health, record::Account};
use mailda_base::{clock::Time, error::Result};
use mailda_outbound::breakers;
use mailda_search::indexing;
use mailda_store::{jobs, jobs::Kind, tallies};

pub struct Metric {
    /// A counter's ends in `_total`, and the rest are gauges.
    pub name: &'static str,
    pub help: &'static str,
    pub samples: Vec<Sample>,
}

/// A value, after its labels.
pub type Sample = (Vec<(&'static str, String)>, u64);

fn single(name: &'static str, help: &'static str, value: u64) -> Metric {
    Metric { name, help, samples: vec![(Vec::new(), value)] }
}

fn by<K: ToString>(
    name: &'static str,
    help: &'static str,
    label: &'static str,
    values: impl IntoIterator<Item = (K, u64)>,
) -> Metric {
    Metric {
        name,
        help,
        samples: values.into_iter().map(|(key, value)| (vec![(label, key.to_string())], value)).collect(),
    }
}

impl Call<'_> {
    /// For an administrator.
    pub fn metrics(&self) -> Result<Vec<Metric>> {
        self.within::<GetStatus, _>(|caller| {
            Ok([mail(caller)?, work(caller)?, accounts(caller)?, calls(caller)?].into_iter().flatten().collect())
        })
    }
}

fn mail(caller: &Caller) -> Result<Vec<Metric>> {
    let total = |counted| tallies::by_name::<String>(caller, counted).map(|counts| counts.values().sum::<u64>());
    let stored = total("messages")?;
    let erased = total("erased")?;
    let (runs, sends) =
        (tallies::by_name::<RunState>(caller, "runs")?, tallies::by_name::<SendState>(caller, "sends")?);
    let runs = RunState::ALL.iter().map(|state| (state, runs.get(state).copied().unwrap_or(0)));
    let sends = SendState::ALL.iter().map(|state| (state, sends.get(state).copied().unwrap_or(0)));
    Ok(vec![
        single("messages_filed_total", "Messages that have been filed.", stored + erased),
        single("messages", "Messages that are stored.", stored),
        by("runs", "Runs, by state.", "state", runs),
        by("sends", "Sends, by state.", "state", sends),
        single(
            "breaker_open",
            "Whether a breaker holds a Butler's sends or people's.",
            (!breakers::open(caller)?.is_empty()).into(),
        ),
    ])
}

fn work(caller: &Caller) -> Result<Vec<Metric>> {
    let age = |since: Option<Time>| since.map_or(0, |since| caller.now.since(since).as_secs());
    let oldest =
        |kind: Kind| Ok((kind.as_str(), age(jobs::ready(caller, kind, caller.now, 1)?.pop().map(|job| job.due_at))));
    let ages =
        Kind::SHORT.iter().copied().chain([Kind::Call, Kind::SentCopy]).map(oldest).collect::<Result<Vec<_>>>()?;
    Ok(vec![
        by("oldest_due_job_seconds", "How long the oldest job that no worker has taken has been due.", "kind", ages),
        single(
            "index_lag_seconds",
            "The age of the oldest mail that search does not find yet.",
            age(indexing::oldest_waiting(caller)?),
        ),
        single("database_bytes", "The size of the database.", caller.size()?),
    ])
}

fn accounts(caller: &Caller) -> Result<Vec<Metric>> {
    let all = Account::all(caller)?;
    let is_up = |it: &Account| Ok((it.address.clone(), health::outages(caller, it.mailbox_id)?.is_empty().into()));
    let unfetched =
        |it: &Account| (it.address.clone(), caller.now.since(it.checked_at.unwrap_or(it.connected_at)).as_secs());
    Ok(vec![
        by(
            "account_up",
            "Whether both of a hosted mailbox's servers work.",
            "mailbox",
            all.iter().map(is_up).collect::<Result<Vec<_>>>()?,
        ),
        by(
            "account_unfetched_seconds",
            "How long ago a hosted mailbox was last read.",
            "mailbox",
            all.iter().map(unfetched),
        ),
    ])
}

fn calls(caller: &Caller) -> Result<Vec<Metric>> {
    let outcomes = |it: mailda_services::health::Health| {
        [("answered", it.answered), ("failed", it.failed)]
            .map(|(outcome, count)| (vec![("service", it.service.clone()), ("outcome", outcome.into())], count))
    };
    let samples = mailda_services::health::all(caller)?.into_iter().flat_map(outcomes).collect();
    Ok(vec![
        Metric { name: "calls_total", help: "Attempts to call a connector or a model.", samples },
        by(
            "model_tokens_today",
            "Tokens spent or reserved since midnight UTC.",
            "model",
            mailda_services::tokens::of_today(caller)?,
        ),
    ])
}
