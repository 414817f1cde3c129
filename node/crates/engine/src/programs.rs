//! Compiled versions, `org` values and Sorters' weights, kept between runs. A version is reused only while its stored
//! bytes are the same.

use budgets::{ENGINE_CACHED_SOURCE_BYTES, SERVE_INLINE_WORK};
use butler_ast::Format;
use foldhash::HashMap;
use mailda_base::error::Result;
use mailda_directory::org;
use mailda_language::{program::Program, trust, value::Value};
use mailda_store::Tx;
use mailda_versions::StoredAst;
use parking_lot::Mutex;
use runtime_ids::{MailboxId, VersionId};
use std::{collections::BTreeMap, ops::Deref, sync::Arc};

#[derive(Default)]
pub struct Programs {
    compiled: Mutex<HashMap<VersionId, Arc<Compiled>>>,
    org: Mutex<Option<(u64, Value)>>,
    pub sorters: mailda_sorting::Models,
    /// `None` on a live Node.
    pub(crate) sightings: Mutex<Option<Vec<crate::turns::sightings::Sighting>>>,
}

pub(crate) struct Compiled {
    program: Program,
    /// What can be in each node's content.
    pub(crate) ingredients: BTreeMap<usize, Vec<trust::Use>>,
    pub(crate) reliances: Vec<trust::Reliance>,
    /// Those of [`COSTLY`] that it cannot read.
    pub(crate) unread: Vec<&'static str>,
}

/// The fields of `event` that are bulky or slow to work out. Only a Butler that may read one is given it.
const COSTLY: [&str; 6] = ["text", "new_text", "headers", "customer", "language", "is_thanks"];

impl Deref for Compiled {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.program
    }
}

fn is_program_of(stored: &StoredAst, program: &Program) -> bool {
    program.butler.canonical() == stored.json && program.butler.ast_sha256() == stored.sha256
}

impl Programs {
    /// `None` unless it is small and has been compiled already, since checking is too slow for a slice.
    pub(crate) fn light(&self, stored: &StoredAst) -> Option<Arc<Compiled>> {
        self.cached(stored).filter(|_| stored.json.len() <= SERVE_INLINE_WORK.size())
    }

    /// Compiles those of a mailbox's Butlers that are light, so that their turns can be taken in a batch.
    pub fn prepare(&self, tx: &Tx, mailbox: MailboxId) -> Result {
        for listener in mailda_versions::listeners(tx, mailbox)? {
            let stored = StoredAst::read(tx, listener.version_id)?;
            if stored.json.len() <= SERVE_INLINE_WORK.size() {
                self.verified(&stored);
            }
        }
        Ok(())
    }

    fn cached(&self, stored: &StoredAst) -> Option<Arc<Compiled>> {
        self.compiled.lock().get(&stored.id).filter(|program| is_program_of(stored, program)).cloned()
    }

    /// `None` unless the stored AST passes the checker and the proof of trust, and has its digest.
    pub(crate) fn verified(&self, stored: &StoredAst) -> Option<Arc<Compiled>> {
        if let Some(program) = self.cached(stored) {
            return Some(program);
        }
        let program = Program::of_published(butler_ast::host::check_either(&stored.json, Format::Json).ok()?);
        let program = (is_program_of(stored, &program) && trust::breaches(&program).is_empty()).then(|| {
            let (ingredients, reliances) = (trust::ingredients(&program), trust::reliances(&program));
            let unread = COSTLY.into_iter().filter(|name| !program.may_read(name)).collect();
            Arc::new(Compiled { ingredients, reliances, unread, program })
        })?;
        let mut compiled = self.compiled.lock();
        if compiled.values().map(|program| program.butler.canonical().len()).sum::<usize>()
            > ENGINE_CACHED_SOURCE_BYTES.size()
        {
            compiled.clear();
        }
        compiled.insert(stored.id, program.clone());
        Some(program)
    }

    pub fn org(&self, tx: &Tx, seq: u64) -> Result<Value> {
        if let Some((_, values)) = self.org.lock().as_ref().filter(|cached| cached.0 == seq) {
            return Ok(values.clone());
        }
        let values = Value::try_from(org::snapshot(tx, seq)?)?;
        *self.org.lock() = Some((seq, values.clone()));
        Ok(values)
    }
}
