//! Handlers for the inbox's lists and counts. They reveal only what other commands would show to the same caller.

use crate::{
    caller::Caller,
    cases::{SEE_CASES, summary, was_routed_to_caller},
    sends::SEE_SENDS,
};
use budgets::{
    CONSOLE_MAX_COUNTED, CONSOLE_MAX_LABELS, CONSOLE_PREVIEW_BYTES_PER_PAGE, CONSOLE_PREVIEW_CHARS,
    CONSOLE_PREVIEW_READ_CHARS,
};
use contract::{
    ApprovalState, CaseOrder, CaseState, Folder, InboxView, Relation, WaitingOn,
    request::{InboxCount, InboxList, SendUndelivered},
    response::{Count, InboxCounts, InboxRow, Page, SendSummary, parts},
};
use mailda_base::error::Result;
use mailda_cases::{
    Case, events, labels,
    listing::Filter,
    mail::{messages, messages::Message},
    mentions, presence, tasks,
};
use mailda_engine::runs;
use mailda_mime::new_text::{self, Context};
use mailda_outbound::{saved_drafts, sends, sends::Sealed, undelivered};
use mailda_services::approvals;
use mailda_store::Paging;
use runtime_ids::MailboxId;
use std::collections::BTreeMap;

/// The other views only grow, so their counts would say nothing about the work that is left.
const COUNTED_VIEWS: [InboxView; 6] = [
    InboxView::NeedsAnswer,
    InboxView::Mine,
    InboxView::Unassigned,
    InboxView::Open,
    InboxView::Snoozed,
    InboxView::Quarantine,
];

/// One more than is ever reported, which shows whether there are more.
const COUNT_LIMIT: u64 = CONSOLE_MAX_COUNTED.value() + 1;

fn capped(counted: u64) -> Count {
    let most = CONSOLE_MAX_COUNTED.value();
    parts::Count { at_least: counted.min(most), may_be_more: counted > most }.into()
}

fn filter(caller: &Caller, view: InboxView, mailboxes: Vec<MailboxId>) -> Filter {
    let open = Filter {
        mailboxes,
        folder: Folder::Inbox,
        states: vec![CaseState::Open, CaseState::Claimed],
        waiting_on: None,
        assignee_id: None,
        label: None,
        is_snoozed: false,
    };
    match view {
        InboxView::NeedsAnswer => Filter { waiting_on: Some(WaitingOn::Us), ..open },
        InboxView::Mine => Filter { assignee_id: Some(caller.user.id.to_string()), ..open },
        InboxView::Unassigned => Filter { states: vec![CaseState::Open], ..open },
        InboxView::Snoozed => Filter { is_snoozed: true, ..open },
        InboxView::Closed => Filter { states: vec![CaseState::Closed], ..open },
        InboxView::Archive => Filter { folder: Folder::Archive, states: CaseState::ALL.into(), ..open },
        InboxView::Quarantine => Filter { folder: Folder::Quarantine, states: CaseState::ALL.into(), ..open },
        _ => open,
    }
}

pub(crate) fn count(caller: &Caller, request: InboxCount) -> Result<InboxCounts> {
    let mailboxes = caller.scope(SEE_CASES, request.mailbox.as_deref())?;
    let mut views = BTreeMap::new();
    for view in COUNTED_VIEWS {
        views.insert(view, capped(filter(caller, view, mailboxes.clone()).count(caller, COUNT_LIMIT as u32)?));
    }
    let mut by_label = BTreeMap::new();
    for name in labels::names(caller, &mailboxes, CONSOLE_MAX_LABELS.size())? {
        let (at_least, may_be_more) = labels::count_open(caller, &mailboxes, &name, CONSOLE_MAX_COUNTED.value())?;
        by_label.insert(name, parts::Count { at_least, may_be_more }.into());
    }
    let readable = caller.scope(&[Relation::ContentRead], None)?;
    let with_sends = caller.scope(SEE_SENDS, None)?;
    let with_approvals = caller.scope(&[Relation::ApprovalDecide, Relation::ContentRead], None)?;
    let paging = Paging::new(Some(COUNT_LIMIT as u32), None)?;
    let pending = approvals::newest(caller, &with_approvals, &[ApprovalState::Pending], None, &paging)?;
    let counts = parts::InboxCounts {
        views,
        labels: by_label,
        waiting: capped(sends::count_awaiting(caller, &with_sends, COUNT_LIMIT)? + pending.len() as u64),
        undelivered: capped(newest_undelivered(caller, None)?.len() as u64),
        tasks: capped(tasks::count_open(caller, &caller.scope(SEE_CASES, None)?, COUNT_LIMIT)?),
        drafts: capped(saved_drafts::count(caller, caller.user.id)?),
        mentions: capped(mentions::count_unread(caller, caller.user.id, &readable, COUNT_LIMIT)?),
        node_has_cases: caller.user.admin.then(|| mailda_cases::exists_any(caller)).transpose()?,
    };
    Ok(counts.into())
}

