//! Random things that happen on a desk: a case's past, one event, and what follows while runs wait.

use super::{desks::MAILBOXES, grammar::expand};
use butler_ast::v2::Event;
use mailda_base::clock::Time;
use mailda_prover::{
    Story,
    desk::Desk,
    story::{CaseState, Letter, Moment, Scripted},
};
use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};
use serde_json::json;

const WORDS: [&str; 23] = [
    "2026-01-06",
    "2026-02-30",
    "49,90",
    "refund",
    "REFUNDED",
    "Fund",
    "funding",
    "Lawyer",
    "law",
    "judge",
    "#4471",
    "#",
    "7",
    "12",
    "Straße",
    "STRASSE",
    "İ",
    "\u{212a}",
    "ſ",
    "É",
    "a b",
    "Hello",
    "ΑΣ",
];
const LINES: [&str; 5] =
    ["Order: 7", "> a lawyer", "-- ", "On 1 Dec 2025 at 09:00, Support <help@example.com> wrote:\n> refund", " "];
const WHOLE_TEXTS: [&str; 2] =
    ["Thanks!", "Guten Tag, ich habe letzte Woche etwas bestellt und möchte Sie dazu fragen."];
const SENDERS: [&str; 9] = [
    "Mira Lind <mira@example.org>",
    "Law <K@BIG.example>",
    "noah@example.org",
    "no-reply@example.org",
    "MAILER-DAEMON@example.org",
    "help+x@example.com",
    "ben@example.com",
    "accounts@example.net",
    "",
];
const HEADERS: [(&str, &str); 15] = [
    ("X-Priority", "1"),
    ("X-Priority", "refund"),
    ("Precedence", "bulk"),
    ("Precedence", "=?utf-8?q?list?="),
    ("Auto-Submitted", "auto-replied"),
    ("Auto_Submitted", "auto-generated"),
    ("Auto-Submitted", "no"),
    ("X-Auto-Response-Suppress", "All"),
    ("X-Spam-Flag", "YES"),
    ("Authentication-Results", "mx.example.com; dmarc=fail"),
    ("Reply-To", "lind@example.net"),
    ("Reply-To", "billing@example.com"),
    ("Cc", "noah@example.org"),
    ("Cc", "a@example.org, Noah@example.org"),
    ("List-Id", "<news.example.org>"),
];
const FORWARD: &str =
    "\n\n---------- Forwarded message ---------\nFrom: Lind <lind@example.net>\nSubject: Help\n\nrefund";

struct Author<'a>(&'a mut StdRng);

