//! What a version still lacks in order to run, each with the command that supplies it.

use crate::{
    directory::{
        Principal,
        grants::{self, Relations},
        mailboxes::Mailbox,
        org, shell_word,
    },
    error::Result,
    language::{lint, program::Program},
    store::Tx,
};
use butler_ast::{Butler, Step};
use contract::{
    Relation,
    response::{ButlerSummary, Missing, parts},
};
use std::collections::BTreeSet;

/// A draft has no publisher yet.
pub(crate) fn missing(
    tx: &Tx,
    butler: &ButlerSummary,
    publisher: Option<&str>,
    checked: Butler,
) -> Result<Vec<Missing>> {
    let mut missing = Vec::new();
    let mut lacks = |what, fix| missing.push(parts::Missing { what, fix }.into());
    let holders = [Some(&*butler.name), publisher]
        .into_iter()
        .flatten()
        .map(|name| Principal::named(tx, name))
        .collect::<Result<Vec<_>>>()?;
    let drafts = checked.nodes().iter().any(|node| matches!(node.step, Step::Draft { .. }));
    let ceiling: BTreeSet<_> =
        checked.capabilities().iter().map(|line| (&line.mailbox, Relation::from(line.action))).collect();
    for (address, relation) in ceiling {
        let Some(mailbox) = Mailbox::find(tx, address)? else {
            lacks(format!("there is no mailbox {address}"), format!("mailda mailbox add {}", shell_word(address)));
            continue;
        };
        for holder in &holders {
            if !Relations::of(tx, &holder.id, mailbox.id)?.allows(relation) {
                let who =
                    if holder.is_user() { format!("its publisher, {},", holder.name) } else { "the Butler".into() };
                lacks(
                    format!("{who} lacks `{relation}` on {address}"),
                    grants::command(&holder.name, relation, address),
                );
            }
        }
        if let (true, Relation::SendPropose, Err(ambiguous)) = (drafts, relation, mailbox.sender()) {
            let refusal = ambiguous.into_refusal();
            lacks(refusal.what, refusal.fix);
        }
    }
    let (values, (program, _)) = (org::current(tx)?, Program::compile(checked));
    for key in lint::required_org_keys(&program).into_iter().filter(|key| org::get(&values, key).is_none()) {
        lacks(format!("`org.{key}` is not set"), format!("mailda org set {key} VALUE"));
    }
    Ok(missing)
}
