//! The console's lists, and their counts. They show only what `case.list` and `send.list` would.

use crate::{
    call::Call,
    caller::Caller,
    cases::{SEE_CASES, summary},
    sends::SEE_SENDS,
};
use budgets::{
    CONSOLE_MAX_COUNTED, CONSOLE_MAX_LABELS, CONSOLE_PREVIEW_BYTES_PER_PAGE, CONSOLE_PREVIEW_CHARS,
    CONSOLE_ROWS_PER_PAGE,
};
use contract::{
    ApprovalState, CaseOrder, CaseState, Folder, Relation, WaitingOn,
    request::CaseList,
    response::{CaseSummary, Page, SendSummary},
};
use mailda_base::error::Result;
use mailda_cases::{
    Case, labels,
    listing::Filter,
    mail::{messages, messages::Message},
};
use mailda_mime::new_text;
use mailda_outbound::{sends, sends::Sealed};
use mailda_services::approvals;
use mailda_store::Paging;
use runtime_ids::{MailboxId, MessageId};

#[derive(Clone, PartialEq)]
pub enum View {
    NeedsAnAnswer,
    Mine,
    Unassigned,
    Open,
    Snoozed,
    Closed,
    Archive,
    Quarantine,
    Label(String),
}

/// A number that may have stopped short.
#[derive(Clone, Copy, Default)]
pub struct Count {
    pub at_least: u64,
    pub may_be_more: bool,
}

impl Count {
    fn capped(counted: u64) -> Self {
        let most = CONSOLE_MAX_COUNTED.value();
        Self { at_least: counted.min(most), may_be_more: counted > most }
    }
}

pub struct Counts {
    pub views: Vec<(View, Count)>,
    /// Sends and requests that wait for a person.
    pub waiting: Count,
    pub in_trouble: Count,
    pub tasks: Count,
}

pub struct Row {
    pub case: CaseSummary,
    /// The `seq` of its newest event.
    pub seen: u64,
    pub name: Option<String>,
    pub first_words: String,
    pub last_send: Option<SendSummary>,
    pub asks_for_approval: bool,
}

fn filter(caller: &Caller, view: &View, mailboxes: Vec<MailboxId>) -> Filter {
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
        View::NeedsAnAnswer => Filter { waiting_on: Some(WaitingOn::Us), ..open },
        View::Mine => Filter { assignee_id: Some(caller.user.id.to_string()), ..open },
        View::Unassigned => Filter { states: vec![CaseState::Open], ..open },
        View::Open => open,
        View::Snoozed => Filter { is_snoozed: true, ..open },
        View::Closed => Filter { states: vec![CaseState::Closed], ..open },
        View::Archive => Filter { folder: Folder::Archive, states: CaseState::ALL.into(), ..open },
        View::Quarantine => Filter { folder: Folder::Quarantine, states: CaseState::ALL.into(), ..open },
        View::Label(name) => Filter { label: Some(labels::fold(name)), ..open },
    }
}

impl Call<'_> {
    pub fn counts(&self, mailbox: Option<&str>) -> Result<Counts> {
        self.within::<CaseList, _>(|caller| {
            let (mailboxes, most) = (caller.scope(SEE_CASES, mailbox)?, CONSOLE_MAX_COUNTED.value() + 1);
            let mut views = Vec::new();
            for view in [View::NeedsAnAnswer, View::Mine, View::Unassigned, View::Open, View::Snoozed, View::Quarantine]
            {
                let count = filter(caller, &view, mailboxes.clone()).count(caller, most as u32)?;
                views.push((view, Count::capped(count)));
            }
            for name in labels::names(caller, &mailboxes, CONSOLE_MAX_LABELS.size())? {
                let (at_least, may_be_more) =
                    labels::count_open(caller, &mailboxes, &name, CONSOLE_MAX_COUNTED.value())?;
                views.push((View::Label(name), Count { at_least, may_be_more }));
            }
            let (senders, deciders) = (
                caller.scope(SEE_SENDS, None)?,
                caller.scope(&[Relation::ApprovalDecide, Relation::ContentRead], None)?,
            );
            let asked = approvals::newest(
                caller,
                &deciders,
                &[ApprovalState::Pending],
                &Paging::new(Some(most as u32), None)?,
            )?;
            Ok(Counts {
                views,
                waiting: Count::capped(sends::count_awaiting(caller, &senders, most)? + asked.len() as u64),
                in_trouble: Count::capped(sends::in_trouble(caller, &senders, most)?.len() as u64),
                tasks: Count::capped(mailda_cases::tasks::count_open(caller, &caller.scope(SEE_CASES, None)?, most)?),
            })
        })
    }

    pub fn inbox(&self, view: &View, mailbox: Option<&str>, after: Option<String>) -> Result<Page<Row>> {
        self.within::<CaseList, _>(|caller| {
            let paging = Paging::new(Some(CONSOLE_ROWS_PER_PAGE.value() as u32), after)?;
            let page =
                filter(caller, view, caller.scope(SEE_CASES, mailbox)?).page(caller, CaseOrder::Activity, &paging)?;
            let (readable, mut allowance) =
                (caller.scope(&[Relation::ContentRead], None)?, CONSOLE_PREVIEW_BYTES_PER_PAGE.value());
            let rows = page
                .items
                .into_iter()
                .map(|case| row(caller, readable.contains(&case.mailbox_id), case, &mut allowance));
            Ok(Page::new(rows.collect::<Result<_>>()?, page.next))
        })
    }

    pub fn sends_in_trouble(&self) -> Result<Vec<SendSummary>> {
        self.within::<CaseList, _>(|caller| {
            let found = sends::in_trouble(caller, &caller.scope(SEE_SENDS, None)?, CONSOLE_MAX_COUNTED.value() + 1)?;
            Ok(found.iter().map(Sealed::summary).collect())
        })
    }
}

fn row(caller: &Caller, may_read: bool, case: Case, allowance: &mut u64) -> Result<Row> {
    let seen = mailda_cases::events::last_seq(caller, case.id)?;
    let (mut name, mut first_words, mut last_send) = (None, String::new(), None);
    if may_read {
        last_send = sends::newest_uncancelled(caller, case.id, case.mailbox_id)?
            .map(|id| Sealed::get(caller, id))
            .transpose()?
            .map(|it| it.summary());
        if let Some(id) = case.last_message_id {
            (name, first_words) = preview(caller, &case, id, allowance)
                .or_else(|error| if error.is_damage() { Ok(Default::default()) } else { Err(error) })?;
        }
    }
    let asks_for_approval = mailda_engine::runs::any_awaits_approval(caller, case.id)?;
    Ok(Row { case: summary(case, may_read), seen, name, first_words, last_send, asks_for_approval })
}

/// Its author's name, if the case is theirs, and how it begins.
fn preview(caller: &Caller, case: &Case, id: MessageId, allowance: &mut u64) -> Result<(Option<String>, String)> {
    let message = Message::get(caller, id)?;
    let Some(left) = allowance.checked_sub(message.bytes) else { return Ok(Default::default()) };
    *allowance = left;
    message.read(caller, |mail, _, parts| {
        let text = new_text::of(&messages::text(parts, Some(CONSOLE_PREVIEW_CHARS.size())).0);
        (mail.from_name.filter(|_| mail.from == case.correspondent), Vec::from_iter(text.split_whitespace()).join(" "))
    })
}
