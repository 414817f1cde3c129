//! The records that `mailda/v2` has fuller, and those that only it has.

use super::*;
use butler_ast::v2::Event as Trigger;

records! {
    Event = "`event`" {
        /// The message that arrived, or else the requester's newest. With none, it and what is read from it are empty.
        #[trusted] message_id: String,
        /// Its thread.
        #[trusted] conversation_id: String,
        /// Its case.
        #[trusted] case_id: String,
        /// The case's mailbox.
        #[trusted] mailbox_id: String,
        /// That mailbox's first address.
        #[trusted] mailbox_address: String,
        /// The subject, or `""`.
        subject: String,
        /// The address in From, in lower case. Anyone can write anything there.
        from: Option<String>,
        /// The name in From.
        from_name: Option<String>,
        /// The envelope sender, or `""` if null.
        return_path: String,
        /// The addresses in To, in lower case.
        to: Vec<String>,
        /// The addresses in Cc, in lower case.
        cc: Vec<String>,
        /// How many files it carries. A signature's logo is none.
        attachment_count: i64,
        /// Whether a program sent it, or it forbids automatic answers. A `draft` is refused for such mail.
        is_automated: bool,
        /// Why it counts as automated.
        automated_reason: Option<String> =
            &["bounce", "auto_reply", "list", "no_reply", "self", "unread_headers", "replies_suppressed"],
        /// Whether it has just arrived, and began its case.
        #[trusted] is_new_case: bool,
        /// What could not be read.
        parse_error: Option<String>,
        /// When it arrived, as RFC 3339 in UTC.
        #[trusted] received_at: String,
        /// The day, `YYYY-MM-DD`, in the Node's time zone.
        #[trusted] received_date: String,
        /// The weekday there.
        #[trusted] received_weekday: String = WEEKDAYS,
        /// The time there, `HH:MM`.
        #[trusted] received_time: String,
        /// Its body as plain text, up to `email.max_lookup_text_bytes`.
        text: String,
        /// The same without quoted history or signature. What it forwards is kept.
        new_text: String,
        /// The language of what is new in it, such as `de`. Null if that is too short to tell.
        language: Option<String>,
        /// Whether it only says thanks, as "Thanks! Kim" does. If in doubt, it is false.
        is_thanks: bool,
        /// The first value of each header, as in `event.headers['X-Priority']`. One that is absent is null.
        headers: BTreeMap<String, Value>,
        /// Its files.
        attachments: Vec<Attachment>,
        /// The first address in Reply-To.
        reply_to: Option<String>,
        /// The address that it came to, with any `+tag`, in lower case. Of several of one mailbox's, it is the first.
        delivered_to: Option<String>,
        /// Whether the mailbox is in its working hours now. One with no hours always is.
        #[trusted] in_hours: bool,
        /// When it next is, as `YYYY-MM-DD HH:MM` in their time zone.
        #[trusted] next_open: String,
        /// The weekday then.
        #[trusted] next_open_weekday: String = WEEKDAYS,
        /// Whether the case's requester wrote it.
        is_requester: bool,
        /// Whether the MTA or the provider marked it as spam.
        is_spam: bool,
        /// What DMARC found, if the mailbox says `trust_authentication: true`.
        dmarc: Option<String> = &["pass", "fail"],
        /// The case, as it is when this Butler's turn comes.
        #[trusted] case: Case,
        /// The customer whom a reply would go to. With no message, the case's requester.
        #[trusted] customer: Customer,
        /// Who did it: a user's address or a Butler's name. Null if mail did, or someone who is no user.
        #[trusted] actor: Option<String>,
        /// Whether a Butler did it.
        #[trusted] by_butler: bool,
        /// The label that was added.
        #[trusted] label: String,
        /// The address of the mailbox that the case came from.
        #[trusted] routed_from: String,
        /// Why the send did not arrive, as a code such as `bounced` or `relay_rejected`.
        #[trusted] reason: String,
        /// The target that is due.
        #[trusted] target: String = &["first_answer", "next_answer", "close"],
        /// The case's latest rating.
        #[trusted] rating: Rating,
        /// The hook that was called, as `CONNECTOR.HOOK`.
        #[trusted] hook: String,
        /// The JSON object that the service sent.
        payload: BTreeMap<String, Value>,
        /// Whether the hook names a `correspondent`, and a reply would go to that address.
        is_about_requester: bool,
    }
    Case = "a case" {
        /// Its id.
        #[trusted] id: String,
        /// Its thread.
        #[trusted] conversation_id: String,
        /// Its mailbox.
        #[trusted] mailbox_id: String,
        /// Where it stands.
        #[trusted] state: String = &["open", "claimed", "closed"],
        /// The address of the user who holds it, or the id of the Butler.
        #[trusted] assignee: Option<String>,
        /// When it began.
        #[trusted] created_at: String,
        /// The newest inbound message that is not automated.
        #[trusted] last_message_id: Option<String>,
        /// Whether that has been answered: by a person, or by a reply that says `answers` and has left.
        #[trusted] answered: bool,
        /// If so, how long ago it last was.
        #[trusted] seconds_since_answer: Option<i64>,
        /// If not, how long the oldest message that has no such answer has waited.
        #[trusted] seconds_unanswered: Option<i64>,
        /// Whether a Butler has replied since that message.
        #[trusted] butler_replied: bool,
        /// The moment of the lookup.
        #[trusted] now: Moment,
        /// Its number.
        #[trusted] number: i64,
        /// Its page in the console, or `""` if `console_url` is not set.
        #[trusted] url: String,
        /// The page on which its customer can rate it, or `""` if `console_url` is not set.
        #[trusted] rating_url: String,
        /// Its labels, in lower case.
        #[trusted] labels: Vec<String>,
        /// The values of its fields. One that is not set is null.
        fields: BTreeMap<String, Value>,
        /// Where it is kept.
        #[trusted] folder: String = &["inbox", "archive", "quarantine"],
    }
    Customer = "a customer" {
        /// The name that staff gave them, or else the one in their mail.
        name: Option<String>,
        /// Their company's name.
        #[trusted] company: Option<String>,
        /// Their own tier, or else their company's, in lower case.
        #[trusted] tier: Option<String>,
        /// The address of the user who looks after their company.
        #[trusted] owner: Option<String>,
        /// The language that staff have set for them, such as `de` or `pt-br`.
        #[trusted] language: Option<String>,
        /// This case, and their others that are open in this mailbox's inbox, up to `customer.max_counted_cases`.
        open_cases: i64,
        /// This case, and their others that began in this mailbox in the last 30 days, up to the same limit.
        cases_in_30_days: i64,
    }
    Rating = "a rating" {
        /// From 1, the worst, to 5.
        score: i64,
        /// The customer's own words.
        comment: Option<String>,
    }
    Classified = "the answer to `llm.classify`" {
        /// One of your labels' names.
        #[trusted] label: String,
    }
    Sorted = "the answer to `sort` or `answer`" {
        /// The likeliest of the Sorter's Templates or labels. Null while it has no example of any.
        #[trusted] guess: Option<String>,
        /// The same if it is sure, and otherwise null.
        #[trusted] choice: Option<String>,
    }
    Written = "the answer to `llm.summarize` or `llm.draft`" {
        /// What the model wrote.
        text: String,
    }
    Judged = "the answer to `llm.evaluate`" {
        /// Whether the model found that the criteria hold.
        passed: bool,
        /// Why.
        reason: String,
    }
    Rendered = "a rendered template" {
        /// Its subject.
        subject: String,
        /// Its text, without any formatting.
        body: String,
        /// Its text with the formatting, if the Template has `format: markdown`.
        markdown: Option<String>,
    }
}

/// The field of `event` that holds what a hook was sent. No template is given it.
pub const PAYLOAD: &str = "payload";

/// The triggers under which a field of `event` is there, unless it is there under all.
pub fn triggers_with(field: &str) -> Option<&'static [Trigger]> {
    use Trigger::{CaseAssigned, CaseClosed, CaseLabeled, CaseReopened, CaseRouted, MailBounced, MailSent, Manual};
    Some(match field {
        "actor" => &[MailSent, MailBounced, CaseAssigned, CaseClosed, CaseReopened, CaseLabeled, CaseRouted, Manual],
        "by_butler" => &[MailBounced, CaseAssigned, CaseClosed, CaseReopened, CaseLabeled, CaseRouted],
        "label" => &[CaseLabeled],
        "routed_from" => &[CaseRouted],
        "reason" => &[MailBounced],
        "target" => &[Trigger::CaseDue],
        "rating" => &[Trigger::CaseRated],
        "hook" | PAYLOAD | "is_about_requester" => &[Trigger::Hook],
        _ => return None,
    })
}
