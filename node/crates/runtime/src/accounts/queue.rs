//! The next messages of several folders as one queue, in the order that they arrived, so that an answer in the Sent
//! folder is filed between the question and the thanks.

use budgets::{EMAIL_INBOUND_MAX_BYTES, HISTORY_GROUP_BYTES, HISTORY_GROUP_MESSAGES};
use mailda_accounts::{
    misses::Reason,
    positions::{Age, Position, UidRange},
    roles::Role,
};
use mailda_base::clock::Time;
use mailda_net::{
    fault::Fault,
    imap::session::{Body, Listed, Opened, Session},
};
use std::collections::{BTreeMap, VecDeque};

pub(super) struct Folder {
    pub(super) role: Role,
    pub(super) opened: Opened,
    pub(super) position: Position,
}

pub(super) struct Entry {
    /// Its place among the folders.
    pub(super) folder: usize,
    pub(super) listed: Listed,
    /// `None` if it is only to be passed.
    pub(super) age: Option<Age>,
    /// `None` until the server has answered for it.
    pub(super) content: Option<Result<Vec<u8>, Reason>>,
}

impl Entry {
    pub(super) fn new(folder: usize, listed: Listed, age: Option<Age>) -> Self {
        let is_too_large = listed.bytes.is_some_and(|bytes| u64::from(bytes) > EMAIL_INBOUND_MAX_BYTES.value());
        // New mail is looked at again for a while, since the flag can be taken off.
        let age = age.filter(|age| !(listed.is_deleted && *age == Age::Old));
        let obstacle = if listed.is_deleted { Some(Reason::Deleted) } else { is_too_large.then_some(Reason::TooLarge) };
        Self { folder, listed, age, content: obstacle.map(Err) }
    }

    fn awaits_its_body(&self) -> bool {
        self.age.is_some() && self.content.is_none()
    }
}

/// A folder's next messages, and whether it may have more in the stretch.
pub(super) struct Listing {
    entries: VecDeque<Entry>,
    has_more: bool,
}

impl Listing {
    /// Asks for a window of UIDs that widens over gaps, so that no listing costs as much as the whole folder.
    pub(super) fn read(
        session: &mut Session,
        folder: &Folder,
        stretch: UidRange,
        entry: impl Fn(Listed) -> Entry,
    ) -> Result<Self, Fault> {
        let most = HISTORY_GROUP_MESSAGES.size();
        let mut passed = stretch.passed;
        let mut found = Vec::new();
        let mut width = most as u32;
        while passed < stretch.last && found.len() < most && folder.opened.messages > 0 {
            session.return_to(&folder.position.name, folder.position.uid_validity)?;
            let end = passed.saturating_add(width).min(stretch.last);
            found.extend(session.list(passed + 1..=end, most - found.len())?);
            (passed, width) = (end, width.saturating_mul(4));
        }
        Ok(Self { has_more: found.len() == most, entries: found.into_iter().map(entry).collect() })
    }

    pub(super) fn is_spent(&self) -> bool {
        self.entries.is_empty() && !self.has_more
    }
}

/// Takes one group from the listings. It ends where a folder's next message is not known.
pub(super) fn merge(listings: &mut [Listing], folders: &[Folder]) -> Vec<Entry> {
    let mut group = Vec::new();
    let mut bytes = 0;
    let place = |entry: &Entry| {
        let role = folders[entry.folder].role;
        (entry.listed.arrived_at.unwrap_or(Time(0)), role != Role::Inbox, role.is_only_history())
    };
    while group.len() < HISTORY_GROUP_MESSAGES.size() && bytes < HISTORY_GROUP_BYTES.value() {
        if listings.iter().any(|listing| listing.entries.is_empty() && listing.has_more) {
            break;
        }
        let waiting = listings.iter_mut().filter(|listing| !listing.entries.is_empty());
        let first = waiting.min_by_key(|listing| listing.entries.front().map(place));
        let Some(entry) = first.and_then(|listing| listing.entries.pop_front()) else { break };
        if entry.awaits_its_body() {
            bytes += entry.listed.bytes.map_or(HISTORY_GROUP_BYTES.value(), u64::from);
        }
        group.push(entry);
    }
    group
}

/// Gets the group's bodies. Where a folder's stop coming, its later entries are dropped, to be listed again.
pub(super) fn download(session: &mut Session, folders: &[Folder], group: &mut Vec<Entry>) -> Result<(), Fault> {
    let mut room = HISTORY_GROUP_BYTES.size() + EMAIL_INBOUND_MAX_BYTES.size();
    let downloaded = (folders.iter().enumerate()).try_for_each(|(place, folder)| {
        let wanted = group.iter_mut().filter(|entry| entry.folder == place && entry.awaits_its_body());
        download_from(session, folder, wanted.map(|entry| (entry.listed.uid, entry)).collect(), &mut room)
    });
    let mut has_a_gap = vec![false; folders.len()];
    group.retain(|entry| {
        has_a_gap[entry.folder] |= entry.awaits_its_body();
        !has_a_gap[entry.folder]
    });
    downloaded
}

fn download_from(
    session: &mut Session,
    folder: &Folder,
    mut wanted: BTreeMap<u32, &mut Entry>,
    room: &mut usize,
) -> Result<(), Fault> {
    if wanted.is_empty() {
        return Ok(());
    }
    session.return_to(&folder.position.name, folder.position.uid_validity)?;
    let uids = Vec::from_iter(wanted.keys().copied());
    let mut is_full = false;
    let answered = session.bodies(&uids, |uid, body| {
        let content = match body {
            // The sizes that a server lists may be guesses.
            Body::Whole(bytes) if bytes.len() > *room => return is_full = true,
            Body::Whole(bytes) if !bytes.trim_ascii().is_empty() => Ok(bytes),
            Body::Whole(_) | Body::Missing => Err(Reason::NoBody),
            Body::TooLarge => Err(Reason::TooLarge),
        };
        *room -= content.as_ref().map_or(0, Vec::len);
        wanted.entry(uid).and_modify(|entry| entry.content = Some(content));
    });
    // Only the first is blamed for a failure, since the server may never have come to the others.
    let (blamed, reason) = match &answered {
        _ if is_full => (0, Reason::NoBody),
        Err(fault) if fault.back_off.is_some() => (0, Reason::NoBody),
        Ok(Ok(())) => (usize::MAX, Reason::NoBody),
        Ok(Err(_)) => (1, Reason::NoBody),
        Err(_) => (1, Reason::ConnectionLost),
    };
    let unanswered = wanted.into_values().filter(|entry| entry.content.is_none());
    unanswered.take(blamed).for_each(|entry| entry.content = Some(Err(reason)));
    answered.map(drop)
}
