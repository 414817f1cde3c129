//! Mails each user their notices, one digest at a time. A digest holds ids and links, and nothing of any message.

use super::{
    sends::Sealed,
    transport::{Handover, Outgoing, Transport},
    wire::Letter,
};
use crate::{
    cases::Case,
    directory::{
        Principal,
        grants::Relations,
        mailboxes::Mailbox,
        notices,
        settings::{CONSOLE_URL, NOTIFY_FROM, Settings},
    },
    error::Result,
    store::{Json, Metered, Store, Tx},
};
use budgets::{LIST_MAX_ITEMS, NOTICE_MIN_INTERVAL_SECONDS};
use contract::SendState;

/// Offers the next user's digest, and says whether there was one to look at.
pub(crate) fn next(store: &Store, transport: &Metered<dyn Transport>) -> Result<Option<bool>> {
    if store.read(user_with_notices)?.is_none() {
        return Ok(None);
    }
    let Some((taken, mail)) = store.write(|tx| user_with_notices(tx)?.map(|user| gather(tx, &user)).transpose())?
    else {
        return Ok(None);
    };
    let handovers = mail.as_ref().map(|mail| transport.call(&store.db, |transport| transport.send(mail)));
    if !matches!(handovers.as_deref(), Some([Handover::Deferred(_)])) {
        store.write(|tx| {
            tx.execute("DELETE FROM notices WHERE seq IN (SELECT value FROM json_each(?1))", &[&Json(&taken)])
        })?;
    }
    Ok(Some(mail.is_some()))
}

fn user_with_notices(tx: &Tx) -> Result<Option<Principal>> {
    tx.row(
        "SELECT id, email FROM users u WHERE notified_at <= ?2 AND EXISTS (SELECT 1 FROM notices WHERE user_id = u.id AND due_at <= ?1) LIMIT 1",
        &[&tx.now, &tx.now.minus(NOTICE_MIN_INTERVAL_SECONDS.duration())],
    )
}

/// The notices taken, and their digest unless all have gone stale.
fn gather(tx: &Tx, user: &Principal) -> Result<(Vec<i64>, Option<Outgoing>)> {
    let due: Vec<(i64, String, String)> = tx.rows(
        "SELECT seq, kind, about_id FROM notices WHERE user_id = ?1 AND due_at <= ?2 ORDER BY due_at LIMIT ?3",
        &[&user.id, &tx.now, &LIST_MAX_ITEMS.value()],
    )?;
    let settings = Settings::load(tx)?;
    let mut lines = Vec::new();
    for (_, kind, id) in &due {
        let Some((noun, words)) = still_true(tx, user, kind, id)? else { continue };
        let link = settings
            .text(CONSOLE_URL)
            .map_or_else(|| format!("mailda {noun} show {id}"), |url| format!("{url}/{noun}s/{id}"));
        let line = format!("{words}:\n  {link}\n");
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    let taken = due.into_iter().map(|notice| notice.0).collect();
    // A digest to one of the Node's own mailboxes could start a run that makes another notice.
    let is_a_mailbox = Mailbox::for_recipient(tx, &user.name)?.is_some();
    let Some(from) = settings.text(NOTIFY_FROM).filter(|_| !lines.is_empty() && !is_a_mailbox) else {
        return Ok((taken, None));
    };
    // This also keeps a second dispatcher from sending the same digest.
    tx.execute("UPDATE users SET notified_at = ?2 WHERE id = ?1", &[&user.id, &tx.now])?;
    let recipients = vec![user.name.clone()];
    let letter = Letter {
        id: &format!("notice.{}", hex::encode(rand::random::<[u8; 16]>())),
        from,
        to: &recipients,
        cc: &[],
        subject: &if lines.len() == 1 {
            "Mailda: 1 thing needs you".into()
        } else {
            format!("Mailda: {} things need you", lines.len())
        },
        body: &lines.join("\n"),
        date: tx.now,
        parent: None,
        auto_submitted: Some("auto-generated"),
    };
    Ok((taken, Some(Outgoing { sender: from.into(), message: letter.bytes(), recipients })))
}

fn still_true(tx: &Tx, user: &Principal, kind: &str, id: &str) -> Result<Option<(&'static str, String)>> {
    if kind == notices::ASSIGNED {
        let case = Case::find(tx, id)?.filter(|case| case.assignee_id.as_ref() == Some(&user.id));
        return Ok(case.map(|case| ("case", format!("A case in {} was assigned to you", case.mailbox))));
    }
    let Some(send) = id.parse().ok().map(|id| Sealed::find(tx, id)).transpose()?.flatten() else { return Ok(None) };
    let may_act = Relations::of(tx, &user.id, send.draft.mailbox_id)?.allows(send.gatekeeper());
    let waits = send.waits_for_a_person()
        && !(send.waits_for_approval() && (send.author == *user || send.approvers(tx)?.contains(&user.name)));
    let words = match (kind, send.state) {
        (notices::WENT_WRONG, SendState::Failed) => "failed",
        (notices::WENT_WRONG, SendState::Unknown) => "may or may not have left",
        (notices::EXPIRING, _) if waits => "is about to expire",
        (notices::NEEDS_A_PERSON, _) if waits && send.waits_for_approval() => "waits for your approval",
        (notices::NEEDS_A_PERSON, _) if waits => "waits to be released",
        _ => return Ok(None),
    };
    Ok(may_act.then(|| ("send", format!("A send from {} {words}", send.mailbox))))
}
