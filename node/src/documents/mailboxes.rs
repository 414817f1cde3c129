//! The Mailbox document. Commands change its lists too, so the Node writes its text once they differ.

use super::{
    frozen,
    kind::{self, API_VERSION, Checked, Kind, Metadata, Source, Standing, written},
};
use crate::{
    cases::{self, events::By},
    directory::{
        Principal, address, grants,
        hours::Hours,
        mailboxes::{self, Mailbox},
        profile::{Field, Holds, Profile, ReplyTo, Retention},
        users,
    },
    error::{Result, conflict},
    language::parser::is_word_character,
    store::Tx,
};
use budgets::{DOCUMENT_MAX_NAME_CHARS, FIELD_MAX_PER_MAILBOX, HOURS_MAX_SHIFTS_PER_DAY, MAILBOX_MAX_PROFILE_BYTES};
use butler_ast::wording::quote;
use contract::{DocumentKind, Refusal, Relation, response::User};
use std::collections::{BTreeMap, BTreeSet};

const MEMBERSHIP: [Relation; 2] = [Relation::SendPropose, Relation::ContentRead];

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

written! {
    /// A shared mailbox, named by its address. A list that is given is the whole list, and one that is left out is left alone.
    Written {
        /// The name beside its address in what it sends.
        #[serde(skip_serializing_if = "Option::is_none")]
        display_name: Option<String>,
        /// What follows the text of all that it sends.
        #[serde(skip_serializing_if = "Option::is_none")]
        signature: Option<String>,
        /// Its other addresses.
        aliases: Option<Vec<String>>,
        /// Which of its addresses it sends from. By default its first, unless another has been chosen.
        #[serde(skip_serializing_if = "Option::is_none")]
        sender: Option<String>,
        /// Who may read it and answer from it. Those who are no users yet are added.
        members: Option<Vec<String>>,
        /// Who may approve its sends.
        approvers: Option<Vec<String>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        hours: Option<Hours>,
        /// What can be recorded on its cases.
        #[serde(default, skip_serializing_if = "is_default")]
        fields: BTreeMap<String, Field>,
        /// Where a reply goes.
        #[serde(default, skip_serializing_if = "is_default")]
        reply_to: ReplyTo,
        /// Under `reply_to: author`, the envelope senders that are its own forms and forwarders. `*@example.com` is a domain.
        #[serde(skip_serializing_if = "Option::is_none")]
        trusted_senders: Option<Vec<String>>,
        /// Whether the receiving server always puts its own Authentication-Results on top.
        #[serde(default, skip_serializing_if = "is_default")]
        trust_authentication: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        retention: Option<Retention>,
    }
}

pub(super) struct Mailboxes;

impl Kind for Mailboxes {
    fn word(&self) -> DocumentKind {
        DocumentKind::Mailbox
    }

    fn schema(&self) -> serde_json::Value {
        kind::schema_of::<Written>(self.word())
    }

    fn read(&self, source: &Source) -> Result<Box<dyn Checked>> {
        let written: Written = source.read_as(self.word())?;
        written.check_addresses(source)?;
        written.check_fields(source)?;
        written.check_hours(source)?;
        let bytes = serde_json::to_string(&written.profile(Vec::new()))?.len();
        if bytes > MAILBOX_MAX_PROFILE_BYTES.size() {
            let what = format!("its signature, hours, fields and trusted senders are {bytes} bytes");
            return source
                .at(&["metadata"], Err(Refusal::over_budget(MAILBOX_MAX_PROFILE_BYTES, what, "Shorten them.").into()));
        }
        Ok(Box::new(written))
    }

    fn spelling(&self, name: &str) -> String {
        address::fold(name)
    }

    fn names(&self, tx: &Tx) -> Result<Vec<String>> {
        Ok(mailboxes::all(tx)?.into_iter().map(|mailbox| mailbox.address).collect())
    }

    fn standing(&self, tx: &Tx, name: &str) -> Result<Option<Standing>> {
        let Some(mailbox) = Mailbox::find(tx, name)?.filter(|mailbox| address::is_same(&mailbox.address, name)) else {
            return Ok(None);
        };
        let actual = Written::of(tx, &mailbox)?;
        match frozen::live(tx, self.word(), &mailbox.address)? {
            Some((version, source)) if source.parse::<Written>()?.is_in_force(tx, &mailbox, &actual)? => {
                Ok(Some(Standing { version: Some(version), source }))
            }
            _ => Standing::written_by_the_node(&actual).map(Some),
        }
    }

    fn in_the_node_s_words(&self, tx: &Tx, name: &str) -> Result<String> {
        Ok(Standing::written_by_the_node(&Written::of(tx, &Mailbox::named(tx, name)?)?)?.source.text)
    }

