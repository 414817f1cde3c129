//! Whether a live desk keeps its promises. A proof is slow, so it is made of a [`Description`] and outside any lock.

use crate::{
    description::{Description, sha256},
    subject::Subject,
};
use butler_ast::{Step, wording::quote};
use contract::{DocumentKind, PromiseVerdict, response::JudgedPromise};
use mailda_base::error::{LINE_BREAK, Result, conflict};
use mailda_directory::mailboxes::Mailbox;
use mailda_store::{Json, Tx};
use mailda_versions::{frozen, standings, standings::Standing};
use std::collections::BTreeSet;

const NOT_YET_JUDGED: &str = "The desk has changed, and it has not been proved since.";

/// What was found of each promise of one desk.
pub struct Judgement {
    desk_sha256: String,
    promises: Vec<Judged>,
}

struct Judged {
    source_sha256: String,
    mailboxes: BTreeSet<String>,
    /// If no Butler were paused or lacked a grant.
    as_intended: JudgedPromise,
    as_it_is: JudgedPromise,
}

/// The desk, unless it has no promises or their standings are of this very desk. Standings that are not wanted go.
pub fn unjudged(tx: &Tx) -> Result<Option<Description>> {
    let known = standings::all(tx)?;
    if frozen::names(tx, DocumentKind::Promise)?.is_empty() {
        return if known.is_empty() { Ok(None) } else { standings::replace_all(tx, &[]).map(|()| None) };
    }
    let description = Description::of_node(tx)?;
    let desk_sha256 = description.sha256();
    Ok((known.is_empty() || known.iter().any(|standing| standing.desk_sha256 != desk_sha256)).then_some(description))
}

/// Until the desk has been judged again, no promise is taken to hold.
pub fn suspend(tx: &Tx) -> Result {
    let unjudged = |it: Standing| Standing { desk_sha256: String::new(), fault: Some(NOT_YET_JUDGED.into()), ..it };
    standings::replace_all(tx, &Vec::from_iter(standings::all(tx)?.into_iter().map(unjudged)))
}

/// The names of the promises that do not hold.
pub fn broken(tx: &Tx) -> Result<Vec<String>> {
    Ok(standings::all(tx)?.into_iter().filter(|standing| standing.fault.is_some()).map(|it| it.name).collect())
}

pub fn judge(description: Description) -> Result<Judgement> {
    let desk_sha256 = description.sha256();
    let intended = Subject::of(description.clone().as_intended())?;
    let as_intended = crate::answer(&intended, None, false).promises;
    let as_it_is = match intended.description.sha256() == desk_sha256 {
        true => as_intended.clone(),
        false => crate::answer(&Subject::of(description)?, None, false).promises,
    };
    let documents = intended.description.promises.iter().zip(&intended.promises);
    let promises =
        documents.zip(as_intended.into_iter().zip(as_it_is)).map(|((document, promise), (as_intended, as_it_is))| {
            Judged {
                source_sha256: sha256(document),
                mailboxes: reachable(&intended, &promise.mailboxes),
                as_intended,
                as_it_is,
            }
        });
    Ok(Judgement { desk_sha256, promises: promises.collect() })
}

/// These mailboxes, and those that their Butlers can route a case to.
fn reachable(subject: &Subject, mailboxes: &[String]) -> BTreeSet<String> {
    let address = |name: &str| subject.desk.mailbox(name).map(|mailbox| mailbox.address.clone());
    let mut reached = BTreeSet::new();
    let mut waiting = Vec::from_iter(mailboxes.iter().filter_map(|name| address(name)));
    while let Some(mailbox) = waiting.pop() {
        let butlers = subject.desk.butlers.iter().map(|butler| &butler.program.butler);
        let is_this_one = |name: &String| address(name).as_ref() == Some(&mailbox);
        let nodes = butlers.filter(|it| it.trigger_mailboxes().iter().any(is_this_one)).flat_map(|it| it.nodes());
        let routes = Vec::from_iter(
            nodes.filter_map(|node| if let Step::Route { to, .. } = &node.step { address(to) } else { None }),
        );
        if reached.insert(mailbox) {
            waiting.extend(routes);
        }
    }
    reached
}

/// `None` if it is proved.
fn fault(judged: &JudgedPromise) -> Option<String> {
    match (&judged.example, &judged.why) {
        _ if judged.verdict == PromiseVerdict::Proved => None,
        (Some(example), _) => Some(format!("{}\n{}", example.story.join("\n"), example.outcome)),
        (None, why) => Some(why.clone().unwrap_or_default()),
    }
}

impl Judgement {
    pub fn is_of(&self, description: &Description) -> bool {
        self.desk_sha256 == description.sha256()
    }

    /// Refuses a desk on which a promise is not proved, unless that very promise was not proved before either. So one
    /// that something else has broken stands in the way of no mending.
    pub fn require_kept(&self, tx: &Tx) -> Result {
        let before = standings::all(tx)?;
        for Judged { source_sha256, as_intended, .. } in &self.promises {
            let was_unproved = before.iter().any(|it| it.source_sha256 == *source_sha256 && !it.is_proved);
            let Some(why) = fault(as_intended).filter(|_| !was_unproved) else { continue };
            let what = match as_intended.verdict {
                PromiseVerdict::Broken => format!("this would break the promise {}", quote(&as_intended.name)),
                _ => format!("after this, the promise {} could not be proved", quote(&as_intended.name)),
            };
            let fix = "Nothing was changed. Mend the change, or change the promise in the same `apply`. \
                       `mailda prove FOLDER` tries both.";
            return Err(conflict("E_PROMISE_BROKEN", what, &why.replace('\n', LINE_BREAK), fix));
        }
        Ok(())
    }

    pub fn store(&self, tx: &Tx) -> Result {
        let standing = |judged: &Judged| {
            let mailboxes =
                judged.mailboxes.iter().map(|address| Mailbox::named(tx, address).map(|mailbox| mailbox.id));
            Ok(Standing {
                name: judged.as_intended.name.clone(),
                source_sha256: judged.source_sha256.clone(),
                desk_sha256: self.desk_sha256.clone(),
                mailbox_ids: Json(mailboxes.collect::<Result<_>>()?),
                is_proved: judged.as_intended.verdict == PromiseVerdict::Proved,
                fault: fault(&judged.as_it_is),
            })
        };
        standings::replace_all(tx, &self.promises.iter().map(standing).collect::<Result<Vec<_>>>()?)
    }
}
