//! The Mailbox document. Commands change its lists too, so the Node writes its text once they differ.

mod checking;
mod publishing;
mod teams;

use crate::{
    frozen, kind,
    kind::{API_VERSION, Checked, CurrentDocument, Kind, Metadata, Source, read_as, written},
};
use contract::{DocumentKind, Relation, names::shell_word, response::User};
use mailda_base::error::{Result, conflict};
use mailda_directory::{grants, mailboxes, mailboxes::Mailbox};
use mailda_mime::address;
use mailda_rules::{
    hours::Hours,
    profile::{Field, Profile, ReplyTo, Retention},
    targets::Targets,
};
use mailda_store::Tx;
pub(crate) use publishing::as_users;
pub(crate) use publishing::freeing_leavers_cases;
use std::collections::{BTreeMap, BTreeSet};
pub use teams::require_not_through_a_team;
pub(crate) use teams::{first_naming, following_teams};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

written! {
    /// A shared mailbox, named by its address. A list that is given is the whole list, and one that is left out is left
    /// alone.
    Written {
        /// The name beside its address in what it sends.
        #[serde(skip_serializing_if = "Option::is_none")]
        display_name: Option<String>,
        /// What follows the text of every reply. It may have `${writer.name}` and `${writer.title}`.
        #[serde(skip_serializing_if = "Option::is_none")]
        signature: Option<String>,
        /// Its other addresses.
        aliases: Option<Vec<String>>,
        /// Which of its addresses it sends from. By default its first, unless another has been chosen.
        #[serde(skip_serializing_if = "Option::is_none")]
        sender: Option<String>,
        /// Who may read it and answer from it, by address or as `team:NAME`. Those who are no users yet are added.
        members: Option<Vec<String>>,
        /// Beside `members`, who may answer from it and may not read it.
        #[serde(default, skip_serializing_if = "is_default")]
        send_only: Vec<String>,
        /// Who may approve its sends.
        approvers: Option<Vec<String>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        hours: Option<Hours>,
        /// For each tier of customers, and for `default`, how much working time an answer and closing may take.
        #[serde(default, skip_serializing_if = "is_default")]
        targets: Targets,
        /// A question such as `How did we do?`, which follows each of staff's answers with the link to a rating page.
        #[serde(skip_serializing_if = "Option::is_none")]
        ask_for_rating: Option<String>,
        /// What can be recorded on its cases.
        #[serde(default, skip_serializing_if = "is_default")]
        fields: BTreeMap<String, Field>,
        /// Where a reply goes.
        #[serde(default, skip_serializing_if = "is_default")]
        reply_to: ReplyTo,
        /// Under `reply_to: author`, the envelope senders that are its own forms and forwarders. `*@example.com` is a
        /// domain.
        #[serde(skip_serializing_if = "Option::is_none")]
        trusted_senders: Option<Vec<String>>,
        /// Whether the receiving server always puts its own Authentication-Results on top.
        #[serde(default, skip_serializing_if = "is_default")]
        trust_authentication: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        retention: Option<Retention>,
    }
}

pub(crate) struct Mailboxes;

impl Kind for Mailboxes {
    fn word(&self) -> DocumentKind {
        DocumentKind::Mailbox
    }

    fn schema(&self) -> serde_json::Value {
        kind::schema_of::<Written>(self.word())
    }

    fn read(&self, source: &Source) -> Result<Box<dyn Checked>> {
        let written: Written = read_as(source, self.word())?;
        written.check(source)?;
        Ok(Box::new(written))
    }

    fn spelling(&self, name: &str) -> String {
        address::fold(name)
    }

    fn names(&self, tx: &Tx) -> Result<Vec<String>> {
        Ok(mailboxes::all(tx)?.into_iter().map(|mailbox| mailbox.address).collect())
    }

    fn standing(&self, tx: &Tx, name: &str) -> Result<Option<CurrentDocument>> {
        let Some(mailbox) = Mailbox::find(tx, name)?.filter(|mailbox| address::is_same(&mailbox.address, name)) else {
            return Ok(None);
        };
        let actual = Written::of(tx, &mailbox)?;
        match frozen::live(tx, self.word(), &mailbox.address)? {
            Some((version, source))
                if source.parse::<Written>()?.with_teams_spelt_out(tx)?.is_in_force(&mailbox, &actual) =>
            {
                Ok(Some(CurrentDocument { version: Some(version), source }))
            }
            _ => CurrentDocument::written_by_the_node(&actual.with_the_live_teams(tx)?).map(Some),
        }
    }

