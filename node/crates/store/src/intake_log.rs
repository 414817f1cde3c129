//! Mail that has been accepted, and whose transaction has not committed yet.
//!
//! A commit writes a page of each table and index that it has touched, some fifty for one message. So in a burst, a
//! message is filed, appended here and synced, and many share the commit. If that never comes, they are filed again.
//!
//! A record is its number, its length and its ciphertext. The database counts the records that it has, and each
//! transaction writes from the start of the file. So the log is ahead if its first number is that count plus one. Only
//! the holder of SQLite's write lock changes the file.

use crate::{db::Db, vault::Vault};
use budgets::{STORE_INTAKE_LOG_BYTES, STORE_INTAKE_LOG_MIN_FREE_BYTES};
use mailda_base::error::{Advice, Error, Result};
use std::{
    fs::{self, File},
    io::{
        self,
        ErrorKind::{NotFound, UnexpectedEof},
        Read,
    },
    os::unix::fs::{FileExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

/// The log, in the hands of one transaction, which must commit with a sync.
pub struct IntakeLog<'a> {
    db: &'a Db,
    vault: &'a Vault,
    path: PathBuf,
    file: File,
    end: u64,
    next_number: u64,
}

impl<'a> IntakeLog<'a> {
    /// `None` if the database is no file, or its disk is so full that the commit might fail.
    pub fn begin(db: &'a Db, vault: &'a Vault) -> Result<Option<Self>> {
        let Some(path) = db.file().filter(|file| has_free(file, STORE_INTAKE_LOG_MIN_FREE_BYTES.value())).map(beside)
        else {
            return Ok(None);
        };
        require_all_filed(db, &path)?;
        let file = open_whole(&path).map_err(failure(&path))?;
        Ok(Some(Self { db, vault, path, file, end: 0, next_number: next_number(db)? }))
    }

    pub fn has_room_for(&self, bytes: usize) -> bool {
        self.end + bytes as u64 <= STORE_INTAKE_LOG_BYTES.value()
    }

    /// Says whether they fitted. If so they are durable, and the transaction must not commit without their mail.
    pub fn append(&mut self, records: &[Vec<u8>]) -> Result<bool> {
        let mut bytes = Vec::new();
        for (number, record) in (self.next_number..).zip(records) {
            let ciphertext = self.vault.encrypt(&binding(number), record)?;
            bytes.extend(number.to_be_bytes());
            bytes.extend((ciphertext.len() as u64).to_be_bytes());
            bytes.extend(ciphertext);
        }
        if !self.has_room_for(bytes.len()) {
            return Ok(false);
        }
        // First, since it fails if SQLite has ended the transaction, and with it the right to write here.
        count(self.db, records.len())?;
        let start = self.end;
        (self.end, self.next_number) = (start + bytes.len() as u64, self.next_number + records.len() as u64);
        self.file.write_all_at(&bytes, start).and_then(|()| self.file.sync_data()).map_err(failure(&self.path))?;
        Ok(true)
    }
}

/// Where the log of a database is.
pub fn beside(database: &Path) -> PathBuf {
    database.with_extension("db-intake")
}

/// `None` until there has been a burst.
pub(crate) fn find(db: &Db) -> Option<PathBuf> {
    db.file().map(beside).filter(|path| !matches!(path.try_exists(), Ok(false)))
}

/// Whether the log has records that the database lacks.
pub(crate) fn is_ahead(db: &Db, path: &Path) -> Result<bool> {
    let mut first = [0; size_of::<u64>()];
    match File::open(path).and_then(|mut file| file.read_exact(&mut first)) {
        Ok(()) => Ok(u64::from_be_bytes(first) == next_number(db)?),
        Err(error) if matches!(error.kind(), NotFound | UnexpectedEof) => Ok(false),
        Err(error) => Err(failure(path)(error)),
    }
}

/// In a synced write, which must then file them: the records of a transaction that never committed.
pub(crate) fn take_lost(db: &Db, vault: &Vault) -> Result<Option<Vec<Vec<u8>>>> {
    let Some(path) = find(db) else { return Ok(None) };
    if !is_ahead(db, &path)? {
        return Ok(None);
    }
    let (log, first) = (fs::read(&path).map_err(failure(&path))?, next_number(db)?);
    let (mut rest, mut records) = (&log[..], Vec::new());
    // What does not open is an older transaction's, or was cut short and so never accepted.
    while let Some((ciphertext, after)) = split_record(rest)
        && let Ok(record) = vault.decrypt(&binding(first + records.len() as u64), ciphertext)
    {
        records.push(record);
        rest = after;
    }
    // Even a first record that was cut short uses up its number.
    count(db, records.len().max(1)).map(|()| Some(records))
}

/// In a write: overwrites the copies of mail that the database has, or has erased.
pub fn wipe(db: &Db) -> Result {
    let Some(path) = find(db) else { return Ok(()) };
    require_all_filed(db, &path)?;
    File::options().write(true).open(&path).and_then(|file| fill_with_zeros(&file)).map_err(failure(&path))
}

/// Puts a copy beside `database`, which is about to be a copy of `db`.
pub fn copy_beside(db: &Db, database: &Path) -> Result {
    let (Some(path), copy) = (find(db), beside(database)) else { return Ok(()) };
    fs::copy(path, &copy).and_then(|_| File::open(&copy)?.sync_all()).map_err(failure(&copy))
}

pub(crate) fn not_filed(cause: String) -> Error {
    Error::failed("filing accepted mail from `mailda.db-intake`", cause).advising(Advice {
        why: "That mail is safe there, but until it is filed nothing shows it, and no other mail or change is taken.",
        fix: "Make room on the disk, or end what holds the database. It is then filed by itself. Do not delete that file.",
    })
}

fn has_free(file: &Path, bytes: u64) -> bool {
    rustix::fs::statvfs(file).is_ok_and(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) >= bytes)
}