    fn retire(&self, _: &Tx, _: &User, name: &str) -> Result {
        let fix = "To take it out of use, apply it with `members: []`, and disconnect its account.";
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
        let (profile, readers) = (mailbox.profile.0.clone(), holders(tx, mailbox, Relation::ContentRead)?);
        // One who may write and not read must not gain from being exported.
        let members =
            holders(tx, mailbox, Relation::SendPropose)?.into_iter().filter(|member| readers.contains(member));
        let aliases = folded(&mailbox.addresses.0).into_iter().filter(|alias| *alias != mailbox.address);
        Ok(Self {
            api_version: API_VERSION.into(),
            kind: kind::title(DocumentKind::Mailbox),
            metadata: Metadata { name: mailbox.address.clone() },
            display_name: profile.display_name,
            signature: profile.signature,
            aliases: Some(aliases.collect()),
            sender: mailbox.named_sender.clone().filter(|sender| *sender != mailbox.address),
            members: Some(members.collect()),
            approvers: Some(holders(tx, mailbox, Relation::ApprovalDecide)?),
            hours: profile.hours,
            fields: profile.fields,
            reply_to: profile.reply_to,
            trusted_senders: Some(profile.trusted_senders).filter(|senders| !senders.is_empty()),
            trust_authentication: profile.trust_authentication,
            retention: profile.retention,
        })
    }

    fn is_in_force(&self, tx: &Tx, mailbox: &Mailbox, actual: &Self) -> Result<bool> {
        let writers = Some(holders(tx, mailbox, Relation::SendPropose)?);
        let lists = [
            (&self.aliases, &actual.aliases),
            (&self.members, &actual.members),
            (&self.members, &writers),
            (&self.approvers, &actual.approvers),
        ];
        let holds = |(given, actual): (&Option<Vec<String>>, &Option<Vec<String>>)| {
            given.as_deref().is_none_or(|given| Some(folded(given)) == actual.as_deref().map(folded))
        };
        let sends_as_given = self
            .sender
            .as_ref()
            .is_none_or(|given| mailbox.sender().is_ok_and(|sender| address::is_same(sender, given)));
        Ok(sends_as_given && lists.into_iter().all(holds))
    }

    fn profile(&self, trusted_before: Vec<String>) -> Profile {
        let words = |text: &Option<String>| {
            text.as_deref().map(str::trim_end).filter(|text| !text.is_empty()).map(String::from)
        };
        Profile {
            display_name: words(&self.display_name),
            signature: words(&self.signature),
            hours: self.hours.clone(),
            fields: self.fields.clone(),
            reply_to: self.reply_to,
            trusted_senders: self.trusted_senders.clone().unwrap_or(trusted_before),
            trust_authentication: self.trust_authentication,
            retention: self.retention.clone(),
        }
    }

    fn check_addresses(&self, source: &Source) -> Result {
        source.at(&["metadata", "name"], address::require(&self.metadata.name))?;
        let lists = [
            ("aliases", &self.aliases),
            ("members", &self.members),
            ("approvers", &self.approvers),
            ("trusted_senders", &self.trusted_senders),
        ];
        for (key, list) in lists {
            for (place, given) in list.iter().flatten().enumerate() {
                source.at(&[key, &place.to_string()], address::require(given))?;
            }
        }
        let is_no_name = |name: &String| {
            name.trim_end().contains(char::is_control) || name.chars().nth(DOCUMENT_MAX_NAME_CHARS.size()).is_some()
        };
        let faults = [
            (
                self.aliases.iter().flatten().any(|alias| address::is_same(alias, &self.metadata.name)),
                "aliases",
                "its own address is no alias".into(),
            ),
            (
                self.display_name.as_ref().is_some_and(is_no_name),
                "display_name",
                format!("`display_name` must be one line, within {DOCUMENT_MAX_NAME_CHARS}"),
            ),
            (
                self.trusted_senders.iter().flatten().next().is_some() && self.reply_to != ReplyTo::Author,
                "trusted_senders",
                "`trusted_senders` does nothing without `reply_to: author`".into(),
            ),
        ];
        faults
            .into_iter()
            .find(|(holds, ..)| *holds)
            .map_or(Ok(()), |(_, key, what)| Err(source.document().fault(&[key], what)))
    }

    fn check_fields(&self, source: &Source) -> Result {
        let mut seen = BTreeSet::new();
        for (name, Field { holds, of }) in &self.fields {
            let is_a_word = name.starts_with(char::is_alphabetic)
                && name.chars().all(is_word_character)
                && name.chars().nth(DOCUMENT_MAX_NAME_CHARS.size()).is_none();
            let fault = match holds {
                _ if !is_a_word => "is not letters, digits and `_`, which a Butler could read".into(),
                _ if !seen.insert(name.to_lowercase()) => "differs from another only in letter case".into(),
                _ if seen.len() > FIELD_MAX_PER_MAILBOX.size() => {
                    format!("is one too many, over {FIELD_MAX_PER_MAILBOX}")
                }
                Holds::Choice if of.is_empty() => "is a choice, and needs its values under `of`".into(),
                Holds::Choice
                    if folded(of).len() < of.len()
                        || of.iter().any(|value| value.is_empty() || value.trim() != value) =>
                {
                    "has a value that is empty, repeated, or has spaces around it".into()
                }
                Holds::Text | Holds::Integer | Holds::Date if !of.is_empty() => {
                    "is no choice, and so takes no `of`".into()
                }
                _ => continue,
            };
            let fault: String = fault;
            return Err(source.document().fault(&["fields", name], format!("the field {} {fault}", quote(name))));
        }
        Ok(())
    }

