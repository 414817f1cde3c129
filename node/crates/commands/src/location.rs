//! Where a Node lives: a data folder, or PostgreSQL and a key file.

use contract::RefusalKind;
use mailda_base::error::{Error, Result, conflict};
use mailda_store::{Db, vault::Vault};
use std::{
    fmt,
    fs::{self, DirBuilder, File},
    io,
    os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
};

const DATABASE: &str = "mailda.db";
const LOG: &str = "mailda.db-wal";
const KEY: &str = "vault.key";
/// While a data folder has this file, its database is not used.
const MOVED: &str = "moved-to-postgresql";

/// Where a Node lives. By default all of it is in one folder, in SQLite.
///
/// ```no_run
/// # use mailda_commands as mailda;
/// use mailda::{Location, Node};
///
/// let location = Location::new("/var/lib/mailda")
///     .with_database("postgres://mailda@db1.example.com,db2.example.com/mailda?sslmode=verify-full")
///     .with_key_file("/etc/mailda/vault.key");
/// let node = Node::open_at(&location)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Location {
    pub(crate) folder: PathBuf,
    url: Option<String>,
    pub(crate) key_file: PathBuf,
}

impl Location {
    /// A Node with its database and its key in `folder`.
    pub fn new(folder: impl AsRef<Path>) -> Self {
        Self { folder: folder.as_ref().into(), url: None, key_file: folder.as_ref().join(KEY) }
    }

    /// The same, with its database in PostgreSQL, at a `postgres://` URL.
    #[must_use]
    pub fn with_database(self, url: impl Into<String>) -> Self {
        Self { url: Some(url.into()), ..self }
    }

    /// The same, with its key in this file.
    #[must_use]
    pub fn with_key_file(self, file: impl AsRef<Path>) -> Self {
        // Even a bare name needs a folder, to be synced.
        let is_bare = file.as_ref().parent() == Some(Path::new(""));
        Self { key_file: if is_bare { Path::new(".").join(file) } else { file.as_ref().into() }, ..self }
    }

    #[doc(hidden)]
    pub fn is_postgres(&self) -> bool {
        self.url.is_some()
    }

    #[doc(hidden)]
    pub fn key_file(&self) -> &Path {
        &self.key_file
    }

    #[doc(hidden)]
    pub fn sqlite_file(&self) -> PathBuf {
        self.folder.join(DATABASE)
    }

    pub(crate) fn sqlite_log(&self) -> PathBuf {
        self.folder.join(LOG)
    }

    /// What may hold mail that the database's file does not have yet.
    pub(crate) fn logs(&self) -> [PathBuf; 2] {
        [self.sqlite_log(), self.old_intake_log()]
    }

    /// Only stored format 2 had this file.
    pub(crate) fn old_intake_log(&self) -> PathBuf {
        mailda_runtime::old_intake_log_beside(&self.sqlite_file())
    }

    /// Its database, which is made if there is none.
    pub(crate) fn create(&self) -> Result<Db> {
        self.require_not_moved()?;
        let db = match &self.url {
            Some(url) => Db::connect(url, true)?.ok_or_else(|| self.no_node())?,
            None => self.create_sqlite_file().and_then(|()| Db::open(&self.sqlite_file()))?,
        };
        self.create_key_folder().map(|()| db)
    }

    pub(crate) fn open(&self) -> Result<Db> {
        self.require_not_moved()?;
        let db = match &self.url {
            Some(url) => Db::connect(url, false)?,
            None => self.has_sqlite_file()?.then(|| Db::open(&self.sqlite_file())).transpose()?,
        };
        db.ok_or_else(|| self.no_node())
    }

