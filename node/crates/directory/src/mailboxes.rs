//! Shared mailboxes and their addresses.

use contract::{RefusalKind, names::shell_word};
use mailda_base::error::{Error, Result, conflict, no_such};
use mailda_mime::address;
use mailda_rules::profile::Profile;
use mailda_store::{Json, Snapshot, Tx, audit::Audited, jobs, jobs::Job, stored};
use runtime_ids::MailboxId;
use serde_json::json;
use std::collections::HashMap;

stored! {
    #[derive(Clone)]
    pub struct Mailbox {
        id: MailboxId = "m.id",
        address: String = "m.address",
        named_sender: Option<String> = "m.sender",
        /// Every address, the first included.
        addresses: Json<Vec<String>> = "(SELECT json_group_array(address) FROM addresses WHERE mailbox_id = m.id)",
        profile: Json<Profile> = "m.profile",
        /// If it has been removed, the mailbox that has its cases now.
        heir_id: Option<MailboxId> = "m.heir_id",
    }
}

/// Every mailbox.
struct Mailboxes {
    /// In the order of their first addresses. One that has been removed has no address, and is found only by its id.
    all: Vec<Mailbox>,
    /// Each mailbox's place in `all`, under its id and under each of its addresses.
    places: HashMap<String, usize>,
}

impl Snapshot for Mailboxes {
    fn load(tx: &Tx) -> Result<Self> {
        let sql = format!("SELECT {} FROM mailboxes m ORDER BY m.address", Mailbox::COLUMNS);
        let all: Vec<Mailbox> = tx.rows(&sql, &[])?;
        let mut places = HashMap::new();
        for (place, mailbox) in all.iter().enumerate() {
            places.insert(mailbox.id.to_string(), place);
            places.extend(mailbox.addresses.0.iter().map(|address| (address.clone(), place)));
        }
        Ok(Self { all, places })
    }
}

/// A mailbox is named by an address or by its id.
pub fn key(name: &str) -> String {
    if name.contains('@') { address::fold(name) } else { name.into() }
}

impl Mailbox {
    pub fn find(tx: &Tx, name: &str) -> Result<Option<Self>> {
        let mailboxes = tx.snapshot::<Mailboxes>()?;
        let place = match name.contains('@') {
            // The spelling that was given comes first.
            true => address::spellings(name).iter().find_map(|spelling| mailboxes.places.get(spelling)),
            false => mailboxes.places.get(name),
        };
        Ok(place.map(|place| mailboxes.all[*place].clone()))
    }

    pub fn named(tx: &Tx, name: &str) -> Result<Self> {
        Self::find(tx, name)?.ok_or_else(|| no_such("mailbox", name))
    }

    /// Where mail for an envelope recipient goes: case is ignored, and a `+tag` unless an address has it.
    pub fn for_recipient(tx: &Tx, recipient: &str) -> Result<Option<Self>> {
        if !recipient.contains('@') {
            return Ok(None);
        }
        Self::find(tx, recipient)?
            .map_or_else(|| Self::find(tx, &address::untagged(recipient)), |exact| Ok(Some(exact)))
    }

    pub fn is_removed(&self) -> bool {
        self.addresses.0.is_empty()
    }

    /// Its id still finds it, and must not bring it back into use.
    pub(crate) fn require_in_use(&self) -> Result {
        if self.is_removed() { Err(no_such("mailbox", self.id)) } else { Ok(()) }
    }

    pub fn has_address(&self, address: &str) -> bool {
        self.own_spelling(address).is_some()
    }

    fn own_spelling(&self, address: &str) -> Option<String> {
        address::spellings(address).into_iter().find(|spelling| self.addresses.0.contains(spelling))
    }

    /// Which of its addresses mail for `recipient` has come to, with or without a `+tag`.
    pub fn address_for(&self, recipient: &str) -> Option<String> {
        self.own_spelling(recipient).or_else(|| self.own_spelling(&address::untagged(recipient)))
    }

