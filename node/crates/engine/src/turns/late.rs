//! Starts a Butler's live version on an event whose turns are over: on mail that it missed while it was paused, or in
//! place of a run that went wrong.
//!
//! Such a run is out of the order that proofs rely on, and other Butlers may have replied. So it is always in doubt.

use super::{
    for_the_rules,
    judging::{Judge, Scene, Verdict},
    passed_over, place_in_line,
};
use crate::{
    Programs,
    drive::Effort,
    journal,
    journal::Entry,
    runs,
    runs::{Causes, NewRun, Run},
};
use budgets::LIST_DEFAULT_ITEMS;
use butler_ast::{v2::Event as Trigger, wording::quote};
use contract::{ActorKind, CaseState, Folder, response::ButlerSummary};
use mailda_base::{
    clock::Time,
    error::{Error, Result, conflict},
};
use mailda_cases::{
    Case,
    mail::{messages, messages::Message},
    occasions::Occasion,
    timeline,
};
use mailda_directory::mailboxes::Mailbox;
use mailda_language::value::Value;
use mailda_rules::{gates::Caution, turns::Progress};
use mailda_store::{
    Paging, Tx,
    jobs::{Job, Kind},
};
use mailda_versions::Listener;
use runtime_ids::{MessageId, RunId};
use std::sync::Arc;

/// How the id of each occasion here begins.
const LATE: &str = "late/";

/// The messages on which a Butler was passed over because it was paused.
pub struct Skipped {
    /// Oldest first.
    pub messages: Vec<MessageId>,
    /// Whether the search stopped at its limit.
    pub may_be_more: bool,
}

/// Those of the pause that began at `paused_at`, among the newest `most` messages.
pub fn skipped(tx: &Tx, butler: &ButlerSummary, paused_at: Time, most: usize) -> Result<Skipped> {
    let mailboxes = butler.mailboxes.iter().map(|address| Mailbox::named(tx, address).map(|mailbox| mailbox.id));
    let mailboxes = mailboxes.collect::<Result<Vec<_>>>()?;
    let mut found = Vec::new();
    let mut below = Paging::new(None, None)?.below().to_string();
    let mut examined = 0;
    'pages: while examined < most {
        let page = messages::newest(tx, &mailboxes, &below, LIST_DEFAULT_ITEMS.value() as u32)?;
        let Some(last) = page.last() else { break };
        below = last.id.to_string();
        for message in page.iter().filter(|message| !message.is_history) {
            let pauses = passed_over::pauses(tx, message.id.as_str())?;
            // Mail that was accepted or fetched before the pause may have been filed during it.
            if message.received_at < paused_at && pauses.as_ref().is_none_or(|pauses| pauses.at < paused_at) {
                break 'pages;
            }
            let was_paused = pauses.is_some_and(|pauses| pauses.butlers.iter().any(|id| id == butler.id.as_str()));
            found.extend(was_paused.then_some(message.id));
        }
        examined += page.len();
    }
    found.reverse();
    Ok(Skipped { messages: found, may_be_more: examined >= most })
}

/// A turn that has been judged, and that makes a run if it is taken.
pub struct LateTurn {
    /// It names the event and the Butler, so that a turn is taken only once.
    occasion: String,
    trigger: String,
    listener: Arc<Listener>,
    case: Case,
    message: Option<Message>,
    event: Value,
}

impl LateTurn {
    /// `None` if the Butler would not start on the message, has started on it, or would undo a person's work. It also
    /// gives way to an earlier Butler that missed the same message.
    pub fn on_skipped(tx: &Tx, programs: &Programs, butler: &ButlerSummary, id: MessageId) -> Result<Option<Self>> {
        let Some(message) = Message::find(tx, id.as_str())? else { return Ok(None) };
        let case = Case::get(tx, message.case_id)?;
        if is_dealt_with(tx, &case, message.received_at)? {
            return Ok(None);
        }
        let is_new_case = messages::first_of_case(tx, case.id)? == Some(id);
        let occasion = Occasion { message: Some(id), is_new_case, ..Occasion::new(Trigger::MailReceived, case.id) };
        let judge = |name: &str, butler_id: &str| {
            Self::judge(tx, programs, name, skipped_turn(id, butler_id), &occasion, case.clone()).map(Result::ok)
        };
        let Some(turn) = judge(&butler.name, butler.id.as_str())? else { return Ok(None) };
        let paused = passed_over::pauses(tx, id.as_str())?.map(|pauses| pauses.butlers).unwrap_or_default();
        for other in mailda_versions::listeners(tx, case.mailbox_id)? {
            if place_in_line(&other) >= place_in_line(&turn.listener) || !paused.contains(&other.butler.id) {
                continue;
            }
            let comes_first = match runs::of_occasion(tx, &skipped_turn(id, &other.butler.id))?.first() {
                Some(run) => run.has_handled || for_the_rules(run).progress != Progress::AtRest,
                None => judge(&other.butler.name, &other.butler.id)?.is_some(),
            };
            if comes_first {
                return Ok(None);
            }
        }
        Ok(Some(turn))
    }

