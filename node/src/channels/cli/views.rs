//! Responses, for a person. A few have a view of their own, and the rest are shown as their fields.

use super::{
    case_views, diagnostics, service_views,
    terminal::{block, bold, columns, counted, dim, green, next_step, red, safe, yellow},
};
use crate::{
    channels::shown::{Record, Shown, label},
    directory::shell_word,
    error::Result,
    simulation::outcomes::in_words,
};
use butler_ast::{Bill, Severity, v2::Event, wording::quote};
use contract::{Command, Folder, Request, RunState, SendState, request::*, response::*};
use serde_json::from_str;

/// What a command of the catalogue answered.
pub(super) struct Answer {
    pub(super) command: &'static Command,
    pub(super) json: String,
}

impl Answer {
    /// The response, if the command was an `R`.
    pub(super) fn to<R: Request>(&self) -> Result<Option<R::Response>> {
        Ok((self.command.name == R::COMMAND.name).then(|| from_str(&self.json)).transpose()?)
    }

    fn view<R: Request>(&self, view: fn(&R::Response) -> String) -> Result<Option<String>> {
        Ok(self.to::<R>()?.as_ref().map(view))
    }
}

pub(super) fn of(answer: &Answer) -> Result<String> {
    let view = own_view(answer)?.map_or_else(|| as_fields(&answer.json), Ok)?;
    let sends = sends_acted_on(answer)?;
    let advice = sends.as_deref().map(after_sending).or(advice(answer)?);
    Ok(view + &warnings(&sends.unwrap_or_default()) + &advice.map(next_step).unwrap_or_default())
}

/// The sends that the command has written or let through.
fn sends_acted_on(answer: &Answer) -> Result<Option<Vec<SendSummary>>> {
    let many = answer.to::<SendRelease>()?.or(answer.to::<SendApprove>()?).or(answer.to::<SendRetry>()?);
    let one = answer.to::<SendCompose>()?.or(answer.to::<SendResend>()?).or(answer.to::<SendEdit>()?);
    Ok(many.map(|sends| sends.items).or(one.map(|send| vec![send])))
}

fn warnings(sends: &[SendSummary]) -> String {
    let line = |send: &SendSummary, warning| format!("{} {}: {}\n", yellow("warning:"), send.id, safe(warning));
    sends.iter().flat_map(|send| send.warnings.iter().map(move |warning| line(send, warning))).collect()
}

fn own_view(answer: &Answer) -> Result<Option<String>> {
    let views = [
        answer.view::<ButlerDraft>(drafted)?,
        answer.view::<ButlerDiscard>(discarded)?,
        answer.view::<ButlerPublish>(published)?,
        answer.view::<ButlerRollback>(published)?,
        answer.view::<ButlerAdopt>(published)?,
        answer.view::<ButlerShow>(butler)?,
        answer.view::<ButlerDiff>(diff)?,
        answer.view::<ButlerBacktest>(backtest)?,
        answer.view::<DeskBacktest>(backtest)?,
        answer.view::<MailboxList>(mailboxes)?,
        answer.view::<MailboxDisconnect>(disconnected)?,
        answer.view::<CaseList>(case_views::list)?,
        answer.view::<CaseShow>(case_views::case)?,
        answer.view::<CaseTimeline>(case_views::timeline)?,
        answer.view::<Search>(case_views::found)?,
        answer.view::<GetReport>(case_views::report)?,
        answer.view::<RunShow>(run)?,
        answer.view::<ApprovalList>(service_views::approvals)?,
        answer.view::<ApprovalShow>(service_views::approval)?,
        answer.view::<Doctor>(diagnosis)?,
        answer.view::<PersonErase>(super::erasure::in_words)?,
        answer.view::<CaseErase>(super::erasure::in_words)?,
    ];
    Ok(views.into_iter().flatten().next())
}

/// What to do next.
fn advice(answer: &Answer) -> Result<Option<&'static str>> {
    let keep_the_token = "keep the token, which is not shown again. A program gives it as a bearer, and `mailda mcp` takes it from MAILDA_TOKEN.";
    let advice = [
        answer.to::<MailboxAdd>()?.map(|_| "mailda butler draft FILE"),
        answer.to::<TokenCreate>()?.map(|_| keep_the_token),
    ];
    Ok(advice.into_iter().flatten().next())
}

pub(super) fn as_fields(json: &str) -> Result<String> {
    Ok(match from_str(json)? {
        Shown::Record(record) => fields(&record),
        other => block(&other.text(), ""),
    })
}

fn after_sending(sends: &[SendSummary]) -> &'static str {
    if sends.iter().all(|send| send.state == SendState::Queued) {
        "`mailda serve` or `mailda work` sends what is queued."
    } else {
        "`mailda send show ID` says where a send stands, and who can act on it."
    }
}