impl Author<'_> {
    fn one<T: Clone>(&mut self, options: &[T]) -> T {
        options.choose(self.0).unwrap().clone()
    }

    /// One more with this chance, again and again.
    fn some<T>(&mut self, chance: f64, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        std::iter::from_fn(|| self.perhaps(chance, &mut make)).collect()
    }

    fn perhaps<T>(&mut self, chance: f64, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.0.random_bool(chance).then(|| make(self))
    }

    fn word(&mut self, rule: &str) -> String {
        expand(rule, 0, self.0)
    }

    fn member(&mut self) -> Option<String> {
        Some(self.word("«member»"))
    }

    fn line(&mut self) -> String {
        self.some(0.6, |it| it.one(&WORDS)).join(" ")
    }

    fn letter(&mut self, mailbox: &str, reply: bool) -> Letter {
        let from = self.perhaps(0.4, |it| it.one(&SENDERS)).unwrap_or(SENDERS[0]);
        let lines = self.some(0.4, |it| it.perhaps(0.5, Self::line).unwrap_or_else(|| it.one(&LINES).into()));
        let file = |it: &mut Self| {
            let (name, kind) = it.one(&[("Invoice.pdf", "application/pdf"), ("law.txt", "application/zip")]);
            json!({"filename": name, "content_type": kind, "bytes": it.one(&[1, 7, 5000])})
        };
        let letter = Letter {
            envelope_from: self.perhaps(0.15, |it| it.one(&["", "form@shop.example", "owner-x@example.org"]).into()),
            envelope_to: Some(self.perhaps(0.1, |_| mailbox.replace('@', "+law@")).unwrap_or(mailbox.into())),
            reply,
            from: Some(from.into()),
            subject: self.line(),
            headers: self.some(0.3, |it| it.one(&HEADERS)).into_iter().map(|(a, b)| (a.into(), b.into())).collect(),
            body: [vec![self.line()], lines].concat().join("\n") + if from.starts_with("ben") { FORWARD } else { "" },
            attachments: self.some(0.3, file),
        };
        match self.perhaps(0.2, |it| it.one(&WHOLE_TEXTS)) {
            Some(body) => Letter { subject: format!("Re: {}", letter.subject), body: body.into(), ..letter },
            None => letter,
        }
    }

    fn case_state(&mut self) -> CaseState {
        let closed = self.0.random_bool(0.2);
        let field = |it: &mut Self| it.one(&[("order", "7"), ("count", "12"), ("tier", "gold")]);
        CaseState {
            closed,
            assignee: self.perhaps(0.4, Self::member).flatten().filter(|_| !closed),
            folder: self.perhaps(0.15, |it| it.one(&["archive", "quarantine"]).into()),
            labels: self.some(0.3, |it| it.word("«label»")),
            fields: self.some(0.3, field).into_iter().map(|(name, value)| (name.into(), value.into())).collect(),
            changed_by_agent: self.0.random_bool(0.1),
        }
    }

    fn customer(&mut self) -> serde_json::Map<String, serde_json::Value> {
        let records = [
            json!({"tier": "silver", "language": "de", "open_cases": 3}),
            json!({"name": "refund", "company": "LAW", "owner": self.member(), "cases_in_30_days": 8}),
        ];
        self.one(&records).as_object().cloned().unwrap()
    }

    /// Something that a customer, a member or time does to a case that is in `mailbox`.
    fn event(&mut self, trigger: Event, desk: &Desk, mailbox: &str) -> Moment {
        let mut moment = Moment { by: self.member(), ..Moment::default() };
        match trigger {
            Event::MailSent => moment.answered_by = self.member(),
            Event::MailBounced => moment.bounces = true,
            Event::CaseAssigned => moment.assigned_to = self.member(),
            Event::CaseClosed => moment.closed_by = self.member(),
            Event::CaseReopened => moment.reopened_by = self.member(),
            Event::CaseLabeled => {
                moment.labeled = self.one(&["a", "b", "c", "a b", "c a"]).split(' ').map(String::from).collect()
            }
            Event::CaseRouted => moment.routed_to = MAILBOXES.iter().find(|it| **it != mailbox).map(|it| (*it).into()),
            Event::CaseIdle => moment.after = Some("1d".into()),
            Event::CaseDue => moment.after = Some("2h".into()),
            Event::CaseRated => moment
                .rated
                .extend([("score".into(), self.one(&[1, 5]).into()), ("comment".into(), self.line().into())]),
            Event::Hook => {
                let (email, cents) =
                    (self.one(&["mira@example.org", "x@example.org"]), self.one(&[json!(12), json!("x")]));
                let with = json!({"email": email, "cents": cents, "carrier": self.perhaps(0.7, Self::line)});
                moment.hook = Some(Scripted { to: "shop.shipped".into(), with, status: None });
            }
            Event::Manual => {
                let mut butlers =
                    desk.butlers.iter().filter(|it| it.program.butler.trigger().events.contains(&trigger));
                moment.run = butlers.next().map(|butler| butler.name().into());
            }
            _ => moment.mail = Some(self.letter(mailbox, true)),
        }
        moment
    }

    /// No Butler starts on any of it, so no earlier run is still waiting at the event.
    fn past(&mut self, trigger: Event, mailbox: &str) -> Vec<Moment> {
        let quiet = Moment { quiet: true, ..Moment::default() };
        let mut past = vec![Moment { mail: Some(self.letter(mailbox, false)), ..quiet.clone() }];
        let chance = if trigger == Event::MailBounced { 1.0 } else { 0.4 };
        past.extend(self.perhaps(chance, |it| Moment { answered_by: it.member(), ..quiet.clone() }));
        past.extend(self.perhaps(0.2, |it| Moment { mail: Some(it.letter(mailbox, true)), ..quiet.clone() }));
        let state = self.perhaps(0.6, Self::case_state).unwrap_or_default();
        let closed = CaseState { closed: true, assignee: None, ..state.clone() };
        past.push(Moment {
            becomes: Some(if trigger == Event::CaseReopened { closed } else { state }),
            ..quiet.clone()
        });
        // Stock is taken when a moment ends. An event that came seconds before that could have slept and woken by then.
        let chance = if matches!(trigger, Event::CaseIdle | Event::CaseDue) { 0.0 } else { 0.3 };
        past.extend(self.perhaps(chance, |_| Moment { after: Some("7s".into()), ..quiet }));
        past
    }

    fn afterwards(&mut self, mailbox: &str) -> Moment {
        let mut moment = Moment::default();
        match self.0.random_range(0..8) {
            0 | 1 => moment.after = Some(self.one(&["2h", "2d"]).into()),
            2 | 3 => moment.approved_by = self.member(),
            4 => moment.denied_by = self.member(),
            5 => moment.mail = Some(self.letter(mailbox, true)),
            6 => moment.answered_by = self.member(),
            _ => moment.becomes = Some(self.case_state()),
        }
        moment
    }

    fn answers(&mut self) -> Vec<Scripted> {
        let orders = [json!({"status": "sent", "cents": 12}), json!({"cents": "x"}), json!([]), json!({"status": 1.5})];
        let usual = [
            ("shop.order", &orders[..]),
            ("shop.latest", &[json!({"id": 7}), json!({"id": "8"}), json!({"id": ""})]),
            ("shop.refund", &[json!({})]),
            ("small", &[json!({"label": "a"}), json!({"label": "b"})]),
            (
                "faq",
                &[
                    json!({"choice": "order"}),
                    json!({"choice": "hours", "spot_check": true}),
                    json!({"guess": "hours"}),
                ],
            ),
            ("topics", &[json!({"choice": "a"}), json!({"choice": "b"}), json!({"guess": "a"})]),
            ("writer", &[json!({"text": "12"}), json!({"text": "Sorry."})]),
        ];
        let answer = |(to, bodies): &(&str, &[_])| {
            // Any other call would be tried again later, and a proof takes runs to need no time.
            let lost = if *to == "shop.refund" { 500 } else { 400 };
            let status = self.perhaps(0.25, |it| it.one(&[400, 404, lost]));
            Scripted { to: (*to).into(), with: self.one(bodies), status }
        };
        usual.iter().chain(&usual).map(answer).collect()
    }
}

