//! Handlers for sends and their policies.

use crate::{caller::Caller, cases, cases::was_routed_to_caller, messages, templates};
use base64::{Engine, engine::general_purpose::STANDARD};
use budgets::LIST_MAX_ITEMS;
use contract::{
    Refusal, Relation, SendState,
    request::{SendExport, *},
    response::{Export, *},
};
use mailda_base::error::{Result, conflict, invalid, no_such};
use mailda_cases::notes;
use mailda_directory::{Principal, grants, mailboxes::Mailbox, settings, settings::Settings};
use mailda_engine::runs::Run;
use mailda_outbound::{
    actions, compose, compose::Author, explain, gates, newcomers, policies, sends, sends::Sealed, warnings,
};
use mailda_store::{Lock, Paging, Tx};
use runtime_ids::SendId;

/// Nobody can release or approve what they cannot read.
pub(crate) const SEE_SENDS: &[Relation] = &[Relation::ContentRead, Relation::SendPropose, Relation::ApprovalDecide];

pub(crate) fn visible(caller: &Caller, id: SendId, needs: Option<Relation>) -> Result<Sealed> {
    let send = Sealed::get(caller, id)?;
    let held = caller.relations(send.draft.mailbox_id)?;
    match needs {
        _ if !SEE_SENDS.iter().any(|relation| held.allows(*relation))
            && !was_routed_to_caller(caller, send.case_id, id.as_str())? =>
        {
            Err(no_such("send", id))
        }
        Some(_) if Mailbox::named(caller, send.draft.mailbox_id.as_str())?.is_removed() => Err(conflict(
            "E_SEND_STATE",
            format!("the mailbox of {id} has been removed"),
            "Nothing can be sent from it.",
            "Write a new reply on the case.",
        )),
        Some(relation) if !held.allows(relation) => Err(grants::lacks(&caller.user.email, relation, &send.mailbox)),
        Some(_) => caller.sign(send.case_id).map(|()| send),
        None => Ok(send),
    }
}

pub(crate) fn list(caller: &Caller, request: SendList) -> Result<Page<SendSummary>> {
    let scope = caller.scope(SEE_SENDS, request.mailbox.as_deref())?;
    let paging = Paging::new(request.limit, request.after)?;
    let butler = request.butler.map(|name| mailda_versions::butler(caller, &name)).transpose()?;
    let states = request.state.as_ref().map_or(SendState::ALL, std::slice::from_ref);
    let sends = sends::newest(caller, &scope, states, butler.as_ref().map(|butler| butler.id.as_str()), &paging)?;
    let listed = sends.iter().map(|send| warnings::listed(caller, send)).collect::<Result<_>>()?;
    Ok(paging.page(listed, |send| send.id))
}

pub(crate) fn show(caller: &Caller, request: SendShow) -> Result<SendDetail> {
    detail(caller, visible(caller, request.id, None)?, request.time_zone.as_deref())
}

pub(crate) fn detail(caller: &Caller, send: Sealed, time_zone: Option<&str>) -> Result<SendDetail> {
    let version = send.draft.run_id.map(|run| Run::get(caller, run)).transpose()?.map(|run| run.version);
    let zone = match time_zone {
        Some(name) => settings::time_zone_named(name)?,
        None => Settings::load(caller)?.time_zone(),
    };
    explain::detail(caller, send, version, &caller.user.email, zone)
}

pub(crate) fn newcomers(caller: &Caller, request: SendNewcomers) -> Result<Newcomers> {
    let (case, _) = cases::visible(caller, request.case_id, Some(Relation::ContentRead))?;
    match messages::readable(caller, request.message_id)? {
        Some(message) if message.is_in(caller, case.id)? => {
            let found = newcomers::Newcomers::of(caller, &case, &message, None)?;
            Ok(parts::Newcomers { addresses: found.addresses, looks_forged: found.looks_forged }.into())
        }
        _ => Err(no_such("message", request.message_id)),
    }
}

pub(crate) fn export(caller: &Caller, request: SendExport) -> Result<Export> {
    let send = visible(caller, request.id, None)?;
    let (filename, content_type, content) = match request.attachment {
        None => (format!("{}.eml", send.id), "message/rfc822".into(), send.bytes(caller)?),
        Some(number) => send.attachment(caller, number)?.ok_or_else(|| no_such("attachment", number))?,
    };
    Ok(parts::Export { filename, content_type, content_base64: STANDARD.encode(content) }.into())
}

fn act(
    caller: &Caller,
    ids: Vec<SendId>,
    needs: Relation,
    action: impl Fn(&Tx, &Principal, &mut Sealed) -> Result,
) -> Result<Sends> {
    if ids.is_empty() {
        return Err(invalid(
            "E_BAD_REQUEST",
            "no send was named",
            "There is nothing to act on.",
            "Choose at least one.",
        ));
    }
    if ids.len() > LIST_MAX_ITEMS.size() {
        return Err(Refusal::over_budget(
            LIST_MAX_ITEMS,
            format!("{} sends were named", ids.len()),
            "Take them a page at a time.",
        )
        .into());
    }
    sends::lock(caller, &ids)?;
    let mut items: Vec<SendSummary> = Vec::new();
    for id in ids {
        if items.iter().all(|done| done.id != id) {
            let mut send = visible(caller, id, Some(needs))?;
            action(caller, &caller.principal(), &mut send)?;
            items.push(warnings::summary_for(caller, &send, &caller.user.email)?);
        }
    }
    Ok(parts::Sends { items }.into())
}

