//! What the servers on a message's way have said of it.

use crate::{headers, structure::MimePart};

/// The values of one header, topmost first and in lower case.
fn values<'a>(message: &'a MimePart, name: &'a str) -> impl Iterator<Item = String> {
    let named = message.head.headers().iter().filter(move |header| header.name().eq_ignore_ascii_case(name));
    named.map(|header| String::from_utf8_lossy(headers::raw(&message.head, header)).trim().to_lowercase())
}

/// By the marks of SpamAssassin, rspamd and Exchange. A sender who forges one harms only their own mail.
pub(crate) fn is_spam(message: &MimePart) -> bool {
    // Exchange's levels of 5 and more are spam.
    let is_spam_level = |level: &str| matches!(level.trim(), "5" | "6" | "7" | "8" | "9");
    let says_yes = |name| values(message, name).any(|value| value.starts_with("yes") || value == "true");
    ["X-Spam-Flag", "X-Spam-Status", "X-Spam"].into_iter().any(says_yes)
        || values(message, "X-MS-Exchange-Organization-SCL").any(|level| is_spam_level(&level))
        || values(message, "X-Forefront-Antispam-Report")
            .any(|report| report.split(';').filter_map(|part| part.trim().strip_prefix("scl:")).any(is_spam_level))
}

/// Whether DMARC passed, by the topmost Authentication-Results (RFC 8601). Comments and quoted text can be the
/// sender's.
pub(crate) fn passed_dmarc(message: &MimePart) -> Option<bool> {
    let mut depth = 0_usize;
    let mut is_quoted = false;
    let mut is_escaped = false;
    let mut results = values(message, "Authentication-Results").next()?;
    results.retain(|character| {
        let was_inside = depth > 0 || is_quoted;
        match character {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = was_inside,
            '"' if depth == 0 => is_quoted = !is_quoted,
            '(' if !is_quoted => depth += 1,
            ')' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        !was_inside && depth == 0 && !is_quoted
    });
    let verdict = |result: &str| {
        let (method, rest) = result.split_once('=')?;
        (method.trim() == "dmarc").then(|| rest.split_whitespace().next().unwrap_or_default().to_string())
    };
    let verdicts = Vec::from_iter(results.split(';').filter_map(verdict));
    if verdicts.iter().any(|verdict| verdict == "fail") {
        Some(false)
    } else {
        verdicts.iter().any(|verdict| verdict == "pass").then_some(true)
    }
}

pub(crate) fn delivered_to(message: &MimePart) -> Option<String> {
    let stated = ["X-Original-To", "X-Delivered-To", "Delivered-To"]
        .into_iter()
        .find_map(|name| values(message, name).next())?;
    crate::address::require(stated.trim_matches(['<', '>'])).ok().map(String::from)
}