    /// The address that it answers from: the alias that was written to, if it still has that.
    pub fn sender_for(&self, alias: Option<&str>) -> Result<String> {
        alias.and_then(|alias| self.own_spelling(alias)).map_or_else(|| self.sender().map(String::from), Ok)
    }

    /// The address that it sends from.
    pub fn sender(&self) -> Result<&str> {
        match (&self.named_sender, self.addresses.0.len()) {
            (Some(named), _) => Ok(named),
            (None, 1) => Ok(&self.address),
            (None, _) => Err(conflict(
                "E_SENDER_AMBIGUOUS",
                format!("{} has several addresses, and none is named to send from", self.address),
                "Which address a customer sees is an administrator's choice.",
                format!("mailda mailbox sender {}", shell_word(&self.address)),
            )),
        }
    }

    pub fn require_own(&self, address: &str) -> Result<String> {
        self.own_spelling(address).ok_or_else(|| {
            let what = format!("{} is not an address of {}", butler_ast::wording::quote(address), self.address);
            conflict(
                "E_NOT_ITS_ADDRESS",
                what,
                "A mailbox uses only its own addresses.",
                "`mailda mailbox list` shows them.",
            )
        })
    }
}

/// For a caller who is about to make the mailbox matter, and so is told how to add it.
pub fn not_added(address: &str, why: &str) -> Error {
    let what = format!("there is no mailbox {}", butler_ast::wording::quote(address));
    let fix = match command_to_add(address) {
        Some(command) => format!("Correct the address, or add it: `{command}`."),
        None => NAME_EACH.into(),
    };
    RefusalKind::NotFound.refusal("E_NO_SUCH_MAILBOX", what, why, fix).into()
}

/// The advice for something in a mailbox's place that is no address, such as `*`.
pub const NAME_EACH: &str = "Name each mailbox by its own address. `mailda mailbox list` shows them.";

/// `None` if it is a pattern or no address, which no mailbox can be.
pub fn command_to_add(address: &str) -> Option<String> {
    let is_an_address = address::require(address).is_ok() && !address.contains('*');
    is_an_address.then(|| format!("mailda mailbox add {}", shell_word(address)))
}

fn unused_address(tx: &Tx, address: &str) -> Result<String> {
    let address = address::fold(address::require(address)?);
    match Mailbox::find(tx, &address)? {
        None => Ok(address),
        Some(owner) => Err(conflict(
            "E_ADDRESS_IN_USE",
            format!("{address} already belongs to the mailbox {}", owner.address),
            "An address picks exactly one mailbox.",
            "To add a member to it, use `mailda grant add`.",
        )),
    }
}

pub fn add(tx: &Tx, actor: &str, address: &str) -> Result<Mailbox> {
    let id = MailboxId::mint();
    let address = unused_address(tx, address)?;
    tx.execute("INSERT INTO mailboxes (id, address, sender) VALUES ($1, $2, NULL)", &[&id, &address])?;
    tx.execute("INSERT INTO addresses (address, mailbox_id) VALUES ($2, $1)", &[&id, &address])?;
    tx.audit(Some(actor), Audited::MailboxAdded, &address, json!({}))?;
    Mailbox::named(tx, &address)
}

pub fn alias(tx: &Tx, actor: &str, mailbox: &Mailbox, alias: &str) -> Result {
    mailbox.require_in_use()?;
    let alias = unused_address(tx, alias)?;
    tx.execute("INSERT INTO addresses (address, mailbox_id) VALUES ($2, $1)", &[&mailbox.id, &alias])?;
    tx.audit(Some(actor), Audited::MailboxChanged, &mailbox.address, json!({"aliasAdded": alias}))
}