fn fields(record: &Record) -> String {
    let width = record.keys().map(String::len).max().unwrap_or(0);
    let (mut lines, mut sections) = (String::new(), String::new());
    for (key, value) in record {
        match (key.as_str(), value.rows(), value.text()) {
            ("items", Some(rows), _) => sections += &table(&rows, ""),
            ("items", None, _) => sections += "None.\n",
            (key, _, text) if text.is_empty() || key == "warnings" => {}
            ("next", _, cursor) => sections += &next_step(&format!("for more, add --after {}", shell_word(&cursor))),
            ("text" | "body" | "signature" | "quoted", _, text) => sections += &format!("\n{}", block(&text, "")),
            (_, Some(rows), _) => sections += &format!("\n{}\n{}", bold(&label(key)), table(&rows, "  ")),
            (_, None, text) => lines += &format!("{}  {}\n", dim(&format!("{:width$}", label(key))), safe(&text)),
        }
    }
    lines + &sections
}

/// Columns that are empty in every row are left out, and so are digests and warnings.
fn table(rows: &[&Record], margin: &str) -> String {
    let text = |row: &Record, key: &String| row.get(key).map(Shown::text).unwrap_or_default();
    let keys: Vec<_> = rows[0]
        .keys()
        .filter(|key| {
            !matches!(key.as_str(), "source_sha256" | "warnings") && rows.iter().any(|row| !text(row, key).is_empty())
        })
        .collect();
    let header = keys.iter().map(|key| label(key).to_uppercase()).collect();
    let cells = rows.iter().map(|row| keys.iter().map(|key| text(row, key)).collect());
    columns(&[header].into_iter().chain(cells).collect::<Vec<_>>(), margin, true)
}

pub(super) fn bill(bill: &Bill) -> String {
    let header = ["NODE", "TYPE", "PRICE", "TIMES", "TOTAL"].map(String::from).to_vec();
    let rows = bill.nodes.iter().map(|cost| {
        vec![
            cost.node.clone(),
            cost.kind.clone(),
            cost.price.to_string(),
            cost.times.to_string(),
            cost.total.to_string(),
        ]
    });
    let mut out = columns(&[header].into_iter().chain(rows).collect::<Vec<_>>(), "", true) + "\n";
    if !bill.loops.is_empty() {
        out += &format!("Outside loops: {}\n", bill.outside);
        out.extend(bill.loops.iter().map(|part| {
            format!(
                "Loop {}: up to {} items at {} each: {}\n",
                quote(&part.node),
                part.max_items,
                part.per_item,
                part.total
            )
        }));
    }
    out + &format!("A run spends at most {} of {} subrequests.\n", bold(&bill.total.to_string()), bill.pot)
}

fn mailboxes(page: &Page<Mailbox>) -> String {
    let account = |account: &Account| {
        let checked = account.checked_at.as_ref().map_or("not fetched yet".into(), |at| format!("fetched until {at}"));
        let notes = [
            Some(format!("{}, {checked}", account.state)),
            account.has_history_left.then(|| "history still to come".into()),
            (account.skipped > 0).then(|| format!("{} skipped", account.skipped)),
        ];
        Vec::from_iter(notes.into_iter().flatten()).join(", ")
    };
    let mut shown = serde_json::to_string(page).and_then(|json| from_str::<Record>(&json)).unwrap_or_default();
    if let Some(Shown::List(rows)) = shown.get_mut("items") {
        for (row, mailbox) in rows.iter_mut().zip(&page.items) {
            if let Shown::Record(row) = row {
                row.insert("account".into(), Shown::Scalar(mailbox.account.as_ref().map(account).into()));
            }
        }
    }
    let fault = |mailbox: &Mailbox| {
        Some(format!("{} {}\n", red(&format!("{}:", mailbox.address)), safe(mailbox.account.as_ref()?.fault.as_ref()?)))
    };
    fields(&shown) + &page.items.iter().filter_map(fault).collect::<String>()
}

fn disconnected(mailbox: &Mailbox) -> String {
    let later = "What arrives from now on is not fetched, unless it is connected again with `--since`.";
    format!("Disconnected {}, and forgot its credentials. Its mail stays.\n{later}\n", bold(&mailbox.address))
}

fn drafted(draft: &Drafted) -> String {
    let replaced = if draft.replaced_draft { ", in place of the one before" } else { "" };
    format!("Drafted {}{replaced}. It costs at most {}.\n", bold(&draft.name), draft.cost)
        + &next_step(&format!("mailda butler publish {} --grant", shell_word(&draft.name)))
}

