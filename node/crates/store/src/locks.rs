//! The locks that shared writes take, and the order that keeps them from deadlocking.
//!
//! SQLite has one writer and needs no locks, but their order is checked there too, so that every test checks it.

use crate::{backend::Sharing, db::Db};
use mailda_base::error::{Error, Result};
use runtime_ids::MailboxId;
use std::collections::BTreeSet;

/// What a shared write must hold before it reads what it will change. Locks are taken in this order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lock {
    /// The right to file a mailbox's arrivals. A worker does not wait for it, since whoever has it does the work.
    Filing(MailboxId),
    /// A mailbox's cases, with their messages, runs and sends.
    Mailbox(MailboxId),
    /// A user's notices.
    User(String),
    /// Today's unattended replies to an address, today's tokens of a model, or a call that is made or taken once.
    Allowance(String),
    /// What Sorters have learned.
    Sorters,
    /// The counts of wrong passwords.
    Guesses,
    /// The search index.
    Index,
    /// What the breakers count.
    Traffic,
    AuditChain,
}

/// Locks are off the meter. A read needs none, and neither does an exclusive write.
impl Db {
    /// A batch never waits for a lock that is out of order. If another writer holds it, this fails, and the caller
    /// leaves that piece of work to a transaction of its own.
    pub fn lock(&self, lock: Lock) -> Result {
        if !self.needs(&lock) {
            return Ok(());
        }
        let later_lock = self.locks.borrow().iter().find(|held| **held > lock).cloned();
        if let Some(held) = later_lock {
            if self.sharing() == Some(Sharing::Batch) {
                let busy = || Error::failed("taking a lock", "another writer holds it");
                return self.try_lock(lock)?.then_some(()).ok_or_else(busy);
            }
            // Going on risks only a deadlock, which PostgreSQL would end by failing one of the writes.
            tracing::error!(?lock, ?held, "a lock is taken out of order");
            debug_assert!(false, "{lock:?} is taken after {held:?}");
        }
        self.backend.lock(&lock)?;
        self.note_taken(lock);
        Ok(())
    }

    /// Takes a lock unless another writer holds it, and says whether it did.
    pub fn try_lock(&self, lock: Lock) -> Result<bool> {
        if !self.needs(&lock) {
            return Ok(true);
        }
        let is_taken = self.backend.try_lock(&lock)?;
        if is_taken {
            self.note_taken(lock);
        }
        Ok(is_taken)
    }

    /// Whether another writer holds a lock just now. A read can ask too.
    pub fn is_locked_by_another(&self, lock: &Lock) -> Result<bool> {
        self.backend.is_locked_by_another(lock)
    }

    fn note_taken(&self, lock: Lock) {
        if matches!(lock, Lock::Mailbox(_)) {
            // Whoever had the mailbox until now may have changed what was read of it.
            self.memory.borrow_mut().forget();
        }
        self.locks.borrow_mut().push(lock);
    }

    /// Locks the mailboxes that `find` gives, in order.
    ///
    /// A case can be routed while its lock is waited for. So `find` is asked again under the locks, and if it then
    /// gives more, all are let go and taken anew.
    pub fn lock_mailboxes(&self, find: impl Fn() -> Result<Vec<MailboxId>>) -> Result {
        if !self.takes_locks() {
            return Ok(());
        }
        self.off_the_meter(|| {
            let mut wanted = BTreeSet::from_iter(find()?);
            while wanted.iter().any(|id| self.needs(&Lock::Mailbox(*id))) {
                let count_before = wanted.len();
                let attempt = self.savepoint(|| {
                    wanted.iter().try_for_each(|id| self.lock(Lock::Mailbox(*id)))?;
                    wanted.extend(find()?);
                    let was_routed = wanted.len() > count_before;
                    if was_routed { Err(Error::failed("taking locks", "a case was routed")) } else { Ok(()) }
                });
                if wanted.len() == count_before {
                    return attempt;
                }
            }
            Ok(())
        })
    }

    /// For code that changes a mailbox which its caller should have locked.
    pub fn assert_locked(&self, mailbox: MailboxId) {
        debug_assert!(!self.needs(&Lock::Mailbox(mailbox)), "{mailbox} is used without its lock");
    }

    fn takes_locks(&self) -> bool {
        self.sharing().is_some_and(|sharing| sharing != Sharing::Exclusive)
    }

    fn needs(&self, lock: &Lock) -> bool {
        self.takes_locks() && !self.locks.borrow().contains(lock)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Store;

    fn store() -> Store {
        Store::new(Db::private().unwrap(), None)
    }

    #[test]
    #[should_panic = "Index is taken after Traffic"]
    fn a_lock_that_is_out_of_order_is_caught_on_sqlite_too() {
        _ = store().write_shared(|tx| tx.lock(Lock::Traffic).and_then(|()| tx.lock(Lock::Index)));
    }

    #[test]
    fn a_lock_is_forgotten_with_its_transaction_or_its_savepoint() {
        let store = store();
        store.write_shared(|tx| tx.lock(Lock::Traffic)).unwrap();
        let after_a_rehearsal = |tx: &crate::Tx| {
            tx.rehearse(|| tx.lock(Lock::Traffic))?;
            tx.lock(Lock::Index)
        };
        store.write_shared(after_a_rehearsal).unwrap();
    }

    #[test]
    fn mailboxes_are_locked_in_order_even_if_more_turn_up_meanwhile() {
        let mut ids = [MailboxId::mint(), MailboxId::mint()];
        ids.sort();
        let was_asked = std::cell::Cell::new(false);
        let find = || Ok(if was_asked.replace(true) { ids.to_vec() } else { vec![ids[1]] });
        let held = store().write_shared(|tx| tx.lock_mailboxes(find).map(|()| tx.locks.borrow().clone()));
        assert_eq!(held.unwrap(), ids.map(Lock::Mailbox));
    }

    #[test]
    fn a_shared_write_cannot_nest_an_exclusive_one() {
        let store = store();
        assert!(store.write_shared(|_| store.write(|_| Ok(()))).is_err());
        assert!(store.write(|_| store.write_shared(|_| store.write(|_| Ok(())))).is_ok());
    }
}
