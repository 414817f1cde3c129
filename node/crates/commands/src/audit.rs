//! The handler that lists the audit trail.

use crate::caller::Caller;
use contract::{
    request::AuditList,
    response::{AuditEntry, Page},
};
use mailda_base::error::Result;
use mailda_store::{Paging, audit};

pub(crate) fn list_audit(caller: &Caller, request: AuditList) -> Result<Page<AuditEntry>> {
    let AuditList { actor, action, subject, limit, after, .. } = request;
    let filter = audit::Filter { actor: actor.as_deref(), action: action.as_deref(), subject: subject.as_deref() };
    audit::list(caller, &filter, &Paging::new(limit, after)?)
}
