//! Responses, for a person. A few have a view of their own, and the rest are shown as their fields.

use crate::{
    butler_views, case_views, proof_views, run_views, service_views,
    shown::{Record, Shown, label},
    sorter_views,
    terminal::{block, bold, columns, dim, next_step, red, safe, yellow},
};
use butler_ast::Severity;
use butler_ast::wording::counted;
use contract::{Command, Request, SendState, names::shell_word, request::*, response::*};
use mailda_base::error::Result;
use serde_json::from_str;

/// What a command of the catalogue answered.
pub(crate) struct Answer {
    pub(crate) command: &'static Command,
    pub(crate) json: String,
}

impl Answer {
    /// The response, if the command was an `R`.
    pub(crate) fn to<R: Request>(&self) -> Result<Option<R::Response>> {
        Ok((self.command.name == R::COMMAND.name).then(|| from_str(&self.json)).transpose()?)
    }

    fn view<R: Request>(&self, view: fn(&R::Response) -> String) -> Result<Option<String>> {
        Ok(self.to::<R>()?.as_ref().map(view))
    }
}

pub(crate) fn of(answer: &Answer) -> Result<String> {
    let view = own_view(answer)?.map_or_else(|| as_fields(&answer.json), Ok)?;
    let sends = sends_acted_on(answer)?;
    let advice = sends.as_deref().map(after_sending).or(advice(answer)?);
    Ok(view
        + &proof_views::broken_promises(&answer.json)
        + &warnings(&sends.unwrap_or_default())
        + &advice.map(next_step).unwrap_or_default())
}

/// The sends that the command has written or let through.
fn sends_acted_on(answer: &Answer) -> Result<Option<Vec<SendSummary>>> {
    let many = answer.to::<SendRelease>()?.or(answer.to::<SendApprove>()?).or(answer.to::<SendRetry>()?);
    let many = many.or(answer.to::<SendConfirm>()?);
    let one = answer.to::<SendCompose>()?.or(answer.to::<SendResend>()?).or(answer.to::<SendEdit>()?);
    Ok(many.map(|sends| sends.items).or(one.map(|send| vec![send])))
}

fn warnings(sends: &[SendSummary]) -> String {
    let line = |send: &SendSummary, warning| format!("{} {}: {}\n", yellow("warning:"), send.id, safe(warning));
    sends.iter().flat_map(|send| send.warnings.iter().map(move |warning| line(send, warning))).collect()
}

fn own_view(answer: &Answer) -> Result<Option<String>> {
    let views = [
        answer.view::<ButlerDraft>(butler_views::drafted)?,
        answer.view::<ButlerDiscard>(butler_views::discarded)?,
        answer.view::<ButlerPublish>(butler_views::published)?,
        answer.view::<ButlerRollback>(butler_views::published)?,
        answer.view::<ButlerAdopt>(butler_views::published)?,
        answer.view::<ButlerShow>(butler_views::butler)?,
        answer.view::<ButlerDiff>(butler_views::diff)?,
        answer.view::<ButlerProve>(|proof| proof_views::proof(proof, &[]))?,
        answer.view::<PromiseList>(proof_views::standings)?,
        answer.view::<ButlerBacktest>(run_views::backtest)?,
        answer.view::<DeskBacktest>(run_views::backtest)?,
        answer.view::<DocumentEdit>(crate::desk::in_words)?,
        answer.view::<SorterShow>(sorter_views::sorter)?,
        answer.view::<SorterTeach>(sorter_views::taught)?,
        answer.view::<SorterForget>(sorter_views::forgotten)?,
        answer.view::<SorterTry>(sorter_views::sortings)?,
        answer.view::<MailboxList>(mailboxes)?,
        answer.view::<MailboxDisconnect>(disconnected)?,
        answer.view::<CaseList>(case_views::list)?,
        answer.view::<CaseShow>(case_views::case)?,
        answer.view::<GetCaseContext>(case_views::context)?,
        answer.view::<InboxList>(case_views::inbox)?,
        answer.view::<InboxCount>(case_views::inbox_counts)?,
        answer.view::<CaseTimeline>(case_views::timeline)?,
        answer.view::<Search>(case_views::found)?,
        answer.view::<GetReport>(case_views::report)?,
        answer.view::<CustomerShow>(case_views::customer)?,
        answer.view::<CustomerList>(case_views::customers)?,
        answer.view::<RunShow>(run_views::run)?,
        answer.view::<ApprovalList>(service_views::approvals)?,
        answer.view::<ApprovalShow>(service_views::approval)?,
        answer.view::<Doctor>(diagnosis)?,
        answer.view::<PersonErase>(crate::erasure::in_words)?,
        answer.view::<CaseErase>(crate::erasure::in_words)?,
    ];
    Ok(views.into_iter().flatten().next())
}

/// What to do next.
fn advice(answer: &Answer) -> Result<Option<&'static str>> {
    let keep_the_token = "keep the token, which is not shown again. A program gives it as a bearer, and `mailda mcp` \
                          takes it from MAILDA_TOKEN.";
    let advice = [
        answer.to::<MailboxAdd>()?.map(|_| "mailda butler draft FILE"),
        answer.to::<ButlerResume>()?.map(|_| "`mailda butler catchup NAME` starts it on the mail that it missed."),
        answer.to::<TokenCreate>()?.map(|_| keep_the_token),
    ];
    Ok(advice.into_iter().flatten().next())
}

pub(crate) fn as_fields(json: &str) -> Result<String> {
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
    let mut lines = String::new();
    let mut sections = String::new();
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
                // These would not fit in a table.
                row.retain(|key, _| !matches!(key.as_str(), "relations" | "signature" | "fields"));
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

fn diagnosis(diagnosis: &Diagnosis) -> String {
    let describe = |problem: &Problem| {
        let title = if problem.severity == Severity::Error {
            red(&format!("error[{}]", problem.code))
        } else {
            yellow(&format!("warning[{}]", problem.code))
        };
        format!("{title}: {}\n  = fix: {}\n", safe(&problem.what), safe(&problem.fix))
    };
    let verdict = match (diagnosis.ok, diagnosis.findings.len()) {
        (false, _) => String::new(),
        (true, 0) => "The Node is healthy.\n".into(),
        (true, warnings) => format!("The Node works, with {}.\n", counted(warnings, "warning")),
    };
    String::from_iter(diagnosis.findings.iter().map(describe)) + &verdict
}
