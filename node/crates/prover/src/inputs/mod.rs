//! What a desk does not decide: the mail, the time, the state that a case is in, and what services answer. Each is made
//! of variables with fixed names, so asking twice gives the same ones.

pub(crate) mod answers;
pub(crate) mod case;
pub(crate) mod clock;
pub(crate) mod customer;
pub(crate) mod message;
mod senders;
pub(crate) mod setting;
