//! Compiled versions and `org` values, kept between runs. A version is reused only while its stored bytes are the same.

use budgets::{ENGINE_CACHED_SOURCE_BYTES, SERVE_INLINE_WORK};
use butler_ast::Format;
use foldhash::HashMap;
use mailda_base::error::Result;
use mailda_directory::org;
use mailda_language::{program::Program, trust, value::Value};
use mailda_store::Tx;
use parking_lot::Mutex;
use runtime_ids::VersionId;
use std::{collections::BTreeSet, ops::Deref, sync::Arc};

#[derive(Default)]
pub struct Programs {
    compiled: Mutex<HashMap<VersionId, Arc<Compiled>>>,
    org: Mutex<Option<(u64, Value)>>,
}

pub(crate) struct Compiled {
    program: Program,
    /// The nodes whose content may hold a model's words.
    pub(crate) with_model_text: BTreeSet<usize>,
}

impl Deref for Compiled {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.program
    }
}

/// What is stored of a version.
pub(crate) struct StoredAst {
    id: VersionId,
    json: String,
    sha256: String,
}

impl StoredAst {
    pub(crate) fn read(tx: &Tx, id: VersionId) -> Result<Self> {
        let (json, sha256) = tx.steady_one("SELECT ast_json, ast_sha256 FROM butler_versions WHERE id = $1", &[&id])?;
        Ok(Self { id, json, sha256 })
    }

    fn is(&self, program: &Program) -> bool {
        program.butler.canonical() == self.json && program.butler.ast_sha256() == self.sha256
    }
}

impl Programs {
    /// `None` unless it is small and has been compiled already, since checking is too slow for a slice.
    pub(crate) fn light(&self, stored: &StoredAst) -> Option<Arc<Compiled>> {
        self.cached(stored).filter(|_| stored.json.len() <= SERVE_INLINE_WORK.size())
    }

    /// Compiles each live version that is light, so that the first mail's runs need not go to a worker.
    pub fn prepare_light(&self, tx: &Tx) -> Result {
        let sql = "SELECT id FROM butler_versions WHERE state = 'published' AND length(ast_json) <= $1";
        for id in tx.rows(sql, &[&SERVE_INLINE_WORK.value()])? {
            self.verified(&StoredAst::read(tx, id)?);
        }
        Ok(())
    }

    fn cached(&self, stored: &StoredAst) -> Option<Arc<Compiled>> {
        self.compiled.lock().get(&stored.id).filter(|program| stored.is(program)).cloned()
    }

    /// `None` unless the stored AST passes the checker and the proof of trust, and has its digest.
    pub(crate) fn verified(&self, stored: &StoredAst) -> Option<Arc<Compiled>> {
        if let Some(program) = self.cached(stored) {
            return Some(program);
        }
        let program = Program::of_published(butler_ast::host::check_either(&stored.json, Format::Json).ok()?);
        let program = (stored.is(&program) && trust::breaches(&program).is_empty())
            .then(|| Arc::new(Compiled { with_model_text: trust::with_model_text(&program), program }))?;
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
