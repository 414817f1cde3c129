//! The list of Butlers, by what starts them and in the order of their turns.

use super::{checked, description, state};
use crate::{
    proofs,
    visit::{MAX_LIMIT, Page, Visit},
    widgets,
    widgets::{badge, butler_page},
    words::{PLAIN, capitalized},
};
use butler_ast::{Butler, v2::Event};
use contract::{
    VersionState,
    request::{ButlerList, ButlerShow},
    response::ButlerDetail,
};
use mailda_base::error::Result;
use mailda_builder::{sentences, triggers};
use maud::{Markup, html};

struct Entry {
    detail: ButlerDetail,
    butler: Option<Butler>,
}

impl Entry {
    /// `None` for one that is retired or no longer checks, which come last.
    fn event(&self) -> Option<Event> {
        self.butler.as_ref().filter(|_| !self.detail.butler.retired).map(|butler| butler.trigger().event)
    }

    fn order(&self) -> (usize, u64, String) {
        let event = Event::ALL.iter().position(|event| Some(*event) == self.event()).unwrap_or(Event::ALL.len());
        (event, self.butler.as_ref().map_or(0, |butler| butler.trigger().priority), self.detail.butler.name.clone())
    }

    fn row(&self, names_mailboxes: bool) -> Markup {
        let Self { detail, butler } = self;
        let has_other_draft = detail.butler.has_draft && detail.shown.state != VersionState::Draft;
        html! {
            li {
                div {
                    a href=(butler_page(&detail.butler.name, None)) { bdi { (detail.butler.name) } }
                    " " (badge(state(detail))) @if has_other_draft { " " (badge((PLAIN, "Has a draft"))) }
                    @if let Some(butler) = butler.as_ref().filter(|_| names_mailboxes) {
                        " " span.quiet.small { (butler.trigger_mailboxes().join(", ")) }
                    }
                }
                @if let Some(butler) = butler {
                    p.quiet.small dir="auto" {
                        @let trigger = butler.trigger();
                        @if trigger.events.len() > 1
                            || matches!(trigger.event, Event::CaseIdle | Event::CaseDue | Event::Hook)
                        {
                            "When " (sentences::trigger(butler)) ". "
                        }
                        (description::summary(butler))
                    }
                }
            }
        }
    }
}

pub fn list(visit: &Visit) -> Result<Page> {
    let page = visit.call(request!(ButlerList::new(), limit: MAX_LIMIT, after: visit.query.owned("after")))?;
    let mut entries = Vec::new();
    for summary in &page.items {
        let detail = visit.call(ButlerShow::new(&summary.name))?;
        entries.push(Entry { butler: checked(&detail), detail });
    }
    entries.sort_by_cached_key(Entry::order);
    let names_mailboxes = visit.mailboxes()?.len() > 1;
    let actions = html! {
        a.button href="/runs" { "Runs" }
        @if visit.user.admin { a.button.primary href="/admin/rule" { "New rule" } }
    };
    let about = "A rule, or Butler, sorts, assigns, chases or answers mail.";
    let content = html! {
        (widgets::heading("Rules", actions))
        @if visit.user.admin { (proofs::broken(visit)?) }
        @if entries.is_empty() {
            (widgets::empty_page(visit, "No rules yet", about))
        } @else {
            p.quiet { (about) " They take their turns in this order." }
            @for group in entries.chunk_by(|one, next| one.event() == next.event()) {
                @let when = group[0].event().map(|event| format!("when {}", triggers::event_in_words(event)));
                h2 { (capitalized(when.as_deref().unwrap_or("not in use"))) }
                ol.card.rules { @for entry in group { (entry.row(names_mailboxes)) } }
            }
            (widgets::pager(visit, page.next.as_deref()))
        }
    };
    Ok(Page { title: "Rules".into(), content })
}
