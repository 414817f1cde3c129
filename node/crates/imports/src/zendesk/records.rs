//! The records of Zendesk's full JSON export: one ticket, user or organization on each line.
//!
//! A ticket names its people either by id or by a whole record. A list of records, or a page of the API, is read too.

use budgets::IMPORT_MAX_RECORD_BYTES;
use mailda_base::{
    clock::Time,
    error::{Error, Result},
    input::{self, Bounded, Input, unreadable},
};
use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, SeqAccess, Visitor, value::MapAccessDeserializer},
};
use std::{cell::Cell, fmt, io::BufReader};

/// Any of the three kinds. Each field may be null.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    pub(super) id: Option<u64>,
    url: Option<String>,
    pub(super) name: Option<String>,
    pub(super) created_at: Option<Timestamp>,
    pub(super) updated_at: Option<Timestamp>,
    pub(super) organization: Option<Box<Self>>,
    pub(super) organization_id: Option<u64>,

    pub(super) domain_names: Option<Vec<String>>,

    pub(super) email: Option<String>,
    pub(super) role: Option<String>,
    pub(super) locale: Option<String>,
    pub(super) notes: Option<String>,
    pub(super) details: Option<String>,

    pub(super) status: Option<String>,
    pub(super) subject: Option<String>,
    pub(super) description: Option<String>,
    pub(super) tags: Option<Vec<String>>,
    pub(super) requester: Option<Box<Self>>,
    pub(super) requester_id: Option<u64>,
    pub(super) assignee: Option<Box<Self>>,
    pub(super) assignee_id: Option<u64>,
    submitter: Option<Box<Self>>,
    #[serde(alias = "collaborators")]
    collaborator: Option<Vec<Option<Self>>>,
    pub(super) collaborator_ids: Option<Vec<u64>>,
    pub(super) comments: Option<Vec<Comment>>,
    pub(super) custom_fields: Option<Vec<CustomField>>,
    pub(super) metric_set: Option<Metrics>,
    pub(super) satisfaction_rating: Option<Satisfaction>,

    tickets: Option<Vec<Self>>,
    users: Option<Vec<Self>>,
    organizations: Option<Vec<Self>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Comment {
    pub(super) id: Option<u64>,
    pub(super) author_id: Option<i64>,
    pub(super) body: Option<String>,
    pub(super) html_body: Option<String>,
    pub(super) public: Option<bool>,
    pub(super) created_at: Option<Timestamp>,
    pub(super) attachments: Option<Vec<de::IgnoredAny>>,
}

#[derive(Deserialize)]
pub(super) struct CustomField {
    #[serde(default)]
    pub(super) value: serde_json::Value,
}

#[derive(Deserialize)]
pub(super) struct Metrics {
    pub(super) solved_at: Option<Timestamp>,
}

#[derive(Deserialize)]
pub(super) struct Satisfaction {
    pub(super) score: Option<String>,
    pub(super) comment: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Timestamp(pub(super) Time);

impl TryFrom<String> for Timestamp {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let what = || format!("{} is no time with its offset", butler_ast::wording::quote(&text));
        Time::parse(&text).map(Self).ok_or_else(what)
    }
}

#[derive(PartialEq)]
pub(super) enum Kind {
    Ticket,
    User,
    Organization,
}

impl Record {
    pub(super) fn kind(&self) -> Option<Kind> {
        let is_under = |folder: &str| self.url.as_ref().is_some_and(|url| url.contains(folder));
        match self.id? {
            _ if is_under("/tickets/") || self.status.is_some() => Some(Kind::Ticket),
            _ if is_under("/users/") || self.role.is_some() => Some(Kind::User),
            _ if is_under("/organizations/") || self.domain_names.is_some() => Some(Kind::Organization),
            _ => None,
        }
    }

    /// Two accounts use the same ticket numbers.
    pub(super) fn account(&self) -> String {
        let host = self.url.as_ref().and_then(|url| url::Url::parse(url).ok()?.domain().map(String::from));
        host.unwrap_or("zendesk.invalid".into())
    }

    pub(super) fn has_status(&self, any_of: &[&str]) -> bool {
        self.status.as_ref().is_some_and(|status| any_of.iter().any(|it| status.eq_ignore_ascii_case(it)))
    }

    /// The users whom a ticket gives whole.
    pub(super) fn people(&self) -> impl Iterator<Item = &Self> {
        let named = [&self.requester, &self.assignee, &self.submitter].into_iter().filter_map(Option::as_deref);
        named.chain(self.collaborator.iter().flatten().flatten())
    }
}

pub(super) fn each(name: &str, input: &mut dyn Input, visit: impl FnMut(Record) -> Result) -> Result {
    let fix = "Give the files of Zendesk's full JSON export, unpacked and as they came.";
    let text = input::text(input, encoding_rs::UTF_8).map_err(|error| unreadable(name, error, fix))?;
    let taken = &Cell::new(0);
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(Bounded {
        reader: text,
        limit: IMPORT_MAX_RECORD_BYTES,
        taken,
    }));
    let mut records = Records { visit, taken, stopped_by: None };
    while json.end().is_err() {
        if let Err(error) = json.deserialize_any(&mut records) {
            return Err(records.stopped_by.unwrap_or_else(|| unreadable(name, error, fix)));
        }
    }
    Ok(())
}

/// Hands on each record as soon as it has been read, even in a list.
struct Records<'a, F> {
    visit: F,
    taken: &'a Cell<usize>,
    stopped_by: Option<Error>,
}

impl<F: FnMut(Record) -> Result> Records<'_, F> {
    fn hand_on<E: de::Error>(&mut self, mut record: Record) -> Result<(), E> {
        self.taken.set(0);
        let lists = [record.organizations.take(), record.users.take(), record.tickets.take()];
        if lists.iter().any(Option::is_some) {
            return lists.into_iter().flatten().flatten().try_for_each(|listed| self.hand_on(listed));
        }
        if record.kind().is_none() {
            return Err(E::custom("there is a record that is no ticket, user or organization of Zendesk's"));
        }
        (self.visit)(record).map_err(|error| {
            self.stopped_by = Some(error);
            E::custom("the import has stopped")
        })
    }
}

impl<'de, F: FnMut(Record) -> Result> Visitor<'de> for &mut Records<'_, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a ticket, a user or an organization")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(record) = list.next_element()? {
            self.hand_on(record)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        self.hand_on(Record::deserialize(MapAccessDeserializer::new(map))?)
    }
}
