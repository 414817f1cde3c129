//! Cases, searches and reports, for a person.

use crate::terminal::{block, bold, columns, dim, next_step, safe, yellow};
use contract::{
    EventKind, Folder, WaitingOn,
    names::shell_word,
    response::{
        CaseContext, CaseDetail, CaseSummary, Count, Customer, CustomerDetail, Durations, Figures, Found, Happening,
        InboxCounts, InboxRow, Page, Report,
    },
};

fn table<const N: usize>(heading: [&str; N], rows: impl Iterator<Item = [String; N]>, margin: &str) -> String {
    let rows = Vec::from_iter(rows);
    let used = Vec::from_iter((0..N).filter(|column| rows.iter().any(|row| !row[*column].is_empty())));
    let all = [heading.map(String::from)]
        .into_iter()
        .chain(rows)
        .map(|row| used.iter().map(|column| row[*column].clone()).collect());
    if used.is_empty() { format!("{margin}None.\n") } else { columns(&Vec::from_iter(all), margin, true) }
}

fn more(next: &Option<String>) -> String {
    next.as_ref().map(|cursor| next_step(&format!("for more, add --after {}", shell_word(cursor)))).unwrap_or_default()
}

fn or_blank(text: &Option<String>) -> String {
    text.clone().unwrap_or_default()
}

fn turn(case: &CaseSummary) -> String {
    if case.waiting_on == WaitingOn::Nobody { String::new() } else { case.waiting_on.to_string() }
}

fn due(case: &CaseSummary) -> String {
    case.due_at.as_ref().zip(case.due_for).map(|(at, target)| format!("{at} ({target})")).unwrap_or_default()
}

pub(crate) fn list(page: &Page<CaseSummary>) -> String {
    let has_several = page.items.iter().any(|case| case.mailbox != page.items[0].mailbox);
    let row = |case: &CaseSummary| {
        [
            case.number.to_string(),
            case.state.to_string(),
            turn(case),
            or_blank(&case.assignee),
            if has_several { case.mailbox.clone() } else { String::new() },
            or_blank(&case.correspondent),
            or_blank(&case.subject),
            case.labels.join(", "),
            case.active_at.clone(),
            due(case),
            or_blank(&case.snoozed_until),
        ]
    };
    let heading = [
        "CASE",
        "STATE",
        "WAITS ON",
        "ASSIGNEE",
        "MAILBOX",
        "WITH",
        "SUBJECT",
        "LABELS",
        "ACTIVE AT",
        "DUE",
        "SNOOZED UNTIL",
    ];
    table(heading, page.items.iter().map(row), "") + &more(&page.next)
}

pub(crate) fn customer(detail: &CustomerDetail) -> String {
    let it = &detail.customer;
    let facts = [
        ("addresses", it.addresses.join(", ")),
        ("company", or_blank(&it.company)),
        ("tier", or_blank(&it.tier)),
        ("owner", or_blank(&it.owner)),
        ("language", or_blank(&it.language)),
        ("blocked", if it.blocked { "yes" } else { "" }.into()),
    ];
    let facts = facts.into_iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| vec![name.into(), value]);
    format!(
        "{}\n{}{}\n{}\n{}",
        bold(it.name.as_ref().unwrap_or(&it.address)),
        columns(&Vec::from_iter(facts), "", false),
        it.note.as_ref().map(|note| block(note, "")).unwrap_or_default(),
        bold("Cases"),
        list(&Page::new(detail.cases.clone(), detail.next.clone()))
    )
}

pub(crate) fn customers(page: &Page<Customer>) -> String {
    let row = |it: &Customer| {
        let blocked = if it.blocked { "yes" } else { "" }.into();
        [it.address.clone(), or_blank(&it.name), or_blank(&it.company), or_blank(&it.tier), blocked]
    };
    table(["ADDRESS", "NAME", "COMPANY", "TIER", "BLOCKED"], page.items.iter().map(row), "") + &more(&page.next)
}

pub(crate) fn inbox(page: &Page<InboxRow>) -> String {
    let row = |row: &InboxRow| {
        let case = &row.case;
        [
            case.number.to_string(),
            turn(case),
            or_blank(&case.assignee),
            or_blank(&row.correspondent_name.clone().or(case.correspondent.clone())),
            or_blank(&case.subject),
            due(case),
            or_blank(&row.preview),
        ]
    };
    let heading = ["CASE", "WAITS ON", "ASSIGNEE", "WITH", "SUBJECT", "DUE", "NEWEST MESSAGE"];
    table(heading, page.items.iter().map(row), "") + &more(&page.next)
}