fn discarded(butler: &ButlerSummary) -> String {
    let rest =
        butler.live_version.map_or("It was never published.".into(), |number| format!("Version {number} stays live."));
    format!("Discarded the draft of {}. {rest}\n", bold(&butler.name))
}

pub(super) fn missing(missing: &[Missing]) -> String {
    missing
        .iter()
        .map(|need| format!("{} {}\n    {}\n", yellow("missing:"), safe(&need.what), safe(&need.fix)))
        .collect()
}

fn published(live: &Published) -> String {
    let standing = match (live.paused, live.runnable) {
        (true, _) => "It is paused.",
        (_, true) => "It has all that it needs.",
        (_, false) => "It will be refused or fail until it has these:",
    };
    format!(
        "{} is live as version {}. {standing}\n{}",
        bold(&live.name),
        live.live.version.unwrap_or(0),
        missing(&live.missing)
    )
}

fn butler(detail: &ButlerDetail) -> String {
    let Version { version, state, published_by, ast_sha256, .. } = &detail.shown;
    let number = version.map(|number| format!("version {number}, ")).unwrap_or_default();
    let by = published_by.as_ref().map(|user| format!(" by {}", safe(user))).unwrap_or_default();
    let notes = [
        (detail.butler.paused, " It is paused."),
        (detail.butler.has_draft && version.is_some(), " It also has a draft."),
    ];
    let notes: String = notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect();
    let cost = detail.cost.as_ref().map(|bill| format!("Costs at most {}. ", bill.total)).unwrap_or_default();
    let findings: String = detail.findings.iter().map(|finding| safe(&finding.to_string()) + "\n").collect();
    let heading =
        format!("{}: {number}{state}{by}.{notes}\n{cost}ast_sha256 {ast_sha256}\n", bold(&detail.butler.name));
    format!("{heading}{}{findings}\n{}", missing(&detail.missing), block(&detail.source, ""))
}

pub(super) fn unified(diff: &str, margin: &str) -> String {
    let paint = |line: &str| match line.as_bytes().first() {
        Some(b'+') => green(line),
        Some(b'-') => red(line),
        _ => safe(line),
    };
    diff.lines().map(|line| format!("{margin}{}\n", paint(line))).collect()
}

fn diff(diff: &Diff) -> String {
    let verdict = match (diff.program_changed, diff.text_changed) {
        (true, _) => "The program changed.",
        (_, true) => "Only the text changed: the program is the same.",
        _ => "Nothing changed.",
    };
    format!("{}\n{}", bold(verdict), unified(&diff.diff, ""))
}

pub(super) fn summary(messages: usize, tallies: &[Tally]) -> String {
    let width = tallies.first().map_or(0, |most| most.messages.to_string().len());
    let lines: String =
        tallies.iter().map(|tally| format!("  {:>width$}  {}\n", tally.messages, safe(&tally.outcome))).collect();
    format!("{}\n{lines}", bold(&counted(messages, "message")))
}

pub(super) fn difference(source: &str, subject: &str, sides: [(&str, Option<&Outcome>); 2]) -> String {
    let [ours, theirs] =
        sides.map(|(_, outcome)| Vec::from_iter(outcome.into_iter().flat_map(|outcome| facts(outcome, true))));
    let is_in_the_reply = in_words(sides[0].1) == in_words(sides[1].1) && ours == theirs;
    let shared = Vec::from_iter(ours.into_iter().filter(|fact| theirs.contains(fact)));
    let side = |(name, outcome): (&str, Option<&Outcome>)| {
        let replies = outcome.iter().flat_map(|outcome| &outcome.replies).filter(|_| is_in_the_reply);
        let replies: String =
            replies.map(|reply| format!("      {}\n{}", bold(&reply.subject), block(&reply.body, "      "))).collect();
        let facts = outcome.iter().flat_map(|outcome| facts(outcome, true)).filter(|fact| !shared.contains(fact));
        let facts = String::from_iter(
            facts.map(|(name, value)| format!("      {}: {}", safe(name), block(&value, "        ").trim_start())),
        );
        format!("    {}: {}\n{facts}{replies}", safe(name), safe(&in_words(outcome)))
    };
    format!("  {} {}\n{}", safe(source), dim(subject), sides.map(side).concat())
}

fn backtest(backtest: &Backtest) -> String {
    let differences = backtest.differences.iter().map(|it| {
        difference(it.message_id.as_str(), &it.subject, [("live", it.live.as_ref()), ("draft", it.draft.as_ref())])
    });
    let heading =
        format!("\nThe live version acts differently on {}.\n", counted(backtest.differences.len(), "message"));
    summary(backtest.messages as usize, &backtest.summary)
        + &heading
        + &differences.collect::<String>()
        + &tokens(backtest.tokens)
}