pub fn unalias(tx: &Tx, actor: &str, mailbox: &Mailbox, alias: &str) -> Result {
    let alias = mailbox.require_own(alias)?;
    if alias == mailbox.address {
        return Err(conflict(
            "E_NOT_AN_ALIAS",
            format!("{alias} is the mailbox's first address"),
            "It is the mailbox's name.",
            "Remove only aliases.",
        ));
    }
    tx.execute("DELETE FROM addresses WHERE address = $1", &[&alias])?;
    tx.execute("UPDATE mailboxes SET sender = NULL WHERE id = $1 AND sender = $2", &[&mailbox.id, &alias])?;
    tx.audit(Some(actor), Audited::MailboxChanged, &mailbox.address, json!({"aliasRemoved": alias}))
}

pub fn set_sender(tx: &Tx, actor: &str, mailbox: &Mailbox, address: &str) -> Result {
    let sender = mailbox.require_own(address)?;
    tx.execute("UPDATE mailboxes SET sender = $2 WHERE id = $1", &[&mailbox.id, &sender])?;
    tx.audit(Some(actor), Audited::MailboxChanged, &mailbox.address, json!({"sender": sender}))
}

/// Its row stays, since mail that has moved on still names it. The row gives up its name, so that the members of a new
/// mailbox at that address do not get to read that mail.
pub fn remove(tx: &Tx, actor: &str, mailbox: &Mailbox, heir: Option<&Mailbox>) -> Result {
    let former_name = format!("{} (removed, {})", mailbox.address, mailbox.id);
    tx.execute("UPDATE mailboxes SET address = $2, sender = NULL WHERE id = $1", &[&mailbox.id, &former_name])?;
    tx.execute("DELETE FROM addresses WHERE mailbox_id = $1", &[&mailbox.id])?;
    crate::grants::remove_all_on(tx, mailbox.id)?;
    tx.audit(Some(actor), Audited::MailboxRemoved, &mailbox.address, json!({"movedTo": heir.map(|it| &it.address)}))?;
    let Some(heir) = heir else { return Ok(()) };
    tx.execute("UPDATE mailboxes SET heir_id = $2 WHERE id = $1 OR heir_id = $1", &[&mailbox.id, &heir.id])?;
    if let Ok(sender) = heir.sender() {
        set_sender(tx, actor, heir, sender)?;
    }
    mailbox.addresses.0.iter().try_for_each(|address| alias(tx, actor, heir, address))
}

pub fn set_profile(tx: &Tx, mailbox: &Mailbox, profile: &Profile) -> Result {
    if profile.retention.is_some() {
        Job::new(jobs::Kind::Retention, mailbox.id.as_str(), Some(mailbox.id), tx.now).schedule(tx)?;
    }
    tx.execute("UPDATE mailboxes SET profile = $2 WHERE id = $1", &[&mailbox.id, &Json(profile)])
}

pub fn all(tx: &Tx) -> Result<Vec<Mailbox>> {
    Ok(tx.snapshot::<Mailboxes>()?.all.iter().filter(|mailbox| !mailbox.is_removed()).cloned().collect())
}

/// These mailboxes, and the removed ones whose cases they have taken. What happened in those counts as theirs.
pub fn with_predecessors(tx: &Tx, mut ids: Vec<MailboxId>) -> Result<Vec<MailboxId>> {
    for mailbox in &tx.snapshot::<Mailboxes>()?.all {
        if mailbox.heir_id.is_some_and(|heir| ids.contains(&heir)) {
            ids.push(mailbox.id);
        }
    }
    Ok(ids)
}

pub fn any_has_targets(tx: &Tx) -> Result<bool> {
    Ok(tx.snapshot::<Mailboxes>()?.all.iter().any(|mailbox| !mailbox.profile.0.targets.is_empty()))
}

pub fn all_ids(tx: &Tx) -> Result<Vec<MailboxId>> {
    tx.rows("SELECT DISTINCT mailbox_id FROM addresses", &[])
}

/// In punycode.
pub fn domains(tx: &Tx) -> Result<Vec<String>> {
    let mailboxes = tx.snapshot::<Mailboxes>()?;
    let addresses = mailboxes.all.iter().flat_map(|mailbox| &mailbox.addresses.0);
    Ok(addresses.map(|stored| address::ascii_domain(address::domain(stored)).into()).collect())
}