pub(crate) fn inbox_counts(counts: &InboxCounts) -> String {
    let row = |name: String, count: &Count| {
        vec![name, format!("{}{}", count.at_least, if count.may_be_more { "+" } else { "" })]
    };
    let views = counts.views.iter().map(|(view, count)| row(view.to_string(), count));
    let labels = counts.labels.iter().map(|(name, count)| row(format!("label {name}"), count));
    let others = [("waiting", &counts.waiting), ("undelivered", &counts.undelivered), ("tasks", &counts.tasks)];
    let others = others.map(|(name, count)| row(name.into(), count));
    columns(&Vec::from_iter(views.chain(labels).chain(others)), "", false)
}

pub(crate) fn context(context: &CaseContext) -> String {
    let mailbox = &context.mailbox;
    let relations = Vec::from_iter(mailbox.relations.iter().map(|relation| relation.as_str())).join(", ");
    let facts = [vec!["mailbox".into(), mailbox.address.clone()], vec!["you hold".into(), relations]];
    let fields =
        mailbox.fields.iter().map(|field| [field.name.clone(), field.kind.to_string(), field.choices.join(", ")]);
    let runs = context.runs.iter().map(|run| [run.id.to_string(), run.butler.clone(), run.state.to_string()]);
    let others = context.other_cases.iter();
    let others = others.map(|case| [case.number.to_string(), case.state.to_string(), or_blank(&case.subject)]);
    let sections = [
        ("Fields", table(["NAME", "TYPE", "CHOICES"], fields, "  ")),
        ("Runs", table(["ID", "BUTLER", "STATE"], runs, "  ")),
        ("Other cases", table(["CASE", "STATE", "SUBJECT"], others, "  ")),
    ];
    columns(&facts, "", false) + &sections.map(|(title, rows)| format!("\n{}\n{rows}", bold(title))).concat()
}

fn event_table<'a>(all: impl Iterator<Item = &'a Happening>, margin: &str) -> String {
    let row = |it: &Happening| {
        let words =
            it.text.as_ref().filter(|_| it.what != EventKind::Noted).or(it.detail.as_ref()).or(it.about_id.as_ref());
        let what = match it.what {
            EventKind::SendSealed => "send submitted".into(),
            other => other.as_str().replace('_', " "),
        };
        [it.at.clone(), what, or_blank(&it.by), words.cloned().unwrap_or_default()]
    };
    table(["AT", "WHAT", "BY", "DETAIL"], all.map(row), margin)
}

pub(crate) fn timeline(page: &Page<Happening>) -> String {
    event_table(page.items.iter(), "") + &more(&page.next)
}

pub(crate) fn case(detail: &CaseDetail) -> String {
    let case = &detail.case;
    let facts = [
        ("id", case.id.to_string()),
        ("mailbox", case.mailbox.clone()),
        ("state", case.state.to_string()),
        ("folder", if case.folder == Folder::Inbox { String::new() } else { case.folder.to_string() }),
        ("snoozed until", or_blank(&case.snoozed_until)),
        ("routed to", case.routed_to.map(|id| id.to_string()).unwrap_or_default()),
        ("assignee", or_blank(&case.assignee)),
        ("requester", or_blank(&case.requester)),
        (
            "waits on",
            case.waiting_since.as_ref().map(|since| format!("{}, since {since}", turn(case))).unwrap_or_default(),
        ),
        ("due", due(case)),
        (
            "rating",
            detail.rating.as_ref().map(|it| format!("{}/5 {}", it.score, or_blank(&it.comment))).unwrap_or_default(),
        ),
        ("labels", case.labels.join(", ")),
    ];
    let fields = detail
        .fields
        .iter()
        .map(|(name, value)| (name.as_str(), value.as_str().map_or_else(|| value.to_string(), String::from)));
    let facts = facts
        .into_iter()
        .chain(fields)
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| vec![name.into(), value]);
    let messages = detail
        .messages
        .iter()
        .map(|it| [it.id.to_string(), it.received_at.clone(), or_blank(&it.from), it.subject.clone()]);
    let sends = detail.sends.iter().map(|it| {
        let caution = Vec::from_iter(it.caution.iter().chain(&it.earlier_butler).map(String::as_str)).join(": ");
        [it.id.to_string(), it.state.to_string(), or_blank(&it.reason), caution, it.author.clone(), it.to.join(", ")]
    });
    let tasks = detail.tasks.iter().map(|it| {
        [
            it.id.to_string(),
            if it.done { "done" } else { "to do" }.into(),
            or_blank(&it.title),
            or_blank(&it.assignee),
            or_blank(&it.due_at),
        ]
    });
    let notes = detail
        .notes
        .iter()
        .map(|it| format!("  {}\n{}", dim(&format!("{} at {}", it.author, it.at)), block(&it.text, "    ")));
    let passed_over = detail.passed_over.iter().map(|it| [&it.at, &it.butler, &it.trigger, &it.why].map(String::clone));
    let sections = [
        ("Messages", detail.messages.len(), table(["ID", "AT", "FROM", "SUBJECT"], messages, "  ")),
        ("Sends", detail.sends.len(), table(["ID", "STATE", "REASON", "CAUTION", "AUTHOR", "TO"], sends, "  ")),
        ("Tasks", detail.tasks.len(), table(["ID", "STATE", "TITLE", "ASSIGNEE", "DUE AT"], tasks, "  ")),
        ("Notes", detail.notes.len(), notes.collect()),
        (
            "Butlers that did not start",
            detail.passed_over.len(),
            table(["AT", "BUTLER", "ON", "BECAUSE"], passed_over, "  "),
        ),
        ("Timeline", detail.timeline.len(), event_table(detail.timeline.iter(), "  ")),
    ];
    let sections = sections
        .into_iter()
        .filter(|(_, count, _)| *count > 0)
        .map(|(title, _, rows)| format!("\n{}\n{rows}", bold(title)));
    let heading = bold(format!("Case {}  {}", case.number, or_blank(&case.subject)).trim_end());
    format!(
        "{heading}\n{}{}{}",
        columns(&Vec::from_iter(facts), "", false),
        String::from_iter(sections),
        more(&detail.next)
    )
}

