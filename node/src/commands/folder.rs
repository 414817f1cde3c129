//! A Node's data folder: making it, opening it, and copying it out and back.

use super::Node;
use crate::{
    directory::{self, address},
    error::{Error, Result, conflict},
    outbound::timers,
    runtime::Host,
    store::{Db, Store, audit::Audited, jobs, vault},
    versions,
};
use contract::RefusalKind;
use serde_json::json;
use std::{
    fs::{self, DirBuilder, File},
    io,
    os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt},
    path::Path,
};

const DATABASE: &str = "mailda.db";
const LOG: &str = "mailda.db-wal";
const KEY: &str = "vault.key";

impl Node {
    /// Makes a Node in `folder`, with its first administrator. Refuses a folder that already has one.
    pub fn init(folder: impl AsRef<Path>, admin: &str) -> Result<Self, Error> {
        let folder = folder.as_ref();
        address::require(admin)?;
        prepare(folder)?;
        let node = Self::over(Db::open(&folder.join(DATABASE))?, Some(folder));
        node.found(admin, || occupied(folder))?;
        Ok(node)
    }

    /// A Node that touches no data folder and is gone when dropped.
    pub fn in_memory(admin: &str) -> Result<Self, Error> {
        let node = Self::over(Db::private()?, None);
        node.found(admin, || occupied(Path::new("memory")))?;
        Ok(node)
    }

    /// Opens the Node in `folder`, migrating it if an older release wrote it.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        require_database(folder)?;
        let node = Self::over(Db::open(&folder.join(DATABASE))?, Some(folder));
        if !node.is_founded()? {
            return Err(no_node(folder));
        }
        Ok(node)
    }

    /// Copies one consistent state of the Node, key included, into a folder that has none. Mail may go on arriving.
    pub fn backup(&self, into: impl AsRef<Path>) -> Result<(), Error> {
        install(into.as_ref(), |staging| {
            self.host.store.db.copy_to(&staging.join(DATABASE))?;
            self.host.store.vault.copy_to(&staging.join(KEY))
        })
    }

    /// Makes a Node in `into` from a backup. Every Butler is paused, and every send that could have left since the
    /// backup was made is `unknown`.
    pub fn restore(backup: impl AsRef<Path>, into: impl AsRef<Path>) -> Result<Self, Error> {
        let backup = backup.as_ref();
        if !backup.join(DATABASE).try_exists().map_err(io_failure(backup))? {
            return Err(no_backup(backup));
        }
        install(into.as_ref(), |staging| {
            let node = Self::open_copy(backup, staging)?;
            node.host.store.vault.copy_to(&staging.join(KEY))?;
            node.host.store.write(|tx| {
                versions::all_butlers(tx)?
                    .iter()
                    .try_for_each(|butler| versions::set_paused(tx, None, butler, true))?;
                jobs::end_all_leases(tx)?;
                let doubted = timers::doubt_what_could_have_left(tx)?;
                tx.audit(None, Audited::NodeRestored, "node", json!({"sendsMarkedUnknown": doubted}))
            })
        })?;
        Self::open(into)
    }

    /// Copies a backup's database and opens the copy with the backup's own key file, which an error then names.
    fn open_copy(backup: &Path, staging: &Path) -> Result<Self> {
        copy_content(&backup.join(DATABASE), &staging.join(DATABASE))?;
        // A folder copied from a stopped Node may still have its log.
        if backup.join(LOG).exists() {
            copy_content(&backup.join(LOG), &staging.join(LOG))?;
        }
        let db = Db::open(&staging.join(DATABASE)).map_err(|error| match error {
            Error::Failed(cause) => Error::failed(format!("restoring {}", backup.join(DATABASE).display()), cause),
            refused => refused,
        })?;
        let node = Self::over(db, Some(backup));
        if !node.is_founded()? {
            return Err(no_backup(backup));
        }
        Ok(node)
    }

    fn over(db: Db, folder: Option<&Path>) -> Self {
        Self { host: Host::new(Store::new(db, folder.map(|folder| folder.join(KEY)))) }
    }

    fn is_founded(&self) -> Result<bool> {
        self.host.store.read(|tx| tx.one("SELECT EXISTS (SELECT 1 FROM vault_keys)", &[]))
    }

    fn found(&self, admin: &str, occupied: impl Fn() -> Error) -> Result {
        let founded =
            self.host.store.write(|tx| if self.is_founded()? { Err(occupied()) } else { directory::found(tx, admin) });
        // Only a Node that is there already has a key to miss.
        founded.map_err(|error| if vault::is_key_fault(&error) { occupied() } else { error })
    }
}

