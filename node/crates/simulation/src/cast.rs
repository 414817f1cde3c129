//! What a sandbox is set up from: its Butlers, the documents around them, and the world that they are tried in.

use butler_ast::{
    Format,
    v2::{Dialect, Event},
};
use contract::{DocumentKind, Relation, SourceFile};
use mailda_base::error::{Error, Result, invalid};
use mailda_directory::{Principal, grants, mailboxes, mailboxes::Mailbox, org, secrets, settings, users};
use mailda_documents::applying::Desk;
use mailda_mime::address;
use mailda_store::Tx;
use mailda_versions::{
    checking::Checked,
    frozen,
    frozen::{connectors::Connector, models::Model, services::Service, templates},
    needs::Needs,
    publishing,
};
use serde::Serialize;
use serde_json::Value;
use std::{collections::BTreeMap, path::Path};

pub const PUBLISHER: &str = "publisher@simulation.invalid";

#[derive(Clone, Default, Serialize)]
pub struct World {
    /// Members of every mailbox.
    pub members: Vec<String>,
    /// `org` values by dotted key, in the order to set them.
    pub org: Vec<(String, Value)>,
    pub time_zone: Option<String>,
    /// Mailboxes to copy as they are: each one's addresses and its members.
    pub mailboxes: Vec<(Vec<String>, Vec<String>)>,
    /// The real secrets by name, if real services are to be called.
    pub live: Option<BTreeMap<String, String>>,
}

pub struct Cast {
    butlers: Vec<(Checked, Needs)>,
    /// The name of each Butler's file, in the same order, if it is a desk.
    butler_files: Vec<String>,
    others: BTreeMap<DocumentKind, Desk>,
    /// Each mailbox that something in it names.
    mailboxes: Vec<String>,
    pub(crate) is_a_desk: bool,
}

pub fn format_of(file: &SourceFile) -> Format {
    Format::of_path(Path::new(&file.name)).unwrap_or(Format::Yaml)
}

/// A document's kind, and the document. `None` if it is none.
pub fn identify(file: &SourceFile) -> Option<(DocumentKind, Value)> {
    let value = butler_ast::read_value(&file.text, format_of(file)).ok()?;
    Some((mailda_documents::kind_of(&value)?, value))
}

impl Cast {
    /// One Butler. If it is of `mailda/v2`, it has the mailboxes, values and templates among its `neighbours`.
    pub fn of_butler(source: &str, format: Format, neighbours: &[SourceFile]) -> Result<Self> {
        let checked = Checked::new(source, format)?;
        let is_v1 = checked.butler.dialect() == Dialect::V1;
        let is_setting =
            |kind| !is_v1 && !matches!(kind, DocumentKind::Butler | DocumentKind::Policy | DocumentKind::Promise);
        Self::new(vec![checked], neighbours, is_setting, false)
    }

    /// Every Butler of a folder, under its policies.
    pub fn of_desk(files: &[SourceFile]) -> Result<Self> {
        Desk::read(files)?;
        let butlers = files.iter().filter(|file| identify(file).is_some_and(|(kind, _)| kind == DocumentKind::Butler));
        let butler_files = butlers.clone().map(|file| file.name.clone()).collect();
        let butlers = butlers.map(|file| Checked::new(&file.text, format_of(file))).collect::<Result<_>>()?;
        Ok(Self { butler_files, ..Self::new(butlers, files, |kind| kind != DocumentKind::Butler, true)? })
    }

    fn new(
        butlers: Vec<Checked>,
        files: &[SourceFile],
        is_wanted: impl Fn(DocumentKind) -> bool,
        is_a_desk: bool,
    ) -> Result<Self> {
        let (mut by_kind, mut mailboxes) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (file, (kind, value)) in files.iter().filter_map(|file| Some((file, identify(file)?))) {
            if is_wanted(kind) {
                by_kind.entry(kind).or_default().push(file.clone());
                // A promise implies no mailbox: with a mistyped address, it would be proved of an empty one.
                let own_name = Some(&value["metadata"]["name"]).filter(|_| kind == DocumentKind::Mailbox);
                let named = value["mailboxes"].as_array().into_iter().flatten().chain(own_name);
                mailboxes.extend(named.filter_map(Value::as_str).map(String::from));
            }
        }
        for Checked { butler, .. } in &butlers {
            let declared = butler.capabilities().iter().map(|line| &line.mailbox);
            mailboxes.extend(declared.chain(butler.trigger_mailboxes()).cloned());
        }
        let others = by_kind.into_iter().map(|(kind, files)| Ok((kind, Desk::read(&files)?))).collect::<Result<_>>()?;
        let with_needs = |checked: Checked| {
            let needs = Needs::of(checked.butler.clone());
            (checked, needs)
        };
        let butlers = butlers.into_iter().map(with_needs).collect();
        Ok(Self { butlers, butler_files: Vec::new(), others, mailboxes, is_a_desk })
    }

    /// Each one's name, with each of its mailboxes and its canonical form.
    pub(crate) fn programs(&self) -> impl Iterator<Item = (&str, &str, &str)> {
        self.butlers.iter().flat_map(|(Checked { butler, .. }, _)| {
            butler.trigger_mailboxes().iter().map(|mailbox| (butler.name(), mailbox.as_str(), butler.canonical()))
        })
    }

    pub(crate) fn butlers(&self) -> impl Iterator<Item = &Checked> {
        self.butlers.iter().map(|(checked, _)| checked)
    }

