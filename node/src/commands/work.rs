//! Whatever has come due: runs, timers, expiry, sends and notices. Each step is an index probe, and never a scan.

use super::Node;
use crate::{
    directory::settings::{self, Settings},
    engine::{
        drive::{Effort, drive},
        runs,
    },
    error::{Error, Result},
    outbound::{
        digests,
        dispatch::{self, Dispatched},
        sweep,
    },
};
use contract::response::{Worked, parts};

/// What has been done so far, and whether to go on.
pub(crate) struct Pass<'a> {
    done: parts::Worked,
    should_stop: &'a dyn Fn() -> bool,
}

impl<'a> Pass<'a> {
    pub(crate) fn new(should_stop: &'a dyn Fn() -> bool) -> Self {
        Self { done: parts::Worked { runs: 0, sends_attempted: 0, sends_swept: 0, digests: 0 }, should_stop }
    }
}

impl Node {
    /// Does everything that is due, and returns. Call it every minute or so, unless `mailda serve` is running.
    pub fn work(&self) -> Result<Worked, Error> {
        self.note_relay()?;
        let mut pass = Pass::new(&|| false);
        loop {
            self.work_runs(&mut pass)?;
            // Freeing a send from a breaker lets its run go on.
            let swept = pass.done.sends_swept;
            self.work_sends(&mut pass)?;
            if pass.done.sends_swept == swept {
                return Ok(pass.done.into());
            }
        }
    }

    pub(crate) fn can_send(&self) -> bool {
        self.transport.is_some()
    }

    /// Lets `status` and `doctor`, in another process, say why mail is not leaving.
    pub(crate) fn note_relay(&self) -> Result {
        let has_relay = self.can_send();
        if self.store.read(Settings::load)?.has_relay() == has_relay {
            Ok(())
        } else {
            self.store.write(|tx| settings::note_relay(tx, has_relay))
        }
    }

    pub(crate) fn work_runs(&self, pass: &mut Pass) -> Result {
        self.store.vault.refresh(&self.store.db)?;
        while !(pass.should_stop)() {
            let (swept, opened) = (sweep::overdue(&self.store)?, runs::open_gates(&self.store)?);
            pass.done.sends_swept += swept;
            if (swept, opened, self.drive_due(pass)?) == (0, 0, 0) {
                break;
            }
        }
        Ok(())
    }

    /// Takes a batch of due runs further, and says how many there were.
    pub(super) fn drive_due(&self, pass: &mut Pass) -> Result<usize> {
        let due = self.store.read(|tx| runs::due(tx, tx.now))?;
        for (run, _) in due.iter().take_while(|_| !(pass.should_stop)()) {
            drive(&self.store, &self.programs, *run, Effort::Whole)?;
            pass.done.runs += 1;
        }
        Ok(due.len())
    }

    pub(crate) fn work_sends(&self, pass: &mut Pass) -> Result {
        pass.done.sends_swept += sweep::free_from_breakers(&self.store)?;
        let Some(transport) = &self.transport else { return Ok(()) };
        while !(pass.should_stop)() {
            match dispatch::next(&self.store, transport)? {
                Dispatched::NothingDue => break,
                dispatched => pass.done.sends_attempted += u64::from(dispatched == Dispatched::Attempted),
            }
        }
        while !(pass.should_stop)()
            && let Some(was_offered) = digests::next(&self.store, transport)?
        {
            pass.done.digests += u64::from(was_offered);
        }
        Ok(())
    }
}
