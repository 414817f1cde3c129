//! How a channel tells the workers of `serve` that there is something to do.

use std::thread::Thread;

/// Wakes the workers when this process has made work. Another's they find at their next look.
#[derive(Clone)]
pub(super) struct Bell {
    pub(super) runner: Thread,
    pub(super) dispatcher: Thread,
}
