//! Mail that arrives: reading it, threading it and filing it in its case.

mod automated;
pub(crate) mod filing;
pub(crate) mod headers;
mod html;
pub(crate) mod messages;
pub(crate) mod mime;
pub(crate) mod reading;
pub(crate) mod threads;
