//! The memory that messages and bodies share while they arrive. When it runs out, the upload that has been quiet
//! longest gives up its part, so that stalled clients cannot starve one that is sending.

use budgets::Budget;
use parking_lot::Mutex;
use std::{collections::HashMap, sync::Arc};

#[derive(Clone)]
pub struct Uploads {
    ledger: Arc<Mutex<Ledger>>,
    /// An upload keeps this much to itself, and moves it into the shared memory a piece at a time.
    piece_bytes: usize,
}

#[derive(Default)]
struct Ledger {
    free_bytes: usize,
    /// Counts up, to name uploads and to order their progress.
    turn: u64,
    arriving: HashMap<u64, Arriving>,
}

#[derive(Default)]
struct Arriving {
    bytes: Vec<u8>,
    last_turn: u64,
}

/// The upload lost its memory to another, or there was none to take.
#[derive(Debug, PartialEq)]
pub struct NoMemory;

pub struct Upload {
    uploads: Uploads,
    /// Its key in the ledger, once it has a piece there.
    id: Option<u64>,
    piece: Vec<u8>,
}

/// The memory of a whole upload. It cannot be taken, and is given back when this is dropped.
pub struct Share {
    ledger: Arc<Mutex<Ledger>>,
    bytes: usize,
}

impl Uploads {
    pub fn new(shared: Budget, unmetered: Budget) -> Self {
        let ledger = Ledger { free_bytes: shared.size(), ..Ledger::default() };
        Self { ledger: Arc::new(Mutex::new(ledger)), piece_bytes: unmetered.size() }
    }

    pub fn begin(&self) -> Upload {
        Upload { uploads: self.clone(), id: None, piece: Vec::new() }
    }
}

impl Ledger {
    fn release(&mut self, id: u64) {
        self.free_bytes += self.arriving.remove(&id).map_or(0, |upload| upload.bytes.len());
    }

    fn append(&mut self, id: &mut Option<u64>, piece: &[u8]) -> Result<(), NoMemory> {
        self.turn += 1;
        let id = *id.get_or_insert_with(|| {
            self.arriving.insert(self.turn, Arriving::default());
            self.turn
        });
        self.arriving.get_mut(&id).ok_or(NoMemory)?.last_turn = self.turn;
        while self.free_bytes < piece.len() {
            let (&quietest, _) = self.arriving.iter().min_by_key(|(_, upload)| upload.last_turn).ok_or(NoMemory)?;
            self.release(quietest);
        }
        self.arriving.get_mut(&id).ok_or(NoMemory)?.bytes.extend(piece);
        self.free_bytes -= piece.len();
        Ok(())
    }
}

impl Upload {
    pub fn push(&mut self, bytes: &[u8]) -> Result<(), NoMemory> {
        for part in bytes.chunks(self.uploads.piece_bytes) {
            if self.piece.len() + part.len() > self.uploads.piece_bytes {
                self.uploads.ledger.lock().append(&mut self.id, &self.piece)?;
                self.piece.clear();
            }
            self.piece.extend(part);
        }
        Ok(())
    }

    /// The bytes, and their share if they needed one.
    pub fn finish(mut self) -> Result<(Vec<u8>, Option<Share>), NoMemory> {
        let Some(id) = self.id else { return Ok((std::mem::take(&mut self.piece), None)) };
        let mut bytes = self.uploads.ledger.lock().arriving.remove(&id).ok_or(NoMemory)?.bytes;
        let share = Share { ledger: self.uploads.ledger.clone(), bytes: bytes.len() };
        bytes.extend(&self.piece);
        Ok((bytes, Some(share)))
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            self.uploads.ledger.lock().release(id);
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.ledger.lock().free_bytes += self.bytes;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent(uploads: &Uploads, bytes: &[u8]) -> Result<Upload, NoMemory> {
        let mut upload = uploads.begin();
        upload.push(bytes).map(|()| upload)
    }

    #[test]
    fn the_quietest_upload_gives_way_and_a_whole_one_never_does() -> Result<(), NoMemory> {
        let ledger = Arc::new(Mutex::new(Ledger { free_bytes: 8, ..Ledger::default() }));
        let uploads = Uploads { ledger: ledger.clone(), piece_bytes: 2 };
        let mut steady = sent(&uploads, b"abcd")?;
        let stalled = sent(&uploads, b"stalls")?;
        steady.push(b"ef")?;
        let newest = sent(&uploads, b"newest")?;
        assert!(stalled.finish().is_err());
        let whole = [steady.finish()?, newest.finish()?];
        assert_eq!([&whole[0].0, &whole[1].0], [b"abcdef", b"newest"]);

        assert!(sent(&uploads, b"abc").is_err());
        assert_eq!(sent(&uploads, b"ab")?.finish()?.0, b"ab");
        drop(whole);
        drop(sent(&uploads, b"given up")?);
        assert_eq!(ledger.lock().free_bytes, 8);
        Ok(())
    }
}
