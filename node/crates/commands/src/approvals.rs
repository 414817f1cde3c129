//! Handlers for a run's requests for approval.

use crate::{caller::Caller, messages};
use butler_ast::wording::excerpt;
use contract::{
    ApprovalState, CaseState, Folder, Relation,
    request::{ApprovalList, ApprovalShow, MessageShow},
    response::{Approval, ApprovalDetail, Page, parts},
};
use mailda_base::error::{Result, conflict, no_such};
use mailda_cases::{Case, mail::messages as mail, notes};
use mailda_directory::{grants, mailboxes::Mailbox};
use mailda_engine::runs;
use mailda_services::{approvals, approvals::Request};
use mailda_store::Paging;
use runtime_ids::ApprovalId;

/// A request's values come from the mail.
const SEE_APPROVALS: &[Relation] = &[Relation::ApprovalDecide, Relation::ContentRead];

fn visible(caller: &Caller, id: ApprovalId) -> Result<Request> {
    let scope = caller.scope(SEE_APPROVALS, None)?;
    Request::find(caller, id.as_str())?
        .filter(|request| scope.contains(&request.mailbox_id))
        .ok_or_else(|| no_such("approval", id))
}

pub(crate) fn list(caller: &Caller, request: ApprovalList) -> Result<Page<Approval>> {
    let scope = caller.scope(SEE_APPROVALS, request.mailbox.as_deref())?;
    let paging = Paging::new(request.limit, request.after)?;
    let states = if request.all { ApprovalState::ALL } else { &[ApprovalState::Pending] };
    let found = approvals::newest(caller, &scope, states, request.butler.as_deref(), &paging)?;
    let shown = found.into_iter().map(|request| request.shown(caller)).collect::<Result<_>>()?;
    Ok(paging.page(shown, |approval| approval.id))
}

pub(crate) fn show(caller: &Caller, request: ApprovalShow) -> Result<ApprovalDetail> {
    let request = visible(caller, request.id)?;
    let readable = request.message_id.map_or(Ok(None), |id| messages::readable(caller, id))?;
    let message = readable.map(|message| messages::show(caller, MessageShow::new(message.id))).transpose()?;
    let asked_by = asker(caller, &request)?;
    let warnings = if request.state == ApprovalState::Pending { warnings(caller, &request)? } else { Vec::new() };
    Ok(parts::ApprovalDetail { approval: request.shown(caller)?, asked_by, warnings, message }.into())
}

/// A call that is in doubt needs only a person's eye, and any member's will do.
fn asker(caller: &Caller, request: &Request) -> Result<Option<String>> {
    if request.is_for_a_call { Ok(None) } else { runs::starter(caller, request.run_id) }
}

/// What the request's own values do not show. Only a reader of the mailbox is given anyone's words.
fn warnings(caller: &Caller, request: &Request) -> Result<Vec<String>> {
    let case = Case::get(caller, request.case_id)?;
    let may_read = caller.relations(case.mailbox_id)?.allows(Relation::ContentRead);
    let quoted = |text: &str| match may_read {
        true => format!(": “{}”", excerpt(&Vec::from_iter(text.split_whitespace()).join(" "))),
        false => ".".into(),
    };
    let mut warnings = Vec::new();
    if case.folder == Folder::Quarantine {
        warnings.push("Its case is marked as spam, so it cannot be approved.".into());
    } else if case.state == CaseState::Closed {
        warnings.push("Its case is closed.".into());
    }
    if let Some(later) = case.last_message_id.filter(|last| Some(*last) != request.message_id) {
        let (text, _) = mail::Message::get(caller, later)?.read(caller, |_, _, parts| mail::text(parts, None))?;
        warnings.push(format!("They have written again since{}", quoted(&text)));
    }
    let notes = notes::newest(caller, case.id)?;
    if let Some(note) = notes.iter().rfind(|note| mailda_directory::names_a_user(&note.author)) {
        warnings.push(format!("{} has left a note on its case{}", note.author, quoted(&note.text)));
    }
    for other in request.duplicates(caller)? {
        let place = match other.case_id == request.case_id {
            true => "this case".into(),
            false => format!("case #{}", Case::get(caller, other.case_id)?.number.unwrap_or_default()),
        };
        warnings.push(match &other.decided_by {
            Some(approver) => format!("The same request on {place} has been approved already, by {approver}."),
            None => format!("The same request is waiting a second time, on {place}."),
        });
    }
    Ok(warnings)
}

pub(crate) fn decide(caller: &Caller, id: ApprovalId, approves: bool, reason: Option<&str>) -> Result<Approval> {
    let mut request = visible(caller, id)?;
    if !request.may_be_decided_with(&caller.relations(request.mailbox_id)?) {
        let mailbox = Mailbox::named(caller, request.mailbox_id.as_str())?;
        return Err(grants::lacks(&caller.user.email, Relation::ApprovalDecide, &mailbox.address));
    }
    request.require_in_its_team(caller, &caller.user.email)?;
    if approves && request.state == ApprovalState::Pending {
        require_approvable(caller, &request)?;
    }
    request.decide(caller, &caller.principal(), approves, reason)?;
    request.shown(caller)
}

fn require_approvable(caller: &Caller, request: &Request) -> Result {
    if asker(caller, request)?.as_ref() == Some(&caller.user.email) {
        return Err(conflict(
            "E_OWN_REQUEST",
            format!("you set off {} yourself", request.id),
            "An approval is a second person's word.",
            "Ask a colleague who holds `approval.decide`.",
        ));
    }
    if Case::get(caller, request.case_id)?.folder == Folder::Quarantine {
        return Err(conflict(
            "E_APPROVAL_STATE",
            format!("the case of {} is marked as spam", request.id),
            "Nothing is done for mail that someone has found false.",
            "Deny it, or bring the case back to the inbox first.",
        ));
    }
    Ok(())
}
