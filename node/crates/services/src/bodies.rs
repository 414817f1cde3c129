//! A request's parameters as a body, and as texts that a service will not take for markup.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use serde_json::Value;
use std::collections::BTreeMap;

/// All but RFC 3986's unreserved characters.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(crate) fn encoded(text: &str) -> PercentEncode<'_> {
    utf8_percent_encode(text, ENCODED)
}

pub(crate) fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// A dot in a name goes one level in, and parts that count up from 0 make a list. No name lies inside another, as the
/// document's check has seen to.
pub(crate) fn nested(values: BTreeMap<String, Value>) -> Value {
    let mut members = BTreeMap::new();
    let mut inner = BTreeMap::<String, BTreeMap<_, _>>::new();
    for (name, value) in values {
        match name.split_once('.') {
            Some((first, rest)) => inner.entry(first.into()).or_default().insert(rest.to_string(), value),
            None => members.insert(name, value),
        };
    }
    members.extend(inner.into_iter().map(|(first, values)| (first, nested(values))));
    let items: Option<Vec<_>> =
        (0..members.len().max(1)).map(|place| members.get(&place.to_string()).cloned()).collect();
    items.map_or_else(|| members.into_iter().collect(), Value::Array)
}

/// With `a[b]` for a member and `a[0]` for an item. A null is left out.
pub(crate) fn form(body: &Value) -> String {
    fn add(name: Option<&str>, value: &Value, pairs: &mut Vec<String>) {
        let mut add_inner = |key: &str, inner| {
            add(
                Some(&name.map_or_else(|| encoded(key).to_string(), |name| format!("{name}[{}]", encoded(key)))),
                inner,
                pairs,
            )
        };
        match value {
            Value::Object(members) => members.iter().for_each(|(key, member)| add_inner(key, member)),
            Value::Array(items) => {
                (0..).zip(items).for_each(|(place, item): (usize, _)| add_inner(&place.to_string(), item))
            }
            _ => pairs.extend(name.zip(as_text(value)).map(|(name, text)| format!("{name}={}", encoded(&text)))),
        }
    }
    let mut pairs = Vec::new();
    add(None, body, &mut pairs);
    pairs.join("&")
}

/// Slack reads `<…>` as a link or a mention. In some places it reads a bare `@here` as one too, which a space of no
/// width prevents.
pub(crate) fn escape_for_slack(value: &mut Value) {
    match value {
        Value::String(text) => {
            let mut escaped = String::with_capacity(text.len());
            let mut is_in_a_word = false;
            for mark in text.chars() {
                match mark {
                    '&' => escaped += "&amp;",
                    '<' => escaped += "&lt;",
                    '>' => escaped += "&gt;",
                    '@' if !is_in_a_word => escaped += "@\u{200b}",
                    _ => escaped.push(mark),
                }
                is_in_a_word = mark.is_ascii_alphanumeric();
            }
            *text = escaped;
        }
        Value::Array(items) => items.iter_mut().for_each(escape_for_slack),
        Value::Object(members) => members.values_mut().for_each(escape_for_slack),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

pub(crate) fn is_slacks(host: &str) -> bool {
    let is_under = |domain: &&str| host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    ["slack.com", "slack-gov.com"].iter().any(is_under)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_slacks_own_hosts_are_slacks() {
        let hosts = ["hooks.slack.com", "slack.com", "hooks.slack-gov.com", "notslack.com", "slack.com.example.org"];
        assert_eq!(hosts.map(super::is_slacks), [true, true, true, false, false]);
    }
}
