//! Runs and backtests, for a person.

use crate::{
    diagnostics, service_views,
    terminal::{block, bold, counted, dim, green, next_step, red, safe, yellow},
};
use butler_ast::v2::Event;
use contract::{Folder, response::*};
use mailda_simulation::outcomes::in_words;

pub(crate) fn summary(messages: usize, tallies: &[Tally]) -> String {
    let width = tallies.first().map_or(0, |most| most.messages.to_string().len());
    let lines: String =
        tallies.iter().map(|tally| format!("  {:>width$}  {}\n", tally.messages, safe(&tally.outcome))).collect();
    format!("{}\n{lines}", bold(&counted(messages, "message")))
}

pub(crate) fn difference(source: &str, subject: &str, sides: [(&str, Option<&Outcome>); 2]) -> String {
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

pub(crate) fn backtest(backtest: &Backtest) -> String {
    let differences = backtest.differences.iter().map(|it| {
        difference(it.message_id.as_str(), &it.subject, [("live", it.live.as_ref()), ("draft", it.draft.as_ref())])
    });
    let heading =
        format!("\nThe live version acts differently on {}.\n", counted(backtest.differences.len(), "message"));
    let unreached = |butler: &String| {
        format!(
            "`{}` has changed, and no message started it. `mailda prove --against` covers all mail.\n",
            safe(butler)
        )
    };
    summary(backtest.messages as usize, &backtest.summary)
        + &heading
        + &differences.collect::<String>()
        + &String::from_iter(backtest.unreached.iter().map(unreached))
        + &tokens(backtest.tokens)
}

/// Each node entered, with its comparisons, and how the run ended.
pub(crate) fn trace(detail: &RunDetail) -> String {
    let widest = |part: fn(&RunStep) -> &String| detail.steps.iter().map(|step| part(step).len()).max().unwrap_or(0);
    let node_width = widest(|step| &step.node);
    let kind_width = widest(|step| &step.kind);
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
            let expression = safe(&expression.split_whitespace().collect::<Vec<_>>().join(" "));
            let holds = holds.to_string();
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
    let state = if state.went_wrong() { red(state.as_str()) } else { green(state.as_str()) };
    let reason = detail.run.reason.as_ref().map(|reason| format!(" ({})", safe(reason))).unwrap_or_default();
    out += &format!(
        "\n{} {state}{reason}, having spent {} of at most {} cost units\n",
        bold("Run"),
        detail.cost_spent,
        detail.cost_predicted
    );
    out + &detail.error.as_ref().map(diagnostics::refusal).unwrap_or_default()
}

pub(crate) fn run(detail: &RunDetail) -> String {
    let RunSummary { id, butler, version, message_id, trigger, created_at, state, .. } = &detail.run;
    let occasion = match message_id {
        Some(message_id) if trigger == Event::MailReceived.as_str() => message_id.to_string(),
        _ => format!("`{trigger}` of {}", detail.case_id),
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
    if state.went_wrong() {
        out += &next_step(&format!("once the cause is mended, mailda run retry {id}"));
    }
    out
}

/// What a simulated case has, beyond its state and its holder.
pub(crate) fn facts(outcome: &Outcome, names_the_mailbox: bool) -> impl Iterator<Item = (&str, String)> {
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

pub(crate) fn tokens(spent: u64) -> String {
    if spent == 0 { String::new() } else { format!("\nModels spent {spent} tokens.\n") }
}
