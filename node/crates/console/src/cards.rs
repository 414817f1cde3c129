//! A message, a send and a request for approval, as cards.

use crate::{
    composer,
    composer::Drafts,
    outcomes,
    visit::Visit,
    widgets,
    widgets::{action, button, first_words, sentence},
    words,
    words::GOOD,
};
use budgets::{CONSOLE_MAX_TEXT_CHARS, CONSOLE_MAX_THUMBNAILS};
use contract::{
    RecipientState, SendReason, SendState,
    request::MessageShow,
    response::{Approval, ApprovalDetail, Attachment, MessageDetail, SendDetail},
};
use mailda_base::error::Result;
use mailda_mime::{
    automated::may_be_by_a_person,
    html::sanitized::{HtmlTraits, PICTURES},
    markdown, new_text,
    subjects::collapse_reply_prefixes,
};
use maud::{Markup, PreEscaped, html};
use runtime_ids::MessageId;

pub(crate) struct MessageCard {
    pub(crate) detail: MessageDetail,
    looks: Option<HtmlTraits>,
}

/// How a card stands in its thread.
#[derive(Clone, Copy)]
pub(crate) struct Placement<'a> {
    /// Its own is shown if it differs.
    pub(crate) subject: &'a str,
    pub(crate) is_open: bool,
    pub(crate) is_new: bool,
}

impl Placement<'_> {
    pub(crate) const ALONE: Self = Self { subject: "", is_open: true, is_new: false };

    fn changed_subject(self, own: &str) -> Markup {
        let bare = |subject: &str| collapse_reply_prefixes(&format!("Re: {subject}"));
        html! { @if bare(own) != bare(self.subject) { p.own-subject { (widgets::subject(own)) } } }
    }
}

fn people(fields: &[(&str, &[String])]) -> Markup {
    html! {
        p.people {
            @for (name, addresses) in fields.iter().filter(|(_, all)| !all.is_empty()) {
                span { (name) " " bdi { (addresses.join(", ")) } } " "
            }
        }
    }
}

/// A picture that the text shows gets no thumbnail.
fn files(path: &str, attachments: &[Attachment], shown_in_text: &[String]) -> Markup {
    let needs_thumbnail = |file: &Attachment| {
        PICTURES.contains(&&*file.content_type) && !file.filename.as_ref().is_some_and(|it| shown_in_text.contains(it))
    };
    html! {
        @if !attachments.is_empty() {
            ul.files {
                @for (number, file) in (1..).zip(attachments) {
                    li {
                        a href={(path) "/download?attachment=" (number)} {
                            @if number <= CONSOLE_MAX_THUMBNAILS.value() && needs_thumbnail(file) {
                                img src={(path) "/download?attachment=" (number)} alt="" loading="lazy";
                            }
                            bdi { (file.filename.as_deref().unwrap_or("Unnamed file")) } " "
                            span.quiet { (words::size(file.bytes)) }
                        }
                    }
                }
            }
        }
    }
}

impl MessageCard {
    pub(crate) fn open(visit: &Visit, id: MessageId) -> Result<Self> {
        let request = request!(MessageShow::new(id), max_chars: Some(CONSOLE_MAX_TEXT_CHARS.value() as u32));
        visit.acting.message_with_html_traits(request).map(|(detail, looks)| Self { detail, looks })
    }

    pub(crate) fn card(&self, visit: &Visit, placement: Placement, actions: &Markup) -> Markup {
        let MessageDetail { message, from_name, to, cc, reply_to, attachments, parse_error, text, .. } = &self.detail;
        let is_by_a_program = !may_be_by_a_person(self.detail.automated_reason.as_deref());
        let customer = Vec::from_iter(self.detail.is_forwarded_by_member.then(|| self.detail.reply_address.clone()));
        html! {
            details.letter.ours[message.is_sent_copy].new[placement.is_new] id=(message.id) open[placement.is_open] {
                summary {
                    strong {
                        bdi { (from_name.as_ref().or(message.from.as_ref()).map_or("Unknown sender", String::as_str)) }
                    }
                    @if let (Some(_), Some(from)) = (from_name, &message.from) { bdi.quiet.address { (from) } }
                    @if placement.is_new { (widgets::badge((words::WARN, "New"))) }
                    @if is_by_a_program { (widgets::badge((words::PLAIN, "Automated"))) }
                    (first_words(text))
                    (widgets::time(visit, &message.received_at))
                }
                (people(&[("To", to), ("Cc", cc), ("Reply to", reply_to), ("Forwarded from", &customer)]))
                (placement.changed_subject(&message.subject))
                @if let Some(fault) = parse_error { p.notice.warn { "Not all of it could be read: " (fault) "." } }
                (self.body())
                (files(&format!("/messages/{}", message.id), attachments, &[]))
                div.actions.small { (actions) a href={"/messages/" (message.id) "/download"} { "Download" } }
            }
        }
    }