pub(super) fn story(desk: &Desk, random: &mut StdRng) -> Story {
    let mut author = Author(random);
    let listened_to = Vec::from_iter(desk.butlers.iter().flat_map(|it| it.program.butler.trigger().events.clone()));
    let trigger = author.one(&[&listened_to[..], &[Event::MailReceived]].concat());
    let mailbox = author.one(&[MAILBOXES[0], MAILBOXES[0], MAILBOXES[0], MAILBOXES[1]]);
    let mailbox = if trigger == Event::CaseDue { MAILBOXES[1] } else { mailbox };
    let is_new = trigger == Event::MailReceived && author.0.random_bool(0.6);
    let mut timeline = if is_new { Vec::new() } else { author.past(trigger, mailbox) };
    let event = timeline.len();
    timeline.push(match is_new {
        true => Moment { mail: Some(author.letter(mailbox, false)), ..Moment::default() },
        false => author.event(trigger, desk, mailbox),
    });
    timeline.extend(author.some(0.6, |it| it.afterwards(mailbox)));
    timeline.extend(author.perhaps(0.4, |it| Moment { becomes: Some(it.case_state()), ..Moment::default() }));
    timeline.extend(author.perhaps(0.6, |_| Moment { after: Some("2h".into()), ..Moment::default() }));
    let changed = author.0.random_range(0..timeline.len());
    timeline[changed].customer = author.perhaps(0.4, Author::customer).unwrap_or_default();
    if trigger == Event::CaseDue {
        timeline[0].customer.insert("tier".into(), "gold".into());
    }
    timeline[0].busy = Vec::from_iter(author.perhaps(0.2, Author::member).flatten());
    timeline[0].away = Vec::from_iter(author.perhaps(0.1, Author::member).flatten());
    // A Monday at nine, a Saturday night, a Sunday on which the clocks change, and a Monday at closing time.
    let at =
        author.one(&["2026-01-05T09:00:00Z", "2026-01-10T23:30:00Z", "2026-03-29T03:59:58Z", "2026-07-06T15:00:00Z"]);
    let (answers, time) = (author.answers(), Time::from_seconds(0));
    Story { at: at.into(), answers, timeline, event, trigger, time, mailbox: mailbox.into() }
}
