//! The inbox: a view of cases, and what can be done to several at once.

use crate::{
    guard,
    layout::Listing,
    outcomes,
    visit::{Done, Page, Visit, id, no_such_page, warning_notice},
    widgets,
    widgets::button,
    words,
    words::{BAD, WARN},
};
use contract::{
    CaseState, InboxView, SendState, WaitingOn,
    request::*,
    response::{InboxRow, SendSummary},
};
use mailda_base::error::{Error, Result, invalid};
use maud::{Markup, html};
use runtime_ids::CaseId;

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    let listing = Listing::asked_by(&visit.query);
    let mailbox = visit.query.get("mailbox");
    let mailboxes = visit.mailboxes()?;
    let limit = Some(budgets::CONSOLE_ROWS_PER_PAGE.value() as u32);
    let (order, after) = (crate::targets::order(visit), visit.query.owned("after"));
    let page = visit.call(request!(listing.request(&visit.query), order: order, limit: limit, after: after))?;
    if page.items.is_empty()
        && visit.user.admin
        && listing.view == InboxView::NeedsAnswer
        && let Some(steps) = mailda_admin::first_steps(visit, &mailboxes)?
    {
        return Ok(steps);
    }
    let title = listing.title();
    let mut members = Vec::from_iter(mailboxes.iter().flat_map(|mailbox| mailbox.members.clone()));
    members.sort();
    members.dedup();
    let on_this_page = || page.items.iter().map(|row| &row.case.mailbox);
    let commonest = on_this_page().max_by_key(|one| on_this_page().filter(|other| other == one).count());
    let narrowing = html! {
        (crate::targets::order_link(visit, page.items.iter().map(|row| &row.case)))
        @if mailboxes.len() > 1 {
            details.menu {
                summary.button { (mailbox.unwrap_or("All mailboxes")) }
                div {
                    @for (address, words) in widgets::or_none("All mailboxes", mailboxes.iter().map(|it| &it.address)) {
                        a href=(listing.link(Some(address).filter(|it| !it.is_empty()))) { (words) }
                    }
                }
            }
        }
    };
    let content = html! {
        (widgets::heading(html! { bdi { (title) } }, narrowing))
        @if mailboxes.is_empty() {
            (widgets::empty("You are in no mailbox yet", "An administrator can give you access to one."))
        } @else if page.items.is_empty() && !members.contains(&visit.user.email) {
            (widgets::empty_page(
                visit,
                "No cases that you can see",
                "What you are asked to approve is under “Waiting for release”.",
            ))
        } @else if page.items.is_empty() {
            (widgets::empty_page(
                visit,
                if listing.view == InboxView::NeedsAnswer { "Everyone has been answered" } else { "No cases here" },
                "New mail appears under “Needs an answer”.",
            ))
        } @else {
            form.selecting #cases method="post" autocomplete="off" {
                (widgets::no_default_button())
                ul.rows { @for it in &page.items { (row(visit, it, Some(&it.case.mailbox) != commonest)) } }
                (actions(visit, listing.view, &members))
            }
            (widgets::pager(visit, page.next.as_deref()))
        }
    };
    Ok(Page { title: title.into(), content })
}

fn row(visit: &Visit, row: &InboxRow, names_the_mailbox: bool) -> Markup {
    let InboxRow { case, last_seq, correspondent_name, preview, last_send, awaits_approval, .. } = row;
    let sender = correspondent_name.as_deref().or(case.correspondent.as_deref()).unwrap_or("Unknown sender");
    let item = format!("{}:{last_seq}:{}", case.id, case.number);
    let is_selected = visit.form.all("case").any(|chosen| chosen == item);
    let is_worth_a_badge =
        |send: &&SendSummary| send.state == SendState::Scheduled || [WARN, BAD].contains(&words::of_send(send).0);
    let flag = last_send.as_ref().filter(is_worth_a_badge).map(words::of_send);
    let flag = flag.or(awaits_approval.then_some((WARN, "Needs approval")));
    html! {
        li.unanswered[case.waiting_on == WaitingOn::Us] id=(item) {
            label.pick {
                input type="checkbox" name="case" value=(item)
                    checked[is_selected] aria-label={"Select case " (case.number)};
            }
            a href={"/cases/" (case.id)} {
                span.who { bdi title=[&case.correspondent] { (sender) } }
                span.what {
                    span.subject dir="auto" {
                        @if let Some(subject) = &case.subject {
                            (widgets::subject(subject))
                        } @else {
                            "Case " (case.number)
                        }
                    }
                    span.start dir="auto" { (preview.as_deref().unwrap_or_default()) }
                }
                span.marks {
                    span.viewers data-viewers-of=(case.id) { (words::of_viewers(&row.viewers)) }
                    @if row.has_draft { (widgets::badge((words::PLAIN, "Your draft"))) }
                    (crate::targets::badge(visit, case))
                    @if let Some(flag) = flag { (widgets::badge(flag)) }
                    @for label in &case.labels { (widgets::label(label)) }
                    @if names_the_mailbox { span.quiet { (case.mailbox.split('@').next().unwrap_or_default()) "@" } }
                }
                span.holder {
                    @if let Some(holder) = &case.assignee {
                        (widgets::person(visit, holder))
                    } @else if case.state == CaseState::Closed {
                        "closed"
                    }
                }
                span.age {
                    @match (&case.snoozed_until, &case.waiting_since) {
                        (Some(until), _) => { "until " (widgets::time(visit, until)) }
                        (_, Some(since)) if case.waiting_on == WaitingOn::Us => span title="Waiting for an answer" {
                            (widgets::age(visit, since))
                        },
                        _ => (widgets::time(visit, &case.active_at)),
                    }
                }
            }
        }
    }
}

