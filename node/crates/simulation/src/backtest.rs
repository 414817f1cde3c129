//! Tries a draft and the live version, or a folder and the live desk, on stored mail, each in a sandbox.

use crate::{
    cast,
    cast::{Cast, World},
    outcomes::{Summary, act_alike},
    sandbox::Sandbox,
};
use butler_ast::{Format, host::as_published};
use contract::{
    DocumentKind, Relation, SourceFile,
    response::{Backtest, ButlerSummary, Difference, parts},
};
use mailda_base::error::Result;
use mailda_cases::{Case, mail::messages, mail::messages::Message};
use mailda_directory::{
    grants, mailboxes,
    mailboxes::Mailbox,
    org, secrets,
    settings::{Settings, TIME_ZONE},
};
use mailda_engine::{explain, runs, runs::Run};
use mailda_mime::{address, reading::Mail};
use mailda_services::Ask;
use mailda_store::{Paging, Tx};
use mailda_versions::{LIVE, Source};
use runtime_ids::{CaseId, MailboxId};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// What is live, if anything, and what might replace it.
pub struct ComparedVersions {
    live: Option<Cast>,
    pub draft: Cast,
}

impl ComparedVersions {
    pub fn of_butler(tx: &Tx, butler: &ButlerSummary, draft: &Source) -> Result<Self> {
        let setting = live_documents(tx, |kind| {
            !matches!(kind, DocumentKind::Values | DocumentKind::Butler | DocumentKind::Policy)
        })?;
        let cast = |source: &Source| {
            let is_published = source.version.version.is_some();
            let text = if is_published { as_published(&source.text, source.format()) } else { source.text.clone() };
            Cast::of_butler(&text, source.format(), &setting)
        };
        Ok(Self {
            live: mailda_versions::find_source(tx, butler.id, LIVE)?.as_ref().map(cast).transpose()?,
            draft: cast(draft)?,
        })
    }

    /// As with `apply`, a live document that the folder lacks stays.
    pub fn of_desk(tx: &Tx, files: &[SourceFile]) -> Result<Self> {
        let identity = |file: &SourceFile| {
            cast::identify(file).map(|(kind, value)| (kind, value["metadata"]["name"].as_str().map(str::to_lowercase)))
        };
        let live = live_documents(tx, |kind| kind != DocumentKind::Values)?;
        let given = Vec::from_iter(files.iter().map(identity));
        let kept = live.iter().filter(|file| !given.contains(&identity(file)));
        let draft = Cast::of_desk(&Vec::from_iter(files.iter().chain(kept).cloned()))?;
        let has_a_butler = live.iter().filter_map(identity).any(|(kind, _)| kind == DocumentKind::Butler);
        Ok(Self { live: has_a_butler.then(|| Cast::of_desk(&live)).transpose()?, draft })
    }

    fn programs(&self) -> [BTreeSet<(&str, &str, &str)>; 2] {
        [self.live.iter().flat_map(Cast::programs).collect(), self.draft.programs().collect()]
    }

    /// Each mailbox that a Butler of either listens to.
    pub fn mailboxes(&self) -> BTreeSet<&str> {
        self.programs().into_iter().flatten().map(|(_, mailbox, _)| mailbox).collect()
    }

    /// The names of the Butlers that are not the same in both.
    fn changed(&self) -> BTreeSet<String> {
        let [live, draft] = self.programs();
        live.symmetric_difference(&draft).map(|(name, ..)| name.to_string()).collect()
    }
}

pub fn live_documents(tx: &Tx, is_wanted: impl Fn(DocumentKind) -> bool) -> Result<Vec<SourceFile>> {
    let file = |(kind, name): (DocumentKind, String)| {
        let shown = mailda_documents::show(tx, kind, &name, None)?;
        let extension = if shown.source_format == Format::Json { "json" } else { "yaml" };
        Ok(SourceFile::new(
            format!("{name} (the live {kind}).{extension}"),
            as_published(&shown.source, shown.source_format),
        ))
    };
    mailda_documents::names(tx, None)?.into_iter().filter(|(kind, _)| is_wanted(*kind)).map(file).collect()
}

/// What the messages so far have shown.
#[derive(Default)]
struct Results {
    tried: u64,
    summary: Summary,
    differences: Vec<Difference>,
    /// The Butlers that have started, in either version.
    started: BTreeSet<String>,
    tokens: u64,
}

