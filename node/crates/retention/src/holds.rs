//! Legal holds. One follows its mail through routing, merging and splitting.

use crate::{family::Family, scrub_job::scrub_by};
use contract::{
    request::HoldAdd,
    response::{Hold, Page, User, parts},
};
use mailda_base::{
    clock::Time,
    error::{Result, invalid, no_such},
};
use mailda_cases::{
    Case, erasure,
    mail::{messages, threads},
    notes,
};
use mailda_directory::mailboxes::Mailbox;
use mailda_mime::address;
use mailda_outbound::sends;
use mailda_store::{Arguments, Json, Paging, Tx, audit::Audited};
use runtime_ids::{HoldId, MailboxId};
use serde_json::json;

fn select(tx: &Tx, filter: &str, arguments: Arguments) -> Result<Vec<Hold>> {
    let sql = format!(
        "SELECT h.id, h.case_id, c.number, m.address, h.address, u.email, h.placed_at, h.reason_ciphertext
         FROM holds h JOIN users u ON u.id = h.placed_by
         LEFT JOIN cases c ON c.id = h.case_id LEFT JOIN mailboxes m ON m.id = h.mailbox_id WHERE {filter}"
    );
    let open =
        |(id, (case_id, case_number, mailbox, address), placed_by, at, reason): (HoldId, _, _, Time, Vec<u8>)| {
            let reason = String::from_utf8_lossy(&tx.vault.decrypt(id.as_str(), &reason)?).into_owned();
            Ok(parts::Hold { id, case_id, case_number, mailbox, address, reason, placed_by, placed_at: at.to_string() }
                .into())
        };
    tx.rows(&sql, arguments)?.into_iter().map(open).collect()
}

fn get(tx: &Tx, id: HoldId) -> Result<Hold> {
    select(tx, "h.id = $1", &[&id])?.pop().ok_or_else(|| no_such("hold", id))
}

pub fn list(tx: &Tx, paging: &Paging) -> Result<Page<Hold>> {
    let holds = select(tx, "h.id < $1 ORDER BY h.id DESC LIMIT $2", &[&paging.below(), &paging.fetch()])?;
    Ok(paging.page(holds, |hold| hold.id))
}

pub fn add(tx: &Tx, actor: &User, HoldAdd { case_id, mailbox, address, reason, .. }: HoldAdd) -> Result<Hold> {
    if [case_id.is_some(), mailbox.is_some(), address.is_some()].iter().filter(|is_given| **is_given).count() != 1 {
        let fix = "Give one of `--case`, `--mailbox` and `--address`.";
        return Err(invalid("E_BAD_REQUEST", "a hold keeps exactly one thing", "Each is ended by itself.", fix));
    }
    if reason.trim().is_empty() {
        let why = "Whoever finds it later must know whether it may be ended.";
        return Err(invalid("E_BAD_REQUEST", "the hold has no reason", why, "Give one with `--reason`."));
    }
    notes::require_short(&reason)?;
    let case = case_id
        .map(|id| Case::find(tx, id.as_str())?.map(|case| case.id).ok_or_else(|| no_such("case", id)))
        .transpose()?;
    let mailbox = mailbox.map(|name| Mailbox::named(tx, &name).map(|mailbox| mailbox.id)).transpose()?;
    let address = address.map(|given| address::require(&given).map(address::fold)).transpose()?;
    let id = HoldId::mint();
    tx.execute(
        "INSERT INTO holds (id, case_id, mailbox_id, address, placed_by, placed_at, reason_ciphertext)
         VALUES ($1, $2, $3, $4, $5, $6, $7)",
        &[
            &id,
            &case,
            &mailbox,
            &address,
            &actor.id,
            &tx.now,
            &tx.vault.encrypt(id.as_str(), reason.trim().as_bytes())?,
        ],
    )?;
    tx.audit(Some(&actor.email), Audited::HoldAdded, id.as_str(), json!({"case": case, "mailbox": mailbox}))?;
    get(tx, id)
}

pub fn remove(tx: &Tx, actor: &User, id: HoldId) -> Result<Hold> {
    let hold = get(tx, id)?;
    tx.execute("DELETE FROM holds WHERE id = $1", &[&id])?;
    // It may have kept a run that read mail which has since been erased.
    scrub_by(tx, tx.now)?;
    tx.audit(Some(&actor.email), Audited::HoldRemoved, id.as_str(), json!({})).map(|()| hold)
}

pub fn keeps_mailbox(tx: &Tx, mailbox: MailboxId) -> Result<bool> {
    tx.one("SELECT EXISTS (SELECT 1 FROM holds WHERE mailbox_id = $1)", &[&mailbox])
}

pub(crate) fn keeps_addresses(tx: &Tx, addresses: &[String]) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM holds WHERE address IN (SELECT value FROM json_each($1)))";
    tx.one(sql, &[&Json(Vec::from_iter(addresses.iter().flat_map(|given| address::spellings(given))))])
}

/// Those that keep a family.
pub(crate) fn on(tx: &Tx, family: &Family) -> Result<Vec<HoldId>> {
    if !tx.one::<bool>("SELECT EXISTS (SELECT 1 FROM holds)", &[])? {
        return Ok(Vec::new());
    }
    let mut addresses = threads::participants(tx, &family.members)?;
    addresses.extend(messages::reply_tos(tx, &family.members)?);
    addresses.extend(erasure::addresses(tx, &family.members)?);
    addresses.extend(sends::erasure::addresses_tried(tx, &family.members)?);
    let spellings = Vec::from_iter(addresses.iter().flat_map(|given| address::spellings(given)));
    let cases = [family.and_origins(tx)?, family.offshoots(tx)?].concat();
    let mailboxes = erasure::mailboxes(tx, &cases)?;
    tx.rows(
        "SELECT id FROM holds WHERE case_id IN (SELECT value FROM json_each($1))
            OR address IN (SELECT value FROM json_each($2)) OR mailbox_id IN (SELECT value FROM json_each($3))
         ORDER BY id",
        &[&Json(cases), &Json(spellings), &Json(mailboxes)],
    )
}