fn actions(visit: &Visit, view: InboxView, members: &[String]) -> Markup {
    html! {
        div.bulk role="group" aria-label="With the selected cases" {
            button.link type="button" data-select-all { "Select all" }
            span.quiet role="status" data-selected {}
            @match view {
                InboxView::Closed => (button("", "reopen", "Reopen")),
                InboxView::Archive | InboxView::Snoozed | InboxView::Quarantine => (button(
                    "",
                    "restore",
                    "Back to the inbox",
                )),
                _ => {
                    (button("primary", "close", "Close"))
                    (button("", "archive", "Archive"))
                    (button("", "quarantine", "Spam"))
                    (button("", "block", "Spam and block"))
                }
            }
            span.pair {
                (widgets::select(
                    "Holder",
                    "assignee",
                    widgets::or_none("Nobody", members),
                    visit.form.or("assignee", &visit.user.email),
                ))
                (button("", "assign", "Assign"))
            }
            span.pair {
                input name="label" aria-label="Label" placeholder="Label" value=(visit.form.text("label"))
                    data-enter="label";
                (button("", "label", "Add"))
            }
        }
    }
}

/// What the inbox and a case's own page both offer. Whoever asks has seen who holds the case. Says what was done.
pub(crate) fn change(visit: &Visit, verb: &str, id: CaseId) -> Result<&'static str> {
    let assign =
        |assignee| visit.call(request!(CaseAssign::new(id), assignee: assignee, take: true)).map(|_| "Assigned");
    match verb {
        "close" => visit.call(request!(CaseClose::new(id), take: true)).map(|_| "Closed"),
        "reopen" => visit.call(CaseReopen::new(id)).map(|_| "Reopened"),
        "archive" => visit.call(request!(CaseArchive::new(id), take: true)).map(|_| "Archived"),
        "quarantine" => visit.call(request!(CaseQuarantine::new(id), take: true)).map(|_| "Moved to quarantine"),
        "block" => crate::customers::panel::block(visit, id),
        "restore" => visit.call(CaseRestore::new(id)).map(|_| "Brought back"),
        "take" => assign(None),
        "assign" if visit.form.get("assignee").is_some() => assign(visit.form.owned("assignee")),
        "assign" => visit.call(request!(CaseUnassign::new(id), take: true)).map(|_| "Left with nobody"),
        "label" if visit.form.get("label").is_none() => {
            Err(invalid("E_BAD_LABEL", "no label is typed", "There is nothing to add.", "Type one first."))
        }
        "label" => {
            visit.call(request!(CaseLabel::new(id), add: vec![visit.form.text("label").into()])).map(|_| "Labelled")
        }
        _ => Err(no_such_page()),
    }
}

/// Each case is done or left by itself.
pub(crate) fn act(visit: &mut Visit) -> Result<Done> {
    let verb = visit.pressed().0;
    let mut words = "";
    let mut done = Vec::new();
    let mut left = Vec::new();
    for item in visit.form.all("case").take(budgets::LIST_MAX_ITEMS.size()) {
        let [case, seen, number] = item.splitn(3, ':').collect::<Vec<_>>()[..] else { return Err(no_such_page()) };
        let case = id("case", case)?;
        let work = || {
            let holder = visit.call(request!(CaseShow::new(case), limit: Some(1)))?.case.assignee;
            words = change(visit, &verb, case)?;
            outcomes::undo_item(visit, case, holder.as_deref())
        };
        let outcome = match &*verb {
            "block" => guard::with_node_as_seen(visit, case, seen, work),
            _ => guard::with_case_as_seen(visit, case, seen, work),
        };
        match outcome {
            Ok(item) => done.push(item),
            Err(Error::Refused(refusal)) => left.push(html! {
                a href={"/cases/" (case)} { "#" (number) } ": " (words::for_browser(&refusal.what)) "."
            }),
            Err(failure) => return Err(failure),
        }
    }
    let summary =
        html! { (words) ": " (words::counted(done.len(), "case")) ". " (outcomes::undo_change(&verb, &done)) };
    Ok(report(visit, (!done.is_empty()).then_some(summary), left))
}

/// Says what came of an action on the selected items. Those that were `left` are selected no longer, since the next
/// press would take them along unseen.
pub(crate) fn report(visit: &mut Visit, summary: Option<Markup>, left: Vec<Markup>) -> Done {
    match summary {
        Some(summary) if left.is_empty() => visit.finished(summary),
        None if left.is_empty() => warning_notice("Nothing is selected."),
        summary => {
            visit.form.0.clear();
            warning_notice(html! {
                (summary.unwrap_or_default()) " Left as they were:" ul { @for why in left { li { (why) } } }
            })
        }
    }
}
