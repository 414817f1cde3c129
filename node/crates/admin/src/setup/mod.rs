//! Forms with which a team lead sets the desk up. Each writes an ordinary document, through the usual commands.

mod conditions;
mod controls;
mod desk;
mod hours;
pub(crate) mod lists;
pub(crate) mod profile;
pub(crate) mod promises;
pub(crate) mod rules;
pub(crate) mod stored;
