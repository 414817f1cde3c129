//! Handlers for grants.

use crate::caller::Caller;
use contract::{
    RefusalKind, Relation,
    names::shell_word,
    request::*,
    response::{Grant, Page, User, parts},
};
use mailda_base::error::{Error, Result, invalid};
use mailda_cases::{assignment, events::By};
use mailda_directory::{Principal, grants, mailboxes::Mailbox, users};
use mailda_store::{Paging, audit::Audited};
use serde_json::json;

pub(crate) fn set_grant(
    caller: &Caller,
    subject: &str,
    relation: Relation,
    mailbox: Option<String>,
    granted: bool,
) -> Result<Grant> {
    let subject = Principal::named(caller, subject)?;
    let actor = &caller.user.email;
    let user = subject.is_user().then(|| users::enabled(caller, &subject.name)).transpose()?;
    let refuse = |what: &str, fix: &str| {
        Err(invalid(
            "E_BAD_GRANT",
            what,
            "Only a person manages or approves, and all but `org.admin` are held on one mailbox.",
            fix,
        ))
    };
    let (mailbox, has_changed) = match (relation, mailbox, user) {
        (Relation::OrgAdmin | Relation::ApprovalDecide, _, None) => {
            return refuse(&format!("a Butler cannot hold `{relation}`"), "Grant it to a user.");
        }
        (Relation::OrgAdmin, Some(_), _) => return refuse("`org.admin` names no mailbox", "Leave the mailbox out."),
        (Relation::OrgAdmin, None, Some(user)) => (None, set_admin(caller, &user, granted)?),
        (_, None, _) => {
            return refuse(&format!("`{relation}` needs a mailbox"), "Give its address after the relation.");
        }
        (_, Some(name), _) => {
            let mailbox = Mailbox::named(caller, &name)?;
            let has_changed = grants::set(caller, actor, &subject, relation, &mailbox, granted)?;
            if has_changed && !granted {
                mailda_documents::require_not_through_a_team(caller, &subject.name, relation, &mailbox)?;
            }
            if has_changed && !granted && relation == Relation::SendPropose {
                assignment::free_all(caller, By::person(&caller.principal()), &subject.id, Some(mailbox.id))?;
            }
            (Some(mailbox.address), has_changed)
        }
    };
    if !granted && !has_changed {
        return Err(no_such_grant(&subject.name, relation, mailbox.as_deref()));
    }
    Ok(parts::Grant { subject: subject.name, relation, mailbox, broken_promises: Vec::new() }.into())
}

/// Whether that changed anything.
fn set_admin(caller: &Caller, user: &User, granted: bool) -> Result<bool> {
    if user.admin == granted {
        return Ok(false);
    }
    users::set_admin(caller, user, granted)?;
    let action = if granted { Audited::GrantAdded } else { Audited::GrantRemoved };
    caller.audit(Some(&caller.user.email), action, &user.email, json!({"relation": Relation::OrgAdmin}))?;
    Ok(true)
}

fn no_such_grant(subject: &str, relation: Relation, mailbox: Option<&str>) -> Error {
    let place = mailbox.map(|address| format!(" on {address}")).unwrap_or_default();
    let fix = match mailbox {
        Some(_) => format!("`mailda grant list --subject {}` shows what they hold.", shell_word(subject)),
        None => "`mailda user list` shows the administrators.".into(),
    };
    let what = format!("{subject} has no grant of `{relation}`{place}");
    RefusalKind::NotFound
        .refusal("E_NO_SUCH_GRANT", what, "Nothing was removed, so they can do all that they could before.", fix)
        .into()
}

pub(crate) fn list_grants(caller: &Caller, request: GrantList) -> Result<Page<Grant>> {
    let subject = request.subject.map(|name| Principal::named(caller, &name)).transpose()?;
    let mailbox = request.mailbox.map(|name| Mailbox::named(caller, &name)).transpose()?;
    let grants = grants::list(caller, subject.as_ref().map(|subject| &*subject.id), mailbox.map(|mailbox| mailbox.id))?;
    Paging::new(request.limit, request.after)?.slice(grants)
}
