//! Runs commands for the listeners.

use mailda_base::error::{Error, Result};
use mailda_commands::Node;
use parking_lot::Mutex;
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};
use tokio::sync::Semaphore;

/// The handles that commands run on, off the thread that does the sockets.
pub struct Pool {
    idle: Mutex<Vec<Node>>,
    turns: Arc<Semaphore>,
}

impl Pool {
    pub fn new(node: &Node, workers: usize) -> Result<Arc<Self>> {
        let idle = (0..workers).map(|_| node.try_clone()).collect::<Result<_>>()?;
        Ok(Arc::new(Self { idle: Mutex::new(idle), turns: Arc::new(Semaphore::new(workers)) }))
    }

    pub async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Node) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let broke = || Error::failed("running the command", "it ended unexpectedly");
        let pool = self.clone();
        let turn = self.turns.clone().acquire_owned().await.map_err(|_| broke())?;
        let task = tokio::task::spawn_blocking(move || {
            let node = pool.idle.lock().pop()?;
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&node))).ok();
            pool.idle.lock().push(node);
            drop(turn);
            outcome
        });
        task.await.ok().flatten().ok_or_else(broke)?
    }
}
