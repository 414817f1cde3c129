//! Trying a Butler where it can do no harm: on given mail, on a test file's story, or on a mailbox's past.

pub(crate) mod backtest;
pub(crate) mod cast;
pub(crate) mod outcomes;
pub(crate) mod sandbox;
pub(crate) mod script;
pub(crate) mod test_files;
