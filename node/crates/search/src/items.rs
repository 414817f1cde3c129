//! A message, a sent reply, a note or a case's fields, as the texts that can be searched.

use crate::{terms, terms::Zone};
use budgets::{SEARCH_MAX_TERMS, SEARCH_MAX_TERMS_WITH_PARTS, SEARCH_MAX_TEXT_BYTES};
use contract::SendState;
use mailda_base::{clock::Time, error::Result};
use mailda_cases::{Case, events, mail::messages::Message, notes};
use mailda_mime::address;
use mailda_outbound::{files, sends::Sealed};
use mailda_store::Tx;
use runtime_ids::{ApprovalId, MessageId, NoteId, SendId};
use serde_json::Value;
use std::collections::HashSet;

/// An item's place in the index is its second, shifted by this, and its order within that second.
const ORDER_BITS: u32 = 20;

pub(crate) fn first_place(at: Time) -> i64 {
    at.seconds() << ORDER_BITS
}

pub(crate) fn next_second(place: i64) -> i64 {
    ((place >> ORDER_BITS) + 1) << ORDER_BITS
}

pub(crate) fn time_of(place: i64) -> Time {
    Time::from_seconds(place >> ORDER_BITS)
}

#[derive(Default)]
pub(crate) struct Item {
    /// What `is:` calls it.
    sort: &'static str,
    pub(crate) subject: String,
    pub(crate) text: String,
    /// The address first, and then any others and the name.
    pub(crate) from: Vec<String>,
    pub(crate) from_name: Option<String>,
    pub(crate) to: Vec<String>,
    pub(crate) file_names: Vec<String>,
    /// Each field's name and value.
    pub(crate) fields: Vec<(String, String)>,
    pub(crate) is_rejection: bool,
    /// What it cost to open.
    pub(crate) bytes: u64,
}

impl Item {
    /// `None` for what the case's readers may not see, and for what no longer opens.
    pub(crate) fn load(tx: &Tx, case: &Case, id: &str) -> Result<Option<Self>> {
        let loaded = if id == case.id.as_str() {
            Self::of_fields(tx, case)
        } else if let Ok(id) = id.parse() {
            Self::of_message(tx, id).map(Some)
        } else if let Ok(id) = id.parse() {
            Self::of_send(tx, case, id)
        } else if id.parse::<ApprovalId>().is_ok() {
            Self::of_rejection(tx, case, id)
        } else {
            id.parse().map_or(Ok(None), |id| Self::of_note(tx, case, id))
        };
        loaded.or_else(|error| if error.is_damage() { Ok(None) } else { Err(error) })
    }

    fn of_message(tx: &Tx, id: MessageId) -> Result<Self> {
        let message = Message::get(tx, id)?;
        let forwarded_from = Vec::from_iter(message.is_forwarded().then(|| message.reply_address.clone()));
        message.read(tx, |mail, _, parts| Self {
            sort: if message.is_sent_copy { "sent" } else { "received" },
            text: parts.text(SEARCH_MAX_TEXT_BYTES.size()).0,
            file_names: parts.files.iter().map(|file| parts.name_of(file).unwrap_or_default()).collect(),
            from: [vec![mail.author()], mail.reply_to, forwarded_from, mail.from_name.iter().cloned().collect()]
                .concat(),
            from_name: mail.from_name,
            to: [mail.to, mail.cc].concat(),
            subject: mail.subject,
            bytes: message.bytes,
            ..Self::default()
        })
    }