/// Tries the newest `limit` messages of these mailboxes. The caller has checked that its user may read them.
pub fn backtest(
    tx: &Tx,
    rivals: &ComparedVersions,
    mailboxes: &[Mailbox],
    limit: u32,
    is_live: bool,
) -> Result<Backtest> {
    let world = World { live: is_live.then(|| real_secrets(tx)).transpose()?, ..copy_world(tx)? };
    let ids = Vec::from_iter(mailboxes.iter().map(|mailbox| mailbox.id));
    let mut results = Results::default();
    let mut untried = messages::newest(tx, &ids, Paging::new(None, None)?.below(), limit)?;
    untried.reverse();
    for mailbox in mailboxes {
        let stage = |cast: &Cast| Sandbox::new(cast, &world).map(|sandbox| sandbox.at_home_in(&mailbox.address));
        let (live, draft) = (rivals.live.as_ref().map(stage).transpose()?, stage(&rivals.draft)?);
        let mut rehearsal = Rehearsal { tx, mailbox, readable: &ids, live, draft, cases_seen: HashSet::new() };
        for message in untried.extract_if(.., |message| message.mailbox_id == mailbox.id) {
            rehearsal.try_message(message, &mut results)?;
        }
        results.tokens += rehearsal.sandboxes().map(Sandbox::tokens_spent).sum::<Result<u64>>()?;
    }
    let Results { tried, summary, differences, started, tokens } = results;
    let unreached = rivals.changed().difference(&started).cloned().collect();
    Ok(parts::Backtest { tokens, messages: tried, summary: summary.into_tallies(), differences, unreached }.into())
}

/// One mailbox's mail, played to both rivals.
struct Rehearsal<'a> {
    tx: &'a Tx<'a>,
    mailbox: &'a Mailbox,
    readable: &'a [MailboxId],
    live: Option<Sandbox>,
    draft: Sandbox,
    cases_seen: HashSet<CaseId>,
}

impl Rehearsal<'_> {
    fn sandboxes(&self) -> impl Iterator<Item = &Sandbox> {
        self.live.iter().chain([&self.draft])
    }

    fn try_message(&mut self, message: Message, results: &mut Results) -> Result {
        let (tx, mailbox) = (self.tx, self.mailbox);
        // Mail threads as it really did, though a sandbox has neither the Node's sends nor its older messages.
        let thread = message.case_id.to_string();
        let is_first_tried = self.cases_seen.insert(message.case_id);
        let began_its_case = is_first_tried
            && !message.is_sent_copy
            && Case::get(tx, message.case_id)?.created_at == message.received_at;
        let mail =
            Mail { ancestors: vec![thread.clone()], ..Mail::read_again(Some(&message.return_path), message.raw(tx)?)? };
        if is_first_tried && !began_its_case {
            self.sandboxes().try_for_each(|sandbox| sandbox.name_thread(&thread, None))?;
        }
        if message.is_sent_copy {
            return self.sandboxes().try_for_each(|sandbox| sandbox.file_sent_copy(&mail));
        }
        // With its `+tag`. Mail that a route or a forwarder brought here names another address.
        let to = message
            .delivered_to
            .as_deref()
            .filter(|to| mailbox.has_address(to) || mailbox.has_address(&address::untagged(to)));
        let answers = self.journalled_answers(&message)?;
        let try_on = |sandbox: &Sandbox| -> Result<_> {
            sandbox.script.remember(&answers);
            let Some(played) = sandbox.play(&mail, to, message.received_at)? else { return Ok(None) };
            if began_its_case {
                sandbox.name_thread(&thread, Some(played.case))?;
            }
            sandbox.outcome(played, &sandbox.runs(played, None)?).map(Some)
        };
        let (live, draft) = (self.live.as_ref().map(try_on).transpose()?, try_on(&self.draft)?);
        results.tried += 1;
        results.summary.add(draft.as_ref());
        results.started.extend(live.iter().flatten().chain(&draft).flat_map(|outcome| outcome.runs.clone()));
        if let Some(live) = live.filter(|live| !act_alike(live.as_ref(), draft.as_ref())) {
            let Message { id: message_id, subject, .. } = message;
            results.differences.push(parts::Difference { message_id, subject, live, draft }.into());
        }
        Ok(())
    }

    /// What services told the real runs on a message. A run in another mailbox may be no business of the caller's.
    fn journalled_answers(&self, message: &Message) -> Result<Vec<(Ask, serde_json::Value)>> {
        let mut answers = Vec::new();
        for run in runs::ids_answering(self.tx, &[message.id])? {
            if self.readable.contains(&Case::get(self.tx, Run::get(self.tx, run)?.case_id)?.mailbox_id) {
                let given = explain::answers(self.tx, run)?.into_iter();
                answers.extend(given.map(|(ask, value)| (ask, serde_json::json!(value))));
            }
        }
        Ok(answers)
    }
}

fn real_secrets(tx: &Tx) -> Result<BTreeMap<String, String>> {
    secrets::list(tx)?
        .iter()
        .map(|secret| Ok((cast::secret_key(&secret.name), secrets::find(tx, &secret.name)?.unwrap_or_default())))
        .collect()
}

pub fn copy_world(tx: &Tx) -> Result<World> {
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