fn io_failure(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::failed(format!("using {}", path.display()), error)
}

/// Unlike `fs::copy`, it leaves the mode behind, since a backup may be write-protected.
fn copy_content(from: &Path, to: &Path) -> Result {
    let mut source = File::open(from).map_err(io_failure(from))?;
    File::create(to)
        .and_then(|mut copy| io::copy(&mut source, &mut copy))
        .map_err(|error| Error::failed(format!("copying {} to {}", from.display(), to.display()), error))?;
    Ok(())
}

/// Makes the folder and an empty database that only their owner can read. SQLite's other files copy that mode.
fn prepare(folder: &Path) -> Result {
    let create = || {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        // A folder that is in use for something else keeps its mode.
        if fs::read_dir(folder)?.next().is_none() {
            fs::set_permissions(folder, fs::Permissions::from_mode(0o700))?;
        }
        match File::options().write(true).create_new(true).mode(0o600).open(folder.join(DATABASE)) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            created => created.map(drop),
        }
    };
    create().map_err(io_failure(folder))
}

/// Fills a staging folder, then moves its key and last its database into place, so that a failure leaves no half Node.
fn install(folder: &Path, fill: impl FnOnce(&Path) -> Result) -> Result {
    match [DATABASE, KEY, LOG].into_iter().find(|name| folder.join(name).exists()) {
        Some(DATABASE) => return Err(occupied(folder)),
        Some(name) => return Err(partly_occupied(folder, name)),
        None => {}
    }
    DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(io_failure(folder))?;
    let staging = tempfile::TempDir::with_prefix_in("unfinished-", folder).map_err(io_failure(folder))?;
    prepare(staging.path())?;
    fill(staging.path())?;
    // Closing a database folds its log in and removes it, unless the disk has no room for that.
    if staging.path().join(LOG).exists() {
        return Err(Error::failed(format!("writing {}", folder.join(DATABASE).display()), "it could not be completed"));
    }
    for name in [KEY, DATABASE] {
        let from = staging.path().join(name);
        let moved = File::open(&from)
            .and_then(|file| file.sync_all().and(file.set_permissions(fs::Permissions::from_mode(0o600))));
        moved.and_then(|()| fs::rename(&from, folder.join(name))).map_err(io_failure(&folder.join(name)))?;
    }
    File::open(folder).and_then(|folder| folder.sync_all()).map_err(io_failure(folder))
}

fn require_database(folder: &Path) -> Result {
    if folder.join(DATABASE).try_exists().map_err(io_failure(folder))? { Ok(()) } else { Err(no_node(folder)) }
}

fn no_node(folder: &Path) -> Error {
    let fix = "Make one with `mailda init --admin EMAIL`, or name its folder with `--data` or MAILDA_DATA.";
    RefusalKind::NotFound
        .refusal(
            "E_NO_NODE",
            format!("there is no Node in {}", folder.display()),
            "This command works on stored mail.",
            fix,
        )
        .into()
}

fn occupied(folder: &Path) -> Error {
    conflict(
        "E_NODE_EXISTS",
        format!("{} already holds a Node", folder.display()),
        "A Node is never written over.",
        "Name another folder, or move this one away.",
    )
}

fn partly_occupied(folder: &Path, name: &str) -> Error {
    conflict(
        "E_NODE_EXISTS",
        format!("{} already holds a Node's `{name}`, though not its database", folder.display()),
        "An interrupted copy leaves it so, but it may be all that remains of a Node, and is never written over.",
        "Name another folder, or move this one away.",
    )
}

fn no_backup(folder: &Path) -> Error {
    let what = format!("{} is missing or empty, so there is no backup to restore", folder.join(DATABASE).display());
    let why = "`mailda backup` puts that file in place last, so a backup that was interrupted lacks it.";
    let fix = "Name the folder of a backup that finished, or take a new one with `mailda backup DIR`.";
    RefusalKind::NotFound.refusal("E_NO_NODE", what, why, fix).into()
}
