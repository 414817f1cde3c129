//! The forms under a case's thread, and the one that rewords a waiting reply.

use super::{
    actions::colleague,
    fields,
    writing::{Drafts, Writing, is_open},
};
use crate::{visit::Visit, widgets, widgets::button, words};
use contract::{
    DraftKind, WaitingOn,
    request::{MessageShow, SendNewcomers, TemplateList, TemplateSuggest},
    response::{CaseContext, CaseSummary, Draft, MessageDetail, Newcomers, SendDetail, Template},
};
use mailda_base::error::{Error, Result};
use mailda_mime::{
    address,
    subjects::{collapse_reply_prefixes, without_forward_prefixes},
};
use maud::{Markup, html};
use runtime_ids::MessageId;

struct Composer<'a> {
    visit: &'a Visit<'a>,
    case: &'a CaseSummary,
    context: &'a CaseContext,
    seen: u64,
    /// The requester's newest message.
    usual_parent: Option<MessageId>,
    /// The tab that the address asks for, and the message that it is to answer or forward.
    asked: (&'a str, Option<MessageId>),
}

struct Parent {
    detail: MessageDetail,
    newcomers: Newcomers,
}

fn tab_of(kind: DraftKind) -> &'static str {
    match kind {
        DraftKind::Note => "note",
        DraftKind::Forward => "forward",
        _ => "reply",
    }
}

pub(crate) fn tabs(
    visit: &Visit,
    case: &CaseSummary,
    context: &CaseContext,
    seen: u64,
    usual_parent: Option<MessageId>,
    drafts: &mut Drafts,
) -> Result<Markup> {
    let asked = (visit.query.text("write"), visit.query.text("parent").parse().ok());
    let composer = Composer { visit, case, context, seen, usual_parent, asked };
    let chosen = DraftKind::named(visit.form.text("kind")).map(tab_of).or(visit.query.get("write"));
    let chosen = chosen.or(drafts.first().map(|draft| tab_of(draft.kind))).unwrap_or("reply");
    let tabs = [
        ("reply", "Reply", Some(composer.reply(drafts)?)),
        ("forward", "Forward", composer.forward(drafts)?),
        ("note", "Note", Some(composer.note(drafts))),
    ];
    let is_there = |name: &str| tabs.iter().any(|(tab, _, form)| *tab == name && form.is_some());
    let chosen = if is_there(chosen) { chosen } else { "reply" };
    Ok(html! {
        section.composer #composer aria-label="Write" {
            div.tabs role="radiogroup" aria-label="What to write" {
                @for (name, words, _) in tabs.iter().filter(|(name, ..)| is_there(name)) {
                    label id={"tab-" (name)} {
                        input type="radio" name="tab" value=(name) checked[*name == chosen] autocomplete="off";
                        span { (words) }
                    }
                }
                span.viewers data-viewers { (words::of_viewers(&context.viewers)) }
            }
            @for form in tabs.iter().filter_map(|(.., form)| form.as_ref()) { (form) }
        }
    })
}

