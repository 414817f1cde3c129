//! Trying a Butler where it can do no harm: on given mail, on a test file's story, or on a mailbox's past.

pub mod backtest;
pub mod cast;
pub mod outcomes;
pub mod sandbox;
pub(crate) mod script;
pub mod test_files;