    fn body(&self) -> Markup {
        let id = self.detail.message.id;
        let MessageDetail { message, to, cc, text, .. } = &self.detail;
        let context = new_text::Context {
            subject: &message.subject,
            from: message.from.as_deref(),
            recipients: to.iter().chain(cc).chain([&message.mailbox]).collect(),
            from_name: None,
            // A fold loses nothing, so any message is read as if it were a reply.
            cites_a_message: true,
        };
        let (own, history) = new_text::before_history(text, &context);
        let plain = html! {
            (widgets::text(own))
            @if !history.is_empty() { details.fold { summary { "Quoted text" } (widgets::text(history)) } }
            @if self.detail.text_is_cut {
                p.notice.warn { "There is more than is shown here. Download it to read the rest." }
            }
        };
        let frame = |looks: &HtmlTraits| {
            html! {
                div.foreign {
                    p.quiet {
                        "As the sender formatted it. "
                        @if looks.has_remote_images {
                            a href={"/messages/" (id) "/formatted?images=remote"} target={"frame-" (id)} {
                                "Show pictures from the web"
                            }
                        }
                    }
                    iframe name={"frame-" (id)} title={"The sender's message: " (self.detail.message.subject)}
                        src={"/messages/" (id) "/formatted"} loading="lazy" sandbox=(crate::files::SANDBOX) {}
                }
            }
        };
        match &self.looks {
            None => plain,
            Some(looks) if looks.is_rich => {
                html! { (frame(looks)) details.fold { summary { "As plain text" } (plain) } }
            }
            Some(looks) => html! { (plain) details.fold { summary { "Formatted" } (frame(looks)) } },
        }
    }
}

fn send_body(detail: &SendDetail) -> Markup {
    let Some(source) = detail.markdown.as_ref().filter(|it| it.len() <= CONSOLE_MAX_TEXT_CHARS.size()) else {
        return widgets::text(&detail.body);
    };
    let locate = |name: &str| match detail.attachments.iter().position(|file| file.filename.as_deref() == Some(name)) {
        Some(place) => Some(format!("/sends/{}/download?attachment={}", detail.send.id, place + 1)),
        // The page loads nothing from the web, and shows that something is there.
        None => name.starts_with("https://").then(|| name.into()),
    };
    html! { div.formatted dir="auto" { (PreEscaped(markdown::to_html(source, locate))) } }
}

pub(crate) fn send_card(visit: &Visit, detail: &SendDetail, placement: Placement, actions: &Markup) -> Markup {
    let send = &detail.send;
    let status_words = words::of_send(&detail.send);
    let rejection = detail.history.iter().rfind(|event| ["cancelled", "denied"].contains(&&*event.what));
    let rejection =
        rejection.filter(|event| event.note.is_some() || words::reason_of(send) == Some(SendReason::Cancelled));
    let shown_in_text = detail.markdown.as_deref().map(markdown::pictures).unwrap_or_default();
    let needs_attention = [words::WARN, words::BAD].contains(&status_words.0) || send.state == SendState::Scheduled;
    html! {
        details.letter.ours.(status_words.0).new[placement.is_new] id=(send.id)
            open[needs_attention || (placement.is_open && send.state != SendState::Cancelled)]
        {
            summary {
                strong { (widgets::person(visit, &send.author)) }
                @if detail.butler_version.is_some() { span.quiet { "Rule" } }
                @if placement.is_new { (widgets::badge((words::WARN, "New"))) }
                (widgets::badge(status_words))
                (first_words(&detail.body))
                (widgets::time(visit, &send.created_at))
                @if let Some(event) = rejection {
                    span.rejection {
                        "Rejected by " (widgets::person(visit, event.by.as_deref().unwrap_or("Mailda")))
                        @if let Some(note) = &event.note { ": " q { bdi { (note) } } }
                    }
                }
            }
            (people(&[("To", &send.to), ("Cc", &detail.cc), ("Bcc", &detail.bcc)]))
            (placement.changed_subject(&send.subject))
            (send_body(detail))
            @if let Some(signature) = &detail.signature { div.quiet { (widgets::text(signature)) } }
            @if let Some(quoted) = &detail.quoted {
                details.fold open[detail.body.is_empty()] { summary { "Quoted text" } (widgets::text(quoted)) }
            }
            (files(&format!("/sends/{}", send.id), &detail.attachments, &shown_in_text))
            @for warning in &send.warnings { p.notice.warn { (sentence(&words::without_jargon(warning))) } }
            @for missed in detail.recipients.iter().filter(
                |it| it.state != RecipientState::Accepted && it.detail.is_some(),
            ) {
                p.notice.bad { bdi { (missed.address) } ": " bdi { (missed.detail.as_deref().unwrap_or_default()) } }
            }
            p.quiet.small {
                @if status_words.0 != GOOD && (send.state, status_words.0) != (SendState::Queued, words::PLAIN) {
                    (sentence(&words::without_jargon(&detail.explanation))) " "
                }
                @if let Some(releaser) = &detail.released_by { "Released by " (widgets::person(visit, releaser)) ". " }
                @for approver in &detail.approved_by { "Approved by " (widgets::person(visit, approver)) ". " }
                @for event in detail.history.iter().filter(|event| Some(*event) != rejection) {
                    @if let Some(note) = &event.note { q { bdi { (note) } } " " }
                }
                @if let Some(run) = detail.run_id { a href={"/runs/" (run)} { "Why it was written" } }
            }
            (actions)
        }
    }
}

