//! Messages from `.eml` files, mbox files, Maildirs and folders of any of them, one at a time.

use crate::{files, files::unreadable, mbox, mbox::Mbox};
use budgets::EMAIL_INBOUND_MAX_BYTES;
use mailda_base::error::Result;
use std::{
    io::{BufRead, BufReader},
    path::Path,
};

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

pub(crate) fn is_mail(path: &Path) -> bool {
    let is_in_a_maildir =
        path.parent().and_then(Path::file_name).is_some_and(|folder| folder == "cur" || folder == "new");
    is_in_a_maildir
        || has_extension(path, "eml")
        || has_extension(path, "mbox")
        || path.file_name().is_some_and(|name| name == "mbox")
}

/// Whether the file that `reader` is at the start of holds several messages.
pub(crate) fn is_mbox(path: &Path, reader: &mut impl BufRead) -> Result<bool> {
    Ok(!has_extension(path, "eml") && mbox::starts_an_mbox(reader.fill_buf().map_err(|error| unreadable(path, error))?))
}

/// Gives `visit` each message of one file, with a name for it.
pub(crate) fn each_message(path: &Path, mut visit: impl FnMut(String, Vec<u8>) -> Result) -> Result {
    let mut reader = BufReader::new(files::open(path)?);
    if !is_mbox(path, &mut reader)? {
        return visit(path.display().to_string(), files::read_bounded(reader, path, EMAIL_INBOUND_MAX_BYTES)?);
    }
    for (number, entry) in (1..).zip(Mbox::new(reader).map_err(|error| unreadable(path, error))?) {
        visit(format!("{}#{number}", path.display()), entry.map_err(|error| unreadable(path, error))?.raw)?;
    }
    Ok(())
}
