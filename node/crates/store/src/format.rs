//! The stored format, which is the number of migrations applied.

use mailda_base::error::{Result, conflict};

pub(crate) const FORMAT: u32 = 3;

/// Refuses a database from a newer release, before anything has touched it.
pub(crate) fn require_known(format: u32) -> Result {
    if format <= FORMAT {
        return Ok(());
    }
    Err(conflict(
        "E_NEWER_FORMAT",
        format!("the Node is in stored format {format}, and this release knows only up to {FORMAT}"),
        "An older release could damage what it does not understand, so it has changed nothing.",
        "Use the newer Mailda, or restore a backup made before the upgrade.",
    ))
}
