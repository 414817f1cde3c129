//! A case's messages, replies, notes and events, in the order that they happened.

use crate::{
    cards,
    cards::{MessageCard, Placement},
    composer::Drafts,
    guard,
    visit::Visit,
    widgets, words,
};
use budgets::{CONSOLE_CARDS_PER_PAGE, CONSOLE_EVENTS_PER_PAGE};
use contract::{
    ApprovalState, EventKind, Relation,
    request::{ApprovalShow, CaseTimeline},
    response::{CaseContext, CaseSummary, Happening, MessageDetail},
};
use mailda_base::error::{Error, Result};
use mailda_mime::automated::may_be_by_a_person;
use maud::{Markup, html};
use runtime_ids::{ApprovalId, CaseId, MessageId, SendId};

/// So many of the newest messages and sends are shown open.
const OPEN_CARDS: usize = 2;

/// More routine lines in a row than this are folded.
const UNFOLDED_LINES: usize = 2;

pub(super) struct Thread {
    pub(super) markup: Markup,
    /// The newest event.
    pub(super) seen: u64,
    /// The requester's newest message, which the composer answers or forwards unless another is picked.
    pub(super) usual_parent: Option<MessageId>,
    /// In words, what has happened since the page that asked for this one, if it could change someone's mind.
    pub(super) news: Option<String>,
}

struct Reader<'a> {
    visit: &'a Visit<'a>,
    case: &'a CaseSummary,
    context: &'a CaseContext,
    is_current: bool,
    seen: u64,
    /// The newest event of the page before, if this one is to show what is new.
    seen_before: Option<u64>,
    drafts: &'a mut Drafts,
    usual_parent: Option<MessageId>,
    cards_shown: usize,
}

/// `None` for what the user may not see.
fn if_allowed<T>(read: Result<T>) -> Result<Option<T>> {
    read.map(Some).or_else(|error| if matches!(error, Error::Refused(_)) { Ok(None) } else { Err(error) })
}

/// The cursor of the page that was asked for, or that has the item which a search found. `None` for the newest page.
pub(super) fn page_to_show(visit: &Visit, case: CaseId) -> Result<Option<String>> {
    let Some(wanted) = visit.query.get("at").filter(|_| visit.query.get("after").is_none()) else {
        return Ok(visit.query.owned("after"));
    };
    let limit = Some(CONSOLE_EVENTS_PER_PAGE.value() as u32);
    let mut after = None;
    let mut cards = 0;
    loop {
        let page = visit.call(request!(CaseTimeline::new(case), limit: limit, after: after.clone()))?;
        for event in &page.items {
            let is_a_card = matches!(
                event.what,
                EventKind::Received | EventKind::CopyFiled | EventKind::SendSealed | EventKind::ApprovalAsked
            );
            if (is_a_card || event.what == EventKind::Noted) && event.about_id.as_deref() == Some(wanted) {
                let is_on_newest_page = after.is_none() && cards < CONSOLE_CARDS_PER_PAGE.size();
                return Ok((!is_on_newest_page).then(|| (event.seq + 1).to_string()));
            }
            cards += usize::from(is_a_card);
        }
        after = page.next;
        if after.is_none() {
            return Ok(None);
        }
    }
}

impl Thread {
    pub(super) fn read(
        visit: &Visit,
        case: &CaseSummary,
        context: &CaseContext,
        after: Option<String>,
        is_current: bool,
        drafts: &mut Drafts,
    ) -> Result<Self> {
        let limit = Some(CONSOLE_EVENTS_PER_PAGE.value() as u32);
        let page = visit.call(request!(CaseTimeline::new(case.id), limit: limit, after: after.clone()))?;
        let seen = page.items.first().map_or(0, |event| event.seq);
        let seen_before = visit.form.get("seen").or(visit.query.get("seen")).and_then(|seen| seen.parse().ok());
        let news = seen_before.and_then(|seen| guard::news(visit, &page.items, seen));
        let mut reader =
            Reader { visit, case, context, is_current, seen, seen_before, drafts, usual_parent: None, cards_shown: 0 };
        let mut items = Vec::new();
        let mut earlier = page.next;
        for event in &page.items {
            if reader.cards_shown == CONSOLE_CARDS_PER_PAGE.size() {
                earlier = Some((event.seq + 1).to_string());
                break;
            }
            items.push((guard::is_routine(event) || event.what == EventKind::Assigned, reader.item(event)?));
        }
        items.retain(|(_, markup)| !markup.0.is_empty());
        items.reverse();
        let markup = html! {
            @if earlier.is_some() {
                p.event { a href=(visit.here_with("after", earlier.as_deref())) { "Earlier messages" } }
            }
            @for stretch in items.chunk_by(|one, next| one.0 && next.0) {
                @let all = html! { @for (_, item) in stretch { (item) } };
                @if stretch.len() > UNFOLDED_LINES {
                    details.event {
                        summary { (stretch.len()) " changes to its labels, fields, tasks or holder" } (all)
                    }
                } @else {
                    (all)
                }
            }
            @if after.is_some() {
                p.event { a href=(visit.here_with("at", None)) { "Back to the newest" } }
            }
        };
        Ok(Self { markup, seen, usual_parent: reader.usual_parent, news })
    }
}

