//! Calls and approvals, for a person.

use crate::terminal::{block, bold, dim, safe, yellow};
use contract::response::{Approval, ApprovalDetail, Attempt, Call, Page};

pub(crate) fn call(Call { node, to, key, attempts, .. }: &Call) -> String {
    let attempt = |(number, Attempt { request, status, answer, milliseconds, .. }): (usize, &Attempt)| {
        let status = status.map_or("no answer".into(), |status| status.to_string());
        format!(
            "  {}\n{}{}",
            dim(&format!("attempt {number}: {status} after {milliseconds} ms")),
            block(request, "    > "),
            block(answer, "    < ")
        )
    };
    format!(
        "\n{} to {} by {}, with the key {key}\n{}",
        bold("Call"),
        safe(to),
        safe(node),
        String::from_iter((1..).zip(attempts).map(attempt))
    )
}

/// Each value is shown whole and as JSON, so that nothing in one can pass for another.
fn question(Approval { id, state, title, values, butler, team, .. }: &Approval) -> String {
    let line =
        |(name, value): (&String, &serde_json::Value)| format!("  {}: {}\n", safe(name), safe(&value.to_string()));
    format!(
        "{} {}\n  {}\n{}",
        bold(id.as_str()),
        dim(&format!("{state}, from {butler}{}", team.as_ref().map(|it| format!(", for {it}")).unwrap_or_default())),
        safe(&title.replace(['\n', '\r'], " ")),
        String::from_iter(values.iter().map(line))
    )
}

pub(crate) fn approvals(page: &Page<Approval>) -> String {
    let more = page.next.as_ref().map(|next| format!("More: --after {next}\n")).unwrap_or_default();
    if page.items.is_empty() {
        "Nothing waits for approval.\n".into()
    } else {
        Vec::from_iter(page.items.iter().map(question)).join("\n") + &more
    }
}

pub(crate) fn approval(ApprovalDetail { approval, message, warnings, .. }: &ApprovalDetail) -> String {
    let standing = approval
        .decided_by
        .as_ref()
        .map_or(format!("It lapses at {}.", approval.expires_at), |user| format!("{user} decided it."));
    let mail = message.as_ref().map_or(
        "\nIts message is not shown: there is none, or it takes `mailbox.content.read`.\n".into(),
        |mail| {
            format!(
                "\n{} from {}: {}\n{}",
                bold("Message"),
                safe(&mail.reply_address),
                safe(&mail.message.subject),
                block(&mail.text, "  ")
            )
        },
    );
    let warnings = String::from_iter(warnings.iter().map(|it| format!("{} {}\n", yellow("warning:"), safe(it))));
    format!("{}{}\n{warnings}{mail}", question(approval), safe(&standing))
}
