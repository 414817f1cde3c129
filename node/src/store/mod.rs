//! What every layer above works with: the database, the vault and the time.

pub(crate) mod audit;
mod cells;
mod migrate;
mod paging;
mod sqlite;
pub(crate) mod vault;

pub(crate) use cells::{Cells, Json, Stored, stored};
pub(crate) use paging::Paging;
pub(crate) use sqlite::{Arguments, Db, Metered};

use crate::{
    clock::{Clock, Time},
    error::Result,
};
use audit::Audited;
use serde_json::Value;
use std::{ops::Deref, sync::Arc};
use vault::Vault;

pub(crate) struct Store {
    pub(crate) db: Db,
    pub(crate) vault: Arc<Vault>,
    pub(crate) clock: Arc<dyn Clock>,
}

/// One open transaction, at one moment.
pub(crate) struct Tx<'a> {
    db: &'a Db,
    pub(crate) vault: &'a Vault,
    pub(crate) now: Time,
}

impl Store {
    pub(crate) fn write<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.db.write(|| work(&self.tx()))
    }

    pub(crate) fn read<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.db.read(|| work(&self.tx()))
    }

    fn tx(&self) -> Tx<'_> {
        Tx { db: &self.db, vault: &self.vault, now: self.clock.now().into() }
    }
}

impl Tx<'_> {
    pub(crate) fn audit(&self, actor: Option<&str>, action: Audited, subject: &str, detail: Value) -> Result {
        audit::record(self.db, self.now, actor, action, subject, &detail)
    }
}

impl Deref for Tx<'_> {
    type Target = Db;

    fn deref(&self) -> &Db {
        self.db
    }
}
