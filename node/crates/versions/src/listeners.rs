//! The live version of each Butler, and the mailboxes that it listens to.

use butler_ast::v2::Event;
use mailda_base::{clock::Time, error::Result};
use mailda_directory::Principal;
use mailda_store::{Json, Snapshot, Tx, stored};
use runtime_ids::{MailboxId, VersionId};
use std::{collections::HashMap, sync::Arc};

stored! {
    pub struct Listener {
        butler: Principal = "b.id, b.name",
        paused: bool = "b.paused",
        mailbox_id: MailboxId = "v.mailbox_id",
        other_mailbox_ids: Json<Vec<MailboxId>> = "v.other_mailbox_ids",
        version_id: VersionId = "v.id",
        version: u32 = "v.version",
        /// Its events, with spaces between them. `None` for `mailda/v1`.
        trigger: Option<String> = "v.trigger_event",
        priority: i64 = "v.priority",
        publisher: Principal = "u.id, u.email",
        /// When the Butler's first version was published.
        first_published_at: Time = "(SELECT min(published_at) FROM butler_versions WHERE butler_id = b.id)",
    }
}

impl Listener {
    pub fn starts_on(&self, trigger: &str) -> bool {
        self.trigger.as_deref().unwrap_or(Event::MailReceived.as_str()).split(' ').any(|own| own == trigger)
    }
}

stored! {
    /// What is stored of a version for running it.
    pub struct StoredAst {
        id: VersionId = "v.id",
        json: String = "v.ast_json",
        sha256: String = "v.ast_sha256",
    }
}

impl StoredAst {
    pub fn read(tx: &Tx, id: VersionId) -> Result<Arc<Self>> {
        if let Some(live) = tx.snapshot::<LiveButlers>()?.asts.get(&id) {
            return Ok(live.clone());
        }
        let sql = format!("SELECT {} FROM butler_versions v WHERE v.id = $1", Self::COLUMNS);
        tx.off_the_meter(|| tx.one(&sql, &[&id])).map(Arc::new)
    }

    /// The `trigger.when` of a published version.
    pub fn when_of(tx: &Tx, butler: &str, version: u32) -> Result<String> {
        let sql = "SELECT ast_json FROM butler_versions WHERE butler_id = $1 AND version = $2";
        let Json(ast): Json<serde_json::Value> = tx.one(sql, &[&butler, &version])?;
        Ok(ast["trigger"]["when"].as_str().unwrap_or_default().into())
    }
}

#[derive(Default)]
pub struct LiveButlers {
    by_mailbox: HashMap<MailboxId, Vec<Arc<Listener>>>,
    asts: HashMap<VersionId, Arc<StoredAst>>,
}

impl Snapshot for LiveButlers {
    fn load(tx: &Tx) -> Result<Self> {
        let sql = format!(
            "SELECT {}, {} FROM butler_versions v JOIN butlers b ON b.id = v.butler_id
             JOIN users u ON u.id = v.published_by WHERE v.state = 'published' ORDER BY v.priority, b.name",
            Listener::COLUMNS,
            StoredAst::COLUMNS
        );
        let mut live = Self::default();
        tx.each(&sql, &[], |(listener, ast): (Listener, StoredAst)| {
            live.asts.insert(ast.id, Arc::new(ast));
            let listener = Arc::new(listener);
            for mailbox in listener.other_mailbox_ids.0.iter().chain([&listener.mailbox_id]) {
                live.by_mailbox.entry(*mailbox).or_default().push(listener.clone());
            }
            Ok(())
        })?;
        Ok(live)
    }
}

impl LiveButlers {
    /// The mailboxes in which a Butler starts on `trigger`.
    pub fn mailboxes_listening_for(&self, trigger: &str) -> Vec<MailboxId> {
        let listens = |listeners: &[Arc<Listener>]| listeners.iter().any(|listener| listener.starts_on(trigger));
        self.by_mailbox.iter().filter(|(_, listeners)| listens(listeners)).map(|(mailbox, _)| *mailbox).collect()
    }
}

/// The live Butlers of a mailbox, in the order that they run.
pub fn listeners(tx: &Tx, mailbox: MailboxId) -> Result<Vec<Arc<Listener>>> {
    Ok(tx.snapshot::<LiveButlers>()?.by_mailbox.get(&mailbox).cloned().unwrap_or_default())
}

/// Those that a member runs by hand.
pub fn manual(tx: &Tx, mailbox: MailboxId) -> Result<Vec<Arc<Listener>>> {
    Ok(listeners(tx, mailbox)?.into_iter().filter(|listener| listener.starts_on(Event::Manual.as_str())).collect())
}