    /// Makes the data folder remember which store its Node has just been put in.
    pub(crate) fn remember_store(&self) -> Result {
        let marker = self.folder.join(MOVED);
        if !self.is_postgres() {
            return if self.has_moved()? { fs::remove_file(&marker).map_err(io_failure(&marker)) } else { Ok(()) };
        }
        if !self.has_sqlite_file()? {
            return Ok(());
        }
        // A Node with another key has only lent its folder. One that cannot be asked is taken to be the same.
        if matches!(Db::open(&self.sqlite_file()).and_then(|old| Vault::opens(&self.key_file, &old)), Ok(false)) {
            return Ok(());
        }
        fs::write(&marker, "This folder's Node is in PostgreSQL. Set MAILDA_DATABASE to use it.\n")
            .and_then(|()| File::open(&self.folder)?.sync_all())
            .map_err(io_failure(&marker))
    }

    #[doc(hidden)]
    pub fn has_moved(&self) -> Result<bool> {
        self.folder.join(MOVED).try_exists().map_err(io_failure(&self.folder))
    }

    fn require_not_moved(&self) -> Result {
        if self.is_postgres() || !self.has_moved()? {
            return Ok(());
        }
        Err(conflict(
            "E_NODE_MOVED",
            format!("the Node in {} has moved to PostgreSQL", self.folder.display()),
            "Nobody would see what was filed in the database that it left behind.",
            format!(
                "Set MAILDA_DATABASE, for pipes and cron too. To give the move up, and all that has happened in \
                 PostgreSQL since, delete {}.",
                self.folder.join(MOVED).display()
            ),
        ))
    }

    pub(crate) fn has_sqlite_file(&self) -> Result<bool> {
        self.sqlite_file().try_exists().map_err(io_failure(&self.folder))
    }

    /// Only its owner can read it, and SQLite's other files copy that mode.
    pub(crate) fn create_sqlite_file(&self) -> Result {
        self.create_folder()?;
        match File::options().write(true).create_new(true).mode(0o600).open(self.sqlite_file()) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            created => created.map(drop).map_err(io_failure(&self.folder)),
        }
    }

    pub(crate) fn create_key_folder(&self) -> Result {
        match self.key_file.parent() {
            Some(folder) if folder != self.folder => create_private(folder),
            _ => self.create_folder(),
        }
    }

    fn create_folder(&self) -> Result {
        create_private(&self.folder)?;
        // A folder that is in use for something else keeps its mode.
        if fs::read_dir(&self.folder).map_err(io_failure(&self.folder))?.next().is_none() {
            fs::set_permissions(&self.folder, fs::Permissions::from_mode(0o700)).map_err(io_failure(&self.folder))?;
        }
        Ok(())
    }

    pub(crate) fn no_node(&self) -> Error {
        let place =
            if self.is_postgres() { "that PostgreSQL database".into() } else { self.folder.display().to_string() };
        let fix = if self.is_postgres() {
            "Make one with `mailda init --admin EMAIL`, or check the URL in `--database` or MAILDA_DATABASE."
        } else if self.key_file.exists() {
            "There is a key, so its Node may be in PostgreSQL: set MAILDA_DATABASE. If not, \
             restore a backup, or make a \
             new Node with `mailda init --admin EMAIL`."
        } else {
            "Make one with `mailda init --admin EMAIL`, or name its folder with `--data` or MAILDA_DATA, \
             or its database \
             with MAILDA_DATABASE."
        };
        let what = format!("there is no Node in {place}");
        RefusalKind::NotFound.refusal("E_NO_NODE", what, "This command works on stored mail.", fix).into()
    }

    pub(crate) fn occupied(&self) -> Error {
        let (place, fix) = match self.url {
            Some(_) => (
                "that PostgreSQL database".into(),
                "Name an empty database. To join this Node from another machine, only copy its key file there.",
            ),
            None => (self.folder.display().to_string(), "Name another folder, or move this one away."),
        };
        conflict("E_NODE_EXISTS", format!("{place} already holds a Node"), "A Node is never written over.", fix)
    }
}

/// The URL may hold a password.
impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Location")
            .field("folder", &self.folder)
            .field("key_file", &self.key_file)
            .finish_non_exhaustive()
    }
}

pub(crate) fn create_private(folder: &Path) -> Result {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(io_failure(folder))
}

pub(crate) fn io_failure(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::failed(format!("using {}", path.display()), error)
}