/// Each node entered, with its comparisons, and how the run ended.
pub(super) fn trace(detail: &RunDetail) -> String {
    let widest = |part: fn(&RunStep) -> &String| detail.steps.iter().map(|step| part(step).len()).max().unwrap_or(0);
    let (node_width, kind_width) = (widest(|step| &step.node), widest(|step| &step.kind));
    let mut out = String::new();
    for (position, step) in detail.steps.iter().enumerate() {
        if detail.steps_omitted > 0 && position + 1 == detail.steps.len() {
            out += &format!("  … {} more steps\n", detail.steps_omitted);
        }
        let line = format!(
            "  {:node_width$}  {}  {}",
            step.node,
            dim(&format!("{:kind_width$}", step.kind)),
            safe(step.outcome.as_deref().unwrap_or_default())
        );
        out += &format!("{}\n", line.trim_end());
        for Comparison { expression, values, holds, .. } in &step.comparisons {
            let (expression, holds) =
                (safe(&expression.split_whitespace().collect::<Vec<_>>().join(" ")), holds.to_string());
            let values = values
                .as_ref()
                .filter(|values| **values != holds)
                .map(|values| format!(": {}", safe(values)))
                .unwrap_or_default();
            out += &format!(
                "  {:node_width$}    {expression} is {}{values}\n",
                "",
                if holds == "true" { green(&holds) } else { yellow(&holds) }
            );
        }
    }
    out.extend(detail.calls.iter().map(service_views::call));
    let state = detail.run.state;
    let state =
        if matches!(state, RunState::Failed | RunState::Refused) { red(state.as_str()) } else { green(state.as_str()) };
    let reason = detail.run.reason.as_ref().map(|reason| format!(" ({})", safe(reason))).unwrap_or_default();
    out += &format!(
        "\n{} {state}{reason}, having spent {} of at most {} subrequests\n",
        bold("Run"),
        detail.cost_spent,
        detail.cost_predicted
    );
    out + &detail.error.as_ref().map(diagnostics::refusal).unwrap_or_default()
}

fn run(detail: &RunDetail) -> String {
    let RunSummary { id, butler, version, message_id, trigger, created_at, state, .. } = &detail.run;
    let occasion = if trigger == Event::MailReceived.as_str() {
        message_id.to_string()
    } else {
        format!("`{trigger}` of {}", detail.case_id)
    };
    let mut out = format!(
        "{} of {} version {version}, on {occasion} at {created_at}\n\n{}",
        bold(id.as_str()),
        safe(butler),
        trace(detail)
    );
    out.extend(detail.wakes_at.iter().map(|time| format!("It goes on at {time}.\n")));
    if !detail.values_shown {
        out += "Values are hidden: they need `mailbox.content.read` on every mailbox that the version names.\n";
    }
    if matches!(state, RunState::Refused | RunState::Failed) {
        out += &next_step(&format!("once the cause is mended, mailda run retry {id}"));
    }
    out
}

fn diagnosis(diagnosis: &Diagnosis) -> String {
    let describe = |problem: &Problem| {
        let title = if problem.severity == Severity::Error {
            red(&format!("error[{}]", problem.code))
        } else {
            yellow(&format!("warning[{}]", problem.code))
        };
        format!("{title}: {}\n  = fix: {}\n", safe(&problem.what), safe(&problem.fix))
    };
    diagnosis.findings.iter().map(describe).collect::<String>()
        + if diagnosis.ok { "The Node is healthy.\n" } else { "" }
}

/// What a simulated case has, beyond its state and its holder.
pub(super) fn facts(outcome: &Outcome, names_the_mailbox: bool) -> impl Iterator<Item = (&str, String)> {
    let place = [
        ("mailbox", Some(outcome.mailbox.clone()).filter(|_| names_the_mailbox)),
        ("folder", outcome.folder.filter(|folder| *folder != Folder::Inbox).map(|folder| folder.to_string())),
        ("labels", Some(outcome.labels.join(", ")).filter(|labels| !labels.is_empty())),
    ];
    let fields = outcome.fields.iter().map(|(name, value)| (name.as_str(), value.to_string()));
    let texts = [("note", &outcome.notes), ("task", &outcome.tasks)]
        .into_iter()
        .flat_map(|(name, texts)| texts.iter().map(move |text| (name, text.clone())));
    place.into_iter().filter_map(|(name, value)| Some((name, value?))).chain(fields).chain(texts)
}

pub(super) fn tokens(spent: u64) -> String {
    if spent == 0 { String::new() } else { format!("\nModels spent {spent} tokens.\n") }
}
