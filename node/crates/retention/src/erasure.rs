//! Erases cases a batch at a time. Each batch leaves a job that scrubs the files, so stopping anywhere loses nothing.

use crate::{deletion, family::Family, holds, person::Person, scrub_job::scrub_by};
use budgets::{ERASURE_BATCH_BYTES, ERASURE_BATCH_CASES, LIST_MAX_ITEMS};
use contract::response::{ErasedCase, Erasure, parts};
use mailda_base::error::Result;
use mailda_cases::{
    Case, customers,
    mail::{arrivals, arrivals::Arrival},
};
use mailda_mime::reading::Mail;
use mailda_outbound::saved_drafts;
use mailda_sorting::teaching;
use mailda_store::{Store, Tx, audit::Audited};
use runtime_ids::{CaseId, HoldId, MailboxId};
use std::panic::catch_unwind;

pub fn nothing(done: bool) -> Erasure {
    let (items, copied_on, notes) = Default::default();
    parts::Erasure {
        done,
        cases: 0,
        held: 0,
        messages: 0,
        sends: 0,
        customers: 0,
        examples: 0,
        items,
        copied_on,
        notes,
    }
    .into()
}

/// Its subject is given only if its mailbox is among the `readable`.
pub fn describe(tx: &Tx, id: CaseId, holds: Vec<HoldId>, readable: &[MailboxId]) -> Result<ErasedCase> {
    let Case { number, mailbox, mailbox_id, subject, .. } = Case::get(tx, id)?;
    let subject = readable.contains(&mailbox_id).then_some(subject);
    Ok(parts::ErasedCase { id, number: number.unwrap_or_default(), mailbox, subject, holds }.into())
}

/// Counts a family in, and gives the bytes that erasing it would free.
fn count(tx: &Tx, erasure: &mut Erasure, family: &Family, readable: &[MailboxId]) -> Result<u64> {
    let holds = holds::on(tx, family)?;
    let (messages, sends, bytes) = if holds.is_empty() { family.size(tx)? } else { Default::default() };
    *(if holds.is_empty() { &mut erasure.cases } else { &mut erasure.held }) += 1;
    erasure.messages += messages;
    erasure.sends += sends;
    if erasure.items.len() < LIST_MAX_ITEMS.size() {
        erasure.items.push(describe(tx, family.head, holds, readable)?);
    }
    Ok(bytes)
}

pub fn plan(tx: &Tx, heads: &[CaseId], readable: &[MailboxId]) -> Result<Erasure> {
    let mut plan = nothing(false);
    for head in heads {
        Family::of(tx, *head)?.map(|family| count(tx, &mut plan, &family, readable)).transpose()?;
    }
    Ok(plan)
}

/// Who erases, and what must still hold when each batch has its turn.
pub struct Eraser<'a> {
    pub actor: Option<&'a str>,
    /// Whether a family still wants erasing, now that no one else can change it.
    pub still_wants: &'a dyn Fn(&Tx, &Family) -> Result<bool>,
    pub scrub_after: std::time::Duration,
}

impl Eraser<'_> {
    pub fn erase(&self, store: &Store, mut heads: &[CaseId]) -> Result<Erasure> {
        let mut erasure = nothing(true);
        while !heads.is_empty() {
            let taken = store.db.erasing(|| store.write(|tx| self.erase_batch(tx, heads, &mut erasure)))?;
            heads = &heads[taken..];
        }
        Ok(erasure)
    }

    /// Says how many of them it took.
    fn erase_batch(&self, tx: &Tx, heads: &[CaseId], erasure: &mut Erasure) -> Result<usize> {
        let mut taken = 0;
        let mut bytes = 0;
        let before = erasure.cases;
        for head in heads.iter().take(ERASURE_BATCH_CASES.size()) {
            if let Some(family) = Family::of(tx, *head)?
                && (self.still_wants)(tx, &family)?
            {
                bytes += count(tx, erasure, &family, &[])?;
                deletion::erase_unless_held(tx, &family, self.actor)?;
            }
            taken += 1;
            if bytes >= ERASURE_BATCH_BYTES.value() {
                break;
            }
        }
        if erasure.cases > before {
            scrub_by(tx, tx.now.plus(self.scrub_after))?;
        }
        Ok(taken)
    }
}