pub(crate) fn found(found: &Found) -> String {
    let hits = found.items.iter().map(|hit| {
        let mail = hit.message_id.map(|id| id.to_string()).or(hit.send_id.map(|id| id.to_string()));
        let id = mail.unwrap_or_else(|| if hit.note_id.is_some() { "a note" } else { "the case" }.into());
        let from = or_blank(&hit.from);
        let from = hit.from_name.as_ref().map_or(from.clone(), |name| format!("{name} <{from}>"));
        let origin = dim(&format!("{from}, {}, {id}", hit.at));
        format!(
            "{}\n  {origin}\n  {}\n",
            bold(&format!("Case {}  {}", hit.case_number, hit.subject)),
            safe(&hit.snippet)
        )
    });
    let nothing = if found.items.is_empty() && found.next.is_none() { "Nothing was found.\n" } else { "" };
    let lag = "some mail is not indexed yet. `mailda serve` or `mailda work` catches up.";
    let lag = if found.behind { format!("{} {lag}\n", yellow("note:")) } else { String::new() };
    String::from_iter(hits) + nothing + &lag + &more(&found.next)
}

/// To its two largest units. A day is not one, since working hours do not add up to days.
fn span(seconds: u64) -> String {
    match (seconds / 3600, seconds / 60 % 60) {
        (0, 0) => format!("{seconds}s"),
        (0, minutes) => format!("{minutes}m {:02}s", seconds % 60),
        (hours, minutes) => format!("{hours}h {minutes:02}m"),
    }
}

pub(crate) fn report(report: &Report) -> String {
    let times = |it: &Durations| {
        it.median_seconds
            .zip(it.p90_seconds)
            .map_or("-".into(), |(median, p90)| format!("{} / {}", span(median), span(p90)))
    };
    let row = |key: &str, then_key: &str, it: &Figures| {
        let (targets, ratings) = (&it.targets, &it.ratings);
        let met = targets.percent.map(|share| format!("{share}% of {}", targets.met + targets.missed));
        let rated = ratings.average.map(|average| format!("{average} from {}", ratings.count));
        let [received, opened, closed, backlog] =
            [it.received, it.opened, it.closed, it.backlog].map(|count| count.to_string());
        let (answer, close) = (times(&it.first_response), times(&it.time_to_close));
        [
            key.into(),
            then_key.into(),
            received,
            opened,
            closed,
            backlog,
            answer,
            close,
            or_blank(&met),
            or_blank(&rated),
        ]
    };
    let no_second_key = if report.groups.iter().any(|group| group.then_key.is_some()) { "(none)" } else { "" };
    let groups = report.groups.iter().map(|it| {
        row(it.key.as_deref().unwrap_or("(none)"), it.then_key.as_deref().unwrap_or(no_second_key), &it.figures)
    });
    let heading =
        ["", "", "RECEIVED", "OPENED", "CLOSED", "BACKLOG", "FIRST RESPONSE", "TIME TO CLOSE", "TARGETS MET", "RATING"];
    let figures = table(heading, groups.chain([row("All", "", &report.figures)]), "");
    let butlers = report.butlers.iter().map(|it| {
        let [proposed, unattended, released, edited, cancelled] =
            [it.proposed, it.unattended, it.released, it.edited, it.cancelled].map(|count| count.to_string());
        [it.butler.clone(), proposed, unattended, released, edited, cancelled]
    });
    let butlers = table(["BUTLER", "PROPOSED", "UNATTENDED", "RELEASED", "EDITED", "CANCELLED"], butlers, "");
    let legend = dim(&format!(
        "Times are the median and the 90th percentile, in working hours where a mailbox has them. Days are in {}.",
        report.time_zone
    ));
    format!("{figures}{legend}\n{}", if report.butlers.is_empty() { String::new() } else { format!("\n{butlers}") })
}