pub(crate) fn list(caller: &Caller, request: InboxList) -> Result<Page<InboxRow>> {
    let paging = Paging::new(request.limit, request.after)?;
    let mailboxes = caller.scope(SEE_CASES, request.mailbox.as_deref())?;
    let mut filter = filter(caller, request.view.unwrap_or(InboxView::Open), mailboxes);
    filter.label = request.label.as_deref().map(labels::fold);
    let page = filter.page(caller, request.order.unwrap_or(CaseOrder::Activity), &paging)?;
    let readable = caller.scope(&[Relation::ContentRead], None)?;
    let mut bytes_left = CONSOLE_PREVIEW_BYTES_PER_PAGE.value();
    let rows =
        page.items.into_iter().map(|case| row(caller, readable.contains(&case.mailbox_id), case, &mut bytes_left));
    Ok(Page::new(rows.collect::<Result<_>>()?, page.next))
}

/// Of a removed mailbox's, only those whose conversation has come to the caller.
fn newest_undelivered(caller: &Caller, mailbox: Option<&str>) -> Result<Vec<Sealed>> {
    let own = caller.scope(SEE_SENDS, mailbox)?;
    let mut found = Vec::new();
    for send in undelivered::newest(caller, &caller.past_scope(SEE_SENDS, mailbox)?, COUNT_LIMIT)? {
        if own.contains(&send.draft.mailbox_id) || was_routed_to_caller(caller, send.case_id, send.id.as_str())? {
            found.push(send);
        }
    }
    Ok(found)
}

pub(crate) fn undelivered(caller: &Caller, request: SendUndelivered) -> Result<Page<SendSummary>> {
    let paging = Paging::new(request.limit, request.after)?;
    let found = newest_undelivered(caller, request.mailbox.as_deref())?;
    let older = found.iter().filter(|send| send.id.as_str() < paging.below()).take(paging.fetch() as usize);
    Ok(paging.page(older.map(|send| send.summary(caller)).collect::<Result<_>>()?, |send| send.id))
}

fn row(caller: &Caller, may_read: bool, case: Case, bytes_left: &mut u64) -> Result<InboxRow> {
    let mut last_send = None;
    let mut newest = Preview::default();
    if may_read {
        if let Some(id) = sends::newest_uncancelled(caller, case.id, case.mailbox_id)? {
            last_send = Some(Sealed::get(caller, id)?.summary(caller)?);
        }
        // One damaged message must not keep the other cases from being listed.
        newest = preview(caller, &case, bytes_left)
            .or_else(|error| if error.is_damage() { Ok(Preview::default()) } else { Err(error) })?;
    }
    let row = parts::InboxRow {
        last_seq: events::last_seq(caller, case.id)?,
        correspondent_name: newest.correspondent_name,
        preview: newest.text,
        last_send,
        awaits_approval: runs::any_awaits_approval(caller, case.id)?,
        viewers: presence::others(caller, case.id, caller.user.id)?,
        has_draft: !saved_drafts::of_user(caller, caller.user.id, Some(case.id))?.is_empty(),
        case: summary(case, may_read),
    };
    Ok(row.into())
}

#[derive(Default)]
struct Preview {
    correspondent_name: Option<String>,
    text: Option<String>,
}

/// Opens a case's newest message, unless it is larger than what is left of the page's allowance.
fn preview(caller: &Caller, case: &Case, bytes_left: &mut u64) -> Result<Preview> {
    let Some(id) = case.last_message_id else { return Ok(Preview::default()) };
    let message = Message::get(caller, id)?;
    let Some(left) = bytes_left.checked_sub(message.bytes) else { return Ok(Preview::default()) };
    *bytes_left = left;
    message.read(caller, |mail, _, parts| {
        // History is known by lines that may lie past what is shown.
        let (text, _) = messages::text(parts, Some(CONSOLE_PREVIEW_READ_CHARS.size()));
        let text = new_text::of(&text, &Context::of(&mail), &[]);
        let text = Vec::from_iter(text.split_whitespace()).join(" ");
        Preview {
            correspondent_name: mail.from_name.filter(|_| mail.from == case.correspondent),
            text: Some(text.chars().take(CONSOLE_PREVIEW_CHARS.size()).collect()),
        }
    })
}