/// The verb by which this user can let it through, if they can.
pub(crate) fn gate(visit: &Visit, detail: &SendDetail) -> Option<&'static str> {
    let verb = if words::reason_of(&detail.send) == Some(SendReason::Approval) { "approve" } else { "release" };
    detail.can_act.contains(&visit.user.email).then_some(verb)
}

/// A button that opens a form of its own, which asks why.
struct WithReason<'a> {
    summary: &'a str,
    verb: &'a str,
    words: &'a str,
}

impl WithReason<'_> {
    fn about(&self, visit: &Visit, id: &str, seen: u64) -> Markup {
        let name = format!("reason:{id}");
        html! {
            details.drawer id={(self.verb) "-" (id)} open[visit.form.get(&name).is_some()] {
                summary.button { (self.summary) }
                form.stack method="post" {
                    (widgets::hidden("seen", seen))
                    (widgets::field(visit, "Why, for your colleagues", "text", &name, ""))
                    div { (button("danger", format!("{}:{id}", self.verb), self.words)) }
                }
            }
        }
    }
}

pub(crate) fn send_actions(
    visit: &Visit,
    detail: &SendDetail,
    may_work: bool,
    seen: u64,
    drafts: &mut Drafts,
) -> Markup {
    let send = &detail.send;
    let gate = gate(visit, detail);
    let id = send.id.as_str();
    let with_reason = |summary, verb, words| WithReason { summary, verb, words }.about(visit, id, seen);
    let is_own = may_work && outcomes::can_be_undone(visit, send);
    let has_missed_someone = matches!(send.state, SendState::Failed | SendState::Unknown)
        || (send.state == SendState::Sent && send.reason.is_some());
    html! {
        div.actions id={"actions-" (id)} {
            @if let Some(verb) = gate { (action(seen, "primary", format!("{verb}:{id}"), words::capitalized(verb))) }
            @if may_work && send.state == SendState::Scheduled {
                (action(seen, "", format!("hasten:{id}"), "Send it now"))
            }
            @if is_own {
                @let words = if send.state == SendState::Queued { "Undo" } else { "Back to a draft" };
                (outcomes::undo_send(visit, send, words, None))
            } @else if may_work && send.state == SendState::Awaiting {
                (composer::rewording(detail, seen, drafts))
            }
            @if gate == Some("approve") {
                (with_reason("Deny", "deny", "Deny it"))
            } @else if may_work && send.state == SendState::Awaiting {
                (with_reason("Reject", "cancel", "Reject it"))
            }
            @if may_work && words::reason_of(send) == Some(SendReason::Deferred) {
                (action(seen, "", format!("retry:{id}"), "Try now"))
            }
            @if may_work && has_missed_someone { (with_reason("Send again", "resend", "Send it again")) }
            @if may_work && !is_own && matches!(send.state, SendState::Scheduled | SendState::Queued) {
                (with_reason("Stop it", "cancel", "Do not send it"))
            }
            @if may_work && send.state == SendState::Unknown {
                (action(seen, "", format!("confirm:{id}"), "It did leave"))
                (with_reason("Leave it be", "cancel", "Do not send it"))
            }
        }
    }
}

pub(crate) fn approval_card(visit: &Visit, detail: &ApprovalDetail, actions: &Markup) -> Markup {
    let approval = &detail.approval;
    html! {
        section.letter.warn id=(approval.id) {
            p.head {
                strong { bdi { (approval.butler) } } " asks " (widgets::badge((words::WARN, "Needs approval")))
                (widgets::time(visit, &approval.created_at))
            }
            (widgets::text(&approval.title))
            dl.facts { @for (name, value) in &approval.values { dt { (name) } dd { bdi { code { (value) } } } } }
            @for warning in &detail.warnings { p.notice.warn { (warning) } }
            p.quiet.small {
                @if let Some(asker) = &detail.asked_by {
                    "It was set off by " (widgets::person(visit, asker)) ", who cannot approve it. "
                }
                @if !approval.values.is_empty() { "It goes on with exactly these values. " }
                "It lapses " (widgets::time(visit, &approval.expires_at)) ". "
                a href={"/runs/" (approval.run_id)} { "Why it asks" }
            }
            (actions)
        }
    }
}

pub(crate) fn approval_actions(visit: &Visit, approval: &Approval, seen: u64) -> Markup {
    html! {
        div.actions {
            (action(seen, "primary", format!("grant:{}", approval.id), "Approve"))
            (WithReason { summary: "Deny", verb: "refuse", words: "Deny it" }.about(visit, approval.id.as_str(), seen))
        }
    }
}