pub(crate) fn reason(given: &Option<String>) -> Result<Option<&str>> {
    let reason = given.as_deref().map(str::trim).filter(|reason| !reason.is_empty());
    reason.map_or(Ok(()), notes::require_short).map(|()| reason)
}

fn author<'a>(caller: &'a Caller, user: &'a Principal) -> Author<'a> {
    Author { user, is_an_agent: caller.is_an_agent(), signs_as: caller.as_writer() }
}

pub(crate) fn edit(caller: &Caller, request: SendEdit) -> Result<SendSummary> {
    sends::lock(caller, &[request.id])?;
    let old = visible(caller, request.id, Some(Relation::SendPropose))?;
    let new = compose::edit(caller, author(caller, &caller.principal()), old, request)?;
    warnings::summary_for(caller, &new, &caller.user.email)
}

pub(crate) fn release(caller: &Caller, request: SendRelease) -> Result<Sends> {
    act(caller, request.ids, Relation::SendPropose, if request.now { actions::release_now } else { actions::release })
}

pub(crate) fn cancel(caller: &Caller, request: SendCancel) -> Result<Sends> {
    let reason = reason(&request.reason)?;
    act(caller, request.ids, Relation::SendPropose, |tx, user, send| actions::cancel(tx, caller.by(user), send, reason))
}

pub(crate) fn approve(caller: &Caller, request: SendApprove) -> Result<Sends> {
    act(caller, request.ids, Relation::ApprovalDecide, actions::approve)
}

pub(crate) fn deny(caller: &Caller, request: SendDeny) -> Result<Sends> {
    let reason = reason(&request.reason)?;
    act(caller, request.ids, Relation::ApprovalDecide, |tx, user, send| actions::deny(tx, user, send, reason))
}

pub(crate) fn retry(caller: &Caller, request: SendRetry) -> Result<Sends> {
    act(caller, request.ids, Relation::SendPropose, actions::retry)
}

pub(crate) fn confirm(caller: &Caller, request: SendConfirm) -> Result<Sends> {
    act(caller, request.ids, Relation::SendPropose, actions::confirm)
}

pub(crate) fn resend(caller: &Caller, request: SendResend) -> Result<SendSummary> {
    sends::lock(caller, &[request.id])?;
    let mut send = visible(caller, request.id, Some(Relation::SendPropose))?;
    actions::resend(caller, &caller.principal(), &mut send, &request.reason)?;
    send.summary(caller)
}

pub(crate) fn publish_policy(caller: &Caller, request: PolicyPublish) -> Result<Policy> {
    let policy = policies::publish(
        caller,
        &caller.user,
        &request.source,
        request.source_format.unwrap_or(butler_ast::Format::Yaml),
    )?;
    gates::drop_needless_approvals(caller).map(|()| policy.into())
}

pub(crate) fn retire_policy(caller: &Caller, request: PolicyRetire) -> Result<Policy> {
    let policy = policies::retire(caller, &caller.user.email, &request.name)?;
    gates::drop_needless_approvals(caller).map(|()| policy.into())
}

pub(crate) fn compose(caller: &Caller, mut request: SendCompose) -> Result<SendSummary> {
    let user = caller.principal();
    let mailbox = caller.mailbox_with(&request.mailbox_id, Relation::SendPropose)?;
    let may_read = caller.relations(mailbox.id)?.allows(Relation::ContentRead);
    caller.lock(Lock::Mailbox(mailbox.id))?;
    fill_from_template(caller, &mut request)?;
    let is_to_all = request.reply_all;
    let send = compose::compose(caller, author(caller, &user), mailbox, may_read, request)?;
    let mut summary = warnings::summary_for(caller, &send, &user.name)?;
    if is_to_all {
        summary.warnings.extend(warnings::of_those_left_out(caller, &send)?);
    }
    Ok(summary)
}

/// Leaves the template's name in the request only if the text is that saved reply, since Sorters learn from it.
fn fill_from_template(caller: &Caller, request: &mut SendCompose) -> Result {
    let misuse =
        |what: &str, fix: &str| Err(invalid("E_BAD_REQUEST", what, "A saved reply is filled in for a case.", fix));
    let mut render = match (request.template.take(), request.case_id) {
        (None, _) if request.params.is_empty() => return Ok(()),
        (None, _) => return misuse("parameters are given, and no template", "Add `--template NAME`."),
        (Some(_), None) => return misuse("a template is given, and no case", "Add `--case`."),
        (Some(name), Some(case)) => TemplateRender::new(name, case),
    };
    render.params = std::mem::take(&mut request.params);
    let name = render.name.split('@').next().map(String::from);
    if !request.body.is_empty() {
        let original = templates::render_with_blanks(caller, render)?;
        request.template = name.filter(|_| compose::is_light_edit(&original.body, &request.body));
        return Ok(());
    }
    let rendered = templates::render(caller, render)?;
    request.template = name;
    request.markdown = rendered.markdown.is_some();
    request.body = rendered.markdown.unwrap_or(rendered.body);
    request.subject.get_or_insert(rendered.subject);
    Ok(())
}
