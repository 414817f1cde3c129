//! Making a Node, and opening one.

use crate::{Node, location::Location};
use mailda_base::error::{Error, Result};
use mailda_mime::address;
use mailda_runtime::Host;
use mailda_store::{Db, Store, Tx};
use std::path::Path;

impl Node {
    /// Makes a Node in `folder`, with its first administrator. Refuses a folder that already has one.
    pub fn init(folder: impl AsRef<Path>, admin: &str) -> Result<Self, Error> {
        Self::init_at(&Location::new(folder), admin)
    }

    /// As [`Node::init`], in either store. If the key file already holds a key, that is the Node's.
    pub fn init_at(location: &Location, admin: &str) -> Result<Self, Error> {
        address::require(admin)?;
        let node = Self::over(location.create()?, Some(location));
        node.fill(location, |tx| mailda_directory::initialize(tx, admin))?;
        location.remember_store()?;
        Ok(node)
    }

    /// A Node that touches no data folder and is gone when dropped.
    pub fn in_memory(admin: &str) -> Result<Self, Error> {
        let node = Self::over(Db::private()?, None);
        node.host.store.write(|tx| mailda_directory::initialize(tx, admin))?;
        Ok(node)
    }

    /// Opens the Node in `folder`, migrating it if an older release wrote it.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_at(&Location::new(folder))
    }

    /// As [`Node::open`], in either store.
    pub fn open_at(location: &Location) -> Result<Self, Error> {
        let node = Self::over(location.open()?, Some(location));
        if !node.is_initialized()? {
            return Err(location.no_node());
        }
        if !location.is_postgres() && node.host.take_over_old_intake_log(&location.old_intake_log())? {
            node.host.file_arrivals()?;
        }
        Ok(node)
    }

    pub(crate) fn over(db: Db, location: Option<&Location>) -> Self {
        Self { host: Host::new(Store::new(db, location.map(|location| location.key_file.clone()))) }
    }

    pub(crate) fn is_initialized(&self) -> Result<bool> {
        self.host.store.read(|tx| mailda_store::vault::has_keys(tx))
    }

    /// Writes into a database that has no Node yet.
    pub(crate) fn fill(&self, location: &Location, work: impl FnOnce(&Tx) -> Result) -> Result {
        let mut was_vacant = false;
        let filled = self.host.store.write(|tx| {
            was_vacant = !self.is_initialized()?;
            if was_vacant { work(tx) } else { Err(location.occupied()) }
        });
        // A Node that is there already may be known only by the key that is missed.
        filled.map_err(|error| if error.is_key_fault() && !was_vacant { location.occupied() } else { error })
    }
}
