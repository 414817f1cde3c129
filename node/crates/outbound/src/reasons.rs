//! Why a send is in its state. `ButlerPaused` is never stored: it is true of a queued send while its Butler is paused.

pub use contract::SendReason as Reason;
