//! Damaged input, for property tests. `FUZZ_FACTOR=100` tries that many times as much.

use super::*;
use mailda::Error;
use proptest::{prelude::*, sample::Index};

pub(crate) fn fuzzed(usual: u32) -> Config {
    seeded(usual * std::env::var("FUZZ_FACTOR").map_or(1, |factor| factor.parse().unwrap()))
}

/// One of the texts, with a few stretches replaced by noise or by a piece of itself.
pub(crate) fn damaged(texts: Vec<String>) -> impl Strategy<Value = String> {
    let noise = r#"[-:{}\[\]$.,"'#&*<>=/;%\\ \n\r\té😀İ\x00]{0,3}|-?9{1,22}[smhd]?|0|null|\$\{|&#x?9{1,9};"#;
    let edits =
        prop::collection::vec((any::<Index>(), 0..6_usize, noise, prop::option::weighted(0.3, any::<Index>())), 1..4);
    (prop::sample::select(texts), edits).prop_map(|(text, edits)| {
        let mut letters = Vec::from_iter(text.chars());
        for (at, cut, noise, copied) in edits {
            let start = at.index(letters.len() + 1);
            let piece =
                copied.map(|from| letters.iter().skip(from.index(letters.len() + 1)).take(12).copied().collect());
            letters.splice(start..(start + cut).min(letters.len()), piece.unwrap_or(Vec::from_iter(noise.chars())));
        }
        String::from_iter(letters)
    })
}

pub(crate) fn is_answered<T>(result: Result<T, Error>) -> bool {
    matches!(result, Ok(_) | Err(Error::Refused(_)))
}

/// One of the values, in which a member or two is damaged or has become something odd. It is still well-formed JSON.
pub(crate) fn altered(values: Vec<Value>) -> impl Strategy<Value = Value> {
    let odd = json!([null, true, 0, -1, 0.5, 1e300, i64::MAX, u64::MAX, "", " ", "\0", "0s", "99999999999999h", [], {},
        [null], {"": 1}, "x".repeat(3000), "0000-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "1969-12-31T23:59:59Z"]);
    let odd = prop::sample::select(odd.as_array().unwrap().clone());
    let change = move |value: Value| {
        let odd = odd.clone();
        prop::sample::select(members(&value, "")).prop_flat_map(move |pointer| {
            let text = value.pointer(&pointer).unwrap().as_str().unwrap_or("a@example.org").to_string();
            let value = value.clone();
            prop_oneof![odd.clone(), damaged(vec![text]).prop_map(Value::from)].prop_map(move |new| {
                let mut value = value.clone();
                *value.pointer_mut(&pointer).unwrap() = new;
                value
            })
        })
    };
    let once = prop::sample::select(values).prop_flat_map(change.clone()).boxed();
    prop_oneof![once.clone(), once.prop_flat_map(change)]
}

/// The JSON pointer of each member, at any depth.
fn members(value: &Value, pointer: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(key, child)| (format!("{pointer}/{key}"), child)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(at, child)| (format!("{pointer}/{at}"), child)).collect(),
        _ => Vec::new(),
    };
    children.into_iter().flat_map(|(own, child)| [members(child, &own), vec![own]].concat()).collect()
}

/// One of the texts, damaged, as UTF-8 or UTF-16, and perhaps with a wrong byte.
pub(crate) fn damaged_file(texts: Vec<String>) -> impl Strategy<Value = Vec<u8>> {
    let wrong_byte = prop::option::weighted(0.3, any::<(Index, u8)>());
    (damaged(texts), prop::bool::weighted(0.2), wrong_byte).prop_map(|(text, is_wide, wrong_byte)| {
        let wide = || format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let mut bytes: Vec<u8> = if is_wide { wide() } else { text.clone().into() };
        wrong_byte.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        bytes
    })
}

/// Whether HTML has an element, an attribute or a link that could run.
pub(crate) fn can_run(html: &str) -> bool {
    html.split('<').skip(1).map(|rest| rest.split('>').next().unwrap().to_lowercase()).any(|tag| {
        let outside_quotes = String::from_iter(tag.split('"').step_by(2));
        ["script", "iframe", "svg", " on"].iter().any(|word| outside_quotes.contains(word))
            || tag.contains("href=\"javascript:")
    })
}
