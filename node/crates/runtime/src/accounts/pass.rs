//! A signed-in account, brought up to date: its history, what was missed, its new mail and its Sent folder.

use super::{
    arrivals,
    arrivals::FetchPurpose,
    hold::{Lease, Stop},
    queue,
    queue::{Entry, Folder, Listing},
    sent_folder,
};
use budgets::{ACCOUNT_POLL_SECONDS, HISTORY_GROUP_MESSAGES};
use mailda_accounts::{
    health,
    health::Service,
    misses,
    positions::{OldMail, Position, UidRange, surely_before},
    record::Account,
    roles,
    roles::Role,
};
use mailda_base::clock::Time;
use mailda_net::{
    fault::Fault,
    imap::{
        folders::INBOX,
        session::{Listed, Opened, Session},
    },
};
use mailda_store::Tx;

pub(super) struct Pass<'a> {
    hold: &'a Lease<'a>,
    session: Session<'a>,
    names: Vec<(Role, String)>,
    folders: Vec<Folder>,
}

impl<'a> Pass<'a> {
    pub(super) fn new(hold: &'a Lease, session: Session<'a>) -> Self {
        Self { hold, session, names: Vec::new(), folders: Vec::new() }
    }

    pub(super) fn end(self) {
        self.session.log_out();
    }

    /// Catches up whenever there may be something to do. `Ok` means that the connection was lost with nothing undone.
    pub(super) fn watch(&mut self) -> Result<(), Stop> {
        loop {
            self.catch_up()?;
            if let Err(fault) = self.wait() {
                if fault.back_off.is_some() {
                    return Err(fault.into());
                }
                tracing::info!(mailbox = %self.hold.account.mailbox_id, %fault, "connecting again");
                return Ok(());
            }
        }
    }

    fn wait(&mut self) -> Result<(), Fault> {
        // Mail that came since the inbox was last opened would not be announced.
        let seen = self.folders.iter().find(|folder| folder.role == Role::Inbox).map(|folder| folder.opened);
        if self.session.examine(INBOX)?.ok() != seen {
            return Ok(());
        }
        let until = self.hold.host.store.local_time().plus(ACCOUNT_POLL_SECONDS.duration());
        self.session.wait(|now| now >= until || self.hold.has_copies_due.get())
    }

    /// A long history goes a group at a time, with all new mail between each and the next.
    pub(super) fn catch_up(&mut self) -> Result<(), Stop> {
        let hold = self.hold;
        let mut has_history_left = true;
        while has_history_left {
            let began = hold.host.store.read(|tx| Ok(tx.now))?;
            self.open_folders()?;
            has_history_left = self.fetch_group(FetchPurpose::History)?;
            self.retry_misses()?;
            while self.fetch_group(FetchPurpose::NewMail)? {}
            hold.write(|tx| {
                hold.account.note_checked(tx, began)?;
                health::note_working(tx, &hold.account, Service::Imap)
            })?;
            let sent = self.folders.iter().find(|folder| folder.role == Role::Sent);
            sent_folder::fill(hold, &mut self.session, sent.map(|folder| &*folder.position.name))?;
        }
        Ok(())
    }

    fn open_folders(&mut self) -> Result<(), Stop> {
        let Account { mailbox_id, connected_at, checked_at, setup, .. } = &self.hold.account;
        // A mail client may make a folder that was missing, or rename one.
        let watched = self.folders.iter().filter(|folder| !folder.role.is_only_history()).count();
        if watched < 2 + usize::from(setup.0.reads_junk) {
            self.names = roles::assign(&self.session.folders(&setup.0.named_folders)?, &setup.0);
        }
        let stored = self.hold.host.store.read(|tx| Position::all(tx, *mailbox_id))?;
        self.folders.clear();
        for (role, name) in self.names.clone() {
            let position = stored.iter().find(|(stored, _)| *stored == role).map(|(_, position)| position.clone());
            if role.is_only_history() && !self.has_history_left(role, position.as_ref())? {
                continue;
            }
            let opened = match self.session.examine(&name)? {
                Ok(opened) => opened,
                Err(words) if role == Role::Inbox => {
                    return Err(Fault::failure(format!("its inbox does not open: {words}")).into());
                }
                Err(_) => continue,
            };
            let is_intact = position.as_ref().map_or(Ok(false), |position| self.is_intact(position, &name, opened))?;
            // A folder that is found late may hold months of answers, which must not start Butlers now.
            let unread = || Position::new(&name, 0, None, OldMail::by_time_alone(checked_at.unwrap_or(*connected_at)));
            let mut folder = Folder { role, opened, position: position.unwrap_or_else(unread) };
            if !is_intact {
                self.hold.write(|tx| renumber(tx, &self.hold.account, &mut folder, name))?;
            }
            self.folders.push(folder);
        }
        Ok(())
    }

