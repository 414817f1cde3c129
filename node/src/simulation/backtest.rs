//! Tries a draft and the live version on a mailbox's stored mail, each in a sandbox.

use super::{
    outcomes::{Summary, act_alike},
    sandbox::{Sandbox, World},
};
use crate::{
    cases::Case,
    directory::{
        grants,
        mailboxes::{self, Mailbox},
        org,
        settings::{Settings, TIME_ZONE},
    },
    error::Result,
    mail::{messages, reading::Mail},
    store::{Paging, Tx},
    versions::{self, LIVE, Source},
};
use contract::{
    Relation,
    response::{Backtest, ButlerSummary, parts},
};

/// Tries the newest `limit` messages. The caller has checked that its user may read them.
pub(crate) fn backtest(
    tx: &Tx,
    butler: &ButlerSummary,
    draft: &Source,
    mailbox: &Mailbox,
    limit: u32,
) -> Result<Backtest> {
    let world = copy_world(tx)?;
    let live = versions::find_source(tx, butler.id, LIVE)?
        .map(|live| Sandbox::new(&live.text, live.format(), &world))
        .transpose()?;
    let draft = Sandbox::new(&draft.text, draft.format(), &world)?;

    let (mut summary, mut differences, mut tried) = (Summary::default(), Vec::new(), 0);
    let mut cases_seen = std::collections::HashSet::new();
    for message in messages::newest(tx, &[mailbox.id], Paging::new(None, None)?.below(), limit)?.into_iter().rev() {
        // Mail threads as it really did, though a sandbox has neither the Node's sends nor its older messages.
        let (thread, is_first_tried) = (message.case_id.to_string(), cases_seen.insert(message.case_id));
        let began_its_case = is_first_tried
            && !message.is_sent_copy
            && Case::get(tx, message.case_id)?.created_at == message.received_at;
        let mail = Mail {
            ancestors: vec![thread.clone()],
            ..Mail::read_even_if_empty(Some(&message.return_path), message.raw(tx)?)?
        };
        let mut sandboxes = live.iter().chain([&draft]);
        if is_first_tried && !began_its_case {
            sandboxes.clone().try_for_each(|sandbox| sandbox.name_thread(&thread, None))?;
        }
        if message.is_sent_copy {
            sandboxes.try_for_each(|sandbox| sandbox.deliver(&mail, true).map(drop))?;
            continue;
        }
        let try_on = |sandbox: &Sandbox| -> Result<_> {
            let Some(run) = sandbox.play(&mail, message.received_at)? else { return Ok(None) };
            if began_its_case {
                sandbox.name_thread(&thread, Some(sandbox.explain(run)?.case_id))?;
            }
            sandbox.outcome(run).map(Some)
        };
        let (by_live, by_draft) = (live.as_ref().map(try_on).transpose()?, try_on(&draft)?);
        tried += 1;
        summary.add(by_draft.as_ref());
        if let Some(by_live) = by_live.filter(|by_live| !act_alike(by_live.as_ref(), by_draft.as_ref())) {
            differences.push(
                parts::Difference { message_id: message.id, subject: message.subject, live: by_live, draft: by_draft }
                    .into(),
            );
        }
    }
    Ok(parts::Backtest { messages: tried, summary: summary.into_tallies(), differences }.into())
}

fn copy_world(tx: &Tx) -> Result<World> {
    let mut world = World { time_zone: Settings::load(tx)?.text(TIME_ZONE).map(String::from), ..World::default() };
    if let serde_json::Value::Object(values) = org::current(tx)? {
        world.org.extend(values);
    }
    for id in mailboxes::all_ids(tx)? {
        let mut mailbox = Mailbox::named(tx, id.as_str())?;
        mailbox.addresses.0.sort_by_key(|address| *address != mailbox.address);
        let members = grants::holders(tx, id, Relation::SendPropose)?.into_iter().map(|member| member.name).collect();
        world.mailboxes.push((mailbox.addresses.0, members));
    }
    Ok(world)
}
