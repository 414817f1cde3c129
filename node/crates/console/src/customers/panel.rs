//! A case's customer, beside its thread.

use super::{badges, companies, page_of};
use crate::{targets, visit::Visit, widgets, widgets::action, words};
use contract::{
    CaseState,
    request::{CaseQuarantine, CaseShow, CustomerBlock},
    response::{CaseContext, CaseSummary},
};
use mailda_base::error::{Result, no_such};
use maud::{Markup, html};
use runtime_ids::CaseId;

pub(crate) fn of(visit: &Visit, case: &CaseSummary, context: &CaseContext, seen: u64) -> Markup {
    let Some((requester, customer)) = case.requester.as_ref().zip(context.customer.as_ref()) else { return html! {} };
    let is_a_copy = |other: &CaseSummary| context.same_message_cases.iter().any(|copy| copy.id == other.id);
    html! {
        section.customer {
            h2 { "Requester" }
            p {
                a href=(page_of(&customer.address)) { bdi { (customer.name.as_ref().unwrap_or(requester)) } }
                (badges(customer))
                @if customer.name.is_some() { br; bdi { (requester) } }
                @if let Some(company) = &customer.company { br; (companies::link_to(company)) }
                @if let Some(language) = &customer.language { br; span.quiet { "Language: " (language) } }
            }
            @if let Some(note) = &customer.note { (widgets::text(note)) }
            ul.plain {
                @for copy in &context.same_message_cases {
                    li {
                        "The same message is " a href={"/cases/" (copy.id)} { "#" (copy.number) } " in " (copy.mailbox)
                    }
                }
                @for other in context.other_cases.iter().filter(|other| !is_a_copy(other)) {
                    li {
                        (widgets::case_link(other)) " "
                        @if other.state == CaseState::Closed {
                            span.quiet { "closed" }
                        } @else if other.mailbox == case.mailbox {
                            (action(seen, "link small", format!("merge-with:{}", other.number), "Merge into it"))
                        } @else {
                            span.quiet { "in " (other.mailbox) }
                        }
                    }
                }
            }
            @if !context.other_cases.is_empty() { a.small href=(page_of(&customer.address)) { "All their cases" } }
        }
        @if let Some(due_at) = &case.due_at {
            section {
                h2 { "Target" }
                p {
                    (words::capitalized(targets::name(case))) " by " (widgets::time(visit, due_at)) " "
                    (targets::badge(visit, case))
                }
            }
        }
    }
}

/// Sets a case aside as spam, and blocks its requester. The caller holds the whole Node.
pub(crate) fn block(visit: &Visit, case: CaseId) -> Result<&'static str> {
    let requester = visit.call(request!(CaseShow::new(case), limit: Some(1)))?.case.requester;
    // A sender such as `@example.com` is no address, and must not block a whole domain.
    let requester = requester.filter(|it| it.find('@') > Some(0) && !it.starts_with("*@"));
    visit.call(CustomerBlock::new(requester.ok_or_else(|| no_such("customer", "on this case"))?))?;
    visit.call(request!(CaseQuarantine::new(case), take: true)).map(|_| "Moved to quarantine, and blocked")
}
