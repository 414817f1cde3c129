//! What every message needs and no message changes: the directory, the live versions and the policies.
//!
//! Triggers give the database a new generation number whenever one of those tables changes, whoever changes it. Each
//! transaction learns the number as it begins, and a snapshot is used only under the number that it was read at.

use crate::Tx;
use mailda_base::error::Result;
use parking_lot::Mutex;
use std::{
    any::{Any, TypeId},
    collections::HashMap,
    sync::Arc,
};

pub(crate) const SELECT_GENERATION: &str = "SELECT number FROM snapshot_generation";

/// Rows that are read once for each generation. [`Tx::snapshot`] gives them.
pub trait Snapshot: Any + Send + Sync + Sized {
    /// It may read only tables that have the triggers, and columns that never change.
    fn load(tx: &Tx) -> Result<Self>;
}

type Kept = (i64, Arc<dyn Any + Send + Sync>);

/// The newest snapshot of each type, which a process's connections share.
#[derive(Default)]
pub(crate) struct Snapshots(Mutex<HashMap<TypeId, Kept>>);

impl Snapshots {
    pub(crate) fn get<T: Snapshot>(&self, tx: &Tx, generation: i64) -> Result<Arc<T>> {
        let kept = self.0.lock().get(&TypeId::of::<T>()).filter(|(read_at, _)| *read_at == generation).cloned();
        if let Some(snapshot) = kept.and_then(|(_, snapshot)| snapshot.downcast().ok()) {
            return Ok(snapshot);
        }
        let snapshot = Arc::new(T::load(tx)?);
        self.0.lock().insert(TypeId::of::<T>(), (generation, snapshot.clone()));
        Ok(snapshot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Db, Store};

    struct Keys(Vec<String>);

    impl Snapshot for Keys {
        fn load(tx: &Tx) -> Result<Self> {
            tx.rows("SELECT key FROM settings ORDER BY key", &[]).map(Self)
        }
    }

    fn add_and_read(tx: &Tx, key: &str) -> Result<Vec<String>> {
        tx.execute("INSERT INTO settings (key, value) VALUES ($1, '1')", &[&key])?;
        Ok(tx.snapshot::<Keys>()?.0.clone())
    }

    #[test]
    fn a_snapshot_is_kept_until_its_tables_change_and_never_outlives_a_rollback() {
        let store = Store::new(Db::private().unwrap(), None);
        let read = || store.read(|tx| tx.snapshot::<Keys>()).unwrap();
        assert!(Arc::ptr_eq(&read(), &read()));
        assert_eq!(store.write(|tx| tx.rehearse(|| add_and_read(tx, "undone"))).unwrap(), ["undone"]);
        assert_eq!(store.write(|tx| add_and_read(tx, "kept")).unwrap(), ["kept"]);
        assert_eq!(read().0, ["kept"]);
    }

    #[test]
    #[should_panic = "only an exclusive write"]
    fn a_shared_write_must_not_change_what_a_snapshot_holds() {
        _ = Store::new(Db::private().unwrap(), None).write_shared(|tx| add_and_read(tx, "key"));
    }
}