    fn as_the_node_writes_it(&self, tx: &Tx, name: &str) -> Result<String> {
        let written = Written::of(tx, &Mailbox::named(tx, name)?)?.with_the_live_teams(tx)?;
        Ok(CurrentDocument::written_by_the_node(&written)?.source.text)
    }

    fn retire(&self, _: &Tx, _: &User, name: &str) -> Result {
        let fix =
            format!("`mailda mailbox remove {}` removes it, and asks what becomes of its cases.", shell_word(name));
        Err(conflict(
            "E_MAILBOX_STAYS",
            format!("{name} cannot be retired"),
            "A mailbox holds mail, and more may come.",
            fix,
        ))
    }
}

fn folded(addresses: &[String]) -> BTreeSet<String> {
    addresses.iter().map(|given| address::fold(given)).collect()
}

fn holders(tx: &Tx, mailbox: &Mailbox, relation: Relation) -> Result<Vec<String>> {
    Ok(grants::holders(tx, mailbox.id, relation)?.into_iter().map(|holder| holder.name).collect())
}

impl Written {
    fn of(tx: &Tx, mailbox: &Mailbox) -> Result<Self> {
        let profile = mailbox.profile.0.clone();
        let readers = holders(tx, mailbox, Relation::ContentRead)?;
        // One who may write and not read must neither gain nor lose from being exported.
        let writers = holders(tx, mailbox, Relation::SendPropose)?;
        let (members, send_only) = writers.into_iter().partition(|writer| readers.contains(writer));
        let aliases = folded(&mailbox.addresses.0).into_iter().filter(|alias| *alias != mailbox.address);
        Ok(Self {
            api_version: API_VERSION.into(),
            kind: kind::title(DocumentKind::Mailbox),
            metadata: Metadata { name: mailbox.address.clone() },
            display_name: profile.display_name,
            signature: profile.signature,
            aliases: Some(aliases.collect()),
            sender: mailbox.named_sender.clone().filter(|sender| *sender != mailbox.address),
            members: Some(members),
            send_only,
            approvers: Some(holders(tx, mailbox, Relation::ApprovalDecide)?),
            hours: profile.hours,
            targets: profile.targets,
            ask_for_rating: profile.ask_for_rating,
            fields: profile.fields,
            reply_to: profile.reply_to,
            trusted_senders: Some(profile.trusted_senders).filter(|senders| !senders.is_empty()),
            trust_authentication: profile.trust_authentication,
            retention: profile.retention,
        })
    }

    fn is_in_force(&self, mailbox: &Mailbox, actual: &Self) -> bool {
        let has_same_writers = self.members.is_none() || folded(&self.send_only) == folded(&actual.send_only);
        let lists =
            [(&self.aliases, &actual.aliases), (&self.members, &actual.members), (&self.approvers, &actual.approvers)];
        let holds = |(given, actual): (&Option<Vec<String>>, &Option<Vec<String>>)| {
            given.as_deref().is_none_or(|given| Some(folded(given)) == actual.as_deref().map(folded))
        };
        let sends_as_given = match &self.sender {
            Some(given) => mailbox.sender().is_ok_and(|sender| address::is_same(sender, given)),
            None => actual.sender.is_none(),
        };
        sends_as_given && has_same_writers && lists.into_iter().all(holds)
    }

    fn profile(&self, trusted_before: Vec<String>) -> Profile {
        let words = |text: &Option<String>| {
            text.as_deref().map(str::trim_end).filter(|text| !text.is_empty()).map(String::from)
        };
        Profile {
            display_name: words(&self.display_name),
            signature: words(&self.signature),
            hours: self.hours.clone(),
            targets: self.targets.clone(),
            ask_for_rating: words(&self.ask_for_rating),
            fields: self.fields.clone(),
            reply_to: self.reply_to,
            trusted_senders: self.trusted_senders.clone().unwrap_or(trusted_before),
            trust_authentication: self.trust_authentication,
            retention: self.retention.clone(),
        }
    }
}