    /// The live version's turn on the event of an earlier version's run, which went wrong.
    pub fn in_place_of(tx: &Tx, programs: &Programs, run: &Run) -> Result<Self> {
        let refuse = |what: String, fix: &str| -> Error {
            conflict(
                "E_RUN_STATE",
                what,
                "Only a corrected Butler starts over, on the event of a run that went wrong.",
                fix,
            )
        };
        let name = quote(&run.butler.name);
        let live = mailda_versions::butler(tx, &run.butler.name)?;
        if !run.state.went_wrong() {
            return Err(refuse(format!("{} is {}", run.id, run.state), "Name a run that was refused or has failed."));
        }
        let Some(version) = live.live_version.filter(|version| *version != run.version) else {
            return Err(refuse(format!("{name} has no newer version that is live"), "Publish one, or retry the run."));
        };
        if live.paused {
            return Err(refuse(format!("{name} is paused"), "Resume it first."));
        }
        let by_hand = "Do what is left by hand.";
        if let Some(fate) = run.fate(tx)? {
            return Err(refuse(format!("{} can go no further: {fate}", run.id), by_hand));
        }
        let case = Case::get(tx, run.case_id)?;
        if case.folder == Folder::Quarantine {
            return Err(refuse("its case is in quarantine".into(), "Bring the case back first."));
        }
        let Some(occasion) = occasion_of(tx, run)? else {
            return Err(refuse("what started it cannot be repeated".into(), by_hand));
        };
        // Such a run would be given the newest message, as if it had known of it.
        if occasion.message.is_none() && case.newest_of_requester(tx)? > run.message_id {
            return Err(refuse("its case has had newer mail since".into(), by_hand));
        }
        Self::judge(tx, programs, &run.butler.name, format!("{LATE}{}/{version}", run.id), &occasion, case)?
            .map_err(|why| refuse(format!("version {version} of {name} started no run, because {why}"), by_hand))
    }

    /// The turn, or else why there is none.
    fn judge(
        tx: &Tx,
        programs: &Programs,
        butler: &str,
        id: String,
        occasion: &Occasion,
        case: Case,
    ) -> Result<Result<Self, String>> {
        let mut listeners = mailda_versions::listeners(tx, case.mailbox_id)?.into_iter();
        let Some(listener) = listeners.find(|it| it.butler.name == butler && it.starts_on(&occasion.trigger)) else {
            return Ok(Err("it does not start on such an event".into()));
        };
        if !runs::of_occasion(tx, &id)?.is_empty() {
            return Ok(Err("it has started on this already".into()));
        }
        let mut scene = Scene::new(tx, programs, occasion, &case)?;
        let verdict = Judge::new(programs, Effort::Whole, None).verdict(tx, &listener, &mut scene)?;
        let message = scene.message;
        Ok(match verdict {
            Some(Verdict::Starts { event, .. }) => {
                Ok(Self { occasion: id, trigger: occasion.trigger.clone(), listener, case, message, event })
            }
            Some(Verdict::PassedOver { obstacle, .. }) => Err(obstacle.to_string()),
            None => Err("it could not be judged".into()),
        })
    }

    /// The caller then drives the run, or else a worker will.
    pub fn take(self, tx: &Tx) -> Result<RunId> {
        let run = NewRun {
            occasion: &self.occasion,
            trigger: &self.trigger,
            mailbox: self.case.mailbox_id,
            case: self.case.id,
            message: self.message.as_ref(),
            causes: &Causes::default(),
            doubt: Some(Caution::Late),
            earlier_butler: None,
            started: &Entry::Started { event: self.event },
        }
        .start(tx, &self.listener)?
        .id;
        Job::new(Kind::Run, run.as_str(), Some(self.case.mailbox_id), tx.now).leased().schedule(tx).map(|()| run)
    }
}

/// Whether the run is late or follows from one that is, and somebody has written since that one's message.
pub(crate) fn is_behind_newer_mail(tx: &Tx, run: &Run, case: &Case) -> Result<bool> {
    // Every such run is in doubt, so the others are spared the query.
    if run.doubt.is_none() {
        return Ok(false);
    }
    let (occasion, message) = runs::start_of_chain(tx, run.id)?;
    Ok(occasion.starts_with(LATE) && case.last_message_id > message)
}

/// The occasion on which a Butler catches up on a message.
fn skipped_turn(message: MessageId, butler_id: &str) -> String {
    format!("{LATE}{message}/{butler_id}")
}

/// Whether the case has left the inbox, or a person has done anything to it since a time.
fn is_dealt_with(tx: &Tx, case: &Case, since: Time) -> Result<bool> {
    if case.state == CaseState::Closed || case.folder != Folder::Inbox || case.routed_to.is_some() {
        return Ok(true);
    }
    let newest = timeline::page(tx, case.id, false, &Paging::new(None, None)?)?.items;
    let mut recent =
        newest.iter().filter(|event| Time::parse(&event.at).is_some_and(|at| at.seconds() >= since.seconds()));
    Ok(recent.any(|event| event.by_kind == Some(ActorKind::Person) || event.what == contract::EventKind::CopyFiled))
}

/// What a run started on, from the event that its journal keeps. A hook's payload is not kept for a second run.
fn occasion_of(tx: &Tx, run: &Run) -> Result<Option<Occasion>> {
    let trigger = Trigger::named(run.trigger()).filter(|trigger| *trigger != Trigger::Hook);
    let (Some(trigger), Entry::Started { event }) = (trigger, journal::entry(tx, run.id, 0)?) else { return Ok(None) };
    let text = |name: &str| event.get(name).and_then(Value::text).map(String::from);
    Ok(Some(Occasion {
        message: run.message_id.filter(|_| trigger == Trigger::MailReceived),
        is_new_case: event.get("is_new_case") == Some(&Value::Bool(true)),
        actor: text("actor"),
        word: ["label", "routed_from", "reason", "target"].into_iter().find_map(text),
        ..Occasion::new(trigger, run.case_id)
    }))
}