/// Erases what a person sent that could not be filed, unless a hold keeps it. Says how many messages that was.
pub fn erase_arrivals(tx: &Tx, person: &Person, actor: &str) -> Result<u64> {
    let mut erased = 0;
    for arrival in arrivals::all(tx)? {
        let authors = authors_of(tx, &arrival);
        if !authors.iter().any(|author| person.has(author)) {
            continue;
        }
        if !holds::keeps_mailbox(tx, arrival.mailbox_id)? && !holds::keeps_addresses(tx, &authors)? {
            arrival.remove_with_content(tx)?;
            let detail = serde_json::json!({"cases": [], "messages": 1, "sends": 0});
            tx.audit(Some(actor), Audited::CaseErased, arrival.message_id.as_str(), detail)?;
            scrub_by(tx, tx.now)?;
            erased += 1;
        }
    }
    Ok(erased)
}

/// Whether a person has a record as a customer, or a block, that no hold on their address keeps.
pub fn has_erasable_record(tx: &Tx, person: &Person) -> Result<bool> {
    let addresses = &person.customer.addresses;
    let is_blocked = customers::blocks::covering(tx, addresses)?.is_some_and(|block| addresses.contains(&block));
    Ok((person.customer.is_stored || is_blocked) && !holds::keeps_addresses(tx, addresses)?)
}

/// Erases that record, unless a hold has kept one of their cases. Says whether it did.
pub fn erase_record(store: &Store, person: &Person, actor: &str) -> Result<bool> {
    let erase = |tx: &Tx| {
        let has_cases = !customers::cases::mailboxes(tx, &person.customer.addresses)?.is_empty();
        if (has_cases && !person.cases(tx)?.own.is_empty()) || !has_erasable_record(tx, person)? {
            return Ok(false);
        }
        customers::erase(tx, &person.customer)?;
        tx.audit(Some(actor), Audited::CustomerErased, "customer", serde_json::json!({}))?;
        scrub_by(tx, tx.now).map(|()| true)
    };
    store.db.erasing(|| store.write(erase))
}

/// Erases the new messages to a person that staff have not sent, unless a hold keeps them. Other drafts go with a case.
pub fn erase_drafts(tx: &Tx, person: &Person) -> Result {
    for (draft, content) in saved_drafts::concerning(tx, &[], |address| person.has(address))? {
        let recipients = [content.to, content.cc, content.bcc].concat();
        if draft.case_id.is_none() && !holds::keeps_addresses(tx, &recipients)? {
            draft.end(tx, None)?;
            scrub_by(tx, tx.now)?;
        }
    }
    Ok(())
}

/// The examples from files that have one of a person's addresses or their name, unless a hold on an address keeps them.
pub fn examples_naming(tx: &Tx, person: &Person) -> Result<Vec<String>> {
    if holds::keeps_addresses(tx, &person.customer.addresses)? {
        return Ok(Vec::new());
    }
    teaching::ids_of(tx, |text| person.is_named_in(text))
}

/// Erases those examples, and says how many they were.
pub fn erase_examples(store: &Store, person: &Person) -> Result<u64> {
    let ids = store.read(|tx| examples_naming(tx, person))?;
    if ids.is_empty() {
        return Ok(0);
    }
    let erase = |tx: &Tx| {
        if holds::keeps_addresses(tx, &person.customer.addresses)? {
            return Ok(0);
        }
        teaching::erase(tx, &ids)?;
        scrub_by(tx, tx.now).map(|()| ids.len() as u64)
    };
    store.db.erasing(|| store.write(erase))
}

/// Its envelope's sender and, if it can be read, the addresses that its headers give for its author.
fn authors_of(tx: &Tx, arrival: &Arrival) -> Vec<String> {
    // Reading it may be just what went wrong when it was to be filed.
    let read = |raw| catch_unwind(|| Mail::read_again(Some(&arrival.sender), raw).ok()).ok()?;
    let mail = arrival.raw(tx).ok().and_then(read).unwrap_or_default();
    [arrival.sender.clone()].into_iter().chain(mail.from).chain(mail.reply_to).collect()
}