fn binding(number: u64) -> String {
    format!("intake/{number}")
}

fn split_record(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.get(size_of::<u64>()..)?.split_first_chunk()?;
    rest.split_at_checked(u64::from_be_bytes(*length).try_into().ok()?)
}

fn next_number(db: &Db) -> Result<u64> {
    db.one("SELECT coalesce(max(count), 0) + 1 FROM tallies WHERE counted = 'logged'", &[])
}

fn count(db: &Db, records: usize) -> Result {
    db.execute(
        "INSERT INTO tallies (counted, name, count) VALUES ('logged', '', $1) ON CONFLICT DO UPDATE SET count = count + $1",
        &[&(records as u64)],
    )
}

fn require_all_filed(db: &Db, path: &Path) -> Result {
    match is_ahead(db, path)? {
        true => Err(Error::failed(format!("writing {}", path.display()), "it has mail that is not filed yet")),
        false => Ok(()),
    }
}

/// At its full size, so that a sync has no metadata to write.
fn open_whole(path: &Path) -> io::Result<File> {
    let file = File::options().write(true).create(true).truncate(false).mode(0o600).open(path)?;
    if file.metadata()?.len() < STORE_INTAKE_LOG_BYTES.value() {
        File::open(std::path::absolute(path)?.with_file_name("."))?.sync_all()?;
        fill_with_zeros(&file)?;
    }
    Ok(file)
}

fn fill_with_zeros(mut file: &File) -> io::Result<()> {
    let bytes = file.metadata()?.len().max(STORE_INTAKE_LOG_BYTES.value());
    io::copy(&mut io::repeat(0).take(bytes), &mut file)?;
    file.sync_all()
}

fn failure(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::failed(format!("using {}", path.display()), error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disk_has_room_for_a_byte_and_not_for_an_exabyte() {
        let file = tempfile::NamedTempFile::new().unwrap();
        assert!(has_free(file.path(), 1) && !has_free(file.path(), 1 << 60));
    }
}