    fn of_send(tx: &Tx, case: &Case, id: SendId) -> Result<Option<Self>> {
        let Sealed { draft, author, state, .. } = match Sealed::find(tx, id.as_str())? {
            Some(send) if send.is_shown_on(tx, case)? => send,
            _ => return Ok(None),
        };
        if matches!(state, SendState::Cancelled | SendState::Withheld) {
            return Self::of_rejection(tx, case, id.as_str());
        }
        let mut text = draft.plain_text(tx)?;
        text.truncate(text.floor_char_boundary(SEARCH_MAX_TEXT_BYTES.size()));
        Ok(Some(Self {
            sort: "sent",
            file_names: files::descriptions(tx, draft.id)?.into_iter().filter_map(|file| file.filename).collect(),
            to: draft.recipients.0.envelope().into_iter().cloned().collect(),
            from: vec![draft.from, author.name],
            subject: draft.subject,
            bytes: text.len() as u64,
            text,
            ..Self::default()
        }))
    }

    /// Why someone rejected a reply or a request, which is searched as a note of theirs.
    fn of_rejection(tx: &Tx, case: &Case, id: &str) -> Result<Option<Self>> {
        let rejection = events::about(tx, case.id, id)?.into_iter().rfind(|event| events::is_a_rejection(event.kind));
        let Some(rejection) = rejection else { return Ok(None) };
        let item = |text: String| Self {
            sort: "note",
            is_rejection: true,
            bytes: text.len() as u64,
            text,
            from: Vec::from_iter(rejection.actor.clone()),
            ..Self::default()
        };
        Ok(rejection.note(tx, case.id)?.map(item))
    }

    fn of_fields(tx: &Tx, case: &Case) -> Result<Option<Self>> {
        let as_text = |(name, value): (String, Value)| (name, mailda_cases::fields::as_text(&value));
        let fields = Vec::from_iter(case.fields(tx)?.into_iter().map(as_text));
        Ok((!fields.is_empty()).then(|| Self { sort: "fields", fields, ..Self::default() }))
    }

    fn of_note(tx: &Tx, case: &Case, id: NoteId) -> Result<Option<Self>> {
        let item = |note: contract::response::Note| Self {
            sort: "note",
            bytes: note.text.len() as u64,
            text: note.text,
            from: vec![note.author],
            ..Self::default()
        };
        Ok(notes::find(tx, case.id, id)?.map(item))
    }

    /// The body comes last, since it is what a limit should cut.
    pub(crate) fn texts(&self, zone: Zone) -> Vec<&String> {
        match zone {
            Zone::From => self.from.iter().collect(),
            Zone::To => self.to.iter().collect(),
            Zone::Anywhere => [&self.subject]
                .into_iter()
                .chain(&self.from)
                .chain(&self.to)
                .chain(&self.file_names)
                .chain(self.fields.iter().map(|(_, value)| value))
                .chain([&self.text])
                .collect(),
        }
    }

    pub(crate) fn facts(&self) -> Vec<String> {
        let addresses = |name, all: &'_ [String]| {
            let addresses = all.iter().filter(|text| address::require(text).is_ok());
            Vec::from_iter(addresses.map(|text| terms::fact(name, &address::with_ascii_domain(&address::fold(text)))))
        };
        let has_files = (!self.file_names.is_empty()).then(|| terms::fact("has", "attachment"));
        [
            vec![terms::fact("is", self.sort)],
            addresses("from", &self.from),
            addresses("to", &self.to),
            Vec::from_iter(has_files),
        ]
        .concat()
    }

    pub(crate) fn terms(&self) -> HashSet<String, foldhash::fast::RandomState> {
        let mut all = HashSet::from_iter(self.facts());
        let zones = [Zone::From, Zone::To, Zone::Anywhere];
        let texts =
            Vec::from_iter(zones.into_iter().flat_map(|zone| self.texts(zone).into_iter().map(move |it| (zone, it))));
        for (zone, text) in &texts {
            terms::of_text(*zone, text, |term| _ = all.len() < SEARCH_MAX_TERMS.size() && all.insert(term));
        }
        // Parts come after every whole word, so that they take the place of none.
        for (zone, text) in &texts {
            terms::of_parts(*zone, text, |term| _ = all.len() < SEARCH_MAX_TERMS_WITH_PARTS.size() && all.insert(term));
        }
        all
    }
}
