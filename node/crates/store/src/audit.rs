//! The hash chain of every change to authority, versions, policies and sends. It holds no mail content.

use crate::{cells::Json, db::Db, locks::Lock, paging::Paging, stored};
use contract::response::{AuditEntry, AuditProof, Page, parts};
use mailda_base::{
    clock::Time,
    error::{Result, conflict},
};
use serde_json::Value;
use sha2::{Digest, Sha256};

const FORMAT: u32 = 1;

macro_rules! actions {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy)]
        pub enum Audited { $($variant,)* }

        impl Audited {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

actions! {
    NodeRestored = "node.restored",
    VaultRotated = "vault.rotated",
    UserAdded = "user.added",
    UserInvited = "user.invited",
    PasswordSet = "user.password_set",
    FactorSet = "user.factor_set",
    FactorRemoved = "user.factor_removed",
    RecoveryCodeUsed = "user.recovery_code_used",
    UserLinked = "user.linked",
    UserUnlinked = "user.unlinked",
    UserDisabled = "user.disabled",
    TokenCreated = "token.created",
    TokenRevoked = "token.revoked",
    MailboxAdded = "mailbox.added",
    MailboxRemoved = "mailbox.removed",
    LabelChanged = "label.changed",
    MailboxChanged = "mailbox.changed",
    MailboxConnected = "mailbox.connected",
    MailboxDisconnected = "mailbox.disconnected",
    GrantAdded = "grant.added",
    GrantRemoved = "grant.removed",
    OrgChanged = "org.changed",
    ConfigChanged = "config.changed",
    ButlerDrafted = "butler.drafted",
    ButlerDiscarded = "butler.discarded",
    ButlerPublished = "butler.published",
    ButlerPaused = "butler.paused",
    ButlerResumed = "butler.resumed",
    PolicyPublished = "policy.published",
    PolicyRetired = "policy.retired",
    DocumentPublished = "document.published",
    DocumentRetired = "document.retired",
    SecretSet = "secret.set",
    SecretRemoved = "secret.removed",
    CaseRouted = "case.routed",
    CaseErased = "case.erased",
    CaseExpired = "case.expired",
    PersonExported = "person.exported",
    CustomerChanged = "customer.changed",
    CustomersMerged = "customer.merged",
    CustomersImported = "customer.imported",
    CustomerErased = "customer.erased",
    SenderBlocked = "customer.blocked",
    SenderUnblocked = "customer.unblocked",
    CompanyChanged = "company.changed",
    CompanyRemoved = "company.removed",
    HoldAdded = "hold.added",
    HoldRemoved = "hold.removed",
    KeysDropped = "vault.keys_dropped",
    RunRetried = "run.retried",
    RunStartedLate = "run.started_late",
    ApprovalGiven = "approval.given",
    ApprovalDenied = "approval.denied",
    ServiceTried = "service.tried",
    SorterTaught = "sorter.taught",
    SorterForgot = "sorter.forgot",
    SendSealed = "send.sealed",
    SendReleased = "send.released",
    SendApproved = "send.approved",
    SendDenied = "send.denied",
    SendCancelled = "send.cancelled",
    SendResent = "send.resent",
    SendConfirmed = "send.confirmed",
    SendRetried = "send.retried",
    SendRedecided = "send.redecided",
    SendAttempted = "send.attempted",
    SendBounced = "send.bounced",
}

stored! {
    struct Link {
        seq: u64,
        format: u32,
        at: Time,
        actor: Option<String>,
        action: String,
        subject: String,
        detail: String,
    }
}

impl Link {
    fn hash(&self, previous: &str) -> Result<String> {
        let Self { seq, format, at, actor, action, subject, detail } = self;
        Ok(hex::encode(Sha256::digest(serde_json::to_vec(&(
            format, previous, seq, at, actor, action, subject, detail,
        ))?)))
    }
}

/// What a transaction will append.
pub(crate) struct Entry {
    pub(crate) at: Time,
    pub(crate) actor: Option<String>,
    pub(crate) action: Audited,
    pub(crate) subject: String,
    pub(crate) detail: Value,
}

pub(crate) fn append(db: &Db, entries: Vec<Entry>) -> Result {
    if entries.is_empty() {
        return Ok(());
    }
    db.lock(Lock::AuditChain)?;
    let (last, mut head): (u64, String) =
        db.row("SELECT seq, hash FROM audit ORDER BY seq DESC LIMIT 1", &[])?.unwrap_or_default();
    for (seq, Entry { at, actor, action, subject, detail }) in (last + 1..).zip(entries) {
        let link = Link {
            seq,
            format: FORMAT,
            at,
            actor,
            action: action.as_str().into(),
            subject,
            detail: detail.to_string(),
        };
        head = link.hash(&head)?;
        db.execute(
            "INSERT INTO audit (seq, format, at, actor, action, subject, detail, hash)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
            &[&seq, &link.format, &at, &link.actor, &link.action, &link.subject, &link.detail, &head],
        )?;
    }
    Ok(())
}

/// Each that is given must hold.
pub struct Filter<'a> {
    pub actor: Option<&'a str>,
    /// A whole action, or what comes before its dot.
    pub action: Option<&'a str>,
    pub subject: Option<&'a str>,
}

pub fn list(db: &Db, filter: &Filter, paging: &Paging) -> Result<Page<AuditEntry>> {
    let is_wanted = |action: &&str| {
        filter.action.is_none_or(|wanted| *action == wanted || action.split('.').next() == Some(wanted))
    };
    let actions = Vec::from_iter(Audited::ALL.iter().map(|action| action.as_str()).filter(is_wanted));
    let sql = format!(
        "SELECT {}, detail FROM audit WHERE seq < $1
             AND coalesce(actor, '') = coalesce($3, actor, '') AND subject = coalesce($4, subject)
             AND ($5 IS NULL OR action IN (SELECT value FROM json_each($5)))
         ORDER BY seq DESC LIMIT $2",
        Link::COLUMNS
    );
    let below = paging.number()?.unwrap_or(u64::MAX);
    let actions = filter.action.map(|_| Json(actions));
    let rows: Vec<(Link, Json<Value>)> =
        db.rows(&sql, &[&below, &paging.fetch(), &filter.actor, &filter.subject, &actions])?;
    let entry = |(Link { seq, at, actor, action, subject, .. }, Json(detail))| {
        parts::AuditEntry { seq, at: at.to_string(), actor, action, subject, detail }.into()
    };
    Ok(paging.page(rows.into_iter().map(entry).collect(), |entry: &AuditEntry| entry.seq))
}

/// Checks the newest so many links, taking the one before them on trust.
pub fn verify(db: &Db, newest: u64) -> Result<AuditProof> {
    let trusted =
        "SELECT seq, hash FROM audit WHERE seq <= (SELECT max(seq) FROM audit) - $1 ORDER BY seq DESC LIMIT 1";
    let (start, mut head): (u64, String) = db.row(trusted, &[&newest])?.unwrap_or_default();
    let mut entries = start;
    db.each(
        &format!("SELECT {}, hash FROM audit WHERE seq > $1 ORDER BY seq", Link::COLUMNS),
        &[&start],
        |(link, hash): (Link, String)| {
            entries += 1;
            if link.hash(&head)? != hash {
                return Err(conflict(
                    "E_AUDIT_CHAIN_BROKEN",
                    format!("the audit chain breaks at entry {entries}"),
                    "An entry was changed or removed after it was written.",
                    "Compare the trail with a backup's, and find out who can write to the data folder.",
                ));
            }
            head = hash;
            Ok(())
        },
    )?;
    Ok(parts::AuditProof { entries, head }.into())
}
