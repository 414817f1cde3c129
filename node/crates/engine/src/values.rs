//! What is stored, as the records that a Butler or a template reads.

use butler_ast::v2::Event as Trigger;
use contract::Relation;
use jiff::tz::TimeZone;
use mailda_base::{clock::Time, error::Result};
use mailda_cases::{
    Case, fields,
    mail::{messages, messages::Message},
    occasions::Occasion,
    ratings::{self, Rating},
    replies::Replies,
};
use mailda_directory::{
    Principal, grants,
    mailboxes::Mailbox,
    settings::{CONSOLE_URL, Settings},
};
use mailda_language::{
    records,
    records::{Moment, Readable, WEEKDAYS, v2},
    value::Value,
};
use mailda_mime::{
    address, headers, language,
    parts::Parts,
    reading::Mail,
    structure::{self, MimePart},
    thanks,
};
use mailda_services::hooks::HookPayload;
use mailda_store::Tx;
use runtime_ids::VersionId;
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

pub(crate) fn moment(time: Time, zone: &TimeZone) -> Moment {
    let local = time.in_zone(zone);
    let weekday = WEEKDAYS[local.weekday().to_monday_zero_offset().unsigned_abs() as usize].into();
    Moment { date: local.date().to_string(), weekday, time: format!("{:02}:{:02}", local.hour(), local.minute()) }
}

/// A case's holder as a Butler names them: a user by address, a Butler by id.
pub(crate) fn holder(case: &Case) -> Option<String> {
    case.person_holding().map(String::from).or_else(|| case.assignee_id.clone())
}

pub(crate) fn identity(butler: &Principal, version: VersionId) -> Value {
    records::Identity { id: butler.id.clone(), versionId: version.to_string(), name: butler.name.clone() }.into_value()
}

/// Each field's name and ciphertext.
type Sealed = Vec<(String, Vec<u8>)>;

/// With the settings and the fields, which count as the same query so that `lookup` stays within its price.
pub(crate) fn case(tx: &Tx, case: &Case) -> Result<(records::Case, Arc<Settings>, Sealed)> {
    let replies = Replies::of(tx, case.id)?;
    let settings = tx.off_the_meter(|| Settings::load(tx))?;
    let fields = tx.off_the_meter(|| fields::sealed(tx, case.id))?;
    // A transaction that began after this one may have had the mailbox first.
    let seconds_since = |at: Time| (tx.now.seconds() - at.seconds()).max(0);
    let case = records::Case {
        id: case.id.to_string(),
        conversation_id: case.conversation_id.to_string(),
        mailbox_id: case.mailbox_id.to_string(),
        state: case.state.to_string(),
        assignee: holder(case),
        created_at: case.created_at.to_string(),
        last_message_id: case.last_message_id.map(|id| id.to_string()),
        answered: replies.last_answer.is_some(),
        seconds_since_answer: replies.last_answer.map(seconds_since),
        seconds_unanswered: replies.unanswered_since.map(seconds_since),
        butler_replied: replies.by_a_butler,
        now: moment(tx.now, &settings.time_zone()),
    };
    Ok((case, settings, fields))
}

/// Its fields are content, and are empty unless `may_read`.
pub(crate) fn case_of_v2(tx: &Tx, stored: &Case, may_read: bool) -> Result<(v2::Case, Arc<Settings>)> {
    let (case, settings, sealed) = case(tx, stored)?;
    let fuller = v2::Case {
        url: settings.text(CONSOLE_URL).map(|url| format!("{url}/cases/{}", stored.id)).unwrap_or_default(),
        rating_url: stored.rating_url(&settings).filter(|_| may_read).unwrap_or_default(),
        number: stored.number.unwrap_or_default() as i64,
        labels: BTreeSet::from_iter(stored.labels.0.clone()).into_iter().collect(),
        fields: if may_read && !sealed.is_empty() { declared_fields(tx, stored, sealed)? } else { BTreeMap::new() },
        folder: stored.folder.to_string(),
        id: case.id,
        conversation_id: case.conversation_id,
        mailbox_id: case.mailbox_id,
        state: case.state,
        assignee: case.assignee,
        created_at: case.created_at,
        last_message_id: case.last_message_id,
        answered: case.answered,
        seconds_since_answer: case.seconds_since_answer,
        seconds_unanswered: case.seconds_unanswered,
        butler_replied: case.butler_replied,
        now: case.now,
    };
    Ok((fuller, settings))
}