    fn has_history_left(&self, role: Role, position: Option<&Position>) -> Result<bool, Stop> {
        let missed = self.hold.host.store.read(|tx| misses::oldest(tx, self.hold.account.mailbox_id, role))?;
        Ok(position.is_some_and(|position| !position.history.is_empty() || missed.is_some()))
    }

    /// Whether the open folder's UIDs mean what they did.
    fn is_intact(&mut self, position: &Position, name: &str, opened: Opened) -> Result<bool, Fault> {
        let has_gone_back = opened.counts_deleted && opened.last_uid < position.passed_uid();
        if position.name != name || position.uid_validity != opened.uid_validity || has_gone_back {
            return Ok(false);
        }
        match position.passed {
            // Such a server promises nothing, so the last message passed must still be where it was.
            Some(passed) if opened.uid_validity == 0 => {
                Ok(self.session.list_one(passed.uid)?.is_some_and(|now| now.is_same_as(passed)))
            }
            _ => Ok(true),
        }
    }

    /// Says whether there is more of the same.
    fn fetch_group(&mut self, purpose: FetchPurpose) -> Result<bool, Stop> {
        let account = &self.hold.account;
        let since = account.setup.0.history.map_or(Time(i64::MAX), |history| history.since);
        let mut listings = Vec::new();
        for (place, folder @ Folder { role, position, opened }) in self.folders.iter().enumerate() {
            let last = if role.is_only_history() { 0 } else { opened.last_uid };
            let new_mail = UidRange { passed: position.passed_uid(), last };
            let stretch = if purpose == FetchPurpose::History { position.history } else { new_mail };
            let age = |listed: Listed| match purpose {
                // All Mail also has what is new in the inbox, which must be filed from there to be answered.
                _ if *role == Role::AllMail && listed.arrived_at.is_none_or(|at| at > account.connected_at) => None,
                FetchPurpose::History => position.age_of_past(listed, since),
                _ => position.age_of_next(listed, account.connected_at),
            };
            listings.push(Listing::read(&mut self.session, folder, stretch, |listed| {
                Entry::new(place, listed, age(listed))
            })?);
        }
        let group = queue::merge(&mut listings, &self.folders);
        let is_whole = self.fetch(group, purpose)?;
        let has_more = !is_whole || !listings.iter().all(Listing::is_spent);
        if purpose == FetchPurpose::History && !has_more {
            self.end_history()?;
        }
        Ok(has_more)
    }

    /// Says whether the whole group was dealt with.
    fn fetch(&mut self, mut group: Vec<Entry>, purpose: FetchPurpose) -> Result<bool, Stop> {
        let asked = group.len();
        let downloaded = queue::download(&mut self.session, &self.folders, &mut group);
        let is_whole = group.len() == asked;
        arrivals::file(self.hold, &mut self.folders, group, purpose)?;
        Ok(downloaded.map(|()| is_whole)?)
    }

    /// The last UIDs of the history may belong to no message.
    fn end_history(&mut self) -> Result<(), Stop> {
        for Folder { role, position, .. } in
            self.folders.iter_mut().filter(|folder| !folder.position.history.is_empty())
        {
            position.history = UidRange::default();
            self.hold.write(|tx| position.save(tx, self.hold.account.mailbox_id, *role))?;
        }
        Ok(())
    }

    fn retry_misses(&mut self) -> Result<(), Stop> {
        let mailbox = self.hold.account.mailbox_id;
        for miss in self.hold.host.store.read(|tx| misses::due(tx, mailbox, HISTORY_GROUP_MESSAGES.value()))? {
            let Some(place) = self.folders.iter().position(|folder| folder.role == miss.role) else { continue };
            let position = &self.folders[place].position;
            self.session.return_to(&position.name, position.uid_validity)?;
            match self.session.list_one(miss.uid)? {
                Some(listed) => {
                    _ =
                        self.fetch(vec![Entry::new(place, listed, Some(miss.age))], FetchPurpose::Retry(miss.attempts))?
                }
                None => self.hold.write(|tx| misses::forget(tx, mailbox, miss.role, Some(miss.uid)))?,
            }
        }
        Ok(())
    }
}

/// Everything since the connection is looked at again. On a server that may renumber at any time, only what is recent.
fn renumber(
    tx: &Tx,
    account: &Account,
    Folder { role, opened, position }: &mut Folder,
    name: String,
) -> mailda_base::error::Result {
    let mailbox = account.mailbox_id;
    let checked_at = Account::find(tx, mailbox)?.and_then(|account| account.checked_at);
    let is_routine = opened.uid_validity == 0 && position.uid_validity == 0 && position.passed.is_some();
    let seen_before = checked_at.filter(|_| is_routine).map_or(Time(0), surely_before);
    position
        .renumber(opened.last_uid, misses::oldest(tx, mailbox, *role)?.map_or(seen_before, |at| at.min(seen_before)));
    (position.name, position.uid_validity) = (name, opened.uid_validity);
    misses::forget(tx, mailbox, *role, None)?;
    position.save(tx, mailbox, *role)
}