    fn check_hours(&self, source: &Source) -> Result {
        let Some(Hours { time_zone, weekly, .. }) = &self.hours else { return Ok(()) };
        let (key, what) = match weekly.values().map(Vec::len).max().unwrap_or(0) {
            _ if jiff::tz::TimeZone::get(time_zone).is_err() => {
                ("time_zone", format!("{} is no IANA time zone, such as `Europe/Berlin`", quote(time_zone)))
            }
            0 => ("weekly", "there are no working hours, so a wait for them would never end".into()),
            most if most > HOURS_MAX_SHIFTS_PER_DAY.size() => {
                ("weekly", format!("a day has {most} stretches, over {HOURS_MAX_SHIFTS_PER_DAY}"))
            }
            _ => return Ok(()),
        };
        Err(source.document().fault(&["hours", key], what))
    }

    fn publish_addresses(&self, tx: &Tx, actor: &str, source: &Source, mailbox: &Mailbox) -> Result {
        for (place, alias) in self.aliases.iter().flatten().enumerate() {
            if !Mailbox::named(tx, &mailbox.address)?.has_address(alias) {
                source.at(&["aliases", &place.to_string()], mailboxes::alias(tx, actor, mailbox, alias))?;
            }
        }
        let mailbox = Mailbox::named(tx, &mailbox.address)?;
        match (&self.sender, mailbox.sender()) {
            (Some(given), Ok(sender)) if address::is_same(given, sender) => Ok(()),
            (Some(given), _) => source.at(&["sender"], mailboxes::set_sender(tx, actor, &mailbox, given)),
            (None, Err(_)) => mailboxes::set_sender(tx, actor, &mailbox, &mailbox.address),
            (None, Ok(_)) => Ok(()),
        }
    }
}

/// Gives `relations` to exactly these people, among those who held the first. Gives those who lost them.
fn enrol(tx: &Tx, actor: &str, mailbox: &Mailbox, relations: &[Relation], people: &[User]) -> Result<Vec<Principal>> {
    let people = Vec::from_iter(people.iter().map(Principal::from));
    let mut leavers = grants::holders(tx, mailbox.id, relations[0])?;
    leavers.retain(|holder| !people.contains(holder));
    for (person, is_granted) in
        people.iter().map(|person| (person, true)).chain(leavers.iter().map(|person| (person, false)))
    {
        relations
            .iter()
            .try_for_each(|relation| grants::set(tx, actor, person, *relation, mailbox, is_granted).map(drop))?;
    }
    Ok(leavers)
}

/// One who has been disabled is refused, so that a forgotten line does not let them back in.
fn as_users(tx: &Tx, actor: &str, source: &Source, key: &str, emails: &[String]) -> Result<Vec<User>> {
    let user = |(place, email): (usize, &String)| match users::find(tx, email)? {
        Some(_) => source.at(&[key, &place.to_string()], users::enabled(tx, email)),
        None => users::add(tx, Some(actor), email, false),
    };
    emails.iter().enumerate().map(user).collect()
}

impl Checked for Written {
    fn name(&self) -> String {
        address::fold(&self.metadata.name)
    }

    fn withdraw(&self, tx: &Tx, actor: &User, _: &Source) -> Result {
        let (Some(aliases), mailbox) = (&self.aliases, Mailbox::named(tx, &self.name())?) else { return Ok(()) };
        let is_dropped =
            |own: &&String| **own != mailbox.address && !aliases.iter().any(|alias| address::is_same(alias, own));
        mailbox
            .addresses
            .0
            .iter()
            .filter(is_dropped)
            .try_for_each(|alias| mailboxes::unalias(tx, &actor.email, &mailbox, alias))
    }

    fn publish(&self, tx: &Tx, user: &User, source: &Source) -> Result {
        let (actor, name) = (&user.email, self.name());
        let known = Mailbox::find(tx, &name)?.filter(|mailbox| address::is_same(&mailbox.address, &name));
        let mailbox = known.map_or_else(|| source.at(&["metadata", "name"], mailboxes::add(tx, actor, &name)), Ok)?;
        self.publish_addresses(tx, actor, source, &mailbox)?;
        if let Some(members) = &self.members {
            for leaver in enrol(tx, actor, &mailbox, &MEMBERSHIP, &as_users(tx, actor, source, "members", members)?)? {
                cases::holding::free_all(tx, By::person(&user.into()), &leaver.id, Some(mailbox.id))?;
            }
        }
        if let Some(approvers) = &self.approvers {
            enrol(
                tx,
                actor,
                &mailbox,
                &[Relation::ApprovalDecide],
                &as_users(tx, actor, source, "approvers", approvers)?,
            )?;
        }
        mailboxes::set_profile(tx, &mailbox, &self.profile(mailbox.profile.0.trusted_senders.clone()))?;
        frozen::publish(tx, user, DocumentKind::Mailbox, &mailbox.address, source)
    }
}