/// A Butler is checked and proved against what its mailbox declares today, so it reads no value that no longer suits.
fn declared_fields(tx: &Tx, case: &Case, sealed: Vec<(String, Vec<u8>)>) -> Result<BTreeMap<String, Value>> {
    let profile = tx.off_the_meter(|| Mailbox::named(tx, case.mailbox_id.as_str()))?.profile.0;
    let mut declared = BTreeMap::new();
    for (name, ciphertext) in sealed {
        let stored = fields::open(tx, case.id, &name, &ciphertext)?;
        if let Ok((name, value)) = profile.read_field(&name, &fields::as_text(&stored)) {
            declared.insert(name, value.try_into()?);
        }
    }
    Ok(declared)
}

/// What it takes the whole message to know.
#[derive(Clone, Default)]
pub struct Content {
    text: String,
    /// Whether the message has more than was read of it.
    is_cut: bool,
    headers: BTreeMap<String, Value>,
    attachments: Vec<contract::response::Attachment>,
}

impl Content {
    pub fn read(mail: &Mail) -> Self {
        let lines = structure::with_line_feeds(&mail.raw);
        let top = MimePart::new(&lines);
        Self::of(&top, &Parts::of(&top))
    }

    fn of(mime: &MimePart, parts: &Parts) -> Self {
        let (mut text, _) = messages::text(parts, None);
        let is_cut = text.len() > budgets::EMAIL_MAX_LOOKUP_TEXT_BYTES.size() || parts.fault.is_some();
        text.truncate(text.floor_char_boundary(budgets::EMAIL_MAX_LOOKUP_TEXT_BYTES.size()));
        let mut headers = BTreeMap::new();
        for header in mime.head.headers() {
            let name = headers::key_letters(header.name()).collect();
            let raw = headers::raw(&mime.head, header);
            headers.entry(name).or_insert_with(|| headers::text_beside(raw, parts.label_for(raw)).into_value());
        }
        Self { text, is_cut, headers, attachments: messages::attachments(parts) }
    }
}

fn attachment(file: contract::response::Attachment) -> records::Attachment {
    let filename = file.filename.unwrap_or_default();
    records::Attachment { filename, content_type: file.content_type, bytes: file.bytes as i64 }
}

pub(crate) fn message(tx: &Tx, message: &Message) -> Result<records::Message> {
    let Content { text, headers, attachments, .. } = message.read(tx, |_, mime, parts| Content::of(mime, parts))?;
    Ok(records::Message {
        id: message.id.to_string(),
        conversation_id: message.conversation_id.to_string(),
        subject: message.subject.clone(),
        from: message.from.clone(),
        received_at: message.received_at.to_string(),
        text,
        headers,
        attachments: attachments.into_iter().map(attachment).collect(),
    })
}

/// A message that has just been filed, and so need not be read back.
#[derive(Clone, Copy)]
pub struct Arrived<'a> {
    pub mail: &'a Mail,
    pub content: &'a Content,
}

/// The message that an `event` is read from.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) message: Option<&'a Message>,
    pub(crate) arrived: Option<Arrived<'a>>,
    /// The fields that nobody will read, and that may therefore be left empty.
    pub(crate) unread: &'a [&'static str],
}

impl<'a> Source<'a> {
    pub(crate) fn whole(message: Option<&'a Message>) -> Self {
        Self { message, arrived: None, unread: &[] }
    }
}