impl Composer<'_> {
    /// The draft for a tab, and the message that it is about.
    fn begin(&self, kind: DraftKind, drafts: &mut Drafts) -> (Option<Draft>, Option<Parent>) {
        let asked_parent = self.asked.1.filter(|_| self.asked.0 == tab_of(kind));
        let fits =
            |draft: &Draft| asked_parent.is_none() || draft.parent_id == asked_parent || is_open(self.visit, draft);
        let saved = drafts.take(|draft| draft.kind == kind && fits(draft));
        let id = saved.as_ref().map_or(asked_parent.or(self.usual_parent), |draft| draft.parent_id);
        (saved, id.and_then(|id| self.parent(id).ok()))
    }

    /// It is refused if the message is not on this case.
    fn parent(&self, id: MessageId) -> Result<Parent> {
        let newcomers = self.visit.call(SendNewcomers::new(self.case.id, id))?;
        Ok(Parent { detail: self.visit.call(request!(MessageShow::new(id), max_chars: Some(1)))?, newcomers })
    }

    /// The subject that a reply repeats.
    fn earlier_subject<'a>(&'a self, parent: Option<&'a Parent>) -> &'a str {
        match parent.map(|parent| &parent.detail) {
            Some(parent) if parent.is_forwarded_by_member => without_forward_prefixes(&parent.message.subject),
            Some(parent) => &parent.message.subject,
            None => self.case.subject.as_deref().unwrap_or_default(),
        }
    }

    fn new_reply(&self, parent: Option<&Parent>) -> Writing {
        let chosen = parent
            .map(|it| &it.detail)
            .filter(|it| Some(it.message.id) != self.usual_parent && !it.message.is_sent_copy);
        let to = chosen.map(|parent| &parent.reply_address).or(self.case.requester.as_ref());
        let mut others = parent.map(|parent| parent.detail.others.clone()).unwrap_or_default();
        others.retain(|other| to.is_none_or(|to| !address::is_same(other, to)));
        if let Some(Parent { newcomers, .. }) = parent.filter(|parent| parent.newcomers.looks_forged) {
            others.retain(|other| !newcomers.addresses.contains(other));
        }
        let with_ticket = self.context.ticket_subject.as_deref().filter(|_| self.case.requester.as_ref() == to);
        let subject = format!("Re: {}", with_ticket.unwrap_or(self.earlier_subject(parent)));
        let mut writing = Writing::blank(DraftKind::Message, Some(self.case.id));
        writing.draft.parent_id = parent.map(|parent| parent.detail.message.id);
        writing.draft.to = Vec::from_iter(to.cloned());
        writing.draft.cc = others;
        writing.draft.subject = Some(collapse_reply_prefixes(&subject));
        writing
    }

    fn reply(&self, drafts: &mut Drafts) -> Result<Markup> {
        let (saved, parent) = self.begin(DraftKind::Message, drafts);
        let writing = self.new_reply(parent.as_ref()).or_saved(saved);
        let suggestions = self.suggestions()?;
        let suggested = html! {
            @if !suggestions.is_empty() {
                div.actions role="group" aria-label="Suggested replies" {
                    span.quiet { "Suggested" }
                    @for template in &suggestions { (self.saved_reply(template, "")) }
                }
            }
        };
        let more = html! { (self.send_and_close()) (self.saved_replies(&suggestions)?) };
        let content = html! {
            (widgets::hidden("list", ""))
            (fields::recipients(&writing))
            div data-from-node="warnings" { (self.warnings(&writing, parent.as_ref())) }
            (fields::body("reply", &writing))
            (suggested)
            (self.options(&writing, parent.as_ref()))
            (fields::buttons(&writing, more))
        };
        Ok(fields::form("reply", &writing, Some(self.seen), content))
    }

    /// To close a colleague's case takes a second press, on a button that names them.
    fn send_and_close(&self) -> Markup {
        html! {
            div data-from-node="closing" {
                @if let Some(holder) = colleague(self.visit, self.case.assignee.as_deref()) {
                    details.menu.upward {
                        summary.button { "Send and close" }
                        div {
                            p { bdi { (holder) } " holds this case." }
                            (button("", format!("send-close:{holder}"), "Send, and close their case"))
                        }
                    }
                } @else {
                    (button("", "send-close", "Send and close"))
                }
            }
        }
    }

    fn warnings(&self, writing: &Writing, parent: Option<&Parent>) -> Markup {
        let recipients = || writing.draft.to.iter().chain(&writing.draft.cc);
        let left_out = self.case.requester.as_ref().filter(|it| !recipients().any(|to| address::is_same(to, it)));
        html! {
            @if let Some(requester) = left_out {
                p.notice.warn { "This does not go to " bdi { (requester) } ", whose case it is." }
            }
            @if let Some(Parent { newcomers, .. }) = parent.filter(|parent| !parent.newcomers.addresses.is_empty()) {
                p.notice.warn {
                    "New on this case: " bdi { (newcomers.addresses.join(", ")) } "."
                    @if newcomers.looks_forged { " The message that adds them may be forged, so add them yourself." }
                }
            }
        }
    }

    fn forward(&self, drafts: &mut Drafts) -> Result<Option<Markup>> {
        let (saved, parent) = self.begin(DraftKind::Forward, drafts);
        if saved.is_none() && parent.is_none() {
            return Ok(None);
        }
        let mut usual = Writing::blank(DraftKind::Forward, Some(self.case.id));
        usual.draft.parent_id = parent.as_ref().map(|parent| parent.detail.message.id);
        usual.draft.subject = Some(format!("Fwd: {}", self.earlier_subject(parent.as_ref())));
        let writing = usual.or_saved(saved);
        let content = html! {
            (fields::recipients(&writing))
            @if let Some(Parent { detail: MessageDetail { message, .. }, .. }) = &parent {
                p.line {
                    span { "With" }
                    span {
                        "the message of " (widgets::time(self.visit, &message.received_at)) " from "
                        bdi { (message.from.as_deref().unwrap_or("an unknown sender")) } ", and its files"
                    }
                }
            }
            (fields::body("forward", &writing))
            (self.options(&writing, parent.as_ref()))
            (fields::buttons(&writing, html! {}))
        };
        Ok(Some(fields::form("forward", &writing, Some(self.seen), content)))
    }

    fn note(&self, drafts: &mut Drafts) -> Markup {
        let saved = drafts.take(|draft| draft.kind == DraftKind::Note);
        let writing = Writing::blank(DraftKind::Note, Some(self.case.id)).or_saved(saved);
        let readers = &self.context.readers;
        let short_name = |reader: &'_ String| -> String {
            let namesakes = readers.iter().filter(|other| address::local_part(other) == address::local_part(reader));
            if namesakes.count() == 1 { address::local_part(reader).into() } else { reader.clone() }
        };
        let content = html! {
            textarea #note-text name="body" rows="5" dir="auto" aria-label="Your note, for staff only"
                placeholder="Only staff see a note. Type @ to tell a colleague."
            {
                "\n" (writing.draft.body)
            }
            ul.suggestions role="listbox" aria-label="Colleagues" hidden {
                @for reader in readers.iter().filter(|reader| **reader != self.visit.user.email) {
                    li role="option" data-name=(short_name(reader)) { (reader) }
                }
            }
            div.actions { (button("primary", "send", "Add the note")) (fields::keeping(&writing)) }
        };
        fields::form("note", &writing, Some(self.seen), content)
    }

    fn options(&self, writing: &Writing, parent: Option<&Parent>) -> Markup {
        let draft = &writing.draft;
        let mailbox = &self.context.mailbox;
        let senders = Vec::from_iter(fields::own_addresses(mailbox));
        let alias = parent.and_then(|parent| parent.detail.alias.as_ref());
        let mut choices = draft.from.iter().chain(alias).chain(&mailbox.sender);
        let sender = choices.find(|sender| senders.contains(sender)).unwrap_or(&mailbox.address);
        let has_own_subject = !writing.usual_heading.ends_with(draft.subject.as_deref().unwrap_or_default());
        html! {
            details.options open[has_own_subject || !draft.bcc.is_empty() || draft.quote || draft.no_signature] {
                summary { "Subject, Bcc and signature" }
                (fields::line("Subject", "subject", draft.subject.as_deref().unwrap_or_default()))
                (fields::line("Bcc", "bcc", &draft.bcc.join(", ")))
                @if senders.len() > 1 {
                    div.line { (widgets::select("From", "from", senders.iter().map(|it| (it, it)), sender)) }
                }
                @if parent.is_some() && draft.kind == Some(DraftKind::Message) {
                    (widgets::checkbox("quote", "on", draft.quote, "Quote their message"))
                }
                @if let Some(signature) = &mailbox.signature {
                    (fields::no_signature(writing))
                    div.quiet { (widgets::text(signature)) }
                }
            }
        }
    }

    /// The saved replies that the mailbox's Sorters find likeliest, while the customer waits for an answer.
    fn suggestions(&self) -> Result<Vec<Template>> {
        if self.case.waiting_on != WaitingOn::Us {
            return Ok(Vec::new());
        }
        match self.visit.call(TemplateSuggest::new(self.case.id)) {
            // Whoever may not read the message gets none, and a damaged message must not hide its case.
            Err(error) if matches!(error, Error::Refused(_)) || error.is_damage() => Ok(Vec::new()),
            page => Ok(page?.items),
        }
    }

    /// Those that are not `suggested`, since a parameter can have only one field.
    fn saved_replies(&self, suggested: &[Template]) -> Result<Markup> {
        let mut templates = whole_list!(self.visit, TemplateList::new(), mailbox: Some(self.case.mailbox.clone()))?;
        templates.retain(|template| suggested.iter().all(|it| it.name != template.name));
        Ok(html! {
            @if !templates.is_empty() {
                details.menu.upward {
                    summary.button { "Saved replies" }
                    div { @for template in &templates { (self.saved_reply(template, "link")) } }
                }
            }
        })
    }

    fn saved_reply(&self, template: &Template, class: &str) -> Markup {
        let insert = format!("insert:{}", template.name);
        html! {
            div.saved-reply {
                (button(class, &insert, html! { bdi { (template.name) } }))
                @for param in &template.params {
                    @let name = format!("param:{}:{param}", template.name);
                    input name=(name) value=(self.visit.form.text(&name)) placeholder=(param)
                        aria-label={(param) " for " (template.name)} data-enter=(insert) dir="auto";
                }
            }
        }
    }
}

pub(crate) fn rewording(detail: &SendDetail, seen: u64, drafts: &mut Drafts) -> Markup {
    let id = detail.send.id;
    let mut usual = Writing::blank(DraftKind::Rewording, Some(detail.case_id));
    usual.draft.replaces = Some(id);
    // A split then takes it along with the reply.
    usual.draft.parent_id = detail.parent_id;
    usual.draft.markdown = detail.markdown.is_some();
    usual.draft.body = detail.markdown.as_ref().unwrap_or(&detail.body).clone();
    let writing = usual.or_saved(drafts.take(|draft| draft.replaces == Some(id)));
    let name = format!("rewording-{id}");
    let content = html! {
        (fields::body(&name, &writing))
        @if detail.is_acknowledgement {
            (widgets::checkbox("answers", "on", writing.draft.answers, "This answers them, so it is their turn"))
        }
        div.actions { (button("primary", "send", "Send my wording instead")) (fields::keeping(&writing)) }
    };
    html! {
        details.drawer id={"edit-" (id)} open[writing.is_saved] {
            summary.button { "Edit" }
            (fields::form(&name, &writing, Some(seen), content))
        }
    }
}