    /// The mailbox that most of its Butlers listen to. With no Butler, its first.
    pub fn home(&self) -> Result<&str> {
        let heard = Vec::from_iter(self.programs().map(|(_, mailbox, _)| mailbox));
        let commonest = heard.iter().rev().max_by_key(|mailbox| heard.iter().filter(|other| other == mailbox).count());
        commonest.copied().or(self.mailboxes.first().map(String::as_str)).ok_or_else(|| {
            invalid(
                "E_BAD_REQUEST",
                "there is no Butler among the documents",
                "It is Butlers that are tried.",
                "Name a Butler's file, or its folder.",
            )
        })
    }

    /// The name of its one Butler, if that runs only when it is asked to.
    pub(crate) fn manual_butler(&self) -> Option<&str> {
        let (Checked { butler, .. }, _) = self.butlers.first().filter(|_| !self.is_a_desk)?;
        (butler.trigger().event == Event::Manual).then(|| butler.name())
    }

    /// Says which file of a desk has the Butler that is refused.
    fn blame(&self, butler: usize, error: Error) -> Error {
        let (Some(file), Error::Refused(_)) = (self.butler_files.get(butler), &error) else { return error };
        let mut findings = error.into_findings();
        findings.iter_mut().for_each(|finding| finding.file = Some(file.clone()));
        findings.into()
    }

    /// Sets up an empty Node, and gives the user who published it all.
    pub(crate) fn stage(&self, tx: &Tx, world: &World) -> Result<Principal> {
        let publisher = users::first_admin(tx)?;
        let apply = |kind| {
            self.others.get(&kind).map_or(Ok(()), |desk| desk.apply(tx, &publisher, Default::default()).map(drop))
        };
        world.mailboxes.iter().try_for_each(|(addresses, members)| add_mailbox(tx, addresses, members))?;
        apply(DocumentKind::Team)?;
        apply(DocumentKind::Mailbox)?;
        self.mailboxes.iter().try_for_each(|address| add_mailbox(tx, std::slice::from_ref(address), &world.members))?;
        // A copied Node's values give way to the documents, and a test's go over them.
        let set_values = || {
            world.org.iter().try_for_each(|(key, value)| org::change(tx, PUBLISHER, key, Some(value.clone())).map(drop))
        };
        let is_a_copy = !world.mailboxes.is_empty();
        if is_a_copy {
            set_values()?;
        }
        apply(DocumentKind::Values)?;
        if !is_a_copy {
            set_values()?;
        }
        [
            DocumentKind::Template,
            DocumentKind::Contact,
            DocumentKind::Connector,
            DocumentKind::Model,
            DocumentKind::Sorter,
        ]
        .into_iter()
        .try_for_each(apply)?;
        set_secrets::<Connector>(tx, world)?;
        set_secrets::<Model>(tx, world)?;
        settings::change(tx, PUBLISHER, settings::TIME_ZONE, world.time_zone.clone().map(Value::from))?;
        for (place, (checked, needs)) in self.butlers.iter().enumerate() {
            needs.templates().try_for_each(|reference| templates::stand_in(tx, reference))?;
            publishing::publish_at_once(tx, &publisher, checked, needs).map_err(|error| self.blame(place, error))?;
            publishing::grant_ceiling(tx, &publisher, &mailda_versions::butler(tx, checked.butler.name())?, needs)?;
        }
        apply(DocumentKind::Policy)?;
        apply(DocumentKind::Promise).map(|()| Principal::from(&publisher))
    }
}

/// What is never sent needs only to have the right shape.
fn set_secrets<S: Service>(tx: &Tx, world: &World) -> Result {
    for service in frozen::all_live::<S>(tx, S::KIND)? {
        let secret_url = service.endpoint().and_then(|endpoint| endpoint.secret_url());
        for name in service.secrets() {
            let stand_in = if secret_url == Some(name) { "https://simulation.invalid" } else { "c3RhbmQtaW4=" };
            let value =
                world.live.as_ref().map_or(Some(stand_in), |real| real.get(&secret_key(name)).map(String::as_str));
            value.map_or(Ok(()), |value| secrets::set(tx, PUBLISHER, name, &value.to_string().into()).map(drop))?;
        }
    }
    Ok(())
}

/// A secret's name as the end of an environment variable's can spell it.
pub(crate) fn secret_key(name: &str) -> String {
    name.to_uppercase().replace(['-', '.'], "_")
}

fn add_mailbox(tx: &Tx, addresses: &[String], members: &[String]) -> Result {
    let Some((first, aliases)) = addresses.split_first() else { return Ok(()) };
    if Mailbox::find(tx, first)?.is_none() {
        let mailbox = mailboxes::add(tx, PUBLISHER, first)?;
        aliases.iter().try_for_each(|alias| mailboxes::alias(tx, PUBLISHER, &mailbox, alias))?;
        mailboxes::set_sender(tx, PUBLISHER, &mailbox, first)?;
    }
    let mailbox = Mailbox::named(tx, first)?;
    for member in members.iter().map(String::as_str).chain([PUBLISHER]) {
        let member = address::require(member)?;
        let member = Principal::from(&users::enabled(tx, member).or_else(|_| users::add(tx, None, member, false))?);
        [Relation::ContentRead, Relation::SendPropose]
            .into_iter()
            .try_for_each(|relation| grants::set(tx, PUBLISHER, &member, relation, &mailbox, true).map(drop))?;
    }
    Ok(())
}
