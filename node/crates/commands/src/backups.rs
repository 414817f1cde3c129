//! Copying a Node out and back. A backup is a data folder, whichever store it came from.

use crate::{
    Node,
    location::{Location, create_private, io_failure},
};
use contract::RefusalKind;
use mailda_base::error::{Error, Result, conflict};
use mailda_engine::calls;
use mailda_outbound::timers;
use mailda_store::{Db, Tx, audit::Audited, jobs, vault::Vault};
use serde_json::json;
use std::{
    fs::{self, File},
    io,
    os::unix::fs::OpenOptionsExt,
    path::Path,
};
use tempfile::TempDir;

impl Node {
    /// Copies one consistent state of the Node, key included, into a folder that has none. Mail may go on arriving.
    pub fn backup(&self, into: impl AsRef<Path>) -> Result<(), Error> {
        let into = Location::new(into);
        require_no_database(&into)?;
        if into.key_file.exists() {
            return Err(partly_occupied(&into.key_file));
        }
        let staging = Staging::within(&into)?;
        self.host.store.db.copy_to(&staging.location.sqlite_file())?;
        // Another machine may have added a key. A transaction fails unless this one has it too.
        self.host.store.read(|_| Ok(()))?;
        staging.install(&into, || self.host.store.vault.copy_to(&into.key_file))
    }

    /// Makes a Node in `into` from a backup. Every Butler is paused, and every send that could have left since the
    /// backup was made is `unknown`. What its unfinished runs go on to send or to change waits for a person, and
    /// so does each call with `once`, until the setting `confirm_once` is unset.
    pub fn restore(backup: impl AsRef<Path>, into: impl AsRef<Path>) -> Result<Self, Error> {
        Self::restore_at(backup, &Location::new(into))
    }

    /// As [`Node::restore`], into either store. A key file that is there already must open the backup.
    pub fn restore_at(backup: impl AsRef<Path>, into: &Location) -> Result<Self, Error> {
        let backup = Location::new(backup);
        if !backup.has_sqlite_file()? {
            return Err(no_backup(&backup));
        }
        let remote = into.is_postgres().then(|| into.create().map(|db| Self::over(db, Some(into)))).transpose()?;
        remote.as_ref().map_or_else(|| require_no_database(into), |remote| remote.fill(into, |_| Ok(())))?;

        let staging = Staging::within(into)?;
        let copy = Self::open_copy(&backup, &staging.location)?;
        let has_key = into.key_file.exists();
        if has_key && !copy.host.store.read(|tx| Vault::opens(&into.key_file, tx))? {
            return Err(another_key(&into.key_file));
        }
        copy.host.take_over_old_intake_log(&staging.location.old_intake_log())?;
        copy.host.store.write(suspend_automation)?;
        // The Butlers are paused now, so they pass over mail that the original may have gone on to answer.
        copy.host.file_even_failed_arrivals()?;
        copy.host.store.write(mailda_engine::doubts::note_restore)?;

        let vault = copy.host.store.vault.clone();
        let place_key =
            || if has_key { Ok(()) } else { into.create_key_folder().and_then(|()| vault.copy_to(&into.key_file)) };
        if let Some(remote) = remote {
            remote.fill(into, |tx| place_key().and_then(|()| copy.host.store.read(|copy| tx.load(copy))))?;
        } else {
            drop(copy);
            staging.install(into, place_key)?;
        }
        into.remember_store()?;
        Self::open_at(into)
    }

    /// Copies a backup's database and opens the copy with the backup's own key file, which an error then names.
    fn open_copy(backup: &Location, staging: &Location) -> Result<Self> {
        copy_content(&backup.sqlite_file(), &staging.sqlite_file())?;
        // A folder copied from a stopped Node may still have its logs.
        for (log, copy) in backup.logs().iter().zip(staging.logs()).filter(|(log, _)| log.exists()) {
            copy_content(log, &copy)?;
        }
        let db = Db::open(&staging.sqlite_file()).map_err(|error| match error {
            Error::Failed(cause) => Error::failed(format!("restoring {}", backup.sqlite_file().display()), cause),
            refused => refused,
        })?;
        let node = Self::over(db, Some(backup));
        if node.is_initialized()? { Ok(node) } else { Err(no_backup(backup)) }
    }
}

