//! The two ways that a Node says no: a refusal, which the caller can mend, and a failure of the host.

use butler_ast::wording::quote;
use contract::{Refusal, RefusalKind};
use std::fmt;

pub type Result<T = (), E = Error> = std::result::Result<T, E>;
type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why a Node did not do what was asked. The command changed nothing, unless the connection to
/// PostgreSQL was lost during its commit.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request was understood and refused.
    #[error(transparent)]
    Refused(Box<Refusal>),
    /// The store or the file system failed. The same request may succeed later.
    #[error(transparent)]
    Failed(Failure),
}

/// A failure of the host, with its cause.
#[derive(Debug, thiserror::Error)]
#[error("{doing}: {cause}")]
pub struct Failure {
    doing: String,
    #[source]
    cause: Cause,
    is_damage: bool,
    advice: Advice,
}

/// The why and the fix of a failure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Advice {
    pub why: &'static str,
    pub fix: &'static str,
}

const USUAL_ADVICE: Advice = Advice {
    why: "The Node could not use its store or a file, and changed nothing.",
    fix: "Check the disk's space and permissions, and what else holds the database. Then try again.",
};

impl Error {
    #[doc(hidden)]
    pub fn failed(doing: impl Into<String>, cause: impl Into<Cause>) -> Self {
        Self::Failed(Failure { doing: doing.into(), cause: cause.into(), is_damage: false, advice: USUAL_ADVICE })
    }

    /// Stored bytes that are not what was written, which no retry will mend.
    #[doc(hidden)]
    pub fn damaged(what: impl fmt::Display, cause: impl Into<Cause>) -> Self {
        Self::Failed(Failure {
            doing: format!("reading {what}"),
            cause: cause.into(),
            is_damage: true,
            advice: USUAL_ADVICE,
        })
    }

    #[doc(hidden)]
    pub fn advising(self, advice: Advice) -> Self {
        match self {
            Self::Failed(failure) => Self::Failed(Failure { advice, ..failure }),
            refused => refused,
        }
    }

    /// Whether this process lacks the Node's key.
    #[doc(hidden)]
    pub fn is_key_fault(&self) -> bool {
        matches!(self, Self::Refused(refusal) if refusal.code.starts_with("E_VAULT_KEY_"))
    }

    #[doc(hidden)]
    pub fn is_damage(&self) -> bool {
        matches!(self, Self::Failed(failure) if failure.is_damage)
    }

    /// Whether the same work could succeed later, with nothing mended but the host or its key file.
    #[doc(hidden)]
    pub fn may_pass(&self) -> bool {
        self.is_key_fault() || matches!(self, Self::Failed(failure) if !failure.is_damage)
    }

    /// Its findings, or else itself as one.
    #[doc(hidden)]
    pub fn into_findings(self) -> Vec<butler_ast::Finding> {
        let Refusal { code, what, why, fix, findings, .. } = self.into_refusal();
        if findings.is_empty() { vec![butler_ast::Finding::new(&code, what, why, fix)] } else { findings }
    }

    /// The error as code, what, why and fix. A failure has the code `E_HOST_FAILURE`.
    pub fn into_refusal(self) -> Refusal {
        match self {
            Self::Refused(refusal) => *refusal,
            Self::Failed(failure) => RefusalKind::Conflict.refusal(
                "E_HOST_FAILURE",
                failure.to_string(),
                failure.advice.why,
                failure.advice.fix,
            ),
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(Box::new(refusal))
    }
}

impl From<Vec<butler_ast::Finding>> for Error {
    fn from(findings: Vec<butler_ast::Finding>) -> Self {
        Refusal::from(findings).into()
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::damaged("stored JSON", error)
    }
}

pub fn invalid(code: &str, what: impl Into<String>, why: &str, fix: impl Into<String>) -> Error {
    RefusalKind::Invalid.refusal(code, what, why, fix).into()
}

pub fn conflict(code: &str, what: impl Into<String>, why: &str, fix: impl Into<String>) -> Error {
    RefusalKind::Conflict.refusal(code, what, why, fix).into()
}

pub fn forbidden(code: &str, what: impl Into<String>, why: &str, fix: impl Into<String>) -> Error {
    RefusalKind::Forbidden.refusal(code, what, why, fix).into()
}

/// Refuses to erase `count` cases or messages unless the caller has agreed to as many. The agreement is a count, so
/// that a script which once agreed to a little has not agreed to everything.
pub fn require_agreement_to_erase(count: u64, agreed: Option<u32>, what: impl FnOnce() -> String, why: &str) -> Result {
    let count = u32::try_from(count).unwrap_or(u32::MAX);
    if count <= agreed.unwrap_or(0) {
        return Ok(());
    }
    let fix = format!("Check the days under `retention`. If you mean it, add `--erase {count}`.");
    let mut refusal = RefusalKind::Conflict.refusal("E_WOULD_ERASE", what(), why, fix);
    refusal.erase = count.try_into().ok();
    Err(refusal.into())
}

/// `E_NO_SUCH_NOUN`, which is also what a reader gets for what they may not see.
pub fn no_such(noun: &str, name: impl fmt::Display) -> Error {
    let command = match noun {
        "parent" => "message list".into(),
        "attachment" => "message show ID".into(),
        "conversation" => "case list".into(),
        _ => format!("{} list", noun.to_lowercase()),
    };
    let refusal = RefusalKind::NotFound.refusal(
        &format!("E_NO_SUCH_{}", noun.to_uppercase()),
        format!("there is no {noun} {}", quote(&name.to_string())),
        "It does not exist, or no grant lets the caller see it.",
        format!("`mailda {command}` shows what there is."),
    );
    refusal.into()
}

/// Stands between the lines of an example in a refusal's `why`, which is one line.
pub const LINE_BREAK: &str = " · ";
