//! A user's file, as text.

use crate::error::{Error, invalid};
use budgets::Budget;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::{
    cell::Cell,
    fmt::Display,
    io::{self, Read, Seek},
};

/// It is read more than once.
pub trait Input: Read + Seek {}

impl<T: Read + Seek> Input for T {}

pub fn unreadable(name: &str, cause: impl Display, fix: &str) -> Error {
    invalid("E_FILE_UNREADABLE", format!("{name} cannot be read: {cause}"), "Nothing more of it was used.", fix)
}

/// From its start, in UTF-8. A byte order mark overrules `encoding`.
pub fn text<'a>(input: &'a mut dyn Input, encoding: &'static Encoding) -> io::Result<impl Read + 'a> {
    input.rewind()?;
    Ok(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_override(true).build(input))
}

/// Fails once one record has taken more than a limit. Its reader sets `taken` to 0 after each record.
pub struct Bounded<'a, R> {
    pub reader: R,
    pub limit: Budget,
    pub taken: &'a Cell<usize>,
}

impl<R: Read> Read for Bounded<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.taken.get() > self.limit.size() {
            return Err(io::Error::other(format!("one record is longer than {}", self.limit)));
        }
        let count = self.reader.read(buffer)?;
        self.taken.set(self.taken.get() + count);
        Ok(count)
    }
}