/// The Node that was copied may have gone on, so its copy must not do the same work again by itself.
fn suspend_automation(tx: &Tx) -> Result {
    mailda_versions::all_butlers(tx)?
        .iter()
        .try_for_each(|butler| mailda_engine::set_paused(tx, None, butler, true))?;
    jobs::end_all_leases(tx)?;
    calls::mark_all_in_flight(tx)?;
    mailda_directory::settings::note_restore(tx)?;
    mailda_directory::sessions::forget_all_sign_ins(tx)?;
    let doubted = timers::mark_unknown_what_could_have_left(tx)?;
    tx.audit(None, Audited::NodeRestored, "node", json!({"sendsMarkedUnknown": doubted}))
}

/// A database in the making, which is removed unless it is finished, so that a failure leaves no half Node.
struct Staging {
    location: Location,
    _folder: TempDir,
}

impl Staging {
    fn within(Location { folder, .. }: &Location) -> Result<Self> {
        create_private(folder)?;
        let folder = TempDir::with_prefix_in("unfinished-", folder).map_err(io_failure(folder))?;
        let location = Location::new(&folder);
        location.create_sqlite_file().map(|()| Self { location, _folder: folder })
    }

    /// Moves the database, which has been closed, into place after its key.
    fn install(self, into: &Location, place_key: impl FnOnce() -> Result) -> Result {
        let from = self.location.sqlite_file();
        let to = into.sqlite_file();
        // Closing a database folds its log in and removes it, unless the disk has no room for that.
        if self.location.sqlite_log().exists() {
            return Err(Error::failed(format!("writing {}", to.display()), "it could not be completed"));
        }
        let sync = |path: &Path| File::open(path)?.sync_all();
        sync(&from).map_err(io_failure(&to))?;
        place_key()?;
        fs::rename(&from, &to).and_then(|()| sync(&into.folder)).map_err(io_failure(&to))
    }
}

/// Unlike `fs::copy`, it leaves the mode behind, since a backup may be write-protected.
fn copy_content(from: &Path, to: &Path) -> Result {
    let mut source = File::open(from).map_err(io_failure(from))?;
    (File::options().write(true).create(true).truncate(true).mode(0o600).open(to))
        .and_then(|mut copy| io::copy(&mut source, &mut copy))
        .map_err(|error| Error::failed(format!("copying {} to {}", from.display(), to.display()), error))?;
    Ok(())
}

fn require_no_database(location: &Location) -> Result {
    if location.sqlite_file().exists() {
        return Err(location.occupied());
    }
    location.logs().iter().find(|log| log.exists()).map_or(Ok(()), |log| Err(partly_occupied(log)))
}

fn partly_occupied(file: &Path) -> Error {
    let folder = file.parent().unwrap_or(file).display();
    let name = file.file_name().unwrap_or_default().display();
    conflict(
        "E_NODE_EXISTS",
        format!("{folder} already holds a Node's `{name}`"),
        "It may be another Node's, or all that remains of one, and is never written over.",
        "Name another folder, or move this one away.",
    )
}

fn another_key(file: &Path) -> Error {
    conflict(
        "E_NODE_EXISTS",
        format!("{} does not open this backup", file.display()),
        "It may be another Node's key, and is never written over.",
        "Name another folder or `--key-file`, or move this file away. The backup's own key is then put there.",
    )
}

fn no_backup(backup: &Location) -> Error {
    let what = format!("{} is missing or empty, so there is no backup to restore", backup.sqlite_file().display());
    let why = "`mailda backup` puts that file in place last, so a backup that was interrupted lacks it.";
    let fix = "Name the folder of a backup that finished, or take a new one with `mailda backup DIR`.";
    RefusalKind::NotFound.refusal("E_NO_NODE", what, why, fix).into()
}