impl Reader<'_> {
    fn may(&self, relation: Relation) -> bool {
        self.is_current && self.context.mailbox.relations.contains(&relation)
    }

    fn item(&mut self, event: &Happening) -> Result<Markup> {
        let visit = self.visit;
        let about = event.about_id.as_deref().unwrap_or_default();
        let is_unseen = self.seen_before.is_some_and(|seen| event.seq > seen);
        let is_new = is_unseen && event.by.as_ref() != Some(&visit.user.email);
        let placement = Placement {
            subject: self.case.subject.as_deref().unwrap_or_default(),
            is_open: is_new || self.cards_shown < OPEN_CARDS || visit.query.get("at") == Some(about),
            is_new,
        };
        let card = match (event.what, about.parse::<SendId>(), about.parse::<ApprovalId>()) {
            (EventKind::Received | EventKind::CopyFiled, ..) => self.message(about, placement)?,
            (EventKind::SendSealed, Ok(id), _) => if_allowed(visit.send(id))?.map(|detail| {
                let may_work = self.may(Relation::SendPropose);
                let actions =
                    self.is_current.then(|| cards::send_actions(visit, &detail, may_work, self.seen, self.drafts));
                cards::send_card(visit, &detail, placement, &actions.unwrap_or_default())
            }),
            // The send's own card says these.
            (_, Ok(_), _) => return Ok(html! {}),
            (EventKind::ApprovalAsked, _, Ok(id)) => if_allowed(visit.call(ApprovalShow::new(id)))?
                .filter(|it| it.approval.state == ApprovalState::Pending)
                .map(|it| {
                    let may_let_go = it.approval.is_for_a_call && self.may(Relation::SendPropose);
                    let actions = if may_let_go || self.may(Relation::ApprovalDecide) {
                        cards::approval_actions(visit, &it.approval, self.seen)
                    } else {
                        html! {}
                    };
                    cards::approval_card(visit, &it, &actions)
                }),
            (EventKind::Noted, ..) => {
                return Ok(event
                    .text
                    .as_ref()
                    .map_or_else(|| self.line(event), |text| note(visit, event, text, is_new)));
            }
            _ => None,
        };
        self.cards_shown += usize::from(card.is_some());
        Ok(card.unwrap_or_else(|| self.line(event)))
    }

    fn message(&mut self, id: &str, placement: Placement) -> Result<Option<Markup>> {
        let Some(letter) = id.parse().map_or(Ok(None), |id| if_allowed(MessageCard::open(self.visit, id)))? else {
            return Ok(None);
        };
        let write = |tab: &str| format!("/cases/{}?write={tab}&parent={id}#composer", self.case.id);
        let actions = html! {
            @if self.may(Relation::SendPropose) {
                @if !letter.detail.message.is_sent_copy { a href=(write("reply")) { "Reply to this" } }
                a href=(write("forward")) { "Forward" }
                (widgets::action(self.seen, "link", format!("split:{id}"), "Split off"))
            }
        };
        let card = letter.card(self.visit, placement, &actions);
        let MessageDetail { message, reply_address, automated_reason, .. } = &letter.detail;
        let is_from_requester =
            Some(reply_address) == self.case.requester.as_ref() || message.from == self.case.correspondent;
        let is_by_a_person = may_be_by_a_person(automated_reason.as_deref());
        if is_from_requester && !message.is_sent_copy && is_by_a_person {
            self.usual_parent.get_or_insert(message.id);
        }
        Ok(Some(card))
    }

    fn line(&self, event: &Happening) -> Markup {
        let detail = event.detail.as_deref().unwrap_or_default();
        let words = words::of_event(
            event,
            &if event.what == EventKind::Snoozed { widgets::when(self.visit, detail) } else { detail.into() },
        );
        html! {
            p.event id=[event.about_id.as_ref().filter(|_| event.what == EventKind::ApprovalDenied)] {
                @if !words::is_whole_sentence(event.what) {
                    (widgets::person(self.visit, event.by.as_deref().unwrap_or("Mailda"))) " "
                }
                (words) @if let Some(text) = &event.text { ": " q { bdi { (text) } } }
                " · " (widgets::time(self.visit, &event.at)) (why(event))
            }
        }
    }
}

fn why(event: &Happening) -> Markup {
    html! { @if let Some(run) = event.run_id { " " a href={"/runs/" (run)} { "why" } } }
}

pub(crate) fn note(visit: &Visit, event: &Happening, text: &str, is_new: bool) -> Markup {
    html! {
        section.letter.note.new[is_new] id=[&event.about_id] {
            p.head {
                strong { (widgets::person(visit, event.by.as_deref().unwrap_or_default())) }
                span.quiet { "Note, for staff only" }
                (why(event))
                (widgets::time(visit, &event.at))
            }
            (widgets::text(text))
        }
    }
}
