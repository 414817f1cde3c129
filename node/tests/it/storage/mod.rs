//! What a Node stores, and how it keeps, moves and erases it.

mod audit;
mod clock;
mod cut_values;
mod diagnosing;
pub(crate) mod durability;
pub(crate) mod erasing;
mod fixture_writer;
mod jobs;
mod key_file;
mod killing;
mod moving;
mod nodes;
mod old_intake_log;
mod postgres_links;
mod postgres_pooler;
mod postgres_sharing;
mod restoring;
mod retaining;
mod stored_format;