/// The `event` of `mailda/v2` and of templates.
pub fn event(
    tx: &Tx,
    mailbox: &Mailbox,
    case: &Case,
    message: Option<&Message>,
    is_new_case: bool,
) -> Result<v2::Event> {
    let (event, _) = read_event(tx, mailbox, case, Source::whole(message), is_new_case)?;
    Ok(v2::Event { customer: crate::customers::of(tx, case, message)?, ..event })
}

/// What `event` leaves out of its message.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gaps {
    pub(crate) is_text_cut: bool,
    /// To and Cc name more of the mailbox's addresses than `delivered_to` can hold.
    pub(crate) has_several_addresses: bool,
}

/// Every field that `event` can have on an occasion.
/// `customer` takes queries that most Butlers have no use for, so the caller fills it in.
pub(crate) fn fields_of_event(
    tx: &Tx,
    occasion: &Occasion,
    case: &Case,
    source: Source,
) -> Result<(BTreeMap<String, Value>, Gaps)> {
    let mailbox = Mailbox::named(tx, case.mailbox_id.as_str())?;
    let (event, gaps) = read_event(tx, &mailbox, case, source, occasion.is_new_case)?;
    let rating = if occasion.trigger == Trigger::CaseRated.as_str() { ratings::latest(tx, case.id)? } else { None };
    let word = occasion.word.clone().unwrap_or_default();
    let told = occasion.hook_call.as_ref().map(|key| HookPayload::load(tx, key)).transpose()?;
    let about = told.as_ref().and_then(|told| told.correspondent.as_ref()).zip(source.message);
    let event = v2::Event {
        is_about_requester: about.is_some_and(|(about, message)| address::is_same(about, &message.reply_address)),
        payload: match told.map(|told| told.payload) {
            Some(Value::Object(payload)) => payload.members.clone(),
            _ => BTreeMap::new(),
        },
        hook: word.clone(),
        actor: occasion.actor.clone(),
        by_butler: occasion.is_by_a_butler(),
        label: word.clone(),
        routed_from: word.clone(),
        reason: word.clone(),
        target: word,
        rating: match rating {
            Some((Rating { score, comment }, _)) => v2::Rating { score: score.into(), comment },
            None => event.rating,
        },
        ..event
    };
    let Value::Object(event) = event.into_value() else { return Ok((BTreeMap::new(), gaps)) };
    Ok((Arc::unwrap_or_clone(event).members, gaps))
}

/// A Butler with several events has the fields that any of them adds. Those that this one does not add are null.
pub(crate) fn null_those_of_other_triggers(fields: &mut BTreeMap<String, Value>, occasion: &Occasion) {
    for (name, value) in fields {
        if v2::triggers_with(name).is_some_and(|triggers| triggers.iter().all(|it| it.as_str() != occasion.trigger)) {
            *value = Value::Null;
        }
    }
}

