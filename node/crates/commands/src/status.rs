//! `status`: what a Node holds, and why mail is not leaving.

use crate::{breakers, caller::Caller};
use contract::response::{Status, parts};
use mailda_accounts::{health, record::Account};
use mailda_base::error::Result;
use mailda_cases::mail::arrivals;
use mailda_directory::{mailboxes, settings::Settings};
use mailda_store::tallies;

pub(crate) const NO_RELAY: &str = "Give `mailda serve` or `mailda work` a relay, with `--relay smtp://HOST:PORT` or \
    MAILDA_RELAY. Or use the mailbox's own account, with `mailda mailbox connect`.";

pub(crate) fn has_relay(caller: &Caller) -> Result<bool> {
    Ok(caller.node.host.transport.is_some() || Settings::load(caller)?.has_relay())
}

/// Whether any mailbox has no account to send through, among those with queued sends or among all.
pub(crate) fn needs_a_relay(caller: &Caller, only_queued: bool) -> Result<bool> {
    for mailbox in mailboxes::all_ids(caller)? {
        if Account::for_sending(caller, mailbox)?.is_none()
            && (!only_queued || mailda_outbound::sends::any_is_queued(caller, mailbox)?)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(crate) fn status(caller: &Caller) -> Result<Status> {
    let (messages, sends) =
        (tallies::by_name::<String>(caller, "messages")?.values().sum(), tallies::by_name(caller, "sends")?);
    let mut notes = Vec::new();
    if !has_relay(caller)? && needs_a_relay(caller, true)? {
        notes.push(format!("Sends stay queued because there is no relay. {NO_RELAY}"));
    }
    for account in Account::all(caller)? {
        let outages = health::outages(caller, account.mailbox_id)?;
        notes.extend(
            outages.iter().map(|outage| format!("For {}, {}.", account.address, outage.words.trim_end_matches('.'))),
        );
    }
    notes.extend(breakers::troubles(caller)?.iter().map(|it| format!("Held by a breaker: {}.", it.what)));
    let arriving = arrivals::backlog(caller)?.all;
    Ok(parts::Status { messages, arriving, runs: tallies::by_name(caller, "runs")?, sends, notes }.into())
}