fn read_event(
    tx: &Tx,
    mailbox: &Mailbox,
    case: &Case,
    Source { message, arrived, unread }: Source,
    is_new_case: bool,
) -> Result<(v2::Event, Gaps)> {
    let read_back;
    let Arrived { mail, content } = match arrived {
        Some(arrived) => arrived,
        None => {
            let look = |mail, mime: &MimePart, parts: &Parts| (mail, Content::of(mime, parts));
            read_back = message.map(|message| message.read(tx, look)).transpose()?.unwrap_or_default();
            Arrived { mail: &read_back.0, content: &read_back.1 }
        }
    };
    let Content { text, is_cut, headers, attachments } = content.clone();
    let (record, settings) = case_of_v2(tx, case, true)?;
    let profile = &mailbox.profile.0;
    let received_at = message.map_or(case.created_at, |message| message.received_at);
    let received = moment(received_at, &settings.time_zone());
    let opens = profile.hours.as_ref().map_or(tx.now, |hours| hours.next_open(tx.now));
    let next_open = moment(opens, &profile.hours.as_ref().map_or_else(|| settings.time_zone(), |hours| hours.zone()));
    let automated_reason = message.and_then(|message| message.automated_reason.clone());
    let is_read = |field| !unread.contains(&field);
    let new_text = match message.filter(|_| ["new_text", "is_thanks", "language"].into_iter().any(is_read)) {
        Some(message) => mailda_desk::new_text::of(tx, case.id, message, mail, &text)?,
        None => String::new(),
    };
    let may_be_thanks = is_read("is_thanks") && !is_cut && attachments.is_empty();
    let is_thanks = may_be_thanks && is_thanks(tx, mailbox, mail, &new_text)?;
    let language = if is_read("language") { language::of(&mail.subject, &new_text) } else { None };
    let own_addresses = mail.to.iter().chain(&mail.cc).filter(|to| mailbox.address_for(to).is_some());
    let gaps = Gaps { is_text_cut: is_cut, has_several_addresses: BTreeSet::from_iter(own_addresses).len() > 1 };
    let event = v2::Event {
        language: language.map(String::from),
        is_thanks,
        message_id: message.map(|message| message.id.to_string()).unwrap_or_default(),
        conversation_id: case.conversation_id.to_string(),
        case_id: case.id.to_string(),
        mailbox_id: mailbox.id.to_string(),
        mailbox_address: mailbox.address.clone(),
        subject: message.map_or(&case.subject, |message| &message.subject).clone(),
        is_requester: message.is_some_and(|message| case.is_requester(&message.reply_address, mail.from.as_deref())),
        delivered_to: message.and_then(|message| message.delivered_to.clone()),
        dmarc: mail
            .passed_dmarc
            .filter(|_| profile.trust_authentication)
            .map(|passed| if passed { "pass" } else { "fail" }.into()),
        is_spam: mail.is_spam || message.is_some_and(|message| message.is_junk),
        from: mail.from.clone(),
        from_name: mail.from_name.clone(),
        return_path: mail.return_path.clone(),
        to: mail.to.clone(),
        cc: mail.cc.clone(),
        reply_to: mail.reply_to.first().cloned(),
        attachment_count: mail.attachment_count as i64,
        parse_error: mail.parse_error.clone(),
        is_automated: automated_reason.is_some(),
        automated_reason,
        is_new_case,
        received_at: received_at.to_string(),
        received_date: received.date,
        received_weekday: received.weekday,
        received_time: received.time,
        new_text,
        text,
        headers,
        attachments: attachments.into_iter().map(attachment).collect(),
        in_hours: opens == tx.now,
        next_open: format!("{} {}", next_open.date, next_open.time),
        next_open_weekday: next_open.weekday,
        case: record,
        customer: crate::customers::unknown(),
        actor: None,
        by_butler: false,
        label: String::new(),
        routed_from: String::new(),
        reason: String::new(),
        target: String::new(),
        rating: v2::Rating { score: 0, comment: None },
        hook: String::new(),
        payload: BTreeMap::new(),
        is_about_requester: false,
    };
    Ok((event, gaps))
}

/// Besides courtesies it may have its writer's name, and that of someone who works the mailbox.
fn is_thanks(tx: &Tx, mailbox: &Mailbox, mail: &Mail, new_text: &str) -> Result<bool> {
    let Some(others) = thanks::other_words(&mail.subject, new_text) else { return Ok(false) };
    let members = tx.off_the_meter(|| grants::holders(tx, mailbox.id, Relation::SendPropose))?;
    let addresses = members.iter().map(|member| &member.name).chain(&mail.from);
    let names = addresses.map(|it| address::local_part(it)).chain(mail.from_name.as_deref());
    let names = BTreeSet::from_iter(names.flat_map(thanks::words));
    Ok(others.iter().all(|word| names.contains(word)))
}
